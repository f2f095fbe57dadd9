/* Exceptions that pass through code without the GIL, which is taken only to touch them. */
#include "autoc.h"

void *ac_gil_hold_error(void) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *exception = ac_error_fetch();
    PyGILState_Release(gil);
    return exception;
}

void ac_gil_end_hold(void *held, int raise_again) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *exception = held, *newer = raise_again ? NULL : ac_take_exception();
    if (raise_again) {
        ac_give_exception(exception);
    } else {
        if (newer && newer != exception && !((PyBaseExceptionObject *)newer)->context)
            PyException_SetContext(newer, exception);
        else Py_DECREF(exception);
        ac_give_exception(newer);
    }
    PyGILState_Release(gil);
}
