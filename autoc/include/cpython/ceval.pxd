# The evaluation loop and the GIL.

from cpython.object cimport PyObject
from cpython.pystate cimport PyFrameObject, PyThreadState, Py_tracefunc

cdef extern from "Python.h":
    void PyEval_InitThreads()
    PyThreadState* PyEval_SaveThread() nogil
    void PyEval_RestoreThread(PyThreadState* tstate) nogil
    void PyEval_AcquireThread(PyThreadState* tstate) nogil
    void PyEval_ReleaseThread(PyThreadState* tstate) nogil
    PyObject* PyEval_GetBuiltins()
    PyObject* PyEval_GetGlobals()
    PyFrameObject* PyEval_GetFrame()
    object PyEval_EvalCode(object co, object globals, object locals)
    void PyEval_SetProfile(Py_tracefunc func, PyObject* obj)
    void PyEval_SetTrace(Py_tracefunc func, PyObject* obj)
    int Py_EnterRecursiveCall(const char* where) except *
    void Py_LeaveRecursiveCall()
    int Py_GetRecursionLimit()
    void Py_SetRecursionLimit(int limit)
    int Py_AddPendingCall(int (*func)(void*) except -1, void* arg) nogil
