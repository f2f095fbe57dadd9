"""libcpp through the compiler: each module can be cimported, and the code of our own in it works."""

import threading

import pytest
from c_checks import INCLUDE

from autoc.compiler.driver import build_ir
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.semantics.cpp_classes import CppClass
from autoc.compiler.semantics.symbols import Overloads, TypeSymbol
from autoc.compiler.semantics.types import INT
from autoc.compiler.syntax import nodes


def signatures(symbol):
    """Members are resolved only when they are used, so this asks for them all."""
    if isinstance(symbol, Overloads):
        yield from (candidate.pattern for candidate in symbol.candidates)
    elif isinstance(symbol, TypeSymbol) and isinstance(symbol.type, CppClass):
        declaration = symbol.type.declaration
        kind = declaration.instance([INT] * len(declaration.node.templates))
        for name, members in declaration.members.items():
            yield from (candidate.pattern for candidate in kind.own_methods(name))
            kind.field(name)
            if isinstance(members[0], nodes.CppClass):
                yield from signatures(kind.nested(name))


def test_each_module_stands_alone_and_all_its_members_resolve():
    count = 0
    for path in sorted((INCLUDE / "libcpp").glob("[a-z]*.pxd")):
        source = SourceFile("m.pyx", f"cimport libcpp.{path.stem}\n# {' '.join(path.read_text().split())}\n".encode())
        program = build_ir(Request("m", source, True, False, {}, lambda *_: None, is_cpp=lambda: True))[0].program
        count += sum(len(list(signatures(symbol))) for symbol in program.pxds[f"libcpp.{path.stem}"].symbols.values())
        program.raise_problems()
    assert count > 3000


def test_waiting_lets_go_of_the_gil_and_passes_on_exceptions(compiled):
    module = compiled("""
        # distutils: language = c++
        from libcpp.condition_variable cimport condition_variable, py_safe_object_wait
        from libcpp.future cimport promise, future_errc
        from libcpp.mutex cimport mutex, py_safe_call_object_once, py_safe_construct_unique_lock, py_safe_once_flag

        cdef class Meeting:
            cdef mutex guard
            cdef condition_variable changed
            cdef py_safe_once_flag flag

            def wait(self, ready):
                lock = py_safe_construct_unique_lock(self.guard)
                py_safe_object_wait(self.changed, lock, ready)

            def announce(self, change):
                lock = py_safe_construct_unique_lock(self.guard)
                change()
                self.changed.notify_all()

            def once(self, function):
                py_safe_call_object_once(self.flag, function)

        def promise_twice():
            cdef promise[int] result
            result.set_value(1)
            try:
                result.set_value(2)
            except RuntimeError as error:
                return error.args[1] == future_errc.promise_already_satisfied
    """)
    meeting, news = module.Meeting(), []
    announcer = threading.Thread(target=meeting.announce, args=[lambda: news.append("here")])
    meeting.wait(lambda: news or (announcer.ident is None and announcer.start()))
    announcer.join()
    for method in (meeting.wait, meeting.once):
        with pytest.raises(ZeroDivisionError):
            method(lambda: 1 / 0)
    meeting.once(lambda: news.append("first"))
    meeting.once(lambda: news.append("second"))
    assert news == ["here", "first"]
    assert module.promise_twice() is True


def test_bool_serves_c_modules_too(compiled):
    assert compiled("from libcpp cimport bool\ncdef bool flag = 5\nvalue = flag").value is True
