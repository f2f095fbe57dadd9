/* The steps of import statements. */
#ifndef AC_IMPORT_H
#define AC_IMPORT_H

/* Calls the builtins' __import__. `fromlist` is a tuple or None. */
AC_API PyObject *ac_import_name(PyObject *globals, PyObject *builtins, PyObject *name, PyObject *fromlist, int level);
AC_API PyObject *ac_import_from(PyObject *module, PyObject *name);
AC_API int ac_import_star(PyObject *module, PyObject *names);

#endif
