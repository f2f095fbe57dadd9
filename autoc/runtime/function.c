/* A native function is a real function object with another vectorcall. Its code object gives it a signature, and
 * gives wrong calls the interpreter's own error messages. */
#include "autoc.h"

#define VARIADIC (CO_VARARGS | CO_VARKEYWORDS)

vectorcallfunc ac_function_interpreter;
static PyObject *name_key; /* "__name__" */

/* The addresses of the code objects that have a native twin. Code objects themselves compare by content. */
static PyObject *compiled_codes;

static PyCodeObject *code_of(PyObject *function) { return (PyCodeObject *)PyFunction_GET_CODE(function); }

static int with_address(int (*operation)(PyObject *, PyObject *), void *code) {
    PyObject *address = PyLong_FromVoidPtr(code);
    int result = address ? operation(compiled_codes, address) : -1;
    Py_XDECREF(address);
    return result;
}

int ac_function_register(PyObject *code) { return with_address(PySet_Add, code); }
int ac_function_is_registered(PyObject *code) { return with_address(PySet_Contains, code); }

PyObject *ac_function_is_native(PyObject *handle, PyObject *function) {
    if (Py_IS_TYPE(function, &ac_function_def_type) || PyObject_TypeCheck(function, &ac_function_type)) Py_RETURN_TRUE;
    if (!PyFunction_Check(function) || ((PyFunctionObject *)function)->vectorcall == ac_function_interpreter)
        Py_RETURN_FALSE;
    int compiled = ac_function_is_registered((PyObject *)code_of(function));
    return compiled < 0 ? NULL : PyBool_FromLong(compiled);
}

/* ---- The type ---- */

static PyObject *get_class(PyObject *function, void *unused) { return Py_NewRef(&PyFunction_Type); }

static PyObject *get_code(PyObject *function, void *unused) { return Py_NewRef(code_of(function)); }

static int have_same_parameters(PyCodeObject *a, PyCodeObject *b) {
    return a->co_argcount == b->co_argcount && a->co_kwonlyargcount == b->co_kwonlyargcount &&
           (a->co_flags & VARIADIC) == (b->co_flags & VARIADIC);
}

/* Sets an attribute as function itself would. */
AC_COLD static int set_inherited(PyObject *function, const char *name, PyObject *value) {
    PyObject *descriptor = PyObject_GetAttrString((PyObject *)&PyFunction_Type, name);
    int status = descriptor ? Py_TYPE(descriptor)->tp_descr_set(descriptor, function, value) : -1;
    Py_DecRef(descriptor);
    return status;
}

/* A Python function goes back to bytecode. One of the Cython language has none, and keeps its native code. */
static int set_code(PyObject *function, PyObject *code, void *unused) {
    PyCodeObject *old = code_of(function);
    if (code == (PyObject *)old) return 0;
    int has_bytecode = with_address(PySet_Contains, old);
    if (has_bytecode < 0) return -1;
    if (!has_bytecode && code && PyCode_Check(code) && !have_same_parameters(old, (PyCodeObject *)code)) {
        PyErr_SetString(PyExc_ValueError, "the __code__ of a compiled function must keep its parameters");
        return -1;
    }
    vectorcallfunc entry = ((PyFunctionObject *)function)->vectorcall;
    int status = set_inherited(function, "__code__", code);
    if (status == 0 && has_bytecode) {
        entry = ac_function_interpreter;
        Py_SET_TYPE(function, &PyFunction_Type);
    }
    ((PyFunctionObject *)function)->vectorcall = entry;
    return status;
}

/* pickle and copy know functions by their exact type; a name makes them treat ours the same. */
static PyObject *reduce(PyObject *function, PyObject *unused) {
    return Py_NewRef(((PyFunctionObject *)function)->func_qualname);
}

/* Closures come and go quickly, so a few dead ones wait. They keep the fields up to `func_code`, which the
 * next is likely to need too; the others are NULL. */
enum { MOST_DEAD_DEFS = 16 };
static PyObject *dead_defs[MOST_DEAD_DEFS + AC_DEEPEST_RELEASE]; /* with room for those that are dying meanwhile */
static size_t dead_def_count;

