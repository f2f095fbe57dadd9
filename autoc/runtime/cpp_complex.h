/* What is declared `double complex` may be std::complex<double> in a C++ header, as Cython has it. The two are laid out
 * alike, and these stand for either. */
#ifndef AC_CPP_COMPLEX_H
#define AC_CPP_COMPLEX_H

#include <complex>
#include <type_traits>

namespace autoc {

template <class Part, class T> struct Complex : std::complex<Part> {
    T native;
    explicit Complex(T z) : std::complex<Part>(__real__ z, __imag__ z), native(z) {}
    operator T() const { return native; }
};

template <class T> struct Complexes {
    T *items;
    template <class U, class = typename std::enable_if<sizeof(U) == sizeof(T)>::type> operator U *() const {
        return (U *)items;
    }
    operator void *() const { return (void *)items; }
};

template <class Part, class T> Complex<Part, T> either_complex(T z) { return Complex<Part, T>(z); }
template <class Part, class T> Complexes<T> either_complex(T *items) { return {items}; }

template <class T, class U> auto as_complex(const U &z, int) -> decltype(z.imag(), T()) {
    T made = z.real();
    return __imag__ made = z.imag(), made;
}
template <class T, class U> T as_complex(const U &z, long) { return z; }

}

#endif
