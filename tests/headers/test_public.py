"""C code uses a module's `public` and `api` declarations through the headers that autoc makes."""

import pytest

from autoc.compiler.driver import translate
from autoc.compiler.interface import Request, SourceFile

PROVIDER = """
cdef struct Hidden:
    int depth
cdef struct Unrelated:
    int x
ctypedef public struct Pair:
    int first
    Hidden second
cdef public enum Side:
    LEFT, RIGHT = 7
ctypedef public long count_t
cdef public api int base = 30
cdef public api count_t total(Pair pair) noexcept:
    return pair.first + pair.second.depth
cdef public api class Box [object BoxObject, type BoxType]:
    cdef public int size
"""
CALLER = """
#include "{header}"
int call_back(PyObject *box) {{
    Pair pair = {{base, {{RIGHT}}}};
    count_t sum = total(pair);
    return PyObject_TypeCheck(box, &BoxType) ? sum + ((struct BoxObject *)box)->size : -1;
}}
"""


@pytest.mark.parametrize(("language", "suffix"), [("c", "c"), ("c++", "cpp")])
def test_sources_of_the_module_include_its_header(compiled, language, suffix):
    module = compiled(
        f"# distutils: language = {language}\n# distutils: sources = caller.{suffix}\n{PROVIDER}"
        'cdef extern from "caller.h":\n    int call_back(object)\ndef run(box): return call_back(box)\n',
        name=f"own_{suffix}", files={f"caller.{suffix}": CALLER.format(header=f"own_{suffix}.h"),
                                     "caller.h": f'#include "own_{suffix}.h"\nint call_back(PyObject *);'})
    box = module.Box()
    box.size = 5
    assert (module.run(box), module.run(None)) == (42, -1)


def api_header(source):
    request = Request("pack.provider", SourceFile("provider.pyx", source.encode()), True, False, {}, lambda *_: None)
    return translate(request).headers["provider_api.h"]


def test_another_module_imports_the_api(compiled):
    user = """
        cdef extern from "{}.h":
            int import_pack__provider() except -1
            int call_back(object)
        import_pack__provider()
        def run(box):
            return call_back(box)
    """
    header = api_header(PROVIDER)
    assert "Unrelated" not in header
    box = compiled(PROVIDER, name="pack.provider", files={"pack/__init__.py": ""}).Box()
    module = compiled(user.format("caller"), files={"provider_api.h": header,
                                                    "caller.h": CALLER.format(header="provider_api.h")})
    assert module.run(box) == 37
    with pytest.raises(ImportError, match="exports no 'base' of type 'short'"):
        compiled(user.format("stale"), files={"old_api.h": api_header(PROVIDER.replace("int base", "short base")),
                                              "stale.h": CALLER.format(header="old_api.h")})
