"""A whole header as a .pxd file, for people who want to edit the declarations."""

from __future__ import annotations

import os
from collections.abc import Sequence

from autoc.build.headers.reader import Header
from autoc.build.pkg_config import settings_of
from autoc.compiler.header_interface import HeaderError
from autoc_cache import Store


def stub_of(store: Store, name: str, folders: Sequence[str], macros: Sequence[str], packages: Sequence[str]) -> str:
    """`name` is a file's path, or what an #include would say. Raises ValueError if it cannot be read."""
    if '"' in name or not name.isprintable():
        raise HeaderError(f"{name!r} cannot be the name of a header")
    options = [*(f"-I{folder}" for folder in [".", *folders]), *(f"-D{macro}" for macro in macros)]
    for lists in map(settings_of, packages):
        options += [f"-I{folder}" for folder in lists.get("include_dirs", ())]
        options += [f"-D{macro}" for macro in lists.get("define_macros", ())] + lists.get("extra_compile_args", [])
    header = Header(store, "native", name, "", options)
    if header.fault and not header.own:
        raise HeaderError(f"{name} is not a C header: {header.fault}")
    # The shortest spelling that finds it.
    starts = [f"{os.path.abspath(folder)}/" for folder in header.survey.folders]
    return pxd_text(header, min((name.removeprefix(start) for start in starts), key=len))


def pxd_text(header: Header, written_as: str) -> str:
    """A .pxd file with everything that the header itself declares."""
    lines = [f'cdef extern from "{written_as}" nogil:']
    for declaration in header.declarations(header.own):
        text = f"# {declaration.name}: {declaration.fault}" if declaration.fault else declaration.text
        lines += [f"    {line}" for line in text.splitlines()] + [""] * ("\n" in text)
    if not any(line.strip()[:1] not in "#" for line in lines[1:]):
        lines.append("    pass")
    return "\n".join(lines).rstrip() + "\n"
