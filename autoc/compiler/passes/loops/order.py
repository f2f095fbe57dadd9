"""The order of the loop optimisations. Each looks at the loops afresh if one before it has changed them."""

from __future__ import annotations

from functools import partial

from autoc.compiler.ir import flow, ops
from autoc.compiler.ir.ops import Block, Function
from autoc.compiler.lower.arithmetic import need_quick_arithmetic
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.sequences import SIZE_OF
from autoc.compiler.passes.loops.brevity import short_cuts
from autoc.compiler.passes.loops.detours import Detour
from autoc.compiler.passes.loops.divisors import use_reciprocals
from autoc.compiler.passes.loops.hoisting import hoist_attributes, read_lengths_directly
from autoc.compiler.passes.loops.interleaving import interleave
from autoc.compiler.passes.loops.pointers import hoist_pointers
from autoc.compiler.passes.loops.polls import QuickOps, poll_between_strips
from autoc.compiler.passes.loops.proofs import drop_needless_checks
from autoc.compiler.passes.loops.repeats import merge_divisions
from autoc.compiler.passes.loops.skimming import skim
from autoc.compiler.passes.loops.structure import Nest
from autoc.compiler.passes.loops.sums import keep_sums_scalar
from autoc.compiler.passes.loops.unrolling import unroll
from autoc.compiler.passes.loops.versions import add_quick_version
from autoc.compiler.passes.loops.whiles import count_while
from autoc.compiler.passes.loops.widening import widen_indexes
from autoc.compiler.semantics.program import Program


def _hoist(program: Program, nest: Nest, detours: list[Detour]) -> bool:
    done: set[Block] = set()
    for loop in nest.loops:
        if loop.head not in done and hoist_attributes(program, loop, detours):
            done |= loop.inside
    return bool(done)


def _interleave(module: Module, nest: Nest) -> bool:
    changed = set()
    for inner in nest.loops:
        around = nest.around(inner.head) if inner.is_innermost and inner.head.depth > 1 else []
        if len(around) > 1 and around[-2] not in changed and interleave(module, around[-2], inner):
            changed.add(around[-2])
    return bool(changed)


def _skim(module: Module, skimmed: set[Block], nest: Nest) -> bool:
    skimmed.update(head for loop in nest.loops for head in skim(module, loop))
    return bool(skimmed)


def _write_out_helpers(module: Module, functions: list[Function]) -> None:
    names = {function.c_name for function in module.functions if not function.has_loops()}
    if callers := [function for function in functions
                   if any(isinstance(op, ops.Call) and op.callee in names
                          for block in function.blocks if block.depth for op in block.ops)]:
        from autoc.compiler.passes.loops.helpers import Helpers  # not all modules need it

        helpers = Helpers(module.functions)
        for function in callers:
            helpers.write_out(function)


def optimise_loops(module: Module, functions: list[Function]) -> None:
    quick = QuickOps(module.functions)
    if module.program.request.debug_root is None:  # a debugger should be able to stop in them
        _write_out_helpers(module, functions)
    for function in functions:
        _optimise(module, function, quick)


def _optimise(module: Module, function: Function, quick: QuickOps) -> None:
    def afresh() -> Nest:
        flow.prune(function)
        return Nest(function)

    read_lengths_directly(function)
    nest = Nest(function)
    while unroll(nest):
        nest = afresh()
    if merge_divisions(nest):
        nest = afresh()
    if sum(poll_between_strips(loop, quick) for loop in nest.loops):
        nest = afresh()
    if any(isinstance(op, ops.Call) and op.primitive.code in SIZE_OF.values() for op in function.ops()):
        from autoc.compiler.passes.loops.strings import hoist_strings  # few modules need it

        if hoist_strings(module.program, nest):
            nest = afresh()
    detours: list[Detour] = []
    if _hoist(module.program, nest, detours):
        nest = afresh()
    if sum(count_while(nest, loop) for loop in nest.loops):
        nest = afresh()
    if hoist_pointers(nest, detours):
        nest = afresh()
    if widen_indexes(nest):
        nest = afresh()
    drop_needless_checks(nest)
    if shorts := short_cuts(nest):
        nest = afresh()
    skimmed: set[Block] = set()
    for step in partial(_interleave, module), partial(_skim, module, skimmed), use_reciprocals:
        if step(nest):
            need_quick_arithmetic(module.program)
            nest = afresh()
    versioned = {loop.head for loop in nest.loops if loop.head not in skimmed and add_quick_version(nest, loop)}
    for short in shorts:
        if short.reads_bytes or not (versioned | skimmed).isdisjoint(short.heads):
            short.attach()
    for detour in detours:
        detour.attach()
    keep_sums_scalar(afresh())
