/* Global names: finding them, and filling the caches that remember where they are. */
#include "autoc.h"

#ifdef AC_PORTABLE
#undef AC_NEXT_KEYS_VERSION /* where the interpreter keeps it may differ between patch releases */
#endif
#ifdef AC_NEXT_KEYS_VERSION
#define Py_BUILD_CORE 1
#undef _PyGC_FINALIZED
#include <internal/pycore_interp.h>
#endif

/* The interpreter caches only small versions, and has few of those. We take a bounded share of them where we can, so
 * that bytecode on the same globals stays quick, and otherwise count down from where it never gets.
 * 0 when none is left. */
static uint32_t new_keys_version(void) {
    static uint32_t last_own = UINT32_MAX;
#ifdef AC_NEXT_KEYS_VERSION
    static int share = 8192;
    if (share) return share--, AC_NEXT_KEYS_VERSION();
#endif
    return last_own > INT32_MAX ? --last_own : 0;
}

static void fill_global_cache(PyObject *globals, PyObject *builtins, PyObject *name, AcGlobalCache *cache) {
    if (!PyDict_CheckExact(globals) || !PyDict_CheckExact(builtins)) return;
    AcKeys *keys = ac_keys(globals);
    if (keys->kind != AC_KEYS_UNICODE || !keys->entries) return;
    int is_builtin = ac_name_index(keys, name) < 0;
    uint32_t offset = ac_locate_entry(is_builtin ? builtins : globals, name);
    if (!offset || (!keys->version && !(keys->version = new_keys_version()))) return;
    uint16_t shape = is_builtin ? ac_keys_shape(ac_keys(builtins)) : 0;
    *cache = (AcGlobalCache){keys->version + 1, offset, shape, name};
}

PyObject *ac_globals_fill(PyObject *globals, PyObject *builtins, PyObject *name, AcGlobalCache *cache) {
    fill_global_cache(globals, builtins, name, cache);
    return ac_peek_global(globals, builtins, cache);
}

static PyObject *raise_undefined(PyObject *name) {
    const char *text = PyUnicode_AsUTF8(name);
    if (!text) return NULL;
    PyErr_Format(PyExc_NameError, "name '%.200s' is not defined", text);
    PyObject *error = ac_take_exception();
    if (PyObject_TypeCheck(error, (PyTypeObject *)PyExc_NameError))
        Py_XSETREF(((PyNameErrorObject *)error)->name, Py_NewRef(name));
    ac_give_exception(error);
    return NULL;
}

/* NULL with nothing raised when the name is absent. `as_dict` ignores a subclass's __getitem__. */
static PyObject *read_scope(PyObject *scope, PyObject *name, int as_dict) {
    as_dict |= PyDict_CheckExact(scope);
    PyObject *value = as_dict ? Py_XNewRef(PyDict_GetItemWithError(scope, name)) : PyObject_GetItem(scope, name);
    if (!value && !as_dict && PyErr_ExceptionMatches(PyExc_KeyError)) PyErr_Clear();
    if (value && AC_IS_LAZY(value)) Py_SETREF(value, AC_RESOLVE_LAZY(value, name, scope));
    return value;
}

static PyObject *read_builtin(PyObject *builtins, PyObject *name) {
    PyObject *value = read_scope(builtins, name, 0);
    return value || PyErr_Occurred() ? value : raise_undefined(name);
}

PyObject *ac_globals_get(PyObject *globals, PyObject *builtins, PyObject *name, AcGlobalCache *cache) {
    PyObject *value = ac_peek_global(globals, builtins, cache);
    if (value) return Py_NewRef(value);
    value = read_scope(globals, name, 0);
    if (!value && !PyErr_Occurred()) value = read_builtin(builtins, name);
    if (value) fill_global_cache(globals, builtins, name, cache);
    return value;
}

PyObject *ac_globals_name(PyObject *names, PyObject *globals, PyObject *builtins, PyObject *name) {
    PyObject *value = read_scope(names, name, 0);
    if (!value && !PyErr_Occurred()) value = read_scope(globals, name, 1);
    return value || PyErr_Occurred() ? value : read_builtin(builtins, name);
}

int ac_globals_delete_name(PyObject *names, PyObject *name) {
    if (PyObject_DelItem(names, name) == 0) return 0;
    PyErr_Clear();
    raise_undefined(name);
    return -1;
}
