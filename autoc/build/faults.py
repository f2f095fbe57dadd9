"""From whatever went wrong in a build to one short diagnostic. The long story goes to a log in the cache."""

from __future__ import annotations

import os
import re
import shlex
import traceback
from collections.abc import Sequence
from linecache import getline

from autoc.build.objects import LINE_MARK
from autoc.compiler.diagnostics import Diagnostic
from autoc.compiler.semantics.program import LINES_PER_FILE
from autoc.job import Job
from autoc_cache import Store, key_of, read_file, write_atomically

Externs = Sequence[tuple[str, str, int]]

COMPILER_ERROR = re.compile(r"^(?P<path>.+?):(?P<line>\d+):(?:(?P<column>\d+):)? (?:fatal )?error: (?P<text>.*)", re.M)
OTHER_ERROR = re.compile(r"^.*(error|cannot |undefined |multiple definition|not found).*", re.M | re.I)
# As GNU's tools and LLVM's say it.
ABSENT = re.compile(r"(?:cannot find|unable to find library) -l(?P<library>:?[^\s:]+)|^[^\s:]+: (?:(?:fatal )?error: |"
                    r"cannot find )(?:no such file or directory: ')?(?P<file>(?!-l)[^:\n]+)(?:: No such file|'$)", re.M)
# Faults of the machine, which the next attempt may not meet.
PASSING = re.compile(r"No space left|quota exceeded|File too large|File size limit|Killed|Terminated|out of memory|"
                     r"Cannot allocate memory|Resource temporarily unavailable")
CLASH = re.compile(r"conflicting|redeclar|redefinition|ambiguating|conflicts with|declared as different|"
                   r"follows non-static|"
                   r"expected (identifier|unqualified-id|declaration spec|parameter declarator|member name)")
NO_ADDRESS = re.compile(r"undeclared|was not declared|lvalue required|not assignable|address of an rvalue")


def about_file(path: str, message: str) -> Diagnostic:
    return Diagnostic(message, path, 0, 0, "")


def explain_exception(error: BaseException, job: Job, store: Store) -> Diagnostic:
    if isinstance(error, OSError):
        return about_file(job.path, f"cannot build in {store.folder}: {error}")
    log = _log(store, job, ".log", os.fsencode("".join(traceback.format_exception(error))))
    summary = traceback.format_exception_only(error)[-1].strip().partition("\n")[0][:200]
    return about_file(job.path, f"internal error in autoc ({summary}); please report it{log}")


def explain_script_error(error: BaseException, path: str) -> Diagnostic:
    """An exception in a .pyxbld, at the script's own line."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    if isinstance(error, SyntaxError) and error.filename == path:
        lines.append(error.lineno)
    message = traceback.format_exception_only(error)[-1].strip()
    return _at(message, path, lines[-1] or 0) if lines else about_file(path, message)


def explain_tool_error(
    command: list[str], status: int, output: str, job: Job, store: Store, externs: Externs, files: Sequence[str] = ()
) -> Diagnostic:
    """The first real error of the C compiler or the linker, at the declaration that led to it if there is one."""
    log = _log(store, job, ".log", os.fsencode(f"{shlex.join(command)}\n\n{output}"))
    tool = "the C compiler" if "-c" in command else "the linker"
    if status < 0:  # whatever was printed is about the remains of its work
        return about_file(job.path, f"{tool} failed: it was killed by signal {-status}{log}")
    if absent := ABSENT.search(output):
        name = f"-l{absent['library']}" if absent["library"] else f"file {os.path.basename(absent['file'])}"
        message = f"cannot find the {name}" if absent["file"] else (
            f"cannot find the library {name[2:]!r}; install its development package, or name its folder with "
            "`# distutils: library_dirs = folder`")
        return _at_extern(message + log, [name], externs) or about_file(job.path, message + log)
    error = COMPILER_ERROR.search(output)
    # It comes first: an assembler complains of the half that it got from a compiler that was killed.
    cause = re.search(rf"(?m)^\S.*({PASSING.pattern}).*", output)
    if error is None or cause:
        line = cause or OTHER_ERROR.search(output)
        text = line[0] if line else output.strip().partition("\n")[0] or f"{command[0]} ended with status {status}"
        message = f"{tool} failed: {text.replace(store.root, '...')[:300]}{log}"
        return _at_extern(message, re.findall(r"[`'](\w+)'", text), externs) or about_file(job.path, message)
    path, line_number, text = os.path.normpath(error["path"]), int(error["line"]), error["text"]
    if missing := re.match(r"'?(.*)(?:: No such file|' file not found)", text):
        names = [missing[1], f"<{missing[1]}>"]
        text = f"cannot find the header {missing[1]}"
    else:
        names = re.findall(r"'(?:struct |union |enum )?(\w+)'", text)
    if path.startswith(store.root) and (fault := _misused_name(error, names, externs, log)):
        return fault
    if not missing and (origin := _cpp_origin(output, error, store, files)):
        if "autoc::implicitly<" in getline(path, line_number) and re.search("could not convert|to 'implicitly'", text):
            text += "; if the constructor is explicit, call it by its class's name"
        return _at(f"{tool} failed: {text}{log}", *origin)
    if path.startswith(store.root):
        kept = _log(store, job, os.path.splitext(path)[1], read_file(path), label="generated C")
        message = f"{tool} failed: {text}"
        placed = _at_extern(message + log, names, externs) or _at_origin(message + log, path, line_number, job, store)
        placed = placed or _at_extern(message + log, re.findall(r"\w+", getline(path, line_number)), externs)
        return placed or about_file(job.path, f"{message}, at line {line_number} of the generated code{log}{kept}")
    chain = [path, *re.findall(r"from (.+?):\d+[,:]", output[: error.start()])]  # the headers that led here
    headers = [name for name, _, _ in externs if any(f"/{link}".endswith(f"/{name.strip('<>')}") for link in chain)]
    return _at_extern(f"{tool} failed: {path}:{line_number}: {text}{log}", headers, externs) or _at(
        f"{tool} failed: {text}{log}", path, line_number, int(error["column"] or 1) - 1
    )


def _misused_name(error: re.Match[str], quoted: list[str], externs: Externs, log: str) -> Diagnostic | None:
    """A C name of the module's that a header has taken, or a macro that is used as a variable or a function pointer."""
    text, line = error["text"], getline(error["path"], int(error["line"]))
    if CLASH.search(text):
        name = "".join([*quoted, *re.findall(r"\w+", line[int(error["column"] or 1) - 1:])][:1])
        return _at_extern(f"a header already uses the C name {name!r}; choose another, as in `{name} \"my_{name}\"` "
                          f"({text}){log}", [name], externs)
    is_unknown = "declared" in text
    for name in (quoted if is_unknown else re.findall(r"\w+", line)) if NO_ADDRESS.search(text) else ():
        use = f"{name!r} is a macro, or no header declares it" if is_unknown else f"{name!r} is a macro or a constant"
        for noted, path, number in externs:
            if noted == f"&{name}" and not re.search(rf"\b{name}\(", line):
                return _at(f"{use}, so it has no address and cannot be assigned ({text}){log}", path, number,
                           getline(path, number).find(name))
    return None


