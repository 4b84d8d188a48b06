"""What the user can do to the selection, the evidence and the look, by tool, menu or key."""

from dataclasses import replace

from PySide6.QtCore import QObject, QPointF, Signal

from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.items.note import note_key
from pgmstudio.gui.canvas.tools.base import selection_of
from pgmstudio.i18n import _
from pgmstudio.model import edits
from pgmstudio.model.document import Document
from pgmstudio.model.evidence import Finding, toggle_observed, toggle_ruled_out
from pgmstudio.model.model import Kind
from pgmstudio.model.selection import Selection


class Commands(QObject):
    table_wanted = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.session = canvas, canvas.session
        self.drawing = self.model_drawing = Drawing(canvas)
        """What the tools edit: the model, unless an activity shows a picture of its own."""
        canvas.nudged.connect(self._nudge)

    def selected_items(self) -> list[NodeItem]:
        nodes, chosen = self.canvas.figure.nodes, self.session.selection
        return [nodes[key] for key in [*chosen.nodes, *map(note_key, chosen.notes)] if key in nodes]

    def add_factor(self, at: QPointF | None = None) -> None:
        """Over the selected variables."""
        model = self.session.model
        id, scope = model.next_id, [v.id for v in self.session.selection.variables(model)]
        at = self.drawing.free_spot() if at is None and not scope else at
        placed = (
            {id: self.drawing.stored(at)}
            if at is not None and model.kind is Kind.FACTOR_GRAPH
            else {}
        )

        def edit(document: Document) -> Document:
            return document.with_model(edits.add_potential(model, scope)).with_positions(placed)

        if self.session.edit(_("Add factor"), edit):
            self.session.select(Selection((id,)))

    def connect_selected(self) -> None:
        """Each selected node to the one selected last."""
        *sources, target = self.session.selection.nodes
        self.drawing.join(sources, target)

    def rename(self) -> None:
        for item in self.selected_items()[:1]:
            self.drawing.rename(item)

    def _nudge(self, offset: QPointF) -> None:
        self.canvas.settle()
        moved = {
            item.key: item.rect.center() + offset for item in self.selected_items() if item.movable
        }
        self.drawing.move(moved, gesture=self.session.selection)

    def select_all(self) -> None:
        self.session.select(
            selection_of([item for item in self.canvas.figure.items if item.movable])
        )

    def select_next(self, step: int) -> None:
        items, current = self.canvas.figure.items, self.selected_items()
        if items:
            item = items[(items.index(current[-1]) + step) % len(items) if current else 0]
            self.session.select(selection_of([item]))
            self.canvas.reveal([item.key])

    def set_finding(self, id: int, finding: Finding | None) -> None:
        text = _("Enter finding") if finding else _("Retract finding")
        self.session.edit(text, lambda document: document.with_finding(id, finding))

    def observe(self, id: int, state: int) -> None:
        variable, finding = (
            self.session.model.variable_by_id[id],
            self.session.document.findings.get(id),
        )
        self.set_finding(id, toggle_observed(variable, finding, state))

    def rule_out(self, id: int, state: int) -> None:
        variable, finding = (
            self.session.model.variable_by_id[id],
            self.session.document.findings.get(id),
        )
        self.set_finding(id, toggle_ruled_out(variable, finding, state))

    def clear_evidence(self) -> None:
        self.session.edit(_("Clear evidence"), lambda document: replace(document, findings={}))

    def restyle(self, **changes: bool) -> None:
        self.session.edit(_("Change look"), lambda d: replace(d, style=replace(d.style, **changes)))
        self.canvas.fit_if_cut_off()

    def use_circles(self, circles: bool) -> None:
        self.restyle(**{"circles_in_steps" if self.canvas.scene.steps else "circles": circles})
