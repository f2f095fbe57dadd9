/* Operators try exact ints as int64 and then as int128, then floats, and otherwise call the number protocol. */
#include "autoc.h"
#include "autoc_effort.h"

typedef __int128 Wide;
typedef enum { ADD, SUB, MUL, TRUEDIV, FLOORDIV, MOD, POW, LSHIFT, RSHIFT, AND, OR, XOR } Operator;

/* ---- Raw floats ---- */

double ac_operator_raw_pow(double a, double b) {
    /* C and Python agree on finite operands, and every case where Python raises or turns complex is not finite in C. */
    return isfinite(a) && isfinite(b) ? pow(a, b) : NAN;
}

/* As the slow fmod. A fused step gives the remainder exactly; rounding can only make the quotient one too large. */
AC_NOINLINE static double remainder_of_floats(double a, double b) {
#ifdef __FP_FAST_FMA
    double x = fabs(a), y = fabs(b), ratio = x / y;
    if (ratio < 0x1p52 && y < INFINITY) {
        double quotient = (double)(int64_t)ratio, rest = __builtin_fma(-quotient, y, x);
        return copysign(rest < 0 ? __builtin_fma(1 - quotient, y, x) : rest, a);
    }
#endif
    return fmod(a, b);
}

double ac_operator_raw_mod(double a, double b) {
    double rest = remainder_of_floats(a, b);
    if (rest == 0) return copysign(0, b);
    return (b < 0) != (rest < 0) ? rest + b : rest;
}

double ac_operator_raw_floordiv(double a, double b) {
    double rest = remainder_of_floats(a, b), quotient = (a - rest) / b;
    if (rest != 0 && (b < 0) != (rest < 0)) quotient -= 1;
    if (quotient == 0) return copysign(0, a / b);
    double whole = floor(quotient);
    return quotient - whole > 0.5 ? whole + 1 : whole;
}

/* ---- Operands ---- */

/* An int of under 127 bits, so that no sum or difference of two overflows. */
AC_INLINE int read_wide(PyObject *o, Wide *value) {
    size_t count = ac_digit_count(o);
    const digit *digits = ac_digits(o);
    uint64_t low = count ? digits[0] : 0, high = 0;
    if (count > 1) {
        low |= (uint64_t)digits[1] << PyLong_SHIFT;
        if (count > 2) low |= (uint64_t)digits[2] << 2 * PyLong_SHIFT, high = digits[2] >> (64 - 2 * PyLong_SHIFT);
        if (count > 3) high |= (uint64_t)digits[3] << (3 * PyLong_SHIFT - 64);
        if (count > 4 && (count > 5 || digits[4] >> (126 - 4 * PyLong_SHIFT))) return 0;
        if (count > 4) high |= (uint64_t)digits[4] << (4 * PyLong_SHIFT - 64);
    }
    if (ac_unlikely(ac_is_negative(o))) high = ~high + !low, low = -low;
    *value = (Wide)((unsigned __int128)high << 64 | low);
    return 1;
}

/* ---- Arithmetic: each gives 0 when it has no answer ---- */

AC_INLINE int compute_int(Operator op, int64_t a, int64_t b, int64_t *result) {
    switch (op) {
    case ADD: return ac_int_add(a, b, result);
    case SUB: return ac_int_sub(a, b, result);
    case MUL: return ac_int_mul(a, b, result);
    case FLOORDIV: return ac_int_floordiv(a, b, result);
    case MOD: return ac_int_mod(a, b, result);
    case POW: return ac_int_pow(a, b, result);
    case LSHIFT: return ac_int_lshift(a, b, result);
    case RSHIFT: return ac_int_rshift(a, b, result);
    case AND: *result = a & b; return 1;
    case OR: *result = a | b; return 1;
    case XOR: *result = a ^ b; return 1;
    default: return 0;
    }
}

