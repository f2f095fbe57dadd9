/* The C fields of extension types as Python objects, read from each class's table: public attributes and pickles.
 *
 * Pickles have the form that Cython's builds write, so each can load the other's: a call of the module's
 * `__pyx_unpickle_<class>(type, checksum, state)`. The state is the fields in the order of their names, and then any
 * __dict__; the checksum is the first seven hex digits of a hash of those names. */
#include "autoc.h"

/* ---- One field ---- */

#define AT(type) (*(type *)((char *)self + field->offset))

static PyObject *get_field(PyObject *self, void *closure) {
    const AcField *field = closure;
    size_t size = field->size;
    if (field->kind <= AC_FIELD_TYPE) return Py_NewRef(AT(PyObject *) ? AT(PyObject *) : Py_None);
    switch (field->kind) {
    case AC_FIELD_SIGNED:
        return ac_function_lend_int(size == 8 ? AT(int64_t) : size == 4 ? AT(int32_t) :
                                    size == 2 ? AT(int16_t) : AT(int8_t));
    case AC_FIELD_UNSIGNED:
        return ac_convert_box_unsigned(size == 8 ? AT(uint64_t) : size == 4 ? AT(uint32_t) :
                                       size == 2 ? AT(uint16_t) : AT(uint8_t));
    case AC_FIELD_BOOL: return ac_box_bool(AT(int));
    case AC_FIELD_FLOAT: return ac_box_float(size == sizeof(double) ? AT(double) : AT(float));
    default: return field->get(self);
    }
}

static PyObject *get_double(PyObject *self, void *closure) {
    const AcField *field = closure;
    return ac_function_lend_float(AT(double));
}

static int set_object(PyObject *self, PyObject *value, const AcField *field) {
    PyTypeObject *type = field->kind == AC_FIELD_INSTANCE ? *(PyTypeObject **)field->detail
                         : field->kind == AC_FIELD_TYPE   ? &PyType_Type
                                                          : (PyTypeObject *)field->detail;
    if (type && value != Py_None && !Py_IS_TYPE(value, type) &&
        (field->kind == AC_FIELD_EXACT || !PyType_IsSubtype(Py_TYPE(value), type)))
        return ac_convert_type_error(value, type, NULL);
    PyObject *old = AT(PyObject *);
    AT(PyObject *) = Py_NewRef(value);
    ac_release_optional(old);
    return 0;
}

static int set_integer(PyObject *self, PyObject *value, const AcField *field) {
    uint64_t most = UINT64_MAX >> (64 - 8 * field->size);
    uint64_t bits;
    if (field->kind == AC_FIELD_SIGNED) bits = ac_to_signed(value, ~(most >> 1), most >> 1, field->detail);
    else if (field->kind == AC_FIELD_UNSIGNED) bits = ac_to_unsigned(value, most, field->detail);
    else bits = ac_truth(value);
    if (bits == UINT64_MAX && PyErr_Occurred()) return -1;
    if (field->size == 8) AT(uint64_t) = bits;
    else if (field->size == 4) AT(uint32_t) = (uint32_t)bits;
    else if (field->size == 2) AT(uint16_t) = (uint16_t)bits;
    else AT(uint8_t) = (uint8_t)bits;
    return 0;
}

static int set_field(PyObject *self, PyObject *value, void *closure) {
    const AcField *field = closure;
    if (field->kind == AC_FIELD_VIEW) return ac_status_of(field->set(self, value ? value : Py_None));
    if (field->kind <= AC_FIELD_TYPE) return set_object(self, value ? value : Py_None, field);
    if (!value) return PyErr_Format(PyExc_NotImplementedError, "cannot delete the C attribute '%s'", field->name), -1;
    if (field->kind == AC_FIELD_OTHER) return ac_status_of(field->set(self, value));
    if (field->kind != AC_FIELD_FLOAT) return set_integer(self, value, field);
    double number = ac_to_double(value);
    if (number == -1 && PyErr_Occurred()) return -1;
    if (field->size == sizeof(double)) AT(double) = number;
    else AT(float) = (float)number;
    return 0;
}

