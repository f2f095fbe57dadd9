"""Random C-typed functions give what Cython's build of them gave.

After a change to the generators, `scripts/fuzz.py record` writes Cython's outcomes down again.
"""

import pytest


def test_outcomes_are_cythons(compiled):
    pytest.importorskip("numpy")
    from typed_modules import RECORD, RECORDED, digest, outcomes, typed_module

    source, samples = typed_module(**RECORDED)
    module = compiled(source, name="typed_sample")
    recorded = dict(line.split() for line in RECORD.read_text().splitlines())
    assert list(recorded) == [sample.name for sample in samples]
    for sample in samples:
        assert digest(outcomes(module, sample)) == recorded[sample.name], sample.source
