"""Calls of C++ functions, methods and constructors, and `new` and `del`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence

from autoc.compiler.ir import ops
from autoc.compiler.ir.values import Const, Place, Temp, Value, literal_of
from autoc.compiler.lower import c_calls, cpp, inexact, known, names, primitives
from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.coerce import coerce, function_of, spelled
from autoc.compiler.lower.cpp import conversions, overloads, values
from autoc.compiler.lower.cpp.overloads import Choice
from autoc.compiler.lower.typed import typed
from autoc.compiler.semantics import files, types
from autoc.compiler.semantics.constants import UNKNOWN, literal
from autoc.compiler.semantics.cpp_classes import (
    CONSTRUCTOR,
    Candidate,
    CppClass,
    Opaque,
    Placeholder,
    is_dependent,
    template_argument,
)
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.symbols import Overloads, Symbol, TypeSymbol
from autoc.compiler.semantics.types import CppType, Function, Object, Pointer, Reference, Type
from autoc.compiler.syntax import nodes

# Of a standard sequence of plain values: a loop that calls only these needs no poll on each trip.
_QUICK_METHODS = frozenset({"size", "empty", "at", "front", "back", "data", "push_back", "pop_back"})
# Of a standard class: these only say where something is, if they give a reference, a pointer or an iterator.
_LOCATES = re.compile(r"at|front|back|top|data|c_str|value|find|(lower|upper)_bound|c?r?(begin|end)|operator[-+]"
                      ).fullmatch


def class_of(kind: Type) -> CppClass | None:
    """The class whose members a value of this type has."""
    target = kind.target if isinstance(kind, Pointer) else kind
    return target if isinstance(target, CppClass) else None


def is_nested(value: Value) -> bool:
    """As an iterator is, whose class may be private."""
    return isinstance(value.type, CppClass) and value.type.declaration.outer is not None


def argument(b: Builder, candidates: Sequence[Candidate], index: int, node: ast.expr) -> Value:
    """It aims at the type that every overload has at its position, if they agree."""
    try:
        kinds = [types.referent(each.pattern.parameters[index].type) for each in candidates]
    except (IndexError, Problem):
        kinds = []
    agree = kinds and not is_dependent(kinds[0]) and all(map(kinds[0].same, kinds))
    return conversions.argument(b, node, kinds[0]) if agree and not isinstance(kinds[0], Opaque) else b.expression(node)


def _arguments(b: Builder, candidates: Sequence[Candidate], node: ast.Call) -> tuple[list[Value], list[str]]:
    if any(isinstance(each, ast.Starred) for each in node.args) or not all(key.arg for key in node.keywords):
        raise Problem(node, "a C++ function cannot be called with * or ** arguments")
    b.inference.expose(b.scope, node)
    fitting = [each for each in candidates if each.takes(len(node.args) + len(node.keywords))]
    given = [argument(b, fitting, *numbered) for numbered in enumerate(node.args)]
    given += [b.expression(keyword.value) for keyword in node.keywords]
    b.at(node)
    return given, [keyword.arg or "" for keyword in node.keywords]


def _choose(b: Builder, name: str, candidates: Sequence[Candidate], node: ast.Call, explicit: Sequence[Type] = (),
            const: bool = False) -> Choice:
    given, keywords = _arguments(b, candidates, node)
    return overloads.best(name, candidates, overloads.viable(candidates, given, keywords, explicit, const), given)


def forwarded(b: Builder, value: Value) -> Value:
    """An argument for '...', which may be that of a variadic template."""
    if isinstance(literal_of(value), str | bytes) or value.type is types.BYTES:
        return coerce(b, value, types.CONST_CHARS)
    if isinstance(literal_of(value), complex):
        return coerce(b, value, types.COMPLEX[types.DOUBLE])
    if value.is_object:
        raise Problem(None, "a Python object cannot be passed for '...'; cast it to a C type")
    return values.lvalue_of(value) or (values.given_up(value) if isinstance(value.type, CppType) else value)


def _is_sole(candidate: Candidate) -> bool:
    """Whether it is a user's only declaration of a method, so that no cast is needed to choose it."""
    owner = candidate.owner
    return owner is not None and not owner.declaration.is_shipped and not candidate.templates and (
        len(owner.methods(candidate.node.name)) == 1) and candidate.node.name != CONSTRUCTOR


def _is_users_plain(b: Builder, candidate: Candidate, written: Type) -> bool:
    """Whether a type is one in a header that we have not declared, and no template has a say in it."""
    return candidate.external and not is_dependent(written) and not files.is_ours(b.program, candidate.node) and not (
        candidate.owner and candidate.owner.arguments)


