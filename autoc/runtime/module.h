/* The state of one loaded library, and the handle through which the loader starts it. */
#ifndef AC_MODULE_H
#define AC_MODULE_H

/* For code that runs once and has no loops: optimising it would take far longer than running it. */
#ifdef __clang__
#define AC_UNOPTIMISED __attribute__((optnone, noinline))
#define AC_BARELY_OPTIMISED AC_UNOPTIMISED
#else
#define AC_UNOPTIMISED __attribute__((optimize("O0"), noinline))
/* For such code that computes in C. Where an O0 function takes in one that asks __builtin_constant_p about a constant
 * argument, gcc drops the branch for "no" as unreachable, and then answers no. */
#define AC_BARELY_OPTIMISED __attribute__((optimize("Og,wrapv,no-strict-aliasing,fp-contract=off"), noinline))
#endif

typedef struct AcCode AcCode;

typedef struct AcModule {
    /* Given by generated code. */
    const char *constants; /* a marshalled tuple of `count` items, unpacked into `table` */
    Py_ssize_t size;
    PyObject **table;
    int count;
    int (*body)(void);    /* runs the module; for Python, only sets up its units, if any. 0 or -1 */
    AcCode *const *codes; /* Python: the compiled functions */
    int code_count;

    /* Filled by execute or bind. For Python, `module` and `paths` stay NULL and `globals` is borrowed from the
     * functions that use it, so that it dies when it would have. */
    PyObject *module, *globals, *builtins, *paths;
    PyObject **code_objects; /* Python: every code object, by pre-order index */

    PyObject *traceback_codes;
    PyModuleDef definition;
} AcModule;

/* What PyInit__autoc_unit returns for the Cython language: a handle with `execute` and `is_native`. */
AC_API PyObject *ac_module_handle(AcModule *module);

/* Adds an entry for `paths[file]` to the pending exception's traceback, taking the GIL if the thread lacks it.
 * `function` is a string literal. */
AC_API void ac_module_traceback(AcModule *module, const char *function, int file, int line);

/* Gives one C unit its own table of constants. */
AC_API void ac_module_select(const AcModule *module, PyObject **table, const int *indexes, int count);

/* ac_set, out of line. */
AC_API void ac_module_set(AcSlot *slot, PyObject *value);

/* Empties `count` slots, first to last. */
AC_API void ac_module_clear(AcSlot *slots, int count);

/* For handles: makes one with these methods; finds its module; unpacks the constants and adopts a namespace. */
AC_API PyObject *ac_module_define(AcModule *module, PyMethodDef *methods);
AC_API AcModule *ac_module_of(PyObject *handle);
AC_API int ac_module_load(AcModule *module, PyObject *globals);

#endif
