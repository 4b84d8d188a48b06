"""Requiring and forbidding edges, by typing or by dragging."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF

from pgmstudio.formats.typed.edges import read_arrows, written_arrows
from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.editors.number_boxes import whole_box
from pgmstudio.gui.session import LongEdit
from pgmstudio.gui.waiting import waited_for
from pgmstudio.gui.widgets.basics import Label, show_value
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model.constraints import Arrow, Constraints
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error, ModelError

_MOST_PARENTS = 99


class Constraining(Drawing):
    """The tools edit the constraints, not the graph."""

    def __init__(self, canvas: Canvas, adopting: Callable[[], LongEdit]) -> None:
        """`adopting` makes the edit that gives an empty document the variables of the data."""
        super().__init__(canvas)
        self._adopting = adopting
        self.fields = {
            "required": Field(self.session, _("edges, such as A -> B, B -> C")),
            "forbidden": Field(self.session, _("A -> B, or A -- B for both ways")),
        }
        for field in self.fields.values():
            field.returnPressed.connect(field.clearFocus)
        titles = {"required": _("Requires an edge"), "forbidden": _("Forbids it")}
        self.kind = Segments(_("Dragging"), titles, lambda _kind: None)
        self.limit = whole_box(-1, _MOST_PARENTS, -1, self._limit, _("no limit"))
        self.fault = Label(role="fault")
        self.session.changed.connect(self.show_constraints)
        self.show_constraints()

    def show_constraints(self) -> None:
        source = self.session.source
        self.fault.say("")
        for kind, field in self.fields.items():
            text = written_arrows(source.model, getattr(source.constraints, kind))
            field.show_text(text, partial(self._type, kind))
        most = source.constraints.max_parents
        show_value(self.limit, -1 if most is None else most)

    def _edit(self, text: str, change: Callable[[Document], Constraints]) -> bool:
        def edit(document: Document) -> Document:
            checked = change(document).checked(document.model.variable_by_id)
            return replace(document, constraints=checked)

        return self.session.edit(text, edit)

    def _type(self, kind: str, text: str) -> bool:
        """A refused list stays in its field, to be mended."""
        document = source = self.session.source
        try:
            if text and not source.variables:
                adopt = partial(self._adopting(), source)
                document = waited_for(self.canvas.window(), _("Computing…"), adopt)
            typed = _with(document.constraints, kind, read_arrows(document.model, text))
            document = replace(document, constraints=typed.checked(document.model.variable_by_id))
        except Error as error:
            self.fault.say(_("This list is not in force. {reason}").format(reason=error))
        else:
            if self.session.source is source:
                self.session.edit(_("Change constraints"), lambda _before: document)
            self.show_constraints()
        return True

    def _limit(self) -> None:
        most = None if self.limit.value() < 0 else self.limit.value()
        self._edit(_("Limit parents"), lambda d: replace(d.constraints, max_parents=most))
        self.show_constraints()

    def _joined(self, document: Document, sources: Sequence[int], target: int) -> Constraints:
        if not document.model.variable_by_id.keys() >= {*sources, target}:
            raise ModelError(_("In this model, edges join variables."))
        arrows = [*getattr(document.constraints, self.kind.choice), *((s, target) for s in sources)]
        return _with(document.constraints, self.kind.choice, arrows)

    def check_edge(self, source: int, target: int) -> None:
        document = self.session.source
        self._joined(document, [source], target).checked(document.model.variable_by_id)

    def join(self, sources: Sequence[int], target: int) -> None:
        text = _("Require edge") if self.kind.choice == "required" else _("Forbid edge")
        self._edit(text, lambda document: self._joined(document, sources, target))

    def delete(self) -> None:
        """A selected constraint is lifted; any other selected edge is forbidden both ways."""
        now, edges = self.session.source.constraints, self.canvas.figure.edges
        lifted, banned = set[Arrow](), list[Arrow]()
        for a, b in filter(edges.__contains__, self.session.selection.edges):
            if (a, b) in (*now.required, *now.forbidden):
                lifted |= {(a, b)} if edges[a, b].edge.directed else {(a, b), (b, a)}
            else:
                banned += [(a, b), (b, a)]
        if not (lifted or banned):
            self.canvas.notify(_("Here, Delete lifts a constraint or forbids an edge."))
        required, forbidden = (
            tuple(arrow for arrow in arrows if arrow not in lifted)
            for arrows in (now.required, now.forbidden)
        )
        changed = replace(now, required=required, forbidden=(*forbidden, *banned))
        self._edit(_("Change constraints"), lambda _document: changed)

    def drop_hint(self, source: int) -> str:
        return ""

    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        self.canvas.notify(_("Here, a drag from one variable to another sets a constraint."))


def _with(constraints: Constraints, kind: str, arrows: Sequence[Arrow]) -> Constraints:
    if kind == "required":
        return replace(constraints, required=tuple(arrows))
    return replace(constraints, forbidden=tuple(arrows))
