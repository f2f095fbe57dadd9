# Context variables.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    """
    static inline PyObject *autoc_context_value(PyObject *var, PyObject *first_default, PyObject *last_default) {
        PyObject *value;
        if (PyContextVar_Get(var, first_default, &value) < 0) return NULL;
        return value ? value : Py_NewRef(last_default);
    }
    """
    bint PyContext_CheckExact(object obj)
    bint PyContextVar_CheckExact(object obj)
    bint PyContextToken_CheckExact(object obj)
    object PyContext_New()
    object PyContext_CopyCurrent()
    object PyContext_Copy(object ctx)
    int PyContext_Enter(object ctx) except -1
    int PyContext_Exit(object ctx) except -1
    object PyContextVar_New(const char* name, PyObject* default_value)
    object PyContextVar_New_with_default "PyContextVar_New"(const char* name, object default_value)
    object PyContextVar_Set(object var, object value)
    int PyContextVar_Reset(object var, object token) except -1

    # These store a new reference, or NULL, in `value`.
    int PyContextVar_Get(object var, PyObject* default_value, PyObject** value) except -1
    int PyContextVar_Get_with_default "PyContextVar_Get"(object var, object default_value, PyObject** value) except -1

    object _context_value "autoc_context_value"(object var, PyObject* first_default, object last_default)


cdef inline object get_value(var, default_value=None):
    """The variable's value, else its own default, else `default_value`."""
    return _context_value(var, NULL, default_value)


cdef inline object get_value_no_default(var, default_value=None):
    """The variable's value, else `default_value`."""
    return _context_value(var, <PyObject*>default_value, default_value)
