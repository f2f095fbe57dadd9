"""Random modules of functions, methods and generators that call each other.

They are well typed, so that speculation bets on them; the test's inputs then break the types. Each function calls only
those of lower levels, every loop is short and no product is fed back unreduced, so that every call ends soon.
"""

import re

HEAD = """\
import math
from dataclasses import dataclass
from typing import NamedTuple

COUNT = 3
SCALE = 0.5
LOG = []


@dataclass
class Pair:
    n: int
    x: float = 1.5


class Spot(NamedTuple):
    n: int
    x: float


class Vec:
    link = None

    def __init__(self, n: int, x: float):
        self.n = n
        self.x = x

    def __add__(self, other: "Vec") -> "Vec":
        return Vec(self.n + other.n, self.x + other.x)

    def __mul__(self, k: float) -> "Vec":
        return Vec(self.n, self.x * k)

    def __lt__(self, other: "Vec") -> bool:
        return self.size < other.size

    @property
    def size(self) -> float:
        return self.x * self.x + self.n


def halves(n: int) -> tuple[int, int]:
    return n >> 1, n & 1


def last(node: "Base", most: int) -> "Base":
    return node if node.link is None or most == 0 else last(node.link, most - 1)
"""
CLASS = """

class {name}{base}:
    kind = {kind}
    {slots}

    @property
    def double(self) -> int:
        return self.n * 2

    def __init__(self, n: int, x: float, link: "Base | None" = None):
        {stores}
"""
CLASSES = {"Base": "", "Derived": "(Base)", "Slotted": ""}
STORES = {"Base": "self.n = n; self.x = x; self.link = link", "Derived": "super().__init__(n + 1, x, link)",
          "Slotted": "self.link = link; self.n, self.x = n, x * 2"}
FIRST_VALUES = {"i": "2", "f": "0.25", "b": "False", "s": "'a1'", "l": "[4, 500, 6]", "d": "{0: 1, 1: 2}",
                "o": "Base(1, 2.0)", "v": "Vec(2, 0.5)"}
ANNOTATIONS = {"i": "int", "f": "float", "b": "bool", "s": "str", "l": "list[int]", "d": "dict[int, int]",
               "o": "'Base'", "v": "Vec"}

