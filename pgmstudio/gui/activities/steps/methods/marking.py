"""Runs of messages on the canvas: their marks, and pictures of clusters."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pgmstudio.explain.faults import cluster_name
from pgmstudio.explain.names import Names
from pgmstudio.explain.passing import MessageNarrator
from pgmstudio.explain.text import Tone, pretty, symbols
from pgmstudio.explain.worksheet import Worksheet
from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.graphs.diagrams import Diagram, Edge, Node, Shape
from pgmstudio.gui.canvas.marks import Marks, Message
from pgmstudio.inference.traces.steps import Action, Origin
from pgmstudio.model.document import Point
from pgmstudio.model.model import Model
from pgmstudio.model.selection import Selection

_BUBBLE_ROWS = 6
_MOST_BUBBLES = 4


def message_marks(
    narrator: MessageNarrator[Any], keys: Sequence[int], position: int, sheet: Worksheet | None
) -> Marks:
    """`keys` has the canvas's key for each cluster."""
    trace, position = narrator.trace, max(position - narrator.lead, 0)
    messages, outlines = [], {}
    step = sheet.step if sheet else None
    cluster = (step.target if step.action is Action.DECIDE else step.source) if step else None
    if sheet and step and cluster is not None:
        working = keys[cluster]
        outlines[working] = Tone.CHOSEN if step.action is Action.DECIDE else Tone.RESULT

        def message(source: int, target: int, tone: Tone, term: int | None) -> Message:
            rows = sheet.bars(term, _BUBBLE_ROWS + 1)
            return Message(source, target, tone, rows[:_BUBBLE_ROWS], len(rows) > _BUBBLE_ROWS)

        if step.action is not Action.DECIDE and step.target is not None:
            messages.append(message(working, keys[step.target], Tone.RESULT, None))
        for heading in sheet.headings:
            term = None if heading.term is None else step.terms[heading.term]
            arrived = term is not None and term.origin in (Origin.MESSAGE, Origin.RESULT)
            if term and arrived and term.sender is not None and len(messages) <= _MOST_BUBBLES:
                messages.append(message(keys[term.sender], working, heading.tone, heading.term))
    sent = {
        (keys[source], keys[target]): Tone.MUTED for source, target in trace.arcs_sent(position)
    }
    return Marks(chosen=trace.decided_at(position), outlines=outlines, messages=messages, sent=sent)


def selected_clusters(selection: Selection, keys: Sequence[int]) -> list[int]:
    chosen: Collection[int] = selection.edges[0] if selection.edges else selection.nodes
    return (
        [keys.index(key) for key in chosen]
        if selection.size == 1 and all(k in keys for k in chosen)
        else []
    )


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
        held = (model.factors[index] for index in graph.factors_in[cluster][:6] if with_factors)
        return "  ".join(pretty(factor.name) or names.factor(factor) for factor in held)

    nodes = [
        Node(
            -number,
            Shape.CLUSTER,
            scope,
            (cluster_name(number), symbols((variables[id] for id in scope), 20), factors(cluster)),
        )
        for cluster, (number, scope) in enumerate(zip(numbers, graph.scopes, strict=True))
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
        for a, b, sepset in graph.links
    ]
    return Diagram(nodes, edges, positions, of_clusters=True)
