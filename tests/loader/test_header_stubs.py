"""`stubs` for a C header, and for a module's `api` declarations."""


def test_a_written_pxd_can_be_cimported_and_is_not_overwritten(project):
    project.write("include/lib.h", "#if LEVEL > 1\nstatic inline int twice(int n) { return 2 * n; }\n#endif\n"
                                   "#define LARGER(a, b) (a > b ? a : b)\n")
    assert project.command("stubs", "lib.h", "-I", "include", "-D", "LEVEL=2") == "lib.pxd"
    assert "# LARGER: " in (project.src / "lib.pxd").read_text()
    project.write("m.pyx", "# distutils: include_dirs = include\n# distutils: define_macros = LEVEL=2\n"
                           "from lib cimport twice\ndef f(): return twice(21)\n")
    assert project.value() == "42"
    status, _, error = project.outcome(project.python("-m", "autoc", "stubs", "include/lib.h"))
    assert status == 1 and "lib.pxd exists" in error


def test_headers_of_the_system(project):
    project.command("stubs", "yaml.h", "--pkg-config", "yaml-0.1", "-o", "c_yaml.pxd")
    text = (project.src / "c_yaml.pxd").read_text()
    assert "int yaml_parser_initialize(yaml_parser_t *parser)" in text and "malloc" not in text
    status, _, error = project.outcome(project.python("-m", "autoc", "stubs", "absent.h"))
    assert status == 1 and error.startswith("autoc: cannot find the header absent.h")


def test_the_header_of_api_declarations(project):
    project.write("pack/__init__.py", "")
    project.write("pack/m.pyx", "cdef api int answer() noexcept: return 42\n")
    assert project.command("stubs", "--api", "pack/m.pyx") == "pack/m_api.h"
    assert "int import_pack__m(void)" in (project.src / "pack/m_api.h").read_text()
