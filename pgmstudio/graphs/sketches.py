"""From a drawn cluster graph to one that can be run, and what is wrong with it."""

import functools
from collections import defaultdict
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from pgmstudio.graphs.clusters import ClusterGraph, Link, smallest_homes
from pgmstudio.graphs.geometry import WIDEST_CLUSTER_TEXT, text_width
from pgmstudio.graphs.spacing import spread
from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.model.document import Document, Point
from pgmstudio.model.model import Model
from pgmstudio.model.sketch import Cluster, Sketch

_MOST_IN_A_ROW = 9
_ROW_PITCH, _ROW_GAP = 150, 330


def cluster_graph(model: Model, sketch: Sketch) -> ClusterGraph:
    """Clusters keep their order, and are numbered from 0."""
    structure = Structure.of(model)
    index = {number: position for position, number in enumerate(sketch.clusters)}
    scopes = tuple(cluster.variables for cluster in sketch.clusters.values())
    holding: dict[int, set[int]] = defaultdict(set)
    for position, scope in enumerate(scopes):
        for id in scope:
            holding[id].add(position)

    def home(factor_id: int, scope: Scope) -> int | None:
        able = set.intersection(*(holding[id] for id in scope)) if scope else set(index.values())
        wanted = index.get(sketch.homes.get(factor_id, 0))
        return (
            wanted if wanted in able else min(able, key=lambda c: (len(scopes[c]), c), default=None)
        )

    links = tuple(Link(index[a], index[b], sepset) for (a, b), sepset in sketch.sepsets.items())
    homes = tuple(home(factor.id, factor.ids) for factor in model.factors)
    return ClusterGraph(scopes, links, homes, smallest_homes(structure, scopes))


class Flaw(Enum):
    MISSING_VARIABLE = auto()
    HOMELESS_FACTOR = auto()
    CYCLE = auto()
    DISCONNECTED = auto()


class Fault(NamedTuple):
    """`subject` is a variable's or a factor's id; the clusters and links are those to light."""

    flaw: Flaw
    subject: int
    clusters: tuple[int, ...] = ()
    links: tuple[tuple[int, int], ...] = ()


def faults(model: Model, graph: ClusterGraph) -> list[Fault]:
    """Family preservation, and running intersection: each variable's clusters form one tree."""
    import networkx as nx

    found = [
        Fault(Flaw.MISSING_VARIABLE, id)
        for id in model.variable_by_id
        if id not in graph.variable_homes
    ]
    found += [
        Fault(Flaw.HOMELESS_FACTOR, f.id)
        for f, home in zip(model.factors, graph.factor_homes, strict=True)
        if home is None
    ]
    carrying = {id: nx.Graph() for id in sorted(graph.variable_homes)}
    for cluster, scope in enumerate(graph.scopes):
        for id in scope:
            carrying[id].add_node(cluster)
    for a, b, sepset in graph.links:
        for id in sepset:
            carrying[id].add_edge(a, b)
    for id, part in carrying.items():
        pieces = nx.number_connected_components(part)
        if part.number_of_edges() > len(part) - pieces:
            cycle = tuple(nx.find_cycle(part))
            found.append(Fault(Flaw.CYCLE, id, tuple(a for a, _b in cycle), cycle))
        elif pieces > 1:
            found.append(Fault(Flaw.DISCONNECTED, id, tuple(part), tuple(part.edges)))
    return found


def bethe_sketch(document: Document, around: Sketch | None = None) -> Sketch:
    """A cluster for each factor, or those of `around`, joined through one for each variable."""
    model = document.model
    if around is None:
        large = {n: tuple(sorted(f.ids)) for n, f in enumerate(model.factors, 1) if f.ids}
        homes: Mapping[int, int] = {f.id: n for n, f in enumerate(model.factors, 1) if f.ids}
    else:
        large = {n: c.variables for n, c in around.clusters.items() if len(c.variables) > 1}
        homes = {factor: home for factor, home in around.homes.items() if home in large}
    single = {
        id: number for number, id in enumerate(model.variable_by_id, 1 + max(large, default=0))
    }
    scopes = large | {number: (id,) for id, number in single.items()}
    positions: dict[int, Point] = {}
    names = {id: text_width(variable.name) + 9 for id, variable in model.variable_by_id.items()}
    widths = {
        number: min(sum(names[id] for id in scope), WIDEST_CLUSTER_TEXT) + 55
        for number, scope in scopes.items()
    }
    if (
        max(len(large), len(single)) <= _MOST_IN_A_ROW
        and max(widths.values(), default=0) < _ROW_PITCH - 20
    ):
        width = _ROW_PITCH * max(len(large), len(single))
        for row, numbers in enumerate((list(large), list(single.values()))):
            positions |= {
                n: (round(width * (i + 0.5) / len(numbers)), row * _ROW_GAP)
                for i, n in enumerate(numbers)
            }
    else:
        for number, scope in scopes.items():
            xs, ys = zip(*(document.positions.get(id, (0, 0)) for id in scope), strict=True)
            lift = 70 * (number in large and len(scope) == 1)
            positions[number] = (sum(xs) / len(xs), sum(ys) / len(ys) - lift)
        positions = spread(
            positions, {n: (width - 20, 20) for n, width in widths.items()}, most=2.2
        )
    sepsets: dict[tuple[int, int], Scope] = {
        (n, single[id]): (id,) for n, scope in large.items() for id in scope
    }
    return Sketch(
        {number: Cluster(scope, positions[number]) for number, scope in scopes.items()},
        sepsets,
        homes,
    )


@functools.lru_cache(maxsize=1)
def _usual_sketch(document: Document) -> Sketch:
    return bethe_sketch(document)


def sketch_of(document: Document) -> Sketch:
    """The user's cluster graph or, until there is one, the Bethe graph."""
    return document.sketch or _usual_sketch(Document(document.model, positions=document.positions))
