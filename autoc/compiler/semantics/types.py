"""The type model. A type says what it is and how C spells it; `lower.coerce` says what converts to what.

Every Python object is a `PyObject *` in C, whatever is known about its class. A typedef or a `const` is a copy of its
type under another spelling, so `isinstance` always gives the kind, and `same` looks through both.
"""

from __future__ import annotations

import builtins
import struct
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    import ast
    from collections.abc import Sequence

    from autoc.compiler.semantics.resolve import Resolver
    from autoc.compiler.semantics.symbols import CFunction, Namespace, Symbol


class Type:
    const = False
    alias: str | None = None  # the C name of a typedef
    home: str | None = None  # the module that names this struct, enum or typedef, unless a header does
    chosen_name: str | None = None  # what other modules call such a type, if the source says
    typedef = False  # of a struct or enum: declared with ctypedef
    origin: Self  # without typedefs and qualifiers; members are looked up here
    const_by_name = False  # a typedef of a const type

    def __init__(self, name: str, c_name: str = "") -> None:
        self.name = name
        self.c_name = c_name or name
        self.origin = self  # type: ignore[assignment]  # mypy does not take `self` for a Self here

    def __str__(self) -> str:
        return f"const {self.name}" if self.const and not self.const_by_name else self.name

    def declare(self, declarator: str = "") -> str:
        """The C declaration of `declarator` as this type; with none, the spelling for a cast."""
        if self.alias and self.const_by_name and not self.const:  # the value of an expression has no qualifiers
            return f"__typeof__((void)0, *({self.alias} *)0) {declarator}".rstrip()
        if self.alias:
            const = self.const and not self.alias.startswith("const ")
            return f"{'const ' * const}{self.alias} {declarator}".rstrip()
        return self._declare(declarator).rstrip()

    def _declare(self, declarator: str) -> str:
        return f"{'const ' * self.const}{self.c_name} {declarator}"

    def same(self, other: Type) -> bool:
        return self.origin is other.origin

    def same_parameter(self, other: Type) -> bool:
        """Whether two declarations of a function agree about a parameter."""
        return self.same(other)

    def _copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def qualified(self, const: bool) -> Self:
        if const == self.const:
            return self
        twin = self._copy()
        twin.const = const
        return twin

    def renamed(self, name: str, alias: str | None) -> Self:
        twin = self._copy()
        twin.name, twin.alias, twin.home, twin.const_by_name = name, alias or self.alias, None, self.const
        return twin


class Void(Type):
    pass


class Number(Type):
    """`rank` orders the types for C's usual arithmetic conversions."""

    rank: float


class Int(Number):
    span = 0  # if nobody asked for a C integer, the bits that its values need; arithmetic on such must not wrap
    stands_in = False  # it takes the place of what would be a Python object in Cython
    nominal: Int | None = None  # the type by the language's rules, where C computes in another

    def __init__(self, name: str, rank: float, bits: int, signed: bool, c_name: str = "") -> None:
        super().__init__(name, c_name)
        self.rank, self.bits, self.signed = rank, bits, signed

    def undeclared(self, span: int, stands_in: bool = False) -> Int:
        key = self.origin, span, stands_in
        if key not in _UNDECLARED:
            twin = _UNDECLARED[key] = self.origin._copy()
            twin.span, twin.stands_in = span, stands_in
        return _UNDECLARED[key]

    def known_as(self, nominal: Int) -> Int:
        twin = self._copy()
        twin.nominal = nominal
        return twin

    def holds(self, value: int) -> bool:
        return -(1 << self.bits - 1) <= value < 1 << self.bits - 1 if self.signed else 0 <= value < 1 << self.bits


_UNDECLARED: dict[tuple[Int, int, bool], Int] = {}


class Enum(Int):
    scoped = False  # an `enum class`, which is no integer unless it is cast

    def __init__(self, name: str, c_name: str) -> None:
        super().__init__(name, 2, 32, True, c_name)
        self.items: dict[str, str] = {}  # name -> C name
        self.python_module: str | None = None  # where a `cpdef enum` has its Python class


class Float(Number):
    def __init__(self, name: str, rank: float) -> None:
        super().__init__(name)
        self.rank = rank


class Complex(Number):
    soft = False  # the result of a power of real numbers: real again, unless it has an imaginary part

    def __init__(self, part: Number) -> None:
        super().__init__(f"{part.name} complex", f"{part.c_name} _Complex")
        self.part, self.rank = part, part.rank


