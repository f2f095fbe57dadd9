/* The life of extension types and their instances. A type starts bare, when its module does; its methods arrive through
 * ordinary attribute assignment, so CPython gives them Python's semantics; then direct thunks replace the hot slots. */
#include "autoc.h"

#include <structmember.h>

enum { SPARE_BYTES = AC_KEEPS_DEAD * 32 * 1024 };
enum { FEW_ARGUMENTS = 12 };

static void destroy(PyObject *self);
static void learn_of_subclass(AcClass *cls);
static void adopt_subclass(AcClass *cls, PyTypeObject *type);

AC_INLINE AcClass *own_class(PyTypeObject *type) {
    return (AcClass *)((char *)type->tp_methods - offsetof(AcClass, anchor));
}

/* The type must be ours or derive from one that is. A subclass in C may have inherited any of our slots. */
AC_INLINE AcClass *class_of(PyTypeObject *type) {
    while (ac_unlikely(!ac_exact_class(type))) type = type->tp_base;
    return own_class(type);
}

AcClass *ac_extension_class(PyTypeObject *type) {
    while (type && !ac_exact_class(type)) type = type->tp_base;
    return type ? own_class(type) : NULL;
}

AC_INLINE PyObject **field_at(PyObject *self, size_t offset) { return (PyObject **)((char *)self + offset); }
AC_INLINE int first_own_object(AcClass *cls) { return cls->parent ? cls->parent->object_count : 0; }

AC_INLINE void set_vtable(AcClass *cls, PyObject *self) {
    if (cls->vtable) *(void ***)field_at(self, cls->vtable_offset) = cls->vtable;
}

/* ---- Creation ---- */

/* Gives zeroed fields their first values. */
AC_INLINE void fill(AcClass *cls, PyObject *self) {
    for (int i = 0, count = cls->object_count; i < count; i++) *field_at(self, cls->objects[i]) = Py_NewRef(Py_None);
    set_vtable(cls, self);
}

AC_NOINLINE PyObject *ac_extension_allocate(PyTypeObject *type) {
    AcClass *cls = own_class(type);
    PyObject *self = cls->spare;
    if (ac_likely(self != NULL)) {
        cls->spare = (PyObject *)self->ob_type;
        cls->spare_room++;
        self->ob_type = (PyTypeObject *)Py_NewRef(type);
        ac_revive(self);
    } else if (!(self = PyType_IS_GC(type) ? PyObject_GC_New(PyObject, type) : PyObject_New(PyObject, type))) {
        return NULL;
    }
    size_t size = cls->size;
    if (size > 128) memset(self + 1, 0, size - sizeof *self);
    else for (size_t offset = sizeof *self; offset < size; offset += sizeof self) {
        *field_at(self, offset) = NULL;
        AC_KEEP_LOOP;
    }
    fill(cls, self);
    return PyType_IS_GC(type) ? ac_tracked(self) : self;
}

/* Unlike tp_alloc, object.__new__ lays out the instance's attributes in the form that caches expect. */
static PyObject *allocate_subclass(AcClass *cls, PyTypeObject *type) {
    static PyObject *no_arguments;
    if (!no_arguments) no_arguments = PyTuple_New(0);
    PyObject *self = AC_HOOK(instance_new) && cls->is_plain && PyType_IS_GC(type)
                         ? AC_HOOK(instance_new)(type) : PyBaseObject_Type.tp_new(type, no_arguments, NULL);
    if (!self) return NULL;
    if (cls->is_plain) memset(self + 1, 0, cls->size - sizeof *self); /* only these are reused, and they have no dict */
    fill(cls, self);
    return self;
}

/* The arguments of a call: a tuple and a dict, or else a vector. */
typedef struct {
    PyObject *tuple, *keywords;
    PyObject *const *vector;
    size_t nargsf;
} Arguments;

AC_NOINLINE static PyObject *call_on_many(PyObject *function, PyObject *self, PyObject *const *args, size_t nargsf,
                                          PyObject *kwnames) {
    PyObject *method = PyMethod_New(function, self);
    if (method) Py_SETREF(method, PyObject_Vectorcall(method, args, nargsf, kwnames));
    return method;
}

