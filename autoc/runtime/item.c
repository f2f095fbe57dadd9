/* Subscripts, unpacking, loops and displays. Only successes are handled here: an index out of range or a missing key
 * goes to CPython, which raises. */
#include "autoc.h"
#include "autoc_effort.h"

/* ---- Subscripts ---- */

/* Turns a Python index into an offset; false when out of range. */
AC_INLINE int locate(PyObject *sequence, int64_t *index) {
    int64_t offset = *index < 0 ? *index + AC_SIZE(sequence) : *index;
    if ((uint64_t)offset >= (uint64_t)AC_SIZE(sequence)) return 0;
    *index = offset;
    return 1;
}

AC_INLINE PyObject *byte_at(const char *bytes, Py_ssize_t index) {
    return Py_NewRef(ac_convert_zero + (unsigned char)bytes[index]);
}

AC_INLINE PyObject *character_at(PyObject *str, Py_ssize_t index) {
    return ac_convert_character(PyUnicode_READ_CHAR(str, index));
}

/* NULL, with nothing raised, unless `o` is a builtin sequence that has this index. */
AC_INLINE PyObject *sequence_item(PyObject *o, int64_t index) {
    if (PyList_CheckExact(o)) return locate(o, &index) ? Py_NewRef(AC_LIST_ITEMS(o)[index]) : NULL;
    if (PyTuple_CheckExact(o)) return locate(o, &index) ? Py_NewRef(AC_TUPLE_ITEMS(o)[index]) : NULL;
    if (PyUnicode_CheckExact(o)) {
        if (!PyUnicode_IS_COMPACT(o) || PyUnicode_KIND(o) != PyUnicode_1BYTE_KIND) return NULL;
        return locate(o, &index) ? Py_NewRef(ac_convert_latin1[PyUnicode_1BYTE_DATA(o)[index]]) : NULL;
    }
    if (PyBytes_CheckExact(o)) return locate(o, &index) ? byte_at(PyBytes_AS_STRING(o), index) : NULL;
    if (PyByteArray_CheckExact(o)) return locate(o, &index) ? byte_at(PyByteArray_AS_STRING(o), index) : NULL;
    return NULL;
}

enum { READS = 1, WRITES = 2 };

/* Which of __getitem__ and __setitem__ a subclass of dict inherits. Counter has both, and OrderedDict the first. */
static int inherited_subscripts(PyTypeObject *type) {
    static struct { uint32_t type_key; int answer; } known[16];
    static PyObject *get_name, *set_name;
    uint32_t key = ac_type_key(type);
    if (ac_likely(known[key % 16].type_key == key)) return known[key % 16].answer;
    if (!ac_interned(&get_name, "__getitem__") || !ac_interned(&set_name, "__setitem__")) {
        PyErr_Clear();
        return 0;
    }
    int answer = READS * (_PyType_Lookup(type, get_name) == _PyType_Lookup(&PyDict_Type, get_name)) |
                 WRITES * (_PyType_Lookup(type, set_name) == _PyType_Lookup(&PyDict_Type, set_name));
    if ((key = ac_cacheable_key(type))) {
        known[key % 16].type_key = key;
        known[key % 16].answer = answer;
    }
    return answer;
}

AC_INLINE int is_plain_dict(PyObject *o, int use) {
    return PyDict_CheckExact(o) || (PyDict_Check(o) && inherited_subscripts(Py_TYPE(o)) & use);
}

/* o[::-1] of a short str or list, or AC_DECLINED. */
AC_INLINE PyObject *reversed_copy(PyObject *o, PySliceObject *slice) {
    int is_text = PyUnicode_CheckExact(o) && ac_is_ascii(o);
    if (slice->start != Py_None || slice->stop != Py_None || slice->step != (PyObject *)(ac_convert_zero - 1) ||
        !(is_text || PyList_CheckExact(o)) || AC_SIZE(o) < 2 || AC_SIZE(o) > AC_POOLED_LENGTH)
        return AC_DECLINED;
    PyObject *copy = is_text ? ac_convert_new_ascii(AC_SIZE(o)) : ac_item_slice(o, NULL, NULL);
    if (copy && !is_text) PyList_Reverse(copy);
    for (Py_ssize_t i = 0; copy && is_text && i < AC_SIZE(o); i++) AC_ASCII(copy)[i] = AC_ASCII(o)[AC_SIZE(o) - 1 - i];
    return copy;
}

