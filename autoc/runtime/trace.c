/* Tools are shown a frame object that the interpreter never runs, over an empty code object with the function's name. */
#include "autoc.h"

#include <frameobject.h>

#if AC_SINCE(13)
/* sys.monitoring serves cProfile. Its last two tools stand for sys.setprofile and sys.settrace, which would be shown the
 * caller's frame, so those are called directly. */
static PyMonitoringState monitors(uint8_t event) {
    PyMonitoringState state = {0};
    uint64_t version = UINT64_MAX;
    PyMonitoring_EnterScope(&state, &version, &event, 1);
    PyMonitoring_ExitScope();
    state.active &= 0x3f;
    return state;
}

static int is_monitored(void) { return monitors(PY_MONITORING_EVENT_PY_START).active; }

static int tell_monitors(PyFrameObject *frame, int what, PyObject *result) {
    PyObject *code = (PyObject *)PyFrame_GetCode(frame);
    PyMonitoringState state = monitors(what == PyTrace_CALL ? PY_MONITORING_EVENT_PY_START : PY_MONITORING_EVENT_PY_RETURN);
    int status = what == PyTrace_CALL ? PyMonitoring_FirePyStartEvent(&state, code, 0)
                                      : PyMonitoring_FirePyReturnEvent(&state, code, 0, result ? result : Py_None);
    Py_DECREF(code);
    return status;
}
#else
static int is_monitored(void) { return 0; }
static int tell_monitors(PyFrameObject *frame, int what, PyObject *result) { return 0; }
#endif

/* Tracers that took no interest in the call, or could not, get none of its other events. */
static int tell(PyFrameObject *frame, int what, PyObject *result) {
    PyThreadState *ts = PyThreadState_Get();
    if (ts->tracing) return 0;
    PyObject *pending = ac_take_exception();
    int status = what == PyTrace_LINE ? 0 : tell_monitors(frame, what, result);
    PyThreadState_EnterTracing(ts);
    if (status == 0 && ts->c_tracefunc && frame->f_trace_lines)
        status = ts->c_tracefunc(ts->c_traceobj, frame, what, result);
    if (status == 0 && ts->c_profilefunc && what != PyTrace_LINE)
        status = ts->c_profilefunc(ts->c_profileobj, frame, what, result);
    PyThreadState_LeaveTracing(ts);
    if (status == 0) ac_give_exception(pending);
    else Py_XDECREF(pending);
    return status ? -1 : 0;
}

static PyFrameObject *new_frame(AcModule *module, PyObject **code, const char *name, int file, int line) {
    PyObject *pending = ac_take_exception();
    if (!*code && (*code = (PyObject *)PyCode_NewEmpty("", name, line)))
        Py_SETREF(((PyCodeObject *)*code)->co_filename, Py_NewRef(PyTuple_GET_ITEM(module->paths, file)));
    PyFrameObject *frame = *code ? PyFrame_New(PyThreadState_Get(), (PyCodeObject *)*code, module->globals, NULL) : NULL;
    if (frame) ac_give_exception(pending);
    else Py_XDECREF(pending);
    return frame;
}

int ac_trace_enter(void **out, int audience, AcModule *module, PyObject **code, const char *name, int file, int line) {
    if (!audience) return 0;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyThreadState *ts = PyThreadState_Get();
    int status = 0, traced = audience & AC_FOR_TRACERS && ts->c_tracefunc;
    if (!ts->tracing && (traced || ts->c_profilefunc || is_monitored())) {
        PyFrameObject *frame = new_frame(module, code, name, file, line);
        if (frame) {
            frame->f_lineno = line;
            frame->f_trace_lines = (char)traced;
        }
        status = frame ? tell(frame, PyTrace_CALL, Py_None) : -1;
        if (status < 0) Py_CLEAR(frame);
        *out = frame;
    }
    PyGILState_Release(gil);
    return status;
}

int ac_trace_line(void *frame, int line) {
    PyGILState_STATE gil = PyGILState_Ensure();
    ((PyFrameObject *)frame)->f_lineno = line;
    int status = tell(frame, PyTrace_LINE, Py_None);
    PyGILState_Release(gil);
    return status;
}

int ac_trace_leave(void **frame, PyObject *result) {
    PyGILState_STATE gil = PyGILState_Ensure();
    int status = tell(*frame, PyTrace_RETURN, result);
    Py_DECREF(*frame);
    *frame = NULL;
    PyGILState_Release(gil);
    return status;
}
