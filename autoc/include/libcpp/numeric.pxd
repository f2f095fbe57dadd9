# <numeric>

cdef extern from "<numeric>" namespace "std" nogil:
    void iota[It, T](It first, It last, T start) except +
    T accumulate[It, T](It first, It last, T init) except +
    T accumulate[It, T, Combine](It first, It last, T init, Combine combine) except +
    T inner_product[It, It2, T](It first, It last, It2 first2, T init) except +
    T inner_product[It, It2, T, Combine, Function](
        It first, It last, It2 first2, T init, Combine combine, Function function) except +
    Out partial_sum[It, Out](It first, It last, Out out) except +
    Out partial_sum[It, Out, Combine](It first, It last, Out out, Combine combine) except +
    Out adjacent_difference[It, Out](It first, It last, Out out) except +
    Out adjacent_difference[It, Out, Combine](It first, It last, Out out, Combine combine) except +
    Out adjacent_difference[Policy, It, Out](Policy&& policy, It first, It last, Out out) except +
    Out adjacent_difference[Policy, It, Out, Combine](
        Policy&& policy, It first, It last, Out out, Combine combine) except +

    # C++17
    T reduce[It, T](It first, It last, T init) except +
    T reduce[It, T, Combine](It first, It last, T init, Combine combine) except +
    T reduce[Policy, It, T](Policy&& policy, It first, It last, T init) except +
    T reduce[Policy, It, T, Combine](Policy&& policy, It first, It last, T init, Combine combine) except +
    T transform_reduce[It, It2, T](It first, It last, It2 first2, T init) except +
    T transform_reduce[It, It2, T, Combine, Function](
        It first, It last, It2 first2, T init, Combine combine, Function function) except +
    T transform_reduce[It, T, Combine, Convert](It first, It last, T init, Combine combine, Convert convert) except +
    T transform_reduce[Policy, It, It2, T](Policy&& policy, It first, It last, It2 first2, T init) except +
    T transform_reduce[Policy, It, It2, T, Combine, Function](
        Policy&& policy, It first, It last, It2 first2, T init, Combine combine, Function function) except +
    T transform_reduce[Policy, It, T, Combine, Convert](
        Policy&& policy, It first, It last, T init, Combine combine, Convert convert) except +
    Out inclusive_scan[It, Out](It first, It last, Out out) except +
    Out inclusive_scan[It, Out, Combine](It first, It last, Out out, Combine combine) except +
    Out inclusive_scan[It, Out, Combine, T](It first, It last, Out out, Combine combine, T init) except +
    Out inclusive_scan[Policy, It, Out](Policy&& policy, It first, It last, Out out) except +
    Out inclusive_scan[Policy, It, Out, Combine](Policy&& policy, It first, It last, Out out, Combine combine) except +
    Out inclusive_scan[Policy, It, Out, Combine, T](
        Policy&& policy, It first, It last, Out out, Combine combine, T init) except +
    Out exclusive_scan[It, Out, T](It first, It last, Out out, T init) except +
    Out exclusive_scan[It, Out, T, Combine](It first, It last, Out out, T init, Combine combine) except +
    Out exclusive_scan[Policy, It, Out, T](Policy&& policy, It first, It last, Out out, T init) except +
    Out exclusive_scan[Policy, It, Out, T, Combine](
        Policy&& policy, It first, It last, Out out, T init, Combine combine) except +
    Out transform_inclusive_scan[It, Out, Combine, Convert](
        It first, It last, Out out, Combine combine, Convert convert) except +
    Out transform_inclusive_scan[It, Out, Combine, Convert, T](
        It first, It last, Out out, Combine combine, Convert convert, T init) except +
    Out transform_inclusive_scan[Policy, It, Out, Combine, Convert](
        Policy&& policy, It first, It last, Out out, Combine combine, Convert convert) except +
    Out transform_inclusive_scan[Policy, It, Out, Combine, Convert, T](
        Policy&& policy, It first, It last, Out out, Combine combine, Convert convert, T init) except +
    Out transform_exclusive_scan[It, Out, T, Combine, Convert](
        It first, It last, Out out, T init, Combine combine, Convert convert) except +
    Out transform_exclusive_scan[Policy, It, Out, T, Combine, Convert](
        Policy&& policy, It first, It last, Out out, T init, Combine combine, Convert convert) except +
    T gcd[T](T a, T b)
    T lcm[T](T a, T b)

    # C++20
    T midpoint[T](T a, T b)
