# What POSIX adds to <stdio.h>.

from libc.stdio cimport FILE, fdopen, fileno, getline
from posix.types cimport off_t

cdef extern from "<stdio.h>" nogil:
    FILE* fmemopen(void* buffer, size_t size, const char* mode)
    FILE* open_memstream(char** buffer, size_t* size)
    FILE* popen(const char* command, const char* mode)
    int pclose(FILE* stream)
    int ftrylockfile(FILE* stream)
    int getc_unlocked(FILE* stream)
    void flockfile(FILE* stream)
    void funlockfile(FILE* stream)
    int putc_unlocked(int c, FILE* stream)
    int fseeko(FILE* stream, off_t offset, int whence)
    off_t ftello(FILE* stream)
    ssize_t getdelim(char** lineptr, size_t* n, int delimiter, FILE* stream)
    int dprintf(int fd, const char* format, ...)
    int renameat(int olddirfd, const char* oldpath, int newdirfd, const char* newpath)
    int getchar_unlocked()
    int putchar_unlocked(int c)
