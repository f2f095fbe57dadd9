/* Methods of an exact dict or set, and loops over a dict. An optional argument that was left out is NULL. */
#ifndef AC_DICTS_H
#define AC_DICTS_H

AC_API PyObject *ac_dicts_get(PyObject *self, PyObject *key, PyObject *fallback);

AC_INLINE PyObject *ac_get_key(PyObject *dict, PyObject *key, PyObject *fallback) {
    AcFound entry = ac_lookup_dict(dict, key);
    if (ac_unlikely(entry.found == AC_UNSURE)) return ac_dicts_get(dict, key, fallback);
    return Py_NewRef(entry.found ? entry.value : fallback ? fallback : Py_None);
}

/* `key in o`, where that is probably a dict, and where it is probably a set. */
AC_INLINE int ac_has_key(PyObject *o, PyObject *key) {
    int found = ac_likely(PyDict_CheckExact(o)) ? (int)ac_lookup_dict(o, key).found : AC_UNSURE;
    return ac_likely(found != AC_UNSURE) ? found : ac_compare_contains(o, key);
}

AC_INLINE int ac_has_member(PyObject *o, PyObject *key) {
    int found = ac_likely(PySet_CheckExact(o) || PyFrozenSet_CheckExact(o)) ? ac_lookup_set(o, key) : AC_UNSURE;
    return ac_likely(found != AC_UNSURE) ? found : ac_compare_contains(o, key);
}

/* dict(o) */
AC_INLINE PyObject *ac_dict_of(PyObject *o) {
    return PyDict_CheckExact(o) ? ac_item_copy_dict(o) : PyObject_CallOneArg((PyObject *)&PyDict_Type, o);
}

/* {**o} */
static inline PyObject *ac_spread_dict(PyObject *o) {
    if (PyDict_CheckExact(o)) return ac_item_copy_dict(o);
    PyObject *dict = ac_convert_new_dict();
    return dict && ac_item_update(dict, o) < 0 ? (Py_DecRef(dict), (PyObject *)NULL) : dict;
}

/* The next member of a set that had `size` when the loop began. NULL when exhausted or failed. */
static inline PyObject *ac_next_member(PyObject *o, Py_ssize_t *position, Py_ssize_t size) {
    PySetObject *set = (PySetObject *)o;
    if (ac_unlikely(set->used != size)) return PyErr_Format(PyExc_RuntimeError, "Set changed size during iteration");
    for (Py_ssize_t i = *position; i <= set->mask; i++)
        if (set->table[i].key && set->table[i].hash != -1) return *position = i + 1, Py_NewRef(set->table[i].key);
    return NULL;
}

AC_INLINE PyObject *ac_set_default(PyObject *dict, PyObject *key, PyObject *fallback) {
    intptr_t held = ac_lookup_offer(dict, key, fallback, 1);
    return held == -1 ? NULL : Py_NewRef(held ? (PyObject *)held : fallback);
}

static inline PyObject *ac_pop_key(PyObject *dict, PyObject *key, PyObject *fallback) {
    AcFound entry = ac_lookup_remove(dict, key);
    if (entry.value) return entry.value;
    return !entry.found && fallback ? Py_NewRef(fallback) : AC_CALL_METHOD("pop", dict, key, fallback);
}

static inline int ac_remove(PyObject *set, PyObject *key) {
    return ac_lookup_discard(set, key) == 1 ? 0 : ac_status_of(AC_CALL_METHOD("remove", set, key, NULL));
}

static inline int ac_discard(PyObject *set, PyObject *key) {
    return ac_lookup_discard(set, key) != AC_UNSURE ? 0 : ac_status_of(AC_CALL_METHOD("discard", set, key, NULL));
}

/* A loop over an exact dict, or its keys, values or items, with no view, iterator or pair. */
typedef struct { Py_ssize_t position, size, remaining; } AcDictLoop;

AC_INLINE AcDictLoop ac_dict_loop(PyObject *dict) {
    AcDictLoop loop = {0, ((PyDictObject *)dict)->ma_used, ((PyDictObject *)dict)->ma_used};
    return loop;
}

/* The next key and value, both borrowed. The key is NULL when exhausted or failed: PyErr_Occurred tells which. */
AC_API AcEntry ac_dicts_next(PyObject *dict, AcDictLoop *loop);

AC_INLINE AcEntry ac_next_entry(PyObject *dict, AcDictLoop *loop) {
    AcKeys *keys = ac_keys(dict);
    if (ac_likely(((PyDictObject *)dict)->ma_used == loop->size && loop->position < keys->entries &&
                  loop->remaining && keys->kind != AC_KEYS_SPLIT)) {
        AcEntry *entry = keys->kind == AC_KEYS_GENERAL ? &((AcHashedEntry *)ac_entries(keys))[loop->position].pair
                                                       : (AcEntry *)ac_entries(keys) + loop->position;
        if (ac_likely(entry->value != NULL)) return loop->position++, loop->remaining--, *entry;
    }
    return ac_dicts_next(dict, loop);
}

#endif