AC_INLINE PyObject *call_on(PyObject *function, PyObject *self, PyObject *const *args, size_t nargsf,
                            PyObject *kwnames) {
    size_t count = nargsf & ~PY_VECTORCALL_ARGUMENTS_OFFSET, total = count + (kwnames ? AC_SIZE(kwnames) : 0);
    if (ac_unlikely(total >= FEW_ARGUMENTS)) return call_on_many(function, self, args, nargsf, kwnames);
    PyObject *vector[FEW_ARGUMENTS];
    vector[0] = self;
    for (size_t i = 0; i < total; i++) {
        vector[i + 1] = args[i];
        AC_KEEP_LOOP;
    }
    return ((PyFunctionObject *)function)->vectorcall(function, vector, count + 1, kwnames);
}

/* Bases first. While a base's __cinit__ runs, C methods are the base's, since the rest is not set up yet. */
static int run_cinits(AcClass *cls, PyObject *self, const Arguments *given) {
    if (cls->parent && cls->parent->has_cinit && run_cinits(cls->parent, self, given) < 0) return -1;
    set_vtable(cls, self);
    if (!cls->cinit) return 0;
    if (cls->bare_cinit) return ac_status_of(cls->bare_cinit(*cls->cinit, self));
    return ac_status_of(given->tuple ? ac_function_call(*cls->cinit, self, given->tuple, given->keywords)
                                     : call_on(*cls->cinit, self, given->vector, given->nargsf, given->keywords));
}

static void destruct_members(AcClass *cls, PyObject *self) {
    for (; cls; cls = cls->parent)
        if (cls->destruct) cls->destruct(self);
}

/* C++ members, the bases' first: all or none. */
static int construct_members(AcClass *cls, PyObject *self) {
    if (cls->parent && construct_members(cls->parent, self) < 0) return -1;
    if (!cls->construct || cls->construct(self) == 0) return 0;
    return destruct_members(cls->parent, self), -1;
}

static PyObject *unconstructed; /* an instance that is being freed without its C++ members */

AC_INLINE int needs_set_up(AcClass *cls) { return cls->has_cinit | cls->has_dict | cls->has_members; }

AC_NOINLINE static PyObject *set_up(AcClass *cls, PyObject *self, const Arguments *given) {
    if (ac_unlikely(cls->has_members) && construct_members(cls, self) < 0) {
        unconstructed = self;
        Py_DECREF(self);
        return unconstructed = NULL;
    }
    if (ac_unlikely(cls->has_dict)) {
        PyObject **dict = field_at(self, cls->type->tp_dictoffset);
        if (!*dict && !(*dict = ac_convert_new_dict())) return Py_DECREF(self), NULL;
    }
    if (cls->has_cinit && run_cinits(cls, self, given) < 0) return Py_DECREF(self), NULL;
    return self;
}

/* A constructor whose defaults need evaluating does not exist until the class statement has run. */
AC_COLD static int check_constructors(AcClass *cls) {
    for (; cls; cls = cls->parent) {
        if (cls->is_ready) continue;
        int lacks_init = cls->flags & AC_CLASS_HAS_INIT && !PyDict_GetItemString(cls->type->tp_dict, "__init__");
        int lacks_cinit = cls->cinit && !*cls->cinit && !cls->bare_cinit;
        if (!lacks_init && !lacks_cinit) continue;
        PyErr_Format(PyExc_TypeError, "cannot create '%s' instances before its class statement has run", cls->name);
        return -1;
    }
    return 0;
}

PyObject *ac_extension_new(PyTypeObject *own, PyTypeObject *type, PyObject *args, PyObject *kwargs) {
    AcClass *cls = type == own ? own_class(own) : class_of(type);
    PyObject *self;
    if (ac_unlikely(!cls->type->tp_vectorcall) && check_constructors(cls) < 0) return NULL;
    if (type == cls->type && cls->root == &PyBaseObject_Type) {
        if (!(self = ac_extension_allocate(type))) return NULL;
    } else {
        if (ac_unlikely(!cls->has_subclass) && type != cls->type) learn_of_subclass(cls);
        if (ac_unlikely(!type->tp_vectorcall) && type != cls->type) adopt_subclass(cls, type);
        int has_foreign_root = cls->root != &PyBaseObject_Type;
        self = has_foreign_root ? cls->root->tp_new(type, args, kwargs) : allocate_subclass(cls, type);
        if (!self || !PyObject_TypeCheck(self, cls->type)) return self;
        if (has_foreign_root) fill(cls, self);
    }
    return needs_set_up(cls) ? set_up(cls, self, &(Arguments){args, kwargs}) : self;
}