class Pointer(Type):
    def __init__(self, target: Type) -> None:
        super().__init__(f"{target}{'*' if isinstance(target, Pointer) else ' *'}")
        self.target = target
        if isinstance(target, Function):
            self.name = target.describe("(*)")

    def _declare(self, declarator: str) -> str:
        inner = f"*{'const ' * self.const}{declarator}"
        wrap = isinstance(self.target, Array | Function) and not self.target.alias
        return self.target.declare(f"({inner})" if wrap else inner)

    def same(self, other: Type) -> bool:
        return isinstance(other, Pointer) and self.target.same(other.target)

    def const_cast(self) -> str:
        """C to put before a pointer in braces. It drops a `const`, and leaves any other mismatch to the C compiler."""
        if self.alias or self.target.const or isinstance(self.target, Array | Function):
            return ""
        return f"({self.declare()})({Pointer(self.target.qualified(True)).declare()})"


class Array(Type):
    def __init__(self, target: Type, size: int | str | None) -> None:
        super().__init__(f"{target} [{'' if size is None else size}]")
        self.target = target
        self.size = size  # a number, or C text when only the C compiler knows it

    def qualified(self, const: bool) -> Self:
        """An array's qualifier is that of its items, and storage for it must do without, to be filled."""
        target = self.target if const or self.alias else self.target.qualified(False)
        if target is self.target:
            return super().qualified(const)
        twin = self._copy()
        twin.const, twin.target = False, target
        return twin

    def _declare(self, declarator: str) -> str:
        return self.target.declare(f"{declarator}[{'' if self.size is None else self.size}]")

    def same(self, other: Type) -> bool:
        return isinstance(other, Array) and self.target.same(other.target) and self.size == other.size


class Reference(Type):
    """Of a parameter or a result. No value has this type."""

    def __init__(self, target: Type, rvalue: bool = False) -> None:
        self.target, self.rvalue, self.sign = target, rvalue, "&&" if rvalue else "&"
        super().__init__(f"{target} {self.sign}")

    def _declare(self, declarator: str) -> str:
        wrap = isinstance(self.target, Array | Function) and not self.target.alias
        return self.target.declare(f"({self.sign}{declarator})" if wrap else self.sign + declarator)

    def same(self, other: Type) -> bool:
        return isinstance(other, Reference) and self.target.same(other.target) and self.rvalue == other.rvalue


class CppType(Type):
    """What code that knows no C++ needs of a C++ class. `cpp_classes` has the rest."""

    complete = True  # otherwise it is a template without its arguments
    python_form = ""  # the name of the Python class that it converts to
    items: tuple[Type, ...] = ()  # the types that are converted with it

    @property
    def is_default_constructible(self) -> bool:
        return True

    def extends(self, other: Type) -> bool:
        return self.same(other)

    def member(self, name: str) -> Symbol | None:
        return None

    def indexed(self, resolver: Resolver, node: ast.AST, written: list[ast.expr]) -> Type | None:
        """The instance of this template; None if the brackets make an array."""
        return None


class Held(CppType):
    """Room for a C++ object, which may not be there."""

    unbound: tuple[str, str] | None = None  # the exception and message of reading it empty, if that can happen
    set_once = False

    def __init__(self, target: Type) -> None:
        super().__init__(str(target), f"autoc::Held<{target.qualified(False).declare()}>")
        self.target = target


class Field(NamedTuple):
    name: str
    type: Type
    c_name: str
    access: str = ""  # "public" or "readonly", for an attribute of an extension type


class Struct(Type):
    spellings: tuple[str, ...] = ()  # its tag and typedefs in C, if it was read from a header

    def __init__(self, name: str, c_name: str, kind: str = "struct") -> None:
        super().__init__(name, c_name)
        self.kind = kind
        self.fields: dict[str, Field] = {}
        self.complete = False
        self.packed = False


class ExternalStruct(Struct):
    """Several files may declare one struct of a header, each with the members that it needs."""

    def same(self, other: Type) -> bool:
        return isinstance(other, ExternalStruct) and not {self.c_name, *self.origin.spellings}.isdisjoint(
            (other.c_name, *other.origin.spellings))


class CTuple(Struct):
    def __init__(self, items: list[Type], c_name: str) -> None:
        super().__init__(f"({', '.join(map(str, items))})", c_name)
        self.items = items
        self.fields = {f"f{i}": Field(f"f{i}", item, f"f{i}") for i, item in enumerate(items)}
        self.complete = True


