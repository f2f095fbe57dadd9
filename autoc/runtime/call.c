/* Calls that skip CPython's layers: straight to a builtin's C function, and from a class straight to its __init__. */
#include "autoc.h"

typedef PyObject *(*Fast)(PyObject *, PyObject *const *, Py_ssize_t);
typedef PyObject *(*FastWithKeywords)(PyObject *, PyObject *const *, Py_ssize_t, PyObject *);

AC_COLD AC_NOINLINE static PyObject *failed(PyObject *callable) {
    if (!PyErr_Occurred()) PyErr_Format(PyExc_SystemError, "%R returned NULL without setting an exception", callable);
    return NULL;
}

AC_INLINE PyObject *checked(PyObject *callable, PyObject *result) { return result ? result : failed(callable); }

AC_NOINLINE PyObject *ac_call_with_tuple(PyObject *callable, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    Py_ssize_t count = PyVectorcall_NARGS(nargsf);
    PyObject *tuple = count ? ac_tuple_of(count, args) : Py_NewRef(ac_convert_no_items);
    PyObject *keywords = NULL, *result = NULL;
    int status = tuple && (!kwnames || (keywords = ac_convert_new_dict())) ? 0 : -1;
    for (Py_ssize_t i = 0; keywords && status == 0 && i < AC_SIZE(kwnames); i++)
        status = ac_function_add_keyword(keywords, AC_TUPLE_ITEMS(kwnames)[i], args[count + i]);
    if (status == 0 && ac_stack_check() == 0)
        result = checked(callable, Py_TYPE(callable)->tp_call(callable, tuple, keywords));
    ac_release_optional(keywords);
    ac_release_optional(tuple);
    return result;
}

AC_NOINLINE static PyObject *call_generally(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    PyTypeObject *type = Py_TYPE(callable);
    int has_vectorcall = type->tp_flags & Py_TPFLAGS_HAVE_VECTORCALL &&
                         *(vectorcallfunc *)((char *)callable + type->tp_vectorcall_offset);
    return !has_vectorcall && type->tp_call
               ? ac_call_with_tuple(callable, args, count, kwnames)
               : PyObject_Vectorcall(callable, args, count | PY_VECTORCALL_ARGUMENTS_OFFSET, kwnames);
}

/* ---- Builtins ---- */

/* NULL if the function has none. */
AC_INLINE AcTwin twin_of(PyCFunctionObject *function) {
    if (!AC_HOOK(library_twins)) return NULL;
    AcTwinEntry *entry = AC_HOOK(library_twins) + (uintptr_t)function->m_ml / sizeof(PyMethodDef) % AC_TWIN_COUNT;
    return ac_likely(entry->definition == function->m_ml) ? entry->twin : AC_HOOK(library_identify)(function, entry);
}

/* False when the call does not suit the function's convention, or that needs a tuple. */
AC_INLINE int call_c(PyMethodDef *definition, PyObject *self, PyObject **args, Py_ssize_t count, PyObject *kwnames,
                     PyObject **result) {
    int convention = definition->ml_flags & ~(METH_COEXIST | METH_CLASS);
    void (*function)(void) = (void (*)(void))definition->ml_meth;
    if (convention == (METH_FASTCALL | METH_KEYWORDS))
        *result = ((FastWithKeywords)function)(self, args, count, kwnames);
    else if (kwnames) return 0;
    else if (convention == METH_O && count == 1) *result = definition->ml_meth(self, args[0]);
    else if (convention == METH_FASTCALL) *result = ((Fast)function)(self, args, count);
    else if (convention == METH_NOARGS && count == 0) *result = definition->ml_meth(self, NULL);
    else return 0;
    return 1;
}

AC_NOINLINE static PyObject *call_builtin(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    PyCFunctionObject *function = (PyCFunctionObject *)callable;
    PyObject *result;
    AcTwin twin = twin_of(function);
    if (twin && (result = twin(args, count, kwnames)) != AC_DECLINED) return result;
    if (call_c(function->m_ml, function->m_self, args, count, kwnames, &result)) return checked(callable, result);
    return call_generally(callable, args, count, kwnames);
}

