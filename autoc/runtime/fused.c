/* A fused function is a native function that hands each call on to one of its copies, and can be indexed for them. A
 * function object has no spare fields, so its parts are the cells of its closure. */
#include "autoc.h"

enum { SELECTOR, COPIES, SIGNATURES };

static PyObject *part(PyObject *function, int index) { return PyCell_GET(ac_closure_cell(function, index)); }

static PyObject *get_closure(PyObject *function, void *unused) { Py_RETURN_NONE; }

static PyObject *get_signatures(PyObject *function, void *unused) { return Py_NewRef(part(function, SIGNATURES)); }

static PyObject *dispatch(PyObject *function, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    PyObject *selector = part(function, SELECTOR);
    PyObject *index = ((PyFunctionObject *)selector)->vectorcall(selector, args, nargsf, kwnames);
    if (!index) return NULL;
    PyObject *copy = PyTuple_GET_ITEM(part(function, COPIES), PyLong_AsSsize_t(index));
    Py_DECREF(index);
    return ((PyFunctionObject *)copy)->vectorcall(copy, args, nargsf, kwnames);
}

/* An index is a signature, or one item for each fused type: a class, or something that prints as a C type. */
static PyObject *signature_of(PyObject *index) {
    if (!PyTuple_Check(index)) return PyType_Check(index) ? PyType_GetName((PyTypeObject *)index) : PyObject_Str(index);
    PyObject *joined = PyUnicode_New(0, 0);
    for (Py_ssize_t i = 0; joined && i < PyTuple_GET_SIZE(index); i++) {
        PyObject *name = signature_of(PyTuple_GET_ITEM(index, i));
        Py_SETREF(joined, name ? PyUnicode_FromFormat(i ? "%U|%U" : "%U%U", joined, name) : NULL);
        Py_XDECREF(name);
    }
    return joined;
}

static PyObject *subscript(PyObject *function, PyObject *index) {
    PyObject *signature = signature_of(index);
    PyObject *copy = signature ? PyObject_GetItem(part(function, SIGNATURES), signature) : NULL;
    Py_XDECREF(signature);
    return copy;
}

/* ---- Bound to an instance ---- */

static PyObject *subscript_method(PyObject *method, PyObject *index) {
    PyObject *copy = PyObject_GetItem(((PyMethodObject *)method)->im_func, index);
    PyObject *bound = copy ? PyMethod_New(copy, ((PyMethodObject *)method)->im_self) : NULL;
    Py_XDECREF(copy);
    return bound;
}

/* CPython may reuse the memory for a plain method. */
static void free_method(PyObject *method) {
    Py_SET_TYPE(method, &PyMethod_Type);
    PyMethod_Type.tp_dealloc(method);
}

static PyObject *compare_methods(PyObject *left, PyObject *right, int op) {
    if ((op != Py_EQ && op != Py_NE) || !PyObject_TypeCheck(right, &PyMethod_Type)) Py_RETURN_NOTIMPLEMENTED;
    PyMethodObject *a = (PyMethodObject *)left, *b = (PyMethodObject *)right;
    return PyBool_FromLong((a->im_func == b->im_func && a->im_self == b->im_self) == (op == Py_EQ));
}

static PyTypeObject method_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "method",
    .tp_base = &PyMethod_Type,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = free_method,
    .tp_richcompare = compare_methods,
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = subscript_method},
};

static PyObject *bind(PyObject *function, PyObject *instance, PyObject *type) {
    if (!instance || instance == Py_None) return Py_NewRef(function);
    PyObject *method = PyMethod_New(function, instance);
    if (method) Py_SET_TYPE(method, &method_type);
    return method;
}

/* From 3.13 on, a classmethod makes a plain method without asking its function to bind. */
static PyObject *bind_to_class(PyObject *wrapper, PyObject *instance, PyObject *type) {
    PyObject *method = PyClassMethod_Type.tp_descr_get(wrapper, instance, type);
    if (method && Py_IS_TYPE(method, &PyMethod_Type)) Py_SET_TYPE(method, &method_type);
    return method;
}

static PyTypeObject class_method_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "classmethod",
    .tp_base = &PyClassMethod_Type,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_descr_get = bind_to_class,
};

/* ---- Making one ---- */

static PyTypeObject fused_type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "function",
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_METHOD_DESCRIPTOR | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_descr_get = bind,
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = subscript},
    .tp_getset = (PyGetSetDef[]){{"__signatures__", get_signatures}, {"__closure__", get_closure}, {NULL}},
};

/* A type's own __doc__ would hide that of each function. */
static int make_ready(PyTypeObject *type) {
    if (PyType_HasFeature(type, Py_TPFLAGS_READY)) return 0;
    if (PyType_Ready(type) < 0 || PyDict_DelItemString(type->tp_dict, "__doc__") < 0) return -1;
    PyType_Modified(type);
    return 0;
}

static PyObject *new_parts(PyObject *selector, PyObject *signatures, PyObject *copies) {
    PyObject *table = PyDict_New();
    for (Py_ssize_t i = 0; table && i < PyTuple_GET_SIZE(copies); i++)
        if (PyDict_SetItem(table, PyTuple_GET_ITEM(signatures, i), PyTuple_GET_ITEM(copies, i)) < 0) Py_CLEAR(table);
    if (!table) return NULL;
    PyObject *parts = Py_BuildValue("NNN", PyCell_New(selector), PyCell_New(copies), PyCell_New(table));
    Py_DECREF(table);
    return parts;
}

int ac_fused_decorated(PyObject *made) {
    if (!Py_IS_TYPE(made, &PyClassMethod_Type)) return 0;
    PyObject *function = make_ready(&class_method_type) < 0 ? NULL : PyObject_GetAttrString(made, "__func__");
    if (!function) return -1;
    if (Py_IS_TYPE(function, &fused_type)) Py_SET_TYPE(made, &class_method_type);
    Py_DECREF(function);
    return 0;
}

PyObject *ac_fused_new(PyObject *selector, PyObject *signatures, PyObject *copies) {
    fused_type.tp_base = &ac_function_type;
    method_type.tp_hash = PyMethod_Type.tp_hash;
    if (make_ready(&fused_type) < 0 || make_ready(&method_type) < 0) return NULL;
    PyObject *parts = new_parts(selector, signatures, copies);
    PyObject *annotations = parts ? PyObject_GetAttrString(selector, "__annotations__") : NULL;
    PyFunctionObject *model = (PyFunctionObject *)selector, *made = NULL;
    /* Only the code of a copy says whether this is a generator or a coroutine. */
    if (annotations)
        made = (PyFunctionObject *)ac_function_new(PyFunction_GET_CODE(PyTuple_GET_ITEM(copies, 0)), model->func_globals,
                                                   dispatch, model->func_defaults, model->func_kwdefaults, annotations,
                                                   parts);
    Py_XDECREF(parts);
    Py_XDECREF(annotations);
    if (!made) return NULL;
    Py_SETREF(made->func_name, Py_NewRef(model->func_name));
    Py_SETREF(made->func_qualname, Py_NewRef(model->func_qualname));
    Py_XSETREF(made->func_doc, Py_XNewRef(model->func_doc));
    Py_SET_TYPE(made, &fused_type);
    return (PyObject *)made;
}
