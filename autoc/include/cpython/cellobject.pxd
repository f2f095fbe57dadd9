# The cells of closures.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    bint PyCell_Check(object ob)
    object PyCell_New(PyObject* ob)
    object PyCell_Get(object cell)  # the cell must not be empty
    PyObject* PyCell_GET(object cell)
    int PyCell_Set(object cell, PyObject* value) except -1
    void PyCell_SET(object cell, PyObject* value)  # steals `value`
