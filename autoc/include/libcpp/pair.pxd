# std::pair, which is in <utility>.

from libcpp.utility cimport pair
