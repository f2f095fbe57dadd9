/* Events for profilers and tracers, from functions compiled with the directive profile or linetrace. The functions take
 * the GIL if the thread lacks it, and keep a pending exception unless they fail. */
#ifndef AC_TRACE_H
#define AC_TRACE_H

/* The macros of the C compiler's command line that switch events on or off. They are read only where these are used,
 * which leaves the precompiled header valid. */
#define AC_SPELLED(text) #text
#define AC_STARTS_WITH(macro, digit) (AC_SPELLED(macro)[0] == digit)
#define AC_PROFILES !AC_STARTS_WITH(CYTHON_PROFILE, '0')
#define AC_TRACES_NOGIL AC_STARTS_WITH(CYTHON_TRACE_NOGIL, '1')
#define AC_TRACES (AC_STARTS_WITH(CYTHON_TRACE, '1') || AC_TRACES_NOGIL)

enum { AC_FOR_PROFILERS = 1, AC_FOR_TRACERS = 2 };

/* Sets *frame if one of `audience` is listening. `code` is where the function's code object is kept. */
AC_API int ac_trace_enter(void **frame, int audience, AcModule *module, PyObject **code, const char *name, int file,
                          int line);
AC_API int ac_trace_line(void *frame, int line);
/* Releases *frame. `result` is NULL when the function fails. */
AC_API int ac_trace_leave(void **frame, PyObject *result);

#endif
