"""C++ classes and templates.

A class keeps the syntax of its members, and an instance resolves one when it is first used, in a scope where the
template's parameters name its arguments. So nothing is ever substituted, and a long header costs only its parsing.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from autoc.compiler.semantics import files, types
from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.symbols import CGlobal, Namespace, Overloads, Symbol, TypeSymbol
from autoc.compiler.semantics.types import CppType, Field, Function, Object, Pointer, Type
from autoc.compiler.syntax import nodes

CONSTRUCTOR, DESTRUCTOR = "__init__", "__dealloc__"
Method = nodes.CVariable | nodes.CFunctionDef

# The Python class that each C++ class converts to, and how many of its template arguments are converted with it.
_PYTHON_FORMS = {
    "std::string": ("bytes", 0), "std::string_view": ("bytes", 0), "std::complex": ("complex", 1),
    "std::pair": ("tuple", 2), "std::vector": ("list", 1), "std::list": ("list", 1), "std::deque": ("list", 1),
    "std::set": ("set", 1), "std::unordered_set": ("set", 1), "std::map": ("dict", 2),
    "std::unordered_map": ("dict", 2)}


class Opaque(CppType):
    """A type that only the C++ compiler knows, or an integer that is a template argument."""

    def same(self, other: Type) -> bool:
        return isinstance(other, Opaque) and self.c_name == other.c_name


class Placeholder(Opaque):
    """A template parameter that stands for no type yet."""


def is_dependent(kind: Type) -> bool:
    if isinstance(kind, Pointer | types.Array | types.Reference):
        return is_dependent(kind.target)
    if isinstance(kind, Function):
        return any(map(is_dependent, [kind.returns, *(parameter.type for parameter in kind.parameters)]))
    if isinstance(kind, CppClass):
        outer = kind.declaration.outer
        return any(map(is_dependent, [*kind.arguments, *([outer] if outer else [])]))
    return isinstance(kind, Placeholder)


class _Names(dict[str, Symbol]):
    """Symbols that are made when they are first asked for."""

    def __init__(self, find: Callable[[str], Symbol | None]) -> None:
        self.find = find

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name) or self.find(name) or default

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.get(name) is not None

    def __missing__(self, name: str) -> Symbol:
        if found := self.find(name):
            return found
        raise KeyError(name)


class InnerScope(Namespace):
    """The names of a class or template, and then those around it."""

    def __init__(self, outer: Namespace, find: Callable[[str], Symbol | None]) -> None:
        super().__init__(outer.name, outer.directives)
        self.package, self.python_names, self.in_template = outer.package, outer.python_names, True
        self.symbols = _Names(lambda name: find(name) or outer.symbols.get(name))


def with_types(outer: Namespace, bindings: dict[str, Type]) -> Namespace:
    return InnerScope(outer, {name: TypeSymbol(kind) for name, kind in bindings.items()}.get) if bindings else outer


class Candidate:
    """One declaration of a function, method or constructor."""

    external = True
    static = False

    def __init__(self, program: Program, node: Method, scope: Namespace, c_name: str, nogil: bool,
                 owner: CppClass | None = None) -> None:
        assert isinstance(node.type, nodes.CFunctionType)
        self.program, self.node, self.written = program, node, node.type
        self.scope, self.c_name, self.nogil, self.owner = scope, c_name, nogil, owner
        self.templates = self.written.templates

    def takes(self, count: int) -> bool:
        parameters = self.written.params
        return sum(not each.default for each in parameters) <= count and (
            count <= len(parameters) or self.written.varargs)

    @cached_property
    def pattern(self) -> Function:
        """Its type, with placeholders for its own template parameters."""
        return self.signature({})

    def signature(self, bindings: dict[str, Type]) -> Function:
        scope = with_types(self.scope, {name: bindings.get(name) or Placeholder(name) for name in self.templates})
        resolver = Resolver(self.program, scope)
        resolver.extern, resolver.nogil = self.external or self._is_called_by_cpp(), self.nogil
        # An error value would depend on the template's arguments, while all instances share one body.
        generic = self.owner is not None and bool(self.owner.declaration.node.templates)
        try:
            kind = resolver.function(self.written, isinstance(self.node, nodes.CVariable), named=not generic)
        except Problem as problem:
            if bindings:  # the fault is with whoever gave the template these arguments
                problem.node = None
            raise
        if self.node.name == DESTRUCTOR or (self.node.name == CONSTRUCTOR and not self.external):
            kind.checked, kind.error_value = False, None
        return kind

    def _is_called_by_cpp(self) -> bool:
        """Then nobody would look for a Python exception."""
        return self.owner is not None and any(
            other.external for base in self.owner.bases for other in base.methods(self.node.name))

    def __str__(self) -> str:
        name = self.owner.declaration.node.name if self.owner and self.node.name == CONSTRUCTOR else self.node.name
        parameters = [str(parameter.type) for parameter in self.pattern.parameters] + ["..."] * self.written.varargs
        return f"{name}({', '.join(parameters)})"


class ClassDeclaration:
    """What the source says about a class or a class template."""

    def __init__(self, program: Program, node: nodes.CppClass, home: Namespace, c_name: str, external: bool,
                 nogil: bool, outer: CppClass | None = None) -> None:
        self.program, self.node, self.home, self.c_name = program, node, home, c_name
        self.external, self.nogil, self.outer = external, nogil, outer
        self.members: dict[str, list[ast.stmt]] = {}
        self.instances: dict[tuple[str, ...], CppClass] = {}
        self.bare = CppClass(self, None if node.required_templates else [])  # what its name alone means
        self.extend(node)

    def extend(self, node: nodes.CppClass) -> None:
        """Take in a further declaration of the same class."""
        if node.body is None:
            return
        node.bases, self.nogil = node.bases or self.node.bases, self.nogil or node.nogil
        self.node = node
        for member in node.body:
            if isinstance(member, Method) and isinstance(member.type, nodes.CFunctionType):
                self._add_method(member, member.type)
                continue
            items = member.items if isinstance(member, nodes.CEnum) and not member.scoped else []
            for name in [getattr(member, "name", None), *(item.name for item in items)]:
                if name:
                    self.members.setdefault(name, []).append(member)

    def _add_method(self, member: Method, written: nodes.CFunctionType) -> None:
        member.name = CONSTRUCTOR if member.name == self.node.name else member.name
        implied = {CONSTRUCTOR: "void", DESTRUCTOR: "void", "operator=": "void", "operator bool": "bint"}
        if member.name in implied and not written.returns:
            written.returns = ast.copy_location(nodes.CTypeName(implied[member.name]), member)
        known = self.members.setdefault(member.name, [])
        for index, earlier in enumerate(known if isinstance(member, nodes.CFunctionDef) else ()):
            if isinstance(earlier, nodes.CVariable) and isinstance(earlier.type, nodes.CFunctionType) and (
                    len(earlier.type.params) == len(written.params)):
                known[index] = member  # the definition of what the .pxd declared
                return
        known.append(member)

    def instance(self, arguments: Sequence[Type]) -> CppClass:
        key = tuple(argument.declare() + str(argument) for argument in arguments)
        if key not in self.instances:
            self.instances[key] = CppClass(self, arguments)
        return self.instances[key]

    @property
    def is_shipped(self) -> bool:
        """Then it is exact, and declares every constructor."""
        return files.is_ours(self.program, self.node)

    @property
    def generic(self) -> CppClass:
        """The class as its own methods see it."""
        templates = self.node.templates
        return self.instance([Placeholder(name) for name in templates]) if templates else self.bare


class CppClass(CppType):
    origin: CppClass

    def __init__(self, declaration: ClassDeclaration, arguments: Sequence[Type] | None) -> None:
        """With None for `arguments`, it is a template that still needs them."""
        node, outer = declaration.node, declaration.outer
        self.declaration, self.arguments, self.complete = declaration, tuple(arguments or ()), arguments is not None
        name, self.path = f"{outer.name}.{node.name}" if outer else node.name, declaration.c_name
        if node.templates and arguments is not None:
            name += f"[{','.join(map(str, arguments))}]"
            self.path += f"<{', '.join(argument.declare() for argument in arguments)}>"
        dependent = declaration.external and outer is not None and is_dependent(outer)
        super().__init__(name, "typename " * dependent + self.path)
        form, count = _PYTHON_FORMS.get(declaration.c_name, ("", 0))
        if len(self.arguments) >= count:
            self.python_form, self.items = form, self.arguments[:count]
        self.home = None if declaration.external else declaration.home.name
        self._methods: dict[str, list[Candidate]] = {}
        self._nested: dict[str, Symbol | None] = {}

    def same(self, other: Type) -> bool:
        if not isinstance(other, CppClass):
            return False
        mine, theirs = self.declaration, other.declaration
        if mine.outer and theirs.outer:
            named_alike = mine.node.name == theirs.node.name and mine.outer.same(theirs.outer)
        else:
            named_alike = mine.c_name == theirs.c_name
        if not (self.complete and other.complete):  # a declaration may leave a result's arguments to C++
            return named_alike
        return named_alike and len(self.arguments) == len(other.arguments) and all(
            a.same(b) for a, b in zip(self.arguments, other.arguments, strict=True))

    def extends(self, other: Type) -> bool:
        return any(base.same(other) for base in self.lineage())

    def lineage(self) -> Iterator[CppClass]:
        yield self.origin
        for base in self.origin.bases:
            yield from base.lineage()

    def indexed(self, resolver: Resolver, node: ast.AST, written: list[ast.expr]) -> Type | None:
        declared = self.declaration.node
        if not declared.templates or (self.arguments and not resolver.maybe_type(written[0])):
            return None
        if not declared.required_templates <= len(written) <= len(declared.templates):
            raise Problem(node, f"'{declared.name}' takes the template arguments [{', '.join(declared.templates)}]")
        arguments = [template_argument(resolver, each) for each in written]
        if any(isinstance(argument, Object) for argument in arguments):
            raise Problem(node, "a C++ class cannot hold Python objects; use 'PyObject *' and count the references")
        return self.declaration.instance(arguments)

    # Scopes

    @cached_property
    def _parameters(self) -> Namespace:
        declaration = self.declaration
        bindings: dict[str, Type] = {declaration.node.name: self}
        for index, name in enumerate(declaration.node.templates):
            default = Opaque(name, f"typename autoc::Argument<{index}, {self.c_name}>::type")
            bindings[name] = self.arguments[index] if index < len(self.arguments) else default
        return with_types(declaration.home, bindings)

    @cached_property
    def scope(self) -> Namespace:
        """Where its declarations find their types."""
        return InnerScope(self._parameters, lambda name: None if name in self.declaration.node.templates else
                          self.nested(name))

    @cached_property
    def bases(self) -> list[CppClass]:
        self.bases = found = []  # for a class that is its own base
        for written in self.declaration.node.bases:
            base = Resolver(self.declaration.program, self._parameters).type(written)
            if isinstance(base, CppClass) and not base.complete:  # a bare template takes this one's arguments
                if len(self.arguments) < base.declaration.node.required_templates:
                    raise Problem(written, f"the template '{base}' needs its arguments")
                base = base.declaration.instance(self.arguments[:len(base.declaration.node.templates)])
            if isinstance(base, CppClass):
                base = self._without_defaults(base)
            if isinstance(base, CppClass) and any(each.declaration is self.declaration for each in base.lineage()):
                raise Problem(written, f"'{self}' cannot be its own base")
            if not isinstance(base, CppType | types.Struct):
                raise Problem(written, f"a C++ class cannot inherit from '{base}'")
            found += [base.origin] if isinstance(base, CppClass) else []
        return found

    def _without_defaults(self, base: CppClass) -> CppClass:
        """With `cppclass Owner[T, D=*](unique_ptr[T, D])`, the base of `Owner[int]` is `unique_ptr[int]`."""
        omitted = self.declaration.node.templates[len(self.arguments):]
        given = list(base.arguments)
        while len(given) > base.declaration.node.required_templates and given[-1].name in omitted:
            given.pop()
        return base.declaration.instance(given) if len(given) < len(base.arguments) else base

    # Members

    def nested(self, name: str) -> Symbol | None:
        """A type or enum item that it or a base declares."""
        me = self.origin
        if name not in me._nested:
            me._nested[name] = None  # a declaration does not see itself
            written = [node for node in me.declaration.members.get(name, ()) if not isinstance(node, Method)]
            if written:
                from autoc.compiler.semantics.cpp_declare import declare_nested  # which builds on this module

                me._nested[name] = declare_nested(me, name, written)
            else:
                me._nested[name] = next(filter(None, (base.nested(name) for base in me.bases)), None)
        return me._nested[name]

    def field(self, name: str) -> Field | None:
        for owner in self.lineage():
            for node in owner.declaration.members.get(name, ()):
                if isinstance(node, nodes.CVariable) and not isinstance(node.type, nodes.CFunctionType):
                    resolver = Resolver(owner.declaration.program, owner.scope)
                    resolver.extern, resolver.nogil = owner.declaration.external, owner.declaration.nogil
                    kind = resolver.type(node.type)
                    owned = isinstance(kind, Object) and not owner.declaration.external
                    return Field(name, types.referent(kind), (node.c_name or name) + ".object" * owned)
        return None

    def own_methods(self, name: str) -> list[Candidate]:
        me = self.origin
        if name not in me._methods:
            me._methods[name] = [me._candidate(node) for node in me.declaration.members.get(name, ())
                                 if isinstance(node, Method) and isinstance(node.type, nodes.CFunctionType)
                                 and not any(map(me._is_void, node.type.params))]
        return me._methods[name]

    def _is_void(self, parameter: nodes.CParam) -> bool:
        """A specialisation such as `promise<void>` has no methods that take its argument."""
        written = parameter.type
        while isinstance(written, nodes.CConst | nodes.CReference | nodes.CRvalueReference):
            written = written.base
        name = getattr(written, "name", None) if written else parameter.name
        given = dict(zip(self.declaration.node.templates, self.arguments, strict=False))
        return isinstance(given.get(name or ""), types.Void)

    def _candidate(self, node: Method) -> Candidate:
        declaration = self.declaration
        made = Candidate(declaration.program, node, self.scope, node.c_name or node.name, declaration.nogil, self)
        decorators = node.decorators if isinstance(node, nodes.CVariable) else node.decorator_list
        made.external = declaration.external
        made.static = "static" in node.modifiers or "staticmethod" in [getattr(each, "id", "") for each in decorators]
        return made

    def methods(self, name: str) -> list[Candidate]:
        """Its own first. Constructors and assignments are not inherited."""
        owners = [self] if name in (CONSTRUCTOR, "operator=") else self.lineage()
        return [candidate for owner in owners for candidate in owner.own_methods(name)]

    def member(self, name: str) -> Symbol | None:
        if methods := self.methods(name):
            return Overloads(name, methods, qualifier=f"{self.path}::")
        if field := self.field(name):
            return CGlobal(name, field.type, f"{self.path}::{field.c_name}")
        around = self.scope.symbols.get(name)  # Cython also finds the types that are visible from the class
        return self.nested(name) or (around if isinstance(around, TypeSymbol) else None)

    def is_namesake(self, other: Type) -> bool:
        """Cython takes `A.Reader` and `B.Reader` for one type, which leaves their conversion to C++."""
        return isinstance(other, CppClass) and self.declaration.node.name == other.declaration.node.name and all(
            each.declaration.outer and each.declaration.external for each in (self, other))

    @property
    def is_default_constructible(self) -> bool:
        constructors = self.methods(CONSTRUCTOR)
        return not constructors or any(each.takes(0) for each in constructors)


def template_argument(resolver: Resolver, node: ast.expr) -> Type:
    symbol = resolver.namespace.lookup(node)
    if isinstance(symbol, CGlobal) or isinstance(node, ast.BinOp | ast.UnaryOp) or (
            isinstance(node, ast.Constant) and isinstance(node.value, int)):
        return Opaque(str(resolver.integer(node, "a template argument that is no type")))
    if isinstance(node, ast.Call) and not node.keywords and resolver.maybe_type(node.func):  # `int(double)`
        parameters = [types.Parameter("", resolver.type(each)) for each in node.args]
        function = Function(resolver.type(node.func), parameters)
        function.checked = True  # as any function pointer is by default
        return function
    kind = resolver.type(node)
    if isinstance(kind, CppType) and not kind.complete:
        raise Problem(node, f"the template '{kind}' needs its arguments")
    if isinstance(kind, Function) and kind.alias:  # Cython spells it out, so the header need not have this name
        return kind.origin
    return kind
