/* Builtin classes, `lru_cache`, enums and the dicts that have a `__missing__`. */
#include "autoc.h"

/* Whether this is the immutable C type of that name, whose instances have the size that the struct for it has. */
AC_INLINE int is_c_type(PyTypeObject *type, PyTypeObject **known, const char *name, size_t size) {
    if (!*known && (size_t)type->tp_basicsize == size && type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE &&
        !strcmp(type->tp_name, name))
        *known = (PyTypeObject *)Py_NewRef(type);
    return type == *known;
}

/* ---- Builtin classes ---- */

static PyObject *convert(PyTypeObject *type, PyObject *o) {
    if (type == &PyLong_Type) return ac_builtins_int(o);
    if (type == &PyUnicode_Type) return ac_builtins_str(o);
    if (type == &PyFloat_Type) return ac_builtins_float(o);
    if (type == &PyList_Type) return ac_lists_of(o);
    return type == &PyTuple_Type ? ac_lists_tuple(o) : AC_DECLINED;
}

/* ---- lru_cache ---- */

/* CPython's own, the same from 3.11 to 3.15. A bounded cache maps keys to links, from the oldest to the newest. */
typedef struct Link { PyObject_HEAD struct Link *previous, *next; Py_hash_t hash; PyObject *key, *result; } Link;
typedef struct {
    Link root;
    void *wrapper;
    int typed;
    PyObject *cache;
    Py_ssize_t hits;
    PyObject *function;
    Py_ssize_t maxsize, misses;
    PyObject *others[5];
} Memo;

AC_INLINE PyObject *recall(Memo *memo, PyObject *found) {
    memo->hits++;
    if (memo->maxsize < 0) return Py_NewRef(found);
    Link *link = (Link *)found, *root = &memo->root;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    link->previous = root->previous;
    link->next = root;
    root->previous = root->previous->next = link;
    return Py_NewRef(link->result);
}

static PyObject *call_memo(Memo *memo, PyObject **args, Py_ssize_t count) {
    if (memo->typed || !memo->maxsize || !memo->cache) return AC_DECLINED;
    for (Py_ssize_t i = 0; i < count; i++) Py_INCREF(args[i]);
    int is_bare = count == 1 && (PyLong_CheckExact(args[0]) || PyUnicode_CheckExact(args[0]));
    PyObject *key = is_bare ? args[0] : ac_tuple(count, args), *result = AC_DECLINED;
    if (!key) return NULL;
    AcFound entry = ac_lookup_dict(memo->cache, key);
    if (entry.value) {
        result = recall(memo, entry.value);
    } else if (!entry.found && memo->maxsize < 0) {
        memo->misses++;
        result = ac_call(memo->function, args, count, NULL);
        if (result && ac_lookup_store(memo->cache, key, result) < 0) Py_CLEAR(result);
    }
    ac_release(key);
    return result;
}

/* ---- Enums ---- */

/* Borrowed: an attribute of a class, or NULL. */
#define CLASS_ATTRIBUTE(type, text) \
    ({ static PyObject *name; ac_interned(&name, text) ? _PyType_Lookup(type, name) : (PyErr_Clear(), NULL); })

static PyObject *member_by_value(PyTypeObject *cls, PyObject *value) {
    static AcStandard call = {"enum.py", "EnumType.__call__"}, new = {"enum.py", "Enum.__new__"};
    PyObject *members = CLASS_ATTRIBUTE(cls, "_value2member_map_"), *member;
    if (!members || !PyDict_CheckExact(members) || !ac_standard_is(CLASS_ATTRIBUTE(Py_TYPE(cls), "__call__"), &call) ||
        !ac_standard_is(CLASS_ATTRIBUTE(cls, "__new__"), &new) || !(member = ac_lookup_dict(members, value).value))
        return AC_DECLINED;
    return Py_NewRef(member);
}

