/* What specialised code reads without running anything, and the frameless twins of Python functions.
 *
 * A peek gives a borrowed reference, or NULL when generic code must take over. It runs no code and raises nothing.
 *
 * A quick function is the specialised code of a Python function with no frame: it takes and returns raw numbers, and
 * does only what cannot run unknown code. On a miss it suspends: its variables and temporaries go into a resumption,
 * and it returns its error value. Its caller then calls that resumption instead of the function, which pushes the real
 * frame and goes on in generic code. A quick caller does so by suspending in turn, so that every frame is real by the
 * time anything could look.
 *
 * Nothing here is AC_COLD: among so many calls of cold functions, gcc can take a whole loop for cold. */
#ifndef AC_QUICK_H
#define AC_QUICK_H

/* ---- Peeks ---- */

/* Where instances keep some attributes. A shape never changes or goes, so code may hold one while caches change. */
typedef struct {
    uint16_t values_place; /* 0 for __slots__ */
    uint16_t index[1];     /* one for each name */
} AcShape;

typedef struct {
    uint32_t version; /* of the class */
    const AcShape *shape;
} AcShapeEntry;

/* No instance hides the method while it keeps its values, and the class's shared keys are as many as they were. */
typedef struct {
    uint32_t version, values_place;
    PyObject *method;
    union {
        AcKeys *shared_keys;
        PyObject *property; /* whose getter the method is; see special.h */
    };
    Py_ssize_t shared_count;
} AcMethodEntry;

/* A site's cache has an entry for the latest class, then a table indexed by the class's version. */
enum { AC_SITE_CLASSES = 8 };
typedef struct {
    AcShapeEntry latest, table[AC_SITE_CLASSES];
    uint32_t refused, patience; /* the version of a class that had no shape, and how often to believe that */
} AcShapeTable;
typedef struct { AcMethodEntry latest, table[AC_SITE_CLASSES]; } AcMethodTable;
/* A class without a version has 0, which only these two entries could match. */
#define AC_EMPTY_TABLE {{UINT32_MAX}, {{UINT32_MAX}}}

/* What a site wants and expects: to store; instances with slots, or without; several classes by turns. */
enum { AC_TO_WRITE = 1, AC_IN_SLOTS = 2, AC_IN_VALUES = 4, AC_VARIED = 8 };

/* These fill a cache, and give what the peek would. `names` is a tuple. */
AC_API const AcShape *ac_shapes_fill(PyObject *o, PyObject *names, int flags, AcShapeTable *cache);
AC_API PyObject *ac_shapes_fill_method(PyObject *o, PyObject *name, int flags, AcMethodTable *cache, AcModule *module);
AC_API PyObject *ac_globals_fill(PyObject *globals, PyObject *builtins, PyObject *name, AcGlobalCache *cache);

#define AC_ENTRY_FOR(cache, o) (&(cache)->table[Py_TYPE(o)->tp_version_tag % AC_SITE_CLASSES])
#define AC_LIKELY_ENTRY(cache, o, flags) \
    ((flags) & AC_VARIED ? (__typeof__(&(cache)->latest))ac_opaque(AC_ENTRY_FOR(cache, o)) : &(cache)->latest)

/* Keeps gcc from computing an address again for each member. */
AC_INLINE void *ac_opaque(void *pointer) {
    __asm__("" : "+r"(pointer));
    return pointer;
}

AC_INLINE const AcShape *ac_shape(PyObject *o, PyObject *const *names, int flags, AcShapeTable *cache) {
    AcShapeEntry *entry = AC_LIKELY_ENTRY(cache, o, flags);
    if (ac_unlikely(entry->version != Py_TYPE(o)->tp_version_tag))
        return ac_shapes_fill(o, *names, flags, cache);
    if (!entry->shape) __builtin_unreachable();
    return entry->shape;
}

/* What a shape's indexes count from. */
AC_INLINE PyObject **ac_fields(PyObject *o, const AcShape *shape, int flags) {
    if (!o) __builtin_unreachable();
    if (flags & AC_IN_SLOTS || (!(flags & AC_IN_VALUES) && !shape->values_place)) return (PyObject **)o;
    size_t place = flags & AC_IN_VALUES ? AC_USUAL_VALUES_PLACE : shape->values_place;
    return flags & AC_TO_WRITE ? ac_writable_values(o, place) : ac_values(o, place);
}

