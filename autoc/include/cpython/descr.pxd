# Descriptors.

cdef extern from "Python.h":
    bint PyDescr_IsData(object descr)
    object PyWrapper_New(object descr, object self)
    object PyClassMethod_New(object callable)
    object PyStaticMethod_New(object callable)
