/* Quicker twins of functions in CPython's C library, recognised by their definitions when they are called. */
#ifndef AC_LIBRARY_H
#define AC_LIBRARY_H

/* The call's result, NULL for an error, or AC_DECLINED, having done nothing, to leave the call to the real function. */
typedef PyObject *(*AcTwin)(PyObject *const *args, Py_ssize_t count, PyObject *kwnames);
#define AC_DECLINED ((PyObject *)1)

/* Whether a keyword is this literal. */
#define AC_IS_NAMED(name, text) \
    (ac_is_ascii(name) && AC_SIZE(name) == sizeof text - 1 && !memcmp(AC_ASCII(name), text, sizeof text - 1))

typedef struct { PyMethodDef *definition; AcTwin twin; } AcTwinEntry;
enum { AC_TWIN_COUNT = 1024 };

AC_API AcTwinEntry ac_library_twins[AC_TWIN_COUNT];
AC_API AcTwin ac_library_identify(PyCFunctionObject *function, AcTwinEntry *entry);

#endif
