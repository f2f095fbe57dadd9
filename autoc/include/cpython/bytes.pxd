# bytes objects.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    bint PyBytes_Check(object o)
    bint PyBytes_CheckExact(object o)
    bytes PyBytes_FromString(const char* v)
    bytes PyBytes_FromStringAndSize(const char* v, Py_ssize_t len)
    bytes PyBytes_FromFormat(const char* format, ...)
    bytes PyBytes_FromObject(object o)
    Py_ssize_t PyBytes_Size(object o) except -1
    Py_ssize_t PyBytes_GET_SIZE(object o)
    char* PyBytes_AsString(object o) except NULL
    char* PyBytes_AS_STRING(object o)
    int PyBytes_AsStringAndSize(object obj, char** buffer, Py_ssize_t* length) except -1

    # These replace the reference that `string` points to.
    void PyBytes_Concat(PyObject** string, object newpart) except *
    void PyBytes_ConcatAndDel(PyObject** string, PyObject* newpart) except *  # steals `newpart`
    int _PyBytes_Resize(PyObject** string, Py_ssize_t newsize) except -1
