/* How each CPython version lays out ints, dicts and instances. The value helpers reach those only through here. */
#ifndef AC_LAYOUTS_H
#define AC_LAYOUTS_H

#if PyLong_SHIFT != 30
#error "autoc needs a CPython with 30-bit digits"
#endif

/* ---- Reference counts ---- */

/* Drops a reference; true when it was the last. */
AC_INLINE int ac_drop(PyObject *o) {
#if PY_VERSION_HEX >= 0x030C0000
    if (_Py_IsImmortal(o)) return 0;
#endif
    return --o->ob_refcnt == 0;
}

/* Gives fresh or pooled memory one reference, whatever its count and flags were. */
AC_INLINE void ac_revive(PyObject *o) {
#if PY_VERSION_HEX >= 0x030E0000
    o->ob_refcnt_full = 1;
#else
    o->ob_refcnt = 1;
#endif
}

AC_INLINE void ac_deallocate(PyObject *o) {
#if PY_VERSION_HEX >= 0x030D0000
    _Py_Dealloc(o); /* tells reference tracers, and from 3.14 bounds the depth of nested deallocation */
#else
    Py_TYPE(o)->tp_dealloc(o);
#endif
}

/* ---- Ints ---- */

#define AC_SMALL_MIN (-5)
#define AC_SMALL_MAX (PY_VERSION_HEX >= 0x030F0000 ? 1024 : 256)

#if PY_VERSION_HEX >= 0x030C0000
#define AC_DIGITS_OFFSET offsetof(PyLongObject, long_value.ob_digit)
#define AC_LONG_TAG(o) (((PyLongObject *)(o))->long_value.lv_tag)
AC_INLINE size_t ac_digit_count(PyObject *o) { return AC_LONG_TAG(o) >> 3; }
AC_INLINE int64_t ac_sign(PyObject *o) { return 1 - (int64_t)(AC_LONG_TAG(o) & 3); }
AC_INLINE int ac_is_compact(PyObject *o) { return AC_LONG_TAG(o) < (2 << 3); }
AC_INLINE int64_t ac_compact_value(PyObject *o) { return ac_sign(o) * ((PyLongObject *)o)->long_value.ob_digit[0]; }
AC_INLINE void ac_set_digit_count(PyObject *o, size_t count, int negative) {
    AC_LONG_TAG(o) = count << 3 | (negative ? 2 : 0);
}
#else
#define AC_DIGITS_OFFSET offsetof(PyLongObject, ob_digit)
AC_INLINE size_t ac_digit_count(PyObject *o) { return Py_ABS(Py_SIZE(o)); }
AC_INLINE int64_t ac_sign(PyObject *o) { return (Py_SIZE(o) > 0) - (Py_SIZE(o) < 0); }
AC_INLINE int ac_is_compact(PyObject *o) { return (size_t)(Py_SIZE(o) + 1) < 3; }
AC_INLINE int64_t ac_compact_value(PyObject *o) { return Py_SIZE(o) * (int64_t)((PyLongObject *)o)->ob_digit[0]; }
AC_INLINE void ac_set_digit_count(PyObject *o, size_t count, int negative) {
    ((PyVarObject *)o)->ob_size = negative ? -(Py_ssize_t)count : (Py_ssize_t)count;
}
#endif

AC_INLINE digit *ac_digits(PyObject *o) { return (digit *)((char *)o + AC_DIGITS_OFFSET); }

/* ---- Dicts ---- */

/* The head of PyDictKeysObject, the same from 3.11 to 3.15. The hash table follows it, then the entries. */
typedef struct {
    Py_ssize_t references;
    uint8_t log2_size, log2_index_bytes, kind;
    uint32_t version; /* reset to 0 whenever a key comes or goes */
    Py_ssize_t usable, entries;
} AcKeys;

enum { AC_KEYS_GENERAL, AC_KEYS_UNICODE, AC_KEYS_SPLIT };

typedef struct { PyObject *key, *value; } AcEntry;
typedef struct { Py_hash_t hash; AcEntry pair; } AcHashedEntry; /* in AC_KEYS_GENERAL tables */

AC_INLINE AcKeys *ac_keys(PyObject *dict) { return (AcKeys *)((PyDictObject *)dict)->ma_keys; }
AC_INLINE void *ac_entries(AcKeys *keys) { return (char *)(keys + 1) + ((size_t)1 << keys->log2_index_bytes); }
AC_INLINE AcKeys *ac_shared_keys(PyTypeObject *type) { return (AcKeys *)((PyHeapTypeObject *)type)->ht_cached_keys; }

