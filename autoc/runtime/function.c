/* A native function is a real function object with another vectorcall. Its code object gives it a signature, and
 * gives wrong calls the interpreter's own error messages. */
#include "autoc.h"

#define VARIADIC (CO_VARARGS | CO_VARKEYWORDS)

vectorcallfunc ac_function_interpreter;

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

PyObject *ac_function_is_native(PyObject *handle, PyObject *function) {
    if (Py_IS_TYPE(function, &ac_function_type)) Py_RETURN_TRUE;
    if (!PyFunction_Check(function) || ((PyFunctionObject *)function)->vectorcall == ac_function_interpreter)
        Py_RETURN_FALSE;
    int compiled = with_address(PySet_Contains, code_of(function));
    return compiled < 0 ? NULL : PyBool_FromLong(compiled);
}

/* ---- The type ---- */

static PyObject *get_class(PyObject *function, void *unused) { return Py_NewRef(&PyFunction_Type); }

static PyObject *get_code(PyObject *function, void *unused) { return Py_NewRef(code_of(function)); }

static int have_same_parameters(PyCodeObject *a, PyCodeObject *b) {
    return a->co_argcount == b->co_argcount && a->co_kwonlyargcount == b->co_kwonlyargcount &&
           (a->co_flags & VARIADIC) == (b->co_flags & VARIADIC);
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
    PyObject *descriptor = PyObject_GetAttrString((PyObject *)&PyFunction_Type, "__code__");
    if (!descriptor) return -1;
    vectorcallfunc entry = ((PyFunctionObject *)function)->vectorcall;
    int status = Py_TYPE(descriptor)->tp_descr_set(descriptor, function, code);
    Py_DECREF(descriptor);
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

PyTypeObject ac_function_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "function",
    .tp_base = &PyFunction_Type,
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_getset = (PyGetSetDef[]){{"__class__", get_class}, {"__code__", get_code, set_code}, {NULL}},
    .tp_methods = (PyMethodDef[]){{"__reduce__", reduce, METH_NOARGS}, {NULL}},
};

__attribute__((constructor)) AC_COLD static void set_up(void) {
    PyObject *code = (PyObject *)PyCode_NewEmpty("", "", 0), *globals = PyDict_New();
    PyObject *sample = code && globals ? PyFunction_New(code, globals) : NULL;
    compiled_codes = PySet_New(NULL);
    /* The type's own __doc__ would hide that of each function. */
    if (!sample || !compiled_codes || PyType_Ready(&ac_function_type) < 0 ||
        PyDict_DelItemString(ac_function_type.tp_dict, "__doc__") < 0)
        Py_FatalError("autoc cannot set up its function type");
    PyType_Modified(&ac_function_type);
    ac_function_interpreter = ((PyFunctionObject *)sample)->vectorcall;
    Py_DECREF(sample);
    Py_DECREF(globals);
    Py_DECREF(code);
}

