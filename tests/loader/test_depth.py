"""A .py module that CPython itself cannot compile."""

import pytest


@pytest.mark.parametrize("body", ["return a" + " + a" * 200_000, "if a: pass" + "\n    elif a: pass" * 20_000],
                         ids=["sum", "elif"])
def test_building_it_says_why(project, body):
    project.write("m.py", f"def f(a: int):\n    {body}\n")
    status, out, err = project.outcome(project.python("-m", "autoc", "build", "m.py"))
    assert status == 1 and "m.py: the module is nested too deeply for CPython to compile" in out + err
