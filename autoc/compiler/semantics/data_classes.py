"""`@dataclass` on a cdef class, as a rewrite of its body: the methods are written out, and compile like any others.

A default is evaluated where it stands, into a real `dataclasses.Field` that a hidden C variable keeps. What `fields()`
and `replace()` go by is taken from a Python dataclass that is made of the same fields at run time.
"""

from __future__ import annotations

import ast
import sys
from typing import NamedTuple

from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics import types
from autoc.compiler.semantics.directives import special_path
from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.symbols import CGlobal, Namespace
from autoc.compiler.semantics.types import Extension
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parser import parse

_OPTIONS = {"init": True, "repr": True, "eq": True, "order": False, "unsafe_hash": False, "frozen": False,
            "match_args": True, "kw_only": False, "slots": False, "weakref_slot": False}
_FIELD_FLAGS = ("init", "repr", "compare", "hash", "kw_only")
_FIELD_VALUES = ("default", "default_factory", "metadata", "doc")
_ORDERINGS = {"__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">="}
_MUTABLE = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)


class Member(NamedTuple):
    name: str
    node: ast.AST
    annotation: str
    holder: str  # the hidden variable with its Field
    default: str  # "default", "default_factory" or ""
    stored: bool  # not an InitVar
    init: bool
    repr: bool
    compare: bool
    hash: bool
    kw_only: bool


def library_name(node: ast.expr | None, namespace: Namespace) -> str:
    """For `dataclasses.x` or `cython.dataclasses.x`, bare, called or subscripted: "x"."""
    node = node.func if isinstance(node, ast.Call) else node.value if isinstance(node, ast.Subscript) else node
    path = node and (special_path(node, namespace) or namespace.python_path(node))
    module, _, name = (path or "").rpartition(".")
    return name if module == "dataclasses" else ""


def options_of(decorator: ast.expr) -> dict[str, bool]:
    given = _keywords(decorator, "dataclass", tuple(_OPTIONS)) if isinstance(decorator, ast.Call) else {}
    options = _OPTIONS | {name: _flag(name, value) for name, value in given.items()}
    if options["order"] and not options["eq"]:
        raise Problem(decorator, "eq must be true if order is true")
    return options


def _keywords(call: ast.Call, function: str, known: tuple[str, ...]) -> dict[str, ast.expr]:
    if call.args:
        raise Problem(call.args[0], f"{function}() takes only keyword arguments")
    for keyword in call.keywords:
        if keyword.arg not in known:
            raise Problem(keyword, f"{function}() has no option '{keyword.arg or '**'}'")
    return {keyword.arg or "": keyword.value for keyword in call.keywords}


def _flag(name: str, node: ast.expr) -> bool:
    if not (isinstance(node, ast.Constant) and isinstance(node.value, bool)):
        raise Problem(node, f"in a cdef dataclass, {name} must be written as True or False")
    return node.value


def statements_of(text: str, at: ast.AST) -> list[ast.stmt]:
    """Source that we wrote, placed at the node that asked for it."""
    body = parse(SourceFile("generated.pyx", text.encode())).body
    for statement in body:
        for part in ast.walk(statement):
            ast.copy_location(part, at)
    return body


