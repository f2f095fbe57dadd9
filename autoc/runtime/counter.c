/* Counting and ranking keys that run no code when they are hashed and compared. Other keys are left to the real
 * methods. */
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

/* 1; 0 if that may run code; or -1. */
static int count_item(PyObject *counter, PyObject *item) {
    AcFound entry = ac_lookup_dict(counter, item);
    if (entry.found && !(entry.value && PyLong_CheckExact(entry.value) && ac_is_compact(entry.value))) return 0;
    PyObject *more = ac_box_int(entry.found ? ac_compact_value(entry.value) + 1 : 1);
    int status = more && ac_lookup_store(counter, item, more) == 0 ? 1 : -1;
    ac_release_optional(more);
    return status;
}

/* The first item that it could not count; else NULL, with or without an exception. */
static PyObject *count_items(PyObject *counter, PyObject *source, Py_ssize_t *position) {
    for (PyObject *item; (item = ac_next(source, position));) {
        int status = count_item(counter, item);
        if (!status) return item;
        ac_release(item);
        if (status < 0) break;
    }
    return NULL;
}

static int count_all(PyObject *counter, PyObject *iterable) {
    Py_ssize_t position;
    PyObject *source = ac_item_iterate(iterable, &position);
    PyObject *left = source ? count_items(counter, source, &position) : NULL;
    ac_release_optional(left);
    ac_release_optional(source);
    return !left && !PyErr_Occurred();
}

/* An iterator may run code and cannot start again. At a key that needs code, or at an error, the real methods take over
 * with a sieve: an iterator that begins with that key or error, and goes on counting what it can itself. */
typedef struct { PyObject_HEAD PyObject *counter, *source, *item, *error; } Sieve;

static PyObject *sift(PyObject *self) {
    Sieve *sieve = (Sieve *)self;
    PyObject *item = sieve->item, *error = sieve->error;
    Py_ssize_t position = AC_PLAIN_ITERATOR;
    sieve->item = sieve->error = NULL;
    if (error) ac_give_exception(error);
    return item || error || !sieve->source ? item : count_items(sieve->counter, sieve->source, &position);
}

static PyTypeObject sieve_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "iterator", .tp_basicsize = sizeof(Sieve), .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_iter = PyObject_SelfIter, .tp_iternext = sift};

static int count_once(PyObject *initializer, PyObject *counter, PyObject *iterator) {
    Py_ssize_t position = AC_PLAIN_ITERATOR;
    PyObject *item = count_items(counter, iterator, &position), *error = ac_take_exception();
    if (!item && !error) return 0;
    Sieve *sieve = PyType_Ready(&sieve_type) < 0 ? NULL : PyObject_New(Sieve, &sieve_type);
    if (!sieve) return Py_XDECREF(item), Py_XDECREF(error), -1;
    sieve->counter = counter, sieve->source = iterator; /* borrowed, for the time of the call */
    sieve->item = item, sieve->error = error;
    PyObject *args[] = {NULL, counter, (PyObject *)sieve};
    int status = ac_status_of(ac_call(initializer, args + 1, 2, NULL));
    sieve->source = NULL;
    Py_CLEAR(sieve->item);
    Py_CLEAR(sieve->error);
    Py_DECREF(sieve);
    return status;
}

static int is_builtin_iterator(PyObject *o) {
    return !(Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE) && Py_TYPE(o)->tp_iter == PyObject_SelfIter && PyIter_Check(o);
}

PyObject *ac_counter_new(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    static PyObject *nothing;
    int is_once = count == 1 && is_builtin_iterator(args[0]);
    int fits = !kwnames && (!count || is_once || (count == 1 && is_countable(args[0])));
    PyObject *initializer = fits ? Py_XNewRef(initializer_of(callable)) : NULL, *counter = NULL;
    if (!initializer) return PyErr_Clear(), ac_call(callable, args, count, kwnames);
    if (nothing || (nothing = PyTuple_New(0))) counter = PyDict_Type.tp_new((PyTypeObject *)callable, nothing, NULL);
    if (counter && is_once && count_once(initializer, counter, args[0]) < 0) Py_CLEAR(counter);
    Py_DECREF(initializer);
    if (!counter || is_once || !count || count_all(counter, args[0])) return counter;
    PyErr_Clear();
    Py_DECREF(counter);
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
