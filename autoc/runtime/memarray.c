/* cython.view.array: a contiguous block with a shape and a format. What it cannot do itself, a slice of it does. */
#include "autoc.h"

/* Steals `format`. */
static PyObject *create(PyTypeObject *type, const AcItemType *item, PyObject *format, Py_ssize_t itemsize, int ndim,
                        const Py_ssize_t *shape, char order, int allocate) {
    AcArray *self = format ? (AcArray *)type->tp_alloc(type, 0) : NULL;
    if (!self) {
        Py_XDECREF(format);
        return NULL;
    }
    self->format_bytes = format, self->format = PyBytes_AS_STRING(format);
    self->item = item, self->len = self->itemsize = itemsize, self->ndim = ndim;
    self->dtype_is_object = item && item->kind == 'o';
    static PyObject *modes[2];
    if (!(self->mode = Py_XNewRef(ac_interned(modes + (order == 'C'), order == 'C' ? "c" : "fortran")))) goto failed;
    for (int i = 0; i < ndim; i++) {
        int axis = order == 'F' ? i : ndim - 1 - i;
        self->shape[axis] = shape[axis], self->strides[axis] = self->len;
        if (shape[axis] < 0) {
            PyErr_Format(PyExc_ValueError, "Invalid shape in axis %d: %zd.", axis, shape[axis]);
            goto failed;
        }
        if (__builtin_mul_overflow(self->len, shape[axis], &self->len)) goto too_big;
    }
    if (!allocate) return (PyObject *)self;
    if (!(self->data = malloc(Py_MAX(self->len, 1)))) goto too_big;
    self->free_data = 1;
    for (size_t i = 0; self->dtype_is_object && i < self->len / sizeof(PyObject *); i++)
        ((PyObject **)self->data)[i] = Py_NewRef(Py_None);
    return (PyObject *)self;
too_big:
    PyErr_NoMemory();
failed:
    Py_DECREF(self);
    return NULL;
}

PyObject *ac_memarray_new(const AcItemType *item, const char *format, Py_ssize_t itemsize, int ndim,
                          const Py_ssize_t *shape, char order, void *data, int allocate) {
    if (!allocate && !data) return PyErr_Format(PyExc_ValueError, "Cannot create cython.array from NULL pointer");
    PyObject *text = format ? PyBytes_FromString(format) : ac_memitem_format(item);
    PyObject *made = create(&ac_memarray_type, item, text, itemsize, ndim, shape, order, allocate);
    if (made && !allocate) ((AcArray *)made)->data = data;
    return made;
}

static char *parameter_names[] = {"shape", "itemsize", "format", "mode", "allocate_buffer", NULL};

static PyObject *new_array(PyTypeObject *type, PyObject *args, PyObject *kwargs) {
    PyObject *sizes;
    Py_ssize_t itemsize, format_length, shape[AC_MAX_AXES];
    const char *format, *mode = "c";
    int allocate = 1;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O!ns#|sp:array", parameter_names, &PyTuple_Type, &sizes, &itemsize,
                                     &format, &format_length, &mode, &allocate))
        return NULL;
    Py_ssize_t ndim = PyTuple_GET_SIZE(sizes);
    int objects = !strcmp(format, "O");
    if (!ndim) return PyErr_Format(PyExc_ValueError, "Empty shape tuple for cython.array");
    if (ndim > AC_MAX_AXES)
        return PyErr_Format(PyExc_ValueError, "cython.array takes at most %d dimensions", AC_MAX_AXES);
    if (itemsize <= 0) return PyErr_Format(PyExc_ValueError, "itemsize <= 0 for cython.array");
    if (objects && itemsize != sizeof(PyObject *)) return PyErr_Format(PyExc_ValueError, "wrong itemsize for objects");
    if (strcmp(mode, "c") && strcmp(mode, "fortran"))
        return PyErr_Format(PyExc_ValueError, "Invalid mode, expected 'c' or 'fortran', got %s", mode);
    for (int axis = 0; axis < ndim; axis++) {
        shape[axis] = PyNumber_AsSsize_t(PyTuple_GET_ITEM(sizes, axis), PyExc_OverflowError);
        if (PyErr_Occurred()) return NULL;
        if (!shape[axis]) return PyErr_Format(PyExc_ValueError, "Invalid shape in axis %d: 0.", axis);
    }
    return create(type, objects ? &ac_memitem_object : NULL, PyBytes_FromString(format), itemsize, ndim, shape,
                  *mode == 'c' ? 'C' : 'F', allocate);
}

