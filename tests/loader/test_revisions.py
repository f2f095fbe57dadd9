"""Hot generic code leads to a rebuild with the types that it has met."""

import pytest

SOURCE = """
def total(values, scale):
    result = values[0]
    for value in values:
        result = result + value * scale
    return result

def make(scale):
    return lambda values: total(values, scale)
"""
FIRST = "import autoc; autoc.install(include=['m'])"
WAITING = "import autoc; autoc.install(include=['m'], wait=True)"
# `work` keeps generic code busy for several reports. `reports` counts them.
WORK = """
import m, time
from autoc.hook import profiles
reports, hear = [], profiles.hear
profiles.hear = lambda *report: reports.append(report) or hear(*report)

def work(item=0.5, function=m.total):
    before = len(reports)
    for _ in range(1000):
        assert function([item] * 2000, item) == item + 2000 * item * item
    return len(reports) - before

def work_until(condition, item=0.5):
    until(lambda: [work(item), time.sleep(0.05), condition()][-1])
"""


def start(project, name="m.py", source=SOURCE):
    project.write(name, source)
    project.command("build", name)


def links(project):
    return sum(step[0] == "link" and step[-1].endswith("module.so") for step in project.steps())


def entry(project):
    (only,) = project.status("m.py", "m.pyx")["entries"]
    return only


def test_running_functions_switch_and_the_next_process_starts_there(project):
    start(project)
    project.run(WORK + """
from autoc.hook import upgrade_of
closure, upgrade = m.make(0.5), upgrade_of(vars(m))
first = upgrade.handle
assert work()
work_until(lambda: upgrade.handle is not first)
assert work(function=lambda values, scale: closure(values)) == 0 and autoc.is_native(closure)
assert not any([work() for _ in range(20)])
assert m.total([1, 2**70], 3) == 4 + 3 * 2**70
""", FIRST)
    builds = project.builds()
    assert project.run(WORK + "print(work())", FIRST) == "0"
    assert project.builds() == builds and entry(project)["revision"] == 1
    assert {"function": "total", "line": 2, "text": "scale", "type": "float"} in entry(project)["observed"]
    assert "scale: float" in project.command("status")
    assert project.run("import m, sys; print([name for name in sys.modules if 'profile' in name or 'revis' in name])",
                       FIRST) == "[]"


def test_pyx_is_revised_for_its_next_load_which_can_wait_for_that(project):
    start(project, "m.pyx")
    with project.stalling():
        assert project.run(WORK + "print(work() > 0)", FIRST) == "True"  # and exits, though the build cannot end
        project.until(project.stalled)
        assert project.run(WORK + "print(work() > 0)", FIRST) == "True"
        waiter = project.start(WORK + "print(work())", WAITING)
    assert project.finish(waiter) == "0"
    assert links(project) == 2


def test_rebuilds_are_bounded(project):
    start(project)
    for item, revision in ((0.5, 1), (2, 2), (0.5, 3)):
        # A newer observation must be about as hot as the one that it overturns.
        project.run(WORK + f"""
from autoc.job import look_up
build = autoc.hook.upgrade_of(vars(m)).build
assert build.manifest.get("revision", 0) == {revision - 1}
work_until(lambda: look_up(build.store, build.job).manifest != build.manifest, {item})
""", WAITING)
    assert project.run(WORK + "print(work(2), work(0.5), work(True))", WAITING) == "0 0 0"
    assert links(project) == 4


def test_failed_revision_leaves_the_build_and_counts(project):
    start(project)
    (project.tools / "fail").write_text("the compiler has gone")
    for _ in range(4):
        assert project.run(WORK + "print(work() > 0, autoc.is_native(m.total))", WAITING) == "True True"
    builds = project.builds()
    project.run(WORK + "work()", WAITING)
    assert project.builds() == builds
    assert (entry(project)["revision"], entry(project)["error"], entry(project)["observed"]) == (3, None, [])


@pytest.mark.parametrize("setting", ["import os; os.environ['AUTOC_MODE'] = 'prebuilt'",
                                     "import autoc_cache; autoc_cache.Store.is_writable = lambda store: False"])
def test_cache_that_must_not_change_does_not(project, setting):
    start(project)
    before = {path: path.read_bytes() for path in (project.store / "entries").iterdir()}
    assert project.run(WORK + "print(work() > 0)", f"{setting}\n{FIRST}") == "True"
    assert {path: path.read_bytes() for path in (project.store / "entries").iterdir()} == before


def test_forks_and_threads_share_one_revision(project):
    start(project)
    project.run(WORK + """
import os, threading
upgrade = autoc.hook.upgrade_of(vars(m))
first = upgrade.handle
children = []
while len(children) < 3 and (not children or children[-1]):
    children.append(os.fork())
thread = threading.Thread(target=work_until, args=[lambda: upgrade.handle is not first])
thread.start()
until(lambda: not thread.is_alive())
if not children[-1]:
    os._exit(upgrade.handle is first)
assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]
""", FIRST)
    assert links(project) == 2


def test_abandoned_revision_is_asked_for_again(project):
    start(project)
    project.run(WORK + "profiles._submit = lambda job, build: None; work()", FIRST)
    project.run("import m", FIRST)
    assert links(project) == 1
    project.run("from autoc.hook import profiles; profiles.ABANDONED_SECONDS = 0; import m", FIRST)
    project.until(lambda: entry(project)["revision"] == 1)


def test_no_rebuild_for_cold_code_or_types_that_gain_nothing(project):
    start(project)
    project.run(WORK + """
assert m.total([0.5] * 1000, 2.0) == 1000.5 and not reports
for _ in range(1000):
    m.total([1j] * 2000, 1j)
assert reports
""", FIRST)
    project.run("import m", WAITING)
    assert links(project) == 1


def test_program_does_not_see_a_report(project):
    start(project, "m.pyx")
    project.run(WORK + """
import sys, threading
profiles.hear = lambda *report: reports.append(threading.get_ident()) or 1 / 0
called = set()
sys.setprofile(lambda frame, event, argument: called.add(frame.f_code.co_name))
assert work()
sys.setprofile(None)
assert called <= {"work", "total", "<module>"} and threading.get_ident() not in reports
""", FIRST)


def test_arrays_are_observed_with_their_formats(project):
    pytest.importorskip("numpy")
    start(project, source="def f(a, b, c):\n    for _ in range(10**6):\n        a[0, 0], b[0], c[0]\n")
    assert project.run("""
        import array, m, numpy
        from autoc.hook import profiles
        seen = set()
        profiles.hear = lambda namespace, samples, rate: seen.update(name for _, name, _ in samples)
        m.f(numpy.zeros((2, 2), "int32"), array.array("f", [0]), numpy.zeros(1, "datetime64[s]"))
        print(*sorted(seen))
        """, FIRST) == "array:f,1 ndarray:i,2 numpy.ndarray"
