"""Separation in directed, undirected and chain graphs, in time linear in the graph.

One walk serves all three: Bayes-ball (Shachter, 1998), with a run of undirected edges taking the
place of a single node, as in Studený's c-separation.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.walks import breadth_first, path_to


class Visit(NamedTuple):
    """The ball at a node. Its undirected run began `along_arrow`, and has `met` a finding."""

    node: int
    along_arrow: bool
    met: bool


class Condition(NamedTuple):
    """Variables that are `observed`, and those `hinted` at: each as if it had an observed child."""

    observed: Collection[int] = frozenset()
    hinted: Collection[int] = frozenset()

    @classmethod
    def of(cls, evidence: Evidence, also_given: Iterable[int] = ()) -> "Condition":
        observed = {id for id, finding in evidence.items() if finding.is_hard}.union(also_given)
        return cls(observed, evidence.keys() - observed)


def _closure(start: Iterable[int], *relations: Mapping[int, Iterable[int]]) -> set[int]:
    found = set(start)
    stack = list(found)
    while stack:
        node = stack.pop()
        fresh = {other for relation in relations for other in relation[node]} - found
        found |= fresh
        stack += fresh
    return found


def ancestors(model: Model, variables: Iterable[int]) -> set[int]:
    """These variables and all their ancestors."""
    return _closure(variables, model.parents)


def onward_from(model: Model, variables: Iterable[int]) -> set[int]:
    """These variables, and all that can be reached from them without going against an arrow."""
    return _closure(variables, model.children, model.linked)


def ancestral_set(model: Model, variables: Iterable[int]) -> set[int]:
    """The least set with these variables that holds its members' parents and neighbours."""
    return _closure(variables, model.parents, model.linked)


class Influence:
    """All that `sources` can influence under a condition, with a shortest active trail to each.

    The ball passes a collider that has an observed descendant at once. With `literal`, it rolls
    down to that descendant and bounces back, as in the textbook's picture.

    >>> import pgmstudio as pgm
    >>> model = pgm.example("burglary").model
    >>> b, e, a = (model.variables[name].id for name in "BEA")
    >>> e in Influence(model, [b], Condition()).reached
    False
    >>> Influence(model, [b], Condition({a})).trail_to([e]) == [b, a, e]
    True
    """

    def __init__(
        self, model: Model, sources: Iterable[int], condition: Condition, literal: bool = False
    ) -> None:
        self._model, self._observed = model, condition.observed
        self._opened = (
            condition.hinted
            if literal
            else ancestors(model, [*condition.observed, *condition.hinted])
        )
        starts = [Visit(id, False, False) for id in sources if id not in condition.observed]
        self.came_from = dict(breadth_first(starts, self.onward))
        """In the order visited. Between neighbours, the ball visits their potential."""
        self._first: dict[int, Visit] = {}
        for visit in self.came_from:
            if not visit.met and visit.node in model.variable_by_id:
                self._first.setdefault(visit.node, visit)
        self.reached = set(self._first)

    def onward(self, visit: Visit) -> Iterator[Visit]:
        model, (node, along_arrow, met) = self._model, visit
        if node in model.factor_by_id:
            yield from (
                Visit(id, along_arrow, met or id in self._observed)
                for id in model.factor_by_id[node].ids
            )
            return
        bounces = along_arrow and (met or node in self._opened)
        if bounces or not (met or along_arrow):
            yield from (Visit(id, False, id in self._observed) for id in model.parents[node])
        if not met:
            yield from (Visit(id, True, id in self._observed) for id in model.children[node])
        if not model.directed and (along_arrow or not met):
            potentials = [
                f.id for f in model.factors_of[node] if not (f.conditional or f.normalises)
            ]
            yield from (Visit(id, along_arrow, met) for id in potentials)
            if bounces and not met:
                yield from (Visit(id, False, False) for id in potentials)

    def trail_to(self, targets: Collection[int]) -> list[int]:
        """The variables of a shortest trail from a source; empty if the targets are separated."""
        end = next((visit for id, visit in self._first.items() if id in targets), None)
        nodes = (visit.node for visit in path_to(end, self.came_from))
        return [id for id in nodes if id in self._model.variable_by_id]
