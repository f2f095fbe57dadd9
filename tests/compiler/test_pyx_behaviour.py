"""Each case in pyx/*.test is built and imported, and its [out] section is a doctest."""

import doctest

import pytest
from data_files import cases, files_of, verified_ir

from autoc.compiler.semantics.directives import language_level


@pytest.mark.parametrize("case", cases("pyx"))
def test_output(case, compiled):
    module = compiled(case["source"], name="m", files=files_of(case))
    verified_ir(case["source"], True, files_of(case))
    examples = doctest.DocTestParser().get_doctest(case["out"], dict(vars(module)), "out", None, 0)
    report = []
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples, out=report.append)
    assert result.attempted and not result.failed, "".join(report)


def test_any_language_level_below_3_is_2():
    assert [language_level({"language_level": level}) for level in (-3, 2, "2", 3, "3str", None)] == [2, 2, 2, 3, 3, 3]
