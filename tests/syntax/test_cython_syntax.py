"""What the language adds to Python, as source text and the tree that it must give."""

import ast

import pytest

from autoc.compiler.interface import SourceFile
from autoc.compiler.syntax import nodes
from autoc.compiler.syntax.parser import parse
from autoc.compiler.syntax.source import decode, header_directives


def show(node):
    """Python expressions as source, type names bare, and other nodes with the fields that are set."""
    if isinstance(node, (list, frozenset)):
        return f"[{', '.join(sorted(node) if isinstance(node, frozenset) else map(show, node))}]"
    if not isinstance(node, ast.AST):
        return str(node)
    if isinstance(node, nodes.CTypeName):
        return f"<{node.name}>"
    if all(type(part).__module__ != nodes.__name__ for part in ast.walk(node)):
        return ast.unparse(node)
    if isinstance(node, ast.Expr):
        return show(node.value)
    fields = [(name, getattr(node, name)) for name in node._fields if name not in ("ctx", "op", "ops")]
    shown = [name if value is True else show(value) for name, value in fields if value]
    return f"{type(node).__name__}({', '.join(shown)})"


def parsed(text, language_level=3):
    return parse(SourceFile("m.pyx", text.encode()), language_level).body


DECLARATORS = {
    "x": "None",
    "long int x": "<long>",
    "unsigned x": "<unsigned int>",
    "signed long long int x": "<long long>",
    "long double complex x": "<long double complex>",
    "np.float64_t x": "<np.float64_t>",
    "int *x[3]": "CArray(CPointer(<int>), 3)",
    "int (*x)[3]": "CPointer(CArray(<int>, 3))",
    "int[2][3] x": "CArray(CArray(<int>, 3), 2)",
    "T[2] x": "CArray(<T>, 2)",
    "T[N] x": "CIndexed(<T>, [N])",
    "const char * const * x": "CPointer(CConst(CPointer(CConst(<char>))))",
    "const double[:, ::1] x": "CIndexed(CConst(<double>), [:, ::1])",
    "ndarray[unsigned char, ndim=2] x": "CIndexed(<ndarray>, [<unsigned char>], [ndim=2])",
    "map[int, set[T*]].iterator x": "CMemberType(CIndexed(<map>, [int, Subscript(set, CPointer(<T>))]), iterator)",
    "(int, char*) x": "CTupleType([<int>, CPointer(<char>)])",
    "T&& x": "CRvalueReference(<T>)",
    "typeof(y) x": "CTypeof(y)",
    "x(a, int b=*, char*, ...)": "CFunctionType([CParam(a), CParam(b, <int>, ...), CParam(CPointer(<char>))], varargs)",
    "T (*x)(int) except? -1 nogil": "CPointer(CFunctionType(<T>, [CParam(int)], maybe, -1, nogil))",
    "int (*x())() noexcept": "CFunctionType(CPointer(CFunctionType(<int>, noexcept)))",
    "void x() except +MemoryError": "CFunctionType(<void>, cpp, MemoryError)",
    "void x() except * with gil": "CFunctionType(<void>, star, with_gil)",
    "T x[T](T&) const": "CFunctionType(<T>, [CParam(CReference(<T>))], const, [T])",
}

