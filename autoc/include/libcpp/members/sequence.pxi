# Of vector, deque and list, whose items are `T`.

void assign(size_t count, const T& value) except +
void assign[Input](Input first, Input last) except +
void clear()
void resize(size_t count) except +
void resize(size_t count, const T& value) except +
T& front()
const T& front() const
T& back()
const T& back() const
const T& const_front "front"() const
const T& const_back "back"() const
void push_back(const T& value) except +
void push_back(T&& value) except +
T& emplace_back(...) except +
void pop_back()
iterator insert(iterator position, const T& value) except +
iterator insert(iterator position, T&& value) except +
iterator insert(const_iterator position, const T& value) except +
iterator insert(const_iterator position, T&& value) except +
iterator insert(iterator position, size_t count, const T& value) except +
iterator insert(const_iterator position, size_t count, const T& value) except +
iterator insert[Input](iterator position, Input first, Input last) except +
iterator insert[Input](const_iterator position, Input first, Input last) except +
iterator emplace(iterator position, ...) except +
iterator emplace(const_iterator position, ...) except +
iterator erase(iterator position) except +
iterator erase(const_iterator position) except +
iterator erase(iterator first, iterator last) except +
iterator erase(const_iterator first, const_iterator last) except +
