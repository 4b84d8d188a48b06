"""The three pages: a table's cells, one row's posterior, and the likelihood by family."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QHeaderView, QMenu, QWidget

from pgmstudio.explain.listing import Listing
from pgmstudio.explain.parameters import cells, likelihood
from pgmstudio.explain.parameters.moment import Focus, Moment
from pgmstudio.explain.parameters.posterior import posterior
from pgmstudio.explain.text import pretty
from pgmstudio.gui.activities.learn.tables.counting import is_quick
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    STRETCH,
    FormulaLabel,
    Label,
    add_choice,
    column,
    row,
    tool_button,
    tooltip,
)
from pgmstudio.gui.widgets.explanation import ExplanationView
from pgmstudio.gui.widgets.grid import Grid
from pgmstudio.gui.widgets.picker import DropDown
from pgmstudio.gui.widgets.sections import Sections, show_listing
from pgmstudio.i18n import _
from pgmstudio.model.errors import Error
from pgmstudio.model.watch import UNWATCHED, Watch

_MOST_LISTED_CELLS = 100_000


class Page(QWidget):
    """`pick` hears of the cell that the user wants to look at."""

    moment: Moment
    focus: Focus

    def __init__(self, studio: Studio, pick: Callable[[Focus], None]) -> None:
        super().__init__()
        self.studio, self.pick = studio, pick

    def show_moment(self, moment: Moment, focus: Focus) -> None:
        self.moment, self.focus = moment, focus
        self.fill(self.studio.preferences.working_digits)

    def fill(self, digits: int) -> None:
        raise NotImplementedError

    def pick_cell(self, cell: int) -> None:
        self.pick(Focus(self.focus.table, *divmod(cell, self.moment.rows[self.focus.table].width)))

    def picking_grid(self, name: str, pick_line: Callable[[int], None]) -> Grid:
        grid = Grid(name, self.studio.preferences)
        grid.least_rows = 7
        grid.clicked.connect(lambda index: pick_line(index.row()))
        return grid

    @staticmethod
    def show_lines(grid: Grid, listing: Listing) -> None:
        """Long names give way, so that the numbers stay in view."""
        show_listing(grid, listing)
        grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)


class TablePage(Page):
    def __init__(self, studio: Studio, pick: Callable[[Focus], None]) -> None:
        super().__init__(studio, pick)
        self.grid = self.picking_grid(_("Current and proposed table"), self.pick_cell)
        self.formula, self.remarks = FormulaLabel(), Label(role="muted")
        self.behind = Sections(studio.preferences)
        self.behind.parts[0][2].least_rows = 2
        self.setLayout(
            column(self.grid, self.formula, self.remarks, self.behind, STRETCH, spacing=5)
        )

    def fill(self, digits: int) -> None:
        moment, focus = self.moment, self.focus
        self.show_lines(self.grid, cells.comparison(moment, focus, digits))
        self.formula.write(cells.arithmetic(moment, focus, digits), self.studio.preferences.theme)
        self.remarks.say(cells.remarks(moment, focus))
        dataset = moment.pool.document.data
        assert dataset
        self.behind.show_sections([cells.behind(moment, focus, dataset.sheet.number)])


class PosteriorPage(Page):
    def __init__(self, studio: Studio, pick: Callable[[Focus], None]) -> None:
        super().__init__(studio, pick)
        self.cell = DropDown(_("Probability to plot"), self.pick_cell)
        self.merge = tool_button(_("Merge with") + " ▾")
        self.merge.setToolTip(tooltip(_("Take several states as one, as a Dirichlet allows.")))
        self.merge.setPopupMode(self.merge.ToolButtonPopupMode.InstantPopup)
        self.merge.setMenu(QMenu(self.merge))
        self.merge.menu().aboutToShow.connect(self._list_states)
        self.view = ExplanationView(studio.preferences)
        choices = row(self.cell, self.merge)
        choices.setStretch(0, 1)
        self.setLayout(column(choices, self.view, spacing=4))

    def fill(self, digits: int) -> None:
        rows = self.moment.rows[self.focus.table]
        at = self.focus.row * rows.width + self.focus.state

        listed = min(rows.count * rows.width, max(at + 1, _MOST_LISTED_CELLS))
        self.cell.show_entries(listed, lambda cell: rows.probability(*divmod(cell, rows.width)), at)
        explanation = posterior(self.moment, self.focus, digits)
        self.cell.setVisible(bool(explanation.sections))
        self.merge.setVisible(bool(explanation.sections) and rows.width > 2)
        self.view.show_explanation(explanation)

    def _list_states(self) -> None:
        menu, focus = self.merge.menu(), self.focus
        menu.clear()
        for state, name in enumerate(self.moment.rows[focus.table].child.states):
            if state != focus.state:
                toggled = focus._replace(merged=tuple({*focus.merged} ^ {state}))
                add_choice(menu, pretty(name), state in focus.merged, partial(self.pick, toggled))


class LikelihoodPage(Page):
    def __init__(self, studio: Studio, pick: Callable[[Focus], None]) -> None:
        super().__init__(studio, pick)
        self.grid = self.picking_grid(_("Likelihood by family"), self._pick_family)
        self.formula, self.totals = FormulaLabel(), Label(role="muted")
        self.setLayout(column(self.grid, self.formula, self.totals, STRETCH, spacing=5))
        self._job = Job(self, _("Computing…"))
        self._asked: object = None
        self._listing: Listing | None = None

    def fill(self, digits: int) -> None:
        """The sums go over every table, so they are kept while only the focus moves."""
        moment, focus = self.moment, self.focus
        self.formula.write(likelihood.terms(moment, focus, digits), self.studio.preferences.theme)

        def work(_watch: Watch) -> tuple[Listing, str]:
            return likelihood.by_family(moment, focus, digits), likelihood.totals(moment, digits)

        if self._asked == (moment, digits):
            self._show_listing()
            return
        self._asked, self._listing = (moment, digits), None
        if is_quick(moment.pool):
            self._job.drop()
            self._take(work(UNWATCHED))
        else:
            self.setEnabled(False)
            self._job.start(work, self._take, after_painting=True)

    def _take(self, outcome: tuple[Listing, str] | Error) -> None:
        if isinstance(outcome, Error):
            self._asked, totals = None, str(outcome)
        else:
            self._listing, totals = outcome
        self.setEnabled(True)
        self.grid.setVisible(self._listing is not None)
        self.totals.say(totals)
        self._show_listing()

    def _show_listing(self) -> None:
        if self._listing:
            line = 1 + list(self.moment.rows).index(self.focus.table)
            self.show_lines(self.grid, self._listing.at(line))

    def _pick_family(self, line: int) -> None:
        if line:
            self.pick(Focus(list(self.moment.rows)[line - 1]))
