"""Type inference for the undeclared locals of the Cython language.

A variable takes the type of the first value stored in it. When a later one disagrees, the variable is widened, and the
function is lowered again if that matters. An integer is never inferred where it could overflow.

Literals become C numbers only in a function that uses C types anyway: plain Python code keeps Python's values, and is
not worth a second lowering.
"""

from __future__ import annotations

import ast
from collections.abc import Container, Iterator

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.values import NOT_LITERAL, Local, Value, literal_of
from autoc.compiler.lower.facts import BoundMethod, Count, Inferred, UndeclaredFloat, class_of, has_c_members
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.constants import UNKNOWN, fold, literal
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.scopes import Binding, Scope
from autoc.compiler.semantics.types import OBJECT, PY_INT, Extension, Float, Int, Number, Object, Type

_CANNOT_OVERFLOW = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.RShift, ast.Mod, ast.Not, ast.Invert)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.GeneratorExp)
_SMALL = types.LONG.undeclared(32)


class _Uses:
    """How a function and those inside it use their names."""

    def __init__(self, function: ast.AST, inlined: Container[ast.AST]) -> None:
        self.inlined = inlined
        self.arithmetic: set[str] = set()
        self.inner_arithmetic: set[str] = set()
        self.direct: set[str] = set()  # in arithmetic other than by way of min() or max()
        self.powers: set[str] = set()
        self.given_huge: set[str] = set()  # assigned with a constant such as 2 ** 63, which is an object in Cython
        self.inner_stores: dict[str, list[object]] = {}  # the literal that each one stores, or UNKNOWN
        self._visit(function, False)

    def _visit(self, parent: ast.AST, inner: bool) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.BinOp | ast.AugAssign | ast.UnaryOp) and not isinstance(node.op, _CANNOT_OVERFLOW):
                operands = set(_operand_names(node))
                (self.inner_arithmetic if inner else self.arithmetic).update(operands)
                self.direct.update(_operand_names(node, ()))
                self.powers.update(operands if isinstance(node.op, ast.Pow) else ())
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "abs":
                (self.inner_arithmetic if inner else self.arithmetic).update(_operand_names(node))
                self.direct.update(_operand_names(node, ()))
            elif inner and isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                stored = literal(parent.value) if isinstance(parent, ast.Assign) else UNKNOWN
                self.inner_stores.setdefault(node.id, []).append(stored)
            elif inner and isinstance(name := getattr(node, "asname", None) or getattr(node, "name", None), str):
                self.inner_stores.setdefault(name, []).append(UNKNOWN)
            if isinstance(node, ast.Assign) and any(map(_is_huge, ast.walk(node.value))):
                self.given_huge.update(part.id for target in node.targets for part in ast.walk(target)
                                       if isinstance(part, ast.Name))
            self._visit(node, inner or (isinstance(node, _FUNCTIONS) and node not in self.inlined))


def _is_huge(node: ast.AST) -> bool:
    value = fold(node.op, literal(node.left), literal(node.right)) if isinstance(node, ast.BinOp) else None
    return isinstance(value, int) and not types.INT.holds(value)


def _operand_names(parent: ast.AST, through: Container[str] = ("min", "max")) -> Iterator[str]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.BinOp | ast.UnaryOp | ast.IfExp | ast.BoolOp | ast.NamedExpr) or (
                isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in through):
            yield from _operand_names(node, through)


