# <stop_token>, C++20

cimport libcpp._gil

cdef extern from "<stop_token>" namespace "std" nogil:
    cppclass nostopstate_t:
        pass

    const nostopstate_t nostopstate

    cppclass stop_token:
        stop_token() except +
        stop_token(const stop_token&) except +
        stop_token& operator=(const stop_token&) except +
        void swap(stop_token&)
        bint stop_requested() const
        bint stop_possible() const
        bint operator==(const stop_token&) const
        bint operator!=(const stop_token&) const

    cppclass stop_source:
        stop_source() except +
        stop_source(const stop_source&) except +
        stop_source& operator=(const stop_source&) except +
        void swap(stop_source&)
        stop_source(nostopstate_t)
        bint request_stop()
        bint stop_requested() const
        bint stop_possible() const
        stop_token get_token() const
        bint operator==(const stop_source&) const
        bint operator!=(const stop_source&) const

    cppclass stop_callback[Callback]:
        stop_callback(stop_token token, Callback callback) except +


cdef extern from * nogil:
    """
    #include <optional>
    using ac_pointer_stop_callback = std::stop_callback<void (*)()>;
    class ac_python_stop_callback {
        struct Call {
            PyObject *function;
            void operator()() const {
                ac_with_gil held;
                PyObject *result = PyObject_CallNoArgs(function);
                if (!result) PyErr_WriteUnraisable(function);
                Py_XDECREF(result);
            }
        };
        PyObject *function = nullptr;
        std::optional<std::stop_callback<Call>> callback;
        void clear() {
            if (!function) return;
            {
                ac_without_gil released;  // this waits for a call in another thread, which needs the GIL
                callback.reset();
            }
            ac_with_gil held;
            Py_CLEAR(function);
        }
    public:
        ~ac_python_stop_callback() { clear(); }
        void initialize(std::stop_token token, PyObject *called) {
            clear();
            function = Py_NewRef(called);
            callback.emplace(std::move(token), Call{called});
        }
    };
    """
    cppclass func_ptr_stop_callback "ac_pointer_stop_callback":
        func_ptr_stop_callback(stop_token token, void (*callback)() noexcept nogil) except +

    cppclass python_stop_callback_holder "ac_python_stop_callback":
        python_stop_callback_holder()
        void initialize(stop_token token, object callback) except +
