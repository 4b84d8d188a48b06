"""Structural EM with a sampled E step: a graph fills the gaps, and is learned from the result."""

import numpy as np

from pgmstudio.learning.counts import Counter, padded
from pgmstudio.learning.estimates import normalised
from pgmstudio.learning.structure.climbing import ClimbOptions, climb
from pgmstudio.learning.structure.moves import arrows_of
from pgmstudio.learning.structure.scores import Graph
from pgmstudio.model.constraints import Constraints
from pgmstudio.model.data import Codes
from pgmstudio.model.watch import Watch

_ROUNDS, _SWEEPS = 20, 3


def filled(gapped: Counter, watch: Watch) -> Codes:
    """The codes, with each missing one drawn from its posterior given the rest of its row."""
    from pgmstudio.learning.structure.fill_kernels import redraw

    codes, sizes = gapped.codes.copy(), gapped.sizes
    gaps = {c: rows for c, own in enumerate(codes) if len(rows := np.flatnonzero(own < 0))}
    chance, graph = np.random.default_rng(0), Graph([()] * len(codes))
    counter = Counter(codes, sizes)  # It sees `codes` change.
    for round in range(_ROUNDS):
        watch.check(round / _ROUNDS)
        if round:
            options = ClimbOptions(restarts=min(len(codes) // 2, 40), seed=round)
            graph = climb(counter, Constraints(), options, watch.part(), arrows_of(graph)).graph
        families = padded([[*parents, child] for child, parents in enumerate(graph)])
        for _sweep in range(_SWEEPS):
            tables, starts = counter.flat(families, watch.part())
            for child, size in enumerate(sizes):
                own = tables[starts[child] : starts[child + 1]].reshape(-1, size)
                own[:] = normalised(own + 1 / own.size)
            for column, rows in gaps.items():
                watch.check()
                holding = (families == column).any(axis=1)
                blanket = families[holding], starts[:-1][holding], tables
                uniform, weights = chance.random(len(rows)), np.empty(sizes[column])
                redraw(codes, sizes, column, rows, *blanket, uniform, weights)
    return codes
