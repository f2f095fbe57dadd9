"""The names that debuggers and profilers show. An assembler label gives each C function its dotted source name.

The dots keep these apart from every C name. Exact Python has "py" for its module, whose name is not known to a build.
"""

from __future__ import annotations

import re
from collections import Counter

from autoc.compiler.ir.ops import Function
from autoc.compiler.lower.module import Module


def source_name(function: Function) -> str:
    return function.name.removesuffix(" (quick)")


class Symbols:
    def __init__(self, module: Module) -> None:
        self.prefix = module.program.namespace.name if module.cython else "py"
        self.uses: Counter[str] = Counter()
        self.debugging = module.program.request.debug_root is not None
        self.renamings: list[str] = []  # for the top of the file: gdb goes by the identifier, and not by the label

    def labelled(self, prototype: str, function: Function, role: str = "") -> str:
        """The prototype with a label. `role` tells apart the C functions of one source function."""
        if function.public or not function.c_name.startswith("_"):
            return prototype
        name = ".".join(re.findall(r"\w+", f"{self.prefix}.{source_name(function).replace('<locals>', '')}.{role}"))
        count = self.uses[name.replace(".", "__")] = self.uses[name.replace(".", "__")] + 1
        label = "_" * name[0].isdigit() + name + f".{count}" * (count > 1)
        if self.debugging and (own := re.search(rf"\b{function.c_name}\w*(?=\()", prototype)):
            self.renamings.append(f"#define {own[0]} {label.replace('.', '__')}")
        # Were a body inlined into its entry, gdb would step over all of it as one line of the entry.
        apart = " AC_NOINLINE" * (self.debugging and role == "body")
        return f'{prototype.removesuffix(";")} __asm__("{label}"){apart};'
