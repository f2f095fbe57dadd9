# Generators and coroutines.

cdef extern from "Python.h":
    bint PyGen_Check(object ob)
    bint PyGen_CheckExact(object ob)
    bint PyCoro_CheckExact(object ob)
    bint PyAsyncGen_CheckExact(object ob)
