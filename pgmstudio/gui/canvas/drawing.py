"""Adding, joining, renaming, moving and deleting what the canvas shows. Each is one undo step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QPointF

from pgmstudio.graphs.layout import laid_out
from pgmstudio.graphs.strip import Strip
from pgmstudio.gui.canvas.brush import around
from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.items.note import NOTE_WIDTH, NoteItem
from pgmstudio.gui.canvas.room import free_spot
from pgmstudio.gui.jobs import Job
from pgmstudio.i18n import _
from pgmstudio.model import edits, joining, selection
from pgmstudio.model.document import Document, Note, Point
from pgmstudio.model.errors import Error
from pgmstudio.model.ids import note_key, template_of
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Equality
from pgmstudio.model.selection import Selection
from pgmstudio.model.variable import spoken_states
from pgmstudio.model.watch import Watch


class Drawing(QObject):
    """Edits the model. Pictures of something else override what they do differently."""

    draws_loops = False

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.session = canvas, canvas.session
        self._layout_job = Job(self, _("Laying out…"))

    def stored(self, point: QPointF) -> Point:
        return self.canvas.figure.stored(point)

    def free_spot(self) -> QPointF:
        """Near the middle of the window, for something added from the keyboard."""
        return free_spot(self.canvas.figure.nodes.boxes, self.canvas.visible_area().center())

    def drop_hint(self, source: int) -> str:
        return _("drop for a new variable")

    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        at = self.free_spot() if at is None else at
        position, arrow = self.stored(at), self.draws_arrows()
        plates = [id for id, frame in self.canvas.figure.frames.items() if frame.area.contains(at)]

        def add(document: Document, id: int, name: str) -> Document:
            model = edits.add_variable(
                document.model, name, spoken_states(), int(document.is_gaussian)
            )
            if joined_to is not None:
                model = edits.connect(model, template_of(joined_to), id, arrow)
            grown = {
                key: replace(plate, members=plate.members | {id})
                for key, plate in document.plates.items()
                if key in plates
            }
            document = replace(document.with_model(model), frames={**document.frames, **grown})
            return document.with_positions({id: position})

        self._name_variable(_("Add variable"), at, add)

    def _name_variable(
        self,
        text: str,
        at: QPointF,
        add: Callable[[Document, int, str], Document],
        then: Callable[[int], object] | None = None,
        stem: str = "X",
    ) -> None:
        """`add` is given the new id and the typed name. Unless `then` differs, it is selected."""

        def commit(name: str) -> bool:
            id = self.session.source.model.next_id
            added = self.session.edit(text, lambda document: add(document, id, name))
            if added:
                then(id) if then else self.session.select(Selection((id,)))
            return added

        suggestion = edits.unused_name(self.session.source.variables, stem)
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
        edits.check_edge(
            self.session.source.model, template_of(source), template_of(target), self.draws_arrows()
        )

    def draws_arrows(self) -> bool:
        model = self.session.model
        return model.directed or (model.has_arrows and self.canvas.choices.arrow)

    def _reshape(
        self, text: str, edit: Callable[[Model, Watch], Model], placed: Mapping[int, Point]
    ) -> bool:
        """A Forney graph's new equality node goes where the edge that it splits was."""

        def apply(document: Document, watch: Watch) -> Document:
            model = edit(document.model, watch)
            fresh = [
                f
                for f in model.factors
                if f.id not in document.model.factor_by_id and isinstance(f.kind, Equality)
            ]
            splits = {
                f.id: document.positions[f.ids[0]]
                for f in fresh
                if f.ids and f.ids[0] in document.positions
            }
            return document.with_model(model).with_positions({**splits, **placed})

        return self.session.long_edit(text, apply)

    def add_factor(self, scope: Sequence[int], at: QPointF | None) -> None:
        model = self.session.source.model
        id, rule = model.next_id, self.canvas.choices.rule if model.draws_factors else None
        scope = list(dict.fromkeys(map(template_of, scope)))
        at = (
            self.free_spot()
            if at is None and (not scope or model.kind is Kind.FORNEY_GRAPH)
            else at
        )
        placed = {id: self.stored(at)} if at is not None and model.draws_factors else {}
        if self._reshape(
            _("Add factor"), lambda model, _watch: edits.add_potential(model, scope, rule), placed
        ):
            self.session.select(Selection((id,)))

    def join(self, sources: Sequence[int], target: int) -> None:
        arrow = self.draws_arrows()

        def edit(model: Model, watch: Watch) -> Model:
            return joining.join(model, map(template_of, sources), template_of(target), arrow, watch)

        self._reshape(_("Connect"), edit, {})

    def change_frame(self, id: int, **changes: Any) -> bool:
        text = _("Edit plate") if self.session.source.plates else _("Edit box")

        def edit(document: Document, _watch: Watch) -> Document:
            return document.with_frame(id, replace(document.frames[id], **changes))

        return self.session.long_edit(text, edit)

    def rename(self, item: NodeItem) -> None:
        """Edit the text that the node shows: a card's label if it has one, otherwise the name."""
        if isinstance(item, NoteItem):
            self._type_note(item.id, self.session.document.notes[item.id], item.rect.center())
            return
        source, id = self.session.source, template_of(item.key)
        commit: Callable[[str], bool]
        if id in source.frames:
            text, commit = source.frames[id].name, lambda name: self.change_frame(id, name=name)
        elif variable := source.model.variable_by_id.get(id):
            part = "label" if variable.label and not self.canvas.circles else "name"
            text, commit = (
                getattr(variable, part),
                partial(self._rename, lambda m, name: edits.retitle(m, id, part, name)),
            )
        elif (factor := source.model.factor_by_id.get(id)) and not factor.conditional:
            text, commit = (
                factor.name,
                partial(self._rename, lambda m, name: edits.rename_factor(m, id, name)),
            )
        else:
            return
        self.canvas.type_at(item.title_rect(), _("Name"), text, commit)

    def edit_edge(self, edge: tuple[int, int]) -> bool:
        """Open the edge's label for typing, if it is one that can be typed."""
        return False

    def paste_text(self, text: str) -> bool:
        """Take the clipboard's text, if this picture is pasted as text rather than as nodes."""
        return False

    def _rename(self, edit: Callable[[Model, str], Model], name: str) -> bool:
        return self.session.edit_model(_("Rename"), lambda model: edit(model, name))

    def move(self, centres: Mapping[int, QPointF], gesture: object = None) -> None:
        if self.canvas.figure.diagram.transient:
            self.canvas.builder.moved |= {
                key: self.stored(centre) for key, centre in centres.items()
            }
            self.canvas.rebuild()
            return
        if strip := self.canvas.reel.strip:
            centres = self._in_first_slice(centres, strip)

        def edit(document: Document) -> Document:
            notes = {note_key(id): id for id in document.notes}
            positions: dict[int, tuple[float, float]] = {}
            for key, centre in centres.items():
                x, y = self.stored(centre)
                if (id := notes.get(key)) is not None:
                    document = document.with_note(id, document.notes[id]._replace(position=(x, y)))
                elif key in document.frames:
                    from_x, from_y = self.session.document.positions[key]
                    inside = {
                        id: document.positions[id]
                        for id in document.frames[key].members
                        if id in document.positions
                    }
                    positions |= {
                        id: (old_x + x - from_x, old_y + y - from_y)
                        for id, (old_x, old_y) in inside.items()
                    }
                else:
                    positions[key] = (x, y)
            return document.with_positions(positions)

        before = self.session.source
        self.session.edit(_("Move"), edit, gesture)
        if strip and self.session.source is before:
            self.canvas.rebuild()

    def _in_first_slice(self, centres: Mapping[int, QPointF], strip: Strip) -> dict[int, QPointF]:
        """Factors have no places of their own there, so they go back between their variables."""
        figure, moved = self.canvas.figure, {}
        for key, centre in centres.items():
            if isinstance(figure.nodes[key], NoteItem):
                moved[key] = centre
            elif (time := strip.time_of(key)) is not None:
                moved[template_of(key)] = centre - QPointF(time * strip.pitch / figure.scale, 0)
        return moved

    def lay_out(self) -> None:
        if self.canvas.figure.diagram.transient:
            self.canvas.builder.moved = {}
            self.canvas.rebuild()
            self.canvas.fit()
            return
        document, scale = self.session.source, self.canvas.figure.scale

        def deliver(outcome: Document | Error) -> None:
            if not isinstance(outcome, Error) and outcome.model is self.session.source.model:
                self.session.edit(
                    _("Lay out"), lambda now: replace(now, positions=outcome.positions)
                )
                self.canvas.fit()

        self._layout_job.start(lambda watch: laid_out(document, scale, watch), deliver)

    def delete(self) -> None:
        chosen = self.session.selection
        self.session.long_edit(
            _("Delete"), lambda source, watch: selection.delete(source, chosen, watch)
        )
