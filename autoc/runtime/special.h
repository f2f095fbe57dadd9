/* Operators, subscripts and properties that come down to a call of one of the module's own functions.
 * Only the units that need this header include it. */
#ifndef AC_SPECIAL_H
#define AC_SPECIAL_H

enum { AC_PROPERTY = 16, AC_OPERATOR = 32 }; /* beside the flags of quick.h */

typedef struct { PyObject_HEAD PyObject *getter; } AcProperty; /* the start of CPython's propertyobject */

AC_API PyObject *ac_special_fill(PyTypeObject *type, PyObject *name, int flags, AcMethodTable *cache, AcModule *module);

/* Peeks at the function of this module that a class has under this name, or at its property's getter. */
AC_INLINE PyObject *ac_special_of(PyTypeObject *type, PyObject *const *name, int flags, AcMethodTable *cache,
                                  AcModule *module) {
    AcMethodEntry *entry = flags & AC_VARIED ? &cache->table[type->tp_version_tag % AC_SITE_CLASSES] : &cache->latest;
    if (ac_unlikely(entry->version != type->tp_version_tag) ||
        (flags & AC_PROPERTY && ac_unlikely(((AcProperty *)entry->property)->getter != entry->method)))
        return ac_special_fill(type, *name, flags, cache, module);
    return ac_present(entry->method);
}

/* Whether `other` leaves an operator to `o`. */
AC_INLINE int ac_is_peer(PyObject *o, PyObject *other) {
    return Py_TYPE(o) == Py_TYPE(other) || PyFloat_CheckExact(other) || PyLong_CheckExact(other);
}

/* What is left to do once the method has returned NotImplemented for such a peer. */
AC_API PyObject *ac_special_refuse(PyObject *left, PyObject *right, const char *symbol);

#endif
