"""Separation and d-separation, in time linear in the graph.

The directed search is the reachability procedure of Koller and Friedman (2009), algorithm 3.1.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model

_Visit: TypeAlias = tuple[int, bool]
"""A node, and whether it was reached along an arrow."""


class Condition(NamedTuple):
    """Variables that are `observed`, and those `hinted` at: each as if it had an observed child."""

    observed: Collection[int] = frozenset()
    hinted: Collection[int] = frozenset()

    @classmethod
    def of(cls, evidence: Evidence) -> "Condition":
        observed = {id for id, finding in evidence.items() if finding.state is not None}
        return cls(observed, evidence.keys() - observed)


def ancestors(model: Model, variables: Iterable[int]) -> set[int]:
    """These variables and all their ancestors."""
    found = set(variables)
    stack = list(found)
    while stack:
        fresh = set(model.parents[stack.pop()]) - found
        found |= fresh
        stack += fresh
    return found


class Influence:
    """All that `sources` can influence under a condition, with a shortest active trail to each.

    >>> import pgmstudio as pgm
    >>> model = pgm.example("burglary").model
    >>> b, e, a = (model.variables[name].id for name in "BEA")
    >>> e in Influence(model, [b], Condition()).reached
    False
    >>> Influence(model, [b], Condition({a})).trail_to(e) == [b, a, e]
    True
    """

    def __init__(self, model: Model, sources: Iterable[int], condition: Condition) -> None:
        self._model = model
        self._observed = condition.observed
        self._opened = ancestors(model, [*condition.observed, *condition.hinted])
        starts = [(id, False) for id in sources if id not in condition.observed]
        self._came_from: dict[_Visit, _Visit | None] = dict.fromkeys(starts)
        self._first: dict[int, _Visit] = {}
        queue = deque(starts)
        while queue:
            visit = queue.popleft()
            self._first.setdefault(visit[0], visit)
            for onward in self._onward(*visit):
                if onward not in self._came_from:
                    self._came_from[onward] = visit
                    queue.append(onward)
        self.reached = (self._first.keys() & model.variable_by_id.keys()) - set(self._observed)

    def _onward(self, node: int, along_arrow: bool) -> Iterator[_Visit]:
        model, passable = self._model, node not in self._observed
        if model.directed:
            if node in self._opened if along_arrow else passable:
                yield from ((parent, False) for parent in model.parents[node])
            if passable:
                yield from ((child, True) for child in model.children[node])
        elif node in model.factor_by_id:
            yield from ((id, False) for id in model.factor_by_id[node].ids)
        elif passable:
            yield from ((factor.id, False) for factor in model.factors_of[node])

    def trail_to(self, target: int) -> list[int]:
        """The variables of the trail, from a source; empty if `target` is separated."""
        visit = self._first[target] if target in self.reached else None
        trail = []
        while visit:
            trail.append(visit[0])
            visit = self._came_from[visit]
        return [id for id in reversed(trail) if id in self._model.variable_by_id]
