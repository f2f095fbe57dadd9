/* The builtins that ask about an object. Most modules use one of them, and many no other. */
#include "autoc.h"

/* ---- isinstance ---- */

static uint32_t truthful[256]; /* the keys of types that passed the next test */

/* Whether o.__class__ is certainly type(o) for instances of this type. */
AC_NOINLINE static int tells_true_class(PyTypeObject *type) {
    static PyObject *name;
    if (!ac_interned(&name, "__class__")) return PyErr_Clear(), 0;
    if (type->tp_getattro != PyObject_GenericGetAttr ||
        _PyType_Lookup(type, name) != _PyType_Lookup(&PyBaseObject_Type, name))
        return 0;
    uint32_t key = ac_cacheable_key(type);
    if (key) truthful[key % 256] = key;
    return 1;
}

/* 1, 0 or AC_UNSURE. */
AC_INLINE int is_plain_instance(PyTypeObject *type, PyObject *cls) {
    if ((PyObject *)type == cls) return 1;
    PyObject *mro = type->tp_mro;
    if (!PyType_CheckExact(cls) || !mro) return AC_UNSURE;
    for (Py_ssize_t i = 0; i < AC_SIZE(mro); i++)
        if (AC_TUPLE_ITEMS(mro)[i] == cls) return 1;
    return truthful[ac_type_key(type) % 256] == ac_type_key(type) || tells_true_class(type) ? 0 : AC_UNSURE;
}

int ac_inquiry_isinstance(PyObject *o, PyObject *classes) {
    int answer = 0;
    if (!PyTuple_CheckExact(classes)) answer = is_plain_instance(Py_TYPE(o), classes);
    else for (Py_ssize_t i = 0; !answer && i < AC_SIZE(classes); i++)
        answer = is_plain_instance(Py_TYPE(o), AC_TUPLE_ITEMS(classes)[i]);
    return answer == AC_UNSURE ? PyObject_IsInstance(o, classes) : answer;
}

/* ---- Attributes ---- */

PyObject *ac_inquiry_getattr(PyObject *o, PyObject *name, PyObject *fallback) {
    if (!PyUnicode_CheckExact(name)) return AC_CALL_ORIGINAL("getattr", fallback ? 3 : 2, o, name, fallback);
    if (!fallback) return ac_attribute_get(o, name, NULL);
    PyObject *value;
    return ac_attribute_optional(o, name, &value) ? value : Py_NewRef(fallback);
}

int ac_inquiry_hasattr(PyObject *o, PyObject *name) {
    if (!PyUnicode_CheckExact(name)) return ac_answer_of(AC_CALL_ORIGINAL("hasattr", 2, o, name));
    PyObject *value;
    int found = ac_attribute_optional(o, name, &value);
    ac_release_optional(value);
    return found;
}