class Parameter(NamedTuple):
    name: str
    type: Type
    default: ast.expr | None = None
    not_none: bool = False


class Throws(NamedTuple):
    """`except +`, with the exception class or handler that it names."""

    handler: ast.expr | None
    namespace: Namespace | None


class Function(Type):
    """A C function. A failure shows as `error_value`, as a pending exception (`checked`), or as both.

    As in Cython's binary interface, a cpdef function takes a flag that skips the search for a Python override, and
    optional arguments come last, in a struct that starts with their count.
    """

    throws: Throws | None = None
    const_result = False  # as written. It matters only to the signature that other modules check
    takes_any = False  # of a pointer in a struct that is nogil only by its block: it can hold a function that is not

    def __init__(self, returns: Type, parameters: list[Parameter], varargs: bool = False) -> None:
        super().__init__("function")
        self.returns, self.parameters, self.varargs = returns, parameters, varargs
        self.error_value: str | None = None
        self.checked = False
        self.nogil = False
        self.with_gil = False
        self.overridable = False

    @property
    def required(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.default is None]

    @property
    def optional(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.default is not None]

    @property
    def raises(self) -> bool:
        return self.checked or self.error_value is not None or isinstance(self.returns, Object)

    def c_parameters(self) -> list[Type]:
        return [p.type for p in self.required] + [INT] * self.overridable + [VOID_POINTER] * bool(self.optional)

    def __str__(self) -> str:
        return self.describe("")

    def describe(self, declarator: str) -> str:
        parameters = ", ".join([str(p.type) for p in self.parameters] + ["..."] * self.varargs)
        if self.throws:
            failure = " except +"
        elif self.error_value is not None:
            value = self.error_value[1:-1] if self.error_value.startswith("(-") else self.error_value
            failure = f" except{'?' * self.checked} {value}"
        else:
            failure = " except *" if self.checked else "" if self.raises else " noexcept"
        return f"{self.returns} {declarator}({parameters}){failure}{' nogil' * self.nogil}"

    def _declare(self, declarator: str) -> str:
        parameters = parameter_list([kind.declare() for kind in self.c_parameters()], self.varargs)
        return self.returns.declare(f"{declarator}({parameters})")

    def same(self, other: Type) -> bool:
        return (isinstance(other, Function) and self.returns.same(other.returns) and self.varargs == other.varargs
                and len(self.parameters) == len(other.parameters) and len(self.optional) == len(other.optional)
                and all(a.type.same_parameter(b.type) for a, b in zip(self.parameters, other.parameters, strict=True)))

    def fails_like(self, other: Function) -> bool:
        """Whether a caller that expects `other` notices exactly this function's failures."""
        if not self.raises:
            return other.checked or not other.raises
        if other.checked and other.error_value is None:
            return True
        return self.error_value == other.error_value and (other.checked or not self.checked) and other.raises


class Object(Type):
    """A Python object. With a `type_object`, it is None or an instance of that class."""

    arguments: tuple[Type, ...] = ()  # of a container, as in list[str]; an item is converted when it is taken out
    variadic = False  # tuple[T, ...]
    python_class: type | None = None  # of a builtin exception
    _mutable: Self
    buffer: Type | None = None  # the view that the buffer syntax adds, as in ndarray[double]

    def __init__(self, name: str, type_object: str | None = None, exact: bool = False) -> None:
        super().__init__(name, "PyObject")
        self.type_object = type_object  # C text of type PyTypeObject *
        self.exact = exact  # subclasses are refused

    def declare(self, declarator: str = "") -> str:
        return f"PyObject *{declarator}"

    def qualified(self, const: bool) -> Self:
        """Only the items of a memoryview are const. What is read from them has the very type that they were given."""
        if self.const and not const:
            return self._mutable
        twin = super().qualified(const)
        if twin is not self:
            twin._mutable = self
        return twin

    def __str__(self) -> str:
        return "Python object" if self.type_object is None else self.name

    def extends(self, other: Object) -> bool:
        if self.python_class and other.python_class:
            return issubclass(self.python_class, other.python_class)
        redeclared = isinstance(other, Extension) and other.module == "builtins" and other.name == self.name
        return other.type_object is None or self.same(other) or redeclared

    def of(self, arguments: Sequence[Type], variadic: bool = False) -> Object:
        """This container with the types of its items."""
        twin = self.origin._copy()
        twin.arguments, twin.variadic = tuple(arguments), variadic
        return twin


