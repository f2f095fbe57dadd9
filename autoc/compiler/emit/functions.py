"""The C around a function's statements: its signature, locals, frame and ways out."""

from __future__ import annotations

from autoc.compiler.emit.bodies import Body, local_name
from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Function
from autoc.compiler.lower.coerce import instance_test
from autoc.compiler.lower.module import Entry
from autoc.compiler.passes.speculation import rules
from autoc.compiler.semantics import types
from autoc.compiler.semantics.constants import c_string

VECTORCALL = "(PyObject *_function, PyObject *const *_args, size_t _nargsf, PyObject *_kwnames)"
_PASSED_ON = "_function, _args, _nargsf, _kwnames"
_MOST_DEFAULTS_IN_ENTRY = 3
_MOST_SLOTS_CLEARED_IN_LINE = 4
_MOST_SLOTS_IN_REGISTERS = 2  # of a larger function, for its loops: slots that a call clears must be in memory


def signature(function: Function) -> str:
    if function.generator:
        return f"PyObject *{_body_name(function)}(AcGenerator *_G, PyObject *_sent)"
    if function.quick:
        return f"PyObject *{function.c_name}_framed{VECTORCALL[:-1]}, AcResumption *_R)"
    if function.frame:
        return f"PyObject *{function.c_name}{VECTORCALL}"
    parameters = types.parameter_list([temp.type.declare(f"_t{temp.number}") for temp in function.parameters],
                                      function.varargs)
    before, name, after = function.heading or ("", function.c_name, "")
    head = f"{name}({parameters}){after}"
    return before + (head if name.endswith("operator bool") else function.returns.declare(head))


def _body_name(function: Function) -> str:
    return f"{function.c_name}_body" if function.frame else function.c_name


def declarations(function: Function) -> list[str]:
    """What other functions need to know of this one."""
    lines = [f"{'static ' * (not function.public)}{signature(function)};"] * (not function.heading)
    if function.generator:
        saved = {temp: None for op in function.ops() if isinstance(op, ops.Yield)
                 for temp in op.saved if not temp.owned}
        members = [f"AcNumber _N[{max(len(function.numbers), 1)}]",
                   *(temp.type.declare(f"_t{temp.number}") for temp in saved),
                   *(local.type.qualified(False).declare(local_name(local)) for local in function.locals)]
        lines += [f"struct {_body_name(function)}_storage {{ {'; '.join(members)}; }};",
                  f"enum {{ {_body_name(function)}_slots = {function.slots} }};"]
    if function.numbers and function.frame:  # its AcCode points to it
        lines.append(_layout(function))
    if function.quick or (function.generator and function.frame):
        lines.append(f"static PyObject *{function.c_name}{VECTORCALL};")
    return lines


def _layout(function: Function) -> str:
    items = ", ".join(f"{{{variable.slot}, '{kind}'}}" for variable, kind in function.numbers)
    name = function.c_name
    return (f"static const AcNumberSlot {name}_numbers[] = {{{items}}}; "
            f"static const AcLayout {name}_layout = {{{len(function.numbers)}, {name}_numbers}};")


def code_record(function: Function) -> str:
    assert function.frame
    numbers = f"&{function.c_name}_layout" if function.numbers else "NULL"
    extra = function.slots - function.frame.slots
    is_busy = function.has_loops() or function.frame.may_fork
    return f"{{{function.c_name}, {function.frame.index_in_module}, {extra}, {numbers}, {is_busy:d}}}"


