/* Checks on objects that are about to fill a C aggregate, the classes of `cpdef enum`, and large literals. */
#include "autoc.h"

/* Reads no further than one item too many, since the iterable may be endless. */
static PyObject *first_items(PyObject *iterable, Py_ssize_t count) {
    if (PyTuple_CheckExact(iterable) || PyList_CheckExact(iterable)) return PySequence_Tuple(iterable);
    PyObject *iterator = PyObject_GetIter(iterable), *list = iterator ? PyList_New(0) : NULL, *item;
    while (list && AC_SIZE(list) <= count && (item = PyIter_Next(iterator))) {
        if (PyList_Append(list, item) < 0) Py_CLEAR(list);
        Py_DECREF(item);
    }
    PyObject *items = list && !PyErr_Occurred() ? PyList_AsTuple(list) : NULL;
    Py_XDECREF(list);
    Py_XDECREF(iterator);
    return items;
}

PyObject *ac_compound_items(PyObject *iterable, Py_ssize_t count) {
    PyObject *items = first_items(iterable, count);
    if (!items || AC_SIZE(items) == count) return items;
    PyErr_Format(PyExc_IndexError, "%s values found during array assignment, expected %zd, got %zd",
                 AC_SIZE(items) > count ? "too many" : "not enough", count, AC_SIZE(items));
    Py_DECREF(items);
    return NULL;
}

PyObject *ac_compound_tuple_items(PyObject *sequence, Py_ssize_t count) {
    if (!PySequence_Check(sequence))
        return PyErr_Format(PyExc_TypeError, "Expected a sequence of size %zd, got %.200s", count,
                            Py_TYPE(sequence)->tp_name);
    PyObject *items = PySequence_Tuple(sequence);
    if (!items || AC_SIZE(items) == count) return items;
    PyErr_Format(PyExc_TypeError, "Expected a sequence of size %zd, got size %zd", count, AC_SIZE(items));
    Py_DECREF(items);
    return NULL;
}

static int check_struct(PyObject *mapping, PyObject *names) {
    for (Py_ssize_t i = 0; i < AC_SIZE(names); i++) {
        PyObject *name = AC_TUPLE_ITEMS(names)[i];
        if (ac_status_of(PyObject_GetItem(mapping, name)) == 0) continue;
        if (ac_swallow(PyExc_KeyError))
            PyErr_Format(PyExc_ValueError, "No value specified for struct attribute '%U'", name);
        return -1;
    }
    return 0;
}

static int check_union(PyObject *mapping, PyObject *names) {
    PyObject *given = NULL;
    for (Py_ssize_t i = 0; i < AC_SIZE(names); i++) {
        PyObject *name = AC_TUPLE_ITEMS(names)[i];
        int found = PySequence_Contains(mapping, name);
        if (found > 0 && given)
            PyErr_Format(PyExc_ValueError, "More than one union attribute passed: '%U' and '%U'", given, name);
        if (found < 0 || (found && given)) return -1;
        if (found) given = name;
    }
    if (given) return 0;
    PyObject *comma = PyUnicode_FromString(", "), *listed = comma ? PyUnicode_Join(comma, names) : NULL;
    if (listed) PyErr_Format(PyExc_ValueError, "No value specified for any of the union attributes (%U)", listed);
    Py_XDECREF(listed);
    Py_XDECREF(comma);
    return -1;
}

int ac_compound_check_members(PyObject *mapping, PyObject *names, int is_union) {
    if (PyMapping_Check(mapping)) return is_union ? check_union(mapping, names) : check_struct(mapping, names);
    PyErr_Format(PyExc_TypeError, "Expected a mapping, got %.200s", Py_TYPE(mapping)->tp_name);
    return -1;
}

PyObject *ac_compound_callable(PyObject *stub, PyObject *globals, vectorcallfunc entry, void *address) {
    PyObject *number = PyLong_FromVoidPtr(address);
    PyObject *closure = number ? Py_BuildValue("(N)", PyCell_New(number)) : NULL;
    PyObject *function = closure ? ac_function_new(stub, globals, entry, NULL, NULL, NULL, closure) : NULL;
    Py_XDECREF(closure);
    Py_XDECREF(number);
    return function;
}

/* A C enum can hold any value, such as items combined with |, so the class makes nameless members on demand. */
static PyObject *missing_member(PyObject *cls, PyObject *value) {
    if (!PyLong_Check(value)) Py_RETURN_NONE;
    PyObject *member = PyObject_CallMethod((PyObject *)&PyLong_Type, "__new__", "OO", cls, value);
    if (member && (PyObject_SetAttrString(member, "_name_", Py_None) < 0 ||
                   PyObject_SetAttrString(member, "_value_", value) < 0))
        Py_CLEAR(member);
    return member;
}

int ac_compound_define_enum(PyObject *globals, PyObject *name, PyObject *items, PyObject *doc) {
    static PyMethodDef missing = {"_missing_", missing_member, METH_O};
    if (name == Py_None || !PyUnicode_GetLength(name)) return PyDict_Update(globals, items);
    PyObject *library = PyImport_ImportModule("enum");
    PyObject *made = library ? PyObject_CallMethod(library, "IntEnum", "OO", name, items) : NULL;
    PyObject *module = made ? PyMapping_GetItemString(globals, "__name__") : NULL;
    PyObject *hook = module ? PyCFunction_New(&missing, made) : NULL;
    int failed = !hook || PyObject_SetAttrString(made, missing.ml_name, hook) < 0 ||
                 PyObject_SetAttrString(made, "__module__", module) < 0 ||
                 (doc != Py_None && PyObject_SetAttrString(made, "__doc__", doc) < 0) ||
                 PyDict_SetItem(globals, name, made) < 0;
    Py_XDECREF(hook);
    Py_XDECREF(module);
    Py_XDECREF(made);
    Py_XDECREF(library);
    return -failed;
}

