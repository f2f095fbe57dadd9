/* dict's and set's methods on top of the searches in lookup.c. */
#include "autoc.h"

PyObject *ac_dicts_get(PyObject *self, PyObject *key, PyObject *fallback) {
    AcFound entry = ac_lookup_dict(self, key);
    if (ac_unlikely(entry.found == AC_UNSURE)) return AC_CALL_METHOD("get", self, key, fallback);
    return Py_NewRef(entry.found ? entry.value : fallback ? fallback : Py_None);
}

PyObject *ac_dicts_setdefault(PyObject *self, PyObject *key, PyObject *fallback) {
    PyObject *value = ac_lookup_dict(self, key).value;
    return Py_XNewRef(value ? value : PyDict_SetDefault(self, key, fallback));
}

PyObject *ac_dicts_pop(PyObject *self, PyObject *key, PyObject *fallback) {
    AcFound entry = ac_lookup_remove(self, key);
    if (entry.value) return entry.value;
    return !entry.found && fallback ? Py_NewRef(fallback) : AC_CALL_METHOD("pop", self, key, fallback);
}

AC_COLD static PyObject *new_template(PyObject *keys) {
    PyObject *made = PyDict_New();
    for (Py_ssize_t i = 0; made && i < AC_SIZE(keys); i++)
        if (PyDict_SetItem(made, AC_TUPLE_ITEMS(keys)[i], Py_None) < 0) Py_CLEAR(made);
    return made;
}

PyObject *ac_dicts_record(PyObject **model, PyObject *keys, PyObject *const *values) {
    PyObject *dict = *model || (*model = new_template(keys)) ? PyDict_Copy(*model) : NULL;
    int may_cycle = 0;
    for (Py_ssize_t i = 0; i < AC_SIZE(keys); i++) {
        may_cycle |= ac_may_cycle(values[i]);
        if (dict) Py_SETREF(((AcEntry *)ac_entries(ac_keys(dict)))[i].value, values[i]);
        else Py_DECREF(values[i]);
    }
    return dict && may_cycle && !ac_links(dict)->next ? ac_tracked(dict) : dict;
}

int ac_dicts_remove(PyObject *set, PyObject *key) {
    if (ac_lookup_set(set, key) != 1) return ac_status_of(AC_CALL_METHOD("remove", set, key, NULL));
    return PySet_Discard(set, key) < 0 ? -1 : 0;
}

int ac_dicts_discard(PyObject *set, PyObject *key) {
    int found = ac_lookup_set(set, key);
    if (found == AC_UNSURE) return ac_status_of(AC_CALL_METHOD("discard", set, key, NULL));
    return found && PySet_Discard(set, key) < 0 ? -1 : 0;
}

AC_INLINE AcEntry next_entry(PyObject *dict, Py_ssize_t *position) {
    AcKeys *keys = ac_keys(dict);
    AcEntry entry = {NULL, NULL};
    if (ac_unlikely(keys->kind == AC_KEYS_SPLIT)) {
        PyDict_Next(dict, position, &entry.key, &entry.value);
        return entry;
    }
    while (!entry.value && *position < keys->entries) {
        Py_ssize_t index = (*position)++;
        entry = keys->kind == AC_KEYS_GENERAL ? ((AcHashedEntry *)ac_entries(keys))[index].pair
                                              : ((AcEntry *)ac_entries(keys))[index];
    }
    return entry;
}

AcEntry ac_dicts_next(PyObject *dict, AcDictLoop *loop) {
    const char *problem = "dictionary changed size during iteration";
    if (ac_likely(PyDict_GET_SIZE(dict) == loop->size)) {
        AcEntry entry = next_entry(dict, &loop->position);
        if (!entry.value) return (AcEntry){NULL, NULL};
        if (ac_likely(loop->remaining--)) return entry;
        problem = "dictionary keys changed during iteration";
    }
    PyErr_SetString(PyExc_RuntimeError, problem);
    return (AcEntry){NULL, NULL};
}
