/* What compiled code checks as it runs: the thread state, Ctrl-C and the depth of the C stack. */
#ifndef AC_POLL_H
#define AC_POLL_H

/* Addresses inside the interpreter, so that each check is a load and needs no internal header. */
typedef struct {
    PyThreadState *const *current;
    const volatile int *interrupted;
    const volatile int *breaker;
    const uint64_t *monitoring_version;
    const uintptr_t *evaluator; /* not 0 while a tool such as torch.compile evaluates frames (PEP 523) */
} AcView;

/* ac_thread_state needs the GIL. AC_PORTABLE is for wheels, which cannot count on those addresses. */
#ifdef AC_PORTABLE
AC_API AcView ac_poll_view;
AC_INLINE PyThreadState *ac_thread_state(void) { return PyThreadState_Get(); }
#else
AC_API const AcView ac_poll_view;
AC_INLINE PyThreadState *ac_thread_state(void) { return *ac_poll_view.current; }
#endif

/* Whether ac_poll_interrupt may have something to do. Needs no GIL. */
AC_INLINE int ac_interrupt_due(void) { return ac_unlikely(*ac_poll_view.interrupted); }

/* 0, or -1 with KeyboardInterrupt: only in the main thread, under the default SIGINT handler. Works with or without
 * the GIL, never drops it, and runs no Python code. */
AC_API AC_COLD int ac_poll_interrupt(void);

/* A flag that is set while a signal's handler is yet to run; NULL in the threads that run no handlers. */
AC_API const volatile int *ac_poll_signals(void);

/* Until it is called with NULL, loops poll as after Ctrl-C, and raise in each thread for which `applies` says so. */
AC_API void ac_poll_feign_interrupt(int (*applies)(void));

/* Whether a tracer, profiler, sys.monitoring tool or frame evaluator would see `code` run. */
AC_API int ac_poll_is_watched(PyThreadState *ts, PyCodeObject *code);

/* Addresses in this thread's C stack, which grows down. Both are above any stack until first measured. */
typedef struct {
    uintptr_t low;       /* below it, functions that have bytecode run that */
    uintptr_t exhausted; /* below it, the others raise */
} AcStackLimits;

/* glibc keeps some room for libraries that want thread-local variables without a call to __tls_get_addr.
 * It is too little for one copy of the runtime in each module of a wheel. */
#if defined(__GLIBC__) && !defined(AC_PORTABLE)
#define AC_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#else
#define AC_THREAD_LOCAL __thread
#endif

AC_API AC_THREAD_LOCAL AcStackLimits ac_poll_stack_limits;

AC_INLINE uintptr_t ac_stack_pointer(void) {
#ifdef __x86_64__
    uintptr_t pointer; /* the builtin would cost every caller a frame pointer */
    __asm__("mov %%rsp, %0" : "=r"(pointer));
    return pointer;
#else
    return (uintptr_t)__builtin_frame_address(0);
#endif
}

AC_API int ac_poll_stack_is_low(void);
AC_API int ac_poll_stack(void);

#ifdef AC_PORTABLE
/* The part of the main thread's stack that is certainly safe, which spares that thread the call. */
typedef struct { uintptr_t low, size; } AcStackRange;
AC_API AcStackRange ac_poll_main_stack;
#endif

/* False if ac_stack_check has more to do than to say 0. */
AC_INLINE int ac_stack_is_ample(void) {
#ifdef AC_PORTABLE
    if (ac_likely(ac_stack_pointer() - ac_poll_main_stack.low < ac_poll_main_stack.size)) return 1;
#endif
    return ac_likely(ac_stack_pointer() >= ac_poll_stack_limits.exhausted);
}

/* 0, or -1 with RecursionError. Works with or without the GIL. */
AC_INLINE int ac_stack_check(void) { return ac_stack_is_ample() ? 0 : ac_poll_stack(); }

#endif