class Inference:
    def __init__(self, node: ast.AST | None, mode: object, inlined: Container[ast.AST] = ()) -> None:
        """`mode` is the directive infer_types. Without a node, nothing is inferred."""
        self.node, self.inlined = node, inlined
        self.enabled = node is not None and mode is not False
        self.eager = mode is True
        self.thorough = self.eager  # the function uses C types
        self.observed = self.eager  # it depends on the very types, so a read must never see a provisional one
        self.inspected = False  # it asks for the type or the address of something
        self._releases_gil = False
        self.changed = False
        self.known: dict[Binding, Type] = {}
        self.without_gil: set[Binding] = set()  # assigned there, so they cannot be objects
        self.locals: dict[Local, Binding] = {}
        self.recent: dict[Binding, tuple[ops.Block, Value]] = {}  # the last store, and the block that it is in
        self._seeds: dict[Binding, Type] = {}  # what is kept when inference starts afresh
        self._afresh = False
        self._provisional: set[Binding] = set()  # nothing but None has been stored yet
        self._on_trial: dict[Binding, bool] = {}
        self._exposed: set[Binding] = set()
        self._nullable: set[Binding] = set()
        self._boxed: set[Binding] = set()  # Python ints that have only had C integers stored in them
        self._read: set[Binding] = set()
        self._scanned: _Uses | None = None

    @property
    def _uses(self) -> _Uses:
        assert self.node
        self._scanned = self._scanned or _Uses(self.node, self.inlined)
        return self._scanned

    @property
    def releases_gil(self) -> bool:
        return self._releases_gil

    @releases_gil.setter
    def releases_gil(self, releases: bool) -> None:
        is_news, self._releases_gil = releases > self._releases_gil, releases
        if releases and self.enabled and (not self.thorough or (is_news and any(
                binding.name in self._uses.arithmetic - self._uses.direct for binding in self.known))):
            self.thorough = self.changed = self._afresh = True

    def start_round(self, last: bool) -> None:
        if last:
            self.known = {binding: OBJECT if isinstance(kind, Number | Object) else kind
                          for binding, kind in self.known.items()}
            self._provisional.clear()
        elif self._afresh:
            self.known = dict(self._seeds)
            self._provisional, self._boxed = set(), self._boxed & self._seeds.keys()
        self.changed = self._afresh = False
        self.locals, self.recent, self._read = {}, {}, set()

    def observe(self) -> None:
        if self.enabled and not self.inspected:
            self.inspected = self.observed = self.thorough = self.changed = self._afresh = True

    def expose(self, scope: Scope, operand: ast.AST) -> None:
        """C is given an operand as it is, so the types of the variables in it matter."""
        for node in ast.walk(operand) if self.enabled and self.known else ():
            if isinstance(node, ast.Name) and (binding := scope.lookup(node.id)) and binding in self.known:
                self._exposed.add(binding)
                if not self.thorough:
                    self.thorough = self.changed = self._afresh = True

    def need_without_gil(self, binding: Binding) -> None:
        """An integer that is an object, lest it overflow, is tried in C: as in `total = 0`, it may become a float."""
        if binding in self._boxed and binding not in self._on_trial:
            self._on_trial[binding] = self.changed = self._afresh = True

    def judge_trials(self) -> None:
        for binding, goes_on in self._on_trial.items() if not self.changed else ():
            if goes_on and _is_integer(self.known.get(binding, OBJECT)):
                self._on_trial[binding], self.changed, self._afresh = False, True, True
                self._seeds.pop(binding, None)

    def current(self, binding: Binding) -> Type:
        """The type as things stand, for a read."""
        if binding not in self.known:
            self.known[binding] = OBJECT
            self._provisional.add(binding)
        self._read.add(binding)
        return self.known[binding]

    def widest(self, value: Value) -> Type:
        """The type of a value, where a variable is to hold it and nothing overflows."""
        kind, constant = types.decayed(value.type), literal_of(value)
        if isinstance(value, Inferred) and value.preferred:
            return value.preferred
        if isinstance(value, BoundMethod):
            return OBJECT  # a function pointer would lose the instance
        if isinstance(kind, Object):
            return types.COMPLEX[types.DOUBLE] if isinstance(constant, complex) and self.thorough else class_of(value)
        if not isinstance(kind, Int):
            return kind
        if kind is types.INT and constant is not NOT_LITERAL:
            return types.LONG if self.eager else _SMALL
        return types.declared(kind.nominal or kind) if self._is_eager_for(value) else kind.nominal or kind

    def _is_eager_for(self, value: Value) -> bool:
        """Not for what is a Python int in Cython, and a C integer here only for speed."""
        constant = literal_of(value)
        is_long_literal = value.type is types.LONG and isinstance(constant, int) and not types.INT.holds(constant)
        return self.eager and not is_long_literal and not isinstance(value, Count)

    def natural(self, binding: Binding, value: Value) -> Type:
        """The type that the variable would have with only this store."""
        kind = self.widest(value)
        if isinstance(kind, Object):
            worthwhile = self.thorough or isinstance(kind, Extension | MemoryView) or (
                binding.stores == 1 and kind.origin in (*results.SEQUENCES, *results.MAPPINGS, *results.SETS))
            return kind if worthwhile else OBJECT
        if not isinstance(kind, Number):
            return kind
        is_literal = literal_of(value) is not NOT_LITERAL
        if binding.deleted or ((is_literal or isinstance(value, UndeclaredFloat)) and not self.thorough):
            return OBJECT
        if kind.origin is types.FLOAT and (binding.stores > 1 if kind.name == "float" else not self.eager):
            kind = types.DOUBLE  # as in Cython, so that a sum keeps its precision
        if self._is_eager_for(value):
            return kind
        if not isinstance(kind, Int):
            return OBJECT if is_literal and binding.name in self._uses.powers and (
                binding not in self.without_gil) else kind
        if kind is types.BYTE or types.is_character(kind) or not self._may_overflow(binding, kind):
            return kind
        return results.boxed(kind) if self.thorough else OBJECT

    def _may_overflow(self, binding: Binding, kind: Int) -> bool:
        if self._on_trial.get(binding):
            return False
        if binding.name not in self._uses.direct and (self.releases_gil or binding in self.without_gil):
            return False  # as in Cython, so that code without the GIL can use it
        return binding.name in self._uses.arithmetic or (not kind.span and binding.name in self._uses.inner_arithmetic)

    def type_for(self, binding: Binding, value: Value) -> Type:
        """Note a store, and give the variable's type as things stand."""
        old = self.known.get(binding)
        first = old is None or binding in self._provisional
        if not self.enabled or (binding.captured and not self.thorough and not has_c_members(value.type)):
            return self.known.setdefault(binding, OBJECT)
        if literal_of(value) is None:
            self._nullable.add(binding)
            if old is None:
                self._provisional.add(binding)
            new: Type = old if isinstance(old, Object) else OBJECT
        elif old is None or first:
            self._provisional.discard(binding)
            new = self._first(binding, value)
        else:
            new = self._later(binding, old, value)
        self.known[binding] = new
        if old is not None and new is not old:
            self._revise(binding, old, new, first)
        return new

    def _first(self, binding: Binding, value: Value) -> Type:
        kind = self.natural(binding, value)
        if binding in self._nullable and (isinstance(kind, Number | types.CppType) or types.is_chars(kind)):
            return OBJECT
        if kind is PY_INT and not value.is_object:
            self._boxed.add(binding)
        for stored in self._uses.inner_stores.get(binding.name, ()) if binding.captured else ():
            small = type(stored) is int and types.INT.holds(stored)
            other = _SMALL if small else types.DOUBLE if type(stored) is float else OBJECT
            kind = kind if isinstance(kind, Extension) and stored is None else _spanning(kind, other, True)
        return kind

    def _later(self, binding: Binding, old: Type, value: Value) -> Type:
        if old is OBJECT:
            return old
        new, constant = self.natural(binding, value), literal_of(value)
        if type(constant) is int and _is_integer(old) and type(old) is Int and old.holds(constant) and (
                constant.bit_length() <= old.span if old.span else self._is_eager_for(value) == self.eager):
            return old
        if isinstance(old, Float) != isinstance(new, Float) and binding.name in self._uses.given_huge and (
                binding not in self.without_gil):
            return _spanning(old, new, False)
        if old is PY_INT and binding in self._boxed and isinstance(new, Float):
            return new
        if value.is_object:
            self._boxed.discard(binding)
        elif isinstance(old, Float | types.Complex) and _is_integer(value.type) and self.thorough:
            return _spanning(old, value.type, True)
        spanning = _spanning(old, new, self.thorough)
        if spanning is PY_INT and (self.eager or binding in self.without_gil) and isinstance(old, Int) and (
                isinstance(new, Int)):
            return types.declared(types.wider(old, new))  # signed and unsigned mix as in C
        return spanning

    def _revise(self, binding: Binding, old: Type, new: Type, first: bool) -> None:
        """A variable's type has changed. A slot can take that in its stride, unless a read relied on the old type."""
        in_slot = isinstance(old, Object) and isinstance(new, Object) and not binding.captured
        in_slot &= not isinstance(old, MemoryView) and not isinstance(new, MemoryView)
        if in_slot and (binding not in self._read or (first and not self.observed and not isinstance(new, Extension))):
            return
        self.changed = True
        if (first and binding not in self._seeds) or (old is PY_INT and isinstance(new, Float)):
            # What was worked out from the old type is too wide.
            self._seeds[binding], self._afresh = new, True

    def check_bound(self, function: ops.Function) -> None:
        """A number that may be read before it is set must be an object, so that the read can raise.

        Not if C is given it, nor while types are changing, as a variable then has several C locals.
        """
        numbers = {local: 1 << local.number for local, binding in self.locals.items()
                   if isinstance(local.type, Number) and binding not in self._exposed}
        if not numbers or self.changed or self.releases_gil or function.nogil or self.observed:
            return

        def transfer(op: ops.Op, unset: int) -> int:
            place = op.arguments[0] if isinstance(op, ops.Write) else None
            return unset & ~numbers.get(place, 0) if isinstance(place, Local) else unset

        for op, unset in flow.forward(function, sum(numbers.values()), transfer).items():
            source = op.arguments[0] if isinstance(op, ops.Assign) else None
            if isinstance(source, Local) and unset & numbers.get(source, 0):
                binding = self.locals[source]
                self.known[binding] = self._seeds[binding] = OBJECT
                self.changed = True


