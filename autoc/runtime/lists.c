/* list's methods when they need no new memory, and a sort for lists of numbers that never compares objects. */
#include "autoc.h"

PyObject *ac_lists_pop(PyObject *self, PyObject *index) {
    int64_t at = -1;
    if ((index && !ac_is_int64(index, &at)) || !ac_keeps_capacity(self) || at < -AC_SIZE(self) || at >= AC_SIZE(self))
        return AC_CALL_METHOD("pop", self, index, NULL);
    if (at < 0) at += AC_SIZE(self);
    PyObject **slot = AC_LIST_ITEMS(self) + at, *item = *slot;
    memmove(slot, slot + 1, (--AC_SIZE(self) - at) * sizeof *slot);
    return item;
}

int ac_lists_insert(PyObject *self, PyObject *index, PyObject *item) {
    int64_t at;
    if (!ac_is_int64(index, &at)) return ac_status_of(AC_CALL_METHOD("insert", self, index, item));
    Py_ssize_t size = AC_SIZE(self);
    at = at < 0 ? Py_MAX(at + size, 0) : Py_MIN(at, size);
    if (ac_list_append(self, item) < 0) return -1;
    PyObject **slot = AC_LIST_ITEMS(self) + at;
    memmove(slot + 1, slot, (size - at) * sizeof *slot);
    *slot = item;
    return 0;
}

int ac_lists_extend(PyObject *self, PyObject *iterable) {
    Py_ssize_t size = AC_SIZE(self);
    if (!(PyList_CheckExact(iterable) || PyTuple_CheckExact(iterable)) ||
        size + AC_SIZE(iterable) > ((PyListObject *)self)->allocated)
        return ac_extend_list(self, iterable);
    Py_ssize_t count = AC_SIZE(iterable);
    for (Py_ssize_t i = 0; i < count; i++)
        AC_LIST_ITEMS(self)[size + i] = Py_NewRef(PySequence_Fast_ITEMS(iterable)[i]);
    AC_SIZE(self) = size + count;
    return 0;
}

int ac_lists_append_byte(PyObject *bytearray, PyObject *value) {
    PyByteArrayObject *self = (PyByteArrayObject *)bytearray;
    Py_ssize_t size = AC_SIZE(self);
    int64_t byte;
    if (!ac_is_int64(value, &byte) || (uint64_t)byte > 255 || self->ob_exports ||
        self->ob_start - self->ob_bytes + size + 2 > self->ob_alloc)
        return ac_status_of(AC_CALL_METHOD("append", bytearray, value, NULL));
    self->ob_start[size] = (char)byte;
    self->ob_start[size + 1] = 0;
    AC_SIZE(self) = size + 1;
    return 0;
}

/* ---- Sorting. Any stable sort of totally ordered keys gives what CPython's does. ---- */

typedef struct { int64_t key; PyObject *item; } Keyed;
enum { SHORTEST_KEYED_SORT = 8, RUN = 8 };

/* An int64 that orders like `item`, which must have this type. NaN has none. */
AC_INLINE int read_key(PyObject *item, PyTypeObject *type, int64_t *key) {
    if (!Py_IS_TYPE(item, type)) return 0;
    if (type == &PyLong_Type) return ac_is_int64(item, key);
    double value = PyFloat_AS_DOUBLE(item);
    memcpy(key, &value, sizeof value);
    if (*key < 0) *key = -(*key & INT64_MAX); /* which also makes the two zeros equal */
    return value == value;
}

static void insertion_sort(Keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Keyed moving = items[i];
        size_t at = i;
        for (; at && moving.key < items[at - 1].key; at--) items[at] = items[at - 1];
        items[at] = moving;
    }
}

/* `spare` has room for half the items. */
static void merge_sort(Keyed *items, size_t count, Keyed *spare) {
    if (count <= RUN) return insertion_sort(items, count);
    size_t half = count / 2;
    merge_sort(items, half, spare);
    merge_sort(items + half, count - half, spare);
    if (items[half - 1].key <= items[half].key) return;
    memcpy(spare, items, half * sizeof *items);
    Keyed *left = spare, *right = items + half, *out = items;
    while (left < spare + half && right < items + count) {
        size_t from_right = right->key < left->key; /* unpredictable, so no branch depends on it */
        *out++ = *(from_right ? right : left);
        right += from_right;
        left += 1 - from_right;
    }
    memcpy(out, left, (spare + half - left) * sizeof *items);
}

/* False when the list is better left to CPython, which is also quicker on one nearly in order, or reversed. */
static int sort_numbers(PyObject **items, size_t count, Keyed *keyed) {
    size_t descents = 0;
    for (size_t i = 0; i < count; i++) {
        keyed[i].item = items[i];
        if (!read_key(items[i], Py_TYPE(items[0]), &keyed[i].key)) return 0;
        descents += i && keyed[i].key < keyed[i - 1].key;
    }
    if (!descents) return 1;
    if (descents < count / 64 || descents == count - 1) return 0;
    merge_sort(keyed, count, keyed + count);
    for (size_t i = 0; i < count; i++) items[i] = keyed[i].item;
    return 1;
}

int ac_lists_sort(PyObject *self) {
    PyObject **items = AC_LIST_ITEMS(self);
    size_t count = (size_t)AC_SIZE(self);
    if (count < SHORTEST_KEYED_SORT || !(PyLong_CheckExact(items[0]) || PyFloat_CheckExact(items[0])))
        return PyList_Sort(self);
    Keyed *keyed = PyMem_New(Keyed, count + count / 2);
    int sorted = keyed && sort_numbers(items, count, keyed);
    PyMem_Free(keyed);
    return sorted ? 0 : PyList_Sort(self);
}
