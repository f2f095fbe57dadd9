# size: 100
"""Trial division of numbers under 10,000."""

cdef bint is_prime(int number):
    cdef int divisor = 2
    while divisor * divisor <= number:
        if number % divisor == 0:
            return False
        divisor += 1
    return True

def run(int n):
    cdef int turn, number
    cdef long found = 0
    for turn in range(n):
        for number in range(2 + turn % 2, 10000):
            found += is_prime(number)
    return found
