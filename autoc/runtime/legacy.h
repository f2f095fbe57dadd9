/* Statements of language level 2. */
#ifndef AC_LEGACY_H
#define AC_LEGACY_H

/* `print >>stream, values`, of a tuple. A stream of None is sys.stdout. */
AC_API int ac_legacy_print(PyObject *stream, PyObject *values, int newline);

/* An import that tries the module's own package first. */
AC_API PyObject *ac_legacy_import_nearest(PyObject *globals, PyObject *builtins, PyObject *name, PyObject *fromlist);

#endif
