/* Generators and coroutines that pass for CPython's. Everything comes down to `resume`, which links the generator into
 * the thread as the interpreter would, drives the delegate if there is one, and otherwise calls the body. */
#include "autoc.h"

#include <frameobject.h>

#define GENERATOR(object) ((AcGenerator *)(object))

static PyTypeObject types[AC_ASYNC_GENERATOR + 1];

static const char *noun(AcGenerator *G) {
    return G->kind == AC_COROUTINE ? "coroutine" : G->kind == AC_ASYNC_GENERATOR ? "async generator" : "generator";
}

static int is_ours(PyObject *object) { return (uintptr_t)Py_TYPE(object) - (uintptr_t)types < sizeof types; }

static PySendResult fail(PyObject *type, const char *format, const char *detail) {
    PyErr_Format(type, format, detail);
    return PYGEN_ERROR;
}

/* ---- Running ---- */

/* `frame` is the generator's. Callers that know it to be NULL say so. */
AC_INLINE void link_with(AcGenerator *G, PyThreadState *ts, _PyInterpreterFrame *frame) {
    G->state = AC_RUNNING;
    G->handled.previous_item = ts->exc_info;
    ts->exc_info = &G->handled;
    if (frame) {
        _PyInterpreterFrame **current = &AC_CURRENT_FRAME(ts);
        G->frame.ts = ts;
        frame->previous = *current;
        *current = frame;
        AC_RECURSION_REMAINING(ts)--;
    }
}

AC_INLINE void unlink_with(AcGenerator *G, PyThreadState *ts, _PyInterpreterFrame *frame) {
    G->state = AC_SUSPENDED;
    ts->exc_info = G->handled.previous_item;
    if (frame) {
        ac_unlink_frame(ts, frame);
        frame->previous = NULL;
        AC_RECURSION_REMAINING(ts)++;
    }
}

AC_INLINE void link_in(AcGenerator *G, PyThreadState *ts) { link_with(G, ts, G->frame.frame); }
AC_INLINE void link_out(AcGenerator *G, PyThreadState *ts) { unlink_with(G, ts, G->frame.frame); }

static void finish(AcGenerator *G) {
    G->state = AC_FINISHED;
    Py_CLEAR(G->delegate);
    Py_CLEAR(G->handled.exc_value);
    if (ac_unlikely(G->dispose != NULL)) G->dispose(G->storage);
    if (G->frame.frame) ac_frame_clear(&G->frame);
    else ac_module_clear(G->slots, G->slot_count);
    Py_CLEAR(G->empty_frame);
    Py_CLEAR(G->function);
}

/* The body is done; `result` is what it returned. */
static PySendResult conclude(AcGenerator *G, PyObject *result) {
    if (!result && PyErr_ExceptionMatches(PyExc_StopIteration))
        ac_error_replace(PyExc_RuntimeError, "%s raised StopIteration", noun(G));
    else if (!result && G->kind == AC_ASYNC_GENERATOR && PyErr_ExceptionMatches(PyExc_StopAsyncIteration))
        ac_error_replace(PyExc_RuntimeError, "async generator raised StopAsyncIteration");
    finish(G);
    return result ? PYGEN_RETURN : PYGEN_ERROR;
}

/* Makes the exception that the generator is handling the context of the one thrown in. */
static void chain_thrown(AcGenerator *G) {
    if (!G->handled.exc_value || G->handled.exc_value == Py_None) return;
    PyObject *thrown = ac_error_fetch();
    ac_error_raise(thrown, NULL);
    Py_DECREF(thrown);
}

