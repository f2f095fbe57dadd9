"""Type expressions and annotations to types."""

from __future__ import annotations

import ast

from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_constant, c_text
from autoc.compiler.semantics.program import Problem, Program, unsupported
from autoc.compiler.semantics.symbols import Namespace, Special, Symbol, TypeSymbol, member
from autoc.compiler.semantics.types import OBJECT, Array, Function, Object, Parameter, Pointer, Struct, Type
from autoc.compiler.syntax import nodes

# The names of C types in the `cython` module, where they differ from C's.
_CYTHON_SPELLINGS = {
    "schar": "signed char", "uchar": "unsigned char", "ushort": "unsigned short", "uint": "unsigned int",
    "ulong": "unsigned long", "longlong": "long long", "ulonglong": "unsigned long long", "longdouble": "long double",
    "floatcomplex": "float complex", "doublecomplex": "double complex", "longdoublecomplex": "long double complex",
    "sshort": "short", "sint": "int", "slong": "long", "slonglong": "long long"}
_TYPING_ALIASES = {"List": "list", "Dict": "dict", "Set": "set", "FrozenSet": "frozenset", "Tuple": "tuple"}


def cython_type(name: str) -> Type | None:
    """`cython.<name>`, if that is a type."""
    prefix, _, rest = name.partition("_")
    if rest and prefix in ("p", "pp", "ppp", "const") and (kind := cython_type(rest)):
        if prefix == "const":
            return kind.qualified(True)
        for _ in prefix:
            kind = Pointer(kind)
        return kind
    if prefix == "py":
        return types.PYTHON_TYPES.get(rest)
    return types.NAMED_TYPES.get(_CYTHON_SPELLINGS.get(name, name))


def type_of_symbol(symbol: Symbol | None) -> Type | None:
    if isinstance(symbol, TypeSymbol):
        return symbol.type
    return cython_type(symbol.path) if isinstance(symbol, Special) else None


def check_storable(kind: Type, node: ast.AST, what: str) -> Type:
    """A variable, member or parameter must have a size."""
    if isinstance(kind, types.Void):
        raise Problem(node, f"{what} cannot be void")
    if isinstance(kind, Struct) and not kind.origin.complete:
        raise Problem(node, f"{what} has the incomplete type '{kind}'")
    if isinstance(kind, Array):
        check_storable(kind.target, node, what)
    return kind


