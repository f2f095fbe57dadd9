"""Whether a .py file is untyped, typed or in Cython's pure mode, from its statements."""

import _ast  # the node classes, without the 4 ms that `ast` takes to import
import sys

from autoc.compiler.tasks import uses_tasks
from autoc.hook import PURE_MODE, TYPED, UNTYPED, kinds_key
from autoc_cache import Store, digest, read_file


def classify_file(store: Store, path: str) -> int:
    """The answer is kept by content, so that a read-only cache spares a moved checkout the parsing."""
    try:
        source = read_file(path)
    except OSError:
        return UNTYPED  # the standard loader says what is wrong
    key = kinds_key(f"{digest(source)} {sys.version_info[:2]}")
    kind: int | None = store.recall(key)
    if kind is None:
        kind = classify(source)
        store.remember(key, kind)
    return kind


def classify(source: bytes) -> int:
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):  # the import itself gives them, with the file's name
            pending = [compile(source, "<source>", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return UNTYPED
    kind = UNTYPED
    while pending:
        node = pending.pop()
        if _imports_cython(node):
            return PURE_MODE
        if isinstance(node, (_ast.FunctionDef, _ast.AsyncFunctionDef)) and _is_annotated(node):
            kind = TYPED
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            pending += getattr(node, block, ())
    return TYPED if kind == UNTYPED and uses_tasks(source) else kind


def _imports_cython(node: object) -> bool:
    if isinstance(node, _ast.Import):
        return any(alias.name.partition(".")[0] == "cython" for alias in node.names)
    return isinstance(node, _ast.ImportFrom) and not node.level and (node.module or "").partition(".")[0] == "cython"


def _is_annotated(function: _ast.FunctionDef | _ast.AsyncFunctionDef) -> bool:
    arguments = function.args
    parameters = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg]
    return function.returns is not None or any(parameter and parameter.annotation for parameter in parameters)