/* Never 0. Tables of one shape have their entries at the same offsets. */
AC_INLINE uint16_t ac_keys_shape(AcKeys *keys) { return (uint16_t)(keys->log2_index_bytes | keys->kind << 8); }

/* Whether the runtime may write this entry itself: no watcher to tell, and the collector already knows what it must.
 * If so, the dict is marked as changed. */
AC_INLINE int ac_claim_dict(PyObject *dict, PyObject *key, PyObject *value) {
#if PY_VERSION_HEX >= 0x030E0000
    return !(((PyDictObject *)dict)->_ma_watcher_tag & 0xFF);
#else
    uint64_t *tag = (uint64_t *)(&((PyDictObject *)dict)->ma_used + 1); /* ma_version_tag, which is deprecated */
    static uint64_t version = 1ULL << 62;                               /* far from CPython's own counter */
    int tracked = ((uintptr_t *)dict)[-2] != 0;
    if (!tracked && (Py_TYPE(key)->tp_flags | Py_TYPE(value)->tp_flags) & Py_TPFLAGS_HAVE_GC) return 0;
    if (PY_VERSION_HEX >= 0x030C0000 && *tag & 0xFFF) return 0;
    *tag = version += 0x1000;
    return 1;
#endif
}

/* ---- Tuples ---- */

AC_INLINE void ac_forget_tuple_hash(PyObject *tuple) {
#if PY_VERSION_HEX >= 0x030E0000
    ((PyTupleObject *)tuple)->ob_hash = -1;
#endif
}

/* ---- Instances ---- */

/* Changes whenever the type or a base does. Offset by one, so that a zeroed cache matches no type. */
AC_INLINE uint32_t ac_type_key(PyTypeObject *type) { return type->tp_version_tag + 1; }

/* The same, but 0 when the type has no version. A call of _PyType_Lookup gives it one if it can. */
AC_INLINE uint32_t ac_cacheable_key(PyTypeObject *type) {
#if PY_VERSION_HEX < 0x030D0000
    if (!(type->tp_flags & Py_TPFLAGS_VALID_VERSION_TAG)) return 0;
#endif
    return type->tp_version_tag ? ac_type_key(type) : 0;
}

/* An instance of a plain class keeps its attributes in an array, indexed like the class's shared keys, until
 * something makes it use a dict. ac_values_place is 0 for types whose instances have no such array; else ac_values
 * takes it and gives the array, or NULL when this instance has left it. */
#if PY_VERSION_HEX >= 0x030D0000
typedef struct { uint8_t capacity, size, embedded, valid; PyObject *values[1]; } AcValues;

AC_INLINE int ac_values_place(PyTypeObject *type) {
    return type->tp_flags & Py_TPFLAGS_INLINE_VALUES ? (int)type->tp_basicsize : 0;
}
AC_INLINE PyObject **ac_values(PyObject *o, size_t place) {
    AcValues *head = (AcValues *)((char *)o + place);
    return ac_likely(head->valid) ? head->values : NULL;
}
AC_INLINE PyObject *ac_managed_dict(PyObject *o) { return ((PyObject **)o)[-3]; }
/* A dict may share the array, and then stores must go through it. */
AC_INLINE PyObject **ac_writable_values(PyObject *o, size_t place) {
    return ac_unlikely(ac_managed_dict(o) != NULL) ? NULL : ac_values(o, place);
}
AC_INLINE void ac_note_insertion(PyObject **values, size_t index) {
    AcValues *head = (AcValues *)((char *)values - offsetof(AcValues, values));
    ((uint8_t *)(values + head->capacity))[head->size++] = (uint8_t)index;
}
AC_INLINE void ac_forget_insertions(PyObject **values) {
    ((AcValues *)((char *)values - offsetof(AcValues, values)))->size = 0;
}
AC_INLINE void ac_free_values(PyObject **values) {} /* they are part of the instance */
AC_INLINE PyObject **ac_split_values(PyObject *dict) { return ((AcValues *)((PyDictObject *)dict)->ma_values)->values; }
#else
AC_INLINE int ac_values_place(PyTypeObject *type) {
    return type->tp_flags & Py_TPFLAGS_MANAGED_DICT && ac_shared_keys(type);
}
#if PY_VERSION_HEX >= 0x030C0000
AC_INLINE PyObject **ac_values(PyObject *o, size_t place) {
    uintptr_t tagged = ((uintptr_t *)o)[-3];
    return ac_likely(tagged & 1) ? (PyObject **)(tagged + 1) : NULL;
}
AC_INLINE PyObject *ac_managed_dict(PyObject *o) { return ((uintptr_t *)o)[-3] & 1 ? NULL : ((PyObject **)o)[-3]; }
#else
AC_INLINE PyObject **ac_values(PyObject *o, size_t place) { return ((PyObject ***)o)[-4]; }
AC_INLINE PyObject *ac_managed_dict(PyObject *o) { return ((PyObject **)o)[-3]; }
#endif
AC_INLINE PyObject **ac_writable_values(PyObject *o, size_t place) { return ac_values(o, place); }
AC_INLINE void ac_note_insertion(PyObject **values, size_t index) {
    uint8_t *size = (uint8_t *)values - 2;
    int count = ++*size;
    size[-count] = (uint8_t)index;
}
AC_INLINE void ac_forget_insertions(PyObject **values) { ((uint8_t *)values)[-2] = 0; }
AC_INLINE void ac_free_values(PyObject **values) { PyMem_Free((char *)values - ((uint8_t *)values)[-1]); }
AC_INLINE PyObject **ac_split_values(PyObject *dict) { return (PyObject **)((PyDictObject *)dict)->ma_values; }
#endif

