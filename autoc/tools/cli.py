"""`python -m autoc`: the arguments of each command, and the commands that are short."""

import argparse
import os
import re
import sys
import time
from collections.abc import Sequence
from typing import Any

import autoc
from autoc import hook
from autoc.hook import CythonLoader, Options
from autoc.job import Job
from autoc.tools.arguments import add_directives
from autoc_cache import read_file

SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "": 86400}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        status: int = arguments.command(arguments)
    except KeyboardInterrupt:
        if arguments.command is _run:
            raise  # as from `python script`
        return 130
    except (OSError, ValueError) as error:
        print(f"autoc: {error}", file=sys.stderr)
        return 1
    except autoc.CompileError as error:
        print(error, file=sys.stderr)
        return 1
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="autoc", description="Import .pyx and typed .py modules as native code.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, function: Any, description: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=description, description=description)
        subparser.set_defaults(command=function)
        return subparser

    build = command("build", _build, "build modules ahead of their import")
    build.add_argument("paths", nargs="*", default=["."], metavar="PATH", help="files and folders (default: .)")
    build.add_argument("-j", "--jobs", type=_positive, help="modules at once (default: the number of cores)")
    clean = command("clean", _clean, "remove builds from the cache; by default all of them")
    clean.add_argument("paths", nargs="*", metavar="PATH", help="only the builds of sources at or under these paths")
    clean.add_argument("--older-than", type=_seconds, metavar="AGE", help="only what is unused for 12h, 30d, 8w...")
    status = command("status", _status, "list what is in the cache, and why")
    status.add_argument("paths", nargs="*", metavar="PATH", help="only the sources at or under these paths")
    status.add_argument("--json", action="store_true", help="print JSON")
    run = command("run", _run, "run a script with the hook installed and its own functions compiled")
    run.add_argument("--wait", action="store_true", help="wait for builds instead of starting as bytecode")
    for subparser in (build, run):
        subparser.add_argument("--include", action="append", default=[], metavar="NAME", help="as in install()")
        subparser.add_argument("--exclude", action="append", default=[], metavar="NAME", help="as in install()")
        add_directives(subparser)
    run.add_argument("script", metavar="SCRIPT")
    run.add_argument("arguments", nargs=argparse.REMAINDER, metavar="...", help="the script's arguments")
    annotate = command("annotate", _annotate, "show what each line costs, and why")
    annotate.add_argument("file", metavar="FILE", help="a .pyx or .py file")
    annotate.add_argument("--text", action="store_true", help="print it instead of writing a page")
    annotate.add_argument("--run", metavar="SCRIPT", help="run this script, and add the time that each line takes")
    annotate.add_argument("--args", nargs=argparse.REMAINDER, default=[], help="the rest are the script's arguments")
    stubs = command("stubs", _stubs, "write a .pyi beside each .pyx, or a .pxd for each C header")
    stubs.add_argument("files", nargs="+", metavar="FILE")
    stubs.add_argument("--api", action="store_true", help="write the C header of `api` declarations instead of a .pyi")
    for option, name, meaning in (("-I", "FOLDER", "to search"), ("-D", "MACRO", "to define"),
                                  ("--pkg-config", "NAME", "whose flags to use")):
        stubs.add_argument(option, action="append", default=[], metavar=name, help=f"for a C header: one {meaning}")
    for subparser, suffix in ((annotate, ".html"), (stubs, ".pyi")):
        subparser.add_argument("-o", "--output", metavar="PATH", help=f"instead of the source's path with {suffix}")
        add_directives(subparser)
    command("doctor", _doctor, "check that this machine can build, and say what to mend")
    return parser


