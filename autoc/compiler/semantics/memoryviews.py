"""The types `double[:, ::1]` and `ndarray[double, ndim=2]`.

A typed memoryview is a Python object of the runtime's own class, so it can go wherever an object can. The older buffer
syntax is an ordinary object type with a note of the memoryview that a variable of that type keeps beside it.
"""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import Problem, unsupported
from autoc.compiler.semantics.types import Array, Extension, Number, Object, Pointer, Struct, Type
from autoc.compiler.syntax import nodes

if TYPE_CHECKING:
    from autoc.compiler.semantics.resolve import Resolver

MAX_AXES = 8
# A layout has one of these for each axis. FOLLOWS is any other axis of a view that is contiguous as a whole.
STRIDED, CONTIGUOUS, FOLLOWS, GENERIC, INDIRECT, POINTERS = "scfgip"
_SPECIFIERS = {"strided": STRIDED, "contiguous": CONTIGUOUS, "generic": GENERIC, "indirect": INDIRECT,
               "indirect_contiguous": POINTERS}
_AXIS_NAMES = {letter: f"::{name}" for name, letter in _SPECIFIERS.items()} | {STRIDED: ":", FOLLOWS: ":"}
_OPTIONS = ("dtype", "ndim", "mode", "negative_indices", "cast")
DEFAULTS_ATTRIBUTE = "__cythonbufferdefaults__"


class MemoryView(Object):
    def __init__(self, item: Type, layout: str) -> None:
        self.item, self.layout = item, layout
        axes = ["::1" if axis == CONTIGUOUS and self.order else _AXIS_NAMES[axis] for axis in layout]
        written = "object" if item.qualified(False) is types.OBJECT else item
        const = "const " * (item.const and isinstance(item, Object))
        super().__init__(f"{const}{written}[{', '.join(axes)}]", "&ac_memobject_type")

    @property
    def ndim(self) -> int:
        return len(self.layout)

    @property
    def is_indirect(self) -> bool:
        return any(axis in (GENERIC, INDIRECT, POINTERS) for axis in self.layout)

    @property
    def order(self) -> str:
        """"C" or "F" if it is contiguous as a whole."""
        return next((order for order in "CF" if self.layout == contiguous(self.ndim, order)), "")

    def same(self, other: Type) -> bool:
        return isinstance(other, MemoryView) and self.same_parameter(other) and self.item.const == other.item.const

    def same_parameter(self, other: Type) -> bool:
        return isinstance(other, MemoryView) and self.layout == other.layout and same_items(self.item, other.item)

    def conforms_to(self, other: MemoryView) -> bool:
        """Whether every view of this type is also one of the other."""
        weaker = {CONTIGUOUS: STRIDED, FOLLOWS: STRIDED, POINTERS: INDIRECT}
        return (self.ndim == other.ndim and same_items(self.item, other.item) and self.item.const <= other.item.const
                and all(theirs in (mine, weaker.get(mine), GENERIC)
                        for mine, theirs in zip(self.layout, other.layout, strict=True)))


class Buffer(MemoryView):
    """What the buffer syntax asks for."""

    mode = "full"
    wraps = True
    casts = False


_VIEWS: dict[tuple[Type, bool, str, str], MemoryView] = {}


def view_of(item: Type, layout: str) -> MemoryView:
    """Inference tells types apart by identity, so each is made once."""
    key = item.origin, item.const, item.declare() + str(item), layout
    if key not in _VIEWS:
        _VIEWS[key] = MemoryView(item, layout)
    return _VIEWS[key]


def has_buffer(kind: Type | None) -> bool:
    return isinstance(kind, MemoryView) or (isinstance(kind, Object) and kind.buffer is not None)


def contiguous(ndim: int, order: str) -> str:
    others = FOLLOWS * (ndim - 1)
    return others + CONTIGUOUS if order == "C" else CONTIGUOUS + others


def same_items(a: Type, b: Type) -> bool:
    if isinstance(a, types.Int) and isinstance(b, types.Int):
        return (a.bits, a.signed) == (b.bits, b.signed)
    return a.same(b)


def check_item(node: ast.AST | None, item: Type, member: bool = False) -> Type:
    if isinstance(item, Struct) and item.kind == "struct" and item.origin.complete:
        for field in item.origin.fields.values():
            check_item(node, field.type, True)
    elif isinstance(item, Array) and item.size is not None:
        check_item(node, item.target, True)
    elif isinstance(item, MemoryView) or not isinstance(item, Number | Object | Pointer) or (
            isinstance(item, Pointer) and not member):
        raise Problem(node, f"a buffer cannot hold values of type '{item}'")
    return item


