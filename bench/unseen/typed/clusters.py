# size: 32
"""Group customers into segments with k-means on standardised features."""

import math
import random

Vector = tuple[float, ...]


def squared_distance(a: Vector, b: Vector) -> float:
    return sum((x - y) ** 2 for x, y in zip(a, b))


def centroid(points: list[Vector]) -> Vector:
    return tuple(sum(column) / len(points) for column in zip(*points))


def standardise(points: list[Vector]) -> list[Vector]:
    mean = centroid(points)
    spread = [math.sqrt(sum((p[i] - m) ** 2 for p in points) / len(points)) for i, m in enumerate(mean)]
    return [tuple((x - m) / s for x, m, s in zip(p, mean, spread)) for p in points]


def nearest(point: Vector, centres: list[Vector]) -> int:
    return min(range(len(centres)), key=lambda i: squared_distance(point, centres[i]))


def segment(points: list[Vector], k: int, rounds: int = 8) -> tuple[list[Vector], list[int]]:
    centres = points[:k]
    labels: list[int] = []
    for _ in range(rounds):
        updated = [nearest(point, centres) for point in points]
        if updated == labels:
            break
        labels = updated
        groups: list[list[Vector]] = [[] for _ in centres]
        for point, label in zip(points, labels):
            groups[label].append(point)
        centres = [centroid(group) if group else old for group, old in zip(groups, centres)]
    return centres, labels


def run(n: int) -> tuple[float, int]:
    rng = random.Random(2024)
    inertia = 0.0
    check = 0
    for _ in range(n):
        profiles = [[rng.uniform(0.0, 50.0) for _ in range(4)] for _ in range(6)]
        points = standardise([tuple(x + 25.0 * rng.random() for x in profiles[i % 6]) for i in range(150)])
        centres, labels = segment(points, 5)
        inertia += sum(squared_distance(p, centres[label]) for p, label in zip(points, labels))
        check += sum(labels)
    return round(inertia, 6), check