class Extension(Object):
    """A `cdef class`. Its struct starts with its base's; the first class with C methods adds the vtable pointer."""

    def __init__(self, name: str, module: str, type_object: str, struct_name: str) -> None:
        super().__init__(name, type_object)
        self.module = module
        self.struct_name = struct_name
        self.base: Object | None = None
        self.fields: dict[str, Field] = {}
        self.hidden: set[str] = set()  # fields and C methods of bases that are named like a `def` of its own
        self.methods: dict[str, CFunction] = {}
        self.properties: dict[str, CFunction] = {}  # C getters of an external type
        self.complete = False
        self.external = False  # its struct comes from a header
        self.final = False
        self.buffer_defaults: dict[str, ast.expr] = {}
        self.options: dict[str, object] = {}  # the directives that decorate it

    def lineage(self) -> list[Extension]:
        """This class, then its bases."""
        me = self.origin
        return [me, *me.base.lineage()] if isinstance(me.base, Extension) else [me]

    @property
    def builtin_base(self) -> Object | None:
        return self.lineage()[-1].base

    def extends(self, other: Object) -> bool:
        base = self.builtin_base
        return (other.type_object is None or any(other.same(ancestor) for ancestor in self.lineage())
                or (base is not None and not other.exact and base.same(other)))

    def mangled(self, name: str) -> str:
        """The name under which this class declares a member. Code outside it may use the short one too."""
        private = name.startswith("__") and not name.endswith("__") and self.name.strip("_") and not self.external
        return f"_{self.name.lstrip('_')}{name}" if private else name

    def field(self, name: str) -> tuple[Extension, Field] | None:
        name = self.mangled(name)
        if name == "__weakref__" or name in self.origin.hidden:  # the first is CPython's own list, which may be NULL
            return None
        return next(((owner, owner.fields[name]) for owner in self.lineage() if name in owner.fields), None)

    def method(self, name: str) -> CFunction | None:
        name = self.mangled(name)
        return next((owner.methods[name] for owner in self.lineage() if name in owner.methods), None)

    def hides(self, name: str) -> bool:
        """Whether a `def` has taken the place of an inherited C method."""
        return next((name in owner.hidden for owner in self.lineage() if name in owner.hidden | set(owner.methods)),
                    False)

    def vtable(self) -> list[CFunction]:
        """The method that introduced each slot. An override with other C parameters needs a slot of its own."""
        slots: dict[tuple[str, int], CFunction] = {}
        for owner in reversed(self.lineage()):
            for method in owner.methods.values():
                slots.setdefault((method.name, len(method.type.c_parameters())), method)
        return list(slots.values())

    def slot_of(self, name: str) -> int:
        return max(index for index, method in enumerate(self.vtable()) if method.name == name)

    @property
    def vtable_holder(self) -> Extension | None:
        return next((owner for owner in reversed(self.lineage()) if owner.methods), None)


_LONG_BITS = struct.calcsize("l") * 8
_POINTER_BITS = struct.calcsize("P") * 8

VOID = Void("void")
BINT = Int("bint", 2, 32, True, "int")
CHAR = Int("char", 0, 8, True)
UCHAR = Int("unsigned char", 0, 8, False)
INT = Int("int", 2, 32, True)
LONG = Int("long", 3, _LONG_BITS, True)
ULONG = Int("unsigned long", 3, _LONG_BITS, False)
LONG_LONG = Int("long long", 4, 64, True)
ULONG_LONG = Int("unsigned long long", 4, 64, False)
SSIZE = Int("Py_ssize_t", 3.5, _POINTER_BITS, True)
SIZE = Int("size_t", 3.5, _POINTER_BITS, False)
UCS4 = Int("Py_UCS4", 2, 32, False)
UNICODE = Int("Py_UNICODE", 2, 32, False, "wchar_t")
HASH = Int("Py_hash_t", 3.5, _POINTER_BITS, True)
INT64 = Int("int64", 4, 64, True, "int64_t")
LENGTH = SSIZE.undeclared(52)  # what len() gives
ORDINAL = LONG.undeclared(21)  # what ord() gives
BYTE = UCHAR.undeclared(8, stands_in=True)  # an item of bytes
CHARACTER = UCS4.undeclared(21, stands_in=True)  # an item of a str that nobody declared
FLOAT = Float("float", 5)
DOUBLE = Float("double", 6)
LONG_DOUBLE = Float("long double", 7)
_NUMBERS = (CHAR, UCHAR, INT, LONG, ULONG, LONG_LONG, ULONG_LONG, FLOAT, DOUBLE, LONG_DOUBLE,
            Int("signed char", 0, 8, True), Int("short", 1, 16, True), Int("unsigned short", 1, 16, False),
            Int("unsigned int", 2, 32, False))
