"""A compiled .py module behaves as it does in CPython, which supplies the expected output."""

import pytest


@pytest.fixture
def same_as_cpython(project):
    def check(source, script):
        """With `source` as m.py and `m.f` native, `script` prints what it prints interpreted."""
        project.write("m.py", source)
        expected = project.run(script, "import m")
        assert expected, "the script must print something"
        native = "import autoc; autoc.install(include=['m'], wait=True); import m; assert autoc.is_native(m.f)"
        assert project.run(script, native) == expected

    return check


def test_container_annotation_is_a_hint(same_as_cpython):
    same_as_cpython("""\
        def f(counts: dict) -> int:
            return counts["missing"] + len(counts)
        """, "import collections; print(m.f(collections.Counter('abca')))")


def test_float_annotation_is_a_hint(same_as_cpython):
    same_as_cpython("""\
        def f(x: float) -> float:
            return x + x
        """, "import fractions; print(m.f(1.5), m.f(2**60 + 1), m.f(fractions.Fraction(1, 3)))")


def test_annotated_ints_never_wrap(same_as_cpython):
    same_as_cpython("""\
        def f(n: int) -> int:
            product: int = 1
            for i in range(1, n + 1):
                product *= i
            return product
        """, "print(m.f(20), m.f(21), m.f(40))")


def test_shift_by_a_length_never_wraps(same_as_cpython):
    same_as_cpython("""\
        def f(flags):
            return (1 << len(flags)) - 1
        """, "print([m.f('x' * n) for n in (3, 31, 63, 64, 100)])")


def test_inspect_signature(same_as_cpython):
    same_as_cpython("""\
        def f(a: int, /, b: list[str] | None = None, *rest, key: float = 0.5) -> str:
            "Doc."
            return str(a)
        """, "import inspect; print(inspect.signature(m.f), m.f.__doc__, m.f.__module__)")


def test_pickle_of_functions_and_instances(same_as_cpython):
    same_as_cpython("""\
        class Point:
            def __init__(self, x: int) -> None:
                self.x = x
        def f(x: int) -> Point:
            return Point(x)
        """, """
        import pickle
        function, point = pickle.loads(pickle.dumps((m.f, m.f(3))))
        print(function is m.f, type(point) is m.Point, vars(point))
        """)


def test_mock_patch_of_a_module_function(same_as_cpython):
    same_as_cpython("""\
        def rate() -> int:
            return 2
        def f(n: int) -> int:
            return n * rate()
        """, """
        from unittest import mock
        print(m.f(5))
        with mock.patch("m.rate", return_value=100):
            print(m.f(5))
        print(m.f(5))
        """)


def test_mock_patch_of_a_builtin(same_as_cpython):
    same_as_cpython("""\
        def f(path: str) -> str:
            with open(path) as file:
                return file.read()
        """, """
        from unittest import mock
        with mock.patch("builtins.open", mock.mock_open(read_data="pretend")):
            print(m.f("absent.txt"))
        """)


def test_logging_names_file_function_and_line(same_as_cpython):
    same_as_cpython("""\
        import logging
        def f(n: int) -> None:
            logging.warning("first")
            if n:
                logging.warning("second")
        """, """
        import logging, sys
        logging.basicConfig(stream=sys.stdout, format="%(filename)s %(funcName)s %(lineno)d")
        m.f(1)
        """)


def test_runaway_recursion_raises(same_as_cpython):
    same_as_cpython("""\
        def f(n: int) -> int:
            return f(n + 1) + 1 if n else 0
        """, """
        try:
            m.f(1)
        except RecursionError:
            print("RecursionError", m.f(-50))
        """)


def test_every_module_of_an_included_package_is_native(project):
    project.write("pkg/__init__.py", "")
    project.write("pkg/a.py", "def f() -> int:\n    return 20\n")
    project.write("pkg/b.py", "from . import a\ndef f() -> int:\n    return a.f() + 22\n")
    assert project.run(
        "from pkg import a, b; print(b.f(), autoc.is_native(a.f), autoc.is_native(b.f))",
        first="import autoc; autoc.install(include=['pkg'], wait=True)",
    ) == "42 True True"


