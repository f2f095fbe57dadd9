"""Assignment, in all its forms, and `del`."""

from __future__ import annotations

import ast

from autoc.compiler.ir.ops import Primitive
from autoc.compiler.ir.values import Local, Place, Temp, Value, plain
from autoc.compiler.lower import (
    access,
    c_strings,
    cpp,
    fused_calls,
    known,
    moving_buffers,
    names,
    primitives,
    undeclared,
)
from autoc.compiler.lower.builder import Builder, lowers, number
from autoc.compiler.lower.coerce import box, coerce, element_of, field_of, is_temporary, write
from autoc.compiler.lower.docstrings import source_text
from autoc.compiler.lower.facts import has_c_members
from autoc.compiler.lower.operators import binary, of_nodes
from autoc.compiler.lower.storage import Slot
from autoc.compiler.lower.typed import aiming_at, as_object
from autoc.compiler.semantics import results, types
from autoc.compiler.semantics.constants import literal
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction, CGlobal
from autoc.compiler.semantics.types import OBJECT
from autoc.compiler.syntax import nodes

_MOST_ASSIGNED_BY_ITEM = 64


def assign(b: Builder, target: ast.expr, value: Value) -> None:
    outer = b.site
    try:
        if isinstance(target, ast.Name):
            names.store(b, target.id, value)
        elif isinstance(target, ast.Attribute | ast.Subscript):
            b.at(target)
            access.locate(b, target).store(b, value)
        elif isinstance(target, ast.Tuple | ast.List):
            assign_each(b, target.elts, unpack(b, target, value))
        else:
            raise Problem(target, "cannot assign to this")
    except Problem as problem:
        problem.node = problem.node or target
        raise
    b.site = outer


def assign_each(b: Builder, targets: list[ast.expr], values: list[Value]) -> None:
    for target, value in zip(targets, values, strict=True):
        assign(b, target.value if isinstance(target, ast.Starred) else target, value)


def unpack(b: Builder, target: ast.Tuple | ast.List, value: Value) -> list[Value]:
    count = len(target.elts)
    stars = [index for index, item in enumerate(target.elts) if isinstance(item, ast.Starred)]
    if len(stars) > 1:
        raise Problem(target, "only one target can be starred")
    if isinstance(value.type, types.CTuple) and not stars:
        if len(value.type.items) != count:
            raise Problem(target, f"cannot unpack '{value.type}' into {count} targets")
        return [_settled(b, b.read(field_of(value, field))) for field in value.type.fields.values()]
    kind = value.type
    if isinstance(kind, types.Array) and kind.size == count and not stars and not types.is_chars(kind):
        return [_settled(b, b.read(element_of(value, number(index)))) for index in range(count)]
    if isinstance(kind, types.CppType) and kind.python_form == "tuple" and count == 2 and not stars:
        return cpp.containers.unpack(b, target.elts, value)
    items = [b.temp(OBJECT) for _ in range(count)]
    b.at(target)
    b.perform(primitives.unpack(count, stars[0] if stars else None), box(b, value), results=items)
    if b.cython and not stars and isinstance(kind, types.Object) and has_c_members(kind):
        claims = [results.item(kind, index) for index in range(count)]
        return [coerce(b, item, claim) if has_c_members(claim) else item
                for item, claim in zip(items, claims, strict=True)]
    return [b.viewed(item, types.LIST, True) if b.cython and index in stars else item
            for index, item in enumerate(items)]


def _settled(b: Builder, value: Value) -> Value:
    """A value that later assignments leave alone."""
    in_place = isinstance(value, Place | Local) and isinstance(value.type, types.Struct | types.CppType)
    return b.snapshot(value) if in_place else value


def _expected_type(b: Builder, target: ast.expr) -> types.Type | None:
    if isinstance(target, ast.Name):
        storage = names.declared_storage(b, target.id)
        return storage.type if storage else None if names.binding_of(b, target.id) else OBJECT
    return None


