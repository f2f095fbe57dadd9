# The datetime module's C API. Call `import_datetime()` before anything else in it.

from cpython.object cimport PyObject, PyTypeObject

cdef extern from "datetime.h":
    """
    static inline void autoc_import_datetime(void) { PyDateTime_IMPORT; }
    #define autoc_datetime_tzinfo(o) Py_NewRef(PyDateTime_DATE_GET_TZINFO(o))
    #define autoc_time_tzinfo(o) Py_NewRef(PyDateTime_TIME_GET_TZINFO(o))
    #define autoc_utc() Py_NewRef(PyDateTime_TimeZone_UTC)
    static inline double autoc_total_seconds(PyObject *delta) {
        double seconds = PyDateTime_DELTA_GET_DAYS(delta) * 86400.0 + PyDateTime_DELTA_GET_SECONDS(delta);
        return (seconds * 1e6 + PyDateTime_DELTA_GET_MICROSECONDS(delta)) / 1e6;
    }
    """
    ctypedef struct PyDateTime_Date
    ctypedef struct PyDateTime_Time
    ctypedef struct PyDateTime_DateTime
    ctypedef struct PyDateTime_TZInfo

    ctypedef struct PyDateTime_Delta:
        int days
        int seconds
        int microseconds

    ctypedef struct PyDateTime_CAPI:
        PyTypeObject* DateType
        PyTypeObject* DateTimeType
        PyTypeObject* TimeType
        PyTypeObject* DeltaType
        PyTypeObject* TZInfoType
        PyObject* TimeZone_UTC
        object (*Date_FromDate)(int, int, int, PyTypeObject*)
        object (*DateTime_FromDateAndTime)(int, int, int, int, int, int, int, object, PyTypeObject*)
        object (*DateTime_FromDateAndTimeAndFold)(int, int, int, int, int, int, int, object, int, PyTypeObject*)
        object (*Time_FromTime)(int, int, int, int, object, PyTypeObject*)
        object (*Time_FromTimeAndFold)(int, int, int, int, object, int, PyTypeObject*)
        object (*Delta_FromDelta)(int, int, int, int, PyTypeObject*)
        object (*TimeZone_FromTimeZone)(object offset, PyObject* name)
        object (*DateTime_FromTimestamp)(PyObject*, object, PyObject*)
        object (*Date_FromTimestamp)(PyObject*, object)

    PyDateTime_CAPI* PyDateTimeAPI
    PyObject* PyDateTime_TimeZone_UTC
    PyDateTime_CAPI* PyDateTime_IMPORT "(autoc_import_datetime(), PyDateTimeAPI)"  # reading it does the import

    void import_datetime "autoc_import_datetime"() except *

    bint PyDate_Check(object op)
    bint PyDate_CheckExact(object op)
    bint PyDateTime_Check(object op)
    bint PyDateTime_CheckExact(object op)
    bint PyTime_Check(object op)
    bint PyTime_CheckExact(object op)
    bint PyDelta_Check(object op)
    bint PyDelta_CheckExact(object op)
    bint PyTZInfo_Check(object op)
    bint PyTZInfo_CheckExact(object op)

    int PyDateTime_GET_YEAR(object o)
    int PyDateTime_GET_MONTH(object o)
    int PyDateTime_GET_DAY(object o)
    int PyDateTime_DATE_GET_HOUR(object o)
    int PyDateTime_DATE_GET_MINUTE(object o)
    int PyDateTime_DATE_GET_SECOND(object o)
    int PyDateTime_DATE_GET_MICROSECOND(object o)
    int PyDateTime_DATE_GET_FOLD(object o)
    int PyDateTime_TIME_GET_HOUR(object o)
    int PyDateTime_TIME_GET_MINUTE(object o)
    int PyDateTime_TIME_GET_SECOND(object o)
    int PyDateTime_TIME_GET_MICROSECOND(object o)
    int PyDateTime_TIME_GET_FOLD(object o)
    PyObject* PyDateTime_DATE_GET_TZINFO(object o)
    PyObject* PyDateTime_TIME_GET_TZINFO(object o)
    int PyDateTime_DELTA_GET_DAYS(object o)
    int PyDateTime_DELTA_GET_SECONDS(object o)
    int PyDateTime_DELTA_GET_MICROSECONDS(object o)

    object PyDate_FromDate(int year, int month, int day)
    object PyDateTime_FromDateAndTime(int year, int month, int day, int hour, int minute, int second, int usecond)
    object PyTime_FromTime(int hour, int minute, int second, int usecond)
    object PyDelta_FromDSU(int days, int seconds, int useconds)
    object PyTimeZone_FromOffset(object offset)
    object PyTimeZone_FromOffsetAndName(object offset, object name)
    object PyDate_FromTimestamp(object args)
    object PyDateTime_FromTimestamp(object args)

    # Short names. Like the macros, they do not check the type of their argument.
    int date_year "PyDateTime_GET_YEAR"(object o)
    int date_month "PyDateTime_GET_MONTH"(object o)
    int date_day "PyDateTime_GET_DAY"(object o)
    int datetime_year "PyDateTime_GET_YEAR"(object o)
    int datetime_month "PyDateTime_GET_MONTH"(object o)
    int datetime_day "PyDateTime_GET_DAY"(object o)
    int datetime_hour "PyDateTime_DATE_GET_HOUR"(object o)
    int datetime_minute "PyDateTime_DATE_GET_MINUTE"(object o)
    int datetime_second "PyDateTime_DATE_GET_SECOND"(object o)
    int datetime_microsecond "PyDateTime_DATE_GET_MICROSECOND"(object o)
    int datetime_fold "PyDateTime_DATE_GET_FOLD"(object o)
    int time_hour "PyDateTime_TIME_GET_HOUR"(object o)
    int time_minute "PyDateTime_TIME_GET_MINUTE"(object o)
    int time_second "PyDateTime_TIME_GET_SECOND"(object o)
    int time_microsecond "PyDateTime_TIME_GET_MICROSECOND"(object o)
    int time_fold "PyDateTime_TIME_GET_FOLD"(object o)
    int timedelta_days "PyDateTime_DELTA_GET_DAYS"(object o)
    int timedelta_seconds "PyDateTime_DELTA_GET_SECONDS"(object o)
    int timedelta_microseconds "PyDateTime_DELTA_GET_MICROSECONDS"(object o)
    object datetime_tzinfo "autoc_datetime_tzinfo"(object o)
    object time_tzinfo "autoc_time_tzinfo"(object o)
    double total_seconds "autoc_total_seconds"(object delta)
    object get_utc "autoc_utc"()

    ctypedef class datetime.tzinfo [object PyDateTime_TZInfo]:
        pass

    ctypedef class datetime.date [object PyDateTime_Date]:
        @property
        cdef inline int year(self) noexcept:
            return date_year(self)

        @property
        cdef inline int month(self) noexcept:
            return date_month(self)

        @property
        cdef inline int day(self) noexcept:
            return date_day(self)

    ctypedef class datetime.time [object PyDateTime_Time]:
        @property
        cdef inline int hour(self) noexcept:
            return time_hour(self)

        @property
        cdef inline int minute(self) noexcept:
            return time_minute(self)

        @property
        cdef inline int second(self) noexcept:
            return time_second(self)

        @property
        cdef inline int microsecond(self) noexcept:
            return time_microsecond(self)

        @property
        cdef inline int fold(self) noexcept:
            return time_fold(self)

        @property
        cdef inline object tzinfo(self):
            return time_tzinfo(self)

    ctypedef class datetime.datetime [object PyDateTime_DateTime]:
        @property
        cdef inline int year(self) noexcept:
            return datetime_year(self)

        @property
        cdef inline int month(self) noexcept:
            return datetime_month(self)

        @property
        cdef inline int day(self) noexcept:
            return datetime_day(self)

        @property
        cdef inline int hour(self) noexcept:
            return datetime_hour(self)

        @property
        cdef inline int minute(self) noexcept:
            return datetime_minute(self)

        @property
        cdef inline int second(self) noexcept:
            return datetime_second(self)

        @property
        cdef inline int microsecond(self) noexcept:
            return datetime_microsecond(self)

        @property
        cdef inline int fold(self) noexcept:
            return datetime_fold(self)

        @property
        cdef inline object tzinfo(self):
            return datetime_tzinfo(self)

    ctypedef class datetime.timedelta [object PyDateTime_Delta]:
        # The singular names are Cython's. `days` and the like are Python attributes, which a subclass may replace.
        @property
        cdef inline int day(self) noexcept:
            return timedelta_days(self)
        @property
        cdef inline int second(self) noexcept:
            return timedelta_seconds(self)
        @property
        cdef inline int microsecond(self) noexcept:
            return timedelta_microseconds(self)


