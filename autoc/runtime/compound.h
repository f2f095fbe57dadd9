/* The Python side of C arrays, tuples, structs, enums and functions; large literals. */
#ifndef AC_COMPOUND_H
#define AC_COMPOUND_H

/* A tuple of exactly `count` items: from any iterable for an array, from a sequence for a C tuple. */
AC_API PyObject *ac_compound_items(PyObject *iterable, Py_ssize_t count);
AC_API PyObject *ac_compound_tuple_items(PyObject *sequence, Py_ssize_t count);

/* A new nest of literals. A tuple describes a constant tuple, a list, a tuple or a dict, by its first item from 0 to 3,
 * and the rest describe what is in that. Anything else describes itself. */
AC_API PyObject *ac_compound_table(PyObject *description);

/* A tuple of what a mapping has for each of a struct's `names`. */
AC_API PyObject *ac_compound_members(PyObject *mapping, PyObject *names);
/* Checks that a mapping has exactly one of a union's `names`. */
AC_API int ac_compound_check_union(PyObject *mapping, PyObject *names);

/* A function object for a C function, whose address `entry` finds in the closure. */
AC_API PyObject *ac_compound_callable(PyObject *stub, PyObject *globals, vectorcallfunc entry, void *address);

/* Puts a `cpdef enum` among the globals; or its items, a dict of ints, if `name` is None. */
AC_API int ac_compound_define_enum(PyObject *globals, PyObject *name, PyObject *items, PyObject *doc);
/* The member with this value; a plain int if the module has no such class. */
AC_API PyObject *ac_compound_enum(const char *module, const char *name, int64_t value);

#include "sequences.h"
#include "chars.h"

#endif