AC_NOINLINE static PyObject *get_specially(PyObject *o, PyObject *key) {
    PyObject *value = AC_DECLINED;
    if (is_plain_dict(o, READS)) {
        AcFound entry = ac_lookup_dict(o, key);
        if (entry.value) return Py_NewRef(entry.value);
        if (!entry.found && !PyDict_CheckExact(o) && AC_HOOK(callables_missing))
            value = AC_HOOK(callables_missing)(o, key);
    } else if (PySlice_Check(key)) {
        value = reversed_copy(o, (PySliceObject *)key);
    }
    return value != AC_DECLINED ? value : PyObject_GetItem(o, key);
}

AC_INLINE PyObject *get_by_key(PyObject *o, PyObject *key) {
    PyMappingMethods *own = Py_TYPE(o)->tp_as_mapping;
    int is_direct = own && own->mp_subscript && !PyDict_Check(o) && !PySlice_Check(key);
    return is_direct ? own->mp_subscript(o, key) : get_specially(o, key);
}

AC_NOINLINE static int set_specially(PyObject *o, PyObject *key, PyObject *value) {
    return is_plain_dict(o, WRITES) ? ac_lookup_store(o, key, value) : PyObject_SetItem(o, key, value);
}

AC_INLINE int set_by_key(PyObject *o, PyObject *key, PyObject *value) {
    PyMappingMethods *own = Py_TYPE(o)->tp_as_mapping;
    int is_direct = own && own->mp_ass_subscript && !PyDict_Check(o);
    return is_direct ? own->mp_ass_subscript(o, key, value) : set_specially(o, key, value);
}

PyObject *ac_item_get(PyObject *o, PyObject *key) {
    if (PyDict_CheckExact(o)) return ac_lookup_item(o, key);
    if (!PyLong_CheckExact(key) || !ac_is_compact(key)) return get_by_key(o, key);
    PyObject **slot = ac_list_slot(o, ac_compact_value(key));
    if (slot) return Py_NewRef(*slot);
    int is_builtin = PyTuple_CheckExact(o) || (PyUnicode_CheckExact(o) && ac_is_ascii(o)) || PyList_CheckExact(o) ||
                     PyBytes_CheckExact(o) || PyByteArray_CheckExact(o);
    return is_builtin ? ac_item_get_index(o, ac_compact_value(key)) : get_by_key(o, key);
}

PyObject *ac_item_get_quietly(PyObject *o, PyObject *key) {
    AcFound entry = PyDict_CheckExact(o) ? ac_lookup_dict(o, key) : (AcFound){NULL, AC_UNSURE};
    return entry.found == AC_UNSURE ? ac_item_get(o, key) : Py_XNewRef(entry.value);
}

AC_NOINLINE static PyObject *get_by_boxed_index(PyObject *o, int64_t index) {
    PyObject *value = is_plain_dict(o, READS) ? ac_lookup_number(o, index).value
                      : ac_is_known_deque(o)  ? ac_deque_end(o, index)
                                              : NULL;
    if (value) return Py_NewRef(value);
    PyObject *key = ac_box_int(index);
    if (!key) return NULL;
    PyObject *item = get_by_key(o, key);
    ac_release(key);
    return item;
}

/* An array, a deque, a range or a memoryview: a sequence in C, which takes an index without a box. A subclass might
 * have replaced only the slot that takes one with a box. */
#define is_c_sequence(o) \
    ((Py_TYPE(o)->tp_flags & (Py_TPFLAGS_SEQUENCE | Py_TPFLAGS_IMMUTABLETYPE)) == \
     (Py_TPFLAGS_SEQUENCE | Py_TPFLAGS_IMMUTABLETYPE) && Py_TYPE(o)->tp_as_sequence && \
     Py_TYPE(o)->tp_base == &PyBaseObject_Type)

