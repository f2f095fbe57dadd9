/* Attributes and methods, each behind a cache at the site that uses it.
 *
 * A cache is a zeroed static. It serves one name (an interned str), and either loads or stores, never both. The
 * out-of-line functions fill it. A peek gives a borrowed reference, or NULL on a miss; it runs no code and raises
 * nothing. */
#ifndef AC_ATTRIBUTE_H
#define AC_ATTRIBUTE_H

/* A site's memory of an attribute that is not an instance's field, for the out-of-line functions to read. */
typedef struct {
    uint32_t type_key;
    uint16_t kind, shape; /* of the dict's keys; or the place of the instance's values */
    uint32_t detail;
    PyObject *found;
} AcDetour;

typedef struct {
    uint32_t type_key;
    uint16_t values_place; /* 0 for a member of __slots__ */
    uint16_t index;        /* in pointers, from the start of the values or else of the object */
    AcDetour detour;
} AcAttributeCache;

typedef struct {
    uint32_t type_key;
    uint16_t values_place; /* 0 when instances have no attributes of their own to hide the method */
    uint16_t shared_count; /* the class had this many shared keys, and the name was not one; keys are never removed */
    AcKeys *shared_keys;
    PyObject *method;
    AcDetour detour;
} AcMethodCache;

AC_API PyObject *ac_attribute_get(PyObject *o, PyObject *name, AcAttributeCache *cache);
AC_API int ac_attribute_set(PyObject *o, PyObject *name, PyObject *value, AcAttributeCache *cache);
AC_API int ac_attribute_set_float(PyObject *o, PyObject *name, double value, AcAttributeCache *cache);
AC_API int ac_attribute_set_int(PyObject *o, PyObject *name, int64_t value, AcAttributeCache *cache);
/* What o.name(...) calls. When *unbound is 1, `o` goes first among the arguments. */
AC_API PyObject *ac_attribute_get_method(PyObject *o, PyObject *name, AcMethodCache *cache, int *unbound);
/* super_callable(class_, self).name; as a method if `unbound` is not NULL. */
AC_API PyObject *ac_attribute_super(PyObject *super_callable, PyObject *class_, PyObject *self, PyObject *name,
                                    int *unbound);
/* A peek that also knows members of modules and classes and fields of named tuples, and fills the cache. */
AC_API PyObject *ac_attribute_look(PyObject *o, PyObject *name, AcAttributeCache *cache);
/* These run nothing and give borrowed references. An unbound method that no attribute of `o` hides, or NULL; the first
 * `name` after `class_` in a type's MRO, or NULL; and where `name` is in every instance that has it, counted in
 * pointers, or -1. */
AC_API PyObject *ac_attribute_method(PyObject *o, PyObject *name, AcMethodCache *cache);
AC_API PyObject *ac_attribute_inherited(PyTypeObject *type, PyObject *class_, PyObject *name);
AC_API int ac_attribute_field(PyTypeObject *type, PyObject *name, int writable, uint16_t *values_place);
/* Runs nothing. The attribute, borrowed; NULL if it certainly does not exist; or AC_DECLINED. */
AC_API PyObject *ac_attribute_plain(PyObject *o, PyObject *name);
/* ac_attribute_get, which need not raise the AttributeError. */
AC_API PyObject *ac_attribute_get_quietly(PyObject *o, PyObject *name, AcAttributeCache *cache);
/* getattr with a default: 1 and a new reference in *result, 0 for AttributeError, or -1. Takes any str. */
AC_API int ac_attribute_optional(PyObject *o, PyObject *name, PyObject **result);

AC_INLINE PyObject *ac_peek_attribute(PyObject *o, const AcAttributeCache *cache) {
    if (ac_unlikely(ac_type_key(Py_TYPE(o)) != cache->type_key)) return NULL;
    PyObject **base = cache->values_place ? ac_values(o, cache->values_place) : (PyObject **)o;
    return ac_likely(base != NULL) ? base[cache->index] : NULL;
}

AC_INLINE PyObject *ac_get_attribute(PyObject *o, PyObject *name, AcAttributeCache *cache) {
    PyObject *value = ac_peek_attribute(o, cache);
    return ac_likely(value != NULL) ? Py_NewRef(value) : ac_attribute_get(o, name, cache);
}

/* What a store cache's index counts from, or NULL on a miss. */
AC_INLINE PyObject **ac_store_base(PyObject *o, const AcAttributeCache *cache) {
    if (ac_unlikely(ac_type_key(Py_TYPE(o)) != cache->type_key)) return NULL;
    return cache->values_place ? ac_writable_values(o, cache->values_place) : (PyObject **)o;
}

/* Steals `value`. */
AC_INLINE void ac_store_at(PyObject **base, const AcAttributeCache *cache, PyObject *value) {
    size_t index = cache->index;
    PyObject *old = base[index];
    base[index] = value;
    if (old) ac_release(old);
    else if (cache->values_place) ac_note_insertion(base, index);
}

AC_INLINE int ac_set_attribute(PyObject *o, PyObject *name, PyObject *value, AcAttributeCache *cache) {
    PyObject **base = ac_store_base(o, cache);
    if (ac_unlikely(!base)) return ac_attribute_set(o, name, value, cache);
    ac_store_at(base, cache, Py_NewRef(value));
    return 0;
}

/* These write into the old box if only the object holds it, which voids a borrowed reference to that box. */
AC_INLINE int ac_set_attribute_float(PyObject *o, PyObject *name, double value, AcAttributeCache *cache) {
    PyObject **base = ac_store_base(o, cache);
    if (ac_likely(base && base[cache->index] && ac_overwrite_float(base[cache->index], value))) return 0;
    return ac_attribute_set_float(o, name, value, cache);
}

AC_INLINE int ac_set_attribute_int(PyObject *o, PyObject *name, int64_t value, AcAttributeCache *cache) {
    return ac_attribute_set_int(o, name, value, cache);
}

/* A hit is always unbound. */
AC_INLINE PyObject *ac_peek_method(PyObject *o, const AcMethodCache *cache) {
    if (ac_unlikely(ac_type_key(Py_TYPE(o)) != cache->type_key)) return NULL;
    if (cache->values_place &&
        ac_unlikely(!ac_values(o, cache->values_place) || cache->shared_keys->entries != cache->shared_count))
        return NULL;
    if (!cache->method) __builtin_unreachable();
    return cache->method;
}

AC_INLINE PyObject *ac_get_method(PyObject *o, PyObject *name, AcMethodCache *cache, int *unbound) {
    PyObject *method = ac_peek_method(o, cache);
    if (ac_likely(method != NULL)) {
        *unbound = 1;
        return Py_NewRef(method);
    }
    int found_unbound; /* a copy, so that the caller's can stay in a register */
    method = ac_attribute_get_method(o, name, cache, &found_unbound);
    *unbound = found_unbound;
    return method;
}

#endif
