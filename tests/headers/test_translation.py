"""Each kind of C declaration, and what is said about those that cannot be used."""

import pytest

import autoc

HEADER = r"""
    #pragma once
    #include <stdarg.h>
    #include <stdbool.h>
    #include <stdint.h>
    #include <stdlib.h>

    #define SMALL (-3)
    #define HUGE_ONE (1ULL << 63)
    #define RATIO (SMALL / 2.0)
    #define LETTER 'a'
    #define TEXT "two " "parts"
    #define COUNT (sizeof(int) + 1)
    #define Real double
    #define NOTHING
    #define LINKAGE extern
    #define OPEN (
    #define OPENS_TOO OPEN
    #define BLOCK do { } while (0)
    #define LARGER(a, b) ((a) > (b) ? (a) : (b))
    #define LIST 1, 2
    #define scaled(x) scale((x), 10)
    #define old_scale scale

    enum colour { RED, GREEN = 5, None };
    #define RED RED
    enum { LOOSE = 7 };
    typedef enum { TOP_BIT = 0x80000000u } mask;

    typedef enum { FAR = 1ULL << 40 } distance;

    typedef struct node *chain;
    struct node { chain next; int from; unsigned flag : 1; };
    typedef struct {
        union { int32_t whole; uint8_t bytes[4]; };
        struct { short x, y; } corners[2];
        __int128 wide;
        bool *seen;
    } shape;
    #define last_y corners[1].y
    #define CHAIN_END ((struct node){0, 12, 0})
    #define BEGIN {
    struct opaque;
    typedef int operation(int);
    typedef int row[3];

    static int counter = 41;
    static const row primes = {2, 3, 5};
    static inline double scale(double x, int by) { return x * by; }
    static inline int negate(int in) { return -in; }
    static inline operation *pick(void) { return negate; }
    static inline int apply(int f(int), const int items[], struct opaque *unused) { return f(items[1]); }
    static inline bool odd(int n) { return n & 1; }
    static inline int first_of(va_list items) { return va_arg(items, int); }
    static inline int first(int n, ...) { va_list a; va_start(a, n); n = first_of(a); va_end(a); return n; }
    __int128 wider(__int128);
    int undefined(void);
    int renamed(void) __asm__("renamed_v2");
"""


@pytest.mark.parametrize("language", ["c", "c++"])
def test_every_kind_of_declaration(compiled, language):
    module = compiled(f"""
        # distutils: language = {language}
        # Neither wider, LARGER nor OPENS_TOO is used.
        from "kinds.h" cimport *
        from "<stdarg.h>" cimport va_list

        def macros():
            cdef Real half = RATIO
            cdef char room[COUNT]
            return SMALL, HUGE_ONE, half, LETTER, TEXT, sizeof(room), scaled(1.5), old_scale(2, by=4), "OPENS_TOO BEGIN"

        def enums():
            cdef colour chosen = GREEN
            cdef mask bits = TOP_BIT
            return RED, chosen, None_, LOOSE, bits, FAR

        def records():
            cdef node last, head
            cdef shape s
            head.next, last.from_, last.flag = &last, 9, 1
            s.whole = 0x01010101
            s.corners[1].x, s.last_y = 3, 4
            corner = s.corners[1]
            return head.next.from_, last.flag, s.bytes[2], corner, CHAIN_END.from_

        cdef int double_it(int n) noexcept nogil:
            return 2 * n

        cdef extern from "<stdarg.h>":
            void va_start(va_list, int)

        cdef int forwarded(int n, ...) noexcept:
            cdef va_list rest
            va_start(rest, n)
            return first_of(rest)

        def functions():
            global counter
            counter += 1
            return counter, negate(in_=2), pick()(3), apply(double_it, primes, NULL), odd(3), first(1, 8), abs(-1.5), (
                forwarded(1, 9))
    """, files={"kinds.h": HEADER})
    assert module.macros() == (-3, 1 << 63, -1.5, 97, b"two parts", 5, 15.0, 8.0, "OPENS_TOO BEGIN")
    assert module.enums() == (0, 5, 6, 7, 1 << 31, 1 << 40)
    assert module.records() == (9, 1, 1, {"x": 3, "y": 4}, 12)
    assert module.functions() == (42, -2, -3, 6, True, 8, 1.5, 9) and module.functions()[4] is True


