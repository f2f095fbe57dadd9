/* Acquiring a buffer for a typed memoryview, and copying between slices. */
#include "autoc.h"

#include "memview_numpy.h"

const AcSlice ac_memview_none = {.lease = AC_NONE_LEASE, .suboffsets = {-1, -1, -1, -1, -1, -1, -1, -1}};

static int fail(PyObject *type, const char *format, ...) {
    PyGILState_STATE gil = PyGILState_Ensure();
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(type, format, arguments);
    va_end(arguments);
    PyGILState_Release(gil);
    return -1;
}

PyObject *ac_memview_unbound(void) {
    fail(PyExc_UnboundLocalError, "a memoryview variable is used before it has a value");
    return NULL;
}

void ac_memview_index_error(AcLease *lease, int axis, const char *message, const char *if_none) {
    if (!lease) ac_memview_unbound();
    else if (lease == AC_NONE_LEASE) fail(PyExc_TypeError, "%s", if_none);
    else fail(PyExc_IndexError, "%s (axis %d)", message, axis);
}

/* The memory of a few dead leases and slices, for the arguments of the next call. Only with the GIL. */
typedef struct { size_t count; void *blocks[15]; } Spares;
static Spares spare_leases, spare_slices;

AC_INLINE void *take_block(Spares *spares, size_t size) {
    return spares->count ? spares->blocks[--spares->count] : malloc(size);
}

AC_INLINE void give_block(Spares *spares, void *block) {
    if (AC_KEEPS_DEAD && spares->count < Py_ARRAY_LENGTH(spares->blocks)) spares->blocks[spares->count++] = block;
    else free(block);
}

static void end_lease(AcLease *lease) {
    PyObject *pending = ac_error_is_pending() ? ac_error_fetch() : NULL;
    if (lease->buffer.obj) PyBuffer_Release(&lease->buffer);
    Py_DECREF(lease->source);
    give_block(&spare_leases, lease);
    if (pending) ac_error_restore(pending);
}

void ac_memview_end_lease(AcLease *lease) {
    PyGILState_STATE gil = PyGILState_Ensure();
    end_lease(lease);
    PyGILState_Release(gil);
}

void ac_memview_dealloc(PyObject *slice) {
    AcLease *lease = ((AcSlice *)slice)->lease;
    give_block(&spare_slices, slice);
    if (ac_is_last_hold(lease)) end_lease(lease);
}

AC_INLINE AcSlice *slice_in(AcSlice *made) {
    if (!made) return fail(PyExc_MemoryError, ""), NULL;
    made->ob_base = (PyObject){.ob_refcnt = 1, .ob_type = &ac_memobject_type};
    return made;
}

static PyObject *new_none(void) {
    PyGILState_STATE gil = PyGILState_Ensure();
    Py_INCREF(Py_None);
    PyGILState_Release(gil);
    return Py_None;
}

AC_INLINE PyObject *new_slice(AcLease *lease, char *data, int ndim, const Py_ssize_t *shape, const Py_ssize_t *strides,
                              const Py_ssize_t *suboffsets, int has_gil) {
    if (!ac_is_lease(lease)) return lease ? new_none() : ac_memview_unbound();
    AcSlice *made = slice_in(has_gil ? take_block(&spare_slices, sizeof *made) : malloc(sizeof *made));
    if (!made) return NULL;
    made->lease = lease, made->data = data, made->ndim = ndim;
    for (int axis = 0; axis < ndim; axis++) {
        AC_KEEP_LOOP;
        made->shape[axis] = shape[axis], made->strides[axis] = strides[axis];
        made->suboffsets[axis] = suboffsets ? suboffsets[axis] : -1;
    }
    __atomic_add_fetch(&lease->holds, 1, __ATOMIC_RELAXED);
    return (PyObject *)made;
}

PyObject *ac_memview_new(AcLease *lease, char *data, int ndim, int indirect, const Py_ssize_t *axes) {
    return new_slice(lease, data, ndim, axes, axes + ndim, indirect ? axes + 2 * ndim : NULL, 1);
}

PyObject *ac_memview_own(PyObject *o) {
    const AcSlice *slice = ac_slice(o);
    return new_slice(slice->lease, slice->data, slice->ndim, slice->shape, slice->strides, slice->suboffsets, 0);
}

void ac_memview_disown(PyObject **variable) {
    PyObject *slice = *variable;
    if (slice && Py_REFCNT(slice) == 1) { /* so no other thread knows it */
        AcLease *lease = ((AcSlice *)slice)->lease;
        free(slice);
        ac_drop_lease(&lease);
    } else if (slice) {
        PyGILState_STATE gil = PyGILState_Ensure();
        Py_DECREF(slice);
        PyGILState_Release(gil);
    }
}

