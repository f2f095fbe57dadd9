"""The order of the passes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autoc.compiler.ir import flow, ops
from autoc.compiler.lower.module import Module
from autoc.compiler.passes.failures import remove_needless_checks
from autoc.compiler.passes.generators import save_across_yields
from autoc.compiler.passes.inlining import bound_inlining, inline_view_takers
from autoc.compiler.passes.probes import add_probes
from autoc.compiler.passes.refcounts import count_references
from autoc.compiler.passes.remainders import shorten_remainders
from autoc.compiler.passes.results import lend_results
from autoc.compiler.passes.speculation.promise import is_promising
from autoc.compiler.passes.unbound import remove_unbound_checks
from autoc.compiler.passes.windows import simplify_windows

if TYPE_CHECKING:
    from autoc.compiler.passes.escapes import Escapes


def _escapes(module: Module) -> Escapes | None:
    if not module.classes or not any(isinstance(op, ops.Call) and op.primitive.name == "new instance"
                                     for function in module.functions for op in function.ops()):
        return None
    from autoc.compiler.passes.escapes import Escapes  # few modules need it

    return Escapes(module)


def run_passes(module: Module) -> None:
    parallel = [function for function in module.functions if function.parallel]
    if parallel:
        from autoc.compiler.passes import outlining  # few modules need it
    for function in parallel:
        outlining.guard_shared_objects(function)
    for function in module.functions:
        if module.program.cpp_uses:
            from autoc.compiler.passes import references, temporaries  # only C++ needs them

            references.locate_after_calls(function)
            temporaries.destroy_temporaries(function)
        if module.discards:
            from autoc.compiler.passes.discards import skip_discarded_exceptions  # few modules need it

            skip_discarded_exceptions(function)
        simplify_windows(function)
        remove_unbound_checks(function)
    if module.cython:
        escapes = _escapes(module)
        if escapes:
            escapes.call_directly()
        remove_needless_checks(module)
        if module.classes:
            from autoc.compiler.passes.answers import unbox_answers  # few modules need it

            unbox_answers(module)
        if escapes:
            escapes.use_the_stack()
        if looping := [each for each in module.functions if each.has_loops() and not each.has_macro_loops]:
            from autoc.compiler.passes.loops.order import optimise_loops

            optimise_loops(module, looping)
        inline_view_takers(module.functions)
        for function in module.functions:
            shorten_remainders(function)
    if promising := list(filter(is_promising, module.functions)):
        from autoc.compiler.passes.speculation.modules import speculate

        speculate(module, promising)
    add_probes(module)
    lend_results(module)
    if module.classes:
        from autoc.compiler.passes.direct_specials import call_specials_directly  # few modules need it

        call_specials_directly(module)
    if any(kind.methods for kind in module.classes):
        from autoc.compiler.passes.direct_methods import call_methods_directly  # few modules need it

        call_methods_directly(module)
    bound_inlining(module.functions)
    for function in module.functions:
        count_references(function)
        flow.prune(function)
        if function.generator:
            save_across_yields(function)
    for function in parallel:
        module.functions += outlining.outline_sections(module, function)
