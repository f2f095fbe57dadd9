/* Included by generator.c. The types, which copy the names and attributes of the running interpreter's own. */

static PyTypeObject *const real_types[] = {&PyGen_Type, &PyGen_Type, &PyCoro_Type, &PyAsyncGen_Type};

static PyObject *get_class(PyObject *self, void *unused) { return Py_NewRef(real_types[(int)GENERATOR(self)->kind]); }

static PyObject **field_at(PyObject *self, void *offset) { return (PyObject **)((char *)self + (size_t)offset); }

static PyObject *get_field(PyObject *self, void *offset) { return Py_NewRef(*field_at(self, offset)); }

static int set_name(PyObject *self, PyObject *name, void *offset) {
    if (!name || !PyUnicode_Check(name))
        return fail(PyExc_TypeError, "%s must be set to a string object",
                    (size_t)offset == offsetof(AcGenerator, name) ? "__name__" : "__qualname__");
    Py_SETREF(*field_at(self, offset), Py_NewRef(name));
    return 0;
}

static PyObject *is_in_state(PyObject *self, void *state) {
    return PyBool_FromLong(GENERATOR(self)->state == (intptr_t)state);
}

static PyObject *get_running_async(PyObject *self, void *unused) {
    return PyBool_FromLong(GENERATOR(self)->running_async);
}

static PyObject *get_state(PyObject *self, void *prefix) {
    static const char *const names[] = {"CREATED", "SUSPENDED", "RUNNING", "CLOSED"};
    return PyUnicode_FromFormat("%s_%s", prefix, names[(int)GENERATOR(self)->state]);
}

static PyObject *get_delegate(PyObject *self, void *unused) {
    return Py_NewRef(is_delegating(GENERATOR(self)) ? GENERATOR(self)->delegate : Py_None);
}

static PyObject *get_origin(PyObject *self, void *unused) { Py_RETURN_NONE; }

static PyObject *get_frame(PyObject *self, void *unused) {
    AcGenerator *G = GENERATOR(self);
    PyThreadState *ts = ac_thread_state();
    if (G->state == AC_FINISHED) Py_RETURN_NONE;
    if (!G->frame.frame) {
        PyObject *globals = ((PyFunctionObject *)G->function)->func_globals;
        if (!G->empty_frame) G->empty_frame = (PyObject *)PyFrame_New(ts, (PyCodeObject *)G->code, globals, NULL);
        return Py_XNewRef(G->empty_frame);
    }

    /* CPython makes a frame object only for the current frame. */
    ac_frame_show(&G->frame);
    _PyInterpreterFrame *current = AC_CURRENT_FRAME(ts);
    int was_collecting = PyGC_Disable(); /* finalisers must not run on this false stack */
    AC_CURRENT_FRAME(ts) = G->frame.frame;
    PyFrameObject *object = PyThreadState_GetFrame(ts);
    AC_CURRENT_FRAME(ts) = current;
    if (was_collecting) PyGC_Enable();
    return object ? (PyObject *)object : PyErr_NoMemory();
}

static PyObject *represent(PyObject *self) {
    return PyUnicode_FromFormat("<%s object %S at %p>", Py_TYPE(self)->tp_name, GENERATOR(self)->qualname, self);
}

/* Bytecode asks for an iterator when a `types.coroutine` generator says `yield from` of our coroutine. */
static PyObject *iterate_coroutine(PyObject *self) {
    _PyInterpreterFrame *caller = AC_CURRENT_FRAME(ac_thread_state());
    PyObject *code = caller ? ac_get(AC_FRAME_CODE(caller)) : NULL;
    if (allows_iteration(self) ||
        (code && PyCode_Check(code) && ((PyCodeObject *)code)->co_flags & CO_ITERABLE_COROUTINE))
        return await_method(self, NULL);
    return PyErr_Format(PyExc_TypeError, "'coroutine' object is not iterable");
}

#define FIELD(name) (void *)offsetof(AcGenerator, name)
#define COMMON_ATTRIBUTES(prefix, state_prefix) \
    {"__class__", get_class}, \
    {"__name__", get_field, set_name, NULL, FIELD(name)}, \
    {"__qualname__", get_field, set_name, NULL, FIELD(qualname)}, \
    {prefix "_code", get_field, NULL, NULL, FIELD(code)}, \
    {prefix "_frame", get_frame}, \
    {prefix "_suspended", is_in_state, NULL, NULL, (void *)AC_SUSPENDED}, \
    {prefix "_state", get_state, NULL, NULL, state_prefix}