AC_NOINLINE PyObject *ac_item_get_index(PyObject *o, int64_t index) {
    if (PyDict_Check(o)) return get_by_boxed_index(o, index);
    PyObject *item = sequence_item(o, index);
    if (item) return item;
    if (index >= 0 && is_c_sequence(o) && Py_TYPE(o)->tp_as_sequence->sq_item)
        return Py_TYPE(o)->tp_as_sequence->sq_item(o, index);
    if (PyList_Check(o) && Py_TYPE(o)->tp_as_mapping->mp_subscript == PyList_Type.tp_as_mapping->mp_subscript &&
        locate(o, &index))
        return Py_NewRef(AC_LIST_ITEMS(o)[index]);
    int is_instance = Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE && !ac_is_known_deque(o);
    return is_instance && ac_is_small(index) ? get_by_key(o, (PyObject *)(ac_convert_zero + index))
                                             : get_by_boxed_index(o, index);
}

/* False unless `o` is a builtin sequence that takes this store. */
AC_INLINE int store_in_sequence(PyObject *o, int64_t index, PyObject *value) {
    if (PyList_CheckExact(o) && locate(o, &index)) {
        ac_replace(AC_LIST_ITEMS(o) + index, value);
        return 1;
    }
    if (!PyByteArray_CheckExact(o) || !(PyLong_CheckExact(value) || PyBool_Check(value)) || !ac_is_compact(value) ||
        (uint64_t)ac_compact_value(value) > 255 || !locate(o, &index))
        return 0;
    PyByteArray_AS_STRING(o)[index] = (char)ac_compact_value(value);
    return 1;
}

int ac_item_set(PyObject *o, PyObject *key, PyObject *value) {
    if (PyDict_CheckExact(o)) return ac_lookup_store(o, key, value);
    if (PyLong_CheckExact(key) && ac_is_compact(key) && store_in_sequence(o, ac_compact_value(key), value)) return 0;
    return set_by_key(o, key, value);
}

AC_NOINLINE static int set_at_index(PyObject *o, int64_t index, PyObject *value) {
    if (store_in_sequence(o, index, value)) return 0;
    PyObject *key = ac_box_int(index);
    if (!key) return -1;
    int status = set_by_key(o, key, value);
    ac_release(key);
    return status;
}

int ac_item_set_index(PyObject *o, int64_t index, PyObject *value) {
    if (index >= 0 && is_c_sequence(o) && Py_TYPE(o)->tp_as_sequence->sq_ass_item)
        return Py_TYPE(o)->tp_as_sequence->sq_ass_item(o, index, value);
    int is_instance = Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE;
    return is_instance && ac_is_small(index) ? set_by_key(o, (PyObject *)(ac_convert_zero + index), value)
                                             : set_at_index(o, index, value);
}

AC_FULL_INLINE int set_index_to_box(PyObject *o, int64_t index, PyObject *box) {
    if (!box) return -1;
    int status = ac_set_index(o, index, box);
    ac_release(box);
    return status;
}

int ac_item_set_index_int(PyObject *o, int64_t index, int64_t value) {
    PyObject **slot = ac_list_slot(o, index);
    return slot && ac_overwrite_int(*slot, value) ? 0 : set_index_to_box(o, index, ac_box_int(value));
}

int ac_item_set_index_float(PyObject *o, int64_t index, double value) {
    return set_index_to_box(o, index, ac_box_float(value));
}

int ac_item_delete(PyObject *o, PyObject *key) {
    PyObject *value = PyDict_CheckExact(o) ? ac_lookup_remove(o, key).value : NULL;
    return value ? (ac_release(value), 0) : PyObject_DelItem(o, key);
}

Py_ssize_t ac_item_length(PyObject *o) {
    if (PyDict_CheckExact(o)) return PyDict_GET_SIZE(o);
    PySequenceMethods *own = Py_TYPE(o)->tp_as_sequence;
    if (Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE && own && own->sq_length) return own->sq_length(o);
    if (PyAnySet_CheckExact(o)) return PySet_GET_SIZE(o);
    return PyBytes_CheckExact(o) || PyByteArray_CheckExact(o) || ac_is_known_deque(o) ? AC_SIZE(o) : PyObject_Size(o);
}

/* ---- Slices ---- */

