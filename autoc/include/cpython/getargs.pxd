# Parsing argument tuples and building values.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    """
    /* The type of `keywords` differs between versions, and between C and C++. */
    #define autoc_PyArg_ParseTupleAndKeywords(args, kw, format, keywords, ...) \\
        PyArg_ParseTupleAndKeywords(args, kw, format, (char **)(keywords), ##__VA_ARGS__)
    """
    ctypedef struct va_list:
        pass

    int PyArg_VaParse(object args, const char* format, va_list values) except 0
    int PyArg_Parse(object args, const char* format, ...) except 0
    int PyArg_ParseTuple(object args, const char* format, ...) except 0
    int PyArg_ParseTupleAndKeywords "autoc_PyArg_ParseTupleAndKeywords"(
        object args, object kw, const char* format, char** keywords, ...) except 0
    int PyArg_UnpackTuple(object args, const char* name, Py_ssize_t min, Py_ssize_t max, ...) except 0
    int PyArg_ValidateKeywordArguments(object kwargs) except 0
    object Py_BuildValue(const char* format, ...)
