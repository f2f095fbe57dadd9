# size: 240
"""Assign exams to time slots by backtracking, so that no student has a clash."""

import random


class OutOfBudget(Exception):
    pass


class Planner:
    def __init__(self, clashes: list[set[int]], slots: int, budget: int) -> None:
        self.clashes = clashes
        self.slots = slots
        self.budget = budget
        self.assigned: dict[int, int] = {}

    def options(self, exam: int) -> list[int]:
        taken = {self.assigned[other] for other in self.clashes[exam] if other in self.assigned}
        return [slot for slot in range(self.slots) if slot not in taken]

    def solve(self) -> bool:
        self.budget -= 1
        if self.budget < 0:
            raise OutOfBudget
        hardest = -1
        choices: list[int] = []
        for exam in range(len(self.clashes)):
            if exam in self.assigned:
                continue
            free = self.options(exam)
            if not free:
                return False
            if hardest < 0 or len(free) < len(choices):
                hardest, choices = exam, free
        if hardest < 0:
            return True
        for slot in choices:
            self.assigned[hardest] = slot
            if self.solve():
                return True
            del self.assigned[hardest]
        return False


def make_clashes(rng: random.Random, exams: int, students: int) -> list[set[int]]:
    clashes: list[set[int]] = [set() for _ in range(exams)]
    for _ in range(students):
        chosen = {int(rng.random() * exams) for _ in range(3)}
        for exam in chosen:
            clashes[exam] |= chosen - {exam}
    return clashes


def run(n: int) -> tuple[int, int, int]:
    rng = random.Random(31)
    solved = abandoned = total = 0
    for _ in range(n):
        planner = Planner(make_clashes(rng, 26, 44), 5, 80)
        try:
            if planner.solve():
                solved += 1
                total += sum(exam * slot for exam, slot in planner.assigned.items())
        except OutOfBudget:
            abandoned += 1
    return solved, abandoned, total
