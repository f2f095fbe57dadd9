"""Where each variable of a function lives: in a slot, a cell or a C local."""

from __future__ import annotations

import ast

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Place, Value, Variable
from autoc.compiler.lower import cpp, primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import coerce, spelled, write
from autoc.compiler.lower.module import NULL
from autoc.compiler.semantics.memoryviews import has_buffer
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.resolve import check_storable
from autoc.compiler.semantics.scopes import Binding, Scope
from autoc.compiler.semantics.symbols import CGlobal
from autoc.compiler.semantics.types import (
    DICT,
    OBJECT,
    TUPLE,
    CppType,
    Object,
    Pointer,
    Struct,
    Type,
    needs_construction,
    unheld,
)
from autoc.compiler.syntax import nodes

_START_AS_ZEROS = ("Py_tss_t", "cython.pymutex")  # the language has no syntax for their initialisers


class Storage:
    type: Type

    def load(self, b: Builder) -> Value:
        raise NotImplementedError

    def store(self, b: Builder, value: Value) -> None:
        raise NotImplementedError

    def unbind(self, b: Builder) -> None:
        raise Problem(None, "a C variable cannot be deleted")

    def place(self, b: Builder) -> Value:
        raise Problem(None, "cannot take the address of a Python variable")

    def cell(self, b: Builder) -> Value | None:
        """What a closure gets."""
        return None


class Slot(Storage):
    def __init__(self, variable: Variable, kind: Type = OBJECT) -> None:
        self.variable, self.type = variable, kind

    def load(self, b: Builder) -> Value:
        temp = b.temp(self.type)
        b.add(ops.Load(temp, self.variable), fails=True)
        return temp

    def store(self, b: Builder, value: Value) -> None:
        b.need_gil("assigning a Python object")
        b.add(ops.Store(self.variable, coerce(b, value, self.type)))

    def unbind(self, b: Builder) -> None:
        b.need_gil("deleting a Python object")
        b.add(ops.Store(self.variable, None))


class Argument(Storage):
    """A parameter that is never rebound borrows the caller's reference."""

    def __init__(self, value: Value) -> None:
        self.value, self.type = value, value.type

    def load(self, b: Builder) -> Value:
        return self.value


class CLocal(Storage):
    def __init__(self, local: Value) -> None:
        self.local, self.type = local, unheld(local.type)

    def place(self, b: Builder) -> Value:
        return self.local

    def load(self, b: Builder) -> Value:
        return b.read(self.place(b))

    def store(self, b: Builder, value: Value) -> None:
        write(b, self.place(b), value)


class Cell(Storage):
    def __init__(self, holder: Storage, binding: Binding, kind: Type, free: bool) -> None:
        self.holder, self.binding, self.held, self.type, self.free = holder, binding, kind, unheld(kind), free

    def place(self, b: Builder) -> Value:
        if isinstance(self.type, Object):
            return super().place(b)
        return Place(f"(*({spelled(Pointer(self.held))})ac_cell_storage({{0}}))", (self.holder.load(b),), self.held)

    def load(self, b: Builder) -> Value:
        if not isinstance(self.type, Object):
            return b.read(self.place(b))
        if not b.gil:  # borrowed, as any variable is there
            content = self._content(b)
            b.check("!{0}", "NameError", "a captured variable is read before it is assigned", content)
            return b.copy(content)
        primitive = primitives.GET_CELL._replace(result=self.type)
        free = self.free or b.scope.frame is not self.binding.scope.frame  # as in an inlined generator expression
        return b.call(primitive, self.holder.load(b), b.constant(self.binding.name), number(free))

    def cell(self, b: Builder) -> Value:
        return self.holder.load(b)

    def _content(self, b: Builder) -> Place:
        return Place("((PyCellObject *){0})->ob_ref", (self.holder.load(b),), self.type)

    def store(self, b: Builder, value: Value) -> None:
        value = coerce(b, value, self.held)
        write(b, self._content(b) if isinstance(self.type, Object) else self.place(b), value)

    def unbind(self, b: Builder) -> None:
        if not isinstance(self.type, Object):
            super().unbind(b)
        b.add(ops.Write(self._content(b), NULL))