static void recycle_def(PyObject *function) {
    PyFunctionObject *fields = (PyFunctionObject *)function;
    PyObject *first_defaults = ((AcDef *)function)->first_defaults;
    ((AcDef *)function)->first_defaults = NULL;
    if (!AC_KEEPS_DEAD || fields->func_weakreflist || ac_convert_depth >= AC_DEEPEST_RELEASE ||
        dead_def_count >= MOST_DEAD_DEFS || !fields->func_code || fields->func_name != code_of(function)->co_name ||
        fields->func_qualname != code_of(function)->co_qualname)
        return PyFunction_Type.tp_dealloc(function), Py_DecRef(first_defaults);
    ac_untrack(function);
    ac_convert_depth++;
#pragma GCC unroll 16
    for (size_t offset = offsetof(PyFunctionObject, func_defaults); offset < offsetof(PyFunctionObject, vectorcall);
         offset += sizeof function) {
        PyObject **field = (PyObject **)((char *)function + offset), *value = *field;
        if (!value) continue;
        *field = NULL;
        ac_release(value);
    }
    ac_release_optional(first_defaults);
    ac_convert_depth--;
    dead_defs[dead_def_count++] = function;
}

static int traverse_def(PyObject *function, visitproc visit, void *arg) {
    Py_VISIT(((AcDef *)function)->first_defaults);
    return PyFunction_Type.tp_traverse(function, visit, arg);
}

/* `first_defaults` stays: it is older than its function, so a cycle through it has a mutable object too. */
static int clear_def(PyObject *function) { return PyFunction_Type.tp_clear(function); }

static PyGetSetDef function_attributes[] = {{"__class__", get_class}, {"__code__", get_code, set_code}, {NULL}};
static PyMethodDef function_methods[] = {{"__reduce__", reduce, METH_NOARGS}, {NULL}};
#define FUNCTION_TYPE                                                                \
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "function", .tp_base = &PyFunction_Type, \
    .tp_methods = function_methods, .tp_getset = function_attributes

PyTypeObject ac_function_type = {FUNCTION_TYPE, .tp_flags = Py_TPFLAGS_DEFAULT};
PyTypeObject ac_function_def_type = {
    FUNCTION_TYPE, .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, .tp_basicsize = sizeof(AcDef),
    .tp_dealloc = recycle_def, .tp_traverse = traverse_def, .tp_clear = clear_def};

/* ---- Types that are equal to CPython's ---- */

static struct { PyObject *ours, *real; } look_alikes[AC_MOST_LOOK_ALIKES];
static int look_alike_count;

static PyObject *real_type(PyObject *type) {
    for (int i = 0; i < look_alike_count; i++)
        if (look_alikes[i].ours == type) return look_alikes[i].real;
    return type;
}

static PyObject *compare_types(PyObject *a, PyObject *b, int op) {
    if (op != Py_EQ && op != Py_NE) Py_RETURN_NOTIMPLEMENTED;
    return real_type(a) == real_type(b) ? PyBool_FromLong(op == Py_EQ) : Py_NewRef(Py_NotImplemented);
}

static Py_hash_t hash_type(PyObject *type) { return PyBaseObject_Type.tp_hash(real_type(type)); }

AC_COLD int ac_function_pass_for(PyTypeObject *ours, PyTypeObject *real) {
    static PyTypeObject metatype = {PyVarObject_HEAD_INIT(NULL, 0).tp_name = "type", .tp_base = &PyType_Type,
                                    .tp_richcompare = compare_types, .tp_hash = hash_type};
    if (look_alike_count == AC_MOST_LOOK_ALIKES) return 0; /* a second version of a part has been loaded */
    if (PyType_Ready(&metatype) < 0) return -1;
    look_alikes[look_alike_count++] = (__typeof__(*look_alikes)){(PyObject *)ours, (PyObject *)real};
    Py_SET_TYPE(ours, &metatype);
    return 0;
}

/* The type's own __doc__ would hide that of each function. */
AC_COLD static int make_ready(PyTypeObject *type) {
    if (PyType_Ready(type) < 0 || PyDict_DelItemString(type->tp_dict, "__doc__") < 0) return 0;
    PyType_Modified(type);
    return 1;
}

__attribute__((constructor)) AC_COLD static void set_up(void) {
    PyObject *code = (PyObject *)PyCode_NewEmpty("", "", 0), *globals = PyDict_New();
    PyObject *sample = code && globals ? PyFunction_New(code, globals) : NULL;
    compiled_codes = PySet_New(NULL);
    if (!sample || !compiled_codes || !ac_interned(&name_key, "__name__") || !make_ready(&ac_function_type) ||
        !make_ready(&ac_function_def_type) || ac_function_pass_for(&ac_function_type, &PyFunction_Type) < 0)
        Py_FatalError("autoc cannot set up its function type");
    ac_function_interpreter = ((PyFunctionObject *)sample)->vectorcall;
    Py_DECREF(sample);
    Py_DECREF(globals);
    Py_DECREF(code);
}