/* Steals `value`. */
AC_COLD static int add_to(PyObject *dict, const char *name, PyObject *value) {
    int status = value ? PyDict_SetItemString(dict, name, value) : -1;
    Py_XDECREF(value);
    return status;
}

/* Not a member descriptor: writing one would skip the type check, and its errors are worded differently. */
AC_COLD static PyObject *new_descriptor(PyTypeObject *type, const AcField *field) {
    PyGetSetDef *kept = PyMem_Malloc(sizeof *kept);
    if (!kept) return PyErr_NoMemory();
    getter get = field->kind == AC_FIELD_FLOAT && field->size == sizeof(double) ? get_double : get_field;
    setter set = field->access & AC_WRITABLE ? set_field : NULL;
    *kept = (PyGetSetDef){field->name, get, set, field->doc, (void *)field};
    return PyDescr_NewGetSet(type, kept);
}

int ac_fields_describe(AcClass *cls) {
    static PyGetSetDef dict = {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict};
    PyTypeObject *type = cls->type;
    int status = cls->dict_offset ? add_to(type->tp_dict, dict.name, PyDescr_NewGetSet(type, &dict)) : 0;
    for (const AcField *field = cls->fields; field && field->name && status == 0; field++)
        if (field->access & AC_READABLE) status = add_to(type->tp_dict, field->name, new_descriptor(type, field));
    PyType_Modified(type);
    return status;
}

/* ---- Pickling ---- */

/* The class of the base, also if another copy of the runtime has made that. */
static AcClass *elder_of(AcClass *cls) {
    PyMethodDef *anchor = cls->root->tp_methods;
    if (cls->parent || !anchor || anchor->ml_name || anchor->ml_flags != AC_CLASS_FORMAT) return cls->parent;
    return (AcClass *)((char *)anchor - offsetof(AcClass, anchor));
}

static PyTypeObject *root_of(AcClass *cls) {
    while (elder_of(cls)) cls = elder_of(cls);
    return cls->root;
}

/* The lineage's field whose name comes next after that of `previous`, or the first if that is NULL. */
static const AcField *next_field(AcClass *cls, const AcField *previous) {
    const AcField *next = NULL;
    for (; cls; cls = elder_of(cls))
        for (const AcField *field = cls->fields; field && field->name; field++)
            if ((!previous || strcmp(field->name, previous->name) > 0) &&
                (!next || strcmp(field->name, next->name) < 0))
                next = field;
    return next;
}

#define EACH_FIELD(cls) for (const AcField *field = NULL; (field = next_field(cls, field));)

static long checksum_of(AcClass *cls, const char *algorithm) {
    PyObject *library = PyImport_ImportModule("hashlib"), *names = library ? PyBytes_FromString("") : NULL;
    EACH_FIELD(cls)
        if (names) PyBytes_ConcatAndDel(&names, PyBytes_FromFormat(AC_SIZE(names) ? " %s" : "%s", field->name));
    PyObject *hash = names ? PyObject_CallMethod(library, algorithm, "O", names) : NULL;
    PyObject *digest = hash ? PyObject_CallMethod(hash, "digest", NULL) : NULL;
    const unsigned char *bytes = digest ? (unsigned char *)PyBytes_AsString(digest) : NULL;
    long checksum = bytes ? bytes[0] << 20 | bytes[1] << 12 | bytes[2] << 4 | bytes[3] >> 4 : -1;
    Py_XDECREF(digest);
    Py_XDECREF(hash);
    Py_XDECREF(names);
    Py_XDECREF(library);
    return checksum;
}

static long usual_checksum(AcClass *cls) {
    return cls->checksum > 0 ? cls->checksum : (cls->checksum = checksum_of(cls, "sha256"));
}

static int has_items(AcClass *cls) { return root_of(cls) == &PyList_Type || root_of(cls) == &PyDict_Type; }

