/* The part of convert.c that makes and destroys objects. Each pool holds objects of one exact size, so that their
 * memory is as large as any allocator believes it to be. */

enum { POOLED_DIGITS = 5, POOLED_ITEMS = 8 };

AcHooks ac_convert_hooks;
AcPool ac_convert_floats;
PyLongObject *ac_convert_zero;
AcLinks *ac_convert_youngest;
PyObject *ac_convert_latin1[256];
destructor ac_convert_recycler;
int ac_convert_depth;
static AcPool ints[POOLED_DIGITS], tuples[POOLED_ITEMS], strs[AC_POOLED_LENGTH]; /* by size, from 1 */
static AcPool lists[AC_POOLED_LENGTH + 1];                                       /* by capacity */
static AcPool cells;
static PyASCIIObject ascii_header;

__attribute__((constructor)) static void set_up_pools(void) {
    ac_convert_zero = (PyLongObject *)PyLong_FromLong(0);
    for (int code = 0; code < 256; code++) ac_convert_latin1[code] = PyUnicode_FromOrdinal(code);
    PyObject *sample = PyUnicode_New(2, 127), *newest = PyList_New(0);
    if (!sample || !newest) Py_FatalError("out of memory");
    ascii_header = *(PyASCIIObject *)sample;
    ac_convert_youngest = (AcLinks *)ac_links(newest)->next;
    Py_DECREF(sample);
    Py_DECREF(newest);
}

/* ---- Pools ---- */

AC_INLINE void keep(AcPool *pool, PyObject *o) {
    if (!AC_KEEPS_DEAD || ac_unlikely(pool->count == AC_POOL_SIZE)) return ac_deallocate(o);
    ac_revive(o);
    pool->boxes[pool->count++] = o;
}

/* Empties a container from its last item, like CPython. */
AC_INLINE void release_items(PyObject **items, Py_ssize_t count) {
    while (count--) {
        PyObject *item = items[count];
        items[count] = NULL;
        if (ac_unlikely(!item) || !ac_drop(item)) continue;
        ac_convert_depth++;
        ac_convert_destroy(item);
        ac_convert_depth--;
    }
}

AC_NOINLINE static void destroy_tuple(PyObject *tuple) {
    if (ac_unlikely(ac_convert_depth >= AC_DEEPEST_RELEASE)) return ac_deallocate(tuple);
    ac_untrack(tuple);
    release_items(AC_TUPLE_ITEMS(tuple), AC_SIZE(tuple));
    keep(&tuples[AC_SIZE(tuple) - 1], tuple);
}

AC_NOINLINE static void destroy_cell(PyObject *cell) {
    if (ac_unlikely(ac_convert_depth >= AC_DEEPEST_RELEASE)) return ac_deallocate(cell);
    ac_untrack(cell);
    release_items(&((PyCellObject *)cell)->ob_ref, 1);
    if (AC_KEEPS_DEAD && cells.count < AC_POOL_SIZE) keep(&cells, cell);
    else PyObject_GC_Del(cell); /* its own destructor expects it to be tracked */
}

AC_INLINE size_t capacity_of(PyObject *list) { return (size_t)((PyListObject *)list)->allocated; }

AC_NOINLINE static void destroy_list(PyObject *list) {
    if (ac_unlikely(ac_convert_depth >= AC_DEEPEST_RELEASE || AC_SIZE(list) > AC_POOL_SIZE)) return ac_deallocate(list);
    ac_untrack(list);
    release_items(AC_LIST_ITEMS(list), AC_SIZE(list));
    AC_SIZE(list) = 0;
    if (capacity_of(list) <= AC_POOLED_LENGTH) keep(&lists[capacity_of(list)], list);
    else ac_deallocate(list);
}

AC_INLINE int is_pooled_str(PyObject *str) {
#if !AC_SINCE(12)
    if (((PyASCIIObject *)str)->wstr) return 0;
#endif
    return ac_is_ascii(str) && !((PyASCIIObject *)str)->state.interned && (size_t)AC_SIZE(str) - 1 < AC_POOLED_LENGTH;
}

