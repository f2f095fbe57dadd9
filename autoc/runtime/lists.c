/* list's methods when they need no new memory. */
#include "autoc.h"

PyObject *ac_lists_pop(PyObject *self, PyObject *index) {
    int64_t at = -1;
    if ((index && !ac_is_int64(index, &at)) || !ac_keeps_capacity(self) || at < -AC_SIZE(self) || at >= AC_SIZE(self))
        return AC_CALL_METHOD("pop", self, index, NULL);
    return ac_take_at(self, at < 0 ? at + AC_SIZE(self) : at);
}

int ac_lists_insert(PyObject *self, PyObject *index, PyObject *item) {
    int64_t at;
    if (!ac_is_int64(index, &at)) return ac_status_of(AC_CALL_METHOD("insert", self, index, item));
    return ac_insert_before(self, at, item);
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
    if (!ac_is_int64(value, &byte) || (uint64_t)byte > 255 || self->ob_exports)
        return ac_status_of(AC_CALL_METHOD("append", bytearray, value, NULL));
    if (!ac_has_room_for_byte(bytearray) && PyByteArray_Resize(bytearray, size + 1) < 0) return -1;
    ac_end_with_byte(bytearray, size, (char)byte);
    return 0;
}

/* CPython would start with a tuple of ten, and resize that. */
static PyObject *tuple_of_generator(PyObject *generator) {
    PyObject *list = ac_new_list(8), *item, *tuple = NULL;
    while (list && (item = Py_TYPE(generator)->tp_iternext(generator))) {
        if (ac_list_append(list, item) < 0) Py_CLEAR(list);
        ac_release(item);
    }
    if (list && (!PyErr_Occurred() || ac_swallow(PyExc_StopIteration))) {
        Py_ssize_t count = AC_SIZE(list);
        AC_SIZE(list) = 0; /* the tuple takes its references */
        tuple = ac_tuple(count, AC_LIST_ITEMS(list));
    }
    ac_release_optional(list);
    return tuple;
}

AC_INLINE int is_generator(PyObject *o) {
    PyTypeObject *type = Py_TYPE(o);
    return type->tp_as_async && type->tp_as_async->am_send && type->tp_iter == PyObject_SelfIter && type->tp_iternext;
}

PyObject *ac_lists_tuple(PyObject *iterable) {
    return PyList_CheckExact(iterable) ? ac_convert_tuple_of_list(iterable)
           : is_generator(iterable)    ? tuple_of_generator(iterable)
                                       : PySequence_Tuple(iterable);
}

PyObject *ac_lists_of(PyObject *iterable) {
    if (PyList_CheckExact(iterable)) return ac_item_slice(iterable, NULL, NULL);
    PyObject *walked = AC_HOOK(walk_list) && !PyTuple_Check(iterable) ? AC_HOOK(walk_list)(iterable) : AC_DECLINED;
    if (walked != AC_DECLINED) return walked;
    int is_text = PyUnicode_CheckExact(iterable) && ac_is_ascii(iterable);
    if (!(is_text || PyTuple_CheckExact(iterable)) || AC_SIZE(iterable) > AC_POOLED_LENGTH)
        return PySequence_List(iterable);
    PyObject *list = ac_new_list((AC_SIZE(iterable) + 1) & ~1); /* the capacity that CPython gives it */
    for (Py_ssize_t i = 0; list && i < AC_SIZE(iterable); i++)
        AC_LIST_ITEMS(list)[AC_SIZE(list)++] =
            Py_NewRef(is_text ? ac_convert_latin1[AC_ASCII(iterable)[i]] : AC_TUPLE_ITEMS(iterable)[i]);
    return list;
}
