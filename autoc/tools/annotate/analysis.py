"""Reading a module's finished IR line by line. Only the likely path counts: cold blocks are for errors and misses."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from autoc.compiler import driver
from autoc.compiler.emit.source_lines import placed_lines
from autoc.compiler.emit.symbols import source_name
from autoc.compiler.ir.ops import Call, Function, Op
from autoc.compiler.lower.module import Module
from autoc.compiler.semantics import types
from autoc.compiler.semantics.guesses.observed import key_of_name
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.scopes import Binding, Scope
from autoc.compiler.syntax.source import decode
from autoc.job import Job
from autoc.tools.annotate.advice import Adviser, cost_of
from autoc.tools.annotate.model import Annotation, Line, Variable
from autoc.tools.inline import current_options
from autoc.tools.sources import compiling


def analyse(job: Job, title: str) -> Annotation:
    """With the types that earlier runs have observed, if any."""
    if build := current_options().stored_build(job):
        manifest = build.manifest
        job.revision = {"profile": manifest["wanted"][1]} if "wanted" in manifest else manifest
    with compiling(job) as request:
        module, reasons = driver.build_ir(request._replace(probes=False))
        texts = decode(request.source).removesuffix("\n").split("\n")
        lines = {number: Line(number, text) for number, text in enumerate(texts, 1)}
        variables = _note_scopes(module, reasons, lines)
        for function in sorted(module.functions, key=lambda function: not function.is_twin):
            _note_c(function, lines)
            if not function.quick:  # its twin runs in its place
                _note_costs(module, function, lines, variables)
    return Annotation(title, job.cython, list(lines.values()))


def _note_c(function: Function, lines: dict[int, Line]) -> None:
    title = source_name(function) + " (frameless)" * function.is_twin
    previous = None
    for number, text in placed_lines(function):
        if number in lines:
            listed = lines[number].c.setdefault(title, [])
            listed += ["..."] * (bool(listed) and number != previous) + [text]
        previous = number


def _note_costs(module: Module, function: Function, lines: dict[int, Line],
                variables: dict[int, dict[str, Variable]]) -> None:
    by_line: dict[int, dict[int, list[Op]]] = defaultdict(lambda: defaultdict(list))
    for block in function.blocks:
        for op in () if block.cold else block.ops:
            if op.site.line in lines and isinstance(op, Call):
                by_line[op.site.line][block.depth].append(op)
    for number, by_depth in by_line.items():
        line, depth = lines[number], max(by_depth)  # what a loop's head does only once is not its cost
        score = sum(map(cost_of, by_depth[depth]))
        if function.run_once and not depth:  # it costs once, at the import
            line.score = max(line.score, min(score, 1))
        elif score and score >= line.score:
            line.score, line.in_loop = score, depth > 0
            line.advice = Adviser(module, variables.get(number, {}), depth > 0).explain(by_depth[depth])


def _span(node: ast.AST) -> range:
    first = getattr(node, "lineno", 0)
    return range(first, (getattr(node, "end_lineno", None) or first) + 1)


def _note_scopes(module: Module, reasons: dict[str, str], lines: dict[int, Line]) -> dict[int, dict[str, Variable]]:
    """Notes the variables, and what stays bytecode. Returns the variables that each line can see."""
    compiled = {function.scope for function in module.functions}
    unboxed = _unboxed(module)
    own: dict[Scope, dict[str, Variable]] = defaultdict(dict)
    for scope in module.scopes.of.values():
        for binding in scope.bindings.values() if scope.kind in ("function", "comprehension") else ():
            if binding.name.isidentifier():
                is_unboxed = (scope.frame.qualified_name, binding.name) in unboxed
                own[scope.frame].setdefault(binding.name, _variable(module, binding, is_unboxed))
    visible: dict[int, dict[str, Variable]] = {}
    for line in lines.values():
        line.bytecode = not module.cython
    for node, scope in module.scopes.of.items():  # outer ones first
        span = _span(node)
        if scope.kind != "function" or span.start not in lines:
            continue
        head, is_bytecode = lines[span.start], not module.cython and scope not in compiled
        seen = visible.get(span.start, {}) | own[scope]
        if isinstance(node, ast.stmt):
            head.locals = [] if is_bytecode else _merged(head.locals, list(own[scope].values()))
            for number in filter(lines.__contains__, span):
                lines[number].bytecode = is_bytecode
        if is_bytecode:
            head.reason = reasons.get(scope.qualified_name, head.reason)
        visible |= dict.fromkeys(span, seen)
    for number, name in _names(module):
        if number in visible and (variable := visible[number].get(name)) and not lines[number].bytecode:
            lines[number].variables += [variable] * (variable not in lines[number].variables)
    return visible


def _merged(known: list[Variable], more: list[Variable]) -> list[Variable]:
    """The copies of a fused function share their lines."""
    choices = {variable.name: variable.type.split(" | ") for variable in known}
    return [variable._replace(type=" | ".join(dict.fromkeys([*choices.get(variable.name, ()), variable.type])))
            for variable in more]


def _names(module: Module) -> Iterator[tuple[int, str]]:
    for node, scope in module.scopes.of.items():
        if scope.kind == "function" and scope.parent and scope.parent.frame.kind != "function":
            found = [part for part in ast.walk(node) if isinstance(part, ast.Name) and hasattr(part, "lineno")]
            for part in sorted(found, key=lambda part: part.col_offset):
                yield part.lineno, scope.mangle(part.id)


def _unboxed(module: Module) -> set[tuple[str, str]]:
    """The variables with a guessed number that the likely path never reads as objects."""
    found = set()
    for function in module.functions:
        if not function.quick:
            boxed = {getattr(op, "variable", None) for block in function.blocks if not block.cold and block.depth
                     for op in block.ops if op.results}
            found |= {(source_name(function), variable.name) for variable in function.variables
                      if variable.guess and variable not in boxed}
    return found


def _variable(module: Module, binding: Binding, is_unboxed: bool) -> Variable:
    kind = module.storage[binding].type if binding in module.storage else types.OBJECT
    if kind is not types.OBJECT:
        origin = "declared" if binding.declaration or binding.parameter else "inferred"
        is_object = isinstance(kind, types.Object) and not isinstance(kind, MemoryView)
        like_c = is_object and kind.name in ("int", "float", "bool", "complex")
        return Variable(binding.name, "Python " * like_c + str(kind), origin, is_object)
    guess = (module.guesses.number(binding) or module.guesses.class_name(binding)).replace("word", "int")
    if seen := module.program.request.observed.get(key_of_name(binding.name, binding.scope)):
        return Variable(binding.name, "int" if seen == "word" else seen, "observed", not is_unboxed)
    return Variable(binding.name, guess or "object", "guessed" * bool(guess), not is_unboxed)
