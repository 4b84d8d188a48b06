"""Scores: how well the graph as drawn suits the data, updated with every edge."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QSizePolicy, QWidget

from pgmstudio.explain import reports
from pgmstudio.explain.structure.pages import Asked, Page, page
from pgmstudio.explain.structure.scores import bases
from pgmstudio.explain.text import Tone
from pgmstudio.graphs.diagrams import Diagram, Edge, drawn_diagram
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.learn.data.making import make_variables
from pgmstudio.gui.activities.learn.gate import DataGate
from pgmstudio.gui.activities.learn.structure.controls import MissingPicker, ScoreControls
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    FormulaLabel,
    Label,
    button,
    column,
    form,
    framed,
    row,
    scrolling,
)
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.learning.structure.problem import has_gaps, prepared
from pgmstudio.model.constraints import Arrow
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error, ModelError
from pgmstudio.model.model import Model
from pgmstudio.model.selection import Selection

_REMEMBERED_GRAPHS = 8
_ROWS_ABOVE_WORKING = 7


class ScoresTopic(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.job = Job(self, _("Scoring…"))
        self.page: Page | None = None
        self._drawn: list[frozenset[Arrow]] = []
        self._absent: Arrow | None = None
        self._labelled: tuple[Model | None, Mapping[Arrow, str]] = (None, {})
        self._subject: object = None
        self._digits = 0
        self.controls, self.missing = ScoreControls(self.refresh), MissingPicker(self.refresh)
        self.base = Picker[int](_("Base of logarithms"), lambda _base: self.refresh())
        self.base.show_pick({at: base.log for at, base in enumerate(bases())}, 0)
        self.base.setMinimumContentsLength(4)
        self.controls.sample_size.setAccessibleName(_("Equivalent sample size"))
        rows = {
            _("Equivalent sample size"): self.controls.sample_size,
            _("Missing values"): self.missing,
        }
        self._form = form(rows)
        titles = {"families": _("Families"), "edges": _("Edges"), "graphs": _("Compare graphs")}
        self.tabs = Segments(_("Page"), titles, lambda _page: self.refresh())
        self.tabs.setObjectName("tabs")
        self.obstacle = Obstacle(studio, self.refresh)
        self.make = button(_("Make variables from the columns"), lambda: make_variables(studio))
        self.headline, self.change = FormulaLabel(), Label(role="muted")
        self.sections, self.hint = Sections(studio.preferences), Label(role="hint")
        self._numbers = framed(
            column(self.headline, self.change, self.sections, self.hint, spacing=6)
        )
        self.base.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        parts = (
            self.tabs,
            row(self.controls.score, self.base),
            self._form,
            self.obstacle,
            row(self.make, STRETCH),
            self._numbers,
            STRETCH,
        )
        content = framed(column(*parts, spacing=6), margins=(PANEL_MARGINS[0], 6))
        self.panel = self.gate = DataGate(studio, scrolling(content), self.refresh)
        grid = self.sections.parts[0][2]
        grid.least_rows = _ROWS_ABOVE_WORKING - 2
        grid.clicked.connect(self._choose_row)
        self.session.changed.connect(self._follow)
        self.session.selection_changed.connect(self._follow_selection)
        studio.data.changed.connect(self.refresh)
        studio.veil.changed.connect(self.refresh)

    def remembered(self) -> Remembered:
        yield from self.controls.remembered()
        yield "base", self.base
        yield "missing", self.missing
        yield "page", self.tabs

    def covered(self) -> list[QWidget]:
        return [self._numbers]

    def start_afresh(self) -> None:
        self._drawn, self._absent = [], None
        self.refresh()

    def enter(self) -> None:
        self.studio.views.pin(Scene(self._diagram, steps=True))
        self.studio.commands.draw_on(None)
        self.studio.canvas.show_marks(Marks())
        super().enter()

    def leave(self) -> None:
        super().leave()
        self._labelled = None, {}
        self.job.drop()
        self.studio.views.pin(None)

    def _follow(self, before: Document) -> None:
        if before.model is not self.session.model:
            self._absent = None
            self.refresh()

    def _follow_selection(self) -> None:
        self._absent = None
        self.refresh()

    def _choose_row(self, index: QModelIndex) -> None:
        if self.page is None or index.row() >= len(self.page.subjects):
            return
        subject = self.page.subjects[index.row()]
        if isinstance(subject, int):
            self.session.select(Selection((subject,)))
        elif subject in self.session.model.arrows:
            self.session.select(Selection(edges=(subject,)))
        else:
            self.session.select(Selection())
            self._absent = subject
            self.refresh()

    def refresh(self) -> None:
        if not self.active:
            return
        data, model, selection = (
            self.gate.check(),
            self.session.source.model,
            self.session.selection,
        )
        self.make.setVisible(not model.variables)
        self._form.setRowVisible(0, self.controls.applies(self.controls.sample_size))
        self._form.setRowVisible(1, bool(data and has_gaps(data)))
        if data is None or not model.variables:
            self.job.drop()
            self._show(
                ModelError(_("A graph needs variables.") if data else self.gate.reason.text())
            )
            return
        arrows = frozenset(model.arrows)
        self._drawn = [*(each for each in self._drawn if each != arrows), arrows][
            -_REMEMBERED_GRAPHS:
        ]
        truth, missing = self.studio.data.truth, self.missing.choice
        self._digits = self.studio.preferences.working_digits
        asked = Asked(
            model,
            self.controls.options(),
            bases()[self.base.currentIndex()],
            self._digits,
            self.tabs.choice,
            next(iter(selection.nodes), None),
            next(iter(selection.edges), self._absent),
            self._drawn[:-1],
            truth.model if truth else None,
        )
        subject = data, missing, model, asked.scoring, asked.base
        if subject != self._subject:
            self._subject = subject
            self._numbers.setEnabled(False)
        self.job.start(lambda watch: page(prepared(data, missing, watch), asked, watch), self._show)

    def restyle(self) -> None:
        if self._digits != self.studio.preferences.working_digits:
            self.refresh()
        elif self.page and not self.job.busy:
            self._show(self.page)

    def _show(self, outcome: Page | Error) -> None:
        self.page = shown = None if isinstance(outcome, Error) else outcome
        self.obstacle.show_error(outcome if isinstance(outcome, Error) else None)
        self._numbers.setVisible(shown is not None)
        self._numbers.setEnabled(True)
        self._mark(shown)
        if isinstance(outcome, Error):
            self.studio.status.say([reports.obstacle(outcome)], False)
            return
        self.headline.write(outcome.headline, self.studio.preferences.theme)
        self.change.say(outcome.change)
        self.sections.show_sections(outcome.sections)
        grid, with_working = self.sections.parts[0][2], not outcome.hint
        grid.setMaximumHeight(grid.row_height * _ROWS_ABOVE_WORKING + 4 if with_working else 2**20)
        self.hint.say(outcome.hint)
        self.studio.status.say(outcome.status, False)

    def _diagram(self, document: Document) -> Diagram:
        """Labels go as soon as an edit makes them stale."""
        drawn, (model, labels) = drawn_diagram(document), self._labelled
        edges = {edge[:2]: edge for edge in drawn.edges}
        for arrow, label in labels.items() if model is self.session.model else ():
            edges[arrow] = edges.get(arrow, Edge(*arrow, True, True))._replace(label=label)
        return replace(drawn, edges=list(edges.values()))

    def _mark(self, shown: Page | None) -> None:
        labels = shown.labels if shown and not self.studio.veil.is_down else {}
        before, self._labelled = self._labelled, (self.session.model if labels else None, labels)
        if before != self._labelled:
            self.studio.canvas.rebuild()
        marks = Marks()
        if shown:
            legend = [Key("line", Tone.MUTED, shown.legend)] * bool(labels)
            legend += [Key("fill", Tone.FIRST, _("parents"))] * bool(shown.parents)
            marks = Marks(fills=dict.fromkeys(shown.parents, Tone.FIRST), legend=legend)
        self.studio.canvas.show_marks(marks)
