/* The life of a native Python function: attached to its function object, entered, shown, polled and left.
 * Whatever is unusual about a call is left to the function's bytecode, which is always there. */
#include "autoc.h"
#include "matching.h"

uintptr_t ac_frame_quiet_version;

/* ---- The eval breaker ---- */

/* For interpreters that do not export their handler: the start of any function runs it. */
static int serve_breaker_by_calling(PyThreadState *ts) {
    static PyObject *empty_function;
    if (Py_MakePendingCalls() < 0) return -1; /* first, so that signal handlers are given the real frame */
    if (!AC_BREAKER_IS_DUE(ts)) return 0;
    if (!empty_function) {
        PyObject *globals = PyDict_New();
        if (globals) empty_function = PyRun_String("lambda: None", Py_eval_input, globals, globals);
        Py_XDECREF(globals);
        if (!empty_function) return -1;
    }
    PyThreadState_EnterTracing(ts);
    AC_RECURSION_REMAINING(ts)++;
    PyObject *result = PyObject_CallNoArgs(empty_function);
    AC_RECURSION_REMAINING(ts)--;
    PyThreadState_LeaveTracing(ts);
    if (result) {
        Py_DECREF(result);
        return 0;
    }
    PyObject *exception = ac_error_fetch();
    PyObject **traceback = &((PyBaseExceptionObject *)exception)->traceback;
    if (*traceback) Py_SETREF(*traceback, Py_XNewRef(((PyTracebackObject *)*traceback)->tb_next));
    ac_error_restore(exception);
    return -1;
}

static int serve_breaker(PyThreadState *ts) { return AC_SERVE_BREAKER(ts, serve_breaker_by_calling); }

int ac_frame_poll(AcFrame *F) {
    ac_frame_show(F);
    return serve_breaker(F->ts);
}

/* ---- Showing a frame ---- */

void ac_frame_show(AcFrame *F) {
    if (F->numbers && ac_number_sync(ac_variables(F), F->numbers, F->code->layout) < 0) PyErr_Clear();
}

static int may_interpret(PyObject *callable) {
    if (PyMethod_Check(callable)) callable = PyMethod_GET_FUNCTION(callable);
    else if (PyType_Check(callable)) {
        if (PyType_HasFeature((PyTypeObject *)callable, Py_TPFLAGS_IMMUTABLETYPE)) return 0;
        if (!(callable = ac_call_initializer(callable))) return 1;
    }
    if (ac_is_function(callable)) return ((PyFunctionObject *)callable)->vectorcall == ac_function_interpreter;
    return !PyCFunction_Check(callable) && !Py_IS_TYPE(callable, &PyMethodDescr_Type);
}

void ac_frame_show_to(AcFrame *F, PyObject *callable) {
    if (may_interpret(callable)) ac_frame_show(F);
}

/* Where the pending exception's traceback is. */
AC_INLINE PyObject **pending_traceback(PyThreadState *ts) {
#if AC_SINCE(12)
    return &((PyBaseExceptionObject *)ts->current_exception)->traceback;
#else
    return &ts->curexc_traceback;
#endif
}

/* Older releases do not work out an entry's line when it is first asked for. */
#define FINDS_LINES_LAZILY (PY_VERSION_HEX >= (AC_SINCE(12) ? 0x030C0100 : 0x030B0700))

