"""What the user can do to the selection, the evidence and the look, by tool, menu or key."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QPointF, Signal

from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.gui.canvas.forney_drawing import ForneyDrawing
from pgmstudio.gui.canvas.gaussian_findings import ask_value
from pgmstudio.gui.canvas.slice_drawing import SliceDrawing
from pgmstudio.i18n import _
from pgmstudio.model import edits
from pgmstudio.model.document import Document
from pgmstudio.model.evidence import Finding, toggle_observed, toggle_ruled_out
from pgmstudio.model.frames import Frame, enclosable
from pgmstudio.model.ids import note_key, template_of
from pgmstudio.model.model import Kind
from pgmstudio.model.plates import copies_of
from pgmstudio.model.selection import Selection
from pgmstudio.model.slice_edits import with_length
from pgmstudio.model.variable import Variable

_USUAL_COPIES = 3
_FIRST_SLICES = 5


class Commands(QObject):
    table_wanted = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.canvas, self.session = canvas, canvas.session
        self._plain, self._forney = Drawing(canvas), ForneyDrawing(canvas)
        self._slices = SliceDrawing(canvas)
        self.picture: Drawing | None = None
        canvas.nudged.connect(self._nudge)
        canvas.numbered.connect(self._observe_selected)
        self.session.changed.connect(
            lambda: canvas.choices.use_real(self.session.source.is_gaussian)
        )
        self.session.opened.connect(lambda: self.draw_on(None))

    @property
    def drawing(self) -> Drawing:
        """What the tools edit: the model, unless a picture of something else is shown."""
        if self.session.source.slices:
            return self.picture or self._slices
        return self.picture or (
            self._forney if self.session.model.kind is Kind.FORNEY_GRAPH else self._plain
        )

    def draw_on(self, picture: Drawing | None, edge_choice: bool = False) -> None:
        self.picture, model = picture, self.session.model
        self.canvas.choices.offer(
            factors=picture is None and model.draws_factors,
            edges=edge_choice or (picture is None and model.kind is Kind.CHAIN_GRAPH),
        )

    def _selected_keys(self) -> list[int]:
        nodes, chosen = self.canvas.figure.nodes, self.session.selection
        return [key for key in [*chosen.nodes, *map(note_key, chosen.notes)] if key in nodes]

    def movable_centres(self) -> dict[int, QPointF]:
        """Of the selection. A plate or an open box moves by moving what is inside it."""
        figure, keys = self.canvas.figure, self._selected_keys()
        for key in keys:
            keys += figure.frames[key].inside if key in figure.frames else ()
        return figure.nodes.centres_of(figure.nodes.movable(dict.fromkeys(keys)))

    def add_factor(self, at: QPointF | None = None) -> None:
        """Over the selected variables."""
        scope = [variable.id for variable in self.session.selection.variables(self.session.model)]
        (self._plain if self.picture else self.drawing).add_factor(scope, at)

    def add_frame(self) -> None:
        """A plate, or in a Forney graph a box, round the selection."""
        if self.canvas.figure.diagram.of_states:
            self.canvas.notify(_("A plate repeats variables, not a Markov chain's states."))
            return
        source, keys = self.session.source, [*map(template_of, self.session.selection.nodes)]
        inside = [
            member
            for key in keys
            for member in (source.frames[key].members if key in source.frames else [key])
        ]
        id, taken = source.model.next_id, {frame.name for frame in source.frames.values()}
        members = enclosable(source.model, inside)
        if source.model.kind is Kind.FORNEY_GRAPH:
            text, frame = _("Add box"), Frame(edits.unused_name(taken, "g"), members)
        else:
            letters = (letter for letter in "NMKL" if letter not in taken)
            name = next(letters, edits.unused_name(taken, "N"))
            text, frame = _("Add plate"), Frame(name, members, _USUAL_COPIES)
        added = Selection((id,))
        if self.session.long_edit(text, lambda d, _watch: d.with_frame(id, frame), lambda: added):
            self.table_wanted.emit()
            self.canvas.fit_if_cut_off()

    def change_frame(self, id: int, **changes: object) -> bool:
        return self._plain.change_frame(id, **changes)

    def toggle_box(self, id: int) -> None:
        self.change_frame(id, closed=not self.session.source.frames[id].closed)

    def connect_selected(self) -> None:
        """Each selected node to the one selected last."""
        *sources, target = self.session.selection.nodes
        self.drawing.join(sources, target)

    def rename(self) -> None:
        for key in self._selected_keys()[:1]:
            self.drawing.rename(self.canvas.figure.nodes[key])

    def _nudge(self, offset: QPointF) -> None:
        self.canvas.settle()
        moved = {key: centre + offset for key, centre in self.movable_centres().items()}
        self.drawing.move(moved, gesture=self.session.selection)

    def select_all(self) -> None:
        figure = self.canvas.figure
        keys = [*figure.nodes.movable(figure.nodes), *figure.frames]
        self.session.select(figure.nodes.selection_of(keys))

    def select_next(self, step: int) -> None:
        nodes, current = self.canvas.figure.nodes, self._selected_keys()
        if nodes:
            key = nodes.order[(nodes.rows[current[-1]] + step) % len(nodes) if current else 0]
            self.session.select(nodes.selection_of([key]))
            self.canvas.reveal([key])

    def set_finding(self, id: int, finding: Finding | None) -> None:
        """In a folded plate, it goes to every copy."""
        whole_plate = self.session.folded and not self.canvas.scene.steps
        ids = set(
            copies_of(self.session.source.plates, id)
            if whole_plate and id == template_of(id)
            else [id]
        )

        def edit(document: Document) -> Document:
            if document.slices:
                return document.with_finding(id, finding)
            kept = {key: other for key, other in document.findings.items() if key not in ids}
            return replace(
                document, findings=kept | dict.fromkeys(sorted(ids), finding) if finding else kept
            )

        self.session.edit(_("Enter finding") if finding else _("Retract finding"), edit)

    def observe(self, id: int, state: int) -> None:
        self._toggle(id, state, toggle_observed)

    def _observe_selected(self, state: int) -> None:
        variables = self.session.selection.variables(self.session.model)
        if len(variables) == 1 and state < len(variables[0].states):
            self.observe(variables[0].id, state)

    def rule_out(self, id: int, state: int) -> None:
        self._toggle(id, state, toggle_ruled_out)

    def _toggle(
        self,
        id: int,
        state: int,
        flip: Callable[[Variable, Finding | None, int], Finding | None],
    ) -> None:
        variable, finding = (
            self.session.model.variable_by_id[id],
            self.session.document.findings.get(id),
        )
        if variable.dimension:
            ask_value(self.canvas, self.set_finding, variable)
        else:
            self.set_finding(id, flip(variable, finding, state))

    def clear_evidence(self) -> None:
        self.session.edit(_("Clear evidence"), Document.without_findings)

    def restyle(self, **changes: bool) -> None:
        self.session.edit(_("Change look"), lambda d: replace(d, style=replace(d.style, **changes)))
        self.canvas.fit_if_cut_off()

    def make_dynamic(self) -> None:
        text = _("Repeat in time")
        if self.session.long_edit(text, lambda d, _watch: with_length(d, _FIRST_SLICES)):
            self.canvas.fit()

    def toggle_plates(self) -> None:
        self.restyle(unrolled=not self.session.source.style.unrolled)

    def use_circles(self, circles: bool) -> None:
        self.restyle(**{"circles_in_steps" if self.canvas.scene.steps else "circles": circles})
