/* isinstance, issubclass, getattr and hasattr, for calls whose callee is known to be the real one. */
#ifndef AC_INQUIRY_H
#define AC_INQUIRY_H

AC_API int ac_inquiry_isinstance(PyObject *o, PyObject *classes);
AC_API PyObject *ac_inquiry_getattr(PyObject *o, PyObject *name, PyObject *fallback); /* or NULL */
AC_API int ac_inquiry_hasattr(PyObject *o, PyObject *name);

AC_INLINE int ac_isinstance(PyObject *o, PyObject *classes) {
    return (PyObject *)Py_TYPE(o) == classes ? 1 : ac_inquiry_isinstance(o, classes);
}

AC_INLINE int ac_is_subclass(PyObject *cls, PyObject *base) {
    return PyType_CheckExact(base) && PyType_Check(cls) ? PyType_IsSubtype((PyTypeObject *)cls, (PyTypeObject *)base)
                                                        : PyObject_IsSubclass(cls, base);
}

#endif