void ac_frame_traceback(AcFrame *F) {
    PyThreadState *ts = ac_thread_state();
    if (ac_unlikely(!AC_PENDING_EXCEPTION(ts))) ac_error_restore(ac_error_fetch());
    if (F->numbers) ac_number_sync(ac_variables(F), F->numbers, F->code->layout);
    PyFrameObject *object = (PyFrameObject *)Py_XNewRef(F->frame->frame_obj);
    if (!object) object = PyThreadState_GetFrame(ts);
    PyTracebackObject *entry = object ? PyObject_GC_New(PyTracebackObject, &PyTraceBack_Type) : NULL;
    if (ac_unlikely(!entry)) {
        Py_XDECREF(object);
        PyErr_NoMemory();
        return;
    }
    PyObject **traceback = pending_traceback(ts);
    entry->tb_next = (PyTracebackObject *)(*traceback == Py_None ? NULL : *traceback);
    entry->tb_frame = object;
    entry->tb_lasti = (int)(AC_FRAME_UNIT(F->frame) - F->units) * 2;
    entry->tb_lineno = FINDS_LINES_LAZILY ? -1 : PyCode_Addr2Line(F->code->object, entry->tb_lasti);
    *traceback = ac_tracked((PyObject *)entry);
}

/* ---- Chunks of the data stack, kept as CPython keeps them ---- */

enum { CHUNK_SIZE = 16 << 10 };

static _PyStackChunk *spare_chunk; /* so that calls at the edge of a chunk do not each map and unmap memory */

static void use_chunk(PyThreadState *ts, _PyStackChunk *chunk) {
    ts->datastack_chunk = chunk;
    ts->datastack_top = chunk->data + chunk->top;
    ts->datastack_limit = (PyObject **)((char *)chunk + chunk->size);
}

AC_COLD static int push_chunk(PyThreadState *ts, int slot_count) {
    size_t size = CHUNK_SIZE;
    while (size < 2 * (AC_FRAME_HEAD_WORDS + slot_count) * sizeof(PyObject *)) size *= 2;
    _PyStackChunk *chunk = spare_chunk, *previous = ts->datastack_chunk;
    if (chunk && chunk->size >= size) {
        spare_chunk = NULL;
    } else {
        PyObjectArenaAllocator arenas;
        PyObject_GetArenaAllocator(&arenas);
        if (!(chunk = arenas.alloc(arenas.ctx, size))) return -1;
        chunk->size = size;
    }
    if (previous) previous->top = ts->datastack_top - previous->data;
    chunk->previous = previous;
    chunk->top = !previous; /* a chunk goes with the frame at its very start, and a thread's first one must stay */
    use_chunk(ts, chunk);
    return 0;
}

AC_COLD static void pop_chunk(PyThreadState *ts) {
    _PyStackChunk *unwanted = spare_chunk;
    spare_chunk = ts->datastack_chunk;
    use_chunk(ts, spare_chunk->previous);
    if (unwanted) {
        PyObjectArenaAllocator arenas;
        PyObject_GetArenaAllocator(&arenas);
        arenas.free(arenas.ctx, unwanted, unwanted->size);
    }
}

/* ---- Frame evaluators ---- */

static void attach_as(PyObject *function, PyTypeObject *type, vectorcallfunc entry) {
    Py_SET_TYPE(function, &PyFunction_Type);
    ac_set_vectorcall((PyFunctionObject *)function, entry);
    Py_SET_TYPE(function, type);
}

/* torch.compile reads defaults and closures with C functions that refuse the subtype, which on 3.11 every function has.
 * So once an evaluator has been seen, functions that have those do without it. Calls from bytecode then run bytecode. */
static int has_seen_evaluator;

AC_INLINE PyTypeObject *bearable_type(PyObject *function, PyTypeObject *wanted) {
    PyFunctionObject *fields = (PyFunctionObject *)function;
    return AC_INLINES_EVERY_CALL && ac_unlikely(has_seen_evaluator) &&
                   (fields->func_defaults || fields->func_kwdefaults || fields->func_closure)
               ? &PyFunction_Type : wanted;
}

