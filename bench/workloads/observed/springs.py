# size: 300
"""Objects that another module makes."""
import pickle
from types import SimpleNamespace


class Mass:
    def __init__(self, position, speed):
        self.position, self.speed = position, speed

    def move(self, force, dt):
        self.speed += force * dt
        self.position += self.speed * dt


def step(masses, settings):
    stiffness, dt = settings.stiffness, settings.dt
    for i in range(1, len(masses) - 1):
        mass = masses[i]
        stretch = masses[i - 1].position - mass.position + masses[i + 1].position - mass.position
        mass.move(stiffness * stretch, dt)


def run(n):
    rows = pickle.loads(pickle.dumps([(i % 7 / 3, 0.0) for i in range(1500)]))
    masses = [Mass(*row) for row in rows]
    for _ in range(n):
        step(masses, SimpleNamespace(stiffness=2.5, dt=0.01))
    return sum(mass.position for mass in masses)
