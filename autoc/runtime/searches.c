/* Searches of a list for numbers, strs and tuples of those. Any other comparison goes to the real method. */
#include "autoc.h"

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

PyObject *ac_searches_index(PyObject *self, PyObject *item) {
    Py_ssize_t at = search(self, item, 0);
    return (size_t)at < (size_t)AC_SIZE(self) ? ac_box_int(at) : AC_CALL_METHOD("index", self, item, NULL);
}

PyObject *ac_searches_count(PyObject *self, PyObject *item) {
    int64_t count = 0;
    for (Py_ssize_t at = 0; (at = search(self, item, at)) != AC_SIZE(self); at++, count++)
        if (at == AC_UNSURE) return AC_CALL_METHOD("count", self, item, NULL);
    return ac_box_int(count);
}

int ac_searches_remove(PyObject *self, PyObject *item) {
    Py_ssize_t at = search(self, item, 0);
    if ((size_t)at >= (size_t)AC_SIZE(self)) return ac_status_of(AC_CALL_METHOD("remove", self, item, NULL));
    return ac_keeps_capacity(self) ? ac_status_of(ac_take_at(self, at)) : PyList_SetSlice(self, at, at + 1, NULL);
}
