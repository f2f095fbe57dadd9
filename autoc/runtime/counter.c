/* Counting and ranking keys that run no code when they are hashed and compared. At any other key the work so far is
 * thrown away, and the real method does it all. */
#include "autoc.h"

#define METHOD(name) {"collections/__init__.py", "Counter." name}

/* Borrowed: its __init__, if this is the standard class and not a subclass. */
static PyObject *initializer_of(PyObject *cls) {
    static AcHelpers helpers = {
        {{"__init__", METHOD("__init__")}, {"update", METHOD("update")}, {"get"}, {"__setitem__"}},
        {{"super"}, {"isinstance"}, {"_count_elements"}}};
    static PyObject *name;
    PyTypeObject *type = (PyTypeObject *)cls;
    if (!PyType_CheckExact(cls) || type->tp_base != &PyDict_Type || AC_SIZE(type->tp_mro) != 3 ||
        type->tp_new != PyDict_Type.tp_new || !ac_interned(&name, "__init__"))
        return NULL;
    PyObject *function = _PyType_Lookup(type, name);
    return function && ac_is_function(function) && ac_standard_has_helpers(function, type, &helpers) ? function : NULL;
}

/* Those that can be gone through again. */
static int is_countable(PyObject *o) {
    return PyList_CheckExact(o) || PyTuple_CheckExact(o) || ac_is_text(o) || PyBytes_CheckExact(o) ||
           Py_IS_TYPE(o, &PyDictValues_Type);
}

/* False, with or without an exception, if the real method must count. */
static int count_into(PyObject *counter, PyObject *iterable) {
    Py_ssize_t position;
    PyObject *source = ac_item_iterate(iterable, &position), *item;
    int is_counted = source != NULL;
    while (is_counted && (item = ac_next(source, &position))) {
        AcFound entry = ac_lookup_dict(counter, item);
        PyObject *more = entry.found < 0 ? NULL : ac_box_int(entry.value ? ac_compact_value(entry.value) + 1 : 1);
        is_counted = more && ac_is_compact(more) && ac_lookup_store(counter, item, more) == 0;
        ac_release_optional(more);
        ac_release(item);
    }
    ac_release_optional(source);
    return is_counted && !PyErr_Occurred();
}

PyObject *ac_counter_new(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    static PyObject *nothing;
    if (!kwnames && count <= 1 && (!count || is_countable(args[0])) && initializer_of(callable) &&
        (nothing || (nothing = PyTuple_New(0)))) {
        PyObject *counter = PyDict_Type.tp_new((PyTypeObject *)callable, nothing, NULL);
        if (!counter || !count || count_into(counter, args[0])) return counter;
        Py_DECREF(counter);
    }
    PyErr_Clear();
    return ac_call(callable, args, count, kwnames);
}

/* `nlargest` and `sorted` agree when all counts are ints. */
static PyObject *rank(PyObject *counter, int64_t most) {
    Py_ssize_t size = PyDict_GET_SIZE(counter);
    PyObject *keys = ac_new_list(size), *counts = keys ? ac_new_list(size) : NULL, *ranked = NULL;
    AcDictLoop loop = ac_dict_loop(counter);
    for (AcEntry entry; counts && loop.size == size && (entry = ac_dicts_next(counter, &loop)).key;) {
        if (!PyLong_CheckExact(entry.value)) break;
        AC_LIST_ITEMS(keys)[AC_SIZE(keys)++] = Py_NewRef(entry.key);
        AC_LIST_ITEMS(counts)[AC_SIZE(counts)++] = Py_NewRef(entry.value);
    }
    if (counts && AC_SIZE(counts) == size && ac_sort_both(keys, counts, 1)) ranked = ac_new_list(Py_MIN(most, size));
    for (Py_ssize_t i = 0; ranked && i < Py_MIN(most, size); i++) {
        PyObject *pair = ac_tuple_of(2, (PyObject *[]){AC_LIST_ITEMS(keys)[i], AC_LIST_ITEMS(counts)[i]});
        if (pair) AC_LIST_ITEMS(ranked)[AC_SIZE(ranked)++] = pair;
        else Py_CLEAR(ranked);
    }
    ac_release_optional(keys);
    ac_release_optional(counts);
    return ranked;
}

PyObject *ac_counter_most_common(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    static AcStandard expected = METHOD("most_common");
    static AcHelpers helpers = {{{"items"}}, {{"sorted"}}};
    PyObject *self, **rest = args, **attributes, *ranked;
    Py_ssize_t left = count;
    int64_t most = INT64_MAX;
    PyObject *function = kwnames ? NULL : ac_split_method(callable, &rest, &left, &self);
    if (ac_standard_is(function, &expected) && PyDict_Check(self) && !PyODict_Check(self) &&
        (!left || (left == 1 && ac_is_int64(rest[0], &most) && most > 0)) &&
        ac_standard_has_helpers(function, Py_TYPE(self), &helpers) &&
        (attributes = _PyObject_GetDictPtr(self)) && (!*attributes || !PyDict_GET_SIZE(*attributes)) &&
        (ranked = rank(self, most)))
        return ranked;
    PyErr_Clear();
    return ac_call(callable, args, count, kwnames);
}