def passed(b: Builder, choice: Choice, may_move: bool = True, is_only: bool = False) -> list[Value]:
    """The arguments as the chosen function takes them. `is_only`: it is no method, and has no declared overloads."""
    candidate, kind = choice.candidate, choice.type
    if not kind.nogil:
        b.need_gil(f"calling {candidate}, which is not nogil,")
    takes_over = candidate.node.name in (CONSTRUCTOR, "operator=")  # declarations often write & for their &&
    arguments, written = [], candidate.pattern.parameters
    for index, value in enumerate(choice.values):
        wanted = kind.parameters[index].type if index < len(kind.parameters) else None
        if candidate.external and is_nested(value) and wanted and value.type.same(types.referent(wanted)):
            value = values.passed_on(value) if may_move else values.as_returned(value)
        value = value if may_move else values.kept(value)
        if wanted is None or (isinstance(types.referent(wanted), Opaque) and not isinstance(
                types.referent(wanted), Placeholder)):
            arguments.append(forwarded(b, value))
        elif isinstance(wanted, Reference):
            own_class = takes_over and isinstance(value.type, CppClass) and candidate.owner is not None and (
                value.type.declaration.c_name in (candidate.owner.declaration.c_name, "std::unique_ptr"))
            arguments.append(conversions.bound(b, values.given_up(value) if own_class else value, wanted,
                                               candidate.external))
        elif isinstance(wanted, CppClass) and isinstance(value.type, CppClass) and value.type.same(wanted) and (
                value.type.declaration is not wanted.declaration) and values.lvalue_of(value):
            arguments.append(values.moved(values.copied(b, value)))  # Cython casts it, which suits a real `T &&` too
        elif candidate.templates and wanted.same(types.VOID_POINTER) and (
                function_of(value.type) or (isinstance(value.type, Pointer) and not value.type.target.const)):
            arguments.append(value)  # the real template deduces its type
        elif candidate.external and isinstance(value, Temp) and value.may_be_cut and value.source and (
                value.type.same(wanted)):
            arguments.append(value.source)  # what is declared as an `int` may be of an enum, as `ios::binary` is
        elif candidate.external and (c_calls.only_gains_const(value.type, wanted) or (
                (_is_sole(candidate) or (is_only and _is_users_plain(b, candidate, written[index].type)))
                and inexact.needs_no_cast(b, value.type, wanted))):
            arguments.append(value)
        elif candidate.external and isinstance(wanted, Object) and (struct := c_calls.struct_of(
                written[index].type)) != "PyObject":
            arguments.append(Place(f"(({struct} *){{0}})", (coerce(b, value, wanted),), types.OBJECT_ADDRESS))
        elif _is_users_plain(b, candidate, written[index].type):
            arguments.append(inexact.as_either_complex(b, coerce(b, value, wanted)))
        else:
            arguments.append(coerce(b, value, wanted))
    for parameter in kind.parameters[len(arguments):] if not candidate.external else ():
        assert parameter.default
        if literal(parameter.default) is UNKNOWN and getattr(parameter.default, "id", "") != "NULL":
            raise Problem(parameter.default, "the default of a C++ method must be a literal")
        arguments.append(typed(b, parameter.default, parameter.type))
    return arguments


def listed(count: int, start: int = 0) -> str:
    return ", ".join(f"{{{index}}}" for index in range(start, start + count))


def _result_type(choice: Choice, receiver: Value | None) -> Type:
    """A const container gives const iterators, though few declarations say so."""
    returns = choice.type.returns
    owner = receiver and class_of(receiver.type)
    if owner and owner.const and isinstance(returns, CppClass) and not choice.candidate.written.const:
        twin = owner.nested(f"const_{returns.declaration.node.name}")
        return twin.type if isinstance(twin, TypeSymbol) else returns
    return returns


def _only_locates(candidate: Candidate, returns: Type) -> bool:
    name, owner = candidate.node.name, candidate.owner
    if not owner or not isinstance(returns, Reference | Pointer | CppClass):
        return False
    if name == "operator[]" or (name == "operator*" and not candidate.written.params):
        return isinstance(returns, Reference)
    if isinstance(returns, CppClass) and not returns.declaration.outer:
        return False  # a new object, and no iterator
    home = (owner.declaration.outer or owner).declaration.c_name
    return home.startswith("std::") and bool(_LOCATES(name) or (name == "get" and home.endswith("_ptr")))


