/* What builtins.__build_class__ does before and after it runs the body. */
#include "autoc.h"

enum { METACLASS, BASES, NAMESPACE, KEYWORDS };

/* Adds a base to the list, or what its __mro_entries__ gives instead: then the result is 1. */
static int add_base(PyObject *resolved, PyObject *base, PyObject *bases) {
    static PyObject *name;
    PyObject *method = NULL;
    if (!ac_interned(&name, "__mro_entries__") ||
        (!PyType_Check(base) && ac_optional_attribute(base, name, &method) < 0))
        return -1;
    if (!method) return PyList_Append(resolved, base);
    PyObject *entries = PyObject_CallOneArg(method, bases);
    Py_DECREF(method);
    if (!entries) return -1;
    int status = -1;
    if (!PyTuple_Check(entries)) PyErr_SetString(PyExc_TypeError, "__mro_entries__ must return a tuple");
    else if (ac_extend_list(resolved, entries) == 0) status = 1;
    Py_DECREF(entries);
    return status;
}

/* `bases` itself when no base stands for others. */
static PyObject *resolve_bases(PyObject *bases) {
    if (!AC_SIZE(bases) || (AC_SIZE(bases) == 1 && PyType_Check(AC_TUPLE_ITEMS(bases)[0]))) return Py_NewRef(bases);
    PyObject *list = PyList_New(0);
    int status = list ? 0 : -1;
    for (Py_ssize_t i = 0; status >= 0 && i < AC_SIZE(bases); i++)
        status |= add_base(list, AC_TUPLE_ITEMS(bases)[i], bases);
    PyObject *resolved = status < 0 ? NULL : status ? PyList_AsTuple(list) : Py_NewRef(bases);
    Py_XDECREF(list);
    return resolved;
}

static PyObject *most_derived(PyTypeObject *winner, PyObject *bases) {
    for (Py_ssize_t i = 0; i < AC_SIZE(bases); i++) {
        PyTypeObject *candidate = Py_TYPE(AC_TUPLE_ITEMS(bases)[i]);
        if (PyType_IsSubtype(winner, candidate)) continue;
        if (!PyType_IsSubtype(candidate, winner))
            return PyErr_Format(PyExc_TypeError, "metaclass conflict: the metaclass of a derived class must be a "
                                                 "(non-strict) subclass of the metaclasses of all its bases");
        winner = candidate;
    }
    return Py_NewRef(winner);
}

/* Takes `metaclass` out of the keywords. */
static PyObject *choose_metaclass(PyObject *bases, PyObject *keywords) {
    PyObject *given = PyDict_GET_SIZE(keywords) ? Py_XNewRef(PyDict_GetItemString(keywords, "metaclass")) : NULL;
    if (!given) return most_derived(AC_SIZE(bases) ? Py_TYPE(AC_TUPLE_ITEMS(bases)[0]) : &PyType_Type, bases);
    if (PyDict_DelItemString(keywords, "metaclass") < 0) Py_CLEAR(given);
    else if (PyType_Check(given)) Py_SETREF(given, most_derived((PyTypeObject *)given, bases));
    return given;
}

static PyObject *make_namespace(PyObject *metaclass, PyObject *name, PyObject *bases, PyObject *keywords) {
    static PyObject *method_name;
    PyObject *prepare, *args[] = {name, bases};
    if (metaclass == (PyObject *)&PyType_Type) return PyDict_New();
    if (!ac_interned(&method_name, "__prepare__") || ac_optional_attribute(metaclass, method_name, &prepare) < 0)
        return NULL;
    if (!prepare) return PyDict_New();
    PyObject *names = PyObject_VectorcallDict(prepare, args, 2, keywords);
    Py_DECREF(prepare);
    if (names && !PyMapping_Check(names)) {
        PyErr_Format(PyExc_TypeError, "%.200s.__prepare__() must return a mapping, not %.200s",
                     PyType_Check(metaclass) ? ((PyTypeObject *)metaclass)->tp_name : "<metaclass>",
                     Py_TYPE(names)->tp_name);
        Py_CLEAR(names);
    }
    return names;
}

