# Python's clocks, usable without the GIL.

from libc.stdint cimport int64_t
from libc.time cimport tm

cdef extern from "Python.h":
    """
    static inline int64_t autoc_clock_ns(clockid_t clock) {
        struct timespec now;
        clock_gettime(clock, &now);
        return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    }
    #define autoc_time_ns() autoc_clock_ns(CLOCK_REALTIME)
    #define autoc_monotonic_ns() autoc_clock_ns(CLOCK_MONOTONIC)
    #define autoc_time() (autoc_time_ns() / 1e9)
    #define autoc_monotonic() (autoc_monotonic_ns() / 1e9)

    /* With the fields counted as in time.localtime(), not as in C. */
    static inline struct tm autoc_localtime(void) {
        time_t now = time(NULL);
        struct tm local;
        localtime_r(&now, &local);
        local.tm_year += 1900;
        local.tm_mon += 1;
        local.tm_wday = (local.tm_wday + 6) % 7;
        local.tm_yday += 1;
        return local;
    }
    """
    ctypedef int64_t PyTime_t "int64_t"

    double time "autoc_time"() nogil
    double monotonic "autoc_monotonic"() nogil
    double perf_counter "autoc_monotonic"() nogil
    int64_t time_ns "autoc_time_ns"() nogil
    int64_t monotonic_ns "autoc_monotonic_ns"() nogil
    int64_t perf_counter_ns "autoc_monotonic_ns"() nogil
    tm localtime "autoc_localtime"() nogil
