"""Lets a special method whose type slot wants a C value hand that over without a box.

Its body then returns the value, or -1 if it raised, and only its entry, which Python calls, makes an object of it.
"""

from __future__ import annotations

from collections import Counter

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Function
from autoc.compiler.ir.values import Const, Value, literal_of
from autoc.compiler.lower import primitives
from autoc.compiler.lower.module import Method, Module
from autoc.compiler.semantics.types import INT, INT64

# The kinds of answer that each method can give, as in AcAnswerKind.
_KINDS = {**dict.fromkeys(("__len__", "__hash__"), ("SIGNED", "UNSIGNED")),
          **dict.fromkeys(("__bool__", "__contains__"), ("BOOL",)),
          **dict.fromkeys(("__setitem__", "__setattr__", "__set__"), ("NONE",))}
_BOXES = {"SIGNED": primitives.BOX_INT, "UNSIGNED": primitives.BOX_UNSIGNED, "BOOL": primitives.BOX_BOOL}
_FROM_OBJECT = {"__len__": "ac_extension_length", "__hash__": "ac_extension_hash", "__bool__": "ac_extension_truth",
                "__contains__": "ac_extension_truth"}


def slot_value(name: str, method: Method, arguments: str) -> str:
    """C that calls the body of a special method, and gives what its type slot returns."""
    call, kind = f"{method.entry.body}({method.function.template}, {arguments})", method.entry.answers
    if name not in _KINDS or kind in ("BOOL", "NONE"):
        return call
    convert = _FROM_OBJECT.get(name, "ac_status_of")
    return f"{convert.replace('extension', 'answered')}({call}, AC_ANSWER_{kind})" if kind else f"{convert}({call})"


def unbox_answers(module: Module) -> None:
    bodies = {function.c_name: function for function in module.functions}
    changed = {}
    for parts in module.classes.values():
        for name, method in parts.methods.items():
            if kind := next((kind for kind in _KINDS.get(name, ()) if _unbox(bodies[method.entry.body], kind)), None):
                changed[method.entry] = method.entry._replace(answers=kind)
                parts.methods[name] = method._replace(entry=changed[method.entry])
    module.entries = [changed.get(entry, entry) for entry in module.entries]


def _unbox(function: Function, kind: str) -> bool:
    uses = Counter(temp for op in function.ops() for temp in op.uses())
    returning = [block for block in function.blocks if isinstance(block.terminator, ops.Return)]
    answers = {block: answer for block in returning if (answer := _answer(block, kind))
               and all(uses[temp] == 1 for temp in block.terminator.uses())}
    if len(answers) < len(returning):
        return False
    for block, answer in answers.items():
        if was_boxed := bool(block.terminator.uses()):
            del block.ops[-2]
        if kind == "BOOL" and was_boxed:  # a bint can be any number, even a constant one
            block.ops.insert(-1, ops.Call(primitives.c_operation("{0} != 0", INT), [answer], [function.temp(INT)]))
            answer = block.ops[-2].results[0]
        block.terminator.arguments = (answer,)
    function.returns, function.error_value = INT if kind in ("BOOL", "NONE") else INT64, "-1"
    return True


def _answer(block: Block, kind: str) -> Value | None:
    """The C value whose box the block returns."""
    returned, = block.terminator.arguments
    literal = literal_of(returned)
    if {"NONE": literal is None, "BOOL": type(literal) is bool}.get(kind) or (
            kind.endswith("SIGNED") and type(literal) is int and -(kind == "SIGNED") * 2 ** 62 <= literal < 2 ** 63):
        return Const(str(literal if type(literal) is int else int(literal is True)), INT64)
    boxing = block.ops[-2] if len(block.ops) > 1 else None
    if isinstance(boxing, ops.Call) and boxing.results == (returned,) and boxing.primitive is _BOXES.get(kind):
        return boxing.arguments[0]
    return None
