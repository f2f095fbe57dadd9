# Instance methods: callables that bind like functions.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    bint PyInstanceMethod_Check(object o)
    object PyInstanceMethod_New(object func)
    PyObject* PyInstanceMethod_Function(object im) except NULL
