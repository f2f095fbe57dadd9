# Of both kinds of semaphore.

void acquire() except +
bint try_acquire()
bint try_acquire_for[Duration](const Duration& duration) except +
bint try_acquire_until[Time](const Time& deadline) except +
void release() except +
void release(ptrdiff_t count) except +
@staticmethod
ptrdiff_t max()
