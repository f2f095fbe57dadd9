"""Function bodies: how each kind of function receives its parameters and closure."""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Function, Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value, plain
from autoc.compiler.lower import (
    c_calls,
    cpp,
    iteration,
    loops,
    names,
    primitives,
    suspension,
    undeclared,
    view_variables,
    windows,
)
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import box, coerce
from autoc.compiler.lower.gil import holding_gil
from autoc.compiler.lower.inference import Inference
from autoc.compiler.lower.module import NONE, NULL, Module
from autoc.compiler.lower.parameters import Receiver, converted, is_only_tested
from autoc.compiler.lower.statements import default_result
from autoc.compiler.lower.storage import Argument, Cell, CLocal, Slot, allocate, declared_type, open_scope, storage_of
from autoc.compiler.lower.tracing import TracingBuilder, is_traced
from autoc.compiler.lower.typed import as_object, typed
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import UNKNOWN, literal
from autoc.compiler.semantics.memoryviews import MemoryView, has_buffer
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.scopes import Binding, Scope, Scopes
from autoc.compiler.semantics.symbols import CFunction, Namespace
from autoc.compiler.semantics.types import BINT, OBJECT, Extension, Object, Parameter, Type
from autoc.compiler.syntax import nodes

_MOST_INFERENCE_ROUNDS = 8


class Context:
    """Where a function of the Cython language is defined."""

    def __init__(self, module: Module, scope: Scope, namespace: Namespace, directives: dict[str, object],
                 owner: Extension | None = None) -> None:
        self.module, self.scope, self.namespace = module, scope, namespace
        self.directives, self.owner = directives, owner

    def lower(self, new: Callable[[], Function], body: Callable[[Builder], None]) -> Function:
        """Lower a body, again for as long as the inferred types of its variables change."""
        module, program = self.module, self.module.program
        inlined = {scope.node for scope in module.scopes.inlining.get(self.scope, ())}
        inference = Inference(self.scope.node, self.directives["infer_types"], inlined)
        problems = dict(program.problems)
        for attempt in range(_MOST_INFERENCE_ROUNDS + 1):
            program.problems, reports = dict(problems), program.reports
            inference.start_round(last=attempt == _MOST_INFERENCE_ROUNDS)
            builder = TracingBuilder if is_traced(self.directives) else Builder
            b = builder(module, new(), self.scope, self.namespace, self.directives)
            b.inference, b.owner = inference, self.owner
            with program.reporting(self.scope.node):
                body(b)
            b.end(ops.Return(default_result(b)))
            if program.reports == reports:  # a problem leaves blocks unfinished
                flow.prune(b.function)
                inference.check_bound(b.function)
            inference.judge_trials()
            if not inference.changed:
                break
        module.functions.append(b.function)
        module.storage |= b.storage
        return b.function


def new_parameter(b: Builder, kind: Type) -> Temp:
    temp = b.temp(kind)
    temp.borrowed = True
    b.function.parameters.append(temp)
    return temp


def _bind_starred(b: Builder, binding: Binding, value: Value, kind: Type, borrowed: bool) -> None:
    view = b.viewed(value, kind, never_none=True)
    if binding.captured:
        allocate(b, binding, OBJECT if binding.stores else kind).store(b, view)
    elif binding.stores or not borrowed:
        undeclared.store(b, binding, view)
    else:
        b.storage[binding] = Argument(view)


def _bind_parameter(b: Builder, binding: Binding, value: Value, kind: Type, borrowed: bool) -> None:
    if isinstance(kind, types.Reference):
        if binding.captured:
            raise Problem(None, f"an inner function cannot use the C++ reference '{binding.name}'; use a pointer")
        b.storage[binding] = CLocal(Place("{0}", (value,), kind.target))
        b.inference.thorough = True
    elif isinstance(kind, types.Struct | types.CppType) and value in b.function.parameters and not binding.captured:
        # It is a copy already, and what a header calls a struct, such as jmp_buf, may be an array that C cannot assign.
        b.storage[binding] = CLocal(Place("{0}", (value,), kind))
    elif has_buffer(kind):
        view_variables.receive(b, allocate(b, binding, kind), value)
    elif isinstance(kind, Object) and borrowed and not binding.stores and not binding.captured and not (
            kind is OBJECT and b.module.guesses.number(binding) and b.module.guesses.has_loops(b.scope)):
        b.storage[binding] = Argument(b.viewed(value, kind))
        if isinstance(value, Temp):
            value.guess = b.module.guesses.number(binding)
        if isinstance(raw := plain(value), Temp):
            raw.declared = kind
    elif isinstance(kind, Object):
        holding_gil(b, lambda: allocate(b, binding, kind).store(b, value))
    else:
        allocate(b, binding, kind.qualified(False) if binding.captured else kind).store(b, value)
        b.inference.thorough = True