#define AC_FIELD_INDEX(shape, position) (((const uint16_t *)(shape))[1 + (position)])
#define AC_FIELD(fields, shape, position) ((fields)[AC_FIELD_INDEX(shape, position)])

/* Steals `value`. */
AC_INLINE void ac_set_field(PyObject **fields, const AcShape *shape, int position, PyObject *value) {
    size_t index = AC_FIELD_INDEX(shape, position);
    PyObject *old = fields[index];
    fields[index] = value;
    if (old) ac_release(old);
    else if (shape->values_place) ac_note_insertion(fields, index);
}

/* A scalar holds no other object, and dies without running code. */
AC_INLINE int ac_is_scalar(PyObject *o) {
    return PyLong_CheckExact(o) || PyFloat_CheckExact(o) || PyBool_Check(o) || o == Py_None || PyUnicode_CheckExact(o);
}

AC_INLINE int ac_is_instance_or_none(PyObject *o) {
    return ac_likely(Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE) || o == Py_None;
}

/* Whether emptying the slot would run no code. */
AC_INLINE int ac_goes_quietly(AcSlot slot) {
    return !AC_SLOT_IS_COUNTED(slot) || ac_likely(Py_REFCNT((PyObject *)slot) > 1) || ac_is_scalar((PyObject *)slot);
}

/* Stores of numbers in a field or an item. They give 0, having done nothing, if what is there is no scalar. `shape`
 * is NULL for an item. */
AC_API int ac_quick_set_float(PyObject **fields, const AcShape *shape, size_t index, double value);
AC_API int ac_quick_set_int(PyObject **fields, const AcShape *shape, size_t index, int64_t value);
AC_API int ac_quick_set_bool(PyObject **fields, const AcShape *shape, size_t index, int value);

AC_INLINE int ac_put_float(PyObject **fields, const AcShape *shape, size_t index, double value) {
    PyObject *old = fields[index];
    return ac_likely((!shape || old) && ac_overwrite_float(old, value)) ||
           ac_quick_set_float(fields, shape, index, value);
}

/* `old` is the float that is there. */
AC_INLINE int ac_update_float(PyObject **fields, const AcShape *shape, size_t index, double value, void *old) {
    if (ac_unlikely(Py_REFCNT((PyObject *)old) != 1)) return ac_quick_set_float(fields, shape, index, value);
    ((PyFloatObject *)old)->ob_fval = value;
    return 1;
}

AC_INLINE int ac_put_int(PyObject **fields, const AcShape *shape, size_t index, int64_t value) {
    PyObject *old = fields[index];
    if (ac_likely(!shape || old)) {
        if (ac_is_small(value) && PyLong_CheckExact(old) && Py_REFCNT(old) > 1) {
            ac_drop(old);
            fields[index] = Py_NewRef((PyObject *)(ac_convert_zero + value));
            return 1;
        }
        if (ac_overwrite_int(old, value)) return 1;
    }
    return ac_quick_set_int(fields, shape, index, value);
}

AC_INLINE int ac_put_bool(PyObject **fields, const AcShape *shape, size_t index, int value) {
    PyObject *old = fields[index];
    if (ac_unlikely((shape && !old) || !PyBool_Check(old))) return ac_quick_set_bool(fields, shape, index, value);
    fields[index] = ac_box_bool(value);
    ac_drop(old);
    return 1;
}

AC_INLINE int ac_is_function_of(PyObject *o, AcModule *module) {
    PyFunctionObject *function = (PyFunctionObject *)o;
    return ac_is_function(o) && function->func_globals == module->globals && function->func_builtins == module->builtins;
}

AC_INLINE int ac_entry_serves(const AcMethodEntry *entry, PyObject *o, int flags) {
    if (ac_unlikely(entry->version != Py_TYPE(o)->tp_version_tag)) return 0;
    if (!entry->method) __builtin_unreachable();
    if (flags & AC_IN_SLOTS || (!(flags & AC_IN_VALUES) && !entry->values_place)) return 1;
    return ac_likely(ac_values(o, flags & AC_IN_VALUES ? AC_USUAL_VALUES_PLACE : entry->values_place) != NULL) &&
           ac_likely(entry->shared_keys->entries == entry->shared_count);
}

