/* heapq, bisect, operator and a few more. Each twin makes the comparisons that the original makes, in the same order,
 * so that heaps have the same layout and comparison methods see the same calls. */
#include "autoc.h"

AcTwinEntry ac_library_twins[AC_TWIN_COUNT];

/* ---- Comparing ---- */

/* a < b for two small ints, two floats, or two tuples that such numbers decide; else AC_UNSURE. */
AC_INLINE int less_plainly(PyObject *a, PyObject *b) {
    PyObject **x = &a, **y = &b;
    Py_ssize_t count = 1;
    int are_tuples = PyTuple_CheckExact(a) && PyTuple_CheckExact(b);
    if (are_tuples) x = AC_TUPLE_ITEMS(a), y = AC_TUPLE_ITEMS(b), count = Py_MIN(AC_SIZE(a), AC_SIZE(b));
    for (Py_ssize_t i = 0; i < count; i++) {
        if (PyLong_CheckExact(x[i]) && PyLong_CheckExact(y[i]) && ac_is_compact(x[i]) && ac_is_compact(y[i])) {
            int64_t first = ac_compact_value(x[i]), second = ac_compact_value(y[i]);
            if (first != second) return first < second;
        } else if (PyFloat_CheckExact(x[i]) && PyFloat_CheckExact(y[i])) {
            double first = PyFloat_AS_DOUBLE(x[i]), second = PyFloat_AS_DOUBLE(y[i]);
            if (first != second && x[i] != y[i]) return first < second;
        } else {
            return AC_UNSURE;
        }
    }
    return are_tuples && AC_SIZE(a) < AC_SIZE(b);
}

AC_NOINLINE static int less_generally(PyObject *a, PyObject *b) {
    int answer = ac_compare_plainly(a, b, Py_LT);
    if (answer != AC_UNSURE) return answer;
    Py_INCREF(a);
    Py_INCREF(b);
    answer = PyObject_RichCompareBool(a, b, Py_LT);
    Py_DECREF(a);
    Py_DECREF(b);
    return answer;
}

/* ---- heapq ---- */

AC_INLINE int is_before(PyObject *heap, Py_ssize_t first, Py_ssize_t second, Py_ssize_t size) {
    PyObject *a = AC_LIST_ITEMS(heap)[first], *b = AC_LIST_ITEMS(heap)[second];
    int answer = less_plainly(a, b);
    if (ac_likely(answer != AC_UNSURE)) return answer;
    if ((answer = less_generally(a, b)) < 0 || AC_SIZE(heap) == size) return answer;
    PyErr_SetString(PyExc_RuntimeError, "list changed size during iteration");
    return -1;
}

AC_INLINE void exchange(PyObject *heap, Py_ssize_t first, Py_ssize_t second) {
    PyObject **items = AC_LIST_ITEMS(heap), *item = items[first];
    items[first] = items[second];
    items[second] = item;
}

static int rise(PyObject *heap, Py_ssize_t at) {
    for (Py_ssize_t size = AC_SIZE(heap), parent; at; at = parent) {
        int answer = is_before(heap, at, parent = (at - 1) >> 1, size);
        if (answer <= 0) return answer;
        exchange(heap, at, parent);
    }
    return 0;
}

/* Puts `item`, which it steals, in place of the least one, and returns that. It sinks to a leaf, then rises. */
static PyObject *replace_least(PyObject *heap, PyObject *item) {
    PyObject *least = AC_LIST_ITEMS(heap)[0];
    AC_LIST_ITEMS(heap)[0] = item;
    Py_ssize_t at = 0, size = AC_SIZE(heap);
    int answer = 0;
    for (Py_ssize_t child; (child = 2 * at + 1) < size; at = child) {
        if (child + 1 < size) {
            if (ac_unlikely((answer = is_before(heap, child, child + 1, size)) < 0)) break;
            child += 1 - answer;
        }
        exchange(heap, at, child);
    }
    if (answer < 0 || rise(heap, at) < 0) Py_CLEAR(least);
    return least;
}

