"""Query: the plot above, and below it the template's fields and the estimates as numbers."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedWidget, QWidget

from pgmstudio.explain import reports
from pgmstudio.explain.kalman import plots, tables, wording
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.kalman.chooser import Chooser
from pgmstudio.gui.activities.kalman.editor import Editor
from pgmstudio.gui.activities.kalman.following import draw_from, question_in, template_in
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.canvas.marks import Key
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    Label,
    check_box,
    column,
    framed,
    row,
    scrolling,
    show_value,
    spin_box,
    tooltip,
)
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _, pgettext
from pgmstudio.inference.kalman.graph import Part, key
from pgmstudio.inference.kalman.readings import Readings
from pgmstudio.inference.kalman.solving import solved
from pgmstudio.model.errors import Error
from pgmstudio.model.state_space import MAX_DRAWN, Estimation

_PLOT_HEIGHT = 200


class KalmanQuery(Activity):
    """`step` is the one whose numbers are shown, and which the drawn stretch includes."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.readings: Readings | None = None
        self._asked: Estimation | None = None
        self._error: Error | None = None
        self._fitted: tuple[int, ...] = ()
        self._job = Job(self, _("Filtering and smoothing…"))
        self.editor = Editor(self, self.session)
        self.obstacle = Obstacle(studio, self._ask_again)
        self.chooser, self.plot = Chooser(self._show), Plot(studio.preferences)
        self.plot.take_input(self._point_at, lambda across, _down: self._step_by(across))
        self.step = spin_box(pgettext("noun", "Step"), 1, 1, 1, self._go_to)
        self.step.setToolTip(tooltip(_("The graph is drawn round this step. Or click the plot.")))
        drawn = _("Slices drawn")
        self.drawn = spin_box(drawn, 1, MAX_DRAWN, 1, partial(self.editor.change, drawn, "drawn"))
        self.zoomed = check_box(_("Plot nearby"), self._show)
        self.numbers = Sections(studio.preferences)
        self._assemble()
        self.session.changed.connect(self.refresh)
        self.session.selection_changed.connect(self._mark)
        studio.answers.changed.connect(self._mark)

    def remembered(self) -> Remembered:
        yield "plot", held(self.chooser, "choice", plots.Choice)
        yield "nearby", self.zoomed
        yield "time", self.step
        yield "page", self.tabs

    def _assemble(self) -> None:
        pages = {
            "model": (_("Matrices"), self.editor.model_page),
            "data": (_("Data"), self.editor.data_page),
            "numbers": (_("Estimates"), self.numbers),
            "plot": (_("Large plot"), QWidget()),
        }
        self.tabs = Segments(
            _("Page"), {name: page[0] for name, page in pages.items()}, self._turn_to
        )
        self.tabs.setObjectName("tabs")
        self._stack = QStackedWidget()
        for _title, content in pages.values():
            self._stack.addWidget(scrolling(framed(column(content, STRETCH))))
        step, drawn = Label(pgettext("noun", "Step"), wrap=False), Label(_("Slices"), wrap=False)
        place = row(step, self.step, drawn, self.drawn, STRETCH, self.zoomed)
        parts = (self.chooser, self.obstacle, self.plot, place, self.tabs, self._stack)
        self.panel = framed(column(*parts, spacing=5), margins=(PANEL_MARGINS[0], 6))
        table = self.numbers.parts[0][2]
        table.least_rows = 5
        table.clicked.connect(lambda index: self.step.setValue(index.row() + 1))

    def _turn_to(self, page: str) -> None:
        self.session.finishing_input.emit()
        self._stack.setCurrentIndex(list(self.tabs.buttons).index(page))
        self._stack.setVisible(page != "plot")
        if self.active:  # A name that was being typed may have untied the graph from its template.
            self._show()

    def start_afresh(self) -> None:
        self.editor.start_afresh()
        self.plot.show_chart(None)
        self.plot.setFixedHeight(_PLOT_HEIGHT)
        self.plot.show()
        self.numbers.show_sections(())
        self.chooser.choice = plots.Choice()
        self.zoomed.setChecked(False)
        self._fitted = ()
        show_value(self.step, 1)
        self.refresh()

    def leave(self) -> None:
        super().leave()
        self._job.drop()
        self.readings = self._asked = None
        self._fitted = ()

    def _ask_again(self) -> None:
        self._asked = None
        self.refresh()

    def refresh(self) -> None:
        if not self.active:
            return
        template = template_in(self.session.source)
        self.editor.refresh()
        with QSignalBlocker(self.step):
            self.step.setMaximum(template.length)
        if self.step.value() - 1 not in template.stretch:
            show_value(self.step, template.first + 1)
        show_value(self.drawn, template.drawn)
        self.zoomed.setVisible(template.length > plots.NEARBY)
        try:
            question = question_in(self.session.source).undrawn
        except Error as error:
            self._job.drop()
            self._asked = None
            self._take(error)
            return
        if question != self._asked:
            self._asked, self.readings, self._error = question, None, None
            self._job.start(lambda watch: Readings(question, solved(question, watch)), self._take)
        self._show()

    def restyle(self) -> None:
        self._show()

    def _take(self, outcome: Readings | Error) -> None:
        self.readings = None if isinstance(outcome, Error) else outcome
        self._error = outcome if isinstance(outcome, Error) else None
        self._show()

    def _point_at(self, x: float, _y: float) -> None:
        if self.chooser.choice.against is None:
            self.step.setValue(round(x))

    def _step_by(self, steps: int) -> None:
        self.step.setValue(self.step.value() + steps)

    def _go_to(self, number: int) -> None:
        template = template_in(self.session.source)
        if number - 1 not in template.stretch and not self.session.source.findings:
            draw_from(self.session, number - 1 - (template.drawn - 1) // 2)
        self._show()

    def _show(self) -> None:
        """Old numbers are greyed while new ones are on their way."""
        template, step = template_in(self.session.source), self.step.value() - 1
        choice = self.chooser.choice_for(template)
        self.obstacle.show_error(self._error)
        for widget in (self.plot, self.numbers):
            widget.setEnabled(self.readings is not None)
        if self.readings:
            readings = self.readings._replace(template=template)
            steps = (
                plots.nearby(template.steps, step) if self.zoomed.isChecked() else template.steps
            )
            chart = plots.chart(readings, choice, steps, None)
            cursor = step + 1 if choice.against is None and self._shows_cursor(template) else None
            height = 0 if self.tabs.choice == "plot" else _PLOT_HEIGHT
            self.plot.show_chart(chart._replace(cursor=cursor, height=height))
            if self.tabs.choice == "numbers":
                digits = self.studio.preferences.working_digits
                self.numbers.show_sections(tables.estimates(readings, choice.shown, step, digits))
        elif self._error:
            self.plot.show_chart(None)
            self.numbers.show_sections(())
        self._mark()

    def _shows_cursor(self, template: Estimation) -> bool:
        asked = self.tabs.choice == "numbers" or self.plot.hasFocus()
        return asked or template.length > template.drawn

    def _mark(self) -> None:
        if not self.active:
            return
        template, marks = template_in(self.session.source), self.live_marks()
        variables = self.session.model.variable_by_id
        states = (key(template, step, Part.STATE) for step in template.stretch)
        shown = [
            variables[id].name for id in (*states, *self.session.selection.nodes) if id in variables
        ]
        portraits = {name: marks.portraits[name] for name in shown if name in marks.portraits}
        legend = [Key("line", Tone.FIRST, _("given all measurements"))] * bool(portraits)
        self.studio.canvas.show_marks(replace(marks, portraits=portraits, legend=legend))
        layout = (len(template.stretch), len(str(template.length)), template.states)
        if portraits and not marks.stale and layout != self._fitted:
            if self._fitted:
                self.studio.canvas.fit()
            else:
                self.studio.canvas.fit_if_cut_off()
            self._fitted = layout
        if self.readings:
            parts = wording.status(template, self.readings.run.log_likelihood)
        else:
            parts = [reports.obstacle(self._error) if self._error else _("No numbers yet")]
        self.studio.status.say(parts, bool(self.session.source.findings))