/* The immutable builtin sequences and list. */
AC_INLINE int is_plain_sequence(PyObject *o) {
    return PyList_CheckExact(o) || PyTuple_CheckExact(o) || ac_is_text(o) || PyBytes_CheckExact(o);
}

AC_INLINE Py_ssize_t clip(int64_t bound, Py_ssize_t size) {
    return bound < 0 ? Py_MAX(bound + size, 0) : Py_MIN(bound, size);
}

AC_INLINE PyObject *short_slice(PyObject *list, Py_ssize_t start, Py_ssize_t stop) {
    PyObject *part = ac_new_list(stop - start);
    stop = Py_MIN(stop, AC_SIZE(list)); /* a collection may have run */
    for (Py_ssize_t i = start; part && i < stop; i++)
        AC_LIST_ITEMS(part)[AC_SIZE(part)++] = Py_NewRef(AC_LIST_ITEMS(list)[i]);
    return part;
}

static PyObject *slice_sequence(PyObject *o, int64_t start, int64_t stop) {
    start = clip(start, AC_SIZE(o));
    stop = Py_MAX(start, clip(stop, AC_SIZE(o)));
    if (PyList_CheckExact(o))
        return stop - start > AC_POOLED_LENGTH ? PyList_GetSlice(o, start, stop) : short_slice(o, start, stop);
    if (stop - start == AC_SIZE(o)) return Py_NewRef(o);
    if (PyTuple_CheckExact(o)) return ac_tuple_of(stop - start, AC_TUPLE_ITEMS(o) + start);
    if (PyBytes_CheckExact(o)) return ac_convert_bytes(PyBytes_AS_STRING(o) + start, stop - start);
    return ac_is_ascii(o) ? ac_convert_ascii(AC_ASCII(o) + start, stop - start) : PyUnicode_Substring(o, start, stop);
}

PyObject *ac_item_slice(PyObject *o, PyObject *start, PyObject *stop) {
    int64_t from = 0, to = INT64_MAX;
    if (is_plain_sequence(o) && (!start || start == Py_None || ac_is_int64(start, &from)) &&
        (!stop || stop == Py_None || ac_is_int64(stop, &to)))
        return slice_sequence(o, from, to);
    PyObject *slice = PySlice_New(start, stop, NULL);
    if (!slice) return NULL;
    PyObject *result = PyObject_GetItem(o, slice);
    Py_DECREF(slice);
    return result;
}

PyObject *ac_item_slice_index(PyObject *o, int64_t start, int64_t stop) {
    if (is_plain_sequence(o)) return slice_sequence(o, start, stop);
    PyObject *from = ac_convert_box_int(start), *to = ac_convert_box_int(stop);
    PyObject *result = from && to ? ac_item_slice(o, from, to) : NULL;
    Py_XDECREF(from);
    Py_XDECREF(to);
    return result;
}

/* ---- Loops ---- */

PyObject *ac_item_iterate(PyObject *o, Py_ssize_t *position) {
    if (is_plain_sequence(o)) return *position = 0, Py_NewRef(o);
    *position = AC_PLAIN_ITERATOR;
    return AC_HOOK(walk_iterate) ? AC_HOOK(walk_iterate)(o, position) : PyObject_GetIter(o);
}

AC_NOINLINE PyObject *ac_item_end(void) {
    if (ac_error_is_pending()) ac_swallow(PyExc_StopIteration);
    return NULL;
}

AC_NOINLINE static AcStep next_of_iterator(PyObject *iterator) {
    PyObject *item = Py_TYPE(iterator)->tp_iternext(iterator);
    return (AcStep){ac_likely(item != NULL) ? item : ac_item_end(), AC_PLAIN_ITERATOR};
}

AC_NOINLINE static AcStep next_of_text(PyObject *text, Py_ssize_t index) {
    return (AcStep){character_at(text, index), index + 1};
}

