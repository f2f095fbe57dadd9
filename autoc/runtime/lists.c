/* list's methods when they need no new memory. */
#include "autoc.h"

PyObject *ac_lists_pop(PyObject *self, PyObject *index) {
    int64_t at = -1;
    if ((index && !ac_is_int64(index, &at)) || !ac_keeps_capacity(self) || at < -AC_SIZE(self) || at >= AC_SIZE(self))
        return AC_CALL_METHOD("pop", self, index, NULL);
    if (at < 0) at += AC_SIZE(self);
    PyObject **slot = AC_LIST_ITEMS(self) + at, *item = *slot;
    memmove(slot, slot + 1, (--AC_SIZE(self) - at) * sizeof *slot);
    return item;
}

int ac_lists_insert(PyObject *self, PyObject *index, PyObject *item) {
    int64_t at;
    if (!ac_is_int64(index, &at)) return ac_status_of(AC_CALL_METHOD("insert", self, index, item));
    Py_ssize_t size = AC_SIZE(self);
    at = at < 0 ? Py_MAX(at + size, 0) : Py_MIN(at, size);
    if (ac_list_append(self, item) < 0) return -1;
    PyObject **slot = AC_LIST_ITEMS(self) + at;
    memmove(slot + 1, slot, (size - at) * sizeof *slot);
    *slot = item;
    return 0;
}

int ac_lists_extend(PyObject *self, PyObject *iterable) {
    Py_ssize_t size = AC_SIZE(self);
    if (!(PyList_CheckExact(iterable) || PyTuple_CheckExact(iterable)) ||
        size + AC_SIZE(iterable) > ((PyListObject *)self)->allocated)
        return ac_extend_list(self, iterable);
    Py_ssize_t count = AC_SIZE(iterable);
    for (Py_ssize_t i = 0; i < count; i++)
        AC_LIST_ITEMS(self)[size + i] = Py_NewRef(PySequence_Fast_ITEMS(iterable)[i]);
    AC_SIZE(self) = size + count;
    return 0;
}

int ac_lists_append_byte(PyObject *bytearray, PyObject *value) {
    PyByteArrayObject *self = (PyByteArrayObject *)bytearray;
    Py_ssize_t size = AC_SIZE(self);
    int64_t byte;
    if (!ac_is_int64(value, &byte) || (uint64_t)byte > 255 || self->ob_exports ||
        self->ob_start - self->ob_bytes + size + 2 > self->ob_alloc)
        return ac_status_of(AC_CALL_METHOD("append", bytearray, value, NULL));
    self->ob_start[size] = (char)byte;
    self->ob_start[size + 1] = 0;
    AC_SIZE(self) = size + 1;
    return 0;
}

PyObject *ac_lists_of(PyObject *iterable) {
    int is_text = PyUnicode_CheckExact(iterable) && ac_is_ascii(iterable);
    if (!(is_text || PyTuple_CheckExact(iterable)) || AC_SIZE(iterable) > AC_POOLED_LENGTH)
        return PySequence_List(iterable);
    PyObject *list = ac_new_list((AC_SIZE(iterable) + 1) & ~1); /* the capacity that CPython gives it */
    for (Py_ssize_t i = 0; list && i < AC_SIZE(iterable); i++)
        AC_LIST_ITEMS(list)[AC_SIZE(list)++] =
            Py_NewRef(is_text ? ac_convert_latin1[AC_ASCII(iterable)[i]] : AC_TUPLE_ITEMS(iterable)[i]);
    return list;
}
