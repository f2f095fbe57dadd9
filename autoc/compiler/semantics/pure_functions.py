"""The functions of pure Python mode: decorators, and a prototype in the .pxd, make a `def` a typed or a C function."""

from __future__ import annotations

import ast
import copy

from autoc.compiler.semantics.directives import special_path
from autoc.compiler.semantics.fused_types import name_for
from autoc.compiler.semantics.program import Problem, Program
from autoc.compiler.semantics.resolve import Resolver, type_of_symbol
from autoc.compiler.semantics.symbols import Namespace
from autoc.compiler.semantics.types import Extension, Type
from autoc.compiler.syntax import nodes

Definition = ast.FunctionDef | ast.AsyncFunctionDef | nodes.CFunctionDef
_SWITCHES = ("cfunc", "ccall", "inline", "nogil", "with_gil")


class _Decorators:
    """What the decorators from the `cython` module say, and the others."""

    def __init__(self, decorators: list[ast.expr], namespace: Namespace) -> None:
        self.switches: dict[str, ast.expr] = {}
        self.locals: dict[str, ast.expr] = {}
        self.returns: ast.expr | None = None
        self.failure: tuple[nodes.ExceptionKind, ast.expr | None] | None = None
        self.others: list[ast.expr] = []
        for node in decorators:
            match special_path(node, namespace), node:
                case str(name), _ if name in _SWITCHES:
                    if _is_on(name, node):
                        self.switches[name] = node
                case "locals", ast.Call(args=[]) as call:
                    self.locals |= keywords_of(call)
                case "returns", ast.Call(args=[kind], keywords=[]):
                    self.returns = kind
                case "exceptval", ast.Call() as call:
                    self.failure = _failure(call)
                case "locals" | "returns" | "exceptval" as name, _:
                    takes = {"locals": "name=type pairs", "returns": "one type", "exceptval": "a value or check="}
                    raise Problem(node, f"cython.{name} takes {takes[name]}")
                case "compile", _:
                    pass
                case _:
                    self.others.append(node)


def keywords_of(call: ast.Call) -> dict[str, ast.expr]:
    if any(keyword.arg is None for keyword in call.keywords):
        raise Problem(call, "'**' cannot be used here; write each name=type")
    return {keyword.arg or "": keyword.value for keyword in call.keywords}


def _is_on(name: str, node: ast.expr) -> bool:
    match node:
        case ast.Call(_, [ast.Constant(bool(value))], []):
            return value
        case ast.Call(_, arguments, keywords) if arguments or keywords:
            raise Problem(node, f"cython.{name} takes only True or False")
    return True


def _failure(call: ast.Call) -> tuple[nodes.ExceptionKind, ast.expr | None]:
    match call.args, call.keywords:
        case [] | [_], []:
            check = not call.args
        case [] | [_], [ast.keyword("check", ast.Constant(bool(check)))]:
            pass
        case _:
            raise Problem(call, "cython.exceptval takes one value, and check=True or check=False")
    if not call.args or (isinstance(call.args[0], ast.Constant) and call.args[0].value is None):
        return "star" if check else "noexcept", None
    return "maybe" if check else "value", call.args[0]


def type_prototype(kind: nodes.CFunctionType, decorators: list[ast.expr], namespace: Namespace) -> None:
    """The `@cython.locals` of a prototype may give the types of its parameters."""
    declared = _Decorators(decorators, namespace).locals
    for parameter in kind.params:
        parameter.type = parameter.type or declared.get(parameter.name or "")


def inherited_prototype(node: ast.FunctionDef, owner: Extension, namespace: Namespace) -> nodes.CVariable | None:
    """A `def` of a class with a .pxd overrides the C method of a base, though the .pxd does not repeat that."""
    inherited, arguments = owner.method(node.name), node.args
    if not inherited or not isinstance(inherited.node, nodes.CVariable) or arguments.vararg or arguments.kwarg or (
            len(arguments.posonlyargs + arguments.args + arguments.kwonlyargs) != len(inherited.type.parameters)):
        return None

    def written(kind: Type) -> nodes.CType:
        """The base's module may know types that this one has not cimported."""
        return ast.copy_location(nodes.CTypeName(name_for(namespace, "inherited", kind)), node)

    prototype = copy.deepcopy(inherited.node)
    prototype.decorators = []  # they describe the base's body
    assert isinstance(prototype.type, nodes.CFunctionType)
    prototype.type.returns = written(inherited.type.returns)
    for parameter, known in zip(prototype.type.params, inherited.type.parameters, strict=True):
        parameter.type, parameter.annotation = written(known.type), None
    return prototype


def rewrite(node: Definition, prototype: nodes.CVariable | None, program: Program, namespace: Namespace) -> Definition:
    said, resolver = _Decorators(node.decorator_list, namespace), Resolver(program, namespace)
    if prototype:
        said.locals = _Decorators(prototype.decorators, namespace).locals | said.locals
    node.decorator_list = said.others
    if "cfunc" in said.switches and "ccall" in said.switches:
        raise Problem(said.switches["ccall"], "a function cannot be both cfunc and ccall")
    if isinstance(node, nodes.CFunctionDef):
        said.switches.pop("nogil", None)  # Cython does not heed it here, so such a function may well use objects
    if not isinstance(node, nodes.CFunctionDef) and (prototype or said.switches.keys() & {"cfunc", "ccall"}):
        node = _as_c_function(node, "ccall" in said.switches)
        if "cfunc" in said.switches:
            _take_class_from_instance(node)
        if prototype:
            _follow(node, prototype, resolver)
    if isinstance(node, nodes.CFunctionDef):
        _type_c_function(node, said, resolver)
    else:
        _type_def(node, said, resolver)
    start = nodes.docstring_length(node.body)
    node.body[start:start] = [ast.copy_location(nodes.CVariable(name, kind, None, None, frozenset(), []), kind)
                              for name, kind in said.locals.items()]
    return node


