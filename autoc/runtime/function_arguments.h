/* The part of function.c that binds arguments to parameters. */
#include "matching.h"

enum { NO_PARAMETER = -1, FAILED = -2 };

AC_INLINE Py_ssize_t named_count(PyCodeObject *code) { return code->co_argcount + code->co_kwonlyargcount; }

static int find_parameter(PyCodeObject *code, PyObject *keyword) {
    if (!PyUnicode_Check(keyword)) return FAILED;
    Py_hash_t hash = PyUnicode_CheckExact(keyword) ? ((PyASCIIObject *)keyword)->hash : -1;
    for (int i = code->co_posonlyargcount; i < named_count(code); i++) {
        PyObject *name = AC_TUPLE_ITEMS(code->co_localsplusnames)[i]; /* interned, and so hashed */
        if (hash != -1 && hash != ((PyASCIIObject *)name)->hash) continue;
        int equal = name == keyword ? 1 : PyObject_RichCompareBool(keyword, name, Py_EQ);
        if (equal) return equal < 0 ? FAILED : i;
    }
    return NO_PARAMETER;
}

AC_NOINLINE int ac_function_add_keyword(PyObject *dict, PyObject *keyword, PyObject *value) {
    if (!PyDict_GET_SIZE(dict)) ac_convert_give_table(dict);
    return PyDict_SetItem(dict, keyword, value);
}

/* Keywords that name no parameter go to `surplus`, if there is one. */
static int match_named(PyObject *function, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames,
                       PyObject *surplus, PyObject **out) {
    PyCodeObject *code = code_of(function);
    Py_ssize_t positional = code->co_argcount, named = named_count(code);
    for (Py_ssize_t i = 0; i < named; i++) out[i] = i < nargs && i < positional ? args[i] : NULL;
    for (Py_ssize_t k = 0; kwnames && k < AC_SIZE(kwnames); k++) {
        PyObject *keyword = AC_TUPLE_ITEMS(kwnames)[k], *value = args[nargs + k];
        int i = find_parameter(code, keyword);
        if (i >= 0 && !out[i]) out[i] = value;
        else if (i != NO_PARAMETER || !surplus || ac_function_add_keyword(surplus, keyword, value) < 0) return -1;
    }
    for (Py_ssize_t i = 0; i < named; i++) {
        PyObject *defaults = PyFunction_GET_DEFAULTS(function), *kwdefaults = PyFunction_GET_KW_DEFAULTS(function);
        if (out[i]) continue;
        if (i < positional && defaults && positional - i <= AC_SIZE(defaults))
            out[i] = ac_default(defaults, positional - i);
        else if (i >= positional && kwdefaults)
            out[i] = PyDict_GetItemWithError(kwdefaults, AC_TUPLE_ITEMS(code->co_localsplusnames)[i]);
        if (!out[i]) return -1;
    }
    return 0;
}

/* The interpreter has the words for arguments that do not fit. */
AC_COLD static PyObject *refuse(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    PyObject *result = PyErr_Occurred() ? NULL : ac_function_interpreter(function, args, nargsf, kwnames);
    if (!result) return NULL;
    Py_DecRef(result);
    return PyErr_Format(PyExc_SystemError, "the arguments of %R changed while they were being bound", function);
}

AC_NOINLINE int ac_function_match_thoroughly(PyObject *function, PyObject *const *args, size_t nargsf,
                                             PyObject *kwnames, PyObject **out) {
    PyCodeObject *code = code_of(function);
    PyObject **next = out + named_count(code), *rest = NULL, *surplus = NULL;
    Py_ssize_t nargs = PyVectorcall_NARGS(nargsf), rest_count = Py_MAX(nargs - code->co_argcount, 0);
    if (code->co_flags & CO_VARARGS && (*next++ = rest = ac_convert_new_tuple(rest_count)))
        for (Py_ssize_t i = 0; i < rest_count; i++) AC_TUPLE_ITEMS(rest)[i] = Py_NewRef(args[code->co_argcount + i]);
    if ((code->co_flags & CO_VARARGS ? rest != NULL : !rest_count) &&
        (!(code->co_flags & CO_VARKEYWORDS) || (*next = surplus = ac_convert_new_dict())) &&
        match_named(function, args, nargs, kwnames, surplus, out) == 0)
        return 0;
    Py_DecRef(rest);
    Py_DecRef(surplus);
    return -1;
}

