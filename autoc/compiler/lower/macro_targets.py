"""External macros that assign to an object variable, as `#define RESIZE(b, n) _PyBytes_Resize(&b, n)` does.

For the length of the call, the variable's reference moves to a C variable. Any other macro gets objects as rvalues, so
the C compiler refuses one that assigns. The same serves a function that is given `&<PyObject *&>variable`.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Value
from autoc.compiler.lower import names
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.module import NONE
from autoc.compiler.lower.storage import Slot
from autoc.compiler.semantics.types import OBJECT_ADDRESS, Pointer
from autoc.compiler.syntax import nodes

_OF_CPYTHON = ("Py_CLEAR", "Py_SETREF", "Py_XSETREF")
_TAKE = Primitive("take", "Py_NewRef({0})", OBJECT_ADDRESS, None)


def _assigned(b: Builder, macro: str) -> set[int]:
    """The positions of the parameters that it may assign to, as far as verbatim C tells."""
    found = {0} if macro in _OF_CPYTHON else set()
    definition = rf"#\s*define\s+{re.escape(macro)}\(([^)]*)\)((?:.*\\\n)*.*)"
    for text in (text for text in b.program.preamble if macro in text):
        for parameters, body in re.findall(definition, text):
            for index, name in enumerate(map(re.escape, map(str.strip, parameters.split(",")))):
                taken = rf"((?<!&)&|({'|'.join(_OF_CPYTHON)})\s*\()[\s(]*{name}\b(?!\)*\s*->)"
                if re.search(rf"{taken}|\b{name}[\s)]*=(?!=)", body):
                    found.add(index)
    return found


def _variable(b: Builder, node: ast.expr) -> str | None:
    is_local = isinstance(node, ast.Name) and (binding := names.binding_of(b, node.id)) and isinstance(
        b.storage.get(binding), Slot)
    return node.id if is_local and isinstance(node, ast.Name) else None


def addressed(b: Builder, node: ast.expr) -> ast.expr | None:
    """The object variable in `&<PyObject *&>variable`."""
    match node:
        case nodes.CAddress(nodes.CCast(nodes.CReference(nodes.CPointer()), operand)) if _variable(b, operand):
            return operand
    return None


def call(b: Builder, macro: str, written: list[tuple[int, ast.expr]], arguments: list[Value],
         perform: Callable[[], Value]) -> Value:
    """`perform` makes the call with `arguments`, which are changed here."""
    variables = {index: name for index, node in written
                 if arguments[index].is_object and (name := _variable(b, addressed(b, node) or node))}
    by_address = {index for index, node in written if index in variables and not isinstance(node, ast.Name)}
    kinds = {index: arguments[index].type
             for index in sorted(variables and (_assigned(b, macro) & variables.keys()) | by_address)}
    if not kinds:
        return perform()
    holders = {index: b.local("assigned", OBJECT_ADDRESS) for index in kinds}
    for index, holder in holders.items():
        b.add(ops.Write(holder, b.call(_TAKE, arguments[index])))
        names.store(b, variables[index], NONE)
        arguments[index] = b.compute("&{0}", Pointer(OBJECT_ADDRESS), holder) if index in by_address else holder

    def give_back() -> None:
        for index, kind in kinds.items():
            primitive = Primitive("give back", "{0} ? {0} : Py_NewRef(Py_None)", kind, None)
            names.store(b, variables[index], b.call(primitive, holders[index]))

    results: list[Value] = []
    b.protect(lambda: results.append(perform()), give_back, give_back)
    return results[0]
