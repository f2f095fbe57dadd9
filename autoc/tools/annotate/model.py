"""What is known about each line of a source. The analysis fills it in; the page and the text show it."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

SHADES = (0, 2, 6, 12, 24)  # the highest score of each shade but the darkest
NOTABLE_SHARE = 0.02  # of the run's time


class Variable(NamedTuple):
    name: str
    type: str  # "object" if nothing is known
    origin: str  # "declared", "inferred", "guessed", "observed", or "" if nothing is known
    is_object: bool  # it is not kept as a C value

    def __str__(self) -> str:
        return f"{self.name}: {self.type}" + f" ({self.origin})" * (self.origin not in ("", "declared"))


@dataclass
class Line:
    number: int
    text: str
    score: int = 0
    in_loop: bool = False
    advice: list[str] = field(default_factory=list)  # sentences, with `code` in backquotes
    variables: list[Variable] = field(default_factory=list)  # those that it names
    locals: list[Variable] = field(default_factory=list)  # all of a function's, on its first line
    bytecode: bool = False  # the interpreter runs it
    reason: str = ""  # on the first line of a function that stays bytecode
    c: dict[str, list[str]] = field(default_factory=dict)  # by C function
    share: float = 0  # of the run's time

    @property
    def shade(self) -> int:
        return bisect_left(SHADES, self.score)


@dataclass
class Annotation:
    title: str
    cython: bool
    lines: list[Line]
    seconds: float | None = None  # of CPU time, if a script was run
    samples: int = 0

    def headlines(self) -> dict[int, list[str]]:
        """By line, the advice that is worth showing unasked. In one function, nothing is said twice."""
        found: dict[int, list[str]] = {}
        said: set[str] = set()
        for line in self.lines:
            said = set() if line.locals else said
            if line.share >= NOTABLE_SHARE if self.seconds is not None else line.in_loop or line.shade > 2:
                found[line.number] = [sentence for sentence in line.advice if sentence not in said]
                said.update(line.advice)
        return found

    def time_of(self, line: Line) -> str:
        return f"{line.share * self.seconds * 1000:.0f} ms {line.share:4.0%}" if self.seconds and line.share else ""

    def summary(self) -> str:
        scored = [line for line in self.lines if line.score]
        text = (f"Lines that work with Python objects: {len(scored)}, of which "
                f"{sum(line.in_loop for line in scored)} in loops.")
        if self.seconds is not None:
            text += (f" The run took {self.seconds:.2f} s of CPU time ({self.samples} samples), "
                     f"{sum(line.share for line in self.lines):.0%} of it on these lines.")
        return text
