"""Building C++ modules: what goes into the precompiled header, and where the C++ compiler's errors are placed."""

import pytest

import autoc
from autoc.build.cpp_prelude import Prelude, prelude_of
from autoc.build.translator import translate
from autoc.job import Job
from autoc_cache import Store

UNIT = """\
#include "autoc.h"
#include "cpp.h"
#include <vector>
#include <map>
#include "mine.h"
#include <string>
"""


def test_prelude_ends_at_the_users_code(tmp_path):
    settings = {"include_dirs": [], "extra_compile_args": ["-std=c++20", "-Wall"]}
    standard = ('#include "cpp.h"', "#include <map>", "#include <vector>")
    assert prelude_of(UNIT, settings, str(tmp_path)) == Prelude(standard, ("-std=c++20",))


def test_prelude_leaves_out_a_header_that_the_user_shadows(tmp_path):
    (tmp_path / "map").touch()
    prelude = prelude_of(UNIT, {"include_dirs": [], "extra_compile_args": []}, str(tmp_path))
    assert prelude.includes == ('#include "cpp.h"', "#include <vector>")


def test_prelude_of_a_real_unit_has_its_standard_headers(tmp_path):
    source = b"# distutils: language = c++\nfrom libcpp.vector cimport vector\ncdef vector[int] numbers = [1]\n"
    unit = translate(Job("m", f"{tmp_path}/m.pyx", source, True, {}, {}, "native"), Store(str(tmp_path)))["units"][0]
    assert "#include <vector>" in prelude_of(unit, {"include_dirs": [], "extra_compile_args": []}, "").includes


@pytest.mark.parametrize("statement", ["owners.push_back(one)", "other = one"])
def test_error_of_the_cpp_compiler_names_the_source_line(compiled, statement):
    with pytest.raises(autoc.CompileError, match=r"\.pyx:7:\d+: .*deleted"):
        compiled(f"""\
            # distutils: language = c++
            from libcpp.memory cimport unique_ptr
            from libcpp.vector cimport vector
            def copy():
                cdef unique_ptr[int] one, other
                cdef vector[unique_ptr[int]] owners
                {statement}
            """)
