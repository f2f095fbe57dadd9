"""Expressions to steps. Whatever has no case here is a refusal."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Sequence

from autoc.compiler.semantics.scopes import Binding
from autoc.compiler.tasks.kernels import containers, numbers
from autoc.compiler.tasks.kernels.builder import NONE, KernelBuilder, literal
from autoc.compiler.tasks.kernels.steps import (
    Assumption,
    Break,
    Call,
    Fork,
    Operand,
    Refusal,
    Sync,
    Unknown,
    is_number,
    noun,
)

_THINGS: dict[type, str] = {
    **dict.fromkeys((ast.List, ast.ListComp), "a list"), **dict.fromkeys((ast.Dict, ast.DictComp), "a dict"),
    **dict.fromkeys((ast.Set, ast.SetComp), "a set"), ast.Tuple: "a tuple", ast.JoinedStr: "a str",
    ast.Lambda: "a function", ast.GeneratorExp: "a generator"}
_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)


def brief(node: ast.AST) -> str:
    is_dotted = all(isinstance(part, ast.Name | ast.Attribute | ast.expr_context) for part in ast.walk(node))
    return ast.unparse(node) if is_dotted else f"...{'.' + node.attr if isinstance(node, ast.Attribute) else ''}"


def binding_of(k: KernelBuilder, node: ast.AST) -> Binding | None:
    return k.scope.lookup(k.scope.mangle(node.id)) if isinstance(node, ast.Name) else None


def expression(k: KernelBuilder, node: ast.expr) -> Operand:
    match node:
        case ast.Constant(value):
            return literal(node, value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value) | float(value))) if not isinstance(value, bool):
            return literal(node, -value)
        case ast.Name() if binding := binding_of(k, node):
            return k.variable(binding)
        case ast.Name() | ast.Attribute():
            return _global_number(k, node)
        case ast.BinOp(left, operator, right):
            return numbers.binary(k, node, operator, expression(k, left), expression(k, right))
        case ast.UnaryOp(ast.Not(), operand):
            return numbers.truth(k, node, condition(k, operand), negated=True)
        case ast.UnaryOp(operator, operand):
            (name, symbol), number = numbers.UNARY[type(operator)], expression(k, operand)
            return numbers.arithmetic(k, node, name, symbol, f"{symbol}{number.python}", number)
        case ast.Compare(left):
            return _comparison(k, node, expression(k, left), 0)
        case ast.BoolOp():
            return _short_circuit(k, node, node, 0, expression)
        case ast.IfExp(test, then, otherwise):
            step = k.branch(node, condition(k, test))
            for arm, block in zip((then, otherwise), step.blocks()):
                with k.inside(arm, block):
                    k.assign(arm, node, expression(k, arm))
            return k.variable(node)
        case ast.Subscript(ast.Attribute(owner, "shape"), ast.Constant(int(axis))):
            return containers.extent(k, node, expression(k, owner), axis)
        case ast.Subscript(owner, ast.Slice() as bounds):
            return containers.view(k, node, expression(k, owner), slice_bounds(k, bounds))
        case ast.Subscript(owner, index):
            return containers.load(k, node, expression(k, owner), indexes(k, index))
        case ast.Call():
            return _call(k, node)
    raise Refusal(node, f"makes {_THINGS[type(node)]}" if type(node) in _THINGS else
                  f"has an expression ({type(node).__name__}) that needs Python objects")


def condition(k: KernelBuilder, node: ast.expr) -> Operand:
    if isinstance(node, ast.BoolOp):
        return _short_circuit(k, node, (node, "truth"), 0, condition)
    return numbers.truth(k, node, expression(k, node))


def indexes(k: KernelBuilder, node: ast.expr) -> list[Operand]:
    return [expression(k, index) for index in (node.elts if isinstance(node, ast.Tuple) else [node])]


def slice_bounds(k: KernelBuilder, node: ast.Slice) -> containers.Bounds:
    if node.step:
        raise Refusal(node.step, "has a slice with a step")
    low, high = (expression(k, bound) if bound else None for bound in (node.lower, node.upper))
    return low, high


def _global_number(k: KernelBuilder, node: ast.Name | ast.Attribute) -> Operand:
    assumed = k.prover.global_number(node, k.scope)
    if assumed is None:
        raise Refusal(node, f"uses the {'global' if isinstance(node, ast.Name) else 'attribute'} '{brief(node)}', "
                            "which is not known to be a number")
    k.kernel.assumptions[assumed] = None
    word = f"ac_global(_worker, {k.prover.place_of(assumed)})"
    return k.compute(node, assumed.kind, ast.unparse(node), [], f"ac_real({word})" if assumed.kind == "d" else word)


def _short_circuit(k: KernelBuilder, node: ast.BoolOp, key: object, at: int,
                   evaluate: Callable[[KernelBuilder, ast.expr], Operand]) -> Operand:
    result = k.assign(node, key, evaluate(k, node.values[at]))
    if at + 1 < len(node.values):
        step = k.branch(node, numbers.truth(k, node, result))
        with k.inside(node, step.then if isinstance(node.op, ast.And) else step.otherwise):
            _short_circuit(k, node, key, at + 1, evaluate)
    return k.variable(key)


def _comparison(k: KernelBuilder, node: ast.Compare, left: Operand, at: int) -> Operand:
    right = expression(k, node.comparators[at])
    result = numbers.compare(k, node, node.ops[at], left, right)
    if len(node.ops) == 1:
        return result
    k.assign(node, node, result)
    if at + 1 < len(node.ops):
        with k.inside(node, k.branch(node, numbers.truth(k, node, result)).then):
            _comparison(k, node, right, at + 1)
    return k.variable(node)


# Iteration


def leave_unless(k: KernelBuilder, node: ast.AST, goes_on: Operand, finish: Callable[[], object] | None) -> None:
    with k.inside(node, k.branch(node, goes_on).otherwise):
        if finish:
            finish()
        k.block.append(Break(node))


def _counter(k: KernelBuilder, node: ast.expr) -> Operand:
    value = numbers.index(node, expression(k, node))
    return k.compute(node, "i", f"__help__.index({value.python})", [value], value.c)


def for_each(k: KernelBuilder, node: ast.expr, body: Callable[[Operand], object],
             finish: Callable[[], object] | None = None) -> None:
    """Go through a range, a buffer or a list. `finish` comes when it has run out."""
    one, items = literal(node, 1), None
    if isinstance(node, ast.Call) and known_name(k, node) == "range" and 1 <= len(node.args) <= 3:
        given = [_counter(k, argument) for argument in node.args]
        start, stop, step = [*[literal(node, 0)] * (len(given) == 1), *given, one][:3]
        if step is not one:
            k.do(node, f"range(0, 0, {step.python})", [step], guards=[f"{step.c} != 0"])
    else:
        items, start, step = expression(k, node), literal(node, 0), one
        items = items if items.kind[0] == "l" else k.move(node, k.temp(items.kind), items)
    counter = k.move(node, k.temp("i"), start)
    with k.looping(node):
        stop = containers.length(k, node, items) if items else stop
        python = f"{counter.python} < {stop.python} if {step.python} > 0 else {counter.python} > {stop.python}"
        leave_unless(k, node, k.compute(node, "b", python, [counter, stop, step],
                                        f"ac_is_in_range({counter.c}, {stop.c}, {step.c})"), finish)
        item = containers.load(k, node, items, [counter]) if items else k.move(node, k.temp("i"), counter)
        k.move(node, counter, numbers.binary(k, node, ast.Add(), counter, step))
        body(item)


def comprehend(k: KernelBuilder, node: ast.ListComp | ast.GeneratorExp, produce: Callable[[Operand], object],
               at: int = 0) -> None:
    clause = node.generators[at]

    def body(item: Operand) -> None:
        k.scope = k.prover.module.scopes.of[node]
        if not (binding := binding_of(k, clause.target)) or clause.is_async:
            raise Refusal(node, "unpacks an item")
        k.assign(node, binding, item)
        for test in clause.ifs:
            k.block = k.branch(test, condition(k, test)).then
        if at + 1 < len(node.generators):
            comprehend(k, node, produce, at + 1)
        else:
            produce(expression(k, node.elt))

    for_each(k, clause.iter, body)


def _each_item(k: KernelBuilder, node: ast.expr, body: Callable[[Operand], object]) -> None:
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        comprehend(k, node, body)
    else:
        for_each(k, node, body)


def _sum(k: KernelBuilder, node: ast.Call) -> Operand:
    k.assign(node, node, literal(node, 0))
    is_compensated = _SUM_IS_COMPENSATED and k.variable(node).is_real
    lost = k.move(node, k.temp("d"), literal(node, 0.0))

    def add(item: Operand) -> None:
        total = k.variable(node)
        if is_compensated and item.is_real:
            k.do(node, f"{lost.python} + __help__.rounding_error({total.python}, {item.python})", [lost, total, item],
                 lost, [], [f"{lost.c} += {total.tag} | {item.tag} ? 0 : ac_rounding_error({total.c}, {item.c})"])
        k.assign(node, node, numbers.binary(k, node, ast.Add(), total, item))

    _each_item(k, node.args[0], add)
    if is_compensated:
        counts = k.compute(node, "b", f"{lost.python} and {lost.python} - {lost.python} == 0", [lost],
                           f"{lost.c} != 0 && __builtin_isfinite({lost.c})")
        with k.inside(node, k.branch(node, counts).then):
            k.assign(node, node, numbers.binary(k, node, ast.Add(), k.variable(node), lost))
    return k.variable(node)


def _extreme(k: KernelBuilder, node: ast.Call, name: str) -> Operand:
    def consider(item: Operand) -> None:
        better = numbers.compare(k, node, ast.Lt() if name == "min" else ast.Gt(), item, k.variable(node))
        with k.inside(node, k.branch(node, numbers.truth(k, node, better)).then):
            k.assign(node, node, item)

    if len(node.args) > 1:
        first, *rest = (expression(k, argument) for argument in node.args)
        k.assign(node, node, first)
        for item in rest:
            consider(item)
        return k.variable(node)

    def take(item: Operand) -> None:
        step = k.branch(node, has_any)
        with k.inside(node, step.otherwise):
            k.assign(node, node, k.number(node, item))
            k.move(node, has_any, literal(node, True))
        with k.inside(node, step.then):
            consider(item)

    has_any = k.move(node, k.temp("b"), literal(node, False))
    if node in k.kernel.kinds:  # it is never read before the first item, but that is hard to see
        k.do(node, "None", [], k.variable(node))
    _each_item(k, node.args[0], take)
    k.do(node, f"{has_any.python} or {name}(())", [has_any], guards=[has_any.c])
    return k.variable(node)


# Calls


def known_name(k: KernelBuilder, node: ast.Call) -> str | None:
    """Such as "len" or "math.sqrt", for a call by position. The kernel then assumes that meaning."""
    assumed = k.prover.known_function(node.func, k.scope)
    if assumed is None or node.keywords:
        return None
    k.kernel.assumptions[assumed] = None
    return f"{'math.' * (assumed.kind == 'm')}{assumed.meaning}"


def _known_call(k: KernelBuilder, node: ast.Call, name: str) -> Operand | None:
    if name in ("min", "max") and node.args:
        return _extreme(k, node, name)
    if len(node.args) != 1:
        return None
    if name == "sum":
        return _sum(k, node)
    if name == "bool":
        return condition(k, node.args[0])
    if name not in ("len", "abs", "int", "float", "round") and "." not in name:
        return None
    value = expression(k, node.args[0])
    python = f"{ast.unparse(node.func)}({value.python})"
    if name == "len":
        return containers.length(k, node, value)
    if name == "abs":
        return numbers.arithmetic(k, node, "abs()", "abs", python, value)
    return numbers.converted(k, node, name if "." in name else f"{name}()", python, value)


def _method_call(k: KernelBuilder, node: ast.Call, owner: ast.expr, name: str) -> Operand | None:
    receiver, binding = expression(k, owner), binding_of(k, owner)
    python = f"{receiver.python}.{name}()"
    if receiver.kind[0] == "l" and binding and name == "append" and len(node.args) == 1:
        containers.append(k, node, binding, expression(k, node.args[0]))
        return NONE
    if receiver.kind[0] == "h" and name == "get" and not node.args:
        result = k.temp(receiver.kind[1:])
        fetch = f"(_got = ac_task_value(_worker, {receiver.c}, {receiver.tag})).tag >= 0"
        k.do(node, python, [receiver], result, [fetch], result.set_from("_got"))
        return result
    if receiver.kind in ("i", "I") and name in numbers.INT_METHODS and not node.args:
        return k.compute(node, "i", python, [receiver], numbers.INT_METHODS[name].format("_at[0]"),
                         [f"!{receiver.tag}", f"ac_int_abs({receiver.c}, &_at[0])"])
    return None


def _call(k: KernelBuilder, node: ast.Call) -> Operand:
    plan, function = k.prover.plan, node.func
    if node in plan.forks:
        return _fork(k, node, plan.forks[node].thunk)
    if node in plan.syncs:
        k.block.append(Sync(node, "__scope__.sync()"))
        return NONE
    if any(future.call is node for future in plan.futures):
        raise Refusal(node, "starts a future")
    if definition := k.prover.definition(function, k.scope):
        return _own_call(k, node, definition)
    result = None
    if name := known_name(k, node):
        result = _known_call(k, node, name)
    elif isinstance(function, ast.Attribute) and not node.keywords and (
            binding_of(k, function.value) or not isinstance(function.value, ast.Name | ast.Attribute)):
        result = _method_call(k, node, function.value, function.attr)
    if result is None:
        raise Refusal(node, f"calls {brief(function)}, {k.prover.why_not_callable(function, k.scope)}")
    return result


def _invoke(k: KernelBuilder, step: Call, definition: ast.FunctionDef | ast.Lambda, values: Sequence[Operand],
            prefix: str = "") -> Operand:
    for value in values:
        if not is_number(value.kind) and value.kind[0] not in "vf":
            raise Refusal(step.node, f"passes {noun(value.kind)} on")
    step.kernel = k.prover.kernel_of(definition, tuple(value.kind for value in values))
    step.uses = step.passed = values
    if step.kernel.refusal:
        raise step.kernel.refusal
    if not step.kernel.returns:
        raise Unknown
    k.poll(step.node)
    step.target = k.temp(prefix + step.kernel.returns)
    k.block.append(step)
    return step.target


def _own_call(k: KernelBuilder, node: ast.Call, definition: ast.FunctionDef) -> Operand:
    arguments = definition.args
    positional = [parameter.arg for parameter in (*arguments.posonlyargs, *arguments.args)]
    given = [*positional[:len(node.args)], *(keyword.arg for keyword in node.keywords)]
    names = [*positional, *(parameter.arg for parameter in arguments.kwonlyargs)]
    if len(node.args) < len(arguments.posonlyargs) or len(node.args) > len(positional) or (
            sorted(map(str, given)) != sorted(names)):
        raise Refusal(node, f"does not give {definition.name} each of its arguments")
    values = dict(zip(given, [expression(k, each) for each in (*node.args, *(key.value for key in node.keywords))]))
    texts = [f"{f'{name}=' * (at >= len(node.args))}{values[name].python}" for at, name in enumerate(given)]
    step = Call(node, f"{definition.name}({', '.join(texts)})")
    passed = [*(values[name] for name in names), *map(k.variable, k.prover.captured_by(definition))]
    result = _invoke(k, step, definition, passed)
    if binding := binding_of(k, node.func):
        step.uses = [*passed, k.variable(binding)]
    else:
        k.kernel.assumptions[Assumption("f", definition.name)] = None
    return result


def _fork(k: KernelBuilder, node: ast.Call, thunk: ast.Lambda | None) -> Operand:
    if thunk is None:
        raise Refusal(node, "forks something other than a lambda")
    bindings = k.prover.inputs_of(thunk)
    captured = k.prover.captured_by(thunk)
    if len(thunk.args.defaults) + len(captured) != len(bindings):
        raise Refusal(node, "forks a lambda that takes arguments")
    values = [*(expression(k, default) for default in thunk.args.defaults), *map(k.variable, captured)]
    if k.loops:
        k.block.append(room := Sync(node, "pass"))
        room.only_if_crowded = True
    k.forks = True
    parameters = ", ".join(f"{binding.name}={value.python}" for binding, value in zip(bindings, values)
                           if not captured.get(binding))
    step = Fork(node)
    task = _invoke(k, step, thunk, values, "h")
    step.python = f"__scope__.fork(lambda {parameters}: {ast.unparse(thunk.body)})"  # now known to be plain Python
    return task
