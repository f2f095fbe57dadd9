/* C functions, variables and types that modules share, in the form that Cython's builds use: a module's `__pyx_capi__`
 * maps names to capsules that are named by C signatures, and a type's `__pyx_vtable__` holds its C methods. */
#ifndef AC_LINKAGE_H
#define AC_LINKAGE_H

/* Tables of these end with a row that has no name. */
typedef struct {
    const char *name, *signature;
    void *address; /* of the thing to export, or of the pointer that an import fills */
} AcLink;

AC_API AC_COLD int ac_linkage_export(PyObject *globals, const AcLink *links);
AC_API AC_COLD int ac_linkage_import(const char *module, const AcLink *links);

/* Instances must have `size` bytes, or unless `exact` at least that many. `vtable` may be NULL, and so may
 * the name that its capsule must have. */
AC_API AC_COLD PyTypeObject *ac_linkage_type(const char *module, const char *name, size_t size, int exact,
                                             void ***vtable, const char *vtable_name);

#endif
