"""In errors/*.test, `# E: text` marks each line that must be reported, with part of its message."""

import re

import pytest
from data_files import cases, files_of, verified_ir

from autoc.compiler.diagnostics import SourceErrors


@pytest.mark.parametrize("case", cases("errors"))
def test_errors(case):
    expected = {(path, number): found[1] for path, text in {"m.pyx": case["source"], **files_of(case)}.items()
                for number, line in enumerate(text.split("\n"), 1) if (found := re.search(r"# E: (.*)", line))}
    with pytest.raises(SourceErrors) as raised:
        verified_ir(case["source"], True, files_of(case))
    reported = {(fault.path, fault.line): fault.message for fault in raised.value.diagnostics}
    assert {place: expected[place] if expected.get(place, "\0") in message else message
            for place, message in reported.items()} == expected
