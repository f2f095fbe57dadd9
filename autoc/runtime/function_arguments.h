/* The part of function.c that binds arguments to parameters.
 *
 * The quick way lays out the defaults and writes the keywords over them. It calls nothing, and what it cannot settle
 * goes to the thorough way. Arguments that do not fit go to the interpreter, for its error message. */

enum { FEW_PARAMETERS = 24, NO_PARAMETER = -1, FAILED = -2 };

AC_INLINE Py_ssize_t named_count(PyCodeObject *code) { return code->co_argcount + code->co_kwonlyargcount; }

/* Gives each named parameter after the first `given` its default, or else NULL. Returns how many got NULL. */
AC_INLINE Py_ssize_t lay_out_defaults(PyObject *function, Py_ssize_t given, PyObject **out) {
    PyCodeObject *code = code_of(function);
    PyObject *defaults = PyFunction_GET_DEFAULTS(function), *kwdefaults = PyFunction_GET_KW_DEFAULTS(function);
    Py_ssize_t positional = code->co_argcount, required = positional - (defaults ? AC_SIZE(defaults) : 0);
    Py_ssize_t i = given, missing = 0;
    for (; i < positional; i++) out[i] = i < required ? (missing++, NULL) : AC_TUPLE_ITEMS(defaults)[i - required];
    if (!code->co_kwonlyargcount) return missing;
    /* Unless it has been changed, the dict is in the order of the parameters. */
    int is_readable = kwdefaults && ac_keys(kwdefaults)->kind == AC_KEYS_UNICODE;
    AcEntry *entry = is_readable ? ac_entries(ac_keys(kwdefaults)) : NULL;
    Py_ssize_t left = is_readable ? ac_keys(kwdefaults)->entries : 0;
    do {
        int has_default = left && entry->key == AC_TUPLE_ITEMS(code->co_localsplusnames)[i];
        out[i] = has_default ? (left--, entry++->value) : (missing++, NULL);
    } while (++i < named_count(code));
    return missing;
}

/* Whether it settled the named parameters, using up every keyword. */
AC_INLINE int match_quickly(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                            PyObject **out) {
    PyCodeObject *code = code_of(function);
    Py_ssize_t nargs = nargsf & ~PY_VECTORCALL_ARGUMENTS_OFFSET;
    if (nargs > code->co_argcount || code->co_flags & VARIADIC) return 0;
    ac_copy_pointers(out, args, nargs);
    Py_ssize_t missing = lay_out_defaults(function, nargs, out);
    if (!kwnames) return !missing;
    if (nargs < code->co_posonlyargcount) return 0;
    PyObject **names = AC_TUPLE_ITEMS(code->co_localsplusnames);
    for (Py_ssize_t k = AC_SIZE(kwnames); k--;) {
        Py_ssize_t i = named_count(code);
        do if (--i < nargs) return 0;
        while (names[i] != AC_TUPLE_ITEMS(kwnames)[k]);
        missing -= !out[i];
        out[i] = args[nargs + k];
    }
    return !missing;
}

AC_INLINE Py_hash_t known_hash(PyObject *str) { return ((PyASCIIObject *)str)->hash; }

AC_NOINLINE static int find_by_equality(PyCodeObject *code, PyObject *keyword) {
    if (!PyUnicode_Check(keyword)) return FAILED;
    for (int i = code->co_posonlyargcount; i < named_count(code); i++) {
        int equal = PyObject_RichCompareBool(keyword, AC_TUPLE_ITEMS(code->co_localsplusnames)[i], Py_EQ);
        if (equal) return equal < 0 ? FAILED : i;
    }
    return NO_PARAMETER;
}

/* For an exact str it runs no code, and does not fail. */
static int find_parameter(PyCodeObject *code, PyObject *keyword) {
    if (!ac_is_text(keyword) || known_hash(keyword) == -1) return find_by_equality(code, keyword);
    for (int i = code->co_posonlyargcount; i < named_count(code); i++) {
        PyObject *name = AC_TUPLE_ITEMS(code->co_localsplusnames)[i]; /* interned, and so hashed */
        if (known_hash(name) == known_hash(keyword) && (name == keyword || ac_same_text(name, keyword))) return i;
    }
    return NO_PARAMETER;
}

