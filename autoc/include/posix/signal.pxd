# What POSIX adds to <signal.h>.

from libc.time cimport timespec
from posix.types cimport pid_t, sigset_t, uid_t

cdef extern from "<signal.h>" nogil:
    enum:
        SA_NOCLDSTOP, SA_NOCLDWAIT, SA_NODEFER, SA_ONSTACK, SA_RESETHAND, SA_RESTART, SA_SIGINFO, SIG_BLOCK
        SIG_UNBLOCK, SIG_SETMASK, SS_ONSTACK, SS_DISABLE, SIGEV_NONE, SIGEV_SIGNAL, SIGEV_THREAD

    const int SIGRTMIN
    const int SIGRTMAX
    const long SIGSTKSZ
    const long MINSIGSTKSZ

    union sigval:
        int sival_int
        void* sival_ptr

    struct sigevent:
        int sigev_notify
        int sigev_signo
        sigval sigev_value
        void (*sigev_notify_function)(sigval) noexcept

    ctypedef struct siginfo_t:
        int si_signo
        int si_code
        int si_errno
        int si_status
        pid_t si_pid
        uid_t si_uid
        void* si_addr
        long si_band
        sigval si_value

    struct sigaction_t "sigaction":
        void (*sa_handler)(int) noexcept
        void (*sa_sigaction)(int, siginfo_t*, void*) noexcept
        sigset_t sa_mask
        int sa_flags

    ctypedef struct stack_t:
        void* ss_sp
        int ss_flags
        size_t ss_size

    int kill(pid_t pid, int signum)
    int killpg(pid_t pid, int signum)
    int sigaction(int signum, const sigaction_t* action, sigaction_t* previous)
    int sigaltstack(const stack_t* stack, stack_t* previous)
    int sigemptyset(sigset_t* signals)
    int sigfillset(sigset_t* signals)
    int sigpending(sigset_t* signals)
    int sigaddset(sigset_t* signals, int signum)
    int sigdelset(sigset_t* signals, int signum)
    int sigismember(const sigset_t* signals, int signum)
    int sigprocmask(int how, const sigset_t* signals, sigset_t* previous)
    int pthread_sigmask(int how, const sigset_t* signals, sigset_t* previous)
    int sigsuspend(const sigset_t* mask)
    int sigwait(const sigset_t* signals, int* signum)
    int sigwaitinfo(const sigset_t* signals, siginfo_t* info)
    int sigtimedwait(const sigset_t* signals, siginfo_t* info, const timespec* timeout)
    int sigqueue(pid_t pid, int signum, sigval value)