void ac_convert_destroy(PyObject *o) {
    if (PyFloat_CheckExact(o)) keep(&ac_convert_floats, o);
    else if (PyLong_CheckExact(o) && ac_digit_count(o) - 1 < POOLED_DIGITS) keep(&ints[ac_digit_count(o) - 1], o);
    else if (PyUnicode_CheckExact(o) && is_pooled_str(o)) keep(&strs[AC_SIZE(o) - 1], o);
    else if (PyTuple_CheckExact(o) && (size_t)AC_SIZE(o) - 1 < POOLED_ITEMS) destroy_tuple(o);
    else if (PyList_CheckExact(o)) destroy_list(o);
    else if (Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE && ac_convert_recycler) ac_convert_recycler(o);
    else if (PyCell_Check(o)) destroy_cell(o);
    else ac_deallocate(o);
}

void ac_convert_release(PyObject *o) { ac_release(o); }

static void drain(AcPool *pools, size_t count) {
    for (AcPool *pool = pools; pool < pools + count; pool++)
        while (pool->count) Py_DECREF(pool->boxes[--pool->count]);
}

void ac_convert_drain(void) {
    drain(&ac_convert_floats, 1);
    drain(ints, POOLED_DIGITS);
    drain(tuples, POOLED_ITEMS);
    drain(strs, AC_POOLED_LENGTH);
    drain(lists, AC_POOLED_LENGTH + 1);
    while (cells.count) PyObject_GC_Del(cells.boxes[--cells.count]);
}

/* ---- C to object ---- */

static PyObject *allocate(PyTypeObject *type, size_t size) {
    PyObject *o = PyObject_Malloc(size);
    if (!o) return PyErr_NoMemory();
    o->ob_type = type;
    ac_revive(o);
    return o;
}

AC_INLINE PyObject *new_int(size_t count, unsigned __int128 magnitude, int negative) {
    AcPool *pool = &ints[count - 1];
    PyObject *o = ac_likely(pool->count) ? pool->boxes[--pool->count]
                                         : allocate(&PyLong_Type, AC_DIGITS_OFFSET + count * sizeof(digit));
    if (!o) return NULL;
    ac_set_digit_count(o, count, negative);
    for (size_t i = 0; i < count; i++, magnitude >>= PyLong_SHIFT) ac_digits(o)[i] = (digit)magnitude & PyLong_MASK;
    return o;
}

AC_NOINLINE static PyObject *box_magnitude(uint64_t magnitude, int negative) {
    if (!(magnitude >> PyLong_SHIFT)) return new_int(1, magnitude, negative);
    return magnitude >> 2 * PyLong_SHIFT ? new_int(3, magnitude, negative) : new_int(2, magnitude, negative);
}

PyObject *ac_convert_box_int(int64_t value) {
    if (ac_is_small(value)) return Py_NewRef(ac_convert_zero + value);
    if (ac_likely((uint64_t)value <= PyLong_MASK && ints[0].count)) return new_int(1, (uint64_t)value, 0);
    return box_magnitude(value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0);
}

PyObject *ac_convert_box_unsigned(uint64_t value) { return ac_convert_box_wide(value, 0); }

PyObject *ac_convert_box_wide(unsigned __int128 magnitude, int negative) {
    if (magnitude <= INT64_MAX) return ac_convert_box_int(negative ? -(int64_t)magnitude : (int64_t)magnitude);
    return new_int(magnitude >> 4 * PyLong_SHIFT ? 5 : magnitude >> 3 * PyLong_SHIFT ? 4 : 3, magnitude, negative);
}

PyObject *ac_convert_box_float(double value) {
    if (!ac_convert_floats.count) return PyFloat_FromDouble(value); /* which has a free list of its own */
    PyObject *box = ac_convert_floats.boxes[--ac_convert_floats.count];
    ((PyFloatObject *)box)->ob_fval = value;
    return box;
}

PyObject *ac_convert_character(Py_UCS4 code) {
    return code < 256 ? Py_NewRef(ac_convert_latin1[code]) : PyUnicode_FromOrdinal((int)code);
}

AC_NOINLINE static PyObject *allocate_ascii(Py_ssize_t length) {
    if (!length) return PyUnicode_New(0, 0);
    PyASCIIObject *str = PyObject_Malloc(sizeof *str + (size_t)length + 1);
    if (!str) return PyErr_NoMemory();
    *str = ascii_header;
    str->length = length;
    AC_ASCII(str)[length] = 0;
    return (PyObject *)str;
}

