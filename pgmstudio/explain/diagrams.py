"""Diagrams that need words, and the document that a diagram is drawn from."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pgmstudio.explain.names import Names
from pgmstudio.explain.text import cluster_name, cut_short, pretty, symbols
from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.graphs.diagrams import Diagram, Edge, Node, Shape
from pgmstudio.graphs.geometry import cluster_size
from pgmstudio.graphs.layout import laid_out, tree_positions
from pgmstudio.inference.converting import usual_clique_tree
from pgmstudio.model.decomposition import traceable
from pgmstudio.model.document import Document, Point
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.model import Model
from pgmstudio.model.watch import giving_way


def for_stepping(document: Document) -> Document:
    """A large rule is stepped through as its small pieces."""
    model = traceable(document.model, maximises=False)
    if model is document.model:
        return document
    # Clusters that were drawn while the rule was small have no place for its hidden variables.
    in_pieces = len(model.variables) > len(document.model.variables)
    return replace(document, model=model, sketch=None if in_pieces else document.sketch)


@functools.lru_cache(maxsize=2)
def own_layout(model: Model) -> Mapping[int, Point]:
    """For a model with nodes that the user never placed: a plate's copies, or a rule's pieces."""
    return laid_out(Document(model)).positions


def cluster_diagram(
    model: Model,
    graph: ClusterGraph,
    numbers: Sequence[int],
    positions: Mapping[int, Point],
    with_factors: bool = True,
) -> Diagram:
    """`positions` go by key."""
    variables, names = model.variable_by_id, Names(())

    def factors(cluster: int) -> str:
        held = (model.factors[index] for index in graph.factors_in[cluster] if with_factors)
        return "  ".join(cut_short((pretty(each.name) or names.factor(each) for each in held), 6))

    nodes = [
        Node(
            -number,
            Shape.CLUSTER,
            scope,
            (cluster_name(number), symbols((variables[id] for id in scope), 20), factors(cluster)),
        )
        for cluster, (number, scope) in enumerate(
            giving_way(zip(numbers, graph.scopes, strict=True))
        )
    ]

    def label(sepset: Sequence[int]) -> str:
        text = symbols(variables[id] for id in sepset) or "∅"
        return text if len(text) <= 22 else text[:21] + "…"

    # An edge to a cluster of one variable can carry only that variable, so it needs no label.
    edges = [
        Edge(
            -numbers[a],
            -numbers[b],
            label=""
            if sepset in (graph.scopes[a], graph.scopes[b]) and len(sepset) == 1
            else label(sepset),
        )
        for a, b, sepset in giving_way(graph.links)
    ]
    return Diagram(nodes, edges, positions, of_clusters=True)


def tree_diagram(
    model: Model, tree: ClusterGraph, numbers: Sequence[int], with_factors: bool = True
) -> Diagram:
    """Laid out with room for the factors, so that nothing moves when they appear."""
    full = cluster_diagram(model, tree, numbers, {})
    sizes = {node.key: cluster_size(*node.texts) for node in full.nodes}
    positions = tree_positions(sizes, [edge[:2] for edge in full.edges])
    shown = full if with_factors else cluster_diagram(model, tree, numbers, {}, with_factors=False)
    return replace(shown, positions=positions, transient=True)


@functools.lru_cache(maxsize=2)
def usual_tree_diagram(model: Model) -> Diagram | None:
    """None if its tables would be too large."""
    try:
        tree = usual_clique_tree(model)
    except TooLarge:
        return None
    return replace(tree_diagram(model, tree, range(1, len(tree.scopes) + 1)), stand_for=True)
