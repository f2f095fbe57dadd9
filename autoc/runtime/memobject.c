/* A typed memoryview as Python code sees it: a sequence that exports its buffer again. */
#include "autoc.h"

static int refuse(PyObject *type, const char *message) {
    PyErr_SetString(type, message);
    return -1;
}

static Py_ssize_t item_count(const AcSlice *self) {
    Py_ssize_t count = 1;
    for (int axis = 0; axis < self->ndim; axis++) count *= self->shape[axis];
    return count;
}

static int last_indirect_axis(const AcSlice *self) {
    int axis = self->ndim - 1;
    while (axis >= 0 && self->suboffsets[axis] < 0) axis--;
    return axis;
}

int ac_memobject_export(PyObject *owner, Py_buffer *buffer, int flags) {
    static const struct {
        int flag;
        char order;
    } orders[] = {{PyBUF_C_CONTIGUOUS, 'C'}, {PyBUF_F_CONTIGUOUS, 'F'}, {PyBUF_ANY_CONTIGUOUS, 'A'}};
    int strided = (flags & PyBUF_STRIDES) == PyBUF_STRIDES;
    if (flags & PyBUF_WRITABLE && buffer->readonly)
        return refuse(PyExc_ValueError, "Cannot create writable memory view from read-only memoryview");
    if (buffer->suboffsets && (flags & PyBUF_INDIRECT) != PyBUF_INDIRECT)
        return refuse(PyExc_BufferError, "the memoryview has indirect dimensions");
    for (int i = 0; i < 3; i++)
        if (((flags & orders[i].flag) == orders[i].flag || (!i && !strided)) &&
            !PyBuffer_IsContiguous(buffer, orders[i].order))
            return refuse(strided ? PyExc_ValueError : PyExc_BufferError,
                          "the buffer is not contiguous in the order asked for");
    if (!strided) buffer->strides = NULL;
    if (!(flags & PyBUF_ND)) buffer->shape = NULL, buffer->ndim = 1;
    if (!(flags & PyBUF_FORMAT)) buffer->format = NULL;
    buffer->obj = Py_NewRef(owner);
    return 0;
}

static int get_buffer(AcSlice *self, Py_buffer *buffer, int flags) {
    const Py_buffer *whole = &self->lease->buffer;
    *buffer = (Py_buffer){self->data,
                          NULL,
                          item_count(self) * whole->itemsize,
                          whole->itemsize,
                          whole->readonly,
                          self->ndim,
                          whole->format,
                          self->shape,
                          self->strides,
                          last_indirect_axis(self) < 0 ? NULL : self->suboffsets};
    return ac_memobject_export((PyObject *)self, buffer, flags);
}

static int add_axis(AcSlice *part, Py_ssize_t length, Py_ssize_t stride, Py_ssize_t suboffset) {
    if (part->ndim == AC_MAX_AXES) return refuse(PyExc_IndexError, "the slice would have too many dimensions");
    part->shape[part->ndim] = length, part->strides[part->ndim] = stride, part->suboffsets[part->ndim++] = suboffset;
    return 0;
}

/* After an indirect axis, an offset applies once its pointers have been followed. */
static void advance(AcSlice *part, Py_ssize_t offset) {
    int axis = last_indirect_axis(part);
    if (axis < 0) part->data += offset;
    else part->suboffsets[axis] += offset;
}

/* Without a key, the whole axis is kept. */
static int narrow(const AcSlice *self, int axis, PyObject *key, int one_item, AcSlice *part) {
    if (axis == self->ndim) return refuse(PyExc_IndexError, "too many indices for the memoryview");
    Py_ssize_t length = self->shape[axis], stride = self->strides[axis], start = 0, stop = length, step = 1;
    if (!key || PySlice_Check(key)) {
        PyObject *given_step = key ? ((PySliceObject *)key)->step : Py_None;
        if (PyLong_Check(given_step) && !PyObject_IsTrue(given_step)) {
            PyErr_Format(PyExc_ValueError, "Step may not be zero (axis %d)", axis);
            return -1;
        }
        if (key && PySlice_Unpack(key, &start, &stop, &step) < 0) return -1;
        length = PySlice_AdjustIndices(length, &start, &stop, step);
        advance(part, start * stride);
        return add_axis(part, length, stride * step, self->suboffsets[axis]);
    }
    if (!PyIndex_Check(key)) {
        PyErr_Format(PyExc_TypeError, "Cannot index with type '%S'", Py_TYPE(key));
        return -1;
    }
    Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
    if (index == -1 && PyErr_Occurred()) return -1;
    if (index < -length || index >= length) {
        ac_memview_index_error(self->lease, axis, one_item ? "Out of bounds on buffer access" : "Index out of bounds",
                               "");
        return -1;
    }
    advance(part, (index < 0 ? index + length : index) * stride);
    if (self->suboffsets[axis] >= 0 && part->ndim)
        return refuse(PyExc_IndexError, "All dimensions before an indexed indirect one must be indexed and not sliced");
    part->data = ac_follow(part->data, self->suboffsets[axis]);
    return 0;
}

