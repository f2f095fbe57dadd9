# dict objects.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX >= 0x030D0000
    #define autoc_PyDict_GetItemRef PyDict_GetItemRef
    #define autoc_PyDict_GetItemStringRef PyDict_GetItemStringRef
    #define autoc_PyDict_SetDefaultRef PyDict_SetDefaultRef
    #define autoc_PyDict_Pop PyDict_Pop
    #else
    static inline int autoc_PyDict_GetItemRef(PyObject *dict, PyObject *key, PyObject **result) {
        *result = Py_XNewRef(PyDict_GetItemWithError(dict, key));
        return *result ? 1 : PyErr_Occurred() ? -1 : 0;
    }
    static inline int autoc_PyDict_GetItemStringRef(PyObject *dict, const char *key, PyObject **result) {
        PyObject *name = PyUnicode_FromString(key);
        *result = NULL;
        int found = name ? autoc_PyDict_GetItemRef(dict, name, result) : -1;
        Py_XDECREF(name);
        return found;
    }
    static inline int autoc_PyDict_SetDefaultRef(PyObject *dict, PyObject *key, PyObject *fallback, PyObject **result) {
        PyObject *value;
        int found = autoc_PyDict_GetItemRef(dict, key, &value);
        if (found == 0) {
            found = PyDict_SetItem(dict, key, fallback);
            value = found < 0 ? NULL : Py_NewRef(fallback);
        }
        if (result) *result = value; else Py_XDECREF(value);
        return found;
    }
    static inline int autoc_PyDict_Pop(PyObject *dict, PyObject *key, PyObject **result) {
        PyObject *value;
        int found = autoc_PyDict_GetItemRef(dict, key, &value);
        if (found == 1 && PyDict_DelItem(dict, key) < 0) {
            Py_CLEAR(value);
            found = -1;
        }
        if (result) *result = value; else Py_XDECREF(value);
        return found;
    }
    #endif
    """
    bint PyDict_Check(object p)
    bint PyDict_CheckExact(object p)
    dict PyDict_New()
    object PyDictProxy_New(object mapping)
    dict PyDict_Copy(object p)
    void PyDict_Clear(object p)
    Py_ssize_t PyDict_Size(object p) except -1
    Py_ssize_t PyDict_GET_SIZE(object p)
    bint PyDict_Contains(object p, object key) except -1
    int PyDict_SetItem(object p, object key, object val) except -1
    int PyDict_SetItemString(object p, const char* key, object val) except -1
    int PyDict_DelItem(object p, object key) except -1
    int PyDict_DelItemString(object p, const char* key) except -1
    PyObject* PyDict_GetItem(object p, object key)
    PyObject* PyDict_GetItemString(object p, const char* key)
    PyObject* PyDict_GetItemWithError(object p, object key) except? NULL
    PyObject* PyDict_SetDefault(object p, object key, object default) except NULL
    list PyDict_Items(object p)
    list PyDict_Keys(object p)
    list PyDict_Values(object p)
    int PyDict_Next(object p, Py_ssize_t* ppos, PyObject** pkey, PyObject** pvalue)
    int PyDict_Merge(object a, object b, int override) except -1
    int PyDict_MergeFromSeq2(object a, object b, int override) except -1
    int PyDict_Update(object a, object b) except -1

    # These return 1 if the key was there, and store a new reference, or NULL, in `result`.
    int PyDict_GetItemRef "autoc_PyDict_GetItemRef"(object p, object key, PyObject** result) except -1
    int PyDict_Pop "autoc_PyDict_Pop"(object p, object key, PyObject** result) except -1
    int PyDict_GetItemStringRef "autoc_PyDict_GetItemStringRef"(object p, const char* key, PyObject** result) except -1
    int PyDict_SetDefaultRef "autoc_PyDict_SetDefaultRef"(
        object p, object key, object default_value, PyObject** result) except -1
