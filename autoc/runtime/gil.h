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

/* cython.pymutex. Any thread may release it. */
typedef struct { void *holder; } AcLock;

/* Waits without the GIL, so that the holder can run. */
AC_API void ac_gil_wait_for(AcLock *lock);

AC_INLINE int ac_mutex_try(AcLock *lock) { return !__atomic_exchange_n(&lock->holder, (void *)lock, __ATOMIC_ACQUIRE); }
AC_INLINE int ac_mutex_is_held(AcLock *lock) { return __atomic_load_n(&lock->holder, __ATOMIC_RELAXED) != NULL; }
AC_INLINE void ac_mutex_release(AcLock *lock) { __atomic_store_n(&lock->holder, (void *)NULL, __ATOMIC_RELEASE); }

AC_INLINE void ac_mutex_acquire(AcLock *lock) {
    if (ac_unlikely(!ac_mutex_try(lock))) ac_gil_wait_for(lock);
}

#endif
