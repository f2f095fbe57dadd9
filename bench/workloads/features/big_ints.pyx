# size: 200000
"""Arithmetic on ints that do not fit a machine word."""

def run(int n):
    modulus = 2 ** 127 - 1
    a, b, bits = 1, 2 ** 70, 0
    for i in range(n):
        a, b = b, (a * 31 + b * b + i) % modulus
        bits += (b >> 100) & 7
        if b > a:
            bits += 1
    return (a ^ b) % 1000003 + bits