#define DRIVING_METHODS(prefix) \
    {"send", prefix##send_method, METH_O}, \
    {"throw", (PyCFunction)(void *)prefix##throw_method, METH_FASTCALL}, \
    {"close", prefix##close_method, METH_NOARGS}

static PyGetSetDef generator_attributes[] = {
    COMMON_ATTRIBUTES("gi", "GEN"),
    {"gi_running", is_in_state, NULL, NULL, (void *)AC_RUNNING},
    {"gi_yieldfrom", get_delegate},
    {NULL},
};
static PyGetSetDef coroutine_attributes[] = {
    COMMON_ATTRIBUTES("cr", "CORO"),
    {"cr_running", is_in_state, NULL, NULL, (void *)AC_RUNNING},
    {"cr_await", get_delegate},
    {"cr_origin", get_origin},
    {NULL},
};
static PyGetSetDef async_generator_attributes[] = {
    COMMON_ATTRIBUTES("ag", "AGEN"),
    {"ag_running", get_running_async},
    {"ag_await", get_delegate},
    {NULL},
};

static PyMethodDef generator_methods[] = {DRIVING_METHODS(), {NULL}};
static PyMethodDef coroutine_methods[] = {DRIVING_METHODS(), {"__await__", await_method, METH_NOARGS}, {NULL}};
static PyMethodDef step_methods[] = {DRIVING_METHODS(step_), {NULL}};
static PyMethodDef async_generator_methods[] = {
    {"asend", asend_method, METH_O},
    {"athrow", athrow_method, METH_VARARGS},
    {"aclose", aclose_method, METH_NOARGS},
    {NULL},
};

#define SEALED (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION)
#define GENERATOR_TYPE(name, attributes, methods, ...) { \
    PyVarObject_HEAD_INIT(NULL, 0) \
    .tp_name = name, .tp_basicsize = sizeof(AcGenerator), .tp_itemsize = sizeof(AcSlot), .tp_flags = SEALED, \
    .tp_dealloc = deallocate, .tp_finalize = finalize, .tp_traverse = traverse, .tp_repr = represent, \
    .tp_weaklistoffset = offsetof(AcGenerator, weak_references), .tp_getset = attributes, .tp_methods = methods, \
    __VA_ARGS__}
#define STEP_TYPE(name, ...) { \
    PyVarObject_HEAD_INIT(NULL, 0) \
    .tp_name = name, .tp_basicsize = sizeof(Step), .tp_flags = SEALED, .tp_dealloc = step_deallocate, \
    .tp_traverse = step_traverse, .tp_iter = PyObject_SelfIter, .tp_iternext = step_next, .tp_methods = step_methods, \
    __VA_ARGS__}
#define SENDS .tp_as_async = &(PyAsyncMethods){.am_send = (sendfunc)resume}
#define ITERATES .tp_iter = PyObject_SelfIter, .tp_iternext = next
#define ITERATES_ASYNC .tp_as_async = &(PyAsyncMethods){.am_aiter = PyObject_SelfIter, .am_anext = anext_slot}
#define AWAITS_ITSELF .tp_as_async = &(PyAsyncMethods){.am_await = PyObject_SelfIter, .am_send = step_send}

static PyTypeObject types[] = {
    [AC_GENERATOR] = GENERATOR_TYPE("generator", generator_attributes, generator_methods, SENDS, ITERATES),
    [AC_ITERABLE_COROUTINE] = GENERATOR_TYPE("generator", generator_attributes, generator_methods, SENDS, ITERATES),
    [AC_COROUTINE] = GENERATOR_TYPE("coroutine", coroutine_attributes, coroutine_methods, SENDS),
    [AC_ASYNC_GENERATOR] = GENERATOR_TYPE("async_generator", async_generator_attributes, async_generator_methods,
                                          ITERATES_ASYNC),
};

static PyTypeObject step_types[] = {
    [AWAIT] = STEP_TYPE("coroutine_wrapper", .tp_getattro = await_step_attribute,
                        .tp_as_async = &(PyAsyncMethods){.am_send = step_send}),
    [ASEND] = STEP_TYPE("async_generator_asend", AWAITS_ITSELF),
    [ATHROW] = STEP_TYPE("async_generator_athrow", AWAITS_ITSELF),
    [ACLOSE] = STEP_TYPE("async_generator_athrow", AWAITS_ITSELF),
};

static void drop_attributes_absent_from(PyTypeObject *real, PyGetSetDef *attributes) {
    PyGetSetDef *kept = attributes;
    for (; attributes->name; attributes++)
        if (PyObject_HasAttrString((PyObject *)real, attributes->name)) *kept++ = *attributes;
    kept->name = NULL;
}

__attribute__((constructor)) AC_COLD static void set_up(void) {
    int status = 0;
    for (int kind = 0; kind <= AC_ASYNC_GENERATOR; kind++) {
        drop_attributes_absent_from(real_types[kind], types[kind].tp_getset);
        status |= PyType_Ready(&types[kind]);
        status |= ac_function_pass_for(&types[kind], real_types[kind]);
    }
    for (int kind = 0; kind <= ACLOSE; kind++) status |= PyType_Ready(&step_types[kind]);
    if (status < 0) Py_FatalError("autoc cannot set up its generator types");

    /* The interpreter knows its own types by address and needs these slots to use ours. Filled late, they get no
     * special methods, so `collections.abc` does not see them. */
    types[AC_ITERABLE_COROUTINE].tp_as_async->am_await = await_slot;
    types[AC_COROUTINE].tp_as_async->am_await = await_slot;
    types[AC_COROUTINE].tp_iter = iterate_coroutine;
}