AC_INLINE int is_list_sort(PyObject *method) {
    return PyDescr_TYPE(method) == &PyList_Type && !strcmp(((PyMethodDescrObject *)method)->d_method->ml_name, "sort");
}

AC_NOINLINE static PyObject *call_builtin_method(PyObject *callable, PyObject **args, Py_ssize_t count,
                                                 PyObject *kwnames) {
    PyObject *result;
    if (kwnames && AC_HOOK(sort_in_place) && is_list_sort(callable) &&
        (result = AC_HOOK(sort_in_place)(args, count, kwnames)) != AC_DECLINED)
        return result;
    if (count && PyObject_TypeCheck(args[0], PyDescr_TYPE(callable)) &&
        call_c(((PyMethodDescrObject *)callable)->d_method, args[0], args + 1, count - 1, kwnames, &result))
        return checked(callable, result);
    return call_generally(callable, args, count, kwnames);
}

/* ---- Classes ---- */

/* Borrowed: the class's __init__ if that is a Python function. */
AC_INLINE PyObject *python_initializer(PyTypeObject *type) {
    static struct { uint32_t type_key; PyObject *function; } known[256];
    static PyObject *name;
    uint32_t key = ac_type_key(type);
    if (ac_likely(known[key % 256].type_key == key)) return known[key % 256].function;
    if (!ac_interned(&name, "__init__")) return PyErr_Clear(), NULL;
    PyObject *function = _PyType_Lookup(type, name);
    if (function && !ac_is_function(function)) function = NULL;
    if ((key = ac_cacheable_key(type))) {
        known[key % 256].type_key = key;
        known[key % 256].function = function;
    }
    return function;
}

PyObject *ac_call_initializer(PyObject *callable) {
    PyTypeObject *type = (PyTypeObject *)callable;
    int is_plain = ac_is_ordinary_class(callable) && type->tp_new == PyBaseObject_Type.tp_new;
    return is_plain ? python_initializer(type) : NULL;
}

/* super().__init__(...), when that is the initialiser of object or of a plain exception. */
static PyObject *initialize_base(PyObject *wrapper, PyObject **args, Py_ssize_t count) {
    void *slot = ((PyWrapperDescrObject *)wrapper)->d_wrapped;
    if (slot == (void *)PyBaseObject_Type.tp_init && count == 1 && PyDescr_TYPE(wrapper) == &PyBaseObject_Type)
        Py_RETURN_NONE;
    if (slot != (void *)((PyTypeObject *)PyExc_BaseException)->tp_init ||
        !PyObject_TypeCheck(args[0], PyDescr_TYPE(wrapper)))
        return AC_DECLINED;
    PyObject **field = &((PyBaseExceptionObject *)args[0])->args, *tuple = ac_tuple_of(count - 1, args + 1);
    if (!tuple) return NULL;
    PyObject *old = *field;
    *field = tuple;
    ac_release_optional(old);
    Py_RETURN_NONE;
}

/* BaseException.__new__ keeps the positional arguments and ignores the rest. */
static PyObject *allocate_exception(PyTypeObject *type, PyObject **args, Py_ssize_t count) {
    PyObject *tuple = ac_tuple_of(count, args);
    if (!tuple) return NULL;
    PyObject *error = type->tp_new(type, tuple, NULL);
    ac_release(tuple);
    return error;
}

