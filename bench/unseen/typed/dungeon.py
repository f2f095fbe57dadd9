# size: 46
"""Generate cave levels by smoothing noise, then label their rooms and trace their walls."""

WALL = 1
FLOOR = 0


class Noise:
    def __init__(self, seed: int) -> None:
        self.state = seed

    def percent(self) -> int:
        self.state = self.state * 48271 % 2147483647
        return self.state % 100


class Level:
    def __init__(self, width: int, height: int, noise: Noise) -> None:
        self.width = width
        self.height = height
        self.cells = [WALL if noise.percent() < 46 else FLOOR for _ in range(width * height)]

    def is_wall(self, x: int, y: int) -> bool:
        if 0 <= x < self.width and 0 <= y < self.height:
            return self.cells[y * self.width + x] == WALL
        return True

    def smooth(self) -> None:
        cells = []
        for y in range(self.height):
            for x in range(self.width):
                walls = 0
                for dy in (-1, 0, 1):
                    for dx in (-1, 0, 1):
                        if self.is_wall(x + dx, y + dy):
                            walls += 1
                cells.append(WALL if walls >= 5 else FLOOR)
        self.cells = cells

    def rooms(self) -> list[tuple[int, int]]:
        seen: set[tuple[int, int]] = set()
        found = []
        for index, cell in enumerate(self.cells):
            y, x = divmod(index, self.width)
            if cell == WALL or (x, y) in seen:
                continue
            seen.add((x, y))
            stack = [(x, y)]
            area = perimeter = 0
            while stack:
                x, y = stack.pop()
                area += 1
                for spot in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                    if self.is_wall(*spot):
                        perimeter += 1
                    elif spot not in seen:
                        seen.add(spot)
                        stack.append(spot)
            found.append((area, perimeter))
        return found


def run(n: int) -> tuple[int, int, int]:
    noise = Noise(90210)
    count = largest = walls = 0
    for _ in range(n):
        level = Level(32, 24, noise)
        for _ in range(3):
            level.smooth()
        rooms = level.rooms()
        count += len(rooms)
        largest += max((area for area, _ in rooms), default=0)
        walls += sum(perimeter for _, perimeter in rooms)
    return count, largest, walls
