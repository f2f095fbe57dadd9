/* The first pass through a guard on a function's identity, and every miss. */
#include "autoc.h"

PyObject *ac_known_builtin(AcModule *module, PyObject *name, AcGlobalCache *cache, PyObject **remembered) {
    if (*remembered == AC_UNKNOWN) {
        const char *text = PyUnicode_AsUTF8(name);
        if (!text) return NULL;
        *remembered = ac_builtins_original(text);
    }
    return ac_attribute_global(module->globals, module->builtins, name, cache);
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
