# <memory>

from libcpp cimport bool, nullptr, nullptr_t

cdef extern from "<memory>" namespace "std" nogil:
    cppclass default_delete[T]:
        default_delete()
        void operator()(T* pointer)

    cppclass allocator[T]:
        allocator()
        allocator(const allocator&)
        T* allocate(size_t count) except +
        void deallocate(T* pointer, size_t count)

    cppclass unique_ptr[T, Deleter=*]:
        unique_ptr()
        unique_ptr(nullptr_t)
        unique_ptr(T* pointer)
        unique_ptr(T* pointer, Deleter deleter)
        unique_ptr(unique_ptr&&)
        void unique_ptr[Other](unique_ptr[Other]&& derived)
        unique_ptr& operator=(unique_ptr&&)
        unique_ptr& operator=(nullptr_t)
        T* release()
        void reset()
        void reset(nullptr_t)
        void reset(T* pointer)
        void reset[Other](Other* derived)
        T* get() const
        T& operator*() const
        bint operator bool() const
        bint operator!() const
        void swap(unique_ptr&)
        bint operator==(const unique_ptr&) const
        bint operator!=(const unique_ptr&) const
        bint operator<(const unique_ptr&) const
        bint operator<=(const unique_ptr&) const
        bint operator>(const unique_ptr&) const
        bint operator>=(const unique_ptr&) const
        bint operator==(nullptr_t) const
        bint operator!=(nullptr_t) const

    cppclass weak_ptr[T]

    cppclass shared_ptr[T]:
        shared_ptr()
        shared_ptr(nullptr_t)
        shared_ptr(T* pointer) except +
        void shared_ptr[Deleter](T* pointer, Deleter deleter) except +
        shared_ptr(const shared_ptr&)
        void shared_ptr[Other](const shared_ptr[Other]& owner)
        void shared_ptr[Other](const shared_ptr[Other]& owner, T* pointer)
        shared_ptr(const weak_ptr[T]&) except +
        shared_ptr(unique_ptr[T]&&) except +
        shared_ptr& operator=(const shared_ptr&)
        shared_ptr& operator=[Other](const shared_ptr[Other]&)
        shared_ptr& operator=(nullptr_t)
        void reset()
        void reset(T* pointer) except +
        void reset[Other](Other* derived) except +
        long use_count() const
        bint unique()
        bint owner_before[Other](const Other& other) const
        T* get() const
        T& operator*() const
        bint operator bool() const
        bint operator!() const
        void swap(shared_ptr&)
        bint operator==(const shared_ptr&) const
        bint operator!=(const shared_ptr&) const
        bint operator<(const shared_ptr&) const
        bint operator<=(const shared_ptr&) const
        bint operator>(const shared_ptr&) const
        bint operator>=(const shared_ptr&) const
        bint operator==(nullptr_t) const
        bint operator!=(nullptr_t) const

    cppclass weak_ptr[T]:
        weak_ptr()
        weak_ptr(const weak_ptr&)
        weak_ptr(const shared_ptr[T]&)
        weak_ptr& operator=(const weak_ptr&)
        weak_ptr& operator=(const shared_ptr[T]&)
        void swap(weak_ptr&)
        void reset()
        long use_count() const
        bint expired() const
        shared_ptr[T] lock()
        bint owner_before[Other](const Other& other) const

    cppclass enable_shared_from_this[T]:
        shared_ptr[T] shared_from_this() except +

    unique_ptr[T] make_unique[T](...) except +
    shared_ptr[T] make_shared[T](...) except +
    T* addressof[T](T& value)
    shared_ptr[T] static_pointer_cast[T, U](const shared_ptr[U]& pointer)
    shared_ptr[T] dynamic_pointer_cast[T, U](const shared_ptr[U]& pointer)
    shared_ptr[T] const_pointer_cast[T, U](const shared_ptr[U]& pointer)
    shared_ptr[T] reinterpret_pointer_cast[T, U](const shared_ptr[U]& pointer)
