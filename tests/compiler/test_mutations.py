"""However odd a .pyx is, we translate it or say where it is wrong. `AUTOC_MUTANTS` asks for a longer search."""

import os
import random

import pytest
from mutations import mutant, programs

from autoc.compiler.diagnostics import SourceErrors
from autoc.compiler.driver import build_ir
from autoc.compiler.emit.modules import cython_units
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.ir.verifier import verify

COUNT = int(os.environ.get("AUTOC_MUTANTS", "1500"))


def is_accepted(source, files):
    found = {name: SourceFile(name, text.encode()) for name, text in files.items()}
    main = SourceFile("m.pyx", source.encode())
    try:
        module, _ = build_ir(Request("m", main, True, False, {}, lambda name, beside: found.get(name),
                                     is_cpp=lambda: "language = c++" in source))
    except SourceErrors as errors:
        texts = {"m.pyx": source, **files}
        assert errors.diagnostics
        assert all(1 <= fault.line <= texts[fault.path].count("\n") + 1 for fault in errors.diagnostics)
        return False
    for function in module.functions:
        verify(function)
    assert cython_units(module)
    return True


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_mutants():
    originals, accepted = programs(), 0
    for seed in range(COUNT):
        rng = random.Random(seed)
        original, files = rng.choice(originals)
        source = mutant(original, rng)
        try:
            accepted += is_accepted(source, files)
        except Exception as error:
            error.add_note(source)
            raise
    assert COUNT // 10 < accepted < COUNT * 9 // 10  # or the mutants would exercise only one half of the compiler
