"""A kernel as a Python function that can start at any of its steps.

Each step runs only if its number is at least `__at__`, which goes back to zero on a loop's next trip.
"""

from __future__ import annotations

import ast
import warnings
from types import CodeType

from autoc.compiler.tasks.kernels.steps import Break, Call, Continue, If, Kernel, Loop, Step, walk

_POSITION = ("lineno", "col_offset", "end_lineno", "end_col_offset")


def number_steps(kernel: Kernel) -> None:
    """The odd number after a step's own stands for the middle of a call, or the moment after a fork."""
    for index, step in enumerate(walk(kernel.steps)):
        step.number = 2 * index


def _parse(text: str, place: ast.AST) -> list[ast.stmt]:
    body = ast.parse(text).body
    for part in (part for statement in body for part in ast.walk(statement)):
        for name in _POSITION if "lineno" in part._attributes else ():
            setattr(part, name, getattr(place, name))
    return body


def _last(steps: list[Step], otherwise: int) -> int:
    return max((step.number + 1 for step in walk(steps)), default=otherwise)


def _statements(steps: list[Step]) -> list[ast.stmt]:
    return [statement for step in steps for statement in _step(step)]


def _step(step: Step) -> list[ast.stmt]:
    number, target = step.number, f"{step.target.python} = " if step.target else ""
    if isinstance(step, If):
        test = f"({step.python}) if __at__ <= {number} else __at__ <= {_last(step.then, number)}"
        text = f"if {test}: pass"
    elif isinstance(step, Loop):
        text = "while True: __at__ = 0"
    else:
        text = {Break: "break", Continue: "__at__ = 0; continue"}.get(type(step)) or f"{target}{step.python}"
    if not step.blocks():
        resumed = f"elif __at__ == {number + 1}: {target}__callee__()" * (type(step) is Call)
        return _parse(f"if __at__ <= {number}: {text}\n{resumed}", step.node)
    [outer] = _parse(f"if __at__ <= {_last([step], number)}:\n {text}", step.node)
    assert isinstance(outer, ast.If) and isinstance(inner := outer.body[0], ast.If | ast.While)
    first, *rest = map(_statements, step.blocks())
    inner.body[:0], inner.orelse = first, rest[0] if rest else []
    return [outer]


def python_form(kernel: Kernel) -> CodeType:
    names = ["__at__", "__callee__", "__scope__", "__help__", *dict.fromkeys(each.python for each in kernel.variables)]
    with warnings.catch_warnings(action="ignore"):
        [function] = _parse(f"def resumption({', '.join(names)}): pass", kernel.node)
        assert isinstance(function, ast.FunctionDef)
        function.body[:0] = _statements(kernel.steps)
        function.name = getattr(kernel.node, "name", "<lambda>")
        module = compile(ast.Module([function], []), "", "exec", dont_inherit=True, optimize=0)
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))
