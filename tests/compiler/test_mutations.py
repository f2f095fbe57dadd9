"""However odd a .pyx is, we translate it or say where it is wrong. `scripts/fuzz.py mutants` searches for longer."""

import random

import pytest
from mutations import mutant, programs, translated

COUNT = 1500


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_mutants():
    originals, accepted = programs(), 0
    for seed in range(COUNT):
        texts = mutant(originals, random.Random(seed))
        try:
            accepted += bool(translated(texts))
        except Exception as error:
            error.add_note("\n".join(texts.values()))
            raise
    assert COUNT // 10 < accepted < COUNT * 9 // 10  # or the mutants would exercise only one half of the compiler
