/* The items of NumPy arrays, array.array, bytes and bytearray, for specialised code. Whatever is not the array that the
 * code expects looks like an empty one, so finding its items cannot miss, and a loop can do it ahead of time. */
#ifndef AC_ARRAYS_H
#define AC_ARRAYS_H

#include "flavour.h"
#include "ndarray.h"

enum { AC_MOST_AXES = 3 };

AC_INLINE int ac_is_ndarray(PyObject *o) {
    return ac_likely(Py_IS_TYPE(o, ac_flavour_ndarray)) || ac_flavour_is_ndarray(o);
}

AC_INLINE const AcNdarray *ac_ndarray(PyObject *o, char format, int axes) {
    static const Py_ssize_t zeros[AC_MOST_AXES] = {0};
    static const AcNdarray empty = {{0}, NULL, 0, zeros, zeros};
    const AcNdarray *array = (const AcNdarray *)o;
    int fits = ac_is_ndarray(o) && array->axes == axes && array->dtype->format == format &&
               array->dtype->byte_order != (PY_LITTLE_ENDIAN ? '>' : '<');
    return ac_likely(fits) ? array : &empty;
}

AC_INLINE int64_t ac_length_of_ndarray(PyObject *o) { return ((AcNdarray *)o)->axes ? ((AcNdarray *)o)->shape[0] : 0; }

/* ---- Trials (see strips.py) ---- */

/* Sums of a few such numbers cannot overflow. */
AC_INLINE int ac_is_modest(int64_t value) { return (uint64_t)value + (1ULL << 48) < 1ULL << 49; }

/* Its top bit is set if the number is not finite. Unlike a comparison, this vectorises well. */
AC_INLINE uint64_t ac_fault_bit(double value) {
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return (bits & 0x7ffULL << 52) + (1ULL << 52);
}

/* ---- What exists as an object only if generic code takes over ---- */

typedef struct { AcWhole at[AC_MOST_AXES]; int count; } AcIndexes; /* a tuple */
typedef struct { PyObject *array; int64_t index; } AcRow;

static inline PyObject *ac_box_indexes(AcIndexes indexes) {
    PyObject *tuple = PyTuple_New(indexes.count);
    for (int i = 0; tuple && i < indexes.count; i++) {
        PyObject *item = ac_box_whole('k', indexes.at[i].value, indexes.at[i].flavour);
        if (item) PyTuple_SET_ITEM(tuple, i, item);
        else Py_CLEAR(tuple);
    }
    return tuple;
}

AC_INLINE int ac_shape_of(PyObject *o, AcIndexes *shape) {
    const AcNdarray *array = (const AcNdarray *)o;
    if (!ac_is_ndarray(o) || array->axes > AC_MOST_AXES) return 0;
    shape->count = array->axes;
#pragma GCC unroll 3
    for (int i = 0; i < AC_MOST_AXES; i++) {
        shape->at[i].value = i < array->axes ? array->shape[i] : 0;
        shape->at[i].flavour = 0;
    }
    return 1;
}

/* ---- Arrays of one axis whose items are Python's own numbers ---- */

typedef struct { char *data; int64_t size; } AcRun;

static AC_NOINLINE __attribute__((unused)) AcRun ac_run_of_array(PyObject *o, char format) {
    static PyTypeObject *known;
    PyTypeObject *type = Py_TYPE(o);
    AcRun run = {NULL, 0};
    Py_buffer view;
    if (!known && type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE && !strcmp(type->tp_name, "array.array"))
        known = (PyTypeObject *)Py_NewRef(type);
    if (type != known) return run;
    if (PyObject_GetBuffer(o, &view, PyBUF_FORMAT | PyBUF_ND) < 0) return PyErr_Clear(), run;
    if (view.format[0] == format && !view.format[1]) run.data = (char *)view.buf, run.size = view.shape[0];
    PyBuffer_Release(&view);
    return run;
}

AC_INLINE AcRun ac_run_of_bytes(PyObject *o, int to_write) {
    AcRun run = {NULL, 0};
    if (PyByteArray_CheckExact(o)) run.data = ((PyByteArrayObject *)o)->ob_start, run.size = AC_SIZE(o);
    else if (!to_write && PyBytes_CheckExact(o)) run.data = ((PyBytesObject *)o)->ob_sval, run.size = AC_SIZE(o);
    return run;
}

/* An item need not be aligned. */
#define AC_ITEM(type, address) (*({ typedef type Item __attribute__((aligned(1))); (Item *)(address); }))

#endif
