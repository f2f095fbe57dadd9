/* The methods that `random` writes in Python, drawing the same words from the same generator. */
#include "autoc.h"

#define METHOD(name) {"random.py", "Random." name}
#define BELOW {"_randbelow", METHOD("_randbelow_with_getrandbits")}, {"getrandbits"}

enum { STATE_WORDS = 624 };
typedef struct { PyObject_HEAD int index; uint32_t state[STATE_WORDS]; } Twister; /* CPython's RandomObject */

/* ---- Drawing ---- */

/* The Mersenne Twister's recurrence and tempering. */
AC_NOINLINE static void refill(Twister *twister) {
    uint32_t *state = twister->state;
    for (int i = 0; i < STATE_WORDS; i++) {
        uint32_t mixed = (state[i] & 0x80000000) | (state[i + 1 < STATE_WORDS ? i + 1 : 0] & 0x7FFFFFFF);
        state[i] = state[(i + 397) % STATE_WORDS] ^ mixed >> 1 ^ (-(mixed & 1) & 0x9908B0DF);
    }
    twister->index = 0;
}

AC_INLINE uint32_t draw(Twister *twister) {
    if (ac_unlikely(twister->index >= STATE_WORDS)) refill(twister);
    uint32_t word = twister->state[twister->index++];
    word ^= word >> 11;
    word ^= word << 7 & 0x9D2C5680;
    word ^= word << 15 & 0xEFC60000;
    return word ^ word >> 18;
}

AC_INLINE int is_drawable(int64_t bound) { return 0 < bound && bound <= UINT32_MAX; }

AC_INLINE uint32_t draw_below(Twister *twister, int64_t bound) {
    uint32_t word;
    do word = draw(twister) >> __builtin_clz((uint32_t)bound);
    while (word >= bound);
    return word;
}

/* ---- Recognising ---- */

static int is_twister(PyObject *o) {
    static PyTypeObject *known;
    for (PyTypeObject *type = Py_TYPE(o); type; type = type->tp_base) {
        if (!known && type->tp_basicsize == sizeof(Twister) && !strcmp(type->tp_name, "_random.Random"))
            known = (PyTypeObject *)Py_NewRef(type);
        if (type == known) return 1;
    }
    return 0;
}

/* Whether no attribute of the instance hides a method. */
static int has_only_usual_attribute(PyObject *o) {
    static PyObject *name;
    PyObject **dict = _PyObject_GetDictPtr(o);
    if (!dict || !*dict || !ac_interned(&name, "gauss_next")) return PyErr_Clear(), 0;
    return PyDict_GET_SIZE(*dict) == 1 && ac_lookup_dict(*dict, name).found == 1;
}

/* Defines the call from `name##_twin`, which may give AC_DECLINED before it has drawn. */
#define DEFINE_CALL(name, ...)                                                                                    \
    PyObject *ac_random_##name(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {        \
        static AcStandard expected = METHOD(#name);                                                               \
        static AcHelpers helpers = {__VA_ARGS__};                                                                 \
        PyObject *self, **rest = args, *result;                                                                   \
        Py_ssize_t left = count;                                                                                  \
        PyObject *function = kwnames ? NULL : ac_split_method(callable, &rest, &left, &self);                     \
        if (ac_standard_is(function, &expected) && is_twister(self) &&                                            \
            ac_standard_has_helpers(function, Py_TYPE(self), &helpers) && has_only_usual_attribute(self) &&       \
            (result = name##_twin((Twister *)self, rest, left)) != AC_DECLINED)                                   \
            return result;                                                                                        \
        return ac_call(callable, args, count, kwnames);                                                           \
    }

/* ---- The methods ---- */

AC_INLINE PyObject *draw_between(Twister *twister, PyObject *low, PyObject *high, int is_inclusive) {
    int64_t start = 0, stop, width;
    if ((low && !ac_is_int64(low, &start)) || !ac_is_int64(high, &stop) || !ac_int_sub(stop, start, &width) ||
        !ac_int_add(width, is_inclusive, &width) || !is_drawable(width))
        return AC_DECLINED;
    return ac_box_int(start + draw_below(twister, width));
}

AC_INLINE PyObject *randint_twin(Twister *twister, PyObject **args, Py_ssize_t count) {
    return count == 2 ? draw_between(twister, args[0], args[1], 1) : AC_DECLINED;
}

AC_INLINE PyObject *randrange_twin(Twister *twister, PyObject **args, Py_ssize_t count) {
    if (count != 1 && count != 2) return AC_DECLINED;
    return draw_between(twister, count == 2 ? args[0] : NULL, args[count - 1], 0);
}

AC_INLINE PyObject *choice_twin(Twister *twister, PyObject **args, Py_ssize_t count) {
    if (count != 1 || !(PyList_CheckExact(args[0]) || PyTuple_CheckExact(args[0]) || ac_is_text(args[0])) ||
        !is_drawable(AC_SIZE(args[0])))
        return AC_DECLINED;
    return ac_get_index(args[0], draw_below(twister, AC_SIZE(args[0])));
}

AC_INLINE PyObject *shuffle_twin(Twister *twister, PyObject **args, Py_ssize_t count) {
    if (count != 1 || !PyList_CheckExact(args[0]) || !is_drawable(AC_SIZE(args[0]))) return AC_DECLINED;
    PyObject **items = AC_LIST_ITEMS(args[0]);
    for (Py_ssize_t i = AC_SIZE(args[0]) - 1; i > 0; i--) {
        PyObject **other = items + draw_below(twister, i + 1), *item = *other;
        *other = items[i];
        items[i] = item;
    }
    Py_RETURN_NONE;
}

AC_INLINE PyObject *uniform_twin(Twister *twister, PyObject **args, Py_ssize_t count) {
    double low, high;
    if (count != 2 || !ac_read_real(args[0], &low) || !ac_read_real(args[1], &high)) return AC_DECLINED;
    uint32_t upper = draw(twister) >> 5, lower = draw(twister) >> 6;
    return ac_box_float(low + (high - low) * ((upper * 0x1p26 + lower) * 0x1p-53));
}

DEFINE_CALL(randint, {{"randrange", METHOD("randrange")}, BELOW}, {{"_index"}})
DEFINE_CALL(randrange, {BELOW}, {{"_index"}})
DEFINE_CALL(choice, {BELOW}, {{"len"}})
DEFINE_CALL(shuffle, {BELOW}, {{"len"}, {"range"}, {"reversed"}})
DEFINE_CALL(uniform, {{"random"}})
