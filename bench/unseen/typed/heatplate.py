# size: 1100
"""Simulate heat spreading through a plate whose heaters are switched by thermostats."""

from dataclasses import dataclass

Grid = list[list[float]]
WIDTH = 36
HEIGHT = 28
AMBIENT = 18.0


@dataclass
class Heater:
    x: int
    y: int
    target: float
    on: bool = True
    switches: int = 0

    def regulate(self, grid: Grid) -> None:
        reading = grid[self.y][self.x + 2]
        if (self.on and reading > self.target + 0.5) or (not self.on and reading < self.target - 0.5):
            self.on = not self.on
            self.switches += 1
        if self.on:
            grid[self.y][self.x] += 9.0


def diffuse(old: Grid, new: Grid, conductivity: Grid, loss: float) -> float:
    largest = 0.0
    for y in range(1, HEIGHT - 1):
        above, row, below = old[y - 1], old[y], old[y + 1]
        for x in range(1, WIDTH - 1):
            here = row[x]
            flow = above[x] + below[x] + row[x - 1] + row[x + 1] - 4.0 * here
            change = conductivity[y][x] * flow - loss * (here - AMBIENT)
            new[y][x] = here + change
            if abs(change) > largest:
                largest = abs(change)
    return largest


def run(n: int) -> tuple[float, float, int]:
    grid = [[AMBIENT] * WIDTH for _ in range(HEIGHT)]
    spare = [row[:] for row in grid]
    conductivity = [[0.08 if (x // 6 + y // 7) % 3 == 0 else 0.22 for x in range(WIDTH)] for y in range(HEIGHT)]
    heaters = [Heater(8, 6, 24.0), Heater(25, 10, 26.0), Heater(15, 20, 22.0)]
    activity = 0.0
    for _ in range(n):
        for heater in heaters:
            heater.regulate(grid)
        activity += diffuse(grid, spare, conductivity, 0.002)
        grid, spare = spare, grid
    mean = sum(sum(row) for row in grid) / (WIDTH * HEIGHT)
    return round(mean, 6), round(activity, 6), sum(heater.switches for heater in heaters)
