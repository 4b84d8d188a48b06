"""Samplers: the player makes the first draws, and Run makes them all."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox, QWidget

from pgmstudio.api.sampling import save_samples
from pgmstudio.explain import reports
from pgmstudio.explain.methods import method_heading
from pgmstudio.explain.sampling.story import SamplingStory
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.activity import Algorithms
from pgmstudio.gui.activities.sample.samplers.live import LiveRun, Request
from pgmstudio.gui.activities.sample.samplers.marking import estimate_marks, step_marks
from pgmstudio.gui.activities.sample.samplers.rulers import Rulers
from pgmstudio.gui.activities.sample.samplers.run_page import RunPage
from pgmstudio.gui.activities.sample.samplers.setup import SamplerSetup
from pgmstudio.gui.activities.walkthrough import Walkthrough
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.editors.number_boxes import grouped_box
from pgmstudio.gui.export.target import choose_target
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, framed, row
from pgmstudio.i18n import _
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.results import Beliefs
from pgmstudio.inference.sampling.options import Method, SamplingOptions
from pgmstudio.model.errors import Error, ModelError
from pgmstudio.model.watch import Watch

_UNROLLED = Scene(steps=True)
_MOST_SAMPLES = 10**9


class Samplers(Walkthrough[SamplingStory]):
    offers_fractions = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.setup = SamplerSetup(self.session, self.restart)
        self.live = LiveRun(self, self._pace)
        self.run_page = RunPage(studio, self.live, self.show, self._run_afresh)
        self.rulers, self.outcome = Rulers(studio.preferences), Label(role="done")
        self._saving = Job(self, _("Saving the samples…"))
        self._options = SamplingOptions()
        step = framed(column(self.explanation, self.rulers, self.outcome, STRETCH, spacing=6))
        self.assemble(
            self.setup,
            {
                "step": (_("This step"), step),
                "details": (_("Samples"), self.details),
                "run": (_("Long run"), self.run_page),
            },
        )
        self._add_run_bar()
        self.live.changed.connect(self.show)
        self.session.changed.connect(self._pin)
        self.session.selection_changed.connect(self._watch_selection)
        studio.answers.changed.connect(self.show)

    def covered(self) -> list[QWidget]:
        return [*super().covered(), self.rulers, self.outcome, self.run_page.figures]

    def remembered(self) -> Remembered:
        yield from super().remembered()
        yield from self.setup.remembered()
        yield from self.run_page.remembered()
        yield "samples", self.count

    def _add_run_bar(self) -> None:
        self.run_button = button(_("Run"), self._run_or_stop, role="primary")
        self.run_button.setMinimumWidth(80)
        self.count = grouped_box(
            _("Number of samples"), 1, _MOST_SAMPLES, self._options.samples, _(" samples"), 60
        )
        self.count.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
        self.count.valueChanged.connect(lambda: self._run_afresh())
        self.count.editingFinished.connect(self.count.clearFocus)
        self.save_button = button(_("Save…"), self._save, _("Save the run's samples as CSV."))
        bar = row(self.run_button, self.count, self.save_button)
        bar.setStretch(1, 1)
        self.parts.addWidget(framed(bar, margins=(0, 2)))

    def _pace(self) -> float | None:
        return self.player.interval if self.studio.preferences.choices.motion else None

    def start_afresh(self) -> None:
        super().start_afresh()
        self.setup.start_afresh()
        self.run_page.start_afresh()

    def algorithms(self) -> Algorithms:
        return {each: partial(self.setup.pick, "method", each) for each in Method}

    def enter(self) -> None:
        super().enter()
        self._pin()

    def leave(self) -> None:
        super().leave()
        self.live.forget()
        self.studio.views.pin(None)

    def _pin(self) -> None:
        """Each copy in a plate has draws of its own."""
        wanted = _UNROLLED if self.session.folded else None
        if self.active and wanted != self.studio.views.pinned:
            self.studio.views.pin(wanted)

    def prepare(self) -> Callable[[Watch], SamplingStory]:
        self.live.forget()
        self.setup.refresh()
        self.run_page.quantity.refresh()
        self.run_page.refresh()
        self._show_run_bar()
        document = self.session.document
        if document.model.variable_by_id.keys() <= hard_states(document.findings).keys():
            raise ModelError(_("There is nothing to draw: add a variable that is not observed."))
        self._options = self.setup.options()
        return partial(
            SamplingStory, document.model, document.findings, self.setup.chosen, self._options
        )

    @property
    def _exact(self) -> Beliefs | None:
        answers = self.studio.answers
        beliefs = None if answers.stale else answers.beliefs
        return beliefs if beliefs is not None and beliefs.exact else None

    def marks(self, story: SamplingStory, position: int) -> Marks:
        return step_marks(story, position, self._exact)

    def show(self, travel_milliseconds: float = 0) -> None:
        if self.story is None:
            return
        if self.page == "run":
            self._show_run(self.story)
            # A long run has no next step, and its plots need the room.
            self.practice.bar.hide()
            self.fractions.hide()
        else:
            with QSignalBlocker(self.live):  # Or the step would be shown twice.
                self.live.stop()
            super().show(travel_milliseconds)
            account = self.story.account(self.player.position, self.digits)
            self.setup.together.say(self.story.together())
            self.rulers.show_rulers(account.rulers)
            self.outcome.say(account.outcome)
        self._show_run_bar()

    def show_failure(self, error: Error) -> None:
        super().show_failure(error)
        self.show_status([_("No samples")])

    def moved(self, forward: bool) -> None:
        if self.page == "run":
            self.show_page("step")
        super().moved(forward)

    def _show_run(self, story: SamplingStory) -> None:
        if self.live.request is None:
            self._start_run(story)
            return
        snapshot, name = self.live.snapshot, method_heading(story.method)
        self.run_page.show_run(self._exact, int(self.digits))
        marks = estimate_marks(snapshot.estimate.beliefs if snapshot else None, self._exact)
        if (watched := self.live.watched) and self.run_page.views.choice in ("estimate", "mixing"):
            marks = replace(marks, outlines={watched.variable.id: Tone.FIRST})
        self.studio.canvas.show_marks(marks)
        said = reports.exactness(name, snapshot.sampled) if snapshot else _("No numbers yet")
        self.show_status([said])

    def _show_run_bar(self) -> None:
        live = self.live
        paused = live.snapshot and not live.done
        self.run_button.setText(_("Stop") if live.running else _("Go on") if paused else _("Run"))
        self.save_button.setEnabled(live.snapshot is not None and not live.running)

    def _start_run(self, story: SamplingStory) -> None:
        self.player.pause()
        quantity = self.run_page.quantity.quantity
        options = replace(self._options, samples=self.count.value(), expectation=quantity)
        self.run_page.find_exact_expectation()
        self.live.start(Request(self.session.document, story.method, options))

    def _run_afresh(self) -> None:
        self.live.forget()
        self.show()

    def _run_or_stop(self) -> None:
        if self.live.running:
            self.live.stop()
            return
        self.session.finishing_input.emit()
        if self.story is None and not self.job.busy:
            return
        self.player.pause()
        self.show_page("run")
        if self.live.request and not (self.live.done or self.live.error):
            self.live.resume()
        else:
            self._run_afresh()

    def _watch_selection(self) -> None:
        selected = self.session.selection.variables(self.session.model)
        if self.active and len(selected) == 1:
            self.run_page.watch(selected[0].id)

    def _save(self) -> None:
        run = self.live.run
        path = choose_target(
            self.panel, _("Save samples"), Path.cwd() / _("samples"), {"CSV": [".csv"]}
        )

        def report(outcome: object) -> None:
            if isinstance(outcome, Error):
                self.session.refused.emit(str(outcome))
            else:
                self.studio.canvas.notify(_("The samples are saved."))

        if run and path:
            self._saving.start(partial(save_samples, run, path), report)
