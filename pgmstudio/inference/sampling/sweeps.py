"""Which blocks a sweep redraws, and in what order."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from pgmstudio.inference.flat import flatten
from pgmstudio.inference.sampling.blocks import BlockPlan
from pgmstudio.inference.sampling.couplings import coupled_groups
from pgmstudio.inference.sampling.options import Blocking, SamplingOptions
from pgmstudio.inference.sampling.sampler import numbered
from pgmstudio.inference.sampling.support import Support
from pgmstudio.inference.sampling.ties import tied_groups
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.watch import Watch

_SLOW_SWEEP = 2**15


class Sweep(NamedTuple):
    blocks: list[list[int]]
    plan: BlockPlan
    trapped: list[int]
    """Variables that zeros tie together and that no block holds together."""


def _not_within(groups: Sequence[list[int]], blocks: Sequence[list[int]]) -> list[list[int]]:
    holding: dict[int, list[set[int]]] = {}
    for block in map(set, blocks):
        for variable in block:
            holding.setdefault(variable, []).append(block)
    return [g for g in groups if not any(b.issuperset(g) for b in holding.get(g[0], ()))]


def plan_sweep(support: Support, options: SamplingOptions, can_jump: bool, watch: Watch) -> Sweep:
    model, evidence = support.model, support.evidence
    flat, tied = flatten(model, evidence, watch), tied_groups(support, can_jump, watch)
    free = flat.free.tolist()
    moving = {variable for variable in free if support.domains[variable].bit_count() > 1}
    preferred = dict.fromkeys([*numbered(model, options.order), *free])
    rank = {variable: number for number, variable in enumerate(preferred)}

    def sweep(groups: Sequence[list[int]], cheap: Sequence[list[int]] = ()) -> Sweep:
        blocks = [group for group in (*groups, *cheap) if group]
        grouped = {variable for block in blocks for variable in block}
        blocks += [[variable] for variable in free if variable not in grouped]
        blocks.sort(key=lambda block: min(map(rank.__getitem__, block)))
        plan = BlockPlan(model, evidence, blocks, moving, set(map(tuple, cheap)), watch)
        return Sweep(blocks, plan, [v for group in _not_within(tied, blocks) for v in group])

    if not isinstance(options.blocks, str):
        is_free = set(free).__contains__
        return sweep([list(filter(is_free, numbered(model, names))) for names in options.blocks])
    if options.blocks == Blocking.SINGLE:
        return sweep([])
    state = [domain.bit_length() - 1 for domain in support.domains]
    coupled = coupled_groups(flat, moving, state, watch)
    tied_apart = _not_within(tied, coupled)
    try:
        chosen = sweep(tied_apart, coupled)
    except TooLarge:
        if any(moving.issubset(group) for group in tied_apart):
            raise  # The blocks tried below would be this one again.
        chosen = None
    # A block of everything depends on nothing outside it, so its sums are worked out only once.
    if chosen is None or (tied_apart and chosen.plan.entries_a_sweep > _SLOW_SWEEP):
        with contextlib.suppress(TooLarge):
            return sweep([sorted(moving)])
    return chosen or sweep(tied)
