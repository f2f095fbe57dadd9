"""Type expressions and annotations to types."""

from __future__ import annotations

import ast
from collections.abc import Callable

from autoc.compiler.semantics import hints, memoryviews, types
from autoc.compiler.semantics.constants import c_constant, c_text, is_pointer_text, literal
from autoc.compiler.semantics.locks import LOCK_NAMES
from autoc.compiler.semantics.program import Problem, Program, unsupported
from autoc.compiler.semantics.symbols import CFunction, CGlobal, Namespace, Special, Symbol, TypeSymbol, member
from autoc.compiler.semantics.types import OBJECT, Array, Function, Object, Parameter, Pointer, Struct, Type
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parameters import is_none
from autoc.compiler.syntax.parser import parse_quoted

# The names of C types in the `cython` module, where they differ from C's.
_CYTHON_SPELLINGS = {
    "schar": "signed char", "uchar": "unsigned char", "ushort": "unsigned short", "uint": "unsigned int",
    "ulong": "unsigned long", "longlong": "long long", "ulonglong": "unsigned long long", "longdouble": "long double",
    "floatcomplex": "float complex", "doublecomplex": "double complex", "longdoublecomplex": "long double complex",
    "sshort": "short", "sint": "int", "slong": "long", "slonglong": "long long"}
_TYPING_ALIASES = {"List": "list", "Dict": "dict", "Set": "set", "FrozenSet": "frozenset", "Tuple": "tuple"}
_ANNOTATED_NAMES = {"float": types.DOUBLE, "complex": types.NAMED_TYPES["complex"], "unicode": types.STR,
                    "bool": types.BINT, "object": OBJECT}
_QUOTED_C_NAMES = {name for name, kind in types.NAMED_TYPES.items()
                   if isinstance(kind, types.Number) and name not in (*types.PYTHON_TYPES, "long")}
_QUALIFIERS = ("pointer", "const", "volatile", "restrict")
_TYPE_ARGUMENTS = {"list": 1, "set": 1, "frozenset": 1, "dict": 2, "frozendict": 2}
_FUSED_TYPES = ("integral", "floating", "numeric")
# Known without a cimport. A header's declaration of one means the same type.
BUILTIN_STRUCTS = {name: Struct(name, name) for name in ("Py_complex", "Py_tss_t")}
BUILTIN_STRUCTS["Py_complex"].fields = {name: types.Field(name, types.DOUBLE, name) for name in ("real", "imag")}
BUILTIN_STRUCTS["Py_buffer"] = types.BUFFER
for _struct in BUILTIN_STRUCTS.values():
    _struct.complete = True


def builtin_type(name: str) -> Type | None:
    return types.NAMED_TYPES.get(name) or BUILTIN_STRUCTS.get(name) or types.exception_type(name)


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
    name = _CYTHON_SPELLINGS.get(name, name)
    return types.NAMED_TYPES.get(name) or BUILTIN_STRUCTS.get(name) or LOCK_NAMES.get(name)


def type_of_symbol(symbol: Symbol | None) -> Type | None:
    if isinstance(symbol, TypeSymbol):
        return symbol.type
    return cython_type(symbol.path) if isinstance(symbol, Special) else None


def check_storable(kind: Type, node: ast.AST | None, what: str) -> Type:
    """A variable, member or parameter must have a size."""
    if isinstance(kind, types.Void):
        raise Problem(node, f"{what} cannot be void")
    if isinstance(kind, types.Reference):
        raise Problem(node, f"{what} cannot be a C++ reference; use a pointer")
    if isinstance(kind, types.CppType) and not kind.complete:
        raise Problem(node, f"the template '{kind}' needs its arguments")
    if isinstance(kind, types.CppType) and kind.c_name.startswith(("std::vector<", "std::deque<")) and any(
            (item.target if isinstance(item, Array) else item).const for item in kind.items):
        raise Problem(node, f"the items of '{kind}' cannot be const")
    if isinstance(kind, Struct) and not kind.origin.complete:
        raise Problem(node, f"{what} has the incomplete type '{kind}'")
    if isinstance(kind, Array):
        if kind.size is None:
            raise Problem(node, f"{what} is an array that needs a size")
        check_default_constructible(check_storable(kind.target, node, what), node)
    inner = kind
    while isinstance(inner, Pointer | Array):
        outer, inner = inner, inner.target
        if isinstance(outer, Array) and isinstance(inner, Struct) and inner.origin.home and not inner.origin.complete:
            raise Problem(node, f"{what} points to an array of the incomplete type '{inner}'")
    return kind


