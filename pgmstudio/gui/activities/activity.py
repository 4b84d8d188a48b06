"""What an activity is: a panel, marks on the canvas, and a line in the status bar."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from pgmstudio.explain import reports
from pgmstudio.explain.gaussians.marginals import evidence_density
from pgmstudio.explain.methods import method_title
from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.explanation import ExplanationView
from pgmstudio.gui.widgets.player import Player
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.results import Beliefs
from pgmstudio.model.errors import ImpossibleEvidence, UnfinishedTable

Algorithms: TypeAlias = Mapping[str, Callable[[], object]]


def with_faults(marks: Marks, keys: Sequence[int]) -> Marks:
    """These nodes stand in the way of an answer."""
    outlines, badges = dict.fromkeys(keys, Tone.FAULT), dict.fromkeys(keys, "!")
    return replace(marks, outlines=outlines, badge=badges.get)


class ShownRun(NamedTuple):
    """A run that is ready to be stepped. `view` shows each step while `tabs` is on "step"."""

    title: str
    player: Player
    tabs: Segments[str]
    view: ExplanationView


class Activity(QObject):
    """Only the active one touches the canvas or the status bar."""

    panel: QWidget
    footer: QWidget | None = None

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.studio = studio
        self.session = studio.session
        self.active = False
        self.session.opened.connect(self.start_afresh)
        studio.preferences.followed.connect(self._follow_preferences)

    def shown_player(self) -> Player | None:
        """What the keys for playing and stepping drive while this activity is active."""
        return None

    def shown_run(self) -> ShownRun | None:
        return None

    def algorithms(self) -> Algorithms:
        """If it plays several: each one's name on the command line, with what chooses it."""
        return {}

    def remembered(self) -> Remembered:
        """The choices that a scene keeps."""
        yield from ()

    def covered(self) -> list[QWidget]:
        """The parts of the panel to cover while results are hidden. Steps hide their own."""
        return [*self.panel.findChildren(Sections), *self.panel.findChildren(Plot)]

    def start_afresh(self) -> None:
        """Another document was opened: forget the choices that named parts of the last."""

    def enter(self) -> None:
        self.active = True
        self.refresh()

    def leave(self) -> None:
        self.active = False
        self.studio.canvas.on_click = None
        self.studio.practice.switch(False)

    def refresh(self) -> None:
        """Bring the panel, the marks and the status up to date, if active."""

    def restyle(self) -> None:
        """Follow the theme, the type or the digits. One that is hidden catches up as it enters."""

    def _follow_preferences(self) -> None:
        if self.active:
            self.restyle()

    def live_marks(self) -> Marks:
        """The current marginals, with whatever stands in their way outlined."""
        answers, model = self.studio.answers, self.session.model
        prior = answers.prior if answers.asked.findings and answers.beliefs is not None else None
        marks = Marks(answers.beliefs, prior, stale=answers.stale)
        if prior is not None and not self.studio.canvas.circles:
            marks = replace(marks, legend=[Key("tick", Tone.RESULT, _("before the evidence"))])
        if answers.seen is not None and not self.studio.canvas.circles:
            marks = replace(
                marks,
                exact=answers.seen,
                legend=[Key("tick", Tone.THIRD, _("if only seen")), *marks.legend],
            )
        if answers.gaussian:
            marks = answers.gaussian.marks(self.studio.preferences.choices.digits, answers.stale)
            if self.studio.canvas.circles and not self.studio.views.is_wired:
                marks = replace(marks, legend=())
        faulty: Sequence[int] = ()
        if isinstance(answers.error, ImpossibleEvidence):
            faulty = [model.variables[name].id for name in answers.error.conflict]
        elif isinstance(answers.error, UnfinishedTable):
            faulty = [answers.error.factor, *model.factor_by_id[answers.error.factor].ids[-1:]]
        return with_faults(marks, faulty)

    def show_status(self, parts: Sequence[str]) -> None:
        """With the offer to clear the evidence, if there is any."""
        self.studio.status.say(parts, bool(self.session.document.findings))

    def show_live_status(self) -> None:
        answers, findings = self.studio.answers, len(self.session.document.findings)
        beliefs = answers.gaussian.beliefs if answers.gaussian else answers.beliefs
        if beliefs is None:
            parts = [_("No numbers yet") if answers.stale else reports.obstacle(answers.error)]
        else:
            parts = [reports.exactness(method_title(answers.method), beliefs.convergence)]
        parts.append(reports.findings_on(self.session.model, findings))
        if beliefs is not None and not answers.stale and self.session.model.variables:
            model = self.session.model
            if isinstance(beliefs, Beliefs):
                parts += reports.normaliser(model, beliefs, findings, answers.prior)
            else:
                parts += evidence_density(model, beliefs.log_z, beliefs.exact, findings)
        self.show_status(parts)
