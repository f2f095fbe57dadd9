/* Boxing and unboxing. A pooled object is whole and has one reference, so using it again only takes new contents. */
#include "autoc.h"
#include "autoc_effort.h"

#include "convert_integers.h"
#include "convert_pools.h"

PyTypeObject *ac_convert_deque_type;

/* ---- Object to C ---- */

/* False when the int's magnitude needs more than 64 bits. */
AC_INLINE int read_magnitude(PyObject *o, uint64_t *magnitude) {
    size_t count = ac_digit_count(o);
    const digit *digits = ac_digits(o);
    *magnitude = count ? digits[0] : 0;
    if (count > 1) *magnitude |= (uint64_t)digits[1] << PyLong_SHIFT;
    if (count > 2) *magnitude |= (uint64_t)digits[2] << 2 * PyLong_SHIFT;
    return count < 3 || (count == 3 && !(digits[2] >> (64 - 2 * PyLong_SHIFT)));
}

AcInt64 ac_convert_int64(PyObject *exact_int) {
    uint64_t magnitude;
    int negative = ac_sign(exact_int) < 0;
    int fits = read_magnitude(exact_int, &magnitude) && magnitude <= (uint64_t)INT64_MAX + negative;
    return (AcInt64){(int64_t)(negative ? -magnitude : magnitude), fits};
}

/* CPython's words, which Cython passes on and users' tests match. */
static int too_large_for_c(const char *type_name) {
    return PyErr_Format(PyExc_OverflowError, "Python int too large to convert to C %s", type_name), -1;
}

AC_NOINLINE static int64_t to_signed(PyObject *o, int64_t min, int64_t max, const char *type_name) {
    PyObject *number = as_int(o);
    if (!number) return -1;
    AcInt64 wide = ac_convert_int64(number);
    ac_release(number);
    if (!wide.fits) return too_large_for_c("long");
    return min <= wide.value && wide.value <= max ? wide.value : too_large(type_name);
}

AC_NOINLINE static uint64_t to_unsigned(PyObject *o, uint64_t max, const char *type_name) {
    PyObject *number = as_int(o);
    if (!number) return -1;
    uint64_t magnitude;
    int negative = ac_sign(number) < 0, fits = read_magnitude(number, &magnitude);
    ac_release(number);
    if (negative) return (uint64_t)not_unsigned(type_name);
    if (!fits) return (uint64_t)too_large_for_c("unsigned long");
    return magnitude <= max ? magnitude : (uint64_t)too_large(type_name);
}

/* The value of an int from 0 to 2**60 - 1; for any other object, more than that. */
AC_INLINE uint64_t short_magnitude(PyObject *o) {
    if (!PyLong_Check(o) || ac_is_negative(o) || ac_digit_count(o) > 2) return UINT64_MAX;
    return ac_digit_count(o) < 2 ? (uint64_t)ac_compact_value(o)
                                 : ac_digits(o)[0] | (uint64_t)ac_digits(o)[1] << PyLong_SHIFT;
}

int64_t ac_convert_signed(PyObject *o, int64_t min, int64_t max, const char *type_name) {
    uint64_t value = short_magnitude(o);
    return value <= (uint64_t)max ? (int64_t)value : to_signed(o, min, max, type_name);
}

uint64_t ac_convert_unsigned(PyObject *o, uint64_t max, const char *type_name) {
    uint64_t value = short_magnitude(o);
    return value < max ? value : to_unsigned(o, max, type_name);
}

Py_ssize_t ac_convert_index(PyObject *o) {
    Py_ssize_t value = PyNumber_AsSsize_t(Py_NewRef(o), PyExc_OverflowError);
    return ac_release(o), value;
}

PyObject *ac_convert_number(PyObject *o, PyTypeObject *type, const char *argument) {
    PyNumberMethods *methods = Py_TYPE(o)->tp_as_number;
    if (methods && (methods->nb_index || (type == &PyLong_Type ? methods->nb_int : methods->nb_float)))
        return type == &PyLong_Type ? PyNumber_Long(o) : PyNumber_Float(o);
    ac_convert_type_error(o, type, argument);
    return NULL;
}

