/* Imports. The rules and messages of `from m import ...` change with each release and are not exported, so all but a
 * plain success is left to the interpreter: it runs the statement, with an __import__ that hands it the module. */
#include "autoc.h"

/* Borrowed, or NULL with nothing raised: what a dict has under a name. */
AC_NOINLINE static PyObject *entry_named(PyObject *dict, PyObject *name) {
    return PyDict_CheckExact(dict) ? ac_lookup_dict(dict, name).value : NULL;
}

static int is_real_import(PyObject *function) {
    static PyMethodDef *real;
    if (!function || !PyCFunction_CheckExact(function)) return 0;
    PyCFunctionObject *builtin = (PyCFunctionObject *)function;
    if (!real && builtin->m_self && PyModule_Check(builtin->m_self) && !strcmp(builtin->m_ml->ml_name, "__import__")) {
        PyModuleDef *home = PyModule_GetDef(builtin->m_self);
        if (home && !strcmp(home->m_name, "builtins")) real = builtin->m_ml;
    }
    return builtin->m_ml == real;
}

/* Borrowed, or NULL: a plain module of sys.modules that no thread is still running. */
static PyObject *finished_module(PyObject *name) {
    static PyObject *spec_name, *busy_name;
    PyObject *module = entry_named(PyImport_GetModuleDict(), name);
    if (!module || !PyModule_CheckExact(module)) return NULL;
    if (!ac_interned(&spec_name, "__spec__") || !ac_interned(&busy_name, "_initializing")) return PyErr_Clear(), NULL;
    PyObject *spec = entry_named(PyModule_GetDict(module), spec_name);
    PyObject *busy = spec ? ac_attribute_plain(spec, busy_name) : AC_DECLINED;
    return !busy || busy == Py_False ? module : NULL;
}

/* Borrowed, or NULL: what `import a.b` binds. */
static PyObject *top_level(PyObject *module, PyObject *name) {
    const unsigned char *dot = memchr(AC_ASCII(name), '.', AC_SIZE(name));
    if (!dot) return module;
    PyObject *first = ac_convert_ascii(AC_ASCII(name), dot - AC_ASCII(name));
    if (!first) return PyErr_Clear(), NULL;
    module = finished_module(first);
    ac_release(first);
    return module;
}

/* Borrowed: the result of an absolute import if that has nothing left to load, or else NULL. */
static PyObject *imported_already(PyObject *name, PyObject *fromlist) {
    int is_from = fromlist != Py_None && AC_SIZE(fromlist);
    PyObject *module = finished_module(name);
    if (module && !is_from) return ac_is_ascii(name) ? top_level(module, name) : NULL;
    for (Py_ssize_t i = 0; module && i < AC_SIZE(fromlist); i++) {
        PyObject *member = entry_named(PyModule_GetDict(module), AC_TUPLE_ITEMS(fromlist)[i]);
        if (!member || AC_IS_LAZY(member)) return NULL;
    }
    return module;
}

PyObject *ac_import_name(PyObject *globals, PyObject *builtins, PyObject *name, PyObject *fromlist, int level) {
    static PyObject *key;
    if (!ac_interned(&key, "__import__")) return NULL;
    if (is_real_import(entry_named(builtins, key))) {
        PyObject *module = level ? NULL : imported_already(name, fromlist);
        return module ? Py_NewRef(module) : PyImport_ImportModuleLevelObject(name, globals, Py_None, fromlist, level);
    }
    PyObject *import = PyObject_GetItem(builtins, key);
    if (!import) {
        if (!PyErr_ExceptionMatches(PyExc_KeyError)) return NULL;
        PyErr_Clear();
        return PyErr_Format(PyExc_ImportError, "__import__ not found");
    }
    PyObject *args[] = {name, globals, Py_None, fromlist, PyLong_FromLong(level)};
    PyObject *module = args[4] ? PyObject_Vectorcall(import, args, 5, NULL) : NULL;
    Py_XDECREF(args[4]);
    Py_DECREF(import);
    return module;
}

static PyObject *give_module(PyObject *module, PyObject *args) { return Py_NewRef(module); }

/* The statement's own frame is not the user's business. */
static void drop_outermost_traceback(void) {
    PyObject *error = ac_take_exception();
    PyObject **traceback = &((PyBaseExceptionObject *)error)->traceback;
    if (*traceback && PyTraceBack_Check(*traceback))
        Py_SETREF(*traceback, Py_XNewRef(((PyTracebackObject *)*traceback)->tb_next));
    ac_give_exception(error);
}

static int interpret(const char *statement, PyObject *module, PyObject *names) {
    static PyMethodDef import = {"__import__", give_module, METH_VARARGS};
    PyObject *globals = Py_BuildValue("{s{sN}}", "__builtins__", "__import__", PyCFunction_New(&import, module));
    if (!globals) return -1;
    PyObject *result = PyRun_String(statement, Py_file_input, globals, names);
    if (!result) drop_outermost_traceback();
    Py_DECREF(globals);
    return ac_status_of(result);
}

PyObject *ac_import_from(PyObject *module, PyObject *name) {
    PyObject *value;
    if (ac_attribute_optional(module, name, &value)) return value;
    PyObject *statement = PyBytes_FromFormat("from module import %s as value", PyUnicode_AsUTF8(name));
    PyObject *names = statement ? PyDict_New() : NULL;
    if (names && interpret(PyBytes_AS_STRING(statement), module, names) == 0)
        value = PyMapping_GetItemString(names, "value");
    Py_XDECREF(names);
    Py_XDECREF(statement);
    return value;
}

int ac_import_star(PyObject *module, PyObject *names) { return interpret("from module import *", module, names); }
