"""Moralisation, and the questions that a moral graph answers."""

import itertools
from collections.abc import Collection, Iterable, Mapping

from pgmstudio.graphs.separation import Condition, ancestral_set
from pgmstudio.model.cycles import components
from pgmstudio.model.model import Model
from pgmstudio.model.walks import breadth_first, path_to
from pgmstudio.model.watch import giving_way

Adjacency = Mapping[int, set[int]]


def _families(model: Model, among: Collection[int]) -> Iterable[tuple[int, list[int]]]:
    """A variable of each chain component, and the parents of the whole component."""
    for group in components(model):
        if group[0] in among:
            yield group[0], sorted({parent for id in group for parent in model.parents[id]})


def marriages(model: Model) -> dict[int, list[tuple[int, int]]]:
    """For each child that needs any, the edges that moralising adds between its parents."""
    joined = {(min(edge), max(edge)) for edge in model.edges}
    added: dict[int, list[tuple[int, int]]] = {}
    for child, parents in _families(model, model.variable_by_id):
        if fresh := [pair for pair in itertools.combinations(parents, 2) if pair not in joined]:
            added[child] = fresh
            joined.update(fresh)
    return added


def moral_graph(model: Model, of: Iterable[int] | None = None) -> dict[int, set[int]]:
    """Of the whole model, or of the ancestral set of some variables."""
    kept = set(model.variable_by_id) if of is None else ancestral_set(model, of)
    adjacent = {id: set(model.linked[id]) for id in giving_way(kept)}
    pairs = [edge for edge in model.arrows if edge[1] in kept]
    for _child, parents in giving_way(_families(model, kept)):
        pairs += itertools.combinations(parents, 2)
    for a, b in giving_way(pairs):
        adjacent[a].add(b)
        adjacent[b].add(a)
    return adjacent


def search(
    adjacent: Adjacency, sources: Iterable[int], walls: Collection[int]
) -> dict[int, int | None]:
    """Where each node was reached from, breadth first. Walls are reached but not passed."""
    return dict(breadth_first(sources, lambda id: () if id in walls else sorted(adjacent[id])))


def moral_path(
    adjacent: Adjacency, xs: Collection[int], ys: Collection[int], walls: Collection[int]
) -> list[int]:
    came_from = search(adjacent, xs, walls)
    return path_to(next((id for id in came_from if id in ys and id not in walls), None), came_from)


def minimal_separator(
    model: Model, xs: Collection[int], ys: Collection[int], condition: Condition | None = None
) -> set[int] | None:
    """What else to observe so as to separate the two, with nothing to spare; None if nothing does.

    The method is that of Tian, Paz and Pearl (1998).
    """
    observed, hinted = condition or Condition()
    xs, ys = set(xs).difference(observed), set(ys).difference(observed)
    adjacent = moral_graph(model, [*xs, *ys, *observed, *hinted])
    separator = {other for id in xs for other in adjacent[id]} - xs
    if not ys.isdisjoint(separator | xs):
        return None
    return (separator & search(adjacent, ys, separator.union(observed)).keys()).difference(observed)


def pieces(adjacent: Adjacency, cut: Collection[int]) -> list[list[int]]:
    """The connected parts that remain without the `cut` variables."""
    found, seen = [], set(cut)
    for id in sorted(adjacent):
        if id not in seen:
            found.append(sorted(other for other in search(adjacent, [id], cut) if other not in cut))
            seen.update(found[-1])
    return found
