"""The statements of one function: each op becomes a line of C, and each block a label.

gcc looks at every label and variable of a function's outer scope at the end of each `if`, and at every jump to a
handler for each variable that it inlines. So a huge function is written in sections, which keep their labels to
themselves and jump to a handler once.
"""

from __future__ import annotations

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function, Op
from autoc.compiler.ir.values import Const, Local, Place, Temp, Value
from autoc.compiler.lower.cpp import CPP_CALLEE
from autoc.compiler.semantics.program import c_identifier
from autoc.compiler.semantics.types import CppType, Pointer, Reference

_SMALL_IN_BACKGROUND = 1500  # see `Function.small_up_to`
_HUGE_FUNCTION, _SECTION = 2000, 400  # ops


def local_name(local: Local) -> str:
    return f"_l{local.number}_{c_identifier(local.name)}"


def _sections(function: Function) -> list[list[Block]]:
    """The blocks in the order of their C: in each section, the cold ones last."""
    sections: list[list[Block]] = [[]]
    size, is_huge = 0, sum(len(block.ops) for block in function.blocks) > _HUGE_FUNCTION
    for block in function.blocks:
        if is_huge and size > _SECTION:
            sections.append([])
            size = 0
        sections[-1].append(block)
        size += len(block.ops)
    return [sorted(blocks, key=lambda block: block.cold and block is not function.blocks[0]) for blocks in sections]


