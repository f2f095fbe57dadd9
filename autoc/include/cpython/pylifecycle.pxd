# Starting and ending interpreters.

from cpython.pystate cimport PyThreadState

cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX >= 0x030D0000
    #define autoc_Py_IsFinalizing Py_IsFinalizing
    #else
    #define autoc_Py_IsFinalizing _Py_IsFinalizing
    #endif
    """
    void Py_Initialize()
    void Py_Finalize()
    void Py_InitializeEx(int initsigs)
    int Py_FinalizeEx()
    bint Py_IsInitialized() nogil
    bint Py_IsFinalizing "autoc_Py_IsFinalizing"() nogil
    PyThreadState* Py_NewInterpreter()
    void Py_EndInterpreter(PyThreadState* tstate)
    int Py_AtExit(void (*func)() noexcept)
    void Py_Exit(int status)
    void Py_FatalError(const char* message) nogil
    const char* Py_GetVersion()
    const char* Py_GetPlatform()
    const char* Py_GetCopyright()
    const char* Py_GetCompiler()
    const char* Py_GetBuildInfo()

    ctypedef void (*PyOS_sighandler_t)(int) noexcept
    PyOS_sighandler_t PyOS_getsig(int signum)
    PyOS_sighandler_t PyOS_setsig(int signum, PyOS_sighandler_t handler)
