/* One entry of NumPy's C API makes a ufunc. Its place in the table is fixed, so this needs none of NumPy's headers. */
#include "autoc.h"

enum { FROM_FUNC_AND_DATA = 1, NO_IDENTITY = -1 };

typedef PyObject *(*Maker)(void **loops, void *const *data, const char *types, int count, int inputs, int outputs,
                           int identity, const char *name, const char *doc, int unused);

PyObject *ac_ufunc_new(const char *name, const char *doc, void **loops, const char *types, int count, int inputs,
                       int outputs) {
    PyObject *module = PyImport_ImportModule("numpy._core._multiarray_umath");
    PyObject *capsule = module ? PyObject_GetAttrString(module, "_UFUNC_API") : NULL;
    void **api = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    Py_XDECREF(capsule);
    Py_XDECREF(module);
    if (!api) return NULL;
    return ((Maker)api[FROM_FUNC_AND_DATA])(loops, NULL, types, count, inputs, outputs, NO_IDENTITY, name, doc, 0);
}
