/* All the state of such a loop is packed into its position, so that it needs no iterator. */
#include "autoc.h"

/* The starts of CPython's objects, the same from 3.11 to 3.15. */
typedef struct { PyObject_HEAD PyObject *dict; } View;
typedef struct { PyObject_HEAD Py_ssize_t index; PyObject *sequence; } Cursor; /* a list's, a tuple's, and `reversed` */
typedef struct { PyObject_HEAD PyObject *iterators, *function; int strict; } Map; /* `strict` is there from 3.14 */
typedef struct { PyObject_HEAD Py_ssize_t count; PyObject *iterators, *result; int strict; } Zip;
typedef struct { PyObject_HEAD Py_ssize_t index; PyObject *iterator; } Enumerate;

enum { SIZE_BITS = 20, SIZE_MASK = (1 << SIZE_BITS) - 1, WIDEST_ZIP = 8, DEEPEST_ADAPTER = 3 };

/* ---- Adapters ---- */

AC_INLINE int is_array_or_text(PyObject *o) {
    return PyList_CheckExact(o) || PyTuple_CheckExact(o) || (PyUnicode_CheckExact(o) && ac_is_ascii(o));
}

static PyObject *pull_adapter(PyObject *iterator, int depth);

/* tp_iternext. */
AC_INLINE PyObject *pull(PyObject *iterator, int depth) {
    Cursor *cursor = (Cursor *)iterator;
    if ((Py_IS_TYPE(iterator, &PyListIter_Type) || Py_IS_TYPE(iterator, &PyTupleIter_Type)) && cursor->sequence &&
        (size_t)cursor->index < (size_t)AC_SIZE(cursor->sequence))
        return Py_NewRef(PySequence_Fast_ITEMS(cursor->sequence)[cursor->index++]);
    return pull_adapter(iterator, depth);
}

AC_INLINE PyObject *pull_map(Map *map, int depth) {
    PyObject *args[] = {NULL, pull(AC_TUPLE_ITEMS(map->iterators)[0], depth)};
    if (!args[1]) return NULL;
    PyObject *result = ac_call(map->function, args + 1, 1, NULL);
    ac_release(args[1]);
    return result;
}

AC_NOINLINE static PyObject *pull_wide_map(Map *map, int depth) {
    PyObject *stack[1 + WIDEST_ZIP], **args = stack + 1;
    Py_ssize_t count = AC_SIZE(map->iterators), taken = 0;
    while (taken < count && (args[taken] = pull(AC_TUPLE_ITEMS(map->iterators)[taken], depth))) taken++;
    PyObject *result = taken == count ? ac_call(map->function, args, count, NULL) : NULL;
    for (Py_ssize_t i = 0; i < taken; i++) ac_release(args[i]);
    return result;
}

AC_INLINE PyObject *pull_zip(Zip *zip, int depth) {
    PyObject *items[WIDEST_ZIP];
    for (Py_ssize_t i = 0; i < zip->count; i++) {
        if ((items[i] = pull(AC_TUPLE_ITEMS(zip->iterators)[i], depth))) continue;
        while (i--) ac_release(items[i]);
        return NULL;
    }
    return ac_tuple(zip->count, items);
}

AC_INLINE PyObject *pull_enumerate(Enumerate *numbered, int depth) {
    PyObject *pair[] = {NULL, pull(numbered->iterator, depth)};
    if (!pair[1]) return NULL;
    if ((pair[0] = ac_box_int(numbered->index++))) return ac_tuple(2, pair);
    Py_DECREF(pair[1]);
    return NULL;
}

AC_INLINE int is_reversal(PyObject *o) {
    return (Py_IS_TYPE(o, &PyListRevIter_Type) || Py_IS_TYPE(o, &PyReversed_Type)) && ((Cursor *)o)->sequence &&
           is_array_or_text(((Cursor *)o)->sequence);
}

