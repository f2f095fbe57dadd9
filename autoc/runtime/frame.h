/* Native Python functions run on real interpreter frames, so tracebacks, logging and sys._getframe need nothing more.
 *
 *     AcFrame F;
 *     AcSlot *V = ac_enter(&F, &code, numbers, function, args, nargsf, kwnames,
 *                          ARGC, SIMPLE, NLOCALSPLUS, NFREE, NEXTRA);
 *     if (!V) return ac_frame_interpret(function, args, nargsf, kwnames);
 *     ...
 *     ac_leave(&F, NLOCALSPLUS, NEXTRA);
 *
 * A frame borrows its function from the caller and its code object from the module. */
#ifndef AC_FRAME_H
#define AC_FRAME_H

struct AcCode {
    /* Given by generated code. */
    vectorcallfunc entry;
    int index; /* of the code object, in pre-order */
    int extra; /* private slots after the variables, which CPython does not see */
    const AcLayout *layout;
    int is_busy; /* it loops, or may fork */

    /* Filled by bind. */
    PyCodeObject *object;
    uint16_t *start;    /* the first code unit at which CPython shows a frame */
    PyTypeObject *type; /* what functions of this code become when attached; NULL if they must stay bytecode */
    int simple_count;   /* the number of parameters if all are positional, else -1 */
};

typedef struct {
    PyThreadState *ts;
    _PyInterpreterFrame *frame;
    uint16_t *units;
    const AcCode *code;
    AcNumber *numbers; /* NULL if the function has none */
} AcFrame;

#define AC_FRAME_HEAD_WORDS ((int)(offsetof(_PyInterpreterFrame, localsplus) / sizeof(PyObject *)))

/* Records that code unit `n` (a byte offset halved) is executing. `F` is the AcFrame itself, not a pointer. */
#define AC_AT(F, n) (AC_FRAME_UNIT((F).frame) = (F).units + (n))

/* What PyInit__autoc_unit returns for Python: a handle with `bind`, `attach` and `is_native`. */
AC_API PyObject *ac_frame_handle(AcModule *module);

/* A nested function, as MAKE_FUNCTION makes it, attached to `native`. All but the first two may be NULL. On 3.14+
 * `annotations` is the __annotate__ function; before, a dict or a flat tuple of names and values. */
AC_API PyObject *ac_frame_function(PyObject *code, PyObject *globals, PyObject *qualname, PyObject *defaults,
                                   PyObject *kwdefaults, PyObject *annotations, PyObject *closure, AcCode *native);

/* ac_enter and ac_leave out of line, for any signature. Either way of entering pairs with either way of leaving. */
AC_API AcSlot *ac_frame_enter(AcFrame *F, const AcCode *code, AcNumber *numbers, PyObject *function,
                              PyObject *const *args, size_t nargsf, PyObject *kwnames);
AC_API void ac_frame_leave(AcFrame *F);

/* Pushes a frame for these parameters, with no check of whether native code may run. NULL on failure. */
AC_API AcSlot *ac_frame_push(AcFrame *F, const AcCode *code, AcNumber *numbers, PyObject *function,
                             PyObject *const *values);

/* Runs the call as bytecode, after entering gave NULL; or passes on the exception that entering raised. */
AC_API AC_COLD PyObject *ac_frame_interpret(PyObject *function, PyObject *const *args, size_t nargsf,
                                            PyObject *kwnames);

/* Syncs numbers and adds this frame, which must be the current one, to the pending exception's traceback. */
AC_API AC_COLD void ac_frame_traceback(AcFrame *F);

/* Syncs numbers: always, or if `callable` may run interpreted code. A box that cannot be made is left out. */
AC_API void ac_frame_show(AcFrame *F);
AC_API void ac_frame_show_to(AcFrame *F, PyObject *callable);

/* Does what the interpreter's eval breaker does, so any code may run. 0 or -1. */
AC_API int ac_frame_poll(AcFrame *F);

/* For generators, whose frames are not on the data stack. ac_frame_admit polls and says whether native code may run;
 * ac_frame_fill gives an opened frame its arguments (0, or -1 as ac_match_arguments); ac_frame_clear ends an unlinked
 * one. */
AC_API int ac_frame_admit(const AcCode *code, PyObject *function);
AC_API int ac_frame_fill(AcFrame *F, PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames);
AC_API void ac_frame_clear(AcFrame *F);

/* A version of sys.monitoring's state at which no global tool was on. */
AC_API uintptr_t ac_frame_quiet_version;

AC_INLINE int ac_poll_due(AcFrame *F) { return ac_unlikely(AC_BREAKER_IS_DUE(F->ts)); }

AC_INLINE AcSlot *ac_variables(AcFrame *F) { return (AcSlot *)F->frame->localsplus; }

AC_INLINE void ac_show_to(AcFrame *F, PyObject *callable) {
    PyTypeObject *type = Py_TYPE(callable);
    if (AC_INLINES_EVERY_CALL && type == &ac_function_type) return;
    if (type == &PyFunction_Type && ((PyFunctionObject *)callable)->vectorcall != ac_function_interpreter) return;
    if (type != &PyCFunction_Type && type != &PyMethodDescr_Type) ac_frame_show_to(F, callable);
}

