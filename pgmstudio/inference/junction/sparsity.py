"""A speed-up: list each message's terms, less those that are zero whatever the evidence.

Importing this module imports numba.
"""

import itertools
from typing import Any

import numpy as np

from pgmstudio.inference.engine.indexing import Indices, axes_of, fill, set_strides
from pgmstudio.inference.engine.program import Terms
from pgmstudio.inference.jit import entry_point, index
from pgmstudio.inference.junction.pairing import PairwisePlan
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

MOST_TERMS = 2**26
_BITS = 32


@entry_point
def _offsets(
    starts: Any, variables: Any, sizes: Any, strides: Any, larger: int, smaller: int, map: Any
) -> None:
    set_strides(variables, sizes, strides, starts[smaller], starts[smaller + 1], 1)
    fill(variables, sizes, strides, starts[larger], starts[larger + 1], map, 0)
    set_strides(variables, sizes, strides, starts[smaller], starts[smaller + 1], 0)


@entry_point
def _list(kept: Any, summed: Any, left: Any, right: Any, pairs: Any, counts: Any) -> int:
    """The pairs of possible entries behind each entry of a message; -1 if they do not fit."""
    found = 0
    for i in range(len(counts)):
        if found + summed.shape[1] > len(pairs):
            return -1
        before = found
        for k in range(summed.shape[1]):
            a, b = kept[0, i] + summed[0, k], kept[1, i] + summed[1, k]
            pairs[index(found), 0], pairs[index(found), 1] = a, b
            found += left[a] & right[b]
        counts[i] = found - before
    return found


@entry_point
def _prune(needed: Any, counts: Any, pairs: Any, left: Any, right: Any) -> int:
    """Keep the terms of the `needed` entries, and mark the entries that those need in turn."""
    read, kept = index(0), index(0)
    for i in range(len(counts)):
        if needed[i]:
            for term in range(read, read + counts[i]):
                a, b = pairs[term, 0], pairs[term, 1]
                pairs[kept, 0], pairs[kept, 1], left[a], right[b] = a, b, True, True
                kept += index(1)
        read += counts[i]
    return int(kept)


def _packed(counts: Indices, pairs: Indices, left: int, right: int) -> Terms:
    """Large calibrations wait on memory, so a term takes one number where it can."""
    ends, shift = counts.cumsum(dtype=np.uint32), int(right).bit_length()
    if left << shift <= 2**_BITS:
        return Terms(ends, pairs[:, 0] << np.uint32(shift) | pairs[:, 1], len(pairs), shift)
    return Terms(2 * ends, pairs.ravel(), len(pairs), 0)


def listed_terms(plan: PairwisePlan, tables: Floats, watch: Watch) -> dict[int, Terms] | None:
    """The terms of each message towards the root, or None if they are too many.

    An entry is kept if its inputs can make it positive, and then only if the root's terms need it.
    """
    children, entries = plan.pairing.children, plan.structure.entries
    scopes, downwards = plan.scopes, plan.pairing.downwards(plan.total)
    summed = [
        tuple(id for id in dict.fromkeys(scopes[a] + scopes[b]) if id not in scopes[node])
        for node in downwards
        for a, b in [children[node]]
    ]
    axes = axes_of(plan.structure.sizes, [*scopes, *summed], watch)
    stops = list(itertools.accumulate(map(entries, scopes[: plan.given])))
    given = np.concatenate([tables > 0, np.ones(stops[-1] - len(tables), np.bool_)])
    possible = {slot: given[a:b] for slot, (a, b) in enumerate(itertools.pairwise([0, *stops]))}

    def offsets(scope: int, count: int, node: int) -> Any:
        both = np.empty((2, count), np.uint32)
        for side, child in enumerate(children[node]):
            _offsets(*axes, scope, child, both[side])
        return both

    listed, room = {}, MOST_TERMS
    for number, node in reversed(list(enumerate(downwards))):
        watch.check()
        size, each = entries(scopes[node]), entries(summed[number])
        if max(size, each) > MOST_TERMS:
            return None
        pairs, counts = np.empty((min(size * each, room), 2), np.uint32), np.empty(size, np.uint32)
        kept, rest = offsets(node, size, node), offsets(len(scopes) + number, each, node)
        left, right = map(possible.pop, children[node])
        found = _list(kept, rest, left, right, pairs, counts)
        if found < 0:
            return None
        listed[node], possible[node], room = (counts, pairs[:found]), counts > 0, room - found

    needed, terms = {plan.total: np.ones(1, np.bool_)}, {}
    for node in downwards:
        watch.check()
        counts, pairs = listed.pop(node)
        inputs = [np.zeros(entries(scopes[child]), np.bool_) for child in children[node]]
        pairs = pairs[: _prune(needed[node], counts, pairs, *inputs)]
        for side, child in enumerate(children[node]):
            if child in children:
                needed[child] = inputs[side]
                if not inputs[side].all():
                    pairs[:, side] = inputs[side].cumsum(dtype=np.uint32).take(pairs[:, side]) - 1
        sizes = [
            int(np.count_nonzero(e)) if c in children else len(e)
            for c, e in zip(children[node], inputs, strict=True)
        ]
        terms[node] = _packed(counts[needed.pop(node)], pairs, *sizes)
    return terms
