/* The interpreter's instructions for raising and handling exceptions, as functions. */
#include "autoc.h"

/* The instance that `raise` makes of a class or an instance. */
static PyObject *instantiate(PyObject *exception, const char *complaint) {
    if (PyExceptionInstance_Check(exception)) return Py_NewRef(exception);
    if (!PyExceptionClass_Check(exception)) {
        PyErr_SetString(PyExc_TypeError, complaint);
        return NULL;
    }
    PyObject *instance = PyObject_CallNoArgs(exception);
    if (instance && !PyExceptionInstance_Check(instance)) {
        PyErr_Format(PyExc_TypeError, "calling %R should have returned an instance of BaseException, not %R", exception,
                     Py_TYPE(instance));
        Py_CLEAR(instance);
    }
    return instance;
}

static int set_cause(PyObject *exception, PyObject *cause) {
    PyObject *instance = NULL;
    if (cause != Py_None && !(instance = instantiate(cause, "exception causes must derive from BaseException")))
        return -1;
    PyException_SetCause(exception, instance);
    return 0;
}

void ac_error_raise(PyObject *exception, PyObject *cause) {
    PyObject *instance = instantiate(exception, "exceptions must derive from BaseException");
    if (!instance) return;
    if (!cause || set_cause(instance, cause) == 0) PyErr_SetObject(PyExceptionInstance_Class(instance), instance);
    ac_release(instance);
}

int ac_error_reraise(void) {
    if (PyErr_Occurred()) return 0;
    PyObject *handled = PyErr_GetHandledException();
    if (!handled) {
        PyErr_SetString(PyExc_RuntimeError, "No active exception to reraise");
        return 0;
    }
    ac_give_exception(handled);
    return 1;
}

PyObject *ac_error_fetch(void) {
    PyObject *exception = ac_take_exception();
    if (exception) return exception;
    PyErr_SetString(PyExc_SystemError, "error return without exception set");
    return ac_take_exception();
}

void ac_error_restore(PyObject *exception) { ac_give_exception(exception); }

PyObject *ac_error_push(PyObject *exception) {
    _PyErr_StackItem *handled = PyThreadState_Get()->exc_info;
    PyObject *previous = handled->exc_value;
    handled->exc_value = Py_NewRef(exception);
    return previous ? previous : Py_NewRef(Py_None);
}

void ac_error_pop(PyObject *previous) {
    _PyErr_StackItem *handled = PyThreadState_Get()->exc_info;
    if (previous == Py_None) Py_CLEAR(previous);
    Py_XSETREF(handled->exc_value, previous);
}

static int is_pattern(PyObject *pattern) {
    if (!PyTuple_Check(pattern)) return PyExceptionClass_Check(pattern);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(pattern); i++)
        if (!PyExceptionClass_Check(PyTuple_GET_ITEM(pattern, i))) return 0;
    return 1;
}

int ac_error_matches(PyObject *exception, PyObject *pattern) {
    if (is_pattern(pattern)) return PyErr_GivenExceptionMatches(exception, pattern);
    PyErr_SetString(PyExc_TypeError, "catching classes that do not inherit from BaseException is not allowed");
    return -1;
}

void ac_error_unbound(PyObject *name, int is_free) {
    if (!is_free) {
        PyGILState_STATE gil = PyGILState_Ensure(); /* code without the GIL may read a variable */
        PyErr_Format(PyExc_UnboundLocalError,
                     "cannot access local variable '%U' where it is not associated with a value", name);
        PyGILState_Release(gil);
        return;
    }
    PyErr_Format(PyExc_NameError,
                 "cannot access free variable '%U' where it is not associated with a value in enclosing scope", name);
    PyObject *exception = ac_error_fetch();
    PyObject_SetAttrString(exception, "name", name); /* for "Did you mean"; restoring drops any failure */
    ac_error_restore(exception);
}

void ac_error_assert(PyObject *message) {
    PyObject *exception = PyObject_CallFunctionObjArgs(PyExc_AssertionError, message, NULL);
    if (!exception) return;
    ac_error_raise(exception, NULL);
    Py_DECREF(exception);
}

void ac_error_replace(PyObject *type, const char *format, ...) {
    PyObject *cause = ac_error_fetch();
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(type, format, arguments);
    va_end(arguments);
    PyObject *exception = ac_error_fetch();
    PyException_SetContext(exception, Py_NewRef(cause));
    PyException_SetCause(exception, cause);
    ac_error_restore(exception);
}

void ac_error_set(PyObject *type, const char *message) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyErr_SetString(type, message);
    PyGILState_Release(gil);
}

void ac_error_unraisable(const char *where) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *exception = ac_error_fetch();
    /* As with Cython, the exception is first printed as the function's callees left it; a hook gets only the report. */
    if (PySys_GetObject("unraisablehook") == PySys_GetObject("__unraisablehook__")) {
        PyObject *whole = PyException_GetTraceback(exception);
        PyObject *rest = whole ? (PyObject *)((PyTracebackObject *)whole)->tb_next : NULL;
        PyException_SetTraceback(exception, rest ? rest : Py_None);
        PyErr_Display((PyObject *)Py_TYPE(exception), exception, rest);
        PyException_SetTraceback(exception, whole ? whole : Py_None);
        Py_XDECREF(whole);
    }
    PyObject *place = PyUnicode_FromString(where);
    ac_error_restore(exception);
    PyErr_WriteUnraisable(place);
    Py_XDECREF(place);
    PyGILState_Release(gil);
}

int ac_error_pending_nogil(void) {
    PyThreadState *own = PyGILState_GetThisThreadState(); /* which no other thread raises in */
    return own && AC_PENDING_EXCEPTION(own);
}
