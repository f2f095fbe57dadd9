"""C++ objects as values, and the one way to run C++ code that may make one, give a reference or throw.

An object never moves into an IR temporary. It is a `Place`: in a variable, behind a pointer, or in a `Held` of its own.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import TRUE, Primitive
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value, plain
from autoc.compiler.lower import inexact, primitives
from autoc.compiler.lower.builder import Builder, number
from autoc.compiler.lower.coerce import spelled
from autoc.compiler.lower.cpp import CPP_CALLEE
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.cpp_classes import CppClass, Opaque
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import CFunction, CGlobal, TypeSymbol
from autoc.compiler.semantics.types import CppType, Held, Object, Pointer, Reference, Throws, Type

_SPARE = Opaque("spare", "autoc::Spare")
TRANSLATED = Throws(None, None)


class Temporary(Place):
    """An object that nothing else refers to, and that ends with its statement."""

    maker: ops.Call
    call: str | None = None  # the code that gives it, if that is an external call which cannot raise


class Moved(Place):
    """An object that whoever gets it may take apart."""


class Updated(Place):
    """The result of an operator such as `+=`, which has changed its operand already."""


def lvalue_of(value: Value) -> Value | None:
    """The variable or memory that a value was read from."""
    value = plain(value)
    if isinstance(value, Temp) and not isinstance(value.type, CppType | types.Struct):
        return None if value.is_object else value.source
    return None if isinstance(value, Temporary | Moved | Const) else value


def moved(value: Value) -> Value:
    if isinstance(plain(value), Moved | Const):
        return value
    return Moved("autoc::move({0})", (value,), value.type)


def given_up(value: Value) -> Value:
    """The value as C++ should see it where it is used for the last time."""
    return moved(value) if isinstance(plain(value), Temporary) else value


def kept(value: Value) -> Value:
    """A value that can be used more than once."""
    return Place("{0}", (value,), value.type) if isinstance(plain(value), Temporary) else value


def target_of(pointer: Value) -> Place:
    assert isinstance(pointer.type, Pointer)
    return Place("(*{0})", (pointer,), pointer.type.target)


def _objects_in(operands: Sequence[Value]) -> tuple[Temp, ...]:
    """A result may point into any of these."""
    return tuple({temp: None for operand in operands for temp in operand.temps() if temp.is_object})


def _handler(b: Builder, throws: Throws) -> str:
    if throws.handler is None or throws.namespace is None:
        return "autoc::translate()"
    symbol = throws.namespace.lookup(throws.handler)
    name = throws.handler.id if isinstance(throws.handler, ast.Name) else ""
    if isinstance(symbol, CFunction) and not symbol.type.parameters:
        b.module.required.add(symbol)
        call = f"Py_XDECREF({symbol.c_name}())" if isinstance(symbol.type.returns, Object) else f"{symbol.c_name}()"
        return f"autoc::translate_with([] {{ {call}; }})"
    if isinstance(symbol, CGlobal) and isinstance(symbol.type, Object):
        return f"autoc::translate((PyObject *){symbol.c_name})"
    if not symbol and name in b.module.scopes.module.bindings:
        return f"autoc::translate(_M.globals, {c_string(name)})"
    kind = symbol.type if isinstance(symbol, TypeSymbol) else None if symbol else types.exception_type(name)
    if not isinstance(kind, Object) or not kind.type_object:
        raise Problem(throws.handler, "'except +' takes an exception class, or a C function without parameters")
    return f"autoc::translate((PyObject *){kind.type_object})"


def perform(b: Builder, statement: str, operands: Sequence[Value], throws: Throws | None = None,
            failure: str | None = None, results: Sequence[Temp] = ()) -> ops.Call:
    """Run a C++ expression for its effect. It sets `results` as {r0}..., and `failure` is then a C condition."""
    b.program.need_cpp(b.site.node)
    code, fails = f"(void)({statement})", failure and f"({{r}}, {failure})"
    if throws:
        code = (f"({{{{ bool _threw = false; try {{{{ {code}; }}}} catch (...) {{{{ "
                f"{primitives.escaped(_handler(b, throws))}; _threw = true; }}}} _threw; }}}})")
        fails = f"{{r}} || ({failure})" if failure else TRUE
    op = b.perform(Primitive("call C", code, None, fails, gil=False), *operands, results=results)
    op.callee = CPP_CALLEE
    return op


def filling(holder: str, initialiser: str) -> str:
    return f"::new ({holder}.room()) {initialiser}, {holder}.full = true"


def _returned(kind: str, code: str) -> str:
    return f"autoc::Returned<{kind}>{{{{{code}}}}}"


def construct(b: Builder, kind: Type, arguments: str, operands: Sequence[Value], throws: Throws | None = None,
              failure: str | None = None, implicit: bool = False) -> Temporary:
    """A new object. `arguments` is the text between the constructor's parentheses, or what converts to it."""
    kind = kind.qualified(False)
    holder = b.local("temporary", Held(kind))
    initialiser = _returned(spelled(kind), arguments) if implicit else f"{spelled(kind)}({arguments})"
    op = perform(b, filling(f"{{{len(operands)}}}", initialiser), [*operands, holder], throws, failure)
    made = Temporary("{0}.value", (holder, *_objects_in(operands)), kind)
    made.maker, op.makes = op, holder
    return made


