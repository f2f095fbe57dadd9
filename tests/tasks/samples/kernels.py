"""Every fork here is parallel. Each case gives what it gives as bytecode, as .py and as .pyx."""
# ruff: noqa: B023

import math
import traceback
from array import array

from autoc import fork, future, sync

CUTOFF = 8


def fib(n: int) -> int:
    if n < 2:
        return n
    a = fork(lambda: fib(n - 1))
    b = fib(n - 2)
    sync()
    return a.get() + b


def product(low: int, high: int) -> int:
    if high - low <= CUTOFF:
        result = 1
        for factor in range(low, high):
            result *= factor
        return result
    middle = (low + high) // 2
    left = fork(lambda: product(low, middle))
    right = fork(lambda: product(high=high, low=middle))
    return left.get() * right.get()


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


def sort(items, spare, low: int, high: int) -> None:
    if high - low < 2:
        return
    middle = (low + high) // 2
    fork(lambda: sort(items, spare, low, middle))
    sort(items, spare, middle, high)
    sync()
    i, j = low, middle
    for k in range(low, high):
        if j == high or (i < middle and items[i] <= items[j]):
            spare[k] = items[i]
            i += 1
        else:
            spare[k] = items[j]
            j += 1
    items[low:high] = spare[low:high]


def total(items):
    if len(items) <= CUTOFF:
        result = 0
        for item in items:
            result += item
        return result
    half = len(items) // 2
    left = fork(lambda: total(items[:half]))
    return total(items[half:]) + left.get()


def count_up(counts, low: int, high: int, step: int) -> int:
    """Doing any store twice, or not at all, would show."""
    if high - low > 2:
        middle = (low + high) // 2
        left = fork(lambda: count_up(counts, low, middle, step))
        return count_up(counts, middle, high, step) + left.get()
    value = 0
    for index in range(low, high):
        counts[index] += 1
        while value < index * step:
            value += step
            if value % 2:
                continue
            counts[index] += 2
        counts[index] += 4
    return value


def divide(results, low: int, high: int) -> None:
    if high - low == 1:
        if low == 21:
            raise KeyError(f"number {low} of {len(results)}")
        assert low != 27, low
        results[low] = 1000 // (low - 13)
        return
    middle = (low + high) // 2
    fork(lambda: divide(results, low, middle))
    fork(lambda: divide(results, middle, high))


def area(count: int) -> float:
    parts = [fork(lambda: math.sin(math.pi * index / count) * 10.0 ** (index % 7)) for index in range(count)]
    return sum(part.get() for part in parts) + max(abs(part.get()) for part in parts) + min(count, 3, 5)


def grid_sum(grid, row: int):
    if row == grid.shape[0]:
        return 0
    rest = fork(lambda: grid_sum(grid, row + 1))
    return sum(grid[row, column] for column in range(grid.shape[1]) if column != 1) + rest.get()


def residues(limit: int) -> int:
    marks = [False] * limit
    for number in range(limit, 0, -1):
        marks[number * number % limit] = True
    return sum(marks)


def wide(count: int, start: int) -> int:
    found = 0
    for number in range(count):
        task = fork(lambda number=number: start + number)
        if number % 1000 == 0:
            found += task.get()
    return found


def endless(n: int) -> int:
    task = fork(lambda: endless(n + 1))
    return task.get() + 1


def outcome(call):
    try:
        result = call()
    except Exception as error:
        return type(error).__name__, str(error), traceback.extract_tb(error.__traceback__)[-1].lineno
    return type(result).__name__, result


def case_recursion():
    return fib(20), queens(7, 0, 0, 0, 0), wide(5000, 1)


def case_ints_are_exact():
    return product(1, 300) == math.factorial(299), product(2**62, 2**62 + 40), wide(3000, 2**63 - 1500)


def case_a_kernel_that_keeps_missing():
    return {product(1, 30) for _ in range(100)}


