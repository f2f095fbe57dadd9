/* Reads short functions' bytecode in one form for all versions. For the parts that follow such functions themselves. */
#ifndef AC_BYTECODE_H
#define AC_BYTECODE_H

#include <opcode.h>

#if !AC_SINCE(12)
#define POP_JUMP_IF_FALSE POP_JUMP_FORWARD_IF_FALSE
#endif

/* `object` is borrowed: the constant of LOAD_CONST, or the name of a global or attribute. The argument of LOAD_ATTR and
 * LOAD_GLOBAL is whether a call follows, and that of COMPARE_OP is Py_EQ or the like. */
typedef struct { int opcode, argument; PyObject *object; } AcInstruction;

typedef struct {
    PyCodeObject *code;
    const uint8_t *unit, *end;
    AcInstruction second_half; /* of an instruction that does the work of two; else zero */
} AcBytecode;

/* `bytes` is what PyCode_GetCode gives. */
AC_INLINE AcBytecode ac_open_bytecode(PyCodeObject *code, PyObject *bytes) {
    const uint8_t *start = (const uint8_t *)PyBytes_AS_STRING(bytes);
    return (AcBytecode){code, start, start + AC_SIZE(bytes)};
}

/* Its opcode is 0 if it does nothing that matters. */
static AcInstruction ac_decode(AcBytecode *b, int opcode, int argument) {
    PyObject **names = AC_TUPLE_ITEMS(b->code->co_names), **constants = AC_TUPLE_ITEMS(b->code->co_consts);
    switch (opcode) {
#if AC_SINCE(15)
    case LOAD_COMMON_CONSTANT: {
        PyObject *from_seven[] = {Py_None, Py_GetConstantBorrowed(Py_CONSTANT_EMPTY_STR), Py_True, Py_False,
                                  (PyObject *)(ac_convert_zero - 1)};
        if (argument < 7 || argument > 11) break;
        return (AcInstruction){LOAD_CONST, 0, from_seven[argument - 7]};
    }
#endif
#if AC_SINCE(14)
    case NOT_TAKEN: return (AcInstruction){0};
    case LOAD_SMALL_INT: return (AcInstruction){LOAD_CONST, 0, (PyObject *)(ac_convert_zero + argument)};
    case LOAD_FAST_BORROW: return (AcInstruction){LOAD_FAST, argument};
    case LOAD_FAST_BORROW_LOAD_FAST_BORROW:
#endif
#if AC_SINCE(13)
    case LOAD_FAST_LOAD_FAST:
        b->second_half = (AcInstruction){LOAD_FAST, argument & 15};
        return (AcInstruction){LOAD_FAST, argument >> 4};
#endif
#ifdef RETURN_CONST
    case RETURN_CONST:
        b->second_half = (AcInstruction){RETURN_VALUE};
        return (AcInstruction){LOAD_CONST, 0, constants[argument]};
#endif
#if AC_SINCE(12)
    case LOAD_ATTR: return (AcInstruction){opcode, argument & 1, names[argument >> 1]};
#else
    case LOAD_ATTR:
    case LOAD_METHOD: return (AcInstruction){LOAD_ATTR, opcode == LOAD_METHOD, names[argument]};
    case PRECALL:
#endif
    case COPY_FREE_VARS:
    case NOP:
    case RESUME: return (AcInstruction){0};
    case LOAD_GLOBAL: return (AcInstruction){opcode, argument & 1, names[argument >> 1]};
    case STORE_ATTR: return (AcInstruction){opcode, 0, names[argument]};
    case LOAD_CONST: return (AcInstruction){opcode, 0, constants[argument]};
    case COMPARE_OP: return (AcInstruction){opcode, argument >> (AC_SINCE(13) ? 5 : AC_SINCE(12) ? 4 : 0)};
    }
    return (AcInstruction){opcode, argument};
}

/* Leaves `unit` where a jump counts from. The opcode is 0 at the end. */
static __attribute__((unused)) AcInstruction ac_next_instruction(AcBytecode *b) {
    AcInstruction next = b->second_half;
    b->second_half.opcode = 0;
    while (!next.opcode && b->unit < b->end) {
        next = ac_decode(b, b->unit[0], b->unit[1]);
        do b->unit += 2;
        while (b->unit < b->end && *b->unit == CACHE);
    }
    return next;
}

/* Whether nobody would miss a call of `code`. `quiet_version` is a zeroed static. */
AC_INLINE int ac_may_skip_frame(PyCodeObject *code, uintptr_t *quiet_version) {
    PyThreadState *ts = ac_thread_state();
    if (ac_unlikely(!AC_IS_CALM(ts, code, *quiet_version))) {
        if (ac_poll_is_watched(ts, code)) return 0;
        *quiet_version = AC_MONITORING_VERSION(ts);
    }
    return AC_RECURSION_REMAINING(ts) > 0;
}

/* Py_XDECREF, unless that could run a weak reference's callback. */
AC_INLINE void ac_release_code(PyObject *code) {
    if (code && (Py_REFCNT(code) > 1 || !((PyCodeObject *)code)->co_weakreflist)) Py_DECREF(code);
}

#endif
