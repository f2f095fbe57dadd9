# <sys/time.h>, and what POSIX adds to <time.h>.

from libc.time cimport timespec
from posix.signal cimport sigevent
from posix.types cimport clockid_t, pid_t, suseconds_t, time_t, timer_t

cdef extern from "<sys/time.h>" nogil:
    enum:
        ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF

    struct timeval:
        time_t tv_sec
        suseconds_t tv_usec

    struct itimerval:
        timeval it_interval
        timeval it_value

    struct timezone:
        int tz_minuteswest
        int tz_dsttime

    int gettimeofday(timeval* now, void* zone)
    int getitimer(int which, itimerval* value)
    int setitimer(int which, const itimerval* value, itimerval* previous)

cdef extern from "<time.h>" nogil:
    enum:
        CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID, CLOCK_REALTIME_COARSE
        CLOCK_MONOTONIC_COARSE, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, TIMER_ABSTIME

    struct itimerspec:
        timespec it_interval
        timespec it_value

    int nanosleep(const timespec* duration, timespec* remaining)
    int clock_gettime(clockid_t clock, timespec* result)
    int clock_getres(clockid_t clock, timespec* result)
    int clock_settime(clockid_t clock, const timespec* time)
    int clock_getcpuclockid(pid_t pid, clockid_t* clock)
    int clock_nanosleep(clockid_t clock, int flags, const timespec* duration, timespec* remaining)
    int timer_create(clockid_t clock, sigevent* event, timer_t* timer)
    int timer_delete(timer_t timer)
    int timer_getoverrun(timer_t timer)
    int timer_gettime(timer_t timer, itimerspec* value)
    int timer_settime(timer_t timer, int flags, const itimerspec* value, itimerspec* previous)
