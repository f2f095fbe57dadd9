"""What the .pyx modules of the demo do, as one would write it in Python."""


def count_primes(limit):
    crossed = bytearray(limit)
    count = 0
    for n in range(2, limit):
        if not crossed[n]:
            count += 1
            for multiple in range(n * n, limit, n):
                crossed[multiple] = True
    return count


def smallest_factor(number):
    divisor = 2
    while divisor * divisor <= number:
        if number % divisor == 0:
            return divisor
        divisor += 1
    return number


class Running:
    def __init__(self):
        self.count, self.mean, self.squares = 0, 0.0, 0.0

    def add(self, value):
        step = value - self.mean
        self.count += 1
        self.mean += step / self.count
        self.squares += step * (value - self.mean)


def variance_of_digits(count):
    digits = Running()
    for n in range(count):
        digits.add(n * n % 10)
    return digits.squares / digits.count


def sum_of_numbers(text):
    return sum(map(int, text.split()))


def crc32(data):
    table = list(range(256))
    for _ in range(8):
        table = [entry >> 1 ^ 0xEDB88320 * (entry & 1) for entry in table]
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[(crc ^ byte) & 0xFF] ^ crc >> 8
    return crc ^ 0xFFFFFFFF