def _located_type(b: Builder, target: ast.Attribute | ast.Subscript) -> types.Type:
    """Found without evaluating anything."""
    resume, b.block = b.block, b.new_block()
    kind = access.locate(b, target).type
    b.block = resume
    return kind


def _takes_items(b: Builder, target: ast.expr) -> bool:
    """Of an array, as against its address."""
    kind = _located_type(b, target) if isinstance(target, ast.Attribute | ast.Subscript) else _expected_type(b, target)
    return isinstance(kind, types.Array) or kind is OBJECT


def _settled_for(b: Builder, value: Value, *targets: ast.expr) -> Value:
    """For one of several values of an assignment. An array is copied too, unless a target takes its address."""
    if not isinstance(value.type, types.Array) or value.type.size is None:
        return _settled(b, value)
    if not all(_takes_items(b, target) for target in targets):
        return value
    write(b, copy := b.local("items", types.Array(value.type.target.qualified(False), value.type.size)), value)
    return copy


def _is_slice(node: ast.expr) -> bool:
    return isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)


def _evaluate_for(b: Builder, target: ast.expr, node: ast.expr) -> Value:
    if not b.cython:
        return b.expression(node)
    kind = _expected_type(b, target)
    if isinstance(target, ast.Attribute | ast.Subscript) and (
            isinstance(node, ast.List | ast.Tuple | ast.Dict | ast.IfExp | ast.BoolOp)
            or (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow))
            or (isinstance(node, ast.Call) and names.builtin_name(b, node.func) == "int")
            or (_is_slice(target) and _is_slice(node)) or fused_calls.names_family(b, node)):
        kind = _located_type(b, target)
        if _is_slice(node) and not isinstance(kind, types.Array):
            kind = None
    if kind is None and isinstance(names.symbol_of(b, node), CFunction) and isinstance(node, ast.Name) and (
            node.id in b.module.scopes.module.bindings):
        kind = OBJECT
    return aiming_at(b, node, kind) if kind else b.expression(node)


def _pairs(target: ast.expr, value: ast.expr) -> list[tuple[ast.expr, ast.expr]]:
    """a, b = x, y  ->  [(a, x), (b, y)]"""
    if (isinstance(target, ast.Tuple | ast.List) and isinstance(value, ast.Tuple | ast.List)
            and len(target.elts) == len(value.elts)
            and not any(isinstance(item, ast.Starred) for item in (*target.elts, *value.elts))):
        return [pair for parts in zip(target.elts, value.elts, strict=True) for pair in _pairs(*parts)]
    return [(target, value)]


def _check_count(target: ast.expr, value: ast.expr) -> None:
    """In the Cython language, a display that does not fit its targets is an error at compile time."""
    if not isinstance(target, ast.Tuple | ast.List):
        return
    if isinstance(value, ast.Tuple | ast.List) and not any(isinstance(item, ast.Starred) for item in value.elts):
        given = len(value.elts)
    elif isinstance(value, ast.Constant) and isinstance(value.value, str):
        given = len(value.value)
    else:
        return
    needed = sum(not isinstance(item, ast.Starred) for item in target.elts)
    starred = needed < len(target.elts)
    if given < needed or (given > needed and not starred):
        raise Problem(target, f"cannot unpack {given} values into {'at least ' * starred}{needed} targets")


