"""The independences that a graph states, listed lazily and simplest first."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pgmstudio.graphs.moral import marriages, minimal_separator
from pgmstudio.graphs.separation import Condition, Influence, onward_from
from pgmstudio.model.cycles import components
from pgmstudio.model.model import Model
from pgmstudio.model.watch import UNWATCHED, Watch


class Statement(NamedTuple):
    xs: tuple[int, ...]
    ys: tuple[int, ...]
    given: tuple[int, ...] = ()

    @classmethod
    def of(cls, xs: Iterable[int], ys: Iterable[int], given: Iterable[int] = ()) -> "Statement":
        return cls(tuple(sorted(xs)), tuple(sorted(ys)), tuple(sorted(given)))

    def holds_in(self, model: Model) -> bool:
        return Influence(model, self.xs, Condition(set(self.given))).reached.isdisjoint(self.ys)


def _boundaries(model: Model) -> Iterator[tuple[int, set[int], set[int]]]:
    """Each variable, its parents and neighbours, and every other variable that is not after it."""
    group_of = {id: group for group in components(model) for id in group}
    for id in model.variable_by_id:
        later = onward_from(
            model, [child for member in group_of[id] for child in model.children[member]]
        )
        yield (
            id,
            {*model.parents[id], *model.linked[id]},
            model.variable_by_id.keys() - later - {id},
        )


def local_statements(model: Model) -> Iterator[Statement]:
    """Given its parents and neighbours, a variable is independent of its other non-descendants."""
    return (
        Statement.of([id], rest - near, near)
        for id, near, rest in _boundaries(model)
        if rest - near
    )


def pairwise_statements(model: Model) -> Iterator[Statement]:
    """A variable and a non-descendant with no edge to it, given all its other non-descendants."""
    said: set[tuple[int, int]] = set()
    for id, near, rest in _boundaries(model):
        for other in sorted(rest - near):
            if model.has_arrows or (other, id) not in said:
                said.add((id, other))
                yield Statement.of([id], [other], rest - {other})


def global_statements(model: Model, watch: Watch = UNWATCHED) -> Iterator[Statement]:
    """Every separation of one variable from another, with the smallest conditions first.

    Two sets are separated exactly when each pair of their members is.
    """
    ids = list(model.variable_by_id)
    for size in range(len(ids) - 1):
        for given in itertools.combinations(ids, size):
            for position, x in enumerate(ids):
                watch.check()
                if x not in given:
                    reached = Influence(model, [x], Condition(set(given))).reached
                    yield from (
                        Statement((x,), (y,), given)
                        for y in ids[position + 1 :]
                        if y not in reached and y not in given
                    )


def blanket_statements(model: Model) -> Iterator[Statement]:
    """Given its Markov blanket, a variable is independent of all the rest, which may be none."""
    for id in model.variable_by_id:
        blanket = markov_blanket(model, id)
        yield Statement.of([id], model.variable_by_id.keys() - blanket - {id}, blanket)


def lost_by_moralising(model: Model) -> Iterator[Statement]:
    """For each edge that moralising adds, an independence of its ends."""
    for pairs in marriages(model).values():
        for a, b in pairs:
            yield Statement.of([a], [b], minimal_separator(model, [a], [b]) or ())


def markov_blanket(model: Model, id: int) -> set[int]:
    return {other for factor in model.factors_of[id] for other in factor.ids} - {id}
