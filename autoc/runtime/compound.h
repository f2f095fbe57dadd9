/* The Python side of C arrays, tuples, structs and enums. */
#ifndef AC_COMPOUND_H
#define AC_COMPOUND_H

/* A tuple of exactly `count` items: from any iterable for an array, from a sequence for a C tuple. */
AC_API PyObject *ac_compound_items(PyObject *iterable, Py_ssize_t count);
AC_API PyObject *ac_compound_tuple_items(PyObject *sequence, Py_ssize_t count);

/* Checks that a mapping has all of a struct's `names`, or exactly one of a union's. */
AC_API int ac_compound_check_members(PyObject *mapping, PyObject *names, int is_union);

/* Puts a `cpdef enum` and its items, a dict of ints, among the globals. `name` is None for an anonymous one. */
AC_API int ac_compound_define_enum(PyObject *globals, PyObject *name, PyObject *items, PyObject *doc);
/* The member with this value; a plain int if the module has no such class. */
AC_API PyObject *ac_compound_enum(const char *module, const char *name, int64_t value);

#endif
