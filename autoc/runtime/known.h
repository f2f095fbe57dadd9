/* Guards that a name still means the function that compiled code expects. Each site remembers the real one in a static
 * that starts as AC_UNKNOWN or NULL, so the check is one comparison. */
#ifndef AC_KNOWN_H
#define AC_KNOWN_H

/* Not NULL, and equal to no object. */
#define AC_UNKNOWN ((PyObject *)1)

/* Borrowed: the interpreter's own builtin, however `builtins` was patched; else an object equal to nothing. */
AC_API PyObject *ac_known_original(const char *name);

AC_API PyObject *ac_known_call(PyObject **original, const char *name, Py_ssize_t count, PyObject **args);
#define AC_CALL_ORIGINAL(name, count, ...) \
    ({ static PyObject *original; ac_known_call(&original, name, count, (PyObject *[]){__VA_ARGS__}); })

/* Looks up a global, and remembers the interpreter's own builtin of that name. */
AC_API PyObject *ac_known_builtin(AcModule *module, PyObject *name, AcGlobalCache *cache, PyObject **remembered);

/* Whether `function` is the C function `name` of `module`. Never raises. */
AC_API int ac_known_function(PyObject *function, PyObject **remembered, const char *module, const char *name);

AC_INLINE int ac_is_known(PyObject *function, PyObject **remembered, const char *module, const char *name) {
    return ac_likely(function == *remembered) || ac_known_function(function, remembered, module, name);
}

#endif
