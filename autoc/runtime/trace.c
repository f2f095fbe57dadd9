/* Tools are shown a frame object that the interpreter never runs, over an empty code object with the function's name. */
#include "autoc.h"

#include <frameobject.h>

#if AC_SINCE(13)
static const uint8_t monitored_as[] = { /* in the order of AcTraceEvent */
    PY_MONITORING_EVENT_PY_START, PY_MONITORING_EVENT_PY_RESUME, PY_MONITORING_EVENT_PY_THROW,
    PY_MONITORING_EVENT_PY_RETURN, PY_MONITORING_EVENT_PY_YIELD, PY_MONITORING_EVENT_PY_UNWIND,
    PY_MONITORING_EVENT_LINE, PY_MONITORING_EVENT_RAISE, PY_MONITORING_EVENT_RERAISE};

/* The last two tools stand for sys.setprofile and sys.settrace, which would be shown the caller's frame, so those are
 * called directly. */
static PyMonitoringState monitors(AcTraceEvent event) {
    PyMonitoringState state = {0};
    uint64_t version = UINT64_MAX;
    PyMonitoring_EnterScope(&state, &version, monitored_as + event, 1);
    PyMonitoring_ExitScope();
    state.active &= 0x3f;
    return state;
}

static int is_monitored(void) {
    for (size_t event = 0; event < sizeof monitored_as; event++)
        if (monitors((AcTraceEvent)event).active) return 1;
    return 0;
}

static int fire(PyMonitoringState *state, PyObject *code, AcTraceEvent event, int line, PyObject *result) {
    switch (event) {
    case AC_TRACE_START: return PyMonitoring_FirePyStartEvent(state, code, 0);
    case AC_TRACE_RESUME: return PyMonitoring_FirePyResumeEvent(state, code, 0);
    case AC_TRACE_THROW: return PyMonitoring_FirePyThrowEvent(state, code, 0);
    case AC_TRACE_RETURN: return PyMonitoring_FirePyReturnEvent(state, code, 0, result);
    case AC_TRACE_YIELD: return PyMonitoring_FirePyYieldEvent(state, code, 0, result);
    case AC_TRACE_UNWIND: return PyMonitoring_FirePyUnwindEvent(state, code, 0);
    case AC_TRACE_LINE: return PyMonitoring_FireLineEvent(state, code, 0, line);
    case AC_TRACE_RAISE: return PyMonitoring_FireRaiseEvent(state, code, 0);
    default: return PyMonitoring_FireReraiseEvent(state, code, 0);
    }
}

/* The events about an exception want it pending. */
static int tell_monitors(PyFrameObject *frame, AcTraceEvent event, PyObject *result, PyObject *exception) {
    int is_about_exception = event == AC_TRACE_THROW || event == AC_TRACE_UNWIND || event >= AC_TRACE_RAISE;
    PyMonitoringState state = monitors(event);
    if (!state.active || (is_about_exception && !exception)) return 0;
    if (is_about_exception) PyErr_SetRaisedException(Py_NewRef(exception));
    PyObject *code = (PyObject *)PyFrame_GetCode(frame);
    int status = fire(&state, code, event, frame->f_lineno, result);
    Py_DECREF(code);
    if (status == 0) PyErr_Clear();
    return status;
}

/* Tools expect the line of an event among those of its code. So each line gets an instruction, which never runs. */
static PyObject *with_lines(PyObject *code, int count) {
    PyObject *old = PyCode_GetCode((PyCodeObject *)code);
    if (!old) return NULL;
    Py_ssize_t size = PyBytes_GET_SIZE(old);
    PyObject *units = PyBytes_FromStringAndSize(NULL, size + 2 * count);
    PyObject *table = units ? PyBytes_FromStringAndSize(NULL, size + 2 * count) : NULL;
    for (Py_ssize_t at = 0; table && at < size + 2 * count; at += 2) {
        memcpy(PyBytes_AS_STRING(units) + at, PyBytes_AS_STRING(old) + Py_MIN(at, size - 2), 2);
        PyBytes_AS_STRING(table)[at] = (char)(0x80 | 13 << 3); /* one unit with a line but no columns */
        PyBytes_AS_STRING(table)[at + 1] = at < size ? 0 : 1 << 1; /* the step to its line, and a sign bit */
    }
    PyObject *changes = table ? Py_BuildValue("{sOsO}", "co_code", units, "co_linetable", table) : NULL;
    PyObject *replace = changes ? PyObject_GetAttrString(code, "replace") : NULL;
    PyObject *made = replace ? PyObject_VectorcallDict(replace, NULL, 0, changes) : NULL;
    Py_DECREF(old);
    Py_XDECREF(units);
    Py_XDECREF(table);
    Py_XDECREF(changes);
    Py_XDECREF(replace);
    return made;
}
#else
static int is_monitored(void) { return 0; }
static int tell_monitors(PyFrameObject *frame, AcTraceEvent event, PyObject *result, PyObject *exception) { return 0; }
static PyObject *with_lines(PyObject *code, int count) { return Py_NewRef(code); }
#endif

