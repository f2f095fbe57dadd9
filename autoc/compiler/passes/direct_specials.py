"""Calls the body of a special method of this module's `cdef class` straight from the operation that needs it.

The operand's exact type is tested first, and anything else takes the usual way. Which class to test for is known from
the operand's declared type. In a loop, a plain object is guessed to be of a class that has the method, if few do.
"""

from __future__ import annotations

from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Function
from autoc.compiler.ir.values import Temp, Value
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
    tested: int = 1  # how many of the operands must be of the class
    outcome: str = "CALL"  # C for the op's result, where CALL gives what the type slot would
    unless: str = ""  # a method that would come first


def _comparisons(op: str, method: str, call: str = "CALL", unless: str = "") -> dict[str, Special]:
    outcome = f"ac_compared({call}, {{0}}, {{1}}, Py_{op})"
    special = Special(method, (0, 1), True, 2, outcome, unless)
    return {f"compare {op}": special, f"test {op}": special._replace(outcome=f"ac_extension_truth({outcome})")}


# By the code of the operation's primitive, or its name where that has several forms.
_SPECIALS = {
    "ac_length({0})": Special("__len__", (0,)),
    "ac_hash({0})": Special("__hash__", (0,)),
    "ac_truth({0})": Special("__bool__", (0,), unless="__nonzero__"),
    "ac_compare_contains({1}, {0})": Special("__contains__", (1, 0)),
    "ac_set_attribute({0}, {1}, {2}, {3})": Special("__setattr__", (0, 1, 2)),
    "ac_item_get({0}, {1})": Special("__getitem__", (0, 1), False),
    "ac_item_set({0}, {1}, {2})": Special("__setitem__", (0, 1, 2), False),
    **{f"ac_operator_i{name}({{0}}, {{1}})": Special(f"__i{name}__", (0, 1)) for name in BINARY_SLOTS if name != "pow"},
    **{code: special for op in ("LT", "LE", "EQ", "GT", "GE")
       for code, special in _comparisons(op, f"__{op.lower()}__").items()},
    **_comparisons("NE", "__eq__", "ac_extension_inverse(CALL)", "__ne__")}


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
    """For each operation, the classes with a method that does its job."""
    found: dict[str, dict[Extension, Method]] = {}
    for kind in module.classes:
        lineage = kind.lineage()
        if kind.builtin_base or not all(owner in module.classes for owner in lineage):
            continue
        defined = {name for owner in lineage for name in module.classes[owner].defined}
        if any(owner.options.get("collection_type") for owner in lineage):  # its slots may adjust an index
            defined -= {"__getitem__", "__setitem__"}
        for code, special in _SPECIALS.items():
            if special.name in defined and not defined & {special.unless, "__richcmp__" * (special.tested == 2)}:
                method = module.method(kind, special.name, len(special.operands))
                if method and (not code.startswith("ac_operator") or _returns_self(bodies[method.entry.body])):
                    found.setdefault(code, {})[kind] = method
    return found


def _classes_to_test(operands: list[Value], classes: list[Extension], may_guess: bool) -> list[Extension]:
    temps = [value for value in operands if isinstance(value, Temp) and not value.guess]
    if len(temps) < len(operands):
        return []
    declared = {(temp.declared or temp.type).origin for temp in temps} - {OBJECT}
    if declared:
        return [kind for kind in classes if {kind} == declared]
    return classes if may_guess and len(classes) <= _MOST_GUESSES else []


def _redirect(op: ops.Call, special: Special, methods: dict[Extension, Method], in_loop: bool) -> list[Method]:
    """Returns the methods that the op now calls."""
    tested = special.operands[:special.tested]
    kinds = _classes_to_test([op.arguments[index] for index in tested], list(methods), special.is_guessed and in_loop)
    arguments = ", ".join(f"{{{index}}}" for index in special.operands)
    choices = "".join(
        " && ".join(f"Py_TYPE({{{index}}}) == {kind.type_object}_class.sealed" for index in tested)
        + f" ? {special.outcome.replace('CALL', slot_value(special.name, methods[kind], arguments))} : "
        for kind in kinds)
    if choices:
        usual = op.primitive
        op.primitive = usual._replace(code=f"({choices}{usual.code})", cold=f"({choices}{usual.cold or usual.code})")
    return [methods[kind] for kind in kinds]


def call_specials_directly(module: Module) -> None:
    bodies = {function.c_name: function for function in module.functions}
    targets = _targets(module, bodies)
    called = set()
    for function in module.functions if targets else ():
        for block in function.blocks:
            for op in block.ops if not block.cold and (block.depth or not function.run_once) else ():
                if isinstance(op, ops.Call) and op.handler and not op.quiet and not op.primitive.pure:
                    for key in targets.keys() & {op.primitive.code, op.primitive.name}:
                        called.update(_redirect(op, _SPECIALS[key], targets[key], block.depth > 0))
    for method in called if module.program.request.debug_root is None else ():
        bodies[method.entry.body].always_inline = _is_tiny(bodies[method.entry.body])
