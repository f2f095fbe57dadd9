/* str's methods for ASCII text, which needs no Unicode tables. Other text goes to the real method. */
#include "autoc.h"

AC_INLINE int is_exact_ascii(PyObject *o) { return PyUnicode_CheckExact(o) && ac_is_ascii(o); }

/* ---- Classes and cases ---- */

int ac_unicode_is_all(PyObject *self, AcCharacterClass wanted) {
    static const char *const names[] = {"isdigit", "isalpha", "isalnum", "isspace"};
    static PyObject *methods[4];
    if (!ac_is_ascii(self)) return ac_answer_of(ac_call_method(&methods[wanted], names[wanted], self, NULL, NULL));
    for (Py_ssize_t i = 0; i < AC_SIZE(self); i++)
        if (!ac_is_in_class(AC_ASCII(self)[i], wanted)) return 0;
    return AC_SIZE(self) != 0;
}

AC_INLINE int is_letter_of_case(unsigned character, int upper) { return character - (upper ? 'A' : 'a') < 26; }

int ac_unicode_has_case(PyObject *self, int upper) {
    if (!ac_is_ascii(self))
        return ac_answer_of(upper ? AC_CALL_METHOD("isupper", self, NULL, NULL)
                                  : AC_CALL_METHOD("islower", self, NULL, NULL));
    int seen = 0;
    for (Py_ssize_t i = 0; i < AC_SIZE(self); i++) {
        if (is_letter_of_case(AC_ASCII(self)[i], !upper)) return 0;
        seen |= is_letter_of_case(AC_ASCII(self)[i], upper);
    }
    return seen;
}

PyObject *ac_unicode_with_case(PyObject *self, int upper) {
    if (!ac_is_ascii(self))
        return upper ? AC_CALL_METHOD("upper", self, NULL, NULL) : AC_CALL_METHOD("lower", self, NULL, NULL);
    Py_ssize_t length = AC_SIZE(self);
    if (length == 1) return ac_character(AC_ASCII(self)[0] ^ is_letter_of_case(AC_ASCII(self)[0], !upper) << 5);
    PyObject *result = ac_convert_new_ascii(length);
    if (!result || !length) return result;
    /* Eight letters at a time, from the end. A sum sets a byte's high bit if the byte has reached a bound. */
    const uint64_t each = 0x0101010101010101, first = upper ? 'a' : 'A';
    uint64_t changes = 0;
    for (Py_ssize_t end = length; end > 0; end -= 8) {
        uint64_t word = ac_word_before(AC_ASCII(self) + end), own = end < 8 ? ~(UINT64_MAX >> 8 * end) : UINT64_MAX;
        word &= own;
        uint64_t flips = ((word + each * (128 - first)) & ~(word + each * (128 - first - 26)) & each * 128) >> 2;
        changes |= flips;
        ac_set_word_before(AC_ASCII(result) + end, (ac_word_before(AC_ASCII(result) + end) & ~own) | (word ^ flips));
    }
    if (!changes) ((PyASCIIObject *)result)->hash = ((PyASCIIObject *)self)->hash;
    return result;
}

/* ---- Parts ---- */

AC_INLINE PyObject *part_of(PyObject *self, Py_ssize_t start, Py_ssize_t stop) {
    return stop - start == AC_SIZE(self) ? Py_NewRef(self) : ac_convert_ascii(AC_ASCII(self) + start, stop - start);
}

AC_INLINE int is_stripped(unsigned character, PyObject *characters) {
    if (!characters) return ac_is_in_class(character, AC_SPACES);
    for (Py_ssize_t i = 0; i < AC_SIZE(characters); i++)
        if (AC_ASCII(characters)[i] == character) return 1;
    return 0;
}

PyObject *ac_unicode_strip(PyObject *self, PyObject *characters, int ends) {
    static const char *const names[] = {[AC_LEFT_END] = "lstrip", [AC_RIGHT_END] = "rstrip", [AC_BOTH_ENDS] = "strip"};
    static PyObject *methods[4];
    if (!ac_is_ascii(self) || (characters && !is_exact_ascii(characters)))
        return ac_call_method(&methods[ends], names[ends], self, characters, NULL);
    Py_ssize_t start = 0, stop = AC_SIZE(self);
    while (ends & AC_LEFT_END && start < stop && is_stripped(AC_ASCII(self)[start], characters)) start++;
    while (ends & AC_RIGHT_END && start < stop && is_stripped(AC_ASCII(self)[stop - 1], characters)) stop--;
    return part_of(self, start, stop);
}

