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

AC_INLINE double draw_fraction(Twister *twister) {
    uint32_t upper = draw(twister) >> 5, lower = draw(twister) >> 6;
    return (upper * 0x1p26 + lower) * 0x1p-53;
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
        PyObject *self = NULL, **rest = args, *result;                                                            \
        Py_ssize_t left = count;                                                                                  \
        PyObject *function = ac_split_method(callable, &rest, &left, &self);                                      \
        if (ac_standard_is(function, &expected) && is_twister(self) &&                                            \
            ac_standard_has_helpers(function, Py_TYPE(self), &helpers) && has_only_usual_attribute(self) &&       \
            (result = name##_twin((Twister *)self, rest, left, kwnames)) != AC_DECLINED)                          \
            return result;                                                                                        \
        return ac_call(callable, args, count, kwnames);                                                           \
    }

/* ---- The methods ---- */

/* 0 unless it is a builtin sequence to draw from. */
static Py_ssize_t population_size(PyObject *o) {
    int is_plain = PyList_CheckExact(o) || PyTuple_CheckExact(o) || ac_is_text(o);
    Py_ssize_t size = is_plain ? AC_SIZE(o) : PyRange_Check(o) ? PyObject_Size(o) : 0;
    if (size < 0) PyErr_Clear();
    return is_drawable(size) ? size : 0;
}

/* The list, which has room, with one more item of the population; NULL, having released it, on error. */
AC_INLINE PyObject *with_item(PyObject *list, PyObject *population, int64_t index) {
    PyObject *item = ac_get_index(population, index);
    if (!item) return ac_release(list), NULL;
    AC_LIST_ITEMS(list)[AC_SIZE(list)++] = item;
    return list;
}

AC_INLINE PyObject *draw_between(Twister *twister, PyObject *low, PyObject *high, int is_inclusive) {
    int64_t start = 0, stop, width;
    if ((low && !ac_is_int64(low, &start)) || !ac_is_int64(high, &stop) || !ac_int_sub(stop, start, &width) ||
        !ac_int_add(width, is_inclusive, &width) || !is_drawable(width))
        return AC_DECLINED;
    return ac_box_int(start + draw_below(twister, width));
}

AC_INLINE PyObject *randint_twin(Twister *twister, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    return count == 2 && !kwnames ? draw_between(twister, args[0], args[1], 1) : AC_DECLINED;
}

AC_INLINE PyObject *randrange_twin(Twister *twister, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    if (kwnames || (count != 1 && count != 2)) return AC_DECLINED;
    return draw_between(twister, count == 2 ? args[0] : NULL, args[count - 1], 0);
}

AC_INLINE PyObject *choice_twin(Twister *twister, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    Py_ssize_t size = kwnames || count != 1 ? 0 : population_size(args[0]);
    return size ? ac_get_index(args[0], draw_below(twister, size)) : AC_DECLINED;
}

AC_INLINE PyObject *shuffle_twin(Twister *twister, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    if (kwnames || count != 1 || !PyList_CheckExact(args[0]) || !is_drawable(AC_SIZE(args[0]))) return AC_DECLINED;
    PyObject **items = AC_LIST_ITEMS(args[0]);
    for (Py_ssize_t i = AC_SIZE(args[0]) - 1; i > 0; i--) {
        PyObject **other = items + draw_below(twister, i + 1), *item = *other;
        *other = items[i];
        items[i] = item;
    }
    Py_RETURN_NONE;
}

AC_INLINE PyObject *uniform_twin(Twister *twister, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    double low, high;
    if (kwnames || count != 2 || !ac_read_real(args[0], &low) || !ac_read_real(args[1], &high)) return AC_DECLINED;
    return ac_box_float(low + (high - low) * draw_fraction(twister));
}

/* The last keyword's value, which is then no longer counted in *named, if it has this name. */
#define TAKE_KEYWORD(text, named) \
    ((named) && AC_IS_NAMED(AC_TUPLE_ITEMS(kwnames)[(named) - 1], text) ? args[count + --(named)] : NULL)

/* The running totals of weights that are floats or small ints; NULL if they are anything else, or no use. */
static double *accumulated(PyObject *weights, Py_ssize_t size) {
    enum { MOST = 1 << 22 }; /* so that sums of ints are exact */
    if (!(PyList_CheckExact(weights) || PyTuple_CheckExact(weights)) || AC_SIZE(weights) != size || size > MOST)
        return NULL;
    double *totals = PyMem_New(double, size), total = 0, weight;
    Py_ssize_t done = 0;
    while (totals && done < size && ac_read_real(PySequence_Fast_ITEMS(weights)[done], &weight))
        totals[done++] = total += weight;
    if (done == size && total > 0 && isfinite(total)) return totals;
    PyMem_Free(totals);
    return NULL;
}

static Py_ssize_t draw_by_weight(Twister *twister, const double *totals, Py_ssize_t size) {
    double point = draw_fraction(twister) * totals[size - 1];
    Py_ssize_t low = 0, high = size - 1;
    while (low < high) {
        Py_ssize_t middle = (low + high) / 2;
        if (point < totals[middle]) high = middle;
        else low = middle + 1;
    }
    return low;
}

/* The result is made first, since that may start a collection, which may run code. */
AC_INLINE PyObject *choices_twin(Twister *twister, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    Py_ssize_t named = kwnames ? AC_SIZE(kwnames) : 0;
    PyObject *number = TAKE_KEYWORD("k", named), *weights = count == 2 ? args[1] : TAKE_KEYWORD("weights", named);
    int64_t wanted = 1;
    if (named || (count != 1 && count != 2) || (number && (!ac_is_int64(number, &wanted) || !is_drawable(wanted))))
        return AC_DECLINED;
    PyObject *chosen = ac_new_list(wanted);
    if (!chosen) return NULL;
    Py_ssize_t size = population_size(args[0]);
    double *totals = size && weights ? accumulated(weights, size) : NULL;
    if (!size || (weights && !totals)) return ac_release(chosen), AC_DECLINED;
    while (chosen && AC_SIZE(chosen) < wanted) {
        int64_t index = totals ? draw_by_weight(twister, totals, size) : (int64_t)(draw_fraction(twister) * size);
        chosen = with_item(chosen, args[0], index);
    }
    PyMem_Free(totals);
    return chosen;
}

/* From a small population it takes items out of a pool. From a large one it draws again until an index is new. */
AC_INLINE PyObject *sample_twin(Twister *twister, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    enum { MOST = 64, SMALLEST_POOL = 21, LARGEST_POOL = SMALLEST_POOL + 256 };
    Py_ssize_t named = kwnames ? AC_SIZE(kwnames) : 0;
    PyObject *number = count == 2 ? args[1] : TAKE_KEYWORD("k", named);
    int64_t wanted, power = 1;
    if (named || (count != 1 && count != 2) || !number || !ac_is_int64(number, &wanted) || (uint64_t)wanted > MOST)
        return AC_DECLINED;
    PyObject *chosen = ac_new_list(wanted);
    if (!chosen) return NULL;
    Py_ssize_t size = population_size(args[0]);
    if (!size || size < wanted) return ac_release(chosen), AC_DECLINED;
    while (power < 3 * wanted) power *= 4;
    int is_pooled = size <= SMALLEST_POOL + (wanted > 5 ? power : 0);
    uint32_t indexes[LARGEST_POOL], index;
    for (uint32_t i = 0; is_pooled && i < size; i++) indexes[i] = i;
    for (Py_ssize_t done = 0; chosen && done < wanted; done++) {
        if (is_pooled) {
            uint32_t *place = indexes + draw_below(twister, size - done);
            index = *place, *place = indexes[size - done - 1];
        } else {
            Py_ssize_t seen;
            do {
                index = indexes[done] = draw_below(twister, size);
                for (seen = 0; indexes[seen] != index;) seen++;
            } while (seen < done);
        }
        chosen = with_item(chosen, args[0], index);
    }
    return chosen;
}

DEFINE_CALL(randint, {{"randrange", METHOD("randrange")}, BELOW}, {{"_index"}})
DEFINE_CALL(randrange, {BELOW}, {{"_index"}})
DEFINE_CALL(choice, {BELOW}, {{"len"}})
DEFINE_CALL(shuffle, {BELOW}, {{"len"}, {"range"}, {"reversed"}})
DEFINE_CALL(uniform, {{"random"}})
DEFINE_CALL(choices, {{"random"}}, {{"len"}, {"list"}})
DEFINE_CALL(sample, {BELOW}, {{"len"}, {"isinstance"}, {"range"}, {"list"}, {"set"}})
