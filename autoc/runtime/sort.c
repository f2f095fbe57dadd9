/* A sort that never compares objects. Any stable sort of totally ordered keys gives what CPython's does, so keys that
 * are numbers, ASCII strs or tuples of those are read one 64-bit rank at a time, and only ties read on. The list is
 * not touched until the order is known, so any other key still leaves the whole job to CPython. */
#include "autoc.h"

typedef struct { union { int64_t rank; PyObject *other; }; union { size_t index; PyObject *item; }; } Entry;
typedef struct {
    PyObject **keys;
    size_t count;
    int64_t flip; /* reverses the ranks */
    Entry *spare;
    int width; /* if not 0, each key is this many fields of an instance */
} Sort;
typedef struct { Py_ssize_t column, offset; } Place; /* within a tuple, and within a str */

enum { RUN = 8, FEW = 64, WHOLE_KEY = -1, LETTERS_PER_RANK = 7, LAST_COLUMN = 16, LAST_OFFSET = 350 };

/* ---- By rank ---- */

static void insertion_sort(Entry *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Entry moving = items[i];
        size_t at = i;
        for (; at && moving.rank < items[at - 1].rank; at--) items[at] = items[at - 1];
        items[at] = moving;
    }
}

/* `spare` has room for half the items. */
static void merge_sort(Entry *items, size_t count, Entry *spare) {
    if (count <= RUN) return insertion_sort(items, count);
    size_t half = count / 2;
    merge_sort(items, half, spare);
    merge_sort(items + half, count - half, spare);
    if (items[half - 1].rank <= items[half].rank) return;
    memcpy(spare, items, half * sizeof *items);
    Entry *left = spare, *right = items + half, *out = items;
    while (left < spare + half && right < items + count) {
        size_t from_right = right->rank < left->rank; /* unpredictable, so no branch depends on it */
        *out++ = *(from_right ? right : left);
        right += from_right;
        left += 1 - from_right;
    }
    memcpy(out, left, (spare + half - left) * sizeof *items);
}

/* ---- By key ---- */

AC_INLINE int is_tuple(PyObject *o) {
    return PyTuple_Check(o) && Py_TYPE(o)->tp_richcompare == PyTuple_Type.tp_richcompare;
}

/* NULL past the end of a tuple. */
AC_INLINE PyObject *part_at(const Sort *sort, size_t index, Place place) {
    if (sort->width) return place.column < sort->width ? sort->keys[index * sort->width + place.column] : NULL;
    PyObject *key = sort->keys[index];
    return place.column == WHOLE_KEY ? key : place.column < AC_SIZE(key) ? AC_TUPLE_ITEMS(key)[place.column] : NULL;
}

/* NaN has no rank. That of a str ends with the number of letters left, up to one more than it holds. */
AC_INLINE int read_rank(PyObject *o, Py_ssize_t offset, int64_t *rank) {
    if (PyLong_CheckExact(o)) return ac_is_int64(o, rank);
    if (PyBool_Check(o)) return *rank = o == Py_True, 1;
    if (PyFloat_CheckExact(o)) {
        double value = PyFloat_AS_DOUBLE(o);
        memcpy(rank, &value, sizeof value);
        if (*rank < 0) *rank = -(*rank & INT64_MAX); /* which also makes the two zeros equal */
        return value == value;
    }
    if (!PyUnicode_CheckExact(o) || !ac_is_ascii(o)) return 0;
    Py_ssize_t left = AC_SIZE(o) - offset, taken = Py_MIN(left, LETTERS_PER_RANK);
    uint64_t letters = __builtin_bswap64(ac_word_before(AC_ASCII(o) + offset + taken)) << 8 << (56 - 8 * taken);
    *rank = (int64_t)(letters | (uint64_t)Py_MIN(left, LETTERS_PER_RANK + 1));
    return 1;
}

