"""Odd Cython programs, made by small random edits to the programs of the other tests."""

import ast
import keyword
import random
import re
import textwrap

from data_files import HERE, cases, files_of
from typed_programs import HEAD, TABLES, Filler, Writer

from autoc.compiler.diagnostics import SourceErrors
from autoc.compiler.driver import build_ir
from autoc.compiler.emit.modules import cython_units
from autoc.compiler.interface import Request, SourceFile
from autoc.compiler.ir.verifier import verify

CPP = "# distutils: language = c++"

# Each mutant declares those of these that it names.
DECLARATIONS = {
    "Odd_struct": "cdef struct Odd_struct:\n    int a\n    double[2] b\n",
    "Odd_union": "cdef union Odd_union:\n    int a\n    char *b\n",
    "Odd_opaque": "cdef struct Odd_opaque\n",
    "Odd_enum": "cdef enum Odd_enum:\n    odd_item\n",
    "Odd_class": "cdef class Odd_class:\n    cdef int a\n    cdef int b(self): return 1\n",
    "Odd_callback": "ctypedef int (*Odd_callback)(int) noexcept\n",
    "Odd_fused": "ctypedef fused Odd_fused:\n    int\n    double\n",
    "Odd_vector": "from libcpp.vector cimport vector as Odd_vector\n",
    "Odd_string": "from libcpp.string cimport string as Odd_string\n",
    "odd_void": "cdef void odd_void() noexcept nogil: pass\n",
    "odd_function": "cdef int odd_function(int a, int b=1): return a\n",
}
VARIABLES = {
    "int": "int", "double": "double", "bint": "bint", "size": "size_t", "letter": "Py_UCS4", "chars": "char *",
    "complex": "double complex", "pointer": "int *", "address": "void *", "array": "int[3]", "grid": "int[2][2]",
    "pair": "(int, double)", "list": "list", "str": "str", "bytes": "bytes", "dict": "dict", "view": "double[:]",
    "record": "Odd_struct", "records": "Odd_struct *", "either": "Odd_union", "handle": "Odd_opaque *",
    "choice": "Odd_enum", "instance": "Odd_class", "callback": "Odd_callback", "fixed": "const int *",
    "vector": "Odd_vector[int]", "string": "Odd_string",
}
DECLARATIONS |= {f"odd_{name}": f"cdef {kind} odd_{name}\n" for name, kind in VARIABLES.items()}
TYPES = [*VARIABLES.values(), "void", "object", "const int", "Odd_opaque", "Odd_fused", "int[]", "int[0]", "int &",
         "object *", "object[2]", "long double", "unsigned char", "tuple", "int[:, ::1]", "volatile int", "float",
         "const int[2]", "const double[:]", "Odd_struct[:]"]
PURE_TYPES = ["int", "double", "void", "p_int", "p_char", "bint", "int[3]", "double[:]", "Py_UCS4", "floating",
              "complex", "const[cython.int]", "pointer[cython.void]", "declare", "cast", "sizeof", "address", "NULL",
              "nogil"]
C_WORDS = ["new", "this", "default", "signed", "errno", "stdin", "unix", "EOF", "main", "é"]
LITERALS = ["0", "-1", "1.5", "1e999", "2j", "10**30", "99999999999999999999", "'ab'", "'é'", "''", "b'a'", "c'a'",
            "None", "NULL", "True", "...", "()", "[]", "{}", "(1, 2)", "[1, 2, 3]", "{'a': 1}", "(lambda: 1)"]
VALUES = [*LITERALS, *(f"odd_{name}" for name in VARIABLES), "odd_void()", "odd_void", "odd_function", "Odd_struct",
          "Odd_class", "Odd_enum", "Odd_class.b", "odd_instance.b", "odd_pointer[:2]", "odd_handle[0]", "int"]
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "@", "<<", ">>", "&", "|", "^", "<", "==", "!=", "is", "in", "and",
             "or", "not in", "=", "+=", "/=", ","]
AROUND = ["(&{0})", "(-{0})", "(~{0})", "(not {0})", "{0}[0]", "{0}[1:]", "{0}[{1}]", "{0}()", "{0}({1})", "{0}.a",
          "(<{2}>{0})", "(<{2}?>{0})", "sizeof({0})", "({0} if {1} else {1})", "({1} if {0} else {0})", "({0}, {1})",
          "[{0}]", "*{0}", "(yield {0})", "(await {0})", "(lambda: {0})", "({0} for _ in {1})", "[_ for _ in {0}]",
          "f'{{{0}}}'", "(_ := {0})", "len({0})", "abs({0})", "max({0}, {1})", "isinstance({0}, {1})", "range({0})"]
