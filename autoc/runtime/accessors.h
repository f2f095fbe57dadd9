/* CPython's commonest inline functions, as macros. The runtime uses them thousands of times, and gcc takes longer to
 * inline a call than to compile its body. Each still evaluates its arguments once. */
#ifndef AC_ACCESSORS_H
#define AC_ACCESSORS_H

#undef Py_TYPE
#undef Py_IS_TYPE
#undef Py_SIZE
#undef PyUnicode_IS_COMPACT
#define Py_TYPE(o) ((PyTypeObject *)((PyObject *)(o))->ob_type)
#define Py_IS_TYPE(o, type) ((int)(Py_TYPE(o) == (type)))
#define Py_SIZE(o) ((Py_ssize_t)((PyVarObject *)(o))->ob_size)
#define PyUnicode_IS_COMPACT(o) ((unsigned)((PyASCIIObject *)(o))->state.compact)
#undef PyType_FastSubclass
#define PyType_FastSubclass(type, flag) ((int)((((PyTypeObject *)(type))->tp_flags & (flag)) != 0))

#endif
