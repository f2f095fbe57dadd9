/* Methods of an exact list or bytearray. An optional argument that was left out is NULL. */
#ifndef AC_LISTS_H
#define AC_LISTS_H

AC_API PyObject *ac_lists_pop(PyObject *self, PyObject *index);
AC_API int ac_lists_insert(PyObject *self, PyObject *index, PyObject *item);
AC_API int ac_lists_insert_at(PyObject *self, int64_t index, PyObject *item);
AC_API PyObject *ac_lists_index(PyObject *self, PyObject *item);
AC_API PyObject *ac_lists_count(PyObject *self, PyObject *item);
AC_API int ac_lists_remove(PyObject *self, PyObject *item);
AC_API int ac_lists_extend(PyObject *self, PyObject *iterable);
AC_API PyObject *ac_lists_of(PyObject *iterable); /* list(iterable) */
AC_API PyObject *ac_lists_tuple(PyObject *iterable);
AC_API int ac_lists_append_byte(PyObject *bytearray, PyObject *value);

/* Whether a list can lose an item and keep its memory. CPython would shrink a short one too, and so reallocate all the
 * time under a stack that is nearly empty. */
AC_INLINE int ac_keeps_capacity(PyObject *list) {
    Py_ssize_t capacity = ((PyListObject *)list)->allocated;
    return AC_SIZE(list) > (capacity > 16 ? capacity >> 1 : 0);
}

AC_INLINE PyObject *ac_list_pop(PyObject *self) {
    return ac_likely(ac_keeps_capacity(self)) ? AC_LIST_ITEMS(self)[--AC_SIZE(self)] : ac_lists_pop(self, NULL);
}

#endif
