"""Buffers, and the lists that one call keeps for itself."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.tasks.kernels import numbers
from autoc.compiler.tasks.kernels.builder import KernelBuilder
from autoc.compiler.tasks.kernels.steps import Operand, Refusal, Unknown, noun

Bounds = tuple[Operand | None, Operand | None]


def _checked(node: ast.AST, owner: Operand, kinds: str = "vl") -> Operand:
    if owner.kind[0] not in kinds:
        raise Refusal(node, f"uses {noun(owner.kind)} as a buffer")
    return owner


def _whole(buffer: Operand) -> str:
    return f"AC_BUFFER({buffer.c})"


def length(k: KernelBuilder, node: ast.AST, owner: Operand) -> Operand:
    c = f"{owner.c}.size" if _checked(node, owner).kind[0] == "l" else f"{owner.c}_length"
    return k.compute(node, "i", f"__help__.len({owner.python})", [owner], c)


def extent(k: KernelBuilder, node: ast.AST, buffer: Operand, axis: int) -> Operand:
    if not 0 <= axis < int(_checked(node, buffer, "v").kind[2]):
        raise Refusal(node, "asks for an axis that the buffer lacks")
    c = f"{_whole(buffer)}->shape[{axis}]" if axis else f"{buffer.c}_length"
    return k.compute(node, "i", f"{buffer.python}.shape[{axis}]", [buffer], c, [f"{_whole(buffer)}->is_view"])


def _locate(k: KernelBuilder, node: ast.AST, owner: Operand, indexes: Sequence[Operand]) -> tuple[list[str], str, str]:
    """The guards of an item, and the item: in C its address or its AcValue, and in Python."""
    is_list = _checked(node, owner).kind[0] == "l"
    if len(indexes) != (1 if is_list else int(owner.kind[2])):
        raise Refusal(node, f"gives {noun(owner.kind)} the wrong number of indexes")
    first = f"{owner.c}.size" if is_list else f"{owner.c}_length"
    guards = [f"ac_wrap_index({numbers.index(node, index).c}, {f'{_whole(owner)}->shape[{axis}]' if axis else first}"
              f", &_at[{axis}])" for axis, index in enumerate(indexes)]
    offsets = [f"(_at[{axis}]{f' + {owner.c}_start' * (not axis)}) * {_whole(owner)}->strides[{axis}]"
               for axis in range(len(indexes))]
    c = f"{owner.c}.items[_at[0]]" if is_list else " + ".join([f"{_whole(owner)}->data", *offsets])
    return guards, c, f"{owner.python}[{', '.join(index.python for index in indexes)}]"


def load(k: KernelBuilder, node: ast.AST, owner: Operand, indexes: Sequence[Operand]) -> Operand:
    guards, c, python = _locate(k, node, owner, indexes)
    if owner.kind == "l":
        raise Unknown
    if owner.kind[0] == "l":
        result = k.temp(owner.kind[1:])
        effects = result.set_from(c)
    else:
        result = k.temp(owner.kind[1].upper())
        guards.append(f"ac_load_{'real' if result.is_real else 'int'}({_whole(owner)}->format, {c}, &{result.c})")
        effects = [f"{result.tag} = {_whole(owner)}->tag"]
    k.do(node, python, [owner, *indexes], result, guards, effects)
    return result


def _as_item(k: KernelBuilder, node: ast.AST, binding: Binding, value: Operand) -> tuple[Operand, Operand]:
    """The list, with a kind that has room for the value, and the value as its item."""
    if value.kind[0] in "vlf":
        raise Refusal(node, f"puts {noun(value.kind)} in a list")
    items = k.widen(node, binding, f"l{value.kind}")
    return items, k.as_kind(node, value, items.kind[1:])


def store(k: KernelBuilder, node: ast.AST, binding: Binding | None, owner: Operand, indexes: Sequence[Operand],
          value: Operand) -> None:
    if binding and owner.kind[0] == "l":
        owner, value = _as_item(k, node, binding, value)
    guards, c, python = _locate(k, node, owner, indexes)
    effects = []
    if owner.kind[0] == "l":
        effects = [f"{c} = ac_value({value.bits}, {value.tag})"]
    elif k.number(node, value).is_real and owner.kind[1] == "i":
        raise Refusal(node, "stores a float in a buffer of ints")
    else:
        guards += [f"{_whole(owner)}->is_writable", *[f"!{value.tag}"] * (value.kind == "B"),
                   f"ac_store_{'int' if owner.kind[1] == 'i' else 'real'}({_whole(owner)}->format, {c}, {value.c})"]
    k.do(node, f"{python} = {value.python}", [owner, *indexes, value], None, guards, effects)


def _window(k: KernelBuilder, node: ast.AST, buffer: Operand, bounds: Bounds) -> tuple[str, str, str, list[Operand]]:
    """The start and the length of a slice in C, the slice in Python, and what they use."""
    whole = f"{_checked(node, buffer, 'v').c}_length"
    low, high = (f"ac_clamp_bound({numbers.index(node, bound).c}, {whole})" if bound else default
                 for bound, default in zip(bounds, ("0", whole)))
    python = f"{buffer.python}[{':'.join(bound.python if bound else '' for bound in bounds)}]"
    return f"{buffer.c}_start + {low}", f"Py_MAX({high} - {low}, 0)", python, [buffer, *filter(None, bounds)]


def view(k: KernelBuilder, node: ast.AST, buffer: Operand, bounds: Bounds) -> Operand:
    start, size, python, uses = _window(k, node, buffer, bounds)
    result = k.temp(buffer.kind)
    k.do(node, python, uses, result, [f"{_whole(buffer)}->is_view"],
         [f"{part} = {source}" for part, source in zip(result.parts, (buffer.c, start, size))])
    return result


def copy(k: KernelBuilder, node: ast.AST, target: Operand, to: Bounds, source: Operand, taken: Bounds) -> None:
    start, size, python, uses = _window(k, node, target, to)
    source_start, source_size, source_python, source_uses = _window(k, node, source, taken)
    if target.kind != source.kind or target.kind[2] != "1":
        raise Refusal(node, "assigns to a slice what is not a buffer with one axis and the same items")
    guard = f"ac_kernel_copy({_whole(target)}, {start}, {size}, {_whole(source)}, {source_start}, {source_size})"
    k.do(node, f"{python} = {source_python}", [*uses, *source_uses], None, [guard])


def clear(k: KernelBuilder, node: ast.AST, binding: Binding) -> None:
    items = k.widen(node, binding, "l")
    k.do(node, "[]", [], items, [], [f"{items.c}.size = 0"])


def fill(k: KernelBuilder, node: ast.AST, binding: Binding, value: Operand, count: Operand) -> None:
    items, value = _as_item(k, node, binding, value)
    k.do(node, f"[{value.python}] * {count.python}", [value, count], items,
         [f"!{count.tag}", f"ac_fill_list(&{items.c}, {numbers.index(node, count).c}, {value.bits}, {value.tag})"])


def append(k: KernelBuilder, node: ast.AST, binding: Binding, value: Operand) -> None:
    items, value = _as_item(k, node, binding, value)
    k.do(node, f"{items.python}.append({value.python})", [items, value], None,
         [f"ac_push_value(&{items.c}, {value.bits}, {value.tag})"])