STATEMENTS = {
    "<int>-a ** b + c": "BinOp(CCast(<int>, -a ** b), c)",
    "a < <T?>b": "Compare(a, [CCast(<T>, b, checked)])",
    "<char*>&a[0]": "CCast(CPointer(<char>), CAddress(a[0]))",
    "f'{<int>a}'": "JoinedStr([FormattedValue(CCast(<int>, a), -1)])",
    "sizeof(a * b), sizeof(T*)": "Tuple([CSizeof(a * b), CSizeof(CPointer(<T>))])",
    "sizeof(unsigned)": "CSizeof(<unsigned int>)",
    "new T[int](1)": "Call(CNew(CIndexed(<T>, [int])), [1])",
    "c'a', 0xFul, 1LL": "Tuple([CLiteral(97, char), CLiteral(15, UL), CLiteral(1, LL)])",
    "`a` <> b": "repr(a) != b",
    "cdef public int a = 1, *b 'c'": "CVariable(a, <int>, 1, [public]); CVariable(b, CPointer(<int>), c, [public])",
    "cdef readonly:\n int a\n b": "CVariable(a, <int>, [readonly]); CVariable(b, [readonly])",
    "@d\ncpdef inline f(): pass": "CFunctionDef(f, CFunctionType(), [pass], [d], [cpdef, inline])",
    "def f(T a not None, b): pass": "FunctionDef(f, arguments([CArg(a, <T>, not_none), b]), [pass])",
    "ctypedef packed struct S:\n int as": "CStruct(S, struct, [CVariable(as, <int>)], packed, typedef)",
    "cdef enum: A = 1, B 'b'": "CEnum([CEnumItem(A, 1), CEnumItem(B, b)])",
    "cdef enum class E(char):\n 'doc'\n A": "CEnum(E, [CEnumItem(A)], scoped, <char>, doc)",
    "ctypedef fused F:\n int\n char*": "CFusedType(F, [<int>, CPointer(<char>)])",
    "ctypedef int[2] P": "CTypedef(P, CArray(<int>, 2))",
    "cdef extern class m.C [object O, check_size warn]": "CClassDef(C, m, O, warn, [extern])",
    "cdef class C(B):\n property p: pass": "CClassDef(C, [B], [CProperty(p, [pass])])",
    "cdef extern from 'h' namespace 'n' nogil:\n 'code'\n int a": "CExtern(h, n, nogil, code, [CVariable(a, <int>)])",
    "cdef cppclass C[T, U=*](B):\n C()\n T& operator[](int)\n operator bool()\n C operator++()": (
        "CppClass(C, [T, U], 1, [<B>], [CVariable(C, CFunctionType()), "
        "CVariable(operator[], CFunctionType(CReference(<T>), [CParam(int)])), "
        "CVariable(operator bool, CFunctionType()), CVariable(operator++, CFunctionType(<C>))])"
    ),
    "cimport a.b as c; from .. cimport d": "CImport([a.b as c]); CImportFrom([d], 2)",
    "from 'zlib.h' cimport crc32": 'CImportFrom("zlib.h", [crc32])',
    "include 'a.pxi'": "CInclude(a.pxi)",
    "IF a:\n DEF b = 1\nELIF c: pass\nELSE: d": "CIf(a, [CDef(b, 1)], [CIf(c, [pass], [d])])",
    "for i from a <= i < b by c: pass": "CForFrom(i, a, <=, <, b, c, [pass])",
    "for a > i >= b: pass": "CForFrom(i, a, >, >=, b, [pass])",
    "[i for i from a > i >= b]": "[i for i in range(a - 1, b - 1, -1)]",
}

PYTHON_2 = {
    "print": "Print(newline)",
    "print >>f, a, b,": "Print(f, [a, b])",
    "from __future__ import print_function\nprint(a, b)": "from __future__ import print_function; print(a, b)",
    "exec a in b, c": "Exec(a, b, c)",
    "exec(a, b)": "Exec(a, b)",
    r"017, ur'\u0041\n', b'é'": r"(15, u'A\\n', b'\xc3\xa9')",
    "raise E, 'a' % b, t": "raise E('a' % b).with_traceback(t)",
}


@pytest.mark.parametrize(("text", "expected"), DECLARATORS.items())
def test_declarator(text, expected):
    [variable] = parsed(f"cdef {text}")
    assert (variable.name, show(variable.type)) == ("x", expected)


@pytest.mark.parametrize(("text", "expected"), STATEMENTS.items())
def test_statement(text, expected):
    body = parsed(text)
    assert "; ".join(map(show, body)) == expected
    for node in ast.walk(ast.Module(body, [])):
        assert all(isinstance(getattr(node, name), int) for name in node._attributes)


@pytest.mark.parametrize(("text", "expected"), PYTHON_2.items())
def test_language_level_2(text, expected):
    assert "; ".join(map(show, parsed(text, 2))) == expected


@pytest.mark.parametrize(("value", "args"), [(None, ()), ("a", ("a",)), ((1, 2), (1, 2)), (KeyError(3), (3,))])
def test_raising_with_a_value_and_catching_with_a_comma(value, args):
    body = parsed("try: raise KeyError, value\nexcept KeyError, caught: pass", 2)
    names = {"value": value}
    exec(compile(ast.Module(body, []), "m.pyx", "exec"), names)
    assert names["caught"].args == args


def test_header_directives():
    text = "#!/bin/x\n\n#cython: a=1, b = 'x,y'\n# other: c=2\n# cython: d\nx = 1\n# cython: e=3\n"
    assert header_directives(text) == [("a", "1", 3), ("b", "'x,y'", 3), ("d", "", 5)]


@pytest.mark.parametrize(
    "data", [b"# coding: latin-1\r\n\xe9", b"\xef\xbb\xbf\r\xc3\xa9", b"# cython: c_string_encoding=ascii\n\xc3\xa9"]
)
def test_decoding(data):
    assert decode(SourceFile("m.pyx", data)).endswith("\né")
