"""Syntax tree to IR. Expressions get their types here; reference counts are left to a later pass."""
