# Python's bool, as a type for declarations.

cdef extern from "Python.h":
    ctypedef class builtins.bool [object PyLongObject, check_size ignore]:
        pass

    bint PyBool_Check(object o)
    object PyBool_FromLong(long v)
