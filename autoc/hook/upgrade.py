"""Turning the functions of a .py module native in place, whenever its build arrives.

Functions hide in closures, registries and other modules, so they are found through the garbage collector. A code
object's reference count tells how many there are to find, which nearly always spares a walk of the whole heap.
"""

import _imp
import gc
import marshal
import sys
from _frozen_importlib import _call_with_frames_removed  # type: ignore[attr-defined]
from _frozen_importlib_external import SourceFileLoader

from autoc.hook import Options, import_machinery, note_execution, open_library
from autoc.hook.glimpses import functions_among
from autoc.job import Build, Job
from autoc_cache import key_of, writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _weakref import ref
    from types import CodeType, FunctionType, ModuleType
    from typing import Any
else:
    CodeType = type(open_library.__code__)

IDLE_REFERENCES = 3  # to a code object that nothing uses: its parent's constants, our list, and the counting itself
# `type` wraps these only if they are exactly functions, which native ones need not be.
IMPLICITLY_WRAPPED = ("__new__", "__init_subclass__", "__class_getitem__")


class PythonLoader(SourceFileLoader):
    """Loads exact Python: the body runs as bytecode, and its functions turn native when their build is there."""

    def __init__(self, name: str, path: str, options: Options) -> None:
        super().__init__(name, path)
        self.options = options

    @import_machinery
    def exec_module(self, module: "ModuleType") -> None:
        try:
            upgrade = Upgrade(self.options.job(self.name, self.path, cython=False), self.options, vars(module))
            upgrade.start(upgrade.code, may_defer=not self.options.includes(self.name))
        except (ImportError, SyntaxError) as error:
            error.__traceback__ = None
            raise
        note_execution(module, upgrade)
        _call_with_frames_removed(exec, upgrade.code, vars(module))
        upgrade.attach(body_is_done=True)


class Upgrade:
    """One execution of a module. `code` comes from the very bytes that the build was made from."""

    def __init__(self, job: Job, options: Options, namespace: "dict[str, Any]") -> None:
        self.job = job
        self.options = options
        self.namespace = namespace
        self.handle: Any = None  # once bound
        self.unbound: list[Any] = []  # a handle on its way; a list, so that exactly one thread takes it
        self.body_is_done = False
        self.functions: dict[int, ref[FunctionType]] = {}
        self.build = options.stored_build(job)
        name = self.build.manifest["code"] if self.build else None
        data = self.build.store.get(name) if self.build and name else options.store.recall(self._bytecode_key())
        self.is_freshly_compiled = not data
        if data:
            self.code: CodeType = marshal.loads(data)
            _imp._fix_co_filename(self.code, job.path)  # type: ignore[attr-defined]
        else:
            from autoc.compiler.tasks import compile_python

            self.code = compile_python(job.source, job.path)

    def _bytecode_key(self) -> str:
        """Of the memo that stands in for a .pyc while there is no build."""
        return key_of("bytecode", self.job.key(self.options.store))

    def start(self, running: CodeType, may_defer: bool = False) -> None:
        """Load the build or ask for one. `running` is the module's code object: `self.code`, or one equal to it."""
        self.code = running
        self.codes = list(_nested_codes(running))
        self.idle_references = IDLE_REFERENCES * len(self.codes)
        options = self.options
        if self.build is None and options.mode == "background" and not options.wait:
            from autoc.build.client import Surroundings
            from autoc.hook.frames import import_frames

            self.surroundings, self.destination = Surroundings(), writable(options.store)
            if may_defer and len(import_frames()) > 1:
                from autoc.hook.deferral import defer

                if self.is_freshly_compiled:
                    options.store.remember(self._bytecode_key(), marshal.dumps(running))
                defer(self)
            else:
                from autoc.hook.background import build_later

                build_later(self)
        else:
            try:
                self.build, handle = (self.build, open_library(self.build)) if self.build else options.load(self.job)
                self.unbound.append(handle)
            except (ImportError, OSError):
                if options.mode == "prebuilt":
                    raise

    def land(self, build: Build) -> None:
        """Take a build that has arrived, on any thread."""
        try:
            self.unbound.append(open_library(build))
        except (ImportError, OSError):
            return  # the bytecode goes on running
        self.build = build
        self.attach(between_statements=False)

    def attach(self, body_is_done: bool = False, between_statements: bool = True) -> None:
        """Make the functions that exist native. Without a build, note them, since `gc.freeze` would hide them."""
        self.body_is_done |= body_is_done
        self._find_functions()
        try:
            handle = self.unbound.pop()
        except IndexError:
            handle = None
        if handle is not None:
            before = self._references()
            handle.bind(self.namespace, self.code)
            self.idle_references += self._references() - before
            self.handle = handle
        if self.handle is not None:
            classes_exist = between_statements or self.body_is_done
            for function in self._living():
                if classes_exist or function.__code__.co_name not in IMPLICITLY_WRAPPED:
                    self.handle.attach(function)

    def _references(self) -> int:
        return sum(map(sys.getrefcount, self.codes))

    def _living(self) -> "list[FunctionType]":
        return [function for reference in list(self.functions.values()) if (function := reference()) is not None]

    def _find_functions(self) -> None:
        expected = self._references() - self.idle_references  # too high while one runs, which costs only time
        ours = set(map(id, self.codes))
        for search, where in (gc.get_objects, 0), (gc.get_objects, 1), (gc.get_referrers, self.namespace):
            if len(self._living()) >= expected:
                return
            self.functions.update({id(found()): found for found in functions_among(search, where, ours)})


def _nested_codes(code: CodeType) -> list[CodeType]:
    children = [constant for constant in code.co_consts if type(constant) is CodeType]
    return children + [nested for child in children for nested in _nested_codes(child)]