/* `self` and `init` may be NULL. */
AC_INLINE PyObject *initialise(AcClass *cls, PyObject *self, PyObject *init, PyObject *const *args, size_t nargsf,
                               PyObject *kwnames) {
    if (self && needs_set_up(cls)) self = set_up(cls, self, &(Arguments){NULL, kwnames, args, nargsf});
    if (!self || !init) return self;
    PyObject *result = call_on(init, self, args, nargsf, kwnames);
    if (ac_likely(result == Py_None)) ac_drop(result);
    else if (ac_extension_init_status(result) < 0) Py_CLEAR(self);
    return self;
}

static PyObject *construct(PyObject *type, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    AcClass *cls = own_class((PyTypeObject *)type);
    return initialise(cls, ac_extension_allocate((PyTypeObject *)type), cls->init, args, nargsf, kwnames);
}

/* Whether calling this subclass is to allocate and then call `subclass_init`, if there is one. */
AC_NOINLINE static int examine_subclass(AcClass *cls, PyTypeObject *type) {
    static PyObject *name;
    if (!ac_interned(&name, "__init__")) return PyErr_Clear(), 0;
    int has_init = type->tp_init != PyBaseObject_Type.tp_init;
    PyObject *init = _PyType_Lookup(type, name);
    if (type->tp_new != cls->create || !cls->type->tp_vectorcall || (has_init && !(init && ac_is_function(init))))
        return 0;
    cls->subclass_key = ac_cacheable_key(type);
    cls->subclass_init = has_init ? init : NULL;
    return 1;
}

/* A subclass that is written in Python can change at any time. */
static PyObject *construct_subclass(PyObject *callable, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    PyTypeObject *type = (PyTypeObject *)callable;
    AcClass *cls = class_of(type);
    if (ac_type_key(type) != cls->subclass_key && !examine_subclass(cls, type))
        return ac_call_with_tuple(callable, args, nargsf, kwnames);
    PyObject *init = Py_XNewRef(cls->subclass_init);
    PyObject *self = initialise(cls, allocate_subclass(cls, type), init, args, nargsf, kwnames);
    ac_release_optional(init);
    return self;
}

/* ---- Destruction ---- */

static void report_unraisable(PyObject *result, PyObject *where) {
    if (ac_status_of(result) < 0) PyErr_WriteUnraisable(where);
}

/* Not if one of them threw, or if a foreign base failed first and left our part zero. */
static int members_exist(AcClass *cls, PyObject *self) {
    if (self == unconstructed) return unconstructed = NULL, 0;
    if (cls->root == &PyBaseObject_Type) return 1;
    for (size_t offset = cls->root->tp_basicsize; offset < cls->size; offset++)
        if (((char *)self)[offset]) return 1;
    return 0;
}

AC_NOINLINE static void run_deallocs(AcClass *cls, PyObject *self) {
    AcClass *own = cls;
    if (cls->has_members && !members_exist(cls, self)) return;
    /* If a foreign base failed to construct it, our part was never filled. */
    for (int i = 0; i < cls->object_count; i++)
        if (!*field_at(self, cls->objects[i])) *field_at(self, cls->objects[i]) = Py_NewRef(Py_None);
    set_vtable(cls, self);
    PyObject *pending = ac_error_is_pending() ? ac_take_exception() : NULL;
    Py_SET_REFCNT(self, 1);
    for (; cls && cls->has_dealloc; cls = cls->parent) {
        if (cls->dealloc) report_unraisable(cls->dealloc_body(*cls->dealloc, self), *cls->dealloc);
        for (int i = first_own_object(cls); i < cls->object_count; i++)
            ac_replace(field_at(self, cls->objects[i]), Py_None);
    }
    if (own->has_members) destruct_members(own, self);
    Py_SET_REFCNT(self, 0);
    if (pending) ac_give_exception(pending);
}

AC_INLINE void release_field(PyObject *self, size_t offset) {
    PyObject *value = *field_at(self, offset);
    *field_at(self, offset) = NULL;
    ac_release_optional(value);
}

AC_INLINE void keep_spare(AcClass *cls, PyObject *self) {
    self->ob_type = (PyTypeObject *)cls->spare;
    cls->spare = self;
}

