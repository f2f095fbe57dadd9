/* The first pass through a guard on a function's identity, and every miss. */
#include "autoc.h"

PyObject *ac_known_builtin(AcModule *module, PyObject *name, AcGlobalCache *cache, PyObject **remembered) {
    if (*remembered == AC_UNKNOWN) {
        const char *text = PyUnicode_AsUTF8(name);
        if (!text) return NULL;
        *remembered = ac_known_original(text);
    }
    return ac_globals_get(module->globals, module->builtins, name, cache);
}

/* Goes by the module's C definition, which Python code cannot change. */
int ac_known_function(PyObject *function, PyObject **remembered, const char *module, const char *name) {
    if (!PyCFunction_CheckExact(function)) return 0;
    PyCFunctionObject *builtin = (PyCFunctionObject *)function;
    PyObject *home = builtin->m_self;
    PyModuleDef *definition = home && PyModule_Check(home) ? PyModule_GetDef(home) : NULL;
    if (!definition || strcmp(definition->m_name, module) || strcmp(builtin->m_ml->ml_name, name)) return 0;
    if (!*remembered || *remembered == AC_UNKNOWN) *remembered = Py_NewRef(function);
    return 1;
}

/* ---- The real builtins ---- */

static int is_original(PyObject *candidate, const char *name, PyModuleDef *definition) {
    if (!candidate) return 0;
    if (PyType_Check(candidate)) {
        PyTypeObject *type = (PyTypeObject *)candidate;
        return !(type->tp_flags & Py_TPFLAGS_HEAPTYPE) && !strcmp(type->tp_name, name);
    }
    if (!PyCFunction_CheckExact(candidate)) return 0;
    for (PyMethodDef *method = definition->m_methods; method->ml_name; method++)
        if (((PyCFunctionObject *)candidate)->m_ml == method) return !strcmp(method->ml_name, name);
    return 0;
}

/* Borrowed. Looks in the module and then in the copy of its dict that the import system took at start-up. */
static PyObject *find_original(const char *name) {
    PyObject *module = PyImport_AddModule("builtins");
    PyModuleDef *definition = module ? PyModule_GetDef(module) : NULL;
    if (!definition) return NULL;
    PyObject *candidate = PyDict_GetItemString(PyModule_GetDict(module), name);
    if (!is_original(candidate, name, definition) && definition->m_base.m_copy)
        candidate = PyDict_GetItemString(definition->m_base.m_copy, name);
    return is_original(candidate, name, definition) ? candidate : NULL;
}

PyObject *ac_known_original(const char *name) {
    static PyObject *known; /* keeps them alive, and the answers the same */
    static PyObject nothing = {.ob_type = &PyBaseObject_Type};
    if (!known) {
        Py_SET_REFCNT(&nothing, INT32_MAX / 2);
        known = PyDict_New();
    }
    PyObject *original = known ? PyDict_GetItemString(known, name) : NULL;
    if (original) return original;
    if (known && (original = find_original(name)) && PyDict_SetItemString(known, name, original) == 0) return original;
    PyErr_Clear();
    return &nothing;
}

PyObject *ac_known_call(PyObject **original, const char *name, Py_ssize_t count, PyObject **args) {
    if (!*original) *original = ac_known_original(name);
    return PyObject_Vectorcall(*original, args, count, NULL);
}
