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

AC_INLINE Py_UCS4 ac_read_character(int width, const void *data, Py_ssize_t offset) {
    if (__builtin_expect(width == 1, 1)) return ((const Py_UCS1 *)data)[offset];
    AC_KEEP_LOOP; /* from being vectorised with a masked load for each width, which is slow to start */
    return ac_likely(width == 2) ? ((const Py_UCS2 *)data)[offset] : ((const Py_UCS4 *)data)[offset];
}

AC_INLINE Py_UCS4 ac_character_at(PyObject *str, Py_ssize_t offset) {
    if (ac_is_ascii(str)) return AC_ASCII(str)[offset];
    const void *data = ac_likely(((PyASCIIObject *)str)->state.compact) ? (void *)((PyCompactUnicodeObject *)str + 1)
                                                                        : ((PyUnicodeObject *)str)->data.any;
    return ac_read_character(((PyASCIIObject *)str)->state.kind, data, offset);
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
    return index >= AC_SIZE(list) ? ac_list_append(list, item) : ac_insert_before(list, index, item);
}

/* del o[index], where `key` is the index as an object. */
static inline int ac_delete_index(PyObject *o, Py_ssize_t index, PyObject *key) {
    if (!PyList_CheckExact(o)) return ac_item_delete(o, key);
    if (index < 0) index += AC_SIZE(o);
    if ((size_t)index >= (size_t)AC_SIZE(o) || !ac_keeps_capacity(o)) return ac_item_delete(o, key);
    return ac_status_of(ac_take_at(o, index));
}

/* o[start:stop] = items, or its deletion if they are NULL. So is a bound that was left out. */
static inline int ac_set_slice(PyObject *o, PyObject *start, PyObject *stop, PyObject *items) {
    int64_t from = 0, to = INT64_MAX;
    if (PyList_CheckExact(o) && (!items || PyList_CheckExact(items) || PyTuple_CheckExact(items)) &&
        (!start || ac_is_int64(start, &from)) && (!stop || ac_is_int64(stop, &to)))
        return PyList_SetSlice(o, ac_clip(from, AC_SIZE(o)), ac_clip(to, AC_SIZE(o)), items);
    PyObject *slice = PySlice_New(start, stop, NULL);
    int status = !slice ? -1 : items ? PyObject_SetItem(o, slice, items) : PyObject_DelItem(o, slice);
    Py_XDECREF(slice);
    return status;
}

/* Borrowed: a slice of constants, made on first use and kept in *slice. */
AC_INLINE PyObject *ac_constant_slice(PyObject **slice, PyObject *start, PyObject *stop, PyObject *step) {
    return ac_likely(*slice != NULL) ? *slice : (*slice = PySlice_New(start, stop, step));
}

/* bytearray.append(byte), and its slow path. Any value out of range gives the same error. */
AC_INLINE int ac_append_byte_slowly(PyObject *bytearray, int64_t byte) {
    return ac_lists_append_byte(bytearray, (PyObject *)(ac_convert_zero + ((uint64_t)byte > 255 ? -1 : byte)));
}

AC_INLINE int ac_append_byte(PyObject *bytearray, int64_t byte) {
    if (ac_unlikely((uint64_t)byte > 255 || ((PyByteArrayObject *)bytearray)->ob_exports ||
                    !ac_has_room_for_byte(bytearray)))
        return ac_append_byte_slowly(bytearray, byte);
    ac_end_with_byte(bytearray, AC_SIZE(bytearray), (char)byte);
    return 0;
}

/* A decoder for which ASCII stands for itself, such as PyUnicode_DecodeUTF8. A short text is not worth its while. */
static inline PyObject *ac_decode_text(const char *data, Py_ssize_t size, const char *errors,
                                       PyObject *(*decoder)(const char *, Py_ssize_t, const char *)) {
    if ((size_t)size - 1 >= AC_POOLED_LENGTH) return decoder(data, size, errors);
    unsigned char bits = 0;
    for (Py_ssize_t i = 0; i < size; i++) {
        bits |= (unsigned char)data[i];
        AC_KEEP_LOOP;
    }
    return bits < 128 ? ac_convert_ascii(data, size) : decoder(data, size, errors);
}

/* The reverse, as with PyUnicode_AsUTF8String. */
static inline PyObject *ac_encode_text(PyObject *text, PyObject *(*encoder)(PyObject *)) {
    return ac_is_ascii(text) ? ac_convert_bytes(AC_ASCII(text), AC_SIZE(text)) : encoder(text);
}

/* Steals `o` into a slot, and gives it back borrowed; NULL stays NULL. */
AC_INLINE PyObject *ac_keep(AcSlot *slot, PyObject *o) {
    ac_set(slot, o);
    return o;
}

#endif
