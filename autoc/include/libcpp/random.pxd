# <random>

from libc.stdint cimport uint_fast32_t, uint_fast64_t

cdef extern from "<random>" namespace "std" nogil:
    cppclass random_device:
        ctypedef unsigned int result_type
        random_device() except +
        result_type operator()() except +
        result_type min()
        result_type max()
        double entropy()

    cppclass mt19937:
        ctypedef uint_fast32_t result_type
        include "members/engine.pxi"
        mt19937()
        mt19937(result_type seed)

    cppclass mt19937_64:
        ctypedef uint_fast64_t result_type
        include "members/engine.pxi"
        mt19937_64()
        mt19937_64(result_type seed)

    cppclass minstd_rand:
        ctypedef uint_fast32_t result_type
        include "members/engine.pxi"
        minstd_rand()
        minstd_rand(result_type seed)

    cppclass minstd_rand0:
        ctypedef uint_fast32_t result_type
        include "members/engine.pxi"
        minstd_rand0()
        minstd_rand0(result_type seed)

    cppclass ranlux24:
        ctypedef uint_fast32_t result_type
        include "members/engine.pxi"
        ranlux24()
        ranlux24(result_type seed)

    cppclass ranlux48:
        ctypedef uint_fast64_t result_type
        include "members/engine.pxi"
        ranlux48()
        ranlux48(result_type seed)

    cppclass knuth_b:
        ctypedef uint_fast32_t result_type
        include "members/engine.pxi"
        knuth_b()
        knuth_b(result_type seed)

    cppclass default_random_engine:
        ctypedef uint_fast32_t result_type
        include "members/engine.pxi"
        default_random_engine()
        default_random_engine(result_type seed)

    cppclass uniform_int_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        uniform_int_distribution()
        uniform_int_distribution(T a)
        uniform_int_distribution(T a, T b)
        T a()
        T b()

    cppclass uniform_real_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        uniform_real_distribution()
        uniform_real_distribution(T a)
        uniform_real_distribution(T a, T b)
        T a()
        T b()

    cppclass bernoulli_distribution:
        ctypedef bint result_type
        include "members/distribution.pxi"
        bernoulli_distribution()
        bernoulli_distribution(double p)
        double p()

    cppclass binomial_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        binomial_distribution()
        binomial_distribution(T t)
        binomial_distribution(T t, double p)
        T t()
        double p()

    cppclass negative_binomial_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        negative_binomial_distribution()
        negative_binomial_distribution(T k)
        negative_binomial_distribution(T k, double p)
        T k()
        double p()

    cppclass geometric_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        geometric_distribution()
        geometric_distribution(double p)
        double p()

    cppclass poisson_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        poisson_distribution()
        poisson_distribution(double mean)
        double mean()

    cppclass exponential_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        exponential_distribution()
        exponential_distribution(T rate)
        T rate "lambda"()

    cppclass gamma_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        gamma_distribution()
        gamma_distribution(T alpha)
        gamma_distribution(T alpha, T beta)
        T alpha()
        T beta()

    cppclass weibull_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        weibull_distribution()
        weibull_distribution(T a)
        weibull_distribution(T a, T b)
        T a()
        T b()

    cppclass extreme_value_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        extreme_value_distribution()
        extreme_value_distribution(T a)
        extreme_value_distribution(T a, T b)
        T a()
        T b()

    cppclass normal_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        normal_distribution()
        normal_distribution(T mean)
        normal_distribution(T mean, T stddev)
        T mean()
        T stddev()

    cppclass lognormal_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        lognormal_distribution()
        lognormal_distribution(T m)
        lognormal_distribution(T m, T s)
        T m()
        T s()

    cppclass chi_squared_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        chi_squared_distribution()
        chi_squared_distribution(T n)
        T n()

    cppclass cauchy_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        cauchy_distribution()
        cauchy_distribution(T a)
        cauchy_distribution(T a, T b)
        T a()
        T b()

    cppclass fisher_f_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        fisher_f_distribution()
        fisher_f_distribution(T m)
        fisher_f_distribution(T m, T n)
        T m()
        T n()

    cppclass student_t_distribution[T]:
        ctypedef T result_type
        include "members/distribution.pxi"
        student_t_distribution()
        student_t_distribution(T n)
        T n()
