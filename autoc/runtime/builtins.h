/* Builtin functions, for calls whose callee is known to be the real one. */
#ifndef AC_BUILTINS_H
#define AC_BUILTINS_H

/* Each is the builtin of its name. An optional argument that was left out is NULL. */
AC_API PyObject *ac_builtins_abs(PyObject *o);
AC_API PyObject *ac_builtins_sum(PyObject *iterable, PyObject *first);
AC_API PyObject *ac_builtins_int(PyObject *o);
AC_API PyObject *ac_builtins_float(PyObject *o);
AC_API PyObject *ac_builtins_str(PyObject *o);
AC_API PyObject *ac_builtins_repr(PyObject *o);
AC_API PyObject *ac_builtins_round(PyObject *o);
AC_API Py_ssize_t ac_builtins_ord(PyObject *o);
AC_API PyObject *ac_builtins_chr(PyObject *o);
AC_API PyObject *ac_builtins_hash(PyObject *o);
AC_API PyObject *ac_builtins_next(PyObject *iterator, PyObject *fallback);
#define AC_EMPTY_EXTREME (AC_SINCE(12) ? "%s() iterable argument is empty" : "%s() arg is an empty sequence")
/* min with Py_LT and max with Py_GT: of an iterable, and of two or three arguments. */
AC_API PyObject *ac_builtins_extreme(PyObject *iterable, int op);
AC_API PyObject *ac_builtins_pick(PyObject *a, PyObject *b, PyObject *c, int op);
/* Whether some item's truth is `wanted`, as the answer of any (1) or all (0). */
AC_API int ac_builtins_quantify(PyObject *iterable, int wanted);

AC_INLINE PyObject *ac_pick(PyObject *a, PyObject *b, int op) {
    int is_better = ac_test(b, a, op);
    return is_better < 0 ? NULL : Py_NewRef(is_better ? b : a);
}

/* float(o), or -1 on error. */
AC_INLINE double ac_float_of(PyObject *o) {
    if (ac_likely(PyFloat_CheckExact(o))) return PyFloat_AS_DOUBLE(o);
    PyObject *box = ac_builtins_float(o);
    if (!box) return -1;
    double value = PyFloat_AS_DOUBLE(box);
    ac_convert_release(box);
    return value;
}

AC_INLINE Py_hash_t ac_hash(PyObject *o) {
    hashfunc own = Py_TYPE(o)->tp_hash;
    return (ac_likely(own != NULL) ? own : PyObject_Hash)(o);
}

AC_INLINE Py_ssize_t ac_ord(PyObject *o) {
    return PyUnicode_CheckExact(o) && ac_is_ascii(o) && AC_SIZE(o) == 1 ? AC_ASCII(o)[0] : ac_builtins_ord(o);
}

/* next(o), which need not raise its StopIteration. */
AC_INLINE PyObject *ac_next_quietly(PyObject *o) {
    return ac_likely(PyIter_Check(o)) ? Py_TYPE(o)->tp_iternext(o) : ac_builtins_next(o, NULL);
}

#endif
