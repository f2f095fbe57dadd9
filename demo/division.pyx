"""Trial division: the same loop as plain Python, and with C types."""


def untyped(number):
    divisor = 2
    while divisor * divisor <= number:
        if number % divisor == 0:
            return divisor
        divisor += 1
    return number


def typed(unsigned long long number):
    cdef unsigned long long divisor = 2
    while divisor * divisor <= number:
        if number % divisor == 0:
            return divisor
        divisor += 1
    return number
