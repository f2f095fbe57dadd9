/* The starts of NumPy's PyArray_Descr and PyArrayObject, which are part of its ABI in versions 1 and 2. */
#ifndef AC_NDARRAY_H
#define AC_NDARRAY_H

typedef struct { PyObject_HEAD PyTypeObject *scalar_type; char kind, format, byte_order, unused; int number; } AcDtype;
typedef struct {
    PyObject_HEAD
    char *data;
    int axes;
    const Py_ssize_t *shape, *strides;
    PyObject *base;
    AcDtype *dtype;
    unsigned flags;
} AcNdarray;

enum { AC_IN_C_ORDER = 1, AC_IN_FORTRAN_ORDER = 2, AC_ALIGNED = 0x100 };

AC_INLINE int ac_is_writable(const AcNdarray *array) {
    const unsigned writeable = 0x400, warns_of_writes = 3u << 30;
    return (array->flags & (writeable | warns_of_writes)) == writeable;
}

#endif