/* 1, 0 or AC_UNSURE. */
AC_INLINE int has_one_affix(PyObject *self, PyObject *affix, int end) {
    if (!ac_is_text(affix)) return AC_UNSURE;
    if (!ac_is_ascii(self) || !ac_is_ascii(affix))
        return (int)PyUnicode_Tailmatch(self, affix, 0, PY_SSIZE_T_MAX, end == AC_LEFT_END ? -1 : 1);
    Py_ssize_t size = AC_SIZE(affix);
    if (!size || size > AC_SIZE(self)) return !size;
    const unsigned char *part = AC_ASCII(self) + (end == AC_LEFT_END ? 0 : AC_SIZE(self) - size);
    return *part == *AC_ASCII(affix) && (size == 1 || !memcmp(part, AC_ASCII(affix), size));
}

int ac_unicode_has_affix(PyObject *self, PyObject *affix, int end) {
    int answer = 0;
    if (!PyTuple_CheckExact(affix)) answer = has_one_affix(self, affix, end);
    else
        for (Py_ssize_t i = 0; !answer && i < AC_SIZE(affix); i++)
            answer = has_one_affix(self, AC_TUPLE_ITEMS(affix)[i], end);
    if (answer != AC_UNSURE) return answer;
    return ac_answer_of(end == AC_LEFT_END ? AC_CALL_METHOD("startswith", self, affix, NULL)
                                           : AC_CALL_METHOD("endswith", self, affix, NULL));
}

PyObject *ac_unicode_find(PyObject *self, PyObject *part, PyObject *start) {
    int64_t from = 0;
    if (!ac_is_text(self) || !ac_is_text(part) || (start && !ac_is_int64(start, &from)))
        return AC_CALL_METHOD("find", self, part, start);
    if (ac_is_ascii(self) && ac_is_ascii(part) && AC_SIZE(part) == 1 && (uint64_t)from <= (uint64_t)AC_SIZE(self)) {
        const unsigned char *found = memchr(AC_ASCII(self) + from, AC_ASCII(part)[0], AC_SIZE(self) - from);
        return ac_box_int(found ? found - AC_ASCII(self) : -1);
    }
    Py_ssize_t index = PyUnicode_Find(self, part, from, PY_SSIZE_T_MAX, 1);
    return index < -1 ? NULL : ac_box_int(index);
}

AC_INLINE int append_part(PyObject *list, PyObject *self, Py_ssize_t start, Py_ssize_t stop) {
    PyObject *part = part_of(self, start, stop);
    if (!part) return -1;
    int status = ac_list_append(list, part);
    Py_DECREF(part);
    return status;
}

/* A bit for each of the up to 64 characters from `start` that equals `mark`; or, for ANY_SPACE, may be a space. Having
 * them all at once spares a mispredicted branch at the end of each part. */
enum { ANY_SPACE = -1 };

AC_INLINE uint64_t find_marks(PyObject *self, Py_ssize_t start, int mark) {
    const uint64_t each = 0x0101010101010101;
    uint64_t marks = 0;
    for (Py_ssize_t end = Py_MIN(AC_SIZE(self), start + 64); end > start; end -= 8) {
        uint64_t word = ac_word_before(AC_ASCII(self) + end) & each * 127;
        uint64_t others = mark == ANY_SPACE ? word + each * (127 - ' ') : (word ^ each * (uint64_t)mark) + each * 127;
        uint64_t eight = (~others & each * 128) * 0x0002040810204081 >> 56;
        marks |= end - start >= 8 ? eight << (end - start - 8) : eight >> (8 - (end - start));
    }
    return marks;
}

AC_INLINE int is_at(PyObject *self, Py_ssize_t index, PyObject *part) {
    return AC_SIZE(part) == 1 ||
           (AC_SIZE(part) <= AC_SIZE(self) - index && !memcmp(AC_ASCII(self) + index, AC_ASCII(part), AC_SIZE(part)));
}

