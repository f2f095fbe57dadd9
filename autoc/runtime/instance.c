/* A class that native code instantiates gets a shelf, where ac_release leaves its dead instances: emptied, unknown to
 * the collector, and holding no reference to the class. A shelf serves one version of one class, so a class that gains
 * a finaliser, or dies, never gets them back. */
#include "autoc.h"

#include <structmember.h>

AcShelf ac_instance_shelves[AC_SHELF_COUNT];
static destructor python_dealloc; /* what every class statement puts in tp_dealloc */
static PyObject *no_arguments;

AC_INLINE void release_field(PyObject **field) {
    PyObject *value = *field;
    *field = NULL;
    ac_release_optional(value);
}

AC_NOINLINE static void shelve(PyObject *o, AcShelf *shelf) {
    PyTypeObject *type = Py_TYPE(o);
    uint32_t key = shelf->type_key;
    if (shelf->item_count && AC_SIZE(o) != shelf->item_count) return ac_deallocate(o);
    PyObject **values = shelf->values_place ? ac_writable_values(o, shelf->values_place) : NULL;
    int weakly_referenced = type->tp_weaklistoffset && *(PyObject **)((char *)o + type->tp_weaklistoffset);
    if (weakly_referenced || (shelf->values_place && !values)) return ac_deallocate(o);

    /* Releasing a field can run any code, which may give the shelf to another class. */
    uint8_t slots[AC_MOST_SLOTS], slot_count = shelf->slot_count;
    AcClass *base = shelf->base;
    memcpy(slots, shelf->slots, sizeof slots);
    ac_untrack(o);
    ac_convert_depth++;
    for (size_t i = 0; i < slot_count; i++) release_field((PyObject **)o + slots[i]);
    if (values) {
        for (Py_ssize_t i = 0, count = ac_shared_keys(type)->entries; i < count; i++) release_field(values + i);
        ac_forget_insertions(values);
    }
    for (int i = 0; base && i < base->object_count; i++) release_field((PyObject **)((char *)o + base->objects[i]));
    ac_convert_depth--;

    if (AC_KEEPS_DEAD && shelf->type_key == key && shelf->dead.count < AC_POOL_SIZE) {
        shelf->dead.boxes[shelf->dead.count++] = o;
    } else {
        if (values) ac_free_values(values);
        PyObject_GC_Del(o);
    }
    Py_DECREF(type);
}

/* Takes the place of the class's tp_dealloc. */
static void recycle(PyObject *o) {
    AcShelf *shelf = ac_shelf_of(Py_TYPE(o));
    if (shelf->type_key == ac_type_key(Py_TYPE(o)) && shelf->is_plain && ac_convert_depth < AC_DEEPEST_RELEASE)
        shelve(o, shelf);
    else ac_deallocate(o);
}

/* Lists the members of __slots__; false unless they and the usual extras are all that an instance holds. */
static int describe(AcShelf *shelf, PyTypeObject *type) {
    if (type->tp_finalize || type->tp_del || type->tp_itemsize || type->tp_free != PyObject_GC_Del ||
        type->tp_alloc != PyType_GenericAlloc || (type->tp_flags & Py_TPFLAGS_MANAGED_DICT && !ac_values_place(type)))
        return 0;
    PyTypeObject *base = type;
    for (; base != &PyBaseObject_Type && !(shelf->base = ac_exact_class(base)); base = base->tp_base) {
        if (base->tp_dealloc != python_dealloc) return 0;
        for (Py_ssize_t i = 0; i < AC_SIZE(base); i++) {
            PyMemberDef *member = base->tp_members + i;
            if (member->type != T_OBJECT_EX || member->flags || shelf->slot_count == AC_MOST_SLOTS) return 0;
            shelf->slots[shelf->slot_count++] = (uint8_t)(member->offset / sizeof(PyObject *));
        }
    }
    if (shelf->base && !(shelf->base->is_plain && (size_t)type->tp_basicsize <= UINT8_MAX * sizeof(PyObject *)))
        return 0;
    shelf->values_place = (uint16_t)ac_values_place(type);
    shelf->prefix = (uint8_t)ac_instance_prefix(type);
    size_t fields = shelf->slot_count + (type->tp_weaklistoffset > 0);
    return (size_t)type->tp_basicsize == base->tp_basicsize + fields * sizeof(PyObject *);
}

