/* Quicker ways through objects of the standard library that stand between a program and its data. */
#ifndef AC_CALLABLES_H
#define AC_CALLABLES_H

/* A call of a builtin class, an `lru_cache`, an enum or an instance with a `__call__`; or AC_DECLINED. */
AC_API AcCall ac_callables_call;
/* Borrowed: what an enum's `value` or `name` descriptor gives for a member; else NULL. Runs no code. */
AC_API PyObject *ac_callables_enum_field(PyObject *descriptor, PyObject *member);
/* dict[key] for a key that a defaultdict or a Counter certainly lacks; or AC_DECLINED. */
AC_API PyObject *ac_callables_missing(PyObject *dict, PyObject *key);

#endif