/* Sends a value, or with NULL raises the pending exception in the body. */
static PySendResult resume(AcGenerator *G, PyObject *sent, PyObject **out) {
    PyThreadState *ts = ac_thread_state();
    *out = NULL;
    if (G->state == AC_RUNNING) return fail(PyExc_ValueError, "%s already executing", noun(G));
    if (G->state == AC_FINISHED) {
        if (G->kind == AC_COROUTINE) return fail(PyExc_RuntimeError, "cannot reuse already awaited coroutine", NULL);
        if (!sent) return PYGEN_ERROR;
        *out = Py_NewRef(Py_None);
        return PYGEN_RETURN;
    }
    int is_new = G->state == AC_CREATED;
    if (is_new && sent && sent != Py_None)
        return fail(PyExc_TypeError, "can't send non-None value to a just-started %s", noun(G));
    if (ac_stack_check() < 0) return PYGEN_ERROR;
    if (G->frame.frame && AC_RECURSION_REMAINING(ts) <= 0 && !ts->recursion_headroom)
        return fail(PyExc_RecursionError, "maximum recursion depth exceeded", NULL);

    link_in(G, ts);
    PyObject *received = NULL;
    if (G->delegate) {
        if (sent && PyIter_Send(G->delegate, sent, &received) == PYGEN_NEXT) {
            link_out(G, ts);
            *out = received;
            return PYGEN_NEXT;
        }
        Py_CLEAR(G->delegate);
        sent = received;
    }
    if (!sent) chain_thrown(G);
    if (sent || !is_new) *out = G->body(G, sent);
    else if (G->frame.frame) ac_frame_traceback(&G->frame);
    Py_XDECREF(received);
    link_out(G, ts);
    if (AC_BODY_HANDLES_STOP && is_new && !sent) {
        finish(G);
        return PYGEN_ERROR;
    }
    return *out && G->resume > 0 ? PYGEN_NEXT : conclude(G, *out);
}

/* Turns a return into StopIteration, as the Python-level methods report it. Steals `value`. */
static PyObject *yielded(PySendResult status, PyObject *value) {
    if (status != PYGEN_RETURN) return value;
    PyObject *stop =
        value == Py_None ? PyObject_CallNoArgs(PyExc_StopIteration) : PyObject_CallOneArg(PyExc_StopIteration, value);
    Py_DECREF(value);
    if (stop) PyErr_SetObject(PyExc_StopIteration, stop);
    Py_XDECREF(stop);
    return NULL;
}

/* The same for tp_iternext, which may end without an exception. */
static PyObject *yielded_or_end(PySendResult status, PyObject *value) {
    if (status != PYGEN_RETURN || value != Py_None) return yielded(status, value);
    Py_DECREF(value);
    return NULL;
}

AC_NOINLINE static PyObject *next_in_general(AcGenerator *G) {
    PyObject *value;
    PySendResult status = resume(G, Py_None, &value);
    return yielded_or_end(status, value);
}

AC_NOINLINE static PyObject *end_iteration(AcGenerator *G, PyObject *result) {
    return yielded_or_end(conclude(G, result), result);
}

/* Its finaliser must find the generator running. */
static void drop_delegate(AcGenerator *G, PyThreadState *ts) {
    link_in(G, ts);
    Py_CLEAR(G->delegate);
    link_out(G, ts);
}

static PySendResult resume_after_delegate(AcGenerator *G, PyObject **out);

/* The next item of a generator whose delegate's tp_iternext has returned NULL. */
AC_NOINLINE static PyObject *next_after_delegate(AcGenerator *G, PyThreadState *ts) {
    if (!ac_error_is_pending()) {
        drop_delegate(G, ts);
        return next_in_general(G);
    }
    PyObject *value;
    PySendResult status = resume_after_delegate(G, &value);
    return yielded_or_end(status, value);
}

AC_INLINE int passes_on(PyObject *delegate) {
    return Py_IS_TYPE(delegate, &types[AC_GENERATOR]) && GENERATOR(delegate)->state == AC_SUSPENDED &&
           GENERATOR(delegate)->delegate;
}

/* A step of `yield from`. A chain of generators that all wait there is entered in a loop, not by recursion. What lies
 * beyond a long chain does recurse, so that one which grows for ever still ends in RecursionError. */
