"""A module to build, and the test of whether a stored build serves it. The hook and the worker share this.

The *key* covers what is known without compiling: source, name, settings, autoc itself and the interpreter. A manifest
adds the CPU features that the build needs, and its *inputs*: every other file that was read, or looked for in vain.
An input records how the file was found and not where, so a moved checkout hits and a shadowing file misses.

A module's manifest holds:
    files     the stored files that it needs: `library`, `code` and the runtime's parts
    library   the extension module; None if the build failed or there was nothing to compile
    code      exact Python only: the marshalled code object
    arch, cpu the target, and the features that it may use
    inputs    see `Input`; `include_dirs` are the places that the compiler's look-ups searched
    sources   the files that tracebacks name: each an index into `inputs`, or MAIN_SOURCE
    imports   the modules to build alongside
    toolchain only after a failure: the compiler's stamp, since another compiler deserves another try
    report    marshalled, as a hit does not need it: what `status` and error messages tell
"""

import os
import sys

from autoc_cache import Store, digest, key_of, read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from autoc_cache import Manifest

    Place = tuple[str, str]  # (anchor, name)
    # (anchor, name, beside, state). `beside` is for SEARCHED alone: None, MAIN_SOURCE or the index of an earlier input.
    Input = tuple[str, str, int | None, str | None]

PACKAGE_FOLDER = os.path.dirname(__file__)
BUILD_FOLDERS = ("build", "compiler", "runtime")  # the parts of autoc that every build depends on
OWN_DECLARATIONS = f"{PACKAGE_FOLDER}/include"  # these are inputs, of the builds that read them
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
FLAG_VARIABLES = ("CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS")
INTERPRETER = (sys.version, sys.abiflags, sys.implementation._multiarch)

# Anchors: what an input's name is relative to.
IN_FOLDER = "folder"  # the source's folder
ON_PATH = "path"  # the first entry of sys.path that has it
SEARCHED = "search"  # the compiler's search path
AS_WRITTEN = "plain"  # absolute, or relative to the working directory
PATTERN = "glob"  # a pattern in the source's folder
MAIN_SOURCE = -1
# An input's state is a file's digest, None if it is absent, IS_FOLDER, or the absolute path that it must still have.
IS_FOLDER = "folder"

_memo: dict[str, str] = {}


class Job:
    def __init__(
        self, module: str, path: str, source: bytes, cython: bool,
        directives: "dict[str, Any]", setup_args: "dict[str, Any]", arch: str,
    ) -> None:
        self.module = module
        self.path = path
        self.source = source
        self.cython = cython
        self.directives = directives if cython else {}
        self.setup_args = setup_args if cython else {}
        self.arch = arch
        self.optimize = sys.flags.optimize
        self.folder, _, filename = path.rpartition("/")
        self.is_package = filename.startswith("__init__.")
        self.root = self.folder.rsplit("/", module.count(".") + self.is_package)[0]  # holds the top-level package
        self.sys_path = [entry for entry in sys.path if isinstance(entry, str)]

    def key_parts(self, store: Store) -> dict[str, object]:
        """What the key covers, named as `status` names a reason to rebuild."""
        environment = os.environ
        # Options in CC count and the program does not: a hit needs no compiler.
        options = [word for name in ("CC", "CXX") for word in environment.get(name, "").split() if word[0] == "-"]
        return {
            "the source": digest(self.source),
            # Exact Python reads its name at run time, so a script and its import share a build.
            "the module name": (self.module, self.is_package) if self.cython else None,
            "the directives": sorted(self.directives.items()),
            "the build settings": self.setup_args,
            "the compiler flags": (options, [environment.get(name, "") for name in FLAG_VARIABLES]),
            "the interpreter": (INTERPRETER, self.optimize),
            "autoc": fingerprint(store),
        }

    def key(self, store: Store) -> str:
        return key_of(*self.key_parts(store).values())

    def locate(self, anchor: str, name: str) -> str | None:
        if anchor == ON_PATH:
            return first_existing(self.sys_path, name)
        return name if anchor == AS_WRITTEN else f"{self.folder}/{name}"

    def search(self, name: str, beside: str | None, include_dirs: "list[Place]") -> str | None:
        """The compiler's look-up."""
        if name.startswith("/"):
            return name if os.path.exists(name) else None
        folders = [] if beside is None else [beside.rpartition("/")[0]]
        folders.append(self.root)
        folders += filter(None, [self.locate(*place) for place in include_dirs])
        return first_existing([*folders, *self.sys_path, OWN_DECLARATIONS], name)

    def replay(self, manifest: "Manifest") -> tuple[list[str], str | None]:
        """Look each input up again. Returns their paths, and the name of the first that differs, if any."""
        paths: list[str] = []
        for anchor, name, beside, state in manifest["inputs"]:
            if anchor == SEARCHED:
                neighbour = None if beside is None else self.path if beside == MAIN_SOURCE else paths[beside]
                path = self.search(name, neighbour, manifest["include_dirs"])
            else:
                path = self.locate(anchor, name)
            if anchor == PATTERN:
                now: str | None = state_of_matches(self.folder, name)
            elif state and state[0] == "/":
                now = path and os.path.abspath(path)
            else:
                now = state_of(path)
            if now != state:
                return paths, name
            paths.append(path or "")
        return paths, None

    def can_run(self, manifest: "Manifest") -> bool:
        """`native` takes whatever this CPU can run. A named target takes only itself: its cache is meant to ship."""
        if self.arch != "native":
            return bool(manifest["arch"] == self.arch)
        return bool(manifest["cpu"] == cpu_features() or set(manifest["cpu"].split()) <= set(cpu_features().split()))


