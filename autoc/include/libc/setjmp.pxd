# <setjmp.h>

cdef extern from "<setjmp.h>" nogil:
    ctypedef struct jmp_buf:
        pass

    ctypedef struct sigjmp_buf:
        pass

    int setjmp(jmp_buf env)
    void longjmp(jmp_buf env, int value)
    int sigsetjmp(sigjmp_buf env, int savesigs)
    void siglongjmp(sigjmp_buf env, int value)
