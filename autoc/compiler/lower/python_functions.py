"""The functions of a .py module, whose variables live in the slots of a real frame."""

from __future__ import annotations

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Frame, Function
from autoc.compiler.lower import bytecode, primitives
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.bytecode import Code
from autoc.compiler.lower.functions import lower_body
from autoc.compiler.lower.inference import Inference
from autoc.compiler.lower.module import NONE, Module
from autoc.compiler.lower.storage import Cell, Slot, allocate
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.scopes import Binding, Scope
from autoc.compiler.semantics.types import OBJECT


def _why_bytecode(names: set[str]) -> str:
    if names & {"set_trace", "set_trace_async"}:  # a debugger cannot stop in a frame that is native
        return "it starts a debugger"
    # Callers bring their unboxed variables up to date only for a callee that is bytecode.
    if "f_locals" in names and names & {"_getframe", "currentframe", "stack"}:
        return "it reads the variables of a running frame"
    return ""


def lower_python_function(module: Module, scope: Scope, code: Code) -> Function:
    """A function of a .py module. Its frame has its parameters and free variables when the body starts."""
    raw = code.object
    if reason := _why_bytecode(set(raw.co_names)):
        raise Problem(scope.node, reason)
    function = Function(raw.co_qualname, f"_p{code.index}", OBJECT)
    stars = raw.co_flags & (bytecode.CO_VARARGS | bytecode.CO_VARKEYWORDS)
    simple = not stars and not raw.co_kwonlyargcount
    function.frame = Frame(code.index, code.size, raw.co_argcount, len(code.free), simple, bool(module.program.forks))
    function.scope = scope
    function.slots, function.generator = code.size, scope.generator or scope.coroutine
    b = Builder(module, function, scope, module.program.namespace, module.program.namespace.directives)
    b.code, b.inference = code, Inference(None, False)
    for name in code.free:
        binding = scope.lookup(name)
        if binding is None:  # a type parameter
            binding = scope.bindings[name] = Binding(name, scope)
        holder = Slot(b.variable(name, code.slots[name]))
        function.bound_on_entry.append(holder.variable)
        b.storage[binding] = Cell(holder, binding, OBJECT, True)
    for binding in scope.bindings.values():
        if binding in b.storage:
            continue
        needs_cell = (bytecode.INLINED_COMPREHENSIONS and not binding.shared) or (
            "__class__" in code.free and code.slots.get(binding.name) == 0)
        binding.captured = binding.name in raw.co_cellvars and (binding.captured or needs_cell)
        if binding.parameter:
            slot = Slot(b.variable(binding.name, code.slots[binding.name]))
            function.bound_on_entry.append(slot.variable)
            b.storage[binding] = slot
            if binding.captured:
                slot.store(b, b.call(primitives.NEW_CELL, slot.load(b)))
                b.storage[binding] = Cell(slot, binding, OBJECT, False)
            else:
                slot.variable.guess = module.guesses.number(binding)
        elif binding.captured:
            allocate(b, binding, OBJECT)
    lower_body(b)
    b.end(ops.Return(NONE))
    flow.prune(function)
    return function
