# <sys/stat.h>. The struct is `struct_stat`, since `stat` is the function.

from libc.time cimport timespec
from posix.types cimport blkcnt_t, blksize_t, dev_t, gid_t, ino_t, mode_t, nlink_t, off_t, time_t, uid_t

cdef extern from "<sys/stat.h>" nogil:
    struct struct_stat "stat":
        dev_t st_dev
        dev_t st_rdev
        ino_t st_ino
        mode_t st_mode
        nlink_t st_nlink
        uid_t st_uid
        gid_t st_gid
        off_t st_size
        blksize_t st_blksize
        blkcnt_t st_blocks
        time_t st_atime
        time_t st_mtime
        time_t st_ctime
        timespec st_atim
        timespec st_mtim
        timespec st_ctim

    enum:
        S_IFMT, S_IFBLK, S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFREG, S_IFSOCK, S_ISUID, S_ISGID, S_ISVTX, S_IRWXU
        S_IRWXG, S_IRWXO, S_IRUSR, S_IRGRP, S_IROTH, S_IWUSR, S_IWGRP, S_IWOTH, S_IXUSR, S_IXGRP, S_IXOTH

    bint S_ISBLK(mode_t mode)
    bint S_ISCHR(mode_t mode)
    bint S_ISDIR(mode_t mode)
    bint S_ISFIFO(mode_t mode)
    bint S_ISLNK(mode_t mode)
    bint S_ISREG(mode_t mode)
    bint S_ISSOCK(mode_t mode)

    int stat(const char* path, struct_stat* result)
    int lstat(const char* path, struct_stat* result)
    int fstat(int fd, struct_stat* result)
    int fstatat(int dirfd, const char* path, struct_stat* result, int flags)
    int chmod(const char* path, mode_t mode)
    int mkdir(const char* path, mode_t mode)
    int mkfifo(const char* path, mode_t mode)
    int fchmod(int fd, mode_t mode)
    int mknod(const char* path, mode_t mode, dev_t device)
    mode_t umask(mode_t mask)

    int fchmodat(int dirfd, const char* path, mode_t mode, int flags)
    int mkdirat(int dirfd, const char* path, mode_t mode)
    int mkfifoat(int dirfd, const char* path, mode_t mode)
    int mknodat(int dirfd, const char* path, mode_t mode, dev_t dev)
    int futimens(int fd, const timespec* times)
    int utimensat(int dirfd, const char* path, const timespec* times, int flags)
