"""Which question is asked of the sequence, and its answer for one variable."""

from collections.abc import Callable

from PySide6.QtWidgets import QGraphicsOpacityEffect, QWidget

from pgmstudio.explain.sequences.timeline import Timeline, asked_name, likelihood
from pgmstudio.explain.text import pretty
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.activities.sequence.observing import number_box
from pgmstudio.gui.remembering import Index, Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, framed, row
from pgmstudio.gui.widgets.grid import Grid
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.gui.widgets.sections import show_listing
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.sequences.readings import Asked, Reading
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.slice_edits import slices_of

_USUAL_AHEAD, _MOST_AHEAD = 5, 100_000


class Results(QWidget):
    def __init__(self, studio: Studio, ask: Callable[[], None]) -> None:
        super().__init__()
        self._studio = studio
        self._reading: Reading | None = None
        self._chosen: int | None = None
        self._state = self._first = 0
        self.asked = Segments(_("Question"), {a: asked_name(a) for a in Asked}, lambda _a: ask())
        self.ahead = number_box(_("Slices to predict"), 1, _MOST_AHEAD, suffix=" " + _("ahead"))
        self.ahead.setValue(_USUAL_AHEAD)
        self.ahead.valueChanged.connect(lambda: ask())
        self.obstacle = Obstacle(studio, ask)
        self.variable: Picker[int] = Picker(_("Variable to plot"), self._choose)
        self.state: Picker[int] = Picker(_("State to plot"), self._choose_state)
        self.likelihood, self.findings = Label(role="strong"), Label()
        self.plot = Plot(studio.preferences)
        self.plot.take_input(lambda number, _share: self._go_to(round(number) - 1), self._go_by)
        self._fading = QGraphicsOpacityEffect(self.plot)
        self._fading.setOpacity(0.4)
        self.plot.setGraphicsEffect(self._fading)
        self.grid = Grid(_("Timeline"), studio.preferences)
        self.grid.clicked.connect(lambda index: self._go_to(self._first + index.row()))
        steps = button(_("Step through how"), self._step_through)
        summary = row(self.likelihood, STRETCH, steps)
        summary.setStretch(0, 100)
        self.answer = framed(column(self.plot, summary, self.findings, self.grid, spacing=4))
        self._choices = framed(row(self.variable, self.state, self.ahead))
        self.setLayout(
            column(self.asked, self.obstacle, self._choices, self.answer, STRETCH, spacing=5)
        )

    def remembered(self) -> Remembered:
        yield "question", self.asked
        yield "ahead", self.ahead
        yield "variable", held(self, "_chosen", int | None, nodes=True)
        yield "state", held(self, "_state", Index)

    def start_afresh(self) -> None:
        self._chosen, self._state = None, 0
        self.asked.show_choice(Asked.SMOOTH)

    def _choose(self, id: int) -> None:
        self._chosen, self._state = id, 0
        self.show_place()

    def _choose_state(self, state: int) -> None:
        self._state = state
        self.show_place()

    def _go_to(self, time: int) -> None:
        if self._studio.session.folded:
            self._studio.commands.toggle_plates()
        self._studio.canvas.show_slice(time)

    def _go_by(self, slices: int, _down: int) -> None:
        number = self._studio.slice_bar.number
        self._go_to(number.value() - 1)
        number.setValue(number.value() + slices)

    def _step_through(self) -> None:
        viterbi = self.asked.choice is Asked.VITERBI
        self._studio.steps_wanted.emit(
            Arithmetic.MAX_PRODUCT if viterbi else Arithmetic.SUM_PRODUCT
        )

    def show_reading(self, reading: Reading | None, stale: bool) -> None:
        """The last answer stays, greyed, while the next is on its way."""
        self._reading = reading
        self.answer.setEnabled(not stale)
        self._fading.setEnabled(stale)
        self.ahead.setVisible(self.asked.choice is Asked.PREDICT)
        self.show_place()

    def show_place(self) -> None:
        reading, reel = self._reading, self._studio.canvas.reel
        repeated = slices_of(reading.source).repeated(reading.source.model) if reading else []
        self.answer.setVisible(bool(repeated))
        self._choices.setVisible(bool(repeated) or self.asked.choice is Asked.PREDICT)
        if reading is None or not repeated:
            return
        slices, variables = slices_of(reading.source), reading.source.model.variable_by_id
        carried = {link.parent for link in slices.links}
        ranked = sorted(repeated, key=lambda id: (id != self._chosen, id not in carried))
        variable = variables[ranked[0]]
        state = min(self._state, len(variable.states) - 1)
        self.variable.show_pick({id: pretty(variables[id].title) for id in repeated}, variable.id)
        self.state.show_pick(dict(enumerate(map(pretty, variable.states))), state)
        self.state.setVisible(reading.path is None)
        write, timeline = (
            self._studio.preferences.probability,
            Timeline(reading, variable, reel.place if reel.scrolls else 0),
        )
        self._first = timeline.times.start
        self.plot.show_chart(timeline.chart(state, reel.place if reel.scrolls else None))
        self.likelihood.say(likelihood(reading, write.digits) if reading.findings else "")
        self.findings.say(timeline.findings(write))
        show_listing(self.grid, timeline.listing(write))
