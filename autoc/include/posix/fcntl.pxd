# <fcntl.h>

from posix.types cimport mode_t, off_t, pid_t

cdef extern from "<fcntl.h>" nogil:
    enum:
        F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW, F_GETOWN
        F_SETOWN, F_RDLCK, F_UNLCK, F_WRLCK, FD_CLOEXEC, O_RDONLY, O_WRONLY, O_RDWR, O_ACCMODE, O_APPEND, O_CLOEXEC
        O_CREAT, O_DIRECT, O_DIRECTORY, O_DSYNC, O_EXCL, O_NOCTTY, O_NOFOLLOW, O_NONBLOCK, O_RSYNC, O_SYNC, O_TRUNC
        SEEK_SET, SEEK_CUR, SEEK_END, AT_FDCWD, AT_EACCESS, AT_REMOVEDIR, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW
        POSIX_FADV_NORMAL, POSIX_FADV_RANDOM, POSIX_FADV_SEQUENTIAL, POSIX_FADV_WILLNEED, POSIX_FADV_DONTNEED
        POSIX_FADV_NOREUSE

    struct flock:
        short l_type
        short l_whence
        off_t l_start
        off_t l_len
        pid_t l_pid

    int creat(const char* path, mode_t mode)
    int open(const char* path, int flags, ...)
    int openat(int dirfd, const char* path, int flags, ...)
    int fcntl(int fd, int command, ...)
    int posix_fadvise(int fd, off_t offset, off_t length, int advice)
    int posix_fallocate(int fd, off_t offset, off_t length)