/* Tracers that took no interest in the call, or could not, get none of its other events. */
static int tell_tracers(PyThreadState *ts, PyFrameObject *frame, AcTraceEvent event, PyObject *result) {
    int what = event < AC_TRACE_RETURN ? PyTrace_CALL : event < AC_TRACE_LINE ? PyTrace_RETURN : PyTrace_LINE;
    int status = 0;
    PyThreadState_EnterTracing(ts);
    if (ts->c_tracefunc && frame->f_trace_lines) status = ts->c_tracefunc(ts->c_traceobj, frame, what, result);
    if (status == 0 && ts->c_profilefunc && what != PyTrace_LINE)
        status = ts->c_profilefunc(ts->c_profileobj, frame, what, result);
    PyThreadState_LeaveTracing(ts);
    return status;
}

static int tell(PyFrameObject *frame, AcTraceEvent event, PyObject *result) {
    PyThreadState *ts = PyThreadState_Get();
    if (ts->tracing) return 0;
    PyObject *pending = ac_take_exception();
    int status = tell_monitors(frame, event, result, pending);
    if (status == 0 && event < AC_TRACE_RAISE) status = tell_tracers(ts, frame, event, result);
    if (status == 0) ac_give_exception(pending);
    else Py_XDECREF(pending);
    return status ? -1 : 0;
}

static PyObject *new_code(AcModule *module, const char *name, int file, int line, int last_line) {
    PyCodeObject *empty = PyCode_NewEmpty("", name, line);
    if (!empty) return NULL;
    Py_SETREF(empty->co_filename, Py_NewRef(PyTuple_GET_ITEM(module->paths, file)));
    PyObject *code = with_lines((PyObject *)empty, last_line - line);
    Py_DECREF(empty);
    return code;
}

int ac_trace_enter(void **out, AcTraceEvent event, int audience, AcModule *module, PyObject **code, const char *name,
                   int file, int line, int last_line) {
    if (!audience) return 0;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyThreadState *ts = PyThreadState_Get();
    int status = 0, traced = audience & AC_FOR_TRACERS && ts->c_tracefunc;
    if (!ts->tracing && (traced || ts->c_profilefunc || is_monitored())) {
        PyObject *pending = ac_take_exception();
        if (!*code) *code = new_code(module, name, file, line, last_line);
        PyFrameObject *frame = *code ? PyFrame_New(ts, (PyCodeObject *)*code, module->globals, NULL) : NULL;
        if (frame) {
            frame->f_lineno = line;
            frame->f_trace_lines = (char)traced;
            ac_give_exception(pending);
        } else {
            Py_XDECREF(pending);
        }
        status = frame ? tell(frame, event, Py_None) : -1;
        if (status < 0) Py_CLEAR(frame);
        *out = frame;
    }
    PyGILState_Release(gil);
    return status;
}

int ac_trace_within(void *frame, AcTraceEvent event, int line) {
    PyGILState_STATE gil = PyGILState_Ensure();
    if (event == AC_TRACE_LINE) ((PyFrameObject *)frame)->f_lineno = line;
    int status = tell(frame, event, Py_None);
    PyGILState_Release(gil);
    return status;
}

int ac_trace_leave(void **frame, AcTraceEvent event, PyObject *result) {
    PyGILState_STATE gil = PyGILState_Ensure();
    int status = tell(*frame, event, result);
    Py_DECREF(*frame);
    *frame = NULL;
    PyGILState_Release(gil);
    return status;
}
