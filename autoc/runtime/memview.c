/* Acquiring a buffer for a typed memoryview, and copying between slices. */
#include "autoc.h"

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

void ac_memview_end_lease(AcLease *lease) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *pending = PyErr_Occurred() ? ac_error_fetch() : NULL;
    PyBuffer_Release(&lease->buffer);
    Py_DECREF(lease->source);
    PyMem_Free(lease);
    if (pending) ac_error_restore(pending);
    PyGILState_Release(gil);
}

PyObject *ac_memview_new(AcLease *lease, char *data, int ndim, int indirect, const Py_ssize_t *axes) {
    AcSlice lent;
    PyObject *slice = ac_lend_slice(&lent, lease, data, ndim, indirect, axes);
    return slice ? ac_memview_own(slice) : NULL;
}

PyObject *ac_memview_own(PyObject *slice) {
    if (slice == Py_None) {
        PyGILState_STATE gil = PyGILState_Ensure();
        Py_INCREF(slice);
        PyGILState_Release(gil);
        return slice;
    }
    AcSlice *made = malloc(sizeof *made);
    if (!made) return fail(PyExc_MemoryError, ""), NULL;
    *made = *(AcSlice *)slice;
    made->ob_base = (PyObject){.ob_refcnt = 1, .ob_type = &ac_memobject_type};
    __atomic_add_fetch(&made->lease->holds, 1, __ATOMIC_RELAXED);
    return (PyObject *)made;
}

void ac_memview_disown(PyObject **variable) {
    PyObject *slice = *variable;
    if (slice && Py_REFCNT(slice) == 1) { /* so no other thread knows it */
        ac_memobject_type.tp_dealloc(slice);
    } else if (slice) {
        PyGILState_STATE gil = PyGILState_Ensure();
        Py_DECREF(slice);
        PyGILState_Release(gil);
    }
}

int ac_memview_is_contiguous(PyObject *o, char order) {
    const AcSlice *slice = (AcSlice *)o;
    Py_ssize_t expected = slice->lease->buffer.itemsize;
    int gaps = 0;
    for (int i = 0; i < slice->ndim; i++) {
        int axis = order == 'F' ? i : slice->ndim - 1 - i;
        gaps |= slice->suboffsets[axis] >= 0 || (slice->shape[axis] > 1 && slice->strides[axis] != expected);
        expected *= slice->shape[axis];
    }
    return !gaps || !expected;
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
    if ((in_c || in_fortran) && ac_memview_is_contiguous((PyObject *)slice, in_c ? 'C' : 'F')) return 0;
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
    AcLease *lease = PyMem_Malloc(sizeof *lease);
    if (!lease) return PyErr_NoMemory();
    *lease = (AcLease){.source = source, .item = demand->item};
    if (PyObject_GetBuffer(source, &lease->buffer, demand->flags) < 0) {
        PyMem_Free(lease);
        return NULL;
    }
    Py_INCREF(source);
    PyObject *made = NULL;
    if (check_ndim(lease->buffer.ndim, demand) == 0) {
        AcSlice slice;
        describe(&slice, lease);
        if (check(&slice, demand) == 0) made = ac_memview_own((PyObject *)&slice);
    }
    if (!made) ac_memview_end_lease(lease);
    return made;
}

