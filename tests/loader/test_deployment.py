"""Where the cache lives, who may use it, and how it travels: CI, images and clusters."""

import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from autoc.build.targets import portable_target
from autoc_cache import LAYOUT

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")
USE_ALL = "import pkg.fast, pkg.typed; print(pkg.fast.f(), pkg.typed.f(), autoc.is_native(pkg.typed.f))"


def write_application(project, folder):
    project.write(f"{folder}/pkg/__init__.py", "")
    project.returns(f"{folder}/pkg/fast.pyx", "LIMIT + g()", """\
        # distutils: include_dirs = ../include
        cdef extern from "limit.h":
            int LIMIT
        include "more.pxi"
        """)
    project.write(f"{folder}/pkg/more.pxi", "def g():\n    return 2\n")
    project.write(f"{folder}/include/limit.h", "#define LIMIT 40\n")
    project.returns(f"{folder}/pkg/typed.py", 7)


def test_default_cache_is_private(project):
    del project.env["AUTOC_CACHE_DIR"]
    project.run("", popen={"umask": 0})
    assert stat.S_IMODE((project.root / "home/.cache/autoc").stat().st_mode) == 0o700
    project.run("", XDG_CACHE_HOME=str(project.root / "elsewhere"))
    assert (project.root / "elsewhere/autoc" / LAYOUT).is_dir()


def test_home_that_cannot_be_written(project):
    project.returns("m.pyx", 42)
    del project.env["AUTOC_CACHE_DIR"]
    home = project.write("a_file", "") / "home"  # even root cannot create this
    spare = project.root / f"tmp/autoc-{os.geteuid()}"
    project.run("", HOME=str(home))
    assert stat.S_IMODE(spare.stat().st_mode) == 0o700
    project.store.replace(spare / LAYOUT)
    assert project.value(HOME=str(home)) == project.value(HOME=str(home), AUTOC_MODE="prebuilt") == "42"


@pytest.mark.parametrize("opened", ["cache", "store", pytest.param("owner", marks=needs_root)])
def test_cache_that_others_can_write_is_not_used(project, opened):
    project.returns("m.pyx", 42)
    assert project.value() == "42"
    if opened == "owner":
        os.chown(project.store, NOBODY, NOBODY)
    else:
        getattr(project, opened).chmod(0o757)
    status, _, err = project.outcome(project.start("import m", AUTOC_MODE="prebuilt"))
    assert status == 1 and "other users can write" in err and "no build" in err


def test_cache_over_its_cap_keeps_the_latest_build(project):
    for number in range(2):
        project.returns(f"m{number}.pyx", number)
    project.value("m0")
    for entry in project.store.glob("entries/*"):
        os.utime(entry, (0, 0))
    project.value("m1", AUTOC_CACHE_SIZE="1K")
    project.until(lambda: [entry["module"] for entry in project.status()["entries"]] == ["m1"])
    assert project.value("m1", AUTOC_MODE="prebuilt") == "1"


def test_prebuilt_cache_serves_a_moved_checkout_with_no_compiler(project):
    write_application(project, "built")
    project.run("", AUTOC_PREBUILD=f"built/pkg{os.pathsep}built", AUTOC_ARCH="native")
    (project.src / "built").rename(project.src / "moved")
    cache = project.cache.rename(project.root / "shipped")
    del project.env["CC"]
    assert project.run(USE_ALL, cwd="moved", AUTOC_CACHE_DIR=str(cache), AUTOC_MODE="prebuilt", PATH="") == "42 7 True"


@needs_root
def test_cache_built_by_root_serves_another_user_read_only(project):
    with tempfile.TemporaryDirectory(dir="/tmp") as image:
        os.chmod(image, 0o755)
        write_application(project, "app")
        shutil.copytree(project.src / "app", f"{image}/app")
        project.env["AUTOC_CACHE_DIR"] = f"{image}/cache"
        project.command("build", cwd="../home", popen={"umask": 0o077})  # nothing to build, but it makes the store
        shutil.copytree(project.store / "files", f"{image}/cache/{LAYOUT}/files", dirs_exist_ok=True)
        shutil.copytree(project.store / "entries", f"{image}/cache/{LAYOUT}/entries", dirs_exist_ok=True)
        project.command("build", "app", popen={"umask": 0o077})
        # The interpreter and autoc may lie where only root can read, so the user changes once they are loaded.
        first = ("import os, autoc.hook.upgrade, autoc.hook.classify;"
                 f"autoc.job.FINGERPRINT.exact(autoc.job.Store('{image}'));"
                 f"os.chdir('{image}/app'); os.setgid({NOBODY}); os.setuid({NOBODY}); autoc.install()")
        before = {path: path.stat().st_mtime_ns for path in Path(image, "cache").rglob("*")}
        assert project.run(USE_ALL, first, PATH="", CC="") == "42 7 True"
        assert before == {path: path.stat().st_mtime_ns for path in Path(image, "cache").rglob("*")}