AC_COLD static int meet_evaluator(void) {
    PyObject *gc = PyImport_ImportModule("gc"), *objects = gc ? PyObject_CallMethod(gc, "get_objects", NULL) : NULL;
    Py_XDECREF(gc);
    if (!objects) return -1;
    has_seen_evaluator = 1;
    for (Py_ssize_t i = 0; i < PyList_Size(objects); i++) {
        PyFunctionObject *found = (PyFunctionObject *)AC_LIST_ITEMS(objects)[i];
        if (Py_IS_TYPE(found, &ac_function_type) && ac_function_is_registered(found->func_code) == 1)
            attach_as((PyObject *)found, bearable_type((PyObject *)found, &ac_function_type), found->vectorcall);
    }
    Py_DECREF(objects);
    return PyErr_Occurred() ? -1 : 0;
}

/* ---- Entering ---- */

static int is_too_deep_for_c(PyThreadState *ts) { return ac_poll_stack_is_low() || !AC_HAS_C_RECURSION_LEFT(ts); }

int ac_frame_admit(const AcCode *code, PyObject *function) {
    PyThreadState *ts = ac_thread_state();
    if (AC_BREAKER_IS_DUE(ts) && serve_breaker(ts) < 0) return 0;
    if (AC_INLINES_EVERY_CALL && *ac_poll_view.evaluator && !has_seen_evaluator && meet_evaluator() < 0) return 0;
    if (PyFunction_GET_CODE(function) != (PyObject *)code->object || ac_poll_is_watched(ts, code->object)) return 0;
    ac_frame_quiet_version = AC_MONITORING_VERSION(ts);
    return AC_RECURSION_REMAINING(ts) > 0 && !is_too_deep_for_c(ts);
}

static int named_count(PyCodeObject *code) { return code->co_argcount + code->co_kwonlyargcount; }

static int parameter_count(PyCodeObject *code) {
    return named_count(code) + !!(code->co_flags & CO_VARARGS) + !!(code->co_flags & CO_VARKEYWORDS);
}

static int is_simple_call(const AcCode *code, size_t nargsf, PyObject *kwnames) {
    return !kwnames && PyVectorcall_NARGS(nargsf) == code->simple_count;
}

/* `values` is what ac_match_arguments gives: the variadic ones at its end are stolen. */
AC_INLINE void store_arguments(AcFrame *F, PyObject *function, PyObject *const *values) {
    PyCodeObject *object = F->code->object;
    AcSlot *slots = ac_variables(F);
    int named = named_count(object);
    ac_fill_slots(slots, function, values, named, object->co_nlocalsplus, object->co_nfreevars, F->code->extra);
    if (F->code->simple_count < 0)
        for (int i = named, count = parameter_count(object); i < count; i++) ac_put(&slots[i], values[i]);
}

int ac_frame_fill(AcFrame *F, PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    PyObject *values[named_count(F->code->object) + 2];
    int is_simple = is_simple_call(F->code, nargsf, kwnames);
    if (!is_simple && ac_match_arguments(function, args, nargsf, kwnames, values) < 0) return -1;
    store_arguments(F, function, is_simple ? args : values);
    return 0;
}

/* Makes a frame that starts a chunk leave by the slow path, which pops the chunk, by giving it a frame object. */
AC_COLD static AcSlot *mark_chunk_start(AcFrame *F) {
    PyFrameObject *object = PyThreadState_GetFrame(F->ts);
    if (!object) {
        ac_frame_leave(F);
        return NULL;
    }
    Py_DECREF(object);
    return ac_variables(F);
}

AC_INLINE AcSlot *push(AcFrame *F, const AcCode *code, AcNumber *numbers, PyObject *function, PyObject *const *values) {
    PyThreadState *ts = ac_thread_state();
    PyCodeObject *object = code->object;
    int slot_count = object->co_nlocalsplus + code->extra, has_room = ac_has_room(ts, slot_count);
    if (!has_room && push_chunk(ts, slot_count) < 0) {
        for (int i = named_count(object); i < parameter_count(object); i++) Py_DECREF(values[i]);
        return NULL;
    }
    AcSlot *slots = ac_push_frame(F, ts, code, NULL, function, object->co_nlocalsplus, code->extra);
    store_arguments(F, function, values);
    if (!has_room) slots = mark_chunk_start(F);
    F->numbers = numbers; /* only now: they may not be initialised yet */
    return slots;
}