/* It calls only in its last step, and so saves no registers. */
AcStep ac_item_next(PyObject *source, Py_ssize_t index) {
    if (index == AC_PLAIN_ITERATOR) return next_of_iterator(source);
    PyObject *item;
    if (PyBytes_CheckExact(source)) {
        item = index < AC_SIZE(source) ? byte_at(PyBytes_AS_STRING(source), index) : NULL;
    } else if (PyUnicode_CheckExact(source)) {
        if (!(item = Py_XNewRef(ac_character_of(source, index))) && index < AC_SIZE(source))
            return next_of_text(source, index);
    } else if (PyTuple_CheckExact(source) || PyList_CheckExact(source)) {
        item = index < AC_SIZE(source) ? Py_NewRef(PySequence_Fast_ITEMS(source)[index]) : NULL;
    } else {
        return AC_HOOK(walk_next)(source, index);
    }
    return (AcStep){item, index + 1};
}

/* ---- Unpacking ---- */

static void release_all(Py_ssize_t count, PyObject *const *items) {
    while (count--) Py_DECREF(items[count]);
}

static void raise_too_many(PyObject *o, int expected) {
    int sized = AC_UNPACK_TELLS_SIZE && (PyList_CheckExact(o) || PyTuple_CheckExact(o) || PyDict_CheckExact(o));
    if (sized && PyObject_Size(o) > expected)
        PyErr_Format(PyExc_ValueError, "too many values to unpack (expected %d, got %zd)", expected, PyObject_Size(o));
    else
        PyErr_Format(PyExc_ValueError, "too many values to unpack (expected %d)", expected);
}

static void raise_too_few(int before, int after, Py_ssize_t got) {
    if (after < 0) PyErr_Format(PyExc_ValueError, "not enough values to unpack (expected %d, got %zd)", before, got);
    else
        PyErr_Format(PyExc_ValueError, "not enough values to unpack (expected at least %d, got %zd)", before + after,
                     got);
}

/* `after` is -1 when there is no starred target. */
static int unpack_iterable(PyObject *o, int before, int after, PyObject **out) {
    Py_ssize_t position = AC_PLAIN_ITERATOR;
    PyObject *iterator = after < 0 ? ac_item_iterate(o, &position) : PyObject_GetIter(o);
    if (!iterator) {
        if (PyErr_ExceptionMatches(PyExc_TypeError) && ac_never_iterable(o))
            PyErr_Format(PyExc_TypeError, "cannot unpack non-iterable %.200s object", Py_TYPE(o)->tp_name);
        return -1;
    }
    int taken = 0;
    while (taken < before && (out[taken] = ac_any_next(iterator, &position))) taken++;
    PyObject *rest = taken < before ? NULL : after < 0 ? ac_any_next(iterator, &position) : PySequence_List(iterator);
    int status = -1;
    if (PyErr_Occurred()) {
    } else if (taken < before) {
        raise_too_few(before, after, taken);
    } else if (after < 0) {
        if (rest) raise_too_many(o, before);
        else status = 0;
    } else if (AC_SIZE(rest) < after) {
        raise_too_few(before, after, before + AC_SIZE(rest));
    } else {
        AC_SIZE(rest) -= after;
        for (int i = 0; i < after; i++) out[before + 1 + i] = AC_LIST_ITEMS(rest)[AC_SIZE(rest) + i];
        out[before] = Py_NewRef(rest);
        status = 0;
    }
    Py_XDECREF(rest);
    if (status < 0) release_all(taken, out);
    Py_DECREF(iterator);
    return status;
}

int ac_item_unpack(PyObject *o, int count, PyObject **out) {
    int iterates_like_tuple = PyTuple_Check(o) && Py_TYPE(o)->tp_iter == PyTuple_Type.tp_iter; /* named tuples too */
    if (!(iterates_like_tuple || PyList_CheckExact(o)) || AC_SIZE(o) != count)
        return unpack_iterable(o, count, -1, out);
    PyObject **items = PySequence_Fast_ITEMS(o);
    for (int i = 0; i < count; i++) out[i] = Py_NewRef(items[i]);
    return 0;
}