AC_NOINLINE static PyObject *next_of_delegate(AcGenerator *G) {
    enum { LONGEST_CHAIN = 1000 };
    PyThreadState *ts = ac_thread_state();
    if (G->kind != AC_GENERATOR || AC_RECURSION_REMAINING(ts) <= 0 || !ac_stack_is_ample()) return next_in_general(G);
    int depth = 0;
    PyObject *source = (PyObject *)G, *value;
    do {
        link_in(GENERATOR(source), ts);
        source = GENERATOR(source)->delegate;
    } while (++depth < LONGEST_CHAIN && passes_on(source) && AC_RECURSION_REMAINING(ts) > 0);
    iternextfunc step = Py_TYPE(source)->tp_iternext;
    value = passes_on(source) ? next_in_general(GENERATOR(source))
            : step            ? step(source)
                              : PyObject_CallMethod(source, "send", "O", Py_None);
    while (depth--) {
        G = (AcGenerator *)((char *)ts->exc_info - offsetof(AcGenerator, handled));
        link_out(G, ts);
        if (ac_unlikely(!value)) value = next_after_delegate(G, ts);
    }
    return value;
}

/* The same where the delegate is over a list or tuple with an item left, for which no code runs. */
AC_INLINE PyObject *next_of_array(AcGenerator *G) {
    AcArrayIterator *iterator = (AcArrayIterator *)G->delegate;
    int is_list = ac_likely(Py_IS_TYPE(iterator, &PyListIter_Type));
    if (!(is_list || Py_IS_TYPE(iterator, &PyTupleIter_Type)) ||
        ac_unlikely(!iterator->array || (size_t)iterator->index >= (size_t)AC_SIZE(iterator->array)))
        return next_of_delegate(G);
    return Py_NewRef((is_list ? AC_LIST_ITEMS(iterator->array) : AC_TUPLE_ITEMS(iterator->array))[iterator->index++]);
}

AC_INLINE PyObject *next_of_body(AcGenerator *G, _PyInterpreterFrame *frame) {
    PyThreadState *ts = ac_thread_state();
    if (frame && ac_unlikely(AC_RECURSION_REMAINING(ts) <= 0)) return next_in_general(G);
    link_with(G, ts, frame);
    PyObject *value = G->body(G, Py_None);
    unlink_with(G, ts, frame);
    return ac_likely(value && G->resume > 0) ? value : end_iteration(G, value);
}

AC_NOINLINE static PyObject *next_without_frame(AcGenerator *G) { return next_of_body(G, NULL); }

AC_NOINLINE static PyObject *next_in_frame(AcGenerator *G) {
    if (!G->frame.frame) __builtin_unreachable();
    return next_of_body(G, G->frame.frame);
}

/* It calls only in its last step, and so saves no registers. */
static PyObject *next(PyObject *self) {
    AcGenerator *G = GENERATOR(self);
    if (ac_unlikely(G->state > AC_SUSPENDED)) return next_in_general(G);
    if (G->delegate) return next_of_array(G);
    return !ac_stack_is_ample() ? next_in_general(G) : G->frame.frame ? next_in_frame(G) : next_without_frame(G);
}

/* ---- Throwing and closing ---- */

/* The delegate's method, or NULL, with an exception only if the look-up failed in another way than by its absence. */
static PyObject *optional_method(PyObject *delegate, const char *name) {
    PyObject *method = PyObject_GetAttrString(delegate, name);
    if (!method && PyErr_ExceptionMatches(PyExc_AttributeError)) PyErr_Clear();
    return method;
}

static PyObject *call_while_running(AcGenerator *G, PyObject *method, PyObject *const *args, Py_ssize_t count) {
    if (ac_stack_check() < 0) return NULL;
    PyThreadState *ts = ac_thread_state();
    link_in(G, ts);
    PyObject *result = PyObject_Vectorcall(method, args, count, NULL);
    link_out(G, ts);
    return result;
}

static int is_delegating(AcGenerator *G) { return G->delegate && G->state == AC_SUSPENDED; }

static PyObject *close_method(PyObject *self, PyObject *unused);
static PySendResult throw_in(AcGenerator *G, PyObject *const *args, Py_ssize_t count, int may_await, PyObject **out);

