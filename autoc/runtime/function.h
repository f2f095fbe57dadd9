/* Function objects that run native code, and the binding of arguments to their parameters. */
#ifndef AC_FUNCTION_H
#define AC_FUNCTION_H

/* A subtype of function that passes for it. The interpreter inlines calls only of the exact type. */
AC_API PyTypeObject ac_function_type;

/* Makes a ready type equal to one of CPython's, for `type(f) in (FunctionType, MethodType)` and tables by type.
 * There is room for the subtype and the four kinds of generator. */
enum { AC_MOST_LOOK_ALIKES = 5 };
AC_API int ac_function_pass_for(PyTypeObject *ours, PyTypeObject *real);

/* The subtype's sibling for a `def` of the Cython language. Calls borrow the positional defaults that it was made with,
 * which it keeps. They hold any other default, since the body may replace it. */
AC_API PyTypeObject ac_function_def_type;
typedef struct { PyFunctionObject function; PyObject *first_defaults; } AcDef;
#define ac_has_first_defaults(def) \
    (((AcDef *)(def))->first_defaults == ((AcDef *)(def))->function.func_defaults)

/* The vectorcall of ordinary functions, which runs their bytecode. */
AC_API vectorcallfunc ac_function_interpreter;

/* A function with no bytecode. The last four may be NULL: a tuple, a dict, a dict (or a flat tuple, or on 3.14+ an
 * __annotate__ function) and a tuple of cells. type() does not make it an implicit class or static method. */
AC_API PyObject *ac_function_new(PyObject *stub, PyObject *globals, vectorcallfunc entry, PyObject *defaults,
                                 PyObject *kwdefaults, PyObject *annotations, PyObject *closure);

/* The same for a `def` of the Cython language. */
struct AcModule;
AC_API PyObject *ac_function_def(PyObject *stub, struct AcModule *module, vectorcallfunc entry, PyObject *defaults,
                                 PyObject *kwdefaults, PyObject *annotations, PyObject *closure);

/* An ordinary function; `qualname` may be NULL too. */
AC_API PyObject *ac_function_plain(PyObject *code, PyObject *globals, PyObject *qualname, PyObject *defaults,
                                   PyObject *kwdefaults, PyObject *annotations, PyObject *closure);

/* Fills `out` with the parameters in code-object order: positional, keyword-only, *args, **kwargs. Those last two are
 * owned, the others borrowed. 0; or -1 with nothing owned, and with no exception set if the arguments do not fit. */
AC_API int ac_function_match_thoroughly(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                                        PyObject **out);

/* The entry of a `def` takes only calls that need no binding. It hands any other to one of these, which calls it again
 * with all its parameters as the arguments and AC_BOUND for the keyword names.
 * ac_function_enter first lets a profiler see the call. */
#define AC_BOUND ((PyObject *)1)
/* Borrowed: the default of a positional parameter, where the last is 1. */
#define ac_default(defaults, from_end) (((PyTupleObject *)(defaults))->ob_item[Py_SIZE(defaults) - (from_end)])
AC_API PyObject *ac_function_enter(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                                   vectorcallfunc entry);
AC_API PyObject *ac_function_bind(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                                  vectorcallfunc entry);

/* Whether these keywords surely name no parameter of a `def`, whose own names are interned. */
static inline int ac_are_surplus(PyObject *function, PyObject *kwnames, int parameters) {
    if (kwnames == AC_BOUND) return 0;
    PyCodeObject *code = (PyCodeObject *)((PyFunctionObject *)function)->func_code;
    for (Py_ssize_t k = 0; k < Py_SIZE(kwnames); k++) {
        PyObject *keyword = ((PyTupleObject *)kwnames)->ob_item[k];
        if (!PyUnicode_CheckExact(keyword) || !PyUnicode_CHECK_INTERNED(keyword)) return 0;
        for (int i = 0; i < parameters; i++)
            if (((PyTupleObject *)code->co_localsplusnames)->ob_item[i] == keyword) return 0;
    }
    return 1;
}

/* function(self, *array, **keywords) for a `def` that would only gather the tuple or list and the dict again; else
 * AC_DECLINED. `self` and `keywords` may be NULL. A dict that nothing else refers to becomes the callee's. */
AC_API PyObject *ac_function_apply(PyObject *function, PyObject *self, PyObject *array, PyObject *keywords);

/* function(self, *args, **kwargs) for a `def`; `kwargs` may be NULL. */
AC_API PyObject *ac_function_call(PyObject *function, PyObject *self, PyObject *args, PyObject *kwargs);

/* PyDict_SetItem, for a new dict of keywords. */
AC_API int ac_function_add_keyword(PyObject *dict, PyObject *keyword, PyObject *value);

/* Raises the TypeError for a method whose first argument is no instance of `type`. */
AC_API AC_COLD PyObject *ac_function_refuse_self(PyObject *function, PyObject *self, PyTypeObject *type);

/* Boxes for results, which callers seldom keep. The runtime holds the last two, to overwrite when nothing else does. */
AC_API PyObject *ac_function_lend_float(double value);
AC_API PyObject *ac_function_lend_int(int64_t value);

/* Records that a code object, which must never be freed, has a native twin. */
AC_API int ac_function_register(PyObject *code);
AC_API int ac_function_is_registered(PyObject *code);

/* `is_native` of a handle, as a METH_O function. */
AC_API PyObject *ac_function_is_native(PyObject *handle, PyObject *function);

/* A `def` of the Cython language has no frame, so under a profiler it is called again from within a Python
 * function of the same name. A version of sys.monitoring's state at which no profiler was on keeps the test short. */
AC_API uint64_t ac_function_unprofiled_version;
#define ac_may_be_profiled() \
    ac_unlikely(ac_thread_state()->c_profilefunc || \
                (AC_SINCE(12) && AC_MONITORING_VERSION(ac_thread_state()) != ac_function_unprofiled_version))

/* The cell of a free variable; borrowed. */
AC_INLINE PyObject *ac_closure_cell(PyObject *function, int index) {
    return ((PyTupleObject *)((PyFunctionObject *)function)->func_closure)->ob_item[index];
}

#endif
