/* Everything that differs between CPython 3.11 and 3.15: calls, frames, exceptions, and the layout of objects.
 *
 * The rest of the runtime uses these names and never asks for the version. What needs CPython's large internal headers
 * is a macro here, expanded only in poll.c, so that other units do not pay for parsing them. */
#ifndef AC_VERSIONS_H
#define AC_VERSIONS_H

#define AC_SINCE(minor) (PY_VERSION_HEX >= 0x03000000 + ((minor) << 16))

#if !AC_SINCE(11) || AC_SINCE(16) || defined(Py_GIL_DISABLED)
#error "autoc needs CPython 3.11 to 3.15 with the GIL"
#endif

#if !defined(bool) && !defined(__cplusplus) && !AC_SINCE(14)
#define AC_WITHOUT_STDBOOL
#endif
#pragma push_macro("Py_BUILD_CORE")
#undef Py_BUILD_CORE
#define Py_BUILD_CORE 1
#include <internal/pycore_frame.h>
#if AC_SINCE(14)
#include <internal/pycore_interpframe_structs.h>
#endif
#pragma pop_macro("Py_BUILD_CORE")
#ifdef AC_WITHOUT_STDBOOL /* a user's header may define these names itself, or include <stdbool.h> again */
#undef bool
#undef true
#undef false
#undef __bool_true_false_are_defined
#undef _STDBOOL_H
#undef __STDBOOL_H
#endif

/* Every method tests its `self`, and gcc would often leave CPython's form of this a call. */
AC_INLINE int ac_type_check(PyObject *o, PyTypeObject *type) {
    return o->ob_type == type || PyType_IsSubtype(o->ob_type, type);
}
#undef PyObject_TypeCheck
#define PyObject_TypeCheck(o, type) ac_type_check((PyObject *)(o), type)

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
    frame->is_entry = 0;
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
#define AC_IS_CALM(ts, code, quiet) \
    (*(volatile uintptr_t *)&(ts)->eval_breaker == (quiet) && \
     !((uintptr_t)(code)->_co_monitoring | *ac_poll_view.evaluator))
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
    (!*ac_poll_view.breaker && AC_MONITORING_VERSION(ts) == (quiet) && \
     !((uintptr_t)(code)->_co_monitoring | *ac_poll_view.evaluator))
#else
#define AC_MONITORING_VERSION(ts) 0
#define AC_IS_CALM(ts, code, quiet) (!(*ac_poll_view.breaker | (ts)->cframe->use_tracing | *ac_poll_view.evaluator))
#endif
#endif

#if AC_SINCE(12)
#define AC_IS_MONITORED(code) ((code)->_co_monitoring != NULL)
#else
#define AC_IS_MONITORED(code) 0
#endif

/* 3.12 and 3.13 count nested C calls against a fixed limit, which calls between bytecode functions do not use up. */
#if AC_SINCE(12) && !AC_SINCE(14)
#define AC_HAS_C_RECURSION_LEFT(ts) ((ts)->c_recursion_remaining > 200)
#else
#define AC_HAS_C_RECURSION_LEFT(ts) 1
#endif

/* The first fields of ac_poll_view, and whether a tool watches. While we hold the GIL its last holder is our thread
 * state, which spares a call: CPython does not export its thread-local variable. */
#define AC_MAIN_INTERPRETER _PyRuntime._main_interpreter
#if AC_SINCE(13)
#define AC_VIEW (void *)&AC_MAIN_INTERPRETER._gil.last_holder, (void *)&_PyRuntime.signals.handlers[SIGINT].tripped
#elif AC_SINCE(12)
#define AC_VIEW \
    (void *)&AC_MAIN_INTERPRETER._gil.last_holder, (void *)&_PyRuntime.signals.handlers[SIGINT].tripped, \
        (void *)&AC_MAIN_INTERPRETER.ceval.eval_breaker, &AC_MAIN_INTERPRETER.monitoring_version
