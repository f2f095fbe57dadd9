"""`@cython.ufunc`: a loop over arrays for each copy of a C function, and the NumPy ufunc that chooses among them."""

from __future__ import annotations

from autoc.compiler.ir.ops import Function, Primitive
from autoc.compiler.ir.values import Const, Place, Value
from autoc.compiler.lower import c_calls, functions, names
from autoc.compiler.lower.builder import Builder, lowers, number, text
from autoc.compiler.lower.coerce import coerce, field_of, spelled, write
from autoc.compiler.lower.docstrings import docstring
from autoc.compiler.lower.module import NULL
from autoc.compiler.semantics import types
from autoc.compiler.semantics.fused import Ufunc
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import OBJECT, SSIZE, VOID_POINTER, CTuple, Number, Object, Pointer, Type

_NEW_UFUNC = Primitive("ufunc", "ac_ufunc_new({0}, {1}, {2}, {3}, {4}, {5}, {6})")
_LOOP_PARAMETERS = (Pointer(types.CHARS), Pointer(SSIZE), Pointer(SSIZE), VOID_POINTER)


def _outputs(kind: types.Function) -> list[Type]:
    return kind.returns.items if isinstance(kind.returns, CTuple) else [kind.returns]


def _type_number(kind: Type) -> str:
    if isinstance(kind, Object):
        return "AC_UFUNC_OBJECT"
    if types.is_bool(kind):
        return "AC_UFUNC_BOOL"
    if not isinstance(kind, Number):
        raise Problem(None, f"a ufunc takes and returns numbers and Python objects, not '{kind}'")
    family = "INTEGER" if isinstance(kind, types.Int) else "FLOAT" if isinstance(kind, types.Float) else "COMPLEX"
    return f"AC_UFUNC_{family}({kind.qualified(False).declare()})"


def _loop(b: Builder, function: CFunction) -> None:
    arrays, length, strides, _ = (functions.new_parameter(b, kind) for kind in _LOOP_PARAMETERS)
    inputs = [parameter.type for parameter in function.type.parameters]
    kinds = [*inputs, *_outputs(function.type)]
    starts = [b.compute(f"{{0}}[{index}]", types.CHARS, arrays) for index in range(len(kinds))]
    steps = [b.compute(f"{{0}}[{index}]", SSIZE, strides) for index in range(len(kinds))]

    def element(index: int, position: Value) -> Place:
        kind = kinds[index].qualified(False)
        stored = OBJECT if isinstance(kind, Object) else types.UCHAR if types.is_bool(kind) else kind
        code = f"(*({spelled(stored)} *)({{0}} + {{1}} * {{2}}))"
        return Place(code, (starts[index], steps[index], position), stored)

    def step(position: Value) -> None:
        arguments = [coerce(b, b.read(element(index, position)), kind) for index, kind in enumerate(inputs)]
        result = c_calls.call_c(b, names.function_value(b, function), arguments, function)
        parts = [result]
        if isinstance(result.type, CTuple):
            parts = [b.read(field_of(result, field)) for field in result.type.fields.values()]
        for index, part in enumerate(parts, len(inputs)):
            value = b.compute("{0} != 0", types.BINT, part) if types.is_bool(part.type) else part
            write(b, element(index, position), value)

    b.count(b.compute("{0}[0]", SSIZE, length), step)


def _lower_loop(b: Builder, name: str, function: CFunction) -> str:
    """NumPy may release the GIL around a loop. It looks for an exception afterwards."""
    c_name = b.program.c_name("u", name)
    kind = function.type
    has_objects = any(isinstance(each, Object) for each in (*kind.c_parameters(), kind.returns))

    def new() -> Function:
        loop = Function(name, c_name, types.VOID)
        loop.nogil, loop.with_gil, loop.error_value = True, has_objects or not kind.nogil, None
        return loop

    def lower() -> None:
        functions.Context(b.module, b.module.scopes.module, function.namespace, function.directives).lower(
            new, lambda inner: _loop(inner, function))

    b.module.pending.append(lower)
    return c_name


@lowers(Ufunc)
def ufunc_statement(b: Builder, node: Ufunc) -> None:
    b.statements(node.copies)
    copies = [symbol for made in node.copies if isinstance(symbol := b.namespace.symbols[made.name], CFunction)]
    kind, name = copies[0].type, node.target.id
    if not kind.parameters or kind.optional or kind.varargs:
        raise Problem(node, "a ufunc needs at least one parameter, and cannot have optional ones")
    numbers = [_type_number(each) for function in copies
               for each in (*function.type.c_parameters(), *_outputs(function.type))]
    table = b.module.static(f"const char {{}}[] = {{{', '.join(numbers)}}}", node)
    loops = b.module.static(f"void *{{}}[{len(copies)}]", (node, "loops"))
    for index, function in enumerate(copies):
        write(b, Place(f"{loops}[{index}]", (), VOID_POINTER),
              Const(f"(void *){_lower_loop(b, name, function)}", VOID_POINTER))
    doc = docstring(b, node.doc)
    counts = map(number, (len(copies), len(kind.parameters), len(_outputs(kind))))
    made = b.call(_NEW_UFUNC, text(name), text(doc) if doc else NULL, Const(loops, VOID_POINTER),
                  Const(table, types.CONST_CHARS), *counts)
    names.store(b, name, made)
