/* Typed memoryviews. A lease is one acquired buffer; a slice is a window on it, and a Python object.
 *
 * Leases are counted atomically, so code without the GIL can hold them. Compiled functions keep the parts of a slice in
 * C variables, and put a whole one together only to pass it on: on the heap, or on the stack for a C call. */
#ifndef AC_MEMVIEW_H
#define AC_MEMVIEW_H

#define AC_MAX_AXES 8

typedef struct AcItemType AcItemType;

typedef struct {
    const char *name;
    const AcItemType *type;
    Py_ssize_t offset, count; /* an array has one member, with the count of its elements; otherwise that is 1 */
} AcItemMember;

struct AcItemType {
    const char *name;
    char kind; /* int, unsigned, char (of either sign), bool, float, z: complex, object, pointer, struct, array */
    Py_ssize_t size;
    int member_count;
    const AcItemMember *members;
};

typedef struct {
    Py_ssize_t holds;
    PyObject *source;
    const AcItemType *item; /* NULL if only the buffer's format tells */
    Py_buffer buffer;
} AcLease;

/* The lease of a variable is NULL while it is unbound, and this while it is None. Its shape is then all zeros. */
#define AC_NONE_LEASE ((AcLease *)1)

typedef struct {
    PyObject_HEAD
    AcLease *lease;
    char *data;
    int ndim;
    Py_ssize_t shape[AC_MAX_AXES], strides[AC_MAX_AXES], suboffsets[AC_MAX_AXES];
} AcSlice;

typedef struct {
    Py_ssize_t at[AC_MAX_AXES];
} AcAxes;

/* An array that lasts for one call. g++ takes no address of a temporary array, unless it is a member. */
#ifdef __cplusplus
typedef struct {
    Py_ssize_t at[3 * AC_MAX_AXES];
} AcSizes;
#define AC_SIZES(...) (AcSizes{{__VA_ARGS__}}.at)
#else
#define AC_SIZES(...) ((const Py_ssize_t[]){__VA_ARGS__})
#endif

/* What a declaration asks of a buffer. `layout` has a letter for each axis; see semantics/memoryviews.py. */
typedef struct {
    const AcItemType *item;
    const char *layout; /* NULL: any axes */
    int flags;          /* for PyObject_GetBuffer */
    int cast;           /* any items of the right size will do */
} AcDemand;

/* cython.view.array */
typedef struct {
    PyObject_HEAD
    char *data, *format;
    Py_ssize_t len, itemsize, shape[AC_MAX_AXES], strides[AC_MAX_AXES];
    int ndim, free_data, dtype_is_object;
    PyObject *mode, *format_bytes;
    void (*callback_free_data)(void *);
    const AcItemType *item;
} AcArray;

AC_API PyTypeObject ac_memobject_type, ac_memarray_type;
AC_API const AcSlice ac_memview_none;
AC_API const AcItemType ac_memitem_object;

/* A slice of the whole buffer, or None for None. */
AC_API PyObject *ac_memview_acquire(PyObject *source, const AcDemand *demand);

/* What one look at a buffer has told, which settles most of the questions that follow. It starts as zeros. */
typedef struct {
    Py_ssize_t itemsize;
    int ndim; /* negative if nothing is known */
    char is_taken, is_strided, kind;
} AcGlance;

/* Whether that would succeed. It never raises. */
AC_API int ac_memview_fits(PyObject *source, const AcDemand *demand, AcGlance *glance);

/* `axes` is the shape, then the strides, then if `indirect` the suboffsets. */
AC_API PyObject *ac_memview_new(AcLease *lease, char *data, int ndim, int indirect, const Py_ssize_t *axes);

AC_API void ac_memview_dealloc(PyObject *slice);

/* `order` is 'C' or 'F'. */
AC_API PyObject *ac_memview_copy(PyObject *slice, char order);

/* Whether assigning `value` to a slice copies its items, rather than filling the slice with it. */
AC_API int ac_memview_is_array(PyObject *value);

/* The buffer syntax lets go of a variable's old buffer first. If the new one is refused, it gets the old one back. */
AC_API AC_COLD void ac_memview_reacquire(AcSlot *slice, PyObject *old, const AcDemand *demand);

/* These work without the GIL, unless the items are objects. */
AC_API PyObject *ac_memview_own(PyObject *slice); /* a new one on the heap, for one that may be on a stack */
AC_API void ac_memview_disown(PyObject **variable);
AC_API void ac_memview_end_lease(AcLease *lease);
AC_API int ac_memview_assign(PyObject *target, PyObject *source);
AC_API void ac_memview_fill(PyObject *target, const void *item);
AC_API int ac_memview_is_contiguous(PyObject *slice, char order, int strictly);
AC_API AC_COLD PyObject *ac_memview_unbound(void);
AC_API AC_COLD void ac_memview_index_error(AcLease *lease, int axis, const char *message, const char *if_none);