double ac_convert_double(PyObject *o) {
    if (PyLong_CheckExact(o) && ac_is_compact(o)) return (double)ac_compact_value(o);
    double value = PyFloat_AsDouble(Py_NewRef(o));
    return ac_release(o), value;
}

int ac_convert_truth(PyObject *o) {
    if (PyLong_CheckExact(o) || PyBool_Check(o)) return ac_digit_count(o) != 0;
    if (Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE) {
        AcClass *cls = ac_exact_class(Py_TYPE(o)); /* whose slot gives only 1, 0 or -1 */
        if (cls && cls->sealed && Py_TYPE(o)->tp_as_number->nb_bool) return Py_TYPE(o)->tp_as_number->nb_bool(o);
        return ac_is_known_deque(o) ? AC_SIZE(o) != 0 : PyObject_IsTrue(o);
    }
    if (PyList_CheckExact(o) || PyTuple_CheckExact(o) || ac_is_exact_ascii(o) || PyBytes_CheckExact(o))
        return AC_SIZE(o) != 0;
    if (PyDict_CheckExact(o)) return PyDict_GET_SIZE(o) != 0;
    if (PyFloat_CheckExact(o)) return PyFloat_AS_DOUBLE(o) != 0;
    if (ac_is_known_deque(o)) return AC_SIZE(o) != 0;
    return PyObject_IsTrue(o);
}

Py_UCS4 ac_convert_ucs4(PyObject *o) {
    if (!PyUnicode_Check(o)) return (Py_UCS4)ac_convert_unsigned(o, 0x10FFFF, "Py_UCS4");
    Py_ssize_t length = PyUnicode_GetLength(o);
    if (length == 1) return PyUnicode_READ_CHAR(o, 0);
    if (length >= 0)
        PyErr_Format(PyExc_ValueError,
                     "only single character unicode strings can be converted to Py_UCS4, got length %zd", length);
    return (Py_UCS4)-1;
}

const char *ac_convert_chars(PyObject *o, int allow_str, Py_ssize_t *size) {
    if (allow_str && PyUnicode_Check(o)) {
        if (allow_str == 2 || PyUnicode_IS_ASCII(o)) return PyUnicode_AsUTF8AndSize(o, size);
        Py_XDECREF(PyUnicode_AsASCIIString(o)); /* raises the codec's error */
        return NULL;
    }
    if (!PyBytes_Check(o) && !PyByteArray_Check(o)) {
        PyErr_Format(PyExc_TypeError, "expected bytes, %.200s found", Py_TYPE(o)->tp_name);
        return NULL;
    }
    if (size) *size = AC_SIZE(o);
    return PyBytes_Check(o) ? PyBytes_AS_STRING(o) : PyByteArray_AS_STRING(o);
}

/* Tells why an instance of a subclass of a builtin type was refused. */
static void note_subclass(void) {
    PyObject *error = ac_error_fetch();
    PyObject *result = PyObject_CallMethod(error, "add_note", "s", "Cython is deliberately stricter than PEP-484: a "
                                           "builtin type leaves out its subclasses. Declare 'object' to take them.");
    if (!result) PyErr_Clear();
    Py_XDECREF(result);
    ac_error_restore(error);
}

int ac_convert_type_error(PyObject *o, PyTypeObject *expected, const char *argument) {
    const char *wanted = expected->tp_name, *got = Py_TYPE(o)->tp_name;
    if (argument)
        PyErr_Format(PyExc_TypeError, "Argument '%s' has incorrect type (expected %.200s, got %.200s)", argument,
                     wanted, got);
    else if (strchr(wanted, '.')) /* an extension type, not a builtin one */
        PyErr_Format(PyExc_TypeError, "Cannot convert %.200s to %.200s", got, wanted);
    else
        PyErr_Format(PyExc_TypeError, "Expected %.200s, got %.200s", wanted, got);
    if (PyObject_TypeCheck(o, expected)) note_subclass();
    return -1;
}

int ac_convert_none_error(const char *attribute) {
    PyGILState_STATE gil = PyGILState_Ensure();
    PyErr_Format(PyExc_AttributeError, "'NoneType' object has no attribute '%s'", attribute);
    PyGILState_Release(gil);
    return -1;
}
