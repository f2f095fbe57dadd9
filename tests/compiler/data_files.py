"""Tests as data. A .test file is a list of cases; a case is `[case name]`, source, and further `[section]`s."""

import re
from pathlib import Path

import pytest

from autoc.compiler.driver import build_ir
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.ir.verifier import verify

HERE = Path(__file__).parent


def cases(folder):
    """A pytest parameter for each case: a dict from section to text. The source is under "source"."""
    found = []
    for path in sorted((HERE / folder).glob("*.test")):
        parts = re.split(r"^\[case (.+)\]\n", path.read_text(encoding="utf-8"), flags=re.M)
        for name, body in zip(parts[1::2], parts[2::2]):
            source, *rest = re.split(r"^\[(out|ir|file \S+)\]\n", body, flags=re.M)
            sections = {"source": source, **dict(zip(rest[::2], rest[1::2]))}
            found.append(pytest.param(sections, id=f"{path.stem}: {name}"))
    return found


def files_of(case):
    return {section.removeprefix("file "): text for section, text in case.items() if section.startswith("file ")}


def verified_ir(source, cython, files=None):
    def find(relative, beside):
        return SourceFile(relative, files[relative].encode()) if relative in (files or {}) else None

    main = SourceFile("m.pyx" if cython else "m.py", source.encode())
    is_cpp = source.startswith("# distutils: language = c++")
    module, bytecode = build_ir(Request("m", main, cython, False, {}, find, is_cpp=lambda: is_cpp))
    for function in module.functions:
        verify(function)
    return module.functions, bytecode