def test_a_header_sees_what_came_before_it(compiled):
    module = compiled('''
        # distutils: define_macros = WIDTH=4
        cdef extern from *:
            """
            #define WITH_EXTRAS
            """
        cimport "base.h" as base
        from "extras.h" cimport fill, AREA
        def run():
            cdef base.box *nowhere = NULL
            return fill(nowhere), AREA
    ''', files={"base.h": "struct box;", "extras.h": """
        typedef struct box { int size; } box_t;
        #if defined WITH_EXTRAS && WIDTH == 4
        #define AREA (WIDTH * WIDTH)
        static inline int fill(box_t *box) { return !box; }
        #endif
    """})
    assert module.run() == (1, 16)


def test_a_pxd_passes_on_its_header_and_settings(compiled):
    module = compiled("""
        from wrap.api cimport answer, z
        def run():
            return answer(), z.adler32(1, b"a", 1)
    """, files={"wrap/__init__.py": "", "wrap/local.h": "static inline int answer(void) { return 42; }",
                "wrap/api.pxd": '# distutils: pkg_config = zlib\nfrom "local.h" cimport *\ncimport "zlib.h" as z\n'})
    assert module.run() == (42, 0x620062)


@pytest.mark.parametrize(("source", "message"), [
    ('from "kinds.h" cimport (scale,\n  wider)', "'wider' of kinds.h cannot be used: .* no type like __int128"),
    ('cimport "kinds.h" as k\nk.wider(1)', "'wider' of kinds.h cannot be used"),
    ('from "kinds.h" cimport *\nx = LARGER(1, 2)', "parameter 'a' is not fixed; declare it in a `cdef extern"),
    ('cimport "kinds.h" as k\ncdef k.LINKAGE x', "neither a value nor a type"),
    ('\nfrom "kinds.h" cimport BLOCK', "neither a value nor a type"),
    ('\nfrom "kinds.h" cimport LIST', "neither a value nor a type"),
    ('from "kinds.h" cimport operation\ncdef operation *p = f\ncdef int f(int n) noexcept: return n', "nogil"),
    ('\nfrom "kinds.h" cimport NOTHING', "neither a value nor a type"),
    ('\nfrom "kinds.h" cimport negat', "kinds.h declares no 'negat'; did you mean 'negate'"),
    ('cimport "kinds.h" as k\nk.SMALL = 1', "const"),
    ('\nfrom "broken.h" cimport takes', "cannot read its declaration at broken.h:1: unknown type name 'absent_t'"),
    ('\nfrom "classes.h" cimport area', "it is read as C, and has this error: .*classes.h:1"),
    ('\ncimport "absent.h" as a', "cannot find the header absent.h; install"),
    ('\ncimport "needy.h" as a', "cannot find the header absent.h, which needy.h needs"),
    ('\ncdef extern from "absent.h":\n  pass', "cannot find the header absent.h"),
    ('\n# distutils: libraries = m autoc_absent', "cannot find the library 'autoc_absent'"),
    ('\n# distutils: sources = absent.c', "cannot find the file absent.c"),
    ('\n# distutils: extra_objects = absent.a', "cannot find the file absent.a"),
    ('\n# distutils: pkg_config = autoc-absent', "pkg-config cannot provide 'autoc-absent'"),
    ('\nfrom "kinds.h" cimport undefined\nundefined()', "nothing defines the C symbol 'undefined'"),
    ('cimport "kinds.h" as k\nk.renamed()', "nothing defines the C symbol 'renamed_v2'"),
])
def test_a_fault_is_reported_at_the_line_that_asked(compiled, source, message):
    with pytest.raises(autoc.CompileError, match=message) as caught:
        compiled(source + "\n", name="faulty", files={
            "kinds.h": HEADER, "broken.h": "int takes(absent_t *thing);\n", "needy.h": "#include <absent.h>\n",
            "classes.h": "namespace shapes { double area(); }\n"})
    assert "faulty.pyx:2:" in str(caught.value)