def _items_of_c_slice(b: Builder, node: ast.expr, others: list[ast.expr]) -> ast.expr | None:
    """rows, columns = view.shape[:2]  ->  rows, columns = view.shape[0], view.shape[1]

    Likewise for a target, which needs no end: p[1:] = [x, y]  ->  p[1], p[2] = [x, y]
    """
    assert isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)
    start, stop = literal(node.slice.lower) if node.slice.lower else 0, node.slice.upper and literal(node.slice.upper)
    is_target = isinstance(node.ctx, ast.Store)
    if type(start) is not int or start < 0 or node.slice.step or moving_buffers.has_call(node.value) or (
            not others or any(isinstance(other, ast.Starred) for other in others)):
        return None
    kind = known.unevaluated(b, node.value).type
    fits = stop == start + len(others) or (is_target and not node.slice.upper and isinstance(kind, types.Pointer))
    if not fits or not isinstance(kind, types.Array | types.Pointer) or (c_strings.is_string(kind) and not is_target):
        return None
    items = [ast.Subscript(node.value, ast.Constant(start + index), node.ctx) for index in range(len(others))]
    return ast.fix_missing_locations(ast.copy_location(ast.Tuple(list(items), node.ctx), node))


def _assign_node(b: Builder, target: ast.expr, node: ast.expr) -> None:
    if (isinstance(node, ast.BinOp) and isinstance(node.left, ast.Name) and isinstance(target, ast.Name)
            and node.left.id == target.id and b.module.guesses.class_name(node.left) == "str"
            and _append_in_place(b, node, node.left, node.op, node.right, only_str=True)):
        return
    if b.cython and _is_slice(node) and isinstance(target, ast.Tuple | ast.List):
        node = _items_of_c_slice(b, node, target.elts) or node
    elif b.cython and _is_slice(target) and isinstance(node, ast.Tuple | ast.List) and (
            len(node.elts) <= _MOST_ASSIGNED_BY_ITEM or not getattr(getattr(target, "slice", None), "upper", None)):
        target = _items_of_c_slice(b, target, node.elts) or target
    pairs = _pairs(target, node)
    for pair in pairs if b.cython else ():
        _check_count(*pair)
    values = []
    for part, source in pairs:
        value = _evaluate_for(b, part, source)
        may_move = isinstance(value.type, types.Struct) and moving_buffers.has_call(part)
        values.append(_settled_for(b, value, part) if pairs[1:] or may_move else value)
    assign_each(b, [part for part, _ in pairs], values)


@lowers(ast.Assign)
def assignment(b: Builder, node: ast.Assign) -> None:
    first = node.targets[0]
    if isinstance(node.value, ast.List) and b.scope.kind == "function" and b.cython and isinstance(
            _expected_type(b, first), types.Pointer):
        raise Problem(first, "a list can be assigned to a pointer only where that is declared")
    if len(node.targets) == 1:
        _assign_node(b, first, node.value)
        return
    # a, b = c, d = x, y needs no tuple, so the items may be any C values.
    pairs = [_pairs(target, node.value) for target in node.targets]
    for pair in (pair for each in pairs for pair in each if b.cython):
        _check_count(*pair)
    if any([part for _, part in each] != [part for _, part in pairs[0]] for each in pairs):
        pairs = [[(target, node.value)] for target in node.targets]
    values = []
    for column in zip(*pairs, strict=True):
        kinds = {_expected_type(b, target) for target, _ in column} if b.cython else set()
        value = _evaluate_for(b, *column[0]) if len(kinds) == 1 else b.expression(column[0][1])
        values.append(_settled_for(b, value, *(target for target, _ in column)) if pairs[0][1:] else _settled(b, value))
    values = [cpp.values.kept(value) if isinstance(value.type, types.CppType) else value for value in values]
    if b.cython and is_temporary(node.value) and values[0].is_object and _keeps_for_a_pointer(b, node.targets):
        values = [b.copy(values[0])]  # which is no longer the call's own result
    for each in pairs:
        assign_each(b, [target for target, _ in each], values)


def _keeps_for_a_pointer(b: Builder, targets: list[ast.expr]) -> bool:
    """As in `chars = data = f()`."""
    kinds = [_located_type(b, target) if isinstance(target, ast.Attribute | ast.Subscript) else
             _expected_type(b, target) or OBJECT for target in targets if not isinstance(target, ast.Tuple | ast.List)]
    return any(map(c_strings.is_string, kinds)) and any(isinstance(kind, types.Object) for kind in kinds)


