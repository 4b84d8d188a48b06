"""Shows sections of an explanation: headings, text, trellises, tables and plots."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.basics import Label, column
from pgmstudio.gui.widgets.equations import EquationsLabel
from pgmstudio.gui.widgets.grid import Cell, Grid, Sheet
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.gui.widgets.trellis import TrellisView
from pgmstudio.i18n import _


def show_listing(grid: Grid, listing: Listing | None) -> None:
    grid.setVisible(listing is not None)
    if listing:

        def cell(row: int, column: int) -> Cell:
            return Cell(
                listing.cell(row, column), wash=listing.tone(row), label=column < listing.labels
            )

        grid.show_sheet(Sheet([Cell(heading) for heading in listing.headings], listing.rows, cell))
        if listing.focus is not None:
            grid.keep_in_view(listing.focus)
    elif grid.sheet.headings:
        grid.show_sheet(Sheet())  # Its cells may hold a whole run.


class Sections(QWidget):
    """`parts`, `plots`, `trellises` and `equations` have an entry for each section shown so far."""

    position_wanted = Signal(int)

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.parts: list[tuple[Label, Label, Grid]] = []
        self.plots: list[Plot] = []
        self.trellises: list[TrellisView] = []
        self.equations: list[EquationsLabel] = []
        self._shown: Sequence[Section] = ()
        self._column = column(spacing=5)
        self._add_part()
        self.setLayout(self._column)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def _add_part(self) -> None:
        self.parts.append((Label(role="strong"), Label(), Grid(_("Table"), self._preferences)))
        self.plots.append(Plot(self._preferences))
        self.trellises.append(TrellisView(self._preferences))
        self.equations.append(EquationsLabel(self._preferences))
        heading, text, grid = self.parts[-1]
        number = len(self.parts) - 1
        grid.clicked.connect(lambda index: self._follow(number, index.row()))
        for widget in (heading, text, self.equations[-1], self.trellises[-1], grid, self.plots[-1]):
            self._column.addWidget(widget)
            widget.hide()

    def _follow(self, number: int, row: int) -> None:
        listing = self._shown[number].listing if number < len(self._shown) else None
        if listing and listing.leads_to:
            self.position_wanted.emit(listing.leads_to(row))

    def show_sections(self, sections: Sequence[Section]) -> None:
        self._shown = sections
        self.setVisible(bool(sections))
        while len(self.parts) < len(sections):
            self._add_part()
        padded = [*sections, *[Section()] * (len(self.parts) - len(sections))]
        for (heading, text, grid), plot, trellis, equations, section in zip(
            self.parts, self.plots, self.trellises, self.equations, padded, strict=True
        ):
            heading.say(section.heading)
            text.say(section.text)
            equations.write(section.equations)
            grid.setAccessibleName(section.heading or _("Table"))
            show_listing(grid, section.listing)
            plot.show_chart(section.chart)
            trellis.show_trellis(section.trellis)
