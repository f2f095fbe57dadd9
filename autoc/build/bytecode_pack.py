"""One file with the bytecode of all that a worker may import from autoc.

Finding and opening 200 .pyc files is a fifth of the time that the compiler takes to load. As with a .pyc, each module
is checked against the time and size of its source, and the pack is done without where it cannot be written.
"""

import marshal
import mmap
import os
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import SourceFileLoader

from autoc.job import PACKAGE_FOLDER
from autoc_cache import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

PATH = f"{__spec__.cached}.pack"
END = b"end of pack"  # a file that was cut short lacks it


def _stamp(path: str) -> tuple[float, int]:
    status = os.stat(path)
    return status.st_mtime, status.st_size


class BytecodePack:
    """A finder and its loader. The file holds an index, then each module's code."""

    def __init__(self) -> None:
        self.index: dict[str, tuple[tuple[float, int], int, int]]  # source -> its stamp, and where its code lies
        try:
            with open(PATH, "rb", buffering=0) as file:
                self.data = memoryview(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
            index, size = marshal.loads(self.data)
            self.data = self.data[-size:]
            self.index = index if self.data[-len(END) :] == END else {}
        except (OSError, EOFError, TypeError, ValueError):
            self.index = {}

    def _has(self, path: str) -> bool:
        try:
            return path in self.index and self.index[path][0] == _stamp(path)
        except OSError:
            return False

    def find_spec(self, name: str, folders: object, target: object = None) -> ModuleSpec | None:
        """Packages are few, and are left to the standard finder."""
        path = f"{PACKAGE_FOLDER}/{name.partition('.')[2].replace('.', '/')}.py"
        if not name.startswith("autoc.") or not self._has(path):
            return None
        return ModuleSpec(name, self, origin=path)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        assert module.__spec__ and module.__spec__.origin
        module.__file__ = module.__spec__.origin
        _, start, end = self.index[module.__file__]
        exec(marshal.loads(self.data[start:end]), vars(module))

    def refresh(self) -> None:
        from autoc.stamps import survey_autoc

        paths = [f"{PACKAGE_FOLDER}/{name}" for name in survey_autoc(PACKAGE_FOLDER, True)[1] if name.endswith(".py")]
        if all(map(self._has, paths)) or not os.access(os.path.dirname(PATH), os.W_OK):
            return
        index, data = {}, bytearray()
        try:
            for path in paths:
                stamp, start = _stamp(path), len(data)
                data += marshal.dumps(SourceFileLoader("", path).get_code(""))
                index[path] = stamp, start, len(data)
            write_atomically(PATH, marshal.dumps((index, len(data + END))), bytes(data), END)
        except (OSError, SyntaxError):
            pass