AcSlot *ac_frame_push(AcFrame *F, const AcCode *code, AcNumber *numbers, PyObject *function, PyObject *const *values) {
    return push(F, code, numbers, function, values);
}

AC_NOINLINE static AcSlot *match_and_push(AcFrame *F, const AcCode *code, AcNumber *numbers, PyObject *function,
                                          PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    PyObject *values[named_count(code->object) + 2];
    if (ac_match_arguments(function, args, nargsf, kwnames, values) < 0) return NULL;
    return ac_frame_push(F, code, numbers, function, values);
}

AcSlot *ac_frame_enter(AcFrame *F, const AcCode *code, AcNumber *numbers, PyObject *function, PyObject *const *args,
                       size_t nargsf, PyObject *kwnames) {
    if (!ac_is_clear_to_run(ac_thread_state(), code, function) && !ac_frame_admit(code, function)) return NULL;
    if (is_simple_call(code, nargsf, kwnames)) return push(F, code, numbers, function, args);
    return match_and_push(F, code, numbers, function, args, nargsf, kwnames);
}

PyObject *ac_frame_interpret(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    if (PyErr_Occurred()) return NULL;
    PyFunctionObject *fields = (PyFunctionObject *)function;
    vectorcallfunc entry = fields->vectorcall;
    if (entry == ac_function_interpreter || !is_too_deep_for_c(ac_thread_state()))
        return ac_function_interpreter(function, args, nargsf, kwnames);

    /* While the function is detached, the interpreter recurses into it without using the C stack. */
    PyTypeObject *type = Py_TYPE(function);
    PyObject *code = Py_NewRef(fields->func_code);
    attach_as(function, &PyFunction_Type, ac_function_interpreter);
    PyObject *result = ac_function_interpreter(function, args, nargsf, kwnames);
    if (fields->vectorcall == ac_function_interpreter && fields->func_code == code) attach_as(function, type, entry);
    Py_DECREF(code);
    return result;
}

/* ---- Leaving ---- */

/* Moves the frame into its frame object, which someone still holds. */
static void hand_over(AcFrame *F, PyFrameObject *object) {
    _PyInterpreterFrame *frame = F->frame, *copy = (_PyInterpreterFrame *)object->_f_frame_data;
    int count = F->code->object->co_nlocalsplus;
    PyThreadState *ts = ac_thread_state(); /* a generator may never have run, or in another thread */
    int was_failing = AC_PENDING_EXCEPTION(ts) != NULL; /* only a lack of memory can change that */
    if (F->numbers) ac_number_sync(ac_variables(F), F->numbers, F->code->layout);
    if (!object->f_back) object->f_back = PyFrame_GetBack(object);
    if (ac_unlikely(!was_failing && AC_PENDING_EXCEPTION(ts))) PyErr_Clear();

    frame->frame_obj = NULL;
    memcpy(copy, frame, offsetof(_PyInterpreterFrame, localsplus));
    copy->previous = NULL;
    AC_FRAME_CODE(copy) = AC_SLOT_FOR_CPYTHON(Py_NewRef(F->code->object));
    AC_FRAME_FUNCTION(copy) = (AcSlot)Py_NewRef(ac_get(AC_FRAME_FUNCTION(frame)));
    ac_set_frame_extent(copy, count, FRAME_OWNED_BY_FRAME_OBJECT);
    for (int i = 0; i < count; i++) {
        PyObject *value = ac_take(&ac_variables(F)[i]);
        ((AcSlot *)copy->localsplus)[i] = AC_SLOT_FOR_CPYTHON(value);
    }
    frame->f_locals = NULL;
    object->f_frame = copy;
    if (!ac_links((PyObject *)object)->next) ac_tracked((PyObject *)object);
}

