"""Tables from counts, a row of data at a time."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from pgmstudio.explain.parameters.moment import Focus, Moment, gaps
from pgmstudio.explain.practice.counting import next_count
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.activity import Activity, ShownRun
from pgmstudio.gui.activities.learn.gate import DataGate
from pgmstudio.gui.activities.learn.proposal import ProposalBar
from pgmstudio.gui.activities.learn.tables.counting import (
    Counted,
    counted,
    is_quick,
    proposed_marginals,
)
from pgmstudio.gui.activities.learn.tables.pages import (
    LikelihoodPage,
    Page,
    PosteriorPage,
    TablePage,
)
from pgmstudio.gui.activities.learn.tables.prior import PriorChooser
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.answers import same_question
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.practice.stepping import Ahead, Practice
from pgmstudio.gui.remembering import Choice, Index, Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    Label,
    button,
    check_box,
    column,
    framed,
    row,
    scrolling,
    tool_button,
)
from pgmstudio.gui.widgets.picker import DropDown
from pgmstudio.gui.widgets.player import Player
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.results import Beliefs
from pgmstudio.learning.pooling import Pool
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error, ModelError
from pgmstudio.model.watch import UNWATCHED, Watch


def _tables(source: Document) -> object:
    slices = source.slices
    return source.model, slices and (slices.transitions, slices.outside)


class TablesTopic(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.pool: Pool | None = None
        self.moment: Moment | None = None
        self.focus: Focus | None = None
        self._beliefs: Beliefs | None = None
        self._status: list[str] = []
        self._taken: int | None = None
        """None, until the player is moved, stands for all the rows."""
        self.job, self._answering = Job(self, _("Counting…")), Job(self, "")
        self.footer = self.player = Player(studio.preferences)
        self.prior = PriorChooser(self._count)
        self.table = DropDown(_("Table"), self._pick_table)
        self.unseen = tool_button(_("Next unseen"), self._pick_unseen, "link")
        self.posterior = PosteriorPage(studio, self.pick)
        self.pages: dict[str, Page] = {
            "table": TablePage(studio, self.pick),
            "step": self.posterior,
            "likelihood": LikelihoodPage(studio, self.pick),
        }
        titles = {"table": _("Counts"), "step": _("Posterior"), "likelihood": _("Likelihood")}
        self.tabs = Segments(_("Page"), titles, lambda _page: self._look_at(self.focus))
        self.tabs.setObjectName("tabs")
        self._stack = QStackedWidget()
        areas: dict[str, QWidget] = {key: scrolling(page) for key, page in self.pages.items()}
        areas["step"] = self.practice = Practice(self, self.player, self.tabs, areas["step"])
        for area in areas.values():
            self._stack.addWidget(area)
        self.obstacle, self.proposal = Obstacle(studio, self.refresh), ProposalBar(studio)
        self.gaps = Label()
        self.to_em = button(
            _("Go to EM"), lambda: studio.data.topic_wanted.emit("em"), role="primary"
        )
        self.anyway = check_box(_("Count each family's complete rows anyway"), self._count)
        self._advice = framed(column(self.gaps, row(self.to_em, STRETCH)))
        tables = row(self.table, self.unseen)
        tables.setStretch(0, 1)
        self._results = framed(
            column(self.prior, tables, self.tabs, self._stack, self.practice.bar, spacing=5)
        )
        layout = column(self.obstacle, self._advice, self.anyway, self._results, spacing=5)
        layout.setStretchFactor(self._results, 1)
        layout.addStretch(0)
        layout.addWidget(self.proposal)
        page = framed(layout, margins=(PANEL_MARGINS[0], 6))
        self.panel = self.gate = DataGate(studio, page, self.refresh)
        self.player.moved.connect(self._move)
        self.session.changed.connect(self._follow)
        self.session.selection_changed.connect(self._follow_selection)
        studio.data.changed.connect(self._take_all)
        studio.answers.changed.connect(self._mark)
        studio.canvas.rebuilt.connect(self._mark)

    def remembered(self) -> Remembered:
        yield from self.prior.remembered()
        yield "anyway", self.anyway
        cell = tuple[int, Index, Index, tuple[Index, ...]] | None
        yield "cell", Choice(self.focus, cell, self._recall_focus)
        yield "page", self.tabs

    def _recall_focus(self, cell: tuple[int, int, int, tuple[int, ...]] | None) -> None:
        self.focus = cell and Focus(*cell)
        self._look_at(self.focus)

    def covered(self) -> list[QWidget]:
        return [self._stack]

    def start_afresh(self) -> None:
        self.focus = None
        self.anyway.setChecked(False)
        self._take_all()

    def _take_all(self) -> None:
        self._taken = None
        self.refresh()

    def shown_player(self) -> Player:
        return self.player

    def shown_run(self) -> ShownRun | None:
        if self.moment and is_quick(self.moment.pool):
            return ShownRun(self.moment.method, self.player, self.tabs, self.posterior.view)
        return None

    def leave(self) -> None:
        super().leave()
        self._forget()
        self.player.pause()

    def _forget(self) -> None:
        self.pool = self.moment = self._beliefs = None
        self.job.drop()
        self._answering.drop()
        self.proposal.withdraw()

    def _follow(self, before: Document) -> None:
        if self.pool is None or _tables(self.pool.document) != _tables(self.session.source):
            self.refresh()
        elif self.moment and not same_question(before, self.session.document):
            self._answer(self.moment, at_once=False)

    def refresh(self) -> None:
        if not self.active:
            return
        self._forget()
        self._results.setEnabled(False)
        self.studio.canvas.show_marks(Marks())
        source, data = self.session.source, self.gate.check()
        if data is None:
            self._stop(self.gate.reason.text() if self.gate.waits else _("No data to count"))
            return

        def work(_watch: Watch) -> Pool:
            if not source.variables:
                raise ModelError(_("Draw a network or learn its structure, and then fit it here."))
            return Pool(source, data)

        self.job.start(work, self._take_pool, after_painting=True)

    def _stop(self, reason: str) -> None:
        self.moment = None
        self._answering.drop()
        self._results.hide()
        self.proposal.withdraw()
        self.player.load([], 0)
        self._mark()
        self.show_status([reason])

    def _take_pool(self, outcome: Pool | Error) -> None:
        self.pool = pool = None if isinstance(outcome, Error) else outcome
        self.anyway.setVisible(bool(pool and not pool.suffices and pool.tables))
        if isinstance(outcome, Error):
            self._advice.hide()
            self._take_moment(outcome)
            return
        self.table.setVisible(len(outcome.tables) > 1)
        self._count()

    def _move(self) -> None:
        self._taken = self.player.position
        if not (self.player.playing and self.job.busy):
            self._count()

    def _count(self) -> None:
        if (pool := self.pool) is None:
            return
        countable = bool(pool.tables) and (pool.suffices or self.anyway.isChecked())
        self._advice.setVisible(not countable)
        self.obstacle.show_error(None)
        if not countable:
            self.job.drop()
            self.gaps.say(gaps(pool))
            self._stop(_("Counting is not enough for these data"))
            return
        rows = len(pool.data)
        taken = rows if self._taken is None else min(self._taken, rows)
        self.player.load([(_("Rows of data"), range(rows))], taken)
        work = partial(counted, pool, self.prior.prior, taken)
        if self.moment and is_quick(pool):
            self._take_moment(work(UNWATCHED))
        else:
            self._stack.setEnabled(self.player.playing)
            self.proposal.apply.setEnabled(False)
            self.job.start(work, self._take_moment)

    def _take_moment(self, outcome: Counted | Error) -> None:
        if isinstance(outcome, Error):
            self.obstacle.show_error(outcome)
            self._stop(_("No tables are proposed"))
            return
        stepped, (moment, summary, self._status) = self.moment is not None, outcome
        self.moment = moment
        for part in (self._results, self._stack):
            part.setEnabled(True)
        self._results.show()
        edit = moment.fit.applied_to if moment.taken and moment.changes else None
        self.proposal.offer(summary, _("Learn tables"), edit)
        self.unseen.setVisible(bool(moment.unseen))
        self._answer(moment, at_once=stepped and is_quick(moment.pool))
        self._look_at(self.focus or self._selected())
        if moment.taken != self.player.position:
            self._count()

    def _answer(self, moment: Moment, at_once: bool) -> None:
        session = self.session
        self.show_status(self._status)
        work = partial(proposed_marginals, moment.fit, session.source, session.shown_from)
        if at_once and not self._answering.busy:
            self._beliefs = work(UNWATCHED)
        else:
            self._answering.start(work, self._take_beliefs, after_painting=True)
        self._mark()

    def _take_beliefs(self, outcome: Beliefs | Error | None) -> None:
        self._beliefs = None if isinstance(outcome, Error) else outcome
        self._mark()

    def _selected(self) -> Focus | None:
        tables = map(self.moment.table_of, self.session.selection.nodes) if self.moment else ()
        return next((Focus(table) for table in tables if table is not None), None)

    def _pick_table(self, place: int) -> None:
        if self.moment:
            self.pick(Focus(list(self.moment.rows)[place]))

    def _pick_unseen(self) -> None:
        if self.moment and self.focus:
            self.pick(self.moment.next_unseen(self.focus))

    def _follow_selection(self) -> None:
        if focus := self._selected():
            self._look_at(focus)

    def pick(self, focus: Focus) -> None:
        self._look_at(focus)
        if self.moment:
            self.studio.canvas.reveal([self.moment.node_of(focus.table)])

    def _look_at(self, focus: Focus | None) -> None:
        if moment := self.moment:
            self.focus, ids = moment.valid(focus), list(moment.rows)
            current = ids.index(self.focus.table)
            self.table.show_entries(len(ids), lambda place: moment.name(ids[place]), current)
            self._show_page()
            self._mark()

    def restyle(self) -> None:
        self._show_page()

    def _show_page(self) -> None:
        self._stack.setCurrentIndex(list(self.pages).index(self.tabs.choice))
        if self.moment and self.focus:
            self.pages[self.tabs.choice].show_moment(self.moment, self.focus)

    def _mark(self) -> None:
        moment, answers = self.moment, self.studio.answers
        if moment is None:
            if self.active:
                self.studio.canvas.show_marks(Marks() if self.job.busy else self.live_marks())
            return
        canvas, focus = self.studio.canvas, moment.valid(self.focus)
        if not canvas.is_drawn:
            return
        latest = {} if self._taken is None else moment.latest()
        marks = Marks(
            self._beliefs,
            answers.beliefs if self._beliefs is not None and not answers.stale else None,
            stale=self._answering.busy,
            chosen={id: state for id, state in latest.items() if id in canvas.shown_figure.nodes},
            outlines={moment.node_of(focus.table): Tone.RESULT},
            badge=lambda key: "?" if moment.table_of(key) in moment.unseen else None,
        )
        keys = [
            (marks.prior is not None, Key("tick", Tone.RESULT, _("current (bars: proposed)"))),
            (marks.chosen, Key("fill", Tone.CHOSEN, _("the row just counted"))),
            (moment.unseen, Key("badge", Tone.MUTED, _("? has unseen rows"))),
        ]
        canvas.show_marks(replace(marks, legend=[key for on, key in keys if on]))
        ahead = Ahead(partial(next_count, moment, focus.table), Marks)
        self.practice.follow(None if moment.complete else ahead)
