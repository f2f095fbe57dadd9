"""Which of a module's functions can be kernels, and for which kinds of arguments.

Annotations and guesses only choose the kinds that a call from Python is tried for. From those, the kind of every value
follows, by translating the kernels in rounds until no variable or result widens.
"""

from __future__ import annotations

import ast
import builtins
from itertools import product

from autoc.compiler.lower.module import Module
from autoc.compiler.semantics import types
from autoc.compiler.semantics.guesses.annotations import last_name
from autoc.compiler.semantics.program import Problem, position
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.scopes import Binding, Scope, parameters_of
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.syntax import nodes
from autoc.compiler.tasks.kernels.builder import KernelBuilder
from autoc.compiler.tasks.kernels.statements import translate
from autoc.compiler.tasks.kernels.steps import Assumption, Kernel, Refusal, find_live
from autoc.compiler.tasks.rewrite import Plan, own_parts

Function = ast.FunctionDef | ast.Lambda
_NUMBERS = {"int": "i", "word": "i", "float": "d", "bool": "b"}
_OBJECTS = frozenset("list tuple dict set frozenset str complex deque defaultdict instance bigint".split())
_MATH_CONSTANTS = ("pi", "e", "tau", "inf", "nan")
_ONLY_IN_C = "which is parallel only in a cdef nogil function"
_MOST_AXES = 3
_MOST_MIXED_BUFFERS = 2  # with more whose items are unknown, they must all have ints, or all floats
_MOST_KERNELS_PER_FUNCTION = 32