static PyObject *heappush(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    if (kwnames || count != 2 || !PyList_CheckExact(args[0])) return AC_DECLINED;
    return ac_list_append(args[0], args[1]) < 0 || rise(args[0], AC_SIZE(args[0]) - 1) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *heappop(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    if (kwnames || count != 1 || !PyList_CheckExact(args[0]) || !ac_keeps_capacity(args[0])) return AC_DECLINED;
    PyObject *heap = args[0], *last = AC_LIST_ITEMS(heap)[--AC_SIZE(heap)];
    return AC_SIZE(heap) ? replace_least(heap, last) : last;
}

static PyObject *heapreplace(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    if (kwnames || count != 2 || !PyList_CheckExact(args[0]) || !AC_SIZE(args[0])) return AC_DECLINED;
    return replace_least(args[0], Py_NewRef(args[1]));
}

/* ---- bisect ---- */

/* The place for args[1] in the list args[0], or -1 if that takes CPython. */
AC_INLINE int64_t bisect(PyObject *const *args, Py_ssize_t count, PyObject *kwnames, int to_right) {
    if (kwnames || count != 2 || !PyList_CheckExact(args[0])) return -1;
    size_t low = 0, high = (size_t)AC_SIZE(args[0]);
    while (low < high) {
        size_t middle = (low + high) / 2;
        PyObject *item = AC_LIST_ITEMS(args[0])[middle], *a = to_right ? args[1] : item, *b = to_right ? item : args[1];
        int answer = less_plainly(a, b);
        if (ac_unlikely(answer == AC_UNSURE) && (answer = ac_compare_plainly(a, b, Py_LT)) == AC_UNSURE) return -1;
        size_t goes_up = -(size_t)(answer ^ to_right); /* unpredictable, so no branch depends on it */
        low += (middle + 1 - low) & goes_up;
        high = middle + ((high - middle) & goes_up);
    }
    return (int64_t)low;
}

static PyObject *bisect_left(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    int64_t at = bisect(args, count, kwnames, 0);
    return at < 0 ? AC_DECLINED : ac_box_int(at);
}

static PyObject *bisect_right(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    int64_t at = bisect(args, count, kwnames, 1);
    return at < 0 ? AC_DECLINED : ac_box_int(at);
}

static PyObject *insort_right(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    int64_t at = bisect(args, count, kwnames, 1);
    return at < 0 ? AC_DECLINED : ac_insert_before(args[0], at, args[1]) < 0 ? NULL : Py_NewRef(Py_None);
}

/* ---- Builtins ---- */

/* min and max of one iterable, with or without a key. */
static PyObject *extreme_by_key(PyObject *const *args, Py_ssize_t count, PyObject *kwnames, int op) {
    if (count == 1 && !kwnames) return ac_builtins_extreme(args[0], op);
    if (count != 1 || AC_SIZE(kwnames) != 1 || args[1] == Py_None || !AC_IS_NAMED(AC_TUPLE_ITEMS(kwnames)[0], "key"))
        return AC_DECLINED;
    Py_ssize_t position;
    PyObject *iterator = ac_item_iterate(args[0], &position), *best = NULL, *best_key = NULL, *item[] = {NULL, NULL};
    int better = 0;
    while (iterator && better >= 0 && (item[1] = ac_next(iterator, &position))) {
        PyObject *key = ac_call(args[1], item + 1, 1, NULL);
        if (!key || !best) better = key ? 1 : -1;
        else if ((better = op == Py_LT ? less_plainly(key, best_key) : less_plainly(best_key, key)) == AC_UNSURE)
            better = ac_compare_test(key, best_key, op);
        ac_release_optional(better > 0 ? best_key : key);
        ac_release_optional(better > 0 ? best : item[1]);
        if (better > 0) best = item[1], best_key = key;
    }
    ac_release_optional(best_key);
    if (PyErr_Occurred()) Py_CLEAR(best);
    else if (!best) PyErr_Format(PyExc_ValueError, AC_EMPTY_EXTREME, op == Py_LT ? "min" : "max");
    Py_XDECREF(iterator);
    return best;
}

static PyObject *min_by_key(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    return extreme_by_key(args, count, kwnames, Py_LT);
}

static PyObject *max_by_key(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    return extreme_by_key(args, count, kwnames, Py_GT);
}

static PyObject *sum_of(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    return kwnames || (count != 1 && count != 2) ? AC_DECLINED : ac_builtins_sum(args[0], count == 2 ? args[1] : NULL);
}

/* ---- operator and functools ---- */

#define DEFINE_OPERATOR(name, result)                                                              \
    static PyObject *operator_##name(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) { \
        return kwnames || count != 2 ? AC_DECLINED : result;                                       \
    }
#define DEFINE_ARITHMETIC(name) DEFINE_OPERATOR(name, ac_operator_##name(args[0], args[1]))
#define DEFINE_COMPARISON(name, op) DEFINE_OPERATOR(name, ac_compare_objects(args[0], args[1], op))

DEFINE_ARITHMETIC(add) DEFINE_ARITHMETIC(sub) DEFINE_ARITHMETIC(mul) DEFINE_ARITHMETIC(truediv)
DEFINE_ARITHMETIC(floordiv) DEFINE_ARITHMETIC(mod) DEFINE_ARITHMETIC(xor)
DEFINE_COMPARISON(lt, Py_LT) DEFINE_COMPARISON(le, Py_LE) DEFINE_COMPARISON(eq, Py_EQ)
DEFINE_COMPARISON(ne, Py_NE) DEFINE_COMPARISON(gt, Py_GT) DEFINE_COMPARISON(ge, Py_GE)

