/* Linking modules at import. A module that does not match the .pxd we compiled against is an ImportError. */
#include "autoc.h"

int ac_linkage_export(PyObject *globals, const AcLink *links) {
    PyObject *table = PyDict_New();
    int status = table ? PyDict_SetItemString(globals, "__pyx_capi__", table) : -1;
    for (; status == 0 && links->name; links++) {
        PyObject *capsule = PyCapsule_New(links->address, links->signature, NULL);
        status = capsule ? PyDict_SetItemString(table, links->name, capsule) : -1;
        Py_XDECREF(capsule);
    }
    Py_XDECREF(table);
    return status;
}

/* NULL with no exception if the module lacks it. */
static PyObject *member_of(const char *module, const char *name) {
    PyObject *home = PyImport_ImportModule(module), *member = home ? PyObject_GetAttrString(home, name) : NULL;
    if (home && !member) ac_swallow(PyExc_AttributeError);
    Py_XDECREF(home);
    return member;
}

static int same_but_for_spaces(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " "), b += strspn(b, " ");
        if (*a != *b || !*a) return *a == *b;
    }
}

static int link_one(const char *module, PyObject *table, const AcLink *link) {
    PyObject *capsule = table && PyDict_Check(table) ? PyDict_GetItemString(table, link->name) : NULL;
    if (!capsule || !PyCapsule_CheckExact(capsule)) {
        PyErr_Format(PyExc_ImportError, "%s does not export '%s', which its .pxd declares", module, link->name);
        return -1;
    }
    const char *actual = PyCapsule_GetName(capsule);
    if (!actual || !same_but_for_spaces(actual, link->signature)) {
        PyErr_Format(PyExc_ImportError, "%s.%s is '%s', but its .pxd declares '%s'", module, link->name,
                     actual ? actual : "", link->signature);
        return -1;
    }
    *(void **)link->address = PyCapsule_GetPointer(capsule, actual);
    return 0;
}

int ac_linkage_import(const char *module, const AcLink *links) {
    PyObject *table = member_of(module, "__pyx_capi__");
    int status = PyErr_Occurred() ? -1 : 0;
    for (; status == 0 && links->name; links++) status = link_one(module, table, links);
    Py_XDECREF(table);
    return status;
}

static int check_type(PyTypeObject *type, const char *module, const char *name, size_t size, int exact,
                      void ***vtable, const char *vtable_name) {
    if (!type || !PyType_Check(type)) {
        PyErr_Format(PyExc_ImportError, "%s has no extension type '%s', which its .pxd declares", module, name);
        return -1;
    }
    /* The struct of a type with items may include the first, and padding. */
    size_t actual = type->tp_basicsize;
    size_t slack = type->tp_itemsize ? Py_MAX(type->tp_itemsize, (Py_ssize_t)sizeof(void *)) : 0;
    if (actual + slack < size || (exact && actual > size)) {
        PyErr_Format(PyExc_ImportError, "instances of %s.%s have %zu bytes, but its declaration gives %zu", module,
                     name, actual, size);
        return -1;
    }
    if (!vtable) return 0;
    PyObject *capsule = PyObject_GetAttrString((PyObject *)type, "__pyx_vtable__");
    *vtable = capsule ? PyCapsule_GetPointer(capsule, vtable_name) : NULL;
    Py_XDECREF(capsule);
    if (*vtable) return 0;
    ac_error_replace(PyExc_ImportError,
                     capsule && vtable_name ? "%s.%s has C methods that pass memoryviews, so autoc must build it too"
                                            : "%s.%s lacks the C methods that its .pxd declares", module, name);
    return -1;
}

PyTypeObject *ac_linkage_type(const char *module, const char *name, size_t size, int exact, void ***vtable,
                              const char *vtable_name) {
    PyTypeObject *type = (PyTypeObject *)member_of(module, name);
    if (PyErr_Occurred() || check_type(type, module, name, size, exact, vtable, vtable_name) < 0) Py_CLEAR(type);
    return type;
}