/* Unless `strictly`, a stride that is never taken does not count. */
int ac_memview_is_contiguous(PyObject *o, char order, int strictly) {
    const AcSlice *slice = (AcSlice *)o;
    Py_ssize_t expected = slice->lease->buffer.itemsize;
    int gaps = 0;
    for (int i = 0; i < slice->ndim; i++) {
        int axis = order == 'F' ? i : slice->ndim - 1 - i;
        int counts = strictly || slice->shape[axis] > 1;
        gaps |= slice->suboffsets[axis] >= 0 || (counts && slice->strides[axis] != expected);
        expected *= slice->shape[axis];
    }
    return !gaps || (!strictly && !expected);
}

static int check_axes(const AcSlice *slice, const char *layout) {
    for (int axis = 0; axis < slice->ndim; axis++) {
        char wanted = layout[axis];
        int indirect = slice->suboffsets[axis] >= 0;
        if (wanted != 'g' && indirect != (wanted == 'i' || wanted == 'p'))
            return fail(PyExc_ValueError, indirect ? "Buffer not compatible with direct access in dimension %d."
                                                   : "Buffer is not indirectly accessible in dimension %d.", axis);
        Py_ssize_t unit = wanted == 'p' ? (Py_ssize_t)sizeof(void *) : slice->lease->buffer.itemsize;
        if ((wanted == 'c' || wanted == 'p') && slice->shape[axis] > 1 && slice->strides[axis] != unit)
            return fail(PyExc_ValueError, "Buffer and memoryview are not contiguous in the same dimension.");
    }
    return 0;
}

/* A buffer that leaves out its strides is contiguous in C order. */
static int check_implied_strides(const AcSlice *slice, const char *layout) {
    if (slice->lease->buffer.suboffsets) return fail(PyExc_ValueError, "Buffer exposes suboffsets but no strides");
    for (int axis = 0; layout && axis < slice->ndim; axis++) {
        int indirect = layout[axis] == 'i' || layout[axis] == 'p';
        if (indirect || (layout[axis] == 'c' && axis < slice->ndim - 1))
            return fail(PyExc_ValueError, "C-contiguous buffer is not %s in dimension %d",
                        indirect ? "indirect" : "contiguous", axis);
    }
    return 0;
}

