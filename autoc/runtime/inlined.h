/* Generator expressions that run as loops of the function around them.
 *
 * The generator's frame is pushed when the first op that may run unknown code or fail records its position, and popped
 * when the loops end. The stack itself tells whether it is there, so nothing else keeps track. Its
 * variables are the host's, and are copied to it for tracebacks and for calls of interpreted code. */
#ifndef AC_INLINED_H
#define AC_INLINED_H

/* A variable of the generator, and where the host keeps it. A negative slot ends a list of these. */
typedef struct { int slot, host_slot, needs_cell; } AcShown;

typedef struct AcInlined {
    /* Given by generated code. */
    AcModule *module;
    int index;                /* of the code object */
    struct AcInlined *around; /* the inlined generator that this one is in, or NULL */
    int unit_around;
    const AcShown *variables;

    /* Made on first use. */
    PyObject *object, *function;
    struct AcCode *code;
} AcInlined;

/* Finds or pushes the frame, above `host` and those around it. Keeps a pending exception; NULL for lack of memory. */
AC_API _PyInterpreterFrame *ac_inlined_enter(_PyInterpreterFrame *host, AcInlined *generator);
AC_API void ac_inlined_pop(AcInlined *generator);
/* Between ac_inlined_at, whose last arguments it takes, and a call. */
AC_API void ac_inlined_show_to(PyObject *callable, _PyInterpreterFrame *host, AcInlined *generator, int unit);

/* The pending exception leaves the generator: it gets a traceback entry, and may not be StopIteration. */
AC_API AC_COLD void ac_inlined_fail(_PyInterpreterFrame *host, AcInlined *generator);
/* The same from a function without a frame, and for the generators around this one too. */
AC_API AC_COLD void ac_inlined_raised(AcInlined *generator, int unit);

/* The cells that real generators got for variables that have none: a dict by slot, or None. `value` may be NULL. */
AC_API AC_COLD PyObject *ac_inlined_cells(PyObject *cells_or_none);
AC_API AC_COLD PyObject *ac_inlined_cell(PyObject *cells, int slot, PyObject *value);
AC_API AC_COLD void ac_inlined_set_cell(PyObject *cells, int slot, PyObject *value);
AC_API AC_COLD int ac_inlined_forget_cell(PyObject *cells, int slot);

AC_INLINE int ac_inlined_is_current(PyThreadState *ts, AcInlined *generator) {
    return AC_SLOT_OBJECT(AC_FRAME_CODE(AC_CURRENT_FRAME(ts))) == generator->object;
}

AC_INLINE void ac_inlined_at(PyThreadState *ts, _PyInterpreterFrame *host, AcInlined *generator, int unit) {
    _PyInterpreterFrame *frame = AC_CURRENT_FRAME(ts);
    if (ac_likely(ac_inlined_is_current(ts, generator)) || (frame = ac_inlined_enter(host, generator)))
        AC_FRAME_UNIT(frame) = (uint16_t *)((PyCodeObject *)generator->object)->co_code_adaptive + unit;
}

AC_INLINE void ac_inlined_leave(PyThreadState *ts, AcInlined *generator) {
    if (ac_inlined_is_current(ts, generator)) ac_inlined_pop(generator);
}

AC_INLINE void ac_inlined_forbid_stop(void) {
    if (PyErr_ExceptionMatches(PyExc_StopIteration))
        ac_error_replace(PyExc_RuntimeError, "generator raised StopIteration");
}

#endif
