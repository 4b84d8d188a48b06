"""Compare: every method's error and time on the open model."""

from dataclasses import replace

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QSpinBox, QWidget

from pgmstudio.explain import comparing, reports
from pgmstudio.explain.methods import method_title
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.answers import same_question
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.editors.number_boxes import seed_box, whole_box
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    Label,
    column,
    form,
    framed,
    row,
    scrolling,
    tool_button,
)
from pgmstudio.gui.widgets.grid import Cell, Grid, Sheet
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference import comparison
from pgmstudio.inference.comparison import Trial
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.inference.sampling.options import SamplingOptions
from pgmstudio.inference.sequences.stretch import require_whole
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.watch import Watch


class CompareTopic(Activity):
    """The methods run one after another, and each row is shown as it arrives."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.trials: list[Trial] = []
        self._chosen: int | None = None
        self._job = Job(self, _("Comparing…"))
        self.question = Segments(
            _("Question"), {False: _("Marginals"), True: _("MAP")}, lambda _map: self.start_afresh()
        )
        self.samples = whole_box(100, 10**9, SamplingOptions.samples, self.refresh)
        self.samples.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
        self.seed = seed_box(1, self.refresh)
        self.seconds = whole_box(1, 3600, comparison.USUAL_SECONDS, self.refresh)
        fields = {
            _("Samples"): self.samples,
            _("Seed"): self.seed,
            _("Seconds allowed each"): self.seconds,
        }
        self._form = form(fields)
        self._options = framed(self._form)
        self._options.hide()
        fold = tool_button(
            _("Options"), lambda: self._options.setVisible(self._options.isHidden()), "link"
        )
        self.obstacle = Obstacle(studio, self.refresh)
        self.caption, self.remark = Label(role="muted"), Label(role="hint")
        self.grid = Grid(_("Error and time of each method"), studio.preferences)
        self.grid.least_rows = len(comparison.methods(maximises=False))
        self.grid.clicked.connect(self._choose)
        self.plot = Plot(studio.preferences)
        top = row(self.question, STRETCH, fold, tool_button(_("Run again"), self.refresh, "link"))
        parts = (top, self._options, self.obstacle, self.grid, self.caption, self.plot, self.remark)
        self.panel = scrolling(
            framed(column(*parts, STRETCH, spacing=6), margins=(PANEL_MARGINS[0], 6))
        )
        self.session.changed.connect(self._follow)

    def covered(self) -> list[QWidget]:
        return [self.grid, self.caption, self.plot]

    def remembered(self) -> Remembered:
        yield "map", self.question
        yield "samples", self.samples
        yield "seed", self.seed
        yield "seconds", self.seconds

    @property
    def _methods(self) -> list[str]:
        return list(comparison.methods(self.question.choice))

    def _follow(self, before: Document) -> None:
        if not same_question(before, self.session.document):
            self.refresh()

    def start_afresh(self) -> None:
        self._chosen = None
        self._form.setRowVisible(self.samples, not self.question.choice)
        self.refresh()

    def leave(self) -> None:
        super().leave()
        self._job.drop()
        self.trials = []

    def refresh(self) -> None:
        if self.active:
            self.trials = []
            self._job.drop()
            self.obstacle.show_error(None)
            self._go_on()

    def _go_on(self) -> None:
        document, maximises, done = self.session.document, self.question.choice, len(self.trials)
        if document.variables and done < len(self._methods):
            method, seconds, earlier = self._methods[done], self.seconds.value(), self.trials
            options = {"samples": self.samples.value(), "seed": self.seed.value()}
            self._job.description = _("Method {number} of {count}: {method}…").format(
                number=done + 1, count=len(self._methods), method=method_title(method, maximises)
            )

            def work(watch: Watch) -> list[Trial]:
                model, findings = document.model, document.findings
                if maximises:
                    require_whole(model)
                new = comparison.trial(method, maximises, model, findings, options, seconds, watch)
                return comparison.measured([*earlier, new], model, findings)

            self._job.start(work, self._take)
        self._show()

    def _take(self, outcome: list[Trial] | Error) -> None:
        if isinstance(outcome, Error):
            self.obstacle.show_error(outcome)
            self._show()
        else:
            self.trials = outcome
            self._go_on()

    def _choose(self, index: QModelIndex) -> None:
        self._chosen = index.row()
        self._show()

    def _shown(self) -> Trial | None:
        """The row that was clicked, or else the first with an answer."""
        if self._chosen is not None and self._chosen < len(self.trials):
            return self.trials[self._chosen]
        return next((each for each in self.trials if each.answer is not None), None)

    def _show(self) -> None:
        trials, maximises, shown = self.trials, self.question.choice, self._shown()
        lines = [comparing.line(n, each, maximises) for n, each in enumerate(trials, 1)]
        waiting = "…" if self._job.busy else ""
        lines += [
            [comparing.row_name(number, method, maximises), waiting, "", ""]
            for number, method in enumerate(self._methods[len(trials) :], len(trials) + 1)
        ]

        def cell(row: int, column: int) -> Cell:
            trial = trials[row] if row < len(trials) else None
            lit = trial is not None and trial is shown
            tone = Tone.MUTED if trial is None or trial.answer is None else Tone.PLAIN
            return Cell(lines[row][column], tone, Tone.FIRST if lit else None, left=not column)

        headings = [
            Cell(text, left=not n) for n, text in enumerate(comparing.headings(trials, maximises))
        ]
        self.grid.show_sheet(Sheet(headings, len(lines), cell), steady=True)
        self.grid.clearSpans()
        for number, each in enumerate(trials):
            if each.refusal:
                self.grid.setSpan(number, 1, 1, len(headings) - 1)
        has_model = bool(self.session.model.variables)
        self.grid.setVisible(has_model)
        if shown and shown.refusal:
            self.caption.say(str(shown.refusal))
        elif any(each.answer is not None for each in trials):
            self.caption.say(comparing.yardstick_text(trials, maximises))
        else:
            self.caption.say(
                "" if has_model else _("Add some variables to compare the methods on.")
            )
        # Drawing would take time from the method that is being timed.
        self.plot.show_chart(None if self._job.busy else comparing.chart(trials, maximises))
        self.remark.say("\n".join(comparing.remarks(trials)))
        self._mark(shown)

    def _mark(self, shown: Trial | None) -> None:
        marks, model, findings = Marks(), self.session.model, self.session.document.findings
        answer, maximises = shown and shown.answer, self.question.choice
        status = _("No numbers yet") if self._job.busy else _("No numbers")
        if shown and answer is not None:
            status = reports.exactness(method_title(shown.method, maximises), answer.convergence)
        if isinstance(answer, Best):
            marks = Marks(chosen=answer.states_in(model))
        elif isinstance(answer, Beliefs):
            answers = (each.answer for each in self.trials)
            exact = next(
                (each for each in answers if isinstance(each, Beliefs) and each.exact), None
            )
            marks = Marks(answer, bars_by_circles=not self.studio.pixels.has_grid)
            if exact is not None and not answer.exact:
                key = [] if self.studio.pixels.has_grid else [Key("tick", Tone.THIRD, _("exact"))]
                marks = replace(marks, exact=exact, legend=key)
        self.studio.canvas.show_marks(marks)
        self.show_status([status, reports.findings_on(model, len(findings))])
