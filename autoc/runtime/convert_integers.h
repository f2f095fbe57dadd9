/* What the conversions to C integers in convert.c and widest.c share. */

static int too_large(const char *type_name) {
    PyErr_Format(PyExc_OverflowError, "value too large to convert to %s", type_name);
    return -1;
}

static int not_unsigned(const char *type_name) {
    PyErr_Format(PyExc_OverflowError, "can't convert negative value to %s", type_name);
    return -1;
}

/* As in Cython, a C integer takes anything that has __int__, and so truncates a float. */
static PyObject *as_int(PyObject *o) {
    if (PyLong_Check(o)) return Py_NewRef(o);
    PyNumberMethods *methods = Py_TYPE(o)->tp_as_number;
    if (methods && (methods->nb_int || methods->nb_index)) {
        Py_INCREF(o);
        int is_static = methods->nb_int && !(Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE); /* as NumPy's are */
        PyObject *number = is_static ? methods->nb_int(o) : PyNumber_Long(o);
        if (ac_unlikely(number && !PyLong_CheckExact(number))) Py_SETREF(number, PyNumber_Long(o)); /* for its error */
        return ac_release(o), number;
    }
    static PyObject *message;
    if (ac_interned(&message, "an integer is required")) PyErr_SetObject(PyExc_TypeError, message);
    return NULL;
}
