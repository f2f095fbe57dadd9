# Weak references.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX >= 0x030D0000
    #define autoc_PyWeakref_GetRef PyWeakref_GetRef
    static inline PyObject *autoc_PyWeakref_GetObject(PyObject *ref) {
        PyObject *target;
        int alive = PyWeakref_GetRef(ref, &target);
        Py_XDECREF(target);
        return alive ? target : Py_None;
    }
    #else
    #define autoc_PyWeakref_GetObject PyWeakref_GetObject
    static inline int autoc_PyWeakref_GetRef(PyObject *ref, PyObject **result) {
        *result = NULL;
        if (!PyWeakref_Check(ref)) {
            PyErr_SetString(PyExc_TypeError, "expected a weakref");
            return -1;
        }
        PyObject *target = PyWeakref_GET_OBJECT(ref);
        if (target != Py_None) *result = Py_NewRef(target);
        return target != Py_None;
    }
    #endif
    """
    bint PyWeakref_Check(object ob)
    bint PyWeakref_CheckRef(object ob)
    bint PyWeakref_CheckProxy(object ob)
    object PyWeakref_NewRef(object ob, object callback)
    object PyWeakref_NewProxy(object ob, object callback)
    PyObject* PyWeakref_GetObject "autoc_PyWeakref_GetObject"(object ref) except NULL
    PyObject* PyWeakref_GET_OBJECT "autoc_PyWeakref_GetObject"(object ref) except NULL
    int PyWeakref_GetRef "autoc_PyWeakref_GetRef"(object ref, PyObject** result) except -1  # a new reference, or NULL