/* Orders entries whose keys are equal before `place`. False if that takes CPython. */
static int refine(const Sort *sort, Entry *entries, size_t count, Place place) {
    PyObject *first = part_at(sort, entries->index, place);
    size_t descents = 0;
    if (place.column > LAST_COLUMN || place.offset > LAST_OFFSET) return 0;
    for (size_t i = 0; i < count; i++) {
        PyObject *part = part_at(sort, entries[i].index, place);
        if (!part && !first) continue;
        if (!part || !first || Py_TYPE(part) != Py_TYPE(first) || !read_rank(part, place.offset, &entries[i].rank))
            return 0;
        entries[i].rank ^= sort->flip;
        descents += i && entries[i].rank < entries[i - 1].rank;
    }
    if (!first) return 1;
    /* CPython is quicker on a long list that is nearly in order, or reversed. */
    if (count == sort->count && !sort->width &&
        count > FEW && descents && (descents < count / 64 || descents == count - 1)) return 0;
    if (descents) merge_sort(entries, count, sort->spare);
    int is_text = PyUnicode_CheckExact(first);
    if (place.column == WHOLE_KEY && !is_text) return 1;
    for (size_t start = 0, stop; start < count; start = stop) {
        int64_t rank = entries[start].rank;
        for (stop = start + 1; stop < count && entries[stop].rank == rank;) stop++;
        int has_more_letters = is_text && ((rank ^ sort->flip) & 255) > LETTERS_PER_RANK;
        if (stop - start < 2 || (!has_more_letters && place.column == WHOLE_KEY)) continue;
        Place next = {place.column + !has_more_letters, has_more_letters ? place.offset + LETTERS_PER_RANK : 0};
        if (!refine(sort, entries + start, stop - start, next)) return 0;
    }
    return 1;
}

/* For instances of one class that orders them by their fields: makes those the keys. */
static int sort_by_fields(Sort *sort) {
    PyObject **instances = sort->keys, *row[AC_MOST_COMPARED];
    int width = AC_HOOK(equality_ordered_fields) ? AC_HOOK(equality_ordered_fields)(instances[0], row) : 0;
    if (!width || !(sort->keys = PyMem_New(PyObject *, sort->count * width))) return 0;
    sort->width = width;
    for (size_t i = 0; i < sort->count; i++)
        if (Py_TYPE(instances[i]) != Py_TYPE(instances[0]) ||
            !AC_HOOK(equality_ordered_fields)(instances[i], sort->keys + i * width))
            return 0;
    return 1;
}

/* Reorders `items`, and `others` unless that is NULL. False, with nothing done, if that takes CPython. */
static int sort_plainly(PyObject **items, PyObject **others, PyObject **keys, size_t count, int reverse) {
    if (count < 2) return 1;
    Entry few[FEW + FEW / 2], *entries = count <= FEW ? few : PyMem_New(Entry, count + count / 2);
    if (!entries) return 0;
    int are_tuples = is_tuple(keys[0]), is_sorted = 1;
    for (size_t i = 0; i < count; i++) {
        entries[i].index = i;
        if (are_tuples) is_sorted &= is_tuple(keys[i]);
    }
    Sort sort = {keys, count, -(int64_t)reverse, entries + count};
    if (!are_tuples && Py_TYPE(keys[0])->tp_flags & Py_TPFLAGS_HEAPTYPE) is_sorted = sort_by_fields(&sort);
    if ((is_sorted = is_sorted && refine(&sort, entries, count, (Place){are_tuples || sort.width ? 0 : WHOLE_KEY}))) {
        for (size_t i = 0; i < count; i++) {
            if (others) entries[i].other = others[entries[i].index];
            entries[i].item = items[entries[i].index];
        }
        for (size_t i = 0; i < count; i++) items[i] = entries[i].item;
        for (size_t i = 0; others && i < count; i++) others[i] = entries[i].other;
    }
    if (sort.width) PyMem_Free(sort.keys);
    if (entries != few) PyMem_Free(entries);
    return is_sorted;
}

int ac_sort_both(PyObject *list, PyObject *keys, int reverse) {
    return sort_plainly(AC_LIST_ITEMS(list), AC_LIST_ITEMS(keys), AC_LIST_ITEMS(keys), (size_t)AC_SIZE(list), reverse);
}

int ac_sort_list(PyObject *list) {
    PyObject **items = AC_LIST_ITEMS(list);
    return sort_plainly(items, NULL, items, (size_t)AC_SIZE(list), 0) ? 0 : PyList_Sort(list);
}

PyObject *ac_sort_sorted(PyObject *iterable) {
    PyObject *list = ac_lists_of(iterable);
    if (list && ac_sort_list(list) < 0) Py_CLEAR(list);
    return list;
}

