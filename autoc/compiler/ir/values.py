"""What ops read and write."""

from __future__ import annotations

from autoc.compiler.semantics.types import Object, Type

NOT_LITERAL = object()


class Value:
    type: Type
    never_none = False

    def temps(self) -> tuple[Temp, ...]:
        """The temporaries that must be alive for this value to be used."""
        return ()

    @property
    def is_object(self) -> bool:
        return isinstance(self.type, Object)


class Temp(Value):
    """A C local that holds an intermediate result. An object is owned until its last use, unless `borrowed`."""

    is_object = False  # stored, since passes ask all the time
    borrowed = False
    nullable = False
    solid = False  # it is checked at once to be no scalar
    harmless = False  # its death runs no code and frees nothing else
    guess = ""  # what speculation should expect of an object: "int", "float", "bool" or ""
    declared: Type | None = None  # of a parameter that arrives as a plain object, and is then checked
    source: Value | None = None  # the lvalue that it was read from, for a C++ reference to refer to
    may_be_cut = False  # an external integer, whose header may give it more bits than its declaration
    keeps: tuple[Temp, ...] = ()  # the objects that this one points into

    def __init__(self, type: Type, number: int) -> None:
        self.type = type
        self.number = number
        self.is_object = isinstance(type, Object)

    def temps(self) -> tuple[Temp, ...]:
        return (self, *self.keeps) if self.keeps else (self,)

    @property
    def owned(self) -> bool:
        return self.is_object and not self.borrowed


class Const(Value):
    """C text whose value never changes. An object is borrowed from the module."""

    def __init__(self, code: str, type: Type, literal: object = NOT_LITERAL) -> None:
        self.code = code
        self.type = type
        self.literal = literal  # its Python value, if the source spells one out
        self.never_none = literal is not None and literal is not NOT_LITERAL


class Place(Value):
    """A C lvalue: `template` with the operands filled in. It is read when an op that has it as an operand runs."""

    def __init__(self, template: str, operands: tuple[Value, ...], type: Type, external: bool = False) -> None:
        self.external = external  # only a header knows its true type, and declarations often leave out a `const`
        self.template = template
        self.operands = tuple(map(plain, operands))
        self.type = type

    def temps(self) -> tuple[Temp, ...]:
        return tuple(temp for operand in self.operands for temp in operand.temps())


class Local(Value):
    """A named C variable of the function; also an lvalue."""

    def __init__(self, name: str, type: Type, number: int) -> None:
        self.name = name
        self.type = type
        self.number = number


class View(Value):
    """An object under another static type. Only lowering sees views: ops hold what is under them."""

    def __init__(self, value: Value, type: Type, never_none: bool = False) -> None:
        self.value = plain(value)
        self.type = type
        self.never_none = never_none or value.never_none

    def temps(self) -> tuple[Temp, ...]:
        return self.value.temps()


def plain(value: Value) -> Value:
    return value.value if isinstance(value, View) else value


def literal_of(value: Value) -> object:
    value = plain(value)
    return value.literal if isinstance(value, Const) else NOT_LITERAL


class Variable:
    """A named object variable. Its slot owns a reference until rebinding, `del` or the end of the call."""

    guess = ""

    def __init__(self, name: str, slot: int, name_constant: Const) -> None:
        self.name = name
        self.slot = slot
        self.name_constant = name_constant  # for the error of reading it unbound
