/* Between Python objects and C values. Dead numbers and short tuples wait in small pools to be used again. */
#ifndef AC_CONVERT_H
#define AC_CONVERT_H

#define AC_SIZE(o) (((PyVarObject *)(o))->ob_size) /* also the length of a str */
#define AC_LIST_ITEMS(o) (((PyListObject *)(o))->ob_item)
#define AC_TUPLE_ITEMS(o) (((PyTupleObject *)(o))->ob_item)

/* Whether any part keeps dead objects. Reuse would hide the use of one from AddressSanitizer. */
#ifdef __SANITIZE_ADDRESS__
enum { AC_KEEPS_DEAD = 0 };
#else
enum { AC_KEEPS_DEAD = 1 };
#endif

enum { AC_POOL_SIZE = 127 };
typedef struct { size_t count; PyObject *boxes[AC_POOL_SIZE]; } AcPool;
typedef struct { int64_t value, fits; } AcInt64;

AC_API AcPool ac_convert_floats;
AC_API PyLongObject *ac_convert_zero; /* within CPython's array of small ints */

/* Destroys instances of classes, once instance.c is in use; a pointer, so that other modules need not build that. */
AC_API destructor ac_convert_recycler;
/* How deeply the runtime's own destructors are nested. Past the limit CPython's take over, which can put work off. */
AC_API int ac_convert_depth;
enum { AC_DEEPEST_RELEASE = 32 };

AC_API void ac_convert_destroy(PyObject *o); /* its count has reached zero */
AC_API void ac_convert_release(PyObject *o); /* Py_DECREF */
AC_API PyObject *ac_convert_box_int(int64_t value);
AC_API PyObject *ac_convert_box_unsigned(uint64_t value);
AC_API PyObject *ac_convert_box_wide(unsigned __int128 magnitude, int negative);
AC_API PyObject *ac_convert_box_float(double value);
AC_API PyObject *ac_convert_character(Py_UCS4 code);
AC_API PyObject *ac_convert_new_ascii(Py_ssize_t length); /* its characters are for the caller to fill */
AC_API PyObject *ac_convert_ascii(const void *characters, Py_ssize_t length);
AC_API PyObject *ac_convert_new_tuple(Py_ssize_t count); /* the caller fills it before any other code can run */
AC_API AcInt64 ac_convert_int64(PyObject *exact_int); /* never raises */

/* Object to C. Integers accept __int__, and an index only __index__. Each gives -1, cast to its type, on error.
 * Those that give numbers hold the object while its methods run, so it may be borrowed from a container. */
AC_API int64_t ac_convert_signed(PyObject *o, int64_t min, int64_t max, const char *type_name);
AC_API uint64_t ac_convert_unsigned(PyObject *o, uint64_t max, const char *type_name);
AC_API Py_ssize_t ac_convert_index(PyObject *o);
AC_API __int128 ac_widest_integer(PyObject *o, int is_signed, const char *type_name); /* a part of its own */
AC_API double ac_convert_double(PyObject *o);
AC_API int ac_convert_truth(PyObject *o);
AC_API Py_UCS4 ac_convert_ucs4(PyObject *o); /* a str of one character, or an int */
/* The buffer of bytes or a bytearray; also of a str if allow_str is 1 (ASCII) or 2 (UTF-8). `size` may be NULL. */
AC_API const char *ac_convert_chars(PyObject *o, int allow_str, Py_ssize_t *size);

/* Any number as an exact int or float, whichever `type` is. `argument` names the parameter, or is NULL. */
AC_API PyObject *ac_convert_number(PyObject *o, PyTypeObject *type, const char *argument);

/* Both raise and return -1. `argument` names the parameter, or is NULL. */
AC_API int ac_convert_type_error(PyObject *o, PyTypeObject *expected, const char *argument);
AC_API int ac_convert_none_error(const char *attribute);

/* Py_DECREF and Py_XDECREF, but dead numbers go to the pools. */
AC_INLINE void ac_release(PyObject *o) {
    if (ac_drop(o)) ac_convert_destroy(o);
}

AC_INLINE void ac_release_optional(PyObject *o) {
    if (o) ac_release(o);
}