static int select_part(const AcSlice *self, PyObject *key, AcSlice *part) {
    PyObject **keys = PyTuple_Check(key) ? PySequence_Fast_ITEMS(key) : &key;
    Py_ssize_t count = PyTuple_Check(key) ? PyTuple_GET_SIZE(key) : 1, unnamed = self->ndim;
    int axis = 0, one_item = count == self->ndim;
    part->lease = self->lease, part->data = self->data, part->ndim = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        unnamed -= keys[i] != Py_None && keys[i] != Py_Ellipsis;
        one_item &= PyIndex_Check(keys[i]);
    }
    for (Py_ssize_t i = 0; i <= count; i++) {
        if (i == count || keys[i] == Py_Ellipsis) {
            for (; unnamed > 0; unnamed--)
                if (narrow(self, axis++, NULL, 0, part) < 0) return -1;
        } else if ((keys[i] == Py_None ? add_axis(part, 1, 0, -1) : narrow(self, axis++, keys[i], one_item, part)) <
                   0) {
            return -1;
        }
    }
    return 0;
}

/* NULL unless it is plainly an item of a row. */
static char *plain_item(const AcSlice *self, Py_ssize_t index) {
    int is_plain = self->ndim == 1 && self->suboffsets[0] < 0 && (size_t)index < (size_t)self->shape[0];
    return is_plain ? self->data + index * self->strides[0] : NULL;
}

static char *plain_item_at(const AcSlice *self, PyObject *key) {
    int64_t index;
    return ac_unbox_int(key, &index) ? plain_item(self, index) : NULL;
}

static PyObject *subscript(AcSlice *self, PyObject *key) {
    AcSlice part;
    if ((part.data = plain_item_at(self, key))) return ac_memitem_get(self->lease, part.data);
    if (select_part(self, key, &part) < 0) return NULL;
    return part.ndim ? ac_memview_own((PyObject *)&part) : ac_memitem_get(self->lease, part.data);
}

static int fill(AcSlice *part, PyObject *value) {
    char *item = PyMem_Calloc(1, part->lease->buffer.itemsize);
    int status = item ? ac_memitem_set(part->lease, item, value) : refuse(PyExc_MemoryError, "");
    if (status == 0) ac_memview_fill((PyObject *)part, item);
    if (status == 0 && part->lease->item && part->lease->item->kind == 'o') Py_DECREF(value);
    PyMem_Free(item);
    return status;
}

static int copy_from(AcSlice *part, PyObject *value) {
    const AcLease *own = part->lease;
    PyObject *source = ac_memview_acquire(value, &(AcDemand){own->item, NULL, PyBUF_FULL_RO});
    if (!source) return -1;
    int fits = ((AcSlice *)source)->lease->buffer.itemsize == own->buffer.itemsize;
    int status =
        fits ? ac_memview_assign((PyObject *)part, source) : refuse(PyExc_ValueError, "the items differ in size");
    Py_DECREF(source);
    return status;
}

static int assign_subscript(AcSlice *self, PyObject *key, PyObject *value) {
    AcSlice part;
    if (!value) return refuse(PyExc_TypeError, "Cannot delete from a memoryview");
    if (self->lease->buffer.readonly) return refuse(PyExc_TypeError, "Cannot assign to read-only memoryview");
    if ((part.data = plain_item_at(self, key))) return ac_memitem_set(self->lease, part.data, value);
    if (select_part(self, key, &part) < 0) return -1;
    if (!part.ndim) return ac_memitem_set(self->lease, part.data, value);
    int is_array = PyBytes_Check(value) && self->lease->buffer.itemsize > 1 ? 0 : ac_memview_is_array(value);
    return is_array < 0 ? -1 : is_array ? copy_from(&part, value) : fill(&part, value);
}

static Py_ssize_t length(AcSlice *self) { return self->ndim ? self->shape[0] : 0; }

static PyObject *item(AcSlice *self, Py_ssize_t index) {
    const char *plain = plain_item(self, index);
    if (plain) return ac_memitem_get(self->lease, plain);
    PyObject *key = PyLong_FromSsize_t(index), *found = key ? subscript(self, key) : NULL;
    Py_XDECREF(key);
    return found;
}

