/* Instances of extension types that hold only C numbers and need no clean-up. Included only where it is used. */
#ifndef AC_FLAT_INSTANCES_H
#define AC_FLAT_INSTANCES_H

/* A zeroed instance. With `room`, it is made there, and must be out of use before that goes or is given again. */
AC_INLINE PyObject *ac_new_flat(PyTypeObject *type, size_t size, void *room) {
    AcClass *cls = (AcClass *)((char *)type->tp_methods - offsetof(AcClass, anchor));
    PyObject *self = (PyObject *)room;
    if (room) {
        self->ob_type = type;
        ac_revive(self);
        self->ob_refcnt = 1 << 20;
    } else if (ac_likely((self = cls->spare) != NULL)) {
        cls->spare = (PyObject *)self->ob_type;
        cls->spare_room++;
        self->ob_type = (PyTypeObject *)Py_NewRef((PyObject *)type);
        ac_revive(self);
    } else if (!(self = PyObject_New(PyObject, type))) {
        return NULL;
    }
    memset(self + 1, 0, size - sizeof *self);
    return self;
}

#endif