HEADS = ["with nogil:", "with gil:", "if {0}:", "while {0}:", "for _ in {0}:", "with {0}:", "def inner():", "class C:",
         "async def inner():", "cdef class C:", "cdef {1} inner():", "cdef:", "cdef extern from *:"]
STATEMENTS = ["del {0}", "global {0}", "nonlocal {0}", "return {1}", "yield {0}", "raise {0}", "assert {0}, {1}",
              "{0} = {1}", "{1} = {0}", "{0}, _ = {1}", "{0} += {1}", "cdef {2} {0}", "cdef {2} _ = {0}", "{0}: {1}",
              "for {0} in {1}: pass", "import {0}", "def {0}(): pass", "class {0}: pass", "break", "@{1}"]
DIRECTIVES = ["infer_types=True", "infer_types=False", "language_level=2", "cdivision=True", "overflowcheck=True",
              "c_string_type=str, c_string_encoding=ascii", "embedsignature=True", "linetrace=True", "cpow=True",
              "boundscheck=False, wraparound=False", "legacy_implicit_noexcept=True", "binding=False"]
_TYPE = r"\b(?:int|double|float|char|long|object|list|str|bytes|bint|void|size_t|Py_ssize_t|[A-Z][a-z]+)\b"
_NAME = rf"(?<![\w.])(?!(?:{'|'.join(keyword.kwlist)}|c\w*def|cimport)\b)[a-zA-Z_]\w*"
_DEFINITION = r"(@.*\n)*(async |c?p?def .*\(|cdef class)"
_OPERAND = rf"{_NAME}(?![\w(]| \w)|\b\d[\d.]*|b?\"[^\"\n]*\""


def programs():
    """(source, other files) of each Cython program in the tests and the demo."""
    found = [(re.sub(r" *# E: .*", "", case.values[0]["source"]), files_of(case.values[0]))
             for case in cases("pyx") + cases("errors")]
    found += [(path.read_text(encoding="utf-8"), {}) for path in sorted((HERE.parents[1] / "demo").glob("*.pyx"))]
    found += [(Filler(rng, TABLES).fill(HEAD) + Writer(rng).function("f"), {}) for rng in map(random.Random, range(12))]
    found += [each for each in found if each[1] or "import cython" in each[0]] * 2  # there are few of these
    for path in sorted((HERE.parent / "extensions").glob("test_*.py")):
        found += [(textwrap.dedent(node.value), {}) for node in ast.walk(ast.parse(path.read_bytes()))
                  if isinstance(node, ast.Constant) and isinstance(node.value, str) and "cdef " in node.value]
    return found


def _excerpt(source, rng):
    """One top-level statement with what it names, and so on: a small program translates quickly."""
    parts = [""]
    for part in re.split(r"(?m)^(?=\S)", source):
        if re.fullmatch(r"(@.*\n)+", parts[-1]) or re.match(r"el(se|if)|except|finally|[\"')]|EL", part):
            parts[-1] += part
        else:
            parts.append(part)
    kept = {rng.randrange(len(parts))}
    kept |= {index for index, part in enumerate(parts) if not re.match(_DEFINITION, part)}
    defined = [re.search(r"(?m)^(?:cdef class|[^@\s].*?(?=\w+\()) ?(\w+)", part) for part in parts]
    for _ in range(3):
        named = set(re.findall(r"\w+", "".join(parts[index] for index in kept)))
        kept |= {index for index, name in enumerate(defined) if name and name[1] in named}
    return "".join(parts[index] for index in sorted(kept))


