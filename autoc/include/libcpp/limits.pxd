# <limits>

cdef extern from "<limits>" namespace "std" nogil:
    enum float_round_style:
        round_indeterminate, round_toward_zero, round_to_nearest, round_toward_infinity, round_toward_neg_infinity

    enum float_denorm_style:
        denorm_indeterminate, denorm_absent, denorm_present

    cppclass numeric_limits[T]:
        const bint is_specialized, is_signed, is_integer, is_exact, is_iec559, is_bounded, is_modulo
        const bint has_infinity, has_quiet_NaN, has_signaling_NaN, has_denorm_loss, traps, tinyness_before
        const int digits, digits10, max_digits10, radix, min_exponent, min_exponent10, max_exponent, max_exponent10
        const float_denorm_style has_denorm
        const float_round_style round_style
        @staticmethod
        T min()
        @staticmethod
        T max()
        @staticmethod
        T lowest()
        @staticmethod
        T epsilon()
        @staticmethod
        T round_error()
        @staticmethod
        T infinity()
        @staticmethod
        T quiet_NaN()
        @staticmethod
        T signaling_NaN()
        @staticmethod
        T denorm_min()
