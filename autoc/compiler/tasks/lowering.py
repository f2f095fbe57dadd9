"""What native code does that the bytecode of a forking function does not: it hands work to the scheduler.

The nodes here replace parts of the tree after the bytecode, the scopes and the guesses have been made from it.
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import NEGATIVE, Block, Primitive
from autoc.compiler.ir.values import Const, Value
from autoc.compiler.lower import calls
from autoc.compiler.lower.builder import Builder, lowers, text
from autoc.compiler.lower.coerce import box
from autoc.compiler.lower.conditions import Join
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.storage import Argument, Cell
from autoc.compiler.lower.typed import as_object
from autoc.compiler.semantics import types
from autoc.compiler.semantics.scopes import Binding, parameters_of
from autoc.compiler.syntax import nodes
from autoc.compiler.tasks import c_forks
from autoc.compiler.tasks.kernels.c_form import CForm
from autoc.compiler.tasks.kernels.prover import Function, Prover
from autoc.compiler.tasks.kernels.steps import Refusal
from autoc.compiler.tasks.rewrite import Fork, Plan, note

_SNAPSHOT = Primitive("snapshot", "ac_tasks_snapshot({0}, {1})", None, NEGATIVE, pure=True)


class WayIn(NamedTuple):
    function: Function
    c_name: str
    assumed: list[ast.FunctionDef]
    prover: Prover
    resumptions: Const


@nodes.node
class Snapshot(ast.expr):
    """A lambda with its own copy of each variable."""

    thunk: ast.Lambda


@nodes.node
class Attempt(ast.stmt):
    """At the start of a forking function: run the whole call as a kernel, if the arguments fit."""

    way = None  # type: WayIn | None


@nodes.node
class Launch(ast.expr):
    """The body of a forked lambda. It gives a Job if it can, and otherwise its value."""

    value: ast.expr
    way = None  # type: WayIn | None
    fork = None  # type: Fork | None


def go_parallel(module: Module, plan: Plan) -> None:
    prover, program = Prover(module, plan), module.program
    for fork in plan.unscoped:
        note(program, fork, "it is not directly in a def, so it just makes the call")
    whole: list[Function] = [node for node in plan.scopes.values() if isinstance(node, ast.FunctionDef)
                             and isinstance(prover.ways_in(node), list)]
    launches: dict[ast.Lambda, tuple[Fork, Function | None]] = {}
    for fork in (*plan.forks.values(), *plan.futures):
        found = _kernel_of(prover, fork)
        note(program, fork, str(found) if isinstance(found, Refusal) and fork.function not in whole else "")
        if fork.thunk:
            launches[fork.thunk] = fork, None if isinstance(found, Refusal) else found
    entered = dict.fromkeys([*whole, *(function for _, function in launches.values() if function)])
    ways = _emit(prover, list(entered)) if entered else {}
    if launches or plan.without_gil:
        program.preamble.insert(0, '#include "tasks.h"')
    for function in whole:
        assert isinstance(function, ast.FunctionDef)
        attempt = ast.copy_location(Attempt(), function.body[-1])
        attempt.way = ways[function]
        function.body.insert(nodes.docstring_length(function.body), attempt)
    for thunk, (fork, target) in launches.items():
        fork.call.args[0] = ast.copy_location(Snapshot(thunk), thunk)
        launch = thunk.body = ast.copy_location(Launch(thunk.body), thunk.body)
        launch.way, launch.fork = ways[target] if target else None, fork


def _kernel_of(prover: Prover, fork: Fork) -> Function | Refusal:
    """The function whose kernel the fork can start."""
    if fork.thunk is None:
        return Refusal(fork.call, "forks something other than a lambda")
    body, scope, refusal = fork.thunk.body, prover.module.scopes.of[fork.thunk], None
    if isinstance(body, ast.Call) and calls.is_positional(body) and (callee := prover.definition(body.func, scope)):
        found = prover.ways_in(callee)
        if isinstance(found, Refusal):
            refusal = found
        elif len(body.args) == len(parameters_of(callee.args)) and not callee.args.kwonlyargs:
            return callee
    found = prover.ways_in(fork.thunk)
    return refusal or found if isinstance(found, Refusal) else fork.thunk


def _emit(prover: Prover, functions: list[Function]) -> dict[Function, WayIn]:
    variants = {function: found for function in functions if isinstance(found := prover.ways_in(function), list)}
    form = CForm(prover, [kernel for kernels in variants.values() for kernel in kernels])
    resumptions, ways = prover.module.constant(form.resumptions), {}
    for function, kernels in variants.items():
        name, assumed = form.way_in(kernels)
        definitions = [prover.functions[each] for each in assumed]
        ways[function] = WayIn(function, name, definitions, prover, resumptions)
    program = prover.module.program
    program.kernels = form.lines
    program.preamble[:0] = [f"extern AcWayIn {way.c_name};" for way in ways.values()]
    return ways


def _identity(b: Builder, function: ast.FunctionDef) -> Value:
    module = b.module
    if not b.cython:
        code = module.bytecode.find(function, function.name)
        return code.value if code else Const("NULL", types.OBJECT)
    entry = module.made.get(function)
    return Const(f"(PyObject *){entry.c_name}" if entry in module.entries and entry else "NULL", types.OBJECT)


def _is(b: Builder, value: Value, function: ast.FunctionDef) -> Value:
    return b.call(Primitive("has identity", "ac_has_identity({0}, {1}, &_M)", types.BINT, None), value,
                  _identity(b, function))


def _start(b: Builder, way: WayIn, function: Value | None, values: list[Value], declined: Block, later: bool) -> Value:
    """The kernel's result. `function` is the one that is called, unless that is the one being lowered."""
    found: dict[Binding, Value] = {}
    for binding, holder in way.prover.captured_by(way.function).items():
        if holder:
            definition = way.prover.nested(holder)
            b.only_if(_is(b, found[holder], definition), declined)
            cell = _cell_of(b, found[holder], definition, binding)
        elif function:
            cell = _cell_of(b, function, way.function, binding)
        else:
            own = b.storage[binding]
            assert isinstance(own, Cell)
            cell = own.holder.load(b)
        b.only_if(b.compute("((PyCellObject *){0})->ob_ref != NULL", types.BINT, cell), declined)
        kind = b.module.captured_types.get(binding, types.OBJECT) if b.cython else types.OBJECT
        found[binding] = box(b, Cell(Argument(cell), binding, kind, True).load(b))
    arguments = [*values, *found.values()]
    code = f"ac_kernel_start(&{way.c_name}, &_M, {{0}}, _a + 1, {len(arguments)}, {int(later)})"
    result = b.call(Primitive("kernel", code, array=1), way.resumptions, *arguments,
                    *(_identity(b, assumed) for assumed in way.assumed))
    b.only_if(b.compute("{0} != Py_NotImplemented", types.BINT, result), declined)
    return result


