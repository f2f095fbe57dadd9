# Direct access to the memory of `array.array`. CPython has no header for it, so the layout is repeated here.

cdef extern from *:
    """
    typedef struct {
        char typecode;
        int itemsize;
    } autoc_array_descr;

    typedef union {
        void *as_voidptr;
        char *as_chars;
        signed char *as_schars;
        unsigned char *as_uchars;
        short *as_shorts;
        unsigned short *as_ushorts;
        int *as_ints;
        unsigned int *as_uints;
        long *as_longs;
        unsigned long *as_ulongs;
        long long *as_longlongs;
        unsigned long long *as_ulonglongs;
        float *as_floats;
        double *as_doubles;
        wchar_t *as_pyunicodes;
    } autoc_array_data;

    typedef struct {
        PyObject_HEAD
        Py_ssize_t ob_size;
        autoc_array_data data;
        Py_ssize_t allocated;
        autoc_array_descr *ob_descr;
        PyObject *weakreflist;
        Py_ssize_t ob_exports;
    } autoc_array;

    static inline int autoc_array_check(autoc_array *self, Py_ssize_t count) {
        Py_ssize_t twice_the_bytes;
        if ((PyObject *)self == Py_None) PyErr_SetString(PyExc_TypeError, "expected an array, not None");
        else if (count < 0) PyErr_SetString(PyExc_ValueError, "the length of an array cannot be negative");
        else if (__builtin_mul_overflow(count, 2 * self->ob_descr->itemsize, &twice_the_bytes)) PyErr_NoMemory();
        else return 0;
        return -1;
    }

    static inline int autoc_array_allocate(autoc_array *self, Py_ssize_t length, Py_ssize_t room) {
        void *items = PyMem_Realloc(self->data.as_voidptr, (size_t)room * self->ob_descr->itemsize);
        if (!items) {
            PyErr_NoMemory();
            return -1;
        }
        self->data.as_voidptr = items;
        self->ob_size = length;
        self->allocated = room;
        return 0;
    }

    static inline int autoc_array_resize(autoc_array *self, Py_ssize_t length) {
        return autoc_array_check(self, length) < 0 ? -1 : autoc_array_allocate(self, length, length);
    }

    static inline int autoc_array_resize_smart(autoc_array *self, Py_ssize_t length) {
        if (autoc_array_check(self, length) < 0) return -1;
        if (length > self->allocated || length < self->allocated / 4)
            return autoc_array_allocate(self, length, length + length / 2 + 1);
        self->ob_size = length;
        return 0;
    }

    static inline int autoc_array_zero(autoc_array *self) {
        if (autoc_array_check(self, 0) < 0) return -1;
        if (self->ob_size) memset(self->data.as_voidptr, 0, (size_t)self->ob_size * self->ob_descr->itemsize);
        return 0;
    }

    static inline autoc_array *autoc_array_clone(autoc_array *model, Py_ssize_t length, int zero) {
        if (autoc_array_check(model, length) < 0) return NULL;
        PyTypeObject *type = Py_TYPE((PyObject *)model);
        size_t size = (size_t)length * model->ob_descr->itemsize;
        void *items = PyMem_Malloc(size);
        autoc_array *self = (autoc_array *)(items ? type->tp_alloc(type, 0) : PyErr_NoMemory());
        if (!self) return PyMem_Free(items), self;
        self->ob_descr = model->ob_descr;
        self->data.as_voidptr = zero ? memset(items, 0, size) : items;
        self->ob_size = self->allocated = length;
        return self;
    }

    static inline autoc_array *autoc_array_copy(autoc_array *self) {
        autoc_array *copy = autoc_array_clone(self, (PyObject *)self == Py_None ? 0 : self->ob_size, 0);
        if (copy && copy->ob_size)
            memcpy(copy->data.as_voidptr, self->data.as_voidptr, (size_t)self->ob_size * self->ob_descr->itemsize);
        return copy;
    }

    static inline int autoc_array_extend_buffer(autoc_array *self, const char *items, Py_ssize_t count) {
        if (autoc_array_check(self, count) < 0) return -1;
        size_t size = self->ob_descr->itemsize, used = self->ob_size * size;
        size_t offset = (uintptr_t)items - (uintptr_t)self->data.as_chars;
        if (autoc_array_resize_smart(self, self->ob_size + count) < 0) return -1;
        if (offset < used) items = self->data.as_chars + offset;  /* its own items, which may have moved */
        if (count) memcpy(self->data.as_chars + used, items, count * size);
        return 0;
    }

    static inline int autoc_array_extend(autoc_array *self, autoc_array *other) {
        if (autoc_array_check(self, 0) < 0 || autoc_array_check(other, 0) < 0) return -1;
        if (self->ob_descr != other->ob_descr) {
            PyErr_SetString(PyExc_TypeError, "can only extend with an array of the same kind");
            return -1;
        }
        return autoc_array_extend_buffer(self, other->data.as_chars, other->ob_size);
    }
    """
    ctypedef struct arraydescr "autoc_array_descr":
        char typecode
        int itemsize

    ctypedef union _array_data "autoc_array_data":
        void* as_voidptr
        char* as_chars
        signed char* as_schars
        unsigned char* as_uchars
        short* as_shorts
        unsigned short* as_ushorts
        int* as_ints
        unsigned int* as_uints
        long* as_longs
        unsigned long* as_ulongs
        long long* as_longlongs
        unsigned long long* as_ulonglongs
        float* as_floats
        double* as_doubles
        Py_UNICODE* as_pyunicodes

    ctypedef class array.array [object autoc_array]:
        cdef Py_ssize_t ob_size
        cdef arraydescr* ob_descr
        cdef _array_data data

    array clone "autoc_array_clone"(array template, Py_ssize_t length, bint zero)
    array copy "autoc_array_copy"(array self)
    int zero "autoc_array_zero"(array self) except -1

    # These may move the items, even while a buffer or memoryview points at them. The "smart" ones leave room to grow.
    int resize "autoc_array_resize"(array self, Py_ssize_t n) except -1
    int resize_smart "autoc_array_resize_smart"(array self, Py_ssize_t n) except -1
    int extend "autoc_array_extend"(array self, array other) except -1
    int extend_buffer "autoc_array_extend_buffer"(array self, const char* stuff, Py_ssize_t n) except -1