class Build:
    """A stored build that serves a job."""

    def __init__(self, store: Store, job: Job, manifest: "Manifest", input_paths: list[str]) -> None:
        self.store = store
        self.job = job
        self.manifest = manifest
        self.input_paths = input_paths

    def source_paths(self) -> tuple[str, ...]:
        return tuple([self.job.path if source == MAIN_SOURCE else os.path.abspath(self.input_paths[source])
                      for source in self.manifest["sources"]])


def look_up(store: Store, job: Job, loaded: "set[str] | tuple[()]" = ()) -> Build | None:
    """The best stored build for a job, with its files checked, apart from the `loaded` ones."""
    key = job.key(store)
    manifests = store.manifests(key)
    if len(manifests) > 1:
        manifests.sort(key=lambda manifest: ("toolchain" in manifest, -len(manifest["cpu"])))
    for manifest in manifests:
        if not job.can_run(manifest) or ("toolchain" in manifest and manifest["toolchain"] != toolchain_stamp()):
            continue
        paths, changed = job.replay(manifest)
        if changed is None and all(name in loaded or store.get(name) is not None for name in manifest["files"]):
            store.touch(key)
            return Build(store, job, manifest, paths)
    return None


def is_installed_folder(path: str) -> bool:
    path += "/"
    return path.startswith(STANDARD_LIBRARY) or "/site-packages/" in path or "/dist-packages/" in path


def first_existing(folders: list[str], name: str) -> str | None:
    for folder in folders:
        path = f"{folder or '.'}/{name}"
        if os.access(path, os.F_OK):
            return path
    return None


def state_of(path: str | None) -> str | None:
    if path is None or not os.access(path, os.F_OK):  # far cheaper than an exception
        return None
    try:
        return digest(read_file(path))
    except IsADirectoryError:
        return IS_FOLDER
    except OSError:
        return None


def state_of_matches(folder: str, pattern: str) -> str:
    import glob

    names = sorted(glob.glob(pattern, root_dir=folder, recursive=True))
    return key_of([(name, state_of(os.path.join(folder, name))) for name in names])


def toolchain_stamp() -> str:
    """Changes when a C compiler is chosen, installed or upgraded."""
    command = os.environ.get("CC", "")
    names = [word.strip("'\"") for word in command.split()] or ["cc", "gcc", "clang"]
    programs = [name if "/" in name else first_existing(os.get_exec_path(), name) for name in names]
    return key_of(command, [_stamps([program]) for program in programs if program])


def cpu_features() -> str:
    """This CPU's features, as Linux names them."""
    if "cpu" not in _memo:
        with open("/proc/cpuinfo", "rb", buffering=0) as file:
            # One read gives the first processor or so; the rest would cost a millisecond on a big machine.
            lines = file.read(8192).partition(b"\n\n")[0].split(b"\n")
        headings = (b"flags", b"Features", b"features", b"isa", b"cpu\t")  # x86, Arm, s390, RISC-V, POWER
        found = [line.partition(b":")[2] for line in lines if line.startswith(headings)]
        _memo["cpu"] = b"".join(found).decode().strip()
    return _memo["cpu"]


def fingerprint(store: Store) -> str:
    """A digest of autoc's own compiler and runtime. File times only tell when to read them again."""
    if "autoc" not in _memo:
        memo_key = key_of("fingerprint", PACKAGE_FOLDER)
        known = store.recall(memo_key)
        if not known or _stamps(known[0]) != known[1]:
            known = _read_own_files()
            store.remember(memo_key, known)
        _memo["autoc"] = known[2]
    return _memo["autoc"]


def _read_own_files() -> tuple[list[str], list[float], str]:
    paths: list[str] = []
    stamps: list[float] = []
    contents = []
    for top in BUILD_FOLDERS:
        for folder, subfolders, names in os.walk(f"{PACKAGE_FOLDER}/{top}"):
            subfolders[:] = set(subfolders) - {"__pycache__"}
            files = [f"{folder}/{name}" for name in names if name.endswith((".py", ".c", ".h"))]
            # An installer replaces files, which their folder's time tells. Only in a checkout are they edited in place.
            watched = [folder] if is_installed_folder(folder) else [folder, *files]
            paths += watched
            stamps += _stamps(watched)
            contents += [(path.removeprefix(PACKAGE_FOLDER), state_of(path)) for path in files]
    return paths, stamps, key_of(sorted(contents))


def _stamps(paths: list[str]) -> list[float]:
    try:
        return [status.st_ctime for status in map(os.stat, paths)]
    except OSError:
        return []
