"""Calls the body of a special method of this module's `cdef class` straight from the operation that needs it.

The operand's exact type is tested first, and anything else takes the usual way. Which class to test for is known from
the operand's declared type. In a loop, a plain object is guessed to be of a class that has the method, if few do.
"""

from __future__ import annotations

from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Function
from autoc.compiler.ir.values import Temp
from autoc.compiler.lower.extensions import BINARY_SLOTS
from autoc.compiler.lower.module import Method, Module
from autoc.compiler.passes.answers import slot_value
from autoc.compiler.semantics.types import OBJECT, Extension

_MOST_GUESSES = 2
_LARGEST_INLINED = 10  # ops


class Special(NamedTuple):
    name: str
    operands: tuple[int, ...]  # those of the op that the method gets, in its order
    is_guessed: bool = True  # otherwise the runtime's way is quick enough to leave plain objects to it


# By the C function that an operation calls.
_SPECIALS = {
    "ac_length": Special("__len__", (0,)),
    "ac_hash": Special("__hash__", (0,)),
    "ac_truth": Special("__bool__", (0,)),
    "ac_compare_contains": Special("__contains__", (1, 0)),
    "ac_set_attribute": Special("__setattr__", (0, 1, 2)),
    "ac_item_get": Special("__getitem__", (0, 1), False),
    "ac_item_set": Special("__setitem__", (0, 1, 2), False),
    **{f"ac_operator_i{name}": Special(f"__i{name}__", (0, 1)) for name in BINARY_SLOTS if name != "pow"}}


def _returns_self(function: Function) -> bool:
    """Such an operator never leaves the operation to another, by NotImplemented."""
    return all(block.terminator.arguments == (function.parameters[1],)
               for block in function.blocks if isinstance(block.terminator, ops.Return))


def _is_tiny(function: Function) -> bool:
    """No larger in line than a call of it is."""
    listed = list(function.ops())
    return len(listed) <= _LARGEST_INLINED and not any(
        op.handler or (isinstance(op, ops.Call) and op.primitive.name == "call C") for op in listed)


def _targets(module: Module, bodies: dict[str, Function]) -> dict[str, dict[Extension, Method]]:
    """For each C function, the classes with a method that does all of its job."""
    found: dict[str, dict[Extension, Method]] = {}
    for kind in module.classes:
        if kind.builtin_base or not all(owner in module.classes and "__nonzero__" not in module.classes[owner].defined
                                        for owner in kind.lineage()):
            continue
        for function, special in _SPECIALS.items():
            method = module.method(kind, special.name, len(special.operands))
            is_indexed = special.name.endswith("item__") and any(
                owner.options.get("collection_type") for owner in kind.lineage())
            if method and not is_indexed and (
                    not function.startswith("ac_operator") or _returns_self(bodies[method.entry.body])):
                found.setdefault(function, {})[kind] = method
    return found


def call_specials_directly(module: Module) -> None:
    bodies = {function.c_name: function for function in module.functions}
    targets = _targets(module, bodies)
    for method in (method for methods in targets.values() for method in methods.values()):
        body = bodies[method.entry.body]
        body.always_inline = _is_tiny(body) and module.program.request.debug_root is None
    for function in module.functions if targets else ():
        for block in function.blocks:
            for op in block.ops if not block.cold and (block.depth or not function.run_once) else ():
                if isinstance(op, ops.Call) and (called := op.primitive.code.partition("(")[0]) in targets:
                    _redirect(op, _SPECIALS[called], targets[called], block.depth > 0)


def _redirect(op: ops.Call, special: Special, methods: dict[Extension, Method], in_loop: bool) -> None:
    receiver = op.arguments[special.operands[0]]
    if isinstance(receiver.type, Extension):
        kinds = [receiver.type.origin] if receiver.type.origin in methods else []
    else:
        may_guess = special.is_guessed and in_loop and receiver.type is OBJECT and isinstance(receiver, Temp)
        kinds = list(methods) if may_guess and not getattr(receiver, "guess", "") else []
    if not 0 < len(kinds) <= _MOST_GUESSES:
        return
    arguments = [f"{{{index}}}" for index in special.operands]
    tests = "".join(f"Py_TYPE({arguments[0]}) == {kind.type_object}_class.sealed ? "
                    f"{slot_value(special.name, methods[kind], ', '.join(arguments))} : " for kind in kinds)
    usual = op.primitive
    op.primitive = usual._replace(code=f"({tests}{usual.code})", cold=f"({tests}{usual.cold or usual.code})")
