"""The code objects of a .py module, matched to its syntax tree by source positions.

Native code runs on frames of these very code objects, so it takes their variable slots, closures and positions.
"""

from __future__ import annotations

import ast
import opcode
import sys
from types import CodeType

from autoc.compiler.ir.ops import Site
from autoc.compiler.ir.values import Const
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import OBJECT

Span = tuple[int | None, ...]
CO_VARARGS, CO_VARKEYWORDS = 0x4, 0x8
CO_GENERATOR, CO_COROUTINE, CO_ASYNC_GENERATOR, CO_HAS_DOCSTRING = 0x20, 0x80, 0x200, 0x4000000
_LOAD_CONST, _EXTENDED_ARG, _RESUME = (opcode.opmap[name] for name in ("LOAD_CONST", "EXTENDED_ARG", "RESUME"))
_CALLS = {opcode.opmap.get(name) for name in ("CALL", "CALL_KW", "CALL_FUNCTION_EX")}


def _span(node: ast.AST) -> Span:
    return tuple(getattr(node, name, None) for name in ("lineno", "end_lineno", "col_offset", "end_col_offset"))


class Code:
    def __init__(self, code: CodeType, index: int) -> None:
        self.object = code
        self.index = index
        cells = [name for name in code.co_cellvars if name not in code.co_varnames]
        self.size = len(code.co_varnames) + len(cells) + len(code.co_freevars)
        self.slots = {name: slot for slot, name in enumerate([*code.co_varnames, *cells, *code.co_freevars])}
        self.free = code.co_freevars
        self._units: dict[Span, int] = {}
        self._calls: dict[Span, int] = {}  # icecream and its like want the call itself, not a step towards it

    @property
    def value(self) -> Const:
        return Const(f"_M.code_objects[{self.index}]", OBJECT)

    def _index_positions(self) -> None:
        opcodes = self.object.co_code[::2]
        first = opcodes.index(_RESUME)
        for unit, span in enumerate(self.object.co_positions()):
            if unit > first and span[2] is not None:
                self._units.setdefault(span, unit)
                self._units.setdefault(span[:1], unit)
                if opcodes[unit] in _CALLS:
                    self._calls.setdefault(span, unit)

    def unit_of(self, node: ast.AST, otherwise: ast.AST | None) -> int:
        """The instruction that has the node's position, or failing that its line; -1 if there is none."""
        if not self._units:
            self._index_positions()
        span = _span(node)
        attribute = node.func if isinstance(node, ast.Call) else node
        if span not in self._units and isinstance(attribute, ast.Attribute) and attribute.end_col_offset is not None:
            # In a chain over several lines, CPython points at the attribute's name.
            start = attribute.end_col_offset - len(attribute.attr)
            exact: Span = attribute.end_lineno, span[1], start, span[3]
        else:
            exact = span
        if isinstance(node, ast.Call) and exact in self._calls:
            return self._calls[exact]
        if exact in self._units:
            return self._units[exact]
        return self.unit_of(otherwise, None) if otherwise else self._units.get(span[:1], -1)

    def site(self, node: ast.AST, otherwise: ast.AST | None) -> Site:
        return Site(getattr(node, "lineno", 1), self.unit_of(node, otherwise), node)

    def constant_equal_to(self, value: frozenset[object]) -> Const | None:
        for index, constant in enumerate(self.object.co_consts):
            if type(constant) is frozenset and sorted(map(repr, constant)) == sorted(map(repr, value)):
                return Const(f"PyTuple_GET_ITEM(((PyCodeObject *){self.value.code})->co_consts, {index})", OBJECT)
        return None


class Bytecode:
    def __init__(self, module: CodeType) -> None:
        self.codes: list[Code] = []
        self._made_at: dict[tuple[Span, str], Code] = {}
        self._add(module)

    def _add(self, code: CodeType) -> Code:
        made = Code(code, len(self.codes))
        self.codes.append(made)
        children = {index: self._add(constant) for index, constant in enumerate(code.co_consts)
                    if isinstance(constant, CodeType)}
        if children:
            raw, argument = code.co_code, 0
            for unit, span in enumerate(code.co_positions()):
                argument |= raw[2 * unit + 1]
                if raw[2 * unit] == _LOAD_CONST and argument in children:
                    self._made_at[span, children[argument].object.co_name] = children[argument]
                argument = argument << 8 if raw[2 * unit] == _EXTENDED_ARG else 0
        return made

    def find(self, node: ast.AST, name: str) -> Code | None:
        """None if the compiler of CPython dropped it as unreachable."""
        return self._made_at.get((_span(node), name))

    def of(self, node: ast.AST, name: str) -> Code:
        if code := self.find(node, name):
            return code
        raise Problem(node, f"it defines '{name}' in unreachable code")


DEFERRED_ANNOTATIONS = sys.version_info >= (3, 14)
INLINED_COMPREHENSIONS = sys.version_info >= (3, 12)


# A stub's bytecode only ever gets to report arguments that do not fit.
_TEMPLATE: CodeType = compile(
    'def stub(): "doc"; raise TypeError("this code object belongs to a compiled function, and cannot run without it")',
    "", "exec", dont_inherit=True, optimize=0).co_consts[0]


def stub(name: str, qualified_name: str, line: int, arguments: ast.arguments, names: list[str], doc: str | None,
         flags: int, free: list[str]) -> CodeType:
    """The code object of a `def` of the Cython language: its signature and place, for `inspect` and for binding."""
    template = _TEMPLATE
    flags |= template.co_flags & ~CO_HAS_DOCSTRING
    flags |= CO_VARARGS * bool(arguments.vararg) | CO_VARKEYWORDS * bool(arguments.kwarg)
    return template.replace(
        co_name=name, co_qualname=qualified_name, co_firstlineno=line, co_filename="",
        co_posonlyargcount=len(arguments.posonlyargs), co_argcount=len(arguments.posonlyargs) + len(arguments.args),
        co_kwonlyargcount=len(arguments.kwonlyargs), co_nlocals=len(names), co_varnames=tuple(names),
        co_flags=flags | (template.co_flags & CO_HAS_DOCSTRING if doc is not None else 0),
        co_consts=(doc, *template.co_consts[1:]), co_freevars=tuple(free))
