"""A module built with clang. `CC=clang CXX=clang++ scripts/test` runs everything with it."""

import shutil

import pytest


@pytest.mark.skipif(not shutil.which("clang"), reason="needs clang")
def test_a_module_builds_and_runs(compiled, monkeypatch, tmp_path):
    monkeypatch.setenv("CC", "clang")
    monkeypatch.setenv("AUTOC_CACHE_DIR", str(tmp_path / "cache"))  # the compiler's name is in no key
    module = compiled('''
        cdef extern from *:
            int __clang_major__
        version = __clang_major__
        def total(int n):
            return sum([i for i in range(n)])
    ''')
    assert module.version > 0 and module.total(5) == 10
