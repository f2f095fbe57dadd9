/* dict's and set's methods on top of the searches in lookup.c. */
#include "autoc.h"

PyObject *ac_dicts_get(PyObject *self, PyObject *key, PyObject *fallback) {
    AcFound entry = ac_lookup_dict(self, key);
    if (ac_unlikely(entry.found == AC_UNSURE)) return AC_CALL_METHOD("get", self, key, fallback);
    return Py_NewRef(entry.found ? entry.value : fallback ? fallback : Py_None);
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
