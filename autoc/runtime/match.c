/* Class and mapping patterns: each fetches the values that its sub-patterns will look at. */
#include "autoc.h"

/* The result of a pattern that stopped early. Releases the values so far. */
static PyObject *no_match(PyObject *values) {
    Py_DECREF(values);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

/* Whether `name` is among the first `count` of `names`. */
static int is_among(PyObject *name, PyObject *names, Py_ssize_t count) {
    while (count--)
        if (ac_lookup_equal(name, AC_TUPLE_ITEMS(names)[count]) == 1) return 1;
    return 0;
}

/* The class's __match_args__, checked against the number of positional sub-patterns; or None when the one
 * sub-pattern gets the subject itself, as in `case int(x)`. */
static PyObject *positional_names(PyTypeObject *cls, Py_ssize_t count) {
    static PyObject *name;
    PyObject *names;
    if (!ac_interned(&name, "__match_args__") || ac_attribute_optional((PyObject *)cls, name, &names) < 0) return NULL;
    Py_ssize_t allowed = (cls->tp_flags & _Py_TPFLAGS_MATCH_SELF) != 0;
    if (names && !PyTuple_CheckExact(names))
        PyErr_Format(PyExc_TypeError, "%s.__match_args__ must be a tuple (got %s)", cls->tp_name,
                     Py_TYPE(names)->tp_name);
    else if (count > (names ? allowed = AC_SIZE(names) : allowed))
        PyErr_Format(PyExc_TypeError, "%s() accepts %zd positional sub-pattern%s (%zd given)", cls->tp_name, allowed,
                     allowed == 1 ? "" : "s", count);
    else
        return names ? names : Py_NewRef(Py_None);
    Py_XDECREF(names);
    return NULL;
}

static PyObject *read_attributes(PyObject *subject, PyTypeObject *cls, PyObject *names, Py_ssize_t positional,
                                 PyObject *keyword_names) {
    PyObject *values = ac_convert_new_tuple(positional + AC_SIZE(keyword_names));
    for (Py_ssize_t i = 0; values && i < AC_SIZE(values); i++) {
        if (i < positional && names == Py_None) {
            AC_TUPLE_ITEMS(values)[i] = Py_NewRef(subject);
            continue;
        }
        PyObject *name = i < positional ? AC_TUPLE_ITEMS(names)[i] : AC_TUPLE_ITEMS(keyword_names)[i - positional];
        if (!PyUnicode_CheckExact(name))
            PyErr_Format(PyExc_TypeError, "__match_args__ elements must be strings (got %s)", Py_TYPE(name)->tp_name);
        else if (names != Py_None && is_among(name, names, Py_MIN(i, positional)))
            PyErr_Format(PyExc_TypeError, "%s() got multiple sub-patterns for attribute %R", cls->tp_name, name);
        else if (ac_attribute_optional(subject, name, &AC_TUPLE_ITEMS(values)[i]) > 0)
            continue;
        return no_match(values);
    }
    return values;
}

int ac_match_instance(PyObject *subject, PyObject *cls) {
    if (ac_likely(PyType_Check(cls))) return ac_isinstance(subject, cls);
    return PyErr_Format(PyExc_TypeError, "%s", AC_NOT_A_CLASS_PATTERN), -1;
}

/* After a match, when the class's version is enough to tell that the names are still these. */
static void remember_names(PyTypeObject *cls, PyObject *names, Py_ssize_t positional, AcMatchCache *cache) {
    static PyObject *name;
    if (!ac_interned(&name, "__match_args__")) return PyErr_Clear();
    PyObject *found = _PyType_Lookup(cls, name);
    if (!PyType_CheckExact(cls) || (names == Py_None ? found && positional : found != names)) return;
    if (cache->names != names) memset(cache->fields, 0, sizeof cache->fields);
    Py_XSETREF(cache->names, Py_NewRef(names));
    cache->class_key = ac_cacheable_key(cls);
}

/* False unless every value is there for the taking. */
AC_INLINE int peek_attributes(PyObject *subject, Py_ssize_t positional, PyObject *keyword_names, AcMatchCache *cache,
                              PyObject **out) {
    for (Py_ssize_t i = 0; i < positional + AC_SIZE(keyword_names); i++) {
        if ((out[i] = ac_peek_attribute(subject, &cache->fields[i]))) continue;
        PyObject *name = i >= positional ? AC_TUPLE_ITEMS(keyword_names)[i - positional]
                         : cache->names == Py_None ? NULL : AC_TUPLE_ITEMS(cache->names)[i];
        if (!(out[i] = name ? ac_attribute_look(subject, name, &cache->fields[i]) : subject)) return 0;
    }
    return 1;
}

PyObject *ac_match_attributes(PyObject *subject, PyObject *cls, Py_ssize_t positional, PyObject *keyword_names,
                              AcMatchCache *cache) {
    PyTypeObject *type = (PyTypeObject *)cls;
    Py_ssize_t count = positional + AC_SIZE(keyword_names);
    PyObject *peeked[AC_MOST_MATCHED];
    if (cache->class_key == ac_type_key(type) && peek_attributes(subject, positional, keyword_names, cache, peeked))
        return ac_tuple_of(count, peeked);
    PyObject *names = positional ? positional_names(type, positional) : Py_NewRef(Py_None);
    if (!names) return NULL;
    PyObject *values = read_attributes(subject, type, names, positional, keyword_names);
    if (values && values != Py_None && count <= AC_MOST_MATCHED) remember_names(type, names, positional, cache);
    Py_DECREF(names);
    return values;
}

/* Goes through the subject's `get`, so that a defaultdict does not grow. NULL with nothing raised when absent. */
static PyObject *read_key(PyObject *subject, PyObject *key) {
    static PyObject *get, *absent;
    if (PyDict_CheckExact(subject)) return Py_XNewRef(PyDict_GetItemWithError(subject, key));
    if (!ac_interned(&get, "get") || (!absent && !(absent = PyObject_CallNoArgs((PyObject *)&PyBaseObject_Type))))
        return NULL;
    PyObject *value = PyObject_CallMethodObjArgs(subject, get, key, absent, NULL);
    if (value == absent) Py_CLEAR(value);
    return value;
}

/* Whether they are strs that differ, as literal keys are. */
static int are_distinct_texts(PyObject *keys) {
    for (Py_ssize_t i = 0; i < AC_SIZE(keys); i++)
        if (!ac_is_text(AC_TUPLE_ITEMS(keys)[i]) || is_among(AC_TUPLE_ITEMS(keys)[i], keys, i)) return 0;
    return 1;
}

PyObject *ac_match_keys(PyObject *subject, PyObject *keys) {
    int may_repeat = !are_distinct_texts(keys);
    PyObject *seen = may_repeat ? PySet_New(NULL) : NULL;
    PyObject *values = seen || !may_repeat ? ac_convert_new_tuple(AC_SIZE(keys)) : NULL;
    for (Py_ssize_t i = 0; values && i < AC_SIZE(keys); i++) {
        PyObject *key = AC_TUPLE_ITEMS(keys)[i];
        if (!seen || ac_lookup_add(seen, key) == 0) {
            if (seen && PySet_GET_SIZE(seen) == i)
                PyErr_Format(PyExc_ValueError, "mapping pattern checks duplicate key (%R)", key);
            else if ((AC_TUPLE_ITEMS(values)[i] = read_key(subject, key))) continue;
        }
        values = no_match(values);
        break;
    }
    Py_XDECREF(seen);
    return values;
}

PyObject *ac_match_rest(PyObject *subject, PyObject *keys) {
    PyObject *rest = PyDict_New();
    if (rest && ac_item_update(rest, subject) < 0) Py_CLEAR(rest);
    for (Py_ssize_t i = 0; rest && i < AC_SIZE(keys); i++)
        if (PyDict_DelItem(rest, AC_TUPLE_ITEMS(keys)[i]) < 0) Py_CLEAR(rest);
    return rest;
}