int ac_item_unpack_star(PyObject *o, int before, int after, PyObject **out) {
    if (!(PyTuple_CheckExact(o) || PyList_CheckExact(o)) || AC_SIZE(o) < before + after)
        return unpack_iterable(o, before, after, out);
    Py_ssize_t size = AC_SIZE(o), count = size - before - after;
    PyObject *rest = ac_new_list(count);
    if (!rest) return -1;
    if (ac_unlikely(size != AC_SIZE(o))) /* a collection ran code */
        return ac_release(rest), unpack_iterable(o, before, after, out);
    PyObject **item = PySequence_Fast_ITEMS(o);
    while (before--) *out++ = Py_NewRef(*item++);
    while (count--) AC_LIST_ITEMS(rest)[AC_SIZE(rest)++] = Py_NewRef(*item++);
    *out++ = rest;
    while (after--) *out++ = Py_NewRef(*item++);
    return 0;
}

/* ---- Displays ---- */

PyObject *ac_item_list(Py_ssize_t count, PyObject *const *items) {
    PyObject *list = ac_new_list(count);
    if (ac_unlikely(!list)) return release_all(count, items), NULL;
    for (Py_ssize_t i = 0; i < count; i++) AC_LIST_ITEMS(list)[AC_SIZE(list)++] = items[i];
    return list;
}

PyObject *ac_item_set_of(Py_ssize_t count, PyObject *const *items) {
    PyObject *set = PySet_New(NULL);
    for (Py_ssize_t i = 0; set && i < count; i++)
        if (ac_lookup_add(set, items[i]) < 0) Py_CLEAR(set);
    return set;
}

PyObject *ac_item_dict(Py_ssize_t pairs, PyObject *const *items) {
    PyObject *dict = ac_convert_new_dict();
    for (Py_ssize_t i = 0; dict && i < pairs; i++)
        if (ac_lookup_store(dict, items[2 * i], items[2 * i + 1]) < 0) Py_CLEAR(dict);
    return dict;
}

int ac_item_append(PyObject *list, PyObject *item) {
    int status = ac_convert_append(list, item);
    ac_release(item);
    return status;
}

int ac_item_extend(PyObject *list, PyObject *iterable) {
    if (ac_extend_list(list, iterable) == 0) return 0;
    if (PyErr_ExceptionMatches(PyExc_TypeError) && ac_never_iterable(iterable))
        ac_raise_bad_star(NULL, "*", "an iterable", iterable);
    return -1;
}

/* Whether the pending exception came from asking `o` for keys that it does not have. */
static int failed_as_mapping(PyObject *o) {
    if (!PyErr_ExceptionMatches(PyExc_AttributeError)) return 0;
    if (AC_ANY_ATTRIBUTE_ERROR_MEANS_NO_MAPPING) return 1;
    PyObject *error = ac_take_exception();
    int has_keys = PyObject_HasAttrString(o, "keys");
    ac_give_exception(error);
    return !has_keys;
}

/* Gives an empty dict the hash table of `model`, if that is small and has no gaps, and the entries to fill in. */
static AcEntry *lay_out_like(PyObject *dict, PyObject *model) {
    AcKeys *from = ac_keys(model);
    if (!ac_is_small_table(from) || !from->entries || from->entries != PyDict_GET_SIZE(model) ||
        !ac_is_no_table(ac_keys(dict)))
        return NULL;
    ac_convert_give_table(dict);
    AcKeys *keys = ac_keys(dict);
    if (ac_is_no_table(keys) || !ac_claim_dict(dict, Py_None, Py_None)) return NULL;
    memcpy(keys + 1, from + 1, 1 << AC_LEAST_LOG2_SIZE);
    keys->usable = from->usable;
    ((PyDictObject *)dict)->ma_used = keys->entries = from->entries;
    return ac_small_entries(keys);
}

/* PyDict_Update */
static int update(PyObject *dict, PyObject *mapping) {
    AcEntry *entries = PyDict_CheckExact(mapping) ? lay_out_like(dict, mapping) : NULL;
    if (!entries) return PyDict_Update(dict, mapping);
    for (AcEntry *from = ac_small_entries(ac_keys(mapping)), *end = from + PyDict_GET_SIZE(dict); from < end; from++)
        *entries++ = (AcEntry){Py_NewRef(from->key), Py_NewRef(from->value)};
    if (ac_links(mapping)->next && !ac_links(dict)->next) ac_tracked(dict);
    return 0;
}