AC_INLINE void adorn(PyFunctionObject *function, PyObject *defaults, PyObject *kwdefaults, PyObject *annotations,
                     PyObject *closure) {
    function->func_defaults = Py_XNewRef(defaults);
    function->func_kwdefaults = Py_XNewRef(kwdefaults);
    function->func_closure = Py_XNewRef(closure);
    if (annotations) AC_ANNOTATIONS_FIELD(function, annotations) = Py_NewRef(annotations);
}

PyObject *ac_function_plain(PyObject *code, PyObject *globals, PyObject *qualname, PyObject *defaults,
                            PyObject *kwdefaults, PyObject *annotations, PyObject *closure) {
    PyFunctionObject *function = (PyFunctionObject *)PyFunction_NewWithQualName(code, globals, qualname);
    if (function) adorn(function, defaults, kwdefaults, annotations, closure);
    return (PyObject *)function;
}

PyObject *ac_function_new(PyObject *stub, PyObject *globals, vectorcallfunc entry, PyObject *defaults,
                          PyObject *kwdefaults, PyObject *annotations, PyObject *closure) {
    PyObject *function = ac_function_plain(stub, globals, NULL, defaults, kwdefaults, annotations, closure);
    if (!function) return NULL;
    ((PyFunctionObject *)function)->vectorcall = entry;
    Py_SET_TYPE(function, &ac_function_type);
    return function;
}

/* Borrowed, or NULL. It is nearly always the first of the globals. */
AC_INLINE PyObject *module_name(PyObject *globals) {
    AcKeys *keys = ac_keys(globals);
    AcEntry *first = ac_entries(keys);
    return ac_likely(keys->kind == AC_KEYS_UNICODE && keys->entries && first->key == name_key)
               ? first->value : PyDict_GetItem(globals, name_key);
}

PyObject *ac_function_def(PyObject *stub, AcModule *module, vectorcallfunc entry, PyObject *defaults,
                          PyObject *kwdefaults, PyObject *annotations, PyObject *closure) {
    PyCodeObject *code = (PyCodeObject *)stub;
    PyObject *object;
    if (ac_likely(dead_def_count)) ac_revive(object = dead_defs[--dead_def_count]);
    else if (!(object = PyObject_GC_New(PyObject, &ac_function_def_type))) return NULL;
    else memset(object + 1, 0, sizeof(AcDef) - sizeof *object);
    PyFunctionObject *function = (PyFunctionObject *)object;
    if (function->func_code != stub || function->func_globals != module->globals) {
        PyObject *wanted[] = {module->globals, module->builtins, code->co_name, code->co_qualname, stub};
        for (size_t i = 0; i < Py_ARRAY_LENGTH(wanted); i++) {
            PyObject **field = (PyObject **)(object + 1) + i, *old = *field;
            *field = Py_NewRef(wanted[i]);
            ac_release_optional(old);
        }
    }
    function->func_doc = Py_NewRef(AC_TUPLE_ITEMS(code->co_consts)[0]);
    function->func_module = Py_XNewRef(module_name(module->globals));
    function->vectorcall = entry;
    adorn(function, defaults, kwdefaults, annotations, closure);
    ((AcDef *)function)->first_defaults = Py_XNewRef(defaults);
    return ac_tracked(object);
}

#include "function_arguments.h"

/* ---- Results ---- */

/* Borrowed: the older of the two, which becomes the newer. In `x = f()`, the last result is still held by `x`. */
AC_INLINE PyObject *rotate(PyObject **lent) {
    PyObject *older = lent[1];
    lent[1] = lent[0];
    return lent[0] = older;
}

AC_NOINLINE static PyObject *lend(PyObject *box, PyObject **lent) {
    if (!AC_KEEPS_DEAD || !box) return box;
    PyObject *old = lent[0];
    lent[0] = Py_NewRef(box);
    ac_release_optional(old);
    return box;
}

PyObject *ac_function_lend_float(double value) {
    static PyObject *lent[2];
    PyObject *box = rotate(lent);
    return box && ac_overwrite_float(box, value) ? Py_NewRef(box) : lend(ac_convert_box_float(value), lent);
}

PyObject *ac_function_lend_int(int64_t value) {
    static PyObject *lent[2];
    if (ac_is_small(value)) return Py_NewRef(ac_convert_zero + value);
    if ((uint64_t)value > PyLong_MASK) return ac_convert_box_int(value);
    PyObject *box = rotate(lent);
    return box && ac_overwrite_int(box, value) ? Py_NewRef(box) : lend(ac_convert_box_int(value), lent);
}

/* ---- Profilers ---- */

enum { RECURSION_LEFT_TO_PROGRAM = 200 };

uint64_t ac_function_unprofiled_version;
static int has_stand_in; /* true from a stand-in's call until the entry that it reaches has looked */

