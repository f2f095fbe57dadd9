# Limits of Python's size type.

cdef extern from "Python.h":
    const Py_ssize_t PY_SSIZE_T_MIN
    const Py_ssize_t PY_SSIZE_T_MAX
    const size_t PY_SIZE_MAX