static int check(AcSlice *slice, const AcDemand *demand) {
    const Py_buffer *buffer = &slice->lease->buffer;
    const AcItemType *item = demand->item;
    if (item && !demand->cast && ac_memitem_check(buffer->format ? buffer->format : "B", item) < 0) return -1;
    if (item && buffer->itemsize != item->size)
        return fail(PyExc_ValueError, "Item size of buffer (%zd byte%s) does not match size of '%s' (%zd byte%s)",
                    buffer->itemsize, buffer->itemsize > 1 ? "s" : "", item->name, item->size,
                    item->size > 1 ? "s" : "");
    if (!buffer->strides && check_implied_strides(slice, demand->layout) < 0) return -1;
    if (!demand->layout) return 0;
    int in_c = (demand->flags & PyBUF_C_CONTIGUOUS) == PyBUF_C_CONTIGUOUS;
    int in_fortran = (demand->flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS;
    if ((in_c || in_fortran) && ac_memview_is_contiguous((PyObject *)slice, in_c ? 'C' : 'F', 0)) return 0;
    if (check_axes(slice, demand->layout) < 0) return -1;
    if (in_c || in_fortran) return fail(PyExc_ValueError, "Buffer not %s contiguous.", in_c ? "C" : "fortran");
    return 0;
}

static int check_ndim(int ndim, const AcDemand *demand) {
    if (demand->layout && ndim != (int)strlen(demand->layout))
        return fail(PyExc_ValueError, "Buffer has wrong number of dimensions (expected %d, got %d)",
                    (int)strlen(demand->layout), ndim);
    return ndim > AC_MAX_AXES ? fail(PyExc_ValueError, "Buffer has more than %d dimensions", AC_MAX_AXES) : 0;
}

static void describe(AcSlice *slice, AcLease *lease) {
    const Py_buffer *buffer = &lease->buffer;
    Py_ssize_t stride = buffer->itemsize;
    slice->lease = lease, slice->data = buffer->buf, slice->ndim = buffer->ndim;
    for (int axis = buffer->ndim - 1; axis >= 0; axis--) {
        slice->shape[axis] = buffer->shape ? buffer->shape[axis] : buffer->len / buffer->itemsize;
        slice->strides[axis] = buffer->strides ? buffer->strides[axis] : stride;
        slice->suboffsets[axis] = buffer->suboffsets ? buffer->suboffsets[axis] : -1;
        stride *= slice->shape[axis];
    }
}

PyObject *ac_memview_acquire(PyObject *source, const AcDemand *demand) {
    if (source == Py_None) Py_RETURN_NONE;
    /* A slice that comes back from Python shares its lease, or each round trip would add a link to a chain. */
    if (Py_IS_TYPE(source, &ac_memobject_type)) {
        AcSlice *known = (AcSlice *)source;
        if (!(known->lease->buffer.readonly && demand->flags & PyBUF_WRITABLE))
            return check_ndim(known->ndim, demand) < 0 || check(known, demand) < 0 ? NULL : Py_NewRef(source);
    }
    AcLease *lease = take_block(&spare_leases, sizeof *lease);
    if (!lease) return PyErr_NoMemory();
    *lease = (AcLease){.holds = 1, .source = source, .item = demand->item};
    if (get_strided_buffer(source, &lease->buffer, demand->flags) < 0) {
        free(lease);
        return NULL;
    }
    Py_INCREF(source);
    AcSlice *made = check_ndim(lease->buffer.ndim, demand) < 0 ? NULL
                                                               : slice_in(take_block(&spare_slices, sizeof *made));
    if (made) describe(made, lease);
    if (made && check(made, demand) == 0) return (PyObject *)made;
    free(made);
    end_lease(lease);
    return NULL;
}

static void take_glance(PyObject *source, AcGlance *glance) {
    Py_buffer buffer;
    glance->is_taken = 1, glance->ndim = -1;
    if (!PyObject_CheckBuffer(source)) return;
    if (get_strided_buffer(source, &buffer, PyBUF_FULL_RO) < 0) return PyErr_Clear();
    glance->itemsize = buffer.itemsize, glance->ndim = buffer.ndim;
    glance->is_strided = buffer.strides && !buffer.suboffsets;
    glance->kind = ac_memitem_kind(buffer.format ? buffer.format : "B", buffer.itemsize);
    PyBuffer_Release(&buffer);
}

int ac_memview_fits(PyObject *source, const AcDemand *demand, AcGlance *glance) {
    if (!glance->is_taken) take_glance(source, glance);
    if (glance->ndim >= 0) {
        char kind = demand->item->kind;
        if (glance->itemsize != demand->item->size || glance->ndim != (int)strlen(demand->layout)) return 0;
        if (!demand->cast && glance->kind && strchr("iuf", glance->kind) && strchr("iuf", kind) && kind != glance->kind)
            return 0;
        if (kind == glance->kind && glance->is_strided && !demand->layout[strspn(demand->layout, "s")] &&
            demand->flags == (PyBUF_FORMAT | PyBUF_STRIDES))
            return 1;
    }
    if (!PyObject_CheckBuffer(source)) return 0;
    PyObject *slice = ac_memview_acquire(source, demand);
    if (!slice) {
        PyErr_Clear();
        return 0;
    }
    /* Plain char takes any bytes, but a NumPy array of uint8 is meant for another specialisation. */
    const char *format = ((AcSlice *)slice)->lease->buffer.format;
    int other_sign =
        demand->item->kind == 'c' && format && !strcmp(format, "B") && PyObject_HasAttrString(source, "dtype");
    /* Nor is a NumPy array of text meant for one of numbers. */
    int is_text = format && demand->item->kind == 'u' && *format && strchr("sw", format[strlen(format) - 1]);
    Py_DECREF(slice);
    return !other_sign && !is_text;
}

void ac_memview_reacquire(AcSlot *slice, PyObject *old, const AcDemand *demand) {
    PyObject *refusal = ac_error_fetch(), *again = ac_memview_acquire(old ? old : Py_None, demand);
    ac_set(slice, again ? again : Py_NewRef(Py_None));
    if (again) {
        ac_error_restore(refusal);
        return;
    }
    Py_DECREF(refusal);
    fail(PyExc_ValueError, "Buffer acquisition failed on assignment; and then reacquiring the old buffer failed too!");
}

int ac_memview_is_array(PyObject *value) {
    Py_buffer buffer;
    if (!PyObject_CheckBuffer(value)) return 0;
    if (PyObject_GetBuffer(value, &buffer, PyBUF_FULL_RO) < 0) return -1;
    int has_axes = buffer.ndim > 0;
    PyBuffer_Release(&buffer);
    return has_axes;
}

#include "memview_transfer.h"

PyObject *ac_memview_copy(PyObject *o, char order) {
    const AcSlice *slice = (AcSlice *)o;
    const AcLease *lease = slice->lease;
    PyObject *array = ac_memarray_new(lease->item, lease->buffer.format ? lease->buffer.format : "B",
                                      lease->buffer.itemsize, slice->ndim, slice->shape, order, NULL, 1);
    if (!array) return NULL;
    PyObject *copy = ac_memview_acquire(array, &(AcDemand){lease->item, NULL, PyBUF_RECORDS, 1});
    Py_DECREF(array);
    if (copy) transfer((AcSlice *)copy, slice);
    return copy;
}
