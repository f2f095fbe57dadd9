/* Global names, behind caches like those of attribute.h. */
#ifndef AC_GLOBALS_H
#define AC_GLOBALS_H

typedef struct {
    uint32_t keys_key;       /* the version of the globals' keys, plus one */
    uint32_t offset;         /* of the entry, in bytes from the start of the keys */
    uint16_t builtins_shape; /* 0 for a global */
    PyObject *name;
} AcGlobalCache;

AC_API PyObject *ac_globals_get(PyObject *globals, PyObject *builtins, PyObject *name, AcGlobalCache *cache);
/* A name in a class body, whose namespace can be any mapping; and `del name` there or among the globals. */
AC_API PyObject *ac_globals_name(PyObject *names, PyObject *globals, PyObject *builtins, PyObject *name);
AC_API int ac_globals_delete_name(PyObject *names, PyObject *name);

/* The cache holds where the value is, not the value, so stores to globals leave it valid. */
AC_INLINE PyObject *ac_peek_global(PyObject *globals, PyObject *builtins, const AcGlobalCache *cache) {
    AcKeys *keys = ac_keys(globals);
    if (ac_unlikely(keys->version + 1 != cache->keys_key)) return NULL;
    AcEntry *entry = (AcEntry *)((char *)keys + cache->offset);
    if (cache->builtins_shape) {
        keys = ac_keys(builtins);
        entry = (AcEntry *)((char *)keys + cache->offset);
        if (ac_unlikely(ac_keys_shape(keys) != cache->builtins_shape || entry->key != cache->name)) return NULL;
    }
    if (!entry->value) __builtin_unreachable();
    return ac_unlikely(AC_IS_LAZY(entry->value)) ? NULL : entry->value;
}

AC_INLINE PyObject *ac_get_global(PyObject *globals, PyObject *builtins, PyObject *name, AcGlobalCache *cache) {
    PyObject *value = ac_peek_global(globals, builtins, cache);
    return ac_likely(value != NULL) ? Py_NewRef(value) : ac_globals_get(globals, builtins, name, cache);
}

#endif
