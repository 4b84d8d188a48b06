"""What each view of a model shows: nodes and edges, with nothing about how they are painted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from pgmstudio.graphs.structure import Structure
from pgmstudio.model.document import Point
from pgmstudio.model.model import Kind, Model


class Shape(Enum):
    VARIABLE = auto()
    FACTOR = auto()
    POTENTIAL = auto()
    """A Markov network's potential: a tag on its variable, edge or clique."""
    CLUSTER = auto()


class Node(NamedTuple):
    """A variable's or factor's key is its id, and a cluster's is minus its number.

    Without a position, a node goes among its `members`. A cluster brings its own `texts`: its
    name, its variables and its factors.
    """

    key: int
    shape: Shape
    members: tuple[int, ...] = ()
    texts: tuple[str, ...] = ()


class Edge(NamedTuple):
    source: int
    target: int
    directed: bool = False
    dashed: bool = False
    label: str = ""


@dataclass(frozen=True)
class Diagram:
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    positions: Mapping[int, Point] = field(default_factory=dict)
    of_clusters: bool = False


def _variables(model: Model) -> list[Node]:
    return [Node(id, Shape.VARIABLE) for id in model.variable_by_id]


def factor_diagram(model: Model) -> Diagram:
    factors = [Node(factor.id, Shape.FACTOR, factor.ids) for factor in model.factors]
    return Diagram(_variables(model) + factors, [Edge(*edge) for edge in model.factor_edges])


def drawn_diagram(model: Model) -> Diagram:
    if model.kind is Kind.FACTOR_GRAPH:
        return factor_diagram(model)
    tags = [Node(f.id, Shape.POTENTIAL, f.ids) for f in model.factors if not f.conditional]
    return Diagram(_variables(model) + tags, [Edge(*edge, model.directed) for edge in model.edges])


def filled_diagram(
    model: Model, fill: Iterable[tuple[int, int]] = (), arrows: bool = False
) -> Diagram:
    """Variables joined where they share a factor, and by dashed `fill` edges.

    With `arrows`, the model's own edges keep theirs, and those that moralising adds are dashed.
    """
    drawn = {frozenset(edge): edge for edge in model.edges} if model.directed else {}
    shared = [
        (a, b)
        for a, around in Structure.of(model).neighbours().items()
        for b in sorted(around)
        if a < b
    ]
    edges = [
        Edge(*drawn[frozenset(pair)], directed=arrows)
        if frozenset(pair) in drawn
        else Edge(*pair, dashed=model.directed and arrows)
        for pair in shared
    ]
    return Diagram(_variables(model), edges + [Edge(*pair, dashed=True) for pair in fill])
