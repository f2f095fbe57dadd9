/* A class statement in two halves, around a body that is compiled in line. */
#ifndef AC_CLASS_H
#define AC_CLASS_H

/* Gives (metaclass, resolved bases, namespace, keywords). `keywords` is a dict or NULL. */
AC_API PyObject *ac_class_prepare(PyObject *name, PyObject *bases, PyObject *keywords);
/* Language level 2: the body's __metaclass__, if it set one, replaces the metaclass in `prepared`. */
AC_API int ac_class_adopt_metaclass(PyObject *prepared);
/* `cell` is the __class__ cell or NULL; this puts it in the namespace as __classcell__. */
AC_API PyObject *ac_class_create(PyObject *prepared, PyObject *name, PyObject *original_bases, PyObject *cell);

#endif