AC_NOINLINE static void end_exposure(AcFrame *F) {
    PyFrameObject *object = F->frame->frame_obj;
    if (object && Py_REFCNT(object) > 1) hand_over(F, object);
    F->frame->frame_obj = NULL;
    Py_XDECREF(object);
    Py_CLEAR(F->frame->f_locals);
}

AC_INLINE void clear(AcFrame *F) {
    AcSlot *slots = ac_variables(F);
    int count = F->code->object->co_nlocalsplus;
    if (ac_unlikely(AC_FRAME_IS_EXPOSED(F->frame))) end_exposure(F);
    for (int i = count, end = count + F->code->extra; i < end; i++) ac_drop_slot(slots[i]);
    for (int i = 0; i < count; i++) ac_drop_slot(slots[i]);
}

void ac_frame_clear(AcFrame *F) { clear(F); }

void ac_frame_leave(AcFrame *F) {
    PyThreadState *ts = F->ts;
    PyObject **base = (PyObject **)F->frame;
    ac_unlink_frame(ts, F->frame);
    AC_RECURSION_REMAINING(ts)++;
    clear(F);
    if (ac_unlikely(base == ts->datastack_chunk->data)) pop_chunk(ts);
    else ts->datastack_top = base;
}

/* ---- Attaching ---- */

PyObject *ac_frame_function(PyObject *code, PyObject *globals, PyObject *qualname, PyObject *defaults,
                            PyObject *kwdefaults, PyObject *annotations, PyObject *closure, AcCode *native) {
    PyObject *function = ac_function_plain(code, globals, qualname, defaults, kwdefaults, annotations, closure);
    if (!function) return NULL;
    if (native && native->type) {
        ((PyFunctionObject *)function)->vectorcall = native->entry;
        Py_SET_TYPE(function, bearable_type(function, native->type));
    } else {
        AC_GIVE_VERSION((PyFunctionObject *)function, (PyCodeObject *)code);
    }
    return function;
}

static int is_named(PyCodeObject *code, const char *name) {
    return PyUnicode_CompareWithASCIIString(code->co_name, name) == 0;
}

/* Whether the `def` is directly in a class body: its qualified name has a parent, and that is not "<locals>". */
static int is_method(PyCodeObject *code) {
    Py_ssize_t dot = PyUnicode_FindChar(code->co_qualname, '.', 0, PY_SSIZE_T_MAX, -1);
    return dot > 0 && PyUnicode_READ_CHAR(code->co_qualname, dot - 1) != '>';
}

/* A lambda or an inner function with no loop and no recursion. Calls from bytecode gain little from its native code,
 * and it is the kind that is handed to libraries such as PySide and dill, which know only the exact type. */
static int is_small_callback(PyCodeObject *code) {
    int is_inner = code->co_flags & CO_NESTED || is_named(code, "<lambda>");
    if (!is_inner || is_method(code) || code->co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)) return 0;
    for (Py_ssize_t i = code->co_nlocalsplus - code->co_nfreevars; i < code->co_nlocalsplus; i++)
        if (!PyUnicode_Compare(AC_TUPLE_ITEMS(code->co_localsplusnames)[i], code->co_name)) return 0;
    return 1;
}

static PyTypeObject *type_when_attached(PyCodeObject *code, int is_busy) {
    if (!AC_INLINES_EVERY_CALL)
        return AC_INLINES_INIT && is_named(code, "__init__") ? &ac_function_type : &PyFunction_Type;
    /* type() wraps these only if they have the exact type. A method's class exists by the time it is attached. */
    int is_implicit =
        is_named(code, "__new__") || is_named(code, "__init_subclass__") || is_named(code, "__class_getitem__");
    if (is_implicit && !is_method(code)) return NULL;
    return !is_busy && is_small_callback(code) ? &PyFunction_Type : &ac_function_type;
}

