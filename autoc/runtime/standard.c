/* A function is known by its code object's file and qualified name, which wrappers and mocks do not share. */
#include "autoc.h"
#include "bytecode.h"

AC_COLD static int is_defined_as(PyCodeObject *code, const AcStandard *expected) {
    if (PyUnicode_CompareWithASCIIString(code->co_qualname, expected->qualified_name)) return 0;
    PyObject *folder = PySys_GetObject("_stdlib_dir");
    PyObject *path = folder && PyUnicode_Check(folder) ? PyUnicode_FromFormat("%U/%s", folder, expected->file) : NULL;
    int is_same = path && !PyUnicode_Compare(path, code->co_filename);
    Py_XDECREF(path);
    PyErr_Clear();
    return is_same;
}

int ac_standard_is(PyObject *function, AcStandard *expected) {
    static uintptr_t quiet_version;
    if (!function || !ac_is_function(function)) return 0;
    PyObject *code = PyFunction_GET_CODE(function);
    if (ac_unlikely(code != expected->code)) {
        if (!is_defined_as((PyCodeObject *)code, expected)) return 0;
        ac_release_code(expected->code);
        expected->code = Py_NewRef(code);
    }
    return ac_may_skip_frame((PyCodeObject *)code, &quiet_version);
}

AC_COLD static int find_methods(PyTypeObject *type, AcHelpers *helpers) {
    helpers->type_key = 0;
    for (__auto_type method = helpers->methods; method < helpers->methods + AC_MOST_HELPERS && method->name; method++) {
        PyObject *name = PyUnicode_InternFromString(method->name);
        if (!name) return PyErr_Clear(), 0;
        PyObject *found = method->found = _PyType_Lookup(type, name);
        int is_c = found && (Py_IS_TYPE(found, &PyMethodDescr_Type) || Py_IS_TYPE(found, &PyWrapperDescr_Type)) &&
                   PyDescr_NAME(found) == name && !PyErr_Occurred();
        Py_DECREF(name);
        if (!method->is.file && !is_c) return 0;
    }
    return type->tp_getattro == PyObject_GenericGetAttr && (helpers->type_key = ac_cacheable_key(type));
}

/* Modules import their helpers under the same name, or with an underscore before it. */
AC_COLD static int is_builtin_named(PyObject *o, const char *name) {
    const char *own = PyCFunction_CheckExact(o) ? ((PyCFunctionObject *)o)->m_ml->ml_name
                      : PyType_CheckExact(o) && PyType_HasFeature((PyTypeObject *)o, Py_TPFLAGS_IMMUTABLETYPE)
                          ? ((PyTypeObject *)o)->tp_name : "";
    return !strcmp(own, name) || (*name == '_' && !strcmp(own, name + 1));
}

int ac_standard_has_helpers(PyObject *function, PyTypeObject *type, AcHelpers *helpers) {
    if (ac_unlikely(helpers->type_key != ac_type_key(type)) && !find_methods(type, helpers)) return 0;
    for (__auto_type method = helpers->methods; method < helpers->methods + AC_MOST_HELPERS && method->name; method++)
        if (method->is.file && !ac_standard_is(method->found, &method->is)) return 0;
    PyFunctionObject *home = (PyFunctionObject *)function;
    for (__auto_type global = helpers->globals; global < helpers->globals + AC_MOST_HELPERS && global->text; global++) {
        if (!ac_interned(&global->name, global->text)) return PyErr_Clear(), 0;
        PyObject *value = ac_global_of(home->func_globals, home->func_builtins, &global->name, &global->cache);
        if (ac_likely(value && value == global->accepted)) continue;
        if (!value || !is_builtin_named(value, global->text)) return 0;
        global->accepted = Py_NewRef(value);
    }
    return 1;
}
