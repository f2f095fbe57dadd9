"""Puts probes on the operands of the operations that speculation has left generic, to learn what to expect of them.

Specialised code keeps such operations only where there was no guess. The generic copy beside it runs when a guess has
missed, so its probes also watch the operands that have one.
"""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Function, Op, Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value
from autoc.compiler.lower.module import Module
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.survey import operation
from autoc.compiler.semantics.types import OBJECT, VOID_POINTER

_PROBE = Primitive("probe", "AC_PROBE({0}, {1}, {2}, {3})", None, None, pure=True)
_SUBSCRIPTS = ("item", "set item", "index", "set index")
_LOOK_UPS = ("attribute", "set attribute", "method")
# Knowing their operands gains next to nothing, though a wrong guess costs as much as anywhere.
_CHEAP = frozenset(("truth", "bool()", "test EQ", "test NE", "compare EQ", "compare NE", "int()", "float()", "len()",
                    *_LOOK_UPS))
_CERTAIN = frozenset(("len()", *(box.name for box in rules.BOXES.values())))  # of their results' class
_WATCHED = frozenset((*rules.TAKE_NUMBERS, *_SUBSCRIPTS, *_LOOK_UPS, "append to", "len()"))
_SOURCES = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Await, ast.Yield)


def add_probes(module: Module) -> None:
    for function in module.functions if module.program.request.probes else ():
        # In the Cython language, where the import waits for the C compiler, only loops are worth it.
        if not function.run_once and (not module.cython or any(block.depth for block in function.blocks)):
            _add_to(module, function)


def _add_to(module: Module, function: Function) -> None:
    has_missed = function.quick is not None or any(operation(op) == "guard" for op in function.ops())
    certain = {result for op in function.ops() if operation(op) in _CERTAIN for result in op.results}
    for block in function.blocks:
        after_miss = has_missed and block.cold and not function.is_twin
        if not after_miss and (block.cold or (module.cython and not block.depth)):
            continue
        steps, block.ops = block.ops, []
        watched: set[str] = set()
        for op in steps:
            for value, node in _operands(op, function):
                if isinstance(value, Temp | Place) and value.type is OBJECT and value not in certain and (
                        label := _label(module, op, node, after_miss)) and label not in watched:
                    watched.add(label)
                    block.ops.append(_probe(module, function, label, value))
            block.ops.append(op)


def _operands(op: Op, function: Function) -> list[tuple[Value, ast.AST]]:
    """The operands whose class matters, each with the expression that it comes from."""
    name, values = operation(op), op.arguments
    if name not in _WATCHED and not isinstance(op, ops.Return):
        return []
    match op.site.node:
        case ast.Subscript(container, index) if name in _SUBSCRIPTS:
            return [(values[0], container), (values[1], index)]
        case ast.Attribute(receiver) | ast.Call(ast.Attribute(receiver)) if name in _LOOK_UPS:
            return [(values[0], receiver)]
        case ast.Return() if isinstance(op, ops.Return) and function.quick and function.scope:
            return [(values[0], function.scope.node)]
        case ast.AugAssign(left, _, right) | ast.BinOp(left, _, right) if name == "append to":
            return [(Place("AC_SLOT_OBJECT({0})", values[:1], OBJECT), left), (values[1], right)]
        case _ if name not in rules.TAKE_NUMBERS and name != "len()":
            return []
        case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right) | ast.Compare(left, _, [right]):
            nodes = [left, right]
        case ast.UnaryOp(_, operand):
            nodes = [operand]
        case ast.Call(_, nodes, []) if name != "truth":
            values = values[2:] if isinstance(op, ops.Call) and op.builtin else values
        case _:
            return []
    return list(zip(values, nodes, strict=True)) if len(values) == len(nodes) else []


def _label(module: Module, op: Op, node: ast.AST, after_miss: bool) -> str:
    """What `observations` needs to know of a probe; "" if the operand deserves none."""
    guesses, name = module.guesses, operation(op)
    number, known = guesses.number(node), guesses.class_name(node)
    expected = number or known
    if isinstance(op, ops.Return):
        expected = guesses.result(module.scopes.of[node])
        wanted = after_miss and bool(expected)
    elif isinstance(node, ast.BinOp):  # its operands tell all but whether it overflows
        wanted = isinstance(node.op, ast.Mult | ast.LShift) and number == "int" and after_miss
    elif not isinstance(node, _SOURCES):
        wanted = False
    elif name in _LOOK_UPS:  # the attribute of an unknown receiver is taken to be one of the module's own
        wanted, expected = after_miss and guesses.is_unknown(node), "instance"
    elif known in ("array", "ndarray"):
        wanted, expected = after_miss and name in _SUBSCRIPTS, f"{known}:{guesses.item_format(node) or '-'}"
    elif number or known == "list":
        wanted = after_miss
    else:
        wanted = name not in _CHEAP and (not known or (known == "bigint" and guesses.is_observed(node)))
    return f"{guesses.key(node)} {expected}" if wanted else ""


def _probe(module: Module, function: Function, label: str, value: Value) -> ops.Call:
    label = f"{function.name.removesuffix(' (quick)')} {label}"
    profile = Const(f"&{module.static('AcProfile {} = {&_M}', module)}", VOID_POINTER)
    return ops.Call(_PROBE, [profile, module.cache("AcProbeCache", label), module.constant(label), value])