static int is_monitored_by_profiler(void) {
    PyObject *monitoring = PySys_GetObject("monitoring"), *pending = ac_take_exception();
    PyObject *events = monitoring ? PyObject_CallMethod(monitoring, "get_events", "i", 2 /* PROFILER_ID */) : NULL;
    int monitored = events && PyObject_IsTrue(events) > 0;
    Py_XDECREF(events);
    ac_give_exception(pending);
    return monitored;
}

AC_COLD static int needs_stand_in(void) {
    PyThreadState *ts = ac_thread_state();
    if (has_stand_in) return has_stand_in = 0;
    if (ts->tracing || AC_RECURSION_REMAINING(ts) < RECURSION_LEFT_TO_PROGRAM || !AC_HAS_C_RECURSION_LEFT(ts)) return 0;
    if (ts->c_profilefunc || is_monitored_by_profiler()) return 1;
    ac_function_unprofiled_version = AC_MONITORING_VERSION(ts);
    return 0;
}

/* What a stand-in calls, with the function, the keywords' names or None, and the arguments. It is no builtin function,
 * since profilers would give one of those the time. */
AC_COLD static PyObject *resume_call(PyObject *self, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    if (PyVectorcall_NARGS(nargsf) != 3 || !PyTuple_Check(args[2])) return PyErr_BadArgument(), NULL;
    PyObject *names = PyTuple_Check(args[1]) ? args[1] : NULL;
    has_stand_in = 1;
    PyObject *result = PyObject_Vectorcall(args[0], &PyTuple_GET_ITEM(args[2], 0),
                                           Py_SIZE(args[2]) - (names ? Py_SIZE(names) : 0), names);
    has_stand_in = 0;
    return result;
}

static const char STAND_INS[] =
    "def stand_in(function, known={}, template=(lambda call, f, names, values: call(f, names, values)).__code__):\n"
    "    code = function.__code__\n"
    "    key = code, code.co_filename\n"
    "    if key not in known:\n"
    "        known[key] = template.replace(co_name=code.co_name, co_qualname=code.co_qualname,\n"
    "                                      co_filename=code.co_filename, co_firstlineno=code.co_firstlineno)\n"
    "    return type(stand_in)(known[key], function.__globals__)\n";

/* Also sets `resume`. No tool sees this. */
static PyObject *new_stand_in(PyObject *function, PyObject **resume) {
    static PyObject *maker, *caller;
    PyThreadState_EnterTracing(ac_thread_state());
    if (!caller) {
        PyObject *names = PyDict_New(), *ran = names ? PyRun_String(STAND_INS, Py_file_input, names, names) : NULL;
        if (ran && (maker = PyDict_GetItemString(names, "stand_in")))
            caller = ac_function_new(PyFunction_GET_CODE(maker), names, resume_call, NULL, NULL, NULL, NULL);
        Py_XDECREF(ran);
        Py_XDECREF(names);
    }
    PyObject *stand_in = (*resume = caller) ? PyObject_CallOneArg(maker, function) : NULL;
    PyThreadState_LeaveTracing(ac_thread_state());
    return stand_in;
}

AC_COLD AC_NOINLINE static PyObject *enter_profiled(PyObject *function, PyObject *const *args, size_t nargsf,
                                                    PyObject *kwnames, vectorcallfunc entry) {
    if (!needs_stand_in()) return ac_function_bind(function, args, nargsf, kwnames, entry);
    PyObject *resume, *stand_in = new_stand_in(function, &resume), *result = NULL;
    PyObject *values = stand_in ? PyTuple_New(PyVectorcall_NARGS(nargsf) + (kwnames ? Py_SIZE(kwnames) : 0)) : NULL;
    if (values) {
        for (Py_ssize_t i = 0; i < Py_SIZE(values); i++) PyTuple_SET_ITEM(values, i, Py_NewRef(args[i]));
        result = PyObject_CallFunctionObjArgs(stand_in, resume, function, kwnames ? kwnames : Py_None, values, NULL);
    }
    if (values && !result) { /* the function has its own entry in the traceback */
        PyObject *exception = ac_take_exception(), **head = &((PyBaseExceptionObject *)exception)->traceback;
        if (*head && PyTraceBack_Check(*head)) Py_SETREF(*head, Py_XNewRef(((PyTracebackObject *)*head)->tb_next));
        ac_give_exception(exception);
    }
    Py_XDECREF(values);
    Py_XDECREF(stand_in);
    return result;
}

PyObject *ac_function_enter(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                            vectorcallfunc entry) {
    return ac_may_be_profiled() ? enter_profiled(function, args, nargsf, kwnames, entry)
                                : ac_function_bind(function, args, nargsf, kwnames, entry);
}
