"""When a cimported C header is read again, and what a build needs of it afterwards."""

import pytest

USES = 'from "<lib.h>" cimport VALUE\ndef f(): return VALUE\n'


@pytest.fixture
def no_libclang(project):
    """Settings for a process in which importing libclang fails as if it were not installed."""
    project.write("../first-packages/clang.py", "raise ModuleNotFoundError(name='clang')")
    return {"PYTHONPATH": str(project.root / "first-packages")}


def test_an_edit_of_a_nested_header_can_change_a_type(project):
    project.write("lib.h", '#include "inner.h"')
    project.write("inner.h", "#define VALUE 1")
    project.write("m.pyx", USES)
    assert project.value() == "1"
    builds = project.builds()
    assert (project.value(), project.builds()) == ("1", builds)
    project.write("inner.h", "#define VALUE 1.5")
    assert project.value() == "1.5"


def test_a_header_that_comes_to_shadow_another(project):
    project.write("include/lib.h", "#define VALUE 1")
    project.write("m.pyx", f"# distutils: include_dirs = include\n{USES}")
    assert project.value() == "1"
    project.write("lib.h", '#define VALUE "near"')
    assert project.value() == "b'near'"


def test_a_system_header_may_be_removed_but_not_changed_unnoticed(project):
    header = project.write("../system/lib.h", "#define VALUE 1")
    project.write("m.pyx", f"# distutils: extra_compile_args = -isystem {header.parent}\n{USES}")
    assert project.value() == "1"
    header.write_text("#define VALUE 2")
    assert project.value() == "2"
    header.unlink()
    assert project.value(AUTOC_MODE="prebuilt") == "2"


def test_libclang_is_needed_only_for_what_is_not_in_the_cache(project, no_libclang):
    project.write("lib.h", "#define VALUE 1\n#define OTHER 2")
    project.write("m.pyx", USES)
    error = project.import_error(**no_libclang)
    assert "m.pyx:1:" in error and "pip install 'autoc[headers]'" in error
    assert project.value() == "1"
    project.write("m.pyx", USES.replace("return", "return 10 +"))
    assert project.value(**no_libclang) == "11"
    project.write("m.pyx", USES.replace("VALUE", "OTHER"))
    assert "autoc[headers]" in project.import_error(**no_libclang)


def test_pkg_config_is_asked_again_when_its_answer_may_differ(project):
    def package(folder, value):
        text = f"Name: lib\nDescription: -\nVersion: 1\nCflags: -DVALUE={value}\nLibs: -lm\n"
        return str(project.write(f"../{folder}/lib.pc", text).parent)

    project.write("m.pyx", "# distutils: pkg_config = lib\ncdef extern from *:\n int VALUE\ndef f(): return VALUE\n")
    assert project.value(PKG_CONFIG_PATH=package("first", 1)) == "1"
    assert project.value(PKG_CONFIG_PATH=package("first", 2)) == "2"
    assert project.value(PKG_CONFIG_PATH=package("second", 3)) == "3"
    assert "m.pyx:1:" in project.import_error(PKG_CONFIG="/nonexistent/pkg-config")
