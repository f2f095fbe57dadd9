"""`autoc annotate`: the analysis in this process, the command in others, and the page in Chromium."""

import html
import json
import os
import re
from textwrap import dedent

import pytest

from autoc.tools.annotate import analyse, as_page, as_text
from autoc.tools.inline import current_options
from autoc.tools.sources import job_for

KERNEL = """
from math import cos
SCALE = eval("2")

def slow(values, point):
    total = 0
    for i in range(len(values)):
        total += values[i] * point.x  # mixed
    return total

def fast(double[::1] values):
    cdef double total = 0
    for i in range(values.shape[0]):
        total += values[i]  # plain C
    return total

def scaled(double x, factor):
    x = x * factor  # local
    cos(x)  # call
    return x * SCALE  # global
"""

TYPED = """
def square(x: float) -> float:
    return x * x

def total(n: int, step):
    result = 0.0
    for i in range(n):
        result += square(i * 0.5)  # fast
        step.size = step.size @ step.other  # unknown
    return result

def inspecting(x: int):
    return locals()
"""


@pytest.fixture
def annotated(tmp_path, monkeypatch, module_cache):
    monkeypatch.setenv("AUTOC_CACHE_DIR", module_cache)

    def annotate(source, name="m.pyx"):
        (tmp_path / name).write_text(dedent(source), encoding="utf-8")
        return analyse(job_for(str(tmp_path / name), current_options()), name)

    return annotate


def line_with(annotation, text):
    (line,) = [line for line in annotation.lines if text in line.text]
    return line


def test_lines_are_shaded_by_their_work_with_objects_and_say_why(annotated):
    annotation = annotated(KERNEL)
    plain, mixed = line_with(annotation, "# plain C"), line_with(annotation, "# mixed")
    assert (plain.shade, plain.advice) == (0, [])
    assert mixed.shade >= 2 and mixed.in_loop
    for mark, advice in {"# mixed": "typed memoryview", "# call": "`from libc.math cimport cos`",
                         "# local": "`factor` has no C type", "# global": "`SCALE` is a Python global"}.items():
        assert advice in " ".join(line_with(annotation, mark).advice)
    assert line_with(annotation, "eval").advice == []  # it runs once


def test_each_line_has_its_own_c(annotated):
    annotation = annotated(KERNEL)
    assert "ac_operator_mul" in str(line_with(annotation, "# global").c["scaled"])
    assert "ac_operator" not in str(line_with(annotation, "# plain C").c["fast"])


def test_variables_show_their_types_and_where_those_come_from(annotated):
    shown = list(map(str, line_with(annotated(KERNEL), "def fast").locals))
    assert shown == ["values: double[::1]", "total: double", "i: long (inferred)"]


def test_python_shows_guesses_and_what_stays_bytecode(annotated):
    annotation = annotated(TYPED, "m.py")
    assert "result: float (guessed)" in map(str, line_with(annotation, "def total").locals)
    assert line_with(annotation, "# fast").shade <= 1 < line_with(annotation, "# unknown").shade
    assert "the type of `step.size` is not known" in " ".join(line_with(annotation, "# unknown").advice)
    assert "locals" in line_with(annotation, "def inspecting").reason
    assert line_with(annotation, "return locals").bytecode and not line_with(annotation, "# fast").bytecode


def test_a_loop_that_becomes_a_function_of_its_own_keeps_its_line(annotated):
    annotation = annotated("""
        def divides(int n, int[::1] divisors):
            cdef int i
            for i in range(divisors.shape[0]):
                if n % divisors[i] == 0:
                    return True
        """)
    assert list(line_with(annotation, "for i").c) == ["divides", "divides.<kernel>"]


def test_included_files_do_not_disturb_the_lines(annotated, tmp_path):
    (tmp_path / "more.pxi").write_text("def f(a):\n    return a + a\n")
    annotation = annotated('include "more.pxi"\n\n')
    assert [line.score for line in annotation.lines] == [0, 0]


HOSTILE = '''
def f(a):  # </style></code><script>document.title = "owned"</script>\x1b[2J\x0c
    for b in a:
        b["</pre><img src=x onerror=alert(1)>`"] += a[" & "]
'''


@pytest.mark.parametrize("name", ["<i>.pyx", "<i>.py"])
def test_source_text_stays_text(annotated, name):
    annotation = annotated(HOSTILE, name)
    page = as_page(annotation)
    assert not re.search("<(script|img|i)[ >]", page)
    shown = re.findall(r'<code class="shade\d[^>]*>(.*?)</code>', page)
    assert [html.unescape(re.sub("<.*?>", "", line)) for line in shown] == HOSTILE.split("\n")[:-1]
    assert "\x1b" not in as_text(annotation, colour=False)


