/* Making instances of plain Python classes, from the memory of dead ones. */
#ifndef AC_INSTANCE_H
#define AC_INSTANCE_H

enum { AC_SHELF_COUNT = 64, AC_MOST_SLOTS = 24 };

typedef struct {
    uint32_t type_key;
    uint8_t is_plain; /* its instances die without running code of their own */
    uint8_t prefix;   /* bytes before each instance */
    uint8_t slot_count, slots[AC_MOST_SLOTS]; /* indexes in pointers, in the order in which CPython clears them */
    uint8_t item_count; /* of a named tuple, whose items count as slots; else 0 */
    uint16_t values_place;
    struct AcClass *base; /* the `cdef class` that it extends, whose constructor resets its own fields; or NULL */
    AcPool dead;
} AcShelf;

AC_API AcShelf ac_instance_shelves[AC_SHELF_COUNT];

/* object.__new__(type), for a type that inherits it or extends a `cdef class`. */
AC_API PyObject *ac_instance_new(PyTypeObject *type);
/* An instance of a subclass of tuple, whose items the caller fills before any other code can run. */
AC_API PyObject *ac_instance_new_tuple(PyTypeObject *type, Py_ssize_t count);

AC_INLINE AcShelf *ac_shelf_of(PyTypeObject *type) { return &ac_instance_shelves[ac_type_key(type) % AC_SHELF_COUNT]; }

/* An empty instance that the collector does not know yet; NULL, with nothing raised, if none is waiting. */
AC_INLINE PyObject *ac_reuse_instance(PyTypeObject *type) {
    AcShelf *shelf = ac_shelf_of(type);
    if (shelf->type_key != ac_type_key(type) || !shelf->dead.count) return NULL;
    PyObject *o = shelf->dead.boxes[--shelf->dead.count];
    Py_INCREF((PyObject *)type);
    ac_revive(o);
    return o;
}

#endif