def definition(function: Function, writer: type[Body] = Body) -> list[str]:
    body = writer(function)
    statements = body.write()
    returns = None if isinstance(function.returns, types.Void) else function.returns
    lines = [f"{_attributes(function, body)}{signature(function)} {{", *["{"] * body.is_huge]  # see `bodies`
    by_type: dict[str, list[str]] = {}
    for temp in body.temps:
        if temp not in function.parameters:
            # A twin that suspends hands over temporaries that only some paths have set.
            zero = " = 0" * (function.is_twin and isinstance(temp.type, types.Number))
            by_type.setdefault(temp.type.declare(), []).append(f"_t{temp.number}{zero}")
    lines += [f"__typeof__({spelling}) {', '.join(names)};" for spelling, names in by_type.items()]
    if not function.generator:
        lines += [f"{local.type.qualified(False).declare(local_name(local))}{_initialiser(function, local.type)};"
                  for local in function.locals]
    if returns:
        lines.append(f"autoc::Result<{returns.target.declare()}> _r;" if isinstance(returns, types.Reference) else
                     f"{returns.declare('_r')};")
    opening, closing = (_generator if function.generator else _framed if function.frame else _frameless)(function, body)
    if function.numbers:
        opening[:0] = [f"#define _layout {function.c_name}_layout", *[f"  {_layout(function)}"] * (not function.frame)]
        closing.append("#undef _layout")
    lines += [*opening, *statements]
    if any(isinstance(block.ops[-1], ops.Fail) for block in function.blocks):
        lines.append("_fail:;")
        if not function.raises:
            lines.append(f"ac_error_unraisable({c_string(function.name)});")
        if returns and not isinstance(returns, types.Reference) and not types.needs_construction(returns):
            value = function.error_value if function.raises else None
            lines.append(f"_r = ({returns.declare()}){value};" if value else "memset(&_r, 0, sizeof _r);")
        elif returns and not isinstance(returns, types.Reference):
            lines.append("_r = decltype(_r)();")  # a template's parameter may be a number
    lines += ["_leave:;", *closing, "return _r;" if returns else "return;", "}" * (1 + body.is_huge)]
    if function.generator and function.frame:
        name = _body_name(function)
        lines.append(f"static PyObject *{function.c_name}{VECTORCALL} {{ return ac_generator_call("
                     f"&_code{function.frame.index_in_module}, {name}, sizeof(struct {name}_storage), "
                     f"{_PASSED_ON}); }}")
    return lines


def _initialiser(function: Function, kind: types.Type) -> str:
    if function.parallel and isinstance(kind, types.Struct):  # it is copied for the threads, set or not
        return " = {}"
    if isinstance(kind, types.Enum):  # C++ makes no enum of an int by itself
        return f" = ({kind.declare()})0"
    if isinstance(kind, types.Pointer) and kind.alias:  # the header may have a struct for it
        return " = {0}"
    return " = 0" * isinstance(kind, types.Number | types.Pointer)


def _may_compute_in_c(op: ops.Op) -> bool:
    return isinstance(op, ops.Call) and (op.primitive.name == "call C" or (
        bool(op.arguments) and not any(value.is_object for value in (*op.arguments, *op.results))))


def _attributes(function: Function, body: Body) -> str:
    if function.public or function.heading:
        return ""
    if body.is_unoptimised:
        computes = any(map(_may_compute_in_c, function.ops()))
        return "static AC_BARELY_OPTIMISED " if computes else "static AC_UNOPTIMISED "
    return "AC_INLINE " if function.always_inline else "static " + "inline " * function.inline


def _numbers(function: Function) -> list[str]:
    count = len(function.numbers)
    return [f"AcNumber _N[{count}]; " + " ".join(f"_N[{index}].bound = 0;" for index in range(count))] * bool(count)


def _frameless(function: Function, body: Body) -> tuple[list[str], list[str]]:
    count = function.slots
    opening, closing = ["int _at = 0;", *_numbers(function), *["AcSlot *_outer;"] * function.is_outlined], []
    if function.records:
        opening.append(f"volatile AcNumber _N[{function.records}];")
    if count:
        opening.append(f"AcSlot _V[{count}] = {{{', '.join(['AC_EMPTY'] * count)}}};")
        has_loop = any(block.depth for block in function.blocks)
        in_line = count <= (_MOST_SLOTS_CLEARED_IN_LINE if body.small else _MOST_SLOTS_IN_REGISTERS * has_loop)
        closing = [f"ac_drop_slot(_V[{slot}]);" for slot in range(count)]
        closing = closing if in_line or function.is_twin else [f"ac_module_clear(_V, {count});"]
    take, drop = "PyGILState_STATE _gil = PyGILState_Ensure();", "PyGILState_Release(_gil);"
    if function.with_gil:
        return [take, *opening], [*closing, drop]
    return opening, ["{", take, *closing, drop, "}"] if function.nogil and closing else closing


