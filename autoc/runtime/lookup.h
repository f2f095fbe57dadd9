/* Hashing, equality and hash-table searches for plain keys, which run no Python code and cannot fail.
 * For any other key the answer is "unsure", and the caller asks CPython. */
#ifndef AC_LOOKUP_H
#define AC_LOOKUP_H

enum { AC_UNSURE = -1 };

/* Whether a is b or a == b, as containers ask it: 1, 0 or AC_UNSURE. */
AC_API int ac_lookup_equal(PyObject *a, PyObject *b);
/* 1 and the borrowed value, 0, or AC_UNSURE. */
typedef struct { PyObject *value; Py_ssize_t found; } AcFound;
AC_API AcFound ac_lookup_dict(PyObject *dict, PyObject *key);
AC_API AcFound ac_lookup_number(PyObject *dict, int64_t key);
AC_API int ac_lookup_set(PyObject *set, PyObject *key);
/* The same, having deleted the key, so that the value is owned. */
AC_API AcFound ac_lookup_remove(PyObject *dict, PyObject *key);
AC_API int ac_lookup_discard(PyObject *set, PyObject *key);
/* The position of a str among the entries of `keys`, -1 when absent, or -2 when unsure. */
AC_API Py_ssize_t ac_lookup_name(AcKeys *keys, PyObject *name);

/* dict[key] of an exact dict and PySet_Add, for any key. */
AC_API PyObject *ac_lookup_item(PyObject *dict, PyObject *key);
AC_API int ac_lookup_add(PyObject *set, PyObject *key);

/* Stores a value for any key, unless it `yields` to one that is there. 0, -1, or what the dict now holds, borrowed. */
AC_API intptr_t ac_lookup_offer(PyObject *dict, PyObject *key, PyObject *value, int yields);

/* PyDict_SetItem */
AC_INLINE int ac_lookup_store(PyObject *dict, PyObject *key, PyObject *value) {
    return (int)ac_lookup_offer(dict, key, value, 0);
}

/* The eight bytes before `end`, the last one highest. */
AC_INLINE uint64_t ac_word_before(const unsigned char *end) {
    uint64_t word;
    memcpy(&word, end - 8, 8);
    return PY_LITTLE_ENDIAN ? word : __builtin_bswap64(word);
}

AC_INLINE void ac_set_word_before(unsigned char *end, uint64_t word) {
    if (!PY_LITTLE_ENDIAN) word = __builtin_bswap64(word);
    memcpy(end - 8, &word, 8);
}

/* For strs of one length. Long ones that are alike, such as paths, tend to differ at the end. */
static AC_NOINLINE __attribute__((unused, pure)) int ac_same_characters(PyObject *a, PyObject *b) {
    size_t size = (size_t)AC_SIZE(a) * PyUnicode_KIND(a);
    const char *first = (const char *)PyUnicode_DATA(a), *second = (const char *)PyUnicode_DATA(b);
    return PyUnicode_KIND(a) == PyUnicode_KIND(b) && (!size || first[size - 1] == second[size - 1]) &&
           !memcmp(first, second, size);
}

enum { AC_SHORT = 32 };

/* For up to AC_SHORT bytes that follow the header of an object. */
AC_INLINE int ac_same_short(const unsigned char *a, const unsigned char *b, size_t size) {
#define AC_DIFFERENCE_BEFORE(end) (ac_word_before(a + (end)) ^ ac_word_before(b + (end)))
    if (size < 8) return !(AC_DIFFERENCE_BEFORE(size) >> 1 >> (63 - 8 * size));
    return !(AC_DIFFERENCE_BEFORE(8) | AC_DIFFERENCE_BEFORE(Py_MIN(size, 16)) | AC_DIFFERENCE_BEFORE(Py_MIN(size, 24)) |
             AC_DIFFERENCE_BEFORE(size));
#undef AC_DIFFERENCE_BEFORE
}

/* For exact strs in the usual form. Reads whole words that end with the text, and so may start in the header. */
AC_INLINE int ac_same_text(PyObject *a, PyObject *b) {
    if (AC_SIZE(a) != AC_SIZE(b)) return 0;
    size_t size = (size_t)AC_SIZE(a);
    if (ac_unlikely(!ac_is_ascii(a) || !ac_is_ascii(b) || size > AC_SHORT)) return ac_same_characters(a, b);
    return ac_same_short(AC_ASCII(a), AC_ASCII(b), size);
}

AC_INLINE Py_ssize_t ac_read_index(AcKeys *keys, size_t slot) {
    void *table = keys + 1;
    if (keys->log2_size < 8) return ((int8_t *)table)[slot];
    if (keys->log2_size < 16) return ((int16_t *)table)[slot];
    return keys->log2_size < 32 ? ((int32_t *)table)[slot] : ((int64_t *)table)[slot];
}

/* The position of an exact str in a table of strs, or -1. Inline, so that reading a global needs no other part. */
static inline Py_ssize_t ac_name_index(AcKeys *keys, PyObject *name) {
    Py_hash_t hash = PyUnicode_Type.tp_hash(name);
    size_t mask = ((size_t)1 << keys->log2_size) - 1, perturb = (size_t)hash;
    for (size_t slot = perturb & mask;; perturb >>= 5, slot = (slot * 5 + perturb + 1) & mask) {
        Py_ssize_t index = ac_read_index(keys, slot);
        if (index == -1) return -1;
        PyObject *key = index < 0 ? NULL : ((AcEntry *)ac_entries(keys))[index].key;
        if (key == name || (key && ((PyASCIIObject *)key)->hash == hash && !PyUnicode_Compare(key, name))) return index;
    }
}

/* The entry of `name` in an ordinary dict of strs, as an offset from its keys; else 0. */
static inline uint32_t ac_locate_entry(PyObject *dict, PyObject *name) {
    AcKeys *keys = ac_keys(dict);
    Py_ssize_t index = keys->kind == AC_KEYS_UNICODE && keys->log2_size < 24 ? ac_name_index(keys, name) : -1;
    return index < 0 ? 0 : (uint32_t)((char *)((AcEntry *)ac_entries(keys) + index) - (char *)keys);
}

/* An exact str in the usual form: 3.11 still has legacy strs, whose length and characters may not be filled in. */
#define ac_is_text(o) (PyUnicode_CheckExact(o) && ((PyASCIIObject *)(o))->state.compact)

#endif
