"""What the functions of one module share: constants, caches, and the list of what is still to be lowered."""

from __future__ import annotations

import ast
from collections.abc import Callable
from types import CodeType
from typing import TYPE_CHECKING, Any, NamedTuple

from autoc.compiler.ir.ops import Function
from autoc.compiler.ir.values import Const, Place
from autoc.compiler.semantics import types
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.program import Program
from autoc.compiler.semantics.scopes import Binding, Scopes
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import OBJECT, VOID_POINTER, Extension, Field, Parameter, Type

if TYPE_CHECKING:
    from autoc.compiler.lower.bytecode import Bytecode
    from autoc.compiler.lower.storage import Storage

NULL = Const("NULL", VOID_POINTER)
NONE = Const("Py_None", OBJECT, None)
_SINGLETONS = {None: "Py_None", ...: "Py_Ellipsis", True: "Py_True", False: "Py_False"}
_LITERAL_TYPES: dict[type, Type] = {str: types.STR, bytes: types.BYTES, tuple: types.TUPLE}


class Entry(NamedTuple):
    """The vectorcall entry of a `def` of the Cython language: it binds the arguments and calls the body."""

    c_name: str
    body: str
    named: int  # parameters, without *args and **kwargs
    starred: int
    simple: bool  # all are positional
    keywords: bool = True  # whether it takes arguments by name
    defaults: int = 0  # how many positional parameters were written with one
    answers: str = ""  # what its body returns in place of an object; see passes/answers.py
    receiver: Parameter | None = None  # a method's `self`, which the body takes on trust
    fillers: tuple[str, ...] = ()  # C for the starred parameters in a call that gives them nothing, if that is constant
    ignores_args: bool = False  # it has an `*args` that nothing reads
    ignores_kwargs: bool = False


class Method(NamedTuple):
    """A `def` in an extension type that a type slot may call."""

    entry: Entry
    function: Place  # holds the function object


class ClassParts:
    """What lowering found for the type object of a `cdef class`."""

    def __init__(self) -> None:
        self.methods: dict[str, Method] = {}
        self.accessors: list[tuple[Field, str | None, str | None]] = []  # for fields that the runtime cannot convert
        self.defined: set[str] = set()  # every name in the class body
        self.early: list[ast.stmt] | None = None  # the members that are set up before the class statement runs
        self.docs: dict[str, str] = {}  # of public attributes
        self.text_signature = ""  # the start of the docstring, if CPython takes that for the signature


class Module:
    bytecode: Bytecode  # only for exact Python
    discards = False  # some `except` clause only throws its exception away
    links_in_body = False  # the body fetches what is cimported, once its own classes have their methods
    traced = False  # some function tells profilers of itself, as a directive asks

    def __init__(self, program: Program, scopes: Scopes, guesses: Guesses, futures: set[str]) -> None:
        self.program = program
        self.scopes = scopes
        self.guesses = guesses
        self.cython = program.request.cython
        self.futures = futures
        python_2 = scopes.python_2
        self.true_division = not python_2 or "division" in futures
        self.implicit_relative = python_2 and "absolute_import" not in futures and bool(program.namespace.package)
        self.functions: list[Function] = []
        self.entries: list[Entry] = []
        self.classes: dict[Extension, ClassParts] = {}
        self.constants: list[Any] = []
        self.statics: dict[str, str] = {}  # name -> declaration
        self.caches: dict[str, str] = {}  # the same, for those that work as well in several copies
        self.captured_types: dict[Binding, Type] = {}
        self.storage: dict[Binding, Storage] = {}  # where the variables of the Cython language ended up
        self.made: dict[ast.AST, Entry] = {}  # a node is lowered again on each way out of a `finally`
        self.helpers: dict[object, str] = {}  # the C names of functions that lowering makes for itself
        self.pending: list[Callable[[], None]] = []
        self.required: set[CFunction] = set()
        self.option_structs: dict[str, str] = {}  # members -> struct name
        self._constant_indexes: dict[object, int] = {}
        self._shared: dict[object, str] = {}

    def method(self, kind: Extension, name: str, parameters: int | None) -> Method | None:
        """The special method that a class has or inherits, if C can call its body with this many arguments."""
        for owner in kind.lineage():
            if (found := self.classes.get(owner)) and name in found.defined:
                method = found.methods.get(name)
                fits = method and (parameters is None or (method.entry.simple and method.entry.named == parameters))
                return method if fits else None
        return None

    def constant(self, value: object) -> Const:
        """A Python object that `marshal` can write."""
        if value is None or value is ... or isinstance(value, bool):
            return Const(_SINGLETONS[value], OBJECT, value)
        # 0.0 and -0.0, or 1 and True inside tuples, are equal but not the same.
        key = (type(value), value if isinstance(value, str | bytes | int) else _identity(value))
        index = self._constant_indexes.setdefault(key, len(self.constants))
        if index == len(self.constants):
            self.constants.append(value)
        return Const(f"_K[{index}]", _LITERAL_TYPES.get(type(value), OBJECT), value)

    def static(self, declaration: str, key: object = None) -> str:
        """The name of a C variable declared as `declaration` with {} for the name. Equal keys share one."""
        is_cache = any(word in declaration for word in ("Cache ", "Table ", "AC_UNKNOWN", "AC_FIRST_CREDIT"))
        if (declaration, key) not in self._shared or key is None:
            name = self._shared[declaration, key] = self.program.c_name("c" if is_cache else "v")
            (self.caches if is_cache else self.statics)[name] = declaration.replace("{}", name)
        return self._shared[declaration, key]

    def cache(self, c_type: str, key: object = None) -> Const:
        return Const(f"&{self.static(c_type + ' {}', key)}", VOID_POINTER)

    def variable(self, kind: Type, key: object) -> Place:
        return Place(self.static(kind.declare("{}"), key), (), kind)

    def option_struct(self, function: types.Function) -> str:
        members = "".join(f" {p.type.qualified(False).declare(f'a{i}')};" for i, p in enumerate(function.optional))
        if members not in self.option_structs:
            self.option_structs[members] = f"struct {self.program.c_name('s', 'options')}"
        return self.option_structs[members]


def _identity(value: object) -> object:
    if isinstance(value, tuple):
        return tuple((type(item), _identity(item)) for item in value)
    if isinstance(value, CodeType):
        return id(value)
    return repr(value) if isinstance(value, float | complex | frozenset) else value
