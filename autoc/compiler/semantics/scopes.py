"""Python's scoping rules: which scope each name belongs to, and which variables are captured.

List, set and dict comprehensions have scopes of their own but run inside the function around them, and so do class
bodies in the Cython language. A variable needs a cell only when a scope with another `frame` uses it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable

from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.types import Type
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.walking import children

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)
_NO_NAMES = (ast.Constant, nodes.CTypeName, nodes.CExtern, nodes.CImport, nodes.CImportFrom, nodes.CStruct, nodes.CEnum,
             nodes.CTypedef)
# The commonest of the nodes that neither bind a name nor open a scope.
_PLAIN = frozenset((ast.Call, ast.Attribute, ast.Subscript, ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Tuple,
                    ast.keyword, ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.Return, ast.Raise))


class Binding:
    captured = False
    shared = False  # only generator expressions that run inline capture it
    deleted = False
    parameter = False
    bound_within = False  # by a `:=`, or a comprehension whose variables leak
    stores = 0  # besides the one of a parameter
    declaration: nodes.CVariable | ast.AnnAssign | None = None

    def __init__(self, name: str, scope: Scope) -> None:
        self.name, self.scope = name, scope


class Scope:
    """`kind` is "module", "function", "class" or "comprehension"."""

    generator = False
    coroutine = False
    leaks = False  # a list comprehension of Python 2, whose variables are those of the scope around it
    class_cell: Binding | None = None
    consumer: ast.Call | None = None  # the call that uses up a generator expression, if that can run inline
    element_type: Type | None = None  # of the C array that a generator expression goes through

    def __init__(self, node: ast.AST, kind: str, name: str, parent: Scope | None, inlined: bool = False) -> None:
        self.node, self.kind, self.name, self.parent = node, kind, name, parent
        self.frame: Scope = parent.frame if parent and inlined else self
        self.class_name: str = name if kind == "class" else parent.class_name if parent else ""
        self.bindings: dict[str, Binding] = {}
        self.globals: set[str] = set()
        self.nonlocals: dict[str, ast.AST] = {}
        self.used: dict[str, None] = {}
        self.free: dict[Binding, None] = {}  # in the order of the closure's cells

    @property
    def qualified_name(self) -> str:
        outer = self.parent
        while outer and outer.kind == "comprehension":
            outer = outer.parent
        if not outer or outer.kind == "module" or self.name in outer.globals:
            return self.name
        return f"{outer.qualified_name}.{'<locals>.' * (outer.kind == 'function')}{self.name}"

    def mangle(self, name: str) -> str:
        if name.startswith("__") and not name.endswith("__") and "." not in name and self.class_name.strip("_"):
            return f"_{self.class_name.lstrip('_')}{name}"
        return name

    def lookup(self, name: str) -> Binding | None:
        """The binding of a mangled name; None if it is global."""
        scope: Scope | None = self
        while scope and scope.kind != "module":
            if scope.kind != "class" or scope is self:
                if name in scope.globals:
                    return None
                if name in scope.bindings:
                    return scope.bindings[name]
            elif name == "__class__" and not isinstance(scope.node, nodes.CClassDef):
                scope.class_cell = scope.class_cell or Binding(name, scope)
                return scope.class_cell
            scope = scope.parent
        return None


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    """In the order of a code object's variables."""
    stars = [star for star in (arguments.vararg, arguments.kwarg) if star]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *stars]