/* Whether a call can go native with no further thought. */
AC_INLINE int ac_is_clear_to_run(PyThreadState *ts, const AcCode *code, PyObject *function) {
    return ac_likely(((PyFunctionObject *)function)->func_code == (PyObject *)code->object) &&
           ac_likely(AC_IS_CALM(ts, code->object, ac_frame_quiet_version)) &&
           ac_likely(AC_RECURSION_REMAINING(ts) > 0) && ac_likely(AC_HAS_C_RECURSION_LEFT(ts)) &&
           ac_likely(ac_stack_pointer() >= ac_poll_stack_limits.low);
}

AC_INLINE int ac_has_room(PyThreadState *ts, int slot_count) {
    return ac_likely((uintptr_t)ts->datastack_top + (AC_FRAME_HEAD_WORDS + slot_count) * sizeof(PyObject *) <
                     (uintptr_t)ts->datastack_limit);
}

/* Sets up all of a frame but its slots and its link. */
AC_INLINE void ac_open_frame(AcFrame *F, _PyInterpreterFrame *frame, const AcCode *code, AcNumber *numbers,
                             PyObject *function, int nlocalsplus) {
    PyCodeObject *object = code->object;
    F->frame = frame;
    F->units = (uint16_t *)object->co_code_adaptive;
    F->code = code;
    F->numbers = numbers;
    AC_FRAME_CODE(frame) = AC_SLOT_BORROWING(object);
    AC_FRAME_FUNCTION(frame) = AC_SLOT_BORROWING(function);
    AC_FRAME_UNIT(frame) = code->start;
    frame->f_globals = ((PyFunctionObject *)function)->func_globals;
    frame->f_builtins = ((PyFunctionObject *)function)->func_builtins;
    frame->f_locals = NULL;
    frame->frame_obj = NULL;
    ac_set_frame_extent(frame, nlocalsplus, FRAME_OWNED_BY_THREAD);
}

/* Opens a frame on the data stack, which has room, and makes it current. The caller fills every slot at once. */
AC_INLINE AcSlot *ac_push_frame(AcFrame *F, PyThreadState *ts, const AcCode *code, AcNumber *numbers,
                                PyObject *function, int nlocalsplus, int nextra) {
    _PyInterpreterFrame *frame = (_PyInterpreterFrame *)ts->datastack_top;
    _PyInterpreterFrame **current = &AC_CURRENT_FRAME(ts);
    ts->datastack_top += AC_FRAME_HEAD_WORDS + nlocalsplus + nextra;
    AC_RECURSION_REMAINING(ts)--;
    frame->previous = *current;
    *current = frame;
    F->ts = ts;
    ac_open_frame(F, frame, code, numbers, function, nlocalsplus);
    return (AcSlot *)frame->localsplus;
}

/* Fills the slots of a new frame: `argc` parameters first, the closure's cells last among the variables. */
AC_INLINE void ac_fill_slots(AcSlot *slots, PyObject *function, PyObject *const *args, int argc, int nlocalsplus,
                             int nfree, int nextra) {
    for (int i = 0; i < argc; i++) ac_put(&slots[i], Py_NewRef(args[i]));
    for (int i = argc; i < nlocalsplus + nextra; i++) {
        slots[i] = AC_EMPTY;
        if (!__builtin_constant_p(nlocalsplus)) AC_KEEP_LOOP;
    }
    for (int i = 0; i < nfree; i++) ac_put(&slots[nlocalsplus - nfree + i], Py_NewRef(ac_closure_cell(function, i)));
}

/* Polls the eval breaker, pushes a frame and returns its slots; or returns NULL, and then call ac_frame_interpret.
 * It never reads `numbers`. The last five are constants; `simple` means that all parameters are positional. */
AC_INLINE AcSlot *ac_enter(AcFrame *F, const AcCode *code, AcNumber *numbers, PyObject *function,
                           PyObject *const *args, size_t nargsf, PyObject *kwnames, int argc, int simple,
                           int nlocalsplus, int nfree, int nextra) {
    PyThreadState *ts = ac_thread_state();
    if (simple && ac_likely(!kwnames) && ac_likely((nargsf & ~PY_VECTORCALL_ARGUMENTS_OFFSET) == (size_t)argc) &&
        ac_is_clear_to_run(ts, code, function) && ac_has_room(ts, nlocalsplus + nextra)) {
        AcSlot *slots = ac_push_frame(F, ts, code, numbers, function, nlocalsplus, nextra);
        ac_fill_slots(slots, function, args, argc, nlocalsplus, nfree, nextra);
        return slots;
    }
    return ac_frame_enter(F, code, numbers, function, args, nargsf, kwnames);
}

/* Pops the frame and releases its slots, or hands its variables to a frame object that outlives the call. */
AC_INLINE void ac_leave(AcFrame *F, int nlocalsplus, int nextra) {
    PyThreadState *ts = F->ts;
    _PyInterpreterFrame *frame = F->frame;
    AcSlot *slots = (AcSlot *)frame->localsplus;
    if (nlocalsplus + nextra > 8 || ac_unlikely(AC_FRAME_IS_EXPOSED(frame))) {
        ac_frame_leave(F);
        return;
    }
    ac_unlink_frame(ts, frame);
    AC_RECURSION_REMAINING(ts)++;
#pragma GCC unroll 8
    for (int i = 0; i < nextra; i++) ac_drop_slot(slots[nlocalsplus + i]);
#pragma GCC unroll 8
    for (int i = 0; i < nlocalsplus; i++) ac_drop_slot(slots[i]);
    ts->datastack_top = (PyObject **)frame;
}

#endif
