"""A step of any search on the canvas, with the constraints drawn over it."""

from collections.abc import Iterable, Sequence

from pgmstudio.explain.structure.story import Picture
from pgmstudio.explain.text import Tone
from pgmstudio.graphs.diagrams import Diagram, Edge, Node, Shape
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.studio import Studio
from pgmstudio.i18n import _
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.model.constraints import Constraints
from pgmstudio.model.watch import giving_way

_REQUIRED, _FORBIDDEN = "✓", "✕"


def with_edges(studio: Studio, edges: Sequence[Edge]) -> Diagram:
    """The variables on the canvas, joined by these edges in place of their own."""
    # The canvas hears of an edit before a topic does, so a variable may have gone.
    ids = (studio.canvas.scene.preview or studio.session.source).model.variable_by_id
    kept = [edge for edge in giving_way(edges) if edge.source in ids and edge.target in ids]
    return Diagram([Node(id, Shape.VARIABLE) for id in ids], kept)


def on_canvas(
    picture: Picture, problem: Problem, constraints: Constraints, with_forbidden: bool
) -> tuple[list[Edge], Marks]:
    """Constraints go by id. A forbidden edge gives way to any other between the same variables."""
    ids = [variable.id for variable in problem.variables]
    edges = {
        (ids[e.source], ids[e.target]): Edge(ids[e.source], ids[e.target], *e[2:])
        for e in giving_way(picture.edges)
    }
    lit = dict(zip(problem.ids(picture.lit), picture.lit.values(), strict=True))
    legend = [Key(*line) for line in picture.legend]
    if required := [arrow for arrow in constraints.required if arrow in edges]:
        edges |= {a: edges[a]._replace(label=edges[a].label or _REQUIRED) for a in required}
        lit = dict.fromkeys(required, Tone.FIRST) | lit
        legend.append(Key("line", Tone.FIRST, _REQUIRED + " " + _("required")))
    if with_forbidden:
        for edge in _forbidden_edges(constraints, edges):
            edges[edge[:2]], lit[edge[:2]] = edge, Tone.FAULT
        if constraints.forbidden:
            legend.append(Key("dashes", Tone.FAULT, _FORBIDDEN + " " + _("forbidden")))
    marks = Marks(
        outlines={ids[place]: tone for place, tone in picture.outlines.items()},
        fills={ids[place]: tone for place, tone in picture.fills.items()},
        lit_edges=lit,
        arriving_edges=set(problem.ids(picture.arriving)),
        legend=legend,
    )
    return list(edges.values()), marks


def _forbidden_edges(constraints: Constraints, drawn: Iterable[tuple[int, int]]) -> list[Edge]:
    taken, forbidden = set(map(frozenset, drawn)), set(constraints.forbidden)
    return [
        Edge(a, b, directed=(b, a) not in forbidden, dashed=True, label=_FORBIDDEN)
        for a, b in constraints.forbidden
        if frozenset((a, b)) not in taken and (a < b or (b, a) not in forbidden)
    ]
