# <iterator>

cdef extern from "<iterator>" namespace "std" nogil:
    cppclass input_iterator_tag:
        pass

    cppclass output_iterator_tag:
        pass

    cppclass forward_iterator_tag:
        pass

    cppclass bidirectional_iterator_tag:
        pass

    cppclass random_access_iterator_tag:
        pass

    cppclass iterator_traits[It]:
        ctypedef ptrdiff_t difference_type

    cppclass back_insert_iterator[Container]:
        back_insert_iterator(const back_insert_iterator&)

    cppclass front_insert_iterator[Container]:
        front_insert_iterator(const front_insert_iterator&)

    cppclass insert_iterator[Container]:
        insert_iterator(const insert_iterator&)

    back_insert_iterator[Container] back_inserter[Container](Container& items)
    front_insert_iterator[Container] front_inserter[Container](Container& items)
    insert_iterator[Container] inserter[Container, It](Container& items, It position)
    ptrdiff_t distance[It](It first, It last)
    void advance[It](It& position, ptrdiff_t steps)
    It next[It](It position)
    It next[It](It position, ptrdiff_t steps)
    It prev[It](It position)
    It prev[It](It position, ptrdiff_t steps)
