"""Random C-typed functions give what Cython's build of them gave.

After a change to the generators, `scripts/fuzz.py record` writes Cython's outcomes down again.
"""

import pytest


@pytest.mark.parametrize("kind", ["typed", "features"])
def test_outcomes_are_cythons(compiled, kind):
    pytest.importorskip("numpy")
    from typed_modules import RECORD, RECORDED, digest, outcomes

    source, samples = RECORDED[kind]()
    module = compiled(source, name=f"{kind}_sample")
    recorded = dict(line.split() for line in RECORD.read_text().splitlines())
    for sample in samples:
        assert digest(outcomes(module, sample)) == recorded[sample.name], sample.source