/* Keywords that name no parameter go to `surplus`, if there is one. */
static int match_named(PyObject *function, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames,
                       PyObject *surplus, PyObject **out) {
    PyCodeObject *code = code_of(function);
    int positional = code->co_argcount, named = (int)named_count(code);
    for (int i = 0; i < named; i++) out[i] = i < nargs && i < positional ? args[i] : NULL;
    for (Py_ssize_t k = 0; kwnames && k < AC_SIZE(kwnames); k++) {
        PyObject *keyword = AC_TUPLE_ITEMS(kwnames)[k], *value = args[nargs + k];
        int i = find_parameter(code, keyword);
        if (i >= 0 && !out[i]) out[i] = value;
        else if (i != NO_PARAMETER || !surplus || PyDict_SetItem(surplus, keyword, value) < 0) return -1;
    }
    for (int i = 0; i < named; i++) {
        if (out[i]) continue;
        PyObject *defaults = PyFunction_GET_DEFAULTS(function), *kwdefaults = PyFunction_GET_KW_DEFAULTS(function);
        if (i < positional && defaults && positional - i <= AC_SIZE(defaults))
            out[i] = AC_TUPLE_ITEMS(defaults)[AC_SIZE(defaults) - (positional - i)];
        else if (i >= positional && kwdefaults)
            out[i] = PyDict_GetItemWithError(kwdefaults, AC_TUPLE_ITEMS(code->co_localsplusnames)[i]);
        if (!out[i]) return -1;
    }
    return 0;
}

AC_NOINLINE static int match_thoroughly(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                                        PyObject **out) {
    PyCodeObject *code = code_of(function);
    PyObject **next = out + named_count(code), *rest = NULL, *surplus = NULL;
    Py_ssize_t nargs = PyVectorcall_NARGS(nargsf), rest_count = Py_MAX(nargs - code->co_argcount, 0);
    if (code->co_flags & CO_VARARGS) {
        if (!(*next++ = rest = ac_convert_new_tuple(rest_count))) return -1;
        for (Py_ssize_t i = 0; i < rest_count; i++) AC_TUPLE_ITEMS(rest)[i] = Py_NewRef(args[code->co_argcount + i]);
    } else if (rest_count) {
        return -1;
    }
    if ((!(code->co_flags & CO_VARKEYWORDS) || (*next = surplus = PyDict_New())) &&
        match_named(function, args, nargs, kwnames, surplus, out) == 0)
        return 0;
    Py_DecRef(rest);
    Py_DecRef(surplus);
    return -1;
}

int ac_function_match(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames, PyObject **out) {
    return match_quickly(function, args, nargsf, kwnames, out) ? 0
                                                               : match_thoroughly(function, args, nargsf, kwnames, out);
}

AC_NOINLINE static PyObject *bind_thoroughly(PyObject *function, PyObject *const *args, size_t nargsf,
                                             PyObject *kwnames, vectorcallfunc entry) {
    Py_ssize_t named = named_count(code_of(function));
    PyObject *out[named + 2], *result;
    out[named] = out[named + 1] = NULL;
    if (match_thoroughly(function, args, nargsf, kwnames, out) == 0) {
        result = entry(function, out, kwnames ? AC_SIZE(kwnames) : 0, AC_BOUND);
        ac_release_optional(out[named]);
        ac_release_optional(out[named + 1]);
        return result;
    }
    if (PyErr_Occurred() || !(result = ac_function_interpreter(function, args, nargsf, kwnames))) return NULL;
    Py_DecRef(result);
    return PyErr_Format(PyExc_SystemError, "the arguments of %R changed while they were being bound", function);
}

