# <sys/uio.h>

from posix.types cimport off_t

cdef extern from "<sys/uio.h>" nogil:
    struct iovec:
        void* iov_base
        size_t iov_len

    ssize_t readv(int fd, const iovec* vectors, int count)
    ssize_t writev(int fd, const iovec* vectors, int count)
    ssize_t preadv(int fd, const iovec* vectors, int count, off_t offset)
    ssize_t pwritev(int fd, const iovec* vectors, int count, off_t offset)