def copied(b: Builder, value: Value) -> Temporary:
    return construct(b, value.type, "{0}", [given_up(value)], TRANSLATED if b.function.raises else None)


def settled(b: Builder, value: Value) -> Value:
    """A value that later assignments leave alone."""
    return value if isinstance(plain(value), Temporary) else copied(b, value)


def referred_to(b: Builder, kind: Type, code: str, operands: Sequence[Value], throws: Throws | None = None,
                failure: str | None = None) -> tuple[Place, ops.Call]:
    """What an expression of reference type names."""
    pointer = b.temp(Pointer(kind))
    pointer.keeps = _objects_in(operands)
    spare = b.local("spare", kind.qualified(False) if isinstance(kind, types.Number | Pointer) else _SPARE)
    statement = f"{{r0}} = autoc::address<{spelled(kind)}>({code}, {{{len(operands)}}})"
    return target_of(pointer), perform(b, statement, [*operands, spare], throws, failure, [pointer])


def _points(kind: Type) -> bool:
    """Whether it is a pointer, an iterator or a view."""
    return isinstance(kind, Pointer) or (isinstance(kind, CppClass) and (
        kind.declaration.outer is not None or kind.declaration.c_name in ("std::string_view", "std::span")))


def _spare_temporaries(b: Builder, returns: Type) -> None:
    """As in `p = make().c_str()`: what is stored may point into them, so they last until the function ends."""
    statement = b.within[-1] if b.within else None
    stored = getattr(statement, "value", None) if not isinstance(statement, ast.Expr | ast.Return) else None
    if _points(returns) and b.site.node in (stored, getattr(stored, "operand", None)):
        for op in b.block.ops:
            if isinstance(op, ops.Call) and op.statements == b.within:
                op.makes = None


def evaluate(b: Builder, code: str, operands: Sequence[Value], returns: Type, throws: Throws | None = None,
             failure: str | None = None, external: bool = True, locates: bool = False) -> Value:
    """The value of a C++ expression. In `failure`, {r} is that value."""
    result: Value
    _spare_temporaries(b, returns)
    refers = _points(returns) or (isinstance(returns, Reference) and not returns.rvalue)
    if isinstance(returns, Reference) and not returns.rvalue:
        place, op = referred_to(b, returns.target, code, operands, throws, failure)
        result = b.read(place)
    elif isinstance(returns := types.referent(returns), CppType):
        if external and not returns.complete:
            returns = returns.renamed(returns.name, f"autoc::Bare<{_type_of(code, operands)}>")
        may_differ = external and not returns.c_name.startswith("std::")  # from the class that C++ gives
        result = construct(b, returns, code, operands, throws, failure, may_differ)
        op = result.maker
        if may_differ and not op.handler:
            result.call = code
    elif isinstance(returns, types.Void):
        op, result = perform(b, code, operands, throws, failure and failure.replace("{r}", "0")), number(0, returns)
    else:
        if isinstance(returns, Object):
            b.need_gil("using a Python object")
        if external and isinstance(returns, types.Enum) and not (returns.home or returns.scoped or throws):
            # Cython does not spell it here, so declarations get away with a wrong name.
            returns = returns.renamed(returns.name, f"autoc::Bare<{_type_of(code, operands)}>")
        if external and not failure:
            returns = inexact.holder(b, returns, code, operands)
        result = b.temp(returns)
        if isinstance(returns, Pointer):
            result.keeps = _objects_in(operands)
        cast = f"({spelled(returns)})" * (not isinstance(returns, types.Struct))
        failure = failure and failure.replace("{r}", "{r0}")
        op = perform(b, f"{{r0}} = {cast}{code}", operands, throws, failure, [result])
    if not external:
        op.callee = None
    if locates:
        op.locates = op.makes or op.results[0]
    elif refers and not op.handler:
        op.refers = op.makes or op.results[0]
    return inexact.as_declared(result)