AC_INLINE void dismantle(AcClass *cls, PyObject *self) {
    PyTypeObject *type = Py_TYPE(self), *root = cls->root;
    Py_ssize_t weak = cls->type->tp_weaklistoffset;
    if (ac_unlikely(weak > 0) && *field_at(self, weak)) PyObject_ClearWeakRefs(self);
    if (cls->has_dealloc) run_deallocs(cls, self);
    for (int i = 0, count = cls->object_count; i < count; i++) release_field(self, cls->objects[i]);
    if (ac_unlikely(cls->has_dict)) release_field(self, cls->type->tp_dictoffset);
    if (ac_likely(type == cls->type && cls->spare_room)) {
        cls->spare_room--;
        keep_spare(cls, self);
    } else if (root == &PyBaseObject_Type) {
        type->tp_free(self);
    } else {
        if (PyType_IS_GC(root)) PyObject_GC_Track(self); /* as its destructor expects */
        root->tp_dealloc(self);
        if (root->tp_flags & Py_TPFLAGS_HEAPTYPE) return;
    }
    if (ac_likely(type->tp_flags & Py_TPFLAGS_HEAPTYPE)) ac_release((PyObject *)type); /* Cython's subclasses are not */
}

static void destroy_thoroughly(AcClass *cls, PyObject *self, int is_staged);

/* Lets CPython put the work off, so that a long chain of instances cannot overflow the C stack. */
AC_NOINLINE static void dismantle_deep(AcClass *cls, PyObject *self) {
    Py_TRASHCAN_BEGIN(self, destroy)
    destroy_thoroughly(cls, self, 1);
    Py_TRASHCAN_END
}

AC_NOINLINE static void destroy_thoroughly(AcClass *cls, PyObject *self, int is_staged) {
    PyTypeObject *type = Py_TYPE(self);
    if (ac_unlikely(type->tp_finalize != NULL) && !is_staged && type == cls->type &&
        PyObject_CallFinalizerFromDealloc(self) < 0)
        return;
    if (PyType_IS_GC(type) && !is_staged) {
        ac_untrack(self);
        if (ac_unlikely(ac_convert_depth >= AC_DEEPEST_RELEASE) && ac_poll_stack_is_low())
            return dismantle_deep(cls, self);
    }
    ac_convert_depth++;
    dismantle(cls, self);
    ac_convert_depth--;
}

AC_NOINLINE static void destroy_plainly(AcClass *cls, PyObject *self) {
    if (PyType_IS_GC(cls->type)) ac_untrack(self);
    cls->spare_room--;
    ac_convert_depth++;
    for (size_t *offset = cls->objects, *end = offset + cls->object_count; offset < end; offset++)
        ac_release_optional(*field_at(self, *offset));
    ac_convert_depth--;
    keep_spare(cls, self);
    ac_drop((PyObject *)cls->type); /* never the last: the class keeps one */
}

static void destroy(PyObject *self) {
    AcClass *cls = class_of(Py_TYPE(self));
    if (!cls->is_plain || !cls->spare_room || !Py_IS_TYPE(self, cls->type)) return destroy_thoroughly(cls, self, 0);
    if (!cls->is_inert)
        return ac_convert_depth < AC_DEEPEST_RELEASE ? destroy_plainly(cls, self) : destroy_thoroughly(cls, self, 0);
    cls->spare_room--;
    keep_spare(cls, self);
    ac_drop((PyObject *)cls->type);
}

/* ---- The collector ---- */

static int traverse(PyObject *self, visitproc visit, void *arg) {
    AcClass *cls = class_of(Py_TYPE(self));
    for (int i = 0; i < cls->object_count; i++) Py_VISIT(*field_at(self, cls->objects[i]));
    if (cls->has_dict) Py_VISIT(*field_at(self, cls->type->tp_dictoffset));
    traverseproc rest = cls->root->tp_traverse;
    if (!rest || !(cls->root->tp_flags & Py_TPFLAGS_HEAPTYPE)) Py_VISIT(Py_TYPE(self));
    return rest ? rest(self, visit, arg) : 0;
}

/* Compiled code never expects NULL in a field. The instance's dict stays, since it can clear itself. */
static int clear(PyObject *self) {
    AcClass *own = class_of(Py_TYPE(self));
    for (AcClass *cls = own; cls; cls = cls->parent)
        for (int i = first_own_object(cls); i < cls->object_count && !(cls->flags & AC_CLASS_NO_CLEAR); i++)
            Py_XSETREF(*field_at(self, cls->objects[i]), Py_NewRef(Py_None));
    return own->root->tp_clear ? own->root->tp_clear(self) : 0;
}

/* ---- Making the type ---- */

