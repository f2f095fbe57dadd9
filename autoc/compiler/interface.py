"""What the compiler is asked for, and what it answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from autoc.compiler.header_interface import Header


class SourceFile(NamedTuple):
    path: str  # shown in diagnostics; in generated C only with `debug_root`
    data: bytes


class Request(NamedTuple):
    module: str  # the full dotted name
    source: SourceFile
    cython: bool  # True for the Cython language (.pyx, pure mode), False for exact Python
    is_package: bool
    directives: Mapping[str, object]  # defaults; `# cython:` comments in the source win
    # find(relative_path, beside) gives the first match on the search path, or None. The folder of the file `beside`
    # is searched first, when given. The compiler reads the user's files in no other way, so the caller learns every
    # dependency, misses included. autoc's own declarations come last on the path.
    find: Callable[[str, str | None], SourceFile | None]
    optimize: int = 0  # sys.flags.optimize of the importing process
    debug_root: str | None = None  # asks for `#line` directives, which name the files from this folder
    # read_header(name, beside, earlier) reads a C header for the file `beside`, as if after the C text `earlier`.
    read_header: Callable[[str, str, list[str]], Header] | None = None
    probes: bool = False  # generic code samples the classes that it meets
    observed: Mapping[str, str] = {}  # what the probes of earlier builds saw; see `observations`
    is_cpp: Callable[[], bool] = bool  # whether the files that were read so far ask for C++


class Translation(NamedTuple):
    units: list[str]  # C files, compiled separately (so in parallel) and linked into one library
    # The files that tracebacks can name, the main source first. The library's `execute` takes their paths at run time.
    files: list[str]
    imports: list[str]  # absolute names of the modules that are imported or cimported at module level
    bytecode: dict[str, str]  # qualified name -> why that function of a .py module stays bytecode
    # (name, file, line) of each header and C name that an `extern` block declares, to place the C compiler's errors
    externs: list[tuple[str, str, int]]
    forks: list[tuple[str, int, str]]  # the function and line of each, and why it is not parallel, or ""
    classes: list[str]  # the names of the module's own
    headers: dict[str, str]  # by file name: what C code includes to use the `public` and `api` declarations
