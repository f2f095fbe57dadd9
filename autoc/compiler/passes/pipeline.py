"""The order of the passes."""

from __future__ import annotations

from autoc.compiler.ir import flow
from autoc.compiler.lower.module import Module
from autoc.compiler.passes.failures import remove_needless_checks
from autoc.compiler.passes.generators import save_across_yields
from autoc.compiler.passes.probes import add_probes
from autoc.compiler.passes.refcounts import count_references
from autoc.compiler.passes.speculation.modules import speculate
from autoc.compiler.passes.unbound import remove_unbound_checks
from autoc.compiler.passes.view_loops import version_view_loops
from autoc.compiler.passes.windows import simplify_windows


def run_passes(module: Module) -> None:
    parallel = [function for function in module.functions if function.parallel]
    if parallel:
        from autoc.compiler.passes import outlining  # few modules need it
    for function in parallel:
        outlining.guard_shared_objects(function)
    for function in module.functions:
        simplify_windows(function)
        remove_unbound_checks(function)
    if module.cython:
        remove_needless_checks(module.functions)
        for function in module.functions:
            version_view_loops(function)
    speculate(module)
    add_probes(module)
    for function in module.functions:
        count_references(function)
        flow.prune(function)
        if function.generator:
            save_across_yields(function)
    for function in parallel:
        module.functions += outlining.outline_sections(module, function)
