"""What object files leave undefined. On a small module, two thirds of a link go to reading the C library."""

import struct
from collections.abc import Iterable, Iterator

_ELF64_LITTLE_ENDIAN = b"\x7fELF\2\1"
_SYMBOL_TABLE = 2
_PROVIDED = (b"ac_", b"Py", b"_Py", b"_GLOBAL_OFFSET_TABLE_")
# Every process has these, and glibc has only one version of each. Of `memcpy`, the loader would pick the old one.
_UNVERSIONED = frozenset(b"calloc free malloc memchr memcmp memmove memset realloc strchr strcmp strlen strncmp "
                         b"strrchr".split())


def call_only_python(objects: Iterable[bytes]) -> bool:
    """Whether the process and the runtime are certain to define all that some objects lack."""
    defined: set[bytes] = set()
    undefined: set[bytes] = set()
    for code in objects:
        symbols = list(_symbols(code)) if code.startswith(_ELF64_LITTLE_ENDIAN) else []
        if not symbols or b".gnu.lto_" in code:  # that would be compiled only by the linker
            return False
        for name, is_defined in symbols:
            (defined if is_defined else undefined).add(name)
    return all(name.startswith(_PROVIDED) for name in undefined - defined - _UNVERSIONED)


def _symbols(code: bytes) -> Iterator[tuple[bytes, bool]]:
    """The global ones."""
    start, size, count = struct.unpack_from("<40xQ10xHH", code)
    sections = [struct.unpack_from("<4xI16xQQII", code, start + index * size) for index in range(count)]
    for kind, offset, length, strings, first_global in sections:
        if kind == _SYMBOL_TABLE:
            for name, section in list(struct.iter_unpack("<I2xH16x", code[offset : offset + length]))[first_global:]:
                name += sections[strings][1]
                yield code[name : code.index(0, name)], section != 0
