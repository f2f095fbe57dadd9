"""The class `cython.view.array`, which the runtime defines."""

from __future__ import annotations

from autoc.compiler.semantics import types
from autoc.compiler.semantics.types import Extension, Field, Pointer


def _array_class() -> Extension:
    array = Extension("array", "cython.view", "&ac_memarray_type", "AcArray")
    release = types.Function(types.VOID, [types.Parameter("data", types.VOID_POINTER)])
    members = {"data": types.CHARS, "format": types.CHARS, "len": types.SSIZE, "itemsize": types.SSIZE,
               "ndim": types.INT, "mode": types.STR, "free_data": types.BINT, "dtype_is_object": types.BINT,
               "callback_free_data": Pointer(release)}
    array.fields = {name: Field(name, kind, name) for name, kind in members.items()}
    array.complete = array.external = True
    return array


ARRAY = _array_class()
