/* Making instances of plain Python classes, from the memory of dead ones. */
#ifndef AC_INSTANCE_H
#define AC_INSTANCE_H

/* object.__new__(type), for a type that inherits it. */
AC_API PyObject *ac_instance_new(PyTypeObject *type);

#endif
