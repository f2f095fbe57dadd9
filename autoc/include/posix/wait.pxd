# <sys/wait.h>

from posix.resource cimport rusage
from posix.signal cimport siginfo_t
from posix.types cimport id_t, pid_t

cdef extern from "<sys/wait.h>" nogil:
    enum:
        WNOHANG, WUNTRACED, WCONTINUED, WEXITED, WSTOPPED, WNOWAIT

    ctypedef enum idtype_t:
        P_ALL, P_PID, P_PGID

    bint WIFEXITED(int status)
    bint WIFSIGNALED(int status)
    bint WIFSTOPPED(int status)
    bint WIFCONTINUED(int status)
    bint WCOREDUMP(int status)
    int WEXITSTATUS(int status)
    int WTERMSIG(int status)
    int WSTOPSIG(int status)

    pid_t wait(int* status)
    pid_t waitpid(pid_t pid, int* status, int options)
    int waitid(idtype_t kind, id_t id, siginfo_t* info, int options)
    pid_t wait4(pid_t pid, int* status, int options, rusage* usage)