def new_slot(b: Builder, binding: Binding, kind: Type = OBJECT) -> Slot:
    visible = b.code is not None and (binding.scope is b.scope.frame or binding.scope.frame is not b.scope.frame)
    variable = b.variable(binding.name, b.code.slots.get(binding.name) if b.code and visible else None)
    return Slot(variable, kind)


def allocate(b: Builder, binding: Binding, kind: Type) -> Storage:
    """Give a variable its storage. A cell is made here, so this must run before any use."""
    storage: Storage
    if isinstance(kind, CppType) or (binding.captured and needs_construction(kind)):
        storage = cpp.variables.allocate(b, binding, kind)
    elif binding.captured:
        holder = new_slot(b, binding)
        b.module.captured_types[binding] = kind
        if isinstance(kind, Object):
            holder.store(b, b.call(primitives.NEW_CELL, NULL))
        else:
            holder.store(b, b.call(Primitive("C cell", f"ac_scope_cell(sizeof({spelled(kind)}))", pure=True)))
        storage = Cell(holder, binding, kind, False)
    elif has_buffer(kind):
        from autoc.compiler.lower.view_variables import new_variable  # which builds on this module

        storage = new_variable(b, binding, kind)
    elif isinstance(kind, Object):
        storage = new_slot(b, binding, kind)
        storage.variable.guess = b.module.guesses.number(binding)
    else:
        storage = CLocal(b.local(binding.name, kind))
    b.storage[binding] = storage
    return storage


def declared_type(b: Builder, binding: Binding) -> Type | None:
    declaration = binding.declaration
    if not b.cython or declaration is None:
        return None
    if isinstance(declaration, ast.AnnAssign):
        return b.resolver.variable_annotation(declaration.annotation)
    if isinstance(declaration.type, nodes.CFunctionType):
        raise Problem(declaration, "a C function cannot be declared inside a function")
    return check_storable(b.resolver.type(declaration.type), declaration, f"the variable '{binding.name}'")


def _inherited_type(b: Builder, binding: Binding) -> Type | None:
    """The variable of a comprehension has the type that its name was declared with outside."""
    outer = binding.scope.parent.lookup(binding.name) if binding.scope.parent else None
    if outer is None:
        symbol = b.namespace.symbols.get(binding.name)
        return unheld(symbol.type).qualified(False) if isinstance(symbol, CGlobal) and not symbol.constant else None
    if outer.scope.kind == "comprehension":
        return _inherited_type(b, outer)
    kind = b.storage[outer].type if outer.parameter and outer in b.storage else declared_type(b, outer)
    starred = outer.parameter and kind in (TUPLE, DICT) and outer.name in _starred_names(outer.scope)
    return None if kind is OBJECT or starred else kind


def _starred_names(scope: Scope) -> list[str]:
    arguments = getattr(scope.node, "args", None)
    return [star.arg for star in (arguments.vararg, arguments.kwarg) if star] if arguments else []


def open_scope(b: Builder, scope: Scope) -> None:
    """Allocate the variables that are declared or captured. The rest get their storage when first used."""
    for binding in scope.bindings.values():
        if binding.parameter or scope.kind == "class":
            continue
        with b.program.reporting(binding.declaration or scope.node):
            kind = (_inherited_type if b.cython and scope.kind == "comprehension" else declared_type)(b, binding)
            if kind is None and not binding.captured:
                continue
            storage = allocate(b, binding, kind or b.inference.current(binding))
            if isinstance(kind, Struct) and kind.origin.name in _START_AS_ZEROS:
                b.perform(primitives.c_operation("memset(&{0}, 0, sizeof {0})", None), storage.place(b))
    if scope.class_cell:
        allocate(b, scope.class_cell, OBJECT)


def storage_of(b: Builder, binding: Binding) -> Storage:
    return b.storage.get(binding) or allocate(b, binding, b.inference.current(binding))
