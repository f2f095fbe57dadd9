"""Speculation: specialised copies of a function's blocks, in which guesses about types are taken for true.

Each guess is guarded. A miss or an overflow *leaves* for the same place in the generic blocks, taking along what is
alive there, and never merges back into the middle of specialised code. `specialiser` makes a copy, with the rewrites
of `numbers`, `objects` and `calls`. There are two kinds: `framed` is part of the function itself, and `quick` is a
function of its own, with no frame.
"""
