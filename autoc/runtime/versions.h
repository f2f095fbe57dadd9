/* Everything about calls, frames and exceptions that differs between CPython 3.11 and 3.15.
 *
 * The rest of the runtime uses these names and never asks for the version. What needs CPython's large internal headers
 * is a macro here, expanded only in poll.c, so that other units do not pay for parsing them. */
#ifndef AC_VERSIONS_H
#define AC_VERSIONS_H

#define AC_SINCE(minor) (PY_VERSION_HEX >= 0x03000000 + ((minor) << 16))

#if !AC_SINCE(11) || AC_SINCE(16) || defined(Py_GIL_DISABLED)
#error "autoc needs CPython 3.11 to 3.15 with the GIL"
#endif

#pragma push_macro("Py_BUILD_CORE")
#undef Py_BUILD_CORE
#define Py_BUILD_CORE 1
#include <internal/pycore_frame.h>
#if AC_SINCE(14)
#include <internal/pycore_interpframe_structs.h>
#endif
#pragma pop_macro("Py_BUILD_CORE")

/* ---- Slots ---- */

#if AC_SINCE(14)
/* The bits of a _PyStackRef. The low bit marks a reference that is not counted: NULL, or an immortal object. */
typedef uintptr_t AcSlot;
#define AC_EMPTY ((AcSlot)1)
#define AC_SLOT_OBJECT(slot) ((PyObject *)((slot) & ~(AcSlot)1))
#define AC_SLOT_IS_COUNTED(slot) (!((slot) & 1))
#define AC_SLOT_BORROWING(object) ((AcSlot)(object) | 1)
/* We leave immortals unmarked, since releasing checks for them; CPython needs the mark on slots that it releases. */
#define AC_SLOT_FOR_CPYTHON(object) ((AcSlot)(object) | (!(object) || _Py_IsImmortal(object)))
#else
typedef PyObject *AcSlot;
#define AC_EMPTY ((AcSlot)NULL)
#define AC_SLOT_OBJECT(slot) (slot)
#define AC_SLOT_IS_COUNTED(slot) ((slot) != NULL)
#define AC_SLOT_BORROWING(object) ((AcSlot)(object))
#define AC_SLOT_FOR_CPYTHON(object) (object)
#endif

/* ---- Interpreter frames ---- */

#if AC_SINCE(13)
#define AC_CURRENT_FRAME(ts) ((ts)->current_frame)
#define AC_FRAME_CODE(frame) (*(AcSlot *)&(frame)->f_executable)
#define AC_FRAME_UNIT(frame) (*(uint16_t **)&(frame)->instr_ptr)
#define AC_FRAME_IS_EXPOSED(frame) ((frame)->frame_obj != NULL)
#else
#define AC_CURRENT_FRAME(ts) ((ts)->cframe->current_frame)
#define AC_FRAME_CODE(frame) (*(AcSlot *)&(frame)->f_code)
#define AC_FRAME_UNIT(frame) (*(uint16_t **)&(frame)->prev_instr)
/* locals() leaves a dict in the frame without making a frame object. */
#define AC_FRAME_IS_EXPOSED(frame) (((uintptr_t)(frame)->frame_obj | (uintptr_t)(frame)->f_locals) != 0)
#endif

#if AC_SINCE(12)
#define AC_FRAME_FUNCTION(frame) (*(AcSlot *)&(frame)->f_funcobj)
#define AC_RECURSION_REMAINING(ts) ((ts)->py_recursion_remaining)
#else
#define AC_FRAME_FUNCTION(frame) (*(AcSlot *)&(frame)->f_func)
#define AC_RECURSION_REMAINING(ts) ((ts)->recursion_remaining)
#endif

/* Sets the last fields of a frame: who owns it, and that it has `count` variables and an empty value stack. */
AC_INLINE void ac_set_frame_extent(_PyInterpreterFrame *frame, int count, char owner) {
#if AC_SINCE(14)
    frame->stackpointer = frame->localsplus + count;
    frame->visited = 0;
#else
    frame->stacktop = count;
#endif
#if AC_SINCE(12)
    frame->return_offset = 0;
#else
    frame->is_entry = false;
#endif
    frame->owner = owner;
}