PyObject *ac_item_copy_dict(PyObject *dict) {
    if (!ac_is_small_table(ac_keys(dict))) return PyDict_Copy(dict);
    PyObject *copy = ac_convert_new_dict();
    if (copy && update(copy, dict) < 0) Py_CLEAR(copy);
    return copy;
}

AC_COLD static PyObject *new_model(PyObject *keys) {
    PyObject *made = PyDict_New();
    for (Py_ssize_t i = 0; made && i < AC_SIZE(keys); i++)
        if (PyDict_SetItem(made, AC_TUPLE_ITEMS(keys)[i], Py_None) < 0) Py_CLEAR(made);
    return made;
}

PyObject *ac_item_record(PyObject **model, PyObject *keys, PyObject *const *values) {
    PyObject *dict = *model || (*model = new_model(keys)) ? ac_convert_new_dict() : NULL;
    AcEntry *entries = dict ? lay_out_like(dict, *model) : NULL;
    int has_keys = !entries, may_cycle = 0;
    if (has_keys && (!dict || PyDict_Update(dict, *model) < 0))
        return Py_XDECREF(dict), release_all(AC_SIZE(keys), values), NULL;
    if (has_keys) entries = ac_entries(ac_keys(dict));
    for (Py_ssize_t i = 0; i < AC_SIZE(keys); i++) {
        if (has_keys) Py_DECREF(entries[i].value);
        else entries[i].key = Py_NewRef(AC_TUPLE_ITEMS(keys)[i]);
        may_cycle |= !AC_TRACKS_EVERY_DICT && ac_may_cycle(values[i]);
        entries[i].value = values[i];
    }
    return may_cycle && !ac_links(dict)->next ? ac_tracked(dict) : dict;
}

int ac_item_update(PyObject *dict, PyObject *mapping) {
    if (update(dict, mapping) == 0) return 0;
    if (failed_as_mapping(mapping)) PyErr_Format(PyExc_TypeError, AC_NOT_A_MAPPING(mapping));
    return -1;
}

/* Adds the mapping's items in order, up to the first key that `dict` has already: that is left in *repeated. */
static int merge_new_keys(PyObject *dict, PyObject *mapping, PyObject **repeated) {
    int plain = PyDict_Check(mapping) && Py_TYPE(mapping)->tp_iter == PyDict_Type.tp_iter;
    if (plain && !PyDict_GET_SIZE(dict)) return update(dict, mapping);
    PyObject *entries = plain ? PyDict_Items(mapping) : PyMapping_Keys(mapping);
    int status = entries ? 0 : -1;
    for (Py_ssize_t i = 0; status == 0 && i < AC_SIZE(entries); i++) {
        PyObject *entry = AC_LIST_ITEMS(entries)[i], *key = Py_NewRef(plain ? AC_TUPLE_ITEMS(entry)[0] : entry);
        status = PyDict_Contains(dict, key);
        if (status > 0) *repeated = Py_NewRef(key);
        if (status == 0) {
            PyObject *value = plain ? Py_NewRef(AC_TUPLE_ITEMS(entry)[1]) : PyObject_GetItem(mapping, key);
            status = value ? PyDict_SetItem(dict, key, value) : -1;
            Py_XDECREF(value);
        }
        Py_DECREF(key);
    }
    Py_XDECREF(entries);
    return status ? -1 : 0;
}

int ac_item_merge_keywords(PyObject *dict, PyObject *mapping, PyObject *callable) {
    PyObject *repeated = NULL;
    if (merge_new_keys(dict, mapping, &repeated) == 0) return 0;
    if (!repeated) {
        if (!failed_as_mapping(mapping)) return -1;
#ifdef AC_BAD_DOUBLE_STAR
        PyErr_Format(PyExc_TypeError, AC_BAD_DOUBLE_STAR(mapping));
#else
        ac_raise_bad_star(callable, "**", "a mapping", mapping);
#endif
        return -1;
    }
    PyObject *name = _PyObject_FunctionStr(callable);
    if (name) PyErr_Format(PyExc_TypeError, "%U got multiple values for keyword argument '%S'", name, repeated);
    Py_XDECREF(name);
    Py_DECREF(repeated);
    return -1;
}
