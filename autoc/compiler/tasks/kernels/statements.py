"""Statements to steps. Each function here says whether the end of its statements can be reached."""

from __future__ import annotations

import ast

from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.tasks.kernels import containers, numbers
from autoc.compiler.tasks.kernels.builder import NONE, KernelBuilder
from autoc.compiler.tasks.kernels.expressions import (
    binding_of,
    comprehend,
    condition,
    expression,
    for_each,
    indexes,
    leave_unless,
    slice_bounds,
)
from autoc.compiler.tasks.kernels.steps import (
    Break,
    Continue,
    Loop,
    Operand,
    Raise,
    Refusal,
    Return,
    Sync,
    Unknown,
    join,
    noun,
)


def translate(k: KernelBuilder) -> None:
    kernel, node = k.kernel, k.kernel.node
    kernel.parameters = [k.temp(kind) for kind in kernel.takes]
    k.forks = node in k.prover.plan.scopes.values()
    for binding, parameter in zip(k.prover.inputs_of(node), kernel.parameters):
        _bind(k, node, binding, parameter)
    with k.inside(node, k.block):
        if isinstance(node, ast.Lambda):
            _return(k, node.body, expression(k, node.body))
        elif _block(k, node.body):
            _return(k, node.body[-1], NONE)


def _block(k: KernelBuilder, body: list[ast.stmt]) -> bool:
    for node in body:
        try:
            if not _statement(k, node):
                return False
        except Unknown:
            k.unknown = k.unknown or node
            if isinstance(node, ast.Return):
                return False
    return True


