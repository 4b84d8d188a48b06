"""An activity that sets up a run, makes it on another thread, and plays it step by step."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QWidget

from pgmstudio.explain import reports
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Section
from pgmstudio.explain.numbers import AsFractions
from pgmstudio.gui.activities.activity import Activity, ShownRun
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.answers import same_question
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.freeing import let_go_later
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.practice.stepping import Ahead, Picking, Practice
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    button,
    check_box,
    column,
    framed,
    row,
    scrolling,
)
from pgmstudio.gui.widgets.explanation import ExplanationView
from pgmstudio.gui.widgets.player import Player
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.watch import Watch


class Story(Protocol):
    """A run with its words. Position 0 is before the first step."""

    def phases(self) -> Sequence[tuple[str, range]]:
        """Named stretches of steps, one after another from 0."""

    def explain(self, position: int, digits: int) -> Explanation: ...

    def details(self, position: int, digits: int) -> Sequence[Section]: ...

    def status(self, position: int) -> Sequence[str]:
        """For the status bar: the method, whether it is exact, and how far it has come."""


class StepWork(NamedTuple):
    """What showing a step would work out and remember, and all that it `depends` on."""

    depends: Hashable
    work: Callable[[Watch], object]


_Story = TypeVar("_Story", bound=Story)
Pages: TypeAlias = Mapping[str, tuple[str, QWidget]]
"""Each page's title and content."""

THE_END = 2**31 - 1
"""A place that is the end of any run."""


def _waiting(marks: Marks) -> Marks:
    """The same picture, dimmed and without what belongs to one step."""
    return Marks(
        marks.beliefs,
        exact=marks.exact,
        stale=True,
        bars_by_circles=marks.bars_by_circles,
        faded=marks.faded,
        absent_edges=marks.absent_edges,
    )