@lowers(ast.AnnAssign)
def annotated(b: Builder, node: ast.AnnAssign) -> None:
    target = node.target
    if node.value:
        _assign_node(b, target, node.value)
    elif isinstance(target, ast.Attribute | ast.Subscript):
        access.locate(b, target)
    if b.scope.kind != "function" and node.simple and isinstance(target, ast.Name):
        b.perform(Primitive("annotate", "ac_scope_annotate({0}, {1}, {2})", None, "{r} < 0"),
                  b.class_names.get(b.scope, names.GLOBALS), b.constant(b.scope.mangle(target.id)),
                  b.constant(source_text(node.annotation, "object")))


@lowers(nodes.CVariable)
def declaration(b: Builder, node: nodes.CVariable) -> None:
    if b.scope.kind == "class":
        raise Problem(node, "a C variable cannot be declared in a Python class")
    if b.scope.kind == "module" and node.value and not isinstance(b.namespace.symbols.get(node.name), CGlobal):
        return  # its declaration has been reported
    storage = names.declared_storage(b, node.name)
    if node.value and storage:
        value = aiming_at(b, node.value, storage.type)
        if storage.type.const:
            write(b, storage.place(b), value)
        else:
            storage.store(b, value)


def _append_in_place(b: Builder, node: ast.AST, name: ast.Name, op: ast.operator, operand: ast.expr,
                     only_str: bool = False) -> bool:
    """`s += t` must be able to grow a str that only its variable holds, or a loop of them takes quadratic time."""
    binding = names.binding_of(b, name.id)
    storage = b.storage.get(binding) if binding else None
    if not (isinstance(op, ast.Add) and b.depth and type(storage) is Slot and not storage.variable.guess
            and storage.type in (OBJECT, types.STR) and b.module.guesses.class_name(name) in ("", "str")
            and not b.module.guesses.number(operand)
            and not any(isinstance(part, ast.Name) and part.id == name.id for part in ast.walk(operand))):
        return False
    left = b.expression(name)
    right = as_object(b, operand)
    b.at(node)
    slot = Place(f"_V[{storage.variable.slot}]", (), types.VOID_POINTER)
    b.perform(primitives.APPEND_TO, slot, right, number(not only_str))
    assert binding
    undeclared.appended(b, binding, left, right)
    return True


@lowers(ast.AugAssign)
def augmented(b: Builder, node: ast.AugAssign) -> None:
    target = node.target
    if isinstance(target, ast.Name):
        if _append_in_place(b, node, target, node.op, node.value):
            return
        names.store(b, target.id, of_nodes(b, node.op, target, node.value, in_place=True))
        return
    right = node.value
    if moving_buffers.may_move(b, target, right):
        target = moving_buffers.with_indexes_evaluated(b, target)
        right = moving_buffers.evaluated(b, right)
    b.at(target)
    located = access.locate(b, target)
    left = located.load(b)
    if isinstance(temp := plain(left), Temp) and temp.is_object:
        temp.guess = b.module.guesses.number(target)
    b.at(node)
    result = binary(b, node.op, *moving_buffers.operands(b, target, right, left), in_place=True)
    b.at(target)
    located.store(b, result)


def _delete(b: Builder, target: ast.expr) -> None:
    b.at(target)
    if b.program.knows_cpp and cpp.calls.deleted(b, target):
        return
    if isinstance(target, ast.Name):
        names.unbind(b, target.id)
    elif isinstance(target, ast.Tuple | ast.List):
        for item in target.elts:
            _delete(b, item)
    elif isinstance(target, ast.Attribute | ast.Subscript):
        access.locate(b, target).delete(b)
    else:
        raise Problem(target, "cannot delete this")


@lowers(ast.Delete)
def delete(b: Builder, node: ast.Delete) -> None:
    for target in node.targets:
        _delete(b, target)
