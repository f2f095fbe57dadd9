# The two general-purpose iterators.

cdef extern from "Python.h":
    bint PySeqIter_Check(object op)
    bint PyCallIter_Check(object op)
    object PySeqIter_New(object seq)
    object PyCallIter_New(object callable, object sentinel)