# In a template, <i> is an expression of kind i, and [i] a variable of that kind.
LEAVES = {
    "i": ["[i]"] * 9 + ["[o].n"] * 3 + ["COUNT", "0", "1", "2", "7", "(-3)", "300", "0x3FFFFFFF", "(1 << 62)"],
    "f": ["[f]"] * 6 + ["[o].x"] * 2 + ["SCALE", "0.0", "2.0", "(-1.5)", "1e300"],
    "b": ["[b]", "([i] < [i])", "([o].link is None)"],
    "s": ["[s]", "[s]", "'ab'", "'7'"],
    "l": ["[l]"], "d": ["[d]"], "o": ["[o]"], "v": ["[v]", "[v]", "Vec([i], [f])"],
}
EXPRESSIONS = {
    "i": ["(<i> + <i>)", "(<i> + <i>)", "(<i> - <i>)", "(<i> * 3)", "(<i> * <i> % 1000003)", "(<i> // 4)",
          "(<i> % 7)", "(<i> // <i>)", "(<i> % <i>)", "(<i> & <i>)", "(<i> | <i>)", "(<i> ^ <i>)", "(-<i>)", "(~<i>)",
          "(<i> >> 3)", "(<i> << (<i> & 63))", "(<i> * 6364136223846793005 + <i> & 0xFFFFFFFFFFFFFFFF)",
          "((<i> ^ <i> >> 33) & 0xFFFFFFFF)", "((<i> << 13 | <i>) % 2**64)", "(<i> ** 2 % 97)", "abs(<i>)",
          "min(<i>, <i>)", "max(<i>, <i>, <i>)", "len(<l>)", "len(<s>)", "<l>[<i> % 3]", "<l>[-1]", "<l>[<i>]",
          "<d>.get(<i>, 0)", "<d>[<i> & 1]", "int(<f>)", "(<i> + <b>)", "(<i> if <b> else <i>)", "(<i> or <i>)",
          "([i] := <i>)", "ord(<s>[0])", "sum(<l>)", "<o>.n", "Pair(<i>).n", "sum(v + <i> for v in (1, 2))",
          "max(v * [i] for v in [l])", "next((v for v in [l] if v > [i]), [i])", "sum(v < [i] for v in [l])",
          "sum(min(v - w for w in range(1, 3)) for v in [l])", "[l].count([i])",
          "divmod(<i>, 5)[1]", "<o>.double", "<o>.kind", "Spot(<i>, <f>).n", "Pair(x=<f>, n=<i>).n",
          "(lambda v=<i>: v + [i])()", "sum([v for v in [l] if v != [i]])", "(<i> * 31 + <i> & 0xFFFFFFFF)",
          "((<i> & 0xFFFFFFFF) * 16777619 >> 8 & 0xFFFF)", "round(<f>)", "last(<o>, 3).n",
          "<v>.n"],
    "f": ["(<f> + <f>)", "(<f> - <f>)", "(<f> * <f>)", "(<f> / <f>)", "(<f> * <i>)", "(<i> / <i>)", "(<f> % 3.0)",
          "(-<f>)", "(<f> // <f>)", "(<f> ** 2)", "abs(<f>)", "math.sqrt(abs(<f>))", "math.sin(<f>)",
          "sum(v * [f] for v in [l])", "min((v / [f] for v in [l]), default=[f])",
          "(<f> ** 0.5).real", "math.floor(<f>) * 1.0", "(<i> - <f>)", "float(<i>)", "min(<f>, <f>)", "max(<f>, <i>)",
          "(<f> if <b> else <f>)", "<o>.x", "Pair(<i>, <f>).x", "<v>.x", "<v>.size", "(<f> + <v>.size)"],
    "b": ["(<i> < <i>)", "(<i> == <i>)", "(<i> & 1 == 0)", "(<f> <= <f>)", "(<f> != <f>)", "(<i> > <f>)", "(not <i>)",
          "(0 <= <i> < <i>)", "(<b> and <b>)", "(<b> or <b>)", "(not <b>)", "(<i> in <l>)", "(<i> in <d>)",
          "(<s> == <s>)", "(<s>[<i> % 2] == 'a')", "<s>.isdigit()", "isinstance(<o>, Derived)", "(<i> * <i> > <i>)",
          "bool(<l>)", "(<o> is <o>)", "any(v > [i] for v in [l])", "(<l> == <l>)", "(<s> in 'a7b')", "(<b> == <b>)",
          "(<b> & <b>)", "(<v> < <v>)"],
    "s": ["(<s> + <s>)[:5]", "str(<i> % 100)", "<s>[<i> % 2]", "<s>.upper()", "f'{[i] % 10}{[f]:.1f}'[:4]", "<s>[1:]"],
    "l": ["[l]", "[<i>, <i>, <i>]", "<l>[:3]", "[v + [i] for v in [l]]", "([<i>] * 3)"],
    "d": ["[d]", "{0: <i>, 1: <i>}"],
    "o": ["[o]", "([o].link or [o])", "Base(<i>, <f>)", "Derived(<i>, <f>, <o>)", "Slotted(<i>, <f>)"],
    "v": ["Vec(<i>, <f>)", "(<v> + <v>)", "(<v> * <f>)", "Vec(x=<f>, n=<i>)", "(<v> if <b> else <v>)"],
}
STATEMENTS = ["[i] = <i>", "[i] = <i>", "[i] += <i>", "[i] += 1", "[i] ^= <i>", "[f] = <f>", "[f] += <f>",
              "[f] *= <f>", "[b] = <b>", "[s] = <s>", "[o] = <o>", "[l] = <l>", "[i], [i] = <i>, <i>", "[o].n = <i>",
              "[o].n += 1", "[o].x += <f>", "[o].x = <f>", "[o].link = <o>", "[o].link = None", "[l][<i> % 3] = <i>",
              "[l][0] += <i>", "[d][<i> & 3] = <i>", "[i] = [o].n = <i>", "COUNT = <i>", "LOG.append(<i>)",
              "LOG.append((<f>, <b>))", "if len([l]) < 4: [l][:0] = [<i>]", "if <b>: return <r>",
              "[o].n, [o].x = <i>, <f>", "[o].n -= [o].n", "[f], [f] = [o].x, <f>", "[l][0], [l][1] = [l][1], <i>",
              "[o].link = [o]", "[v] = <v>", "[v] += <v>", "[i], [i] = halves(<i>)", "LOG.append(<v>)",
              "for [i] in range(3): [f] += [o].x * [l][-1]", "for [i] in [l]: [o].n += [o].n % 5 + [i]"]
