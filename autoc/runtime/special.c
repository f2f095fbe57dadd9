/* The slow halves of special.h. */
#include "autoc.h"

#include "special.h"

static int leaves_operators_to_methods(PyTypeObject *type) {
    PySequenceMethods *sequence = type->tp_as_sequence;
    return type->tp_flags & Py_TPFLAGS_HEAPTYPE && !PyType_IsSubtype(type, &PyFloat_Type) &&
           !PyType_FastSubclass(type, Py_TPFLAGS_LONG_SUBCLASS) && !sequence->sq_inplace_concat &&
           !sequence->sq_inplace_repeat && (PyType_FastSubclass(type, Py_TPFLAGS_TUPLE_SUBCLASS) ||
                                            (!sequence->sq_concat && !sequence->sq_repeat));
}

PyObject *ac_special_fill(PyTypeObject *type, PyObject *name, int flags, AcMethodTable *cache, AcModule *module) {
    PyObject *found = _PyType_Lookup(type, name), *method = found;
    if (!found || (flags & AC_OPERATOR && !leaves_operators_to_methods(type))) return NULL;
    if (flags & AC_PROPERTY) {
        if (!Py_IS_TYPE(found, &PyProperty_Type) || type->tp_getattro != PyObject_GenericGetAttr) return NULL;
        method = ((AcProperty *)found)->getter;
    }
    if (!method || !ac_is_function_of(method, module)) return NULL;
    if (ac_cacheable_key(type)) {
        cache->latest = (AcMethodEntry){.version = type->tp_version_tag, .method = method, .property = found};
        cache->table[type->tp_version_tag % AC_SITE_CLASSES] = cache->latest;
    }
    return method;
}

PyObject *ac_special_refuse(PyObject *left, PyObject *right, const char *symbol) {
    PyObject *sequence = PyTuple_Check(left) ? left : right, *other = sequence == left ? right : left;
    PySequenceMethods *methods = Py_TYPE(sequence)->tp_as_sequence;
    if (*symbol == '+' && sequence == left && methods->sq_concat) return methods->sq_concat(left, right);
    if (*symbol == '*' && methods && methods->sq_repeat) {
        if (!PyIndex_Check(other))
            return PyErr_Format(PyExc_TypeError, "can't multiply sequence by non-int of type '%.200s'",
                                Py_TYPE(other)->tp_name);
        Py_ssize_t count = PyNumber_AsSsize_t(other, PyExc_OverflowError);
        return count == -1 && PyErr_Occurred() ? NULL : methods->sq_repeat(sequence, count);
    }
    return PyErr_Format(PyExc_TypeError, "unsupported operand type(s) for %s: '%.100s' and '%.100s'", symbol,
                        Py_TYPE(left)->tp_name, Py_TYPE(right)->tp_name);
}