AC_INLINE int compute_wide(Operator op, Wide a, Wide b, Wide *result) {
    switch (op) {
    case ADD: *result = a + b; return 1;
    case SUB: *result = a - b; return 1;
    case MUL:
        if (a == (int64_t)a && b == (int64_t)b) return *result = (Wide)(int64_t)a * (int64_t)b, 1;
        *result = (Wide)((unsigned __int128)(uint64_t)a * (uint64_t)b);
        return AC_FULL_EFFORT ? !__builtin_mul_overflow(a, b, result) : !((a | b) >> 64) && *result >= 0;
    case FLOORDIV:
    case MOD: {
        if (a < 0 || b <= 0) return 0;
        Wide quotient = (a | b) >> 64 ? (Wide)((unsigned __int128)a / b) : (uint64_t)a / (uint64_t)b;
        *result = op == MOD ? a - quotient * b : quotient;
        return 1;
    }
    case LSHIFT:
        if (b < 0 || b > 126) return 0;
        *result = (Wide)((unsigned __int128)a << b);
        return *result >> b == a;
    case RSHIFT:
        if (b < 0 || b > 126) return 0;
        *result = a >> b;
        return 1;
    case AND: *result = a & b; return 1;
    case OR: *result = a | b; return 1;
    case XOR: *result = a ^ b; return 1;
    default: return 0;
    }
}

AC_INLINE int compute_float(Operator op, double a, double b, double *result) {
    switch (op) {
    case ADD: *result = a + b; return 1;
    case SUB: *result = a - b; return 1;
    case MUL: *result = a * b; return 1;
    case TRUEDIV: return ac_float_truediv(a, b, result);
    case FLOORDIV: return ac_float_floordiv(a, b, result);
    case MOD: return ac_float_mod(a, b, result);
    case POW: return b == 2 ? ac_float_pow(a, 2, result) : ac_float_pow(a, b, result);
    default: return 0;
    }
}

AC_NOINLINE static PyObject *wide_binary(PyObject *a, PyObject *b, binaryfunc generic, Operator op) {
    Wide x, y, result;
    if (!read_wide(a, &x) || !read_wide(b, &y) || !compute_wide(op, x, y, &result)) return generic(a, b);
    if (result == (int64_t)result) return ac_convert_box_int((int64_t)result);
    return ac_convert_box_wide(result < 0 ? -result : result, result < 0);
}

/* Of a positive int of several digits, with one division for two digits. */
AC_NOINLINE static PyObject *remainder_of(PyObject *a, digit divisor) {
    size_t count = ac_digit_count(a);
    uint64_t rest = count % 2 ? ac_digits(a)[--count] : 0, weight = ((uint64_t)1 << 2 * PyLong_SHIFT) % divisor;
    for (const digit *pair = ac_digits(a) + count; pair != ac_digits(a); pair -= 2)
        rest = (rest * weight + ((uint64_t)pair[-1] << PyLong_SHIFT | pair[-2])) % divisor;
    return ac_convert_box_int((int64_t)rest);
}

AC_NOINLINE static PyObject *concatenate(PyObject *a, PyObject *b) {
    if (!ac_is_ascii(a) || !ac_is_ascii(b) || !AC_SIZE(a) || !AC_SIZE(b)) return PyUnicode_Concat(a, b);
    PyObject *both = ac_convert_new_ascii(AC_SIZE(a) + AC_SIZE(b));
    if (!both) return NULL;
    ac_copy(ac_copy(AC_ASCII(both), AC_ASCII(a), AC_SIZE(a)), AC_ASCII(b), AC_SIZE(b));
    return both;
}

AC_NOINLINE static PyObject *chain(PyObject *a, PyObject *b) {
    Py_ssize_t count = AC_SIZE(a) + AC_SIZE(b);
    if (count > AC_POOLED_LENGTH) return PyNumber_Add(a, b);
    PyObject *both = ac_new_list(count);
    if (!both) return NULL;
    if (ac_unlikely(count != AC_SIZE(a) + AC_SIZE(b))) /* a collection ran code */
        return ac_release(both), PyNumber_Add(a, b);
    for (Py_ssize_t i = 0; i < AC_SIZE(a); i++) AC_LIST_ITEMS(both)[i] = Py_NewRef(AC_LIST_ITEMS(a)[i]);
    for (Py_ssize_t i = 0; i < AC_SIZE(b); i++) AC_LIST_ITEMS(both)[AC_SIZE(a) + i] = Py_NewRef(AC_LIST_ITEMS(b)[i]);
    AC_SIZE(both) = count;
    return both;
}

