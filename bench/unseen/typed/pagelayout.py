# size: 920
"""Measure and arrange a tree of user-interface widgets at many window widths, then hit-test it."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod


class Widget(ABC):
    def __init__(self, grow: float) -> None:
        self.grow = grow
        self.x = self.y = self.width = self.height = 0.0

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @abstractmethod
    def measure(self) -> float: ...

    def place(self, x: float, y: float, width: float) -> None:
        self.x, self.y, self.width = x, y, width
        self.height = self.measure()

    def hit(self, x: float, y: float) -> Widget | None:
        return self if self.x <= x < self.x + self.width and self.y <= y < self.bottom else None


class Label(Widget):
    def __init__(self, grow: float, words: list[float]) -> None:
        super().__init__(grow)
        self.words = words

    def measure(self) -> float:
        lines, used = 1, 0.0
        for word in self.words:
            if used and used + word > self.width:
                lines += 1
                used = 0.0
            used += word + 4.0
        return lines * 14.0


class Picture(Widget):
    def measure(self) -> float:
        return min(self.width * 0.75, 240.0)


class Panel(Widget):
    def __init__(self, grow: float, children: list[Widget], horizontal: bool) -> None:
        super().__init__(grow)
        self.children = children
        self.horizontal = horizontal

    def measure(self) -> float:
        x, y = self.x, self.y
        if self.horizontal:
            unit = self.width / sum(child.grow for child in self.children)
            for child in self.children:
                child.place(x, y, unit * child.grow)
                x += child.width
            return max(child.height for child in self.children)
        for child in self.children:
            child.place(x, y, self.width)
            y = child.bottom + 6.0
        return y - self.y

    def hit(self, x: float, y: float) -> Widget | None:
        if super().hit(x, y) is None:
            return None
        for child in self.children:
            if (found := child.hit(x, y)) is not None:
                return found
        return self


def build(rng: random.Random, depth: int) -> Widget:
    grow = rng.uniform(1.0, 3.0)
    if depth:
        return Panel(grow, [build(rng, depth - 1) for _ in range(rng.randint(2, 5))], depth % 2 == 1)
    if rng.random() < 0.3:
        return Picture(grow)
    return Label(grow, [rng.uniform(12.0, 60.0) for _ in range(rng.randint(2, 14))])


def run(n: int) -> tuple[float, int]:
    page = build(random.Random(3), 4)
    height = 0.0
    labels = 0
    for step in range(n):
        page.place(0.0, 0.0, 640.0 + step * 37 % 1280)
        height += page.height
        for probe in range(1, 12):
            if isinstance(page.hit(page.width * probe / 12, page.height * (probe * 5 % 12) / 12), Label):
                labels += 1
    return round(height, 4), labels
