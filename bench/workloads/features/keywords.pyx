# size: 300000
"""Calls of def functions with keywords, defaults, * and **."""

def blend(a, b, weight=2, *, offset=0):
    return a * weight + b + offset

def gather(*args, **options):
    return len(args) + len(options)

def run(int n):
    total = 0
    extra = {"weight": 3, "offset": 1}
    for i in range(n):
        total += blend(i, b=2) + blend(b=i, a=1, offset=5) + blend(1, i, **extra) + gather(i, 2, key=i, other=1)
    return total
