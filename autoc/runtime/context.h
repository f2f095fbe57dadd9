/* The `with`, `async with` and `except*` statements. */
#ifndef AC_CONTEXT_H
#define AC_CONTEXT_H

/* __enter__, __exit__, __aenter__ or __aexit__. When *unbound is 1, the manager goes first among its arguments. Errors
 * are CPython's whichever is looked up first. */
AC_API PyObject *ac_context_lookup(PyObject *manager, int is_async, int exit, int *unbound);

/* Calls an exit method for `exception`, or with three Nones for NULL. */
AC_API PyObject *ac_context_exit(PyObject *exit_method, int unbound, PyObject *manager, PyObject *exception);

/* Splits `exception` (or None) into (match or None, rest or None). A match replaces sys.exception(), so call this
 * between ac_error_push and ac_error_pop. */
AC_API PyObject *ac_context_group_match(PyObject *exception, PyObject *pattern);

/* What to raise after the last `except*` clause, or None. `raised` lists what the clauses raised, then the rest. */
AC_API PyObject *ac_context_group_reraise(PyObject *original, PyObject *raised);

#endif