def _cpp_origin(output: str, error: re.Match[str], store: Store, files: Sequence[str]) -> tuple[str, int] | None:
    """The file and line that generated C++ comes from, if the error is in that or in a template that it uses."""
    uses = re.findall(r"(?m)^(.+?):(\d+):\d+: +required from here", output[: error.start()])  # as gcc says it
    notes = output[error.end() :].partition(" error: ")[0]
    uses += re.findall(r"(?m)^(.+?):(\d+):\d+: note: in instantiation of .* here", notes)  # as clang does
    path, line = uses[-1] if uses else (error["path"], error["line"])
    is_generated = os.path.normpath(path).startswith(store.root)
    mark = re.search(LINE_MARK, os.fsencode(getline(path, int(line)))) if is_generated else None
    file, number = divmod(int(mark[1]), LINES_PER_FILE) if mark else (len(files), 0)
    return (files[file], number) if file < len(files) else None


def _at_origin(message: str, path: str, line: int, job: Job, store: Store) -> Diagnostic | None:
    from autoc.build.origins import origin_of  # which loads the compiler

    origin = origin_of(os.fsdecode(read_file(path)).split("\n")[:line], job, store) if job.cython else None
    return _at(message, *origin) if origin else None


def explain_load_error(text: str, path: str, externs: Externs) -> Diagnostic:
    if symbol := re.search(r"undefined symbol: (\w+)", text):
        message = (f"nothing defines the C symbol {symbol[1]!r}; name its source or library in a comment such as "
                   "`# distutils: sources = file.c` or `# distutils: libraries = name`")
        return _at_extern(message, [symbol[1]], externs) or about_file(path, message)
    return about_file(path, f"cannot load the compiled module: {text}")


def _at_extern(message: str, names: Sequence[str], externs: Externs) -> Diagnostic | None:
    for wanted in names:
        for name, path, line in externs:
            if name == wanted and os.path.exists(path):
                return _at(message, path, line, getline(path, line).find(name))
    return None


def _at(message: str, path: str, line: int, column: int = -1) -> Diagnostic:
    text = getline(path, line).rstrip("\n")
    return Diagnostic(message, path, line, column if column >= 0 else len(text) - len(text.lstrip()), text)


def _log(store: Store, job: Job, suffix: str, content: bytes, label: str = "details") -> str:
    """Keep a file for the curious. Returns a remark on where it is."""
    try:
        path = f"{store.subfolder('logs')}/{key_of(job.path)}{suffix}"
        write_atomically(path, content)
    except OSError:
        return ""
    return f" ({label}: {path})"