static PyObject *pull_adapter(PyObject *o, int depth) {
    PyTypeObject *type = Py_TYPE(o);
    if (depth++ > DEEPEST_ADAPTER) return type->tp_iternext(o);
    if (type == &PyMap_Type && AC_SIZE(((Map *)o)->iterators) == 1) return pull_map((Map *)o, depth);
    if (type == &PyMap_Type && AC_SIZE(((Map *)o)->iterators) <= WIDEST_ZIP && !(AC_SINCE(14) && ((Map *)o)->strict))
        return pull_wide_map((Map *)o, depth);
    if (type == &PyZip_Type && (size_t)((Zip *)o)->count - 1 < WIDEST_ZIP && !((Zip *)o)->strict)
        return pull_zip((Zip *)o, depth);
    if (type == &PyEnum_Type && ((Enumerate *)o)->index < PY_SSIZE_T_MAX / 2)
        return pull_enumerate((Enumerate *)o, depth);
    Cursor *cursor = (Cursor *)o;
    if (is_reversal(o) && (size_t)cursor->index < (size_t)AC_SIZE(cursor->sequence))
        return ac_get_index(cursor->sequence, cursor->index--);
    return type->tp_iternext(o);
}

AC_INLINE int is_adapter(PyObject *o) {
    PyTypeObject *type = Py_TYPE(o);
    return type == &PyMap_Type || type == &PyZip_Type || type == &PyEnum_Type || is_reversal(o);
}

/* ---- By position ---- */

AC_INLINE int is_view(PyObject *o) {
    PyTypeObject *type = Py_TYPE(o);
    return type == &PyDictItems_Type || type == &PyDictValues_Type || type == &PyDictKeys_Type;
}

/* Above the index of the next entry: for a set its size, and for a dict its size and how many entries remain. */
static Py_ssize_t first_position(PyObject *o, Py_ssize_t *size) {
    PyTypeObject *type = Py_TYPE(o);
    if (PyAnySet_CheckExact(o))
        return ((PySetObject *)o)->mask >> 30 ? AC_PLAIN_ITERATOR : (*size = PySet_GET_SIZE(o)) << 32;
    if (type == &PyRange_Type) {
        AcRange *range = (AcRange *)o;
        return ac_is_small_range(range) ? (*size = ac_compact_value(range->length), 0) : AC_PLAIN_ITERATOR;
    }
    PyObject *dict = is_view(o) ? ((View *)o)->dict : type->tp_iter == PyDict_Type.tp_iter ? o : NULL;
    if (dict && PyDict_Check(dict) && ac_keys(dict)->log2_size <= SIZE_BITS) {
        *size = PyDict_GET_SIZE(dict);
        return (*size << SIZE_BITS | *size) << (63 - 2 * SIZE_BITS);
    }
    if (PyTuple_Check(o) && type->tp_iter == PyTuple_Type.tp_iter) return *size = AC_SIZE(o), 0;
    return is_adapter(o) ? AC_KNOWN_ITERATOR : AC_PLAIN_ITERATOR;
}

AC_INLINE PyObject *next_member(PySetObject *set, Py_ssize_t *position) {
    if (ac_unlikely(*position >> 32 != set->used))
        return PyErr_Format(PyExc_RuntimeError, "Set changed size during iteration");
    for (Py_ssize_t index = (uint32_t)*position; index <= set->mask; index++) {
        setentry *entry = set->table + index;
        if (!entry->key || entry->hash == -1) continue; /* unused, or deleted */
        *position = set->used << 32 | (index + 1);
        return Py_NewRef(entry->key);
    }
    return NULL;
}