def _is_integer(kind: Type) -> bool:
    return isinstance(kind, Int) and not types.is_bool(kind) and not types.is_character(kind)


def _spanning(old: Type, new: Type, mixing: bool) -> Type:
    """With `mixing`, integers and floats together make a float."""
    if isinstance(old, Int) and isinstance(new, Int) and _is_integer(old) and _is_integer(new):
        if old is types.BYTE and new is not old:
            return OBJECT  # it was let into arithmetic
        if not old.same(new):  # an enum may be unsigned in C, and stands only for its own items
            old, new = (types.INT if isinstance(kind, types.Enum) and not kind.origin.scoped else kind
                        for kind in (old, new))
        if old.span and new.span:
            return new if new.span > old.span else old
        big, small = (old, new) if (old.bits, not old.span) >= (new.bits, not new.span) else (new, old)
        fits = big.signed == small.signed or (big.signed and big.bits > small.bits)
        return types.declared(big) if fits else PY_INT
    if isinstance(old, Number) and isinstance(new, Number):
        if old.same(new):
            return new if types.is_soft(old) else old
        floats = [kind for kind in (old, new) if not isinstance(kind, Int)]
        if len(floats) == 2 and (mixing or all(isinstance(kind, Float) for kind in floats)):
            return types.wider(old, new)
        if floats and mixing and (_is_integer(old) or _is_integer(new)):
            return types.DOUBLE if floats[0].same(types.FLOAT) else floats[0]
    if isinstance(old, Number | Object) or (types.is_chars(old) and isinstance(new, Object)):
        return results.common(results.boxed(old), results.boxed(new))
    if isinstance(old, types.CppType) and old.python_form and isinstance(new, Object | Number):
        return OBJECT
    if isinstance(old, types.CTuple) and not old.same(new):
        return results.common(types.TUPLE, results.boxed(new))
    return new if old is types.NULL_POINTER and isinstance(new, types.Pointer) else old
