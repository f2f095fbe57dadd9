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

/* Three ways into a function, three ways out, and what happens within. */
typedef enum {
    AC_TRACE_START, AC_TRACE_RESUME, AC_TRACE_THROW,
    AC_TRACE_RETURN, AC_TRACE_YIELD, AC_TRACE_UNWIND,
    AC_TRACE_LINE, AC_TRACE_RAISE, AC_TRACE_RERAISE
} AcTraceEvent;

/* Sets *frame if one of `audience` is listening. `code` is where the function's code object is kept. */
AC_API int ac_trace_enter(void **frame, AcTraceEvent event, int audience, AcModule *module, PyObject **code,
                          const char *name, int file, int line, int last_line);
AC_API int ac_trace_within(void *frame, AcTraceEvent event, int line);
/* Releases *frame. `result` is NULL when the function fails. */
AC_API int ac_trace_leave(void **frame, AcTraceEvent event, PyObject *result);

#endif