cdef inline date date_new(int year, int month, int day):
    return <date>PyDate_FromDate(year, month, day)


cdef inline time time_new(int hour, int minute, int second, int microsecond, object tz, int fold=0):
    return <time>PyDateTimeAPI.Time_FromTimeAndFold(hour, minute, second, microsecond, tz, fold, PyDateTimeAPI.TimeType)


cdef inline datetime datetime_new(
        int year, int month, int day, int hour, int minute, int second, int microsecond, object tz, int fold=0):
    return <datetime>PyDateTimeAPI.DateTime_FromDateAndTimeAndFold(
        year, month, day, hour, minute, second, microsecond, tz, fold, PyDateTimeAPI.DateTimeType)


cdef inline timedelta timedelta_new(int days, int seconds, int useconds):
    return <timedelta>PyDelta_FromDSU(days, seconds, useconds)


cdef inline object timezone_new(object offset, object name=None):
    return PyTimeZone_FromOffset(offset) if name is None else PyTimeZone_FromOffsetAndName(offset, name)


cdef inline date date_from_timestamp(timestamp):
    return <date>PyDate_FromTimestamp((timestamp,))


cdef inline datetime datetime_from_timestamp(timestamp, tz=None):
    return <datetime>PyDateTime_FromTimestamp((timestamp, tz))