AC_COLD static void learn_of_subclass(AcClass *cls) {
    cls->has_subclass = 1;
    if (cls->shared_operators) *cls->type->tp_as_number = *cls->shared_operators;
}

AC_COLD static int inherit(AcClass *cls, PyTypeObject *base) {
    AcClass *parent = cls->parent = ac_extension_class(base);
    cls->root = parent ? parent->root : base;
    if ((parent && parent->type != base) || !cls->root->tp_new || base->tp_dictoffset < 0 ||
        base->tp_flags & Py_TPFLAGS_MANAGED_DICT) {
        PyErr_Format(PyExc_TypeError, "the extension type '%s' cannot inherit from '%s'", cls->name, base->tp_name);
        return -1;
    }
    if (parent) learn_of_subclass(parent);
    cls->has_members = cls->construct || (parent && parent->has_members);
    cls->has_cinit = cls->cinit || (parent && parent->has_cinit);
    cls->has_dealloc = cls->dealloc || cls->destruct || (parent && parent->has_dealloc);
    cls->has_dict = cls->dict_offset || (parent && parent->has_dict);
    if (!(cls->objects = PyMem_New(size_t, cls->size / sizeof(PyObject *)))) return PyErr_NoMemory(), -1;
    for (int i = 0; i < first_own_object(cls); i++) cls->objects[cls->object_count++] = parent->objects[i];
    for (const AcField *field = cls->fields; field && field->name; field++)
        if (field->kind <= AC_FIELD_TYPE) cls->objects[cls->object_count++] = field->offset;
    return 0;
}

AC_COLD static PyObject *new_type(AcClass *cls, PyTypeObject *base) {
    enum { MOST_SLOTS = 64 };
    PyMemberDef members[3] = {{NULL}}, *member = members;
    if (cls->dict_offset) *member++ = (PyMemberDef){"__dictoffset__", T_PYSSIZET, cls->dict_offset, READONLY};
    if (cls->weak_offset) *member++ = (PyMemberDef){"__weaklistoffset__", T_PYSSIZET, cls->weak_offset, READONLY};
    PyType_Slot slots[MOST_SLOTS] = {{Py_tp_new, cls->create}, {Py_tp_dealloc, destroy}, {Py_tp_methods, &cls->anchor},
                                     {Py_tp_members, members}}, *slot = slots + 4;
    int size = PyType_IsSubtype(base, &PyLong_Type) ? 0 : (int)cls->size; /* the struct of an int includes a digit */
    PyType_Spec spec = {cls->name, size, 0, Py_TPFLAGS_DEFAULT, slots};
    if (cls->flags & AC_CLASS_COLLECTED || PyType_IS_GC(base)) {
        spec.flags |= Py_TPFLAGS_HAVE_GC;
        *slot++ = (PyType_Slot){Py_tp_traverse, traverse};
        *slot++ = (PyType_Slot){Py_tp_clear, clear};
    }
    for (const PyType_Slot *given = cls->slots; given && given->slot; given++) *slot++ = *given;
    if (!(cls->flags & AC_CLASS_FINAL)) spec.flags |= Py_TPFLAGS_BASETYPE;
    if (cls->flags & AC_CLASS_SEQUENCE) spec.flags |= Py_TPFLAGS_SEQUENCE;
    if (cls->flags & AC_CLASS_MAPPING) spec.flags |= Py_TPFLAGS_MAPPING;
    return PyType_FromSpecWithBases(&spec, (PyObject *)base);
}

PyTypeObject *ac_extension_create(AcClass *cls, PyTypeObject *base, PyObject *globals) {
    if (!base) base = &PyBaseObject_Type;
    cls->globals = globals;
    cls->anchor.ml_doc = AC_ANCHOR_MARK;
    cls->anchor.ml_flags = AC_CLASS_FORMAT;
    if (!(cls->names = PyDict_New())) return NULL;
    if (inherit(cls, base) < 0 || !(cls->type = (PyTypeObject *)new_type(cls, base)) || ac_fields_describe(cls) < 0)
        return NULL;
    PyObject *type = (PyObject *)cls->type;
    if (cls->vtable) {
        PyObject *capsule = PyCapsule_New(cls->vtable, cls->vtable_name, NULL);
        int status = capsule ? PyObject_SetAttrString(type, "__pyx_vtable__", capsule) : -1;
        Py_XDECREF(capsule);
        if (status < 0) return NULL;
    }
    /* Now rather than at the class statement, for modules that cimport each other. */
    if (!(cls->flags & AC_CLASS_INTERNAL) && PyDict_SetItem(globals, ((PyHeapTypeObject *)type)->ht_name, type) < 0)
        return NULL;
    return cls->type;
}