RARE_STATEMENTS = ["[i] = <f>", "[f] = <i>", "[i] = <b>", "[v].x = <f>", "if <b>: del [i]", "assert <b>, <i>",
                   "if <b>: raise KeyError(<i>)"]
IN_LOOPS = ["if <b>: break", "if <b>: continue"]
LOOPS = ["for [i] in range(4):", "for [i] in range(<i> % 3, 5, 2):", "for [i] in range(3, 0, -1):", "for [i] in [l]:",
         "for [i], [i] in enumerate([l]):", "for [i], [i] in zip([l], range(3)):", "for [i], [i] in [d].items():",
         "for [s] in [s]:"]


class Writer:
    """Writes one function. `callable_ones` holds (template of a call, kind of its result) for what it may call."""

    def __init__(self, random, parameters, result, callable_ones, is_plain):
        self.random, self.result, self.callable_ones, self.is_plain = random, result, callable_ones, is_plain
        self.parameters, self.locals = parameters, {}
        self.lines = []
        self.loops = 0

    def variable(self, kind):
        known = [name for name, its_kind in (self.parameters | self.locals).items() if its_kind == kind]
        if not known or (kind in "if" and len(known) < 3 and self.random.random() < 0.2):
            known = [f"{kind}{len(self.locals)}"]
            self.locals[known[0]] = kind
        return self.random.choice(known)

    def fill(self, template, depth):
        def part(match):
            return self.variable(match[2]) if match[2] else self.expression(match[1].replace("r", self.result), depth)

        return re.sub(r"<([ifbsldovr])>|\[([ifbsldov])\]", part, template)

    def expression(self, kind, depth):
        calls = [call for call, result in self.callable_ones if result == kind]
        if depth <= 0 or self.random.random() < 0.3:
            return self.fill(self.random.choice(LEAVES[kind]), 0)
        choices = calls if calls and self.random.random() < 0.4 else EXPRESSIONS[kind]
        # A comprehension takes only leaves, since it cannot hold every assignment expression.
        template = self.random.choice(choices)
        return self.fill(template, 0 if " for " in template else depth - 1)

    def line(self, indent, template):
        self.lines.append("    " * indent + self.fill(template, 2))

    def block(self, indent, count, in_loop):
        for _ in range(count):
            self.statement(indent, in_loop)

    def nested(self, indent, header, in_loop):
        self.line(indent, header)
        self.block(indent + 1, self.random.randint(1, 2), in_loop)

    def statement(self, indent, in_loop):
        pick, roll = self.random.choice, self.random.random() * (1 if indent < 3 else 0.6)
        if roll < 0.6:
            choices = RARE_STATEMENTS if roll < 0.03 else IN_LOOPS if in_loop and roll < 0.08 else STATEMENTS
            self.line(indent, pick(choices))
        elif roll < 0.72:
            self.nested(indent, "if <b>:", in_loop)
            if self.random.random() < 0.5:
                self.nested(indent, "else:", in_loop)
        elif roll < 0.92 or self.is_plain:
            self.loop(indent)
        else:
            self.nested(indent, "try:", in_loop)
            self.nested(indent, pick(["finally:", "except (TypeError, ArithmeticError):", "except Exception:"]), False)

    def loop(self, indent):
        generators = [call for call, result in self.callable_ones if result == "g"]
        roll = self.random.random()
        if roll < 0.2:
            self.loops += 1
            self.line(indent, f"turn{self.loops} = 0")
            self.line(indent, f"while turn{self.loops} < 3:")
            self.line(indent + 1, f"turn{self.loops} += 1")
        elif roll < 0.4 and generators and not self.is_plain:
            self.line(indent, f"for [i] in {self.random.choice(generators)}:")
        else:
            self.line(indent, self.random.choice(LOOPS))
        self.block(indent + 1, self.random.randint(1, 3), True)

    def body(self, size, recursion, is_generator):
        if recursion:
            self.line(1, f"if 0 < p0 < 4: return {recursion}")
        self.block(1, size, False)
        if is_generator:
            self.line(1, "for [i] in range(3):")
            self.line(2, "yield <i>")
            self.statement(2, True)
        self.line(1, "return <r>")
        declared = ["    global COUNT"] * any("COUNT = " in line for line in self.lines)
        return [*declared, *(f"    {name} = {FIRST_VALUES[kind]}" for name, kind in self.locals.items()), *self.lines]