COMPLEX: dict[Number, Complex] = {part: Complex(part) for part in _NUMBERS}
SOFT_COMPLEX = COMPLEX[DOUBLE].renamed("soft double complex", None)
SOFT_COMPLEX.soft = True
VOID_POINTER = Pointer(VOID)
NULL_POINTER = Pointer(VOID)
OBJECT_ADDRESS = Pointer(Struct("PyObject", "PyObject"))  # holds no reference
CHARS = Pointer(CHAR)
CONST_CHARS = Pointer(CHAR.qualified(True))

OBJECT = Object("object")
PYTHON_TYPES = {name: Object(name, f"&Py{c_name}_Type", exact=True) for name, c_name in {
    "list": "List", "tuple": "Tuple", "dict": "Dict", "set": "Set", "frozenset": "FrozenSet", "str": "Unicode",
    "bytes": "Bytes", "bytearray": "ByteArray", "slice": "Slice", "bool": "Bool", "memoryview": "MemoryView",
    "int": "Long", "float": "Float", "complex": "Complex", "range": "Range"}.items()}
PYTHON_TYPES["type"] = Object("type", "&PyType_Type")
LIST, TUPLE, DICT, SET, STR, BYTES, BYTEARRAY, TYPE = (
    PYTHON_TYPES[name] for name in ("list", "tuple", "dict", "set", "str", "bytes", "bytearray", "type"))
PY_INT, PY_FLOAT, PY_BOOL = (PYTHON_TYPES[name] for name in ("int", "float", "bool"))
PYTHON_TYPES["frozendict"] = (
    Object("frozendict", "&PyFrozenDict_Type", exact=True) if hasattr(builtins, "frozendict") else DICT)
_EXCEPTIONS: dict[type, Object] = {}


def exception_type(name: str) -> Object | None:
    """The builtin exception of this name, if C has a name for it too."""
    found = getattr(builtins, name, None)
    if not (isinstance(found, type) and issubclass(found, BaseException)) or name[0] == "_" or name == "ExceptionGroup":
        return None
    if found not in _EXCEPTIONS:
        made = _EXCEPTIONS[found] = Object(found.__name__, f"(PyTypeObject *)PyExc_{found.__name__}")
        made.python_class = found
    return _EXCEPTIONS[found]


PYTHON_TYPES |= {name: kind for name in ("BaseException", "Exception") if (kind := exception_type(name))}

BUFFER = ExternalStruct("Py_buffer", "Py_buffer")
BUFFER.complete = True
BUFFER.fields = {name: Field(name, kind, name) for name, kind in {
    "buf": VOID_POINTER, "obj": OBJECT, "len": SSIZE, "itemsize": SSIZE, "readonly": BINT, "ndim": INT, "format": CHARS,
    "shape": Pointer(SSIZE), "strides": Pointer(SSIZE), "suboffsets": Pointer(SSIZE), "internal": VOID_POINTER}.items()}

NAMED_TYPES: dict[str, Type] = {**PYTHON_TYPES, **{kind.name: kind for kind in (
    VOID, BINT, SSIZE, SIZE, UCS4, UNICODE, HASH, OBJECT, BUFFER, *_NUMBERS, *COMPLEX.values(),
    Int("ssize_t", 3.5, _POINTER_BITS, True), Int("ptrdiff_t", 3.75, _POINTER_BITS, True))},
    "complex": COMPLEX[DOUBLE], "unicode": STR, "basestring": STR}


_BASE_STRUCTS = {"list": "PyListObject", "dict": "PyDictObject", "set": "PySetObject", "frozenset": "PySetObject",
                 "str": "PyUnicodeObject", "bytearray": "PyByteArrayObject", "float": "PyFloatObject",
                 "complex": "PyComplexObject", "type": "PyHeapTypeObject"}


def builtin_class(name: str) -> Object | None:
    """A builtin type, or a builtin exception whose instances have the plain layout."""
    if (kind := exception_type(name)) and kind.python_class:
        return kind if kind.python_class.__basicsize__ == BaseException.__basicsize__ else None
    return PYTHON_TYPES.get(name)


