"""Blocks for tables that are nearly deterministic, which slow a chain without trapping it."""

import heapq
import itertools
import math
from collections.abc import Collection

import networkx as nx
import numpy as np

from pgmstudio.graphs.structure import Structure
from pgmstudio.graphs.triangulation import EliminationGraph
from pgmstudio.inference.flat import TABLE, Flat
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

HAND_SIZED = 12
"""With no more variables than this to move, tables as mild as a textbook's make no block."""
STRONG_ODDS_RATIO, STRONG_BY_HAND = 10**3, 10**5
CHEAP_BUCKET = 256
_LOG_OF_NEXT_TO_NOTHING = -30.0


def _is_strong(logs: Floats, by_hand: bool) -> bool:
    """Whether the other variables can greatly change the odds between two states of one."""
    threshold, logs = math.log(STRONG_BY_HAND if by_hand else STRONG_ODDS_RATIO), logs - logs.max()
    # By hand, a zero that does not trap the chain counts only as a tenth of the least other entry.
    floor = logs[logs > -math.inf].min() - math.log(10) if by_hand else _LOG_OF_NEXT_TO_NOTHING
    logs = np.maximum(logs, floor)
    if -2 * logs.min() < threshold:
        return False
    for axis, size in enumerate(logs.shape):
        rows = np.moveaxis(logs, axis, -1).reshape(-1, size)
        changes = rows - rows[rows.max(axis=1).argmax()]
        if np.ptp(changes, axis=1).max() >= threshold:
            return True
    return False


def _strong_scopes(flat: Flat, moving: set[int], state: list[int], watch: Watch) -> list[list[int]]:
    strong = []
    for factor in watch.over(np.flatnonzero(flat.kinds == TABLE).tolist()):
        scope = [v for v in flat.scope(factor).tolist() if flat.sizes[v] > 1]
        if len(moving.intersection(scope)) > 1:
            logs = flat.numbers[flat.number_start[factor] : flat.number_start[factor + 1]]
            cut = tuple(slice(None) if v in moving else state[v] for v in scope)
            if _is_strong(logs.reshape(flat.sizes[scope])[cut], len(moving) <= HAND_SIZED):
                strong.append([v for v in scope if v in moving])
    return strong


def _affordable(flat: Flat, wanted: set[int], favoured: Collection[int], watch: Watch) -> set[int]:
    """Leave out variables until no bucket is much larger than the tables in it."""
    factors = {v: flat.edge_factor[flat.edges_at(v)] for v in wanted}
    table_sizes = np.diff(flat.number_start)
    scopes = (flat.scope(f).tolist() for f in sorted({f for fs in factors.values() for f in fs}))
    sizes = {v: int(flat.sizes[v]) for v in sorted(wanted)}
    structure = Structure(sizes, (tuple(v for v in scope if v in wanted) for scope in scopes))
    graph, kept = EliminationGraph(structure), set()

    def entries(variable: int) -> float:
        around = graph.adjacent[variable]
        return math.inf if len(around) > 32 else sizes[variable] * structure.entries(around)

    heap = sorted((entries(variable), variable) for variable in wanted)
    while heap:
        watch.check()
        size, variable = heapq.heappop(heap)
        if variable not in graph.adjacent or size != entries(variable):
            continue
        if size <= max(CHEAP_BUCKET, table_sizes[factors[variable]].max()):
            kept.add(variable)
            changed = set(graph.eliminate(variable).neighbours)
        else:
            around = sorted([variable, *graph.adjacent[variable]])
            worst = max(around, key=lambda v: (v not in favoured, entries(v)))
            changed = graph.adjacent.pop(worst)
            for neighbour in changed:
                graph.adjacent[neighbour].discard(worst)
        for neighbour in changed:
            heapq.heappush(heap, (entries(neighbour), neighbour))
    return kept


def coupled_groups(flat: Flat, moving: set[int], state: list[int], watch: Watch) -> list[list[int]]:
    """Groups that are cheap to draw. A second layer, overlapping the first, favours those left out.

    `state` gives the variables that are not `moving`.
    """
    scopes = _strong_scopes(flat, moving, state, watch)
    in_rules = set(flat.edge_variable[flat.kinds[flat.edge_factor] != TABLE].tolist())
    wanted = set(itertools.chain.from_iterable(scopes)) - in_rules
    layers = [_affordable(flat, wanted, (), watch)]
    if left_out := wanted - layers[0]:
        layers.append(_affordable(flat, wanted, left_out, watch))
    groups: set[tuple[int, ...]] = set()
    for layer in layers:
        joined = nx.utils.UnionFind()
        for scope in scopes:
            joined.union(*layer.intersection(scope))
        groups.update(tuple(sorted(group)) for group in joined.to_sets() if len(group) > 1)
    return sorted(map(list, groups))
