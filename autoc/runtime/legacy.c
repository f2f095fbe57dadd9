/* Python 2's print statement and implicit relative imports. */
#include "autoc.h"

/* Records whether the stream's next item needs a space before it, and gives the previous answer. As in Python 2, a
 * stream that takes no attributes never needs one. */
static int swap_softspace(PyObject *stream, int needed) {
    PyObject *old = PyObject_GetAttrString(stream, "softspace");
    int was_needed = old && PyObject_IsTrue(old) > 0;
    Py_XDECREF(old);
    PyErr_Clear();
    if (needed != was_needed && PyObject_SetAttrString(stream, "softspace", needed ? Py_True : Py_False) < 0)
        PyErr_Clear();
    return was_needed;
}

static int ends_in_break(PyObject *value) {
    if (!PyUnicode_Check(value) || !PyUnicode_GetLength(value)) return 0;
    Py_UCS4 last = PyUnicode_ReadChar(value, PyUnicode_GetLength(value) - 1);
    return last != ' ' && Py_UNICODE_ISSPACE(last);
}

static int print_to(PyObject *stream, PyObject *values, int newline) {
    int space = swap_softspace(stream, 0);
    for (Py_ssize_t i = 0; i < AC_SIZE(values); i++) {
        PyObject *value = AC_TUPLE_ITEMS(values)[i];
        if ((space && PyFile_WriteString(" ", stream) < 0) || PyFile_WriteObject(value, stream, Py_PRINT_RAW) < 0)
            return -1;
        space = !ends_in_break(value);
    }
    if (newline) return PyFile_WriteString("\n", stream);
    swap_softspace(stream, space);
    return 0;
}

int ac_legacy_print(PyObject *stream, PyObject *values, int newline) {
    if (stream == Py_None && !(stream = PySys_GetObject("stdout"))) {
        PyErr_SetString(PyExc_RuntimeError, "lost sys.stdout");
        return -1;
    }
    Py_INCREF(stream);
    int status = stream == Py_None ? 0 : print_to(stream, values, newline);
    Py_DECREF(stream);
    return status;
}

PyObject *ac_legacy_import_nearest(PyObject *globals, PyObject *builtins, PyObject *name, PyObject *fromlist) {
    PyObject *module = ac_import_name(globals, builtins, name, fromlist, 1);
    return module || !ac_swallow(PyExc_ImportError) ? module : ac_import_name(globals, builtins, name, fromlist, 0);
}