def write_function(random, name, kinds, result, callable_ones, level, is_method=False):
    """Its lines. `result` is a kind, or g for a generator of ints."""
    parameters = {f"p{index}": kind for index, kind in enumerate(kinds)}
    is_annotated = random.random() < 0.7
    listed = ["self"] * is_method + [f"{name}: {ANNOTATIONS[kind]}" if is_annotated else name
                                     for name, kind in parameters.items()]
    arrow = f" -> {ANNOTATIONS[result]}" if is_annotated and result != "g" else ""
    recursion = None
    if kinds[0] == "i" and result in "if" and not is_method and level < 2 and random.random() < 0.3:
        recursion = f"{name}({', '.join(['p0 - 1', *list(parameters)[1:]])}) + <r>"
    writer = Writer(random, parameters | ({"self": "o"} if is_method else {}), result.replace("g", "i"), callable_ones,
                    is_plain=level < 2 and random.random() < 0.8)
    body = writer.body(random.randint(0, 1 + level), recursion, result == "g")
    lines = [f"def {name}({', '.join(listed)}){arrow}:", *body]
    return "".join(f"{'    ' * is_method}{line}\n" for line in lines)


def random_module(random, functions_per_level):
    """The source, and the kinds of the parameters of each function in it."""
    classes = {name: CLASS.format(name=name, base=base, kind=len(name), stores=STORES[name],
                                  slots='__slots__ = ("n", "x", "link")' * (name == "Slotted"))
               for name, base in CLASSES.items()}
    functions, signatures, callable_ones = [], {}, []
    for level in range(3):
        made = []
        for index in range(functions_per_level):
            name, is_method = f"f{level}_{index}", level < 2 and index % 3 == 0
            kinds = random.choices("iiiiffoolsdbvv", k=random.randint(1, 3))
            result = random.choice("iiiffbov" + "g" * (not is_method))
            call = f"{name}({', '.join(f'<{kind}>' for kind in kinds)})"
            made.append(("<o>." * is_method + call, result))
            if not is_method:
                signatures[name] = kinds
                functions.append(write_function(random, name, kinds, result, callable_ones, level))
                continue
            for owner in CLASSES:
                if owner != "Derived" or random.random() < 0.5:
                    classes[owner] += "\n" + write_function(random, name, kinds, result, callable_ones, level, True)
        callable_ones += made
    return HEAD + "".join(classes.values()) + "".join(f"\n\n{text}" for text in functions), signatures
