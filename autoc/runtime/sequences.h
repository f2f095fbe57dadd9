/* Builtin containers and strings, where the Cython language has a C integer or a C string for an operand. */
#ifndef AC_SEQUENCES_H
#define AC_SEQUENCES_H

/* A slice's bound as an offset. */
AC_INLINE Py_ssize_t ac_clip(Py_ssize_t bound, Py_ssize_t size) {
    return bound < 0 ? Py_MAX(bound + size, 0) : Py_MIN(bound, size);
}

AC_INLINE Py_ssize_t ac_from_end(const char *string, Py_ssize_t bound) {
    return ac_unlikely(bound < 0) ? ac_clip(bound, (Py_ssize_t)strlen(string)) : bound;
}

AC_INLINE Py_UCS4 ac_character_at(PyObject *str, Py_ssize_t offset) {
    return ac_likely(ac_is_ascii(str)) ? AC_ASCII(str)[offset] : PyUnicode_READ_CHAR(str, offset);
}

/* Needs no GIL. A short string is not worth a call. */
AC_INLINE int ac_has_character(PyObject *str, Py_UCS4 wanted) {
    if (ac_is_ascii(str) && AC_SIZE(str) <= 8) {
        for (Py_ssize_t i = 0; i < AC_SIZE(str); i++)
            if (AC_ASCII(str)[i] == wanted) return 1;
        return 0;
    }
    if (PyUnicode_KIND(str) == PyUnicode_1BYTE_KIND)
        return wanted < 256 && memchr(PyUnicode_DATA(str), (int)wanted, AC_SIZE(str));
    return PyUnicode_FindChar(str, wanted, 0, AC_SIZE(str), 1) >= 0;
}

/* ord(), which in the Cython language raises ValueError for a string of another length. */
static inline Py_ssize_t ac_ordinal(PyObject *o) {
    if (PyUnicode_Check(o) && AC_SIZE(o) == 1) return ac_character_at(o, 0);
    if (!PyUnicode_Check(o)) return ac_builtins_ord(o);
    ac_convert_ucs4(o);
    return -1;
}

#if PY_VERSION_HEX < 0x030C0000
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
AC_INLINE wchar_t *ac_wide_chars(PyObject *o) { return PyUnicode_AsUnicode(o); }
#pragma GCC diagnostic pop
#endif

static inline PyObject *ac_get_huge_index(PyObject *o, uint64_t index) {
    PyObject *key = ac_convert_box_unsigned(index), *item = key ? PyObject_GetItem(o, key) : NULL;
    Py_XDECREF(key);
    return item;
}

static inline int ac_set_huge_index(PyObject *o, uint64_t index, PyObject *value) {
    PyObject *key = ac_convert_box_unsigned(index);
    int status = key ? PyObject_SetItem(o, key, value) : -1;
    Py_XDECREF(key);
    return status;
}

AC_INLINE PyObject *ac_get_unsigned_index(PyObject *o, uint64_t index) {
    return ac_likely(index <= INT64_MAX) ? ac_get_index(o, (int64_t)index) : ac_get_huge_index(o, index);
}

AC_INLINE int ac_set_unsigned_index(PyObject *o, uint64_t index, PyObject *value) {
    return ac_likely(index <= INT64_MAX) ? ac_set_index(o, (int64_t)index, value) : ac_set_huge_index(o, index, value);
}

/* list.pop(index) */
static inline PyObject *ac_pop_at(PyObject *list, Py_ssize_t index) {
    if (index == -1 || (index && index == AC_SIZE(list) - 1)) return ac_list_pop(list);
    PyObject *key = ac_box_int(index), *item = key ? ac_lists_pop(list, key) : NULL;
    ac_release_optional(key);
    return item;
}

/* list.insert(index, item) */
AC_INLINE int ac_insert_at(PyObject *list, Py_ssize_t index, PyObject *item) {
    return index >= AC_SIZE(list) ? ac_list_append(list, item) : PyList_Insert(list, index, item);
}

/* dict.pop; `fallback` may be NULL. */
static inline PyObject *ac_pop_key(PyObject *dict, PyObject *key, PyObject *fallback) {
#if PY_VERSION_HEX < 0x030D0000
    return _PyDict_Pop(dict, key, fallback);
#else
    PyObject *value;
    if (PyDict_Pop(dict, key, &value)) return value;
    return fallback ? Py_NewRef(fallback) : PyObject_CallMethod(dict, "pop", "(O)", key); /* for its KeyError */
#endif
}

/* set.remove, which looks for a set as if it were frozen. */
static inline int ac_remove(PyObject *set, PyObject *key) {
    int found = PySet_Check(key) ? 0 : PySet_Discard(set, key);
    return found ? Py_MIN(found, 0) : ac_status_of(PyObject_CallMethod(set, "remove", "(O)", key));
}

/* bytearray.append(byte) */
AC_INLINE int ac_append_byte(PyObject *bytearray, int64_t byte) {
    /* Any value out of range gives the same error. */
    return ac_lists_append_byte(bytearray, (PyObject *)(ac_convert_zero + ((uint64_t)byte > 255 ? -1 : byte)));
}

/* Steals `o` into a slot, and gives it back borrowed; NULL stays NULL. */
AC_INLINE PyObject *ac_keep(AcSlot *slot, PyObject *o) {
    ac_set(slot, o);
    return o;
}

#endif
