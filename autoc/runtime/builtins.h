/* Builtin functions, for calls whose callee is known to be the real one. */
#ifndef AC_BUILTINS_H
#define AC_BUILTINS_H

/* Borrowed: the interpreter's own builtin, however `builtins` was patched; else an object equal to nothing. */
AC_API PyObject *ac_builtins_original(const char *name);

#endif
