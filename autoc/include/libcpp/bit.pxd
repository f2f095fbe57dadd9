# <bit>, C++20

cdef extern from "<bit>" namespace "std" nogil:
    To bit_cast[To, From](const From& value)
    bint has_single_bit[T](T x)
    T bit_ceil[T](T x)
    T bit_floor[T](T x)
    T rotl[T](T x, int steps)
    T rotr[T](T x, int steps)
    int bit_width[T](T x)
    int countl_zero[T](T x)
    int countl_one[T](T x)
    int countr_zero[T](T x)
    int countr_one[T](T x)
    int popcount[T](T x)
