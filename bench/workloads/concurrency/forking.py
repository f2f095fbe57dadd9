"""Divide and conquer with fork and sync. Each `run_*` returns the seconds that it took, having checked its result."""
# ruff: noqa: B023
import random
import time
from array import array

from autoc import fork, sync


def fib(n: int) -> int:
    if n < 2:
        return n
    a = fork(lambda: fib(n - 1))
    b = fib(n - 2)
    sync()
    return a.get() + b


def queens(n: int, row: int, columns: int, left: int, right: int) -> int:
    if row == n:
        return 1
    tasks = []
    for column in range(n):
        bit = 1 << column
        if not (columns | left | right) & bit:
            tasks.append(fork(lambda: queens(n, row + 1, columns | bit, (left | bit) << 1, (right | bit) >> 1)))
    sync()
    return sum(task.get() for task in tasks)


def first_not_below(items: "array[int]", low: int, high: int, value: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if items[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


def merge(source: "array[int]", i: int, i_end: int, j: int, j_end: int, target: "array[int]", at: int) -> None:
    if i_end - i > 8192:
        i_middle = (i + i_end) // 2
        j_middle = first_not_below(source, j, j_end, source[i_middle])
        fork(lambda: merge(source, i, i_middle, j, j_middle, target, at))
        merge(source, i_middle, i_end, j_middle, j_end, target, at + i_middle - i + j_middle - j)
        return
    for k in range(at, at + i_end - i + j_end - j):
        if j == j_end or (i < i_end and source[i] <= source[j]):
            target[k] = source[i]
            i += 1
        else:
            target[k] = source[j]
            j += 1


def merge_sort(items: "array[int]", copy: "array[int]", low: int, high: int) -> None:
    """Both start with the same items."""
    if high - low < 2:
        return
    middle = (low + high) // 2
    fork(lambda: merge_sort(copy, items, low, middle))
    merge_sort(copy, items, middle, high)
    sync()
    merge(copy, low, middle, middle, high, items, low)


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def run_fib():
    seconds, result = timed(fib, 40)
    assert result == 102334155
    return seconds


def run_queens():
    seconds, result = timed(queens, 14, 0, 0, 0, 0)
    assert result == 365596
    return seconds


def run_merge_sort():
    items = array("q", random.Random(1).randbytes(8 * 3_000_000))
    checksum = sum(items)
    seconds, _ = timed(merge_sort, items, array("q", items), 0, len(items))
    assert sum(items) == checksum and all(map(int.__le__, items, items[1:]))
    return seconds