class Scopes:
    """The scopes of a module, by the node that opens each."""

    def __init__(self, module: ast.AST, body: list[ast.stmt], cython: bool, python_2: bool = False) -> None:
        self.cython, self.python_2 = cython, python_2
        self.problems: list[Problem] = []
        self.star_import = False
        self.inlining: dict[Scope, list[Scope]] = {}  # the scopes that run in each function with inlined generators
        self.module = self.scope = Scope(module, "module", "<module>", None)
        self.of: dict[ast.AST, Scope] = {module: self.module}
        self._visit_all(body)
        for scope in self.of.values():
            self._resolve(scope)

    def _resolve(self, scope: Scope) -> None:
        for name, node in scope.nonlocals.items():
            if scope.lookup(name) is None:
                self.problems.append(Problem(node, f"no binding for nonlocal '{name}' found"))
        for name in scope.used:
            binding = scope.lookup(name)
            if binding is None:
                continue
            binding.stores += name in scope.nonlocals
            frame = scope.frame
            while frame is not binding.scope.frame and frame.parent:
                binding.captured = True
                frame.free[binding] = None
                frame = frame.parent.frame

    def _bind(self, name: str, scope: Scope | None = None) -> Binding:
        scope = scope or self.scope
        name = scope.mangle(name)
        scope.used[name] = None
        if name in scope.nonlocals:
            return Binding(name, scope)
        home = self.module if name in scope.globals else scope
        binding = home.bindings.get(name) or home.bindings.setdefault(name, Binding(name, home))
        binding.stores += 1
        return binding

    def _visit_all(self, parts: Iterable[ast.AST | None]) -> None:
        for part in parts:
            if part is not None:
                self._visit(part)

    def _visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.Name):
            self._name(node)
        elif type(node) in _PLAIN:
            self._visit_all(children(node))
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and not node.simple:
            self._visit_all([node.target, node.value] if node.value else [])  # `(x): int` declares nothing
        elif not isinstance(node, _NO_NAMES) and not self._opens_scope(node):
            self._note(node)
            self._visit_all(children(node))

    def _name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load):
            self.scope.used[self.scope.mangle(node.id)] = None
            if node.id == "super" and self.scope.frame.kind == "function":
                self.scope.used["__class__"] = None
        else:
            self._bind(node.id).deleted |= isinstance(node.ctx, ast.Del)

    def _note(self, node: ast.AST) -> None:
        scope = self.scope
        match node:
            case ast.Global(names):
                for name in map(scope.mangle, names):
                    if name in scope.bindings and scope is not self.module:
                        self.problems.append(Problem(node, f"'{name}' is bound before its global declaration"))
                    scope.globals.add(name)
            case ast.Nonlocal(names):
                for name in map(scope.mangle, names):
                    if name in scope.bindings:
                        self.problems.append(Problem(node, f"'{name}' is bound before its nonlocal declaration"))
                    scope.nonlocals[name] = node
                    scope.used[name] = None
            case ast.alias("*"):
                self.star_import = True
            case ast.alias(name, asname):
                self._bind(asname or name.partition(".")[0])
            case ast.ExceptHandler(_, str(name)):
                self._bind(name).deleted |= not self.python_2
            case ast.MatchAs(_, str(name)) | ast.MatchStar(str(name)) | ast.MatchMapping(_, _, str(name)):
                self._bind(name)
            case ast.Yield() | ast.YieldFrom():
                scope.frame.generator = True
            case ast.Await() | ast.comprehension(is_async=1) if isinstance(scope.frame.node, ast.GeneratorExp):
                scope.frame.coroutine = True
            case nodes.CVariable(name) | ast.AnnAssign(ast.Name(name)) if scope.kind == "function":
                binding = self._bind(name)
                if isinstance(node, nodes.CVariable) and (binding.parameter or binding.declaration):
                    self.problems.append(Problem(node, f"'{name}' is declared twice"))
                binding.declaration = binding.declaration or node

    def _opens_scope(self, node: ast.AST) -> bool:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                parameters = parameters_of(node.args)
                self._visit_all([*node.decorator_list, *node.args.defaults, *node.args.kw_defaults])
                if not self.cython:
                    self._visit_all([*(parameter.annotation for parameter in parameters), node.returns])
                self._bind(node.name)
                self._function(node, node.name, [parameter.arg for parameter in parameters], node.body)
            case ast.Lambda(arguments, body):
                self._visit_all([*arguments.defaults, *arguments.kw_defaults])
                self._function(node, "<lambda>", [parameter.arg for parameter in parameters_of(arguments)], [body])
            case nodes.CFunctionDef(name, kind, statements):
                self._visit_all(parameter.default for parameter in kind.params)
                if "cpdef" in node.modifiers:
                    self._bind(name)
                self._function(node, name, [parameter.name or "" for parameter in kind.params], statements)
            case ast.ClassDef() | nodes.CClassDef():
                self._visit_all([*node.decorator_list, *node.bases, *getattr(node, "keywords", ())])
                self._bind(node.name)
                self._within(Scope(node, "class", node.name, self.scope, self.cython), node.body or [])
            case nodes.CProperty(name, statements):
                inner = Scope(node, "class", name, self.scope, inlined=True)
                inner.class_name = self.scope.class_name
                self._within(inner, statements)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                self._comprehension(node)
            case ast.NamedExpr(target, value):
                self._visit(value)
                self._assign_outward(target.id)
            case _:
                return False
        return True

    def _within(self, scope: Scope, parts: Iterable[ast.AST | None]) -> None:
        outer, self.scope = self.scope, scope
        self.of[scope.node] = scope
        self._visit_all(parts)
        self.scope = outer

    def _function(self, node: ast.AST, name: str, parameters: list[str], body: Iterable[ast.AST]) -> None:
        scope = Scope(node, "function", name, self.scope)
        scope.coroutine = isinstance(node, ast.AsyncFunctionDef)
        for parameter in parameters:
            binding = self._bind(parameter, scope)
            if binding.parameter and parameter:
                self.problems.append(Problem(node, f"the parameter '{parameter}' is named twice"))
            binding.parameter, binding.stores = True, 0
        self._within(scope, body)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        first, *rest = node.generators
        self._visit(first.iter)
        if isinstance(node, ast.GeneratorExp):
            scope = Scope(node, "function", "<genexpr>", self.scope)
            scope.generator, scope.coroutine = True, bool(first.is_async)
            binding = self._bind(".0", scope)
            binding.parameter, binding.stores = True, 0
        else:
            scope = Scope(node, "comprehension", "<comprehension>", self.scope, inlined=True)
            if first.is_async and isinstance(scope.frame.node, ast.GeneratorExp):
                scope.frame.coroutine = True
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        if self.python_2 and isinstance(node, ast.ListComp):
            scope.leaks, self.of[node] = True, scope
            self._visit_all([first.target, *first.ifs, *rest, *results])
            for part in (part for clause in node.generators for part in ast.walk(clause.target)):
                if isinstance(part, ast.Name) and (leaked := self.scope.bindings.get(self.scope.mangle(part.id))):
                    leaked.bound_within = True
        else:
            self._within(scope, [first.target, *first.ifs, *rest, *results])

    def _assign_outward(self, name: str) -> None:
        """The target of `:=` belongs to the scope around any comprehensions."""
        home = self.scope
        while home.parent and isinstance(home.node, (*COMPREHENSIONS, ast.GeneratorExp)):
            home = home.parent
        if home.kind == "class" and home is not self.scope:
            self.problems.append(Problem(self.scope.node, "':=' in a comprehension cannot bind a name of a class"))
        self._bind(name, home).bound_within = True
        self.scope.used[self.scope.mangle(name)] = None
