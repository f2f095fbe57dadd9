/* Names that verbatim C written for Cython takes for granted. */
#ifndef AC_VERBATIM_H
#define AC_VERBATIM_H

#define CYTHON_INLINE inline
#define CYTHON_UNUSED __attribute__((unused))
#define CYTHON_UNUSED_VAR(variable) (void)(variable)
#define CYTHON_MAYBE_UNUSED_VAR(variable) (void)(variable)
#define CYTHON_RESTRICT __restrict__
#define CYTHON_FALLTHROUGH __attribute__((fallthrough))
#define CYTHON_SMALL_CODE AC_COLD
#define CYTHON_COMPILING_IN_CPYTHON 1
#define CYTHON_COMPILING_IN_CPYTHON_FREETHREADING 0
#define CYTHON_COMPILING_IN_GRAAL 0
#define CYTHON_COMPILING_IN_LIMITED_API 0
#define CYTHON_COMPILING_IN_PYPY 0
#ifndef likely
#define likely(condition) ac_likely(condition)
#define unlikely(condition) ac_unlikely(condition)
#endif

#define __Pyx_PyUnicode_DATA PyUnicode_DATA
#define __Pyx_PyUnicode_GET_LENGTH PyUnicode_GET_LENGTH
#define __Pyx_PyUnicode_KIND PyUnicode_KIND
#define __Pyx_PyUnicode_READ PyUnicode_READ
#define __Pyx_PyUnicode_READ_CHAR PyUnicode_READ_CHAR
#define __Pyx_PyUnicode_READY PyUnicode_READY
#define __Pyx_PyUnicode_WRITE PyUnicode_WRITE
#define __Pyx_NewRef Py_NewRef
#define __pyx_empty_tuple ac_empty_tuple()

/* Borrowed; the interpreter keeps it. */
AC_INLINE PyObject *ac_empty_tuple(void) {
    PyObject *empty = PyTuple_New(0);
    Py_DECREF(empty);
    return empty;
}

#endif