AC_NOINLINE static PyObject *make_instance(PyTypeObject *type, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    PyTypeObject *base_exception = (PyTypeObject *)PyExc_BaseException;
    int is_exception = type->tp_new == base_exception->tp_new;
    if (is_exception && type->tp_init == base_exception->tp_init && !kwnames)
        return allocate_exception(type, args, count);
    int is_plain = type->tp_new == PyBaseObject_Type.tp_new && AC_HOOK(instance_new);
    PyObject *initializer = is_exception || is_plain ? python_initializer(type) : NULL;
    if (!initializer) return ac_call_with_tuple((PyObject *)type, args, count, kwnames);
    Py_INCREF(initializer);
    PyObject *self = is_exception ? allocate_exception(type, args, count) : AC_HOOK(instance_new)(type);
    PyObject *result = self ? ac_call_with_first(initializer, self, args, count, kwnames) : NULL;
    Py_DECREF(initializer);
    if (ac_unlikely(result != Py_None)) {
        if (result)
            PyErr_Format(PyExc_TypeError, "__init__() should return None, not '%.200s'", Py_TYPE(result)->tp_name);
        Py_CLEAR(self);
    }
    Py_XDECREF(result);
    return self;
}

/* ---- Entry points ---- */

AC_INLINE int is_plain_class(PyObject *o) {
    return PyType_CheckExact(o) && ((PyTypeObject *)o)->tp_flags & Py_TPFLAGS_HEAPTYPE;
}

AC_NOINLINE static PyObject *call_other(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    PyObject *result;
    AcClass *cls = ac_exact_class(Py_TYPE(callable));
    int is_bound = PyMethod_Check(callable) && ac_is_function(PyMethod_GET_FUNCTION(callable));
    if (is_bound || (cls && cls->call)) {
        return ac_call_with_first(is_bound ? PyMethod_GET_FUNCTION(callable) : cls->call,
                                  is_bound ? PyMethod_GET_SELF(callable) : callable, args, count, kwnames);
    } else if (!is_plain_class(callable) && AC_HOOK(callables_call) &&
               (result = AC_HOOK(callables_call)(callable, args, count, kwnames)) != AC_DECLINED) {
        return result;
    } else if (ac_is_ordinary_class(callable)) {
        int may_be_record = AC_HOOK(record_new) && !(((PyTypeObject *)callable)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE);
        result = !may_be_record ? NULL
                 : kwnames      ? AC_HOOK(record_new_with_keywords)(callable, args, count, kwnames)
                                : AC_HOOK(record_new)(callable, args, count);
        return result ? result : make_instance((PyTypeObject *)callable, args, count, kwnames);
    } else if (Py_IS_TYPE(callable, &PyWrapperDescr_Type)) {
        if (count && !kwnames && (result = initialize_base(callable, args, count)) != AC_DECLINED) return result;
    }
    return call_generally(callable, args, count, kwnames);
}

/* It calls only in its last step, and so saves no registers. */
PyObject *ac_call_vector(PyObject *callable, PyObject **args, Py_ssize_t count, PyObject *kwnames) {
    if (PyCFunction_CheckExact(callable)) return call_builtin(callable, args, count, kwnames);
    if (Py_IS_TYPE(callable, &PyMethodDescr_Type)) return call_builtin_method(callable, args, count, kwnames);
    if (ac_is_function(callable)) return ac_call(callable, args, count, kwnames);
    if (PyType_CheckExact(callable) && ((PyTypeObject *)callable)->tp_vectorcall)
        return ((PyTypeObject *)callable)->tp_vectorcall(callable, args, count, kwnames);
    if (PyType_CheckExact(callable) && ((PyTypeObject *)callable)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE)
        return make_instance((PyTypeObject *)callable, args, count, kwnames);
    return call_other(callable, args, count, kwnames);
}

/* A call of a few arguments without a tuple, or AC_DECLINED. Of the keywords, only the names go in one. */
static PyObject *call_spread(PyObject *callable, PyObject *array, PyObject *keywords) {
    enum { MOST = 12 };
    PyObject *stack[1 + MOST], **args = stack + 1, *names[MOST], *kwnames = NULL, *result = NULL;
    Py_ssize_t count = AC_SIZE(array), named = keywords ? PyDict_GET_SIZE(keywords) : 0, position = 0;
    if (count + named > MOST) return AC_DECLINED;
    for (Py_ssize_t i = 0; i < named; i++)
        if (!PyDict_Next(keywords, &position, names + i, args + count + i) || !PyUnicode_CheckExact(names[i]))
            return AC_DECLINED;
    ac_copy_pointers(args, PySequence_Fast_ITEMS(array), count);
    for (Py_ssize_t i = 0; i < count + named; i++) Py_INCREF(args[i]);
    for (Py_ssize_t i = 0; i < named; i++) Py_INCREF(names[i]);
    if (!named || (kwnames = ac_tuple(named, names))) result = ac_call_vector(callable, args, count, kwnames);
    for (Py_ssize_t i = 0; i < count + named; i++) ac_release(args[i]);
    ac_release_optional(kwnames);
    return result;
}

