"""Lets the variables of a *tidy* twin borrow: one that makes no objects but numbers, and takes none but scalars out of
others. Whatever it finds in another object stays there until it returns, unless that is a scalar."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Block, Op
from autoc.compiler.ir.values import Const, Temp, Value, Variable
from autoc.compiler.lower.module import NULL
from autoc.compiler.passes.speculation.hoisting import makes_object
from autoc.compiler.passes.speculation.specialiser import Specialiser, guard_op
from autoc.compiler.passes.speculation.survey import operation
from autoc.compiler.semantics.types import OBJECT


def is_tidy(work: list[Op]) -> bool:
    """For a gentle twin whose callees are tidy."""
    return not any(makes_object(op) and operation(op) != "quick call" for op in work)


def borrow_variables(s: Specialiser, blocks: list[Block], tests: dict[Variable, str]) -> dict[Variable, Temp]:
    """`tests` has the variables that may borrow, each with a condition that no scalar meets, if it needs one."""
    work = [op for block in blocks for op in block.ops]
    sources: dict[Value | Variable, list[Op]] = {}
    for op in work:
        for holder in (op.variable,) if isinstance(op, ops.Store) else op.results:
            sources.setdefault(holder, []).append(op)
    lent = {*sources, *s.function.parameters}

    def finds(op: Op) -> bool:
        if isinstance(op, ops.Load):
            return op.variable in lent
        if isinstance(op, ops.Call):
            return op.primitive.borrows or operation(op) == "next item"
        if isinstance(op, ops.Store) and (op.variable not in tests or (
                tests[op.variable] and op.arguments and op not in s.removable)):
            return False
        return all(isinstance(value, Const) or value in lent for value in op.arguments)

    while owning := {holder for holder in sources if holder in lent and not all(map(finds, sources[holder]))}:
        lent -= owning
    temps = {variable: s.function.temp(OBJECT) for variable in tests if variable in lent}
    for temp in temps.values():
        temp.borrowed = temp.nullable = True
    for block in blocks:
        block.ops = [new for op in block.ops for new in _borrowing(s, op, temps, tests)]
    blocks[0].ops[:0] = [ops.Assign(temp, NULL) for temp in temps.values()]
    return temps


def _borrowing(s: Specialiser, op: Op, temps: dict[Variable, Temp], tests: dict[Variable, str]) -> list[Op]:
    if not isinstance(op, ops.Load | ops.Store) or op.variable not in temps:
        return [op]
    held = temps[op.variable]
    if isinstance(op, ops.Load):
        op.results[0].borrowed = True
        s.copies_of_variables.add(op.results[0])
        bound = [guard_op("{0} != NULL", [held], op.handler, reads="")] if op.handler else []
        return [*bound, ops.Assign(op.results[0], held)]
    value, test = op.arguments[0] if op.arguments else NULL, tests[op.variable]
    checks = [guard_op(test, [value], s.exit(s.removable[op]))] if test and isinstance(value, Temp) else []
    return [*checks, ops.Assign(held, value)]
