"""Drawing another graph on the model's variables, to test it as an I-map."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF

from pgmstudio.graphs.equivalence import graph_only
from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.i18n import _
from pgmstudio.model.cycles import check_new_edge
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.ids import template_of

Edges = tuple[tuple[int, int, bool], ...]


def rival_edges(document: Document) -> Edges:
    """Until the user draws one, the rival is the model's own graph."""
    model = document.model
    if document.rival is not None:
        return tuple(
            e
            for e in document.rival
            if e[0] in model.variable_by_id and e[1] in model.variable_by_id
        )
    links = ((a, b, False) for a, others in model.linked.items() for b in sorted(others) if a < b)
    return (*((a, b, True) for a, b in model.arrows), *links)


class RivalDrawing(Drawing):
    def change(self, text: str, edit: Callable[[Edges], Edges | None]) -> None:
        def apply(document: Document) -> Document:
            edges = edit(rival_edges(self.session.document))
            if any(template_of(id) != id for edge in edges or () for id in edge[:2]):
                raise ModelError(
                    _(
                        "Make the unrolled model one of its own first: choose a view, then “Make "
                        "it a model”."
                    )
                )
            return replace(document, rival=edges)

        self.session.edit(text, apply)

    def drop_hint(self, source: int) -> str:
        return ""

    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        self.canvas.notify(_("The other graph has the model's variables; only its edges change."))

    def draws_arrows(self) -> bool:
        return self.canvas.choices.arrow

    def _check(self, edges: Edges, source: int, target: int) -> None:
        if source == target or not self.session.model.variable_by_id.keys() >= {source, target}:
            raise ModelError(_("In this model, edges join variables."))
        if any({a, b} == {source, target} for a, b, _arrow in edges):
            raise ModelError(_("These two are already joined."))
        check_new_edge(graph_only(self.session.model, edges), source, target, self.draws_arrows())

    def check_edge(self, source: int, target: int) -> None:
        self._check(rival_edges(self.session.document), source, target)

    def join(self, sources: Sequence[int], target: int) -> None:
        def edit(edges: Edges) -> Edges:
            for source in sources:
                self._check(edges, source, target)
                edges = (*edges, (source, target, self.draws_arrows()))
            return edges

        self.change(_("Connect"), edit)

    def delete(self) -> None:
        chosen = self.session.selection.edges
        self.change(
            _("Delete"), lambda edges: tuple(edge for edge in edges if edge[:2] not in chosen)
        )