#else
#define AC_VIEW \
    (void *)&_PyRuntime.gilstate.tstate_current, (void *)&_PyRuntime.ceval.signals_pending, \
        (void *)&AC_MAIN_INTERPRETER.ceval.eval_breaker
#endif

#if AC_SINCE(12)
#define AC_ANY_SIGNAL _PyRuntime.signals.is_tripped
#else
#define AC_ANY_SIGNAL _PyRuntime.ceval.signals_pending
#endif

/* The frame evaluator of `-X perf` only gives functions names, which native ones have already. */
#ifdef PY_HAVE_PERF_TRAMPOLINE
#define AC_EVALUATOR_ONLY_NAMES (_PyRuntime.ceval.perf.status == PERF_STATUS_OK)
#else
#define AC_EVALUATOR_ONLY_NAMES 0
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

/* ---- Threads and exceptions ---- */

/* In 3.11 the current thread state is that of whichever thread has the GIL. */
#if AC_SINCE(13)
#define AC_HOLDS_GIL() (PyThreadState_GetUnchecked() != NULL)
#elif AC_SINCE(12)
#define AC_HOLDS_GIL() (_PyThreadState_UncheckedGet() != NULL)
#else
#define AC_HOLDS_GIL() \
    (PyGILState_GetThisThreadState() && _PyThreadState_UncheckedGet() == PyGILState_GetThisThreadState())
#endif

#if AC_SINCE(12)
#define AC_PENDING_EXCEPTION(ts) ((ts)->current_exception)
#else
#define AC_PENDING_EXCEPTION(ts) ((ts)->curexc_type)
#endif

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

#if PyLong_SHIFT != 30
#error "autoc needs a CPython with 30-bit digits"
#endif

/* ---- Reference counts ---- */

/* Drops a reference; true when it was the last. */
AC_INLINE int ac_drop(PyObject *o) {
#if AC_SINCE(12)
    if (_Py_IsImmortal(o)) return 0;
#endif
    return --o->ob_refcnt == 0;
}

/* Gives fresh or pooled memory one reference, whatever its count and flags were. */
AC_INLINE void ac_revive(PyObject *o) {
#if AC_SINCE(14)
    o->ob_refcnt_full = 1;
#else
    o->ob_refcnt = 1;
#endif
}

AC_INLINE void ac_deallocate(PyObject *o) {
#if AC_SINCE(13)
    _Py_Dealloc(o); /* tells reference tracers, and from 3.14 bounds the depth of nested deallocation */
#else
    Py_TYPE(o)->tp_dealloc(o);
#endif
}

/* ---- Ints ---- */

#define AC_SMALL_MIN (-5)
#define AC_SMALL_MAX (AC_SINCE(15) ? 1024 : 256)

