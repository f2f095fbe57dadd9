/* sum(), one item at a time. Like CPython's, it adds ints in a C integer, then floats in a double, and then objects,
 * and never goes back to an earlier phase. From 3.12 floats are summed with Neumaier's compensation, and from 3.14 so
 * are ints among them, and complex numbers. */
#ifndef AC_SUMS_H
#define AC_SUMS_H

enum { AC_SUM_WHOLE, AC_SUM_REAL, AC_SUM_COMPLEX, AC_SUM_OBJECTS, AC_SUM_REFUSED };

/* From the complex phase on, the total is an object that the caller holds. */
typedef struct {
    union { int64_t whole; double real, lost_imaginary; };
    double lost;
    int phase;
} AcSum;

AC_API AcSum ac_sums_start(PyObject *first);                             /* its phase is AC_SUM_REFUSED on error */
AC_API PyObject *ac_sums_add(AcSum *sum, PyObject *total, PyObject *item); /* the new `total` */
AC_API PyObject *ac_sums_result(AcSum sum, PyObject *total);

AC_INLINE AcSum ac_sum_zero(void) {
    AcSum sum = {{0}, 0, AC_SUM_WHOLE};
    return sum;
}

AC_INLINE void ac_add_compensated(double *total, double *lost, double value) {
    double next = *total + value;
    if (AC_SINCE(12)) *lost += fabs(*total) >= fabs(value) ? (*total - next) + value : (value - next) + *total;
    *total = next;
}

/* These three are false, and change nothing, when the item is for ac_sum_object. */
AC_INLINE int ac_sum_int(AcSum *sum, int64_t value) {
    int64_t whole;
    if (ac_likely(sum->phase == AC_SUM_WHOLE))
        return !__builtin_add_overflow(sum->whole, value, &whole) && (sum->whole = whole, 1);
    if (sum->phase != AC_SUM_REAL) return 0;
    if (AC_SINCE(14)) ac_add_compensated(&sum->real, &sum->lost, (double)value);
    else sum->real += (double)value;
    return 1;
}

AC_INLINE int ac_sum_float(AcSum *sum, double value) {
    if (ac_likely(sum->phase == AC_SUM_REAL)) return ac_add_compensated(&sum->real, &sum->lost, value), 1;
    if (sum->phase != AC_SUM_WHOLE) return 0;
    sum->real = (double)sum->whole + value;
    sum->phase = AC_SUM_REAL;
    return 1;
}

AC_INLINE int ac_sum_number(AcSum *sum, PyObject *item) {
    if (PyFloat_CheckExact(item)) return ac_sum_float(sum, ((PyFloatObject *)item)->ob_fval);
    int64_t value = item == Py_True;
    return (ac_is_int64(item, &value) || PyBool_Check(item)) && ac_sum_int(sum, value);
}

AC_INLINE PyObject *ac_sum_object(AcSum *sum, PyObject *total, PyObject *item) {
    AcSum copy = *sum; /* so that the caller's can stay in registers */
    total = ac_sums_add(&copy, total, item);
    *sum = copy;
    return total;
}

#endif