/* The bytes before an instance of a collected type: the collector's links, and perhaps a dict and weak references. */
AC_INLINE size_t ac_instance_prefix(PyTypeObject *type) {
#if PY_VERSION_HEX >= 0x030C0000
    return (type->tp_flags & Py_TPFLAGS_PREHEADER ? 4 : 2) * sizeof(PyObject *);
#else
    return (type->tp_flags & Py_TPFLAGS_MANAGED_DICT ? 4 : 2) * sizeof(PyObject *);
#endif
}

/* ---- Functions and messages ---- */

#if PY_VERSION_HEX >= 0x030D0000
#ifndef __cplusplus
PyAPI_FUNC(PyObject *) _PyUnicode_JoinArray(PyObject *, PyObject *const *, Py_ssize_t);
#endif
#define ac_extend_list PyList_Extend
#define ac_optional_attribute PyObject_GetOptionalAttr
#else
#define ac_optional_attribute _PyObject_LookupAttr
static inline int ac_extend_list(PyObject *list, PyObject *iterable) {
    PyObject *none = _PyList_Extend((PyListObject *)list, iterable);
    Py_XDECREF(none);
    return none ? 0 : -1;
}
#endif

#if PY_VERSION_HEX >= 0x030C0000
#define ac_type_dict PyType_GetDict
#define AC_NEXT_KEYS_VERSION() (PyInterpreterState_Get()->dict_state.next_keys_version++) /* needs pycore_interp.h */
#else
#define ac_type_dict(type) Py_NewRef((type)->tp_dict)
#endif

/* The stand-in that `lazy import` binds to a name. */
#if PY_VERSION_HEX >= 0x030F0000
PyAPI_DATA(PyTypeObject) PyLazyImport_Type;
#ifndef __cplusplus
PyAPI_FUNC(PyObject *) _PyLazyImport_Reify(PyThreadState *, PyObject *, PyObject *, PyObject *);
#endif
#define AC_IS_LAZY(o) Py_IS_TYPE(o, &PyLazyImport_Type)
#define AC_RESOLVE_LAZY(o, name, scope) _PyLazyImport_Reify(PyThreadState_Get(), o, name, scope)
#else
#define AC_IS_LAZY(o) 0
#define AC_RESOLVE_LAZY(o, name, scope) Py_NewRef(o)
#endif

#define AC_UNPACK_TELLS_SIZE (PY_VERSION_HEX >= 0x030E0000)
#define AC_STAR_NAMES_CALLABLE (PY_VERSION_HEX < 0x030F0000)
#define AC_ANY_ATTRIBUTE_ERROR_MEANS_NO_MAPPING (PY_VERSION_HEX < 0x030F0000)
#if PY_VERSION_HEX >= 0x030F0000
#define AC_NOT_A_MAPPING(o) "'%T' object is not a mapping", o
#define AC_BAD_DOUBLE_STAR(o) "Value after ** must be a mapping, not %T", o
#else
#define AC_NOT_A_MAPPING(o) "'%.200s' object is not a mapping", Py_TYPE(o)->tp_name
#endif
#define AC_NOT_A_CLASS_PATTERN \
    (PY_VERSION_HEX >= 0x030F0000 ? "class pattern must refer to a class" : \
     PY_VERSION_HEX >= 0x030C0000 ? "called match pattern must be a class" : "called match pattern must be a type")

#endif