class Prover:
    def __init__(self, module: Module, plan: Plan) -> None:
        self.module, self.plan = module, plan
        self.changed = False
        self.kernels: dict[tuple[Function, tuple[str, ...]], Kernel] = {}
        self.globals: dict[Assumption, int] = {}
        self._pending: list[Kernel] = []
        self._ways_in: dict[Function, list[Kernel] | Refusal] = {}
        top = module.scopes.module
        statements = list(own_parts(top.node))
        self.functions = {node.name: node for node in statements
                          if isinstance(node, ast.FunctionDef) and top.bindings[node.name].stores == 1}
        self._nested = {binding: scope.node for scope in module.scopes.of.values()
                        if isinstance(scope.node, ast.FunctionDef) and scope.parent and scope.parent.kind == "function"
                        and (binding := scope.parent.lookup(scope.parent.mangle(scope.name)))
                        and binding.stores == 1 and not binding.parameter}
        self._math = {alias.asname or alias.name: alias.name if isinstance(node, ast.ImportFrom) else ""
                      for node in statements if isinstance(node, ast.Import | ast.ImportFrom) for alias in node.names
                      if getattr(node, "module", alias.name) == "math"}

    # Names

    def _is_global(self, node: ast.AST, scope: Scope) -> bool:
        return isinstance(node, ast.Name) and not scope.lookup(scope.mangle(node.id)) and (
            scope.mangle(node.id) == node.id and self.is_plain_python(node))

    def is_plain_python(self, node: ast.AST) -> bool:
        return type(node).__module__ != nodes.__name__ and not (
            isinstance(node, ast.Name) and node.id in self.module.program.namespace.symbols)

    def _of_math(self, node: ast.AST, scope: Scope, kind: str) -> Assumption | None:
        match node:
            case ast.Name(name) if self._is_global(node, scope) and self._math.get(name):
                return Assumption(kind, name, None, self._math[name])
            case ast.Attribute(ast.Name(name) as owner, member) if (
                    self._is_global(owner, scope) and self._math.get(name) == ""):
                return Assumption(kind, name, member, member)
        return None

    def definition(self, node: ast.AST, scope: Scope) -> ast.FunctionDef | None:
        if not isinstance(node, ast.Name):
            return None
        if binding := scope.lookup(scope.mangle(node.id)):
            return self._nested.get(binding)
        return self.functions.get(node.id) if self._is_global(node, scope) else None

    def known_function(self, node: ast.AST, scope: Scope) -> Assumption | None:
        if isinstance(node, ast.Name) and self._is_global(node, scope) and hasattr(builtins, node.id) and (
                node.id not in self.module.scopes.module.bindings):
            return Assumption("o", node.id, None, node.id)
        return self._of_math(node, scope, "m")

    def why_not_callable(self, node: ast.AST, scope: Scope) -> str:
        if isinstance(symbol := self.module.program.namespace.lookup(node), CFunction):
            return f"a C function, {_ONLY_IN_C if symbol.type.nogil else 'which is not declared nogil'}"
        if self.known_function(node, scope):
            return "which needs Python objects"
        return "which is not a plain function of this module"

    def global_number(self, node: ast.Name | ast.Attribute, scope: Scope) -> Assumption | None:
        if (constant := self._of_math(node, scope, "d")) and constant.meaning in _MATH_CONSTANTS:
            return constant
        kind = _NUMBERS.get(self.module.guesses.number(node))
        if kind and isinstance(node, ast.Name) and self._is_global(node, scope):
            return Assumption(kind, node.id)
        return None

    def place_of(self, assumption: Assumption) -> int:
        return self.globals.setdefault(assumption, len(self.globals))

    # Parameters

    def captured_by(self, node: Function) -> dict[Binding, Binding | None]:
        """The outer variables that a call may read, each with the nested function that has it, if this one has not."""
        found: dict[Binding, Binding | None] = dict.fromkeys(self.module.scopes.of[node].free)
        pending = list(found)
        for holder in pending:
            for binding in self.module.scopes.of[self._nested[holder]].free if holder in self._nested else ():
                if binding not in found:
                    found[binding] = holder
                    pending.append(binding)
        return found

    def nested(self, binding: Binding) -> ast.FunctionDef:
        return self._nested[binding]

    def inputs_of(self, node: Function) -> list[Binding]:
        """The captured variables are further parameters. No kernel can rebind them."""
        scope = self.module.scopes.of[node]
        own = [scope.bindings[scope.mangle(parameter.arg)] for parameter in parameters_of(node.args)]
        return [*own, *self.captured_by(node)]

    def _declaration(self, binding: Binding) -> ast.AST | None:
        node = binding.scope.node
        if binding.parameter and isinstance(node, nodes.CFunctionDef):
            return next(each for each in node.type.params if binding.scope.mangle(each.name or "") == binding.name)
        if binding.parameter and isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            return next(each for each in parameters_of(node.args) if binding.scope.mangle(each.arg) == binding.name)
        return binding.declaration

    def declared_kind(self, binding: Binding) -> str | None:
        """What the Cython language makes a variable: i, d, b, or v for a class of buffers."""
        declaration, namespace = self._declaration(binding), self.module.program.namespace
        if not self.module.cython or declaration is None:
            return None
        resolver = Resolver(self.module.program, namespace, namespace.directives)
        annotation, c_type = getattr(declaration, "annotation", None), getattr(declaration, "type", None)
        try:
            kind = resolver.type(c_type) if c_type else resolver.annotation(annotation)[0] if annotation else None
        except Problem as problem:
            raise Refusal(declaration, "has a fault") from problem
        if kind is None or kind is types.OBJECT:
            return None
        for letter, allowed in (("d", kind.same(types.DOUBLE)), ("b", kind is types.BINT),
                                ("i", isinstance(kind, types.Object) and kind.name == "int"),
                                ("v", kind.name in ("bytes", "bytearray", "memoryview"))):
            if allowed:
                return letter
        raise Refusal(declaration, f"declares '{binding.name}' as {kind}, {_ONLY_IN_C}")

    def _axes(self, binding: Binding, node: Function, seen: set[object]) -> int:
        """How many indexes the function gives a variable, itself or through a call; 0 if it is no buffer."""
        seen |= {binding, node}
        scope, most = self.module.scopes.of[node], 0

        def is_it(part: ast.AST) -> bool:
            return isinstance(part, ast.Name) and part.id == binding.name

        for part in ast.walk(node):
            match part:
                case ast.Subscript(owner, index) if is_it(owner):
                    most = max(most, len(index.elts) if isinstance(index, ast.Tuple) else 1)
                case ast.Subscript(ast.Attribute(owner, "shape"), ast.Constant(int(axis))) if is_it(owner):
                    most = max(most, axis + 1)
                case ast.For(_, items) | ast.comprehension(_, items) | ast.Call(
                        ast.Name("len" | "sum" | "min" | "max"), [items]) if is_it(items):
                    most = max(most, 1)
                case ast.Call(callee, arguments, keywords) if definition := self.definition(callee, scope):
                    inputs = self.inputs_of(definition)
                    if binding in inputs and definition not in seen:
                        most = max(most, self._axes(binding, definition, seen))
                    passed = [*zip(inputs, arguments), *((each, keyword.value) for keyword in keywords
                                                         for each in inputs if each.name == keyword.arg)]
                    for inner, argument in passed:
                        if inner not in seen and is_it(getattr(argument, "value", argument) if isinstance(
                                getattr(argument, "slice", None), ast.Slice) else argument):
                            most = max(most, self._axes(inner, definition, seen))
        return min(most, _MOST_AXES)

    def _expected(self, binding: Binding, node: Function) -> list[str]:
        guesses, annotation = self.module.guesses, getattr(self._declaration(binding), "annotation", None)
        if binding in self._nested:
            return ["f"]
        if kind := _NUMBERS.get(last_name(annotation)) or (self.declared_kind(binding) or "").strip("v"):
            return [kind]
        if (name := guesses.class_name(binding)) in _OBJECTS:
            raise Refusal(node, f"uses the {name} '{binding.name}'")
        if not (axes := self._axes(binding, node, set())):
            return list(_NUMBERS.get(guesses.number(binding), "id"))
        words = " ".join(last_name(part) or str(getattr(part, "value", ""))
                         for part in ast.walk(annotation or ast.Pass()))
        items = "d" if "float" in words or "double" in words else "i" if "int" in words or "byte" in words else "id"
        return [f"v{item}{axes}" for item in items]

    # Kernels

    def kernel_of(self, node: Function, takes: tuple[str, ...]) -> Kernel:
        if (node, takes) not in self.kernels:
            if sum(known is node for known, _ in self.kernels) >= _MOST_KERNELS_PER_FUNCTION:
                raise Refusal(node, "is called with too many kinds of arguments")
            name = self.module.program.c_name("k", getattr(node, "name", "lambda"))
            self._pending.append(self.kernels.setdefault((node, takes), Kernel(node, takes, name)))
            self.changed = True
        return self.kernels[node, takes]

    def _check(self, node: Function) -> None:
        scope, directives = self.module.scopes.of[node], self.module.program.namespace.directives
        for is_wrong, what in (
                (getattr(node, "decorator_list", None), "has a decorator"),
                (node.args.vararg or node.args.kwarg, "takes * or ** arguments"),
                (scope.generator, "defines a generator"),
                (position(node)[0], "is in an included file"),
                (directives["linetrace"] or directives["profile"], "is traced, by a directive"),
                (self.module.cython and (directives["cdivision"] or directives["infer_types"] or directives.get("cpow")
                                         or not self.module.true_division),
                 f"is under a directive that changes arithmetic, {_ONLY_IN_C}")):
            if is_wrong:
                raise Refusal(node, what)

    def _round(self) -> dict[Kernel, ast.AST]:
        """Translate each pending kernel once. The result says where some of them had to leave a gap."""
        gaps = {}
        for kernel in self._pending:  # it grows meanwhile
            if kernel.refusal is None:
                try:
                    self._check(kernel.node)
                    translate(builder := KernelBuilder(self, kernel))
                    if builder.unknown:
                        gaps[kernel] = builder.unknown
                except Refusal as refusal:
                    kernel.refusal, self.changed = refusal, True
        return gaps

    def _settle(self) -> None:
        self.changed = True
        while self.changed:
            self.changed = False
            gaps = self._round()
            if self.changed:
                continue
            # What has no result by now never returns. Otherwise a gap is a variable that nothing binds.
            endless = [kernel for kernel in self._pending if not kernel.returns and not kernel.refusal]
            for kernel in endless:
                kernel.returns, self.changed = "i", True
            for kernel in () if endless else self._pending:
                if not kernel.refusal and (kernel in gaps or find_live(kernel.steps) - set(kernel.parameters)):
                    kernel.refusal, self.changed = _unbound(kernel, gaps.get(kernel)), True
        self._pending = []

    def ways_in(self, node: Function) -> list[Kernel] | Refusal:
        """The kernels that a call from Python may run."""
        if node not in self._ways_in:
            try:
                self._check(node)
                choices = [self._expected(binding, node) for binding in self.inputs_of(node)]
                is_mixed = sum(len(kinds) > 1 for kinds in choices) <= _MOST_MIXED_BUFFERS
                tried = product(*choices) if is_mixed else [tuple(kinds[end] for kinds in choices) for end in (0, -1)]
                kernels = [self.kernel_of(node, takes) for takes in tried]
                self._settle()
                self._ways_in[node] = [each for each in kernels if not each.refusal] or kernels[0].refusal or []
            except Refusal as refusal:
                self._ways_in[node] = refusal
        return self._ways_in[node]


def _unbound(kernel: Kernel, gap: ast.AST | None) -> Refusal:
    if gap:
        return Refusal(gap, "reads a variable or a list that nothing fills")
    name = min(operand.python for operand in find_live(kernel.steps) - set(kernel.parameters))
    first = next((part for part in ast.walk(kernel.node) if getattr(part, "id", None) == name), kernel.node)
    return Refusal(first, f"has the variable '{name}', which may be read before it is bound")