PyObject *ac_function_plain(PyObject *code, PyObject *globals, PyObject *qualname, PyObject *defaults,
                            PyObject *kwdefaults, PyObject *annotations, PyObject *closure) {
    PyFunctionObject *function = (PyFunctionObject *)PyFunction_NewWithQualName(code, globals, qualname);
    if (!function) return NULL;
    function->func_defaults = Py_XNewRef(defaults);
    function->func_kwdefaults = Py_XNewRef(kwdefaults);
    function->func_closure = Py_XNewRef(closure);
    if (annotations) AC_ANNOTATIONS_FIELD(function, annotations) = Py_NewRef(annotations);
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

/* ---- Arguments ---- */

enum { NO_PARAMETER = -1, FAILED = -2 };

/* For a keyword that is not the interned name itself. */
AC_NOINLINE static int find_equal_parameter(PyCodeObject *code, PyObject *keyword) {
    if (!PyUnicode_Check(keyword)) return FAILED;
    if (PyUnicode_CheckExact(keyword) && PyUnicode_CHECK_INTERNED(keyword)) return NO_PARAMETER;
    for (int i = code->co_posonlyargcount; i < code->co_argcount + code->co_kwonlyargcount; i++) {
        int equal = PyObject_RichCompareBool(keyword, PyTuple_GET_ITEM(code->co_localsplusnames, i), Py_EQ);
        if (equal) return equal < 0 ? FAILED : i;
    }
    return NO_PARAMETER;
}

/* Gives each keyword argument to its parameter, or else to `surplus` if there is one. */
AC_INLINE int match_keywords(PyCodeObject *code, PyObject *const *values, PyObject *kwnames, PyObject *surplus,
                             PyObject **out) {
    PyObject **names = ((PyTupleObject *)code->co_localsplusnames)->ob_item;
    int first = code->co_posonlyargcount, named = code->co_argcount + code->co_kwonlyargcount;
    for (Py_ssize_t k = 0, count = PyTuple_GET_SIZE(kwnames); k < count; k++) {
        PyObject *keyword = PyTuple_GET_ITEM(kwnames, k);
        int i = named - 1; /* keywords tend to name the last parameters */
        while (i >= first && names[i] != keyword) i--;
        if (ac_unlikely(i < first)) i = find_equal_parameter(code, keyword);
        if (ac_likely(i >= 0)) {
            if (out[i]) return -1;
            out[i] = values[k];
        } else if (i == FAILED || !surplus || PyDict_SetItem(surplus, keyword, values[k]) < 0) {
            return -1;
        }
    }
    return 0;
}

AC_INLINE int match_named(PyObject *function, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames,
                          PyObject *surplus, PyObject **out) {
    PyCodeObject *code = code_of(function);
    int positional = code->co_argcount, named = positional + code->co_kwonlyargcount;
    int given = (int)Py_MIN(nargs, positional);
    for (int i = 0; i < named; i++) out[i] = i < given ? args[i] : NULL;
    if (kwnames && match_keywords(code, args + nargs, kwnames, surplus, out) < 0) return -1;

    PyObject *defaults = PyFunction_GET_DEFAULTS(function), *kwdefaults = PyFunction_GET_KW_DEFAULTS(function);
    for (int i = given; i < positional; i++) {
        if (out[i]) continue;
        Py_ssize_t index = defaults ? PyTuple_GET_SIZE(defaults) - (positional - i) : -1;
        if (index < 0) return -1;
        out[i] = PyTuple_GET_ITEM(defaults, index);
    }
    for (int i = positional; i < named; i++) {
        if (out[i]) continue;
        if (kwdefaults) out[i] = PyDict_GetItemWithError(kwdefaults, PyTuple_GET_ITEM(code->co_localsplusnames, i));
        if (!out[i]) return -1;
    }
    return 0;
}

AC_NOINLINE static int match_variadic(PyObject *function, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames,
                                      PyObject **out) {
    PyCodeObject *code = code_of(function);
    PyObject **next = out + code->co_argcount + code->co_kwonlyargcount, *rest = NULL, *surplus = NULL;
    Py_ssize_t rest_count = Py_MAX(nargs - code->co_argcount, 0);
    if (code->co_flags & CO_VARARGS) {
        if (!(*next++ = rest = PyTuple_New(rest_count))) return -1;
        for (Py_ssize_t i = 0; i < rest_count; i++) PyTuple_SET_ITEM(rest, i, Py_NewRef(args[code->co_argcount + i]));
    } else if (rest_count) {
        return -1;
    }
    if ((!(code->co_flags & CO_VARKEYWORDS) || (*next = surplus = PyDict_New())) &&
        match_named(function, args, nargs, kwnames, surplus, out) == 0)
        return 0;
    Py_XDECREF(rest);
    Py_XDECREF(surplus);
    return -1;
}

AC_INLINE int match(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames, PyObject **out) {
    Py_ssize_t nargs = PyVectorcall_NARGS(nargsf);
    PyCodeObject *code = code_of(function);
    if (code->co_flags & VARIADIC) return match_variadic(function, args, nargs, kwnames, out);
    return nargs > code->co_argcount ? -1 : match_named(function, args, nargs, kwnames, NULL, out);
}

int ac_function_match(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames, PyObject **out) {
    return match(function, args, nargsf, kwnames, out);
}

AC_COLD AC_NOINLINE static int explain_mismatch(PyObject *function, PyObject *const *args, size_t nargsf,
                                                PyObject *kwnames) {
    PyObject *result = PyErr_Occurred() ? NULL : ac_function_interpreter(function, args, nargsf, kwnames);
    if (result) {
        Py_DECREF(result);
        PyErr_Format(PyExc_SystemError, "the arguments of %R changed while they were being bound", function);
    }
    return -1;
}

int ac_function_bind(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames, PyObject **out) {
    if (ac_likely(match(function, args, nargsf, kwnames, out) == 0)) return 0;
    return explain_mismatch(function, args, nargsf, kwnames);
}

PyObject *ac_function_call(PyObject *function, PyObject *self, PyObject *args, PyObject *kwargs) {
    enum { FEW = 16 };
    Py_ssize_t count = PyTuple_GET_SIZE(args);
    PyObject *few[FEW], **vector = count < FEW ? few : PyMem_New(PyObject *, count + 1);
    if (!vector) return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i <= count; i++) vector[i] = i ? PyTuple_GET_ITEM(args, i - 1) : self;
    PyObject *result = !kwargs && Py_IS_TYPE(function, &ac_function_type)
                           ? ((PyFunctionObject *)function)->vectorcall(function, vector, count + 1, NULL)
                           : PyObject_VectorcallDict(function, vector, count + 1, kwargs);
    if (vector != few) PyMem_Free(vector);
    return result;
}
