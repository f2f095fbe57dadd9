"""Reading and binding the variables that nobody declared, with the types that `inference` gives them."""

from __future__ import annotations

import ast

from autoc.compiler.ir.values import Local, Value, literal_of
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.coerce import coerce
from autoc.compiler.lower.facts import class_of, inferred, preferring
from autoc.compiler.lower.storage import CLocal, Slot, Storage, allocate, storage_of
from autoc.compiler.semantics import results
from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.semantics.types import OBJECT, STR, Extension, Number, Object, Pointer, Type, Void


def load(b: Builder, binding: Binding) -> Value:
    """A variable of several types has, right after a store, the type of what was stored."""
    if b.cython and not b.gil:
        b.inference.need_without_gil(binding)
    value = storage_of(b, binding).load(b)
    if not b.cython or binding not in b.inference.known or not value.is_object:
        return value
    b.inference.current(binding)
    block, stored = b.inference.recent.get(binding, (None, value))
    if block is not b.block:
        return inferred(value, value.type)
    return inferred(value, stored.type, stored.never_none) if stored.is_object else stored


def store(b: Builder, binding: Binding, value: Value) -> None:
    if not b.cython:
        (b.storage.get(binding) or allocate(b, binding, OBJECT)).store(b, value)
        return
    if isinstance(value.type, Void):
        value = coerce(b, value, OBJECT)
    if b.inference.thorough and (annotated := _annotation_of_source(b, binding)):
        value = preferring(value, annotated)
    if not b.gil:
        b.inference.without_gil.add(binding)
    kind = b.inference.type_for(binding, value)
    if not b.gil:
        b.inference.need_without_gil(binding)
    _storage_for(b, binding, kind).store(b, value)
    b.inference.recent.pop(binding, None)
    if kind is OBJECT and b.inference.enabled and not binding.captured and literal_of(value) is not None:
        _remember(b, binding, value)


def introduce(b: Builder, binding: Binding, kind: Type) -> None:
    """For `f(&x)` above the first assignment to `x`: the parameter tells its type."""
    b.inference.observe()
    if isinstance(kind, Number | Pointer) and b.inference.enabled and binding.scope is b.scope.frame:
        _storage_for(b, binding, b.inference.known.setdefault(binding, kind.qualified(False)))


def _storage_for(b: Builder, binding: Binding, kind: Type) -> Storage:
    storage = b.storage.get(binding)
    if isinstance(storage, Slot) and isinstance(kind, Object):
        storage.type = kind
    elif storage is None or storage.type is not kind:
        storage = allocate(b, binding, kind)
        if isinstance(storage, CLocal) and isinstance(storage.local, Local):
            b.inference.locals[storage.local] = binding
    return storage


def _annotation_of_source(b: Builder, binding: Binding) -> Type | None:
    """A global's annotation declares nothing, but a local that is copied from the global takes that type."""
    match b.site.node:
        case ast.Assign([ast.Name(binding.name)], ast.Name(name)) if name in b.module.scopes.module.bindings and not (
                b.scope.lookup(name) or name in b.namespace.symbols):
            for node in getattr(b.module.scopes.module.node, "body", ()):
                if isinstance(node, ast.AnnAssign) and node.value and getattr(node.target, "id", "") == name:
                    kind, optional = b.resolver.annotation(node.annotation)
                    return None if optional else kind
    return None


def _remember(b: Builder, binding: Binding, value: Value) -> None:
    if not b.inference.observed and not isinstance(value.type, Extension):
        return
    natural = b.inference.natural(binding, value)
    if isinstance(natural, Number) and b.inference.inspected:
        b.inference.recent[binding] = b.block, b.copy(coerce(b, value, natural), natural)
    elif natural is class_of(value):
        b.inference.recent[binding] = b.block, b.viewed(value, natural)


def appended(b: Builder, binding: Binding, left: Value, right: Value) -> None:
    """The variable's slot has had `left + right` put in it."""
    storage = b.storage[binding]
    kind = results.of_operator(ast.Add(), class_of(left), class_of(right))
    if b.cython and binding in b.inference.known:
        b.inference.recent.pop(binding, None)
        storage.type = b.inference.type_for(binding, b.temp(kind))
    elif storage.type is STR and kind is not STR:
        storage.store(b, b.viewed(storage.load(b), OBJECT))
