/* Calls of unknown callables. args[-1] must be writable scratch; keyword values follow the `count` positional ones. */
#ifndef AC_CALL_H
#define AC_CALL_H

typedef PyObject *AcCall(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames);

AC_API PyObject *ac_call_vector(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames);
/* Through tp_call, for a callable that has no vectorcall. This one needs no scratch. */
AC_API PyObject *ac_call_with_tuple(PyObject *callable, PyObject *const *args, size_t nargsf, PyObject *kwnames);
/* `keywords` is NULL or an exact dict. If nothing else refers to it, the callee may keep it. */
AC_API PyObject *ac_call_star(PyObject *callable, PyObject *iterable, PyObject *keywords);

/* The slow path of a builtin type's method: `self.name(first, second)`, leaving out arguments that are NULL.
 * `self` has that exact type, and *method, a zeroed static, keeps the descriptor. */
AC_API PyObject *ac_call_method(PyObject **method, const char *name, PyObject *self, PyObject *first, PyObject *second);
#define AC_CALL_METHOD(name, self, first, second) \
    __extension__({ static PyObject *method_; ac_call_method(&method_, name, self, first, second); })

/* The status of a call whose result, which this releases, is None; and of one whose result is a bool. */
AC_INLINE int ac_status_of(PyObject *result) { return result ? (ac_release(result), 0) : -1; }
AC_INLINE int ac_answer_of(PyObject *result) { return result ? (ac_release(result), result == Py_True) : -1; }

/* The two halves of calling a plain class. The first gives its __init__ (borrowed), or NULL, raising nothing, when
 * `callable` is anything but a class whose call is object.__new__ and then a Python function. */
AC_API PyObject *ac_call_initializer(PyObject *callable);
AC_INLINE PyObject *ac_call_allocate(PyObject *plain_class) { return ac_instance_new((PyTypeObject *)plain_class); }

/* cls(*args) with no frame, or NULL with nothing raised and nothing done: see record.h. */
AC_INLINE PyObject *ac_call_construct(PyObject *cls, PyObject *const *args, Py_ssize_t count) {
    return ac_record_new(cls, args, count);
}

/* Whether calling it is type.__call__: __new__ and then __init__. */
AC_INLINE int ac_is_ordinary_class(PyObject *callable) {
    return Py_TYPE(callable)->tp_call == PyType_Type.tp_call && PyType_Check(callable) &&
           !((PyTypeObject *)callable)->tp_vectorcall;
}

/* Python cannot subclass function, so a subtype is one of native functions. */
AC_INLINE int ac_is_function(PyObject *o) { return PyFunction_Check(o) || Py_TYPE(o)->tp_base == &PyFunction_Type; }

AC_INLINE PyObject *ac_call(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    if (!ac_is_function(callable)) return ac_call_vector(callable, args, count, kwnames);
    return ((PyFunctionObject *)callable)->vectorcall(callable, args, count | PY_VECTORCALL_ARGUMENTS_OFFSET, kwnames);
}

/* Calls `function` with `first` before the arguments, in their scratch slot. */
AC_INLINE PyObject *ac_call_with_first(PyObject *function, PyObject *first, PyObject **args, Py_ssize_t count,
                                       PyObject *kwnames) {
    PyObject *saved = args[-1];
    args[-1] = first;
    PyObject *result = ((PyFunctionObject *)function)->vectorcall(function, args - 1, count + 1, kwnames);
    args[-1] = saved;
    return result;
}

#endif