def _cell_of(b: Builder, function: Value, definition: Function, binding: Binding) -> Value:
    scope = b.module.scopes.of[definition]
    names = [each.name for each in scope.free] if b.cython else b.module.bytecode.of(definition, scope.name).free
    return b.call(Primitive("closure cell", f"Py_NewRef(ac_closure_cell({{0}}, {names.index(binding.name)}))",
                            fails=None, pure=True), function)


def _parameters(b: Builder, function: Function) -> list[Value]:
    return [as_object(b, ast.copy_location(ast.Name(parameter.arg, ast.Load()), parameter))
            for parameter in parameters_of(function.args)]


@lowers(Attempt)
def attempt(b: Builder, node: Attempt) -> None:
    assert node.way
    declined = b.new_block()
    b.leave_regions(0, ops.Return(_start(b, node.way, None, _parameters(b, node.way.function), declined, later=False)))
    b.block = declined


@lowers(Launch)
def launch(b: Builder, node: Launch) -> Value:
    way, call = node.way, node.value
    assert node.fork
    if way is None:
        return c_forks.launch(b, node.fork, call) if b.cython else b.expression(call)
    join, declined = Join(b), b.new_block()
    if isinstance(way.function, ast.FunctionDef):  # its arguments may be any Python
        assert isinstance(call, ast.Call)
        callee, *values = (as_object(b, part) for part in (call.func, *call.args))
        b.at(call)
        b.only_if(_is(b, callee, way.function), declined)
        join.arrive(_start(b, way, callee, values, declined, later=True), declined)
        join.arrive(calls.call_objects(b, callee, values))
    else:
        join.arrive(_start(b, way, None, _parameters(b, way.function), declined, later=True), declined)
        join.arrive(as_object(b, call))
    return join.finish(types.OBJECT)


@lowers(Snapshot)
def snapshot(b: Builder, node: Snapshot) -> Value:
    """What a pointer may lead to, such as a C array, is shared, as an object is."""
    thunk = b.expression(node.thunk)
    scope = b.module.scopes.of[node.thunk]
    if b.code:
        cells = "o" * len(b.module.bytecode.of(node.thunk, scope.name).free)
    else:
        addressed = {_root(part.operand) for part in ast.walk(node.thunk) if isinstance(part, nodes.CAddress)}
        kinds = [(binding.name, b.module.captured_types.get(binding, types.OBJECT)) for binding in scope.free]
        cells = "".join("o" if isinstance(kind, types.Object) else
                        "c" if c_forks.is_plain_data(kind) and not c_forks.has_array(kind) and not (
                            name in addressed and not isinstance(kind, types.Pointer)) else "-" for name, kind in kinds)
    if cells:
        b.perform(_SNAPSHOT, thunk, text(cells))
    return thunk


def _root(node: ast.expr) -> str:
    return _root(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else getattr(node, "id", "")