static PyObject *reduce_array(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    if (kwnames || (count != 2 && count != 3) || !(PyList_CheckExact(args[1]) || PyTuple_CheckExact(args[1])) ||
        !AC_SIZE(args[1]))
        return AC_DECLINED;
    Py_ssize_t position = 0;
    PyObject *total = count == 3 ? Py_NewRef(args[2]) : ac_next(args[1], &position), *item;
    while (total && (item = ac_next(args[1], &position))) {
        PyObject *pair[] = {NULL, total, item};
        total = ac_call(args[0], pair + 1, 2, NULL);
        ac_release(pair[1]);
        ac_release(item);
    }
    return total;
}

/* ---- Whole numbers ---- */

/* Whether the arguments are `wanted` ints, none negative. */
AC_INLINE int read_naturals(PyObject *const *args, Py_ssize_t count, PyObject *kwnames, int wanted, int64_t *out) {
    if (kwnames || count != wanted) return 0;
    for (int i = 0; i < wanted; i++)
        if (!ac_is_int64(args[i], out + i) || out[i] < 0) return 0;
    return 1;
}

AC_INLINE uint64_t multiply_modulo(uint64_t a, uint64_t b, uint64_t modulus) {
    return modulus >> 32 ? (uint64_t)((unsigned __int128)a * b % modulus) : a * b % modulus;
}

static PyObject *modular_power(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    int64_t given[3];
    if (!read_naturals(args, count, kwnames, 3, given) || !given[2]) return AC_DECLINED;
    uint64_t modulus = (uint64_t)given[2], base = (uint64_t)given[0] % modulus, result = modulus != 1;
    for (int64_t exponent = given[1]; exponent; exponent >>= 1, base = multiply_modulo(base, base, modulus))
        if (exponent & 1) result = multiply_modulo(result, base, modulus);
    return ac_box_int((int64_t)result);
}

static PyObject *gcd(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    int64_t pair[2];
    if (!read_naturals(args, count, kwnames, 2, pair) || !pair[0] || !pair[1]) return AC_DECLINED;
    int64_t a = pair[0] >> __builtin_ctzll(pair[0]), b = pair[1];
    while (b) {
        int64_t odd = b >> __builtin_ctzll(b);
        b = Py_ABS(odd - a);
        a = Py_MIN(a, odd);
    }
    return ac_box_int(a << __builtin_ctzll(pair[0] | pair[1]));
}

/* Below 2 to the 52nd, a square root that is not whole never rounds to a whole one. */
static PyObject *isqrt(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    int64_t square;
    if (!read_naturals(args, count, kwnames, 1, &square) || square >> 52) return AC_DECLINED;
    return ac_box_int((int64_t)sqrt((double)square));
}

/* ---- Recognising ---- */

static PyObject *sorted(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    return AC_HOOK(sort_copy) ? AC_HOOK(sort_copy)(args, count, kwnames) : AC_DECLINED;
}

static const struct { const char *module, *name; AcTwin twin; } known[] = {
    {"_heapq", "heappush", heappush}, {"_heapq", "heappop", heappop}, {"_heapq", "heapreplace", heapreplace},
    {"_bisect", "bisect_left", bisect_left}, {"_bisect", "bisect_right", bisect_right},
    {"builtins", "sorted", sorted}, {"builtins", "min", min_by_key}, {"builtins", "max", max_by_key},
    {"builtins", "pow", modular_power}, {"builtins", "sum", sum_of}, {"math", "gcd", gcd}, {"math", "isqrt", isqrt},
    {"_bisect", "insort_right", insort_right}, {"_functools", "reduce", reduce_array},
#define OPERATOR(name) {"_operator", #name, operator_##name}
    OPERATOR(add), OPERATOR(sub), OPERATOR(mul), OPERATOR(truediv), OPERATOR(floordiv), OPERATOR(mod), OPERATOR(xor),
    OPERATOR(lt), OPERATOR(le), OPERATOR(eq), OPERATOR(ne), OPERATOR(gt), OPERATOR(ge),
};

/* Goes by the module's C definition, which Python code cannot change. */
AcTwin ac_library_identify(PyCFunctionObject *function, AcTwinEntry *entry) {
    PyObject *home = function->m_self;
    PyModuleDef *module = home && PyModule_CheckExact(home) ? PyModule_GetDef(home) : NULL;
    *entry = (AcTwinEntry){function->m_ml, NULL};
    for (size_t i = 0; module && i < sizeof known / sizeof *known; i++)
        if (!strcmp(module->m_name, known[i].module) && !strcmp(function->m_ml->ml_name, known[i].name))
            entry->twin = known[i].twin;
    return entry->twin;
}

__attribute__((constructor)) static void install(void) {
    AC_INSTALL(library_twins);
    AC_INSTALL(library_identify);
}
