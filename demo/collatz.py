"""Divide and conquer on every core: the longest Collatz chain below a limit. Compare with AUTOC_THREADS=1."""

import time

import autoc
from autoc import fork, sync

autoc.install(wait=True)


def chain_length(number: int) -> int:
    length = 1
    while number > 1:
        number = 3 * number + 1 if number % 2 else number // 2
        length += 1
    return length


def longest_chain(low: int, high: int) -> int:
    if high - low == 1:
        return chain_length(low)
    middle = (low + high) // 2
    left = fork(lambda: longest_chain(low, middle))
    right = longest_chain(middle, high)
    sync()
    return max(left.get(), right)


def main() -> None:
    # The second range outgrows 64 bits on the way, and the result is still exact.
    for low, high in ((1, 3_000_000), (2**61, 2**61 + 1000)):
        wall, cpu = time.perf_counter(), time.process_time()
        length = longest_chain(low, high)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"From {low:,} to {high:,}: {length} numbers, in {wall:.2f} s on {cpu / wall:.1f} cores")


if __name__ == "__main__":
    main()
