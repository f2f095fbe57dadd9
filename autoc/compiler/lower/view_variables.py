"""Local variables that are memoryviews or buffers. Their parts live in C locals, which no store can alias."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Const, Place, Value
from autoc.compiler.lower import primitives, windows
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.coerce import coerce
from autoc.compiler.lower.gil import holding_gil
from autoc.compiler.lower.module import NULL
from autoc.compiler.lower.storage import Storage, new_slot
from autoc.compiler.lower.windows import HELD_LEASE, LEASE, Parts, Window
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.semantics.types import CHARS, OBJECT, SSIZE, Object, Type

_HOLD = primitives.c_operation("ac_hold_lease(&{0}, {1}, {2})", None, "hold lease")


class _Unpacked(Storage):
    def __init__(self, b: Builder, name: str, view: MemoryView) -> None:
        def each_axis(part: str) -> list[Value]:
            return [b.local(f"{name}_{part}{axis}", SSIZE) for axis in range(view.ndim)]

        self.name = name
        self.parts = Parts(view, b.local(f"{name}_lease", LEASE), b.local(f"{name}_data", CHARS), each_axis("shape"),
                           each_axis("stride"), each_axis("suboffset") if view.is_indirect else ())
        self.stores = 0  # lowered so far; a value that was loaded before the last one cannot use `parts`

    def _as_of_now(self) -> Parts:
        stores = self.stores
        return self.parts._replace(is_current=lambda: self.stores == stores)

    def _take(self, b: Builder, given: Parts) -> None:
        own = self.parts
        # The new parts may be the old ones in another order, as after `v = v.T`.
        values = [b.copy(given.lease, LEASE), *(b.copy(value) for value in (given.data, *given.axes))]
        for place, value in zip((own.lease, own.data, *own.axes), values, strict=True):
            b.add(ops.Write(place, value))
        self.stores += 1


class ViewVariable(_Unpacked):
    def __init__(self, b: Builder, name: str, kind: MemoryView) -> None:
        super().__init__(b, name, kind)
        self.type: MemoryView = kind
        self.held: Value | None = None

    def load(self, b: Builder) -> Value:
        return windows.whole(b, self._as_of_now())

    def store(self, b: Builder, value: Value, borrowed: bool = False) -> None:
        given = windows.parts_of(windows.converted(b, value, self.type))
        self._take(b, given)
        if not borrowed:
            self._hold(b, given.data)

    def _hold(self, b: Builder, source: Value) -> None:
        """`source` has the objects that hold the lease until now."""
        self.held = self.held or b.local(f"{self.name}_held", HELD_LEASE)
        retired = NULL if b.gil else Place("&{0}", (b.local(f"{self.name}_retired", HELD_LEASE),), LEASE)
        b.perform(_HOLD, self.held, self.parts.lease, retired, source)

    def unbind(self, b: Builder) -> None:
        zero = Const("0", SSIZE)
        self._take(b, self.parts._replace(lease=NULL, shape=[zero] * self.type.ndim))
        self._hold(b, zero)


class BufferVariable(_Unpacked):
    """An object, and beside it a view of its buffer."""

    def __init__(self, b: Builder, binding: Binding, kind: Object, view: MemoryView) -> None:
        super().__init__(b, binding.name, view)
        self.type = kind
        self.object = new_slot(b, binding, kind.origin)
        self.view = f"_V[{b.variable(f'<{binding.name}>').slot}]"
        self.demand = windows.demand(b, view, _is_written(binding))

    def load(self, b: Builder) -> Value:
        window = Window(b, self.type, self._as_of_now())
        b.add(ops.Load(window, self.object.variable), fails=True)
        return window

    def _release(self, b: Builder) -> None:
        b.perform(Primitive("release buffer", f"ac_module_set(&{self.view}, NULL)", None, None))

    def store(self, b: Builder, value: Value) -> None:
        value = coerce(b, value, self.object.type)
        self._release(b)
        restore = f"ac_memview_reacquire(&{self.view}, ac_get(_V[{self.object.variable.slot}]), {{1}})"

        def acquire() -> None:
            view = b.call(windows.ACQUIRE._replace(error=restore), value, self.demand)
            b.perform(Primitive("keep buffer", f"ac_put(&{self.view}, {{0}})", None, None, steals=(0,)), view)

        def unpack() -> None:
            self._take(b, windows.parts_in(Const(f"ac_get({self.view})", OBJECT), self.parts.type))

        if b.handler.raised is b.function.failure:
            acquire()
            unpack()
        else:
            b.protect(acquire, unpack, unpack)
        self.object.store(b, value)

    def unbind(self, b: Builder) -> None:
        self._release(b)
        self.object.unbind(b)


def _is_written(binding: Binding) -> bool:
    """Whether the function assigns to an item of the buffer, or to part of one."""
    for node in ast.walk(binding.scope.node):
        if not isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        while isinstance(node, ast.Attribute | ast.Subscript):
            if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name) and node.value.id == binding.name:
                return True
            node = node.value
    return False


def write_without_gil(b: Builder, place: Value, value: Value) -> None:
    """To an attribute or a global, which other threads may be reading as an object."""
    view = coerce(b, value, place.type)
    holding_gil(b, lambda: b.add(ops.Write(place, windows.lasting_view(b, view))))


def new_variable(b: Builder, binding: Binding, kind: Type) -> Storage:
    """For a memoryview or buffer that no inner function uses."""
    b.inference.thorough = True
    if isinstance(kind, MemoryView):
        # A generator's C locals are not cleaned up when it ends, as its slots are.
        return new_slot(b, binding, kind) if b.function.generator else ViewVariable(b, binding.name, kind)
    assert isinstance(kind, Object) and isinstance(kind.buffer, MemoryView)
    declared = binding.declaration or binding.parameter
    return BufferVariable(b, binding, kind, kind.buffer) if declared else new_slot(b, binding, kind)


def receive(b: Builder, storage: Storage, value: Value) -> None:
    """Bind a parameter. A C function's may be on its caller's stack, and the caller holds the lease."""
    from_c = value in b.function.parameters or not b.function.from_python
    if isinstance(storage, ViewVariable):
        storage.store(b, value, borrowed=from_c)
    else:
        holding_gil(b, lambda: storage.store(b, windows.lasting_view(b, value) if from_c else value))