def _statement(k: KernelBuilder, node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Global() | ast.Expr(ast.Constant()) | ast.AnnAssign(ast.Name(), _, None):
            pass
        case ast.Expr(ast.ListComp() as comprehension):
            comprehend(k, comprehension, lambda item: None)
        case ast.Expr(value):
            expression(k, value)
        case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
            _assignment(k, target, value)
        case ast.Assign(targets, value):
            result = _copy(k, value)
            for target in targets:
                _store(k, target, result)
        case ast.AugAssign():
            _update(k, node)
        case ast.If():
            return _if(k, node)
        case ast.While() | ast.For():
            return _loop(k, node)
        case ast.With(_, body) if node in k.prover.plan.scopes:
            return _block(k, body)
        case ast.Assert(test):
            if not k.prover.module.program.request.optimize:
                with k.inside(node, k.branch(node, condition(k, test)).otherwise):
                    _raise(k, node, "assert False, {}" if node.msg else "assert False", node.msg)
        case ast.Raise(ast.expr() as exception, None):
            _raise(k, node, "raise {}", exception)
            return False
        case ast.Return(value):
            _return(k, node, expression(k, value) if value else NONE)
            return False
        case ast.Break() | ast.Continue() if k.loops:
            k.block.append(Break(node) if isinstance(node, ast.Break) else Continue(node))
            k.loops[-1].is_left |= isinstance(node, ast.Break)
            return False
        case _:
            raise Refusal(node, f"has a statement ({type(node).__name__}) that needs Python objects")
    return True


def _raise(k: KernelBuilder, node: ast.stmt, python: str, detail: ast.expr | None) -> None:
    """Always a miss, so the exception may be any Python expression."""
    uses = []
    for part in ast.walk(detail) if detail else ():
        if not k.prover.is_plain_python(part):
            raise Refusal(node, "raises an exception that is made in C")
        if isinstance(part, ast.Name) and binding_of(k, part):
            uses.append(expression(k, part))
    k.block.append(Raise(node, python.format(ast.unparse(detail) if detail else ""), uses))


def _return(k: KernelBuilder, node: ast.AST, value: Operand) -> None:
    kernel = k.kernel
    kind = join(kernel.returns, value.kind)
    if value.kind[0] in "vhlf" or kind is None:
        elsewhere = "" if kind else f", but elsewhere {noun(kernel.returns)}"
        raise Refusal(node, f"returns {noun(value.kind)}{elsewhere}")
    k.prover.changed |= kind != kernel.returns
    kernel.returns = kind
    value = k.as_kind(node, value, kind)
    if k.forks:
        k.block.append(Sync(node, "pass"))
    k.block.append(Return(node, f"return {value.python}", [value]))


def _if(k: KernelBuilder, node: ast.If) -> bool:
    try:
        blocks = k.branch(node, condition(k, node.test)).blocks()
    except Unknown:  # the arms may have what it takes to find out
        k.unknown, blocks = k.unknown or node, [[], []]
    goes_on = False
    for body, block in zip((node.body, node.orelse), blocks):
        with k.inside(node, block):
            goes_on |= _block(k, body)
    return goes_on


def _loop(k: KernelBuilder, node: ast.While | ast.For) -> bool:
    if any(isinstance(part, ast.Break | ast.Continue) for each in node.orelse for part in ast.walk(each)):
        raise Refusal(node.orelse[0], "leaves a loop from an 'else'")
    ends, loop = False, Loop(node)

    def finish() -> None:
        nonlocal ends
        ends = _block(k, node.orelse)

    def body(item: Operand | None) -> None:
        nonlocal loop
        loop = k.loops[-1]
        if item and isinstance(node, ast.For):
            _store(k, node.target, item)
        _block(k, node.body)

    if isinstance(node, ast.For):
        stored = {binding_of(k, part) for part in ast.walk(node) if isinstance(getattr(part, "ctx", None), ast.Store)}
        if (items := binding_of(k, node.iter)) in stored and k.kernel.kinds.get(items, "").startswith("l"):
            raise Refusal(node, "rebinds the list that it goes through")
        for_each(k, node.iter, body, finish)
    else:
        with k.looping(node):
            if not (isinstance(node.test, ast.Constant) and node.test.value):
                leave_unless(k, node, condition(k, node.test), finish)
            body(None)
    return ends or loop.is_left


# Assignments


def _local(k: KernelBuilder, node: ast.expr) -> Binding:
    binding = binding_of(k, node)
    if binding is None or binding.scope.frame is not k.scope.frame:
        raise Refusal(node, "assigns to something other than a local variable or an item")
    return binding


def _bind(k: KernelBuilder, node: ast.AST, binding: Binding, value: Operand) -> None:
    declared = k.prover.declared_kind(binding)
    if declared == "d":
        value = numbers.converted(k, node, "float()", f"__help__.real({value.python})", value)
    elif declared == "b":
        value = numbers.truth(k, node, value)
    elif declared and declared != value.kind[0]:
        raise Refusal(node, f"may give '{binding.name}' something other than {noun(declared)}")
    k.assign(node, binding, value)


def _copy(k: KernelBuilder, node: ast.expr) -> Operand:
    value = expression(k, node)
    return k.move(node, k.temp(value.kind), value) if value.kind[0] != "l" else value


def _store(k: KernelBuilder, target: ast.expr, value: Operand) -> None:
    if isinstance(target, ast.Subscript):
        owner = expression(k, target.value)
        containers.store(k, target, binding_of(k, target.value), owner, indexes(k, target.slice), value)
    else:
        _bind(k, target, _local(k, target), value)


def _assignment(k: KernelBuilder, target: ast.expr, value: ast.expr) -> None:
    match target, value:
        case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
            for each, result in zip(targets, [_copy(k, item) for item in values]):
                _store(k, each, result)
        case ast.Subscript(owner, ast.Slice() as to), ast.Subscript(source, ast.Slice() as taken):
            given = expression(k, source), slice_bounds(k, taken)
            containers.copy(k, target, expression(k, owner), slice_bounds(k, to), *given)
        case ast.Subscript(owner, ast.Slice() as to), _:
            whole = expression(k, value)
            containers.copy(k, target, expression(k, owner), slice_bounds(k, to), whole, (None, None))
        case ast.Name(), ast.BinOp(ast.List([item]), ast.Mult(), count):
            containers.fill(k, value, _local(k, target), expression(k, item), expression(k, count))
        case ast.Name(), ast.List(items):
            results, binding = [_copy(k, item) for item in items], _local(k, target)
            containers.clear(k, value, binding)
            for result in results:
                containers.append(k, value, binding, result)
        case ast.Name(name), ast.ListComp() as comprehension:
            if any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(value)):
                raise Refusal(value, "makes a list from itself")
            containers.clear(k, value, binding := _local(k, target))
            comprehend(k, comprehension, lambda item: containers.append(k, value, binding, item))
        case _:
            _store(k, target, expression(k, value))


def _update(k: KernelBuilder, node: ast.AugAssign) -> None:
    target = node.target
    if not isinstance(target, ast.Subscript):
        binding = _local(k, target)
        _bind(k, node, binding, numbers.binary(k, node, node.op, k.variable(binding), expression(k, node.value)))
        return
    owner, at = expression(k, target.value), indexes(k, target.slice)
    old = containers.load(k, target, owner, at)
    containers.store(k, target, binding_of(k, target.value), owner, at,
                     numbers.binary(k, node, node.op, old, expression(k, node.value)))
