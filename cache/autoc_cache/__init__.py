"""A content-addressed store that many processes share, and that any of them may die in.

An *entry* is a key with a few manifests. A manifest is a dict whose "files" lists the stored files that it needs; the
rest is its owner's business. A *memo* is a value that saves work and may vanish at any time.

Whatever is stored ends in a checksum of its name and content, and appears by rename. So readers take no lock, and what
is truncated, corrupt, misplaced or writable by other users reads as absent.

This module is on the path of every warm import, so it loads only what the interpreter already has.

PYTEST_DONT_REWRITE
"""

import marshal
import os
from _imp import source_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Manifest = dict[str, Any]

LAYOUT = "autoc-store-1"  # the one folder that we make inside the cache folder; the number is the format's version
DIGEST_SIZE = 16
SEAL_SIZE = 8
MANIFESTS_PER_KEY = 8
DEFAULT_CAP = "2G"
SIZE_UNITS = {"K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}


def digest(data: bytes) -> str:
    """128 bits of SipHash, which checked .pyc files use too. Importing hashlib would double the cost of a warm start.

    It tells versions of a file apart. It need not resist forgery: whoever can feed a build can already run code.
    """
    return (source_hash(1, data) + source_hash(2, data)).hex()


def key_of(*values: object) -> str:
    """A key for plain values, equal in every process."""
    return digest(repr(values).encode())


def read_file(path: str, trusted_only: bool = False) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        status = os.fstat(descriptor)
        if trusted_only and not is_trusted(status):
            raise PermissionError(f"other users can write {path}")
        data = os.read(descriptor, status.st_size + 1)
        while len(data) != status.st_size and (more := os.read(descriptor, 1 << 20)):
            data += more
        return data
    finally:
        os.close(descriptor)


def is_trusted(status: os.stat_result) -> bool:
    """Whether only this user and root can change a file or folder."""
    if (status.st_uid and status.st_uid != os.geteuid()) or status.st_mode & 0o002:
        return False
    if status.st_mode & 0o020:
        from autoc_cache.location import is_personal_group

        return is_personal_group(status.st_gid, status.st_uid)
    return True


def _seal(name: str, payload: bytes | memoryview) -> bytes:
    return source_hash(int.from_bytes(source_hash(0, name.encode())[:4], signed=True), payload)


class Store:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.root = f"{folder}/{LAYOUT}"

    def create(self, mode: int = 0o700) -> None:
        """Make the store if it is missing. Its mode alone decides who can read: everything inside is readable."""
        os.makedirs(os.path.dirname(self.folder), exist_ok=True)
        _make_folder(self.folder, mode)
        _make_folder(self.root, mode)

    def is_trusted(self) -> bool:
        """Whether no other ordinary user can plant code here. Raises OSError if the store is missing."""
        outer = os.stat(self.folder)
        like_tmp = outer.st_uid == 0 and outer.st_mode & 0o1000  # sticky: others cannot replace what is ours
        return bool(like_tmp or is_trusted(outer)) and is_trusted(os.stat(self.root))

    def is_writable(self) -> bool:
        return os.access(self.root, os.W_OK) or not os.path.lexists(self.root)

    def subfolder(self, name: str) -> str:
        """The path of a folder in the store, made if need be."""
        path = self.root
        if not os.path.isdir(f"{path}/{name}"):
            self.create()
            for part in name.split("/"):
                path = f"{path}/{part}"
                _make_folder(path, 0o755)
        return f"{self.root}/{name}"

    # Entries

    def manifests(self, key: str) -> "list[Manifest]":
        """The manifests under a key, newest first."""
        return self._load(f"entries/{key}") or []

    def publish(self, key: str, manifest: "Manifest", keep: "Callable[[Manifest], bool]" = bool) -> None:
        """Add a manifest whose files are already stored, ahead of those of the others that are worth keeping."""
        others = [other for other in self.manifests(key) if other != manifest and keep(other)]
        self.replace(key, [manifest, *others][:MANIFESTS_PER_KEY])

    def replace(self, key: str, manifests: "list[Manifest]") -> None:
        self._write(f"entries/{key}", marshal.dumps(manifests))

    def touch(self, key: str) -> None:
        """Note a use, for eviction. Times never decide a hit."""
        try:
            os.utime(f"{self.root}/entries/{key}")
        except OSError:
            pass

    # Files. ELF libraries, objects and precompiled headers all tolerate the checksum at their end.

    def path(self, name: str) -> str:
        return f"{self.root}/files/{name}"

    def get(self, name: str) -> memoryview | None:
        """A stored file's content, or None unless it is intact."""
        return self._read(f"files/{name}")

    def put(self, name: str, data: bytes) -> None:
        self._write(f"files/{name}", data)

    def move_in(self, name: str, path: str) -> None:
        """`put` for a large file that lies in one of the store's scratch folders."""
        import mmap

        with open(path, "r+b") as file:
            with mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content, memoryview(content) as view:
                seal = _seal(f"files/{name}", view)
            file.seek(0, os.SEEK_END)
            file.write(seal)
            os.fchmod(file.fileno(), 0o644)
        self.subfolder(os.path.dirname(f"files/{name}"))
        os.replace(path, self.path(name))

    def add(self, data: bytes, suffix: str) -> str:
        """Store a file under the digest of its content, so that a path never comes to mean other code."""
        name = digest(data) + suffix
        self.put(name, data)
        return name

    # Memos

    def recall(self, key: str) -> "Any":
        return self._load(f"memos/{key}")

    def remember(self, key: str, value: "Any") -> None:
        try:
            self._write(f"memos/{key}", marshal.dumps(value))
        except OSError:
            pass  # read-only or full: the work is done again next time

    def _load(self, name: str) -> "Any":
        payload = self._read(name)
        try:
            return None if payload is None else marshal.loads(payload)
        except ValueError:  # written by a later Python
            return None

    def _read(self, name: str) -> memoryview | None:
        try:
            data = read_file(f"{self.root}/{name}", trusted_only=True)
        except OSError:
            return None
        payload = memoryview(data)[:-SEAL_SIZE]
        return payload if data[-SEAL_SIZE:] == _seal(name, payload) else None

    def _write(self, name: str, payload: bytes) -> None:
        self.subfolder(os.path.dirname(name))
        write_atomically(f"{self.root}/{name}", payload, _seal(name, payload))


def write_atomically(path: str, *chunks: bytes) -> None:
    temporary = f"{path}.{os.urandom(6).hex()}.tmp"
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, 0o644)
            file.writelines(chunks)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def _make_folder(path: str, mode: int) -> None:
    try:
        os.mkdir(path, mode)
    except FileExistsError:
        return
    os.chmod(path, mode)  # whatever the umask