def test_a_local_lives_until_its_function_returns(same_as_cpython):
    same_as_cpython("""\
        import os, tempfile
        def f() -> bool:
            scratch = tempfile.NamedTemporaryFile()
            name = scratch.name
            return os.path.exists(name)
        """, "print(m.f())")


def test_a_callee_sees_its_callers_locals(same_as_cpython):
    same_as_cpython("""\
        def f(query, n: int) -> object:
            limit = n * 2
            return query("limit")
        """, "import sys; print(m.f(lambda name: sys._getframe(1).f_locals[name], 21))")


def test_a_frame_evaluator_sees_every_call(project):
    project.write("evaluator.pyx", '''
        cdef extern from *:
            """
            static int frames;
            static PyObject *count(PyThreadState *ts, struct _PyInterpreterFrame *frame, int throwing) {
                return frames++, _PyEval_EvalFrameDefault(ts, frame, throwing);
            }
            static void watch(int on) {
                _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(), on ? count : _PyEval_EvalFrameDefault);
            }
            """
            int frames
            void watch(bint on)
        def frames_in(function):
            before = frames
            watch(True)
            function()
            watch(False)
            return frames - before
        ''')
    project.write("m.py", """
        def scaled(n: int, factor: int = 2) -> int:
            return n * factor
        def f() -> int:
            return scaled(1) + scaled(2)
        """)
    script = """
        import evaluator, m, types
        print(m.f(), autoc.is_native(m.f), evaluator.frames_in(m.f), type(m.scaled) is types.FunctionType, m.f())
        """
    assert project.run(script, "import autoc; autoc.install(wait=True)") == "6 True 3 True 6"


def test_a_helper_of_the_module_sees_its_callers_numbers(same_as_cpython):
    same_as_cpython("""
        import sys
        def interpolate(text: str) -> str:
            return text.format_map(sys._getframe(1).f_locals)
        def f(n: int) -> str:
            total = 0.5
            for i in range(n):
                total += i
            return interpolate("{total} after {i}")
        """, "print(m.f(4))")


def test_a_caller_that_asks_for_the_exact_type_gets_it(same_as_cpython):
    same_as_cpython("""
        def f(n: int):
            yield n
        async def fetch(n: int):
            return n
        """, """
        import types
        def kind(function):
            made = function(1)
            made.close()
            return type(made) is types.GeneratorType, type(made) is types.CoroutineType
        print(kind(m.f), kind(m.fetch), kind(lambda n: m.fetch(n)))
        """)


def test_small_callbacks_are_exactly_functions(same_as_cpython):
    same_as_cpython("""
        def f(n: int):
            def inner():
                return n
            return inner, lambda: n + 1
        """, "import types; print([(type(each) is types.FunctionType, each()) for each in m.f(1)])")


def test_types_are_equal_to_the_interpreters(same_as_cpython):
    same_as_cpython("""
        def f(n: int):
            yield n
        async def stream(n: int):
            yield n
        """, """
        import types
        kinds = list(map(type, [m.f, (lambda: m.f(1))(), (lambda: m.stream(1))()]))
        table = {types.FunctionType: "f", types.GeneratorType: "g", types.AsyncGeneratorType: "a"}
        print([(table[kind], [kind == each for each in table], [each != kind for each in table]) for kind in kinds])
        """)


def test_pdb_stops_where_it_is_called(same_as_cpython):
    same_as_cpython("""
        import io, pdb, sys
        def f(n: int) -> int:
            return debugged(n)
        def debugged(n: int) -> int:
            total = n + 1
            pdb.Pdb(stdin=io.StringIO("next\\np total\\ncontinue\\n"), stdout=sys.stdout, readrc=False).set_trace()
            total += 1
            return total
        """, "print(m.f(1))")


def test_twisted_finds_native_methods(project):
    project.write("twisted/python/reflect.py", """
        import types
        def names(cls):
            return [name for name, each in vars(cls).items() if type(each) is types.FunctionType]
        """)
    project.write("m.py", "class Options:\n    def opt_verbose(self) -> None:\n        pass\n")
    assert project.run("""
        import m, twisted.python.reflect
        print(autoc.is_native(m.Options.opt_verbose), twisted.python.reflect.names(m.Options))
        """, "import autoc; autoc.install(wait=True)") == "True ['opt_verbose']"