#if AC_SINCE(12)
#define AC_DIGITS_OFFSET offsetof(PyLongObject, long_value.ob_digit)
#define AC_LONG_TAG(o) (((PyLongObject *)(o))->long_value.lv_tag)
AC_INLINE size_t ac_digit_count(PyObject *o) { return AC_LONG_TAG(o) >> 3; }
AC_INLINE int ac_is_negative(PyObject *o) { return AC_LONG_TAG(o) & 2; }
AC_INLINE int64_t ac_sign(PyObject *o) { return 1 - (int64_t)(AC_LONG_TAG(o) & 3); }
AC_INLINE Py_ssize_t ac_signed_digit_count(PyObject *o) { return ac_sign(o) * (Py_ssize_t)ac_digit_count(o); }
AC_INLINE int ac_are_of_one_size(PyObject *a, PyObject *b) { return !((AC_LONG_TAG(a) ^ AC_LONG_TAG(b)) & ~(size_t)4); }
AC_INLINE int ac_is_compact(PyObject *o) { return AC_LONG_TAG(o) < (2 << 3); }
AC_INLINE int64_t ac_compact_value(PyObject *o) { return ac_sign(o) * ((PyLongObject *)o)->long_value.ob_digit[0]; }
AC_INLINE void ac_set_digit_count(PyObject *o, size_t count, int negative) {
    AC_LONG_TAG(o) = count << 3 | (negative ? 2 : 0);
}
#else
#define AC_DIGITS_OFFSET offsetof(PyLongObject, ob_digit)
AC_INLINE size_t ac_digit_count(PyObject *o) { return Py_ABS(Py_SIZE(o)); }
AC_INLINE int ac_is_negative(PyObject *o) { return Py_SIZE(o) < 0; }
AC_INLINE int64_t ac_sign(PyObject *o) { return (Py_SIZE(o) > 0) - (Py_SIZE(o) < 0); }
AC_INLINE Py_ssize_t ac_signed_digit_count(PyObject *o) { return Py_SIZE(o); }
AC_INLINE int ac_are_of_one_size(PyObject *a, PyObject *b) { return Py_SIZE(a) == Py_SIZE(b); }
AC_INLINE int ac_is_compact(PyObject *o) { return (size_t)(Py_SIZE(o) + 1) < 3; }
AC_INLINE int64_t ac_compact_value(PyObject *o) { return Py_SIZE(o) * (int64_t)((PyLongObject *)o)->ob_digit[0]; }
AC_INLINE void ac_set_digit_count(PyObject *o, size_t count, int negative) {
    ((PyVarObject *)o)->ob_size = negative ? -(Py_ssize_t)count : (Py_ssize_t)count;
}
#endif

AC_INLINE digit *ac_digits(PyObject *o) { return (digit *)((char *)o + AC_DIGITS_OFFSET); }

/* ---- Dicts ---- */

/* The head of PyDictKeysObject, the same from 3.11 to 3.15. The hash table follows it, then the entries. */
typedef struct {
    Py_ssize_t references;
    uint8_t log2_size, log2_index_bytes, kind;
    uint32_t version; /* reset to 0 whenever a key comes or goes */
    Py_ssize_t usable, entries;
} AcKeys;

enum { AC_KEYS_GENERAL, AC_KEYS_UNICODE, AC_KEYS_SPLIT };

typedef struct { PyObject *key, *value; } AcEntry;
typedef struct { Py_hash_t hash; AcEntry pair; } AcHashedEntry; /* in AC_KEYS_GENERAL tables */

AC_INLINE AcKeys *ac_keys(PyObject *dict) { return (AcKeys *)((PyDictObject *)dict)->ma_keys; }
AC_INLINE void *ac_entries(AcKeys *keys) { return (char *)(keys + 1) + ((size_t)1 << keys->log2_index_bytes); }
AC_INLINE AcKeys *ac_shared_keys(PyTypeObject *type) { return (AcKeys *)((PyHeapTypeObject *)type)->ht_cached_keys; }

/* Never 0. Tables of one shape have their entries at the same offsets. */
AC_INLINE uint16_t ac_keys_shape(AcKeys *keys) { return (uint16_t)(keys->log2_index_bytes | keys->kind << 8); }

#define AC_TRACKS_EVERY_DICT AC_SINCE(14) /* before, only those that may be in a cycle */

AC_API uint64_t ac_convert_dict_version; /* the last that the runtime gave a dict */

/* Whether the runtime may write this entry itself: no watcher to tell, and the collector already knows what it must.
 * If so, the dict is marked as changed. */
AC_INLINE int ac_claim_dict(PyObject *dict, PyObject *key, PyObject *value) {
#if AC_SINCE(14)
    return !(((PyDictObject *)dict)->_ma_watcher_tag & 0xFF);
#else
    uint64_t *tag = (uint64_t *)(&((PyDictObject *)dict)->ma_used + 1); /* ma_version_tag, which is deprecated */
    int tracked = ((uintptr_t *)dict)[-2] != 0;
    if (!tracked && (Py_TYPE(key)->tp_flags | Py_TYPE(value)->tp_flags) & Py_TPFLAGS_HAVE_GC) return 0;
    if (AC_SINCE(12) && *tag & 0xFFF) return 0;
    *tag = ac_convert_dict_version += 0x1000;
    return 1;
#endif
}