AC_NOINLINE PyObject *ac_operator_fill(PyObject *item, Py_ssize_t count) {
    Py_ssize_t made = (size_t)count <= AC_POOLED_LENGTH ? count : 1;
    Py_INCREF(item); /* a collection may run */
    PyObject *list = ac_new_list(made);
    while (list && AC_SIZE(list) < made) AC_LIST_ITEMS(list)[AC_SIZE(list)++] = Py_NewRef(item);
    Py_DECREF(item);
    if (!list || made == count) return list;
    PyObject *repeated = PySequence_Repeat(list, count);
    ac_convert_release(list);
    return repeated;
}

AC_NOINLINE static PyObject *chain_tuples(PyObject *a, PyObject *b) {
    enum { SHORT = 8 };
    PyObject *items[SHORT];
    if (!AC_SIZE(a) || !AC_SIZE(b) || AC_SIZE(a) + AC_SIZE(b) > SHORT) return PyNumber_Add(a, b);
    ac_copy_pointers(items, AC_TUPLE_ITEMS(a), AC_SIZE(a));
    ac_copy_pointers(items + AC_SIZE(a), AC_TUPLE_ITEMS(b), AC_SIZE(b));
    return ac_tuple_of(AC_SIZE(a) + AC_SIZE(b), items);
}

AC_NOINLINE static PyObject *chain_bytes(PyObject *a, PyObject *b) {
    Py_ssize_t first = AC_SIZE(a), second = AC_SIZE(b);
    if (!first || !second || first + second > 256) return PyNumber_Add(a, b);
    PyObject *both = ac_convert_bytes(NULL, first + second);
    if (!both) return NULL;
    memcpy(PyBytes_AS_STRING(both), PyBytes_AS_STRING(a), (size_t)first);
    memcpy(PyBytes_AS_STRING(both) + first, PyBytes_AS_STRING(b), (size_t)second);
    return both;
}

AC_NOINLINE static PyObject *repeat_text(PyObject *text, PyObject *times) {
    int64_t count;
    if (!ac_is_ascii(text) || !ac_is_int64(times, &count) || (uint64_t)count > AC_POOLED_LENGTH ||
        AC_SIZE(text) > AC_POOLED_LENGTH)
        return PyNumber_Multiply(text, times);
    if (count == 1) return Py_NewRef(text);
    PyObject *result = ac_convert_new_ascii(count * AC_SIZE(text));
    if (result && AC_SIZE(text) == 1) memset(AC_ASCII(result), AC_ASCII(text)[0], (size_t)count);
    else for (int64_t i = 0; result && i < count; i++)
        memcpy(AC_ASCII(result) + i * AC_SIZE(text), AC_ASCII(text), (size_t)AC_SIZE(text));
    return result;
}

/* The product is CPython's own, whose rounding depends on how that was compiled. */
AC_NOINLINE static PyObject *complex_binary(Operator op, PyObject *a, PyObject *b) {
    Py_complex x = ((PyComplexObject *)a)->cval, y = ((PyComplexObject *)b)->cval;
    Py_complex value = op == MUL   ? _Py_c_prod(x, y)
                       : op == ADD ? (Py_complex){x.real + y.real, x.imag + y.imag}
                                   : (Py_complex){x.real - y.real, x.imag - y.imag};
    PyComplexObject *result = PyObject_Malloc(sizeof *result);
    if (!result) return PyErr_NoMemory();
    ((PyObject *)result)->ob_type = &PyComplex_Type;
    ac_revive((PyObject *)result);
    result->cval = value;
    return (PyObject *)result;
}