AC_INLINE int is_plain_separator(PyObject *o) { return is_exact_ascii(o) && (size_t)AC_SIZE(o) - 1 < 16; }

AC_INLINE int split_into(PyObject *list, PyObject *self, PyObject *separator, int64_t most) {
    Py_ssize_t start = 0;
    for (Py_ssize_t block = 0; block < AC_SIZE(self) && most; block += 64) {
        uint64_t marks = find_marks(self, block, separator ? AC_ASCII(separator)[0] : ANY_SPACE);
        for (; marks && most; marks &= marks - 1) {
            Py_ssize_t stop = block + __builtin_ctzll(marks);
            if (separator ? stop < start || !is_at(self, stop, separator)
                          : !ac_is_in_class(AC_ASCII(self)[stop], AC_SPACES))
                continue;
            if ((separator || stop > start) && append_part(list, self, start, stop) < 0) return -1;
            start = stop + (separator ? AC_SIZE(separator) : 1);
            most -= most > 0;
        }
    }
    return separator || start < AC_SIZE(self) ? append_part(list, self, start, AC_SIZE(self)) : 0;
}

PyObject *ac_unicode_split(PyObject *self, PyObject *separator, PyObject *limit) {
    int64_t most = -1;
    if (!ac_is_ascii(self) || (separator && !is_plain_separator(separator)) || (limit && !ac_is_int64(limit, &most)))
        return AC_CALL_METHOD("split", self, separator, limit);
    enum { EXPECTED_PARTS = 12 };
    PyObject *list = ac_new_list((uint64_t)most < EXPECTED_PARTS ? most + 1 : EXPECTED_PARTS);
    if (list && (separator ? split_into(list, self, separator, most) : split_into(list, self, NULL, -1)) < 0)
        Py_CLEAR(list);
    return list;
}

PyObject *ac_unicode_partition(PyObject *self, PyObject *separator) {
    const unsigned char *found = NULL;
    if (ac_is_ascii(self) && is_exact_ascii(separator) && AC_SIZE(separator) == 1)
        found = memchr(AC_ASCII(self), AC_ASCII(separator)[0], AC_SIZE(self));
    if (!found) return AC_CALL_METHOD("partition", self, separator, NULL);
    Py_ssize_t at = found - AC_ASCII(self);
    PyObject *before = part_of(self, 0, at), *after = before ? part_of(self, at + 1, AC_SIZE(self)) : NULL;
    if (after) return ac_tuple(3, (PyObject *[]){before, Py_NewRef(separator), after});
    Py_XDECREF(before);
    return NULL;
}

int ac_unicode_has_at(PyObject *self, PyObject *part, PyObject *start) {
    int64_t at;
    if (!ac_is_ascii(self) || !is_exact_ascii(part) || !AC_SIZE(part) || !ac_is_int64(start, &at) || at < 0)
        return ac_answer_of(AC_CALL_METHOD("startswith", self, part, start));
    return at < AC_SIZE(self) && AC_ASCII(self)[at] == AC_ASCII(part)[0] && is_at(self, at, part);
}

PyObject *ac_unicode_join(PyObject *self, PyObject *iterable) {
    int is_walked = AC_HOOK(walk_list) && !PyList_Check(iterable) && !PyTuple_Check(iterable);
    PyObject *items = is_walked ? AC_HOOK(walk_list)(iterable) : AC_DECLINED;
    if (items == AC_DECLINED) items = PySequence_Fast(iterable, "can only join an iterable");
    if (!items) return NULL;
    PyObject *joined = ac_text_join_with(self, AC_SIZE(items), PySequence_Fast_ITEMS(items));
    ac_release(items);
    return joined;
}

PyObject *ac_unicode_replace(PyObject *self, PyObject *old, PyObject *replacement) {
    if (!ac_is_text(old) || !ac_is_text(replacement)) return AC_CALL_METHOD("replace", self, old, replacement);
    if (ac_is_ascii(self) && ac_is_ascii(old) && AC_SIZE(old) && !memchr(AC_ASCII(self), *AC_ASCII(old), AC_SIZE(self)))
        return Py_NewRef(self);
    return PyUnicode_Replace(self, old, replacement, -1);
}