/* Borrowed: the interned str for `text`, made on first use and kept in *name. */
AC_INLINE PyObject *ac_interned(PyObject **name, const char *text) {
    return *name ? *name : (*name = PyUnicode_InternFromString(text));
}

/* A str whose ASCII characters follow its header, at AC_ASCII. */
#define AC_ASCII(o) ((unsigned char *)((PyASCIIObject *)(o) + 1))
/* This and other tests with && are macros: at the lesser efforts of autoc_effort.h, gcc would make a function's answer
 * a number and then test that. Written so, both bits are also tested at once. */
#define ac_is_ascii(str) (((PyASCIIObject *)(str))->state.compact && ((PyASCIIObject *)(str))->state.ascii)

AC_INLINE int ac_is_small(int64_t value) { return (uint64_t)value - AC_SMALL_MIN <= AC_SMALL_MAX - AC_SMALL_MIN; }

/* True for an exact int that fits. Never raises. */
AC_INLINE int ac_is_int64(PyObject *o, int64_t *value) {
    if (ac_unlikely(!PyLong_CheckExact(o))) return 0;
    if (ac_likely(ac_is_compact(o))) {
        *value = ac_compact_value(o);
        return 1;
    }
    AcInt64 wide = ac_convert_int64(o);
    *value = wide.value;
    return (int)wide.fits;
}

AC_INLINE PyObject *ac_box_int(int64_t value) {
    return ac_is_small(value) ? Py_NewRef((PyObject *)(ac_convert_zero + value)) : ac_convert_box_int(value);
}

AC_INLINE PyObject *ac_box_float(double value) {
    if (ac_unlikely(!ac_convert_floats.count)) return ac_convert_box_float(value);
    PyObject *box = ac_convert_floats.boxes[--ac_convert_floats.count];
    ((PyFloatObject *)box)->ob_fval = value;
    return box;
}

AC_INLINE PyObject *ac_box_bool(int value) { return Py_NewRef(value ? Py_True : Py_False); }

/* The same with no branch, for an answer that depends on data. */
AC_INLINE PyObject *ac_choose_bool(int value) {
    uintptr_t no = (uintptr_t)Py_False, yes = (uintptr_t)Py_True;
    return Py_NewRef((PyObject *)(no + ((yes - no) & -(uintptr_t)(value != 0))));
}

AC_INLINE int64_t ac_to_signed(PyObject *o, int64_t min, int64_t max, const char *type_name) {
    if (ac_likely(PyLong_CheckExact(o) && ac_is_compact(o))) {
        int64_t value = ac_compact_value(o);
        if (ac_likely((min <= INT32_MIN && max >= INT32_MAX) || (min <= value && value <= max))) return value;
    }
    return ac_convert_signed(o, min, max, type_name);
}

AC_INLINE uint64_t ac_to_unsigned(PyObject *o, uint64_t max, const char *type_name) {
    if (ac_likely(PyLong_CheckExact(o) && ac_is_compact(o))) {
        int64_t value = ac_compact_value(o);
        if (ac_likely(value >= 0 && (uint64_t)value <= max)) return (uint64_t)value;
    }
    return ac_convert_unsigned(o, max, type_name);
}

AC_INLINE Py_ssize_t ac_to_index(PyObject *o) {
    return ac_likely(PyLong_CheckExact(o) && ac_is_compact(o)) ? ac_compact_value(o) : ac_convert_index(o);
}

AC_INLINE const char *ac_to_chars(PyObject *o, int allow_str) {
    return ac_likely(PyBytes_CheckExact(o)) ? ((PyBytesObject *)o)->ob_sval : ac_convert_chars(o, allow_str, NULL);
}

AC_INLINE double ac_to_double(PyObject *o) {
    return ac_likely(PyFloat_CheckExact(o)) ? ((PyFloatObject *)o)->ob_fval : ac_convert_double(o);
}

AC_INLINE int ac_truth(PyObject *o) {
    if (o == Py_True) return 1;
    if (o == Py_False || o == Py_None) return 0;
    return ac_convert_truth(o);
}

#endif
