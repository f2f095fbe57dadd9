# <sys/select.h>

from posix.time cimport timespec, timeval
from posix.types cimport sigset_t

cdef extern from "<sys/select.h>" nogil:
    ctypedef struct fd_set:
        pass

    enum:
        FD_SETSIZE

    void FD_SET(int fd, fd_set* fds)
    void FD_CLR(int fd, fd_set* fds)
    bint FD_ISSET(int fd, fd_set* fds)
    void FD_ZERO(fd_set* fds)
    int select(int nfds, fd_set* readfds, fd_set* writefds, fd_set* exceptfds, timeval* timeout)
    int pselect(
        int nfds, fd_set* readfds, fd_set* writefds, fd_set* exceptfds, const timespec* timeout, const sigset_t* mask)
