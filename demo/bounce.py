"""Ordinary Python with type hints: balls that bounce in a box."""


class Ball:
    def __init__(self, height: float, speed: float) -> None:
        self.height = height
        self.speed = speed
        self.bounces = 0

    def fall(self, seconds: float) -> None:
        self.speed -= 9.81 * seconds
        self.height += self.speed * seconds
        if self.height < 0.0:
            self.height = -self.height
            self.speed = -0.98 * self.speed
            self.bounces += 1


def simulate(steps: int) -> int:
    balls = [Ball(1.0 + n / 10, 0.0) for n in range(100)]
    for _ in range(steps):
        for ball in balls:
            ball.fall(0.001)
    return sum(ball.bounces for ball in balls)
