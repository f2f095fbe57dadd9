"""What the Cython language adds to Python's `ast`.

The parser resolves C declarators, so a type reads from the outside in: `int *a[3]` declares `a` as
`CArray(CPointer(CTypeName("int")), 3)`. Every node has `ast`'s four position attributes, and takes all its fields,
by position or by name.
"""

from __future__ import annotations

import ast
from typing import Literal, TypeVar, dataclass_transform

_Node = TypeVar("_Node", bound=ast.AST)

# Unspecified, `noexcept`, `except V`, `except? V`, `except *`, `except +`.
ExceptionKind = Literal["", "noexcept", "value", "maybe", "star", "cpp"]


@dataclass_transform(eq_default=False)
def node(cls: type[_Node]) -> type[_Node]:
    """Make the annotated attributes the node's fields, which `ast.AST.__init__`, `ast.walk` and `match` go by."""
    fields = tuple(cls.__annotations__)
    for attribute in ("_fields", "__match_args__"):
        setattr(cls, attribute, fields)
    return cls


def docstring_length(body: list[ast.stmt]) -> int:
    """1 if the statements start with a docstring, and otherwise 0."""
    return int(bool(body) and isinstance(body[0], ast.Expr) and isinstance(body[0].value, ast.Constant))


def inner_blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """The lists of statements directly inside a statement."""
    if isinstance(statement, ast.If):
        return [statement.body, statement.orelse]
    if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
        return []
    parts = (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ()))
    return [block for part in parts for field in ("body", "orelse", "finalbody")
            if isinstance(block := getattr(part, field, None), list)]


# Types. Where pure Python mode names a type, an ordinary expression stands in the place of one.


class CType(ast.expr):
    """A type expression."""


@node
class CTypeName(CType):
    """Basic types have one spelling: "unsigned int", "long long", "signed char", "double complex". Else "mod.Name"."""

    name: str


@node
class CConst(CType):
    base: CType


@node
class CVolatile(CType):
    base: CType


@node
class CPointer(CType):
    base: CType


@node
class CReference(CType):
    base: CType


@node
class CRvalueReference(CType):
    base: CType


@node
class CArray(CType):
    base: CType
    size: ast.expr | None


@node
class CIndexed(CType):
    """A template instance, a buffer, a memoryview (the arguments are `ast.Slice`s) or an ambiguous `Name[N]`.

    An argument is a `CType` only when it cannot be an expression: `int` is an `ast.Name`, `vector[int]` an
    `ast.Subscript`, but `unsigned int` and `char*` are types. The same holds for the subscripts of expressions.
    """

    base: CType
    args: list[ast.expr]
    keywords: list[ast.keyword]


@node
class CMemberType(CType):
    """`vector[int].iterator`"""

    base: CType
    name: str


@node
class CTypeof(CType):
    """`typeof(x)` or `cython.typeof(x)` where a type is expected."""

    operand: ast.expr


@node
class CTupleType(CType):
    items: list[CType]


@node
class CParam(ast.expr):
    """A lone identifier is a `name` with no `type`, though it may name a type. `=*` and `=?` give the default `...`."""

    name: str | None
    type: ast.expr | None
    default: ast.expr | None
    not_none: bool
    or_none: bool
    annotation: ast.expr | None
    keyword_only: bool


@node
class CFunctionType(CType):
    """With "cpp", `exception_value` is the handler's name, or the constant "*" for `except +*`."""

    returns: ast.expr | None
    params: list[CParam]
    varargs: bool
    exception: ExceptionKind
    exception_value: ast.expr | None
    nogil: bool
    with_gil: bool
    const: bool  # a C++ const method
    templates: list[str]  # of `T largest[T](T a, T b)`


class CArg(ast.arg):
    """A parameter of a `def` that has a C type, `not None` or `or None`."""

    _fields = (*ast.arg._fields, "type", "not_none", "or_none")
    type: ast.expr | None
    not_none: bool
    or_none: bool

    @classmethod
    def of(cls, name: str, annotation: ast.expr | None, type: ast.expr | None, not_none: bool = False,
           or_none: bool = False) -> CArg:
        return cls(name, annotation, None, type, not_none, or_none)  # type: ignore[call-arg, arg-type]


# Statements. `modifiers` holds words such as public, readonly, api, extern, inline, cpdef and static, including
# those of an enclosing `cdef public:` block. An enclosing `cdef extern from` adds none.


