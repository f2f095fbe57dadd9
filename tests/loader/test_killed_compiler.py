"""The error names a killed compiler, and not what other tools made of its remains."""

import pytest

complaints = pytest.mark.parametrize("complaint", [
    "{standard input}:467: Error: number of operands mismatch for `jmp'", "<stdin>:467:5: error: too few operands"])


@complaints
def test_error_names_the_kill(project, complaint):
    project.returns("m.pyx", 1)
    (project.tools / "fail").write_text(f"{complaint}\ngcc: fatal error: Killed signal terminated program cc1\n")
    assert "Killed signal terminated program cc1" in project.import_error()
    (project.tools / "fail").unlink()
    assert project.value() == "1"


@complaints
def test_error_names_the_kill_of_a_driver_that_could_not_report_it(project, complaint):
    project.returns("m.pyx", 1)
    (project.tools / "die").write_text(f"{complaint}\n")
    assert "the C compiler failed: it was killed by signal 9" in project.import_error()
    (project.tools / "die").unlink()
    assert project.value() == "1"
