/* Starts a library as an ordinary extension module, with no autoc to do it. Its state is static, so every import in a
 * process gets the module of the first, or its exception. */
#include "autoc.h"

#include "shipped.h"

extern PyObject *PyInit__autoc_unit(void);

static PyObject *first, *failure;

PyObject *ac_shipped_create(PyObject *spec, PyModuleDef *definition) {
    if (PyInterpreterState_Get() != PyInterpreterState_Main())
        return PyErr_Format(PyExc_ImportError, "compiled code runs only in the main interpreter");
    if (failure) return ac_give_exception(Py_NewRef(failure)), NULL;
    if (first) return Py_NewRef(first);
    PyObject *name = PyObject_GetAttrString(spec, "name"), *module = name ? PyModule_NewObject(name) : NULL;
    Py_XDECREF(name);
    return module;
}

int ac_shipped_execute(PyObject *module, const char *paths, Py_ssize_t size) {
    if (first == module) return 0;
    first = Py_NewRef(module);
    PyObject *spec = PyObject_GetAttrString(module, "__spec__");
    PyObject *handle = spec ? PyModule_FromDefAndSpec((PyModuleDef *)PyInit__autoc_unit(), spec) : NULL;
    PyObject *names = handle ? PyMarshal_ReadObjectFromString(paths, size) : NULL;
    PyObject *result = names ? PyObject_CallMethod(handle, "execute", "OO", module, names) : NULL;
    if (!result) ac_give_exception(Py_NewRef(failure = ac_take_exception()));
    Py_XDECREF(names);
    Py_XDECREF(handle);
    Py_XDECREF(spec);
    Py_XDECREF(result);
    return result ? 0 : -1;
}
