"""What each view of a model shows: nodes and edges, with nothing about how they are painted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from pgmstudio.model.document import Point
from pgmstudio.model.model import Kind, Model


class Shape(Enum):
    VARIABLE = auto()
    FACTOR = auto()
    POTENTIAL = auto()
    """A Markov network's potential: a tag on its variable, edge or clique."""


class Node(NamedTuple):
    """A variable's or factor's key is its id. Without a position, a node goes among `members`."""

    key: int
    shape: Shape
    members: tuple[int, ...] = ()


class Edge(NamedTuple):
    source: int
    target: int
    directed: bool = False


@dataclass(frozen=True)
class Diagram:
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    positions: Mapping[int, Point] = field(default_factory=dict)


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
