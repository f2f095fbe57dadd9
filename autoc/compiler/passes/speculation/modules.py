"""Speculation for each function of a module. Importing a module of rewrites registers them."""

from __future__ import annotations

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Function
from autoc.compiler.ir.values import Const
from autoc.compiler.lower.module import Module
from autoc.compiler.passes.speculation import (
    arrays,
    calls,
    elided,
    fields,
    generators,
    lists,
    numbers,
    objects,
    specials,
)
from autoc.compiler.passes.speculation.flavours import Flavours
from autoc.compiler.passes.speculation.framed import Framed, Landings
from autoc.compiler.passes.speculation.quick import Frameless
from autoc.compiler.passes.speculation.survey import Survey
from autoc.compiler.passes.speculation.twins import Twins
from autoc.compiler.semantics.types import INT

__all__ = ["calls", "elided", "fields", "generators", "lists", "numbers", "objects", "speculate"]


def speculate(module: Module, promising: list[Function]) -> None:
    for function in promising if not module.cython else ():
        specials.call_specials(module, function)
    surveys = {function: Survey(function) for function in promising}
    for survey in surveys.values():
        arrays.mark_accesses(module.guesses, survey)
    results = Flavours(module, surveys).apply()
    twins = None if module.cython else Twins(module, surveys, results)
    built = {}
    for function in twins.callees_first() if twins else ():
        assert twins
        built[function] = Frameless(module, surveys[function], twins)
        module.functions.append(built[function].build())
    for function, survey in surveys.items():
        frameless = built.get(function)
        generic, landings = function.blocks, Landings()
        # Once its twin has missed, only a loop has enough left to do for a second try.
        framed = Framed(module, survey, twins, landings) if not frameless or function.has_loops() else None
        entry = framed and framed.build()
        if not entry and not frameless:
            continue
        if not entry:
            framed, landings = None, Landings()
        if frameless:
            start: list[ops.Op] = [ops.Assign(framed.misses, Const("0", INT))] if framed else []
            entry = frameless.ways_in(landings, entry or generic[0], start)
        for block in generic:
            block.cold = True
        landings.split(generic)
        if framed:
            framed.finish(generic)
        assert entry
        function.blocks = flow.reachable(entry)
