"""External macros that assign to an object variable, as `#define RESIZE(b, n) _PyBytes_Resize(&b, n)` does.

For the length of the call, the variable's reference moves to a C variable. Any other macro gets objects as rvalues, so
the C compiler refuses one that assigns.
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
from autoc.compiler.semantics.types import OBJECT_ADDRESS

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


def call(b: Builder, macro: str, written: list[tuple[int, ast.expr]], arguments: list[Value],
         perform: Callable[[], Value]) -> Value:
    """`perform` makes the call with `arguments`, which are changed here."""
    variables = {index: node.id for index, node in written if isinstance(node, ast.Name) and arguments[index].is_object
                 and (binding := names.binding_of(b, node.id)) and isinstance(b.storage.get(binding), Slot)}
    kinds = {index: arguments[index].type for index in sorted(variables and _assigned(b, macro) & variables.keys())}
    if not kinds:
        return perform()
    for index in kinds:
        given, arguments[index] = arguments[index], b.local("assigned", OBJECT_ADDRESS)
        b.add(ops.Write(arguments[index], b.call(_TAKE, given)))
        names.store(b, variables[index], NONE)

    def give_back() -> None:
        for index, kind in kinds.items():
            primitive = Primitive("give back", "{0} ? {0} : Py_NewRef(Py_None)", kind, None)
            names.store(b, variables[index], b.call(primitive, arguments[index]))

    results: list[Value] = []
    b.protect(lambda: results.append(perform()), give_back, give_back)
    return results[0]
