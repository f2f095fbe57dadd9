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
    autoc     a byte for each of autoc's folders and files: whether it made the build. See `Fingerprint`
    imports   the modules to build alongside
    toolchain only after a failure: the compiler's stamp, since another compiler deserves another try
    report    marshalled, as a hit does not need it: what `status` and error messages tell
and, once its hot code has been observed, the fields of autoc.build.revisions.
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
OWN_DECLARATIONS = f"{PACKAGE_FOLDER}/include"  # these are inputs, of the builds that read them
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
FLAG_VARIABLES = ("CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS")
INTERPRETER = (sys.version, sys.abiflags, sys.implementation._multiarch)

# Anchors: what an input's name is relative to.
IN_FOLDER = "folder"  # the source's folder
ON_PATH = "path"  # the first entry of sys.path that has it
SEARCHED = "search"  # the compiler's search path
AS_WRITTEN = "plain"  # absolute, or relative to the working directory
INSTALLED = "installed"  # absolute. A build outlives its removal: production machines have no development packages
VARIABLE = "variable"  # not a file but an environment variable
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
        self.module = str.__str__(module)
        self.path = path
        self.source = source
        self.cython = cython
        self.directives = directives if cython else {}
        self.setup_args = setup_args if cython else {}
        self.arch = arch
        self.optimize = sys.flags.optimize
        self.revision: dict[str, Any] = {}  # see autoc.build.revisions
        self.folder, _, filename = path.rpartition("/")
        self.is_package = filename.startswith("__init__.")
        self.root = self.folder.rsplit("/", module.count(".") + self.is_package)[0]  # holds the top-level package
        self.sys_path = search_path()

    def key_parts(self, autoc: str) -> "dict[str, object]":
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
            "autoc": autoc,
        }

    def key(self, store: Store) -> str:
        return key_of(*self.key_parts(FINGERPRINT.exact(store)).values())

    def locate(self, anchor: str, name: str) -> str | None:
        if anchor == ON_PATH:
            return first_existing(self.sys_path, name)
        return name if anchor in (AS_WRITTEN, INSTALLED) else f"{self.folder}/{name}"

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
            elif anchor == VARIABLE:
                now = state_of_variable(name)
            elif anchor == INSTALLED:
                now = state_of(path) or state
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


class Fingerprint:
    """A digest of autoc's own compiler and runtime. File times only tell when to read them again.

    Even the times of so many files take long to ask for. A hit needs only those of the files that made its build: while
    they are as they were when the digest was taken, the rest could not make it come out otherwise.
    """

    digest = names = ""
    times: "list[float]"  # of the first so many names
    unchecked: int  # a byte for each of those

    def presumed(self, store: Store) -> str:
        if not self.digest:
            self._take(store.recall(key_of("own files", PACKAGE_FOLDER)), store)
            if is_installed_folder(PACKAGE_FOLDER):  # only its folders are watched
                self.exact(store)
        return self.digest

    def holds_for(self, used: bytes) -> bool:
        if due := int.from_bytes(used, "little") & self.unchecked:
            count, stat, folder = len(self.times), os.stat, os.open(PACKAGE_FOLDER, os.O_PATH)
            try:
                for name, time, is_due in zip(self.names.split(" ", count), self.times, due.to_bytes(count, "little")):
                    if is_due and stat(name, dir_fd=folder).st_ctime != time:
                        return False
            except OSError:
                return False
            finally:
                os.close(folder)
            self.unchecked &= ~due
        return True

    def exact(self, store: Store) -> str:
        self.presumed(store)
        if not self.holds_for(b"\1" * len(self.times)):
            self._take(None, store)
        return self.digest

    def _take(self, survey: "tuple[str, str, list[float]] | None", store: Store) -> None:
        unchecked = int.from_bytes(b"\1" * len(survey[2])) if survey else 0
        if survey is None:
            from autoc.stamps import survey_autoc

            folders, files, times = survey_autoc(PACKAGE_FOLDER, is_installed_folder(PACKAGE_FOLDER))
            states = [(name, state_of(f"{PACKAGE_FOLDER}/{name}")) for name in files]
            survey = key_of(states), " ".join(folders + files), times
            store.remember(key_of("own files", PACKAGE_FOLDER), survey)
        (self.digest, self.names, self.times), self.unchecked = survey, unchecked


FINGERPRINT = Fingerprint()


def look_up(store: Store, job: Job, loaded: "set[str] | tuple[()]" = ()) -> "Build | None":
    """The best stored build for a job, with its files checked, apart from the `loaded` ones."""
    presumed = FINGERPRINT.presumed(store)
    key = key_of(*job.key_parts(presumed).values())
    manifests = store.manifests(key)
    if len(manifests) > 1:
        manifests.sort(key=lambda manifest: ("toolchain" in manifest, -len(manifest["cpu"])))
    for manifest in manifests:
        if "toolchain" in manifest:
            from autoc.stamps import toolchain_stamp

            if manifest["toolchain"] != toolchain_stamp() or FINGERPRINT.exact(store) != presumed:
                continue
        if not job.can_run(manifest):
            continue
        if not FINGERPRINT.holds_for(manifest["autoc"]) and FINGERPRINT.exact(store) != presumed:
            break
        paths, changed = job.replay(manifest)
        if changed is None and all(name in loaded or store.get(name) is not None for name in manifest["files"]):
            store.touch(key)
            return Build(store, job, manifest, paths)
    return None if FINGERPRINT.exact(store) == presumed else look_up(store, job, loaded)


def search_path() -> list[str]:
    """As exact strs, which can be sent to a worker. Some libraries' paths are of a subclass."""
    return [str.__str__(entry) for entry in sys.path if isinstance(entry, str)]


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


def state_of_variable(name: str) -> str:
    return key_of(os.environ.get(name))


def cpu_features() -> str:
    """This CPU's features, as Linux names them."""
    if "cpu" not in _memo:
        descriptor, text = os.open("/proc/cpuinfo", os.O_RDONLY), b""
        # The kernel describes as many processors as it takes to fill a read, which is slow. The first will do.
        while b"\n\n" not in text and (more := os.read(descriptor, 256)):
            text += more
        os.close(descriptor)
        lines = text.partition(b"\n\n")[0].split(b"\n")
        headings = (b"flags", b"Features", b"features", b"isa", b"cpu\t")  # x86, Arm, s390, RISC-V, POWER
        found = [line.partition(b":")[2] for line in lines if line.startswith(headings)]
        _memo["cpu"] = b"".join(found).decode().strip()
    return _memo["cpu"]