def check_default_constructible(kind: Type, node: ast.AST | None, hint: str = "") -> Type:
    if isinstance(kind, types.CppType) and not kind.is_default_constructible:
        raise Problem(node, f"'{kind}' has no constructor without arguments; use a pointer{hint}")
    return kind


def lasting_type(kind: Type, node: ast.AST, name: str, directives: dict[str, object], is_global: bool) -> Type:
    """The type of a global or an attribute. With cpp_locals, a C++ object is not there until it is assigned."""
    if not isinstance(kind, types.CppType) or not directives["cpp_locals"]:
        return check_default_constructible(kind, node, " or the directive cpp_locals")
    held = types.Held(kind)
    exception, what = ("NameError", "global") if is_global else ("AttributeError", "attribute")
    held.unbound = exception, f"C++ {what} '{name}' is not initialized"
    return held


def default_error_value(returns: Type) -> str | None:
    """What a function returns when it fails, unless it says otherwise."""
    return "NULL" if isinstance(returns, Pointer) else "(-1)" if isinstance(returns, types.Int | types.Float) else None


class Resolver:
    def __init__(self, program: Program, namespace: Namespace, directives: dict[str, object] | None = None) -> None:
        self.program = program
        self.namespace = namespace
        self.directives = directives or namespace.directives
        self.extern = False  # inside `cdef extern from`, where functions do not raise unless they say so
        self.nogil = False

    def _symbol(self, node: ast.expr) -> Symbol | None:
        return self.namespace.named(node.name) if isinstance(node, nodes.CTypeName) else self.namespace.lookup(node)

    def named(self, name: str) -> Type | None:
        outer, _, last = name.rpartition(".")
        if kind := type_of_symbol(self.namespace.named(name)):
            return kind
        if outer and not isinstance(self.namespace.named(outer), Namespace):
            return None
        return None if name in self.namespace.python_names and name not in types.NAMED_TYPES else builtin_type(last)

    def type(self, node: ast.expr | None) -> Type:
        if node is None:
            return OBJECT
        if kind := self.maybe_type(node):
            return kind
        name = getattr(node, "name", getattr(node, "id", getattr(node, "attr", None)))
        symbol = self._symbol(node)
        if self._special(node) in _FUSED_TYPES or (symbol and symbol.fused):
            raise Problem(node, f"the fused type '{name}' can be used only in a function with a parameter of that type")
        if name is None:
            raise Problem(node, "expected a type")
        known = [key for key, symbol in self.namespace.symbols.items() if type_of_symbol(symbol)]
        raise Problem(node, f"'{name}' is not a type{hints.for_name(name, [*known, *types.NAMED_TYPES])}")

    def maybe_type(self, node: ast.expr) -> Type | None:
        match node:
            case ast.Name(name) if name in _CYTHON_SPELLINGS and not (
                    name in self.namespace.symbols or name in self.namespace.python_names):
                return cython_type(name)  # an expression has no other way to spell `long double`
            case nodes.CTypeName(name) | ast.Name(name):
                return self._typing_alias(node) or self.named(name)
            case ast.Attribute(ast.Subscript() as base, name):
                return (outer := self.maybe_type(base)) and type_of_symbol(member(TypeSymbol(outer), name))
            case ast.Attribute():
                return type_of_symbol(self.namespace.lookup(node)) or self._typing_alias(node)
            case nodes.CConst(base):
                return self._qualified(node, "const", self.type(base))
            case nodes.CVolatile(base):
                return self._qualified(node, "volatile", self.type(base))
            case nodes.CPointer(base):
                return self._pointer(node, self.type(base))
            case nodes.CArray(base, ast.expr() as size) if isinstance(template := self.type(base), types.CppType) and (
                    not template.complete):
                return self._indexed(node, template, [size])
            case nodes.CArray(base, size):
                return self._array(node, self.type(base), size)
            case nodes.CIndexed(base, arguments) if self._typing_name(base) in ("Optional", "Union"):
                return self._optional(node, [self.type(item) for item in arguments if not is_none(item)])
            case nodes.CIndexed(base, [item]) if self._special(base) in _QUALIFIERS:
                return self._qualified(node, self._special(base) or "", self.type(item))
            case nodes.CIndexed(nodes.CConst(item), [ast.Slice(), *_] as axes) if isinstance(self.type(item), Object):
                return self._indexed(node, self.type(item).qualified(True), axes)
            case nodes.CIndexed(base, arguments):
                return self._indexed(node, self.type(base), arguments)
            case ast.Subscript(base, index) | ast.Call(base, [index]) if self._special(base) in _QUALIFIERS:
                return self._qualified(node, self._special(base) or "", self.type(index))
            case ast.Subscript(base, index):
                element = self.maybe_type(base)
                return element and self._indexed(node, element, index.elts if isinstance(index, ast.Tuple) else [index])
            case ast.Tuple(items) if isinstance(node.ctx, ast.Load):
                found = [kind for item in items if (kind := self.maybe_type(item)) and not isinstance(kind, Object)]
                return self.program.ctuple(found) if items and len(found) == len(items) else None
            case nodes.CTupleType(items):
                kinds = [self.type(item) for item in items]
                if any(isinstance(kind, Object) for kind in kinds):
                    raise Problem(node, "a C tuple cannot hold Python objects")
                return self.program.ctuple([check_storable(kind, node, "an item of a C tuple") for kind in kinds])
            case nodes.CFunctionType():
                return self.function(node)
            case ast.Constant(str(text)):
                return self._spelled(node, text)
            case nodes.CReference(base) | nodes.CRvalueReference(base):
                return self._reference(node, self.type(base), isinstance(node, nodes.CRvalueReference))
            case nodes.CMemberType(base, name):
                return type_of_symbol(member(TypeSymbol(self.type(base)), name))
            case nodes.CTypeof(operand):
                return self._type_of(operand)
            case ast.Call(function, [operand]) if self._special(function) == "typeof":
                return self._type_of(operand)
        return None

    def _reference(self, node: ast.AST, target: Type, rvalue: bool) -> Type:
        if isinstance(target, types.Reference) or (isinstance(target, Object) and self.namespace.in_template):
            return target
        if isinstance(target, Object | types.Void):
            what = "a Python object" if isinstance(target, Object) else "void"
            raise Problem(node, f"a reference cannot refer to {what}")
        self.program.need_cpp(node)
        return types.Reference(target, rvalue)

    def _type_of(self, operand: ast.expr) -> Type:
        if isinstance(operand, nodes.CAddress):
            return self._pointer(operand, self._type_of(operand.operand))
        if isinstance(symbol := self.namespace.lookup(operand), CGlobal | CFunction):
            return symbol.type
        raise unsupported(operand, "as a type, typeof() of anything but a C global or function is")

    def _special(self, node: ast.expr) -> str | None:
        symbol = self._symbol(node)
        return symbol.path if isinstance(symbol, Special) else None

    def _spelled(self, node: ast.expr, text: str) -> Type | None:
        """A type in quotes, such as "unsigned int *". Other text is a description."""
        written = root = parse_quoted(node, text, as_type=True)
        while root is not None and not isinstance(root, nodes.CTypeName):
            root = getattr(root, "base", None)
        return self.maybe_type(written) if written and root and self.named(root.name) else None

    def _optional(self, node: ast.AST, choices: list[Type]) -> Type:
        kind = _or_none(choices[0]) if len(choices) == 1 else OBJECT
        if kind is None:
            raise Problem(node, f"the C type '{choices[0]}' cannot hold None")
        return kind

    def _qualified(self, node: ast.AST, word: str, kind: Type) -> Type:
        if word == "pointer":
            return self._pointer(node, kind)
        if isinstance(kind, Object) and self.namespace.in_template:
            return kind
        if isinstance(kind, Object):
            raise Problem(node, f"a Python object cannot be {word}")
        if word == "const":
            return kind.qualified(True)
        if word == "restrict" and not isinstance(kind, Pointer):
            raise Problem(node, "only a pointer can be restrict")
        # Leaving `restrict` out of the C is always right, and temporaries may copy the pointer.
        return kind.renamed(f"{word} {kind}", f"volatile __typeof__({kind.declare()})" if word == "volatile" else None)

    def _pointer(self, node: ast.AST, target: Type) -> Type:
        if isinstance(target, memoryviews.MemoryView):
            raise unsupported(node, "a pointer to a memoryview is")
        if isinstance(target, Object):
            raise Problem(node, "a pointer cannot point to a Python object; use 'PyObject *'")
        if isinstance(target, types.Reference) or (isinstance(target, types.CppType) and not target.complete):
            check_storable(target, node, "what a pointer points to")
        return Pointer(target)

    def _indexed(self, node: ast.AST, base: Type, arguments: list[ast.expr]) -> Type:
        if any(isinstance(argument, ast.Slice) for argument in arguments):
            return memoryviews.memoryview_type(self, node, base, arguments)
        if isinstance(base, types.CppType) and arguments and (instance := base.indexed(self, node, arguments)):
            return instance
        if isinstance(base, types.Extension) or base is OBJECT:
            return memoryviews.buffer_type(self, node, base, arguments)
        if base is types.TUPLE and (ctuple := self.maybe_type(ast.Tuple(arguments, ast.Load()))):
            return ctuple
        if isinstance(base, Object):
            return _container(base, arguments, self.maybe_type)
        if len(arguments) > 1:
            raise Problem(node, "an array has one size")
        size = arguments[0] if arguments else None
        if isinstance(base, Array) and not base.alias:  # T[2][3] is two arrays of three
            return Array(self._array(node, base.target, size), base.size)
        return self._array(node, base, size)

    def _array(self, node: ast.AST, element: Type, size: ast.expr | None) -> Type:
        if isinstance(element, Object | Function | types.Void) or (isinstance(element, Array) and element.size is None):
            raise Problem(node, f"an array cannot have elements of type '{element}'")
        count = None if size is None else self.integer(size, "an array size")
        if isinstance(count, int) and count < 0:
            raise Problem(size, "an array size cannot be negative")
        if isinstance(count, int) and count >= 1 << 48:
            raise Problem(size, "no machine has room for an array of this size")
        return Array(element, count)

    def integer(self, node: ast.expr, what: str) -> int | str:
        value = self.constant(node)
        if isinstance(value, float) or is_pointer_text(value) or self._is_no_integer(node):
            raise Problem(node, f"{what} must be an integer")
        if isinstance(value, int) and not -1 << 63 <= value < 1 << 64:
            raise Problem(node, f"{what} must fit in 64 bits")
        return int(value) if isinstance(value, bool) else value

    def _is_no_integer(self, node: ast.expr) -> bool:
        """For a constant whose value only the C compiler knows."""
        match node:
            case nodes.CCast():
                return not isinstance(self.type(node.type), types.Int)
            case ast.BinOp(left, _, right):
                return self._is_no_integer(left) or self._is_no_integer(right)
            case ast.BoolOp(_, values):
                return any(map(self._is_no_integer, values))
            case ast.IfExp(_, body, orelse):
                return self._is_no_integer(body) or self._is_no_integer(orelse)
            case ast.Constant(float()):
                return True
            case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Invert(), operand):
                return self._is_no_integer(operand)
            case ast.Name() | ast.Attribute():
                symbol = self.namespace.lookup(node)
                return isinstance(symbol, CGlobal) and not isinstance(symbol.type, types.Int)
        return False

    def constant(self, node: ast.expr) -> int | float | str:
        return c_constant(node, self.namespace, self.type)

    def parameter(self, node: nodes.CParam, prototype: bool) -> Parameter:
        written = node.type
        if isinstance(written, nodes.CReference) and isinstance(written.base, nodes.CArray) and not self.extern and (
                not self.program.request.is_cpp()):
            # To Cython it is the array, which is passed by its address anyway. It forgets a `const` there.
            return Parameter(node.name or "", types.decayed(self.type(written.base).qualified(False)), node.default)
        name, kind, not_none = node.name or "", self.type(written), node.not_none
        if node.type is None and prototype and (unnamed := self.named(name)):
            name, kind = "", unnamed
        elif node.type is None and node.annotation:
            _, kind, _, not_none = self.annotated_parameter(name, node.annotation, node.default)
        if isinstance(kind, Array | Function):
            kind = types.decayed(kind)
        if node.default and isinstance(kind, types.Reference) and not self.extern:
            if not kind.target.const:
                raise Problem(node, "a reference with a default must be const")
            kind = kind.target  # optional arguments are passed in a struct
        return Parameter(name, kind, node.default, not_none)

    def function(self, node: nodes.CFunctionType, prototype: bool = True, named: bool = False,
                 annotation: ast.expr | None = None) -> Function:
        """`named` is false for the type of a function pointer, which must accept any way of failing by default."""
        parameters = [self.parameter(parameter, prototype) for parameter in node.params]
        for written, parameter in zip(node.params, parameters, strict=True):
            if isinstance(parameter.type, types.Void):
                raise Problem(written, "a parameter cannot be void; write () for a function that takes none")
            if written.keyword_only:
                raise Problem(written, "a C function cannot have keyword-only parameters")
        returns = self.annotation(annotation)[0] if annotation and not node.returns else self.type(node.returns)
        if self.extern and isinstance(returns, Array) and returns is not returns.origin:
            returns = Pointer(returns.target)  # as GMP's macros that give an `mpz_t`
        function = Function((returns or OBJECT).qualified(False), parameters, node.varargs)
        function.const_result = bool(returns and returns.const and not returns.const_by_name)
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
            self.program.need_cpp(node)
            function.checked = isinstance(node.exception_value, ast.Constant)  # `except +*`
            function.throws = types.Throws(None if function.checked else node.exception_value, self.namespace)
        elif isinstance(returns, Object):
            if node.exception in ("value", "maybe"):
                raise Problem(node, "a function that returns a Python object takes no exception value")
        elif node.exception_value is not None:
            value = self.constant(node.exception_value)
            if not isinstance(returns, types.Number | Pointer) or (
                    isinstance(returns, types.Number) and is_pointer_text(value)) or (
                    isinstance(value, float) and not isinstance(returns, types.Float | types.Complex)) or (
                    isinstance(returns, Pointer) and not isinstance(value, str)):
                raise Problem(node.exception_value, f"this exception value does not fit the return type '{returns}'")
            function.error_value = c_text(value)
            function.checked = node.exception == "maybe"
        elif node.exception == "star":
            function.checked = True
        elif not node.exception and not self.extern and not self.directives["legacy_implicit_noexcept"]:
            function.checked = True
            function.error_value = default_error_value(returns) if named else None

    def _typing_name(self, node: ast.expr) -> str | None:
        """For `typing.X`, however it was imported: "X"."""
        if isinstance(node, nodes.CTypeName):
            first, dot, rest = node.name.partition(".")
            path = self.namespace.python_names.get(first, "") + dot + rest
        else:
            path = self.namespace.python_path(node) or ""
        module, _, name = path.rpartition(".")
        return name if module in ("typing", "typing_extensions") else None

    def is_class_variable(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node = parse_quoted(node, node.value, as_type=False) or node
        if isinstance(node, nodes.CIndexed | ast.Subscript):
            node = node.base if isinstance(node, nodes.CIndexed) else node.value
        return self._typing_name(node) == "ClassVar"

    def annotated_parameter(self, name: str, annotation: ast.expr, default: ast.expr | None) -> Parameter:
        """None is refused unless the annotation or the default allows it."""
        kind, optional = self.annotation(annotation)
        if is_none(default) and kind:
            kind, optional = _or_none(kind), True
        kind = kind or OBJECT
        return Parameter(name, kind, default, isinstance(kind, Object) and kind is not OBJECT and not optional)

    def annotation(self, node: ast.expr) -> tuple[Type | None, bool]:
        """The type that an annotation declares, if any, and whether it allows None."""
        if not self.directives["annotation_typing"]:
            return None, True
        match node:
            case ast.Constant(str(text)):
                inner = parse_quoted(node, text, as_type=False)
                name, bracket, _ = text.partition("[")
                is_c = name in _QUOTED_C_NAMES or (name == "long" and bracket)
                if inner is None or (is_c and name not in self.namespace.python_names):
                    return self._spelled(node, text), False
                # Cython reads the text as a C declaration, and makes nothing of a dotted name or a union there.
                is_plain = not any(isinstance(part, ast.Attribute | ast.BinOp) for part in ast.walk(inner))
                return self.annotation(inner) if is_plain else (None, True)
            case ast.Dict([ast.Constant("type" | "ctype")], [ast.Constant(str(text)) as inner]):
                return self._spelled(inner, text), False
            case ast.BinOp(left, ast.BitOr(), right):
                return self._union([left, right])
            case ast.Subscript(base, index) if self._special(base) not in _QUALIFIERS:
                return self._subscripted(node, base, index.elts if isinstance(index, ast.Tuple) else [index])
            case ast.Name(name) if name not in self.namespace.symbols:
                if name in self.namespace.python_names:
                    return self._typing_alias(node), False
                return _ANNOTATED_NAMES.get(name) or types.PYTHON_TYPES.get(name), False
            case ast.Tuple():
                return None, True
            case ast.Call(function, [operand]) if self._special(function) == "typeof" and (
                    not self.namespace.lookup(operand)):
                return None, True
            case ast.Attribute() if "." not in (self._special(node) or "."):
                return self.type(node), False  # `cython.x` is surely meant as a type
        return self.maybe_type(node), False

    def variable_annotation(self, node: ast.expr) -> Type | None:
        """Of a variable or an attribute, where quotes keep it from declaring anything."""
        return None if isinstance(node, ast.Constant) else self.annotation(node)[0]

    def _typing_alias(self, node: ast.expr) -> Type | None:
        return types.PYTHON_TYPES.get(_TYPING_ALIASES.get(self._typing_name(node) or "", ""))

    def _union(self, choices: list[ast.expr]) -> tuple[Type | None, bool]:
        others = [choice for choice in choices if not is_none(choice)]
        kind, optional = self.annotation(others[0]) if len(others) == 1 else (None, True)
        if kind is None or len(others) == len(choices):
            return kind, optional
        return self._optional(others[0], [kind]), True

    def _subscripted(self, node: ast.expr, base: ast.expr, arguments: list[ast.expr]) -> tuple[Type | None, bool]:
        match self._typing_name(base):
            case "Optional":
                return self._union([*arguments, ast.Constant(None)])
            case "Union":
                return self._union(arguments)
        if self.namespace.python_path(base) == "dataclasses.InitVar" or self._special(base) == "dataclasses.InitVar":
            return self.annotation(arguments[0])
        kind = self.annotation(base)[0]
        if any(isinstance(argument, ast.Slice) for argument in arguments):
            return kind and self._indexed(node, kind, arguments), False
        if isinstance(kind, Object) and kind.name not in (*_TYPE_ARGUMENTS, "tuple"):
            return None, True
        if not isinstance(kind, Object):
            return kind and self._indexed(node, kind, arguments), False
        if kind is types.TUPLE and arguments:
            items = [item for argument in arguments
                     if (item := self.annotation(argument)[0]) and not isinstance(item, Object)]
            if len(items) == len(arguments):
                return self.program.ctuple(items), False
        return _container(kind, arguments, self._item_annotation), False

    def _item_annotation(self, node: ast.expr) -> Type | None:
        kind, optional = self.annotation(node)
        return None if optional else kind


def _container(base: Object, arguments: list[ast.expr], resolve: Callable[[ast.expr], Type | None]) -> Object:
    """`list[T]` and the like. An item type that we cannot use is `object`."""
    variadic = base is types.TUPLE and len(arguments) == 2 and literal(arguments[1]) is ...
    count = _TYPE_ARGUMENTS.get(base.name, len(arguments) if base is types.TUPLE else None)
    if count != len(arguments) or not arguments:
        return base
    items = [resolve(argument) or OBJECT for argument in arguments[:count - variadic]]
    return base.of([item if isinstance(item, Object | types.Number) else OBJECT for item in items], variadic=variadic)


def _or_none(kind: Type) -> Type | None:
    """A C value cannot be None, so its place is taken by the Python type of such values, if there is one."""
    if isinstance(kind, Object):
        return kind
    if isinstance(kind, types.CTuple):
        return types.TUPLE
    if types.is_bool(kind):
        return types.PYTHON_TYPES["bool"]
    if isinstance(kind, types.Complex) and kind.part is types.DOUBLE:
        return types.PYTHON_TYPES["complex"]
    return types.PYTHON_TYPES["float"] if kind.origin is types.DOUBLE else None