def _check_agreement(parameter: ast.AST, written: ast.expr | None, declared: ast.expr, resolver: Resolver) -> None:
    """Only the types that are known this early are compared."""
    first, second = (resolver.named(kind.name) if isinstance(kind, nodes.CTypeName) else
                     type_of_symbol(resolver.namespace.lookup(kind) if kind else None) for kind in (written, declared))
    if first and second and not first.same(second):
        raise Problem(parameter, f"this parameter is declared both as '{first}' and as '{second}'")


def _type_def(node: ast.FunctionDef | ast.AsyncFunctionDef, said: _Decorators, resolver: Resolver) -> None:
    """Takes the parameters out of `said.locals`."""
    for name in said.switches.keys() & {"nogil", "with_gil", "inline"}:
        raise Problem(said.switches[name], f"cython.{name} applies only to a cfunc or ccall function")
    arguments = node.args
    for group in (arguments.posonlyargs, arguments.args, arguments.kwonlyargs):
        for index, parameter in enumerate(group):
            if kind := said.locals.pop(parameter.arg, None):
                _check_agreement(parameter, getattr(parameter, "type", None), kind, resolver)
                typed = nodes.CArg.of(parameter.arg, parameter.annotation, kind, getattr(parameter, "not_none", False))
                group[index] = ast.copy_location(typed, parameter)
    for star in (arguments.vararg, arguments.kwarg):
        if star:
            said.locals.pop(star.arg, None)


def _type_c_function(node: nodes.CFunctionDef, said: _Decorators, resolver: Resolver) -> None:
    """Takes the parameters out of `said.locals`."""
    kind = node.type
    for parameter in kind.params:
        declared = said.locals.pop(parameter.name or "", None)
        if declared:
            _check_agreement(parameter, parameter.type, declared, resolver)
        parameter.type = parameter.type or declared
    kind.returns = kind.returns or said.returns
    kind.nogil |= "nogil" in said.switches
    kind.with_gil |= "with_gil" in said.switches
    if said.failure:
        kind.exception, kind.exception_value = said.failure
    node.modifiers = node.modifiers.union(said.switches.keys() & {"inline"})


def _as_c_function(node: ast.FunctionDef | ast.AsyncFunctionDef, overridable: bool) -> nodes.CFunctionDef:
    arguments = node.args
    if isinstance(node, ast.AsyncFunctionDef):
        raise Problem(node, "a C function cannot be async")
    if star := arguments.vararg or arguments.kwarg:
        raise Problem(star, "a C function cannot have a '*' or '**' parameter")
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    parameters = [
        ast.copy_location(nodes.CParam(parameter.arg, getattr(parameter, "type", None), default, False, False,
                                       parameter.annotation, False), parameter)
        for parameter, default in zip([*positional, *arguments.kwonlyargs], defaults, strict=True)]
    kind = ast.copy_location(nodes.CFunctionType(None, parameters, False, "", None, False, False, False, []), node)
    is_property = any(isinstance(item, ast.Name) and item.id == "property" for item in node.decorator_list)
    modifiers = frozenset({"cpdef"} if overridable else {"inline"} if is_property else ())
    return ast.copy_location(
        nodes.CFunctionDef(node.name, kind, node.body, node.decorator_list, modifiers, None, node.returns), node)


def _take_class_from_instance(node: nodes.CFunctionDef) -> None:
    """A C method is called on an instance, so: @classmethod def f(cls): ...  ->  def f(.self): cls = .self.__class__"""
    others = [item for item in node.decorator_list if not (isinstance(item, ast.Name) and item.id == "classmethod")]
    if others == node.decorator_list or not node.type.params:
        return
    first = node.type.params[0]
    binding = ast.Assign([ast.Name(first.name or "", ast.Store())],
                         ast.Attribute(ast.Name(".self", ast.Load()), "__class__", ast.Load()), None)
    start = nodes.docstring_length(node.body)
    beside = node.body[min(start, len(node.body) - 1)]  # so that tracers are told of no further line
    node.body.insert(start, ast.fix_missing_locations(ast.copy_location(binding, beside)))
    node.decorator_list, first.name, first.annotation = others, ".self", None


def _follow(node: nodes.CFunctionDef, prototype: nodes.CVariable, resolver: Resolver) -> None:
    """Give the definition the types of its prototype, which win over annotations."""
    kind, declared = node.type, prototype.type
    assert isinstance(declared, nodes.CFunctionType)
    if len(kind.params) != len(declared.params):
        raise Problem(node, f"'{node.name}' has {len(declared.params)} parameters in the .pxd, not {len(kind.params)}")
    for parameter, model in zip(kind.params, declared.params, strict=True):
        parameter.type, parameter.annotation = model.type, model.annotation
        if not model.type and model.name and resolver.named(model.name):
            parameter.type = ast.copy_location(nodes.CTypeName(model.name), model)
    kind.returns, kind.exception, kind.exception_value = declared.returns, declared.exception, declared.exception_value
    kind.nogil, kind.with_gil = declared.nogil, declared.with_gil
    node.modifiers, node.returns = prototype.modifiers, None
