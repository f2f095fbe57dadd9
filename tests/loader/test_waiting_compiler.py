"""The C compiler that starts before the translation: it is used after an edit, and never changes a result."""

import pytest

HEADER = 'cdef extern from "level.h":\n    int LEVEL\n'


def compiled_early(project):
    return [step[-1].startswith("/proc/") for step in project.steps() if step[0] == "compile"]


def test_compiles_an_edit_and_records_its_headers(project):
    project.write("level.h", "#define LEVEL 10\n")
    for number in 1, 2:
        project.returns("m.pyx", f"LEVEL + {number}", HEADER)
        assert project.value() == f"1{number}"
    assert compiled_early(project) == [False, True]
    before = project.builds()
    assert project.value() == "12" and project.builds() == before
    project.write("level.h", "#define LEVEL 20\n")
    assert project.value() == "22"


def test_is_passed_over_when_the_options_change(project):
    for level in 1, 2:
        header = f"# distutils: define_macros = LEVEL={level}\ncdef extern from *:\n    int LEVEL\n"
        project.returns("m.pyx", "LEVEL", header)
        assert project.value() == str(level)
    assert compiled_early(project) == [False, False]


def test_an_error_in_the_c_is_placed_as_ever(project):
    project.returns("m.pyx", 1)
    assert project.value() == "1"
    project.returns("m.pyx", "LEVEL", HEADER)
    message = project.import_error()
    assert "level.h" in message and "/proc/" not in message


@pytest.mark.parametrize("script", ['cc "$@"; exec cc "$@"', 'true | cc "$@"'], ids=["reads twice", "has no input"])
def test_with_a_wrapper_that(project, script):
    wrapper = project.write("wrapper", f"#!/bin/sh\n{script}\n")
    wrapper.chmod(0o755)
    for number in 1, 2, 3:
        project.returns("m.pyx", number)
        assert project.value(CC=str(wrapper)) == str(number)
