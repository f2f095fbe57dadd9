"""Records the C stack of whichever thread is running, at each tick of the process's CPU time."""

from libc.errno cimport errno
from libc.stdlib cimport calloc
from posix.signal cimport SA_RESTART, sigaction, sigaction_t, sigemptyset

import signal

cdef extern from "<execinfo.h>" nogil:
    int backtrace(void **addresses, int most)

cdef extern from "<dlfcn.h>":
    ctypedef struct Dl_info:
        const char *dli_fname
        void *dli_fbase
    int dladdr(void *address, Dl_info *info)

cdef extern from * nogil:
    long __sync_fetch_and_add(long *total, long amount)

cdef enum:
    DEPTH = 128
    MOST_SAMPLES = 1000000  # over an hour; memory is touched only as it fills
    OWN_FRAMES = 2  # the handler, and the kernel's way back from it

cdef void **stacks = <void **>calloc(MOST_SAMPLES, DEPTH * sizeof(void *))
cdef long taken = 0


cdef void on_tick(int number) noexcept nogil:
    global errno
    cdef int saved = errno
    cdef long index = __sync_fetch_and_add(&taken, 1)
    if index < MOST_SAMPLES:
        backtrace(stacks + index * DEPTH, DEPTH - 1)
    errno = saved


def start(double seconds):
    cdef void *unused
    cdef sigaction_t action
    if stacks == NULL:
        raise MemoryError
    backtrace(&unused, 1)  # the first call loads the unwinder, which a handler must not do
    action.sa_handler, action.sa_flags = on_tick, SA_RESTART
    sigemptyset(&action.sa_mask)
    sigaction(signal.SIGPROF, &action, NULL)
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)


def stop():
    signal.setitimer(signal.ITIMER_PROF, 0)


def count():
    return min(taken, MOST_SAMPLES)


def stack(long index):
    """Innermost first. A return address is moved back into its call."""
    cdef void **addresses = stacks + index * DEPTH + OWN_FRAMES
    cdef int depth = 0
    found = []
    while addresses[depth] != NULL:
        found.append(<size_t>addresses[depth] - (depth > 0))
        depth += 1
    return found


def locate(size_t address):
    """(library, offset in it), or None."""
    cdef Dl_info info
    if dladdr(<void *>address, &info) and info.dli_fname != NULL:
        return <bytes>info.dli_fname, address - <size_t>info.dli_fbase
