"""The C code inside the declarations: back-ports, and the helpers for arrays and dates."""

import array
import contextvars
import ctypes
import datetime
import sys
import time
import weakref

import pytest
from c_checks import check_function, compile_c, headers, scope

from autoc.compiler.syntax import nodes

MODULES = [f"cpython.{name}" for name in "array contextvars datetime dict iterator list time weakref".split()]
C_TYPES = {"int": ctypes.c_int, "bint": ctypes.c_int, "Py_ssize_t": ctypes.c_ssize_t, "double": ctypes.c_double}


def ctypes_type(node):
    if isinstance(node, nodes.CPointer):
        return ctypes.c_void_p
    return None if node.name == "void" else C_TYPES.get(node.name, ctypes.py_object)


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    """Calls, by its declared name, a function that has a C name of its own."""
    functions, lines = {}, [headers(*MODULES)]
    for module in MODULES:
        for name, node in scope(module).items():
            if isinstance(node, nodes.CVariable) and isinstance(node.type, nodes.CFunctionType) and node.c_name:
                functions[name] = node.type
                lines += check_function(node, scope(module))
    path = tmp_path_factory.mktemp("helpers") / "helpers.so"
    compile_c("\n".join(lines), "-shared", "-fPIC", "-o", path)
    library = ctypes.PyDLL(str(path))

    def call(name, *args):
        function = library[f"call_{name}"]
        function.restype = ctypes_type(functions[name].returns)
        function.argtypes = [ctypes_type(param.type) for param in functions[name].params]
        return function(*args)

    return call


def with_result(call, name, *args):
    """Calls a function that stores a new reference; gives its status and the object."""
    result = ctypes.py_object()
    status = call(name, *args, ctypes.addressof(result))
    if not result:
        return status, None
    value = result.value
    ctypes.pythonapi.Py_DecRef(result)
    return status, value


def test_dict_functions_give_new_references(call):
    value = object()
    table = {"key": value}
    references = sys.getrefcount(value)
    assert with_result(call, "PyDict_GetItemRef", table, "key") == (1, value)
    assert with_result(call, "PyDict_GetItemStringRef", table, b"key") == (1, value)
    assert with_result(call, "PyDict_GetItemRef", table, "other") == (0, None)
    assert with_result(call, "PyDict_SetDefaultRef", table, "key", 1) == (1, value)
    assert with_result(call, "PyDict_SetDefaultRef", table, "other", value) == (0, value)
    assert with_result(call, "PyDict_Pop", table, "other") == (1, value)
    assert with_result(call, "PyDict_Pop", table, "other") == (0, None)
    assert sys.getrefcount(value) == references
    with pytest.raises(TypeError):
        with_result(call, "PyDict_GetItemRef", table, [])


def test_list_functions(call):
    items = [1]
    call("PyList_Extend", items, iter("ab"))
    assert call("PyList_GetItemRef", items, 2) == "b"
    call("PyList_Clear", items)
    with pytest.raises(IndexError):
        call("PyList_GetItemRef", items, 0)


def test_weak_references(call):
    target = {1}
    reference = weakref.ref(target)
    assert with_result(call, "PyWeakref_GetRef", reference) == (1, target)
    assert call("PyWeakref_GetObject", reference) == id(target)
    del target
    assert with_result(call, "PyWeakref_GetRef", reference) == (0, None)
    assert call("PyWeakref_GetObject", reference) == id(None)


def test_the_end_of_an_iterator_raises(call):
    items = iter("a")
    assert call("PyIter_Next", items) == "a"
    with pytest.raises(StopIteration):
        call("PyIter_Next", items)


def test_context_variable_defaults(call):
    assert call("_context_value", contextvars.ContextVar("v", default="own"), None, "last") == "own"
    assert call("_context_value", contextvars.ContextVar("v"), None, "last") == "last"


def test_dates(call):
    call("import_datetime")
    delta = datetime.timedelta(-3, 5, 7)
    assert call("total_seconds", delta) == delta.total_seconds()
    assert call("get_utc") is call("datetime_tzinfo", datetime.datetime.now(datetime.UTC)) is datetime.UTC
    assert call("time_tzinfo", datetime.time()) is None
    assert time.monotonic() - 1e-6 <= call("monotonic") <= time.monotonic() + 1e-6


@pytest.mark.parametrize("code", "bhiqd")
def test_arrays(call, code):
    items = array.array(code, [1, 2, 3])
    assert call("clone", items, 2, True) == array.array(code, [0, 0])
    copy = call("copy", items)
    for _ in range(8):
        call("extend", copy, copy)
    assert copy == items * 256
    call("resize_smart", copy, 4)
    call("resize", copy, 2)
    copy.append(9)
    assert copy.tolist() == [1, 2, 9]
    call("zero", copy)
    assert copy.tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("error", "arguments"),
    [
        (TypeError, ("copy", None)),
        (TypeError, ("extend", array.array("i"), array.array("f"))),
        (ValueError, ("resize", array.array("i"), -1)),
        (MemoryError, ("clone", array.array("i"), sys.maxsize, False)),
    ],
)
def test_bad_array_arguments(call, error, arguments):
    with pytest.raises(error):
        call(*arguments)
