"""`pytest --autoc`, through its entry point."""

import re

import pytest

PROJECT = {
    "pytest.ini": "[pytest]\npythonpath = .\nfilterwarnings = error",
    "conftest.py": "import kernel",
    "kernel.pyx": '''
        """
        >>> double(1)
        2
        """
        def double(int x):
            """
            >>> double(2)
            5
            """
            return x * 2
        def test_not_in_a_test_file(): assert False
        ''',
    "typed.py": "def triple(x: int): return x * 3",
    "tests/test_c.pyx": """
        import pytest
        @pytest.mark.parametrize("n", [1, 2])
        def test_size(int n, tmp_path):
            assert sizeof(char) == n and tmp_path.exists()
        class TestGroup:
            def test_method(self): pass
        """,
    "tests/test_python.py": """
        import autoc, typed
        def test_native() -> None:
            assert autoc.is_native(typed.triple)
        def test_rewritten() -> None:
            assert typed.triple(1) == 4
        """,
}


def outcomes(text):
    return {name: outcome for outcome, name in re.findall(r"^(PASSED|FAILED|ERROR) (\S+)", text, re.M)}


@pytest.mark.parametrize("options", [[], ["--import-mode=importlib", "-n1"]])
def test_it_builds_and_collects(folder, options):
    folder.write(PROJECT)
    text = folder.python("-m", "pytest", "--autoc", "-rA", *options, status=1)
    assert outcomes(text) == {
        "kernel.pyx::kernel": "PASSED", "kernel.pyx::kernel.double": "FAILED",
        "tests/test_c.pyx::test_size[1]": "PASSED", "tests/test_c.pyx::test_size[2]": "FAILED",
        "tests/test_c.pyx::TestGroup::test_method": "PASSED",
        "tests/test_python.py::test_native": "PASSED", "tests/test_python.py::test_rewritten": "FAILED"}, text
    assert "kernel.pyx:7: DocTestFailure" in text and "test_c.pyx:4: AssertionError" in text and "assert 3 == 4" in text
    assert "test_python" not in folder.autoc("status", ".")


def test_it_does_nothing_unless_asked(folder):
    folder.write({"test_c.pyx": "def test_c(): pass", "test_plain.py": """
        import importlib.util
        def test_no_hook(): assert not importlib.util.find_spec("test_c")
        """})
    text = folder.python("-c", "import autoc, pytest; pytest.main(['-rA', '-Werror'])")
    assert outcomes(text) == {"test_plain.py::test_no_hook": "PASSED"}, text


def test_a_module_that_does_not_build_stops_the_run_unless_it_is_outside_the_paths(folder):
    folder.write({"data/bad.pyx": "def f(:", "tests/test_plain.py": "def test(): pass"})
    assert "bad.pyx:1:" in folder.python("-m", "pytest", "--autoc", "tests", status=2)
    folder.python("-m", "pytest", "--autoc", "tests", "-o", "autoc_paths=tests")