/* As in CPython, passing an exception down a chain of generators uses no levels of recursion. Without one, closes. */
AC_NOINLINE static PyObject *interrupt_own_delegate(AcGenerator *G, PyObject *const *args, Py_ssize_t count,
                                                    int may_await) {
    if (ac_stack_check() < 0) return NULL;
    PyThreadState *ts = ac_thread_state();
    int levels = G->frame.frame != NULL;
    link_in(G, ts);
    AC_RECURSION_REMAINING(ts) += levels;
    PyObject *result = count ? NULL : close_method(G->delegate, NULL);
    PySendResult status = count ? throw_in(GENERATOR(G->delegate), args, count, may_await, &result) : PYGEN_NEXT;
    AC_RECURSION_REMAINING(ts) -= levels;
    link_out(G, ts);
    return yielded(status, result);
}

AC_INLINE int has_own_delegate(AcGenerator *G) {
    return Py_IS_TYPE(G->delegate, &types[AC_GENERATOR]) || Py_IS_TYPE(G->delegate, &types[AC_COROUTINE]);
}

static int close_delegate(AcGenerator *G) {
    if (has_own_delegate(G)) return ac_status_of(interrupt_own_delegate(G, NULL, 0, 0));
    PyObject *method = optional_method(G->delegate, "close");
    if (!method) {
        if (PyErr_Occurred()) PyErr_WriteUnraisable(G->delegate);
        return 0;
    }
    PyObject *result = call_while_running(G, method, NULL, 0);
    Py_DECREF(method);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

/* Makes the arguments of throw() the pending exception; -1 if they are wrong, which must leave the generator alone. */
static int raise_arguments(PyObject *const *args, Py_ssize_t count) {
    PyObject *type = args[0], *value = count > 1 && args[1] != Py_None ? args[1] : NULL;
    PyObject *traceback = count > 2 && args[2] != Py_None ? args[2] : NULL;
    if (traceback && !PyTraceBack_Check(traceback))
        return fail(PyExc_TypeError, "throw() third argument must be a traceback object", NULL);
    if (PyExceptionInstance_Check(type)) {
        if (value) return fail(PyExc_TypeError, "instance exception may not have a separate value", NULL);
        if (traceback) PyException_SetTraceback(type, traceback);
        ac_error_restore(Py_NewRef(type));
    } else if (PyExceptionClass_Check(type)) {
        PyErr_Restore(Py_NewRef(type), Py_XNewRef(value), Py_XNewRef(traceback));
    } else {
        return fail(PyExc_TypeError, "exceptions must be classes or instances deriving from BaseException, not %s",
                    Py_TYPE(type)->tp_name);
    }
    return 0;
}

/* The delegate has raised: resumes the body with its result if that was StopIteration, else with the exception. */
static PySendResult resume_after_delegate(AcGenerator *G, PyObject **out) {
    if (!PyErr_ExceptionMatches(PyExc_StopIteration)) return resume(G, NULL, out);
    PyObject *stop = ac_error_fetch(), *value = ((PyStopIterationObject *)stop)->value;
    value = Py_NewRef(value ? value : Py_None);
    Py_DECREF(stop);
    drop_delegate(G, ac_thread_state());
    PySendResult status = resume(G, value, out);
    Py_DECREF(value);
    return status;
}

/* GeneratorExit closes the delegate, unless `may_await`: an async generator can still await while aclose() ends it. */
static PySendResult throw_in(AcGenerator *G, PyObject *const *args, Py_ssize_t count, int may_await, PyObject **out) {
    *out = NULL;
    if (is_delegating(G) && !may_await && PyErr_GivenExceptionMatches(args[0], PyExc_GeneratorExit)) {
        if (close_delegate(G) < 0) return resume_after_delegate(G, out);
    } else if (is_delegating(G) && has_own_delegate(G)) {
        return (*out = interrupt_own_delegate(G, args, count, may_await)) ? PYGEN_NEXT : resume_after_delegate(G, out);
    } else if (is_delegating(G)) {
        PyObject *method = optional_method(G->delegate, "throw");
        if (method) {
            *out = call_while_running(G, method, args, count);
            Py_DECREF(method);
            return *out ? PYGEN_NEXT : resume_after_delegate(G, out);
        }
        if (PyErr_Occurred()) return PYGEN_ERROR;
    }
    if (raise_arguments(args, count) < 0) return PYGEN_ERROR;
    return AC_BODY_HANDLES_STOP && is_delegating(G) ? resume_after_delegate(G, out) : resume(G, NULL, out);
}

static int check_throw_count(const char *name, Py_ssize_t count) {
    if (count < 1 || count > 3) {
        PyErr_Format(PyExc_TypeError, "%s expected at %s, got %zd", name,
                     count ? "most 3 arguments" : "least 1 argument", count);
        return -1;
    }
    if (count == 1 || !AC_THROW_WARNS_OF_THREE_ARGUMENTS) return 0;
    return PyErr_WarnFormat(
        PyExc_DeprecationWarning, 1,
        "the (type, exc, tb) signature of %s() is deprecated, use the single-arg signature instead.", name);
}

static PyObject *send_method(PyObject *self, PyObject *sent) {
    PyObject *value;
    PySendResult status = resume(GENERATOR(self), sent, &value);
    return yielded(status, value);
}

static PyObject *throw_method(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    if (check_throw_count("throw", count) < 0) return NULL;
    PyObject *value;
    PySendResult status = throw_in(GENERATOR(self), args, count, 0, &value);
    return yielded(status, value);
}

static PyObject *close_method(PyObject *self, PyObject *unused) {
    AcGenerator *G = GENERATOR(self);
    if (G->state == AC_CREATED || (G->state == AC_SUSPENDED && G->unguarded && !G->delegate)) finish(G);
    if (G->state == AC_FINISHED) Py_RETURN_NONE;
    PyObject *value;
    PySendResult status;
    if (is_delegating(G) && close_delegate(G) < 0) {
        status = resume_after_delegate(G, &value);
    } else {
        PyErr_SetNone(PyExc_GeneratorExit);
        status = resume(G, NULL, &value);
    }
    if (status == PYGEN_RETURN && AC_CLOSE_RETURNS_VALUE) return value;
    Py_XDECREF(value);
    if (status == PYGEN_NEXT) return PyErr_Format(PyExc_RuntimeError, "%s ignored GeneratorExit", noun(G));
    if (status == PYGEN_ERROR && !PyErr_ExceptionMatches(PyExc_GeneratorExit)) return NULL;
    PyErr_Clear();
    Py_RETURN_NONE;
}

/* ---- Birth and death ---- */

static AcGeneratorKind kind_of(PyCodeObject *code) {
    if (code->co_flags & CO_COROUTINE) return AC_COROUTINE;
    if (code->co_flags & CO_ASYNC_GENERATOR) return AC_ASYNC_GENERATOR;
    return code->co_flags & CO_ITERABLE_COROUTINE ? AC_ITERABLE_COROUTINE : AC_GENERATOR;
}

/* One dead generator of each small size waits to be used again. */
static AcGenerator *dead_generators[32];

AC_INLINE AcGenerator *new_generator(PyTypeObject *type, size_t words) {
    AcGenerator *G = words < Py_ARRAY_LENGTH(dead_generators) ? dead_generators[words] : NULL;
    if (!G) return PyObject_GC_NewVar(AcGenerator, type, words);
    dead_generators[words] = NULL;
    *ac_links((PyObject *)G) = (AcLinks){0}; /* so it has not been finalised */
    Py_SET_TYPE(G, type);
    ac_revive((PyObject *)G);
    return G;
}

/* After the struct come the storage, `head_words` for an interpreter frame, and the slots, which are left unset. */
static AcGenerator *allocate(PyObject *function, AcGeneratorBody body, size_t storage_size, int head_words,
                             int slot_count) {
    PyFunctionObject *fields = (PyFunctionObject *)function;
    AcGeneratorKind kind = kind_of((PyCodeObject *)fields->func_code);
    size_t storage_words = (storage_size + sizeof(AcSlot) - 1) / sizeof(AcSlot);
    AcGenerator *G = new_generator(&types[kind], storage_words + head_words + slot_count);
    if (!G) return NULL;
    memset(&G->resume, 0, sizeof *G - offsetof(AcGenerator, resume) + storage_size);
    G->slots = (AcSlot *)G->storage + storage_words + head_words;
    G->slot_count = slot_count;
    G->body = body;
    G->kind = kind;
    G->function = Py_NewRef(function);
    G->code = Py_NewRef(fields->func_code);
    G->name = Py_NewRef(fields->func_name);
    G->qualname = Py_NewRef(fields->func_qualname);
    return G;
}

PyObject *ac_generator_new(PyObject *function, AcGeneratorBody body, int slot_count, size_t storage_size) {
    AcGenerator *G = allocate(function, body, storage_size, 0, slot_count);
    if (!G) return NULL;
    for (int i = 0; i < slot_count; i++) G->slots[i] = AC_EMPTY;
    PyObject_GC_Track(G);
    return (PyObject *)G;
}

enum { EASY_CALLERS = 251, COROUTINE_CALLERS = 4 /* frames, with the interpreter's own entry frames */ };

/* The `co_names` of callers that do not ask for an exact type; owned, so that nothing else gets their addresses. */
static PyObject *easy_callers[EASY_CALLERS];

AC_COLD static int names_an_exact_type(PyObject *names, PyObject **easy) {
    int has_type = 0, has_class = 0;
    for (Py_ssize_t i = 0; i < AC_SIZE(names); i++) {
        if (!ac_is_ascii(AC_TUPLE_ITEMS(names)[i])) continue;
        const char *name = (const char *)AC_ASCII(AC_TUPLE_ITEMS(names)[i]);
        has_type |= !strcmp(name, "type");
        has_class |= !strcmp(name, "CoroutineType") || !strcmp(name, "GeneratorType") ||
                     !strcmp(name, "AsyncGeneratorType");
    }
    if (has_type && has_class) return 1;
    Py_XSETREF(*easy, Py_NewRef(names));
    return 0;
}

/* Whether the running code may go on to ask `type(result) is CoroutineType`, as Twisted's maybeDeferred does. A
 * coroutine often comes to it through a lambda or a decorator. */
AC_INLINE int caller_wants_exact_type(PyThreadState *ts, PyCodeObject *callee) {
    _PyInterpreterFrame *frame = AC_CURRENT_FRAME(ts);
    for (int left = callee->co_flags & CO_COROUTINE ? COROUTINE_CALLERS : 1; left-- && frame; frame = frame->previous) {
        PyObject *code = AC_SLOT_OBJECT(AC_FRAME_CODE(frame));
        if (!code || !PyCode_Check(code)) continue;
        PyObject *names = ((PyCodeObject *)code)->co_names;
        PyObject **easy = &easy_callers[(uint32_t)(uintptr_t)names % EASY_CALLERS];
        if (ac_unlikely(*easy != names) && names_an_exact_type(names, easy)) return 1;
    }
    return 0;
}

PyObject *ac_generator_call(const AcCode *code, AcGeneratorBody body, size_t storage_size, PyObject *function,
                            PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    PyThreadState *ts = ac_thread_state();
    int count = code->object->co_nlocalsplus;
    int needs_origin = ts->coroutine_origin_tracking_depth && code->object->co_flags & CO_COROUTINE;
    if (needs_origin || caller_wants_exact_type(ts, code->object) ||
        !(ac_is_clear_to_run(ts, code, function) || ac_frame_admit(code, function)))
        return ac_frame_interpret(function, args, nargsf, kwnames);

    AcGenerator *G = allocate(function, body, storage_size, AC_FRAME_HEAD_WORDS, count + code->extra);
    if (!G) return NULL;
    /* The frame says that a thread owns it: CPython would take "a generator" to mean a PyGenObject around it. */
    _PyInterpreterFrame *frame = (_PyInterpreterFrame *)(G->slots - AC_FRAME_HEAD_WORDS);
    ac_open_frame(&G->frame, frame, code, code->layout ? (AcNumber *)G->storage : NULL, function, count);
    frame->previous = NULL;
    if (ac_frame_fill(&G->frame, function, args, nargsf, kwnames) < 0) {
        G->state = AC_FINISHED;
        Py_DECREF(G);
        return ac_frame_interpret(function, args, nargsf, kwnames);
    }
    PyObject_GC_Track(G);
    return (PyObject *)G;
}

static int traverse(PyObject *self, visitproc visit, void *arg) {
    AcGenerator *G = GENERATOR(self);
    Py_VISIT(G->function);
    Py_VISIT(G->finalizer);
    if (G->state == AC_FINISHED) return 0;
    Py_VISIT(G->delegate);
    Py_VISIT(G->empty_frame);
    Py_VISIT(G->handled.exc_value);
    for (int i = 0; i < G->slot_count; i++) Py_VISIT(ac_get(G->slots[i]));
    if (G->frame.frame) {
        Py_VISIT(G->frame.frame->frame_obj);
        Py_VISIT(G->frame.frame->f_locals);
    }
    return 0;
}

static PyObject *warn_never_awaited(AcGenerator *G) {
    if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "coroutine '%S' was never awaited", G->qualname) < 0) return NULL;
    Py_RETURN_NONE;
}