def _open(b: Builder) -> None:
    """Set up the closure and the locals of a function of the Cython language."""
    for index, binding in enumerate(b.scope.free):
        assert b.callable
        cell = b.compute(f"ac_closure_cell({{0}}, {index})", OBJECT, b.callable)
        cell.borrowed = True
        kind = b.module.captured_types.get(binding, OBJECT)
        b.storage[binding] = Cell(Argument(cell), binding, kind, True)
    b.inference.thorough |= b.function.nogil or any(binding.declaration for binding in b.scope.bindings.values())
    open_scope(b, b.scope)


def lower_body(b: Builder) -> None:
    if b.code and b.scope in b.module.scopes.inlining:
        from autoc.compiler.lower.inlined_generators import share_variables

        share_variables(b)
    if isinstance(b, TracingBuilder):
        b.traced(lambda: _lower_body(b))
    else:
        _lower_body(b)


def _lower_body(b: Builder) -> None:
    node = b.scope.node
    if isinstance(node, ast.Lambda):
        b.leave_regions(0, ops.Return(as_object(b, node.body)))
    elif isinstance(node, ast.GeneratorExp):
        iterator = b.copy(storage_of(b, b.scope.bindings[".0"]).load(b))
        b.at(node)
        steps: iteration.Iteration = iteration.Asynchronous(iterator)
        if isinstance(b.scope.element_type, types.Held):
            steps = cpp.containers.unpacked(b, iterator, b.scope.element_type.target)
        elif b.scope.element_type:
            steps = iteration.Elements.unpacked(b, iterator, b.scope.element_type)
        elif not node.generators[0].is_async:
            steps = iteration.Objects(b.call(Primitive("own iterator", "ac_as_iterator({0})"), iterator),
                                      b.copy(number(-1), types.SSIZE), "iterator" * b.cython)

        def produce() -> None:
            suspension.suspend(b, as_object(b, node.elt))

        loops.clauses(b, node.generators, steps, produce)
    else:
        assert isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | nodes.CFunctionDef)
        b.statements(node.body)


