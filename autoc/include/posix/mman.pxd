# <sys/mman.h>

from posix.types cimport mode_t, off_t

cdef extern from "<sys/mman.h>" nogil:
    enum:
        PROT_NONE, PROT_READ, PROT_WRITE, PROT_EXEC, MAP_SHARED, MAP_PRIVATE, MAP_FIXED, MAP_ANON, MAP_ANONYMOUS
        MAP_STACK, MAP_LOCKED, MAP_HUGETLB, MAP_POPULATE, MAP_NORESERVE, MAP_GROWSDOWN, MS_ASYNC, MS_SYNC
        MS_INVALIDATE, MCL_CURRENT, MCL_FUTURE, MADV_NORMAL, MADV_RANDOM, MADV_SEQUENTIAL, MADV_WILLNEED
        MADV_DONTNEED, POSIX_MADV_NORMAL, POSIX_MADV_RANDOM, POSIX_MADV_SEQUENTIAL, POSIX_MADV_WILLNEED
        POSIX_MADV_DONTNEED, MADV_FREE, MADV_REMOVE, MADV_DONTFORK, MADV_DOFORK, MADV_HUGEPAGE, MADV_NOHUGEPAGE
        MADV_DONTDUMP, MADV_DODUMP, MREMAP_MAYMOVE, MREMAP_FIXED

    void* MAP_FAILED

    void* mmap(void* address, size_t length, int prot, int flags, int fd, off_t offset)
    void* mremap(void* address, size_t old_size, size_t new_size, int flags, ...)
    int munmap(void* address, size_t length)
    int mprotect(void* address, size_t length, int flags)
    int msync(void* address, size_t length, int flags)
    int madvise(void* address, size_t length, int flags)
    int posix_madvise(void* address, size_t length, int flags)
    int mlock(const void* address, size_t length)
    int munlock(const void* address, size_t length)
    int mlockall(int flags)
    int munlockall()
    int mincore(void* address, size_t length, unsigned char* vector)
    int shm_open(const char* name, int flags, mode_t mode)
    int shm_unlink(const char* name)

    enum:
        MADV_HWPOISON, MADV_KEEPONFORK, MADV_MERGEABLE, MADV_UNMERGEABLE, MADV_WIPEONFORK, MCL_ONFAULT