static void finalize(PyObject *self) {
    AcGenerator *G = GENERATOR(self);
    if (G->state == AC_FINISHED) return;
    PyObject *pending = ac_take_exception(), *result;
    if (G->finalizer && !G->closed) result = PyObject_CallOneArg(G->finalizer, self);
    else if (G->kind == AC_COROUTINE && G->state == AC_CREATED) result = warn_never_awaited(G);
    else result = close_method(self, NULL);
    if (!result) PyErr_WriteUnraisable(self);
    Py_XDECREF(result);
    ac_give_exception(pending);
}

static void deallocate(PyObject *self) {
    AcGenerator *G = GENERATOR(self);
    PyObject_GC_UnTrack(self);
    if (G->weak_references) PyObject_ClearWeakRefs(self);
    if (G->state != AC_FINISHED) {
        PyObject_GC_Track(self);
        if (PyObject_CallFinalizerFromDealloc(self) < 0) return; /* resurrected */
        PyObject_GC_UnTrack(self);
        if (G->state != AC_FINISHED) finish(G);
    }
    Py_XDECREF(G->function);
    Py_XDECREF(G->finalizer);
    Py_DECREF(G->code);
    Py_DECREF(G->name);
    Py_DECREF(G->qualname);
    size_t words = AC_SIZE(G);
    if (AC_KEEPS_DEAD && words < Py_ARRAY_LENGTH(dead_generators) && !dead_generators[words]) dead_generators[words] = G;
    else PyObject_GC_Del(self);
}