def _edit_line(line, names, rng):
    def value():
        return rng.choice(rng.choice([VALUES, VALUES, names]))

    indent = line[:len(line) - len(line.lstrip())]
    edits = [
        (_TYPE, lambda old: rng.choice(TYPES)),
        (_TYPE, lambda old: rng.choice(TYPES)),
        (r"(?<=cython\.)\w+", lambda old: rng.choice(PURE_TYPES)),
        (_NAME, lambda old: rng.choice(names)),
        (_OPERAND, lambda old: value()),
        (_OPERAND, lambda old: value()),
        (_OPERAND, lambda old: rng.choice(AROUND).format(old, value(), rng.choice(TYPES))),
        (_OPERAND, lambda old: f"({old} {rng.choice(OPERATORS)} {value()})"),
        (r"(?<= )(?:[-+*/%<>=!&|^]+|in|is|and|or)(?= )", lambda old: rng.choice(OPERATORS)),
        (r"\w+ ?|[^\w\s]|, [^,()]+", lambda old: rng.choice(["", old * 2])),
        (r"\bc?p?def\b", lambda old: rng.choice(["def", "cdef", "cpdef", "async def", "ctypedef", "cdef public",
                                                 "cdef api", "cdef inline", "cdef readonly", "cdef extern"])),
        (r"\):", lambda old: f") {rng.choice(['nogil', 'noexcept', 'with gil', 'except *', 'except? ' + value()])}:"),
        (r"(?<=\w\()", lambda old: rng.choice(["*a, ", "**k, ", f"{value()}, ", f"{rng.choice(TYPES)} extra, "])),
        (r"^", lambda old: f"{indent}{rng.choice(HEADS).format(value(), rng.choice(TYPES))}\n  "),
        (r"^", lambda old: f"{indent}{rng.choice(STATEMENTS).format(rng.choice(names), value(), rng.choice(TYPES))}\n"),
    ]
    while True:
        pattern, replacement = rng.choice(edits)
        if places := list(re.finditer(pattern, line)):
            place = rng.choice(places)
            return line[:place.start()] + replacement(place[0]) + line[place.end():]


def with_declarations(source):
    for name, declaration in reversed(DECLARATIONS.items()):
        if re.search(rf"\b{name}\b", source):
            comments = re.match(r"(#.*\n|from __future__.*\n)*", source).end()
            source = source[:comments] + declaration + source[comments:]
    return source


def _edited(source, rng):
    lines = [line for line in source.split("\n") if line.strip()] or ["pass"]
    for _ in range(rng.choice([1, 1, 2])):
        at = rng.randrange(len(lines))
        if rng.random() < 0.15:
            place = rng.choice([at, rng.randrange(len(lines))])
            lines.insert(place, lines[at] if rng.random() < 0.5 else lines.pop(at))
        elif rng.random() < 0.05:
            lines[at] = ""
        else:
            names = re.findall(_NAME, "\n".join(lines[max(at - 6, 0):at + 3])) or ["x"]
            lines[at] = _edit_line(lines[at], names, rng)
    if rng.random() < 0.25:
        lines.insert(0, f"# cython: {rng.choice(DIRECTIVES)}")
    source = "\n".join(lines) + "\n"
    if rng.random() < 0.1:  # a name that means something to the C compiler
        source = re.sub(rf"\b{rng.choice(re.findall(_NAME, source) or 'x')}\b", rng.choice(C_WORDS), source)
    return with_declarations(source)


def mutant(originals, rng):
    """Texts by file name. The first is the module, and one of them has been edited."""
    source, files = rng.choice(originals)
    if files and rng.random() < 0.5:
        name = rng.choice(list(files))
        return {"m.pyx": source, **files, name: files[name] if name.endswith(".h") else _edited(files[name], rng)}
    is_pure = "import cython" in source and "cdef" not in source and rng.random() < 0.7
    source = _edited(_excerpt(source, rng), rng)
    if CPP not in source and ("libcpp" in source or rng.random() < 0.1):
        source = f"{CPP}\n{source}"
    return {"m.py" if is_pure else "m.pyx": source, **files}


def extern_parts(text):
    return set(re.findall(r"(?m)^.*\bextern\b.*\n(?:[ \t].*\n)*", re.sub(r"\n\s*\n", "\n", text)))


def translated(texts):
    """The C units, or none if the module is refused with proper diagnostics. Any exception is a fault."""
    found = {name: SourceFile(name, text.encode()) for name, text in texts.items()}
    main = next(iter(found))
    try:
        module, _ = build_ir(Request("m", found[main], True, False, {}, lambda name, beside: found.get(name),
                                     is_cpp=lambda: CPP in texts[main]))
    except SourceErrors as errors:
        assert errors.diagnostics
        assert all(1 <= fault.line <= texts[fault.path].count("\n") + 1 for fault in errors.diagnostics)
        return []
    for function in module.functions:
        verify(function)
    return cython_units(module)
