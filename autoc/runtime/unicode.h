/* Methods of an exact str. An optional argument that was left out is NULL. */
#ifndef AC_UNICODE_H
#define AC_UNICODE_H

enum { AC_LEFT_END = 1, AC_RIGHT_END = 2, AC_BOTH_ENDS = 3 };
typedef enum { AC_DIGITS, AC_LETTERS, AC_ALPHANUMERICS, AC_SPACES } AcCharacterClass;

AC_API int ac_unicode_is_all(PyObject *self, AcCharacterClass wanted); /* isdigit, isalpha, isalnum, isspace */
AC_API int ac_unicode_has_case(PyObject *self, int upper);             /* islower, isupper */
AC_API PyObject *ac_unicode_with_case(PyObject *self, int upper);      /* lower, upper */
AC_API PyObject *ac_unicode_strip(PyObject *self, PyObject *characters, int ends);
AC_API int ac_unicode_has_affix(PyObject *self, PyObject *affix, int end); /* startswith, endswith */
AC_API PyObject *ac_unicode_find(PyObject *self, PyObject *part, PyObject *start);
AC_API PyObject *ac_unicode_split(PyObject *self, PyObject *separator, PyObject *limit);
AC_API PyObject *ac_unicode_partition(PyObject *self, PyObject *separator);
AC_API int ac_unicode_has_at(PyObject *self, PyObject *part, PyObject *start); /* startswith */
AC_API PyObject *ac_unicode_join(PyObject *self, PyObject *iterable);
AC_API PyObject *ac_unicode_replace(PyObject *self, PyObject *old, PyObject *replacement);

AC_INLINE int ac_is_in_class(unsigned character, AcCharacterClass wanted) {
    int is_digit = character - '0' < 10, is_letter = (character | 32) - 'a' < 26;
    if (wanted == AC_SPACES) return character - 9 < 5 || character - 28 < 5;
    return wanted == AC_DIGITS ? is_digit : wanted == AC_LETTERS ? is_letter : is_digit | is_letter;
}

/* Scanners ask this of one character at a time. */
AC_INLINE int ac_is_all(PyObject *self, AcCharacterClass wanted) {
    if (ac_likely(AC_SIZE(self) == 1 && ac_is_ascii(self))) return ac_is_in_class(AC_ASCII(self)[0], wanted);
    return ac_unicode_is_all(self, wanted);
}

#endif
