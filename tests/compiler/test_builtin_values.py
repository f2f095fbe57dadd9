"""The fast paths of builtin types give what the interpreter gives, in both languages."""

import pytest
from data_files import HERE, verified_ir


@pytest.mark.parametrize("suffix", [".pyx", ".py"])
def test_same_as_the_interpreter(suffix, compiled):
    source = (HERE / "builtin_values.txt").read_text(encoding="utf-8")
    assert verified_ir(source, cython=suffix == ".pyx")[1] == {}
    module = compiled(source, suffix, name="builtin_values")
    reference = {"__name__": "builtin_values"}
    exec(source, reference)
    for name in [name for name in reference if name.startswith("case_")] * 2:  # pools are empty the first time
        assert getattr(module, name)() == reference[name](), name