/* ---- yield from and await ---- */

int ac_generator_delegate(AcGenerator *G, PyObject *iterator, PyObject **out) {
    PySendResult status = PyIter_Send(iterator, Py_None, out);
    if (status == PYGEN_NEXT) {
        G->delegate = iterator;
        return 0;
    }
    Py_DECREF(iterator);
    return status == PYGEN_RETURN ? 1 : -1;
}

static int is_coroutine(PyObject *object) {
    return PyCoro_CheckExact(object) || Py_IS_TYPE(object, &types[AC_COROUTINE]);
}

static int is_iterable_coroutine(PyObject *object) {
    if (!PyGen_CheckExact(object)) return Py_IS_TYPE(object, &types[AC_ITERABLE_COROUTINE]);
    PyObject *code = PyObject_GetAttrString(object, "gi_code");
    int result = code && ((PyCodeObject *)code)->co_flags & CO_ITERABLE_COROUTINE;
    Py_XDECREF(code);
    PyErr_Clear();
    return result;
}

/* The directive iterable_coroutine gives a coroutine's code this flag too. */
static int allows_iteration(PyObject *coroutine) {
    return is_ours(coroutine) && ((PyCodeObject *)GENERATOR(coroutine)->code)->co_flags & CO_ITERABLE_COROUTINE;
}

