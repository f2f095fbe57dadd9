/* The changes of phase in a sum. */
#include "autoc.h"

static double corrected(double total, double lost) { return lost && isfinite(lost) ? total + lost : total; }

/* The first phase from `earliest` on that can take over this total. */
static AcSum resume_with(PyObject *total, int earliest) {
    AcSum sum = ac_sum_zero();
    if (earliest <= AC_SUM_WHOLE && ac_is_int64(total, &sum.whole)) return sum;
    if (earliest <= AC_SUM_REAL && PyFloat_CheckExact(total))
        return (AcSum){.real = PyFloat_AS_DOUBLE(total), .phase = AC_SUM_REAL};
    int is_complex = AC_SINCE(14) && earliest <= AC_SUM_COMPLEX && PyComplex_CheckExact(total);
    return (AcSum){.phase = is_complex ? AC_SUM_COMPLEX : AC_SUM_OBJECTS};
}

AcSum ac_sums_start(PyObject *first) {
    if (!PyUnicode_Check(first) && !PyBytes_Check(first) && !PyByteArray_Check(first))
        return resume_with(first, AC_SUM_WHOLE);
    Py_XDECREF(PyObject_CallFunction(ac_known_original("sum"), "()O", first)); /* for its error */
    return (AcSum){.phase = AC_SUM_REFUSED};
}

PyObject *ac_sums_result(AcSum sum, PyObject *total) {
    if (sum.phase == AC_SUM_WHOLE) return ac_box_int(sum.whole);
    if (sum.phase == AC_SUM_REAL) return ac_box_float(corrected(sum.real, sum.lost));
    if (sum.phase == AC_SUM_OBJECTS) return Py_NewRef(total);
    return PyComplex_FromDoubles(corrected(PyComplex_RealAsDouble(total), sum.lost),
                                 corrected(PyComplex_ImagAsDouble(total), sum.lost_imaginary));
}

/* The value of an int, float or complex, whatever methods a subclass has. */
static int read_parts(PyObject *item, Py_complex *parts) {
    if (PyComplex_CheckExact(item)) return *parts = ((PyComplexObject *)item)->cval, 0;
    parts->real = PyFloat_Check(item) ? PyFloat_AS_DOUBLE(item) : PyLong_AsDouble(item);
    return parts->real == -1 && PyErr_Occurred() ? -1 : 0;
}

PyObject *ac_sums_add(AcSum *sum, PyObject *total, PyObject *item) {
    Py_complex parts = {0};
    if (sum->phase == AC_SUM_REAL && PyLong_Check(item)) {
        if (AC_SINCE(14)) {
            if (read_parts(item, &parts) < 0) return NULL;
            ac_sum_float(sum, parts.real);
            return Py_NewRef(total);
        }
        AcInt64 number = ac_convert_int64(item);
        if (number.fits && ac_sum_int(sum, number.value)) return Py_NewRef(total);
    }
    if (sum->phase == AC_SUM_COMPLEX && (PyComplex_CheckExact(item) || PyLong_Check(item) || PyFloat_Check(item))) {
        if (read_parts(item, &parts) < 0) return NULL;
        Py_complex value = ((PyComplexObject *)total)->cval;
        ac_add_compensated(&value.real, &sum->lost, parts.real);
        if (PyComplex_CheckExact(item)) ac_add_compensated(&value.imag, &sum->lost_imaginary, parts.imag);
        return PyComplex_FromCComplex(value);
    }
    PyObject *before = ac_sums_result(*sum, total), *after = before ? ac_operator_add(before, item) : NULL;
    ac_release_optional(before);
    if (after) *sum = resume_with(after, sum->phase + 1);
    return after;
}
