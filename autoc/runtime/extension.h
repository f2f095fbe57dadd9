/* The type objects of `cdef class`. Generated code only describes a class in tables; one set of functions creates,
 * destroys and traverses the instances of all of them. */
#ifndef AC_EXTENSION_H
#define AC_EXTENSION_H

/* Bodies of special methods, without their vectorcall entries. */
typedef PyObject *(*AcBody)(PyObject *function, PyObject *self);
typedef PyObject *(*AcGetBuffer)(PyObject *function, PyObject *self, Py_buffer *view, int flags);
typedef PyObject *(*AcReleaseBuffer)(PyObject *function, PyObject *self, Py_buffer *view);

/* What AcField.detail points to is in brackets. */
typedef enum {
    AC_FIELD_OBJECT,
    AC_FIELD_EXACT,    /* None or exactly a builtin type [the type] */
    AC_FIELD_INSTANCE, /* None or an instance [the variable that holds the type] */
    AC_FIELD_VIEW,     /* None or a typed memoryview, which `set` acquires */
    AC_FIELD_TYPE,     /* None or a type */
    AC_FIELD_SIGNED,   /* [the C type's name] */
    AC_FIELD_UNSIGNED, /* [the C type's name] */
    AC_FIELD_BOOL,
    AC_FIELD_FLOAT,
    AC_FIELD_OTHER /* only `get` and `set` understand it, if it has them */
} AcFieldKind;

enum { AC_READABLE = 1, AC_WRITABLE = 2, AC_PICKLABLE = 4 };

typedef struct {
    const char *name;
    size_t offset, size;
    uint8_t kind, access;
    const void *detail;
    PyObject *(*get)(PyObject *self);
    PyObject *(*set)(PyObject *self, PyObject *value);
    const char *doc;
} AcField;
#define AC_FIELD_PLACE(type, member) offsetof(type, member), sizeof(((type *)0)->member)

enum {
    AC_CLASS_FINAL = 1,
    AC_CLASS_COLLECTED = 2,   /* its own fields can be part of a cycle */
    AC_CLASS_NO_CLEAR = 4,
    AC_CLASS_HAS_INIT = 8,
    AC_CLASS_NO_PICKLE = 16,
    AC_CLASS_SEQUENCE = 32,
    AC_CLASS_MAPPING = 64,
    AC_CLASS_INTERNAL = 128,
    AC_CLASS_INDEXED_GET = 256, /* items are read only through the sequence slot */
    AC_CLASS_INDEXED_SET = 512
};

/* A type slot that can call a method's body directly, as long as `name` still finds that method. A row with no thunk
 * is a further condition for the next row; with no `function`, that the name finds nothing or object's own. */
typedef struct {
    const char *name;
    PyObject **function;
    size_t offset; /* in PyHeapTypeObject */
    void *thunk;
} AcThunk;

typedef struct AcClass {
    /* Given by generated code. All but the first three may be left out. */
    const char *name; /* with the module's */
    size_t size;
    newfunc create; /* calls ac_extension_new */
    int flags;
    const AcField *fields; /* its own, up to one with no name */
    size_t dict_offset, weak_offset, vtable_offset;
    void **vtable;
    const char *vtable_name;
    const PyType_Slot *slots; /* those that no Python method can stand for */
    const AcThunk *thunks;
    const AcThunk *sole_thunks; /* operators that are right only while no subclass has an instance */
    PyObject **cinit;         /* where the function will be */
    AcBody bare_cinit;        /* if it ignores the arguments */
    PyObject **dealloc;
    AcBody dealloc_body;
    int (*construct)(PyObject *self); /* makes its own C++ members, all or none */
    void (*destruct)(PyObject *self);

    /* Filled by the runtime. The lineage is this class and its bases down to `root`, the first that is not ours. */
    PyMethodDef anchor; /* tp_methods points here, which leads from a type to its class */
    PyTypeObject *type, *root;
    struct AcClass *parent;
    size_t *objects; /* offsets of the lineage's object fields, the parent's first */
    int object_count;
    char has_cinit, has_dealloc, has_members, has_dict, is_ready;
    char has_subclass;
    PyNumberMethods *shared_operators; /* those to go back to from the sole thunks */
    char is_inert; /* an instance dies with nothing to release or run */
    PyObject *init;
    PyObject *spare; /* dead instances, linked through their type fields */
    int spare_room;
    PyObject *names; /* the namespace of the class body, until that has run */
    PyObject *globals, *unpickler;
    PyMethodDef unpickler_definition;
    long checksum;
    const AcField **pickled; /* the lineage's fields in the order of their names, once it is known to pickle */
    int pickled_count;
    char has_default_setstate;
} AcClass;

/* Makes the type, with no methods yet, and puts it among the globals. `base` may be NULL. */
AC_API AC_COLD PyTypeObject *ac_extension_create(AcClass *cls, PyTypeObject *base, PyObject *globals);
/* Adds Python classes, a tuple, after the first base. */
AC_API AC_COLD int ac_extension_mix_in(PyObject *type, PyObject *bases);
/* The dict that the class body fills. */
AC_API AC_COLD PyObject *ac_extension_names(PyObject *type);
/* Copies what the class body has defined so far into the type. */
AC_API AC_COLD int ac_extension_publish(PyObject *type);
/* Does so for the last time, and makes the type immutable. */
AC_API AC_COLD int ac_extension_finish(PyObject *type);
/* An instance of `type`, which is `own` or a subclass. */
AC_API PyObject *ac_extension_new(PyTypeObject *own, PyTypeObject *type, PyObject *args, PyObject *kwargs);
/* The class of the nearest type, from this one up, that is ours; or NULL. */
AC_API AcClass *ac_extension_class(PyTypeObject *type);
/* Borrowed: what the type or a base has under this name, or NULL. Never raises. */
AC_API PyObject *ac_extension_find(PyTypeObject *type, const char *name);

