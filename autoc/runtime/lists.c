/* list's methods when they need no new memory. */
#include "autoc.h"

AC_INLINE PyObject *take_at(PyObject *self, Py_ssize_t at) {
    PyObject **slot = AC_LIST_ITEMS(self) + at, *item = *slot;
    memmove(slot, slot + 1, (--AC_SIZE(self) - at) * sizeof *slot);
    return item;
}

PyObject *ac_lists_pop(PyObject *self, PyObject *index) {
    int64_t at = -1;
    if ((index && !ac_is_int64(index, &at)) || !ac_keeps_capacity(self) || at < -AC_SIZE(self) || at >= AC_SIZE(self))
        return AC_CALL_METHOD("pop", self, index, NULL);
    return take_at(self, at < 0 ? at + AC_SIZE(self) : at);
}

int ac_lists_insert(PyObject *self, PyObject *index, PyObject *item) {
    int64_t at;
    if (!ac_is_int64(index, &at)) return ac_status_of(AC_CALL_METHOD("insert", self, index, item));
    return ac_lists_insert_at(self, at, item);
}

int ac_lists_insert_at(PyObject *self, int64_t at, PyObject *item) {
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
    if (!ac_is_int64(value, &byte) || (uint64_t)byte > 255 || self->ob_exports)
        return ac_status_of(AC_CALL_METHOD("append", bytearray, value, NULL));
    if (self->ob_start - self->ob_bytes + size + 2 > self->ob_alloc && PyByteArray_Resize(bytearray, size + 1) < 0)
        return -1;
    self->ob_start[size] = (char)byte;
    self->ob_start[size + 1] = 0;
    AC_SIZE(self) = size + 1;
    return 0;
}

/* The index of the first item from `start` on that equals `item`; the size if there is none; or AC_UNSURE. */
AC_INLINE Py_ssize_t search(PyObject *array, PyObject *item, Py_ssize_t start) {
    PyObject **items = PySequence_Fast_ITEMS(array);
    int is_small = PyLong_CheckExact(item) && ac_is_compact(item);
    for (; start < AC_SIZE(array) && items[start] != item; start++) {
        int same = is_small && PyLong_CheckExact(items[start]) && ac_is_compact(items[start])
                       ? ac_compact_value(items[start]) == ac_compact_value(item)
                       : ac_compare_plainly(items[start], item, Py_EQ);
        if (same) return same == 1 ? start : AC_UNSURE;
    }
    return start;
}

PyObject *ac_lists_index(PyObject *self, PyObject *item) {
    Py_ssize_t at = search(self, item, 0);
    return (size_t)at < (size_t)AC_SIZE(self) ? ac_box_int(at) : AC_CALL_METHOD("index", self, item, NULL);
}

PyObject *ac_lists_count(PyObject *self, PyObject *item) {
    int64_t count = 0;
    for (Py_ssize_t at = 0; (at = search(self, item, at)) != AC_SIZE(self); at++, count++)
        if (at == AC_UNSURE) return AC_CALL_METHOD("count", self, item, NULL);
    return ac_box_int(count);
}

int ac_lists_remove(PyObject *self, PyObject *item) {
    Py_ssize_t at = search(self, item, 0);
    if ((size_t)at >= (size_t)AC_SIZE(self)) return ac_status_of(AC_CALL_METHOD("remove", self, item, NULL));
    return ac_keeps_capacity(self) ? ac_status_of(take_at(self, at)) : PyList_SetSlice(self, at, at + 1, NULL);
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
    enum { SHORT = 8 };
    PyObject *items[SHORT];
    if (is_generator(iterable)) return tuple_of_generator(iterable);
    if (!PyList_CheckExact(iterable) || AC_SIZE(iterable) > SHORT) return PySequence_Tuple(iterable);
    ac_copy_pointers(items, AC_LIST_ITEMS(iterable), AC_SIZE(iterable));
    return ac_tuple_of(AC_SIZE(iterable), items);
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