def _framed(function: Function, body: Body) -> tuple[list[str], list[str]]:
    frame = function.frame
    assert frame
    extra = function.slots - frame.slots
    shape = f"{frame.parameters}, {int(frame.simple)}, {frame.slots}, {frame.free}, {extra}"
    first = f"&_F, &_code{frame.index_in_module}, {'_N' if function.numbers else 'NULL'}"
    enter, leave = f"ac_enter({first}, {_PASSED_ON}, {shape})", f"ac_leave(&_F, {frame.slots}, {extra});"
    if function.quick:
        enter = f"_R ? ac_quick_enter({first}, _R) : ac_frame_enter({first}, {_PASSED_ON})"
        leave = "ac_frame_leave(&_F);"
    return ["AcFrame _F;", *_numbers(function), f"AcSlot *_V = {enter};",
            f"if (ac_unlikely(!_V)) return ac_frame_interpret({_PASSED_ON});",
            "_PyInterpreterFrame *_P = AC_FRAME_OF(_V); uint16_t *_U = _F.units;"], [leave]


def quick_entry(function: Function, credit: str) -> str:
    """The entry of a function that has a frameless twin: it tries that first."""
    quick, frame = function.quick, function.frame
    assert quick and frame
    code = f"&_code{frame.index_in_module}"
    tests = ["!_kwnames", f"PyVectorcall_NARGS(_nargsf) == {frame.parameters}",
             f"((PyFunctionObject *)_function)->func_code == (PyObject *)({code})->object"]
    lines, passed = [], ["_depth", *["_function"] * bool(frame.free)]
    for index, kind in enumerate(quick.parameters):
        passed.append(f"_args[{index}]" if kind == "o" else f"_n{index}")
        if kind != "o":
            lines.append(f"{rules.TYPES[kind].declare(passed[-1])};")
            tests.append(f"({rules.UNBOXES[kind].format(f'_args[{index}]', r=passed[-1])})")
            tests += [rules.NOT_NAN[kind].format(passed[-1])] if kind in rules.NOT_NAN else []
    tests.append(f"ac_has_credit({credit}) && (_depth = ac_quick_depth({code})) > 0")
    tests += [f"{quick.c_name}_holds()"] * bool(quick.assumes)
    result = {"o": "_r", "n": "Py_NewRef(Py_None)"}.get(quick.result) or rules.BOXES[quick.result].code.format("_r")
    for index in quick.returned:
        same = f"!memcmp(&_r, &_n{index}, {'8' if quick.result in rules.PLAIN else 'sizeof _r'})"
        same += f" && _r.flavour == _n{index}.flavour" * (quick.result in rules.PLAIN)
        result = f"{same} ? Py_NewRef(_args[{index}]) : {result}"
    return "\n".join([
        f"static inline int {quick.c_name}_holds(void) {{ return {quick.assumes or 1}; }}",
        f"static PyObject *{function.c_name}{VECTORCALL} {{", "int _depth;", *lines,
        f"if (ac_unlikely(!({' && '.join(tests)}))) return {function.c_name}_framed({_PASSED_ON}, NULL);",
        f"{rules.RESULTS[quick.result].declare('_r')} = {quick.c_name}({', '.join(passed)});",
        f"if (ac_unlikely({rules.MISSED[quick.result].format(r='_r')}))",
        f"return ac_quick_finish(_function, {credit});",
        f"return {result};", "}"])