#define ac_vtable_of(type) type##_vtable

AC_API int ac_convert_is_self(PyObject *o, PyTypeObject *type, const char *argument);

/* A method's entry asks this, so that thunks, which know the answer, need not. False after raising TypeError. */
AC_INLINE int ac_is_self(PyObject *o, PyTypeObject *type, const char *argument) {
    return ac_likely(Py_IS_TYPE(o, type)) || ac_convert_is_self(o, type, argument);
}

/* ---- For thunks. Those that take a result release it. ---- */

AC_API Py_ssize_t ac_extension_length(PyObject *result);
AC_API Py_hash_t ac_extension_hash(PyObject *result);
AC_API int ac_extension_any_truth(PyObject *result);
AC_API PyObject *ac_extension_inverse(PyObject *result); /* that of __ne__, from that of __eq__ */
AC_API int ac_extension_init_status(PyObject *result);
/* What __getattribute__ gives, or AC_DECLINED for an AttributeError. */
AC_API PyObject *ac_extension_attribute(PyObject *self, PyObject *name);
/* Calls the special method `name` of self, which a thunk does not cover. */
AC_API PyObject *ac_extension_special(PyObject *self, const char *name, PyObject *argument);
AC_API PyObject *ac_extension_compare(PyObject *self, PyObject *other, int op);
AC_API int ac_extension_get_buffer(AcGetBuffer body, PyObject *self, Py_buffer *view, int flags);
AC_API void ac_extension_release_buffer(AcReleaseBuffer body, PyObject *self, Py_buffer *view);

/* An instance test that is quick to refuse numbers. */
AC_INLINE int ac_is_operand_of(PyObject *o, PyTypeObject *type) {
    return Py_IS_TYPE(o, type) || (Py_TYPE(o)->tp_base != &PyBaseObject_Type && PyType_IsSubtype(Py_TYPE(o), type));
}

AC_INLINE int ac_extension_truth(PyObject *result) {
    if (ac_unlikely(result != Py_True && result != Py_False)) return ac_extension_any_truth(result);
    ac_drop(result);
    return result == Py_True;
}

/* A C integer of up to 64 bits, signed or not, that a __len__ or __hash__ returns; or AC_NO_ANSWER if it raised. */
typedef __int128 AcAnswer;
#define AC_NO_ANSWER ((AcAnswer)1 << 64)
AC_API PyObject *ac_extension_box_answer(AcAnswer answer);

AC_INLINE Py_ssize_t ac_answered_length(AcAnswer answer) {
    return ac_likely(answer >= 0 && answer <= PY_SSIZE_T_MAX) ? (Py_ssize_t)answer
                                                              : ac_extension_length(ac_extension_box_answer(answer));
}

AC_INLINE Py_hash_t ac_answered_hash(AcAnswer answer) {
    return ac_likely(answer == (Py_hash_t)answer && answer != -1) ? (Py_hash_t)answer
                                                                  : ac_extension_hash(ac_extension_box_answer(answer));
}

/* ---- cpdef methods ---- */

/* Only a Python subclass or an instance's dict can override one. */
AC_INLINE int ac_may_override(PyObject *self) {
    return !(Py_TYPE(self)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) || Py_TYPE(self)->tp_dictoffset;
}

typedef struct {
    AcMethodCache method;
    uint32_t plain_key; /* of a class that does not override it, and whose instances have a dict of the usual kind */
} AcOverrideCache;

/* What to call instead of the method whose Python face is `own`; None if nothing. */
static AC_NOINLINE CYTHON_UNUSED PyObject *ac_find_override(PyObject *self, PyObject *name, PyObject *own,
                                                            AcOverrideCache *cache) {
    PyTypeObject *type = Py_TYPE(self);
    if (ac_type_key(type) == cache->plain_key) {
        PyObject *dict = *(PyObject **)((char *)self + type->tp_dictoffset);
        if (!dict || !PyDict_GET_SIZE(dict) || !ac_lookup_dict(dict, name).found) return Py_NewRef(Py_None);
    }
    int unbound;
    PyObject *found = own ? ac_get_method(self, name, &cache->method, &unbound) : Py_NewRef(Py_None);
    if (!found || !own) return found;
    int is_own = unbound ? found == own
                         : PyObject_TypeCheck(found, &PyMethod_Type) && PyMethod_GET_FUNCTION(found) == own &&
                               PyMethod_GET_SELF(found) == self;
    if (is_own && unbound && Py_IS_TYPE(self, type) && type->tp_dictoffset > 0)
        cache->plain_key = ac_cacheable_key(type);
    if (is_own || unbound) Py_SETREF(found, is_own ? Py_NewRef(Py_None) : PyMethod_New(found, self));
    return found;
}

#endif