/* ---- With options ---- */

typedef struct { PyObject *key, *reverse; } Options;

static int read_options(PyObject *const *values, PyObject *kwnames, Options *options) {
    *options = (Options){Py_None, Py_False};
    for (Py_ssize_t i = 0; kwnames && i < AC_SIZE(kwnames); i++) {
        PyObject *name = AC_TUPLE_ITEMS(kwnames)[i];
        if (AC_IS_NAMED(name, "key")) options->key = values[i];
        else if (AC_IS_NAMED(name, "reverse")) options->reverse = values[i];
        else return 0;
    }
    return PyBool_Check(options->reverse);
}

static PyObject *next_key(PyObject *iterator, PyObject *item) { return PyIter_Next(iterator); }

/* CPython asks for each key once, in order, so it can be handed those that are already known. */
static int sort_generally(PyObject *list, PyObject *keys, PyObject *reverse) {
    static PyMethodDef definition = {"next_key", next_key, METH_O};
    static PyObject *name, *kwnames;
    if (!ac_interned(&name, "sort") || (!kwnames && !(kwnames = Py_BuildValue("(ss)", "key", "reverse")))) return -1;
    PyObject *iterator = keys == list ? NULL : PyObject_GetIter(keys);
    PyObject *key = keys == list ? Py_NewRef(Py_None) : iterator ? PyCFunction_New(&definition, iterator) : NULL;
    PyObject *args[] = {list, key, reverse};
    int status = key ? ac_status_of(PyObject_VectorcallMethod(name, args, 1, kwnames)) : -1;
    Py_XDECREF(key);
    Py_XDECREF(iterator);
    return status;
}

/* Sorts a list that no other code holds. */
static int sort_own(PyObject *list, Options options) {
    PyObject *keys = options.key == Py_None ? Py_NewRef(list) : ac_new_list(AC_SIZE(list));
    int status = keys ? 0 : -1;
    while (!status && AC_SIZE(keys) < AC_SIZE(list)) {
        PyObject *args[] = {NULL, AC_LIST_ITEMS(list)[AC_SIZE(keys)]}, *key = ac_call(options.key, args + 1, 1, NULL);
        status = key ? ac_list_append(keys, key) : -1;
        Py_XDECREF(key);
    }
    if (!status &&
        !sort_plainly(AC_LIST_ITEMS(list), NULL, AC_LIST_ITEMS(keys), AC_SIZE(list), options.reverse == Py_True))
        status = sort_generally(list, keys, options.reverse);
    ac_release_optional(keys);
    return status;
}

PyObject *ac_sort_copy(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    Options options;
    if (count != 1 || !read_options(args + 1, kwnames, &options)) return AC_DECLINED;
    PyObject *list = ac_lists_of(args[0]);
    if (list && sort_own(list, options) < 0) Py_CLEAR(list);
    return list;
}

static void exchange_contents(PyListObject *a, PyListObject *b) {
    PyListObject saved = *a;
    AC_SIZE(a) = AC_SIZE(b), a->ob_item = b->ob_item, a->allocated = b->allocated;
    AC_SIZE(b) = saved.ob_base.ob_size, b->ob_item = saved.ob_item, b->allocated = saved.allocated;
}

/* As in CPython, the list looks empty meanwhile, and has a capacity that any change replaces. */
PyObject *ac_sort_in_place(PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    Options options;
    if (count != 1 || !PyList_CheckExact(args[0]) || !read_options(args + 1, kwnames, &options)) return AC_DECLINED;
    PyListObject *list = (PyListObject *)args[0], *own = (PyListObject *)PyList_New(0);
    if (!own) return NULL;
    exchange_contents(list, own);
    list->allocated = -1;
    int status = sort_own((PyObject *)own, options);
    if (list->allocated == -1) list->allocated = 0;
    else if (!status) PyErr_SetString(PyExc_ValueError, "list modified during sort"), status = -1;
    exchange_contents(list, own);
    Py_DECREF(own);
    return status ? NULL : Py_NewRef(Py_None);
}

__attribute__((constructor)) static void install(void) {
    AC_INSTALL(sort_copy);
    AC_INSTALL(sort_in_place);
}
