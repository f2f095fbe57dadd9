"""Source text of the Cython language to a tree: Python's `ast` nodes, plus those of `nodes` for C."""