AC_INLINE PyObject *new_ascii(Py_ssize_t length) {
    if ((size_t)length - 1 >= AC_POOLED_LENGTH || !strs[length - 1].count) return allocate_ascii(length);
    PyObject *str = strs[length - 1].boxes[--strs[length - 1].count];
    ((PyASCIIObject *)str)->hash = -1;
    return str;
}

PyObject *ac_convert_new_ascii(Py_ssize_t length) { return new_ascii(length); }

PyObject *ac_convert_ascii(const void *characters, Py_ssize_t length) {
    if (length == 1) return ac_character(*(const unsigned char *)characters);
    PyObject *str = new_ascii(length);
    if (str) ac_copy(AC_ASCII(str), characters, (size_t)length);
    return str;
}

/* Untracked; NULL if none is waiting. */
AC_INLINE PyObject *reuse_tuple(Py_ssize_t count) {
    if ((size_t)count - 1 >= POOLED_ITEMS || !tuples[count - 1].count) return NULL;
    PyObject *tuple = tuples[count - 1].boxes[--tuples[count - 1].count];
    ac_forget_tuple_hash(tuple);
    return tuple;
}

PyObject *ac_convert_new_tuple(Py_ssize_t count) {
    PyObject *tuple = reuse_tuple(count);
    return tuple ? ac_tracked(tuple) : PyTuple_New(count);
}

/* A tuple that can be in no cycle is never shown to the collector, which would only forget it again. */
AC_INLINE PyObject *fill_tuple(PyObject *tuple, Py_ssize_t count, PyObject *const *items) {
    int may_cycle = 0;
    for (Py_ssize_t i = 0; i < count; i++) may_cycle |= ac_may_cycle(AC_TUPLE_ITEMS(tuple)[i] = items[i]);
    return may_cycle ? ac_tracked(tuple) : tuple;
}

AC_NOINLINE static PyObject *allocate_tuple(Py_ssize_t count, PyObject *const *items) {
    PyObject *tuple = PyTuple_New(count);
    if (!tuple) while (count--) Py_DECREF(items[count]);
    if (count <= 0) return tuple;
    ac_untrack(tuple);
    return fill_tuple(tuple, count, items);
}

PyObject *ac_convert_tuple(Py_ssize_t count, PyObject *const *items) {
    PyObject *tuple = reuse_tuple(count);
    return ac_likely(tuple) ? fill_tuple(tuple, count, items) : allocate_tuple(count, items);
}

PyObject *ac_convert_new_list(Py_ssize_t capacity) {
    if (capacity <= AC_POOLED_LENGTH && lists[capacity].count)
        return ac_tracked(lists[capacity].boxes[--lists[capacity].count]);
    PyObject *list = PyList_New(capacity);
    if (list) AC_SIZE(list) = 0;
    return list;
}

PyObject *ac_convert_cell(PyObject *value) {
    if (!cells.count) return PyCell_New(value);
    PyObject *cell = cells.boxes[--cells.count];
    ((PyCellObject *)cell)->ob_ref = Py_XNewRef(value);
    return ac_tracked(cell);
}

/* A short list grows, to the capacity that CPython would give it, by trading arrays with a dead one. */
int ac_convert_append(PyObject *list, PyObject *item) {
    size_t size = (size_t)AC_SIZE(list), wanted = (size + 1 + ((size + 1) >> 3) + 6) & ~(size_t)3;
    if (size != capacity_of(list) || wanted > AC_POOLED_LENGTH || !lists[wanted].count)
        return PyList_Append(list, item);
    PyListObject *self = (PyListObject *)list, *donor = (PyListObject *)lists[wanted].boxes[--lists[wanted].count];
    PyObject **array = donor->ob_item;
    ac_copy_pointers(array, self->ob_item, (Py_ssize_t)size);
    array[size] = Py_NewRef(item);
    donor->ob_item = self->ob_item;
    donor->allocated = (Py_ssize_t)size;
    self->ob_item = array;
    self->allocated = (Py_ssize_t)wanted;
    AC_SIZE(list)++;
    if (lists[size].count < AC_POOL_SIZE) lists[size].boxes[lists[size].count++] = (PyObject *)donor;
    else Py_DECREF(donor);
    return 0;
}
