# <atomic>

cdef extern from "<atomic>" namespace "std" nogil:
    enum memory_order:
        memory_order_relaxed, memory_order_consume, memory_order_acquire
        memory_order_release, memory_order_acq_rel, memory_order_seq_cst

    cppclass atomic[T]:
        atomic()
        atomic(T value)
        T operator=(T)
        bint is_lock_free() const
        T load() const
        T load(memory_order order) const
        void store(T value)
        void store(T value, memory_order order)
        T exchange(T value)
        T exchange(T value, memory_order order)
        T fetch_add(T operand)
        T fetch_add(T operand, memory_order order)
        T fetch_sub(T operand)
        T fetch_sub(T operand, memory_order order)
        T fetch_and(T operand)
        T fetch_and(T operand, memory_order order)
        T fetch_or(T operand)
        T fetch_or(T operand, memory_order order)
        T fetch_xor(T operand)
        T fetch_xor(T operand, memory_order order)
        bint compare_exchange_weak(T& expected, T value)
        bint compare_exchange_weak(T& expected, T value, memory_order order)
        bint compare_exchange_weak(T& expected, T value, memory_order success, memory_order failure)
        bint compare_exchange_strong(T& expected, T value)
        bint compare_exchange_strong(T& expected, T value, memory_order order)
        bint compare_exchange_strong(T& expected, T value, memory_order success, memory_order failure)
        T operator+=(T)
        T operator-=(T)
        T operator&=(T)
        T operator|=(T)
        T operator^=(T)
        T operator++()
        T operator++(int)
        T operator--()
        T operator--(int)
        bint operator==(T) const
        bint operator!=(T) const
        bint operator<(T) const
        bint operator<=(T) const
        bint operator>(T) const
        bint operator>=(T) const
        # C++20
        void wait(T old)
        void wait(T old, memory_order order)
        void notify_one()
        void notify_all()

    cppclass atomic_flag:
        atomic_flag()
        bint test_and_set()
        bint test_and_set(memory_order order)
        void clear()
        void clear(memory_order order)
        # C++20
        bint test() const
        bint test(memory_order order) const
        void wait(bint old)
        void wait(bint old, memory_order order)
        void notify_one()
        void notify_all()

    void atomic_thread_fence(memory_order order)
    void atomic_signal_fence(memory_order order)
