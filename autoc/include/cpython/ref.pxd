# Reference counts.

from cpython.object cimport PyObject, PyTypeObject, Py_TYPE

cdef extern from "Python.h":
    void Py_INCREF(object o)
    void Py_DECREF(object o)
    void Py_XINCREF(PyObject* o)
    void Py_XDECREF(PyObject* o)
    void Py_CLEAR(PyObject* o)
    void Py_IncRef(PyObject* o)
    void Py_DecRef(PyObject* o)
    Py_ssize_t Py_REFCNT(object o)
    Py_ssize_t _Py_REFCNT "Py_REFCNT"(PyObject* o)
