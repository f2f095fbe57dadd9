/* Included by generator.c. A step is the awaitable that __await__, asend, athrow or aclose returns: it drives its
 * generator, passing on what an `await` yields, until a result is ready. */

typedef enum { AWAIT, ASEND, ATHROW, ACLOSE } StepKind;

typedef struct {
    PyObject_HEAD
    AcGenerator *generator;
    PyObject *argument; /* the value to send, or the tuple of arguments to throw */
    StepKind kind;
    AcGeneratorState state;
} Step;

#define STEP(object) ((Step *)(object))

static PyTypeObject step_types[ACLOSE + 1];

static PyObject *new_step(PyObject *generator, StepKind kind, PyObject *argument) {
    Step *step = PyObject_GC_New(Step, &step_types[kind]);
    if (!step) return NULL;
    step->generator = GENERATOR(Py_NewRef(generator));
    step->argument = Py_XNewRef(argument);
    step->kind = kind;
    step->state = AC_CREATED;
    PyObject_GC_Track(step);
    return (PyObject *)step;
}

/* An event loop learns of an async generator when it is first used. */
static PyObject *new_async_step(PyObject *generator, StepKind kind, PyObject *argument) {
    AcGenerator *G = GENERATOR(generator);
    if (!G->hooks_called) {
        PyThreadState *ts = ac_thread_state();
        G->hooks_called = 1;
        G->finalizer = Py_XNewRef(ts->async_gen_finalizer);
        if (ts->async_gen_firstiter) {
            PyObject *hook = Py_NewRef(ts->async_gen_firstiter), *result = PyObject_CallOneArg(hook, generator);
            Py_DECREF(hook);
            if (!result) return NULL;
            Py_DECREF(result);
        }
    }
    return new_step(generator, kind, argument);
}

/* 0 if the step may drive its generator now. */
static int check_step(Step *step) {
    static const char *const prefixes[] = {[ASEND] = "anext", [ATHROW] = "athrow", [ACLOSE] = "aclose"};
    if (step->state == AC_FINISHED)
        return fail(PyExc_RuntimeError, "cannot reuse already awaited %s",
                    step->kind == ASEND ? "__anext__()/asend()" : "aclose()/athrow()");
    if (step->state == AC_CREATED && step->generator->running_async) {
        step->state = AC_FINISHED;
        return fail(PyExc_RuntimeError, "%s(): asynchronous generator is already running", prefixes[step->kind]);
    }
    return 0;
}

static void start_step(Step *step) {
    step->state = AC_RUNNING;
    step->generator->running_async = 1;
}

/* Turns what the async generator did into what its step does: the generator's own `yield` is the step's result. */
static PySendResult translate(Step *step, PySendResult status, PyObject **out) {
    AcGenerator *G = step->generator;
    if (status == PYGEN_NEXT && G->delegate) return PYGEN_NEXT;
    step->state = AC_FINISHED;
    G->running_async = 0;
    if (status == PYGEN_NEXT && step->kind != ACLOSE) return PYGEN_RETURN;
    Py_CLEAR(*out);
    if (status == PYGEN_NEXT) return fail(PyExc_RuntimeError, "async generator ignored GeneratorExit", NULL);
    if (status == PYGEN_RETURN) PyErr_SetNone(PyExc_StopAsyncIteration);
    if (!PyErr_ExceptionMatches(PyExc_StopAsyncIteration) && !PyErr_ExceptionMatches(PyExc_GeneratorExit))
        return PYGEN_ERROR;
    G->closed = 1;
    if (step->kind != ACLOSE) return PYGEN_ERROR;
    PyErr_Clear();
    *out = Py_NewRef(Py_None);
    return PYGEN_RETURN;
}

static PySendResult begin_throwing(Step *step, PyObject *sent, PyObject **out) {
    AcGenerator *G = step->generator;
    if (G->closed) {
        step->state = AC_FINISHED;
        PyErr_SetNone(PyExc_StopAsyncIteration);
        return PYGEN_ERROR;
    }
    if (sent != Py_None) return fail(PyExc_RuntimeError, "can't send non-None value to a just-started coroutine", NULL);
    start_step(step);
    if (step->kind == ACLOSE) {
        G->closed = 1;
        return translate(step, throw_in(G, &PyExc_GeneratorExit, 1, 1, out), out);
    }
    PyObject *args = step->argument;
    return translate(step, throw_in(G, &PyTuple_GET_ITEM(args, 0), PyTuple_GET_SIZE(args), 1, out), out);
}

