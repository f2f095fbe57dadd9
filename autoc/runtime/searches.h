/* The methods of an exact list that look for an item. */
#ifndef AC_SEARCHES_H
#define AC_SEARCHES_H

AC_API PyObject *ac_searches_index(PyObject *self, PyObject *item);
AC_API PyObject *ac_searches_count(PyObject *self, PyObject *item);
AC_API int ac_searches_remove(PyObject *self, PyObject *item);

#endif