PyObject *ac_callables_enum_field(PyObject *descriptor, PyObject *member) {
    enum { CLASSES = 8 };
    static AcStandard get = {"enum.py", "property.__get__"};
    static struct { AcStandard getter; const char *text; PyObject *name; AcAttributeCache caches[CLASSES]; }
        fields[] = {{{"enum.py", "Enum.value"}, "_value_"}, {{"enum.py", "Enum.name"}, "_name_"}};
    static struct { uint32_t type_key; PyObject *function; } known;
    static PyObject *getter_name;
    static AcAttributeCache getter_cache;
    if (known.type_key != ac_type_key(Py_TYPE(descriptor))) {
        if (strcmp(Py_TYPE(descriptor)->tp_name, "property")) return NULL;
        known.function = CLASS_ATTRIBUTE(Py_TYPE(descriptor), "__get__");
        known.type_key = ac_cacheable_key(Py_TYPE(descriptor));
    }
    if (!ac_standard_is(known.function, &get) || !ac_interned(&getter_name, "fget")) return NULL;
    PyObject *getter = ac_attribute_look(descriptor, getter_name, &getter_cache);
    if (!getter || !ac_is_function(getter)) return NULL;
    __auto_type field = &fields[AC_SIZE(((PyCodeObject *)PyFunction_GET_CODE(getter))->co_name) == sizeof "name" - 1];
    if (!ac_standard_is(getter, &field->getter) || !ac_interned(&field->name, field->text)) return NULL;
    return ac_attribute_look(member, field->name, &field->caches[ac_type_key(Py_TYPE(member)) % CLASSES]);
}

/* ---- Missing keys ---- */

typedef struct { PyDictObject dict; PyObject *factory; } DefaultDict;

PyObject *ac_callables_missing(PyObject *dict, PyObject *key) {
    static PyTypeObject *default_dict;
    static AcStandard zero = {"collections/__init__.py", "Counter.__missing__"};
    if (!is_c_type(Py_TYPE(dict), &default_dict, "collections.defaultdict", sizeof(DefaultDict)))
        return ac_standard_is(CLASS_ATTRIBUTE(Py_TYPE(dict), "__missing__"), &zero) ? ac_box_int(0) : AC_DECLINED;
    PyTypeObject *factory = (PyTypeObject *)((DefaultDict *)dict)->factory;
    PyObject *value = factory == &PyList_Type    ? ac_new_list(0)
                      : factory == &PyLong_Type  ? ac_box_int(0)
                      : factory == &PyFloat_Type ? ac_box_float(0)
                      : factory == &PySet_Type   ? PySet_New(NULL)
                      : factory == &PyDict_Type  ? PyDict_New()
                                                 : AC_DECLINED;
    if (value && value != AC_DECLINED && ac_lookup_store(dict, key, value) < 0) Py_CLEAR(value);
    return value;
}

/* ---- Calls ---- */

/* functools.partial up to 3.13, where one with keywords is called through several tuples and dicts. */
typedef struct { PyObject_HEAD PyObject *function, *args, *keywords, *dict, *weak_references, *vectorcall; } Partial;

static PyObject *call_partial(Partial *partial, PyObject **args, Py_ssize_t count) {
    enum { MOST = 12 };
    Py_ssize_t first = AC_SIZE(partial->args);
    PyObject *function = partial->function, *keywords = partial->keywords, *items[MOST];
    if (!PyDict_CheckExact(keywords) || !PyDict_GET_SIZE(keywords) || !ac_is_function(function) || first + count > MOST)
        return AC_DECLINED;
    ac_copy_pointers(items, AC_TUPLE_ITEMS(partial->args), first);
    ac_copy_pointers(items + first, args, count);
    Py_INCREF(function); /* __setstate__ can replace them */
    Py_INCREF(keywords);
    PyObject *all = ac_tuple_of(first + count, items), *result = all ? ac_call_star(function, all, keywords) : NULL;
    ac_release_optional(all);
    ac_release(keywords);
    ac_release(function);
    return result;
}

PyObject *ac_callables_call(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    static PyTypeObject *memo_type, *partial_type;
    if (PyType_Check(callable)) {
        if (kwnames || count != 1) return AC_DECLINED;
        return (PyType_CheckExact(callable) ? convert : member_by_value)((PyTypeObject *)callable, args[0]);
    }
    if (is_c_type(Py_TYPE(callable), &memo_type, "functools._lru_cache_wrapper", sizeof(Memo)))
        return kwnames ? AC_DECLINED : call_memo((Memo *)callable, args, count);
    if (!AC_SINCE(14) && is_c_type(Py_TYPE(callable), &partial_type, "functools.partial", sizeof(Partial)))
        return kwnames ? AC_DECLINED : call_partial((Partial *)callable, args, count);
    if (Py_TYPE(callable)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) return AC_DECLINED;
    PyObject *method = CLASS_ATTRIBUTE(Py_TYPE(callable), "__call__");
    if (!method || !ac_is_function(method)) return AC_DECLINED;
    PyObject *result = ac_call_with_first(Py_NewRef(method), callable, args, count, kwnames);
    Py_DECREF(method);
    return result;
}

__attribute__((constructor)) static void install(void) {
    AC_INSTALL(callables_call);
    AC_INSTALL(callables_enum_field);
    AC_INSTALL(callables_missing);
}