int ac_extension_mix_in(PyObject *type, PyObject *bases) {
    PyObject *all = PySequence_Concat(((PyTypeObject *)type)->tp_bases, bases);
    int status = all ? PyObject_SetAttrString(type, "__bases__", all) : -1;
    Py_XDECREF(all);
    return status;
}

/* ---- Finishing it ---- */

PyObject *ac_extension_find(PyTypeObject *type, const char *name) {
    PyObject *key = PyUnicode_InternFromString(name), *found = key ? _PyType_Lookup(type, key) : NULL;
    if (!key) PyErr_Clear();
    Py_XDECREF(key);
    return found;
}

AC_COLD static int add_name(PyTypeObject *type, PyObject *name, PyObject *value) {
    if (PyDict_GetItem(type->tp_dict, name) == value) return 0;
    int is_class_method = ac_is_function(value) && !PyUnicode_CompareWithASCIIString(name, "__class_getitem__");
    if (!(value = is_class_method ? PyClassMethod_New(value) : Py_NewRef(value))) return -1;
    /* A name such as __name__ is meant for the instances, but assignment would change the type's own. */
    PyObject *of_types = _PyType_Lookup(Py_TYPE(type), name);
    int status = of_types && Py_TYPE(of_types)->tp_descr_set ? PyDict_SetItem(type->tp_dict, name, value)
                                                             : PyType_Type.tp_setattro((PyObject *)type, name, value);
    PyType_Modified(type);
    Py_DECREF(value);
    return status;
}

PyObject *ac_extension_names(PyObject *type) { return Py_NewRef(own_class((PyTypeObject *)type)->names); }

int ac_extension_publish(PyObject *type) {
    PyObject *names = own_class((PyTypeObject *)type)->names, *name, *value;
    for (Py_ssize_t position = 0; PyDict_Next(names, &position, &name, &value);)
        if (add_name((PyTypeObject *)type, name, value) < 0) return -1;
    return 0;
}

static PyObject *refuse_write(PyObject *message, PyObject *args) {
    return PyErr_SetObject(PyExc_AttributeError, message), NULL;
}

/* A property with only a getter refuses in the words of a C attribute, as in Cython: users' tests match them. */
AC_COLD static int word_refusal(PyTypeObject *type, PyObject *name, PyObject *value) {
    static PyMethodDef refusal = {"refuse_write", refuse_write, METH_VARARGS};
    struct { PyObject_HEAD PyObject *getter, *setter, *deleter; } *property = (void *)value;
    int is_shared = Py_REFCNT(value) > 2; /* beyond the class's names and its dict */
    if (!Py_IS_TYPE(value, &PyProperty_Type) || is_shared || property->setter || property->deleter) return 0;
    PyObject *message = PyUnicode_FromFormat("attribute '%S' of '%s' objects is not writable", name, type->tp_name);
    property->deleter = Py_XNewRef(property->setter = message ? PyCFunction_New(&refusal, message) : NULL);
    Py_XDECREF(message);
    return property->setter ? 0 : -1;
}

AC_COLD static int add_names(PyTypeObject *type, PyObject *names) {
    if (PyDict_GetItemString(names, "__eq__") && !PyDict_GetItemString(names, "__hash__") &&
        PyDict_SetItemString(names, "__hash__", Py_None) < 0)
        return -1;
    if (ac_extension_publish((PyObject *)type) < 0) return -1;
    PyObject *name, *value;
    for (Py_ssize_t position = 0; PyDict_Next(names, &position, &name, &value);)
        if (word_refusal(type, name, value) < 0 ||
            (ac_extension_find(Py_TYPE(value), "__set_name__") &&
             ac_status_of(PyObject_CallMethod(value, "__set_name__", "OO", type, name)) < 0))
            return -1;
    PyObject *bases = PyObject_CallFunctionObjArgs((PyObject *)&PySuper_Type, type, type, NULL);
    int status = bases ? ac_status_of(PyObject_CallMethod(bases, "__init_subclass__", NULL)) : -1;
    Py_XDECREF(bases);
    return status;
}