/* ---- Tuples ---- */

AC_INLINE void ac_forget_tuple_hash(PyObject *tuple) {
#if AC_SINCE(14)
    ((PyTupleObject *)tuple)->ob_hash = -1;
#endif
}

/* CPython's iterator over a list or a tuple, the same from 3.11 to 3.15. `array` is NULL once it has ended. */
typedef struct { PyObject_HEAD Py_ssize_t index; PyObject *array; } AcArrayIterator;

/* ---- Instances ---- */

/* Changes whenever the type or a base does. Offset by one, so that a zeroed cache matches no type. */
AC_INLINE uint32_t ac_type_key(PyTypeObject *type) { return type->tp_version_tag + 1; }

/* The same, but 0 when the type has no version. A call of _PyType_Lookup gives it one if it can. */
AC_INLINE uint32_t ac_cacheable_key(PyTypeObject *type) {
#if !AC_SINCE(13)
    if (!(type->tp_flags & Py_TPFLAGS_VALID_VERSION_TAG)) return 0;
#endif
    return type->tp_version_tag ? ac_type_key(type) : 0;
}

/* An instance of a plain class keeps its attributes in an array, indexed like the class's shared keys, until
 * something makes it use a dict. ac_values_place is 0 for types whose instances have no such array; else ac_values
 * takes it and gives the array, or NULL when this instance has left it. */
#define AC_USUAL_VALUES_PLACE (AC_SINCE(13) ? sizeof(PyObject) : 1) /* that of a class with no slots */
#if AC_SINCE(13)
typedef struct { uint8_t capacity, size, embedded, valid; PyObject *values[1]; } AcValues;

AC_INLINE int ac_values_place(PyTypeObject *type) {
    return type->tp_flags & Py_TPFLAGS_INLINE_VALUES ? (int)type->tp_basicsize : 0;
}
AC_INLINE PyObject **ac_values(PyObject *o, size_t place) {
    AcValues *head = (AcValues *)((char *)o + place);
    return ac_likely(head->valid) ? head->values : NULL;
}
AC_INLINE PyObject *ac_managed_dict(PyObject *o) { return ((PyObject **)o)[-3]; }
/* A dict may share the array, and then stores must go through it. */
AC_INLINE PyObject **ac_writable_values(PyObject *o, size_t place) {
    return ac_unlikely(ac_managed_dict(o) != NULL) ? NULL : ac_values(o, place);
}
AC_INLINE void ac_note_insertion(PyObject **values, size_t index) {
    AcValues *head = (AcValues *)((char *)values - offsetof(AcValues, values));
    ((uint8_t *)(values + head->capacity))[head->size++] = (uint8_t)index;
}
AC_INLINE void ac_forget_insertions(PyObject **values) {
    ((AcValues *)((char *)values - offsetof(AcValues, values)))->size = 0;
}
AC_INLINE void ac_free_values(PyObject **values) {} /* they are part of the instance */
AC_INLINE PyObject **ac_split_values(PyObject *dict) { return ((AcValues *)((PyDictObject *)dict)->ma_values)->values; }
#else
AC_INLINE int ac_values_place(PyTypeObject *type) {
    return type->tp_flags & Py_TPFLAGS_MANAGED_DICT && ac_shared_keys(type);
}
#if AC_SINCE(12)
AC_INLINE PyObject **ac_values(PyObject *o, size_t place) {
    uintptr_t tagged = ((uintptr_t *)o)[-3];
    return ac_likely(tagged & 1) ? (PyObject **)(tagged + 1) : NULL;
}
AC_INLINE PyObject *ac_managed_dict(PyObject *o) { return ((uintptr_t *)o)[-3] & 1 ? NULL : ((PyObject **)o)[-3]; }
#else
AC_INLINE PyObject **ac_values(PyObject *o, size_t place) { return ((PyObject ***)o)[-4]; }
AC_INLINE PyObject *ac_managed_dict(PyObject *o) { return ((PyObject **)o)[-3]; }
#endif
AC_INLINE PyObject **ac_writable_values(PyObject *o, size_t place) { return ac_values(o, place); }
AC_INLINE void ac_note_insertion(PyObject **values, size_t index) {
    uint8_t *size = (uint8_t *)values - 2;
    int count = ++*size;
    size[-count] = (uint8_t)index;
}
AC_INLINE void ac_forget_insertions(PyObject **values) { ((uint8_t *)values)[-2] = 0; }
AC_INLINE void ac_free_values(PyObject **values) { PyMem_Free((char *)values - ((uint8_t *)values)[-1]); }
AC_INLINE PyObject **ac_split_values(PyObject *dict) { return (PyObject **)((PyDictObject *)dict)->ma_values; }
#endif

