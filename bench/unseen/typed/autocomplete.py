# size: 9000
"""Suggest completions from a prefix tree that learns from what users pick."""

from __future__ import annotations

import random
from collections.abc import Iterator

SYLLABLES = ["ka", "ri", "mon", "te", "sol", "va", "ne", "dor", "pi", "lu", "ber", "sa"]


class Node:
    __slots__ = ("children", "weight")

    def __init__(self) -> None:
        self.children: dict[str, Node] = {}
        self.weight = 0

    def walk(self, prefix: str) -> Iterator[tuple[str, int]]:
        if self.weight:
            yield prefix, self.weight
        for letter, child in self.children.items():
            yield from child.walk(prefix + letter)


class Completer:
    def __init__(self) -> None:
        self.root = Node()

    def learn(self, word: str, weight: int = 1) -> None:
        node = self.root
        for letter in word:
            if letter not in node.children:
                node.children[letter] = Node()
            node = node.children[letter]
        node.weight += weight

    def suggest(self, prefix: str, limit: int = 3) -> list[str]:
        node = self.root
        for letter in prefix:
            child = node.children.get(letter)
            if child is None:
                return []
            node = child
        ranked = sorted(node.walk(prefix), key=lambda entry: (-entry[1], entry[0]))
        return [word for word, _ in ranked[:limit]]


def run(n: int) -> tuple[int, int]:
    rng = random.Random(8)
    words = ["".join(rng.choices(SYLLABLES, k=2 + i % 3)) for i in range(min(600, 10 + n))]
    completer = Completer()
    for word in words:
        completer.learn(word)
    keystrokes = hits = 0
    for _ in range(n):
        wanted = words[int(rng.random() ** 2 * len(words))]
        for typed in range(3, len(wanted) + 1):
            keystrokes += 1
            if wanted in completer.suggest(wanted[:typed]):
                hits += 1
                break
        completer.learn(wanted, weight=2)
    return keystrokes, hits
