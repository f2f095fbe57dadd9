"""An extension type: a running mean and variance, by Welford's method."""


cdef class Running:
    cdef readonly long count
    cdef readonly double mean
    cdef double squares

    cpdef void add(self, double value):
        cdef double step = value - self.mean
        self.count += 1
        self.mean += step / self.count
        self.squares += step * (value - self.mean)

    @property
    def variance(self):
        return self.squares / self.count


def variance_of_digits(long count):
    cdef Running digits = Running()
    cdef long n
    for n in range(count):
        digits.add(n * n % 10)
    return digits.variance
