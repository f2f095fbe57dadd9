/* The less common methods of an exact str, and conversions between text, bytes and numbers. An optional argument that
 * was left out is NULL. */
#ifndef AC_TEXTS_H
#define AC_TEXTS_H

typedef enum { AC_LJUST, AC_RJUST, AC_ZFILL } AcPadding;

AC_API PyObject *ac_texts_count(PyObject *self, PyObject *part);
AC_API PyObject *ac_texts_index(PyObject *self, PyObject *part);
AC_API PyObject *ac_texts_pad(PyObject *self, PyObject *width, PyObject *fill, AcPadding how);
AC_API PyObject *ac_texts_capitalize(PyObject *self, int each_word); /* capitalize, title */

/* The builtins format, bin (base 2) and hex (base 16), bytes of one argument, and int with a base. */
AC_API PyObject *ac_texts_format(PyObject *value, PyObject *spec);
AC_API PyObject *ac_texts_in_base(PyObject *value, int base);
AC_API PyObject *ac_texts_bytes(PyObject *source);
AC_API PyObject *ac_texts_int(PyObject *text, PyObject *base);

/* str.encode, bytes.decode and bytearray.extend. */
AC_API PyObject *ac_texts_encode(PyObject *self, PyObject *encoding);
AC_API PyObject *ac_texts_decode(PyObject *self, PyObject *encoding);
AC_API int ac_texts_extend(PyObject *self, PyObject *iterable);

/* Methods of an exact int. */
AC_API PyObject *ac_texts_bit_length(PyObject *self);
AC_API PyObject *ac_texts_bit_count(PyObject *self);
AC_API PyObject *ac_texts_to_bytes(PyObject *self, PyObject *length, PyObject *order);

#endif
