"""Finding a cheaper pairing by simulated annealing. Importing this module imports numba.

A move turns ((a, b), c) into ((a, c), b), as in Kalachev, Panteleev and Yung (2021).
"""

from typing import Any, cast

import numpy as np

from pgmstudio.graphs.structure import Structure
from pgmstudio.inference.jit import entry_point, index, inlined
from pgmstudio.inference.junction.pairing import Pairing
from pgmstudio.model.watch import Watch

_WIDEST = 32
# The search takes from 2 to 100 ms. It counts moves and not time, so it is repeatable.
_COST_PER_MOVE = 12
_FEWEST_MOVES, _MOST_MOVES = 30_000, 1_000_000
_COLDNESS = np.geomspace(4, 20, 32)
_NEGLIGIBLE = 0.3
"""Clusters that cost less than this share of the mean are left as they are."""

_IN_PARENT, _IN_SIBLING, _SEEN = 1, 2, 4


@inlined
def _cost(product: float, message: float, changing: int) -> float:
    """A product is run through once, and again for each side that evidence can change."""
    return (1 + changing if changing else 0.1) * product + 4 * message


@inlined
def _mark(scopes: Any, widths: Any, sizes: Any, marks: Any, node: int, mark: int) -> float:
    entries = 1.0
    for i in range(widths[node]):
        marks[scopes[node, i]] |= mark
        entries *= sizes[scopes[node, i]]
    return entries


@entry_point
def _sweep(
    children: Any,
    scopes: Any,
    widths: Any,
    changing: Any,
    costs: Any,
    sizes: Any,
    marks: Any,
    seed: Any,
    moves: int,
    coldness: float,
    least: float,
) -> None:
    """Try about this many moves. The last row of `scopes` is scratch."""
    state = seed[0]
    while moves > 0:
        moves -= 1 + len(costs) // 32
        for upper in range(len(costs)):
            if children[upper, 0] < 0:
                continue
            state = state * index(6364136223846793005) + index(1442695040888963407)
            side, kept = np.int64(state >> index(63)), np.int64(state >> index(62)) & 1
            side ^= children[children[upper, side], 0] < 0
            lower = children[upper, side]
            if children[lower, 0] < 0 or costs[upper] + costs[lower] < least:
                continue
            moves -= 1
            a, b, c = children[lower, kept], children[lower, 1 - kept], children[upper, 1 - side]
            above = _mark(scopes, widths, sizes, marks, b, _IN_SIBLING)
            sent = _mark(scopes, widths, sizes, marks, upper, _IN_PARENT)
            below, between, width = 1.0, 1.0, 0
            for node in (a, c):
                for i in range(widths[node]):
                    id = scopes[node, i]
                    if marks[id] < _SEEN:
                        below *= sizes[id]
                        if marks[id] == _IN_PARENT:
                            above *= sizes[id]
                        if marks[id]:
                            between *= sizes[id]
                            scopes[-1, min(width, _WIDEST - 1)] = id
                            width += 1
                        marks[id] |= _SEEN
            for node in (a, b, c):
                for i in range(widths[node]):
                    marks[scopes[node, i]] = 0
            changes = changing[a] | changing[c]
            first = _cost(below, between, changing[a] + changing[c])
            second = _cost(above, sent, changes + changing[b])
            gain = (costs[upper] + costs[lower]) / (first + second)
            chance = ((state >> index(30)) & index(0xFFFFFFFF)) / 2.0**32
            if width <= _WIDEST and (gain >= 1 or chance < gain**coldness):
                children[lower, 1 - kept], children[upper, 1 - side] = c, b
                for i in range(width):
                    scopes[lower, i] = scopes[-1, i]
                widths[lower], changing[lower] = width, changes
                costs[lower], costs[upper] = first, second
    seed[0] = state


def annealed(structure: Structure, pairing: Pairing, watch: Watch) -> Pairing:
    """A pairing that costs no more."""
    ids, count = list(structure.sizes), len(pairing.scopes)
    number = {id: position for position, id in enumerate(ids)}
    widths = np.array([len(scope) for scope in pairing.scopes])
    scopes = np.zeros((count + 1, _WIDEST), np.int32)
    scopes[:-1][np.arange(_WIDEST) < widths[:, None]] = [
        number[id] for scope in pairing.scopes for id in scope
    ]
    children, changing, costs = np.full((count, 2), -1), np.zeros(count, np.int64), np.zeros(count)
    changing[len(structure.scopes) :][: len(ids)] = 1
    for node, (left, right) in pairing.children.items():
        children[node], changing[node] = (left, right), changing[left] | changing[right]
        costs[node] = cast(Any, _cost).py_func(
            structure.entries({*pairing.scopes[left], *pairing.scopes[right]}),
            structure.entries(pairing.scopes[node]),
            changing[left] + changing[right],
        )
    before = costs.sum()
    moves = int(np.clip(before / _COST_PER_MOVE, _FEWEST_MOVES, _MOST_MOVES)) // len(_COLDNESS)
    sizes = np.array(list(structure.sizes.values()), np.float64)
    state = (children, scopes, widths, changing, costs, sizes, np.zeros(len(ids), np.uint8))
    seed = np.ones(1, np.uint64)
    for coldness in _COLDNESS:
        watch.check()
        _sweep(*state, seed, moves, coldness, _NEGLIGIBLE * costs.mean())
    if costs.sum() >= before:
        return pairing
    rows = zip(scopes.tolist(), widths.tolist(), strict=False)
    return Pairing(
        [tuple([ids[position] for position in row[:width]]) for row, width in rows],
        {node: (children.item(node, 0), children.item(node, 1)) for node in pairing.children},
        pairing.root,
    )
