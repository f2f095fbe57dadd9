"""Every declaration that autoc ships must agree with the headers and libraries of this Python."""

import ast
import ctypes
import os
import shutil

import pytest
from c_checks import INCLUDE, checks, compile_c, extern_blocks, headers, scope

from autoc.compiler.syntax import nodes

PACKAGES = ["libc", "posix", "cpython"]
MODULES = {
    package: sorted(f"{package}.{path.stem}" for path in (INCLUDE / package).glob("*.pxd") if path.stem != "__init__")
    for package in PACKAGES
}
ALL = [module for modules in MODULES.values() for module in modules]


@pytest.mark.parametrize("module", ALL)
def test_declarations_match_the_headers_and_link(module, tmp_path):
    library = tmp_path / "checks.so"
    compile_c(checks(module), "-shared", "-fPIC", "-Wno-format", "-o", library, "-lm")
    ctypes.CDLL(str(library), os.RTLD_NOW)


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_verbatim_code_is_valid_cpp_and_does_not_clash():
    compile_c(headers(*ALL), "-fsyntax-only", language="c++")


def test_the_umbrella_module_keeps_builtin_names():
    names = scope("cpython")
    assert {"PyObject", "Py_INCREF", "PyType_Check", "PyComplex_Check", "PyBUF_SIMPLE"} <= set(names)
    assert "complex" not in names


@pytest.mark.parametrize("module", ALL)
def test_no_name_is_declared_twice(module):
    declared = [node for block in extern_blocks(module) for node in ast.walk(block)]
    members = {
        id(member) for node in declared if not isinstance(node, nodes.CExtern) for member in ast.iter_child_nodes(node)
    }
    names = [node.name for node in declared if isinstance(node, nodes.CVariable) and id(node) not in members]
    names += [node.name for node in declared if isinstance(node, (nodes.CEnumItem, nodes.CTypedef))]
    assert sorted(names) == sorted(set(names))