def run(b: Builder, choice: Choice, code: str, operands: Sequence[Value], receiver: Value | None = None) -> Value:
    kind, candidate = choice.type, choice.candidate
    if isinstance(kind.returns, Object) and isinstance(types.referent(candidate.pattern.returns), Placeholder):
        code = f"Py_XNewRef({code})"  # a template knows nothing of references
    returns, statement = _result_type(choice, receiver), b.within[-1] if b.within else None
    is_droppable = isinstance(returns, CppType | Reference) or (
        candidate.external and not kind.raises and isinstance(returns, types.Number | Pointer))
    if is_droppable and isinstance(statement, ast.Expr) and (
            statement.value is b.site.node and isinstance(statement.value, ast.Call)):
        returns = types.VOID  # nobody wants it, and the header or an older standard may not have it
    if _is_users_plain(b, candidate, candidate.pattern.returns):
        code = inexact.from_either_complex(b, code, returns)
    return values.evaluate(b, code, operands, returns, kind.throws, c_calls.failure(b, kind), candidate.external,
                           candidate.external and _only_locates(candidate, returns))


def _name(candidate: Candidate, explicit: Sequence[Type]) -> str:
    arguments = f"<{', '.join(kind.declare() for kind in explicit)}>" if explicit else ""
    return primitives.escaped(candidate.c_name + arguments)


def call_function(b: Builder, symbol: Overloads, node: ast.Call) -> Value:
    first = symbol.candidates[0]
    if len(symbol.candidates) == 1 and first.external and len(first.templates) == len(symbol.arguments) > 0 and not (
            node.keywords or first.takes(len(node.args)) or files.is_ours(b.program, first.node)):
        # Cython does not count the arguments of `f[T]`, so one declaration may stand for several overloads.
        kind = first.signature(dict(zip(first.templates, symbol.arguments, strict=True)))
        choice = Choice(first, kind, _arguments(b, [], node)[0], 0)
    else:
        choice = _choose(b, symbol.name, symbol.candidates, node, symbol.arguments)
    candidate = choice.candidate
    if candidate.c_name == "std::move" and len(choice.values) == 1:
        return values.moved(values.lvalue_of(choice.values[0]) or choice.values[0])
    if candidate.owner and not candidate.static and not b.function.heading:
        raise Problem(node, f"the method '{symbol.name}' needs an object; a static one needs @staticmethod")
    arguments = passed(b, choice, is_only=len(symbol.candidates) == 1)
    code = f"{primitives.escaped(symbol.qualifier)}{_name(candidate, symbol.arguments)}({listed(len(arguments))})"
    return run(b, choice, code, arguments)


def function_value(b: Builder, symbol: Overloads, wanted: Type | None = None) -> Value:
    """A function that is not called. Of several, the one that a pointer of the wanted type can hold."""
    found = []
    for candidate in symbol.candidates:
        if len(candidate.templates) == len(symbol.arguments) and (candidate.static or not candidate.owner):
            kind = candidate.signature(dict(zip(candidate.templates, symbol.arguments, strict=True)))
            if wanted is None or kind.same(wanted):
                name = symbol.qualifier + _name(candidate, symbol.arguments)
                found.append(Const(f"(*({Pointer(kind).declare()}){name})", kind))
    if len(found) != 1:
        raise Problem(None, f"cannot tell which '{symbol.name}' is meant; assign it to a function pointer")
    return found[0]


def _is_vector_of_scalars(kind: CppClass) -> bool:
    return kind.declaration.c_name == "std::vector" and cpp.containers.is_contiguous(kind) and isinstance(
        kind.items[0], types.Number | Pointer)


def call_method(b: Builder, receiver: Value, name: str, node: ast.Call, explicit: Sequence[Type] = ()) -> Value | None:
    owner = class_of(receiver.type)
    if not owner or not (candidates := owner.methods(name)):
        return None
    receiver = values.passed_on(receiver)
    choice = _choose(b, f"{owner}.{name}", candidates, node, explicit, owner.const)
    arguments = passed(b, choice)
    access = "->" if isinstance(receiver.type, Pointer) else "."
    member = "template " * bool(explicit and is_dependent(owner)) + _name(choice.candidate, explicit)
    callee = "{0}" if name == "operator()" else f"{{0}}{access}{member}"
    block, start = b.block, len(b.block.ops)
    code = f"{callee}({listed(len(arguments), 1)})"
    if name == "push_back" and _is_vector_of_scalars(owner) and len(arguments) == 1:
        code = f"autoc::append({'*' * isinstance(receiver.type, Pointer)}{{0}}, {{1}})"
    result = run(b, choice, code, [receiver, *arguments], receiver)
    if name in _QUICK_METHODS and owner.python_form in ("list", "bytes") and not any(
            map(types.needs_construction, owner.items)):
        for op in block.ops[start:]:
            if isinstance(op, ops.Call):
                op.primitive = op.primitive._replace(pure=True)
    return result


