"""Exact MAP that may maximise a variable before others are summed.

Such a choice cannot be settled at once, so a message keeps every option that no other beats in all
of its entries: a Pareto front, as in de Campos (2011). This lets a noisy-OR's parents be taken one
at a time. The problem is NP-hard, so the work is counted and may be refused.
"""

import functools
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.graphs.structure import Scope
from pgmstudio.i18n import _
from pgmstudio.inference.arrays import logs_of
from pgmstudio.inference.problem import Problem
from pgmstudio.inference.results import Found
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_MOST_CELLS = 2**25
_MOST_COMPARISONS = 2**32
_BLOCK = 256
_ROUNDING = 1e-12


class _Front(NamedTuple):
    """Each option has `states` for the `chosen` variables, and `logs` over the sorted `summed`."""

    chosen: Scope
    states: NDArray[np.int16]
    summed: Scope
    logs: Floats


def best_assignments(
    problem: Problem,
    evidence: Evidence,
    order: Sequence[int],
    maximised: Collection[int],
    count: int,
    watch: Watch,
) -> list[Found]:
    """The `count` best of positive weight, best first. `order` is any order of all variables."""
    search = _Search(problem, maximised, count, watch)
    when = {id: index for index, id in enumerate(order)}
    buckets: list[list[_Front]] = [[] for _turn in range(len(order) + 1)]

    def file(front: _Front) -> None:
        turns = (when[id] for id in (*front.chosen, *front.summed) if id not in search.gone)
        buckets[min(turns, default=len(order))].append(front)

    for scope, table in _tables(problem, evidence):
        file(search.front_of(scope, table))
    for id, bucket in zip(order, buckets, strict=False):
        file(search.without(functools.reduce(search.product, bucket), id))
        bucket.clear()
    whole = functools.reduce(search.product, buckets[-1], search.front_of((), np.ones(1)))
    options = zip(whole.states.tolist(), whole.logs.tolist(), strict=True)
    return [(dict(zip(whole.chosen, states, strict=True)), log) for states, log in options]


def _tables(problem: Problem, evidence: Evidence) -> Iterator[tuple[Scope, Floats]]:
    structure, at = problem.structure, 0
    for id, size in structure.sizes.items():
        yield (id,), np.array(evidence[id].weights) if id in evidence else np.ones(size)
    for scope in structure.scopes:
        start, at = at, at + structure.entries(scope)
        yield scope, problem.tables[start:at]


def _require(affordable: bool) -> None:
    if not affordable:
        raise TooLarge(
            _(
                "The exact most probable assignment is out of reach: too many combinations of a "
                "noisy-OR or noisy-MAX node's parents could be the best. Observe some of those "
                "parents, or ask about fewer variables."
            )
        )


class _Search:
    def __init__(
        self, problem: Problem, maximised: Collection[int], count: int, watch: Watch
    ) -> None:
        self._sizes = problem.structure.sizes
        self._maximised, self._count, self._watch = maximised, count, watch
        self._comparisons = 0
        self.gone: set[int] = set()

    def _shape(self, ids: Iterable[int]) -> list[int]:
        return [self._sizes[id] for id in ids]

    def front_of(self, scope: Scope, table: Floats) -> _Front:
        chosen = tuple(id for id in scope if id in self._maximised)
        summed = tuple(sorted(set(scope) - set(chosen)))
        table = table.reshape(self._shape(scope)).transpose([*map(scope.index, chosen + summed)])
        options = math.prod(self._shape(chosen))
        states = np.indices(self._shape(chosen), np.int16).reshape(len(chosen), options).T
        logs = logs_of(table).reshape(options, *self._shape(summed))
        return self._pruned(_Front(chosen, states, summed, logs))

    def _keys(self, front: _Front, ids: Iterable[int]) -> NDArray[np.int64]:
        """One number for each option, the same where they agree on these variables."""
        keys = np.zeros(len(front.logs), np.int64)
        for id in ids:
            keys = keys * self._sizes[id] + front.states[:, front.chosen.index(id)]
        return keys

    def product(self, a: _Front, b: _Front) -> _Front:
        """Each option of one with each option of the other that agrees with it."""
        shared = set(a.chosen) & set(b.chosen)
        ours, theirs = self._keys(a, shared), self._keys(b, shared)
        by_key = theirs.argsort(kind="stable")
        first = theirs[by_key].searchsorted(ours)
        matches = theirs[by_key].searchsorted(ours, "right") - first
        summed = tuple(sorted({*a.summed, *b.summed}))
        added = [column for column, id in enumerate(b.chosen) if id not in shared]
        # Four states take the room of one number.
        width = math.prod(self._shape(summed)) + (len(a.chosen) + len(added)) // 4
        _require(int(matches.sum()) * width <= _MOST_CELLS)
        left = np.arange(len(ours)).repeat(matches)
        right = by_key[np.arange(len(left)) + (first + matches - matches.cumsum())[left]]

        def spread(front: _Front) -> Floats:
            shape = (self._sizes[id] if id in front.summed else 1 for id in summed)
            return front.logs.reshape(len(front.logs), *shape)

        return self._pruned(
            _Front(
                (*a.chosen, *(b.chosen[column] for column in added)),
                np.hstack([a.states[left], b.states[:, added][right]]),
                summed,
                spread(a)[left] + spread(b)[right],
            )
        )

    def without(self, front: _Front, id: int) -> _Front:
        self.gone.add(id)
        if id in front.summed:
            front = front._replace(
                summed=tuple(other for other in front.summed if other != id),
                logs=np.logaddexp.reduce(front.logs, axis=1 + front.summed.index(id)),
            )
        return self._pruned(front)

    def _pruned(self, front: _Front) -> _Front:
        """Only options that agree on the variables still to come are rivals."""
        self._watch.check()
        logs = front.logs.reshape(len(front.logs), math.prod(self._shape(front.summed)))
        kept = np.flatnonzero(logs.max(axis=1) > -np.inf)
        if not self.gone.isdisjoint(front.chosen):
            keys = self._keys(front, (id for id in front.chosen if id not in self.gone))
            kept = kept[np.lexsort((-np.logaddexp.reduce(logs[kept], axis=1), keys[kept]))]
            kept = kept[self._unbeaten(keys[kept], logs[kept])]
        return front._replace(states=front.states[kept], logs=front.logs[kept])

    def _unbeaten(self, keys: NDArray[np.int64], logs: Floats) -> NDArray[np.bool_]:
        """Sorted by key and then heaviest first, so an option is beaten only by earlier ones."""
        first = keys.searchsorted(keys)
        if logs.shape[1] == 1:
            return np.arange(len(keys)) - first < self._count
        kept = np.ones(len(keys), np.bool_)
        for start in range(0, len(keys), _BLOCK):
            self._watch.check()
            block = np.arange(start, min(start + _BLOCK, len(keys)))
            rivals = first[start] + np.flatnonzero(kept[first[start] : start + _BLOCK])
            self._comparisons += len(block) * len(rivals) * (logs.shape[1] + 2)
            _require(self._comparisons <= _MOST_COMPARISONS)
            beats = (rivals < block[:, None]) & (rivals >= first[block, None])
            for entries in logs.T:
                beats &= entries[rivals] >= entries[block, None] - _ROUNDING
            kept[block] = np.count_nonzero(beats, axis=1) < self._count
        return kept