/* Raises TypeError unless the fields, and the items of a list or dict, are all of an instance's state. */
AC_COLD static int check_picklable(AcClass *own) {
    const char *reason = NULL;
    if (root_of(own)->tp_basicsize > (Py_ssize_t)sizeof(PyObject) && !has_items(own))
        reason = "its base has state of its own";
    for (AcClass *cls = own; cls; cls = elder_of(cls)) {
        if (cls->has_cinit) reason = "it has a __cinit__ and no __reduce__";
        if (cls->flags & AC_CLASS_NO_PICKLE) reason = "auto_pickle is off";
        for (const AcField *field = cls->fields; field && field->name && !reason; field++) {
            if (field->access & AC_PICKLABLE) continue;
            PyErr_Format(PyExc_TypeError, "cannot pickle '%s' object: self.%s cannot be converted to a Python object",
                         own->name, field->name);
            return -1;
        }
    }
    return reason ? (PyErr_Format(PyExc_TypeError, "cannot pickle '%s' object: %s", own->name, reason), -1) : 0;
}

/* Sets `pickled`, or raises as check_picklable does. */
AC_NOINLINE static int order_fields(AcClass *cls) {
    if (cls->pickled) return 0;
    if (check_picklable(cls) < 0) return -1;
    int count = 0;
    EACH_FIELD(cls) count++;
    const AcField **next = cls->pickled = PyMem_Calloc(count, sizeof *next);
    if (!next) return PyErr_NoMemory(), -1;
    EACH_FIELD(cls) *next++ = field;
    cls->pickled_count = count;
    return 0;
}

/* 1, 0 or -1. */
static int find_dict(PyObject *self, PyObject **dict) {
    static PyObject *name;
    PyTypeObject *type = Py_TYPE(self);
    *dict = NULL;
    if (!ac_interned(&name, "__dict__")) return -1;
    if (type->tp_getattro == PyObject_GenericGetAttr && !type->tp_dictoffset && !_PyType_Lookup(type, name)) return 0;
    return ac_optional_attribute(self, name, dict);
}

static PyObject *state_of(AcClass *cls, PyObject *self) {
    PyObject *dict, *state = find_dict(self, &dict) < 0 ? NULL : PyTuple_New(cls->pickled_count + (dict != NULL));
    if (state && dict) AC_TUPLE_ITEMS(state)[cls->pickled_count] = dict;
    else Py_XDECREF(dict);
    for (int i = 0; state && i < cls->pickled_count; i++)
        if (!(AC_TUPLE_ITEMS(state)[i] = get_field(self, (void *)cls->pickled[i]))) Py_CLEAR(state);
    return state;
}

static int restore(AcClass *cls, PyObject *self, PyObject *state) {
    if (order_fields(cls) < 0) return -1;
    if (!PyTuple_Check(state)) return ac_convert_type_error(state, &PyTuple_Type, "state");
    Py_ssize_t index = 0;
    for (; index < cls->pickled_count; index++) {
        PyObject *value = PyTuple_GetItem(state, index);
        if (!value || set_field(self, value, (void *)cls->pickled[index]) < 0) return -1;
    }
    PyObject *dict = NULL;
    if (index < AC_SIZE(state) && find_dict(self, &dict) < 0) return -1;
    int status = dict ? ac_status_of(PyObject_CallMethod(dict, "update", "(O)", AC_TUPLE_ITEMS(state)[index])) : 0;
    Py_XDECREF(dict);
    return status;
}