static int describe_tuple(AcShelf *shelf, PyTypeObject *type, Py_ssize_t count) {
    if (type->tp_finalize || type->tp_del || type->tp_free != PyObject_GC_Del || type->tp_dictoffset ||
        type->tp_weaklistoffset || type->tp_flags & Py_TPFLAGS_MANAGED_DICT || count > AC_MOST_SLOTS)
        return 0;
    for (PyTypeObject *base = type; base != &PyTuple_Type; base = base->tp_base)
        if (base->tp_dealloc != python_dealloc) return 0;
    shelf->prefix = (uint8_t)ac_instance_prefix(type);
    shelf->item_count = (uint8_t)count;
    size_t first = offsetof(PyTupleObject, ob_item) / sizeof(PyObject *);
    while (count--) shelf->slots[shelf->slot_count++] = (uint8_t)(first + count);
    return type->tp_basicsize == PyTuple_Type.tp_basicsize;
}

static void assign_shelf(PyTypeObject *type, Py_ssize_t item_count) {
    AcShelf *shelf = ac_shelf_of(type);
    if (!ac_cacheable_key(type)) return;
    while (shelf->dead.count) {
        PyObject *o = shelf->dead.boxes[--shelf->dead.count];
        if (shelf->values_place) ac_free_values(ac_values(o, shelf->values_place));
        PyObject_Free((char *)o - shelf->prefix);
    }
    shelf->type_key = ac_type_key(type);
    shelf->base = NULL;
    shelf->values_place = shelf->slot_count = shelf->item_count = 0;
    shelf->is_plain = (uint8_t)(item_count ? describe_tuple(shelf, type, item_count) : describe(shelf, type));
}

static int set_up(void) {
    PyObject *sample = PyObject_CallFunction((PyObject *)&PyType_Type, "s(){}", "sample");
    if (!sample) return -1;
    python_dealloc = ((PyTypeObject *)sample)->tp_dealloc;
    PyType_Type.tp_clear(sample); /* breaks its cycles, so that it never shows in object.__subclasses__() */
    Py_DECREF(sample);
    no_arguments = PyTuple_New(0);
    ac_convert_recycler = recycle;
    return 0;
}

AC_NOINLINE static PyObject *allocate(PyTypeObject *type) {
    if (ac_unlikely(!no_arguments) && set_up() < 0) return NULL;
    PyObject *o = PyBaseObject_Type.tp_new(type, no_arguments, NULL);
    if (o && ac_shelf_of(type)->type_key != ac_type_key(type)) assign_shelf(type, 0);
    return o;
}

PyObject *ac_instance_new(PyTypeObject *type) {
    PyObject *o = type->tp_flags & Py_TPFLAGS_IS_ABSTRACT ? NULL : ac_reuse_instance(type);
    return o ? ac_tracked(o) : allocate(type);
}

PyObject *ac_instance_new_tuple(PyTypeObject *type, Py_ssize_t count) {
    if (ac_unlikely(!no_arguments) && set_up() < 0) return NULL;
    if (ac_shelf_of(type)->type_key != ac_type_key(type)) assign_shelf(type, count);
    PyObject *o = ac_shelf_of(type)->item_count == count ? ac_reuse_instance(type) : NULL;
    o = o ? ac_tracked(o) : type->tp_alloc(type, count);
    if (o) ac_forget_tuple_hash(o);
    return o;
}

__attribute__((constructor)) static void install_instance(void) {
    AC_INSTALL(instance_new);
}
