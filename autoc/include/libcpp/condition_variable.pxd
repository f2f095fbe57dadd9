# <condition_variable>. The `py_safe_` functions wait without the GIL, and call the predicate with it.

from libcpp.mutex cimport mutex, unique_lock

cdef extern from "<condition_variable>" namespace "std" nogil:
    enum class cv_status:
        no_timeout, timeout

    cppclass condition_variable:
        condition_variable() except +
        void notify_one()
        void notify_all()
        void wait(unique_lock[mutex]& lock) except +
        void wait[Predicate](unique_lock[mutex]& lock, Predicate ready) except +
        cv_status wait_for[Duration](unique_lock[mutex]& lock, const Duration& duration) except +
        bint wait_for[Duration, Predicate](unique_lock[mutex]& lock, const Duration& duration, Predicate ready) except +
        cv_status wait_until[Time](unique_lock[mutex]& lock, const Time& deadline) except +
        bint wait_until[Time, Predicate](unique_lock[mutex]& lock, const Time& deadline, Predicate ready) except +

    cppclass condition_variable_any:
        condition_variable_any() except +
        void notify_one()
        void notify_all()
        void wait[Lock](Lock& lock) except +
        void wait[Lock, Predicate](Lock& lock, Predicate ready) except +
        cv_status wait_for[Lock, Duration](Lock& lock, const Duration& duration) except +
        bint wait_for[Lock, Duration, Predicate](Lock& lock, const Duration& duration, Predicate ready) except +
        cv_status wait_until[Lock, Time](Lock& lock, const Time& deadline) except +
        bint wait_until[Lock, Time, Predicate](Lock& lock, const Time& deadline, Predicate ready) except +


cdef extern from * nogil:
    """
    // A predicate that raises ends the wait.
    template <class P> bool ac_safe_ready(P ready) {
        ac_with_gil held;
        return ready() || PyErr_Occurred();
    }
    static inline bool ac_safe_ready(PyObject *ready) {
        ac_with_gil held;
        PyObject *result = PyObject_CallNoArgs(ready);
        bool over = !result || PyObject_IsTrue(result);
        Py_XDECREF(result);
        return over;
    }
    template <class C, class L> void ac_safe_wait(C &condition, L &lock) {
        ac_without_gil released;
        condition.wait(lock);
    }
    template <class C, class L, class P> void ac_safe_wait(C &condition, L &lock, P ready) {
        while (!ac_safe_ready(ready)) ac_safe_wait(condition, lock);
    }
    template <class C, class L, class T> std::cv_status ac_safe_wait_until(C &condition, L &lock, const T &deadline) {
        ac_without_gil released;
        return condition.wait_until(lock, deadline);
    }
    template <class C, class L, class T, class P>
    bool ac_safe_wait_until(C &condition, L &lock, const T &deadline, P ready) {
        while (!ac_safe_ready(ready))
            if (ac_safe_wait_until(condition, lock, deadline) == std::cv_status::timeout) return ac_safe_ready(ready);
        return true;
    }
    template <class C, class L, class D, class... P>
    auto ac_safe_wait_for(C &condition, L &lock, const D &duration, P... ready)
            -> decltype(ac_safe_wait_until(condition, lock, std::chrono::steady_clock::now(), ready...)) {
        return ac_safe_wait_until(condition, lock, std::chrono::steady_clock::now() + duration, ready...);
    }
    """
    void py_safe_wait "ac_safe_wait"[Condition, Lock](Condition& condition, Lock& lock) except +
    void py_safe_wait "ac_safe_wait"[Condition, Lock, Predicate](
        Condition& condition, Lock& lock, Predicate ready) except +*
    void py_safe_object_wait "ac_safe_wait"[Condition, Lock](
        Condition& condition, Lock& lock, object ready) except +*
    cv_status py_safe_wait_for "ac_safe_wait_for"[Condition, Lock, Duration](
        Condition& condition, Lock& lock, const Duration& duration) except +
    bint py_safe_wait_for "ac_safe_wait_for"[Condition, Lock, Duration, Predicate](
        Condition& condition, Lock& lock, const Duration& duration, Predicate ready) except +*
    bint py_safe_object_wait_for "ac_safe_wait_for"[Condition, Lock, Duration](
        Condition& condition, Lock& lock, const Duration& duration, object ready) except +*
    cv_status py_safe_wait_until "ac_safe_wait_until"[Condition, Lock, Time](
        Condition& condition, Lock& lock, const Time& deadline) except +
    bint py_safe_wait_until "ac_safe_wait_until"[Condition, Lock, Time, Predicate](
        Condition& condition, Lock& lock, const Time& deadline, Predicate ready) except +*
    bint py_safe_object_wait_until "ac_safe_wait_until"[Condition, Lock, Time](
        Condition& condition, Lock& lock, const Time& deadline, object ready) except +*