/* A function of this module that takes `o` first. */
AC_INLINE PyObject *ac_method_of(PyObject *o, PyObject *const *name, int flags, AcMethodTable *cache,
                                 AcModule *module) {
    AcMethodEntry *entry = AC_LIKELY_ENTRY(cache, o, flags);
    return ac_entry_serves(entry, o, flags) ? entry->method : ac_shapes_fill_method(o, *name, flags, cache, module);
}

/* The same for super(class_, o). */
typedef struct { uint32_t type_key; PyObject *class_, *method; } AcSuperCache;
AC_API PyObject *ac_shapes_fill_super(PyObject *class_, PyObject *o, PyObject *name, AcSuperCache *cache,
                                      AcModule *module);

AC_INLINE PyObject *ac_super_of(PyObject *class_, PyObject *o, PyObject *const *name, AcSuperCache *cache,
                                AcModule *module) {
    if (ac_likely(cache->type_key == ac_type_key(Py_TYPE(o)) && cache->class_ == class_)) return cache->method;
    return ac_shapes_fill_super(class_, o, *name, cache, module);
}

AC_INLINE PyObject *ac_global_of(PyObject *globals, PyObject *builtins, PyObject *const *name, AcGlobalCache *cache) {
    PyObject *value = ac_peek_global(globals, builtins, cache);
    return ac_likely(value != NULL) ? value : ac_globals_fill(globals, builtins, *name, cache);
}

AC_INLINE PyObject *ac_or_none(PyObject *o) { return ac_likely(o != NULL) ? o : Py_None; }

AC_INLINE PyObject *ac_member_of(PyObject *module, PyObject *const *name, AcGlobalCache *cache) {
    if (ac_unlikely(!PyModule_CheckExact(module))) return NULL;
    PyObject *names = ((PyObject **)(module + 1))[0];
    return ac_global_of(names, names, name, cache);
}

AC_API int ac_quick_check_builtin(AcModule *module, PyObject *name, AcGlobalCache *cache, PyObject **remembered);

AC_INLINE int ac_means_builtin(AcModule *module, PyObject *const *name, AcGlobalCache *cache, PyObject **remembered) {
    return ac_likely(ac_peek_global(module->globals, module->builtins, cache) == *remembered) ||
           ac_quick_check_builtin(module, *name, cache, remembered);
}

/* Anything but an exact list has no items here, so that these two cannot miss. */
AC_INLINE int64_t ac_list_size(PyObject *o) { return ac_likely(PyList_CheckExact(o)) ? AC_SIZE(o) : 0; }
AC_INLINE PyObject **ac_list_items(PyObject *o) { return ac_likely(PyList_CheckExact(o)) ? AC_LIST_ITEMS(o) : NULL; }

/* Whether the index, which may count from the end, is in range. */
AC_INLINE int ac_position(int64_t index, int64_t size, int64_t *position) {
    if (size < 0) __builtin_unreachable();
    if (__builtin_constant_p(index) && index < 0) return (*position = index + size) >= 0;
    if (ac_likely((uint64_t)index < (uint64_t)size)) return *position = index, 1;
    return (uint64_t)(*position = index + size) < (uint64_t)size;
}

AC_INLINE PyObject *ac_present(PyObject *item) {
    if (!item) __builtin_unreachable();
    return item;
}

/* Whether operators, subscripts and builtins do their own work on `o`, and neither call Python code nor warn. */
AC_API int ac_quick_is_plain(PyObject *o);

AC_INLINE int ac_is_plain(PyObject *o) {
    const unsigned long kinds = Py_TPFLAGS_LONG_SUBCLASS | Py_TPFLAGS_LIST_SUBCLASS | Py_TPFLAGS_TUPLE_SUBCLASS |
                                Py_TPFLAGS_BYTES_SUBCLASS | Py_TPFLAGS_UNICODE_SUBCLASS | Py_TPFLAGS_DICT_SUBCLASS;
    return ac_likely(Py_TYPE(o)->tp_base == &PyBaseObject_Type && Py_TYPE(o)->tp_flags & kinds) || ac_quick_is_plain(o);
}

/* The same for a test of truth, which an instance without __bool__ and __len__ always passes. */
AC_INLINE int ac_is_plainly_true_or_false(PyObject *o) {
    PyTypeObject *type = Py_TYPE(o);
    if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE)) return o == Py_None || type == &PyBool_Type || ac_is_plain(o);
    return (!type->tp_as_number->nb_bool && !type->tp_as_mapping->mp_length && !type->tp_as_sequence->sq_length) ||
           ac_is_plain(o);
}

