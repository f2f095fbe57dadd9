/* Hashing and comparing instances whose Python methods only hash and compare fields, as those of dataclasses and
 * enums do, without running those methods. Nothing here runs code or raises. */
#ifndef AC_EQUALITY_H
#define AC_EQUALITY_H

enum { AC_MOST_COMPARED = 12 };

/* The borrowed fields that __hash__ would hash as a tuple, and their number; 1 and `*is_tuple` false if it hashes one
 * field by itself; 0 when unsure. */
AC_API int ac_equality_hashed_fields(PyObject *o, PyObject **fields, int *is_tuple);

/* a == b, for two instances of one class: 1, 0 or AC_UNSURE. */
AC_API int ac_equality_test(PyObject *a, PyObject *b);
/* The same for <, <=, > and >=. */
AC_API int ac_equality_order(PyObject *a, PyObject *b, int op);
/* The borrowed fields that __lt__ would compare, and their number; 0 when unsure. */
AC_API int ac_equality_ordered_fields(PyObject *o, PyObject **fields);

#endif