AC_INLINE void ac_unlink_frame(PyThreadState *ts, _PyInterpreterFrame *frame) {
    AC_CURRENT_FRAME(ts) = frame->previous;
#if AC_SINCE(15)
    if (ac_unlikely(ts->last_profiled_frame == frame)) { /* the sampling profiler's cache of this stack */
        ts->last_profiled_frame = frame->previous;
        ts->last_profiled_frame_seq++;
    }
#endif
}

/* ---- The eval breaker, tracers and recursion ---- */

/* AC_IS_CALM: the breaker is not due and certainly nobody watches `code`. `quiet` is a value of AC_MONITORING_VERSION
 * at which no global tool was on. */
#if AC_SINCE(13)
#define AC_BREAKER_IS_DUE(ts) (*(volatile uintptr_t *)&(ts)->eval_breaker & 0xff)
#define AC_MONITORING_VERSION(ts) ((ts)->eval_breaker & ~(uintptr_t)0xff)
#define AC_IS_CALM(ts, code, quiet) (*(volatile uintptr_t *)&(ts)->eval_breaker == (quiet) && !(code)->_co_monitoring)
#ifndef __cplusplus
PyAPI_FUNC(int) _Py_HandlePending(PyThreadState *);
#endif
#define AC_SERVE_BREAKER(ts, otherwise) ((void)(otherwise), _Py_HandlePending(ts))
#else
#define AC_BREAKER_IS_DUE(ts) ((void)(ts), *ac_poll_view.breaker)
#define AC_SERVE_BREAKER(ts, otherwise) (otherwise)(ts)
#if AC_SINCE(12)
#define AC_MONITORING_VERSION(ts) (*ac_poll_view.monitoring_version)
#define AC_IS_CALM(ts, code, quiet) \
    (!*ac_poll_view.breaker && AC_MONITORING_VERSION(ts) == (quiet) && !(code)->_co_monitoring)
#else
#define AC_MONITORING_VERSION(ts) 0
#define AC_IS_CALM(ts, code, quiet) (!(*ac_poll_view.breaker | (ts)->cframe->use_tracing))
#endif
#endif

/* 3.12 and 3.13 count nested C calls against a fixed limit, which calls between bytecode functions do not use up. */
#if AC_SINCE(12) && !AC_SINCE(14)
#define AC_HAS_C_RECURSION_LEFT(ts) ((ts)->c_recursion_remaining > 200)
#else
#define AC_HAS_C_RECURSION_LEFT(ts) 1
#endif

/* The initialiser of ac_poll_view, and whether a tool watches. While we hold the GIL its last holder is our thread
 * state, which spares a call: CPython does not export its thread-local variable. */
#define AC_MAIN_INTERPRETER _PyRuntime._main_interpreter
#if AC_SINCE(13)
#define AC_VIEW {(void *)&AC_MAIN_INTERPRETER._gil.last_holder, (void *)&_PyRuntime.signals.handlers[SIGINT].tripped}
#elif AC_SINCE(12)
#define AC_VIEW \
    {(void *)&AC_MAIN_INTERPRETER._gil.last_holder, (void *)&_PyRuntime.signals.handlers[SIGINT].tripped, \
     (void *)&AC_MAIN_INTERPRETER.ceval.eval_breaker, &AC_MAIN_INTERPRETER.monitoring_version}
#else
#define AC_VIEW \
    {(void *)&_PyRuntime.gilstate.tstate_current, (void *)&_PyRuntime.ceval.signals_pending, \
     (void *)&AC_MAIN_INTERPRETER.ceval.eval_breaker}
#endif

#if AC_SINCE(12)
#define AC_ANY_TOOL(monitors) (memcmp(&(monitors), &(__typeof__(monitors)){{0}}, sizeof(monitors)) != 0)
#define AC_IS_WATCHED(ts, code) \
    (AC_ANY_TOOL((ts)->interp->monitors) || \
     ((code)->_co_monitoring && AC_ANY_TOOL((code)->_co_monitoring->local_monitors)))
#else
#define AC_IS_WATCHED(ts, code) ((ts)->cframe->use_tracing)
#endif

/* ---- Functions ---- */

/* Which calls the interpreter inlines without a look at the vectorcall field, unless the function's type differs. */
#define AC_INLINES_EVERY_CALL (!AC_SINCE(12))
#define AC_INLINES_INIT AC_SINCE(13)
#define AC_INLINES_PROPERTY AC_SINCE(14)

