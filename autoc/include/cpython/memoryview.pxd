# Python's memoryview objects.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    bint PyMemoryView_Check(object obj)
    object PyMemoryView_FromObject(object obj)
    object PyMemoryView_FromMemory(char* mem, Py_ssize_t size, int flags)
    object PyMemoryView_FromBuffer(const Py_buffer* view)
    object PyMemoryView_GetContiguous(object obj, int buffertype, char order)
    Py_buffer* PyMemoryView_GET_BUFFER(object mview)
    PyObject* PyMemoryView_GET_BASE(object mview)
