/* Containers as the language's syntax uses them: subscripts, unpacking, loops and displays. */
#ifndef AC_ITEM_H
#define AC_ITEM_H

AC_API PyObject *ac_item_get(PyObject *o, PyObject *key);
AC_API PyObject *ac_item_get_quietly(PyObject *o, PyObject *key); /* it need not raise the KeyError */
AC_API int ac_item_set(PyObject *o, PyObject *key, PyObject *value);
AC_API int ac_item_delete(PyObject *o, PyObject *key);
AC_API PyObject *ac_item_get_index(PyObject *o, int64_t index);
AC_API int ac_item_set_index(PyObject *o, int64_t index, PyObject *value);
AC_API PyObject *ac_item_slice(PyObject *o, PyObject *start, PyObject *stop); /* a bound left out is NULL */
AC_API PyObject *ac_item_slice_index(PyObject *o, int64_t start, int64_t stop); /* both bounds were written */
AC_API Py_ssize_t ac_item_length(PyObject *o);

/* Fill `out` with owned references; with none on error. The starred list is out[before]. */
AC_API int ac_item_unpack(PyObject *o, int count, PyObject **out);
AC_API int ac_item_unpack_star(PyObject *o, int before, int after, PyObject **out);

/* A loop's source: an exact list, tuple, str or bytes itself, at position 0; else its iterator, at position -1.
 * See walk.h for more. */
AC_API PyObject *ac_item_iterate(PyObject *o, Py_ssize_t *position);
/* NULL when exhausted or failed: PyErr_Occurred tells which. */
typedef struct { PyObject *item; Py_ssize_t position; } AcStep; /* returned in two registers */
AC_API AcStep ac_item_next(PyObject *source, Py_ssize_t position);
/* NULL, after clearing the StopIteration with which a tp_iternext may have ended. */
AC_API PyObject *ac_item_end(void);

/* Steals the items, also on error. */
AC_API PyObject *ac_item_list(Py_ssize_t count, PyObject *const *items);
AC_API PyObject *ac_item_set_of(Py_ssize_t count, PyObject *const *items);
AC_API PyObject *ac_item_dict(Py_ssize_t pairs, PyObject *const *items); /* key, value, key, value... */
/* A display whose keys are a tuple of distinct strs, laid out like *model, a zeroed static. Steals the values. */
AC_API PyObject *ac_item_record(PyObject **model, PyObject *keys, PyObject *const *values);

AC_API int ac_item_append(PyObject *list, PyObject *item);     /* steals the item, also on error */
AC_API int ac_item_extend(PyObject *list, PyObject *iterable); /* [*iterable] */
AC_API int ac_item_update(PyObject *dict, PyObject *mapping); /* {**mapping} */
AC_API PyObject *ac_item_copy_dict(PyObject *dict);           /* of an exact one */
AC_API int ac_item_merge_keywords(PyObject *dict, PyObject *mapping, PyObject *callable); /* callable(**mapping) */

/* The TypeError for `*o` or `**o`, in a call of `callable` or, if that is NULL, in a display. */
AC_COLD static inline void ac_raise_bad_star(PyObject *callable, const char *stars, const char *wanted, PyObject *o) {
    PyErr_Clear();
    if (!callable || !AC_STAR_NAMES_CALLABLE) {
        PyErr_Format(PyExc_TypeError, "Value after %s must be %s, not %.200s", stars, wanted, Py_TYPE(o)->tp_name);
        return;
    }
    PyObject *name = _PyObject_FunctionStr(callable);
    if (!name) return;
    PyErr_Format(PyExc_TypeError, "%U argument after %s must be %s, not %.200s", name, stars, wanted,
                 Py_TYPE(o)->tp_name);
    Py_DECREF(name);
}

AC_INLINE int ac_never_iterable(PyObject *o) { return !Py_TYPE(o)->tp_iter && !PySequence_Check(o); }

/* Where an exact list keeps o[index]; NULL for other types and when out of range. */
AC_INLINE PyObject **ac_list_slot(PyObject *o, int64_t index) {
    if (ac_unlikely(!PyList_CheckExact(o))) return NULL;
    if (__builtin_constant_p(index) && index < 0) index += AC_SIZE(o);
    if (ac_unlikely((uint64_t)index >= (uint64_t)AC_SIZE(o))) return NULL;
    PyObject **slot = AC_LIST_ITEMS(o) + index;
    if (!slot) __builtin_unreachable();
    return slot;
}