class Resolver:
    def __init__(self, program: Program, namespace: Namespace, directives: dict[str, object] | None = None) -> None:
        self.program = program
        self.namespace = namespace
        self.directives = directives or namespace.directives
        self.extern = False  # inside `cdef extern from`, where functions do not raise unless they say so
        self.nogil = False

    def named(self, name: str) -> Type | None:
        first, *rest = name.split(".")
        symbol = self.namespace.symbols.get(first)
        for part in rest:
            symbol = member(symbol, part)
        return type_of_symbol(symbol) or types.NAMED_TYPES.get(name)

    def type(self, node: ast.expr | None) -> Type:
        if node is None:
            return OBJECT
        if kind := self.maybe_type(node):
            return kind
        name = node.name if isinstance(node, nodes.CTypeName) else getattr(node, "id", None)
        raise Problem(node, f"'{name}' is not a type" if name else "expected a type")

    def maybe_type(self, node: ast.expr) -> Type | None:
        match node:
            case nodes.CTypeName(name) | ast.Name(name):
                return self.named(name)
            case ast.Attribute():
                return type_of_symbol(self.namespace.lookup(node))
            case nodes.CConst(base):
                if isinstance(kind := self.type(base), Object):
                    raise Problem(node, "a Python object cannot be const")
                return kind.qualified(True)
            case nodes.CVolatile(base):
                kind = self.type(base)
                if isinstance(kind, Object):
                    raise Problem(node, "a Python object cannot be volatile")
                return kind.renamed(f"volatile {kind}", f"volatile __typeof__({kind.declare()})")
            case nodes.CPointer(base):
                return self._pointer(node, self.type(base))
            case nodes.CArray(base, size):
                return self._array(node, self.type(base), size)
            case nodes.CIndexed(base, arguments):
                return self._indexed(node, self.type(base), arguments)
            case ast.Subscript(base, index) | ast.Call(base, [index]) if self._special(base) in ("pointer", "const"):
                kind = self.type(index)
                return kind.qualified(True) if self._special(base) == "const" else self._pointer(node, kind)
            case ast.Subscript(base, index):
                element = self.maybe_type(base)
                return element and self._indexed(node, element, index.elts if isinstance(index, ast.Tuple) else [index])
            case nodes.CTupleType(items):
                kinds = [self.type(item) for item in items]
                if any(isinstance(kind, Object) for kind in kinds):
                    raise Problem(node, "a C tuple cannot hold Python objects")
                return self.program.ctuple(kinds)
            case nodes.CFunctionType():
                return self.function(node)
            case ast.Constant(str(text)):
                return self._spelled(text)
            case nodes.CReference() | nodes.CRvalueReference() | nodes.CMemberType():
                raise unsupported(node, "C++ types are")
            case nodes.CTypeof():
                raise unsupported(node, "typeof() as a type is")
        return None

    def _special(self, node: ast.expr) -> str | None:
        symbol = self.namespace.lookup(node)
        return symbol.path if isinstance(symbol, Special) else None

    def _spelled(self, text: str) -> Type | None:
        """A type in quotes, such as "double *"."""
        name = text.rstrip("* ")
        kind = self.named(name.strip())
        for _ in range(text.count("*", len(name))):
            kind = kind and Pointer(kind)
        return kind

    def _pointer(self, node: ast.AST, target: Type) -> Type:
        if isinstance(target, Object):
            raise Problem(node, "a pointer cannot point to a Python object; use 'PyObject *'")
        return Pointer(target)

    def _indexed(self, node: ast.AST, base: Type, arguments: list[ast.expr]) -> Type:
        if any(isinstance(argument, ast.Slice) for argument in arguments):
            raise unsupported(node, "typed memoryviews are")
        if isinstance(base, types.Extension) or base is OBJECT:
            raise unsupported(node, "buffer types are")
        if isinstance(base, Object):
            return base
        if len(arguments) > 1:
            raise Problem(node, "an array has one size")
        size = arguments[0] if arguments else None
        if isinstance(base, Array) and not base.alias:  # T[2][3] is two arrays of three
            return Array(self._array(node, base.target, size), base.size)
        return self._array(node, base, size)

    def _array(self, node: ast.AST, element: Type, size: ast.expr | None) -> Type:
        if isinstance(element, Object | Function | types.Void):
            raise Problem(node, f"an array cannot have elements of type '{element}'")
        count = None if size is None else self.constant(size)
        if isinstance(count, float) or (isinstance(count, int) and count < 0):
            raise Problem(size, "an array size must be an integer that is not negative")
        return Array(element, count)

    def constant(self, node: ast.expr) -> int | float | str:
        return c_constant(node, self.namespace, self.type)

    def parameter(self, node: nodes.CParam, prototype: bool) -> Parameter:
        name, kind = node.name or "", self.type(node.type)
        if node.type is None and prototype and (unnamed := self.named(name)):
            name, kind = "", unnamed
        elif node.type is None and node.annotation:
            kind = self.annotation(node.annotation)[0] or OBJECT
        if isinstance(kind, Array | Function):
            kind = types.decayed(kind)
        return Parameter(name, kind, node.default, node.not_none)

    def function(self, node: nodes.CFunctionType, prototype: bool = True, named: bool = False) -> Function:
        """`named` is false for the type of a function pointer, which must accept any way of failing by default."""
        parameters = [self.parameter(parameter, prototype) for parameter in node.params]
        for written, parameter in zip(node.params, parameters, strict=True):
            if isinstance(parameter.type, types.Void):
                raise Problem(written, "a parameter cannot be void; write () for a function that takes none")
            if written.keyword_only:
                raise Problem(written, "a C function cannot have keyword-only parameters")
        function = Function(self.type(node.returns).qualified(False), parameters, node.varargs)
        if parameters[len(function.required):] != function.optional:
            raise Problem(node, "a parameter without a default follows one with a default")
        if isinstance(function.returns, Array | Function):
            raise Problem(node, "a function cannot return an array or a function")
        function.nogil = node.nogil or node.with_gil or self.nogil
        function.with_gil = node.with_gil
        self._set_failure(function, node, named)
        return function

    def _set_failure(self, function: Function, node: nodes.CFunctionType, named: bool) -> None:
        returns = function.returns
        if node.exception == "cpp":
            raise unsupported(node, "C++ exceptions are")
        if isinstance(returns, Object):
            if node.exception in ("value", "maybe"):
                raise Problem(node, "a function that returns a Python object takes no exception value")
        elif node.exception_value is not None:
            value = self.constant(node.exception_value)
            if not isinstance(returns, types.Number | Pointer) or (
                    isinstance(value, float) and not isinstance(returns, types.Float | types.Complex)) or (
                    isinstance(returns, Pointer) and not isinstance(value, str)):
                raise Problem(node.exception_value, f"this exception value does not fit the return type '{returns}'")
            function.error_value = c_text(value)
            function.checked = node.exception == "maybe"
        elif node.exception == "star":
            function.checked = True
        elif not node.exception and not self.extern and not self.directives["legacy_implicit_noexcept"]:
            function.checked = True
            if named and isinstance(returns, types.Int | types.Float | Pointer):
                function.error_value = "NULL" if isinstance(returns, Pointer) else "(-1)"

    def annotation(self, node: ast.expr) -> tuple[Type | None, bool]:
        """The type that an annotation declares, if any, and whether it allows None."""
        if not self.directives["annotation_typing"]:
            return None, True
        match node:
            case ast.Constant(str(text)):
                try:
                    inner = ast.parse(text.strip(), mode="eval").body
                except (SyntaxError, ValueError):
                    return self._spelled(text), False
                for part in ast.walk(inner):
                    ast.copy_location(part, node)
                return self.annotation(inner)
            case (ast.BinOp(inner, ast.BitOr(), ast.Constant(None)) | ast.BinOp(ast.Constant(None), ast.BitOr(), inner)
                  | ast.Subscript(ast.Name("Optional") | ast.Attribute(_, "Optional"), inner)
                  | ast.Subscript(ast.Name("Union") | ast.Attribute(_, "Union"),
                                  ast.Tuple([inner, ast.Constant(None)] | [ast.Constant(None), inner]))):
                kind = self.annotation(inner)[0]
                return (kind if isinstance(kind, Object) else None), True
            case ast.Name("float" | "complex" as name) if name not in self.namespace.symbols:
                return types.NAMED_TYPES["double" if name == "float" else name], False
            case ast.Name(name) if name not in self.namespace.symbols:
                return types.PYTHON_TYPES.get(_TYPING_ALIASES.get(name, name.replace("unicode", "str"))), False
            case ast.Attribute(ast.Name("typing"), name):
                return types.PYTHON_TYPES.get(_TYPING_ALIASES.get(name, "")), False
            case ast.Subscript(base, _) if self._special(base) not in ("pointer", "const"):
                kind = self.annotation(base)[0]
                if kind is None or isinstance(kind, Object):
                    return kind, False
            case ast.Tuple(items) if items:
                kinds = [kind for item in items if (kind := self.annotation(item)[0]) and not isinstance(kind, Object)]
                return (self.program.ctuple(kinds) if len(kinds) == len(items) else None), False
        return self.maybe_type(node), False
