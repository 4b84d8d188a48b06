"""Drawing on time slices: a change to one is a change to all, and an arrow across is a link."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF

from pgmstudio.graphs.strip import Strip
from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.i18n import _
from pgmstudio.model import edits, selection
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.ids import copy_id, copy_number, template_of
from pgmstudio.model.selection import Selection
from pgmstudio.model.slice_edits import slices_of, with_link, without_links
from pgmstudio.model.slices import Link
from pgmstudio.model.variable import spoken_states
from pgmstudio.model.watch import Watch


def _link(document: Document, source: int, target: int) -> Link | None:
    """None for an arrow within a slice, or with an end outside time."""
    parent, child = template_of(source), template_of(target)
    inside = document.model.variable_by_id.keys() - slices_of(document).outside.keys()
    lag = copy_number(target) - copy_number(source)
    return Link(parent, child, lag) if lag and {parent, child} <= inside else None


def _joined(document: Document, source: int, target: int) -> Document:
    link = _link(document, source, target)
    if link is None:
        ends = template_of(source), template_of(target)
        return document.with_model(edits.connect(document.model, *ends))
    if link.lag < 0:
        raise ModelError(_("An arrow cannot go back in time. Drag from the earlier slice."))
    return with_link(document, link)


class SliceDrawing(Drawing):
    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        at = self.free_spot() if at is None else at
        (x, y), strip = self.stored(at), Strip(self.session.source, self.canvas.figure.scale)
        time = min(strip.time_at(x), max(self.canvas.reel.times, default=0))

        def add(document: Document, id: int, name: str) -> Document:
            model = edits.add_variable(document.model, name, spoken_states())
            document = document.with_model(model)
            document = document.with_positions({id: (x - time * strip.pitch, y)})
            return (
                document if joined_to is None else _joined(document, joined_to, copy_id(id, [time]))
            )

        def show(id: int) -> None:
            self.session.select(Selection((copy_id(id, [time]),)))
            if not self.canvas.reel.scrolls:
                self.canvas.fit_if_cut_off()

        self._name_variable(_("Add variable"), at, add, show)

    def check_edge(self, source: int, target: int) -> None:
        _joined(self.session.source, source, target)

    def join(self, sources: Sequence[int], target: int) -> None:
        def edit(document: Document) -> Document:
            for source in sources:
                document = _joined(document, source, target)
            return document

        self.session.edit(_("Connect"), edit)

    def delete(self) -> None:
        chosen, model = self.session.selection, self.session.model

        def edit(document: Document, watch: Watch) -> Document:
            links = {}
            for edge in chosen.edges:
                factor = model.factor_by_id.get(edge[0])
                arrow = (edge[1], factor.ids[-1]) if factor else edge
                if (link := _link(document, *arrow)) in slices_of(document).links:
                    links[edge] = link
            rest = chosen._replace(edges=tuple(e for e in chosen.edges if e not in links))
            return selection.delete(without_links(document, list(links.values())), rest, watch)

        self.session.long_edit(_("Delete"), edit)
