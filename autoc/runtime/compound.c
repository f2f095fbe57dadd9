/* Checks on objects that are about to fill a C aggregate, the classes of `cpdef enum`, and large literals. */
#include "autoc.h"

/* Reads no further than one item too many, since the iterable may be endless. */
static PyObject *first_items(PyObject *iterable, Py_ssize_t count) {
    if (PyTuple_CheckExact(iterable)) return Py_NewRef(iterable);
    if (PyList_CheckExact(iterable)) return ac_convert_tuple_of_list(iterable);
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

static int check_mapping(PyObject *o) {
    if (PyDict_CheckExact(o) || PyMapping_Check(o)) return 0;
    PyErr_Format(PyExc_TypeError, "Expected a mapping, got %.200s", Py_TYPE(o)->tp_name);
    return -1;
}

/* A dict that was made from the struct, or written like it, has each member at the same position. */
AC_INLINE PyObject *member_of(PyObject *mapping, PyObject *name, Py_ssize_t position) {
    if (!PyDict_CheckExact(mapping)) return PyObject_GetItem(mapping, name);
    AcKeys *keys = ac_keys(mapping);
    AcEntry *entries = (AcEntry *)ac_entries(keys);
    int is_there = keys->kind == AC_KEYS_UNICODE && position < keys->entries && entries[position].key == name;
    return is_there ? Py_NewRef(entries[position].value) : PyObject_GetItem(mapping, name);
}

PyObject *ac_compound_members(PyObject *mapping, PyObject *names) {
    if (check_mapping(mapping) < 0) return NULL;
    PyObject *values[AC_SIZE(names) + 1];
    for (Py_ssize_t i = 0; i < AC_SIZE(names); i++) {
        PyObject *name = AC_TUPLE_ITEMS(names)[i];
        if ((values[i] = member_of(mapping, name, i))) continue;
        if (ac_swallow(PyExc_KeyError))
            PyErr_Format(PyExc_ValueError, "No value specified for struct attribute '%U'", name);
        while (i--) Py_DECREF(values[i]);
        return NULL;
    }
    return ac_tuple(AC_SIZE(names), values);
}

int ac_compound_check_union(PyObject *mapping, PyObject *names) {
    if (check_mapping(mapping) < 0) return -1;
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

static PyObject *member_repr(PyObject *member, PyObject *unused) {
    PyObject *name = PyObject_GetAttrString(member, "_name_");
    PyObject *value = name ? PyLong_Type.tp_repr(member) : NULL;
    const char *kind = Py_TYPE(member)->tp_name;
    PyObject *text = !value            ? NULL
                     : name == Py_None ? PyUnicode_FromFormat("<%s: %U>", kind, value)
                                       : PyUnicode_FromFormat("<%s.%S: %U>", kind, name, value);
    Py_XDECREF(value);
    Py_XDECREF(name);
    return text;
}

int ac_compound_define_enum(PyObject *globals, PyObject *name, PyObject *items, PyObject *doc) {
    static PyMethodDef missing = {"_missing_", missing_member, METH_O};
    static PyMethodDef repr = {"__repr__", member_repr, METH_NOARGS};
    if (name == Py_None || !PyUnicode_GetLength(name)) return PyDict_Update(globals, items);
    PyObject *library = PyImport_ImportModule("enum");
    PyObject *made = library ? PyObject_CallMethod(library, "IntEnum", "OO", name, items) : NULL;
    PyObject *module = made ? PyMapping_GetItemString(globals, "__name__") : NULL;
    PyObject *hook = module ? PyCFunction_New(&missing, made) : NULL;
    PyObject *method = hook ? PyDescr_NewMethod((PyTypeObject *)made, &repr) : NULL;
    int failed = !method || PyObject_SetAttrString(made, missing.ml_name, hook) < 0 ||
                 PyObject_SetAttrString(made, repr.ml_name, method) < 0 ||
                 PyObject_SetAttrString(made, "__module__", module) < 0 ||
                 (doc != Py_None && PyObject_SetAttrString(made, "__doc__", doc) < 0) ||
                 PyDict_SetItem(globals, name, made) < 0;
    Py_XDECREF(method);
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

/* A member that was found before, in the class with this key. It is owned. */
typedef struct { uint32_t type_key; int64_t value; PyObject *member; } KnownMember;

AC_NOINLINE static PyObject *find_member(PyTypeObject *cls, int64_t value, KnownMember *known) {
    static PyObject *name;
    PyObject *table = ac_interned(&name, "_value2member_map_") ? _PyType_Lookup(cls, name) : NULL;
    PyObject *key = table && PyDict_CheckExact(table) ? ac_box_int(value) : NULL;
    PyObject *member = key ? PyDict_GetItemWithError(table, key) : NULL;
    ac_release_optional(key);
    if (!member || !Py_IS_TYPE(member, cls)) return PyErr_Clear(), NULL;
    PyObject *old = known->member;
    *known = (KnownMember){ac_cacheable_key(cls), value, Py_NewRef(member)};
    Py_INCREF(member);
    Py_XDECREF(old);
    return member;
}

/* The member that calling the class would find at once, or NULL with nothing raised. */
AC_INLINE PyObject *listed_member(const char *module, const char *name, int64_t value) {
    enum { KNOWN = 16, KNOWN_MEMBERS = 256 };
    static Sighting modules[KNOWN], classes[KNOWN];
    static KnownMember members[KNOWN_MEMBERS];
    PyObject *home = look(PyImport_GetModuleDict(), module, &modules[(uintptr_t)module % KNOWN]);
    if (!home || !PyModule_CheckExact(home)) return NULL;
    PyObject *cls = look(PyModule_GetDict(home), name, &classes[(uintptr_t)name % KNOWN]);
    if (!cls || !PyType_Check(cls)) return NULL;
    KnownMember *known = &members[((uintptr_t)name * 31 + (uint64_t)value) % KNOWN_MEMBERS];
    int is_known = known->type_key == ac_type_key((PyTypeObject *)cls) && known->value == value;
    return ac_likely(is_known) ? Py_NewRef(known->member) : find_member((PyTypeObject *)cls, value, known);
}

PyObject *ac_compound_enum(const char *module, const char *name, int64_t value) {
    PyObject *listed = listed_member(module, name, value);
    if (listed) return listed;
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
