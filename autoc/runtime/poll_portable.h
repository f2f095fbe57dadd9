/* A piece of poll.c for wheels. They must run on every patch release, and those may rearrange the interpreter's private
 * state. Nothing here writes to it, and a wrong address could only delay Ctrl-C. */

static const int never;
static const uintptr_t no_evaluator;
static const uint64_t never_calm = UINT64_MAX;

AcView ac_poll_view = {NULL, &never, &never, &never_calm, &no_evaluator};
AcStackRange ac_poll_main_stack;

int ac_poll_is_watched(PyThreadState *ts, PyCodeObject *code) {
    return AC_SINCE(12) || ts->c_tracefunc || ts->c_profilefunc;
}

static int is_main_thread(void) { return syscall(SYS_gettid) == getpid(); }

#if AC_SINCE(12)
/* The table of signal handlers is found by what it holds. */
static const volatile int *find_interrupted(void) {
    enum { COMPARED = 16 };
    typedef struct { int tripped; PyObject *handler; } Entry;
    PyObject *handlers[COMPARED], *module = PyDict_GetItemString(PyImport_GetModuleDict(), "_signal");
    for (int number = 1; number < COMPARED; number++) {
        handlers[number] = module ? PyObject_CallMethod(module, "getsignal", "i", number) : NULL;
        if (!handlers[number]) return PyErr_Clear(), &never;
        Py_DECREF(handlers[number]); /* only its address matters */
    }
    for (size_t offset = 0; offset < sizeof _PyRuntime / 2; offset += sizeof(void *)) {
        Entry *table = (Entry *)((char *)&_PyRuntime + offset);
        int number = 1;
        while (number < COMPARED && table[number].handler == handlers[number]) number++;
        if (number == COMPARED) return &table[SIGINT].tripped;
    }
    return &never;
}
#else
static const volatile int *find_interrupted(void) { return ((AcView){AC_VIEW}).interrupted; }
#endif

static uintptr_t measure_stack(void);

__attribute__((constructor)) AC_COLD static void set_up(void) {
    ac_poll_view.interrupted = find_interrupted();
    if (is_main_thread()) { /* its stack never moves or goes away */
        uintptr_t start = measure_stack();
        ac_poll_main_stack = (AcStackRange){ac_poll_stack_limits.exhausted, start - ac_poll_stack_limits.exhausted};
    }
}
