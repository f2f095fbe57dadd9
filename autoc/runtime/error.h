/* Raising and handling exceptions. An exception in hand is one normalised object that holds its traceback. */
#ifndef AC_ERROR_H
#define AC_ERROR_H

/* `raise exception from cause`: each a class or an instance, borrowed. `cause` is NULL without a `from`. */
AC_API void ac_error_raise(PyObject *exception, PyObject *cause);

/* A bare `raise`. Returns 1 if it raised the handled exception again, which gets no new traceback entry; 0 if it
 * raised RuntimeError for want of one, or left an exception that was already pending. */
AC_API int ac_error_reraise(void);

/* Takes the pending exception; never NULL (SystemError if none was pending). */
AC_API PyObject *ac_error_fetch(void);

/* Steals `exception` and makes it pending again, as it is. */
AC_API void ac_error_restore(PyObject *exception);

/* Makes `exception` (borrowed) sys.exception(). Returns the previous one, or None, for ac_error_pop to steal. */
AC_API PyObject *ac_error_push(PyObject *exception);
AC_API void ac_error_pop(PyObject *previous);

/* Whether `except pattern:` catches `exception`: 1, 0, or -1 for a pattern that is no exception class or tuple. */
AC_API int ac_error_matches(PyObject *exception, PyObject *pattern);

/* Raises UnboundLocalError, or NameError for a free variable. `name` is a str. */
AC_API AC_COLD void ac_error_unbound(PyObject *name, int is_free);

/* Raises AssertionError; `message` may be NULL. */
AC_API AC_COLD void ac_error_assert(PyObject *message);

/* Raises a new `type` whose __cause__ is the pending exception. */
AC_API AC_COLD void ac_error_replace(PyObject *type, const char *format, ...);

/* These three take the GIL if the thread lacks it. The second reports and clears the pending exception. */
AC_API AC_COLD void ac_error_set(PyObject *type, const char *message);
AC_API AC_COLD void ac_error_unraisable(const char *where);
AC_API int ac_error_pending_nogil(void);

#endif
