"""Scopes for the forking functions that no build serves: with AUTOC_MODE=off, and in a script that is running."""

from _frozen_importlib_external import SourceFileLoader
from warnings import catch_warnings

from autoc.compiler.tasks import compile_python, may_use_tasks, uses_tasks
from autoc_cache import read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, FrameType


class ScopingLoader(SourceFileLoader):
    """It keeps no .pyc, which an import without the hook would load too."""

    def get_code(self, fullname: str) -> "CodeType":
        return compile_python(self.get_data(self.path), self.path)


def loader_without_builds(module: str, path: str) -> SourceFileLoader:
    try:
        with catch_warnings(action="ignore"):  # the import itself gives them
            forks = uses_tasks(read_file(path))
    except (OSError, SyntaxError, ValueError):  # the standard loader says what is wrong
        forks = False
    return (ScopingLoader if forks else SourceFileLoader)(module, path)


def give_scopes(frame: "FrameType", source: bytes) -> bool:
    """Make the functions of the script in `frame` what an import would have made them. False if that cannot be done.

    The script's own code cannot be replaced, so its constants are: the definitions still to come then find theirs.
    """
    running = frame.f_code
    if not may_use_tasks(source) or compile(source, running.co_filename, "exec", dont_inherit=True) != running:
        return False
    import ast
    import gc

    from autoc.compiler.tasks.rewrite import parse_python

    tree, plan = parse_python(source, running.co_filename)
    exec(compile(ast.Module(plan.prelude, []), running.co_filename, "exec"), frame.f_globals)
    scoped = compile(tree, running.co_filename, "exec", dont_inherit=True)
    changed = {id(old): new for old, new in _pairs(running, scoped) if old != new}
    for found in gc.get_referrers(frame.f_globals) if changed else ():
        if issubclass(type(found), type(give_scopes)) and (code := changed.get(id(found.__code__))):
            if code.co_freevars == found.__code__.co_freevars:
                found.__code__ = code
    for index, constant in enumerate(running.co_consts):
        if id(constant) in changed:
            _replace_item(running.co_consts, index, changed[id(constant)])
    return True


def _pairs(old: "CodeType", new: "CodeType") -> "Iterator[tuple[CodeType, CodeType]]":
    olds, news = ([item for item in code.co_consts if type(item) is type(code)] for code in (old, new))
    for pair in zip(olds, news):
        yield pair
        yield from _pairs(*pair)


def _replace_item(items: tuple[object, ...], index: int, item: object) -> None:
    """The old item keeps its reference, since it may be running."""
    import ctypes

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(item))
    ctypes.c_void_p.from_address(id(items) + tuple.__basicsize__ + index * tuple.__itemsize__).value = id(item)