/* For a `cdef class` and its like or a number, one slot has the only say. */
AC_NOINLINE static PyObject *instance_binary(PyObject *a, PyObject *b, binaryfunc generic, Operator op) {
#define OPERATOR(slot, Name, symbol) {PyNumber_##Name, offsetof(PyNumberMethods, nb_##slot), symbol}
    static const struct { binaryfunc generic; uint16_t offset; char symbol[3]; } operators[XOR + 1] = {
        OPERATOR(add, Add, "+"), OPERATOR(subtract, Subtract, "-"), OPERATOR(multiply, Multiply, "*"),
        OPERATOR(true_divide, TrueDivide, "/"), OPERATOR(floor_divide, FloorDivide, "//"),
        OPERATOR(remainder, Remainder, "%"), [LSHIFT] = OPERATOR(lshift, Lshift, "<<"), OPERATOR(rshift, Rshift, ">>"),
        OPERATOR(and, And, "&"), OPERATOR(or, Or, "|"), OPERATOR(xor, Xor, "^")};
#undef OPERATOR
    if (generic != operators[op].generic) return generic(a, b); /* it is in place */
    PyObject *own = Py_TYPE(a)->tp_flags & Py_TPFLAGS_HEAPTYPE ? a : b, *other = own == a ? b : a;
    AcClass *cls = ac_exact_class(Py_TYPE(own));
    if (!cls || !cls->operators ||
        !(PyFloat_CheckExact(other) || PyLong_CheckExact(other) || Py_TYPE(other) == Py_TYPE(own)))
        return generic(a, b);
    binaryfunc slot = *(binaryfunc *)((char *)cls->operators + operators[op].offset);
    if (!slot) return generic(a, b);
    PyObject *result = slot(a, b);
    if (result != Py_NotImplemented) return result;
    ac_drop(result);
    return PyErr_Format(PyExc_TypeError, "unsupported operand type(s) for %s: '%.100s' and '%.100s'",
                        operators[op].symbol, Py_TYPE(a)->tp_name, Py_TYPE(b)->tp_name);
}

AC_INLINE PyObject *binary(Operator op, PyObject *a, PyObject *b, binaryfunc generic) {
    if (op != TRUEDIV && PyLong_CheckExact(a) && (PyLong_CheckExact(b) || (op == ADD && PyBool_Check(b)))) {
        int64_t result;
        if (ac_is_compact(a) && ac_is_compact(b) && compute_int(op, ac_compact_value(a), ac_compact_value(b), &result))
            return ac_box_int(result);
        if ((op == AND || op == MOD) && !ac_is_negative(a) && ac_is_compact(b) && ac_compact_value(b) > 0)
            return op == MOD ? remainder_of(a, *ac_digits(b)) : ac_convert_box_int(*ac_digits(a) & *ac_digits(b));
        if (op == MUL && ac_digit_count(a) + ac_digit_count(b) > 6) return PyLong_Type.tp_as_number->nb_multiply(a, b);
        return wide_binary(a, b, generic, op);
    }
    double x, y, result;
    if (ac_read_real(a, &x) && ac_read_real(b, &y) && compute_float(op, x, y, &result)) return ac_box_float(result);
    if ((Py_TYPE(a)->tp_flags | (op == MOD ? 0 : Py_TYPE(b)->tp_flags)) & Py_TPFLAGS_HEAPTYPE)
        return instance_binary(a, b, generic, op);
    if (op == ADD && PyUnicode_CheckExact(a) && PyUnicode_CheckExact(b)) return concatenate(a, b);
    if (op == ADD && PyList_CheckExact(a) && PyList_CheckExact(b) && generic == PyNumber_Add) return chain(a, b);
    if (op == MOD && PyUnicode_CheckExact(a) && AC_HOOK(format_percent)) return AC_HOOK(format_percent)(a, b);
    if (op == MOD && PyUnicode_CheckExact(a) && (PyUnicode_CheckExact(b) || !PyUnicode_Check(b)))
        return PyUnicode_Format(a, b);
    if (op == MUL && PyList_CheckExact(a) && generic == PyNumber_Multiply && PyLong_CheckExact(b) && ac_is_compact(b))
        return AC_SIZE(a) == 1 && (uint64_t)ac_compact_value(b) <= AC_POOLED_LENGTH
                   ? ac_operator_fill(AC_LIST_ITEMS(a)[0], ac_compact_value(b))
                   : PyList_Type.tp_as_sequence->sq_repeat(a, ac_compact_value(b));
    if (op <= MUL && PyComplex_CheckExact(a) && PyComplex_CheckExact(b)) return complex_binary(op, a, b);
    if (op == ADD && PyTuple_CheckExact(a) && PyTuple_CheckExact(b)) return chain_tuples(a, b);
    if (op == ADD && PyBytes_CheckExact(a) && PyBytes_CheckExact(b)) return chain_bytes(a, b);
    if (op == MUL && PyUnicode_CheckExact(a) && PyLong_CheckExact(b)) return repeat_text(a, b);
    return generic(a, b);
}