AC_NOINLINE PyObject *ac_function_bind(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                                       vectorcallfunc entry) {
    PyObject *out[FEW_PARAMETERS];
    if (named_count(code_of(function)) > FEW_PARAMETERS || !match_quickly(function, args, nargsf, kwnames, out))
        return bind_thoroughly(function, args, nargsf, kwnames, entry);
    return entry(function, out, kwnames ? AC_SIZE(kwnames) : 0, AC_BOUND);
}

/* Writes the dict's items over the defaults. Returns how many named a parameter, or -1 if one has a value already. */
static Py_ssize_t take_keywords(PyCodeObject *code, Py_ssize_t given, PyObject *keywords, PyObject **out) {
    AcEntry *entry = ac_entries(ac_keys(keywords));
    Py_ssize_t taken = 0;
    for (AcEntry *end = entry + ac_keys(keywords)->entries; entry < end; entry++) {
        int i = entry->value ? find_parameter(code, entry->key) : NO_PARAMETER;
        if (i == NO_PARAMETER) continue;
        if (i < given) return -1;
        out[i] = entry->value;
        taken++;
    }
    return taken;
}

PyObject *ac_function_apply(PyObject *function, PyObject *self, PyObject *array, PyObject *keywords, int gives_dict) {
    PyCodeObject *code = code_of(function);
    PyObject *out[FEW_PARAMETERS + 2], **items = PySequence_Fast_ITEMS(array), *result = NULL;
    Py_ssize_t named = named_count(code), first = self != NULL, taken = 0, flags = code->co_flags;
    Py_ssize_t used = Py_MIN(AC_SIZE(array), code->co_argcount - first), rest = AC_SIZE(array) - used;
    /* A list could change while a tuple is being made of a part of it. */
    if (named > FEW_PARAMETERS || used < 0 || ac_may_be_profiled() ||
        (rest && (!(flags & CO_VARARGS) || (used && PyList_CheckExact(array)))) ||
        (keywords && ac_keys(keywords)->kind != AC_KEYS_UNICODE))
        return AC_DECLINED;
    if (named) {
        out[0] = self;
        ac_copy_pointers(out + first, items, used);
        lay_out_defaults(function, first + used, out);
        if (keywords && (taken = take_keywords(code, first + used, keywords, out)) < 0) return AC_DECLINED;
        for (Py_ssize_t i = first + used; i < named; i++)
            if (!out[i]) return AC_DECLINED;
    }
    int has_surplus = keywords && PyDict_GET_SIZE(keywords) > taken;
    if (has_surplus && (taken || !(flags & CO_VARKEYWORDS))) return AC_DECLINED;

    Py_ssize_t count = 0;
    while (count < named) Py_INCREF(out[count++]);
    if (flags & CO_VARARGS)
        out[count++] = !used && PyTuple_CheckExact(array) ? Py_NewRef(array)
                       : used                             ? ac_tuple_of(rest, items + used)
                                                          : PyList_AsTuple(array);
    if (flags & CO_VARKEYWORDS && (count == named || out[named]))
        out[count++] = !has_surplus ? PyDict_New() : gives_dict ? Py_NewRef(keywords) : PyDict_Copy(keywords);
    if (count == named || out[count - 1])
        result = ((PyFunctionObject *)function)->vectorcall(function, out, taken, AC_BOUND);
    for (Py_ssize_t i = 0; i < count; i++) ac_release_optional(out[i]);
    return result;
}

PyObject *ac_function_call(PyObject *function, PyObject *self, PyObject *args, PyObject *kwargs) {
    PyObject *result = ac_function_apply(function, self, args, kwargs, 0);
    if (result != AC_DECLINED) return result;
    if (!(function = PyMethod_New(function, self))) return NULL;
    result = PyObject_Call(function, args, kwargs);
    Py_DecRef(function);
    return result;
}

PyObject *ac_function_refuse_self(PyObject *function, PyObject *self, PyTypeObject *type) {
    const char *name = PyUnicode_AsUTF8(AC_TUPLE_ITEMS(code_of(function)->co_localsplusnames)[0]);
    if (name) ac_convert_type_error(self, type, name);
    return NULL;
}
