# size: 1200
"""Work out recurring payment dates from composable calendar rules and accrue interest between them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
HOLIDAYS = frozenset({(1, 1), (5, 1), (7, 14), (12, 25), (12, 26)})


class Day(NamedTuple):
    year: int
    month: int
    day: int
    weekday: int


Rule = Callable[[Day], bool]


def month_length(year: int, month: int) -> int:
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    return 29 if month == 2 and leap else MONTH_LENGTHS[month - 1]


def days_of(year: int) -> Iterator[Day]:
    past = year - 1
    weekday = (past * 365 + past // 4 - past // 100 + past // 400) % 7
    for month in range(1, 13):
        for day in range(1, month_length(year, month) + 1):
            yield Day(year, month, day, weekday)
            weekday = (weekday + 1) % 7


def on_weekday(weekday: int) -> Rule:
    return lambda d: d.weekday == weekday


def in_week(week: int) -> Rule:
    return lambda d: (d.day - 1) // 7 == week


def before_month_end(days: int) -> Rule:
    return lambda d: d.day == month_length(d.year, d.month) - days


def all_of(*rules: Rule) -> Rule:
    def check(d: Day) -> bool:
        for rule in rules:
            if not rule(d):
                return False
        return True

    return check


def payments(year: int, rule: Rule) -> Iterator[tuple[Day, int]]:
    due = False
    elapsed = 0
    for day in days_of(year):
        elapsed += 1
        due = due or rule(day)
        if due and day.weekday < 5 and (day.month, day.day) not in HOLIDAYS:
            yield day, elapsed
            due, elapsed = False, 0


def run(n: int) -> tuple[int, int]:
    interest = dates = 0
    for loan in range(n):
        rules = [on_weekday(loan % 7), all_of(on_weekday(loan % 5), in_week(loan % 4)), before_month_end(loan % 6)]
        balance = 2_500_000 + loan * 1_000
        for day, elapsed in payments(1990 + loan % 60, rules[loan % 3]):
            charge = balance * 475 * elapsed // 3_650_000
            balance += charge - 30_000
            interest += charge
            dates += day.month * 31 + day.day
    return interest, dates
