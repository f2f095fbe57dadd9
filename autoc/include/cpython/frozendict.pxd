# Checks for frozendict, which is new in Python 3.15. Before that, no object is one.

cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX < 0x030F0000 && !defined(PyAnyDict_Check)
    #define PyFrozenDict_Check(o) ((void)(o), 0)
    #define PyFrozenDict_CheckExact(o) ((void)(o), 0)
    #define PyAnyDict_Check(o) PyDict_Check(o)
    #define PyAnyDict_CheckExact(o) PyDict_CheckExact(o)
    #endif
    """
    bint PyFrozenDict_Check(object p)
    bint PyFrozenDict_CheckExact(object p)
    bint PyAnyDict_Check(object p)
    bint PyAnyDict_CheckExact(object p)
