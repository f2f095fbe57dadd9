"""The `ast` nodes of newer Pythons, so that the language does not depend on the interpreter that compiles it.

On 3.11, `type_params` is an attribute of every `def` and `class` that the parser makes, but not a field.
"""

from __future__ import annotations

import ast
import sys

from .nodes import node

__all__ = ["Interpolation", "ParamSpec", "TemplateStr", "TypeAlias", "TypeVar", "TypeVarTuple", "type_param"]

if sys.version_info >= (3, 14):
    from ast import Interpolation, TemplateStr
else:

    @node
    class TemplateStr(ast.expr):
        values: list[ast.expr]

    @node
    class Interpolation(ast.expr):
        value: ast.expr
        str: str
        conversion: int
        format_spec: ast.expr | None


if sys.version_info >= (3, 13):
    from ast import ParamSpec, TypeAlias, TypeVar, TypeVarTuple, type_param
else:
    type_param = ast.expr

    @node
    class TypeVar(ast.expr):
        name: str
        bound: ast.expr | None
        default_value: ast.expr | None

    @node
    class ParamSpec(ast.expr):
        name: str
        default_value: ast.expr | None

    @node
    class TypeVarTuple(ast.expr):
        name: str
        default_value: ast.expr | None

    @node
    class TypeAlias(ast.stmt):
        name: ast.Name
        type_params: list[type_param]
        value: ast.expr
