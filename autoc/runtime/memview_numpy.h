/* The buffer of an ordinary NumPy array, read from its fields; a piece of memview.c.
 *
 * NumPy writes out a format and compares it with the last at each request, which takes longer than a short loop. It has
 * nothing to release: a reference to the array is what keeps the items in place. */
#include "ndarray.h"

static int is_exact_ndarray(PyObject *o) {
    static PyTypeObject *known;
    PyTypeObject *type = Py_TYPE(o);
    if (!known && type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE && !strcmp(type->tp_name, "numpy.ndarray"))
        known = (PyTypeObject *)Py_NewRef(type);
    return type == known;
}

/* False if NumPy must be asked. The shape and strides are good only until other code runs. */
AC_INLINE int read_ndarray(PyObject *o, Py_buffer *buffer, int flags) {
    static const struct { char format[2], size; } by_number[] = {
        {"?", 1}, {"b", 1}, {"B", 1}, {"h", sizeof(short)}, {"H", sizeof(short)}, {"i", sizeof(int)},
        {"I", sizeof(int)}, {"l", sizeof(long)}, {"L", sizeof(long)}, {"q", 8}, {"Q", 8}, {"f", 4}, {"d", 8}};
    if (!is_exact_ndarray(o)) return 0;
    const AcNdarray *array = (const AcNdarray *)o;
    unsigned number = (unsigned)array->dtype->number, needed = AC_ALIGNED;
    if ((flags & PyBUF_C_CONTIGUOUS) == PyBUF_C_CONTIGUOUS) needed |= AC_IN_C_ORDER;
    if ((flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS) needed |= AC_IN_FORTRAN_ORDER;
    if (number >= Py_ARRAY_LENGTH(by_number) || (array->dtype->byte_order != '=' && array->dtype->byte_order != '|') ||
        (array->flags & needed) != needed || !array->axes || (flags & PyBUF_WRITABLE && !ac_is_writable(array)))
        return 0;
    Py_ssize_t size = by_number[number].size, length = size;
    for (int axis = 0; axis < array->axes; length *= array->shape[axis++])
        if (array->shape[axis] < 2) return 0; /* NumPy tidies the strides of such an array */
    *buffer = (Py_buffer){array->data, NULL, length, size, !ac_is_writable(array), array->axes,
                          (char *)by_number[number].format, (Py_ssize_t *)array->shape, (Py_ssize_t *)array->strides};
    return 1;
}

/* PyObject_GetBuffer, for flags that ask for strides and a format. */
static int get_strided_buffer(PyObject *o, Py_buffer *buffer, int flags) {
    return read_ndarray(o, buffer, flags) ? 0 : PyObject_GetBuffer(o, buffer, flags);
}