AC_NOINLINE static PyObject *call_unpacking(PyObject *callable, PyObject *iterable, PyObject *keywords) {
    if (!keywords && PyTuple_CheckExact(iterable) && ac_is_function(callable))
        return ((PyFunctionObject *)callable)->vectorcall(callable, AC_TUPLE_ITEMS(iterable), AC_SIZE(iterable), NULL);
    int is_array = PyTuple_CheckExact(iterable) || PyList_CheckExact(iterable);
    int takes_array = ac_is_function(callable) || PyMethod_Check(callable) || is_plain_class(callable);
    PyObject *result = takes_array && is_array ? call_spread(callable, iterable, keywords) : AC_DECLINED;
    if (result != AC_DECLINED) return result;
    if (ac_never_iterable(iterable)) return ac_raise_bad_star(callable, "*", "an iterable", iterable), NULL;
    if (keywords && !(keywords = Py_REFCNT(keywords) > 1 ? PyDict_Copy(keywords) : Py_NewRef(keywords))) return NULL;
    PyObject *args = PySequence_Tuple(iterable);
    result = args ? PyObject_Call(callable, args, keywords) : NULL;
    Py_DecRef(args);
    Py_DecRef(keywords);
    return result;
}

PyObject *ac_call_star(PyObject *callable, PyObject *iterable, PyObject *keywords) {
    PyObject *self = PyMethod_Check(callable) ? PyMethod_GET_SELF(callable) : NULL, *result = AC_DECLINED;
    PyObject *function = self ? PyMethod_GET_FUNCTION(callable) : callable;
    if (Py_IS_TYPE(function, &ac_function_def_type) && (PyTuple_CheckExact(iterable) || PyList_CheckExact(iterable)))
        result = ac_function_apply(function, self, iterable, keywords);
    return result != AC_DECLINED ? result : call_unpacking(callable, iterable, keywords);
}

AC_NOINLINE static PyObject *call_with_array(PyObject **method, const char *name, PyObject *self, PyObject *first,
                                             PyObject *second) {
    if (!*method && !(*method = PyObject_GetAttrString((PyObject *)Py_TYPE(self), name))) return NULL;
    PyObject *args[] = {NULL, self, first, second};
    PyMethodDef *definition = ((PyMethodDescrObject *)*method)->d_method;
    Py_ssize_t count = (first != NULL) + (second != NULL);
    if (!(definition->ml_flags & METH_FASTCALL) || definition->ml_flags & METH_METHOD)
        return call_generally(*method, args + 1, 1 + count, NULL);
    void (*function)(void) = (void (*)(void))definition->ml_meth;
    return definition->ml_flags & METH_KEYWORDS ? ((FastWithKeywords)function)(self, args + 2, count, NULL)
                                                : ((Fast)function)(self, args + 2, count);
}

PyObject *ac_call_method(PyObject **method, const char *name, PyObject *self, PyObject *first, PyObject *second) {
    PyMethodDef *definition = *method ? ((PyMethodDescrObject *)*method)->d_method : NULL;
    if (definition && !second && definition->ml_flags & (first ? METH_O : METH_NOARGS))
        return definition->ml_meth(self, first);
    if (definition && !first && definition->ml_flags == METH_FASTCALL)
        return ((Fast)(void (*)(void))definition->ml_meth)(self, NULL, 0);
    return call_with_array(method, name, self, first, second);
}
