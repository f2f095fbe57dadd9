# size: 200000
"""Raising and catching: through a def, through a cdef function, from a builtin, and past a finally."""

class Refused(Exception):
    pass

def check(value):
    if value % 2:
        raise Refused(value)
    return value

cdef int c_check(int value) except -1:
    if value % 3 == 0:
        raise ValueError("a multiple of three")
    return value

def run(int n):
    cdef int i
    cdef long total = 0
    table = {1: 2}
    for i in range(n):
        try:
            total += check(i)
        except Refused as error:
            total += len(error.args)
        try:
            total += c_check(i)
        except ValueError:
            total -= 1
        finally:
            total += 1
        try:
            total += table[i & 1]
        except KeyError:
            total += 3
    return total
