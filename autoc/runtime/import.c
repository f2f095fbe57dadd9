/* Imports. The rules and messages of `from m import ...` change with each release and are not exported, so all but a
 * plain success is left to the interpreter: it runs the statement, with an __import__ that hands it the module. */
#include "autoc.h"

PyObject *ac_import_name(PyObject *globals, PyObject *builtins, PyObject *name, PyObject *fromlist, int level) {
    static PyObject *key;
    if (!ac_interned(&key, "__import__")) return NULL;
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
    if (ac_optional_attribute(module, name, &value)) return value;
    PyObject *statement = PyBytes_FromFormat("from module import %s as value", PyUnicode_AsUTF8(name));
    PyObject *names = statement ? PyDict_New() : NULL;
    if (names && interpret(PyBytes_AS_STRING(statement), module, names) == 0)
        value = PyMapping_GetItemString(names, "value");
    Py_XDECREF(names);
    Py_XDECREF(statement);
    return value;
}

int ac_import_star(PyObject *module, PyObject *names) { return interpret("from module import *", module, names); }
