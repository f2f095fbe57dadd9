/* Loops over sets, dicts, their views, ranges and named tuples by position, and over the builtin adapters such as
 * `zip` and `map` without their layers. These extend ac_item_iterate and ac_item_next. */
#ifndef AC_WALK_H
#define AC_WALK_H

enum { AC_PLAIN_ITERATOR = -1, AC_KNOWN_ITERATOR = -2 }; /* in place of a position */

/* The same from 3.11 to 3.15. */
typedef struct { PyObject_HEAD PyObject *start, *stop, *step, *length; } AcRange;

/* Then every item fits in 64 bits. */
AC_INLINE int ac_is_small_range(AcRange *range) {
    return ac_is_compact(range->start) && ac_is_compact(range->step) && ac_is_compact(range->length);
}

AC_API PyObject *ac_walk_iterate(PyObject *o, Py_ssize_t *position);
AC_API AcStep ac_walk_next(PyObject *source, Py_ssize_t position);
/* list(o), or AC_DECLINED. */
AC_API PyObject *ac_walk_list(PyObject *o);
AC_API PyObject *ac_walk_dict(PyObject *source); /* dict(source) */

#endif
