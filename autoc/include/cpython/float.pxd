# float objects.

cdef extern from "Python.h":
    bint PyFloat_Check(object p)
    bint PyFloat_CheckExact(object p)
    object PyFloat_FromString(object str)
    object PyFloat_FromDouble(double v)
    double PyFloat_AsDouble(object pyfloat) except? -1
    double PyFloat_AS_DOUBLE(object pyfloat)
    object PyFloat_GetInfo()
    double PyFloat_GetMax()
    double PyFloat_GetMin()
    int PyFloat_Pack2(double x, char* p, int le) except -1
    int PyFloat_Pack4(double x, char* p, int le) except -1
    int PyFloat_Pack8(double x, char* p, int le) except -1
    double PyFloat_Unpack2(const char* p, int le) except? -1
    double PyFloat_Unpack4(const char* p, int le) except? -1
    double PyFloat_Unpack8(const char* p, int le) except? -1
