"""What EM and the fitting of potentials share: a table to watch, and a proposal at each step."""

from collections.abc import Mapping
from functools import partial
from typing import TypeVar, cast

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QBoxLayout, QWidget

from pgmstudio.explain.em.cells import Cell
from pgmstudio.explain.em.gradient import GradientStory
from pgmstudio.explain.em.story import EmStory
from pgmstudio.explain.listing import Section
from pgmstudio.explain.text import Tone, factor_symbol
from pgmstudio.gui.activities.learn.walkthrough import LearningWalkthrough
from pgmstudio.gui.activities.walkthrough import Pages
from pgmstudio.gui.editors.number_boxes import seed_box
from pgmstudio.gui.remembering import Index, Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import spin_box
from pgmstudio.gui.widgets.grid import Grid
from pgmstudio.gui.widgets.picker import DropDown
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.ids import template_of
from pgmstudio.model.table import Floats

_Story = TypeVar("_Story", bound=EmStory | GradientStory)

_USUAL_ITERATIONS = 200
_MOST_ITERATIONS = 100_000


def second_grid(sections: Sections) -> Grid:
    """The stories put the table that can be clicked in their second section."""
    sections.show_sections([Section()] * 2)
    return sections.parts[1][2]


class Iterating(LearningWalkthrough[_Story]):
    def __init__(self, studio: Studio, undo_text: str) -> None:
        super().__init__(studio)
        self._undo_text = undo_text
        self._learnt_from: Document | None = None
        self._watched: tuple[int, int] | None = None
        self.iterations = spin_box(
            _("Most iterations"), 1, _MOST_ITERATIONS, _USUAL_ITERATIONS, lambda _n: self.restart()
        )
        self.seed = seed_box(0, self.restart)
        self.table = DropDown(_("Table"), self._pick_table)
        self.cells = second_grid(self.explanation.sections)
        self.cells.clicked.connect(self._pick_cell)
        self.session.selection_changed.connect(self._follow_selection)

    def assemble(self, setup: QWidget, later: Pages) -> None:
        super().assemble(setup, later)
        cast(QBoxLayout, self.explanation.layout()).insertWidget(0, self.table)

    def remembered(self) -> Remembered:
        yield "iterations", self.iterations
        yield "seed", self.seed
        yield "cell", held(self, "_watched", tuple[int, Index] | None)
        yield from super().remembered()

    def start_afresh(self) -> None:
        super().start_afresh()
        self._watched = None

    def refresh(self) -> None:
        self._learnt_from = self.session.source
        super().refresh()

    def outdated_by(self, before: Document) -> bool:
        """Findings and scrolling change the derived document, but not what is learnt."""
        then, now = self._learnt_from, self.session.source
        return (
            then is None
            or then.model is not now.model
            or (then.slices, then.plates) != (now.slices, now.plates)
        )

    def _load(self, outcome: _Story | Error) -> None:
        if self._watched and not isinstance(outcome, Error):
            _focus(outcome, *self._watched)
        super()._load(outcome)

    def watch(self, table: int, cell: int = 0) -> None:
        if self.story:
            self._watched = table, cell
            _focus(self.story, table, cell)
            self.show()

    def _pick_table(self, place: int) -> None:
        if self.story:
            self.watch(self.story.tables[place].id)

    def _pick_cell(self, index: QModelIndex) -> None:
        if self.story:
            self.watch(self.story.focus.table.id, index.row())

    def _follow_selection(self) -> None:
        """Of a variable with several tables, the one that lasts comes first."""
        chosen = set(map(template_of, self.session.selection.nodes))
        for table in self.story.tables if self.story else ():
            if chosen & {table.id, *(table.ids[-1:] if table.conditional else table.ids)}:
                self.watch(table.id)
                return

    def show(self, travel_milliseconds: float = 0) -> None:
        if story := self.story:
            position, tables = self.player.position, story.tables
            current = [table.id for table in tables].index(story.focus.table.id)
            self.table.show_entries(len(tables), lambda at: factor_symbol(tables[at]), current)
            summary = story.summary(position, self.digits)
            self.proposal.offer(summary, self._undo_text, partial(story.applied, position))
        super().show(travel_milliseconds)

    def outlines(self, focus: Cell) -> dict[int, Tone]:
        table = focus.table
        keys = table.ids[-1:] if table.conditional else (table.id, *table.ids)
        return dict.fromkeys(keys, Tone.RESULT)

    def by_name(self, shares: Mapping[int, Floats]) -> dict[str, Floats]:
        """Every copy in a plate shows the pooled shares."""
        variables = self.session.model.variables.values()
        return {v.name: shares[id] for v in variables if (id := template_of(v.id)) in shares}


def _focus(story: EmStory | GradientStory, table: int, cell: int) -> None:
    for each in story.tables:
        if each.id == table:
            story.focus = Cell(each, min(cell, each.size - 1))