def _generator(function: Function, body: Body) -> tuple[list[str], list[str]]:
    storage = f"struct {_body_name(function)}_storage *"
    opening = [f"{storage}_S = ({storage})_G->storage; AcNumber *_N = _S->_N;",
               "AcSlot *_V = _G->slots; int _at = 0;"]
    closing = ["_G->resume = -1;"]
    if any(types.needs_construction(local.type) for local in function.locals):
        kind = storage.removesuffix(" *")
        opening.append(f"if (!_G->dispose) {{ ::new (_S) {kind}(); _G->dispose = autoc::destroy_at<{kind}>; }}")
    if function.frame:
        opening += ["#define _F (_G->frame)", "_PyInterpreterFrame *_P = AC_FRAME_OF(_V); uint16_t *_U = _F.units;"]
        closing.append("#undef _F")
    cases = " ".join(f"case {index}: goto _y{index};" for index in range(1, body.yields + 1))
    return [*opening, f"switch (_G->resume) {{ {cases} }}"], closing


def entry(made: Entry, shown_to_profilers: bool = False, is_next: bool = False) -> str:
    """Arguments that fit, with at most a few defaults, go straight to the body. Others come back bound."""
    count, is_direct = made.named, made.simple or bool(made.fillers)
    optional = made.defaults if is_direct and made.defaults <= _MOST_DEFAULTS_IN_ENTRY else 0
    passed = [f"_args[{index}]" for index in range(count - optional)]
    start, defaults, miscounted = "", "", f"_nargsf << 1 {'<' if made.ignores_args else '!='} {2 * count}"
    if made.ignores_args and not count:
        miscounted = "0"
    if optional:
        backs = range(optional, 0, -1)
        passed += [f"_last{back}" for back in backs]
        start = (f"PyObject {', '.join(f'*_last{back}' for back in backs)}; "
                 f"if (_kwnames == AC_BOUND) {', '.join(f'_last{back} = _args[{count - back}]' for back in backs)}; "
                 f"else {{ size_t _ac_omitted = {count} - (_nargsf << 1 >> 1); "
                 "PyObject *_defaults = ((PyFunctionObject *)_function)->func_defaults; ")
        miscounted = (f"_ac_omitted > {optional} || !_defaults || ((PyVarObject *)_defaults)->ob_size != {optional} || "
                      "!ac_has_first_defaults(_function)")
        defaults = "".join(f"_last{back} = _ac_omitted < {back} ? _args[{count - back}] : "
                           f"ac_default(_defaults, {back}); " for back in backs) + "} "
    for index, filler in enumerate(made.fillers or [""] * made.starred, count):
        passed.append(f"_kwnames == AC_BOUND ? _args[{index}] : {filler}" if filler else f"_args[{index}]")
    named = f"(_kwnames && !ac_are_surplus(_function, _kwnames, {count}))" if made.ignores_kwargs else "_kwnames"
    reasons = " || ".join([named, miscounted, *["ac_may_be_profiled()"] * shown_to_profilers])
    unfit = " && ".join([f"ac_unlikely({reasons})"] * is_direct + ["_kwnames != AC_BOUND"] * (not optional))
    binder = "ac_function_enter" if shown_to_profilers else "ac_function_bind"
    refusal = "" if made.keywords else (
        "_kwnames && Py_SIZE(_kwnames) ? PyErr_Format(PyExc_TypeError, "
        '"%U() takes no keyword arguments", ((PyFunctionObject *)_function)->func_qualname) : ')
    return (f"static PyObject *{made.c_name}{VECTORCALL} {{ {start}"
            f"if ({unfit}) return {refusal}{binder}({_PASSED_ON}, {made.c_name}); "
            f"{defaults}return {_body_call(made, passed, is_next)}; }}")


def _body_call(made: Entry, arguments: list[str], is_next: bool) -> str:
    call = f"{made.body}({', '.join(['_function', *arguments])})"
    if made.answers:
        call = f"ac_extension_box_answer({call}, AC_ANSWER_{made.answers})"
    if is_next:  # see `unseen.ends_iteration`
        call = f"ac_or_stop_iteration({call})"
    if not made.receiver:
        return call
    kind = made.receiver.type
    assert isinstance(kind, types.Extension)
    return (f"ac_likely({instance_test(kind, False).format(arguments[0])}) ? {call} : "
            f"ac_function_refuse_self(_function, {arguments[0]}, {kind.type_object})")
