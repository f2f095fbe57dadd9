/* Generators, coroutines and async generators whose body is a C function that returns at each suspension.
 *
 * `sent` is borrowed, or NULL when an exception is pending at the point of suspension. The first call always sends
 * None: an exception thrown in before that never reaches the body. */
#ifndef AC_GENERATOR_H
#define AC_GENERATOR_H

typedef struct AcGenerator AcGenerator;
typedef PyObject *(*AcGeneratorBody)(AcGenerator *G, PyObject *sent);

typedef enum { AC_GENERATOR, AC_ITERABLE_COROUTINE, AC_COROUTINE, AC_ASYNC_GENERATOR } AcGeneratorKind;
typedef enum { AC_CREATED, AC_SUSPENDED, AC_RUNNING, AC_FINISHED } AcGeneratorState;

struct AcGenerator {
    PyObject_VAR_HEAD

    /* For the body. */
    int resume;     /* 0 at first; set it above 0 to yield the returned value, to -1 to finish with it (or with NULL) */
    char unguarded; /* may be set while no `try` or `with` is open: closing then need not run the body */
    AcSlot *slots;  /* visited by the collector, and cleared on finishing */
    PyObject *function;
    void (*dispose)(void *storage); /* may be set to what destroys C++ objects there, on finishing */
    AcFrame frame; /* Python only; current while the body runs, with its numbers at the start of `storage` */

    AcGeneratorBody body;
    PyObject *delegate;
    _PyErr_StackItem handled;
    int slot_count;
    char kind, state;
    char hooks_called, closed, running_async; /* async generators */
    PyObject *code, *name, *qualname, *weak_references;
    PyObject *finalizer;
    PyObject *empty_frame; /* Cython language only: what gi_frame has given */

    char storage[0] __attribute__((aligned(16))); /* zeroed at first */
};

/* The whole entry of a Python generator function, coroutine function or async generator function. */
AC_API PyObject *ac_generator_call(const AcCode *code, AcGeneratorBody body, size_t storage_size, PyObject *function,
                                   PyObject *const *args, size_t nargsf, PyObject *kwnames);

/* For the Cython language: an AcGenerator with empty slots, of the kind that the function's stub says. */
AC_API PyObject *ac_generator_new(PyObject *function, AcGeneratorBody body, int slot_count, size_t storage_size);

/* Starts `yield from` or `await`, stealing `iterator`. 1: it finished, and *out is its result. 0: yield *out; the body
 * is next resumed when the iterator ends, with its result or exception. -1: it raised. */
AC_API int ac_generator_delegate(AcGenerator *G, PyObject *iterator, PyObject **out);

/* The iterators to delegate to. `where` is GET_AWAITABLE's argument: 0, or 1 after __aenter__, or 2 after __aexit__. */
AC_API PyObject *ac_generator_yield_from_iter(AcGenerator *G, PyObject *iterable);
AC_API PyObject *ac_generator_awaitable(PyObject *object, int where);
AC_API PyObject *ac_generator_anext(PyObject *iterator);

/* The iterator of `async for`. */
AC_API PyObject *ac_generator_aiter(PyObject *iterable);

#endif
