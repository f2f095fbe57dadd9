/* What the interpreter would do with a frame's namespaces, given them as arguments. */
#include "autoc.h"

enum { SMALL_STORAGE = 16 };

static PyObject *new_storage(size_t size) {
    PyObject *storage = PyBytes_FromStringAndSize(NULL, size);
    if (storage) memset(PyBytes_AS_STRING(storage), 0, size);
    return storage;
}

/* The latest few are kept, to serve again if their cells have died by then. */
static PyObject *small_storage(void) {
    static PyObject *latest[8];
    static size_t turn;
    PyObject **kept = &latest[turn++ % Py_ARRAY_LENGTH(latest)];
    if (*kept && Py_REFCNT(*kept) == 1) memset(PyBytes_AS_STRING(*kept), 0, SMALL_STORAGE);
    else Py_XSETREF(*kept, new_storage(SMALL_STORAGE));
    return Py_XNewRef(*kept);
}

PyObject *ac_scope_cell(size_t size) {
    PyObject *storage = AC_KEEPS_DEAD && size <= SMALL_STORAGE ? small_storage() : new_storage(size);
    PyObject *cell = storage ? ac_convert_cell(storage) : NULL;
    Py_XDECREF(storage);
    return cell;
}

static void free_box(PyObject *box) {
    if (((AcBox *)box)->dispose) ((AcBox *)box)->dispose(ac_box_storage(box));
    PyObject_Free(box);
}

PyObject *ac_scope_box(size_t size) {
    _Static_assert(offsetof(AcBox, storage) == offsetof(PyBytesObject, ob_sval), "ac_cell_storage reads both");
    static PyTypeObject type = {PyVarObject_HEAD_INIT(NULL, 0).tp_name = "autoc.box", .tp_itemsize = 1,
                                .tp_basicsize = offsetof(AcBox, storage), .tp_dealloc = free_box};
    return PyType_Ready(&type) < 0 ? NULL : PyType_GenericAlloc(&type, size);
}

int ac_scope_annotate(PyObject *names, PyObject *name, PyObject *annotation) {
    PyObject *annotations = PyMapping_GetItemString(names, "__annotations__");
    if (!annotations) {
        if (!ac_swallow(PyExc_KeyError) || !(annotations = PyDict_New())) return -1;
        if (PyMapping_SetItemString(names, "__annotations__", annotations) < 0) Py_CLEAR(annotations);
    }
    int status = annotations ? PyObject_SetItem(annotations, name, annotation) : -1;
    Py_XDECREF(annotations);
    return status;
}

PyObject *ac_scope_sorted_keys(PyObject *names) {
    PyObject *keys = PyMapping_Keys(names);
    if (keys && PyList_Sort(keys) < 0) Py_CLEAR(keys);
    return keys;
}

PyObject *ac_scope_evaluate(PyObject *function, PyObject *source, PyObject *globals, PyObject *locals,
                            PyObject *own_globals, PyObject *own_locals) {
    if (globals == Py_None) {
        globals = own_globals;
        if (locals == Py_None) locals = own_locals;
    }
    return PyObject_CallFunctionObjArgs(function, source, globals, locals, NULL);
}

static PyObject *itself(PyObject *function, PyObject *instance, PyObject *owner) { return Py_NewRef(function); }

int ac_scope_never_bind(PyObject *function) {
    static PyTypeObject type = {PyVarObject_HEAD_INIT(NULL, 0).tp_name = "function", .tp_base = &ac_function_type,
                                .tp_flags = Py_TPFLAGS_DEFAULT, .tp_descr_get = itself};
    if (!(type.tp_flags & Py_TPFLAGS_READY)) {
        /* The type's own __doc__ would hide that of each function. */
        if (PyType_Ready(&type) < 0 || PyDict_DelItemString(type.tp_dict, "__doc__") < 0) return -1;
        PyType_Modified(&type);
    }
    Py_SET_TYPE(function, &type);
    return 0;
}
