/* Waiting for a lock, and exceptions that pass through code without the GIL, which is taken only to touch them. */
#include "autoc.h"

#include <time.h>

void ac_gil_wait_for(AcLock *lock) {
    enum { SPINS = 200, LONGEST_NAP = 1000000 /* ns */ };
    void *state = ac_release_gil();
    struct timespec nap = {0, 1000};
    for (int tries = 0; ac_mutex_is_held(lock) || !ac_mutex_try(lock); tries++) {
        if (tries < SPINS) continue;
        nanosleep(&nap, NULL);
        nap.tv_nsec = Py_MIN(2 * nap.tv_nsec, LONGEST_NAP);
    }
    ac_restore_gil(state);
}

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
