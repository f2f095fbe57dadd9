# <algorithm>. The forms with a policy of libcpp.execution need C++17.

from libcpp.utility cimport pair, swap

cdef extern from "<algorithm>" namespace "std" nogil:
    # Looking
    bint all_of[It, Predicate](It first, It last, Predicate test) except +
    bint all_of[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    bint any_of[It, Predicate](It first, It last, Predicate test) except +
    bint any_of[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    bint none_of[It, Predicate](It first, It last, Predicate test) except +
    bint none_of[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    Function for_each[It, Function](It first, It last, Function function) except +
    void for_each[Policy, It, Function](Policy&& policy, It first, It last, Function function) except +
    It for_each_n[It, Size, Function](It first, Size count, Function function) except +
    It for_each_n[Policy, It, Size, Function](Policy&& policy, It first, Size count, Function function) except +
    ptrdiff_t count[It, T](It first, It last, const T& value) except +
    ptrdiff_t count[Policy, It, T](Policy&& policy, It first, It last, const T& value) except +
    ptrdiff_t count_if[It, Predicate](It first, It last, Predicate test) except +
    ptrdiff_t count_if[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    pair[It, It2] mismatch[It, It2](It first, It last, It2 first2) except +
    pair[It, It2] mismatch[It, It2, Predicate](It first, It last, It2 first2, Predicate same) except +
    pair[It, It2] mismatch[Policy, It, It2](Policy&& policy, It first, It last, It2 first2) except +
    pair[It, It2] mismatch[Policy, It, It2, Predicate](
        Policy&& policy, It first, It last, It2 first2, Predicate same) except +
    It find[It, T](It first, It last, const T& value) except +
    It find[Policy, It, T](Policy&& policy, It first, It last, const T& value) except +
    It find_if[It, Predicate](It first, It last, Predicate test) except +
    It find_if[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    It find_if_not[It, Predicate](It first, It last, Predicate test) except +
    It find_if_not[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    It find_end[It, It2](It first, It last, It2 first2, It2 last2) except +
    It find_end[It, It2, Predicate](It first, It last, It2 first2, It2 last2, Predicate same) except +
    It find_end[Policy, It, It2](Policy&& policy, It first, It last, It2 first2, It2 last2) except +
    It find_end[Policy, It, It2, Predicate](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Predicate same) except +
    It find_first_of[It, It2](It first, It last, It2 first2, It2 last2) except +
    It find_first_of[It, It2, Predicate](It first, It last, It2 first2, It2 last2, Predicate same) except +
    It find_first_of[Policy, It, It2](Policy&& policy, It first, It last, It2 first2, It2 last2) except +
    It find_first_of[Policy, It, It2, Predicate](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Predicate same) except +
    It search[It, It2](It first, It last, It2 first2, It2 last2) except +
    It search[It, It2, Predicate](It first, It last, It2 first2, It2 last2, Predicate same) except +
    It search[Policy, It, It2](Policy&& policy, It first, It last, It2 first2, It2 last2) except +
    It search[Policy, It, It2, Predicate](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Predicate same) except +
    It adjacent_find[It](It first, It last) except +
    It adjacent_find[It, Predicate](It first, It last, Predicate same) except +
    It adjacent_find[Policy, It](Policy&& policy, It first, It last) except +
    It adjacent_find[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate same) except +
    It search_n[It, Size, T](It first, It last, Size count, const T& value) except +
    It search_n[It, Size, T, Predicate](It first, It last, Size count, const T& value, Predicate same) except +
    It search_n[Policy, It, Size, T](Policy&& policy, It first, It last, Size count, const T& value) except +
    It search_n[Policy, It, Size, T, Predicate](
        Policy&& policy, It first, It last, Size count, const T& value, Predicate same) except +
    bint equal[It, It2](It first, It last, It2 first2) except +
    bint equal[It, It2, Predicate](It first, It last, It2 first2, Predicate same) except +
    bint equal[It, It2](It first, It last, It2 first2, It2 last2) except +
    bint equal[It, It2, Predicate](It first, It last, It2 first2, It2 last2, Predicate same) except +
    bint equal[Policy, It, It2](Policy&& policy, It first, It last, It2 first2) except +
    bint equal[Policy, It, It2, Predicate](Policy&& policy, It first, It last, It2 first2, Predicate same) except +
    bint equal[Policy, It, It2](Policy&& policy, It first, It last, It2 first2, It2 last2) except +
    bint equal[Policy, It, It2, Predicate](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Predicate same) except +
    bint is_permutation[It, It2](It first, It last, It2 first2) except +
    bint is_permutation[It, It2, Predicate](It first, It last, It2 first2, Predicate same) except +
    bint is_permutation[It, It2](It first, It last, It2 first2, It2 last2) except +
    bint is_permutation[It, It2, Predicate](It first, It last, It2 first2, It2 last2, Predicate same) except +
    bint lexicographical_compare[It, It2](It first, It last, It2 first2, It2 last2) except +
    bint lexicographical_compare[It, It2, Compare](It first, It last, It2 first2, It2 last2, Compare less) except +
    bint lexicographical_compare[Policy, It, It2](Policy&& policy, It first, It last, It2 first2, It2 last2) except +
    bint lexicographical_compare[Policy, It, It2, Compare](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Compare less) except +

    # Changing
    Out copy[It, Out](It first, It last, Out out) except +
    Out copy[Policy, It, Out](Policy&& policy, It first, It last, Out out) except +
    Out move[It, Out](It first, It last, Out out) except +
    Out move[Policy, It, Out](Policy&& policy, It first, It last, Out out) except +
    Out copy_backward[It, Out](It first, It last, Out out) except +
    Out move_backward[It, Out](It first, It last, Out out) except +
    Out reverse_copy[It, Out](It first, It last, Out out) except +
    Out reverse_copy[Policy, It, Out](Policy&& policy, It first, It last, Out out) except +
    Out copy_if[It, Out, Predicate](It first, It last, Out out, Predicate test) except +
    Out copy_if[Policy, It, Out, Predicate](Policy&& policy, It first, It last, Out out, Predicate test) except +
    Out remove_copy_if[It, Out, Predicate](It first, It last, Out out, Predicate test) except +
    Out remove_copy_if[Policy, It, Out, Predicate](Policy&& policy, It first, It last, Out out, Predicate test) except +
    Out copy_n[It, Size, Out](It first, Size count, Out out) except +
    Out copy_n[Policy, It, Size, Out](Policy&& policy, It first, Size count, Out out) except +
    void fill[It, T](It first, It last, const T& value) except +
    void fill[Policy, It, T](Policy&& policy, It first, It last, const T& value) except +
    It fill_n[It, Size, T](It first, Size count, const T& value) except +
    It fill_n[Policy, It, Size, T](Policy&& policy, It first, Size count, const T& value) except +
    Out transform[It, Out, Function](It first, It last, Out out, Function function) except +
    Out transform[It, It2, Out, Function](It first, It last, It2 first2, Out out, Function function) except +
    Out transform[Policy, It, Out, Function](Policy&& policy, It first, It last, Out out, Function function) except +
    Out transform[Policy, It, It2, Out, Function](
        Policy&& policy, It first, It last, It2 first2, Out out, Function function) except +
    void generate[It, Function](It first, It last, Function function) except +
    void generate[Policy, It, Function](Policy&& policy, It first, It last, Function function) except +
    It generate_n[It, Size, Function](It first, Size count, Function function) except +
    It generate_n[Policy, It, Size, Function](Policy&& policy, It first, Size count, Function function) except +
    It remove[It, T](It first, It last, const T& value) except +
    It remove[Policy, It, T](Policy&& policy, It first, It last, const T& value) except +
    It remove_if[It, Predicate](It first, It last, Predicate test) except +
    It remove_if[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    Out remove_copy[It, Out, T](It first, It last, Out out, const T& value) except +
    Out remove_copy[Policy, It, Out, T](Policy&& policy, It first, It last, Out out, const T& value) except +
    void replace[It, T](It first, It last, const T& old, const T& value) except +
    void replace[Policy, It, T](Policy&& policy, It first, It last, const T& old, const T& value) except +
    void replace_if[It, Predicate, T](It first, It last, Predicate test, const T& value) except +
    void replace_if[Policy, It, Predicate, T](
        Policy&& policy, It first, It last, Predicate test, const T& value) except +
    Out replace_copy[It, Out, T](It first, It last, Out out, const T& old, const T& value) except +
    Out replace_copy[Policy, It, Out, T](
        Policy&& policy, It first, It last, Out out, const T& old, const T& value) except +
    Out replace_copy_if[It, Out, Predicate, T](It first, It last, Out out, Predicate test, const T& value) except +
    Out replace_copy_if[Policy, It, Out, Predicate, T](
        Policy&& policy, It first, It last, Out out, Predicate test, const T& value) except +
    It2 swap_ranges[It, It2](It first, It last, It2 first2) except +
    It2 swap_ranges[Policy, It, It2](Policy&& policy, It first, It last, It2 first2) except +
    void iter_swap[It, It2](It first, It2 first2) except +
    void reverse[It](It first, It last) except +
    void reverse[Policy, It](Policy&& policy, It first, It last) except +
    It rotate[It](It first, It middle, It last) except +
    It rotate[Policy, It](Policy&& policy, It first, It middle, It last) except +
    Out rotate_copy[It, Out](It first, It middle, It last, Out out) except +
    Out rotate_copy[Policy, It, Out](Policy&& policy, It first, It middle, It last, Out out) except +
    It shift_left[It](It first, It last, ptrdiff_t steps) except +
    It shift_right[It](It first, It last, ptrdiff_t steps) except +
    void shuffle[It, Random](It first, It last, Random&& random) except +
    Out sample[It, Out, Size, Random](It first, It last, Out out, Size count, Random&& random) except +
    It unique[It](It first, It last) except +
    It unique[It, Predicate](It first, It last, Predicate same) except +
    It unique[Policy, It](Policy&& policy, It first, It last) except +
    It unique[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate same) except +
    Out unique_copy[It, Out](It first, It last, Out out) except +
    Out unique_copy[It, Out, Predicate](It first, It last, Out out, Predicate same) except +
    Out unique_copy[Policy, It, Out](Policy&& policy, It first, It last, Out out) except +
    Out unique_copy[Policy, It, Out, Predicate](Policy&& policy, It first, It last, Out out, Predicate same) except +
    bint next_permutation[It](It first, It last) except +
    bint next_permutation[It, Compare](It first, It last, Compare less) except +
    bint prev_permutation[It](It first, It last) except +
    bint prev_permutation[It, Compare](It first, It last, Compare less) except +

    # Partitions, sorting and heaps
    bint is_partitioned[It, Predicate](It first, It last, Predicate test) except +
    bint is_partitioned[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    It partition[It, Predicate](It first, It last, Predicate test) except +
    It partition[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    It stable_partition[It, Predicate](It first, It last, Predicate test) except +
    It stable_partition[Policy, It, Predicate](Policy&& policy, It first, It last, Predicate test) except +
    It partition_point[It, Predicate](It first, It last, Predicate test) except +
    pair[Out, Out2] partition_copy[It, Out, Out2, Predicate](
        It first, It last, Out out, Out2 out2, Predicate test) except +
    pair[Out, Out2] partition_copy[Policy, It, Out, Out2, Predicate](
        Policy&& policy, It first, It last, Out out, Out2 out2, Predicate test) except +
    bint is_sorted[It](It first, It last) except +
    bint is_sorted[It, Compare](It first, It last, Compare less) except +
    bint is_sorted[Policy, It](Policy&& policy, It first, It last) except +
    bint is_sorted[Policy, It, Compare](Policy&& policy, It first, It last, Compare less) except +
    bint is_heap[It](It first, It last) except +
    bint is_heap[It, Compare](It first, It last, Compare less) except +
    bint is_heap[Policy, It](Policy&& policy, It first, It last) except +
    bint is_heap[Policy, It, Compare](Policy&& policy, It first, It last, Compare less) except +
    It is_sorted_until[It](It first, It last) except +
    It is_sorted_until[It, Compare](It first, It last, Compare less) except +
    It is_sorted_until[Policy, It](Policy&& policy, It first, It last) except +
    It is_sorted_until[Policy, It, Compare](Policy&& policy, It first, It last, Compare less) except +
    It is_heap_until[It](It first, It last) except +
    It is_heap_until[It, Compare](It first, It last, Compare less) except +
    It is_heap_until[Policy, It](Policy&& policy, It first, It last) except +
    It is_heap_until[Policy, It, Compare](Policy&& policy, It first, It last, Compare less) except +
    void sort[It](It first, It last) except +
    void sort[It, Compare](It first, It last, Compare less) except +
    void sort[Policy, It](Policy&& policy, It first, It last) except +
    void sort[Policy, It, Compare](Policy&& policy, It first, It last, Compare less) except +
    void stable_sort[It](It first, It last) except +
    void stable_sort[It, Compare](It first, It last, Compare less) except +
    void stable_sort[Policy, It](Policy&& policy, It first, It last) except +
    void stable_sort[Policy, It, Compare](Policy&& policy, It first, It last, Compare less) except +
    void make_heap[It](It first, It last) except +
    void make_heap[It, Compare](It first, It last, Compare less) except +
    void push_heap[It](It first, It last) except +
    void push_heap[It, Compare](It first, It last, Compare less) except +
    void pop_heap[It](It first, It last) except +
    void pop_heap[It, Compare](It first, It last, Compare less) except +
    void sort_heap[It](It first, It last) except +
    void sort_heap[It, Compare](It first, It last, Compare less) except +
    void partial_sort[It](It first, It middle, It last) except +
    void partial_sort[It, Compare](It first, It middle, It last, Compare less) except +
    void partial_sort[Policy, It](Policy&& policy, It first, It middle, It last) except +
    void partial_sort[Policy, It, Compare](Policy&& policy, It first, It middle, It last, Compare less) except +
    void inplace_merge[It](It first, It middle, It last) except +
    void inplace_merge[It, Compare](It first, It middle, It last, Compare less) except +
    void inplace_merge[Policy, It](Policy&& policy, It first, It middle, It last) except +
    void inplace_merge[Policy, It, Compare](Policy&& policy, It first, It middle, It last, Compare less) except +
    Out partial_sort_copy[It, Out](It first, It last, Out out, Out out_last) except +
    Out partial_sort_copy[It, Out, Compare](It first, It last, Out out, Out out_last, Compare less) except +
    Out partial_sort_copy[Policy, It, Out](Policy&& policy, It first, It last, Out out, Out out_last) except +
    Out partial_sort_copy[Policy, It, Out, Compare](
        Policy&& policy, It first, It last, Out out, Out out_last, Compare less) except +
    void nth_element[It](It first, It nth, It last) except +
    void nth_element[It, Compare](It first, It nth, It last, Compare less) except +
    void nth_element[Policy, It](Policy&& policy, It first, It nth, It last) except +
    void nth_element[Policy, It, Compare](Policy&& policy, It first, It nth, It last, Compare less) except +

    # Sorted ranges
    It lower_bound[It, T](It first, It last, const T& value) except +
    It lower_bound[It, T, Compare](It first, It last, const T& value, Compare less) except +
    It upper_bound[It, T](It first, It last, const T& value) except +
    It upper_bound[It, T, Compare](It first, It last, const T& value, Compare less) except +
    bint binary_search[It, T](It first, It last, const T& value) except +
    bint binary_search[It, T, Compare](It first, It last, const T& value, Compare less) except +
    pair[It, It] equal_range[It, T](It first, It last, const T& value) except +
    pair[It, It] equal_range[It, T, Compare](It first, It last, const T& value, Compare less) except +
    bint includes[It, It2](It first, It last, It2 first2, It2 last2) except +
    bint includes[It, It2, Compare](It first, It last, It2 first2, It2 last2, Compare less) except +
    bint includes[Policy, It, It2](Policy&& policy, It first, It last, It2 first2, It2 last2) except +
    bint includes[Policy, It, It2, Compare](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Compare less) except +
    Out merge[It, It2, Out](It first, It last, It2 first2, It2 last2, Out out) except +
    Out merge[It, It2, Out, Compare](It first, It last, It2 first2, It2 last2, Out out, Compare less) except +
    Out merge[Policy, It, It2, Out](Policy&& policy, It first, It last, It2 first2, It2 last2, Out out) except +
    Out merge[Policy, It, It2, Out, Compare](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Out out, Compare less) except +
    Out set_difference[It, It2, Out](It first, It last, It2 first2, It2 last2, Out out) except +
    Out set_difference[It, It2, Out, Compare](It first, It last, It2 first2, It2 last2, Out out, Compare less) except +
    Out set_difference[Policy, It, It2, Out](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Out out) except +
    Out set_difference[Policy, It, It2, Out, Compare](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Out out, Compare less) except +
    Out set_intersection[It, It2, Out](It first, It last, It2 first2, It2 last2, Out out) except +
    Out set_intersection[It, It2, Out, Compare](
        It first, It last, It2 first2, It2 last2, Out out, Compare less) except +
    Out set_intersection[Policy, It, It2, Out](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Out out) except +
    Out set_intersection[Policy, It, It2, Out, Compare](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Out out, Compare less) except +
    Out set_symmetric_difference[It, It2, Out](It first, It last, It2 first2, It2 last2, Out out) except +
    Out set_symmetric_difference[It, It2, Out, Compare](
        It first, It last, It2 first2, It2 last2, Out out, Compare less) except +
    Out set_symmetric_difference[Policy, It, It2, Out](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Out out) except +
    Out set_symmetric_difference[Policy, It, It2, Out, Compare](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Out out, Compare less) except +
    Out set_union[It, It2, Out](It first, It last, It2 first2, It2 last2, Out out) except +
    Out set_union[It, It2, Out, Compare](It first, It last, It2 first2, It2 last2, Out out, Compare less) except +
    Out set_union[Policy, It, It2, Out](Policy&& policy, It first, It last, It2 first2, It2 last2, Out out) except +
    Out set_union[Policy, It, It2, Out, Compare](
        Policy&& policy, It first, It last, It2 first2, It2 last2, Out out, Compare less) except +

    # Extremes
    It min_element[It](It first, It last) except +
    It min_element[It, Compare](It first, It last, Compare less) except +
    It min_element[Policy, It](Policy&& policy, It first, It last) except +
    It min_element[Policy, It, Compare](Policy&& policy, It first, It last, Compare less) except +
    It max_element[It](It first, It last) except +
    It max_element[It, Compare](It first, It last, Compare less) except +
    It max_element[Policy, It](Policy&& policy, It first, It last) except +
    It max_element[Policy, It, Compare](Policy&& policy, It first, It last, Compare less) except +
    pair[It, It] minmax_element[It](It first, It last) except +
    pair[It, It] minmax_element[It, Compare](It first, It last, Compare less) except +
    pair[It, It] minmax_element[Policy, It](Policy&& policy, It first, It last) except +
    pair[It, It] minmax_element[Policy, It, Compare](Policy&& policy, It first, It last, Compare less) except +
    T min[T](const T& a, const T& b) except +
    T min[T, Compare](const T& a, const T& b, Compare less) except +
    T max[T](const T& a, const T& b) except +
    T max[T, Compare](const T& a, const T& b, Compare less) except +
    T clamp[T](const T& value, const T& low, const T& high) except +
    T clamp[T, Compare](const T& value, const T& low, const T& high, Compare less) except +