/* ---- Ints of up to 128 bits that are not negative; like those of arithmetic.h ---- */

typedef unsigned __int128 AcWide;
#define AC_WIDE(high, low) ((AcWide)(high) << 64 | (low))

AC_INLINE int ac_magnitude(PyObject *o, unsigned long long *value) {
    size_t count = ac_digit_count(o);
    digit *digits = ac_digits(o);
    if (ac_unlikely(count > 3 || (count == 3 && digits[2] >> 4))) return 0;
    *value = (count > 0 ? digits[0] : 0) | (count > 1 ? (uint64_t)digits[1] << 30 : 0) |
             (count > 2 ? (uint64_t)digits[2] << 60 : 0);
    return 1;
}

AC_INLINE int ac_is_uint64(PyObject *o, unsigned long long *value) {
    return ac_likely(PyLong_CheckExact(o) && ac_sign(o) >= 0) && ac_magnitude(o, value);
}

/* ac_is_int64 with no call, across which the C compiler would keep a loop's floats on the stack. It misses -2**63. */
AC_INLINE int ac_unbox_int(PyObject *o, int64_t *value) {
    unsigned long long magnitude;
    if (ac_unlikely(!PyLong_CheckExact(o))) return 0;
    if (ac_likely(ac_is_compact(o))) return *value = ac_compact_value(o), 1;
    if (ac_unlikely(!ac_magnitude(o, &magnitude) || magnitude >> 63)) return 0;
    return *value = ac_sign(o) * (int64_t)magnitude, 1;
}

AC_INLINE int ac_wide_add(AcWide a, AcWide b, AcWide *result) { return !__builtin_add_overflow(a, b, result); }
AC_INLINE int ac_wide_sub(AcWide a, AcWide b, AcWide *result) { return !__builtin_sub_overflow(a, b, result); }

AC_INLINE int ac_wide_mul(AcWide a, AcWide b, AcWide *result) {
    *result = (AcWide)(uint64_t)a * (uint64_t)b;
    return !((a | b) >> 64);
}

AC_INLINE int ac_wide_floordiv(AcWide a, AcWide b, AcWide *result) {
    if (ac_unlikely(!b)) return 0;
    *result = (a | b) >> 64 ? a / b : (uint64_t)a / (uint64_t)b;
    return 1;
}

AC_INLINE int ac_wide_mod(AcWide a, AcWide b, AcWide *result) {
    if (ac_unlikely(!b)) return 0;
    *result = (a | b) >> 64 ? a % b : (uint64_t)a % (uint64_t)b;
    return 1;
}

AC_INLINE int ac_wide_lshift(AcWide a, AcWide b, AcWide *result) { return b < 128 && (*result = a << b) >> b == a; }

AC_INLINE int ac_wide_rshift(AcWide a, AcWide b, AcWide *result) {
    *result = b < 128 ? a >> b : 0;
    return 1;
}

/* ---- Quick functions ---- */

typedef union {
    PyObject *object;
    AcNumber number;
    AcDictLoop largest;
} AcWord; /* or any other C value that fits */

/* What a quick function's float variable holds while it is unbound: a signalling NaN, which no arithmetic gives. */
#define AC_UNBOUND_FLOAT __builtin_nans("0x5ac3e1f07b2d9")

AC_INLINE int ac_is_bound_float(double value) {
    double unbound = AC_UNBOUND_FLOAT;
    return __builtin_memcmp(&value, &unbound, sizeof value) != 0;
}

typedef struct AcResumption AcResumption;

/* The framed form of a function: an ordinary call if `resumption` is NULL. */
typedef PyObject *(*AcFramed)(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames,
                              AcResumption *resumption);

struct AcResumption {
    PyObject_VAR_HEAD
    vectorcallfunc call;
    AcResumption *older; /* among those that nobody has taken yet */
    AcFramed framed;
    PyObject *function;
    PyObject *instance; /* of an __init__: what the call gives */
    PyObject *error;    /* what the quick function raised, at the code unit `unit` */
    int point, unit, temp_count;
    const char *temp_kinds;
    AcWord words[1]; /* the temporaries, then the frame's slots */
};