@node
class CVariable(ast.stmt):
    """One declarator: a variable, a member, or (with a `CFunctionType`) a prototype.

    C++ operators are named "operator+", "operator[]", "operator bool". A constructor has its class's name.
    """

    name: str
    type: ast.expr | None
    value: ast.expr | None
    c_name: str | None
    modifiers: frozenset[str]
    decorators: list[ast.expr]


@node
class CFunctionDef(ast.stmt):
    name: str
    type: CFunctionType
    body: list[ast.stmt]
    decorator_list: list[ast.expr]
    modifiers: frozenset[str]
    c_name: str | None
    returns: ast.expr | None  # the `->` annotation
    convention = ""  # such as "__cdecl"


@node
class CStruct(ast.stmt):
    name: str
    kind: Literal["struct", "union"]
    members: list[CVariable] | None  # None in a forward declaration
    c_name: str | None
    packed: bool
    typedef: bool
    modifiers: frozenset[str]


@node
class CEnumItem(ast.stmt):
    name: str
    c_name: str | None
    value: ast.expr | None


@node
class CEnum(ast.stmt):
    name: str | None
    items: list[CEnumItem]
    c_name: str | None
    typedef: bool
    scoped: bool
    base_type: CType | None
    modifiers: frozenset[str]
    doc: str | None


@node
class CTypedef(ast.stmt):
    name: str
    type: ast.expr
    c_name: str | None
    modifiers: frozenset[str]


@node
class CFusedType(ast.stmt):
    name: str
    types: list[ast.expr]


@node
class CppClass(ast.stmt):
    name: str
    templates: list[str]
    required_templates: int  # the others were written `T=*`
    bases: list[CType]
    body: list[ast.stmt] | None  # None in a forward declaration
    c_name: str | None
    nogil: bool
    modifiers: frozenset[str]


@node
class CClassDef(ast.stmt):
    """`cdef class module.name as alias(bases) [object object_name, type type_name, check_size check_size]`"""

    name: str
    bases: list[ast.expr]
    body: list[ast.stmt] | None  # None in a forward declaration
    decorator_list: list[ast.expr]
    module: str | None
    object_name: str | None
    type_name: str | None
    check_size: str | None
    modifiers: frozenset[str]
    alias: str | None
    typedef: bool


@node
class CProperty(ast.stmt):
    name: str
    body: list[ast.stmt]


@node
class CExtern(ast.stmt):
    header: str | None  # None for `from *`
    namespace: str | None
    nogil: bool
    verbatim: str | None
    body: list[ast.stmt]


@node
class CImport(ast.stmt):
    """A C header, as in `cimport "zlib.h" as z`, keeps double quotes around its name."""

    names: list[ast.alias]


@node
class CImportFrom(ast.stmt):
    """A C header, as in `from "zlib.h" cimport crc32`, keeps double quotes around its name."""

    module: str | None
    names: list[ast.alias]
    level: int


@node
class CInclude(ast.stmt):
    path: str


@node
class CDef(ast.stmt):
    """`DEF name = value`"""

    name: str
    value: ast.expr


@node
class CIf(ast.stmt):
    """`IF`; an `ELIF` is a nested one."""

    test: ast.expr
    body: list[ast.stmt]
    orelse: list[ast.stmt]


@node
class CForFrom(ast.stmt):
    """`for target from start <= target < stop by step`; the operators are "<", "<=", ">" or ">="."""

    target: ast.expr
    start: ast.expr
    start_op: str
    stop_op: str
    stop: ast.expr
    step: ast.expr | None
    body: list[ast.stmt]
    orelse: list[ast.stmt]


@node
class Print(ast.stmt):
    dest: ast.expr | None
    values: list[ast.expr]
    newline: bool


@node
class Exec(ast.stmt):
    body: ast.expr
    globals: ast.expr | None
    locals: ast.expr | None


# Expressions


@node
class CCast(ast.expr):
    type: CType
    operand: ast.expr
    checked: bool


@node
class CAddress(ast.expr):
    operand: ast.expr


@node
class CSizeof(ast.expr):
    operand: ast.expr  # a `CType` only when it cannot be an expression


@node
class CNew(ast.expr):
    """`new T(a)` is `ast.Call(CNew(T), [a])`."""

    type: CType


@node
class CLiteral(ast.expr):
    value: int
    kind: str  # "char" for c'x', else the suffix: "U", "L", "UL", "LL" or "ULL"
