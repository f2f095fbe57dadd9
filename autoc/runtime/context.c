/* `with` finds its methods on the type; `except*` splits a group and afterwards joins what is left of it. */
#include "autoc.h"

/* Borrowed, or NULL with nothing raised (unless interning fails). */
static PyObject *find_method(PyObject *manager, int is_async, int exit) {
    static const char *const texts[2][2] = {{"__enter__", "__exit__"}, {"__aenter__", "__aexit__"}};
    static PyObject *names[2][2];
    PyObject **name = &names[is_async][exit];
    if (!*name && !(*name = PyUnicode_InternFromString(texts[is_async][exit]))) return NULL;
    return _PyType_Lookup(Py_TYPE(manager), *name);
}

static int has_descriptor(PyObject *manager, int is_async, int exit) {
    PyObject *method = find_method(manager, is_async, exit);
    return method && Py_TYPE(method)->tp_descr_get;
}

AC_COLD static PyObject *refuse_manager(PyObject *manager, int is_async) {
    const char *kind = is_async ? "asynchronous " : "", *prefix = is_async ? "a" : "";
    if (!AC_WITH_EXPLAINS) {
        const char *format = find_method(manager, is_async, 0)
            ? "'%.200s' object does not support the %scontext manager protocol (missed __%sexit__ method)"
            : "'%.200s' object does not support the %scontext manager protocol";
        return PyErr_Format(PyExc_TypeError, format, Py_TYPE(manager)->tp_name, kind, prefix);
    }
    const char *advice = "";
    if (has_descriptor(manager, !is_async, 0) && has_descriptor(manager, !is_async, 1))
        advice = is_async
                     ? " but it supports the context manager protocol. Did you mean to use 'with'?"
                     : " but it supports the asynchronous context manager protocol. Did you mean to use 'async with'?";
    return PyErr_Format(PyExc_TypeError,
                        "'%T' object does not support the %scontext manager protocol (missed __%s%s__ method)%s",
                        manager, kind, prefix, find_method(manager, is_async, 1) ? "enter" : "exit", advice);
}

PyObject *ac_context_lookup(PyObject *manager, int is_async, int exit, int *unbound) {
    PyObject *method = Py_XNewRef(find_method(manager, is_async, exit));
    if (!method) return PyErr_Occurred() ? NULL : refuse_manager(manager, is_async);
    descrgetfunc bind = Py_TYPE(method)->tp_descr_get;
    *unbound = PyType_HasFeature(Py_TYPE(method), Py_TPFLAGS_METHOD_DESCRIPTOR);
    if (bind && !*unbound) Py_SETREF(method, bind(method, manager, (PyObject *)Py_TYPE(manager)));
    return method;
}

PyObject *ac_context_exit(PyObject *exit_method, int unbound, PyObject *manager, PyObject *exception) {
    PyObject *args[] = {NULL, manager, Py_None, Py_None, Py_None};
    PyObject *traceback = exception ? PyException_GetTraceback(exception) : NULL;
    if (exception) {
        args[2] = PyExceptionInstance_Class(exception);
        args[3] = exception;
    }
    if (traceback) args[4] = traceback;
    PyObject *result = ac_call(exit_method, args + 2 - unbound, 3 + unbound, NULL);
    Py_XDECREF(traceback);
    return result;
}

/* ---- except* ---- */

static int is_group(PyObject *exception) {
    return PyObject_TypeCheck(exception, (PyTypeObject *)PyExc_BaseExceptionGroup);
}

static int names_a_group(PyObject *pattern) {
    if (!PyTuple_Check(pattern)) return PyErr_GivenExceptionMatches(pattern, PyExc_BaseExceptionGroup);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(pattern); i++)
        if (names_a_group(PyTuple_GET_ITEM(pattern, i))) return 1;
    return 0;
}

static PyObject *split_group(PyObject *group, PyObject *pattern) {
    PyObject *pair = PyObject_CallMethod(group, "split", "(O)", pattern);
    if (!pair) return NULL;
    const char *name = Py_TYPE(group)->tp_name;
    PyObject *result;
    if (!PyTuple_CheckExact(pair))
        result = PyErr_Format(PyExc_TypeError, "%.200s.split must return a tuple, not %.200s", name,
                              Py_TYPE(pair)->tp_name);
    else if (PyTuple_GET_SIZE(pair) < 2)
        result = PyErr_Format(PyExc_TypeError, "%.200s.split must return a 2-tuple, got tuple of size %zd", name,
                              PyTuple_GET_SIZE(pair));
    else
        result = PyTuple_GetSlice(pair, 0, 2);
    Py_DECREF(pair);
    return result;
}

PyObject *ac_context_group_match(PyObject *exception, PyObject *pattern) {
    int matches = ac_error_matches(exception, pattern);
    if (matches < 0) return NULL;
    if (names_a_group(pattern))
        return PyErr_Format(PyExc_TypeError,
                            "catching ExceptionGroups with except* is not allowed. Use except instead.");

    PyObject *pair;
    if (is_group(exception))
        pair = matches ? PyTuple_Pack(2, exception, Py_None) : split_group(exception, pattern);
    else if (matches)
        pair = Py_BuildValue("NO", PyObject_CallFunction(PyExc_BaseExceptionGroup, "s(O)", "", exception), Py_None);
    else
        pair = PyTuple_Pack(2, Py_None, exception);
    if (pair && PyTuple_GET_ITEM(pair, 0) != Py_None) PyErr_SetHandledException(PyTuple_GET_ITEM(pair, 0));
    return pair;
}

/* For interpreters that do not export this step. It is Python because their `subgroup` accepts only a Python function.
 * A part of the original group still has the original's traceback, cause and context; anything else is new. */
static const char join_source[] =
    "def leaves(e):\n"
    "    return {i for part in e.exceptions for i in leaves(part)} if isinstance(e, BaseExceptionGroup) else {id(e)}\n"
    "def join(original, raised):\n"
    "    if not isinstance(original, BaseExceptionGroup):\n"
    "        return raised[0] if raised else None\n"
    "    new, kept = [], set()\n"
    "    for e in raised:\n"
    "        if e is None:\n"
    "            continue\n"
    "        if all(getattr(e, a) is getattr(original, a) for a in ('__traceback__', '__cause__', '__context__')):\n"
    "            kept |= leaves(e)\n"
    "        else:\n"
    "            new.append(e)\n"
    "    rest = BaseExceptionGroup.subgroup(original, lambda e: id(e) in kept)\n"
    "    if rest is not None:\n"
    "        new.append(rest)\n"
    "    return BaseExceptionGroup('', new) if len(new) > 1 else new[0] if new else None\n";

static PyObject *join_in_python(PyObject *original, PyObject *raised) {
    static PyObject *join;
    if (!join) {
        PyObject *globals = PyDict_New();
        PyObject *done = globals ? PyRun_String(join_source, Py_file_input, globals, globals) : NULL;
        if (done) join = PyMapping_GetItemString(globals, "join");
        Py_XDECREF(done);
        Py_XDECREF(globals);
    }
    return join ? PyObject_CallFunctionObjArgs(join, original, raised, NULL) : NULL;
}

PyObject *ac_context_group_reraise(PyObject *original, PyObject *raised) {
    return AC_PREPARE_RERAISE(original, raised, join_in_python);
}
