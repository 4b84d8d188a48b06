"""EM, Baum-Welch and variational EM, an iteration at a time."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QComboBox

from pgmstudio.explain.em.story import EmStory, setting, start_name
from pgmstudio.explain.listing import Section
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.learn.em.iterating import Iterating, second_grid
from pgmstudio.gui.activities.learn.tables.prior import PriorChooser
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Index, Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, column, form, framed, spin_box
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.results import Beliefs
from pgmstudio.learning.em.fitting import MAX_RESTARTS, Em, EmOptions
from pgmstudio.learning.em.sequences import own_observations
from pgmstudio.learning.em.starts import Start
from pgmstudio.learning.em.tracing import Shares, shares
from pgmstudio.learning.proposed import shown_beliefs
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error, ModelError
from pgmstudio.model.ids import template_of
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_AUTOMATIC = -1


class EmTopic(Iterating[EmStory]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Learn tables by EM"))
        self.about = Label()
        self.variational = Segments(
            _("E step"), {False: _("Exact"), True: _("Mean field")}, lambda _by: self.restart()
        )
        self.start = QComboBox()
        self.start.setAccessibleName(_("Start"))
        for start in Start:
            self.start.addItem(start_name(start), str(start))
        self.start.currentIndexChanged.connect(lambda: self.restart())
        self.restarts = spin_box(
            _("Restarts"), _AUTOMATIC, MAX_RESTARTS, _AUTOMATIC, lambda _n: self.restart()
        )
        self.restarts.setSpecialValueText(_("Automatic"))
        self.prior = PriorChooser(self.restart)
        fields = {
            _("E step"): self.variational,
            _("Start"): self.start,
            _("Restarts"): self.restarts,
            _("Most iterations"): self.iterations,
            _("Seed"): self.seed,
        }
        self._hint = Label(role="muted")
        self.rows = Sections(studio.preferences)
        self._tracing = Job(self, _("Tracing the count…"))
        self._answering = Job(self, "")
        self._smoothed: Beliefs | None = None
        self._smoothed_for: object = None
        self._played: int | None = None
        """The run that the user picked; else the best is played."""
        self.runs = second_grid(self.details)
        self.runs.clicked.connect(self._play_run)
        buttons = self.start_buttons(to_end=True)
        setup = column(self.about, form(fields), self.prior, self._hint, buttons, spacing=10)
        self.assemble(
            framed(setup), {"rows": (_("Rows"), self.rows), "details": (_("Runs"), self.details)}
        )

    def remembered(self) -> Remembered:
        yield "variational", self.variational
        yield "start", self.start
        yield "restarts", self.restarts
        yield from self.prior.remembered()
        yield "run", held(self, "_played", Index | None)
        yield from super().remembered()

    @property
    def _uses_observations(self) -> bool:
        source = self.session.source
        return source.data is None and bool(source.slices and source.slices.observed)

    def restart(self) -> None:
        self._played = None
        super().restart()

    def refresh(self) -> None:
        self._drop_side_jobs()
        super().refresh()
        if self._uses_observations:
            self.gate.setCurrentIndex(0)

    def leave(self) -> None:
        super().leave()
        self._drop_side_jobs()

    def _drop_side_jobs(self) -> None:
        self._tracing.drop()
        self._answering.drop()
        self._smoothed = self._smoothed_for = None

    def outdated_by(self, before: Document) -> bool:
        then, now = self._learnt_from, self.session.source
        found = bool(now.slices and then and then.findings != now.findings)
        return found or super().outdated_by(before)

    def prepare(self) -> Callable[[Watch], EmStory]:
        source, variational, prior = self.session.source, self.variational.choice, self.prior.prior
        self.about.say("")
        self._hint.say(
            _(
                "Mean field treats each row's unknown values as independent. What rises is then a "
                "lower bound on the log-likelihood."
            )
            if variational
            else _(
                "Each iteration fills in the unknown values with their posterior, counts, and "
                "makes new tables. Restarts begin at random, and may find a higher peak."
            )
        )
        own, played = self._uses_observations, self._played
        data = own_observations(source) if own else self.studio.data.require()
        if not source.variables:
            raise ModelError(_("Draw a network or learn its structure, and then fit it here."))
        self.about.say(setting(source, data, own))
        options = EmOptions(
            self.iterations.value(),
            start=self.start.currentData(),
            restarts=None if self.restarts.value() == _AUTOMATIC else self.restarts.value(),
            seed=self.seed.value(),
        )

        def work(watch: Watch) -> EmStory:
            em = Em(
                source, data, prior, options, variational=variational, recorded=True, watch=watch
            )
            story = EmStory(em, em.exact_if_affordable(watch) if variational else None, watch)
            if played is not None and played < len(em.runs):
                story.shown = played
            return story

        return work

    def _play_run(self, index: QModelIndex) -> None:
        if story := self.story:
            story.shown = self._played = index.row()
            self.player.pause()
            self.player.load(story.phases(), story.run.iterations)
            self.moved(False)

    def show(self, travel_milliseconds: float = 0) -> None:
        super().show(travel_milliseconds)
        self._tracing.drop()
        if (story := self.story) and self.page == "rows":
            position, (table, cell) = self.player.position, story.focus
            self.rows.setEnabled(False)
            work = partial(shares, story.em, story.shown, max(0, position - 1), table.id, cell)
            self._tracing.start(work, partial(self._take_shares, story, position))

    def _take_shares(self, story: EmStory, position: int, outcome: Shares | Error) -> None:
        self.rows.setEnabled(True)
        if isinstance(outcome, Error):
            self.rows.show_sections([Section(text=str(outcome))])
        else:
            self.rows.show_sections(story.behind(outcome, position, self.digits))

    def marks(self, story: EmStory, position: int) -> Marks:
        hidden = {variable.id for variable in story.em.starts.hidden}
        legend = [Key("badge", Tone.MUTED, _("? hidden"))] if hidden else []
        if self.session.source.slices:
            beliefs: Mapping[str, Floats] | None = self._smooth(story, position)
            text = _("bars: under this iteration's tables")
        else:
            beliefs, text = self.by_name(story.completed(position)), _("bars: the data, completed")
        return Marks(
            beliefs,
            stale=self._answering.busy,
            outlines=self.outlines(story.focus),
            badge=lambda key: "?" if template_of(key) in hidden else None,
            legend=[Key("line", Tone.FIRST, text), *legend],
        )

    def _smooth(self, story: EmStory, position: int) -> Beliefs | None:
        """The latest beliefs about the slices in view, with those for this step on their way."""
        first, numbers = self.session.shown_from, story.run.iterates[position].numbers

        def work(watch: Watch) -> Beliefs:
            return shown_beliefs(story.em.entries.document_with(numbers), first, watch)

        def take(outcome: Beliefs | Error) -> None:
            self._smoothed = None if isinstance(outcome, Error) else outcome
            self.studio.canvas.show_marks(self.marks(story, position))

        if self._smoothed_for != (wanted := (story.shown, position, first)):
            self._smoothed_for = wanted
            self._answering.start(work, take)
        return self._smoothed

    def _follow(self, before: Document) -> None:
        super()._follow(before)
        if self.session.only_scrolled and self.story:
            self._smoothed = None
            self.studio.canvas.show_marks(self.marks(self.story, self.player.position))