int ac_memview_fits(PyObject *source, const AcDemand *demand) {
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
    Py_DECREF(slice);
    return !other_sign;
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

typedef struct {
    const AcSlice *to, *from; /* of one shape; a stride of zero in `from` repeats its items */
    Py_ssize_t itemsize;
    int objects;
} Transfer;

static void transfer_item(const Transfer *t, char *to, const char *from) {
    if (t->objects) Py_XSETREF(*(PyObject **)to, Py_XNewRef(*(PyObject *const *)from));
    else if (t->itemsize == 8) memcpy(to, from, 8);
    else if (t->itemsize == 4) memcpy(to, from, 4);
    else memcpy(to, from, t->itemsize);
}

/* Whether it has filled a row: one too short to repay calls of memcpy, with items that fit a register. */
static int fill_words(char *to, const char *item, Py_ssize_t count, Py_ssize_t size) {
    uint64_t wide;
    uint32_t narrow;
    if (size == 1) return memset(to, *item, count), 1;
    if (count > 1024 || (size != 8 && size != 4)) return 0;
    if (size == 8) for (memcpy(&wide, item, 8); count; count--, to += 8) memcpy(to, &wide, 8);
    else for (memcpy(&narrow, item, 4); count; count--, to += 4) memcpy(to, &narrow, 4);
    return 1;
}

static void transfer(const Transfer *t, int axis, char *to, char *from) {
    const Transfer own = *t; /* which the stores cannot change */
    Py_ssize_t count = own.to->shape[axis], to_step = own.to->strides[axis], from_step = own.from->strides[axis];
    Py_ssize_t to_suboffset = own.to->suboffsets[axis], from_suboffset = own.from->suboffsets[axis];
    int last = axis == own.to->ndim - 1;
    if (last && count && !own.objects && to_suboffset < 0 && from_suboffset < 0 && to_step == own.itemsize) {
        if (from_step == to_step) {
            memcpy(to, from, count * to_step);
            return;
        }
        if (!from_step && fill_words(to, from, count, to_step)) return;
        if (!from_step) { /* each copy doubles what has been filled */
            Py_ssize_t size = count * to_step;
            memcpy(to, from, to_step);
            for (Py_ssize_t done = to_step; done < size; done *= 2) memcpy(to + done, to, Py_MIN(done, size - done));
            return;
        }
    }
    for (; count; count--, to += to_step, from += from_step) {
        if (last) transfer_item(&own, ac_follow(to, to_suboffset), ac_follow(from, from_suboffset));
        else transfer(t, axis + 1, ac_follow(to, to_suboffset), ac_follow(from, from_suboffset));
    }
}

static int holds_objects(const AcSlice *slice) { return slice->lease->item && slice->lease->item->kind == 'o'; }

static void transfer_all(const AcSlice *to, const AcSlice *from, int objects) {
    Transfer t = {to, from, to->lease->buffer.itemsize, objects};
    if (to->ndim) transfer(&t, 0, to->data, from->data);
    else transfer_item(&t, to->data, from->data);
}

void ac_memview_fill(PyObject *target, const void *item) {
    AcSlice repeated = ac_memview_none;
    repeated.data = (char *)item;
    transfer_all((AcSlice *)target, &repeated, holds_objects((AcSlice *)target));
}

/* The addresses that a slice spans: all, if it is indirect. */
static void find_span(const AcSlice *slice, uintptr_t span[2]) {
    span[0] = (uintptr_t)slice->data, span[1] = span[0] + slice->lease->buffer.itemsize;
    for (int axis = 0; axis < slice->ndim; axis++) {
        if (slice->suboffsets[axis] >= 0) {
            span[0] = 0, span[1] = UINTPTR_MAX;
            return;
        }
        span[slice->strides[axis] > 0] += slice->strides[axis] * (slice->shape[axis] - 1);
    }
}

static void add_leading_axes(AcSlice *slice, int ndim) {
    for (int axis = ndim - 1, old = slice->ndim - 1; axis >= 0; axis--, old--) {
        slice->shape[axis] = old < 0 ? 1 : slice->shape[old];
        slice->strides[axis] = old < 0 ? 0 : slice->strides[old];
        slice->suboffsets[axis] = old < 0 ? -1 : slice->suboffsets[old];
    }
    slice->ndim = ndim;
}

static int transfer_through_copy(const AcSlice *to, const AcSlice *from) {
    AcSlice spare = *to;
    Py_ssize_t size = to->lease->buffer.itemsize;
    for (int axis = to->ndim - 1; axis >= 0; size *= to->shape[axis--])
        spare.strides[axis] = size, spare.suboffsets[axis] = -1;
    if (!(spare.data = calloc(size + 1, 1))) return fail(PyExc_MemoryError, "");
    int objects = holds_objects(to);
    transfer_all(&spare, from, objects);
    transfer_all(to, &spare, objects);
    for (size_t i = 0; objects && i < size / sizeof(PyObject *); i++) Py_XDECREF(((PyObject **)spare.data)[i]);
    free(spare.data);
    return 0;
}

int ac_memview_assign(PyObject *target, PyObject *source) {
    if (source == Py_None) return fail(PyExc_TypeError, "Cannot copy from None memoryview slice");
    AcSlice to = *(AcSlice *)target, from = *(AcSlice *)source;
    int ndim = Py_MAX(to.ndim, from.ndim);
    add_leading_axes(&to, ndim);
    add_leading_axes(&from, ndim);
    for (int axis = 0; axis < ndim; axis++) {
        if (from.shape[axis] == 1) from.strides[axis] = 0;
        else if (from.shape[axis] != to.shape[axis])
            return fail(PyExc_ValueError, "got differing extents in dimension %d (got %zd and %zd)", axis,
                        to.shape[axis], from.shape[axis]);
    }
    uintptr_t written[2], read[2];
    find_span(&to, written);
    find_span(&from, read);
    if (written[0] < read[1] && read[0] < written[1]) return transfer_through_copy(&to, &from);
    transfer_all(&to, &from, holds_objects(&to));
    return 0;
}

PyObject *ac_memview_copy(PyObject *o, char order) {
    const AcSlice *slice = (AcSlice *)o;
    const AcLease *lease = slice->lease;
    PyObject *array = ac_memarray_new(lease->item, lease->buffer.format ? lease->buffer.format : "B",
                                      lease->buffer.itemsize, slice->ndim, slice->shape, order, NULL, 1);
    if (!array) return NULL;
    PyObject *copy = ac_memview_acquire(array, &(AcDemand){lease->item, NULL, PyBUF_RECORDS, 1});
    Py_DECREF(array);
    if (copy) transfer_all((AcSlice *)copy, slice, holds_objects(slice));
    return copy;
}
