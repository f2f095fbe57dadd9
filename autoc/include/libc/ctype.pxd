# <ctype.h>

cdef extern from "<ctype.h>" nogil:
    bint isalnum(int c)
    bint isalpha(int c)
    bint isblank(int c)
    bint iscntrl(int c)
    bint isdigit(int c)
    bint isgraph(int c)
    bint islower(int c)
    bint isprint(int c)
    bint ispunct(int c)
    bint isspace(int c)
    bint isupper(int c)
    bint isxdigit(int c)
    int tolower(int c)
    int toupper(int c)
