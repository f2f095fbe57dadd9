/* Starting a library. Its handle is a multi-phase module, which CPython never caches by name, and whose definition
 * lies inside the AcModule, so each handle leads back to its own library. */
#include "autoc.h"

#include <frameobject.h>
#include <marshal.h>

PyObject *ac_module_define(AcModule *module, PyMethodDef *methods) {
    if (!module->definition.m_name)
        module->definition = (PyModuleDef){PyModuleDef_HEAD_INIT, .m_name = "_autoc_unit", .m_methods = methods};
    return PyModuleDef_Init(&module->definition);
}

AcModule *ac_module_of(PyObject *handle) {
    return (AcModule *)((char *)PyModule_GetDef(handle) - offsetof(AcModule, definition));
}

/* Interns the names in a constant, so that look-ups and keyword arguments can compare addresses. */
static void intern_names(PyObject **constant) {
    if (PyUnicode_CheckExact(*constant) && !PyUnicode_CHECK_INTERNED(*constant)) {
        if (PyUnicode_IsIdentifier(*constant)) PyUnicode_InternInPlace(constant);
        PyObject_Hash(*constant);
    }
    if (PyTuple_CheckExact(*constant))
        for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(*constant); i++) intern_names(&PyTuple_GET_ITEM(*constant, i));
}

/* The dict that functions made in `globals` would use; borrowed. */
static PyObject *builtins_of(PyObject *globals) {
    PyObject *builtins = PyDict_GetItemString(globals, "__builtins__");
    if (builtins) return PyModule_Check(builtins) ? PyModule_GetDict(builtins) : builtins;
    builtins = PyEval_GetBuiltins();
    return PyDict_SetItemString(globals, "__builtins__", builtins) < 0 ? NULL : builtins;
}

AC_COLD int ac_module_load(AcModule *module, PyObject *globals) {
    const char *refusal = NULL;
    PyObject *builtins = builtins_of(globals);
    if (!builtins) return -1;
    if (module->globals) refusal = "this library already serves a module; load a fresh copy of its file";
    if (!PyDict_CheckExact(builtins)) refusal = "compiled code needs __builtins__ to be a module or a plain dict";
    if (PyInterpreterState_Get() != PyInterpreterState_Main())
        refusal = "compiled code runs only in the main interpreter";
    if (refusal) {
        PyErr_SetString(PyExc_ImportError, refusal);
        return -1;
    }

    PyObject *constants = PyMarshal_ReadObjectFromString(module->constants, module->size);
    if (!constants) return -1;
    intern_names(&constants);
    for (int i = 0; i < module->count; i++) module->table[i] = Py_NewRef(PyTuple_GET_ITEM(constants, i));
    Py_DECREF(constants);
    module->globals = globals;
    module->builtins = Py_NewRef(builtins);
    return 0;
}

static void set_filename(PyObject *code, PyObject *path) {
    Py_SETREF(((PyCodeObject *)code)->co_filename, Py_NewRef(path));
}

AC_COLD static PyObject *execute(PyObject *handle, PyObject *args) {
    AcModule *module = ac_module_of(handle);
    PyObject *target, *paths;
    if (!PyArg_ParseTuple(args, "O!O!:execute", &PyModule_Type, &target, &PyTuple_Type, &paths)) return NULL;
    Py_ssize_t strings = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(paths); i++) strings += PyUnicode_Check(PyTuple_GET_ITEM(paths, i));
    if (!strings || strings != PyTuple_GET_SIZE(paths))
        return PyErr_Format(PyExc_TypeError, "execute() needs one or more paths, each a str");
    if (ac_module_load(module, PyModule_GetDict(target)) < 0) return NULL;
    module->module = Py_NewRef(target);
    module->paths = Py_NewRef(paths);
    for (int i = 0; i < module->count; i++)
        if (PyCode_Check(module->table[i])) set_filename(module->table[i], PyTuple_GET_ITEM(paths, 0));
    return module->body() < 0 ? NULL : Py_NewRef(Py_None);
}

PyObject *ac_module_handle(AcModule *module) {
    static PyMethodDef methods[] = {
        {"execute", execute, METH_VARARGS}, {"is_native", ac_function_is_native, METH_O}, {NULL}};
    return ac_module_define(module, methods);
}

