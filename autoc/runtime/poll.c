/* The only part that reads the interpreter's private state, whose headers are slow to compile. */
#include "autoc.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>

#define Py_BUILD_CORE 1
#undef _PyGC_FINALIZED /* the public headers define it differently */
#include <internal/pycore_runtime.h>

#ifdef AC_PORTABLE
#include <sys/syscall.h>

#include "poll_portable.h"
#else
const AcView ac_poll_view = {AC_VIEW, .evaluator = (void *)&AC_MAIN_INTERPRETER.eval_frame};

int ac_poll_is_watched(PyThreadState *ts, PyCodeObject *code) {
    return AC_IS_WATCHED(ts, code) || (ts->interp->eval_frame && !AC_EVALUATOR_ONLY_NAMES);
}

static int is_main_thread(void) { return PyThread_get_thread_ident() == _PyRuntime.main_thread; }
#endif

/* ---- Ctrl-C ---- */

enum { MILLISECONDS_BETWEEN_LOOKS = 50 };

static int64_t milliseconds(void) {
    struct timespec now;
#ifdef CLOCK_MONOTONIC_COARSE
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* 1, 0 or -1. Importing could run Python code, and without the module there is no handler anyway. */
static int sigint_has_default_handler(void) {
    PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), "_signal");
    if (!module) return 0;
    PyObject *handler = PyObject_CallMethod(module, "getsignal", "i", SIGINT);
    if (!handler) return -1;
    int is_default = handler == PyDict_GetItemString(PyModule_GetDict(module), "default_int_handler");
    Py_DECREF(handler);
    return is_default;
}

static int (*feigned)(void);

#ifdef AC_PORTABLE
const volatile int *ac_poll_signals(void) { return is_main_thread() ? ac_poll_view.interrupted : NULL; }

void ac_poll_feign_interrupt(int (*applies)(void)) {} /* it would write to private state */
#else
const volatile int *ac_poll_signals(void) { return is_main_thread() ? (void *)&AC_ANY_SIGNAL : NULL; }

void ac_poll_feign_interrupt(int (*applies)(void)) {
    __atomic_store_n(&feigned, applies, __ATOMIC_SEQ_CST);
    /* Where one flag stands for all signals, it is the interpreter's to clear. */
    if (applies || ac_poll_view.interrupted != (void *)&AC_ANY_SIGNAL)
        __atomic_store_n((int *)ac_poll_view.interrupted, applies != NULL, __ATOMIC_SEQ_CST);
}
#endif

int ac_poll_interrupt(void) {
    int (*applies)(void) = __atomic_load_n(&feigned, __ATOMIC_SEQ_CST);
    if (applies) return applies() ? (ac_error_set(PyExc_KeyboardInterrupt, ""), -1) : 0;

    /* A signal that is not ours to handle stays pending until the loop ends, so looking must be rationed. */
    static int64_t next_look;
    if (milliseconds() < next_look || !is_main_thread()) return 0;

    PyGILState_STATE gil = PyGILState_Ensure();
    int status = PyErr_Occurred() ? 0 : sigint_has_default_handler();
    if (status > 0 && PyOS_InterruptOccurred()) {
        PyErr_SetNone(PyExc_KeyboardInterrupt);
        status = -1;
    }
    PyGILState_Release(gil);
    if (status < 0) return -1;
    next_look = milliseconds() + MILLISECONDS_BETWEEN_LOOKS;
    return 0;
}

/* ---- The C stack ---- */

enum { RESERVED_STACK = 256 << 10, LARGEST_STACK = 1 << 30 };

AC_THREAD_LOCAL AcStackLimits ac_poll_stack_limits = {UINTPTR_MAX, UINTPTR_MAX};
static AC_THREAD_LOCAL uintptr_t stack_end;

/* The highest address and the size of this thread's stack; 0 if they cannot be known. */
static int find_stack(uintptr_t *start, size_t *size) {
#ifdef __APPLE__
    *start = (uintptr_t)pthread_get_stackaddr_np(pthread_self());
    *size = pthread_get_stacksize_np(pthread_self());
#else
    pthread_attr_t attributes;
    void *end;
#ifdef __GLIBC__
    /* For the first thread, pthread_getattr_np reads /proc/self/maps, which would add a tenth to a warm import. */
    extern void *__libc_stack_end;
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur <= LARGEST_STACK &&
        (uintptr_t)__libc_stack_end - ac_stack_pointer() < limit.rlim_cur / 2) {
        *start = (uintptr_t)__libc_stack_end;
        *size = limit.rlim_cur / 4 * 3; /* the arguments and the environment may take a quarter */
        return 1;
    }
#endif
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
    pthread_attr_getstack(&attributes, &end, size);
    pthread_attr_destroy(&attributes);
    *start = (uintptr_t)end + *size;
#endif
    return 1;
}

/* Returns the highest address. */
static uintptr_t measure_stack(void) {
    uintptr_t start;
    size_t size;
    if (!find_stack(&start, &size)) { /* the main thread without /proc */
        start = ac_stack_pointer();
        size = 1 << 20;
    }
    size = Py_MIN(size, LARGEST_STACK);
    stack_end = start - size;
    ac_poll_stack_limits.low = stack_end + size / 2;
    ac_poll_stack_limits.exhausted = stack_end + Py_MIN(size / 4, RESERVED_STACK);
    return start;
}

/* Code on a stack that some C library made for itself is beyond our help, and is let through. */
static int is_below(const uintptr_t *limit) {
    if (!stack_end) measure_stack();
    uintptr_t here = ac_stack_pointer();
    return here >= stack_end && here < *limit;
}

int ac_poll_stack_is_low(void) { return is_below(&ac_poll_stack_limits.low); }

int ac_poll_stack(void) {
    if (!is_below(&ac_poll_stack_limits.exhausted)) return 0;
    ac_error_set(PyExc_RecursionError, "maximum recursion depth exceeded");
    return -1;
}
