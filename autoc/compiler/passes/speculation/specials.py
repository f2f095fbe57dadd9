"""Turns operators, subscripts and properties of the module's own classes into calls, which may then reach twins.

    a + b    becomes    if the class of `a` has its own __add__, and `b` is a peer: __add__(a, b), unless that declines
                        otherwise, and rarely: a + b
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op, Primitive
from autoc.compiler.ir.values import Const, Temp, Value, literal_of
from autoc.compiler.lower import primitives
from autoc.compiler.lower.module import NULL, Module
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.specialiser import Specialiser, rewrites
from autoc.compiler.passes.speculation.survey import include, operation
from autoc.compiler.semantics.guesses.annotations import last_name
from autoc.compiler.semantics.scopes import Scope
from autoc.compiler.semantics.types import BINT, OBJECT, VOID_POINTER

# For each operator: its symbol, and its slot when done in place.
_OPERATORS = {"add": ("+", "add"), "sub": ("-", "subtract"), "mul": ("*", "multiply"), "truediv": ("/", "true_divide"),
              "floordiv": ("//", "floor_divide"), "mod": ("%", "remainder"), "matmul": ("@", "matrix_multiply"),
              "and": ("&", "and"), "or": ("|", "or"), "xor": ("^", "xor")}
_SUBSCRIPTS = {"item": "__getitem__", "index": "__getitem__", "set item": "__setitem__", "set index": "__setitem__"}
_IS_PEER = c_operation("ac_is_peer({0}, {1})", BINT, "is peer")
# A reflected method is never called for two of a class.
_IS_NUMBER = c_operation("PyFloat_CheckExact({1}) || PyLong_CheckExact({1})", BINT, "is peer")
_IS_ANSWER = c_operation("{0} != Py_NotImplemented", BINT, "is answer")
_FUNCTION = Primitive("special function", "(PyObject *){0}", fails=None, pure=True, borrows=True)
_YES = Const("1", BINT, 1)


class _Special(NamedTuple):
    name: str
    receiver: ast.AST
    operands: tuple[Value, ...]  # the receiver first
    flags: str = "0"
    peer: ast.AST | None = None
    declined: Primitive | None = None  # on the op's own operands
    in_place: str = ""  # the slot that the class must lack
    is_reflected: bool = False


def _special(module: Module, op: Op) -> _Special | None:
    name, values = operation(op), op.arguments
    match op.site.node:
        case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right) if name in _OPERATORS:
            in_place, (symbol, slot) = isinstance(op.site.node, ast.AugAssign), _OPERATORS[name]
            refusal = Primitive("declined", f'ac_special_refuse({{0}}, {{1}}, "{symbol}{"=" * in_place}")')
            if module.guesses.number(left) in ("int", "float"):
                return _Special(f"__r{name}__", right, values[::-1], "AC_OPERATOR", left, refusal, is_reflected=True)
            return _Special(f"__{name}__", left, values, "AC_OPERATOR", right, refusal, slot * in_place)
        case ast.Compare(left, _, [right]) if name.startswith(("compare ", "test ")):
            reflection = Primitive("declined", f"ac_compare_reflected({{0}}, {{1}}, Py_{name[-2:]})")
            return _Special(f"__{name[-2:].lower()}__", left, values, "0", right, reflection)
        case ast.UnaryOp(_, operand) if name in ("neg", "invert"):
            return _Special(f"__{name}__", operand, values)
        case ast.Subscript(container) if name in _SUBSCRIPTS:
            return _Special(_SUBSCRIPTS[name], container, values)
        case ast.Attribute(owner) if name == "attribute":
            return _Special(str(literal_of(values[1])), owner, values[:1], "AC_PROPERTY")
    return None


def _definition(module: Module, lineage: list[Scope], name: str, decorators: list[str]) -> Scope | None:
    owner = next((scope for scope in lineage if name in scope.bindings), None)
    return next((module.scopes.of[node] for node in getattr(owner and owner.node, "body", ())
                 if isinstance(node, ast.FunctionDef) and node.name == name
                 and list(map(last_name, node.decorator_list)) == decorators), None)


def _expected(module: Module, special: _Special) -> list[Scope]:
    guesses, lineages = module.guesses, module.guesses.lineages(special.receiver)
    found = [_definition(module, lineage, special.name, ["property"] * (special.flags == "AC_PROPERTY"))
             for lineage in lineages]
    has_peer = special.peer is None or guesses.number(special.peer) in ("int", "float") or (
        len(lineages) == 1 and guesses.lineages(special.peer) == lineages)
    overridden = special.in_place and any(f"__i{special.name[2:]}" in scope.bindings
                                          for lineage in lineages for scope in lineage)
    return [scope for scope in dict.fromkeys(found) if scope] if has_peer and all(found) and not overridden else []


def call_specials(module: Module, function: Function) -> None:
    pending = [block for block in function.blocks if not block.cold]
    changed = False
    for block in pending:
        for index, op in enumerate(block.ops):
            if (special := _special(module, op)) and (expected := _expected(module, special)):
                rest = Block(block.depth)
                rest.ops, block.ops, changed = block.ops[index + 1:], block.ops[:index], True
                _Expansion(module, function, op, block).expand(special, expected, rest)
                pending.append(rest)
                break
    if changed:
        include(module, "special.h")
        flow.prune(function)


class _Expansion:
    def __init__(self, module: Module, function: Function, op: Op, block: Block) -> None:
        self.module, self.function, self.op, self.block = module, function, op, block

    def _add(self, primitive: Primitive, *operands: Value, into: Temp | None = None) -> Temp:
        result = into or self.function.temp(primitive.result or BINT)
        self.block.ops.append(step := ops.Call(primitive, operands, [result]))
        step.site, step.handler = self.op.site, self.op.handler if primitive.fails else None
        return result

    def _only_if(self, condition: Value, otherwise: Block) -> None:
        self.block.ops.append(ops.Branch(condition, following := Block(self.block.depth), otherwise, rare=True))
        self.block = following

    def expand(self, special: _Special, expected: list[Scope], rest: Block) -> None:
        op, module, (receiver, *others) = self.op, self.module, special.operands
        generic = Block(self.block.depth, cold=True)
        generic.ops = [op, ops.Goto(rest)]
        flags = special.flags + " | AC_VARIED" * (len(module.guesses.lineages(special.receiver)) > 1)
        cache = module.static("AcMethodTable {} = AC_EMPTY_TABLE", (special.name, flags, expected[0]))
        code = f"ac_special_of(Py_TYPE({{0}}), &{{1}}, {flags}, &{cache}, &_M)"
        if special.in_place:
            code = (f"(Py_TYPE({{0}})->tp_as_number && Py_TYPE({{0}})->tp_as_number->nb_inplace_{special.in_place} "
                    f"? NULL : {code})")
        if special.peer:
            self._only_if(self._add(_IS_NUMBER if special.is_reflected else _IS_PEER, receiver, others[0]), generic)
        self._only_if(found := self._add(c_operation(code, VOID_POINTER, "special"), receiver,
                                         module.constant(special.name)), generic)
        callee = self._add(_FUNCTION, found)
        boxed = [value if value.is_object else self._add(rules.BOXES[rules.kind_of_type(value.type)], value)
                 for value in special.operands]
        result = op.results[0] if op.results and op.results[0].is_object else self.function.temp(OBJECT)
        self._add(primitives.call(len(boxed), 0), callee, NULL, *boxed, into=result)
        assert isinstance(call := self.block.ops[-1], ops.Call)
        call.expected = tuple(expected)
        answered = Block(self.block.depth)
        if special.declined:
            self._only_if(self._add(_IS_ANSWER, result), declined := Block(self.block.depth, cold=True))
            self.block.ops.append(ops.Goto(answered))
            self.block = declined
            self._add(special.declined, *op.arguments, into=result)
        self.block.ops.append(ops.Goto(answered))
        self.block = answered
        if op.results and result is not op.results[0]:
            self._add(primitives.TRUTH, result, into=op.results[0])
        self.block.ops.append(ops.Goto(rest))


@rewrites("is peer")
def is_peer(s: Specialiser, op: ops.Call) -> bool:
    receiver, other = op.arguments
    if isinstance(literal_of(other), int | float) or (other in s.raw and s.kind(other) in "idum"):
        s.aliases[op.results[0]] = _YES
    else:
        code = "{0} == {1} || " * (op.primitive is _IS_PEER) + "{1} == &PyFloat_Type || {1} == &PyLong_Type"
        s.aliases[op.results[0]] = s.compute(code, BINT, s.class_of(receiver), s.class_of(other), reads="")
    return True


@rewrites("special")
def special_of(s: Specialiser, op: ops.Call) -> bool:
    receiver, name = op.arguments
    code = op.primitive.code.replace("Py_TYPE({0})", "{0}")
    s.aliases[op.results[0]] = s.attempt("special", code, VOID_POINTER, [s.class_of(receiver), name], reads="")
    return True


@rewrites("special function")
def special_function(s: Specialiser, op: ops.Call) -> bool:
    method = s.aliases[op.results[0]] = s.function.temp(OBJECT)
    s.add(ops.Call(op.primitive._replace(reads=""), [s.value(op.arguments[0])], [method]))
    method.solid = True
    s.own_methods.add(method)
    s.facts.peeked.add(op.results[0])
    return True


@rewrites("is answer")
def is_answer(s: Specialiser, op: ops.Call) -> bool:
    value = op.arguments[0]
    s.aliases[op.results[0]] = _YES if value in s.raw else s.compute(op.primitive.code, BINT, s.value(value))
    return True