/* Keywords that come in the order of the parameters need no dict. */
static PyObject *call_array_type(PyObject *type, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    Py_ssize_t count = PyVectorcall_NARGS(nargsf);
    for (Py_ssize_t k = 0; kwnames && k < AC_SIZE(kwnames); k++, count++) {
        PyObject *keyword = AC_TUPLE_ITEMS(kwnames)[k];
        if (count + 1 >= (Py_ssize_t)Py_ARRAY_LENGTH(parameter_names) || !ac_is_exact_ascii(keyword) ||
            PyUnicode_CompareWithASCIIString(keyword, parameter_names[count]))
            return ac_call_with_tuple(type, args, nargsf, kwnames);
    }
    PyObject *tuple = ac_tuple_of(count, args), *made = tuple ? new_array((PyTypeObject *)type, tuple, NULL) : NULL;
    ac_release_optional(tuple);
    return made;
}

static void dealloc(AcArray *self) {
    if (self->callback_free_data) {
        self->callback_free_data(self->data);
    } else if (self->free_data && self->data) {
        for (size_t i = 0; self->dtype_is_object && i < self->len / sizeof(PyObject *); i++)
            Py_XDECREF(((PyObject **)self->data)[i]);
        free(self->data);
    }
    Py_XDECREF(self->mode);
    Py_DECREF(self->format_bytes);
    Py_TYPE(self)->tp_free(self);
}

static int export_array(AcArray *self, Py_buffer *buffer, int flags) {
    *buffer = (Py_buffer){self->data, NULL,         self->len,   self->itemsize, 0,
                          self->ndim, self->format, self->shape, self->strides};
    if (self->data) return ac_memobject_export((PyObject *)self, buffer, flags);
    PyErr_SetString(PyExc_ValueError, "the cython.array has no data");
    return -1;
}

static PyObject *memview(PyObject *self, void *unused) {
    return ac_memview_acquire(self, &(AcDemand){((AcArray *)self)->item, NULL, PyBUF_RECORDS, 1});
}

static PyObject *ask_slice(PyObject *self, binaryfunc get, PyObject *key) {
    PyObject *slice = memview(self, NULL);
    if (slice) Py_SETREF(slice, get(slice, key));
    return slice;
}

static PyObject *get_attribute(PyObject *self, PyObject *name) {
    PyObject *found = PyObject_GenericGetAttr(self, name);
    return found || !((AcArray *)self)->data || !ac_swallow(PyExc_AttributeError)
               ? found
               : ask_slice(self, PyObject_GetAttr, name);
}

static PyObject *get_in_array(PyObject *self, PyObject *key) { return ask_slice(self, PyObject_GetItem, key); }

static int set_in_array(PyObject *self, PyObject *key, PyObject *value) {
    PyObject *slice = memview(self, NULL);
    int status = slice ? ac_memobject_type.tp_as_mapping->mp_ass_subscript(slice, key, value) : -1;
    Py_XDECREF(slice);
    return status;
}

static Py_ssize_t array_length(AcArray *self) { return self->shape[0]; }

static PyObject *array_item(PyObject *self, Py_ssize_t index) {
    PyObject *key = PyLong_FromSsize_t(index);
    if (key) Py_SETREF(key, get_in_array(self, key));
    return key;
}

PyTypeObject ac_memarray_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "cython.view.array",
    .tp_basicsize = sizeof(AcArray),
    .tp_dealloc = (destructor)dealloc,
    .tp_as_sequence = &(PySequenceMethods){.sq_length = (lenfunc)array_length, .sq_item = array_item},
    .tp_as_mapping = &(PyMappingMethods){(lenfunc)array_length, get_in_array, set_in_array},
    .tp_getattro = get_attribute,
    .tp_as_buffer = &(PyBufferProcs){(getbufferproc)export_array},
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_SEQUENCE,
    .tp_getset = (PyGetSetDef[]){{"memview", memview}, {NULL}},
    .tp_new = new_array,
    .tp_vectorcall = call_array_type,
};

__attribute__((constructor)) static void set_up_arrays(void) {
    if (ac_memobject_make_sequence(&ac_memarray_type) < 0) PyErr_WriteUnraisable(NULL);
}