class Dataclass:
    """One class. Give it each field with `add`, in order, and then `complete` the body."""

    def __init__(self, program: Program, extension: Extension, options: dict[str, bool],
                 base: Dataclass | None) -> None:
        self.program, self.extension, self.options = program, extension, options
        self.members: list[Member] = [*base.members] if base else []
        self.kw_only = options["kw_only"]  # for the fields still to come
        self.library, self.model = self._hidden("library"), self._hidden("model")
        self.variables = [self.library, self.model]

    def _hidden(self, name: str) -> str:
        c_name = self.program.c_name("g", name)
        variable = self.program.namespace.symbols[c_name] = CGlobal(c_name, types.OBJECT, c_name)
        self.program.globals.append(variable)
        return c_name

    def add(self, node: ast.stmt, name: str, annotation: ast.expr | None, value: ast.expr | None) -> list[ast.stmt]:
        """Returns the statements that evaluate the default."""
        if any(member.name == name for member in self.members):
            raise Problem(node, f"'{name}' is already a field, which a cdef dataclass cannot declare again")
        namespace = self.program.namespace
        given = {"default": value} if value else {}
        if isinstance(value, ast.Call) and library_name(value, namespace) == "field":
            given = _keywords(value, "field", _FIELD_FLAGS + _FIELD_VALUES)
        if "default" in given and "default_factory" in given:
            raise Problem(value, "a field cannot have both default and default_factory")
        if isinstance(given.get("default"), _MUTABLE):
            raise Problem(given["default"], f"the default of '{name}' is mutable; use field(default_factory=...)")
        flags = {key: _flag(key, flag) for key, flag in given.items()
                 if key in _FIELD_FLAGS and not (key == "hash" and getattr(flag, "value", True) is None)}
        stored = library_name(annotation, namespace) != "InitVar"
        compare, kw_only = flags.get("compare", True), flags.get("kw_only", self.kw_only)
        written = annotation and not any(isinstance(part, nodes.CType) for part in ast.walk(annotation))
        if not stored and not written:
            raise Problem(annotation, "an InitVar takes a type as Python spells it")
        text = ast.unparse(annotation) if annotation and written else self.extension.fields[name].type.name
        holder = self._hidden(name)
        self.variables.append(holder)
        default = next((key for key in ("default", "default_factory") if key in given), "")
        self.members.append(Member(name, node, text, holder, default, stored, flags.get("init", True),
                                   flags.get("repr", True), compare, flags.get("hash", compare), kw_only))
        made = statements_of(f"{holder} = {self.library}.field(kw_only={kw_only})", node)
        call = next(part for part in ast.walk(made[0]) if isinstance(part, ast.Call))
        call.keywords += [ast.copy_location(ast.keyword(key, item), item) for key, item in given.items()
                          if key != "kw_only"]
        return made

    def complete(self, node: nodes.CClassDef, defined: set[str], has_post_init: bool) -> None:
        """`defined` holds the names that the body binds. What the class defines itself is kept."""
        options, methods = self.options, {}
        if options["init"] and "__init__" not in defined:
            methods["__init__"] = self._init(has_post_init)
        if options["repr"]:
            methods["__repr__"] = self._repr()
        if options["eq"] and "__richcmp__" not in defined:
            methods["__eq__"] = self._comparison("__eq__", "==")
        if options["order"]:
            methods |= {name: self._comparison(name, operator) for name, operator in _ORDERINGS.items()}
        if options["unsafe_hash"] or (options["eq"] and options["frozen"]):
            values = "".join(f"<object>self.{member.name}, " for member in self._fields() if member.hash)
            methods["__hash__"] = f"def __hash__(self):\n    return ({values}).__hash__()"
        reserved = [*_ORDERINGS, "__richcmp__"] * options["order"] + ["__hash__"] * options["unsafe_hash"]
        if clash := next((name for name in reserved if name in defined), None):
            raise Problem(node, f"the options of this dataclass would overwrite its {clash}")
        if options["match_args"]:
            positional = tuple(member.name for member in self.members if member.init and not member.kw_only)
            methods["__match_args__"] = f"__match_args__ = {positional}"
        for name in ("__dataclass_fields__", "__dataclass_params__", *["__replace__"] * (sys.version_info >= (3, 13))):
            methods[name] = f"{name} = {self.model}.{name}"
        assert node.body
        prologue = f"global {', '.join(self.variables)}\nimport dataclasses as {self.library}"
        node.body[1:1] = statements_of(prologue, node)  # after the place of the docstring
        node.body += statements_of(
            "\n".join([self._model(), *(text for name, text in methods.items() if name not in defined)]), node)

    def _fields(self) -> list[Member]:
        return [member for member in self.members if member.stored]

    def _type(self, member: Member) -> types.Type:
        found = self.extension.field(member.name)
        assert found
        return found[1].type

    def _model(self) -> str:
        """It leaves out private fields, which `asdict` could not read."""
        rows = [f"({m.name!r}, {repr(m.annotation) if m.stored else f'{self.library}.InitVar'}, {m.holder})"
                for m in self.members if not m.stored or (found := self.extension.field(m.name)) and found[1].access]
        options = "".join(f", {name}={value}" for name, value in self.options.items()
                          if value != _OPTIONS[name] and "slot" not in name)
        return f"{self.model} = {self.library}.make_dataclass({self.extension.name!r}, [{', '.join(rows)}]{options})"

    def _init(self, has_post_init: bool) -> str:
        me = self.program.c_name("self") if any(member.name == "self" for member in self.members) else "self"
        positional, lines = [me], []
        keywords: list[str] = []
        for member in self.members:
            name, holder = member.name, member.holder
            value = member.default and f"{holder}.{member.default}{'()' * (member.default == 'default_factory')}"
            if member.init and not member.kw_only and not value and "=" in positional[-1]:
                raise Problem(member.node, f"the field '{name}' has no default, but follows one that has")
            if member.init:
                default = {"default": f"={value}", "default_factory": f"={holder}"}.get(member.default, "")
                (keywords if member.kw_only else positional).append(name + default)
                value = f"{value} if {name} is {holder} else {name}" if member.default == "default_factory" else name
            if member.stored and value:
                lines.append(f"{me}.{name} = {value}")
        if has_post_init:
            passed = ", ".join(member.name for member in self.members if member.init and not member.stored)
            lines.append(f"{me}.__post_init__({passed})")
        parameters = ", ".join([*positional, *["*"] * bool(keywords), *keywords])
        return "\n    ".join([f"def __init__({parameters}):", *(lines or ["pass"])])

    def _repr(self) -> str:
        shown = [member for member in self._fields() if member.repr]
        items = ", ".join(f"{member.name}={{<object>self.{member.name}!r}}" for member in shown)
        result = f"return f'{{self.__class__.__qualname__}}({items})'"
        if not any(isinstance(kind := self._type(member), types.Object) and kind not in (types.STR, types.BYTES)
                   for member in shown):
            return f"def __repr__(self):\n    {result}"
        running, thread = self._hidden("running"), self._hidden("thread")
        self.variables += running, thread
        return "\n    ".join([
            f"from _thread import get_ident as {thread}\n{running} = {{*()}}\ndef __repr__(self):",
            f"key = <object><size_t><void *>self, {thread}()", f"if key in {running}: return '...'",
            f"{running}.add(key)", f"try: {result}", f"finally: {running}.discard(key)"])

    def _comparison(self, name: str, operator: str) -> str:
        """As tuples of the fields would compare, without making them."""
        lines = [f"def {name}(self, other):", "if other.__class__ is not self.__class__: return NotImplemented"]
        for member in self._fields():
            if not member.compare:
                continue
            kind = self._type(member)
            cast = "" if isinstance(kind, types.Number | types.Object) else "<object>"
            mine, theirs = f"{cast}self.{member.name}", f"{cast}(<{self.extension.name}>other).{member.name}"
            same = f"{mine} is {theirs} or " * isinstance(kind, types.Object) + f"{mine} == {theirs}"
            result = "False" if operator == "==" else f"{mine} {operator} {theirs}"
            lines.append(f"if not ({same}): return {result}")
        return "\n    ".join([*lines, f"return {'=' in operator}"])
