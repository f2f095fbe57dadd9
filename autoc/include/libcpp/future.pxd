# <future>. A std::future_error becomes RuntimeError("std::future_error", code), with a code of `future_errc`.

from libcpp.exception cimport exception_ptr

cdef extern from "<future>":
    """
    static inline int ac_future_error_code() {
        try { throw; } catch (const std::future_error &error) { return error.code().value(); }
    }
    """
    int _error_code "ac_future_error_code"() except +  # any other exception is translated as usual


cdef inline int _raise_error() except -1:
    raise RuntimeError("std::future_error", _error_code())

cdef extern from "<future>" namespace "std" nogil:
    enum class future_status:
        ready, timeout, deferred

    enum class future_errc:
        broken_promise, future_already_retrieved, promise_already_satisfied, no_state

    cppclass shared_future[T]:
        shared_future()
        shared_future(const shared_future&)
        bint valid() const
        T get() except +_raise_error
        void wait() except +_raise_error
        future_status wait_for[Duration](const Duration& duration) except +_raise_error
        future_status wait_until[Time](const Time& deadline) except +_raise_error

    cppclass future[T]:
        future()
        shared_future[T] share()
        bint valid() const
        T get() except +_raise_error
        void wait() except +_raise_error
        future_status wait_for[Duration](const Duration& duration) except +_raise_error
        future_status wait_until[Time](const Time& deadline) except +_raise_error

    cppclass promise[T]:
        promise() except +
        void swap(promise&)
        future[T] get_future() except +_raise_error
        void set_value() except +_raise_error
        void set_value(const T& value) except +_raise_error
        void set_value(T&& value) except +_raise_error
        void set_exception(exception_ptr error) except +_raise_error
        void set_value_at_thread_exit() except +_raise_error
        void set_value_at_thread_exit(const T& value) except +_raise_error
        void set_exception_at_thread_exit(exception_ptr error) except +_raise_error