def lower_def(context: Context, c_name: str, parameters: list[Parameter], convert: bool = True,
              polls: bool = True) -> None:
    """A `def`, `lambda` or generator expression. Without `convert`, its caller passes C values as they are."""
    scope = context.scope
    bindings = [scope.bindings[scope.mangle(parameter.name)] for parameter in parameters]
    arguments = getattr(scope.node, "args", None)
    stars = [(arguments.vararg, types.TUPLE), (arguments.kwarg, types.DICT)] if arguments else []
    starred = {scope.bindings[scope.mangle(star.arg)]: kind for star, kind in stars if star}

    def new(name: str = c_name, generator: bool = False) -> Function:
        function = Function(scope.qualified_name, name, OBJECT)
        function.generator, function.from_python = generator, True
        return function

    def receive(b: Builder) -> list[tuple[Value, Value]]:
        b.callable = new_parameter(b, OBJECT)
        raw = []
        for parameter in parameters:
            is_trusted = not convert or isinstance(parameter, Receiver)
            raw.append(new_parameter(b, parameter.type if is_trusted else OBJECT))
            raw[-1].never_none = is_trusted
        values: list[Value] = list(raw)
        for index in sorted(range(len(raw) * convert), key=lambda index: is_only_tested(parameters[index].type)):
            values[index] = converted(b, raw[index], parameters[index])  # Cython's order, if several are wrong
        return list(zip(raw, values, strict=True))

    def ordinary(b: Builder) -> None:
        b.polls &= polls
        values = receive(b)
        if polls:
            b.perform(primitives.CHECK_STACK)
        _open(b)
        for binding, parameter, (_, value) in zip(bindings, parameters, values, strict=True):
            (_bind_starred if binding in starred else _bind_parameter)(
                b, binding, value, starred.get(binding, parameter.type.qualified(False)), True)
        lower_body(b)

    def start(b: Builder) -> None:
        values = receive(b)
        assert b.callable
        code = f"ac_generator_new({{0}}, {c_name}_body, {c_name}_body_slots, sizeof(struct {c_name}_body_storage))"
        generator = b.call(Primitive("generator", code, pure=True), b.callable)
        for index, (raw, checked) in enumerate(values):
            value = checked if isinstance(checked.type, MemoryView) else raw  # so that it is acquired only once
            value = cpp.variables.boxed(b, checked) if isinstance(checked.type, types.CppType) else value
            put = Primitive("pass", f"ac_put(&((AcGenerator *){{0}})->slots[{index}], {{1}})", None, None, steals=(1,))
            b.perform(put, generator, value)
        b.end(ops.Return(generator))

    def resumable(b: Builder) -> None:
        b.callable = Const("_G->function", OBJECT)
        passed = [Slot(b.variable(parameter.name)) for parameter in parameters]
        b.function.bound_on_entry = [slot.variable for slot in passed]
        _open(b)
        for binding, parameter, slot in zip(bindings, parameters, passed, strict=True):
            if binding in starred:
                _bind_starred(b, binding, slot.load(b), starred[binding], False)
            elif isinstance(parameter.type, types.CppType):
                _bind_parameter(b, binding, cpp.variables.unboxed(slot.load(b), parameter.type), parameter.type, False)
            elif has_buffer(parameter.type):
                _bind_parameter(b, binding, slot.load(b), parameter.type, False)
                slot.unbind(b)
            elif isinstance(parameter.type, Object) and not binding.captured:
                slot.type, b.storage[binding] = parameter.type, slot
            else:
                value = b.viewed(slot.load(b), parameter.type) if isinstance(parameter.type, Object) else slot.load(b)
                _bind_parameter(b, binding, value, parameter.type.qualified(False), False)
        lower_body(b)

    if scope.generator or scope.coroutine:
        context.lower(lambda: new(f"{c_name}_body", True), resumable)
        context.lower(new, start)
    else:
        context.lower(new, ordinary)


def default_of(module: Module, function: CFunction, index: int) -> Place | None:
    """Where the default of a C function's parameter is kept, unless it is a literal."""
    parameter = function.type.parameters[index]
    assert parameter.default
    if literal(parameter.default) is not UNKNOWN or function.namespace is not module.program.namespace or (
            isinstance(parameter.default, ast.Name) and parameter.default.id == "NULL"):
        return None
    return module.variable(parameter.type.qualified(False), (function, index))


def default_value(b: Builder, function: CFunction, index: int) -> Value:
    parameter = function.type.parameters[index]
    assert parameter.default
    if place := default_of(b.module, function, index):
        return b.read(place)
    return typed(b, parameter.default, parameter.type)


def _optional_argument(b: Builder, function: CFunction, options: Value, position: int) -> Value:
    index = len(function.type.required) + position
    kind = function.type.parameters[index].type
    struct = f"(({b.module.option_struct(function.type)} *){{0}})"
    result, missing, done = b.temp(kind), b.new_block(), b.new_block()
    result.borrowed = True
    b.only_if(b.compute(f"{{0}} && {struct}->count > {position}", BINT, options), missing)
    b.add(ops.Assign(result, Place(f"{struct}->a{position}", (options,), kind)))
    b.goto(done, missing)
    b.add(ops.Assign(result, default_of(b.module, function, index) or default_value(b, function, index)))
    b.enter(done)
    return result