PyObject *ac_generator_yield_from_iter(AcGenerator *G, PyObject *iterable) {
    if (!is_coroutine(iterable)) return PyObject_GetIter(iterable);
    if (G->kind != AC_GENERATOR || allows_iteration(iterable)) return Py_NewRef(iterable);
    return PyErr_Format(PyExc_TypeError, "cannot 'yield from' a coroutine object in a non-coroutine generator");
}

static PyObject *refuse_second_await(void) {
    return PyErr_Format(PyExc_RuntimeError, "coroutine is being awaited already");
}

static PyObject *unless_awaited(PyObject *coroutine) {
    static PyObject *cr_await;
    if (is_ours(coroutine)) return is_delegating(GENERATOR(coroutine)) ? refuse_second_await() : Py_NewRef(coroutine);
    if (!cr_await && !(cr_await = PyUnicode_InternFromString("cr_await"))) return NULL;
    PyObject *awaited = PyObject_GetAttr(coroutine, cr_await);
    if (!awaited) return NULL;
    int is_free = awaited == Py_None;
    Py_DECREF(awaited);
    return is_free ? Py_NewRef(coroutine) : refuse_second_await();
}

#define ASYNC_SLOT(object, slot) (Py_TYPE(object)->tp_as_async ? Py_TYPE(object)->tp_as_async->slot : NULL)