/* Where a name, a string literal, was last found in a dict. `key` is owned. */
typedef struct { const char *text; PyObject *key; Py_ssize_t index; } Sighting;

AC_NOINLINE static PyObject *look_again(PyObject *dict, const char *text, Sighting *last) {
    if (last->text != text) Py_CLEAR(last->key);
    last->text = text;
    if (!ac_interned(&last->key, text)) return PyErr_Clear(), NULL;
    Py_ssize_t index = ac_keys(dict)->kind == AC_KEYS_UNICODE ? ac_name_index(ac_keys(dict), last->key) : -1;
    if (index < 0) return NULL;
    AcEntry *entry = (AcEntry *)ac_entries(ac_keys(dict)) + (last->index = index);
    Py_SETREF(last->key, Py_NewRef(entry->key));
    return entry->value;
}

/* Borrowed, or NULL with nothing raised. */
AC_INLINE PyObject *look(PyObject *dict, const char *text, Sighting *last) {
    AcKeys *keys = ac_keys(dict);
    AcEntry *entries = (AcEntry *)ac_entries(keys);
    int holds = last->text == text && last->key && keys->kind == AC_KEYS_UNICODE && last->index < keys->entries &&
                entries[last->index].key == last->key;
    return ac_likely(holds) ? entries[last->index].value : look_again(dict, text, last);
}

/* Borrowed, or NULL with nothing raised: the member that calling the class would find at once. */
static PyObject *listed_member(const char *module, const char *name, int64_t value) {
    enum { KNOWN = 16 };
    static Sighting modules[KNOWN], classes[KNOWN], tables[KNOWN];
    PyObject *home = look(PyImport_GetModuleDict(), module, &modules[(uintptr_t)module % KNOWN]);
    if (!home || !PyModule_CheckExact(home)) return NULL;
    PyObject *cls = look(PyModule_GetDict(home), name, &classes[(uintptr_t)name % KNOWN]);
    if (!cls || !PyType_Check(cls) || !(((PyTypeObject *)cls)->tp_flags & Py_TPFLAGS_HEAPTYPE)) return NULL;
    PyObject *table = look(((PyTypeObject *)cls)->tp_dict, "_value2member_map_", &tables[(uintptr_t)name % KNOWN]);
    if (!table || !PyDict_CheckExact(table)) return NULL;
    PyObject *key = ac_box_int(value), *member = key ? PyDict_GetItemWithError(table, key) : NULL;
    if (!member) PyErr_Clear();
    ac_release_optional(key);
    return member;
}

PyObject *ac_compound_enum(const char *module, const char *name, int64_t value) {
    PyObject *listed = listed_member(module, name, value);
    if (listed) return Py_NewRef(listed);
    PyObject *home = Py_XNewRef(PyDict_GetItemString(PyImport_GetModuleDict(), module));
    if (!home && !(home = PyImport_ImportModule(module)) && !ac_swallow(PyExc_ImportError)) return NULL;
    PyObject *member = home ? PyObject_CallMethod(home, name, "L", (long long)value) : NULL;
    Py_XDECREF(home);
    if (member || (home && !ac_swallow(PyExc_AttributeError))) return member;
    return PyLong_FromLongLong(value);
}

/* ---- Tables ---- */

enum { TABLE_CONSTANT, TABLE_LIST, TABLE_TUPLE, TABLE_DICT };

static PyObject *dict_of_pairs(PyObject *flat) {
    PyObject *dict = PyDict_New();
    for (Py_ssize_t i = 0; dict && i < PyList_GET_SIZE(flat); i += 2)
        if (PyDict_SetItem(dict, PyList_GET_ITEM(flat, i), PyList_GET_ITEM(flat, i + 1)) < 0) Py_CLEAR(dict);
    return dict;
}

PyObject *ac_compound_table(PyObject *description) {
    if (!PyTuple_CheckExact(description)) return Py_NewRef(description);
    long tag = PyLong_AsLong(PyTuple_GET_ITEM(description, 0));
    if (tag == TABLE_CONSTANT) return Py_NewRef(PyTuple_GET_ITEM(description, 1));
    PyObject *items = PyTuple_GetSlice(description, 1, PY_SSIZE_T_MAX), *list = items ? PySequence_List(items) : NULL;
    Py_XDECREF(items);
    for (Py_ssize_t i = 0; list && i < PyList_GET_SIZE(list); i++) {
        if (!PyTuple_CheckExact(PyList_GET_ITEM(list, i))) continue;
        PyObject *made = ac_compound_table(PyList_GET_ITEM(list, i));
        if (!made || PyList_SetItem(list, i, made) < 0) Py_CLEAR(list);
    }
    if (list && tag != TABLE_LIST) Py_SETREF(list, tag == TABLE_DICT ? dict_of_pairs(list) : PyList_AsTuple(list));
    return list;
}