/* The bytes before an instance of a collected type: the collector's links, and perhaps a dict and weak references. */
AC_INLINE size_t ac_instance_prefix(PyTypeObject *type) {
#if AC_SINCE(12)
    return (type->tp_flags & Py_TPFLAGS_PREHEADER ? 4 : 2) * sizeof(PyObject *);
#else
    return (type->tp_flags & Py_TPFLAGS_MANAGED_DICT ? 4 : 2) * sizeof(PyObject *);
#endif
}

/* ---- Helpers and messages ---- */

#if AC_SINCE(13)
#ifndef __cplusplus
PyAPI_FUNC(PyObject *) _PyUnicode_JoinArray(PyObject *, PyObject *const *, Py_ssize_t);
#endif
#define ac_extend_list PyList_Extend
#define ac_optional_attribute PyObject_GetOptionalAttr
#else
#define ac_optional_attribute _PyObject_LookupAttr
static inline int ac_extend_list(PyObject *list, PyObject *iterable) {
    PyObject *none = _PyList_Extend((PyListObject *)list, iterable);
    Py_XDECREF(none);
    return none ? 0 : -1;
}
#endif

#if AC_SINCE(12)
#define ac_type_dict PyType_GetDict
#define AC_NEXT_KEYS_VERSION() (PyInterpreterState_Get()->dict_state.next_keys_version++) /* needs pycore_interp.h */
#else
#define ac_type_dict(type) Py_NewRef((type)->tp_dict)
#endif

/* The stand-in that `lazy import` binds to a name. */
#if AC_SINCE(15)
AC_EXTERN_C Py_EXPORTED_SYMBOL PyTypeObject PyLazyImport_Type;
#ifndef __cplusplus
PyAPI_FUNC(PyObject *) _PyLazyImport_Reify(PyThreadState *, PyObject *, PyObject *, PyObject *);
#endif
#define AC_IS_LAZY(o) Py_IS_TYPE(o, &PyLazyImport_Type)
#define AC_RESOLVE_LAZY(o, name, scope) _PyLazyImport_Reify(PyThreadState_Get(), o, name, scope)
#else
#define AC_IS_LAZY(o) 0
#define AC_RESOLVE_LAZY(o, name, scope) Py_NewRef(o)
#endif

#define AC_UNPACK_TELLS_SIZE AC_SINCE(14)
#define AC_STAR_NAMES_CALLABLE !AC_SINCE(15)
#define AC_ANY_ATTRIBUTE_ERROR_MEANS_NO_MAPPING !AC_SINCE(15)
#if AC_SINCE(15)
#define AC_NOT_A_MAPPING(o) "'%T' object is not a mapping", o
#define AC_BAD_DOUBLE_STAR(o) "Value after ** must be a mapping, not %T", o
#else
#define AC_NOT_A_MAPPING(o) "'%.200s' object is not a mapping", Py_TYPE(o)->tp_name
#endif
#define AC_NOT_A_CLASS_PATTERN \
    (AC_SINCE(15) ? "class pattern must refer to a class" : \
     AC_SINCE(12) ? "called match pattern must be a class" : "called match pattern must be a type")

#endif