def _positive(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def _seconds(text: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)([smhdw]?)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not an age such as 90m, 12h, 30d or 8w")
    return float(match[1]) * SECONDS_PER_UNIT[match[2]]


def _options(prebuilding: bool = False) -> Options:
    options = Options()
    options.read_environment(prebuilding)
    return options


def _build(arguments: argparse.Namespace) -> int:
    from autoc.hook.prebuild import prebuild

    options = _options(prebuilding=True)
    options.mode = "wait"  # an image may set AUTOC_MODE before it builds
    options.add(arguments.include, arguments.exclude, dict(arguments.directive))
    summary = prebuild(arguments.paths, options, options.arch, quiet_seconds=0, limit=arguments.jobs)
    for error in summary.errors:
        print(error, file=sys.stderr)
    print(f"{len(summary.built)} built, {len(summary.cached)} up to date, {len(summary.errors)} failed")
    return 1 if summary.errors else 0


def _clean(arguments: argparse.Namespace) -> int:
    from autoc.tools.status import Selection, format_size, report_of
    from autoc_cache.upkeep import clean

    def is_chosen(manifest: dict[str, Any]) -> bool:
        return "report" in manifest and bool(selection.sources_of(report_of(manifest)))

    store, selection = _options().store, Selection(arguments.paths)
    unused_since = None if arguments.older_than is None else time.time() - arguments.older_than
    freed = clean(store, is_chosen if arguments.paths else None, unused_since)
    print(f"removed {format_size(freed)} from {store.folder}")
    return 0


def _status(arguments: argparse.Namespace) -> int:
    import json

    from autoc.tools.status import describe, survey

    facts = survey(_options().store, arguments.paths)
    print(json.dumps(facts, indent=2) if arguments.json else describe(facts))
    return 0


def _job(path: str, arguments: argparse.Namespace) -> Job:
    from autoc.tools.sources import job_for

    options = _options()
    options.add((), (), dict(arguments.directive))
    return job_for(path, options)


def _write(text: str, output: str | None, source: str, suffix: str, mark: str) -> None:
    """A file that was not named, and that we did not write, is not ours to replace."""
    path = output or os.path.splitext(source)[0] + suffix
    if not output and os.path.exists(path) and mark.encode() not in read_file(path):
        raise ValueError(f"{path} was not written by autoc; name it with -o to replace it")
    with open(path, "w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(text)
    print(path)


def _annotate(arguments: argparse.Namespace) -> int:
    from autoc.tools.annotate import analyse, as_text, page

    if arguments.args and not arguments.run:
        raise ValueError("--args needs --run")
    job = _job(arguments.file, arguments)
    annotation = analyse(job, arguments.file)  # before any run, since it finds the source's faults
    if arguments.run:
        from autoc.tools.annotate.timing import timed

        options = [f"--directive={name}={value!r}" for name, value in arguments.directive]
        options += [f"--include={job.module}", "--", arguments.run, *arguments.args]
        annotation = timed(job, arguments.file, options)
    if not arguments.text:
        _write(page.as_page(annotation), arguments.output, arguments.file, ".html", page.MARK)
    elif arguments.output:
        _write(as_text(annotation, colour=False) + "\n", arguments.output, arguments.file, "", "")
    else:
        print(as_text(annotation, colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
    return 0


def _stubs(arguments: argparse.Namespace) -> int:
    from autoc.tools.stubs import MARK, stub_of

    if arguments.output and arguments.files[1:]:
        raise ValueError("-o needs a single FILE")
    for path in arguments.files:
        if path.endswith(".h"):
            _header_stub(path, arguments)
        elif arguments.api:
            _api_header(path, arguments)
        else:
            _write(stub_of(_job(path, arguments)), arguments.output, path, ".pyi", MARK)
    return 0


def _header_stub(name: str, arguments: argparse.Namespace) -> None:
    from autoc.build.headers.stubs import stub_of
    from autoc_cache import writable

    path = os.path.basename(name).removesuffix(".h") + ".pxd"
    if os.path.exists(path) and not arguments.output:
        raise ValueError(f"{path} exists, and may have been edited; name it with -o to replace it")
    text = stub_of(writable(_options().store), name, arguments.I, arguments.D, arguments.pkg_config)
    _write(text, arguments.output, path, ".pxd", "")


def _api_header(path: str, arguments: argparse.Namespace) -> None:
    from autoc.compiler import driver
    from autoc.compiler.emit.c_headers import MARK
    from autoc.tools.sources import compiling

    job = _job(path, arguments)
    with compiling(job) as request:
        headers = driver.translate(request).headers
    name = f"{job.module.rpartition('.')[2]}_api.h"
    if name not in headers:
        raise ValueError(f"{path} has no `api` declarations")
    _write(headers[name], arguments.output, os.path.join(os.path.dirname(path), name), ".h", MARK)


def _doctor(arguments: argparse.Namespace) -> int:
    from autoc.tools.doctor import examine

    return 0 if examine(_options()) else 1


def _run(arguments: argparse.Namespace) -> int:
    """Run a script as `python script` would: as __main__, with its folder first on sys.path."""
    from autoc.hook import script

    path = os.path.abspath(arguments.script)
    if not os.path.isfile(path):
        print(f"autoc: cannot run {arguments.script}: no such file", file=sys.stderr)
        return 2
    sys.argv[:] = [arguments.script, *arguments.arguments]
    sys.path[: 0 if sys.flags.safe_path else 1] = [os.path.dirname(os.path.realpath(path))]
    autoc.install(arguments.include, arguments.exclude, arguments.wait, dict(arguments.directive))
    options = hook.active
    assert options is not None
    loader = hook.loader_for_file("__main__", path, options)
    module = sys.modules["__main__"] = type(sys)("__main__")
    vars(module).update(__file__=path, __loader__=loader, __cached__=None, __builtins__=sys.modules["builtins"])
    try:
        if isinstance(loader, CythonLoader) or options.mode == "off":
            loader.exec_module(module)
        else:
            script.run(path, module, options)
    except Exception as error:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename != path:  # leave out our own frames
            trace = trace.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        return 1
    return 0