def held_value(b: Builder, holder: Value) -> Place:
    kind = holder.type
    assert isinstance(kind, Held)
    if kind.unbound and b.directives["initializedcheck"]:
        exception, message = kind.unbound
        error = f"ac_error_set(PyExc_{exception}, {primitives.escaped(c_string(message))})"
        b.perform(Primitive("check", "!{0}.full", None, TRUE, pure=True, gil=False, error=error), holder)
    return Place("{0}.value", (holder,), kind.target)


def made_in_place(b: Builder, holder: Value, value: Value) -> bool:
    """Have a temporary that was just made be made in an empty variable instead, so that it need not be movable."""
    value = plain(value)
    if not (isinstance(holder, Local) and isinstance(value, Temporary) and b.block.ops[-1:] == [value.maker]
            and value.type.declare() == types.unheld(holder.type).qualified(False).declare()):
        return False
    value.maker.arguments, value.maker.makes = (*value.maker.arguments[:-1], holder), None
    value.operands = (holder,)
    return True


def _type_of(code: str, operands: Sequence[Value]) -> str:
    return f"decltype({inexact.unevaluated(code, operands)})"


def as_returned(value: Value) -> Value:
    """The result of an external call as C++ gives it, with no copy into the declared class.

    Cython does not spell that class, so declarations get away with leaving out an `&`, or with one that C++ lacks.
    """
    if not isinstance(value, Temporary) or value.call is None:
        return value
    maker, holder = value.maker, value.operands[0]
    actual = _type_of(value.call, maker.arguments[:-1])
    holder.type = Held(Opaque(str(value.type), f"autoc::Returned<{actual}>"))
    code = filling(f"{{{len(maker.arguments) - 1}}}", _returned(primitives.escaped(actual), value.call))
    maker.primitive = maker.primitive._replace(code=f"(void)({code})")
    maker.refers = None if maker.locates else holder
    value.template, value.call = "{0}.value.value", None
    return value


def passed_on(value: Value) -> Value:
    """The same as a further call's receiver or argument: an rvalue, unless it is really a reference."""
    if not isinstance(value, Temporary) or value.call is None:
        return value
    return Moved("static_cast<decltype({0}.value.value) &&>({1})", (value.operands[0], as_returned(value)), value.type)


def joined(b: Builder, arms: list[tuple[ops.Block, Value]], kind: Type) -> Value:
    """The value of whichever arm ran: the very object, if each is an lvalue of this class."""
    from autoc.compiler.lower.conditions import Join  # these build on this module
    from autoc.compiler.lower.cpp.conversions import converted

    if all(lvalue_of(value) and value.type.same(kind) for _, value in arms):
        join, pointer = Join(b), Pointer(kind.qualified(any(value.type.const for _, value in arms)))
        for b.block, value in arms:
            join.arrive(b.compute("__builtin_addressof({0})", pointer, value))
        return target_of(join.finish(pointer))
    done, holder = b.new_block(), b.local("either", Held(kind.qualified(False)))
    for b.block, value in arms:
        op = perform(b, filling("{1}", f"{spelled(kind)}({{0}})"), [converted(b, value, kind), holder])
        op.makes = holder
        b.goto(done)
    b.block = done
    result = Temporary("{0}.value", (holder,), kind.qualified(False))
    result.maker = op
    return result
