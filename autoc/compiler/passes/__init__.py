"""Transforms of the IR, run in the order that `pipeline` gives."""
