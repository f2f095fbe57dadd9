"""Finds the objects that need never reach the heap: small records of numbers, and tuples of numbers that are returned.

A record's constructor only stores its arguments. An *elided* one is a C struct (runtime/elided.h), and so is a twin's
variable whose record is only read, or passed to others that only read it. A temporary gets its object at its last use.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.call_graph import CallGraph
from autoc.compiler.ir.ops import Function, Op
from autoc.compiler.ir.values import Temp, Value, Variable, literal_of
from autoc.compiler.lower.module import Module
from autoc.compiler.passes.speculation import rules
from autoc.compiler.passes.speculation.arguments import bind, parameters_of
from autoc.compiler.passes.speculation.survey import Survey, callee_of, include, operation
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.guesses import Guesses
from autoc.compiler.semantics.guesses.annotations import last_name
from autoc.compiler.semantics.scopes import Scope

if TYPE_CHECKING:
    from autoc.compiler.passes.speculation.twins import Twins

_MOST_FIELDS = 6


class Record(NamedTuple):
    kind: str
    names: tuple[str, ...]  # none for a plain tuple
    kinds: str
    is_tuple: bool


def _fields_of(node: ast.AST) -> list[tuple[str, str]]:
    """For a class that looks like a record, each parameter of its constructor and the field that it goes to."""
    if not isinstance(node, ast.ClassDef) or node.keywords:
        return []
    methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
    form = [*map(last_name, node.bases), *map(last_name, node.decorator_list)]
    if methods.keys() & {"__new__", "__post_init__", "__del__", "__setattr__", "__getattr__", "__getattribute__"}:
        return []
    if form in (["NamedTuple"], ["dataclass"]) and "__init__" not in methods:
        declared = [each for each in node.body if isinstance(each, ast.AnnAssign)]
        names = [each.target.id for each in declared if isinstance(each.target, ast.Name)
                 and not isinstance(each.value, ast.Call) and not isinstance(each.annotation, ast.Subscript)]
        return list(zip(names, names)) if len(names) == len(declared) else []
    if form or "__init__" not in methods or methods["__init__"].decorator_list:
        return []
    own, *parameters = [each.arg for each in methods["__init__"].args.args] or [""]
    stored = {}
    for statement in methods["__init__"].body:
        match statement:
            case (ast.Assign([ast.Attribute(ast.Name(owner), name)], ast.Name(source))
                  | ast.AnnAssign(ast.Attribute(ast.Name(owner), name), _, ast.Name(source))
                  ) if owner == own and source not in stored and not name.startswith("__"):
                stored[source] = name
            case ast.Expr(ast.Constant()):
                pass
            case _:
                return []
    return list(stored.items()) if list(stored) == parameters else []


def creation(guesses: Guesses, op: Op) -> tuple[Scope, dict[str, Value]] | None:
    """The record class that an op calls, and the value of each field."""
    node = op.site.node
    if operation(op) != "call" or not isinstance(node, ast.Call) or not guesses.is_class(node.func):
        return None
    lineages, values = guesses.lineages(node), op.arguments[2:]
    fields = _fields_of(lineages[0][0].node) if len(lineages) == 1 else []
    keywords = literal_of(op.arguments[1]) if op.arguments[1].is_object else ()
    if not isinstance(keywords, tuple) or not 0 < len(fields) == len(values) <= _MOST_FIELDS:
        return None
    given = dict(zip([*(parameter for parameter, _ in fields[:len(values) - len(keywords)]), *keywords], values))
    if len(given) != len(fields) or any(parameter not in given for parameter, _ in fields):
        return None
    return lineages[0][0], {name: given[parameter] for parameter, name in fields}


def _kind(value: Value) -> str:
    return rules.KINDS.get(value.guess, "o") if isinstance(value, Temp) else rules.kind_of_literal(literal_of(value))


def _joined(rows: list[list[Value]]) -> str:
    """The kind that fits each column of values; "" unless all are numbers."""
    columns = [set(map(_kind, column)) for column in zip(*rows)]
    kinds = [column.pop() if len(column) == 1 else "m" if column <= set("idm") else "o" for column in columns]
    return "".join(kinds) if set(kinds) <= set("idbm") and len(set(map(len, rows))) == 1 else ""


class Records:
    def __init__(self, module: Module, twins: Twins) -> None:
        self.module, self.twins = module, twins
        self.of_kind: dict[str, Record] = {}
        self.made: dict[Op, tuple[Record, list[Value]]] = {}
        self.variables: dict[Variable, Record] = {}
        self.results: dict[Function, Record] = {}
        classes = self._find_classes()
        self._find_tuples()
        if self.made:
            self._settle(classes)

    def _add(self, names: tuple[str, ...], rows: dict[Op, list[Value]], is_tuple: bool) -> Record | None:
        kinds = _joined(list(rows.values()))
        record = next((known for known in self.of_kind.values() if not names and known[1:3] == ((), kinds)), None)
        if not kinds or (not record and len(self.of_kind) == len(rules.RECORDS)):
            return None
        record = record or Record(rules.RECORDS[len(self.of_kind)], names, kinds, is_tuple)
        self.of_kind[record.kind] = record
        self.made |= {op: (record, values) for op, values in rows.items()}
        return record

    def _find_classes(self) -> dict[Scope, Record]:
        """Those with an instance that is not simply put somewhere."""
        sites: dict[Scope, dict[Op, dict[str, Value]]] = {}
        fleeting: dict[Scope, None] = {}
        for function, survey in self.twins.surveys.items():
            for op in function.ops():
                if found := creation(self.module.guesses, op):
                    sites.setdefault(found[0], {})[op] = found[1]
                    if any(isinstance(user, ops.Return | ops.Store) or operation(user) in ("attribute", "special")
                           or self.twins.targets(user) for user in survey.users.get(op.results[0], ())):
                        fleeting[found[0]] = None
        made = {scope: self._add(tuple(next(iter(sites[scope].values()))),
                                 {op: list(fields.values()) for op, fields in sites[scope].items()},
                                 bool(getattr(scope.node, "bases", ()))) for scope in fleeting}
        return {scope: record for scope, record in made.items() if record}

    def _find_tuples(self) -> None:
        unpacked = {target for survey in self.twins.surveys.values() for op in survey.function.ops()
                    if operation(op) == "unpack" and (call := survey.made_by.get(op.arguments[0]))
                    for target in self.twins.targets(call)}
        for function in filter(unpacked.__contains__, self.twins.surveys):
            sources = [self.twins.surveys[function].made_by.get(value) for value in self._returned(function)]
            if all(op and operation(op) == "tuple" and len(op.arguments) <= _MOST_FIELDS for op in sources):
                self._add((), {op: list(op.arguments) for op in sources if op}, True)

    def _returned(self, function: Function) -> list[Value]:
        return [op.arguments[0] for op in self.twins.work[function] if isinstance(op, ops.Return)]

    def _settle(self, classes: dict[Scope, Record]) -> None:
        """Start from all that might be elided, and strike out what cannot."""
        twins, guesses = self.twins, self.module.guesses
        chosen = [function for function in twins.surveys if function in twins.chosen]
        sources: dict[Function, dict[Value, Op]] = {
            each: {result: op for op in twins.work[each] for result in op.results} for each in chosen}
        changing = self._changing(classes.values())
        for function in chosen:
            assert function.scope
            for variable in parameters_of(function):
                binding = function.scope.bindings.get(variable.name)
                lineages = guesses.lineages(binding) if binding else []
                if len(lineages) == 1 and (record := classes.get(lineages[0][0])) and function not in changing[record]:
                    self.variables[variable] = record
        size = -1
        while size != len(self.variables) + len(self.results):
            size = len(self.variables) + len(self.results)
            for function in chosen:
                for holder, value in self._flows(function):
                    if record := self._fresh(function, sources[function].get(value), holder is function):
                        if isinstance(holder, Variable):
                            self.variables.setdefault(holder, record)
                        else:
                            self.results.setdefault(holder, record)
        while sum(self._strike_out(function, sources[function]) for function in chosen):
            pass
        for survey in twins.surveys.values():
            self._limit_temporaries(survey)
        for variable, record in self.variables.items():
            variable.guess = f"record {record.kind}"
        if any("m" in each.kinds for each in self.of_kind.values()):
            include(self.module, "flavour.h")
        include(self.module, "elided.h")
        self.module.program.preamble += map(_definitions, self.of_kind.values())

    def _flows(self, function: Function) -> list[tuple[Variable | Function, Value]]:
        stores = [(op.variable, op.arguments[0]) for op in self.twins.likely[function].ops()
                  if isinstance(op, ops.Store) and op.arguments]
        return [*stores, *((function, value) for value in self._returned(function))]

    def _changing(self, records: Iterable[Record]) -> dict[Record, set[Function]]:
        """For each, the twins during which the fields of an instance that came from outside may change."""
        twins = self.twins
        graph = CallGraph({function: {target for op in work for target in twins.targets(op)
                                      if not (twins.creates(op) and creation(twins.guesses, op))}
                           for function, work in twins.work.items()})
        stores = [(function, literal_of(op.arguments[1])) for function, work in twins.work.items() for op in work
                  if operation(op) == "set attribute"]
        return {record: graph.reaching(function for function, name in stores if name in record.names)
                for record in records}

    def _fresh(self, function: Function, source: Op | None, is_returned: bool = False) -> Record | None:
        """The record that an op gives, if nothing else has that instance."""
        if source in self.made:
            return self.made[source][0]
        if isinstance(source, ops.Load):
            is_own = is_returned and source.variable not in function.bound_on_entry
            return self.variables.get(source.variable) if is_own else None
        found = {self.results.get(target) for target in self.twins.targets(source)} if source else set()
        return found.pop() if len(found) == 1 and source and not self.twins.creates(source) else None

    def _strike_out(self, function: Function, sources: dict[Value, Op]) -> bool:
        survey, size = self.twins.surveys[function], len(self.variables) + len(self.results)
        definitions, work = self.twins.likely[function].definitions, set(self.twins.work[function])
        for holder, value in self._flows(function):
            record = self._fresh(function, sources.get(value), holder is function) if (
                isinstance(value, Temp) and definitions[value] == 1) else None
            if record and len([user for user in survey.users[value] if user in work
                               and not self._only_reads(survey, user, value, record)]) > 1:
                record = None
            if isinstance(holder, Function):
                if self.results.get(holder) != record:
                    self.results.pop(holder, None)
            elif self.variables.get(holder) != record or holder in function.bound_on_entry:
                self.variables.pop(holder, None)
        for variable in function.variables:
            if (record := self.variables.get(variable)) and not all(
                    user not in work or self._only_reads(survey, user, temp, record) or (
                        isinstance(user, ops.Return) and variable not in function.bound_on_entry)
                    for temp, user in survey.uses_of(variable)):
                del self.variables[variable]
        return size != len(self.variables) + len(self.results)

    def _only_reads(self, survey: Survey, op: Op, value: Value, record: Record) -> bool:
        name = operation(op)
        if name == "attribute":
            return literal_of(op.arguments[1]) in record.names
        if name == "unpack":
            return record.is_tuple and len(op.results) == len(record.kinds)
        if name == "method":
            return literal_of(op.arguments[1]) not in record.names and bool(
                self.twins.targets(survey.users[op.results[0]][0]))
        if not callee_of(op) or callee_of(op) is value or op in self.made:
            return name in ("special", "is peer", "is answer", "declined")
        creates, targets = self.twins.creates(op), self.twins.targets(op)
        return bool(targets) and all(
            self.variables.get(parameter) == record for target in targets
            for given, parameter in zip(bind(op, target, creates) or (), parameters_of(target)[creates:])
            if given is value)

    def _limit_temporaries(self, survey: Survey) -> None:
        """One that needs its object before its last use gets it at once; one that is only put away is made as ever."""
        for op in survey.function.ops():
            if record := self._fresh(survey.function, op):
                result = op.results[0]
                users = [user for user in survey.users.get(result, ()) if user in survey.likely_ops]
                needy = [user for user in users if not self._only_reads(survey, user, result, record)]
                if needy and needy != users[-1:]:
                    survey.pointed_into.add(result)
                elif op in self.made and needy and not self._goes_on_elided(survey.function, needy[0]):
                    del self.made[op]

    def _goes_on_elided(self, function: Function, op: Op) -> bool:
        return function in self.results if isinstance(op, ops.Return) else (
            isinstance(op, ops.Store) and op.variable in self.variables)


def _definitions(record: Record) -> str:
    """The C type, and how a value of it gets its object and is read from one."""
    n, count, name = record.kind, len(record.kinds), rules.TYPES[record.kind].declare()
    members = "".join(f"{rules.TYPES[kind].declare(f'f{index}')}; " for index, kind in enumerate(record.kinds))
    boxes = ", ".join(rules.BOXES[kind].code.format(f"r.f{index}") for index, kind in enumerate(record.kinds))
    lines = [f"typedef struct {{ {members}uintptr_t origin; }} {name};"]
    if record.names:
        reads = [f"(o = fields[_class{n}.index[{index}]]) && ({rules.UNBOXES[kind].format('o', r=f'r->f{index}')})"
                 for index, kind in enumerate(record.kinds)]
        lines += ["__attribute__((weak))",  # one for all units of the module
                  f"AcElidedClass _class{n} = {{{count}, {{{', '.join(map(c_string, record.names))}}}}};",
                  f"AC_INLINE int _read_record{n}(PyObject *o, {name} *r) {{ r->origin = (uintptr_t)o;",
                  f"PyObject **fields = ac_elidable_fields(o, &_class{n}); return fields && {' && '.join(reads)}; }}"]
    make = (f"ac_elided_make(&_class{n}, boxes, shared ? r.origin : 0)" if record.names
            else f"ac_elided_tuple({count}, boxes)")
    return "\n".join([*lines, f"static inline PyObject *_box_record{n}({name} r, int shared) {{",
                      "if (!(r.origin & 1)) return Py_NewRef((PyObject *)r.origin);",
                      f"PyObject *boxes[] = {{{boxes}}}; return {make}; }}"])