class Body:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.temps: dict[Temp, str] = {}  # their names
        self.labels = {block: f"_b{index}" for index, block in enumerate(function.blocks)}
        self.sections = _sections(function)
        self.is_huge = len(self.sections) > 1
        self.inside: set[Block] = set()  # the section that is being written
        self.jumped_to: dict[Block, bool] = {}  # whether also from another section
        self.cleanups: dict[tuple[tuple[Temp, ...], Block], str] = {}
        self.cleanup_lines: list[str] = []
        self.yields = 0
        warm = sum(len(block.ops) for block in function.blocks if not block.cold)
        in_background = function.frame is not None or function.is_twin  # no import waits for its build
        self.small = not function.run_once and warm <= (_SMALL_IN_BACKGROUND if in_background else function.small_up_to)
        self.doomed = set() if in_background else flow.doomed(function)
        self.is_unoptimised = function.run_once and not function.has_loops()
        self.has_cpp = any(isinstance(each.type, CppType | Reference)
                           for each in (*function.locals, *function.parameters))
        self.lines: list[str] = []
        self.hot = False
        self.unit = -1

    def write(self) -> list[str]:
        written = [self._section(blocks) for blocks in self.sections]
        lines = []
        for section, (statements, ways_out, own_labels) in zip(self.sections, written, strict=True):
            own_labels += [self.labels[block] for block in section if self.jumped_to.get(block) is False]
            if self.is_huge:
                lines.append("{" + f" __label__ {', '.join(own_labels)};" * bool(own_labels))
            for block in section:
                lines += [f"{self.labels[block]}:;"] * (block in self.jumped_to) + statements[block]
            lines += ways_out + ["}"] * self.is_huge
        return lines

    def _section(self, blocks: list[Block]) -> tuple[dict[Block, list[str]], list[str], list[str]]:
        """The statements of each block; and the lines on the ways to handlers, with their labels."""
        self.inside, self.cleanups, self.cleanup_lines = set(blocks), {}, []
        statements = {block: self._block(block, following)
                      for block, following in zip(blocks, [*blocks[1:], None], strict=True)}
        return statements, self._ways_out(), list(self.cleanups.values())

    def _ways_out(self) -> list[str]:
        return self.cleanup_lines

    def _block(self, block: Block, following: Block | None) -> list[str]:
        self.lines, self.unit = [], -1
        self.hot = not block.cold and (self.small or block.depth > 0) and block not in self.doomed
        for op in block.ops:
            if isinstance(op, ops.Terminator):
                self._terminator(op, following)
                if self.has_cpp and isinstance(op, ops.Return):
                    self._note_line(op)
            else:
                self._op(op)
                if isinstance(op, ops.Call):
                    if self.has_cpp or op.callee == CPP_CALLEE:
                        self._note_line(op)
                    if op.primitive.fails == ops.ALWAYS:
                        break
        return self.lines

    def _note_line(self, op: Op) -> None:
        """Only g++ finds some faults; see build/faults.py."""
        if op.site.line:
            self.lines[-1] += f" /* line {op.site.line} */"

    def text(self, value: Value) -> str:
        if isinstance(value, Temp):
            return self.temps.get(value) or self.temps.setdefault(value, f"_t{value.number}")
        if isinstance(value, Const):
            return value.code
        if isinstance(value, Place):
            return value.template.format(*map(self.text, value.operands))
        assert isinstance(value, Local)
        return "_S->" * self.function.generator + local_name(value)

    def _label(self, block: Block) -> str:
        self.jumped_to[block] = self.jumped_to.get(block) or block not in self.inside
        return self.labels[block]

    def _release(self, temp: Temp, hot: bool) -> str:
        name = self.text(temp)
        return f"{f'if ({name}) ' * temp.nullable}{'ac_release' if hot else 'ac_convert_release'}({name});"

    def _cleanup(self, temps: tuple[Temp, ...], handler: Block) -> str:
        """The label that releases these on the way to a handler. Chains with the same tail share it."""
        if not temps:
            return self._label(handler) if handler in self.inside else self._relay(handler)
        start = next((i for i in range(len(temps)) if (temps[i:], handler) in self.cleanups), len(temps))
        label = self.cleanups.get((temps[start:], handler)) or self._cleanup((), handler)
        for index in reversed(range(start)):
            new = self.cleanups[temps[index:], handler] = f"_e{len(self.cleanups)}"
            self.cleanup_lines.append(f"{new}: {self._release(temps[index], False)} goto {label};")
            label = new
        return label

    def _relay(self, handler: Block) -> str:
        """A section's one way to a handler elsewhere. The empty `asm` keeps gcc from bypassing it."""
        if ((), handler) not in self.cleanups:
            label = self.cleanups[(), handler] = f"_e{len(self.cleanups)}"
            self.cleanup_lines.append(f'{label}: __asm__(""); goto {self._label(handler)};')
        return self.cleanups[(), handler]

    def _position(self, op: Op) -> str:
        if self.function.frame is None:
            return f"_at = {op.site.line}; "
        own = f"AC_FRAME_UNIT(_P) = _U + {op.site.unit}; " if op.site.unit not in (-1, self.unit) else ""
        return own + f"ac_inlined_at(_F.ts, _P, {op.site.inlined}); " * bool(op.site.inlined)

    def _failure(self, op: Op, condition: str, raising: str = "") -> str:
        assert op.handler
        steps = "" if op.quiet else self._position(op) + (f"{raising}; " if raising else "")
        jump = f"{steps}goto {self._cleanup(op.cleanup, op.handler)};"
        if condition == ops.ALWAYS:
            return jump
        condition = condition if self.is_unoptimised else f"ac_unlikely({condition})"
        return f"if ({condition}) {f'{{ {jump} }}' if steps else jump}"

    def _op(self, op: Op) -> None:
        add, values = self.lines.append, [self.text(argument) for argument in op.arguments]
        if isinstance(op, ops.Call):
            self._call(op, values)
        elif isinstance(op, ops.Assign):
            kind, source = op.results[0].type, op.arguments[0]
            cast = kind.const_cast() if isinstance(kind, Pointer) and getattr(source, "external", False) else ""
            add(f"{self.text(op.results[0])} = {f'{cast}{{{values[0]}}}' if cast else values[0]};")
        elif isinstance(op, ops.Release):
            assert isinstance(op.arguments[0], Temp)
            add(self._release(op.arguments[0], self.hot))
        elif isinstance(op, ops.Retain):
            nullable = isinstance(op.arguments[0], Temp) and op.arguments[0].nullable
            add(f"{f'if ({values[0]}) ' * nullable}AC_RETAIN({values[0]});")
        elif isinstance(op, ops.Load):
            result = self.text(op.results[0])
            add(f"{result} = AC_SLOT_OBJECT(_V[{op.variable.slot}]);")
            if op.handler:
                add(self._failure(op, f"!{result}", f"ac_error_unbound({op.variable.name_constant.code}, 0)"))
        elif isinstance(op, ops.Store):
            slot = f"_V[{op.variable.slot}]"
            if not op.fresh:
                add(f"{'ac_set' if self.hot else 'ac_module_set'}(&{slot}, {values[0] if values else 'NULL'});")
            elif values:
                add(f"{slot} = (AcSlot){values[0]};")
        elif isinstance(op, ops.Write) and op.arguments[0].is_object:
            release = "ac_release_optional" if self.hot else "Py_DecRef"
            add(f"{{ PyObject *_old = {values[0]}; {values[0]} = {values[1]}; {release}(_old); }}")
        elif isinstance(op, ops.Write):
            add(f"{values[0]} = {values[1]};")
        else:
            assert isinstance(op, ops.Yield)
            self._yield(op, values[0])

    def _call(self, op: ops.Call, values: list[str]) -> None:
        primitive = op.primitive
        results = [self.text(result) for result in op.results]
        named = {"r0": results[0]} if len(results) == 1 else {f"r{index}": name for index, name in enumerate(results)}
        code = (primitive.code if self.hot else primitive.cold or primitive.code).format(*values, **named)
        if not op.handler and primitive.array is None and not primitive.unpacks:
            self.lines.append(f"{results[0]} = {code};" if primitive.result else f"{code};")
            return
        parts = []
        if self.function.frame and op.handler and not op.quiet and not primitive.pure and primitive.name != "poll":
            parts.append(self._position(op).rstrip())
            if op.site.inlined and primitive.name in ("call", "call method", "call star"):
                parts.append(f"ac_inlined_show_to({values[0]}, _P, {op.site.inlined});")
            self.unit = op.site.unit if op.site.unit >= 0 else self.unit
        if primitive.array is not None:
            parts.append(f"PyObject *_a[] = {{{', '.join(['NULL', *values[primitive.array:]])}}};")
        elif primitive.unpacks:
            parts.append(f"PyObject *_a[{max(len(results), 1)}];")
        tested = op.handler is not None and primitive.fails is not None
        if primitive.result:
            parts.append(f"{results[0]} = {code};")
        elif not tested or primitive.fails == ops.ALWAYS:
            parts.append(f"{code};")
        if tested and primitive.fails:
            condition = primitive.fails.format(*values, r=results[0] if primitive.result else code, **named)
            if primitive.name == "poll" and self.function.frame:
                condition = f"ac_poll_due(&_F) && ({self._position(op).replace(';', ',')}ac_frame_poll(&_F) < 0)"
            parts.append(self._failure(op, condition, primitive.error.format(*values) if primitive.error else ""))
        if primitive.unpacks:
            parts += [f"{name} = _a[{index}];" for index, name in enumerate(results)]
        line = " ".join(filter(None, parts))
        self.lines.append(f"{{ {line} }}" if primitive.array is not None or primitive.unpacks else line)

    def _yield(self, op: ops.Yield, value: str) -> None:
        self.yields += 1
        saves, restores = [], []
        slot = self.function.saved_from
        for temp in op.saved:
            name = self.text(temp)
            if temp.owned:
                saves.append(f"_V[{slot}] = {f'!{name} ? AC_EMPTY : ' * temp.nullable}(AcSlot){name};")
                restores.append(f"{name} = ac_take(&_V[{slot}]);")
                slot += 1
            else:
                saves.append(f"_S->{name} = {name};")
                restores.append(f"{name} = _S->{name};")
        position = self._position(op) if self.function.frame else ""
        self.lines += [" ".join(saves), f"{position}_G->unguarded = {int(not op.guarded)}; _G->resume = {self.yields}; "
                       f"return {value};", f"_y{self.yields}:;", " ".join(restores), self._failure(op, "!_sent"),
                       f"{self.text(op.results[0])} = _sent; AC_RETAIN(_sent);" * op.results[0].owned]

    def _terminator(self, op: ops.Terminator, following: Block | None) -> None:
        add = self.lines.append
        if isinstance(op, ops.Branch):
            condition, (then, otherwise) = self.text(op.arguments[0]), op.targets
            if then.cold != otherwise.cold:
                condition = f"ac_{'un' * then.cold}likely({condition})"
            if then is following:
                condition, then, otherwise = f"!{condition}", otherwise, then
            add(f"if ({condition}) goto {self._label(then)};")
            if otherwise is not following:
                add(f"goto {self._label(otherwise)};")
        elif isinstance(op, ops.Goto):
            if op.targets[0] is not following:
                add(f"goto {self._label(op.targets[0])};")
        elif isinstance(op, ops.Return):
            add("".join(f"_r = {self.text(value)}; " for value in op.arguments) + "goto _leave;")
        elif isinstance(op, ops.Fail):
            add("goto _fail;")
        else:
            add("__builtin_unreachable();")