class Walkthrough(Activity, Generic[_Story]):
    """Subclasses call `assemble`, and write `prepare` and `marks`.

    The pages are "setup", "step", and "details" or others of the subclass's own.
    """

    sends_messages = True
    """If so, practice asks `marks` for the next step's, and that must change nothing else."""
    offers_fractions = False

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.story: _Story | None = None
        self._large_story: _Story | None = None
        """A large model's run is held until it is replaced, so that a worker frees it."""
        self.job = Job(self, _("Preparing the steps…"))
        self._stepping = Job(self, _("Working out the step…"))
        self._worked_out: Hashable = None
        self._last_shown: int | None = None
        self.footer = self.player = Player(studio.preferences)
        self.player.is_behind = lambda: self._stepping.busy
        self.obstacle = Obstacle(studio, self.refresh)
        self.explanation = ExplanationView(studio.preferences)
        self.details = Sections(studio.preferences)
        self.fractions = check_box(
            _("Fractions"), lambda: studio.notation.choose(fractions=self.fractions.isChecked())
        )
        self.earlier_pages: Pages = {}
        """Like the set-up, which follows them, these need no run."""
        self._place, self._advancing = 0, False
        for sections in (self.details, self.explanation.sections):
            sections.position_wanted.connect(self._go_to_step)
        self.session.changed.connect(self._follow)
        self.session.opened.connect(self.forget_run)
        studio.notation.changed.connect(self._follow_notation)

    def remembered(self) -> Remembered:
        yield "page", self.tabs
        if self.offers_fractions:
            yield from self.studio.notation.remembered("fractions")

    def assemble(self, setup: QWidget, later: Pages) -> None:
        """Make the `panel`, whose layout is `parts`. One of the `later` may be `self.details`."""
        self._always = {**self.earlier_pages, "setup": (_("Set-up"), setup)}
        pages = {**self._always, "step": (_("This step"), self.explanation), **later}
        self.tabs = Segments(
            _("Page"), {key: page[0] for key, page in pages.items()}, self._turn_to
        )
        self.tabs.setObjectName("tabs")
        self._stack = QStackedWidget()
        self._pages: dict[str, QWidget] = {
            key: scrolling(content if key == "step" else framed(column(content, STRETCH)))
            for key, (_title, content) in pages.items()
        }
        self.practice = Practice(self, self.player, self.tabs, self._pages["step"])
        self._pages["step"] = self.practice
        # Practice has connected first, so it has stopped asking by the time a step is shown.
        self.player.moved.connect(self.moved)
        for page in self._pages.values():
            self._stack.addWidget(page)
        foot = row(self.practice.bar, self.fractions, spacing=10)
        foot.setStretch(0, 1)
        self.fractions.hide()
        self.parts = column(self.tabs, self.obstacle, self._stack, foot, spacing=6)
        self.panel = framed(self.parts, margins=(PANEL_MARGINS[0], 6))

    def prepare(self) -> Callable[[Watch], _Story]:
        """Bring the set-up up to date, and return the work for another thread."""
        raise NotImplementedError

    def groundwork(self) -> Callable[[], object] | None:
        """Work that `prepare` would do and remember. For a large model, a worker does it first."""
        return None

    def step_work(self, story: _Story, position: int) -> StepWork | None:
        """Where a step is too slow to show at once, a worker does this first."""
        return None

    def marks(self, story: _Story, position: int) -> Marks:
        raise NotImplementedError

    def picking(self, story: _Story, position: int) -> Picking | None:
        """The choice of the message after this position, where there is one to practise."""
        return None

    def outdated_by(self, before: Document) -> bool:
        """Whether the edit just made calls for a new run."""
        return not same_question(before, self.session.document)

    def start_afresh(self) -> None:
        self.story, self._place = None, 0
        self.show_page("setup")

    def forget_run(self) -> None:
        """Another document was opened: let go of all that holds the last one's run."""
        self._hold(None)
        self.practice.follow(None)
        self._empty_pages(lambda _part: True)

    def _empty_pages(self, chosen: Callable[[QWidget], bool]) -> None:
        if chosen(self.details):
            self.details.show_sections(())
        for view in filter(chosen, self.panel.findChildren(ExplanationView)):
            view.show_explanation(Explanation("", ""))

    def _hold(self, story: _Story | None) -> None:
        if self._large_story is not None:
            # Else a hidden page would be the last to hold it, and free it as it is shown.
            self._empty_pages(lambda part: not part.isVisibleTo(self.panel))
            let_go_later(self, self._large_story)
        self._large_story = story if self.session.is_large else None

    def shown_player(self) -> Player:
        return self.player

    def shown_run(self) -> ShownRun | None:
        if self.story is None:
            return None
        return ShownRun(self.story.status(0)[0], self.player, self.tabs, self.explanation)

    def leave(self) -> None:
        super().leave()
        self.story = None
        self.job.drop()
        self._stepping.drop()
        self.player.pause()

    def restart(self) -> None:
        self._place = 0
        self.player.pause()
        self.refresh()

    def rerun_at(self, position: int | None) -> None:
        """With None, keep the place. A later position is reached as if by a step."""
        if position is not None:
            self._place, self._advancing = position, position > self.player.position
        self.refresh()

    def run_to_end(self) -> None:
        """The run may still be on its way, after a field was just edited."""
        self.session.finishing_input.emit()
        if not (self.story or self.job.busy):
            return
        self._place = THE_END
        self.show_page("step")
        if self.story:
            self.player.finish()
            self.show()

    def start_buttons(self, to_end: bool = False) -> QHBoxLayout:
        """For the foot of the set-up. With `to_end`, the main one runs to the end."""
        step = button(_("Step"), lambda: self.player.step(1), role="" if to_end else "primary")
        end = [button(_("Run to the end"), self.run_to_end, role="primary")] if to_end else []
        return row(*end, step, STRETCH)

    def refresh(self) -> None:
        """Make the run again, and keep the place in it."""
        if not self.active:
            return
        self.story = self._worked_out = self._last_shown = None
        self._stepping.drop()
        self._grey_out()
        if self.session.is_large and (groundwork := self.groundwork()):
            self.job.start(lambda _watch: groundwork(), self._begin, after_painting=True)
        else:
            self._begin()

    def _begin(self, grounded: object = None) -> None:
        try:
            if isinstance(grounded, Error):
                raise grounded
            self.job.start(self.prepare(), self._load, after_painting=True)
        except Error as error:
            self.job.drop()
            self._load(error)

    def restyle(self) -> None:
        self.show()

    def _follow(self, before: Document) -> None:
        if self.outdated_by(before):
            self.restart()

    def _follow_notation(self) -> None:
        """A hidden topic may set it as it follows an edit, before this one has dropped its run."""
        if self.session.takes_edits:
            self.show()

    def _set_waiting(self, waiting: bool) -> None:
        """Old numbers are greyed while new ones are on their way."""
        for key, page in self._pages.items():
            page.setEnabled(key in self._always or not waiting)

    def _grey_out(self) -> None:
        self._set_waiting(True)
        self.studio.canvas.show_marks(_waiting(self.studio.canvas.marks))

    def _work_out(self, needed: StepWork, travel_milliseconds: float) -> None:
        def deliver(outcome: object) -> None:
            if not isinstance(outcome, Error):
                self._worked_out = needed.depends
                self.show(travel_milliseconds)
            elif self._last_shown in (None, self.player.position):
                self.player.pause()
                self.show_failure(outcome)
            else:
                self.player.seek(self._last_shown or 0)

        self._worked_out = None
        self._grey_out()
        self.practice.follow(None)
        self._stepping.start(needed.work, deliver)

    def _load(self, outcome: _Story | Error) -> None:
        failed = isinstance(outcome, Error)
        self.obstacle.show_error(outcome if isinstance(outcome, Error) else None)
        self._set_waiting(failed)
        advancing, self._advancing = self._advancing, False
        for key, tab in self.tabs.buttons.items():
            tab.setEnabled(key in self._always or not failed)
        if isinstance(outcome, Error):
            self.show_page("setup")
            self.player.load([], 0)
            self.practice.follow(None)
            self.show_failure(outcome)
        else:
            self._hold(outcome)
            self.story = outcome
            self.player.load(outcome.phases(), self._place)
            if advancing:
                self.moved(forward=True)
            else:
                self.show()

    def show_failure(self, error: Error) -> None:
        self.studio.canvas.show_marks(Marks())
        self.show_status([reports.obstacle(error)])

    @property
    def page(self) -> str:
        return self.tabs.choice

    @property
    def in_fractions(self) -> bool:
        return self.offers_fractions and self.studio.notation.chosen.fractions

    @property
    def digits(self) -> int:
        digits = self.studio.preferences.working_digits
        return AsFractions(digits) if self.in_fractions else digits

    def show_page(self, page: str) -> None:
        focused, tab = self._stack.window().focusWidget(), self.tabs.buttons[page]
        turns = self._stack.currentWidget() is not self._pages[page]
        if turns and focused and self._stack.isAncestorOf(focused):
            was_offered = tab.isEnabled()
            # Else the focus passes to the next control, and Space would press Clear evidence.
            self.studio.canvas.setFocus()
            if was_offered and not tab.isEnabled():  # The text that this finished was refused.
                page = "setup"
        self.tabs.show_choice(page)
        self._stack.setCurrentWidget(self._pages[page])

    def _turn_to(self, page: str) -> None:
        self.show_page(page)
        self.show()

    def _go_to_step(self, position: int) -> None:
        self.player.seek(position)
        self._turn_to("step")

    def leaves_setup(self, before: int) -> bool:
        """Whether a move from that position is to turn the page from the set-up to the step."""
        return True

    def moved(self, forward: bool) -> None:
        before, self._place = self._place, self.player.position
        if self.story is None:
            return
        if self.page in self._always and self._place and self.leaves_setup(before):
            self.show_page("step")
        self.show(self.player.travel_milliseconds if forward else 0)
        self.studio.canvas.reveal(self.revealed())

    def revealed(self) -> list[int]:
        """The nodes to bring into view after a step."""
        return list(self.studio.canvas.marks.outlines)

    def show(self, travel_milliseconds: float = 0) -> None:
        """Show the current position on the current page, the canvas and the status bar."""
        story, position = self.story, self.player.position
        if story is None:
            return
        if (needed := self.step_work(story, position)) and needed.depends != self._worked_out:
            self._work_out(needed, travel_milliseconds)
            return
        self._last_shown, self._worked_out = position, needed and needed.depends
        self._stepping.drop()
        self._set_waiting(False)
        self.fractions.setChecked(self.in_fractions)
        self.fractions.setVisible(self.offers_fractions and not self.studio.preferences.presenting)
        if self.page == "step":
            self.explanation.show_explanation(story.explain(position, self.digits))
        elif self.page == "details":
            self.details.show_sections(story.details(position, self.digits))
        self.studio.canvas.show_marks(self.marks(story, position), travel_milliseconds)
        self.show_status(story.status(position))
        ahead = Ahead(
            lambda: story.explain(position + 1, self.digits),
            lambda: self.marks(story, position + 1) if self.sends_messages else Marks(),
            lambda: self.picking(story, position),
        )
        self.practice.follow(ahead if position < self.player.length or ahead.picking() else None)
