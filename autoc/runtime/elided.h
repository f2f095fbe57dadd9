/* Instances that exist only as their fields (see passes/speculation/records.py).
 *
 * Each has an `origin`: the object that it was read from, or else an odd serial number. While a miss unwinds, all
 * copies with one serial number become one object. Only the units that need this header include it. */
#ifndef AC_ELIDED_H
#define AC_ELIDED_H

#include "special.h"

enum { AC_MOST_ELIDED_FIELDS = 6 };

/* The first class that code finds to be the record it expects. */
typedef struct {
    int count;
    const char *names[AC_MOST_ELIDED_FIELDS];
    uint32_t version; /* at which it was found so */
    PyTypeObject *type;
    PyObject *constructor, *code;
    uint16_t values_place, index[AC_MOST_ELIDED_FIELDS];
} AcElidedClass;

AC_API uintptr_t ac_elided_serial;
AC_API int ac_elided_examine(PyObject *cls, AcElidedClass *known);
/* Steals the boxes, any of which may be NULL after a failure. With a serial number, there may be an object already. */
AC_API PyObject *ac_elided_make(AcElidedClass *known, PyObject **boxes, uintptr_t serial);

AC_INLINE uintptr_t ac_new_origin(void) { return (ac_elided_serial += 2) | 1; }

/* Whether this class's instances are nothing but the expected fields. */
AC_INLINE int ac_is_elidable(PyObject *cls, AcElidedClass *known) {
    return ac_likely(cls == (PyObject *)known->type && known->type->tp_version_tag == known->version) ||
           ac_elided_examine(cls, known);
}

/* The same, and calling it only stores the arguments. */
AC_INLINE int ac_makes_elidable(PyObject *cls, AcElidedClass *known) {
    return ac_is_elidable(cls, known) && ((PyFunctionObject *)known->constructor)->func_code == known->code &&
           !AC_IS_MONITORED((PyCodeObject *)known->code);
}

/* What the indexes of an instance's fields count from; NULL unless it has no other attributes. */
AC_INLINE PyObject **ac_elidable_fields(PyObject *o, AcElidedClass *known) {
    if (ac_unlikely(!ac_is_elidable((PyObject *)Py_TYPE(o), known))) return NULL;
    if (!known->values_place) return PyTuple_Check(o) && AC_SIZE(o) != known->count ? NULL : (PyObject **)o;
    return ac_likely(ac_shared_keys(known->type)->entries == known->count) ? ac_values(o, known->values_place) : NULL;
}

static inline PyObject *ac_elided_tuple(int count, PyObject **boxes) {
    for (int i = 0; i < count; i++)
        if (!boxes[i]) {
            while (count--) Py_XDECREF(boxes[count]);
            return NULL;
        }
    return ac_tuple(count, boxes);
}

#endif
