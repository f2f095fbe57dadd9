"""The optional parts of the runtime that a module has a use for. See hooks.h.

A module that is waited for asks for few, since each takes a tenth of a second to build, and only speed depends on them.
"""

from __future__ import annotations

import ast
import re
from itertools import compress

from autoc.compiler.ir import flow
from autoc.compiler.ir.ops import Call
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import FORMAT

ALL = ("AC_WANT_LIBRARY", "AC_WANT_SORT", "AC_WANT_STANDARD", "AC_WANT_RECORDS", "AC_WANT_EQUALITY", "AC_WANT_FORMAT")

_TWINNED = {"heappush", "heappop", "heapreplace", "bisect", "bisect_left", "bisect_right", "insort", "insort_right",
            "gcd", "isqrt", "reduce", "pow"}
_RECORD_MAKERS = {"dataclass", "make_dataclass", "namedtuple", "NamedTuple"}
_MOD = re.compile(r"ac_operator_i?mod\(")
_COMPARING = {"__eq__", "__hash__", "__lt__", "__le__", "__gt__", "__ge__"}


def wanted(module: Module) -> list[str]:
    imported = {name.partition(".")[0] for name in module.program.imports}
    texts = {constant for constant in module.constants if isinstance(constant, str)}
    keywords = {name for constant in module.constants if isinstance(constant, tuple) for name in constant
                if isinstance(name, str)}
    methods = {statement.name for node in module.scopes.of if isinstance(node, ast.ClassDef)
               for statement in node.body if isinstance(statement, ast.FunctionDef)}
    has_records = bool(texts & _RECORD_MAKERS)
    return list(compress(ALL, (
        bool(texts & _TWINNED) or ("key" in keywords and bool(texts & {"min", "max", "sorted"})),
        bool(keywords & {"key", "reverse"} and texts & {"sort", "sorted"}),
        bool(imported & {"collections", "enum", "functools"}),
        has_records or "__init__" in methods,
        has_records or "enum" in imported or bool(methods & _COMPARING),
        _formats(module, has_template=any("%" in text for text in texts)))))


def _formats(module: Module, has_template: bool) -> bool:
    """Whether it formats, other than once or for the message of an exception."""
    for function in module.functions:
        doomed = flow.doomed(function)
        for block in function.blocks:
            is_repeated = block not in doomed and (block.depth or not function.run_once)
            if is_repeated and any(
                    (op.primitive is FORMAT and op.arguments[2].is_object)
                    or (has_template and _MOD.match(op.primitive.code))
                    for op in block.ops if isinstance(op, Call)):
                return True
    return False