/* Also makes call sites that were specialised for this function let go of it. */
AC_INLINE void ac_set_vectorcall(PyFunctionObject *function, vectorcallfunc entry) {
#if AC_SINCE(12)
    PyFunction_SetVectorcall(function, entry);
#else
    function->func_version = 0;
    function->vectorcall = entry;
#endif
}

/* Lets the interpreter specialise calls of a new function, as MAKE_FUNCTION does. */
#if AC_SINCE(13)
#ifndef __cplusplus
PyAPI_FUNC(void) _PyFunction_SetVersion(PyFunctionObject *, uint32_t);
#endif
#define AC_GIVE_VERSION(function, code) _PyFunction_SetVersion(function, (code)->co_version)
#elif AC_SINCE(12)
#define AC_GIVE_VERSION(function, code) ((function)->func_version = (code)->co_version)
#else
#define AC_GIVE_VERSION(function, code) ((void)0)
#endif

/* The field that holds `annotations`: a dict, a flat tuple of names and values, or an __annotate__ function. */
#if AC_SINCE(14)
#define AC_ANNOTATIONS_FIELD(function, annotations) \
    (*(PyCallable_Check(annotations) ? &(function)->func_annotate : &(function)->func_annotations))
#else
#define AC_ANNOTATIONS_FIELD(function, annotations) ((function)->func_annotations)
#endif

/* ---- Exceptions ---- */

/* Takes the pending exception, normalised and holding its traceback; NULL if there is none. */
static inline PyObject *ac_take_exception(void) {
#if AC_SINCE(12)
    return PyErr_GetRaisedException();
#else
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (!type) return NULL;
    PyErr_NormalizeException(&type, &value, &traceback);
    Py_XSETREF(((PyBaseExceptionObject *)value)->traceback, traceback);
    Py_DECREF(type);
    return value;
#endif
}

/* The reverse: steals `exception`, and clears the pending one if it is NULL. */
static inline void ac_give_exception(PyObject *exception) {
#if AC_SINCE(12)
    PyErr_SetRaisedException(exception);
#else
    if (exception) PyErr_Restore(Py_NewRef(Py_TYPE(exception)), exception, PyException_GetTraceback(exception));
    else PyErr_Clear();
#endif
}

/* The last step of except*. The exported function refuses an exception that has no traceback. */
#if AC_SINCE(12)
#define AC_PREPARE_RERAISE(original, raised, otherwise) \
    (((PyBaseExceptionObject *)(original))->traceback ? PyUnstable_Exc_PrepReraiseStar : (otherwise))(original, raised)
#else
#define AC_PREPARE_RERAISE(original, raised, otherwise) (otherwise)(original, raised)
#endif

/* `with` looks up __exit__ first, always names the missing method, and suggests the other kind of `with`. */
#define AC_WITH_EXPLAINS AC_SINCE(14)

/* ---- Generators ---- */

#define AC_THROW_WARNS_OF_THREE_ARGUMENTS AC_SINCE(12)
/* Bytecode deals with StopIteration: thrown in, it is the result of a `yield from`, and passes an unstarted body by. */
#define AC_BODY_HANDLES_STOP AC_SINCE(12)
#define AC_CLOSE_RETURNS_VALUE AC_SINCE(13)
#define AC_ASEND_CLOSE_THROWS AC_SINCE(13)
#define AC_ASEND_WARNS_UNAWAITED AC_SINCE(13)

#if AC_SINCE(14)
#define AC_NOT_AWAITABLE "'%.100s' object can't be awaited"
#else
#define AC_NOT_AWAITABLE "object %.100s can't be used in 'await' expression"
#endif

#if AC_SINCE(15)
#define AC_AWAIT_GAVE_COROUTINE(object) "%T.__await__() must return an iterator, not coroutine", object
#define AC_AWAIT_GAVE_NO_ITERATOR(object, result) "%T.__await__() must return an iterator, not %T", object, result
#else
#define AC_AWAIT_GAVE_COROUTINE(object) "__await__() returned a coroutine"
#define AC_AWAIT_GAVE_NO_ITERATOR(object, result) \
    "__await__() returned non-iterator of type '%.100s'", Py_TYPE(result)->tp_name
#endif

#endif
