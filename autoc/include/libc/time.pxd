# <time.h>

from libc.stddef cimport wchar_t

cdef extern from "<time.h>" nogil:
    ctypedef long clock_t
    ctypedef long time_t

    enum:
        CLOCKS_PER_SEC, TIME_UTC

    struct tm:
        int tm_sec
        int tm_min
        int tm_hour
        int tm_mday
        int tm_mon
        int tm_year
        int tm_wday
        int tm_yday
        int tm_isdst
        long tm_gmtoff
        const char* tm_zone

    struct timespec:
        time_t tv_sec
        long tv_nsec

    int daylight
    long timezone
    char* tzname[2]

    clock_t clock()
    time_t time(time_t* result)
    int timespec_get(timespec* ts, int base)
    double difftime(time_t end, time_t start)
    time_t mktime(tm* broken_down)
    char* asctime(const tm* broken_down)
    char* asctime_r(const tm* broken_down, char* buffer)
    char* ctime(const time_t* time)
    char* ctime_r(const time_t* time, char* buffer)
    tm* gmtime(const time_t* time)
    tm* localtime(const time_t* time)
    tm* gmtime_r(const time_t* time, tm* result)
    tm* localtime_r(const time_t* time, tm* result)
    size_t strftime(char* s, size_t size, const char* format, const tm* broken_down)
    char* strptime(const char* s, const char* format, tm* result)
    void tzset()

cdef extern from "<wchar.h>" nogil:
    size_t wcsftime(wchar_t* s, size_t size, const wchar_t* format, const tm* broken_down)
