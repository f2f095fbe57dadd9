/* The part of function.c that binds arguments to parameters.
 *
 * Each parameter after the positional arguments is sought among the keywords, then among the defaults. The quick
 * version of that compares names by address and calls nothing; what it cannot settle goes to the thorough one. */

enum { NO_PARAMETER = -1, FAILED = -2 };

AC_INLINE Py_ssize_t named_count(PyCodeObject *code) { return code->co_argcount + code->co_kwonlyargcount; }

AC_INLINE PyObject *positional_default(PyObject *function, Py_ssize_t from_end) {
    PyObject *defaults = PyFunction_GET_DEFAULTS(function);
    return defaults && from_end <= AC_SIZE(defaults) ? ac_default(defaults, from_end) : NULL;
}

AC_INLINE PyObject *keyword_default_by_address(PyObject *function, PyObject *name) {
    PyObject *kwdefaults = PyFunction_GET_KW_DEFAULTS(function);
    if (!kwdefaults || ac_keys(kwdefaults)->kind != AC_KEYS_UNICODE) return NULL;
    AcEntry *entry = ac_entries(ac_keys(kwdefaults));
    for (Py_ssize_t left = ac_keys(kwdefaults)->entries; left--; entry++)
        if (entry->key == name) return entry->value;
    return NULL;
}

/* Whether it settled the named parameters, using up every keyword. */
AC_INLINE int match_quickly(PyObject *function, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames,
                            PyObject **out) {
    PyCodeObject *code = code_of(function);
    Py_ssize_t positional = code->co_argcount, named = named_count(code), unused = kwnames ? AC_SIZE(kwnames) : 0;
    if (nargs > positional || code->co_flags & VARIADIC || (unused && nargs < code->co_posonlyargcount)) return 0;
    for (Py_ssize_t i = nargs; i--;) out[i] = args[i];
    args += nargs;
    for (Py_ssize_t i = nargs; i < named; i++) {
        PyObject *name = AC_TUPLE_ITEMS(code->co_localsplusnames)[i];
        Py_ssize_t k = unused ? AC_SIZE(kwnames) : 0;
        while (--k >= 0 && AC_TUPLE_ITEMS(kwnames)[k] != name) continue;
        if (k >= 0) out[i] = (unused--, args[k]);
        else if (!(out[i] = i < positional ? positional_default(function, positional - i)
                                           : keyword_default_by_address(function, name)))
            return 0;
    }
    return !unused;
}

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
        PyObject *kwdefaults = PyFunction_GET_KW_DEFAULTS(function);
        if (out[i]) continue;
        if (i < positional) out[i] = positional_default(function, positional - i);
        else if (kwdefaults) out[i] = PyDict_GetItemWithError(kwdefaults, AC_TUPLE_ITEMS(code->co_localsplusnames)[i]);
        if (!out[i]) return -1;
    }
    return 0;
}

AC_INLINE PyObject *call_bound(PyObject *function, PyObject **parameters, PyObject *kwnames, vectorcallfunc entry) {
    size_t by_name = kwnames && AC_SIZE(kwnames) ? AC_BY_NAME : 0;
    return entry(function, parameters, (size_t)named_count(code_of(function)) | by_name, AC_BOUND);
}

/* The interpreter has the words for arguments that do not fit. */
AC_COLD static PyObject *refuse(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    PyObject *result = PyErr_Occurred() ? NULL : ac_function_interpreter(function, args, nargsf, kwnames);
    if (!result) return NULL;
    Py_DecRef(result);
    return PyErr_Format(PyExc_SystemError, "the arguments of %R changed while they were being bound", function);
}

AC_NOINLINE static PyObject *bind_thoroughly(PyObject *function, PyObject *const *args, size_t nargsf,
                                             PyObject *kwnames, vectorcallfunc entry, PyObject **out) {
    PyCodeObject *code = code_of(function);
    PyObject **next = out + named_count(code), *rest = NULL, *surplus = NULL, *result = NULL;
    Py_ssize_t nargs = PyVectorcall_NARGS(nargsf), rest_count = Py_MAX(nargs - code->co_argcount, 0);
    if (code->co_flags & CO_VARARGS && (*next++ = rest = ac_convert_new_tuple(rest_count)))
        for (Py_ssize_t i = 0; i < rest_count; i++) AC_TUPLE_ITEMS(rest)[i] = Py_NewRef(args[code->co_argcount + i]);
    if ((code->co_flags & CO_VARARGS ? rest != NULL : !rest_count) &&
        (!(code->co_flags & CO_VARKEYWORDS) || (*next = surplus = ac_convert_new_dict())) &&
        match_named(function, args, nargs, kwnames, surplus, out) == 0) {
        if (!entry) return AC_BOUND;
        result = call_bound(function, out, kwnames, entry);
    } else if (entry) {
        result = refuse(function, args, nargsf, kwnames);
    }
    ac_release_optional(rest);
    ac_release_optional(surplus);
    return result;
}

/* Fills `out`, and calls the entry. If that is NULL, the result is AC_BOUND or NULL, as for ac_function_match. */
AC_NOINLINE static PyObject *bind(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                                  vectorcallfunc entry, PyObject **out) {
    if (!match_quickly(function, args, nargsf & ~PY_VECTORCALL_ARGUMENTS_OFFSET, kwnames, out))
        return bind_thoroughly(function, args, nargsf, kwnames, entry, out);
    return entry ? call_bound(function, out, kwnames, entry) : AC_BOUND;
}

int ac_function_match(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames, PyObject **out) {
    return bind(function, args, nargsf, kwnames, NULL, out) ? 0 : -1;
}

PyObject *ac_function_bind(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                           vectorcallfunc entry) {
    PyObject *out[named_count(code_of(function)) + 2];
    return bind(function, args, nargsf, kwnames, entry, out);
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
        result = ((PyFunctionObject *)function)->vectorcall(function, out, count, AC_BOUND);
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