/* `slots` is the type, or stands for it. Returns whether each of the methods was found. */
AC_COLD static int install(PyTypeObject *type, const AcThunk *row, char *slots) {
    int has_all = 1;
    for (int holds = 1; row && row->name; row++) {
        PyObject *found = ac_extension_find(type, row->name);
        int is_as_compiled = row->function ? found && found == *row->function
                                           : !found || found == ac_extension_find(&PyBaseObject_Type, row->name);
        holds &= is_as_compiled;
        has_all &= is_as_compiled || !row->function;
        if (!row->thunk) continue;
        if (holds) *(void **)(slots + row->offset) = row->thunk;
        holds = 1;
    }
    return has_all;
}

/* A Python subclass gets the thunks that still apply with its first instance. If it or a base changes later, CPython
 * puts its own slots back. */
AC_COLD static void adopt_subclass(AcClass *cls, PyTypeObject *type) {
    if (!cls->is_ready || type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE || !(type->tp_flags & Py_TPFLAGS_HEAPTYPE)) return;
    install(type, cls->thunks, (char *)type);
    type->tp_vectorcall = cls->root == &PyBaseObject_Type ? construct_subclass : ac_call_with_tuple;
}

/* Compiled code can always use the peer thunks. The type has them only while no subclass has an instance. */
AC_COLD static void add_operators(AcClass *cls) {
    PyNumberMethods *own = cls->type->tp_as_number, *both = PyMem_New(PyNumberMethods, 2);
    if (!both) return;
    both[0] = both[1] = *own;
    cls->operators = both;
    install(cls->type, cls->peer_thunks, (char *)both - offsetof(PyHeapTypeObject, as_number));
    if (cls->parent || cls->has_subclass) return;
    cls->shared_operators = both + 1;
    *own = *both;
}

/* For a class whose bases can no more change than it can. */
AC_COLD static void seal(AcClass *cls, int has_its_methods) {
    PyTypeObject *type = cls->type;
    if (cls->root != &PyBaseObject_Type || AC_SIZE(type->tp_bases) > 1 || (cls->parent && !cls->parent->operators))
        return;
    add_operators(cls);
    if (has_its_methods) cls->sealed = type;
    if (!type->tp_finalize) cls->spare_room = (int)(SPARE_BYTES / cls->size);
    cls->is_plain = !(cls->has_dealloc || cls->has_dict || type->tp_weaklistoffset);
    cls->is_inert = cls->is_plain && !cls->object_count && !PyType_IS_GC(type);
    PyObject *init = ac_extension_find(type, "__init__"), *call = ac_extension_find(type, "__call__");
    if (ac_is_function(init)) cls->init = Py_NewRef(init);
    if (call && ac_is_function(call)) cls->call = Py_NewRef(call);
    if (type->tp_new == cls->create && (cls->init || type->tp_init == PyBaseObject_Type.tp_init))
        type->tp_vectorcall = construct;
}

static int assign_index(PyObject *self, Py_ssize_t index, PyObject *value) {
    const char *name = value ? "__setitem__" : "__delitem__";
    if (!ac_extension_find(Py_TYPE(self), name)) return ac_status_of(ac_extension_special(self, name, NULL));
    return ac_status_of(PyObject_CallMethod(self, name, value ? "nO" : "n", index, value));
}

int ac_extension_finish(PyObject *object) {
    PyTypeObject *type = (PyTypeObject *)object;
    AcClass *cls = own_class(type);
    if (add_names(type, cls->names) < 0) return -1;
    PyDict_Clear(cls->names);
    if (ac_fields_add_pickling(cls) < 0) return -1;
    int has_its_methods = install(type, cls->thunks, (char *)type);
    if (cls->flags & AC_CLASS_INDEXED_GET) type->tp_as_mapping->mp_subscript = NULL;
    if (cls->flags & AC_CLASS_INDEXED_SET) {
        type->tp_as_mapping->mp_ass_subscript = NULL;
        type->tp_as_sequence->sq_ass_item = assign_index;
    }
    seal(cls, has_its_methods);
    cls->is_ready = 1;
    type->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
    PyType_Modified(type);
    return 0;
}

/* ---- For thunks ---- */

Py_ssize_t ac_extension_length(PyObject *result) {
    if (!result) return -1;
    int is_small = PyLong_CheckExact(result) && ac_is_compact(result);
    Py_ssize_t length = is_small ? ac_compact_value(result) : PyNumber_AsSsize_t(result, PyExc_OverflowError);
    ac_release(result);
    if (length < 0 && !PyErr_Occurred()) PyErr_SetString(PyExc_ValueError, "__len__() should return >= 0");
    return length < 0 ? -1 : length;
}