def _axis(resolver: Resolver, node: ast.expr) -> str:
    """The axis's letter, or "1" for `::1`."""
    if not isinstance(node, ast.Slice):
        raise Problem(node, "each axis of a memoryview must be written with ':'")
    if bound := node.lower or node.upper:
        raise Problem(bound, "an axis of a memoryview type takes no start or stop")
    if node.step is None:
        return STRIDED
    if isinstance(node.step, ast.Constant) and node.step.value == 1:
        return "1"
    package, _, name = getattr(resolver.namespace.lookup(node.step), "path", "").partition(".")
    if package != "view" or name not in _SPECIFIERS:
        raise Problem(node.step, f"the step of an axis must be 1, or from cython.view: {', '.join(_SPECIFIERS)}")
    return _SPECIFIERS[name]


def _layout(resolver: Resolver, written: list[ast.expr]) -> str:
    if len(written) > MAX_AXES:
        raise Problem(written[0], f"a memoryview has at most {MAX_AXES} dimensions")
    axes = "".join(_axis(resolver, node) for node in written)
    direct = axes[max(map(axes.rfind, (GENERIC, INDIRECT, POINTERS))) + 1:]
    indirect = axes[:len(axes) - len(direct)]
    packed = [index for index, axis in enumerate(axes) if axis in ("1", CONTIGUOUS)]
    if len(packed) > 1:
        raise Problem(written[packed[1]], "only one axis of a memoryview can be contiguous")
    if packed and packed[0] not in (len(indirect), len(axes) - 1):
        raise Problem(written[packed[0]], "the contiguous axis must be the last, or the first after any indirect ones")
    return indirect + direct.replace(STRIDED, FOLLOWS).replace("1", CONTIGUOUS) if "1" in direct else axes


def memoryview_type(resolver: Resolver, node: ast.AST, item: Type, axes: list[ast.expr]) -> MemoryView:
    return view_of(check_item(node, item), _layout(resolver, axes))


def buffer_defaults(node: nodes.CVariable) -> dict[str, ast.expr]:
    """The options that a class gives for when it is used with the buffer syntax."""
    if not isinstance(node.value, ast.Dict) or not all(
            isinstance(key, ast.Constant) and key.value in _OPTIONS for key in node.value.keys):
        raise Problem(node, f"{DEFAULTS_ATTRIBUTE} must be a dict of buffer options")
    return dict(zip((getattr(key, "value", "") for key in node.value.keys), node.value.values, strict=True))


def _options(node: ast.AST, base: Object, arguments: list[ast.expr]) -> dict[str, ast.expr]:
    if len(arguments) > 2:
        raise Problem(arguments[2], "only dtype and ndim can be given without their names")
    options = dict(zip(_OPTIONS, arguments, strict=False))
    for keyword in node.keywords if isinstance(node, nodes.CIndexed) else ():
        if keyword.arg not in _OPTIONS:
            raise Problem(keyword, f"'{keyword.arg}' is not a buffer option")
        if keyword.arg in options:
            raise Problem(keyword, f"the buffer option '{keyword.arg}' is given twice")
        options[keyword.arg] = keyword.value
    for owner in base.lineage() if isinstance(base, Extension) else ():
        options = owner.buffer_defaults | options
    return options


def buffer_type(resolver: Resolver, node: ast.AST, base: Object, arguments: list[ast.expr]) -> Object:
    options = _options(node, base, arguments)
    if "dtype" not in options:
        raise Problem(node, "a buffer needs the type of its items")

    def option(name: str, default: object, allowed: tuple[object, ...]) -> object:
        value = getattr(options[name], "value", None) if name in options else default
        if value not in allowed:
            raise Problem(options[name], f"the buffer option '{name}' must be one of {', '.join(map(repr, allowed))}")
        return value

    ndim = resolver.integer(options["ndim"], "ndim") if "ndim" in options else 1
    if not isinstance(ndim, int) or ndim < 0:
        raise Problem(options["ndim"], "ndim must be a constant that is not negative")
    if ndim > MAX_AXES:
        raise unsupported(options["ndim"], f"a buffer of {ndim} dimensions is")
    layouts = {"full": GENERIC * ndim, "strided": STRIDED * ndim, "c": contiguous(ndim, "C"),
               "fortran": contiguous(ndim, "F")}
    mode = str(option("mode", "full", tuple(layouts)))
    view = Buffer(check_item(options["dtype"], resolver.type(options["dtype"])), layouts[mode])
    view.mode = mode
    view.wraps = bool(option("negative_indices", True, (True, False)))
    view.casts = bool(option("cast", False, (True, False)))
    made = base.of(())
    made.buffer = view
    return made
