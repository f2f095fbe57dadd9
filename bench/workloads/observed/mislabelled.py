# size: 12000
"""The annotations say float, as a type checker allows, and the values are ints."""


def cross(ax: float, ay: float, bx: float, by: float) -> float:
    return ax * by - ay * bx


def double_area(xs: list[float], ys: list[float]) -> float:
    area: float = 0
    for i in range(len(xs)):
        area += cross(xs[i - 1], ys[i - 1], xs[i], ys[i])
    return area


def run(n: int) -> float:
    xs, ys = [i * i % 1009 for i in range(100)], [i * 7 % 503 for i in range(100)]
    total: float = 0
    for k in range(n):
        xs[k % 100] += 1
        total += double_area(xs, ys)
    return total
