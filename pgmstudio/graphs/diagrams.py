"""What each view of a model shows: nodes and edges, with nothing about how they are painted."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from pgmstudio.graphs.moral import moral_graph
from pgmstudio.graphs.structure import Structure
from pgmstudio.model.document import Document, Point
from pgmstudio.model.gaussian_wiring import inputs_of, output_of
from pgmstudio.model.ids import template_of
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.watch import giving_way


class Shape(Enum):
    VARIABLE = auto()
    FACTOR = auto()
    POTENTIAL = auto()
    """A Markov network's potential: a tag on its variable, edge or clique."""
    CLUSTER = auto()
    WIRE = auto()
    """In Forney style: a variable as a label on its edge or, with three factors, as a node."""
    BLOCK = auto()
    STATE = auto()


class Node(NamedTuple):
    """A variable's or factor's key is its id, and a cluster's is minus its number.

    Without a position, or if it `floats`, a node goes among its `members`. A cluster brings its
    own `texts`: its name, its variables and its factors.
    """

    key: int
    shape: Shape
    members: tuple[int, ...] = ()
    texts: tuple[str, ...] = ()
    floats: bool = False


class Edge(NamedTuple):
    source: int
    target: int
    directed: bool = False
    dashed: bool = False
    label: str = ""
    faint: bool = False
    backwards: bool = False
    """Its arrow points at its source."""
    weight: float | None = None
    """From 0 to 1, shown as thickness."""


class Band(NamedTuple):
    """The titled backdrop of a time slice."""

    title: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Diagram:
    """`wired` edges run at right angles. `transient` positions are no part of the document.

    Where clusters `stand_for` their variables, selecting one selects those too. A Markov chain's
    diagram is `of_states`; it is `of_clusters` as well, since it stands apart from the variables.
    One that `scrolls` has only the time slices near the view.
    """

    nodes: Sequence[Node]
    edges: Sequence[Edge]
    positions: Mapping[int, Point] = field(default_factory=dict)
    of_clusters: bool = False
    wired: bool = False
    transient: bool = False
    stand_for: bool = False
    of_states: bool = False
    bands: Sequence[Band] = ()
    scrolls: bool = False

    @property
    def space(self) -> tuple[bool, ...]:
        """Diagrams that differ in this have unrelated coordinates."""
        return self.of_clusters, self.transient, self.of_states, self.scrolls


def _variables(model: Model) -> list[Node]:
    return list(map(Node, model.variable_by_id, itertools.repeat(Shape.VARIABLE)))


def _factor_edges(model: Model) -> list[Edge]:
    """Arrows lead into a Gaussian node from its inputs, and out of it to its output."""
    if not model.is_gaussian:
        return [Edge(*edge) for edge in giving_way(model.factor_edges)]
    return [
        Edge(factor.id, id, id in inputs or id == output, backwards=id in inputs)
        for factor in giving_way(model.factors)
        for inputs, output in [(set(inputs_of(factor)), output_of(factor))]
        for id in factor.ids
    ]


def factor_diagram(document: Document) -> Diagram:
    model = document.model
    factors = [Node(factor.id, Shape.FACTOR, factor.ids) for factor in giving_way(model.factors)]
    return Diagram(_variables(model) + factors, _factor_edges(model))


def forney_diagram(document: Document) -> Diagram:
    model, own = document.model, document.model.kind is Kind.FORNEY_GRAPH
    wires = [
        Node(id, Shape.WIRE, tuple(factor.id for factor in ends), floats=own and len(ends) == 2)
        for id, ends in model.factors_of.items()
    ]
    blocks = [Node(factor.id, Shape.BLOCK, factor.ids) for factor in giving_way(model.factors)]
    return Diagram(blocks + wires, _factor_edges(model), wired=True)


def drawn_diagram(document: Document) -> Diagram:
    """Arrows that an intervention has cut stay, faintly."""
    model = document.model
    if model.draws_factors:
        return (forney_diagram if model.kind is Kind.FORNEY_GRAPH else factor_diagram)(document)
    tags = [
        Node(factor.id, Shape.POTENTIAL, factor.ids, floats=True) for factor in model.potentials
    ]
    parents, uncut = model.parents, document.unforced.arrows if document.unforced else ()
    edges = [Edge(a, b, a in parents[b]) for a, b in model.edges]
    cut = [(a, b) for a, b in uncut if a not in parents[b]]
    return Diagram(
        _variables(model) + tags, edges + [Edge(a, b, True, True, faint=True) for a, b in cut]
    )


def filled_diagram(model: Model, fill: Iterable[tuple[int, int]] = ()) -> Diagram:
    """Variables joined where they share a factor, and by dashed `fill` edges."""
    shared = Structure.of(model).neighbours().items()
    edges = [Edge(a, b) for a, around in shared for b in sorted(around) if a < b]
    return Diagram(_variables(model), edges + [Edge(*pair, dashed=True) for pair in fill])


def moral_diagram(model: Model, arrows: bool = False, of: Iterable[int] | None = None) -> Diagram:
    """Edges that moralising adds are dashed. With `of`, only that ancestral set has edges."""
    edges = []
    for a, around in moral_graph(model, of).items():
        for b in sorted(other for other in around if a < other):
            ends = (b, a) if b in model.parents[a] else (a, b)
            is_arrow = ends[0] in model.parents[ends[1]]
            edges.append(
                Edge(
                    *ends,
                    directed=arrows and is_arrow,
                    dashed=not is_arrow and b not in model.linked[a],
                )
            )
    return Diagram(_variables(model), edges)


def edge_diagram(model: Model, edges: Iterable[tuple[int, int, bool]]) -> Diagram:
    """The variables, under another graph."""
    return Diagram(_variables(model), [Edge(*edge) for edge in edges])


def folded(diagram: Diagram) -> Diagram:
    """Only the first copy of everything in a plate, which has its template's id."""
    nodes = [
        node._replace(members=tuple(dict.fromkeys(map(template_of, node.members))))
        for node in diagram.nodes
        if template_of(node.key) == node.key
    ]
    edges = [edge for edge in diagram.edges if edge[:2] == tuple(map(template_of, edge[:2]))]
    return replace(diagram, nodes=nodes, edges=edges)
