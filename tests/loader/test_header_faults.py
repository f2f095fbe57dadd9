"""Faults that only the C compiler can see are reported at the user's line, with their cause."""

import pytest

import autoc

CPP = "# distutils: language = c++\n"
FAULTS = {
    "public function": ("x = 1\ncdef public int printf(int x):\n    return x\n", 2, "already uses the C name 'printf'"),
    "public variable in C++": (CPP + "cdef public int read\n", 2, "already uses the C name 'read'"),
    "public struct": ("x = 1\ncdef public struct stat:\n    int a\n", 2, "already uses the C name 'stat'"),
    "public enum item": ("cdef public enum Way:\n    FIRST\n    SEEK_SET\n", 3, "already uses the C name 'SEEK_SET'"),
    "given C name": ('x = 1\ncdef int now "time"(int x):\n    return x\n', 2, "already uses the C name 'time'"),
    "macro as a function pointer": (
        "from posix.stat cimport S_ISDIR\ndef f():\n    S_ISDIR(1)\n    return S_ISDIR\n", 4, "'S_ISDIR' is a macro"),
    "address of a macro": (
        "from libc.limits cimport INT_MAX\ndef f():\n    return (&INT_MAX)[0]\n", 3, "'INT_MAX' is a macro"),
    "assignment to a macro": (
        "cdef extern from *:\n    '#define N 3'\n    int N\nx = N\nN = 4\n", 5, "'N' is a macro"),
    "explicit constructor": (
        CPP + "cdef extern from *:\n    'struct B { explicit B(int) {} };'\n    cppclass B:\n        B(int)\n"
        "cdef int f(B b):\n    return 1\nx = f(3)\n", 8, "constructor is explicit"),
}


@pytest.mark.parametrize(("source", "line", "cause"), FAULTS.values(), ids=FAULTS)
def test_fault_names_its_line_and_cause(compiled, source, line, cause):
    with pytest.raises(autoc.CompileError) as caught:
        compiled(source, name="faulty")
    assert caught.value.file.endswith("faulty.pyx") and caught.value.line == line and cause in str(caught.value)
