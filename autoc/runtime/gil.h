/* Code that runs without the GIL. */
#ifndef AC_GIL_H
#define AC_GIL_H

/* Gives what ac_restore_gil takes: NULL if the thread did not hold the GIL. */
AC_INLINE void *ac_release_gil(void) { return AC_HOLDS_GIL() ? PyEval_SaveThread() : NULL; }

AC_INLINE void ac_restore_gil(void *state) {
    if (state) PyEval_RestoreThread((PyThreadState *)state);
}

/* Set the pending exception aside while a `finally` runs; then raise it again, or drop it. */
AC_API AC_COLD void *ac_gil_hold_error(void);
AC_API AC_COLD void ac_gil_end_hold(void *held, int raise_again);

#include "trace.h"

#endif
