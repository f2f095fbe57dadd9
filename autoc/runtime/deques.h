/* An exact deque, at the ends of its first and last block. Anything that needs another block is left to CPython. */
#ifndef AC_DEQUES_H
#define AC_DEQUES_H

enum { AC_DEQUE_BLOCK = 64 };

/* CPython's own, the same from 3.11 to 3.15. Both indexes are of items. */
typedef struct AcDequeBlock { struct AcDequeBlock *left; PyObject *items[AC_DEQUE_BLOCK]; } AcDequeBlock;
typedef struct {
    PyObject_VAR_HEAD
    AcDequeBlock *first, *last;
    Py_ssize_t first_index, last_index;
    size_t changes, most; /* the largest size_t if it has no bound */
} AcDeque;

/* NULL until an instance has been recognised. */
AC_API PyTypeObject *ac_convert_deque_type;
AC_API AC_COLD int ac_deques_recognise(PyObject *o);
AC_API PyObject *ac_deques_call(PyObject *self, int adds, int at_left, PyObject *item);

AC_INLINE int ac_is_known_deque(PyObject *o) { return Py_TYPE(o) == ac_convert_deque_type; }
AC_INLINE int ac_is_deque(PyObject *o) {
    return ac_likely(ac_is_known_deque(o)) || (!ac_convert_deque_type && ac_deques_recognise(o));
}

AC_INLINE int ac_deque_add(PyObject *self, PyObject *item, int at_left) {
    AcDeque *deque = (AcDeque *)self;
    if (ac_unlikely((at_left ? !deque->first_index : deque->last_index == AC_DEQUE_BLOCK - 1) ||
                    (size_t)AC_SIZE(self) >= deque->most))
        return ac_status_of(ac_deques_call(self, 1, at_left, item));
    if (at_left) deque->first->items[--deque->first_index] = Py_NewRef(item);
    else deque->last->items[++deque->last_index] = Py_NewRef(item);
    AC_SIZE(self)++, deque->changes++;
    return 0;
}

AC_INLINE PyObject *ac_deque_take(PyObject *self, int at_left) {
    AcDeque *deque = (AcDeque *)self;
    if (ac_unlikely(!AC_SIZE(self) || (at_left ? deque->first_index == AC_DEQUE_BLOCK - 1 : !deque->last_index)))
        return ac_deques_call(self, 0, at_left, NULL);
    AC_SIZE(self)--, deque->changes++;
    return at_left ? deque->first->items[deque->first_index++] : deque->last->items[deque->last_index--];
}

/* Borrowed: self[0] or self[-1]; else NULL. */
AC_INLINE PyObject *ac_deque_end(PyObject *self, int64_t index) {
    AcDeque *deque = (AcDeque *)self;
    if (!AC_SIZE(self) || (index != 0 && index != -1)) return NULL;
    return index ? deque->last->items[deque->last_index] : deque->first->items[deque->first_index];
}

#endif