/* An empty code object that starts at `line`; borrowed. */
static PyObject *traceback_code(AcModule *module, const char *function, int file, int line) {
    if (!module->traceback_codes && !(module->traceback_codes = PyDict_New())) return NULL;
    uintptr_t place[] = {(uintptr_t)function, file, line};
    PyObject *key = PyBytes_FromStringAndSize((char *)place, sizeof place);
    if (!key) return NULL;
    PyObject *code = PyDict_GetItem(module->traceback_codes, key), *path = PyTuple_GetItem(module->paths, file);
    if (!code && path) {
        PyObject *created = (PyObject *)PyCode_NewEmpty("", function, line);
        if (created) {
            set_filename(created, path);
            code = PyDict_SetDefault(module->traceback_codes, key, created);
            Py_DECREF(created);
        }
    }
    Py_DECREF(key);
    return code;
}

/* The frames made for a place, which recursion needs many of, used in turn. Each serves again once its traceback is
 * gone, unless someone has written to it. */
typedef struct {
    const AcModule *module;
    const char *function;
    int file, line;
    PyObject *frames; /* a list, never empty */
    Py_ssize_t turn;
} Spares;

enum { MOST_SPARES = 128 };

static int is_untouched(const PyFrameObject *frame) {
    return Py_REFCNT((PyObject *)frame) == 1 && !frame->f_trace && !frame->f_frame->f_locals;
}

AC_INLINE int is_same_place(const Spares *a, const Spares *b) {
    return a->function == b->function && a->line == b->line && a->file == b->file && a->module == b->module;
}

/* Failing to keep it does no harm. */
static void keep_frame(Spares *spares, const Spares *place, PyObject *frame) {
    PyObject *old = spares->frames;
    int is_short_of_frames = is_same_place(spares, place) && Py_REFCNT(AC_LIST_ITEMS(old)[spares->turn]) > 1;
    if (!is_short_of_frames || AC_SIZE(old) == MOST_SPARES) {
        PyObject *frames = Py_BuildValue("[O]", frame);
        if (!frames) return;
        old = spares->frames;
        *spares = *place;
        spares->frames = frames;
        Py_XDECREF(old);
    } else if (PyList_Insert(old, spares->turn, frame) == 0) {
        spares->turn++;
    }
}

AC_COLD AC_NOINLINE static PyFrameObject *new_frame(AcModule *module, Spares *spares, const Spares *place) {
    PyObject *exception = ac_error_fetch();
    PyCodeObject *code = (PyCodeObject *)traceback_code(module, place->function, place->file, place->line);
    PyFrameObject *frame = code ? PyFrame_New(PyThreadState_Get(), code, module->globals, NULL) : NULL;
    if (frame) keep_frame(spares, place, (PyObject *)frame);
    ac_error_restore(exception);
    return frame;
}

void ac_module_traceback(AcModule *module, const char *function, int file, int line) {
    static Spares table[251]; /* The names of neighbouring functions lie close, and their lines too: spread them. */
    Spares place = {module, function, file, line};
    Spares *spares = &table[((uintptr_t)function * 41 + line) % Py_ARRAY_LENGTH(table)];
    PyGILState_STATE gil = PyGILState_Ensure();
    PyFrameObject *frame = NULL;
    if (is_same_place(spares, &place)) frame = (PyFrameObject *)AC_LIST_ITEMS(spares->frames)[spares->turn];
    if (frame && is_untouched(frame) && ac_error_is_pending()) {
        Py_INCREF(frame);
        if (++spares->turn == AC_SIZE(spares->frames)) spares->turn = 0;
    } else {
        frame = new_frame(module, spares, &place);
    }
    if (frame) PyTraceBack_Here(frame);
    Py_XDECREF(frame);
    PyGILState_Release(gil);
}

void ac_module_select(const AcModule *module, PyObject **table, const int *indexes, int count) {
    for (int i = 0; i < count; i++) table[i] = module->table[indexes[i]];
}

void ac_module_set(AcSlot *slot, PyObject *value) { ac_set(slot, value); }

void ac_module_clear(AcSlot *slots, int count) {
    for (int i = 0; i < count; i++) ac_set(&slots[i], NULL);
}
