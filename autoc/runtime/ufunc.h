/* NumPy ufuncs over C functions. */
#ifndef AC_UFUNC_H
#define AC_UFUNC_H

/* NumPy's numbers for C types. They go by size, since a header's typedef may be other than it was declared. */
#define AC_UFUNC_BOOL 0
#define AC_UFUNC_INTEGER(T) (1 + 2 * __builtin_ctz(sizeof(T)) + ((T)-1 > 0))
#define AC_UFUNC_FLOAT(T) (11 + (sizeof(T) > sizeof(float)) + (sizeof(T) > sizeof(double)))
#define AC_UFUNC_COMPLEX(T) (14 + (sizeof(T) > 2 * sizeof(float)) + (sizeof(T) > 2 * sizeof(double)))
#define AC_UFUNC_OBJECT 17

/* `types` has the numbers of the inputs and outputs of each of the `count` loops. The ufunc keeps all four pointers. */
AC_API PyObject *ac_ufunc_new(const char *name, const char *doc, void **loops, const char *types, int count, int inputs,
                              int outputs);

#endif
