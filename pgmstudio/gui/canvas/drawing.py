"""Adding, joining, renaming, moving and deleting what the canvas shows. Each is one undo step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, QPointF

from pgmstudio.graphs.layout import laid_out
from pgmstudio.graphs.spacing import rings
from pgmstudio.gui.canvas.brush import around
from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.items.factors import FactorItem
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.items.note import NOTE_WIDTH, NoteItem
from pgmstudio.gui.canvas.items.variable import VariableItem
from pgmstudio.gui.jobs import Job
from pgmstudio.i18n import _
from pgmstudio.model import edits, selection
from pgmstudio.model.document import Document, Note, Point
from pgmstudio.model.errors import Error
from pgmstudio.model.model import Model
from pgmstudio.model.selection import Selection


class Drawing(QObject):
    """Edits the model. Pictures of something else override what they do differently."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.session = canvas, canvas.session
        self._layout_job = Job(self, _("Laying out…"))

    def stored(self, point: QPointF) -> Point:
        """A point of the figure, in the document's units."""
        scale = self.canvas.figure.scale
        return round(point.x() * scale, 1), round(point.y() * scale, 1)

    def free_spot(self) -> QPointF:
        """Near the middle of the window, for something added from the keyboard."""
        middle = self.canvas.visible_area().center()
        spots = (middle + QPointF(240 * column, 150 * row) for column, row in rings(0, 0))
        return next(
            spot for spot in spots if not self.canvas.figure.nodes_in(around(spot, 230, 120))
        )

    def drop_hint(self) -> str:
        return _("drop for a new variable")

    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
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

    def check_edge(self, source: int, target: int) -> None:
        edits.check_edge(self.session.model, source, target)

    def join(self, sources: Sequence[int], target: int) -> None:
        def edit(model: Model) -> Model:
            for source in sources:
                model = edits.connect(model, source, target)
            return model

        self.session.edit_model(_("Connect"), edit)

    def rename(self, item: NodeItem) -> None:
        """Edit the text that the node shows: a card's label if it has one, otherwise the name."""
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