Py_hash_t ac_extension_hash(PyObject *result) {
    if (!result) return -1;
    Py_hash_t hash = -1;
    if (!PyLong_Check(result)) PyErr_SetString(PyExc_TypeError, "__hash__ method should return an integer");
    else if ((hash = PyLong_AsSsize_t(result)) == -1) hash = (PyErr_Clear(), PyLong_Type.tp_hash(result));
    ac_release(result);
    return hash;
}

PyObject *ac_extension_box_answer(int64_t answer, AcAnswerKind kind) {
    if (answer == -1 && ac_error_is_pending()) return NULL;
    if (kind >= AC_ANSWER_BOOL) return Py_NewRef(kind == AC_ANSWER_NONE ? Py_None : answer ? Py_True : Py_False);
    return kind == AC_ANSWER_SIGNED ? ac_convert_box_int(answer) : ac_convert_box_unsigned((uint64_t)answer);
}

Py_ssize_t ac_extension_negative_length(int64_t answer, AcAnswerKind kind) {
    return ac_extension_length(ac_extension_box_answer(answer, kind));
}

PyObject *ac_extension_item(PyObject *self, Py_ssize_t index) {
    PyObject *key = ac_convert_box_int(index);
    PyObject *item = key ? Py_TYPE(self)->tp_as_mapping->mp_subscript(self, key) : NULL;
    ac_release_optional(key);
    return item;
}

PyObject *ac_extension_inverse(PyObject *result) {
    if (result == Py_NotImplemented) return result;
    int truth = ac_extension_truth(result);
    return truth < 0 ? NULL : ac_box_bool(!truth);
}

PyObject *ac_extension_attribute(PyObject *self, PyObject *name) {
    PyObject *found = _PyObject_GenericGetAttrWithDict(self, name, NULL, 1);
    return found || PyErr_Occurred() ? found : AC_DECLINED;
}

int ac_extension_any_truth(PyObject *result) {
    int truth = result ? ac_truth(result) : -1;
    ac_release_optional(result);
    return truth;
}

int ac_extension_init_status(PyObject *result) {
    if (result && result != Py_None)
        PyErr_Format(PyExc_TypeError, "__init__() should return None, not '%.200s'", Py_TYPE(result)->tp_name);
    ac_release_optional(result);
    return result == Py_None ? 0 : -1;
}

static PyObject *call_found(PyObject *found, PyObject *self, PyObject *argument) {
    descrgetfunc bind = Py_TYPE(found)->tp_descr_get;
    PyObject *method = bind ? bind(found, self, (PyObject *)Py_TYPE(self)) : Py_NewRef(found);
    PyObject *result = method ? PyObject_CallOneArg(method, argument) : NULL;
    Py_XDECREF(method);
    return result;
}

PyObject *ac_extension_special(PyObject *self, const char *name, PyObject *argument) {
    PyObject *found = ac_extension_find(Py_TYPE(self), name);
    return found ? call_found(found, self, argument)
                 : PyErr_Format(PyExc_NotImplementedError, "'%.200s' has no %s method", Py_TYPE(self)->tp_name, name);
}

int ac_extension_delete(PyObject *self, const char *name, PyObject *key) {
    return ac_status_of(ac_extension_special(self, name, key));
}

PyObject *ac_extension_compare(PyObject *self, PyObject *other, int op) {
    static const char *const texts[] = {"__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"};
    static PyObject *names[6];
    if (!ac_interned(&names[op], texts[op])) return NULL;
    PyObject *found = _PyType_Lookup(Py_TYPE(self), names[op]);
    if (found == _PyType_Lookup(&PyBaseObject_Type, names[op]))
        return PyBaseObject_Type.tp_richcompare(self, other, op);
    return call_found(found, self, other);
}

int ac_extension_get_buffer(AcGetBuffer body, PyObject *self, Py_buffer *view, int flags) {
    *view = (Py_buffer){.obj = Py_NewRef(Py_None)};
    int status = ac_status_of(body(NULL, self, view, flags));
    if (status < 0 || view->obj == Py_None) Py_CLEAR(view->obj);
    return status;
}

void ac_extension_release_buffer(AcReleaseBuffer body, PyObject *self, Py_buffer *view) {
    PyObject *pending = ac_take_exception();
    report_unraisable(body(NULL, self, view), (PyObject *)Py_TYPE(self));
    ac_give_exception(pending);
}
