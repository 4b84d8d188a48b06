"""Choosing an elimination order, and showing its progress on the graph."""

from collections.abc import Callable, Collection, Sequence

from pgmstudio.explain.diagrams import for_stepping
from pgmstudio.explain.eliminating import heuristic_name
from pgmstudio.explain.text import Tone
from pgmstudio.formats.typed.names import read_variables
from pgmstudio.graphs.diagrams import filled_diagram
from pgmstudio.graphs.triangulation import Elimination, Heuristic
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.remembering import Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.inference.orders import Order
from pgmstudio.model.errors import Error
from pgmstudio.model.model import Model

_LONGEST_SHOWN = 2000
UNFILLED = Scene(lambda document: filled_diagram(document.model), steps=True)


class OrderChoice:
    """A typed order must be complete. Once it has run, the heuristic makes up for later edits."""

    def __init__(self, studio: Studio, on_change: Callable[[], None]) -> None:
        self._session, self._on_change = studio.session, on_change
        self.heuristic = Heuristic.MIN_FILL
        self.first: tuple[int, ...] = ()
        self.just_typed = False
        self.picker: Picker[Heuristic] = Picker(_("Heuristic"), self._choose_heuristic)
        self.field = Field(studio.session, _("Elimination order"))
        # The arrow keys then step through the order just typed.
        self.field.returnPressed.connect(studio.canvas.setFocus)
        self.field.show_text("", self._typed)

    def remembered(self) -> Remembered:
        yield "heuristic", held(self, "heuristic", Heuristic)
        yield "order", held(self, "first", tuple[int, ...], nodes=True)

    @property
    def _model(self) -> Model:
        return for_stepping(self._session.document).model

    def _choose_heuristic(self, heuristic: Heuristic) -> None:
        self.heuristic = heuristic
        self.begin_with(())
        self._on_change()

    def begin_with(self, first: Sequence[int]) -> None:
        self.first, self.just_typed = tuple(first), False

    def _typed(self, text: str) -> bool:
        try:
            self.first = tuple(variable.id for variable in read_variables(self._model, text))
        except Error as error:
            self._session.refused.emit(str(error))
            return True
        self.just_typed = bool(self.first)
        self._on_change()
        return True

    def order(self, keep: Collection[int] = ()) -> Order:
        self.picker.show_pick({each: heuristic_name(each) for each in Heuristic}, self.heuristic)
        first = tuple(id for id in self.first if id in self._model.variable_by_id)
        if self.just_typed:
            return Order(first, None)
        return Order(tuple(id for id in dict.fromkeys(first) if id not in keep), self.heuristic)

    def adopt(self, steps: Sequence[Elimination]) -> None:
        variables, self.just_typed = self._model.variable_by_id, False
        names = ", ".join(variables[step.variable].name for step in steps[:_LONGEST_SHOWN])
        # A part must not pass for the whole, as it would once it was edited.
        is_whole = len(steps) <= _LONGEST_SHOWN
        self.field.setPlaceholderText(
            self.field.accessibleName() if is_whole else names[:200] + "…"
        )
        self.field.show_text(names * is_whole, self._typed)


def elimination_marks(
    steps: Sequence[Elimination], done: int, current: bool, gone: Collection[int] = ()
) -> Marks:
    """After `done` eliminations, of which the last is shown happening if it is `current`."""
    later = {edge for step in steps[done:] for edge in step.fill}
    faded = {*gone, *(step.variable for step in steps[: done - current])}
    if not current:
        return Marks(faded=faded, absent_edges=later)
    step = steps[done - 1]
    lit = {(step.variable, other): Tone.FIRST for other in step.neighbours} | dict.fromkeys(
        step.fill, Tone.RESULT
    )
    return Marks(
        outlines={step.variable: Tone.RESULT},
        fills=dict.fromkeys(step.neighbours, Tone.FIRST),
        lit_edges=lit,
        faded=faded,
        leaving=step.variable,
        absent_edges=later,
        arriving_edges=step.fill,
        legend=[Key("line", Tone.RESULT, _("fill edge"))] if step.fill else [],
    )