def test_miss_in_a_read_only_cache_builds_in_the_temporary_folder(project):
    project.returns("m.pyx", 42)
    spare = project.root / f"tmp/autoc-{os.geteuid()}"
    shutil.copytree(project.cache, spare, copy_function=os.link)
    # Root can write anywhere, so the answer is staged.
    first = f"import autoc, autoc_cache; autoc_cache.Store.is_writable = lambda store: store.folder == '{spare}'\n"
    assert project.value(first=first + "autoc.install()") == "42"
    builds = project.builds()
    assert project.value(first=first + "autoc.install()") == "42"
    assert project.builds() == builds and not project.status()["entries"]


def test_prebuild_raises_on_any_failure(project):
    project.write("a.pyx", "def f(:\n")
    project.write("deep/b.pyx", "def g(:\n")
    status, _, err = project.outcome(project.start("", AUTOC_PREBUILD="."))
    assert status == 1 and "CompileError" in err and "a.pyx:1" in err and "b.pyx:1" in err
    assert "absent" in project.outcome(project.start("", AUTOC_PREBUILD="absent"))[2]


@pytest.mark.parametrize("name", ["m.pyx", "m.py"])
def test_prebuilt_mode_never_compiles(project, name):
    project.returns(name, 1)
    assert "python -m autoc build" in project.import_error(AUTOC_MODE="prebuilt")
    assert project.builds() == 0


def test_off_mode_leaves_py_as_bytecode(project):
    project.returns("m.pyx", 1)
    project.returns("n.py", 2)
    assert project.run("import m, n; print(autoc.is_native(m), autoc.is_native(n))", AUTOC_MODE="off") == "True False"


def test_machines_with_different_cpus_share_one_cache(project):
    def on_cpu(change):
        return f"import autoc.job as job; job._memo['cpu'] = job.cpu_features(){change}\nimport autoc; autoc.install()"

    older, newer = on_cpu(".rpartition(' ')[0]"), on_cpu(" + ' future'")
    project.returns("m.pyx", 42)
    assert project.value() == project.value(first=newer, AUTOC_MODE="prebuilt") == "42"
    assert "no build" in project.import_error(first=older, AUTOC_MODE="prebuilt")
    before = project.builds()
    project.run("", AUTOC_PREBUILD=".")
    assert all(f"-march={portable_target()}" in step for step in project.steps()[before:] if step[0] == "compile")
    assert project.value(first=older, AUTOC_MODE="prebuilt") == "42"
    assert sorted(entry["arch"] for entry in project.status()["entries"]) == sorted(["native", portable_target()])
    # Modules for different targets still share one runtime.
    project.returns("n.pyx", 1)
    project.value("n")
    assert project.run(f"""
        import os, n
        os.environ["AUTOC_ARCH"] = {portable_target()!r}; autoc.install()
        import m
        maps = {{line.split()[-1] for line in open("/proc/self/maps") if "libautoc-core" in line}}
        print(len(maps), autoc.is_native(m.f), autoc.is_native(n.f))
        """) == "1 True True"


@pytest.mark.skipif(not shutil.which("ccache"), reason="ccache is not installed")
def test_ccache(project):
    project.env |= {"CC": "ccache gcc", "CCACHE_DIR": str(project.root / "ccache")}
    project.returns("m.pyx", "LIMIT", 'cdef extern from "limit.h":\n    int LIMIT\n')
    for limit in (1, 2):
        project.write("limit.h", f"#define LIMIT {limit}\n")
        assert project.value() == str(limit)
    assert list((project.root / "ccache").rglob("stats"))
