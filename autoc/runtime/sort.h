/* Sorting exact lists. */
#ifndef AC_SORT_H
#define AC_SORT_H

AC_API int ac_sort_list(PyObject *list);
AC_API PyObject *ac_sort_sorted(PyObject *iterable);
/* Sorts two lists by the second. False, with nothing done, if that takes CPython. */
AC_API int ac_sort_both(PyObject *list, PyObject *keys, int reverse);

/* Twins (see library.h) of sorted(iterable, ...) and list.sort(list, ...). */
AC_API PyObject *ac_sort_copy(PyObject *const *args, Py_ssize_t count, PyObject *kwnames);
AC_API PyObject *ac_sort_in_place(PyObject *const *args, Py_ssize_t count, PyObject *kwnames);

#endif