static PyObject *per_axis(AcSlice *self, void *offset) {
    PyObject *tuple = PyTuple_New(self->ndim);
    for (int axis = 0; tuple && axis < self->ndim; axis++) {
        PyObject *number = PyLong_FromSsize_t(((Py_ssize_t *)((char *)self + (size_t)offset))[axis]);
        if (number) PyTuple_SET_ITEM(tuple, axis, number);
        else Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *transposed(AcSlice *self, void *unused) {
    if (last_indirect_axis(self) >= 0)
        return PyErr_Format(PyExc_ValueError, "Cannot transpose memoryview with indirect dimensions");
    AcSlice turned = *self;
    for (int axis = 0, other = self->ndim - 1; other >= 0; axis++, other--)
        turned.shape[axis] = self->shape[other], turned.strides[axis] = self->strides[other];
    return ac_memview_own((PyObject *)&turned);
}

static PyObject *base(AcSlice *self, void *unused) { return Py_NewRef(self->lease->source); }
static PyObject *ndim(AcSlice *self, void *unused) { return PyLong_FromLong(self->ndim); }
static PyObject *itemsize(AcSlice *self, void *unused) { return PyLong_FromSsize_t(self->lease->buffer.itemsize); }
static PyObject *size(AcSlice *self, void *unused) { return PyLong_FromSsize_t(item_count(self)); }
static PyObject *nbytes(AcSlice *self, void *unused) {
    return PyLong_FromSsize_t(item_count(self) * self->lease->buffer.itemsize);
}
static PyObject *copy(PyObject *self, PyObject *unused) { return ac_memview_copy(self, 'C'); }
static PyObject *copy_fortran(PyObject *self, PyObject *unused) { return ac_memview_copy(self, 'F'); }
static PyObject *is_c_contig(PyObject *self, PyObject *unused) {
    return PyBool_FromLong(ac_memview_is_contiguous(self, 'C', 1));
}
static PyObject *is_f_contig(PyObject *self, PyObject *unused) {
    return PyBool_FromLong(ac_memview_is_contiguous(self, 'F', 1));
}

static PyObject *described(AcSlice *self, const char *format) {
    PyObject *name = PyType_GetName(Py_TYPE(self->lease->source));
    if (name) Py_SETREF(name, PyUnicode_FromFormat(format, name, self));
    return name;
}

static PyObject *repr(AcSlice *self) { return described(self, "<MemoryView of %R at %p>"); }
static PyObject *str(AcSlice *self) { return described(self, "<MemoryView of %R object>"); }

static PyGetSetDef attributes[] = {
    {"shape", (getter)per_axis, .closure = (void *)offsetof(AcSlice, shape)},
    {"strides", (getter)per_axis, .closure = (void *)offsetof(AcSlice, strides)},
    {"suboffsets", (getter)per_axis, .closure = (void *)offsetof(AcSlice, suboffsets)},
    {"T", (getter)transposed}, {"base", (getter)base}, {"ndim", (getter)ndim}, {"itemsize", (getter)itemsize},
    {"size", (getter)size}, {"nbytes", (getter)nbytes}, {NULL},
};

static PyMethodDef methods[] = {
    {"copy", copy, METH_NOARGS}, {"copy_fortran", copy_fortran, METH_NOARGS},
    {"is_c_contig", is_c_contig, METH_NOARGS}, {"is_f_contig", is_f_contig, METH_NOARGS}, {NULL},
};

PyTypeObject ac_memobject_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "autoc.memoryview",
    .tp_basicsize = sizeof(AcSlice),
    .tp_dealloc = ac_memview_dealloc,
    .tp_repr = (reprfunc)repr,
    .tp_str = (reprfunc)str,
    .tp_as_sequence = &(PySequenceMethods){.sq_length = (lenfunc)length, .sq_item = (ssizeargfunc)item},
    .tp_as_mapping = &(PyMappingMethods){(lenfunc)length, (binaryfunc)subscript, (objobjargproc)assign_subscript},
    .tp_as_buffer = &(PyBufferProcs){(getbufferproc)get_buffer},
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_SEQUENCE,
    .tp_methods = methods,
    .tp_getset = attributes,
};

/* Readies the type, as a collections.abc.Sequence with that class's `count` and `index`. */
int ac_memobject_make_sequence(PyTypeObject *type) {
    PyObject *module = PyType_Ready(type) < 0 ? NULL : PyImport_ImportModule("_collections_abc");
    PyObject *sequence = module ? PyObject_GetAttrString(module, "Sequence") : NULL;
    int status = sequence ? ac_status_of(PyObject_CallMethod(sequence, "register", "O", type)) : -1;
    for (int i = 0; status == 0 && i < 2; i++) {
        const char *name = i ? "index" : "count";
        PyObject *method = PyObject_GetAttrString(sequence, name);
        status = method ? PyDict_SetItemString(type->tp_dict, name, method) : -1;
        Py_XDECREF(method);
    }
    PyType_Modified(type);
    Py_XDECREF(sequence);
    Py_XDECREF(module);
    return status;
}

__attribute__((constructor)) static void set_up(void) {
    if (ac_memobject_make_sequence(&ac_memobject_type) < 0) PyErr_WriteUnraisable(NULL);
}
