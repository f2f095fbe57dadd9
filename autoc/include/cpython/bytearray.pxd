# bytearray objects.

cdef extern from "Python.h":
    bint PyByteArray_Check(object o)
    bint PyByteArray_CheckExact(object o)
    bytearray PyByteArray_FromObject(object o)
    bytearray PyByteArray_FromStringAndSize(const char* string, Py_ssize_t len)
    bytearray PyByteArray_Concat(object a, object b)
    Py_ssize_t PyByteArray_Size(object o)
    Py_ssize_t PyByteArray_GET_SIZE(object o)
    char* PyByteArray_AsString(object o)
    char* PyByteArray_AS_STRING(object o)
    int PyByteArray_Resize(object o, Py_ssize_t len) except -1