def _call_method_template(b: Builder, node: ast.Call, method: ast.Attribute, written: ast.expr) -> Value | None:
    owner = None if names.symbol_of(b, method) else class_of(known.unevaluated(b, method.value).type)
    if not owner or not owner.methods(method.attr):
        return None
    explicit = [template_argument(b.resolver, each)
                for each in (written.elts if isinstance(written, ast.Tuple) else [written])]
    return call_method(b, b.expression(method.value), method.attr, node, explicit)


def _constructed(b: Builder, kind: Type, node: ast.Call, make: Callable[[str, list[Value], Function], Value]) -> Value:
    if isinstance(kind, CppType) and not kind.complete:
        raise Problem(node, f"the template '{kind}' needs its arguments")
    candidates = kind.methods(CONSTRUCTOR) if isinstance(kind, CppClass) else []
    given, keywords = _arguments(b, candidates, node)
    choices = overloads.viable(candidates, given, keywords)
    copies = len(given) == 1 and isinstance(given[0].type, CppType) and given[0].type.extends(kind)
    if (copies and not (choices and choices[0].cost < 1)) or not (given or candidates):
        return make(listed(len(given)), list(map(values.given_up, given)), Function(types.VOID, []))
    if not candidates:
        raise Problem(node, f"'{kind}' declares no constructor that takes arguments")
    choice = overloads.best(str(kind), candidates, choices, given)
    arguments = passed(b, choice)
    return make(listed(len(arguments)), arguments, choice.type)


def _new(b: Builder, kind: Type, node: ast.Call) -> Value:
    if not isinstance(kind, CppType | types.Struct):
        raise Problem(node, f"'new' takes a C++ class, not '{kind}'")
    return _constructed(b, kind, node, lambda text, arguments, function: values.evaluate(
        b, f"new {spelled(kind)}({text})", arguments, Pointer(kind), function.throws, c_calls.failure(b, function)))


def _typeid(b: Builder, operand: ast.expr) -> Value:
    module = b.program.pxds.get("libcpp.typeinfo")
    symbol = module and module.symbols.get("type_info")
    b.program.need_cpp(operand)
    if not isinstance(symbol, TypeSymbol):
        raise Problem(None, "typeid needs 'from libcpp.typeinfo cimport type_info'")
    from autoc.compiler.lower.casts import type_named  # which builds on this module

    result = Reference(symbol.type.qualified(True))
    if kind := type_named(b, operand):
        return values.evaluate(b, f"typeid({spelled(kind)})", [], result)
    return values.evaluate(b, "typeid({0})", [b.expression(operand)], result, values.TRANSLATED)


def call(b: Builder, node: ast.Call) -> Value | None:
    """The call, if what is called is known to be C++ before anything is evaluated."""
    function = node.func
    if isinstance(function, nodes.CNew):
        return _new(b, b.resolver.type(function.type), node)
    symbol = names.symbol_of(b, function)
    if isinstance(symbol, Overloads):
        return call_function(b, symbol, node)
    if isinstance(symbol, TypeSymbol) and isinstance(kind := symbol.type, CppType):
        return _constructed(b, kind, node, lambda text, arguments, chosen: values.construct(
            b, kind, text, arguments, chosen.throws, c_calls.failure(b, chosen)))
    if getattr(symbol, "path", "") == "operator.typeid" and len(node.args) == 1:
        return _typeid(b, node.args[0])
    if isinstance(function, ast.Subscript) and isinstance(function.value, ast.Attribute):
        return _call_method_template(b, node, function.value, function.slice)
    return None


def deleted(b: Builder, target: ast.expr) -> bool:
    """`del` of a pointer destroys what it points to."""
    if not isinstance(target, ast.Attribute | ast.Subscript) and not (
            isinstance(target, ast.Name) and (names.binding_of(b, target.id) or names.symbol_of(b, target))):
        return False
    kind = known.unevaluated(b, target).type
    if not isinstance(kind, Pointer) or not isinstance(kind.target, CppType | types.Struct):
        return False
    values.perform(b, "delete {0}", [b.expression(target)])
    return True


def with_arguments(resolver: Resolver, symbol: Symbol, node: ast.Subscript) -> Symbol | None:
    """`vector[int]` or `largest[int]` in an expression."""
    written = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if isinstance(symbol, Overloads):
        return Overloads(symbol.name, symbol.candidates, symbol.qualifier,
                         [template_argument(resolver, each) for each in written])
    kind = symbol.type.indexed(resolver, node, written) if isinstance(symbol, TypeSymbol) and isinstance(
        symbol.type, CppType) else None
    return TypeSymbol(kind) if kind else None