/* 0, or -1 with ValueError if a buffer's format does not describe `type`. */
AC_API int ac_memitem_check(const char *format, const AcItemType *type);
AC_API char ac_memitem_kind(const char *format, Py_ssize_t size); /* 0 unless it is one letter, for that size */
AC_API PyObject *ac_memitem_format(const AcItemType *type);
AC_API PyObject *ac_memitem_get(const AcLease *lease, const char *item);
AC_API int ac_memitem_set(const AcLease *lease, char *item, PyObject *value);

/* An array over `data`, or if `allocate` over new memory. Without a `format`, that of `item` is used. */
AC_API PyObject *ac_memarray_new(const AcItemType *item, const char *format, Py_ssize_t itemsize, int ndim,
                                 const Py_ssize_t *shape, char order, void *data, int allocate);

/* Fills in a buffer for a consumer that asks with `flags`. */
AC_API int ac_memobject_export(PyObject *owner, Py_buffer *buffer, int flags);
AC_API int ac_memobject_make_sequence(PyTypeObject *type);

AC_INLINE const AcSlice *ac_slice(PyObject *o) { return ac_unlikely(o == Py_None) ? &ac_memview_none : (AcSlice *)o; }

AC_INLINE int ac_is_lease(const AcLease *lease) { return (uintptr_t)lease > (uintptr_t)AC_NONE_LEASE; }

AC_INLINE AcLease *ac_lease_or_none(AcLease *lease) { return lease ? lease : AC_NONE_LEASE; }

/* Gives up a hold. Nobody else knows a lease that has only one, so that needs no atomic update. */
AC_INLINE int ac_is_last_hold(AcLease *lease) {
    return __atomic_load_n(&lease->holds, __ATOMIC_ACQUIRE) == 1 ||
           __atomic_sub_fetch(&lease->holds, 1, __ATOMIC_ACQ_REL) == 0;
}

static inline void ac_drop_lease(AcLease **variable) {
    if (ac_is_lease(*variable) && ac_is_last_hold(*variable)) ac_memview_end_lease(*variable);
}

/* The type of a C variable that holds a lease until its function returns. */
#define AC_HELD_LEASE __attribute__((cleanup(ac_drop_lease))) AcLease *

/* Likewise for a slice that a C function has returned. */
#define AC_HELD_SLICE __attribute__((cleanup(ac_memview_disown))) PyObject *

/* With `retired`, the old lease lasts until the next change: without the GIL, nothing else holds it during a swap. */
AC_INLINE void ac_hold_lease(AcLease **variable, AcLease *lease, AcLease **retired) {
    AcLease *old = *variable;
    if (old == lease) return;
    if (ac_is_lease(lease)) __atomic_add_fetch(&lease->holds, 1, __ATOMIC_RELAXED);
    *variable = lease;
    ac_drop_lease(retired ? retired : &old);
    if (retired) *retired = old;
}

/* For a parameter of a C function, which may get None as a slice. The slice then vanishes if the call is inlined. */
AC_INLINE PyObject *ac_pass_slice(AcSlice *slice, AcLease *lease, char *data, int ndim, int indirect,
                                  const Py_ssize_t *axes) {
    if (ac_unlikely(!lease)) return ac_memview_unbound(), (PyObject *)NULL;
    slice->ob_base.ob_refcnt = 1 << 20;
    slice->ob_base.ob_type = &ac_memobject_type;
    slice->lease = lease, slice->data = data, slice->ndim = ndim;
#pragma GCC unroll 8
    for (int axis = 0; axis < ndim; axis++) {
        slice->shape[axis] = axes[axis], slice->strides[axis] = axes[ndim + axis];
        slice->suboffsets[axis] = indirect ? axes[2 * ndim + axis] : -1;
    }
    return (PyObject *)slice;
}

/* Like ac_memview_new, but in `slice`, which holds nothing. */
AC_INLINE PyObject *ac_lend_slice(AcSlice *slice, AcLease *lease, char *data, int ndim, int indirect,
                                  const Py_ssize_t *axes) {
    return ac_unlikely(lease == AC_NONE_LEASE) ? Py_None : ac_pass_slice(slice, lease, data, ndim, indirect, axes);
}

AC_INLINE char *ac_follow(char *address, Py_ssize_t suboffset) {
    return suboffset < 0 ? address : *(char **)address + suboffset;
}

/* A bound of a Python slice, as PySlice_AdjustIndices has it. */
AC_INLINE Py_ssize_t ac_slice_bound(Py_ssize_t bound, Py_ssize_t length, Py_ssize_t step) {
    if (bound < 0) return bound + length >= 0 ? bound + length : -(step < 0);
    return bound < length ? bound : length - (step < 0);
}

#endif
