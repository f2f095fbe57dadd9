/* Tells whether Python functions are the standard library's own, unpatched and unwatched, so that other parts may do
 * their work without running them. Such a twin gives anything that could fail to the real function. */
#ifndef AC_STANDARD_H
#define AC_STANDARD_H

/* Each of these structs is a static, of which the user gives the strings. */
typedef struct { const char *file, *qualified_name; PyObject *code; } AcStandard;

enum { AC_MOST_HELPERS = 5 };

/* What a standard method relies on: other methods of its class, and globals that are C functions or builtin types. */
typedef struct {
    struct { const char *name; AcStandard is; PyObject *found; } methods[AC_MOST_HELPERS]; /* no `is.file`: in C */
    struct { const char *text; PyObject *name, *accepted; AcGlobalCache cache; } globals[AC_MOST_HELPERS];
    uint32_t type_key;
} AcHelpers;

/* Neither runs code nor raises. `function` may be any object, or NULL. */
AC_API int ac_standard_is(PyObject *function, AcStandard *expected);
AC_API int ac_standard_has_helpers(PyObject *function, PyTypeObject *type, AcHelpers *helpers);

/* For a call that may be of a bound method: the function, with `self` in *receiver and `args` moved past it. */
AC_INLINE PyObject *ac_split_method(PyObject *callable, PyObject ***args, Py_ssize_t *count, PyObject **receiver) {
    if (PyMethod_Check(callable)) return *receiver = PyMethod_GET_SELF(callable), PyMethod_GET_FUNCTION(callable);
    if (!*count) return NULL;
    *receiver = *(*args)++, --*count;
    return callable;
}

#endif
