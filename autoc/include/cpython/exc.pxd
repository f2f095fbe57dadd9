# Raising and examining exceptions.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    PyObject* PyErr_Occurred()
    bint PyErr_ExceptionMatches(object exc)
    bint PyErr_GivenExceptionMatches(object given, object exc)
    void PyErr_Clear()
    void PyErr_Print()
    void PyErr_PrintEx(int set_sys_last_vars)
    void PyErr_WriteUnraisable(object obj)

    # The first three give new references, and the last two steal theirs.
    void PyErr_Fetch(PyObject** ptype, PyObject** pvalue, PyObject** ptraceback)
    void PyErr_GetExcInfo(PyObject** ptype, PyObject** pvalue, PyObject** ptraceback)
    void PyErr_NormalizeException(PyObject** ptype, PyObject** pvalue, PyObject** ptraceback)
    void PyErr_Restore(PyObject* type, PyObject* value, PyObject* traceback)
    void PyErr_SetExcInfo(PyObject* type, PyObject* value, PyObject* traceback)

    # These only set the error indicator: the caller goes on, and returns its error value.
    void PyErr_SetString(object type, const char* message)
    void PyErr_SetObject(object type, object value)
    void PyErr_SetNone(object type)
    void PyErr_BadInternalCall()

    # These raise at once.
    PyObject* PyErr_Format(object exception, const char* format, ...) except NULL
    PyObject* PyErr_NoMemory() except NULL
    int PyErr_BadArgument() except 0
    PyObject* PyErr_SetFromErrno(object type) except NULL
    PyObject* PyErr_SetFromErrnoWithFilename(object type, const char* filename) except NULL
    PyObject* PyErr_SetFromErrnoWithFilenameObject(object type, object filename) except NULL

    int PyErr_WarnEx(object category, const char* message, Py_ssize_t stacklevel) except -1
    int PyErr_WarnFormat(object category, Py_ssize_t stacklevel, const char* format, ...) except -1
    int PyErr_WarnExplicit(
        object category, const char* message, const char* filename, int lineno, const char* module,
        object registry) except -1
    int PyErr_CheckSignals() except -1
    void PyErr_SetInterrupt() nogil
    int PyErr_SetInterruptEx(int signum) nogil
    object PyErr_NewException(const char* name, object base, object dict)
    object PyErr_NewExceptionWithDoc(const char* name, const char* doc, object base, object dict)
    int PyException_SetTraceback(object ex, object tb) except -1
    PyObject* PyErr_GetHandledException()  # a new reference, or NULL
    void PyErr_SetHandledException(PyObject* exc)
