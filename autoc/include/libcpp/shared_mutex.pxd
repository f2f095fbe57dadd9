# <shared_mutex>, C++17

from libcpp.mutex cimport adopt_lock, defer_lock, try_to_lock

cdef extern from "<shared_mutex>" namespace "std" nogil:
    cppclass shared_mutex:
        void lock() except +
        bint try_lock()
        void unlock()
        void lock_shared() except +
        bint try_lock_shared()
        void unlock_shared()

    cppclass shared_timed_mutex:
        void lock() except +
        bint try_lock()
        void unlock()
        void lock_shared() except +
        bint try_lock_shared()
        void unlock_shared()
        bint try_lock_for[Duration](const Duration& duration) except +
        bint try_lock_until[Time](const Time& deadline) except +
        bint try_lock_shared_for[Duration](const Duration& duration) except +
        bint try_lock_shared_until[Time](const Time& deadline) except +

    cppclass shared_lock[Mutex]:
        ctypedef Mutex mutex_type
        shared_lock()
        shared_lock(Mutex& mutex) except +
        void shared_lock[How](Mutex& mutex, How how) except +  # a tag, a duration or a deadline
        void swap(shared_lock&)
        void lock() except +
        bint try_lock() except +
        void unlock() except +
        bint try_lock_for[Duration](const Duration& duration) except +
        bint try_lock_until[Time](const Time& deadline) except +
        Mutex* mutex()
        Mutex* release()
        bint owns_lock() const
        bint operator bool() const


cdef extern from * nogil:
    """
    template <class M> std::shared_lock<M> ac_safe_shared_lock(M &mutex) {
        std::shared_lock<M> lock(mutex, std::defer_lock);
        ac_safe_lock(lock);
        return lock;
    }
    """
    shared_lock[Mutex] py_safe_construct_shared_lock "ac_safe_shared_lock"[Mutex](Mutex& mutex) except +
