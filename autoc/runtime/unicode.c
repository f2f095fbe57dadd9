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
    PyObject *result = ac_convert_new_ascii(length);
    for (Py_ssize_t i = 0; result && i < length; i++)
        AC_ASCII(result)[i] = AC_ASCII(self)[i] ^ is_letter_of_case(AC_ASCII(self)[i], !upper) << 5;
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

PyObject *ac_unicode_split(PyObject *self, PyObject *separator) {
    if (!ac_is_ascii(self) || (separator && (!is_exact_ascii(separator) || AC_SIZE(separator) != 1)))
        return AC_CALL_METHOD("split", self, separator, NULL);
    enum { EXPECTED_PARTS = 12 };
    PyObject *list = PyList_New(EXPECTED_PARTS);
    if (!list) return NULL;
    AC_SIZE(list) = 0;
    const unsigned char *text = AC_ASCII(self), mark = separator ? AC_ASCII(separator)[0] : 0;
    for (Py_ssize_t start = 0, stop = 0, length = AC_SIZE(self); start <= length; start = ++stop) {
        if (separator) while (stop < length && text[stop] != mark) stop++;
        else while (stop < length && (text[stop] > ' ' || !ac_is_in_class(text[stop], AC_SPACES))) stop++;
        if ((separator || stop > start) && append_part(list, self, start, stop) < 0) {
            Py_DECREF(list);
            return NULL;
        }
    }
    return list;
}

PyObject *ac_unicode_join(PyObject *self, PyObject *iterable) {
    PyObject *items = PySequence_Fast(iterable, "can only join an iterable");
    if (!items) return NULL;
    PyObject *joined = ac_text_join_with(self, AC_SIZE(items), PySequence_Fast_ITEMS(items));
    Py_DECREF(items);
    return joined;
}

PyObject *ac_unicode_replace(PyObject *self, PyObject *old, PyObject *replacement) {
    if (!ac_is_text(old) || !ac_is_text(replacement)) return AC_CALL_METHOD("replace", self, old, replacement);
    return PyUnicode_Replace(self, old, replacement, -1);
}
