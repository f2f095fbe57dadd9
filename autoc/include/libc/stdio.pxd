# <stdio.h>

from libc.string cimport const_char, const_void

cdef extern from "<stdio.h>" nogil:
    ctypedef struct FILE

    ctypedef struct fpos_t:
        pass

    FILE* stdin
    FILE* stdout
    FILE* stderr

    enum:
        EOF, BUFSIZ, FILENAME_MAX, FOPEN_MAX, L_tmpnam, TMP_MAX, SEEK_SET, SEEK_CUR, SEEK_END, _IOFBF, _IOLBF
        _IONBF

    FILE* fopen(const char* filename, const char* mode)
    FILE* freopen(const char* filename, const char* mode, FILE* stream)
    FILE* fdopen(int fd, const char* mode)
    FILE* tmpfile()
    int fclose(FILE* stream)
    int fflush(FILE* stream)
    int feof(FILE* stream)
    int ferror(FILE* stream)
    int fileno(FILE* stream)
    int fgetc(FILE* stream)
    int getc(FILE* stream)
    void rewind(FILE* stream)
    void clearerr(FILE* stream)
    int remove(const char* filename)
    int rename(const char* oldname, const char* newname)
    void setbuf(FILE* stream, char* buf)
    int setvbuf(FILE* stream, char* buf, int mode, size_t size)

    size_t fread(void* data, size_t size, size_t count, FILE* stream)
    size_t fwrite(const void* data, size_t size, size_t count, FILE* stream)
    int fseek(FILE* stream, long offset, int whence)
    long ftell(FILE* stream)
    int fgetpos(FILE* stream, fpos_t* position)
    int fsetpos(FILE* stream, const fpos_t* position)

    int printf(const char* format, ...)
    int scanf(const char* format, ...)
    int fprintf(FILE* stream, const char* format, ...)
    int fscanf(FILE* stream, const char* format, ...)
    int sprintf(char* s, const char* format, ...)
    int snprintf(char* s, size_t size, const char* format, ...)
    int sscanf(const char* s, const char* format, ...)

    int getchar()
    int putchar(int c)
    int fputc(int c, FILE* stream)
    int putc(int c, FILE* stream)
    int ungetc(int c, FILE* stream)
    char* fgets(char* s, int count, FILE* stream)
    int fputs(const char* s, FILE* stream)
    int puts(const char* s)
    void perror(const char* message)
    ssize_t getline(char** lineptr, size_t* n, FILE* stream)
