"""The IR as text, for people and for tests."""

from __future__ import annotations

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Function, Op
from autoc.compiler.ir.values import NOT_LITERAL, Const, Local, Place, Temp, Value

_PLAIN_C = ("c", "guard", "check", "set number", "unset number")  # their names say less than their code


class _Printer:
    def __init__(self, function: Function) -> None:
        self.labels = {block: f"L{index}" for index, block in enumerate(function.blocks)}
        self.numbers: dict[Temp, int] = {}

    def value(self, value: Value) -> str:
        if isinstance(value, Temp):
            return f"t{self.numbers.setdefault(value, len(self.numbers))}"
        if isinstance(value, Const):
            return value.code if value.literal is NOT_LITERAL else repr(value.literal)
        if isinstance(value, Place):
            return value.template.format(*map(self.value, value.operands))
        assert isinstance(value, Local)
        return value.name

    def op(self, op: Op) -> str:
        values = list(map(self.value, op.arguments))
        results = list(map(self.value, op.results))
        if isinstance(op, ops.Call) and op.primitive.name in _PLAIN_C:
            code = op.primitive.code.format(*values, **{f"r{index}": name for index, name in enumerate(results)})
            text = code if op.primitive.fails is None else f"{op.primitive.name} {code}"
        elif isinstance(op, ops.Call):
            text = f"{op.primitive.name}({', '.join(value for value in values if not value.startswith('&_c'))})"
        elif isinstance(op, ops.Assign | ops.Write):
            text = " = ".join(values)
        elif isinstance(op, ops.Load):
            text = op.variable.name
        elif isinstance(op, ops.Store):
            text = f"{op.variable.name} = {values[0]}" if values else f"del {op.variable.name}"
        else:
            targets = [self.labels[target] for target in op.targets] if isinstance(op, ops.Terminator) else []
            text = f"{type(op).__name__.lower()} {', '.join(values + targets)}".rstrip()
        if op.handler:
            releases = "".join(f"release {self.value(temp)}, " for temp in op.cleanup)
            text += f" else {releases}{self.labels[op.handler]}"
        return f"{', '.join(results)} = {text}" if results else text


def show(function: Function) -> str:
    printer = _Printer(function)
    lines = [f"{function.name}({', '.join(f'{printer.value(temp)}: {temp.type}' for temp in function.parameters)}):"]
    for block in function.blocks:
        lines.append(f"{printer.labels[block]}:{' (cold)' * block.cold}")
        lines += [f"    {printer.op(op)}" for op in block.ops]
    return "\n".join(lines)