def _call_override(b: Builder, function: CFunction, skip: Value, values: list[Value]) -> None:
    """A Python subclass may override a cpdef method."""
    own = b.new_block()
    assert function.owner
    cache, face = b.module.cache("AcOverrideCache"), b.module.variable(OBJECT, function)
    test = f"ac_may_override({{1}}) && !ac_attribute_inherits({{1}}, {face.template}, {cache.code})"
    if found := function.owner.field("__dict__"):
        test = f"ac_may_override_with({{1}}, (({found[0].struct_name} *){{1}})->{found[1].c_name}, {cache.code})"
    b.only_if(b.compute(f"ac_unlikely(!{{0}} && {test})", BINT, skip, values[0]), own)
    cold, b.cold, b.block.cold = b.cold, True, True
    primitive = Primitive("override", "ac_attribute_override({0}, {1}, {2}, {3})")
    name = function.name.partition("[")[0]  # the copies of a fused method share one
    method = b.call(primitive, values[0], b.constant(name), face, cache)
    b.only_if(b.compute("{0} != Py_None", BINT, method), own)
    values = [windows.lasting_view(b, value) for value in values]
    result = b.call(primitives.call(len(values) - 1, 0), method, NULL, *(box(b, value) for value in values[1:]))
    returns = function.type.returns
    b.end(ops.Return(None if isinstance(returns, types.Void) else coerce(b, result, returns)), own)
    b.cold = cold


def lower_c_function(module: Module, symbol: CFunction) -> None:
    node, kind = symbol.definition, symbol.type
    assert node
    if node not in module.scopes.of:  # an inline function of a .pxd
        module.scopes.of |= Scopes(ast.Module([], []), [node], True, module.scopes.python_2).of
    scope = module.scopes.of[node]

    def new() -> Function:
        function = Function(scope.qualified_name, symbol.c_name, kind.returns)
        function.nogil, function.with_gil, function.raises = kind.nogil, kind.with_gil, kind.raises
        function.inline, function.public = symbol.inline, symbol.public
        function.varargs, function.heading = kind.varargs, symbol.heading
        function.checked = kind.checked or isinstance(kind.returns, Object)
        function.error_value = "NULL" if isinstance(kind.returns, Object) else kind.error_value
        return function

    def body(b: Builder) -> None:
        if scope.generator:
            raise Problem(node, "a C function cannot be a generator; use def")
        if isinstance(kind.returns, Object) and not isinstance(kind.returns, MemoryView) and not b.gil:
            raise Problem(node, "a nogil function cannot return a Python object")
        if not b.gil and not any(isinstance(part, ast.With) for part in ast.walk(node)):
            for binding in scope.bindings.values():
                declared = binding.declaration and declared_type(b, binding)
                if isinstance(declared, Object) and not isinstance(declared, MemoryView):
                    raise Problem(node, f"a nogil function without 'with gil' cannot have the object '{binding.name}'")
        received = [new_parameter(b, parameter) for parameter in kind.c_parameters()]
        count = len(kind.required)
        values: list[Value] = [*received[:count]]
        values += [_optional_argument(b, symbol, received[-1], position) for position in range(len(kind.optional))]
        if symbol.owner and not symbol.static:
            values[0].never_none = True
            if kind.overridable and not symbol.final and not symbol.owner.final and not kind.nogil:
                _call_override(b, symbol, received[count], values)
        if kind.raises:
            b.perform(primitives.CHECK_STACK)
        _open(b)
        for parameter, value in zip(kind.parameters, values, strict=True):
            if parameter.name:
                _bind_parameter(b, scope.bindings[scope.mangle(parameter.name)], value, parameter.type, True)
        lower_body(b)

    Context(module, scope, symbol.namespace, symbol.directives, symbol.owner).lower(new, body)


def lower_wrapper(context: Context, c_name: str, symbol: CFunction) -> None:
    """The Python face of a cpdef function."""

    def body(b: Builder) -> None:
        new_parameter(b, OBJECT)
        raw = [new_parameter(b, OBJECT) for _ in symbol.type.parameters]
        values = [converted(b, *pair) for pair in zip(raw, symbol.type.parameters, strict=True)]
        b.perform(primitives.CHECK_STACK)
        outer, b.handler = b.handler, b.handler._replace(raised=b.handler.propagate)  # it is in the traceback already
        result = c_calls.call_c(b, names.function_value(b, symbol), values, symbol, skip_override=True)
        b.handler = outer
        b.end(ops.Return(NONE if isinstance(result.type, types.Void) else box(b, result)))

    context.lower(lambda: Function(context.scope.qualified_name, c_name, OBJECT), body)
