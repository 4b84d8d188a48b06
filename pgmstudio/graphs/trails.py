"""Every trail between two sets, lazily and shortest first, with a verdict on each triple."""

import heapq
import itertools
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from pgmstudio.graphs.moral import search
from pgmstudio.graphs.separation import Condition
from pgmstudio.model.model import Model
from pgmstudio.model.walks import breadth_first
from pgmstudio.model.watch import UNWATCHED, Watch

_MOST_PARTIAL_TRAILS = 200_000


class Shape(Enum):
    CHAIN = auto()
    FORK = auto()
    COLLIDER = auto()
    UNDIRECTED = auto()


class Triple(NamedTuple):
    """`because` is the node that blocks it, or the one with a finding that opens a collider."""

    nodes: tuple[int, ...]
    shape: Shape
    active: bool
    because: int | None


def trails(
    model: Model, xs: Collection[int], ys: Collection[int], watch: Watch = UNWATCHED
) -> Iterator[list[int] | None]:
    """A last None says that the search gave up: dead ends can be exponentially many."""
    adjacent = {id: model.adjacent(id) for id in model.variable_by_id}
    distance: dict[int, int] = {}
    for id, previous in search(adjacent, ys, ()).items():
        distance[id] = 0 if previous is None else distance[previous] + 1
    # Among equal estimates the longest partial trail goes first, so it ends soonest.
    waiting: list[tuple[int, int, tuple[int, ...]]] = sorted(
        (distance[id], 0, (id,)) for id in xs if id in distance and id not in ys
    )
    tried = itertools.count()
    while waiting:
        watch.check()
        _estimate, _depth, trail = heapq.heappop(waiting)
        if trail[-1] in ys:
            yield list(trail)
            continue
        for other in adjacent[trail[-1]].difference(trail, xs):
            heapq.heappush(waiting, (len(trail) + distance[other], -len(trail), (*trail, other)))
        if (
            len(waiting) * len(trail) > 20 * _MOST_PARTIAL_TRAILS
            or next(tried) > _MOST_PARTIAL_TRAILS
        ):
            yield None
            return


def triples(model: Model, trail: Sequence[int], condition: Condition) -> list[Triple]:
    """In a chain graph, a run of undirected edges between two arrows counts as one middle node."""
    runs: list[list[int]] = []
    for previous, node in zip([None, *trail], trail, strict=False):
        if model.has_arrows and previous in model.linked[node]:
            runs[-1].append(node)
        else:
            runs.append([node])
    found = []
    for index, run in enumerate(runs):
        before, after = (
            runs[index - 1][-1:] if index else [],
            runs[index + 1][:1] if index + 1 < len(runs) else [],
        )
        if len(nodes := (*before, *run, *after)) < 3:
            continue
        heads = sum(
            other in model.parents[end]
            for others, end in ((before, run[0]), (after, run[-1]))
            for other in others
        )
        seen = next((id for id in nodes[1:-1] if id in condition.observed), None)
        if heads == 2:
            opener = _nearest_finding(model, run, condition)
            found.append(Triple(nodes, Shape.COLLIDER, opener is not None, opener))
        else:
            shape = (
                Shape.UNDIRECTED
                if len(run) > 1 or not model.has_arrows
                else Shape.CHAIN
                if heads
                else Shape.FORK
            )
            found.append(Triple(nodes, shape, seen is None, seen))
    return found


def _nearest_finding(model: Model, run: Sequence[int], condition: Condition) -> int | None:
    below = breadth_first(run, lambda id: sorted({*model.children[id], *model.linked[id]}))
    return next(
        (id for id, _from in below if id in condition.observed or id in condition.hinted), None
    )
