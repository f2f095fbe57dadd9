/* Methods of an exact list or bytearray. An optional argument that was left out is NULL. */
#ifndef AC_LISTS_H
#define AC_LISTS_H

AC_API PyObject *ac_lists_pop(PyObject *self, PyObject *index);
AC_API int ac_lists_insert(PyObject *self, PyObject *index, PyObject *item);
AC_API int ac_lists_extend(PyObject *self, PyObject *iterable);
AC_API PyObject *ac_lists_of(PyObject *iterable); /* list(iterable) */
AC_API PyObject *ac_lists_tuple(PyObject *iterable);
AC_API int ac_lists_append_byte(PyObject *bytearray, PyObject *value);

/* Whether a list can lose an item and keep its memory. CPython would shrink a short one too, and so reallocate all the
 * time under a stack that is nearly empty. */
AC_INLINE int ac_keeps_capacity(PyObject *list) {
    Py_ssize_t capacity = ((PyListObject *)list)->allocated;
    return AC_SIZE(list) > capacity >> 1 || (capacity <= 16 && AC_SIZE(list));
}

/* Removes an item, and gives the list's reference to it. */
AC_INLINE PyObject *ac_take_at(PyObject *list, Py_ssize_t at) {
    PyObject **slot = AC_LIST_ITEMS(list) + at, *item = *slot;
    memmove(slot, slot + 1, (size_t)(--AC_SIZE(list) - at) * sizeof *slot);
    return item;
}

/* list.insert(at, item) */
static inline int ac_insert_before(PyObject *self, int64_t at, PyObject *item) {
    Py_ssize_t size = AC_SIZE(self);
    at = at < 0 ? Py_MAX(at + size, 0) : Py_MIN(at, size);
    if (ac_list_append(self, item) < 0) return -1;
    PyObject **slot = AC_LIST_ITEMS(self) + at;
    memmove(slot + 1, slot, (size_t)(size - at) * sizeof *slot);
    *slot = item;
    return 0;
}

AC_INLINE int ac_has_room_for_byte(PyObject *bytearray) {
    PyByteArrayObject *self = (PyByteArrayObject *)bytearray;
    return self->ob_start - self->ob_bytes + AC_SIZE(self) + 2 <= self->ob_alloc;
}

AC_INLINE void ac_end_with_byte(PyObject *bytearray, Py_ssize_t at, char byte) {
    char *end = ((PyByteArrayObject *)bytearray)->ob_start + at;
    AC_SIZE(bytearray) = at + 1;
    end[0] = byte;
    end[1] = 0;
}

AC_INLINE PyObject *ac_list_pop(PyObject *self) {
    if (ac_unlikely(!ac_keeps_capacity(self))) return ac_lists_pop(self, NULL);
    PyObject *item = AC_LIST_ITEMS(self)[--AC_SIZE(self)];
    if (!item) __builtin_unreachable();
    return item;
}

#endif
