/* A class statement in two halves, around a body that is compiled in line. */
#ifndef AC_CLASS_H
#define AC_CLASS_H

/* Gives (metaclass, resolved bases, namespace, keywords). `keywords` is a dict or NULL. */
AC_API PyObject *ac_class_prepare(PyObject *name, PyObject *bases, PyObject *keywords);
/* `cell` is the __class__ cell or NULL; this puts it in the namespace as __classcell__. */
AC_API PyObject *ac_class_create(PyObject *prepared, PyObject *name, PyObject *original_bases, PyObject *cell);

#endif
