# <complex>

cdef extern from "<complex>" namespace "std" nogil:
    cppclass complex[T]:
        complex()
        complex(T real)
        complex(T real, T imag)
        complex(const complex&)
        complex& operator=(const complex&)
        complex& operator=(T)
        T real() const
        T imag() const
        void real(T value)
        void imag(T value)
        complex operator+() const
        complex operator-() const
        complex operator+(const complex&) const
        complex operator+(const T&) const
        complex operator-(const complex&) const
        complex operator-(const T&) const
        complex operator*(const complex&) const
        complex operator*(const T&) const
        complex operator/(const complex&) const
        complex operator/(const T&) const
        complex& operator+=(const complex&)
        complex& operator+=(const T&)
        complex& operator-=(const complex&)
        complex& operator-=(const T&)
        complex& operator*=(const complex&)
        complex& operator*=(const T&)
        complex& operator/=(const complex&)
        complex& operator/=(const T&)
        bint operator==(const complex&) const
        bint operator!=(const complex&) const
        bint operator==(const T&) const
        bint operator!=(const T&) const

    T real[T](const complex[T]& z)
    T imag[T](const complex[T]& z)
    T abs[T](const complex[T]& z)
    T arg[T](const complex[T]& z)
    T norm[T](const complex[T]& z)
    complex[T] conj[T](const complex[T]& z)
    complex[T] proj[T](const complex[T]& z)
    complex[T] exp[T](const complex[T]& z)
    complex[T] log[T](const complex[T]& z)
    complex[T] log10[T](const complex[T]& z)
    complex[T] sqrt[T](const complex[T]& z)
    complex[T] sin[T](const complex[T]& z)
    complex[T] cos[T](const complex[T]& z)
    complex[T] tan[T](const complex[T]& z)
    complex[T] asin[T](const complex[T]& z)
    complex[T] acos[T](const complex[T]& z)
    complex[T] atan[T](const complex[T]& z)
    complex[T] sinh[T](const complex[T]& z)
    complex[T] cosh[T](const complex[T]& z)
    complex[T] tanh[T](const complex[T]& z)
    complex[T] asinh[T](const complex[T]& z)
    complex[T] acosh[T](const complex[T]& z)
    complex[T] atanh[T](const complex[T]& z)
    complex[T] polar[T](const T& magnitude, const T& angle)
    complex[T] pow[T](const complex[T]& z, const complex[T]& power)
    complex[T] pow[T](const complex[T]& z, const T& power)
    complex[T] pow[T](const T& x, const complex[T]& power)