/* Stores a new reference to `value` over a reference that is not NULL. */
AC_INLINE void ac_replace(PyObject **slot, PyObject *value) {
    PyObject *old = *slot;
    *slot = Py_NewRef(value);
    ac_release(old);
}

/* Borrowed: o[index] of an exact ASCII str, for an index that is in range and not negative; else NULL. */
AC_INLINE PyObject *ac_character_of(PyObject *o, int64_t index) {
    if (ac_unlikely(!PyUnicode_CheckExact(o) || !ac_is_ascii(o) || (uint64_t)index >= (uint64_t)AC_SIZE(o)))
        return NULL;
    PyObject *character = ac_convert_latin1[AC_ASCII(o)[index]];
    if (!character) __builtin_unreachable();
    return character;
}

AC_INLINE PyObject *ac_get_index(PyObject *o, int64_t index) {
    PyObject **slot = ac_list_slot(o, index);
    PyObject *item = ac_likely(slot != NULL) ? *slot : ac_character_of(o, index);
    return ac_likely(item != NULL) ? Py_NewRef(item) : ac_item_get_index(o, index);
}

/* The same with a short cut for a tuple, and none for a str. */
AC_INLINE PyObject *ac_get_array_index(PyObject *o, int64_t index) {
    PyObject **slot = ac_list_slot(o, index);
    if (ac_likely(slot != NULL)) return Py_NewRef(*slot);
    if (PyTuple_CheckExact(o) && (uint64_t)index < (uint64_t)AC_SIZE(o)) return Py_NewRef(AC_TUPLE_ITEMS(o)[index]);
    return ac_item_get_index(o, index);
}

AC_INLINE int ac_set_index(PyObject *o, int64_t index, PyObject *value) {
    PyObject **slot = ac_list_slot(o, index);
    if (ac_unlikely(!slot)) return ac_item_set_index(o, index, value);
    ac_replace(slot, value);
    return 0;
}

/* o[index] = a raw number, written into the old box if only the list holds that. */
AC_API int ac_item_set_index_int(PyObject *o, int64_t index, int64_t value);
AC_API int ac_item_set_index_float(PyObject *o, int64_t index, double value);

AC_INLINE int ac_overwrite_float(PyObject *box, double value) {
    if (!PyFloat_CheckExact(box) || Py_REFCNT(box) != 1) return 0;
    ((PyFloatObject *)box)->ob_fval = value;
    return 1;
}

/* Only from one digit to one digit, and never to a value that has a shared box. */
AC_INLINE int ac_overwrite_int(PyObject *box, int64_t value) {
    if (value <= AC_SMALL_MAX || value > (int64_t)PyLong_MASK || Py_REFCNT(box) != 1 || !PyLong_CheckExact(box))
        return 0;
    ac_set_digit_count(box, 1, 0);
    ac_digits(box)[0] = (digit)value;
    return 1;
}

AC_INLINE int ac_set_index_int(PyObject *o, int64_t index, int64_t value) {
    PyObject **slot = ac_list_slot(o, index);
    if (ac_unlikely(!slot) || !ac_is_small(value)) return ac_item_set_index_int(o, index, value);
    ac_replace(slot, (PyObject *)(ac_convert_zero + value));
    return 0;
}

AC_INLINE int ac_set_index_float(PyObject *o, int64_t index, double value) {
    PyObject **slot = ac_list_slot(o, index);
    return slot && ac_overwrite_float(*slot, value) ? 0 : ac_item_set_index_float(o, index, value);
}

AC_INLINE Py_ssize_t ac_length(PyObject *o) {
    /* A str keeps its length where the others keep their size. */
    if (ac_likely(PyList_CheckExact(o) || PyUnicode_CheckExact(o) || PyTuple_CheckExact(o))) {
        if (AC_SIZE(o) < 0) __builtin_unreachable();
        return AC_SIZE(o);
    }
    return ac_item_length(o);
}

/* Up to three items come by way of a copy, so that the caller's can stay in registers. */
AC_INLINE int ac_unpack_slowly(PyObject *o, int count, PyObject **out) {
    PyObject *few[3];
    if (count > 3) return ac_item_unpack(o, count, out);
    if (ac_item_unpack(o, count, few) < 0) return -1;
    if (count > 0) out[0] = few[0];
    if (count > 1) out[1] = few[1];
    if (count > 2) out[2] = few[2];
    return 0;
}

