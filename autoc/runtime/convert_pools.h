/* The part of convert.c that makes and destroys objects. */

enum { POOLED_DIGITS = 5, POOLED_ITEMS = 4 };

AcPool ac_convert_floats;
PyLongObject *ac_convert_zero;
destructor ac_convert_recycler;
int ac_convert_depth;
static AcPool ints[POOLED_DIGITS], tuples[POOLED_ITEMS]; /* by size, from 1 */
static PyObject *latin1[256];
static PyASCIIObject ascii_header;

__attribute__((constructor)) static void set_up(void) {
    ac_convert_zero = (PyLongObject *)PyLong_FromLong(0);
    for (int code = 0; code < 256; code++) latin1[code] = PyUnicode_FromOrdinal(code);
    PyObject *sample = PyUnicode_New(2, 127);
    if (!sample) Py_FatalError("out of memory");
    ascii_header = *(PyASCIIObject *)sample;
    Py_DECREF(sample);
}

/* ---- Pools ---- */

AC_INLINE void keep(AcPool *pool, PyObject *o) {
    if (ac_unlikely(pool->count == AC_POOL_SIZE)) return ac_deallocate(o);
    ac_revive(o);
    pool->boxes[pool->count++] = o;
}

AC_NOINLINE static void destroy_tuple(PyObject *tuple) {
    if (ac_unlikely(ac_convert_depth >= AC_DEEPEST_RELEASE)) return ac_deallocate(tuple);
    PyObject_GC_UnTrack(tuple);
    ac_convert_depth++;
    for (Py_ssize_t i = AC_SIZE(tuple); i--;) { /* from the last, like CPython */
        PyObject *item = AC_TUPLE_ITEMS(tuple)[i];
        AC_TUPLE_ITEMS(tuple)[i] = NULL;
        ac_release_optional(item);
    }
    ac_convert_depth--;
    keep(&tuples[AC_SIZE(tuple) - 1], tuple);
}

void ac_convert_destroy(PyObject *o) {
    if (PyFloat_CheckExact(o)) keep(&ac_convert_floats, o);
    else if (PyLong_CheckExact(o) && ac_digit_count(o) - 1 < POOLED_DIGITS) keep(&ints[ac_digit_count(o) - 1], o);
    else if (PyTuple_CheckExact(o) && (size_t)AC_SIZE(o) - 1 < POOLED_ITEMS) destroy_tuple(o);
    else if (Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE && ac_convert_recycler) ac_convert_recycler(o);
    else ac_deallocate(o);
}

void ac_convert_release(PyObject *o) { ac_release(o); }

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

AC_INLINE PyObject *box_magnitude(uint64_t magnitude, int negative) {
    if (!(magnitude >> PyLong_SHIFT)) return new_int(1, magnitude, negative);
    return magnitude >> 2 * PyLong_SHIFT ? new_int(3, magnitude, negative) : new_int(2, magnitude, negative);
}

PyObject *ac_convert_box_int(int64_t value) {
    if (ac_is_small(value)) return Py_NewRef(ac_convert_zero + value);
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
    return code < 256 ? Py_NewRef(latin1[code]) : PyUnicode_FromOrdinal((int)code);
}

PyObject *ac_convert_new_ascii(Py_ssize_t length) {
    if (!length) return PyUnicode_New(0, 0);
    PyASCIIObject *str = PyObject_Malloc(sizeof *str + (size_t)length + 1);
    if (!str) return PyErr_NoMemory();
    *str = ascii_header;
    str->length = length;
    AC_ASCII(str)[length] = 0;
    return (PyObject *)str;
}

PyObject *ac_convert_ascii(const void *characters, Py_ssize_t length) {
    if (length == 1) return Py_NewRef(latin1[*(const unsigned char *)characters]);
    PyObject *str = ac_convert_new_ascii(length);
    if (str) memcpy(AC_ASCII(str), characters, length);
    return str;
}

PyObject *ac_convert_new_tuple(Py_ssize_t count) {
    if ((size_t)count - 1 >= POOLED_ITEMS || !tuples[count - 1].count) return PyTuple_New(count);
    AcPool *pool = &tuples[count - 1];
    PyObject *tuple = pool->boxes[--pool->count];
    ac_forget_tuple_hash(tuple);
    PyObject_GC_Track(tuple);
    return tuple;
}
