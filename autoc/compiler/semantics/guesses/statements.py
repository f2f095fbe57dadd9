"""Wires statements and definitions, in no particular order but that a body comes after the code around it."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from autoc.compiler.semantics.guesses import library, operators
from autoc.compiler.semantics.guesses.annotations import last_name
from autoc.compiler.semantics.guesses.expressions import Expressions
from autoc.compiler.semantics.guesses.graph import NONE, OPAQUE, Cell, Shape
from autoc.compiler.semantics.guesses.objects import Call, Function
from autoc.compiler.semantics.scopes import Scope, Scopes, parameters_of
from autoc.compiler.syntax import nodes

_DESCRIPTORS = {"property": "property", "cached_property": "property", "staticmethod": "static",
                "classmethod": "method", "setter": "", "deleter": "", "overload": ""}
_MARKERS = ("abstractmethod", "override", "final", "no_type_check")  # these give back the very function


class Statements(Expressions):
    def __init__(self, scopes: Scopes, observed: Mapping[str, str]) -> None:
        super().__init__(scopes, observed)
        self._c_globals: set[str] = set()
        self._imports_all_math = False
        self.rules[ast.Lambda] = self._lambda
        self._statements: dict[type, Callable[[Any], object]] = {
            ast.Expr: lambda node: self.value(node.value), ast.If: self._branch, ast.While: self._branch,
            ast.Assign: self._assign, ast.AugAssign: self._augment, ast.AnnAssign: self._annotated,
            ast.Return: self._return, ast.For: self._for, ast.AsyncFor: self._for, nodes.CForFrom: self._for,
            ast.FunctionDef: self._def, ast.AsyncFunctionDef: self._def, nodes.CFunctionDef: self._cdef,
            ast.ClassDef: self._class, nodes.CClassDef: self._class, nodes.CVariable: self._c_variable,
            ast.Import: self._import, ast.ImportFrom: self._import, nodes.CImportFrom: self._import,
            ast.withitem: self._with, ast.ExceptHandler: self._handler, ast.Match: self._match,
            nodes.CExtern: self._extern, nodes.CProperty: self._body, nodes.CDef: self._c_constant}
        for unscoped in (nodes.CStruct, nodes.CEnum, nodes.CTypedef, nodes.CFusedType, nodes.CppClass):
            self._statements[unscoped] = lambda node: None

    def wire(self, body: list[ast.stmt]) -> None:
        for node in body:
            self._note_alias(node)
        self._block(body)
        for scope, step in self.later:  # grows meanwhile
            self.scope = scope
            step()
        for name, cell in self.globals.items():
            if name not in self.scopes.module.bindings and name not in self._c_globals:
                from_math = self._imports_all_math and f"math.{name}" in library.MATH | library.CONSTANTS
                cell.add(self._external(f"math.{name}" if from_math else name))

    def _note_alias(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self.annotations.aliases[name] = value
            case nodes.CTypedef(name, value):
                self.annotations.aliases[name] = value
            case _ if type(node).__name__ == "TypeAlias":
                self.annotations.aliases[last_name(vars(node)["name"])] = vars(node)["value"]

    def _block(self, body: Sequence[ast.AST]) -> None:
        for node in body:
            self._statements.get(type(node), self._any)(node)

    def _defer(self, body: Sequence[ast.AST] | None, scope: Scope | None = None) -> None:
        if body:
            self.later.append((scope or self.scope, partial(self._block, body)))

    def _any(self, node: ast.AST) -> None:
        if isinstance(node, ast.expr):
            self.value(node)
        else:
            self._defer(list(ast.iter_child_nodes(node)))

    def _body(self, node: ast.ClassDef | nodes.CClassDef | nodes.CProperty) -> None:
        if node in self.scopes.of:
            self._defer(node.body, self.scopes.of[node])

    def _branch(self, node: ast.If | ast.While) -> None:
        if isinstance(node, ast.While):
            self.looping.add(self.scope.frame)
        self.value(node.test)
        self._defer(node.body + node.orelse)

    def _for(self, node: ast.For | ast.AsyncFor | nodes.CForFrom) -> None:
        self.looping.add(self.scope.frame)
        if isinstance(node, nodes.CForFrom):
            self.value(node.stop)
            self.assign(node.target, self.value(node.start))
        else:
            self.assign(node.target, self.graph.items(self.value(node.iter)))
        self._defer(node.body + node.orelse)

    def _with(self, node: ast.withitem) -> None:
        graph, manager = self.graph, self.value(node.context_expr)
        if node.optional_vars:
            entered = Call((), {}, graph.cell())
            manager.watch(lambda shape: graph.special(shape, "__enter__", entered) if shape.kind == "instance"
                          else entered.result.add(OPAQUE))
            self.assign(node.optional_vars, entered.result)

    def _handler(self, node: ast.ExceptHandler) -> None:
        if node.name:
            caught = self.annotations.classes.get(last_name(node.type))
            self.variable(node.name).add(self.graph.of("instance", caught) if caught else OPAQUE)
        self._defer(node.body)

    def _match(self, node: ast.Match) -> None:
        subject = self.value(node.subject)
        for case in node.cases:
            self.later.append((self.scope, partial(self._pattern, case.pattern, subject)))  # once classes have fields
            self._defer([*filter(None, [case.guard]), *case.body])

    def _pattern(self, pattern: ast.pattern, subject: Cell) -> Cell:
        """Wire the captures. Gives what the subject is, once it has matched."""
        graph = self.graph
        match pattern:
            case ast.MatchAs(inner, name):
                subject = self._pattern(inner, subject) if inner else subject
                if name:
                    subject.into(self.variable(name))
            case ast.MatchSequence(parts) if ast.MatchStar not in map(type, parts):
                fitting = graph.cell()
                subject.watch(lambda shape: None if shape.fixed and len(shape.parts) != len(parts)
                              else fitting.add(shape))
                for position, part in enumerate(parts):
                    self._pattern(part, graph.items(fitting, position))
            case ast.MatchClass(named, positional, attributes, by_keyword):
                self.annotations.declare(subject := graph.cell(), named)
                own = self.annotations.classes.get(last_name(named))
                fields = graph.classes[own].annotated if own else []
                for position, part in enumerate(positional):
                    self._pattern(part, graph.attribute(subject, fields[position]) if position < len(fields)
                                  else subject if subject.pinned else graph.exactly["opaque"])
                for attribute, part in zip(attributes, by_keyword, strict=True):
                    self._pattern(part, graph.attribute(subject, attribute))
            case _:
                for child in ast.iter_child_nodes(pattern):
                    if isinstance(child, ast.pattern):
                        self._pattern(child, subject if isinstance(pattern, ast.MatchOr) else graph.exactly["opaque"])
                    else:
                        self._any(child)
        return subject

    def _assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self._initialize(target, value)
            if self.scope.kind == "class" and last_name(target) == "__slots__":
                for slot in getattr(node.value, "elts", ()):
                    if isinstance(slot, ast.Constant) and isinstance(slot.value, str):
                        self.field(self.scope, slot.value)

    def _initialize(self, target: ast.expr, value: Cell) -> None:
        self.assign(target, value)
        if value.constant is not None and isinstance(target, ast.Name) and self.scope.kind == "module":
            binding = self.scope.bindings.get(target.id)
            if binding and binding.stores == 1:
                self.cells[target].constant = value.constant

    def _augment(self, node: ast.AugAssign) -> None:
        target, graph = node.target, self.graph
        self.note_operands(node.op, target, node.value)
        result = operators.binary(graph, node.op, self.value(target), self.value(node.value))
        if isinstance(target, ast.Subscript):
            if not isinstance(target.slice, ast.Slice):
                graph.store_item(self.cells[target.value], self.cells[target.slice], target.slice, result)
        else:
            self.assign(target, result)

    def _annotated(self, node: ast.AnnAssign) -> None:
        target, graph = node.target, self.graph
        value = self.value(node.value) if node.value else None
        if isinstance(target, ast.Name) and self.scope.kind == "class" and "ClassVar" not in (
                last_name(node.annotation), last_name(getattr(node.annotation, "value", None))):
            field = self.field(self.scope, target.id)
            graph.classes[self.scope].annotated.append(target.id)
            self.annotations.declare(field, node.annotation)
            if value and last_name(node.value) != "field":
                value.into(field)
                value.into(self.variable(target.id))
            elif node.value in self.calls:
                options = self.calls[node.value].keywords
                options.get("default", field).into(field)
                library.apply(graph, options.get("default_factory", graph.cell()), []).into(field)
            return
        if isinstance(target, ast.Name):
            self.annotations.declare(self.value(target), node.annotation)
        elif isinstance(target, ast.Attribute):
            for shape in self.receiver(target).shapes:
                if shape.kind == "instance" and shape.scope:
                    self.annotations.declare(self.field(shape.scope, target.attr), node.annotation)
        if value:
            self._initialize(target, value)

    def _c_variable(self, node: nodes.CVariable) -> None:
        if self.scope.kind == "module":
            self._c_globals.add(node.name)
        if not isinstance(node.type, nodes.CFunctionType):
            cell = self.field(self.scope, node.name) if self.scope.kind == "class" else self.variable(node.name)
            self.annotations.declare(cell, node.type)
            if node.value:
                self.value(node.value).into(cell)
        elif self.scope.kind == "module":
            prototype = Scope(node, "function", node.name, None)
            function = self.graph.functions[prototype] = Function([], {}, self.graph.cell())
            self.annotations.declare(function.returned, node.type.returns)
            self.variable(node.name).add(self.graph.of("function", prototype))

    def _c_constant(self, node: nodes.CDef) -> None:
        self._c_globals.add(node.name)
        self.value(node.value).into(self.variable(node.name))

    def _extern(self, node: nodes.CExtern) -> None:
        self._block([member for member in node.body if isinstance(member, nodes.CVariable)])

    def _import(self, node: ast.Import | ast.ImportFrom | nodes.CImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                name = alias.name if alias.asname else alias.name.partition(".")[0]
                self.variable(alias.asname or name).add(self._external(name))
            elif alias.name == "*":
                self._imports_all_math |= node.module == "math"
            else:
                self._c_globals.add(alias.asname or alias.name)
                dotted = f"{'.' * node.level}{node.module or ''}.{alias.name}"
                self.variable(alias.asname or alias.name).add(self._external(dotted))

    def _external(self, name: str) -> Shape:
        return self.graph.scalars[library.CONSTANTS[name]] if name in library.CONSTANTS else self.graph.external(name)

    def _return(self, node: ast.Return) -> None:
        value = self.value(node.value) if node.value else self.graph.exactly["None"]
        if function := self.graph.functions.get(self.scope):
            value.into(function.returned)

    def _class(self, node: ast.ClassDef | nodes.CClassDef) -> None:
        if node not in self.scopes.of:
            return
        scope = self.scopes.of[node]
        made = self.graph.classes[scope]
        for base in node.bases:
            name = last_name(base.value if isinstance(base, ast.Subscript) else base)
            made.is_tuple |= name == "NamedTuple"
            is_builtin = name != "object" and isinstance(vars(builtins).get(name), type)
            made.keeps_dict |= is_builtin or name.endswith("Error")
            if name == "namedtuple":
                for shape in self.value(base).shapes:
                    if shape.scope:
                        made.inherit(self.graph.classes[shape.scope])
            elif name in self.annotations.classes:
                made.inherit(self.graph.classes[self.annotations.classes[name]])
        # The members of an enumeration are not the values that its body assigns.
        is_enum = any(last_name(base).endswith(("Enum", "Flag")) for base in node.bases)
        self.variable(node.name).add(OPAQUE if is_enum else self.graph.of("class", scope))
        self._body(node)

    def _lambda(self, node: ast.Lambda) -> Cell:
        if node not in self.scopes.of:
            return self.graph.exactly["opaque"]
        scope = self.scopes.of[node]
        self._python_function(scope, node.args, None)
        self._defer([ast.Return(node.body)], scope)
        return self.graph.only(self.graph.of("function", scope))

    def _def(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        if node in self.scopes.of:
            self._define(node, self._python_function(self.scopes.of[node], node.args, node.returns))

    def _cdef(self, node: nodes.CFunctionDef) -> None:
        if node in self.scopes.of:
            self._c_globals.add(node.name)
            parameters = [(each.name or "", each.type or each.annotation, each.default) for each in node.type.params]
            returns = node.type.returns or node.returns
            self._define(node, self._function(self.scopes.of[node], parameters, len(parameters), returns))

    def _python_function(self, scope: Scope, arguments: ast.arguments, returns: ast.expr | None) -> Function:
        count = len(arguments.posonlyargs) + len(arguments.args)
        defaults = [*[None] * (count - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
        parameters = [(each.arg, getattr(each, "type", None) or each.annotation, default)
                      for each, default in zip(parameters_of(arguments), defaults, strict=False)]
        function = self._function(scope, parameters, count, returns)
        for star, kind in ((arguments.vararg, "tuple"), (arguments.kwarg, "dict")):
            if star:
                item = self.graph.cell()
                self.annotations.declare(item, star.annotation)
                keys = (self.graph.exactly["str"],) * (kind == "dict")
                self._parameter(scope, star.arg).add(Shape(kind, (*keys, item)))
                if kind == "tuple":
                    function.surplus = item
        return function

    def _parameter(self, scope: Scope, name: str) -> Cell:
        cell = self.cells[scope.bindings[scope.mangle(name)]] = self.named_cell(name, scope)
        return cell

    def _function(self, scope: Scope, parameters: Sequence[tuple[str, ast.expr | None, ast.expr | None]],
                  positional: int, returns: ast.expr | None) -> Function:
        graph = self.graph
        named = {}
        for name, annotation, default in parameters:
            cell = named[name] = self._parameter(scope, name)
            value = self.value(default) if default else None
            if value is graph.exactly["None"]:
                cell.add(NONE)  # even against the annotation
            self.annotations.declare(cell, annotation)
            if value:
                value.into(cell)
        returned = self.named_cell("return", scope)
        function = graph.functions[scope] = Function([*named.values()][:positional], named, returned)
        if scope.generator:
            function.result, function.yielded = graph.cell(), graph.cell()
            function.result.add(Shape("iterable", (function.yielded,)))
        self.annotations.declare(function.result, returns)
        if scope.coroutine and not scope.generator:
            function.result = graph.exactly["opaque"]
        return function

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | nodes.CFunctionDef, function: Function) -> None:
        scope, kind = self.scopes.of[node], "function"
        for decorator in node.decorator_list:
            kind = _DESCRIPTORS.get(last_name(decorator), kind)
            function.wrapped |= last_name(decorator) not in (*_DESCRIPTORS, *_MARKERS)
        if self.scope.kind == "class" and function.positional and kind != "static":
            of_class = kind == "method" or node.name in ("__new__", "__init_subclass__", "__class_getitem__")
            function.positional[0].add(self.graph.of("class" if of_class else "instance", self.scope))
        if kind:
            self.variable(node.name).add(self.graph.of(kind, scope))
        if _falls_through(node.body):
            function.returned.add(NONE)
        self._defer(node.body, scope)


def _falls_through(body: list[ast.stmt]) -> bool:
    """Whether the end of a function is plainly reachable. A stub stands for its overrides, and does not count."""
    if all(isinstance(node, ast.Pass) or isinstance(getattr(node, "value", None), ast.Constant) for node in body):
        return False
    pending = [body]
    for block in pending:
        match block[-1] if block else None:
            case ast.If(_, then, otherwise):
                pending += (then, otherwise) if otherwise else (then,)
            case ast.Expr() | ast.Assign() | ast.AugAssign() | ast.For(orelse=[]):
                return True
    return False