AC_INLINE int ac_unpack(PyObject *o, int count, PyObject **out) {
    PyObject **items = AC_TUPLE_ITEMS(o);
    if (!(PyTuple_CheckExact(o) || (ac_likely(PyList_CheckExact(o)) && (items = AC_LIST_ITEMS(o)))) ||
        ac_unlikely(AC_SIZE(o) != count))
        return ac_unpack_slowly(o, count, out);
    /* Thrifty code has no loops unrolled. */
    if (count > 0) Py_INCREF(out[0] = items[0]);
    if (count > 1) Py_INCREF(out[1] = items[1]);
    if (count > 2) Py_INCREF(out[2] = items[2]);
    for (int i = 3; i < count; i++) Py_INCREF(out[i] = items[i]);
    return 0;
}

AC_INLINE PyObject *ac_any_next(PyObject *source, Py_ssize_t *position) {
    AcStep step = ac_item_next(source, *position);
    *position = step.position;
    return step.item;
}

AC_INLINE PyObject *ac_next(PyObject *source, Py_ssize_t *position) {
    if (ac_likely(PyList_CheckExact(source)))
        return ac_likely(*position < AC_SIZE(source)) ? Py_NewRef(AC_LIST_ITEMS(source)[(*position)++]) : NULL;
    if (PyTuple_CheckExact(source))
        return *position < AC_SIZE(source) ? Py_NewRef(AC_TUPLE_ITEMS(source)[(*position)++]) : NULL;
    if (*position != -1) return ac_any_next(source, position);
    PyObject *item = Py_TYPE(source)->tp_iternext(source);
    return ac_likely(item != NULL) ? item : ac_item_end();
}

/* The same where a tuple is expected, and where a str is. */
AC_INLINE PyObject *ac_next_of_tuple(PyObject *source, Py_ssize_t *position) {
    if (ac_unlikely(!PyTuple_CheckExact(source))) return ac_any_next(source, position);
    return ac_likely(*position < AC_SIZE(source)) ? Py_NewRef(AC_TUPLE_ITEMS(source)[(*position)++]) : NULL;
}

AC_INLINE PyObject *ac_next_of_str(PyObject *source, Py_ssize_t *position) {
    PyObject *character = ac_character_of(source, *position);
    return ac_likely(character != NULL) ? (++*position, Py_NewRef(character)) : ac_next(source, position);
}

AC_INLINE PyObject *ac_tuple(Py_ssize_t count, PyObject *const *items) { return ac_convert_tuple(count, items); }
/* The same for borrowed items, which must stay where they are if a collection runs. */
AC_INLINE PyObject *ac_tuple_of(Py_ssize_t count, PyObject *const *items) {
    for (Py_ssize_t i = 0; i < count; i++) Py_INCREF(items[i]);
    return ac_tuple(count, items);
}

AC_INLINE PyObject *ac_list(Py_ssize_t count, PyObject *const *items) { return ac_item_list(count, items); }

/* list(tuple), with the capacity that CPython gives it. */
static inline PyObject *ac_list_of_tuple(PyObject *tuple) {
    PyObject *list = ac_new_list((AC_SIZE(tuple) + 1) & ~(Py_ssize_t)1);
    if (!list) return NULL;
    for (Py_ssize_t i = 0; i < AC_SIZE(tuple); i++) AC_LIST_ITEMS(list)[i] = Py_NewRef(AC_TUPLE_ITEMS(tuple)[i]);
    AC_SIZE(list) = AC_SIZE(tuple);
    return list;
}

AC_INLINE int ac_list_append(PyObject *list, PyObject *item) {
    Py_ssize_t size = AC_SIZE(list);
    if (ac_unlikely(size >= ((PyListObject *)list)->allocated)) return ac_convert_append(list, item);
    AC_LIST_ITEMS(list)[size] = Py_NewRef(item);
    AC_SIZE(list) = size + 1;
    return 0;
}

AC_INLINE int ac_append_owned(PyObject *list, PyObject *item) {
    Py_ssize_t size = AC_SIZE(list);
    if (ac_unlikely(size >= ((PyListObject *)list)->allocated)) return ac_item_append(list, item);
    AC_LIST_ITEMS(list)[size] = item;
    AC_SIZE(list) = size + 1;
    return 0;
}

#endif
