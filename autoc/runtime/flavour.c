/* NumPy's scalars, without its headers: their layout is part of its stable ABI. Nothing here imports NumPy. */
#include "autoc.h"

#include <fenv.h>

#include "flavour.h"

typedef struct {
    const char *name;
    char kind;
    uint8_t flavour, size;
    PyTypeObject *type;
} Scalar;

static Scalar scalars[] = {
    {"float64", 'x', AC_FLOAT64, 8}, {"int64", 'k', AC_INT64, 8},   {"float32", 'x', AC_FLOAT32, 4},
    {"int32", 'k', AC_INT32, 4},     {"uint8", 'k', AC_UINT8, 1},   {"int16", 'k', AC_INT16, 2},
    {"int8", 'k', AC_INT8, 1},       {"uint16", 'k', AC_UINT16, 2}, {"uint32", 'k', AC_UINT32, 4}};
#define EACH_SCALAR(scalar) for (Scalar *scalar = scalars; scalar < scalars + Py_ARRAY_LENGTH(scalars); scalar++)

PyTypeObject *ac_flavour_ndarray;
static PyObject *bools[2], *error_state, *read_error_state;

/* A new reference to a member of a module that has been imported, or NULL. */
static PyObject *member(const char *module_name, const char *name) {
    PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), module_name);
    return module && PyModule_Check(module) ? Py_XNewRef(PyDict_GetItemString(PyModule_GetDict(module), name)) : NULL;
}

static PyTypeObject *numpy_type(const char *name) {
    PyTypeObject *type = (PyTypeObject *)member("numpy", name);
    int is_genuine = type && PyType_Check(type) && !strncmp(type->tp_name, "numpy.", 6) &&
                     !strcmp(type->tp_name + 6, name) && type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE;
    return is_genuine ? type : NULL;
}

/* Before NumPy 2, which brought the error state's context variable, a result's class depended on values. */
static int knows_numpy(PyObject *sample) {
    if (ac_flavour_ndarray || strncmp(Py_TYPE(sample)->tp_name, "numpy.", 6)) return ac_flavour_ndarray != NULL;
    const char *core = "numpy._core._multiarray_umath";
    if (!(error_state = member(core, "_extobj_contextvar")) || !PyContextVar_CheckExact(error_state) ||
        !(read_error_state = member(core, "_get_extobj_dict")) || !PyCFunction_Check(read_error_state) ||
        !(bools[0] = member("numpy", "False_")) || !(bools[1] = member("numpy", "True_")) || sizeof(long) != 8)
        return 0;
    EACH_SCALAR(scalar) if (!(scalar->type = numpy_type(scalar->name))) return 0;
    return (ac_flavour_ndarray = numpy_type("ndarray")) != NULL;
}

int ac_flavour_is_ndarray(PyObject *o) { return knows_numpy(o) && Py_IS_TYPE(o, ac_flavour_ndarray); }

int ac_flavour_ignores_underflow(void) {
    static PyObject *latest;
    static int ignores;
    PyObject *state;
    if (!ac_flavour_ndarray) return 1;
    if (PyContextVar_Get(error_state, NULL, &state) < 0) return PyErr_Clear(), 0;
    if (state != latest) {
        PyObject *settings = PyObject_CallNoArgs(read_error_state);
        PyObject *under = settings && PyDict_Check(settings) ? PyDict_GetItemString(settings, "under") : NULL;
        ignores = under && PyUnicode_Check(under) && !PyUnicode_CompareWithASCIIString(under, "ignore");
        Py_XDECREF(settings);
        PyErr_Clear();
        Py_XSETREF(latest, Py_XNewRef(state));
    }
    Py_XDECREF(state);
    return !state || ignores;
}

int ac_flavour_saw_no_fault(void) {
    const int faults = FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO;
    return !fetestexcept(faults) || (feclearexcept(faults), 0);
}

PyObject *ac_flavour_box(char kind, const AcNumber *number) {
    int is_real = kind == 'm' || kind == 'x';
    if (kind == 't') return number->flavour ? Py_NewRef(bools[number->i != 0]) : ac_box_bool(number->i != 0);
    if (!number->flavour) return is_real ? ac_box_float(number->d) : ac_box_int(number->i);
    if (is_real && number->flavour == AC_STILL_INT) return ac_box_int((int64_t)number->d);
    Scalar *scalar = scalars;
    while (scalar->kind != kind || scalar->flavour != number->flavour) scalar++;
    PyObject *box = scalar->type->tp_alloc(scalar->type, 0);
    void *value = box + 1;
    if (!box) return NULL;
    if (scalar->size == 8) *(int64_t *)value = number->i;
    else if (is_real) *(float *)value = (float)number->d;
    else if (scalar->size == 4) *(int32_t *)value = (int32_t)number->i;
    else if (scalar->size == 2) *(int16_t *)value = (int16_t)number->i;
    else *(int8_t *)value = (int8_t)number->i;
    return box;
}

static void read_scalar(const Scalar *scalar, const void *value, AcNumber *number) {
    int is_signed = scalar->flavour & 0x80;
    number->flavour = scalar->flavour;
    if (scalar->size == 8) number->i = *(const int64_t *)value;
    else if (scalar->kind == 'x') number->d = *(const float *)value;
    else if (scalar->size == 4) number->i = is_signed ? *(const int32_t *)value : (int64_t)*(const uint32_t *)value;
    else if (scalar->size == 2) number->i = is_signed ? *(const int16_t *)value : *(const uint16_t *)value;
    else number->i = is_signed ? *(const int8_t *)value : *(const uint8_t *)value;
}

int ac_flavour_unbox(char kind, PyObject *o, AcNumber *number) {
    int64_t whole;
    number->flavour = 0;
    if (kind == 't') {
        number->flavour = !PyBool_Check(o);
        if (number->flavour && !(knows_numpy(o) && (o == bools[0] || o == bools[1]))) return 0;
        return number->i = o == Py_True || o == bools[1], 1;
    }
    if (PyFloat_CheckExact(o)) return number->d = PyFloat_AS_DOUBLE(o), kind != 'k';
    if (ac_is_int64(o, &whole)) {
        if (kind == 'k') return number->i = whole, 1;
        return number->flavour = AC_STILL_INT, ac_int_as_float(whole, &number->d);
    }
    if (kind == 'm' || !knows_numpy(o)) return 0;
    EACH_SCALAR(scalar) if (Py_IS_TYPE(o, scalar->type)) return read_scalar(scalar, o + 1, number), scalar->kind == kind;
    return 0;
}

__attribute__((constructor)) static void install(void) {
    ac_number_flavours = (AcFlavourHooks){ac_flavour_box, ac_flavour_unbox};
}