AC_INLINE PyObject *next_of_dict(PyObject *source, Py_ssize_t *position) {
    enum { INDEX_BITS = 63 - 2 * SIZE_BITS, INDEX_MASK = (1 << INDEX_BITS) - 1 };
    Py_ssize_t sizes = *position >> INDEX_BITS;
    AcDictLoop loop = {*position & INDEX_MASK, sizes >> SIZE_BITS, sizes & SIZE_MASK};
    AcEntry entry = ac_dicts_next(PyDict_Check(source) ? source : ((View *)source)->dict, &loop);
    if (!entry.key) return NULL;
    if (ac_unlikely(loop.position > INDEX_MASK)) /* only if millions of keys came and went in one trip */
        return PyErr_Format(PyExc_RuntimeError, "dictionary keys changed during iteration");
    *position = (loop.size << SIZE_BITS | loop.remaining) << INDEX_BITS | loop.position;
    if (Py_IS_TYPE(source, &PyDictItems_Type))
        return ac_tuple(2, (PyObject *[]){Py_NewRef(entry.key), Py_NewRef(entry.value)});
    return Py_NewRef(Py_IS_TYPE(source, &PyDictValues_Type) ? entry.value : entry.key);
}

AC_INLINE PyObject *next_item(PyObject *source, Py_ssize_t *position) {
    if (*position < 0) {
        PyObject *item = pull_adapter(source, 0);
        if (!item && PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_StopIteration)) PyErr_Clear();
        return item;
    }
    if (PyAnySet_CheckExact(source)) return next_member((PySetObject *)source, position);
    if (Py_IS_TYPE(source, &PyRange_Type)) {
        AcRange *range = (AcRange *)source;
        if (*position >= ac_compact_value(range->length)) return NULL;
        return ac_box_int(ac_compact_value(range->start) + (*position)++ * ac_compact_value(range->step));
    }
    if (!PyTuple_Check(source)) return next_of_dict(source, position);
    return *position < AC_SIZE(source) ? Py_NewRef(AC_TUPLE_ITEMS(source)[(*position)++]) : NULL;
}

/* ---- Entry points ---- */

PyObject *ac_walk_iterate(PyObject *o, Py_ssize_t *position) {
    Py_ssize_t size;
    *position = first_position(o, &size);
    return *position == AC_PLAIN_ITERATOR ? PyObject_GetIter(o) : Py_NewRef(o);
}

AcStep ac_walk_next(PyObject *source, Py_ssize_t position) {
    PyObject *item = next_item(source, &position);
    return (AcStep){item, position};
}

PyObject *ac_walk_list(PyObject *o) {
    enum { USUAL_SIZE = 8 };
    Py_ssize_t size = USUAL_SIZE, position = first_position(o, &size);
    /* list() asks for the length, which a subclass may define. */
    if (position == AC_PLAIN_ITERATOR || Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE) return AC_DECLINED;
    PyObject *list = ac_new_list((size + 1) & ~1), *item;
    if (list) position = first_position(o, &size); /* a collection may have run */
    if (list && position == AC_PLAIN_ITERATOR) return ac_release(list), AC_DECLINED;
    while (list && (item = next_item(o, &position))) {
        if (ac_list_append(list, item) < 0) Py_CLEAR(list);
        Py_DECREF(item);
    }
    if (list && PyErr_Occurred()) Py_CLEAR(list);
    return list;
}

PyObject *ac_walk_dict(PyObject *source) {
    Zip *zip = (Zip *)source;
    if (PyDict_CheckExact(source)) return PyDict_Copy(source);
    if (!Py_IS_TYPE(source, &PyZip_Type) || zip->count != 2 || zip->strict)
        return PyObject_CallOneArg((PyObject *)&PyDict_Type, source);
    PyObject *dict = PyDict_New(), *key, *value = Py_None;
    while (dict && value && (key = pull(AC_TUPLE_ITEMS(zip->iterators)[0], 0))) {
        value = pull(AC_TUPLE_ITEMS(zip->iterators)[1], 0);
        if (value && ac_lookup_store(dict, key, value) < 0) Py_CLEAR(dict);
        ac_release(key);
        ac_release_optional(value);
    }
    if (dict && PyErr_Occurred()) {
        if (PyErr_ExceptionMatches(PyExc_StopIteration)) PyErr_Clear();
        else Py_CLEAR(dict);
    }
    return dict;
}

__attribute__((constructor)) static void install_walk(void) {
    AC_INSTALL(walk_iterate);
    AC_INSTALL(walk_next);
    AC_INSTALL(walk_list);
}