def open_store(folder: str | None, mode: int = 0o700) -> Store:
    """The store in `folder`, by default the user's cache folder; a private temporary one if that will not do."""
    store = Store(os.path.abspath(folder) if folder else _default_folder())
    try:
        if not os.access(store.root, os.X_OK):
            store.create(mode)
        trusted = store.is_trusted()
        if trusted and os.access(store.root, os.X_OK):
            return store
    except OSError:
        trusted = True
    from autoc_cache.location import temporary_store, warn_untrusted

    if not trusted:
        warn_untrusted(store)
    return temporary_store()


def writable(store: Store) -> Store:
    """Where to add to a store: itself, or the private temporary one if it is read-only."""
    if store.is_writable():
        return store
    from autoc_cache.location import temporary_store

    return temporary_store()


def size_cap() -> int:
    """The size in bytes beyond which entries are evicted."""
    text = os.environ.get("AUTOC_CACHE_SIZE") or DEFAULT_CAP
    number = text.upper().removesuffix("B")
    try:
        return int(float(number[:-1]) * SIZE_UNITS[number[-1]] if number[-1:] in SIZE_UNITS else number)
    except ValueError:
        raise ValueError(f"AUTOC_CACHE_SIZE is {text!r}; it must be a size such as 500M or 2G") from None


def _default_folder() -> str:
    """What platformdirs says. Importing it costs more than a whole warm import, so its answer is kept."""
    question = os.fsencode(f"{os.environ.get('HOME')}\0{os.environ.get('XDG_CACHE_HOME')}\0")
    memo = f"{os.path.dirname(__spec__.cached or __file__)}/folder-of-user-{os.geteuid()}"
    try:
        known = read_file(memo, trusted_only=True)
        if known.startswith(question) and known.endswith(b"\0"):
            return os.fsdecode(known[len(question) : -1])
    except OSError:
        pass
    import platformdirs

    folder = os.path.abspath(platformdirs.user_cache_dir("autoc"))
    try:
        os.makedirs(os.path.dirname(memo), exist_ok=True)
        write_atomically(memo, question, os.fsencode(folder), b"\0")
    except OSError:
        pass
    return folder
