/* Finding out whether a class is a plain record, by making one instance; and making the instances that were elided. */
#include "autoc.h"

#include "elided.h"

uintptr_t ac_elided_serial;

/* Borrowed. */
static PyObject *constructor_of(PyTypeObject *type) {
    static PyObject *new_name;
    if (!PyType_FastSubclass(type, Py_TPFLAGS_TUPLE_SUBCLASS)) return ac_call_initializer((PyObject *)type);
    PyObject *found = ac_interned(&new_name, "__new__") ? _PyType_Lookup(type, new_name) : NULL;
    if (!found || !Py_IS_TYPE(found, &PyStaticMethod_Type)) return NULL;
    PyObject *function = PyStaticMethod_Type.tp_descr_get(found, NULL, (PyObject *)type);
    Py_XDECREF(function);
    return function && ac_is_function(function) ? function : NULL;
}

/* Notes where the sample keeps a value, which reading the attribute must give. */
static int locate(PyObject *sample, PyObject *value, int position, AcElidedClass *found) {
    PyObject *name = PyUnicode_InternFromString(found->names[position]);
    AcAttributeCache cache = {0};
    int is_there = name && ac_attribute_look(sample, name, &cache) == value;
    Py_XDECREF(name);
    if (PyTuple_Check(sample)) {
        found->index[position] = (uint16_t)(offsetof(PyTupleObject, ob_item) / sizeof(PyObject *) + position);
        return is_there && AC_SIZE(sample) == found->count && AC_TUPLE_ITEMS(sample)[position] == value;
    }
    found->index[position] = cache.index;
    return is_there && cache.type_key && cache.values_place == found->values_place;
}

int ac_elided_examine(PyObject *cls, AcElidedClass *known) {
    PyTypeObject *type = (PyTypeObject *)cls;
    if (!PyType_Check(cls) || (known->type && known->type != type) || type->tp_finalize || type->tp_del ||
        type->tp_getattro != PyObject_GenericGetAttr)
        return 0;
    AcElidedClass found = *known;
    found.values_place = (uint16_t)ac_values_place(type);
    int has_dict = type->tp_dictoffset || type->tp_flags & Py_TPFLAGS_MANAGED_DICT;
    if (has_dict && (!found.values_place || PyType_FastSubclass(type, Py_TPFLAGS_TUPLE_SUBCLASS))) return 0;
    PyObject *values[AC_MOST_ELIDED_FIELDS] = {0};
    for (int i = 0; i < found.count; i++) values[i] = (PyObject *)(ac_convert_zero + i);
    PyObject *sample = ac_record_new(cls, values, found.count);
    int fits = sample != NULL;
    for (int i = 0; fits && i < found.count; i++) fits = locate(sample, values[i], i, &found);
    Py_XDECREF(sample);
    fits = fits && (found.constructor = constructor_of(type)) && ac_cacheable_key(type);
    PyErr_Clear();
    if (!fits) return 0;
    /* Elided instances must be able to take shape whatever happens to the class, so none of these is ever released. */
    if (!known->type) Py_INCREF(cls);
    found.code = PyFunction_GET_CODE(found.constructor);
    if (found.constructor != known->constructor) Py_INCREF(found.constructor);
    if (found.code != known->code) Py_INCREF(found.code);
    found.type = type;
    found.version = type->tp_version_tag;
    *known = found;
    return 1;
}

/* As the constructor would have left it before the class was changed. */
static PyObject *assemble(AcElidedClass *known, PyObject **boxes) {
    int is_tuple = PyType_FastSubclass(known->type, Py_TPFLAGS_TUPLE_SUBCLASS);
    PyObject *o = known->type->tp_alloc(known->type, is_tuple ? known->count : 0);
    PyObject *dict = o && known->values_place ? PyObject_GenericGetDict(o, NULL) : NULL;
    if (o && is_tuple) ac_forget_tuple_hash(o);
    for (int i = 0; o && i < known->count; i++) {
        if (!known->values_place) ((PyObject **)o)[known->index[i]] = Py_NewRef(boxes[i]);
        else if (!dict || PyDict_SetItemString(dict, known->names[i], boxes[i]) < 0) Py_CLEAR(o);
    }
    Py_XDECREF(dict);
    return o;
}

PyObject *ac_elided_make(AcElidedClass *known, PyObject **boxes, uintptr_t serial) {
    PyObject *earlier = serial ? ac_quick_made_for(serial) : NULL, *o = Py_XNewRef(earlier);
    int is_complete = 1;
    for (int i = 0; i < known->count; i++) is_complete &= boxes[i] != NULL;
    if (!o && is_complete) {
        if (known->type->tp_version_tag == known->version && PyFunction_GET_CODE(known->constructor) == known->code)
            o = ac_record_new((PyObject *)known->type, boxes, known->count);
        if (!o) o = assemble(known, boxes);
    }
    if (serial && !earlier && ac_quick_note_made(serial, o) < 0) Py_CLEAR(o);
    for (int i = 0; i < known->count; i++) ac_release_optional(boxes[i]);
    return o;
}
