# <unistd.h>

from posix.types cimport gid_t, off_t, pid_t, uid_t, useconds_t

cdef extern from "<unistd.h>" nogil:
    enum:
        STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, R_OK, W_OK, X_OK, F_OK, SEEK_SET, SEEK_CUR, SEEK_END, F_LOCK
        F_TEST, F_TLOCK, F_ULOCK, _SC_ARG_MAX, _SC_CLK_TCK, _SC_OPEN_MAX, _SC_PAGESIZE, _SC_PAGE_SIZE
        _SC_PHYS_PAGES, _SC_NPROCESSORS_CONF, _SC_NPROCESSORS_ONLN, _PC_NAME_MAX, _PC_PATH_MAX, _PC_PIPE_BUF
        _SC_IOV_MAX, _SC_CHILD_MAX, _SC_HOST_NAME_MAX, _SC_LOGIN_NAME_MAX, _SC_NGROUPS_MAX, _SC_LINE_MAX, _SC_VERSION
        _SC_STREAM_MAX, _SC_SYMLOOP_MAX, _SC_TTY_NAME_MAX, _SC_TZNAME_MAX, _SC_ATEXIT_MAX, _SC_RE_DUP_MAX
        _SC_AIO_MAX, _SC_AIO_LISTIO_MAX, _SC_DELAYTIMER_MAX, _SC_MQ_OPEN_MAX, _SC_MQ_PRIO_MAX, _SC_RTSIG_MAX
        _SC_SEM_NSEMS_MAX, _SC_SEM_VALUE_MAX, _SC_SIGQUEUE_MAX, _SC_TIMER_MAX, _SC_GETGR_R_SIZE_MAX
        _SC_GETPW_R_SIZE_MAX, _SC_THREAD_STACK_MIN, _SC_THREAD_KEYS_MAX, _SC_THREAD_THREADS_MAX, _SC_AVPHYS_PAGES
        _SC_MONOTONIC_CLOCK, _SC_MAPPED_FILES, _SC_FSYNC, _SC_THREADS, _SC_TIMERS, _SC_JOB_CONTROL, _SC_SAVED_IDS
        _PC_LINK_MAX, _PC_MAX_CANON, _PC_MAX_INPUT, _PC_CHOWN_RESTRICTED, _PC_NO_TRUNC, _PC_VDISABLE, _PC_SYMLINK_MAX
        _PC_FILESIZEBITS, _PC_SYNC_IO, _PC_ASYNC_IO, _PC_PRIO_IO, _CS_PATH

    char** environ

    ssize_t read(int fd, void* buffer, size_t size)
    ssize_t write(int fd, const void* buffer, size_t size)
    ssize_t pread(int fd, void* buffer, size_t size, off_t offset)
    ssize_t pwrite(int fd, const void* buffer, size_t size, off_t offset)
    off_t lseek(int fd, off_t offset, int whence)
    int close(int fd)
    int dup(int fd)
    int fsync(int fd)
    int fdatasync(int fd)
    int fchdir(int fd)
    int isatty(int fd)
    int dup2(int fd, int new_fd)
    int pipe(int* fds)
    int lockf(int fd, int command, off_t length)
    int ftruncate(int fd, off_t length)
    int fchown(int fd, uid_t owner, gid_t group)
    long fpathconf(int fd, int name)
    char* ttyname(int fd)
    void sync()

    int access(const char* path, int mode)
    int chdir(const char* path)
    int rmdir(const char* path)
    int unlink(const char* path)
    int chown(const char* path, uid_t owner, gid_t group)
    int lchown(const char* path, uid_t owner, gid_t group)
    int link(const char* target, const char* path)
    int symlink(const char* target, const char* path)
    ssize_t readlink(const char* path, char* buffer, size_t size)
    int truncate(const char* path, off_t length)
    long pathconf(const char* path, int name)
    char* getcwd(char* buffer, size_t size)

    pid_t fork()
    pid_t getpid()
    pid_t getppid()
    pid_t getpgrp()
    pid_t setsid()
    pid_t getpgid(pid_t pid)
    pid_t getsid(pid_t pid)
    int setpgid(pid_t pid, pid_t group)
    int execl(const char* path, const char* arg, ...)
    int execlp(const char* path, const char* arg, ...)
    int execv(const char* path, char* const* argv)
    int execvp(const char* path, char* const* argv)
    int execve(const char* path, char* const* argv, char* const* envp)
    void _exit(int status)
    int nice(int increment)

    uid_t getuid()
    uid_t geteuid()
    gid_t getgid()
    gid_t getegid()
    int setuid(uid_t uid)
    int seteuid(uid_t uid)
    int setgid(gid_t gid)
    int setegid(gid_t gid)
    int getgroups(int size, gid_t* groups)
    char* getlogin()
    int gethostname(char* name, size_t size)
    int getpagesize()
    long sysconf(int name)

    unsigned int alarm(unsigned int seconds)
    unsigned int sleep(unsigned int seconds)
    int usleep(useconds_t microseconds)
    int pause()

    char* optarg
    int optind, opterr, optopt
    int getopt(int argc, char* const* argv, const char* options)
    size_t confstr(int name, char* buf, size_t size)
    char* ctermid(char* buf)
    int execle(const char* path, const char* arg, ...)
    long gethostid()
    int getlogin_r(char* buf, size_t size)
    int setpgrp()
    int setregid(gid_t real, gid_t effective)
    int setreuid(uid_t real, uid_t effective)
    void swab(const void* src, void* dest, ssize_t size)
    pid_t tcgetpgrp(int fd)
    int tcsetpgrp(int fd, pid_t group)
    int ttyname_r(int fd, char* buf, size_t size)
