"""The table of templates, and documents that follow one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from pgmstudio.inference.codes import transmission
from pgmstudio.inference.kalman import graph as state_space_graph
from pgmstudio.model.document import Document, Point
from pgmstudio.model.model import Model
from pgmstudio.model.state_space import Kalman, LeastSquares
from pgmstudio.model.template import Template


class Recipe(NamedTuple):
    """`build` gives the model and its positions, always the same for the same template."""

    template: type[Template]
    build: Callable[[Any], Document]


TEMPLATES: dict[str, Recipe] = {
    # By the name that files use.
    "code": Recipe(transmission.Transmission, transmission.build),
    "state-space": Recipe(Kalman, state_space_graph.build),
    "least-squares": Recipe(LeastSquares, state_space_graph.build),
}


def template_name(template: Template) -> str:
    return next(name for name, each in TEMPLATES.items() if type(template) is each.template)


def built(template: Template) -> Document:
    return replace(TEMPLATES[template_name(template)].build(template), template=template)


def same_graph(a: Model, b: Model) -> bool:
    return a.variable_by_id == b.variable_by_id and a.factor_edges == b.factor_edges


def dragged(document: Document) -> dict[int, Point]:
    """The nodes that are not where its template put them: without one, all that are placed."""
    usual = built(document.template).positions if document.template else {}
    return {id: at for id, at in document.positions.items() if at != usual.get(id)}


def refilled(document: Document, template: Template) -> Document:
    """The document under a template of the same layout, with dragged nodes left alone."""
    return _refilled(document, built(template))


def _refilled(document: Document, fresh: Document) -> Document:
    # An equal model drawn by hand has another `next_id`, so `with_model` alone would keep it.
    kept = replace(document.with_model(fresh.model), model=fresh.model, template=fresh.template)
    moved = {id: at for id, at in dragged(document).items() if id in fresh.positions}
    return replace(kept, positions=fresh.positions).with_positions(moved)


def with_template(document: Document, template: Template) -> Document:
    """While the graph stays the same, so do the user's positions and findings."""
    fresh = built(template)
    if same_graph(fresh.model, document.model):
        return _refilled(document, fresh)
    return replace(
        fresh,
        title=document.title,
        description=document.description,
        notes=document.notes,
        style=document.style,
        scenes=document.scenes,
        visit=document.visit,
        data=document.data,
    )