def base_struct(base: Object) -> str | None:
    """The C struct of a builtin type that extension types can extend."""
    return "PyBaseExceptionObject" if "PyExc_" in (base.type_object or "") else _BASE_STRUCTS.get(base.name)


def size_field(kind: Type) -> str:
    """Where {0}, an instance of a builtin container, keeps its length; empty for any other type."""
    if kind.origin in (LIST, TUPLE, STR, BYTES, BYTEARRAY):
        return "AC_SIZE({0})"
    if kind.origin is DICT:
        return "((PyDictObject *){0})->ma_used"
    return "((PySetObject *){0})->used" if kind.origin in (SET, PYTHON_TYPES["frozenset"]) else ""


def is_bool(kind: Type) -> bool:
    return kind.origin is BINT


def is_character(kind: Type) -> bool:
    return kind.origin is UCS4 or kind.origin is UNICODE


def is_chars(kind: Type) -> bool:
    """Whether this is a C string."""
    return isinstance(kind, Pointer | Array) and isinstance(kind.target, Int) and kind.target.rank == 0


def is_wide_chars(kind: Type) -> bool:
    return isinstance(kind, Pointer | Array) and kind.target.origin is UNICODE


def is_null(kind: Type) -> bool:
    return kind is NULL_POINTER or (kind.alias or "").endswith("nullptr_t")


def referent(kind: Type) -> Type:
    return kind.target if isinstance(kind, Reference) else kind


def unheld(kind: Type) -> Type:
    return kind.target if isinstance(kind, Held) else kind


def needs_construction(kind: Type) -> bool:
    """Whether it is or contains a C++ object, so that zeroed memory is not one."""
    if isinstance(kind, Struct):
        return any(needs_construction(field.type) for field in kind.origin.fields.values())
    return needs_construction(kind.target) if isinstance(kind, Array) else isinstance(kind, CppType)


def is_soft(kind: Type) -> bool:
    return isinstance(kind, Complex) and kind.soft


def declared(kind: Number) -> Number:
    """The plain C type."""
    return kind.origin if isinstance(kind, Int) and kind.span else kind


def decayed(kind: Type) -> Type:
    """The type of a value after C's conversions of arrays and functions, with no top-level const."""
    if isinstance(kind, Array):
        return Pointer(kind.target)
    return Pointer(kind) if isinstance(kind, Function) else kind.qualified(False)


def _unsigned_of(a: Number, b: Number) -> Int | None:
    """Of two integers that differ only in sign, the one that C converts to."""
    if isinstance(a, Int) and isinstance(b, Int) and a.bits == b.bits and a.signed != b.signed:
        return b if a.signed else a
    return None


def common(a: Number, b: Number) -> Number:
    """The type that C's usual conversions give two operands."""
    a, b = promoted(a), promoted(b)
    return _unsigned_of(a, b) or wider(a, b)


def wider(a: Number, b: Number) -> Number:
    """By the language's ranks. They put Py_ssize_t above unsigned long, which C does not."""
    if isinstance(a, Complex) or isinstance(b, Complex):
        parts = [kind.part if isinstance(kind, Complex) else kind for kind in (a, b)]
        if all(kind.soft for kind in (a, b) if isinstance(kind, Complex)):
            return SOFT_COMPLEX
        return COMPLEX.get(wider(*parts).origin, COMPLEX[LONG])
    if (unsigned := _unsigned_of(a, b)) and unsigned.name != unsigned.origin.name:
        return unsigned  # such as uint64_t, whose rank says nothing
    if a.rank != b.rank:
        return a if a.rank > b.rank else b
    if isinstance(a, Int) and isinstance(b, Int):
        if a.signed != b.signed:
            return b if a.signed else a
        if isinstance(a, Enum) or is_bool(a) or a.span:
            return b
    return b if a.name == a.origin.name and b.name != b.origin.name else a  # a typedef says more


def promoted(kind: Number) -> Number:
    """The type that C does arithmetic in."""
    if isinstance(kind, Int) and (kind.rank < 2 or is_bool(kind) or isinstance(kind, Enum)):
        return INT
    return LONG if is_character(kind) else kind.qualified(False)


def parameter_list(parameters: list[str], varargs: bool) -> str:
    """As C spells it."""
    return ", ".join(parameters + ["..."] * varargs) if parameters else "AC_ANY_ARGUMENTS" if varargs else "void"