def test_the_command_explains_faults_and_spares_other_files(folder):
    folder.write({"bad.pyx": "def f(:\n", "m.pyx": "x = 1\n", "m.html": "mine", "fails.py": "raise SystemExit(3)"})
    assert "bad.pyx:1:" in folder.autoc("annotate", "bad.pyx", status=1)
    assert "Traceback" not in folder.autoc("annotate", "absent.pyx", status=1)
    assert "was not written by autoc" in folder.autoc("annotate", "m.pyx", status=1)
    assert folder.read("m.html") == "mine"
    folder.autoc("annotate", "m.pyx", "-o", "m.html")
    assert folder.autoc("annotate", "m.pyx") == "m.html\n"
    assert "status 3" in folder.autoc("annotate", "m.pyx", "--run", "fails.py", status=1)


def shares(text):
    """The percentage of the time, by the comment on each line."""
    return {mark: int(share) for share, mark in re.findall(r"ms +(\d+)% \|.*# (\w+)", text)}


def test_a_run_gives_time_to_c_loops_and_to_the_lines_that_call_out(folder):
    folder.write({"pkg/__init__.py": "", "pkg/work.pyx": """
        from libc.time cimport clock, CLOCKS_PER_SEC
        def work(callback):
            cdef long end = clock() + CLOCKS_PER_SEC // 4
            while clock() < end: pass  # spins
            callback()  # calls
            return [str(i) for i in range(10)]  # looks
        """, "main.py": """
        import sys, time
        from pkg.work import work
        def burn():
            end = time.process_time() + 0.25
            while time.process_time() < end: pass
        work(burn)
        print(sys.argv[1:])
        """})
    text = folder.autoc("annotate", "pkg/work.pyx", "--text", "--run", "main.py", "--args", "-x", "1")
    found = shares(text)
    assert "['-x', '1']" in text
    assert min(found["spins"], found["calls"]) > 10 > found.get("looks", 0), text


def test_a_run_times_bytecode_too_and_shows_observed_types(folder):
    folder.write({"main.py": """
        import json, time
        def native(a, b):
            end = time.process_time() + 0.5
            while time.process_time() < end:
                for _ in range(1000): c = a * b + a  # native
        def interpreted():
            end = time.process_time() + 0.25
            while time.process_time() < end: locals()  # bytecode
        native(*json.loads("[1.5, 2.5]"))
        interpreted()
        """})
    text = folder.autoc("annotate", "main.py", "--text", "--run", "main.py")
    assert min(shares(text)["native"], shares(text)["bytecode"]) > 10, text
    assert "a: float (observed)" in text


# Appended to the page: what a reader sees, before and after a click.
PROBE = """<script>
const row = text => [...document.querySelectorAll("[data-line]")].find(each => each.innerText.includes(text));
const colour = element => getComputedStyle(element).backgroundColor;
const slow = row("# mixed"), seen = {before: slow.innerText};
slow.querySelector("summary").click();
Object.assign(seen, {
    after: slow.innerText, title: document.title, loaded: performance.getEntriesByType("resource").length,
    slow: colour(slow.querySelector("code")), fast: colour(row("# plain C").querySelector("code")),
    colours: new Set([...slow.querySelectorAll("code, code *")].map(each => getComputedStyle(each).color)).size,
    hostile: row("owned").querySelector("code").innerText});
document.body.textContent = JSON.stringify(seen);
</script>"""


def test_the_page_in_a_browser(folder, need):
    folder.write({"m.pyx": KERNEL + HOSTILE})
    folder.autoc("annotate", "m.pyx")
    folder.write({"probed.html": folder.read("m.html") + PROBE})
    output = folder.run(
        need("chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update", f"--user-data-dir={folder.path}/browser",
        *["--no-sandbox"] * (os.geteuid() == 0), "--dump-dom", (folder.path / "probed.html").as_uri())
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", output)[1]))
    assert "typed memoryview" in seen["before"] and "ac_operator_mul" not in seen["before"]
    assert "ac_operator_mul" in seen["after"]
    red, green, blue = map(int, re.findall(r"\d+", seen["slow"]))
    assert seen["fast"] == "rgb(255, 255, 255)" and blue < 200 < min(red, green)
    assert (seen["title"], seen["loaded"]) == ("m.pyx", 0) and seen["colours"] > 1
    assert '<script>document.title = "owned"</script>' in seen["hostile"]
