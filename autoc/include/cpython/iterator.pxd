# The iterator protocol.

cdef extern from "Python.h":
    """
    static inline PyObject *autoc_next(PyObject *iterator) {
        PyObject *item = PyIter_Next(iterator);
        if (!item && !PyErr_Occurred()) PyErr_SetNone(PyExc_StopIteration);
        return item;
    }
    """
    bint PyIter_Check(object o)
    bint PyAIter_Check(object o)
    object PyIter_Next "autoc_next"(object o)  # an `object` cannot be NULL, so the end raises StopIteration