def case_buffers_of_each_format():
    results = []
    for code in "bBhHiIlLqQfd":
        items = array(code, [number * 37 % 101 for number in range(200)])
        sort(items, array(code, items), 0, len(items))
        results.append((items.tolist() == sorted(items), outcome(lambda: total(memoryview(items)))))
    text = bytearray(b"structured concurrency")
    sort(text, bytearray(len(text)), 0, len(text))
    huge = array("Q", [2**64 - number for number in range(1, 40)])
    return results, text, total(bytes(text)), total(memoryview(text)[::-2]), total(huge), outcome(lambda: total(b""))


def case_arguments_that_are_no_buffers():
    items = [3, 1, 2]
    sort(items, [0] * 3, 0, 3)
    return items, total(tuple(range(50)))


def case_each_store_happens_once():
    counts = array("q", [0] * 40)
    return count_up(counts, 0, 40, 2**59 + 1), counts.tolist()


def case_exceptions():
    found = []
    for low, high, size in ((0, 32, 32), (14, 32, 32), (22, 32, 32), (0, 8, 5)):
        results = array("h", [0] * size)
        found.append((outcome(lambda: divide(results, low, high)), results.tolist()))
    return found, outcome(lambda: divide(array("b", [0] * 9), 7, 9))[0], outcome(lambda: divide(bytes(1), 0, 1))[0]


def case_floats():
    return area(1000), outcome(lambda: area(0))[0], total(array("d", [0.1] * 99))


def case_two_axes():
    return grid_sum(memoryview(array("i", range(12))).cast("B").cast("i", (3, 4)), 0)


def case_runaway_recursion():
    return outcome(lambda: endless(0))[0]


def case_a_function_with_objects_forks_kernels():
    limits = {"small": 100, "large": 3000}
    tasks = {name: fork(lambda: residues(limits[name])) for name in limits}
    many = [fork(lambda: product(1, size)) for size in range(300)]
    base = 20
    both = fork(lambda: fib(base) + fib(base - 1))
    later = future(lambda: fib(15))
    return {name: task.get() for name, task in tasks.items()}, many[-1].get() % 1009, both.get(), later.get()


def case_nested_functions():
    base, digits = 3, array("q", range(64))

    def weigh(index: int) -> int:
        if digits[index] < 0:
            raise ValueError(f"{index} in base {base}")
        return digits[index] * base**index

    def value(low: int, high: int) -> int:
        if high - low == 1:
            return weigh(low)
        left = fork(lambda: value(low, (low + high) // 2))
        return value((low + high) // 2, high) + left.get()

    results = [value(0, 30), value(0, 64), fork(lambda: weigh(2)).get(), fork(lambda: weigh(2) + value(0, 3)).get()]
    digits[5] = -1
    return results, outcome(lambda: value(0, 30))


def case_globals_are_looked_up():
    global CUTOFF
    results = []
    for CUTOFF in (1, 2.5, 8):  # noqa: B007
        results.append(product(1, 15))
    original = globals()["residues"]
    globals()["residues"] = lambda limit: "patched"
    try:
        results.append(fork(lambda: residues(10)).get())
    finally:
        globals()["residues"] = original
    return results


def meet(flags, own: int) -> int:
    flags[own] = 1
    while not flags[1 - own]:
        pass
    return own


def meet_within(flags) -> int:
    other = fork(lambda: meet(flags, 0))
    return meet(flags, 1) + other.get()


def meet_from_python():
    flags = array("b", [0, 0])
    return [task.get() for task in [fork(lambda: meet(flags, own)) for own in range(2)]]


def spin(flags, depth: int) -> None:
    if depth:
        fork(lambda: spin(flags, depth - 1))
        spin(flags, depth - 1)
    flags[0] = 1
    while True:
        pass


def spin_within(flags):
    spin(flags, 3)


def spin_from_python(flags):
    for _ in "12345678":
        fork(lambda: spin(flags, 1))


def wait_for(flags) -> int:
    return fork(lambda: meet(flags, 0)).get()


def around(action):
    tasks = [fork(lambda: fib(30)) for _ in range(4)]
    return action(), [task.get() for task in tasks]
