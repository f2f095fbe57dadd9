/* A heap type reads its `__module__` straight from its dict, where the descriptor for its instances must be too. So the
 * entry is both: a str that hands attribute access on to the descriptor. */
#include "autoc.h"

/* Never freed, like the class that holds it. */
typedef struct {
    PyUnicodeObject text;
    PyObject *descriptor, *own;
} Twofold;

static PyObject *get(PyObject *self, PyObject *instance, PyObject *type) {
    Twofold *both = (Twofold *)self;
    descrgetfunc bind = Py_TYPE(both->descriptor)->tp_descr_get;
    if (!instance) return Py_NewRef(both->own);
    return bind ? bind(both->descriptor, instance, type) : Py_NewRef(both->descriptor);
}

static int set(PyObject *self, PyObject *instance, PyObject *value) {
    PyObject *descriptor = ((Twofold *)self)->descriptor;
    if (Py_TYPE(descriptor)->tp_descr_set) return Py_TYPE(descriptor)->tp_descr_set(descriptor, instance, value);
    PyErr_Format(PyExc_AttributeError, "this attribute of '%.200s' objects is read-only", Py_TYPE(instance)->tp_name);
    return -1;
}

/* The pickle of a class names its module, which must load as a plain str. */
static PyObject *reduce(PyObject *self, PyObject *unused) {
    return Py_BuildValue("O(N)", &PyUnicode_Type, PyUnicode_FromObject(self));
}

static PyTypeObject twofold_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "class_and_instance_attribute",
    .tp_basicsize = sizeof(Twofold),
    .tp_base = &PyUnicode_Type,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_descr_get = get,
    .tp_descr_set = set,
    .tp_methods = (PyMethodDef[]){{"__reduce__", reduce, METH_NOARGS}, {NULL}},
};

PyObject *ac_twofold_new(PyObject *descriptor, PyObject *own) {
    PyObject *args = PyType_Ready(&twofold_type) < 0 ? NULL : PyTuple_Pack(own != Py_None, own);
    Twofold *both = args ? (Twofold *)PyUnicode_Type.tp_new(&twofold_type, args, NULL) : NULL;
    Py_XDECREF(args);
    if (!both) return NULL;
    both->descriptor = Py_NewRef(descriptor);
    both->own = Py_NewRef(own);
    return (PyObject *)both;
}
