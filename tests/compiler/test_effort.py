"""Which code gets the C compiler's full effort, and that a group of parts is sound as one unit."""

import re
import shlex
import subprocess
import sysconfig

import pytest

from autoc.build import runtime
from autoc.compiler import driver
from autoc.compiler.interface import Request, SourceFile

SOURCE = b"""
cdef double helper(list weights, double x):
    return x * len(weights)

cdef long plain(long n):
    return n * n

def numeric(list weights, int n):
    cdef double total = 0
    cdef int i
    for i in range(n):
        total += helper(weights, i)
        if total < 0:
            print(total)
    return total

def calling(items):
    for item in items:
        print(item.name)

cdef object made(int n):
    return [n]

def making(int n):
    cdef int i
    for i in range(n):
        made(i)

cdef class Node:
    cdef Node left

    cdef int depth(self):
        return 0 if self.left is None else self.left.depth() + 1

    cdef object label(self):
        return str(self.left.label())

def straight(a, b):
    return a.get(b)
"""


def test_only_code_that_computes_gets_full_effort():
    request = Request("m", SourceFile("/m.pyx", SOURCE), True, False, {}, lambda name, beside: None)
    (unit,) = driver.translate(request).units
    thrifty, full = (set(re.findall(r"(?m)^static .* \*?_[df]\d+_([a-z]+)\(.*\{$", text))
                     for text in unit.partition("AC_THRIFT_BEGIN")[2].split("AC_THRIFT_END"))
    assert (thrifty, full) == ({"calling", "made", "making", "label", "straight"},
                               {"helper", "plain", "numeric", "depth"})


def test_a_loop_is_not_inlined_into_thrifty_code():
    source = b"""
cdef void clear(double[:] a):
    for i in range(len(a)):
        a[i] = 0
def each(arrays):
    for a in arrays:
        clear(a)
"""
    (unit,) = driver.translate(Request("m", SourceFile("/m.pyx", source), True, False, {}, lambda *_: None)).units
    assert re.search(r"(?m)^static void _f\d+_clear\(.*\{$", unit.partition("AC_THRIFT_END")[2])


def test_thrifty_code_keeps_the_options_that_give_c_its_meaning(compiled):
    module = compiled("""
        def f(int n, double a, double b, double c):
            return [n + 1 > n, a * b + c]
        """)
    assert module.f(2**31 - 1, 0.1, 10.0, -1.0) == [False, 0.1 * 10.0 - 1.0]


@pytest.mark.parametrize("group", runtime.GROUPS)
def test_parts_of_a_group_share_no_static_name(group):
    """C would silently make one variable of two, and only warn of a macro that is defined twice."""
    command = [*shlex.split(sysconfig.get_config_var("CC")), "-fsyntax-only", "-Wredundant-decls", "-xc", "-",
               "-isystem", sysconfig.get_path("include"), "-iquote", runtime.RUNTIME_FOLDER]
    done = subprocess.run(command, input=runtime.unit_of(group), capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and not re.search(r"\.c:\d+:\d+: warning", done.stderr), done.stderr


@pytest.mark.parametrize("padding", [0, 150], ids=["small module", "large module"])
def test_c_arithmetic_is_the_same_at_each_effort(compiled, padding):
    values = {"int": -33, "long": 1 << 40, "long long": -(1 << 40) - 1, "unsigned int": 77, "short": -7}
    listed = ", ".join(f"v{index} {op} {constant}" for index in range(len(values))
                       for op in ("//", "%", "*", ">>") for constant in (2, 3, 8))
    module = compiled("\n".join([
        *(f"cdef {kind} v{index} = {value}" for index, (kind, value) in enumerate(values.items())),
        *(f"def pad{index}(a, b):\n    return [a.x + b[1], a(b, 2) - a.y * b]" for index in range(padding)),
        f"at_top = [{listed}]",
        f"def in_function():\n    return [{listed}]",
    ]))
    expected = eval(f"[{listed}]", {f"v{index}": value for index, value in enumerate(values.values())})
    assert module.at_top == module.in_function() == expected
