"""Speculation: a second, specialised copy of a function's blocks, in which numbers are unboxed.

The function starts in the specialised copy. Each guess is guarded; a miss or an overflow *leaves* for the same place
in the generic copy, after boxing what is alive there, and never merges back into the middle of specialised code. The
generic copy tries to return at the head of each loop. Both copies are one control-flow graph, so `try`, generators and
reference counting need nothing special.

An unboxed variable is a C temporary. Each store also goes to `_N`, from which the runtime can box it at any time: on
leaving, for a traceback, or for a callee that looks at this frame.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import NEGATIVE, Block, Function, Op, Primitive
from autoc.compiler.ir.values import Const, Place, Temp, Value, Variable, literal_of
from autoc.compiler.lower import primitives
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import c_operation
from autoc.compiler.passes import rules
from autoc.compiler.semantics.constants import c_number, c_string
from autoc.compiler.semantics.types import BINT, DOUBLE, INT, INT64, OBJECT, VOID_POINTER, Int, Type

_KINDS = {"int": "i", "float": "d", "bool": "b"}
_TYPES: dict[str, Type] = {"i": INT64, "d": DOUBLE, "b": BINT}
_BOXES = {"i": primitives.BOX_INT, "d": primitives.BOX_FLOAT, "b": primitives.BOX_BOOL}
_BOXED_KINDS = {primitive.name: kind for kind, primitive in _BOXES.items()}
_UNBOXES = {"i": "ac_is_int64({0}, &{r1})",
            "d": "PyFloat_CheckExact({0}) && ({r1} = ((PyFloatObject *){0})->ob_fval, 1)",
            "b": "({r1} = {0} == Py_True) || {0} == Py_False"}
_NUMERIC_NAMES = {name for name, _ in rules.NUMERIC} | {"item", "set item", "slice", "is int64", "to int"}
_LEAVE = Primitive("leave", "ac_number_leave(_V, _N, &_layout)", None, NEGATIVE, pure=True)
# Code that keeps missing stays generic for most of its trips.
_MAY_RETURN = "({0}++ < 32 || !({0} & 63))"
_SHOW = Primitive("show", "ac_show_to(&_F, {0})", None, None, pure=True)


def speculate(module: Module, function: Function) -> None:
    if function.run_once or not (function.frame or any(block.loop for block in function.blocks)):
        return
    if any(isinstance(op, ops.Call) and op.primitive.gil and op.primitive.name in _NUMERIC_NAMES
           or (isinstance(op, ops.Branch) and op.rare) for op in function.ops()):
        _Specialiser(module, function).run()


def _kind_of_type(value: Value) -> str:
    return "d" if value.type is DOUBLE else "b" if value.type is BINT else "i"


def _operation(op: ops.Call) -> str:
    return op.builtin or op.primitive.name


class _Specialiser:
    def __init__(self, module: Module, function: Function) -> None:
        self.module, self.function = module, function
        self.live = flow.Liveness(function, lambda temp: temp.is_object)
        self.definitions = Counter(result for op in function.ops() for result in op.results)
        self.variables = {variable: function.temp(_TYPES[_KINDS[variable.guess]]) for variable in self._worth_unboxing()}
        self.places = {variable: f"_N[{index}]" for index, variable in enumerate(self.variables)}
        self.twins: dict[Block, Block] = {}
        self.raw: dict[Value, Value] = {}  # the object temporaries that specialised code has only as numbers
        self.origins: dict[Value, Variable] = {}  # the variable that such a one was read from
        self.exits: dict[Op, Block] = {}
        self.landings: dict[Op, Block] = {}  # the generic blocks that will start at these ops
        self.gains = 0
        # The state within one block.
        self.block = Block()
        self.op = self.checkpoint = Op()  # nothing since the checkpoint has had an effect, so a miss can redo it
        self.unchanged: set[Value] = set()  # read from variables that have not been stored to since
        self.unboxed: dict[Value, Value] = {}
        self.boxes: dict[Value, Value] = {}

    def _worth_unboxing(self) -> list[Variable]:
        made_by = {op.results[0]: op for op in self.function.ops() if op.results}
        useful: dict[Variable, None] = {}
        excluded = set()
        for op in self.function.ops():
            sources = [made_by.get(argument) for argument in op.arguments if isinstance(argument, Temp)]
            read = [source.variable for source in sources if isinstance(source, ops.Load)]
            if isinstance(op, ops.Call) and op.primitive is primitives.IS and all(
                    isinstance(argument, Temp) for argument in op.arguments):
                excluded.update(read)
            elif isinstance(op, ops.Call) and _operation(op) in _NUMERIC_NAMES:
                useful |= dict.fromkeys(read)
            elif isinstance(op, ops.Load) and op.quiet:
                excluded.add(op.variable)
            elif isinstance(op, ops.Store) and any(isinstance(source, ops.Assign) or (
                    isinstance(source, ops.Call) and (_operation(source), "ii") in rules.NUMERIC
                    or isinstance(source, ops.Call) and source.primitive.name in _BOXED_KINDS) for source in sources):
                useful[op.variable] = None
        return [variable for variable in useful if variable.guess and variable not in excluded]

    def run(self) -> None:
        function = self.function
        generic = function.blocks
        assert function.failure
        entry = self.block = Block()
        misses = function.temp(INT)
        entry.ops.append(ops.Assign(misses, Const("0", INT)))
        self._unbox_parameters(generic[0])
        self.block.ops.append(ops.Goto(self._twin(generic[0])))
        for block in generic:
            if block in self.twins:
                self._specialise(block)
        if self.exits and not self.gains:
            return
        self._split(generic)
        for block in generic:
            block.cold = True
            if block.loop and block in self.twins:
                self._add_way_back(block, misses)
        for block in self.landings.values():
            block.cold = True
        function.numbers = [(variable, _kind_of_type(temp)) for variable, temp in self.variables.items()]
        function.blocks = flow.reachable(entry)

    def _twin(self, block: Block) -> Block:
        return self.twins.get(block) or self.twins.setdefault(block, Block(block.depth, block.cold))

    # Adding specialised ops

    def _add(self, op: Op, fails: bool = False) -> None:
        op.site = self.op.site
        if fails:
            op.handler = self._twin(self.op.handler) if self.op.handler else self.function.failure
        self.block.ops.append(op)

    def _compute(self, code: str, kind: Type, *operands: Value) -> Temp:
        result = self.function.temp(kind)
        self._add(ops.Call(c_operation(code, kind), operands, [result]))
        return result

    def _guard(self, condition: str, operands: Sequence[Value], result: Temp | None = None,
               miss: Block | None = None) -> None:
        """Go on only if the condition holds, which may set `result` as {r1}."""
        primitive = Primitive("guard", condition.replace("{r1}", "{r0}"), None, "!({r})", pure=True, gil=False)
        op = ops.Call(primitive, operands, [result] if result else [])
        op.handler, op.quiet = miss or self._exit(self.checkpoint), True
        self._add(op)

    def _kind(self, value: Value) -> str:
        known = self.raw.get(value) or self.unboxed.get(value)
        if known:
            return _kind_of_type(known)
        literal = literal_of(value)
        if isinstance(value, Temp):
            return _KINDS.get(value.guess, "o") if value.is_object else "o"
        if not value.is_object or (type(literal) is int and not INT64.holds(literal)):
            return "o"
        return _KINDS.get(type(literal).__name__, "o")

    def _number(self, value: Value, kind: str, miss: Block | None = None) -> Value:
        """The value unboxed, guarding that it is exactly of this kind."""
        known, literal = self.raw.get(value) or self.unboxed.get(value), literal_of(value)
        if (known or isinstance(value, Const)) and self._kind(value) != kind:
            self._guard("0", [], miss=miss)
            return Const("0", _TYPES[kind])
        if known:
            return known
        if isinstance(literal, int | float):
            return Const(c_number(literal), _TYPES[kind], literal)
        result = self.unboxed[value] = self.function.temp(_TYPES[kind])
        self._guard(_UNBOXES[kind], [value], result, miss)
        return result

    def _box(self, value: Value, into: Temp) -> Op:
        raw = self.raw[value]
        kind, origin = _kind_of_type(raw), self.origins.get(value)
        if origin is None or kind == "b":
            return ops.Call(_BOXES[kind], [raw], [into])
        name = "int" if kind == "i" else "float"
        return ops.Call(Primitive("box variable", f"ac_box_variable_{name}(&_V[{origin.slot}], {{0}})", pure=True),
                        [raw], [into])

    def _object(self, value: Value) -> Value:
        if isinstance(value, Place):
            return Place(value.template, tuple(map(self._object, value.operands)), value.type)
        if value in self.raw and value not in self.boxes:
            box = self.boxes[value] = self.function.temp(OBJECT)
            op = self._box(value, box)
            self._add(op, fails=isinstance(op, ops.Call) and op.primitive.fails is not None)
        return self.boxes.get(value, value)

    # Leaving and returning

    def _exit(self, op: Op) -> Block:
        """The block that leaves for the generic copy of `op`."""
        if op in self.exits:
            return self.exits[op]
        block = self.exits[op] = Block(cold=True)
        reloads: list[Op] = []
        for temp in self.live.members(self.live.before[op]):
            if temp in self.unchanged:
                reloads.append(ops.Load(temp, self.origins[temp]))
            elif temp in self.raw:
                block.ops.append(self._box(temp, temp))
        if self.variables:
            block.ops.append(ops.Call(_LEAVE, []))
        for step in block.ops:
            if isinstance(step, ops.Call) and step.primitive.fails:
                step.handler, step.site = self.function.failure, op.site
        block.ops += [*reloads, ops.Goto(self.landings.setdefault(op, Block()))]
        return block

    def _split(self, generic: list[Block]) -> None:
        for block in generic:
            current, steps = block, block.ops
            block.ops = []
            for op in steps:
                if landing := self.landings.get(op):
                    current.ops.append(ops.Goto(landing))
                    current = landing
                current.ops.append(op)

    def _add_way_back(self, head: Block, misses: Temp) -> None:
        if any(temp in self.raw for temp in self.live.members(self.live.on_entry[head])):
            return
        stay, back = Block(cold=True), Block(cold=True)
        stay.ops, head.ops, self.block = head.ops, [], head
        code = _MAY_RETURN + " && ac_number_enter(_V, _N, &_layout)" * bool(self.variables)
        head.ops.append(ops.Branch(self._compute(code, BINT, misses), back, stay))
        for variable, temp in self.variables.items():
            back.ops.append(ops.Assign(temp, Place(self._member(variable), (), temp.type)))
        back.ops.append(ops.Goto(self.twins[head]))

    def _member(self, variable: Variable) -> str:
        return f"{self.places[variable]}.{'d' if variable.guess == 'float' else 'i'}"

    def _set(self, variable: Variable, number: Value) -> None:
        self._add(ops.Assign(self.variables[variable], number))
        code = f"{self._member(variable)} = {{0}}, {self.places[variable]}.bound = 1"
        self._add(ops.Call(c_operation(code, None, "set number"), [number]))

    def _unbox_parameters(self, generic: Block) -> None:
        numbers = {}
        for variable in self.function.bound_on_entry:
            if variable in self.variables:
                self._add(ops.Load(argument := self.function.temp(OBJECT), variable))
                numbers[variable] = self._number(argument, _KINDS[variable.guess], generic)
        for variable, number in numbers.items():
            self._set(variable, number)

    # One op after another

    def _specialise(self, block: Block) -> None:
        self.block, self.checkpoint = self.twins[block], block.ops[0]
        self.unchanged, self.unboxed, self.boxes = set(), {}, {}
        for index, op in enumerate(block.ops):
            self.op = op
            if not self._without_effect(op):
                self._with_effect(op)
                if index + 1 < len(block.ops):
                    self.checkpoint = block.ops[index + 1]

    def _without_effect(self, op: Op) -> bool:
        """Specialise an op that only computes, if this is one."""
        if isinstance(op, ops.Load) and op.variable in self.variables:
            if op.handler:
                self._guard(f"{self.places[op.variable]}.bound", [])
            result, number = op.results[0], self.variables[op.variable]
            self._add(ops.Assign(copy := self.function.temp(number.type), number))
            self.raw[result], self.origins[result] = copy, op.variable
            self.unchanged.add(result)
            return True
        if isinstance(op, ops.Load):
            self._copy(op)
            return True
        return isinstance(op, ops.Call) and (self._convert(op) or self._numeric(op))

    def _define(self, result: Temp, number: Value) -> None:
        if result.is_object:
            self.raw[result] = number
        else:
            self._add(ops.Assign(result, number))

    def _convert(self, op: ops.Call) -> bool:
        """Boxing and unboxing vanish."""
        name = op.primitive.name
        if kind := _BOXED_KINDS.get(name):
            self.raw[op.results[0]] = self._compute("{0} != 0" if kind == "b" else "{0}", _TYPES[kind], *op.arguments)
            return True
        if name not in ("is int64", "to int") or op.arguments[0] not in self.raw or self._kind(op.arguments[0]) != "i":
            return False
        number, result = self.raw[op.arguments[0]], op.results[-1]
        if name == "is int64":
            self._add(ops.Assign(op.results[0], Const("1", BINT)))
        elif isinstance(result.type, Int):
            self._guard(f"({result.type.declare()}){{0}} == {{0}}{' && {0} >= 0' * (not result.type.signed)}", [number])
        self._add(ops.Assign(result, number))
        return True

    def _numeric(self, op: ops.Call) -> bool:
        name = _operation(op)
        operands = op.arguments[2:] if op.builtin else op.arguments
        if name not in _NUMERIC_NAMES or not op.results or (op.builtin and op.arguments[1].is_object):
            return False
        kinds = wanted = "".join(map(self._kind, operands))
        if (name, wanted) not in rules.NUMERIC and name in rules.COERCING and "o" not in kinds:
            wanted = ("d" if "d" in kinds or op.builtin else "i") * len(kinds)
        rule = rules.NUMERIC.get((name, wanted))
        if rule is None or (rule.result == "b" and not op.builtin and self._is_cheap_as_objects(operands)):
            return False
        if op.builtin:
            remembered = Place(self.module.static("PyObject *{}", op.builtin), (), VOID_POINTER)
            module, _, function = op.builtin.rpartition(".")
            self._guard(f"ac_is_known({{0}}, &{{1}}, {c_string(module)}, {c_string(function)})",
                        [self._object(op.arguments[0]), remembered])
        numbers = [self._widened(self._number(operand, kind), target, exactly=rule.result == "b")
                   for operand, kind, target in zip(operands, kinds, wanted, strict=True)]
        if rule.misses:
            self._guard(rule.code, numbers, result := self.function.temp(_TYPES[rule.result]))
        else:
            result = self._compute(rule.code, _TYPES[rule.result], *numbers)
        self._define(op.results[0], result)
        self.gains += bool(self.function.frame or self.block.depth)
        return True

    def _is_cheap_as_objects(self, operands: Sequence[Value]) -> bool:
        """A test of boxes has its own quick path, which is not worth a guard that may miss."""
        return not any(operand in self.raw or operand in self.unboxed for operand in operands)

    def _widened(self, number: Value, kind: str, exactly: bool) -> Value:
        if kind != "d" or number.type is DOUBLE:
            return number
        if not exactly:
            return self._compute("(double){0}", DOUBLE, number)
        self._guard("ac_int_as_float({0}, &{r1})", [number], result := self.function.temp(DOUBLE))
        return result

    def _moved(self, value: Value, kind: str) -> Value:
        """A number that goes on without its box. Only a NaN can tell, as in `x in [x]`."""
        number = self._number(value, kind)
        if kind == "d" and (value in self.origins or value not in self.raw) and not isinstance(value, Const):
            self._guard("{0} == {0}", [number])
        return number

    def _with_effect(self, op: Op) -> None:
        if isinstance(op, ops.Store) and op.variable in self.variables:
            self._store(op)
        elif isinstance(op, ops.Assign) and self.definitions[op.results[0]] > 1 and op.results[0].guess:
            target = op.results[0]
            number = self._moved(op.arguments[0], _KINDS[target.guess])
            raw = self.raw.get(target) or self.raw.setdefault(target, self.function.temp(number.type))
            self._add(ops.Assign(raw.temps()[0], number))
        elif isinstance(op, ops.Branch) and op.rare:
            self.gains += bool(self.function.frame or self.block.depth or op.targets[0].depth)
            self._guard("{0}", op.arguments)
            self._add(ops.Goto(self._twin(op.targets[0])))
        elif not (isinstance(op, ops.Call) and self._mixed(op)):
            self._copy(op)

    def _store(self, op: ops.Store) -> None:
        variable = op.variable
        if not op.arguments:
            self._add(ops.Call(c_operation(f"{self.places[variable]}.bound = 0", None, "unset number"), []))
            self._add(ops.Store(variable, None))
        else:
            value, kind = op.arguments[0], _KINDS[variable.guess]
            keeps_box = value not in self.raw and kind != "b" and not isinstance(value, Const)
            self._set(variable, (self._number if keeps_box else self._moved)(value, kind))
            if keeps_box:
                self._add(ops.Store(variable, value))
        self.unchanged = {temp for temp in self.unchanged if self.origins[temp] is not variable}

    def _mixed(self, op: ops.Call) -> bool:
        arguments = op.arguments
        if op.primitive is primitives.FORMAT and arguments[0] in self.raw and self._kind(arguments[0]) == "i" and (
                isinstance(arguments[2], Const) and arguments[2].code == "NULL"):
            self._add(ops.Call(primitives.FORMAT_INT, [self.raw[arguments[0]]], op.results), fails=True)
            return True
        for kinds, primitive in rules.MIXED.get(op.primitive.name, ()):
            if all(kind == "o" or (self._kind(value) == kind.lower() and (kind.islower() or (
                    value in self.raw and value not in self.origins and value not in self.boxes)))
                   for value, kind in zip(arguments, kinds, strict=True)):
                numbers = {index: self._number(arguments[index], kind.lower())
                           for index, kind in enumerate(kinds) if kind != "o"}
                values = [numbers.get(index) or self._object(value) for index, value in enumerate(arguments)]
                self._add(ops.Call(primitive, values, op.results), fails=True)
                return True
        return False

    def _copy(self, op: Op) -> None:
        twin = op.copy()
        twin.arguments = tuple(map(self._object, op.arguments))
        for result in op.results:
            if any(kept in self.raw for kept in result.keeps):
                result.keeps = ()  # nothing points into a number
        if op.handler:
            twin.handler = self._twin(op.handler)
        if isinstance(twin, ops.Terminator):
            twin.targets = tuple(map(self._twin, twin.targets))
        if isinstance(op, ops.Call) and op.primitive.name.startswith("call") and self.variables and self.function.frame:
            self._add(ops.Call(_SHOW, twin.arguments[:1]))
        self.block.ops.append(twin)
