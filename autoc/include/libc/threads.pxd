# <threads.h>. The `py_safe_` functions release the GIL, if it is held, while they wait.

from libc.time cimport timespec

cdef extern from "<threads.h>" nogil:
    """
    static inline void autoc_once_flag_init(once_flag *flag) {
        once_flag fresh = ONCE_FLAG_INIT;
        *flag = fresh;
    }
    static inline PyThreadState *autoc_before_wait(void) { return PyGILState_Check() ? PyEval_SaveThread() : NULL; }
    static inline int autoc_after_wait(PyThreadState *state, int result) {
        if (state) PyEval_RestoreThread(state);
        return result;
    }
    static inline int autoc_safe_mtx_lock(mtx_t *mutex) {
        if (mtx_trylock(mutex) == thrd_success) return thrd_success;
        PyThreadState *state = autoc_before_wait();
        return autoc_after_wait(state, mtx_lock(mutex));
    }
    static inline int autoc_safe_cnd_wait(cnd_t *condition, mtx_t *mutex) {
        PyThreadState *state = autoc_before_wait();
        return autoc_after_wait(state, cnd_wait(condition, mutex));
    }
    static inline int autoc_safe_cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline) {
        PyThreadState *state = autoc_before_wait();
        return autoc_after_wait(state, cnd_timedwait(condition, mutex, deadline));
    }
    static inline void autoc_safe_call_once(once_flag *flag, void (*function)(void)) {
        PyThreadState *state = autoc_before_wait();
        call_once(flag, function);
        autoc_after_wait(state, 0);
    }
    """
    ctypedef unsigned long thrd_t
    ctypedef unsigned int tss_t
    ctypedef int (*thrd_start_t)(void*) noexcept nogil
    ctypedef void (*tss_dtor_t)(void*) noexcept nogil

    ctypedef struct mtx_t:
        pass

    ctypedef struct cnd_t:
        pass

    ctypedef struct once_flag:
        pass

    enum:
        thrd_success, thrd_busy, thrd_error, thrd_nomem, thrd_timedout, mtx_plain, mtx_recursive, mtx_timed
        TSS_DTOR_ITERATIONS

    int thrd_create(thrd_t* thread, thrd_start_t function, void* argument)
    int thrd_join(thrd_t thread, int* result)
    int thrd_detach(thrd_t thread)
    bint thrd_equal(thrd_t a, thrd_t b)
    thrd_t thrd_current()
    int thrd_sleep(const timespec* duration, timespec* remaining)
    void thrd_yield()
    void thrd_exit(int result)

    int mtx_init(mtx_t* mutex, int kind)
    int mtx_lock(mtx_t* mutex)
    int mtx_trylock(mtx_t* mutex)
    int mtx_unlock(mtx_t* mutex)
    int mtx_timedlock(mtx_t* mutex, const timespec* deadline)
    void mtx_destroy(mtx_t* mutex)

    int cnd_init(cnd_t* condition)
    int cnd_signal(cnd_t* condition)
    int cnd_broadcast(cnd_t* condition)
    int cnd_wait(cnd_t* condition, mtx_t* mutex)
    int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* deadline)
    void cnd_destroy(cnd_t* condition)

    void once_flag_init "autoc_once_flag_init"(once_flag* flag)
    void call_once(once_flag* flag, void (*function)() noexcept nogil)

    int tss_create(tss_t* key, tss_dtor_t destructor)
    void* tss_get(tss_t key)
    int tss_set(tss_t key, void* value)
    void tss_delete(tss_t key)

    int py_safe_mtx_lock "autoc_safe_mtx_lock"(mtx_t* mutex)
    int py_safe_cnd_wait "autoc_safe_cnd_wait"(cnd_t* condition, mtx_t* mutex)
    int py_safe_cnd_timedwait "autoc_safe_cnd_timedwait"(cnd_t* condition, mtx_t* mutex, const timespec* deadline)
    void py_safe_call_once "autoc_safe_call_once"(once_flag* flag, void (*function)() noexcept nogil)
