"""A large .py module as pieces that `units` can split, so that no run of the C compiler grows with the module.

A function's piece has its AcCode and its entry too. Its twin lies beside it, and is copied where that helps.
"""

from __future__ import annotations

import re

from autoc.compiler.emit import functions
from autoc.compiler.emit.units import Piece
from autoc.compiler.ir.ops import Function

_LAYOUT = "static const AcNumberSlot"


def arranged(pieces: dict[Function, Piece], entries: dict[Function, str]) -> list[Piece]:
    native = {function.frame.index_in_module: function for function in pieces if function.frame}
    twins = {function.c_name: piece for function, piece in pieces.items() if function.is_twin}
    found = []
    for index, function in native.items():
        own = pieces[function]
        holds, _, entry = entries.get(function, "").partition("\n")
        declared = [line for line in own.declarations if not line.startswith(_LAYOUT)]
        text = [*(line for line in own.declarations if line.startswith(_LAYOUT)),
                f"AcCode _code{index} = {functions.code_record(function)};", own.text, entry]
        found.append(Piece(own.name, [*declared, f"extern AcCode _code{index};"], "\n".join(text)))
        if function.quick:
            name = f"{function.quick.c_name}_holds"
            found += [twins[function.quick.c_name]._replace(follows=True),
                      Piece(name, [f"static int {name}(void);"], holds, in_line=True, follows=True)]
    return [piece._replace(text=_with_owners(piece.text, native)) for piece in found]


def _with_owners(text: str, native: dict[int, Function]) -> str:
    """The text, naming each function whose declarations it needs."""
    text = re.sub(r"_native(?<!\w_native)(\d+)\b",
                  lambda found: f"&_code{found[1]}" if int(found[1]) in native else "NULL", text)
    indexes = dict.fromkeys(map(int, re.findall(r"_(?<!\w_)(?:p|code)(\d+)", text)))
    return f"{text}\n/* {' '.join(native[index].c_name for index in indexes if index in native)} */"
