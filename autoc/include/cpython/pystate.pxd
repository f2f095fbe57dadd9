# Thread and interpreter states.

from cpython.object cimport PyObject
from libc.stdint cimport int64_t

cdef extern from "Python.h":
    ctypedef struct PyInterpreterState
    ctypedef struct PyThreadState
    ctypedef struct PyFrameObject

    ctypedef enum PyGILState_STATE:
        PyGILState_LOCKED, PyGILState_UNLOCKED

    ctypedef int (*Py_tracefunc)(PyObject* obj, PyFrameObject* frame, int what, PyObject* arg) noexcept

    enum:
        PyTrace_CALL, PyTrace_EXCEPTION, PyTrace_LINE, PyTrace_RETURN, PyTrace_C_CALL, PyTrace_C_EXCEPTION
        PyTrace_C_RETURN, PyTrace_OPCODE

    PyInterpreterState* PyInterpreterState_New()
    PyInterpreterState* PyInterpreterState_Get()
    PyInterpreterState* PyInterpreterState_Main()
    PyInterpreterState* PyInterpreterState_Head()
    PyInterpreterState* PyInterpreterState_Next(PyInterpreterState* interp)
    void PyInterpreterState_Clear(PyInterpreterState* interp)
    void PyInterpreterState_Delete(PyInterpreterState* interp)
    int64_t PyInterpreterState_GetID(PyInterpreterState* interp) except -1
    PyThreadState* PyInterpreterState_ThreadHead(PyInterpreterState* interp)
    PyThreadState* PyThreadState_New(PyInterpreterState* interp)
    PyThreadState* PyThreadState_Get()
    PyThreadState* PyThreadState_Swap(PyThreadState* tstate)
    PyThreadState* PyThreadState_Next(PyThreadState* tstate)
    void PyThreadState_Clear(PyThreadState* tstate)
    void PyThreadState_Delete(PyThreadState* tstate)
    PyObject* PyThreadState_GetDict()
    int PyThreadState_SetAsyncExc(unsigned long id, PyObject* exc)

    PyGILState_STATE PyGILState_Ensure() nogil
    void PyGILState_Release(PyGILState_STATE state) nogil
    bint PyGILState_Check() nogil
    PyThreadState* PyGILState_GetThisThreadState() nogil
