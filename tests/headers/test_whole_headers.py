"""Everything in a real header is translated, and the C compiler confirms each type.

Set AUTOC_TEST_HEADERS to try others: `header` or `header:package`, with spaces between.
"""

import os
import subprocess
import sysconfig

import pytest

from autoc.build.headers.reader import Header
from autoc.build.headers.stubs import pxd_text
from autoc.build.pkg_config import settings_of
from autoc.compiler.driver import build_ir
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.semantics import types
from autoc.compiler.semantics.symbols import CFunction, CGlobal, TypeSymbol
from autoc_cache import Store

HEADERS = os.environ.get("AUTOC_TEST_HEADERS", "zlib.h sqlite3.h yaml.h signal.h").split()


def same(expression, kind):
    return f'_Static_assert(__builtin_types_compatible_p(__typeof__({expression}), {kind.declare()}), "");'


def checks(name, symbol, functions):
    if isinstance(symbol, CFunction):
        parameters = ", ".join(item.type.declare(f"a{i}") for i, item in enumerate(symbol.type.parameters))
        call = f"{symbol.c_name}({', '.join(f'a{i}' for i in range(len(symbol.type.parameters)))})"
        yield f"void check_{name}({parameters}) {{ {call}; }}"
        yield f"#if !defined {symbol.c_name} || !{int(name in functions)}"  # a macro may shadow a function
        yield f"void same_{name}({parameters}) {{ {same(f'(void)0, {call}', symbol.type.returns)} }}"
        yield "#endif"
    elif isinstance(symbol, CGlobal) and not isinstance(symbol.type, types.Array):
        yield f"void check_{name}(void) {{ {symbol.type.declare('value')} = {symbol.c_name}; }}"
        if not isinstance(symbol.type, types.Enum) and not types.is_chars(symbol.type):
            yield f"void same_{name}(void) {{ {same(symbol.c_name, symbol.type)} }}"
    elif isinstance(symbol, TypeSymbol) and isinstance(symbol.type, types.Struct):
        for field in symbol.type.fields.values():
            if not isinstance(field.type, types.Int):  # which may be a bit field
                yield same(f"(({symbol.type.declare()} *)0)->{field.c_name}", field.type)
    elif isinstance(symbol, TypeSymbol) and symbol.type.origin is not types.BINT:
        yield same(symbol.type.declare(), symbol.type.origin)


@pytest.mark.parametrize("entry", HEADERS)
def test_the_stub_of_a_header_agrees_with_it(entry, module_cache):
    name, _, package = entry.partition(":")
    options = [f"-I{folder}" for folder in settings_of(package).get("include_dirs", [])] if package else []
    header = Header(Store(module_cache), "native", name, "", options)
    stub = SourceFile("stub.pxd", pxd_text(header, name).encode())
    request = Request("m", SourceFile("m.pyx", b"cimport stub\n"), True, False, {},
                      lambda relative, beside: stub if relative == "stub.pxd" else None)
    symbols = build_ir(request)[0].program.pxds["stub"].symbols
    faults = {item.name: item.fault for item in header.declarations(header.own) if item.fault}
    print(f"{name}: {len(header.own)} names, {len(faults)} unusable")
    assert not header.fault and set(header.own) - faults.keys() - types.NAMED_TYPES.keys() <= symbols.keys()
    assert all("macro" in fault or "no type like" in fault for fault in faults.values()), faults
    assert len(faults) < len(header.own) / 2

    functions = {item.name for item in header.declarations(header.own) if item.symbol}
    lines = [line for item in symbols.items() for line in checks(*item, functions)]
    done = subprocess.run(
        ["cc", "-xc", "-", "-fsyntax-only", "-DNDEBUG", f"-I{sysconfig.get_path('include')}", *options,
         "-Werror=incompatible-pointer-types", "-Werror=int-conversion", "-Wno-deprecated-declarations"],
        input="\n".join([header.survey.source, *lines]), capture_output=True, text=True)
    errors = [line for line in done.stderr.splitlines() if "error" in line]
    assert not errors, [(error, lines[int(error.split(":")[1]) - 5]) if "<stdin>" in error else error
                        for error in errors[:5]]