PyObject *ac_generator_awaitable(PyObject *object, int where) {
    static const char *const complaints[] = {
        AC_NOT_AWAITABLE,
        "'async with' received an object from __aenter__ that does not implement __await__: %.100s",
        "'async with' received an object from __aexit__ that does not implement __await__: %.100s",
    };
    if (is_coroutine(object)) return unless_awaited(object);
    if (is_iterable_coroutine(object)) return Py_NewRef(object);
    unaryfunc await = ASYNC_SLOT(object, am_await);
    if (!await) return PyErr_Format(PyExc_TypeError, complaints[where], Py_TYPE(object)->tp_name);
    PyObject *iterator = await(object);
    if (!iterator) return NULL;
    if (is_coroutine(iterator) || is_iterable_coroutine(iterator))
        PyErr_Format(PyExc_TypeError, AC_AWAIT_GAVE_COROUTINE(object));
    else if (!PyIter_Check(iterator))
        PyErr_Format(PyExc_TypeError, AC_AWAIT_GAVE_NO_ITERATOR(object, iterator));
    else
        return iterator;
    Py_DECREF(iterator);
    return NULL;
}

PyObject *ac_generator_aiter(PyObject *iterable) {
    unaryfunc aiter = ASYNC_SLOT(iterable, am_aiter);
    if (!aiter)
        return PyErr_Format(PyExc_TypeError, "'async for' requires an object with __aiter__ method, got %.100s",
                            Py_TYPE(iterable)->tp_name);
    PyObject *iterator = aiter(iterable);
    if (iterator && !ASYNC_SLOT(iterator, am_anext)) {
        PyErr_Format(PyExc_TypeError,
                     "'async for' received an object from __aiter__ that does not implement __anext__: %.100s",
                     Py_TYPE(iterator)->tp_name);
        Py_CLEAR(iterator);
    }
    return iterator;
}

PyObject *ac_generator_anext(PyObject *iterator) {
    unaryfunc anext = ASYNC_SLOT(iterator, am_anext);
    if (!anext)
        return PyErr_Format(PyExc_TypeError, "'async for' requires an iterator with __anext__ method, got %.100s",
                            Py_TYPE(iterator)->tp_name);
    PyObject *step = anext(iterator);
    if (!step || is_coroutine(step) || is_ours(iterator)) return step;
    PyObject *awaitable = ac_generator_awaitable(step, 0);
    if (!awaitable)
        ac_error_replace(PyExc_TypeError, "'async for' received an invalid object from __anext__: %.100s",
                         Py_TYPE(step)->tp_name);
    Py_DECREF(step);
    return awaitable;
}

/* The rest of this part, which needs the static functions above. */
#include "generator_steps.h"
#include "generator_types.h"
