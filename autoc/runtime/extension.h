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
    const AcThunk *peer_thunks; /* operators with a reflection, which are right unless one operand is of a subclass */
    setattrofunc set_attribute; /* calls __setattr__, for compiled code; see `sealed` */
    PyObject **cinit;         /* where the function will be */
    AcBody bare_cinit;        /* if it ignores the arguments */
    PyObject **dealloc;
    AcBody dealloc_body;
    int (*construct)(PyObject *self); /* makes its own C++ members, all or none */
    void (*destruct)(PyObject *self);

    /* Filled by the runtime. The lineage is this class and its bases down to `root`, the first that is not ours. */
    PyMethodDef anchor; /* tp_methods points here, which leads from a type to its class */
    PyTypeObject *sealed; /* the type, once the special methods that were compiled for it are certain to stay its own */
    PyTypeObject *type, *root;
    struct AcClass *parent;
    size_t *objects; /* offsets of the lineage's object fields, the parent's first */
    int object_count;
    char has_cinit, has_dealloc, has_members, has_dict, is_ready;
    char has_subclass;
    PyNumberMethods *operators;        /* with the peer thunks; NULL if a base can change or has its own */
    PyNumberMethods *shared_operators; /* without them, for the type to go back to when it gets a subclass */
    char is_plain; /* an instance dies with nothing to do but to release its fields */
    char is_inert; /* and it has none of those */
    PyObject *init, *call;
    uint32_t subclass_key; /* of the last Python subclass to be called, and its __init__, borrowed */
    PyObject *subclass_init;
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
/* One of exactly this type, with no constructor run. It must have no builtin base, dict or C++ members. */
AC_API PyObject *ac_extension_allocate(PyTypeObject *type);
/* The class of the nearest type, from this one up, that is ours; or NULL. */
AC_API AcClass *ac_extension_class(PyTypeObject *type);
/* Borrowed: what the type or a base has under this name, or NULL. Never raises. */
AC_API PyObject *ac_extension_find(PyTypeObject *type, const char *name);

/* In an anchor. Each copy of the runtime has its own, and other parts can know it without needing this one. */
#define AC_ANCHOR_MARK ((const char *)&ac_convert_depth)

/* Also in an anchor, so that pickling can read the classes of another module of a wheel. The first number counts the
 * changes to what AcClass and AcField mean. */
enum { AC_CLASS_FORMAT = 1 << 24 | sizeof(AcClass) << 8 | sizeof(AcField) };

/* The class whose type this is, or NULL. */
AC_INLINE AcClass *ac_exact_class(PyTypeObject *type) {
    PyMethodDef *anchor = type->tp_methods;
    return anchor && anchor->ml_doc == AC_ANCHOR_MARK ? (AcClass *)((char *)anchor - offsetof(AcClass, anchor)) : NULL;
}

/* An instance test that calls nothing, for a type that adds fields: each subclass then has its layout from it. */
AC_INLINE int ac_has_layout_of(PyObject *o, PyTypeObject *type) {
    for (PyTypeObject *base = Py_TYPE(o); base != type;)
        if (!(base = base->tp_base)) return 0;
    return 1;
}

/* ---- For thunks. Those that take a result release it. ---- */

AC_API Py_ssize_t ac_extension_length(PyObject *result);
AC_API Py_hash_t ac_extension_hash(PyObject *result);
AC_API int ac_extension_any_truth(PyObject *result);
AC_API PyObject *ac_extension_inverse(PyObject *result); /* that of __ne__, from that of __eq__ */
AC_API int ac_extension_init_status(PyObject *result);
/* What __getattribute__ gives, or AC_DECLINED for an AttributeError. */
AC_API PyObject *ac_extension_attribute(PyObject *self, PyObject *name);
/* sq_item, by way of mp_subscript. */
AC_API PyObject *ac_extension_item(PyObject *self, Py_ssize_t index);
/* Calls the special method `name` of self, which a thunk does not cover. */
AC_API PyObject *ac_extension_special(PyObject *self, const char *name, PyObject *argument);
AC_API int ac_extension_delete(PyObject *self, const char *name, PyObject *key); /* the same, with a status */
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

/* A comparison of two instances of one class, from what its method has given. */
AC_INLINE PyObject *ac_compared(PyObject *result, PyObject *a, PyObject *b, int op) {
    return ac_likely(result != Py_NotImplemented) ? result : (ac_drop(result), ac_compare_reflected(a, b, op));
}

/* What a special method can return without a box; see passes/answers.py. It is -1 if the method raised. */
typedef enum { AC_ANSWER_SIGNED, AC_ANSWER_UNSIGNED, AC_ANSWER_BOOL, AC_ANSWER_NONE } AcAnswerKind;
AC_API PyObject *ac_extension_box_answer(int64_t answer, AcAnswerKind kind);
AC_API AC_COLD Py_ssize_t ac_extension_negative_length(int64_t answer, AcAnswerKind kind);

AC_INLINE Py_ssize_t ac_answered_length(int64_t answer, AcAnswerKind kind) {
    return ac_likely(answer >= 0) ? answer : ac_extension_negative_length(answer, kind);
}

AC_INLINE Py_hash_t ac_answered_hash(int64_t answer, AcAnswerKind kind) {
    return ac_likely(kind == AC_ANSWER_SIGNED ? answer != -1 : answer >= 0)
               ? answer : ac_extension_hash(ac_extension_box_answer(answer, kind));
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

/* The same for a class that has a dict among its fields. */
AC_INLINE int ac_may_override_with(PyObject *self, PyObject *dict, const AcOverrideCache *cache) {
    return ac_type_key(Py_TYPE(self)) != cache->plain_key || !dict || ((PyDictObject *)dict)->ma_used;
}

/* A quick test, which may say no although the method is inherited. */
AC_API int ac_attribute_inherits(PyObject *self, PyObject *own, const AcOverrideCache *cache);
/* What to call instead of the method whose Python face is `own`; None if nothing. */
AC_API PyObject *ac_attribute_override(PyObject *self, PyObject *name, PyObject *own, AcOverrideCache *cache);

#endif