PyObject *ac_class_prepare(PyObject *name, PyObject *bases, PyObject *keywords) {
    PyObject *resolved = resolve_bases(bases);
    PyObject *rest = !resolved ? NULL : keywords ? PyDict_Copy(keywords) : PyDict_New();
    PyObject *metaclass = rest ? choose_metaclass(resolved, rest) : NULL;
    PyObject *names = metaclass ? make_namespace(metaclass, name, resolved, rest) : NULL;
    PyObject *prepared = names ? PyTuple_Pack(4, metaclass, resolved, names, rest) : NULL;
    Py_XDECREF(names);
    Py_XDECREF(metaclass);
    Py_XDECREF(rest);
    Py_XDECREF(resolved);
    return prepared;
}

/* type.__new__ makes these static or class methods only if they are exactly functions, so for the length of the call
 * native ones are. */
static PyObject *call_metaclass(PyObject **parts, PyObject *name) {
    static const char *const implicit[] = {"__new__", "__init_subclass__", "__class_getitem__"};
    static PyObject *names[3];
    struct { PyObject *function; PyTypeObject *type; } disguised[3];
    int count = 0;
    for (int i = 0; i < 3; i++)
        if (!ac_interned(&names[i], implicit[i])) return NULL;
    for (int i = 0; i < 3 && PyDict_Check(parts[NAMESPACE]); i++) {
        PyObject *function = PyDict_GetItem(parts[NAMESPACE], names[i]);
        if (!function || !ac_is_function(function) || PyFunction_Check(function)) continue;
        disguised[count].function = Py_NewRef(function);
        disguised[count++].type = Py_TYPE(function);
        Py_SET_TYPE(function, &PyFunction_Type);
    }
    PyObject *args[] = {name, parts[BASES], parts[NAMESPACE]};
    PyObject *cls = PyObject_VectorcallDict(parts[METACLASS], args, 3, parts[KEYWORDS]);
    while (count--) {
        Py_SET_TYPE(disguised[count].function, disguised[count].type);
        Py_DECREF(disguised[count].function);
    }
    return cls;
}

int ac_class_adopt_metaclass(PyObject *prepared) {
    PyObject **parts = AC_TUPLE_ITEMS(prepared), *given = PyMapping_GetItemString(parts[NAMESPACE], "__metaclass__");
    if (!given) return ac_swallow(PyExc_KeyError) ? 0 : -1;
    if (PyType_Check(given)) Py_SETREF(given, most_derived((PyTypeObject *)given, parts[BASES]));
    if (!given) return -1;
    Py_SETREF(parts[METACLASS], given);
    return 0;
}

PyObject *ac_class_create(PyObject *prepared, PyObject *name, PyObject *original_bases, PyObject *cell) {
    PyObject **parts = AC_TUPLE_ITEMS(prepared);
    if (cell && PyMapping_SetItemString(parts[NAMESPACE], "__classcell__", cell) < 0) return NULL;
    if (parts[BASES] != original_bases &&
        PyMapping_SetItemString(parts[NAMESPACE], "__orig_bases__", original_bases) < 0)
        return NULL;
    PyObject *cls = call_metaclass(parts, name);
    if (!cls || !cell || !PyType_Check(cls) || PyCell_GET(cell) == cls) return cls;
    if (PyCell_GET(cell))
        PyErr_Format(PyExc_TypeError, "__class__ set to %.200R defining %.200R as %.200R", PyCell_GET(cell), name, cls);
    else
        PyErr_Format(PyExc_RuntimeError,
                     "__class__ not set defining %.200R as %.200R. Was __classcell__ propagated to type.__new__?", name,
                     cls);
    Py_DECREF(cls);
    return NULL;
}
