# <mutex>. The `py_safe_` functions let go of the GIL while they wait, so they cannot deadlock with it.

cimport libcpp._gil

cdef extern from "<mutex>" namespace "std" nogil:
    cppclass defer_lock_t:
        pass

    cppclass try_to_lock_t:
        pass

    cppclass adopt_lock_t:
        pass

    const defer_lock_t defer_lock
    const try_to_lock_t try_to_lock
    const adopt_lock_t adopt_lock

    cppclass mutex:
        void lock() except +
        bint try_lock()
        void unlock()

    cppclass recursive_mutex:
        void lock() except +
        bint try_lock()
        void unlock()

    cppclass timed_mutex:
        void lock() except +
        bint try_lock()
        void unlock()
        bint try_lock_for[Duration](const Duration& duration) except +
        bint try_lock_until[Time](const Time& deadline) except +

    cppclass recursive_timed_mutex:
        void lock() except +
        bint try_lock()
        void unlock()
        bint try_lock_for[Duration](const Duration& duration) except +
        bint try_lock_until[Time](const Time& deadline) except +

    cppclass lock_guard[Mutex]:
        lock_guard(Mutex& mutex) except +
        lock_guard(Mutex& mutex, adopt_lock_t)

    cppclass unique_lock[Mutex]:
        ctypedef Mutex mutex_type
        unique_lock()
        unique_lock(Mutex& mutex) except +
        void unique_lock[How](Mutex& mutex, How how) except +  # a tag, a duration or a deadline
        void swap(unique_lock&)
        void lock() except +
        bint try_lock() except +
        void unlock() except +
        bint try_lock_for[Duration](const Duration& duration) except +
        bint try_lock_until[Time](const Time& deadline) except +
        Mutex* mutex()
        Mutex* release()
        bint owns_lock() const
        bint operator bool() const

    cppclass scoped_lock[A=*, B=*, C=*, D=*, E=*, F=*, G=*, H=*]:
        scoped_lock(...) except +  # C++17

    cppclass once_flag:
        pass

    void lock(...) except +
    int try_lock(...) except +
    void call_once[Function](once_flag& flag, Function function, ...) except +


cdef extern from * nogil:
    """
    #include <atomic>
    template <class M> void ac_safe_lock(M &mutex) {
        if (mutex.try_lock()) return;
        ac_without_gil released;
        mutex.lock();
    }
    template <class A, class B, class... Rest> void ac_safe_lock(A &a, B &b, Rest &...rest) {
        ac_without_gil released;
        std::lock(a, b, rest...);
    }
    template <class M> std::unique_lock<M> ac_safe_unique_lock(M &mutex) {
        ac_safe_lock(mutex);
        return std::unique_lock<M>(mutex, std::adopt_lock);
    }
    struct ac_safe_once_flag {
        std::mutex mutex;
        std::atomic<bool> done{false};
    };
    template <class F, class... Args> void ac_safe_call_once(ac_safe_once_flag &flag, F function, Args &&...args) {
        if (flag.done) return;
        auto lock = ac_safe_unique_lock(flag.mutex);
        if (flag.done) return;
        ac_with_gil held;
        function(std::forward<Args>(args)...);
        flag.done = !PyErr_Occurred();
    }
    static inline void ac_safe_call_object_once(ac_safe_once_flag &flag, PyObject *function) {
        ac_safe_call_once(flag, [=] { Py_XDECREF(PyObject_CallNoArgs(function)); });
    }
    """
    cppclass py_safe_once_flag "ac_safe_once_flag":
        pass

    void py_safe_lock "ac_safe_lock"(...) except +
    unique_lock[Mutex] py_safe_construct_unique_lock "ac_safe_unique_lock"[Mutex](Mutex& mutex) except +
    # The function runs with the GIL. If it raises, the next call tries again.
    void py_safe_call_once "ac_safe_call_once"[Function](py_safe_once_flag& flag, Function function, ...) except +*
    void py_safe_call_object_once "ac_safe_call_object_once"(py_safe_once_flag& flag, object function) except +*
