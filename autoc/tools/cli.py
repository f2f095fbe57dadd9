"""`python -m autoc`: the arguments of each command, and the commands that are short."""

import argparse
import ast
import os
import re
import sys
import time
from collections.abc import Sequence
from typing import Any

import autoc
from autoc.hook import finder
from autoc.hook.loaders import CythonLoader, Options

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
        subparser.add_argument("-X", "--directive", action="append", default=[], type=_directive,
                               metavar="NAME=VALUE", help="a default Cython directive, as in install()")
    run.add_argument("script", metavar="SCRIPT")
    run.add_argument("arguments", nargs=argparse.REMAINDER, metavar="...", help="the script's arguments")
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


def _directive(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, ast.literal_eval(value)
    except (SyntaxError, ValueError):
        return name, value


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
    from autoc.tools.status import format_size, is_under, report_of
    from autoc_cache.upkeep import clean

    def is_chosen(manifest: dict[str, Any]) -> bool:
        return "report" in manifest and is_under(report_of(manifest)["path"], arguments.paths)

    store = _options().store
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
    options = finder.options
    assert options is not None
    loader = finder.loader_for_file("__main__", path, options)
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
