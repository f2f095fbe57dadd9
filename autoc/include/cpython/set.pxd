# set and frozenset objects.

cdef extern from "Python.h":
    bint PySet_Check(object p)
    bint PySet_CheckExact(object p)
    bint PyAnySet_Check(object p)
    bint PyAnySet_CheckExact(object p)
    bint PyFrozenSet_Check(object p)
    bint PyFrozenSet_CheckExact(object p)
    object PySet_New(object iterable)
    object PyFrozenSet_New(object iterable)
    Py_ssize_t PySet_Size(object anyset) except -1
    Py_ssize_t PySet_GET_SIZE(object anyset)
    bint PySet_Contains(object anyset, object key) except -1
    bint PySet_Discard(object anyset, object key) except -1
    int PySet_Add(object anyset, object key) except -1
    object PySet_Pop(object anyset)
    int PySet_Clear(object anyset) except -1
