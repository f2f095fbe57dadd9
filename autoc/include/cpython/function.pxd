# Python function objects.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    bint PyFunction_Check(object o)
    object PyFunction_New(object code, object globals)
    PyObject* PyFunction_GetCode(object op) except NULL
    PyObject* PyFunction_GetGlobals(object op) except NULL
    PyObject* PyFunction_GetModule(object op) except? NULL
    PyObject* PyFunction_GetDefaults(object op) except? NULL
    PyObject* PyFunction_GetKwDefaults(object op) except? NULL
    PyObject* PyFunction_GetClosure(object op) except? NULL
    PyObject* PyFunction_GetAnnotations(object op) except? NULL
    int PyFunction_SetDefaults(object op, object value) except -1
    int PyFunction_SetKwDefaults(object op, object value) except -1
    int PyFunction_SetClosure(object op, object value) except -1
    int PyFunction_SetAnnotations(object op, object value) except -1
