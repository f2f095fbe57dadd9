/* Short inline steps that join what lowering asks for to the parts that do the work. */
#ifndef AC_GLUE_H
#define AC_GLUE_H

/* `at` is a file's index above 22 bits of line number. */
AC_INLINE void ac_traceback(AcModule *module, const char *function, int at) {
    ac_module_traceback(module, function, (int)((unsigned)at >> 22), at & ((1 << 22) - 1));
}

/* Needs the GIL. */
AC_INLINE int ac_error_is_pending(void) { return ac_unlikely(AC_PENDING_EXCEPTION(ac_thread_state()) != NULL); }

/* Clears the pending exception if it is a `type`, and says whether it was. */
AC_INLINE int ac_swallow(PyObject *type) {
    if (!PyErr_ExceptionMatches(type)) return 0;
    PyErr_Clear();
    return 1;
}

AC_INLINE PyObject *ac_iterate(PyObject *o, Py_ssize_t *position) {
    if (ac_likely(PyList_CheckExact(o) || PyTuple_CheckExact(o))) {
        *position = 0;
        return Py_NewRef(o);
    }
    Py_ssize_t start; /* a copy, so that the caller's can stay in a register */
    PyObject *source = ac_item_iterate(o, &start);
    *position = start;
    return source;
}

/* An iterator is not asked for its iterator again. */
AC_INLINE PyObject *ac_as_iterator(PyObject *o) { return PyIter_Check(o) ? Py_NewRef(o) : PyObject_GetIter(o); }

/* ac_next for such an iterator, which is most often that of a list. */
AC_INLINE PyObject *ac_next_of_iterator(PyObject *source, Py_ssize_t *position) {
    AcArrayIterator *cursor = (AcArrayIterator *)source;
    if (Py_IS_TYPE(source, &PyListIter_Type) && cursor->array && (size_t)cursor->index < (size_t)AC_SIZE(cursor->array))
        return Py_NewRef(AC_LIST_ITEMS(cursor->array)[cursor->index++]);
    PyObject *item = Py_TYPE(source)->tp_iternext(source);
    return ac_likely(item != NULL) ? item : ac_item_end();
}

/* `variable += right`, or `variable = variable + right`, growing a str that only the variable holds. */
AC_INLINE int ac_append_to(AcSlot *variable, PyObject *right, int in_place_operator) {
    PyObject *left = ac_get(*variable);
    if (AC_SLOT_IS_COUNTED(*variable) && PyUnicode_CheckExact(left) && PyUnicode_CheckExact(right))
        return ac_operator_append_to((PyObject **)variable, right);
    Py_INCREF(left);
    PyObject *sum = in_place_operator ? ac_operator_iadd(left, right) : ac_operator_add(left, right);
    if (sum) ac_set(variable, sum);
    ac_convert_release(left);
    return sum ? 0 : -1;
}

/* The result of a `__next__` as Python sees it, from one that may end without an exception. */
AC_INLINE PyObject *ac_or_stop_iteration(PyObject *item) {
    if (!item && !PyErr_Occurred()) PyErr_SetNone(PyExc_StopIteration);
    return item;
}

/* For `callable(**mapping)` with no other keywords. A dict is not copied, since ac_call_star does that if need be. */
static AC_NOINLINE CYTHON_UNUSED PyObject *ac_sole_keywords(PyObject *mapping, PyObject *callable) {
    if (PyDict_CheckExact(mapping)) return Py_NewRef(mapping);
    PyObject *dict = PyDict_New();
    return dict && ac_item_merge_keywords(dict, mapping, callable) < 0 ? (Py_DecRef(dict), (PyObject *)NULL) : dict;
}

/* {*iterable} */
static inline int ac_update_set(PyObject *set, PyObject *iterable) {
    static PyObject *name;
    return ac_interned(&name, "update") ? ac_status_of(PyObject_CallMethodOneArg(set, name, iterable)) : -1;
}

AC_INLINE PyObject *ac_box_byte(char value) { return PyBytes_FromStringAndSize(&value, 1); }

static inline double _Complex ac_to_complex(PyObject *o) {
    Py_complex value = PyComplex_CheckExact(o) ? ((PyComplexObject *)o)->cval : PyComplex_AsCComplex(o);
    return AC_COMPLEX(value.real, value.imag);
}

#endif
