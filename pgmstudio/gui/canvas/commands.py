"""What the user can do to the drawing, by a tool, a menu or a key. Each is one undo step."""

import functools
from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QObject, QPointF, Signal

from pgmstudio.graphs.layout import laid_out
from pgmstudio.graphs.spacing import rings
from pgmstudio.gui.canvas.brush import around
from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.items.factors import FactorItem
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.items.note import NOTE_WIDTH, NoteItem, note_key
from pgmstudio.gui.canvas.items.variable import VariableItem
from pgmstudio.gui.canvas.tools.base import selection_of
from pgmstudio.gui.jobs import Job
from pgmstudio.i18n import _
from pgmstudio.model import edits, selection
from pgmstudio.model.document import Document, Note, Point
from pgmstudio.model.errors import Error
from pgmstudio.model.evidence import Finding, toggle_observed, toggle_ruled_out
from pgmstudio.model.model import Kind
from pgmstudio.model.selection import Selection


class Commands(QObject):
    table_wanted = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.session = canvas, canvas.session
        self._layout_job = Job(self, _("Laying out…"))
        canvas.nudged.connect(self._nudge)

    def stored(self, point: QPointF) -> Point:
        """A point of the figure, in the document's units."""
        scale = self.canvas.figure.scale
        return round(point.x() * scale, 1), round(point.y() * scale, 1)

    def selected_items(self) -> list[NodeItem]:
        nodes, chosen = self.canvas.figure.nodes, self.session.selection
        return [nodes[key] for key in [*chosen.nodes, *map(note_key, chosen.notes)] if key in nodes]

    def free_spot(self) -> QPointF:
        """Near the middle of the window, for something added from the keyboard."""
        middle = self.canvas.visible_area().center()
        spots = (middle + QPointF(240 * column, 150 * row) for column, row in rings(0, 0))
        return next(
            spot for spot in spots if not self.canvas.figure.nodes_in(around(spot, 230, 120))
        )

    def add_variable(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        at = self.free_spot() if at is None else at
        position = self.stored(at)

        def commit(name: str) -> bool:
            id = self.session.model.next_id

            def edit(document: Document) -> Document:
                model = edits.add_variable(document.model, name)
                model = model if joined_to is None else edits.connect(model, joined_to, id)
                return document.with_model(model).with_positions({id: position})

            added = self.session.edit(_("Add variable"), edit)
            if added:
                self.session.select(Selection((id,)))
            return added

        suggestion = edits.unused_name(self.session.model.variables)
        self.canvas.type_at(around(at, 170, 30), _("Name"), suggestion, commit)

    def add_factor(self, at: QPointF | None = None) -> None:
        """Over the selected variables."""
        model = self.session.model
        id, scope = model.next_id, [v.id for v in self.session.selection.variables(model)]
        at = self.free_spot() if at is None and not scope else at
        placed = {id: self.stored(at)} if at is not None and model.kind is Kind.FACTOR_GRAPH else {}

        def edit(document: Document) -> Document:
            return document.with_model(edits.add_potential(model, scope)).with_positions(placed)

        if self.session.edit(_("Add factor"), edit):
            self.session.select(Selection((id,)))

    def add_note(self, at: QPointF | None = None) -> None:
        at = self.free_spot() if at is None else at
        self._type_note(self.session.document.next_note_id, Note("", self.stored(at)), at)

    def _type_note(self, id: int, note: Note, at: QPointF) -> None:
        def commit(text: str) -> bool:
            written = note._replace(text=text) if text else None
            return self.session.edit(
                _("Edit note"), lambda document: document.with_note(id, written)
            )

        self.canvas.type_at(
            around(at, NOTE_WIDTH, 0),
            _("Note (Shift+Enter for a new line)"),
            note.text,
            commit,
            lines=True,
        )

    def join(self, source: int, target: int) -> None:
        self.session.edit_model(_("Connect"), lambda model: edits.connect(model, source, target))

    def connect_selected(self) -> None:
        """Each selected node to the one selected last."""
        *sources, target = self.session.selection.nodes
        self.session.edit_model(
            _("Connect"),
            lambda model: functools.reduce(
                lambda m, source: edits.connect(m, source, target), sources, model
            ),
        )

    def rename(self, item: NodeItem | None = None) -> None:
        """Edit the text that the node shows: a card's label if it has one, otherwise the name."""
        item = item or next(iter(self.selected_items()), None)
        if isinstance(item, NoteItem):
            self._type_note(item.id, self.session.document.notes[item.id], item.rect.center())
        elif isinstance(item, VariableItem):
            part = "label" if item.variable.label and not self.canvas.circles else "name"
            self.canvas.type_at(
                item.title_rect(),
                _("Name"),
                getattr(item.variable, part),
                lambda text: self.session.edit_model(
                    _("Rename"), lambda m: edits.retitle(m, item.key, part, text)
                ),
            )
        elif isinstance(item, FactorItem) and not item.factor.conditional:
            self.canvas.type_at(
                item.title_rect(),
                _("Name"),
                item.factor.name,
                lambda text: self.session.edit_model(
                    _("Rename"), lambda m: edits.rename_factor(m, item.key, text)
                ),
            )

    def move(self, centres: Mapping[int, QPointF], gesture: object = None) -> None:
        def edit(document: Document) -> Document:
            nodes, positions = self.canvas.figure.nodes, {}
            for key, centre in centres.items():
                if isinstance(item := nodes[key], NoteItem):
                    document = document.with_note(item.id, Note(item.text, self.stored(centre)))
                else:
                    positions[key] = self.stored(centre)
            return document.with_positions(positions)

        self.session.edit(_("Move"), edit, gesture)

    def _nudge(self, offset: QPointF) -> None:
        self.canvas.settle()
        moved = {
            item.key: item.rect.center() + offset for item in self.selected_items() if item.movable
        }
        self.move(moved, gesture=self.session.selection)

    def lay_out(self) -> None:
        document, scale = self.session.document, self.canvas.figure.scale

        def deliver(outcome: Document | Error) -> None:
            if not isinstance(outcome, Error) and outcome.model is self.session.model:
                self.session.edit(
                    _("Lay out"), lambda now: replace(now, positions=outcome.positions)
                )
                self.canvas.fit()

        self._layout_job.start(lambda watch: laid_out(document, scale, watch), deliver)

    def delete(self) -> None:
        self.session.edit(
            _("Delete"), lambda document: selection.delete(document, self.session.selection)
        )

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