/* The body borrows its arguments, and may replace the defaults that some came from. So those are held meanwhile. */
AC_NOINLINE static PyObject *enter_holding(PyObject *function, vectorcallfunc entry, PyObject **out) {
    PyCodeObject *code = code_of(function);
    PyObject *defaults = Py_XNewRef(PyFunction_GET_DEFAULTS(function)), **held = out + code->co_argcount, **end = held;
    while (end < held + code->co_kwonlyargcount) Py_INCREF(*end++);
    end += !!(code->co_flags & CO_VARARGS) + !!(code->co_flags & CO_VARKEYWORDS);
    PyObject *result = entry(function, out, 0, AC_BOUND);
    while (held < end) ac_release(*held++);
    ac_release_optional(defaults);
    return result;
}

AC_NOINLINE static PyObject *bind(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                                  vectorcallfunc entry, PyObject **out) {
    if (ac_likely(ac_match_quickly(function, args, nargsf & ~PY_VECTORCALL_ARGUMENTS_OFFSET, kwnames, out))) {
        if (Py_IS_TYPE(function, &ac_function_def_type) && ac_has_first_defaults(function) &&
            !PyFunction_GET_KW_DEFAULTS(function))
            return entry(function, out, 0, AC_BOUND);
    } else if (ac_function_match_thoroughly(function, args, nargsf, kwnames, out) < 0) {
        return refuse(function, args, nargsf, kwnames);
    }
    return enter_holding(function, entry, out);
}

AC_NOINLINE static PyObject *bind_many(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                                       vectorcallfunc entry) {
    PyObject *out[named_count(code_of(function)) + 2];
    return bind(function, args, nargsf, kwnames, entry, out);
}

/* An array of a fixed size is quicker. */
PyObject *ac_function_bind(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                           vectorcallfunc entry) {
    enum { FEW = 14 };
    PyObject *out[FEW + 2];
    return ac_likely(named_count(code_of(function)) <= FEW) ? bind(function, args, nargsf, kwnames, entry, out)
                                                            : bind_many(function, args, nargsf, kwnames, entry);
}

PyObject *ac_function_apply(PyObject *function, PyObject *self, PyObject *array, PyObject *keywords) {
    PyCodeObject *code = code_of(function);
    int count = self != NULL;
    if (code->co_argcount != count || code->co_kwonlyargcount || (AC_SIZE(array) && !(code->co_flags & CO_VARARGS)) ||
        ac_may_be_profiled())
        return AC_DECLINED;
    if (keywords && (!(code->co_flags & CO_VARKEYWORDS) || code->co_posonlyargcount != count ||
                     ac_keys(keywords)->kind != AC_KEYS_UNICODE))
        return AC_DECLINED;
    PyObject *out[3] = {self}, **next = out + count, *rest = NULL, *surplus = NULL, *result = NULL;
    if (code->co_flags & CO_VARARGS && !(*next++ = rest = PySequence_Tuple(array))) return NULL;
    if (code->co_flags & CO_VARKEYWORDS)
        *next = surplus = !keywords                  ? ac_convert_new_dict()
                          : Py_REFCNT(keywords) == 1 ? Py_NewRef(keywords)
                                                     : PyDict_Copy(keywords);
    if (surplus || !(code->co_flags & CO_VARKEYWORDS))
        result = ((PyFunctionObject *)function)->vectorcall(function, out, 0, AC_BOUND);
    ac_release_optional(rest);
    ac_release_optional(surplus);
    return result;
}

PyObject *ac_function_call(PyObject *function, PyObject *self, PyObject *args, PyObject *kwargs) {
    enum { FEW = 16 };
    Py_ssize_t count = AC_SIZE(args);
    PyObject *few[FEW], **vector = count < FEW ? few : PyMem_New(PyObject *, count + 1);
    if (!vector) return PyErr_NoMemory();
    vector[0] = self;
    ac_copy_pointers(vector + 1, AC_TUPLE_ITEMS(args), count);
    PyObject *result = kwargs ? PyObject_VectorcallDict(function, vector, count + 1, kwargs)
                              : ((PyFunctionObject *)function)->vectorcall(function, vector, count + 1, NULL);
    if (vector != few) PyMem_Free(vector);
    return result;
}

PyObject *ac_function_refuse_self(PyObject *function, PyObject *self, PyTypeObject *type) {
    const char *name = PyUnicode_AsUTF8(AC_TUPLE_ITEMS(code_of(function)->co_localsplusnames)[0]);
    if (name) ac_convert_type_error(self, type, name);
    return NULL;
}