/* A kind is 'o' (an object or NULL), 'n' (the same, but a new reference), 'r' (any C value), or that of a number, to box
 * if it is bound. The two calls come in this order. Whatever exception is pending is dropped, for generic code to raise
 * again. */
AC_API void ac_quick_suspend(AcFramed framed, int point, int slot_count, const char *kinds, const AcWord *temps);
AC_API void ac_quick_suspend_raising(AcFramed framed, int unit, int slot_count); /* instead, to keep it */
AC_API void ac_quick_keep_slots(const char *kinds, const AcWord *slots);

/* The objects that elided records have become during this miss, by their serial numbers. The first gives a borrowed
 * reference or NULL; the second takes NULL for a failure to make one. */
AC_API PyObject *ac_quick_made_for(uintptr_t serial);
AC_API int ac_quick_note_made(uintptr_t serial, PyObject *o);

/* After a quick function has missed: what to call instead of `function`. `instance` may be NULL. Never fails. */
AC_API PyObject *ac_quick_resumption(PyObject *function, PyObject *instance);

/* The same for framed code, which pays for the miss; calling the result; and both in one. */
AC_API PyObject *ac_quick_missed(PyObject *function, PyObject *instance, int64_t *credit);
AC_API PyObject *ac_quick_resume(PyObject *resumption);
AC_API PyObject *ac_quick_finish(PyObject *function, int64_t *credit);

/* Pushes the frame of a resumption; NULL on failure. */
AC_API AcSlot *ac_quick_enter(AcFrame *F, const AcCode *code, AcNumber *numbers, AcResumption *resumption);

/* Raises a resumption's exception again, in its frame. */
AC_API void ac_quick_raise(AcFrame *F, AcResumption *resumption);

AC_INLINE PyObject *ac_take_word(AcResumption *resumption, int index) {
    PyObject *object = resumption->words[index].object;
    resumption->words[index].object = NULL;
    return object;
}

/* Whether calling `callable` runs this code, unwatched. */
AC_INLINE int ac_runs(PyObject *callable, const AcCode *code) {
    PyFunctionObject *function = (PyFunctionObject *)callable;
    return Py_TYPE(callable) == code->type && function->func_code == (PyObject *)code->object &&
           function->vectorcall == code->entry && !AC_IS_MONITORED(code->object);
}

/* The same for what ac_method_of gave. */
AC_INLINE int ac_method_runs(PyObject *method, const AcCode *code) {
    return ((PyFunctionObject *)method)->func_code == (PyObject *)code->object && !AC_IS_MONITORED(code->object);
}

/* Peeks at a default of a function that has, as when it was compiled, `count` of them. */
AC_INLINE PyObject *ac_default_of(PyObject *function, int index, int count) {
    PyObject *defaults = ac_likely(ac_is_function(function)) ? PyFunction_GET_DEFAULTS(function) : NULL;
    return ac_likely(defaults && AC_SIZE(defaults) == count) ? AC_TUPLE_ITEMS(defaults)[index] : NULL;
}

/* A miss costs as much as many calls save, so a function that keeps missing is tried only now and then. */
enum { AC_DEEPEST_QUICK = 256, AC_FIRST_CREDIT = 4096, AC_MISS_PRICE = 128 };

AC_INLINE int ac_has_credit(int64_t *credit) { return ac_likely(++*credit >= 0); }

/* How many nested calls framed code may leave to quick functions now; 0 for none. */
AC_INLINE int ac_quick_depth(const AcCode *code) {
    PyThreadState *ts = ac_thread_state();
    if (ac_unlikely(!AC_IS_CALM(ts, code->object, ac_frame_quiet_version)) ||
        ac_unlikely(ac_stack_pointer() < ac_poll_stack_limits.low) || !AC_HAS_C_RECURSION_LEFT(ts))
        return 0;
    int remaining = AC_RECURSION_REMAINING(ts);
    return remaining > AC_DEEPEST_QUICK ? AC_DEEPEST_QUICK : remaining;
}

AC_INLINE int ac_is_undisturbed(void) { return !AC_BREAKER_IS_DUE(ac_thread_state()); }

/* An instance for a quick __init__ to fill; NULL, with nothing raised, on failure. */
AC_INLINE PyObject *ac_blank_instance(PyObject *cls) {
    PyObject *instance = ac_call_allocate(cls);
    if (ac_unlikely(!instance)) PyErr_Clear();
    return instance;
}

#endif