/* Whether the function's qualified name leads from its module, through classes, to a property. */
static int is_property_getter(PyObject *function) {
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    if (code->co_argcount != 1 || !is_method(code)) return 0;
    PyObject *names = PyObject_CallMethod(code->co_qualname, "split", "s", ".");
    if (!names) return -1;
    PyObject *found = PyDict_GetItem(PyFunction_GET_GLOBALS(function), PyList_GET_ITEM(names, 0));
    for (Py_ssize_t i = 1; found && i < PyList_GET_SIZE(names); i++)
        found = PyType_Check(found) ? _PyType_Lookup((PyTypeObject *)found, PyList_GET_ITEM(names, i)) : NULL;
    Py_DECREF(names);
    return found && Py_IS_TYPE(found, &PyProperty_Type);
}

AC_COLD static PyObject *attach(PyObject *handle, PyObject *function) {
    AcModule *module = ac_module_of(handle);
    PyFunctionObject *fields = (PyFunctionObject *)function;
    if (!ac_is_function(function) || fields->func_globals != module->globals ||
        fields->func_builtins != module->builtins)
        Py_RETURN_FALSE;
    for (int i = 0; i < module->code_count; i++) {
        AcCode *code = module->codes[i];
        if (fields->func_code != (PyObject *)code->object || !code->type) continue;
        int is_inlined = AC_INLINES_PROPERTY ? is_property_getter(function) : 0;
        if (is_inlined < 0) return NULL;
        attach_as(function, is_inlined ? &ac_function_type : bearable_type(function, code->type), code->entry);
        Py_RETURN_TRUE;
    }
    Py_RETURN_FALSE;
}

static int list_in_pre_order(PyObject *code, PyObject *list) {
    if (PyList_Append(list, code) < 0) return -1;
    PyObject *constants = ((PyCodeObject *)code)->co_consts;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); i++) {
        PyObject *constant = PyTuple_GET_ITEM(constants, i);
        if (PyCode_Check(constant) && list_in_pre_order(constant, list) < 0) return -1;
    }
    return 0;
}

static int bind_code(AcCode *code, PyObject *code_objects) {
    PyCodeObject *object = (PyCodeObject *)PyList_GetItem(code_objects, code->index);
    if (!object || ac_function_register((PyObject *)object) < 0) return -1;
    code->object = object;
    code->start = (uint16_t *)object->co_code_adaptive + object->_co_firsttraceable;
    code->type = type_when_attached(object, code->is_busy);
    code->simple_count = parameter_count(object) == object->co_argcount ? object->co_argcount : -1;
    return 0;
}

AC_COLD static PyObject *bind(PyObject *handle, PyObject *args) {
    AcModule *module = ac_module_of(handle);
    PyObject *globals, *code;
    if (!PyArg_ParseTuple(args, "O!O!:bind", &PyDict_Type, &globals, &PyCode_Type, &code)) return NULL;
    /* The handle keeps the namespace alive, so that `attach` cannot mistake a new dict at its address for it. */
    if (ac_module_load(module, globals) < 0 || PyModule_AddObjectRef(handle, "namespace", globals) < 0) return NULL;
    PyObject *code_objects = PyList_New(0); /* never freed: frames borrow from it */
    if (!code_objects || list_in_pre_order(code, code_objects) < 0) return NULL;
    module->code_objects = PySequence_Fast_ITEMS(code_objects);
    for (int i = 0; i < module->code_count; i++)
        if (bind_code(module->codes[i], code_objects) < 0) return NULL;
    return module->body && module->body() < 0 ? NULL : Py_NewRef(Py_None);
}

PyObject *ac_frame_handle(AcModule *module) {
    static PyMethodDef methods[] = {
        {"bind", bind, METH_VARARGS}, {"attach", attach, METH_O}, {"is_native", ac_function_is_native, METH_O}, {NULL}};
    return ac_module_define(module, methods);
}
