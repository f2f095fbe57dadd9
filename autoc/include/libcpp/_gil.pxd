# Scopes without and with the GIL, for the `py_safe_` functions. A thread may enter either in any state.

cdef extern from *:
    """
    struct ac_without_gil {
        PyThreadState *saved = PyGILState_Check() ? PyEval_SaveThread() : nullptr;
        ~ac_without_gil() { if (saved) PyEval_RestoreThread(saved); }
    };
    struct ac_with_gil {
        PyGILState_STATE before = PyGILState_Ensure();
        ~ac_with_gil() { PyGILState_Release(before); }
    };
    """