static PyObject *set_state(PyObject *self, PyTypeObject *owner, PyObject *const *args, size_t count,
                           PyObject *kwnames) {
    if (count != 1 || kwnames) return PyErr_Format(PyExc_TypeError, "__setstate__() takes exactly one argument");
    return restore(ac_extension_class(owner), self, args[0]) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *reduce(PyObject *self, PyTypeObject *owner, PyObject *const *args, size_t count, PyObject *kwnames);

static const char DEFAULT_DOC[] = "autoc's default pickling."; /* by which each copy of the runtime knows the others' */
/* Their names tell a subclass that Cython has built that it may replace them. */
static PyMethodDef methods[] = {
    {"__reduce_cython__", (PyCFunction)(void *)reduce, METH_METHOD | METH_FASTCALL | METH_KEYWORDS, DEFAULT_DOC},
    {"__setstate_cython__", (PyCFunction)(void *)set_state, METH_METHOD | METH_FASTCALL | METH_KEYWORDS, DEFAULT_DOC}};

/* Whether the type's method of this name is missing, or is object's or ours, or one that Cython made up. */
static int is_default(PyTypeObject *type, const char *name) {
    PyObject *found = ac_extension_find(type, name);
    if (!found || found == ac_extension_find(&PyBaseObject_Type, name)) return 1;
    const char *doc = Py_IS_TYPE(found, &PyMethodDescr_Type) ? ((PyMethodDescrObject *)found)->d_method->ml_doc : NULL;
    if (doc && !strcmp(doc, DEFAULT_DOC)) return 1;
    return found == ac_extension_find(type, "__reduce_cython__") ||
           found == ac_extension_find(type, "__setstate_cython__");
}

AC_COLD static PyObject *recipe_with_items(PyObject *self, PyObject *unpickler, PyObject *call, PyObject *state) {
    PyObject *items = PyList_Check(self) ? PyObject_GetIter(self) : Py_NewRef(Py_None);
    PyObject *pairs = PyDict_Check(self) ? PyDict_Items(self) : Py_NewRef(Py_None);
    if (pairs && pairs != Py_None) Py_SETREF(pairs, PyObject_GetIter(pairs));
    return Py_BuildValue("OOONN", unpickler, call, state, items, pairs);
}

/* State that is set afterwards can refer back to the instance, but takes another call. */
static int is_set_afterwards(AcClass *cls, PyObject *self, PyObject *state) {
    int may_refer_back = 0;
    for (Py_ssize_t i = 0; i < AC_SIZE(state); i++) {
        PyObject *item = AC_TUPLE_ITEMS(state)[i];
        may_refer_back |= !(item == Py_None || PyFloat_CheckExact(item) || PyLong_CheckExact(item) ||
                            PyUnicode_CheckExact(item) || PyBytes_CheckExact(item) || PyBool_Check(item));
    }
    if (!may_refer_back) return 0;
    if (!Py_IS_TYPE(self, cls->type) || !cls->type->tp_vectorcall) return is_default(Py_TYPE(self), "__setstate__");
    return cls->has_default_setstate;
}

static PyObject *reduce(PyObject *self, PyTypeObject *owner, PyObject *const *args, size_t count, PyObject *kwnames) {
    if (count || kwnames) return PyErr_Format(PyExc_TypeError, "__reduce__() takes no arguments");
    AcClass *cls = ac_extension_class(owner);
    PyObject *state = order_fields(cls) < 0 || usual_checksum(cls) < 0 ? NULL : state_of(cls, self);
    if (!state) return NULL;
    int afterwards = is_set_afterwards(cls, self, state);
    PyObject *checksum = ac_box_int(cls->checksum);
    PyObject *call = checksum ? PyTuple_Pack(3, Py_TYPE(self), checksum, afterwards ? Py_None : state) : NULL;
    PyObject *recipe = !call            ? NULL
                       : has_items(cls) ? recipe_with_items(self, cls->unpickler, call, afterwards ? state : Py_None)
                                        : PyTuple_Pack(2 + afterwards, cls->unpickler, call, state);
    Py_XDECREF(call);
    Py_XDECREF(checksum);
    Py_DECREF(state);
    return recipe;
}

/* Older releases of Cython used the other two hashes. */
static int has_checksum(AcClass *cls, long checksum) {
    long own = usual_checksum(cls);
    if (own >= 0 && own != checksum) own = checksum_of(cls, "sha1");
    if (own >= 0 && own != checksum) own = checksum_of(cls, "md5");
    return own < 0 ? -1 : own == checksum;
}

static PyObject *refuse_checksum(PyTypeObject *type) {
    PyObject *library = PyImport_ImportModule("pickle");
    PyObject *error = library ? PyObject_GetAttrString(library, "PickleError") : NULL;
    if (error) PyErr_Format(error, "Incompatible checksums: the pickled '%s' had other attributes", type->tp_name);
    Py_XDECREF(error);
    Py_XDECREF(library);
    return NULL;
}

static PyObject *unpickle(PyObject *unused, PyObject *const *args, Py_ssize_t count) {
    if (count != 3 || !PyType_Check(args[0]))
        return PyErr_Format(PyExc_TypeError, "an unpickler takes a type, a checksum and a state");
    PyTypeObject *type = (PyTypeObject *)args[0];
    PyObject *state = args[2];
    long checksum = PyLong_AsLong(args[1]);
    if (checksum == -1 && PyErr_Occurred()) return NULL;
    AcClass *nearest = ac_extension_class(type), *cls = nearest;
    int matches = 0;
    while (cls && !(matches = cls->unpickler ? has_checksum(cls, checksum) : 0)) cls = cls->parent;
    if (matches <= 0) return matches ? NULL : refuse_checksum(type);
    PyObject *self = type == nearest->type && type->tp_vectorcall && !nearest->has_cinit
                         ? ac_extension_new(type, type, NULL, NULL)
                         : PyObject_CallMethod((PyObject *)nearest->type, "__new__", "O", type);
    if (self && !PyObject_TypeCheck(self, cls->type)) ac_convert_type_error(self, cls->type, NULL);
    if (self && (PyErr_Occurred() || (state != Py_None && restore(cls, self, state) < 0))) Py_CLEAR(self);
    return self;
}

AC_COLD static int add_unpickler(AcClass *cls) {
    PyObject *name = PyBytes_FromFormat("__pyx_unpickle_%s", strrchr(cls->name, '.') + 1); /* kept for good */
    if (!name) return -1;
    cls->unpickler_definition = (PyMethodDef){PyBytes_AS_STRING(name), (PyCFunction)(void *)unpickle, METH_FASTCALL};
    PyObject *module = PyDict_GetItemString(cls->globals, "__name__");
    cls->unpickler = PyCFunction_NewEx(&cls->unpickler_definition, NULL, module);
    return add_to(cls->globals, PyBytes_AS_STRING(name), Py_XNewRef(cls->unpickler));
}

int ac_fields_add_pickling(AcClass *cls) {
    PyTypeObject *type = cls->type;
    int inherits_ours = ac_extension_find(type, "__reduce__") != ac_extension_find(&PyBaseObject_Type, "__reduce__");
    if (!is_default(type, "__reduce__") || !is_default(type, "__reduce_ex__")) return 0;
    if (!is_default(type, "__getstate__")) /* object's __reduce__ is the one that asks for it */
        return inherits_ours ? PyObject_SetAttrString((PyObject *)type, "__reduce__",
                                                      ac_extension_find(&PyBaseObject_Type, "__reduce__")) : 0;
    if (!inherits_ours && (cls->flags & AC_CLASS_NO_PICKLE ||
                           (root_of(cls) != &PyBaseObject_Type && !cls->has_cinit && !next_field(cls, NULL))))
        return 0;
    cls->has_default_setstate = is_default(type, "__setstate__");
    int status = add_to(type->tp_dict, "__reduce__", PyDescr_NewMethod(type, &methods[0]));
    if (status == 0 && check_picklable(cls) < 0) PyErr_Clear();
    else if (status == 0 && (status = add_unpickler(cls)) == 0 && cls->has_default_setstate)
        status = add_to(type->tp_dict, "__setstate__", PyDescr_NewMethod(type, &methods[1]));
    PyType_Modified(type);
    return status;
}