static PySendResult step_send(PyObject *self, PyObject *sent, PyObject **out) {
    Step *step = STEP(self);
    AcGenerator *G = step->generator;
    *out = NULL;
    if (step->kind == AWAIT) return resume(G, sent, out);
    if (step->kind != ASEND && step->state != AC_FINISHED && G->state == AC_FINISHED) {
        step->state = AC_FINISHED;
        *out = Py_NewRef(Py_None);
        return PYGEN_RETURN;
    }
    if (check_step(step) < 0) return PYGEN_ERROR;
    if (step->state == AC_CREATED && step->kind != ASEND) return begin_throwing(step, sent, out);
    if (step->state == AC_CREATED && sent == Py_None) sent = step->argument;
    start_step(step);
    return translate(step, resume(G, sent, out), out);
}

static PyObject *step_send_method(PyObject *self, PyObject *sent) {
    PyObject *value;
    PySendResult status = step_send(self, sent, &value);
    return yielded(status, value);
}

static PyObject *step_next(PyObject *self) { return step_send_method(self, Py_None); }

static PyObject *step_throw_method(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    Step *step = STEP(self);
    if (step->kind == AWAIT) return throw_method((PyObject *)step->generator, args, count);
    if (check_step(step) < 0 || check_throw_count("throw", count) < 0) return NULL;
    start_step(step);
    PyObject *value;
    PySendResult status = translate(step, throw_in(step->generator, args, count, 0, &value), &value);
    return yielded(status, value);
}

static PyObject *step_close_method(PyObject *self, PyObject *unused) {
    Step *step = STEP(self);
    if (step->kind == AWAIT) return close_method((PyObject *)step->generator, NULL);
    if (!AC_ASEND_CLOSE_THROWS) step->state = AC_FINISHED;
    if (step->state == AC_FINISHED) Py_RETURN_NONE;
    PyObject *value = step_throw_method(self, &PyExc_GeneratorExit, 1);
    if (value) {
        Py_DECREF(value);
        return PyErr_Format(PyExc_RuntimeError, "coroutine ignored GeneratorExit");
    }
    if (!PyErr_ExceptionMatches(PyExc_StopIteration) && !PyErr_ExceptionMatches(PyExc_StopAsyncIteration) &&
        !PyErr_ExceptionMatches(PyExc_GeneratorExit))
        return NULL;
    PyErr_Clear();
    Py_RETURN_NONE;
}

/* Bytecode that awaits our coroutine holds its step instead, so tools that follow cr_await must see through that. */
static PyObject *await_step_attribute(PyObject *self, PyObject *name) {
    PyObject *value = PyObject_GenericGetAttr(self, name);
    if (value || !PyErr_ExceptionMatches(PyExc_AttributeError)) return value;
    PyErr_Clear();
    return PyObject_GetAttr((PyObject *)STEP(self)->generator, name);
}

static int step_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(STEP(self)->generator);
    Py_VISIT(STEP(self)->argument);
    return 0;
}

static void warn_step_never_awaited(Step *step) {
    static const char *const methods[] = {[ASEND] = "asend", [ATHROW] = "athrow", [ACLOSE] = "aclose"};
    PyObject *pending = ac_take_exception();
    if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "coroutine method '%s' of %R was never awaited", methods[step->kind],
                         step->generator->qualname) < 0)
        PyErr_WriteUnraisable((PyObject *)step->generator);
    ac_give_exception(pending);
}

static void step_deallocate(PyObject *self) {
    Step *step = STEP(self);
    PyObject_GC_UnTrack(self);
    if (AC_ASEND_WARNS_UNAWAITED && step->kind != AWAIT && step->state == AC_CREATED) warn_step_never_awaited(step);
    Py_DECREF(step->generator);
    Py_XDECREF(step->argument);
    PyObject_GC_Del(self);
}

/* ---- What makes steps ---- */

static PyObject *await_method(PyObject *self, PyObject *unused) { return new_step(self, AWAIT, NULL); }

static PyObject *await_slot(PyObject *self) {
    int is_taken = GENERATOR(self)->kind == AC_COROUTINE && is_delegating(GENERATOR(self));
    return is_taken ? refuse_second_await() : await_method(self, NULL);
}

static PyObject *asend_method(PyObject *self, PyObject *sent) { return new_async_step(self, ASEND, sent); }

static PyObject *anext_slot(PyObject *self) { return asend_method(self, Py_None); }

static PyObject *athrow_method(PyObject *self, PyObject *args) {
    return check_throw_count("athrow", PyTuple_GET_SIZE(args)) < 0 ? NULL : new_async_step(self, ATHROW, args);
}

static PyObject *aclose_method(PyObject *self, PyObject *unused) { return new_async_step(self, ACLOSE, NULL); }
