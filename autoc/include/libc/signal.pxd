# <signal.h>

cdef extern from "<signal.h>" nogil:
    ctypedef int sig_atomic_t
    ctypedef void (*sighandler_t "__sighandler_t")(int signum) noexcept nogil

    sighandler_t SIG_DFL
    sighandler_t SIG_IGN
    sighandler_t SIG_ERR

    enum:
        SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGCONT, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGIO, SIGKILL, SIGPIPE
        SIGPROF, SIGQUIT, SIGSEGV, SIGSTOP, SIGSYS, SIGTERM, SIGTRAP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGUSR1
        SIGUSR2, SIGVTALRM, SIGWINCH, SIGXCPU, SIGXFSZ

    sighandler_t signal(int signum, sighandler_t action)
    int raise_ "raise"(int signum)

    enum:
        SIGCLD, SIGIOT, SIGPOLL, SIGPWR, SIGSTKFLT
    const int SIGRTMIN
    const int SIGRTMAX
