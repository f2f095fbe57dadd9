# size: 6000
"""Products outgrow 64 bits, which only the values tell."""


def power(base: int, exponent: int, modulus: int) -> int:
    result = 1
    while exponent:
        if exponent & 1:
            result = result * base % modulus
        base = base * base % modulus
        exponent >>= 1
    return result


def run(n: int) -> int:
    modulus = 2**61 - 1
    return sum(power(k + 2, modulus - 2, modulus) % 1000 for k in range(n))
