# size: 100000
"""f-strings of C numbers and objects, %, str.format and str()."""

def run(int n):
    cdef int i
    cdef long total = 0
    cdef double x
    name = "item"
    for i in range(n):
        x = i / 8.0
        total += len(f"{name}-{i}") + len(f"{i:05d}|{i:x}|{name!r}") + len(f"{x:.2f}")
        total += len("%s=%d" % (name, i)) + len("{}:{}".format(name, i)) + len(str(i))
    return total
