/* The quick way to bind arguments to parameters. It lays out the defaults and writes the keywords over them.
 * It compares names by address and calls nothing; what it cannot settle goes to the thorough way. */
#ifndef AC_MATCHING_H
#define AC_MATCHING_H

/* Whether it settled the named parameters, using up every keyword. */
AC_INLINE int ac_match_quickly(PyObject *function, PyObject *const *args, Py_ssize_t nargs, PyObject *kwnames,
                               PyObject **out) {
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    PyObject *defaults = PyFunction_GET_DEFAULTS(function), **names = AC_TUPLE_ITEMS(code->co_localsplusnames);
    Py_ssize_t count = code->co_argcount, required = count - (defaults ? AC_SIZE(defaults) : 0), i = 0, missing = 0;
    if (ac_unlikely(nargs > count || code->co_flags & (CO_VARARGS | CO_VARKEYWORDS))) return 0;
    for (; i < nargs; i++) out[i] = args[i];
    for (; i < required; i++, missing++) out[i] = NULL;
    for (; i < count; i++) out[i] = AC_TUPLE_ITEMS(defaults)[i - required];
    if (code->co_kwonlyargcount) {
        /* Unless it has been changed, the dict is in the order of the parameters. */
        PyObject *kwdefaults = PyFunction_GET_KW_DEFAULTS(function);
        AcEntry *entry = NULL, *end = NULL;
        if (ac_likely(kwdefaults && ac_keys(kwdefaults)->kind == AC_KEYS_UNICODE))
            entry = ac_entries(ac_keys(kwdefaults)), end = entry + ac_keys(kwdefaults)->entries;
        count += code->co_kwonlyargcount;
        do out[i] = ac_likely(entry != end && entry->key == names[i]) ? entry++->value : (missing++, NULL);
        while (++i < count);
    }
    if (!kwnames) return !missing;
    if (ac_unlikely(nargs < code->co_posonlyargcount || nargs == count)) return 0;
    for (Py_ssize_t k = AC_SIZE(kwnames); k--;) {
        PyObject *keyword = AC_TUPLE_ITEMS(kwnames)[k];
        for (i = nargs; names[i] != keyword;)
            if (ac_unlikely(++i == count)) return 0;
        missing -= !out[i];
        out[i] = args[nargs + k];
    }
    return !missing;
}

/* Fills `out` as ac_function_match_thoroughly does. */
AC_INLINE int ac_match_arguments(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                                 PyObject **out) {
    if (ac_likely(ac_match_quickly(function, args, PyVectorcall_NARGS(nargsf), kwnames, out))) return 0;
    return ac_function_match_thoroughly(function, args, nargsf, kwnames, out);
}

#endif