static PyObject *generic_Power(PyObject *a, PyObject *b) { return PyNumber_Power(a, b, Py_None); }
static PyObject *generic_InPlacePower(PyObject *a, PyObject *b) { return PyNumber_InPlacePower(a, b, Py_None); }

#define DEFINE_BINARY(name, op, prefix, Name)                                                        \
    AC_NOINLINE static PyObject *name##_or(PyObject *a, PyObject *b, binaryfunc generic) {           \
        return binary(op, a, b, generic);                                                            \
    }                                                                                                \
    PyObject *ac_operator_##name(PyObject *a, PyObject *b) { return name##_or(a, b, prefix##Name); } \
    PyObject *ac_operator_i##name(PyObject *a, PyObject *b) { return name##_or(a, b, prefix##InPlace##Name); }

DEFINE_BINARY(add, ADD, PyNumber_, Add)
DEFINE_BINARY(sub, SUB, PyNumber_, Subtract)
DEFINE_BINARY(mul, MUL, PyNumber_, Multiply)
DEFINE_BINARY(truediv, TRUEDIV, PyNumber_, TrueDivide)
DEFINE_BINARY(floordiv, FLOORDIV, PyNumber_, FloorDivide)
DEFINE_BINARY(mod, MOD, PyNumber_, Remainder)
DEFINE_BINARY(pow, POW, generic_, Power)
DEFINE_BINARY(lshift, LSHIFT, PyNumber_, Lshift)
DEFINE_BINARY(rshift, RSHIFT, PyNumber_, Rshift)
DEFINE_BINARY(and, AND, PyNumber_, And)
DEFINE_BINARY(or, OR, PyNumber_, Or)
DEFINE_BINARY(xor, XOR, PyNumber_, Xor)

PyObject *ac_operator_matmul(PyObject *a, PyObject *b) { return PyNumber_MatrixMultiply(a, b); }
PyObject *ac_operator_imatmul(PyObject *a, PyObject *b) { return PyNumber_InPlaceMatrixMultiply(a, b); }
PyObject *ac_operator_pos(PyObject *a) { return PyNumber_Positive(a); }

PyObject *ac_operator_neg(PyObject *a) {
    if (PyLong_CheckExact(a) && ac_is_compact(a)) return ac_box_int(-ac_compact_value(a));
    return PyFloat_CheckExact(a) ? ac_box_float(-PyFloat_AS_DOUBLE(a)) : PyNumber_Negative(a);
}

PyObject *ac_operator_invert(PyObject *a) {
    int64_t value;
    return ac_is_int64(a, &value) ? ac_box_int(~value) : PyNumber_Invert(a);
}

int ac_operator_append_to(PyObject **variable, PyObject *right) {
    PyObject *left = *variable;
    if (PyUnicode_CheckExact(left) && PyUnicode_CheckExact(right) && left != right &&
        AC_SIZE(left) >= AC_POOLED_LENGTH) {
        PyUnicode_Append(variable, right);
        return *variable ? 0 : -1;
    }
    PyObject *sum = add_or(left, right, PyNumber_InPlaceAdd);
    if (!sum) return -1;
    left = *variable;
    *variable = sum;
    ac_release_optional(left);
    return 0;
}
