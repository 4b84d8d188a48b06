"""Shows sections of an explanation: headings, text, tables and a plot."""

from collections.abc import Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.basics import Label, column
from pgmstudio.gui.widgets.grid import Cell, Grid, Sheet
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.i18n import _

_MOST_SECTIONS = 3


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


class Sections(QWidget):
    """Only the first section can have a plot."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.parts = [
            (Label(role="strong"), Label(), Grid(_("Table"), preferences))
            for _each in range(_MOST_SECTIONS)
        ]
        self.plot = Plot(preferences)
        first, *others = self.parts
        self.setLayout(
            column(*first, self.plot, *(widget for part in others for widget in part), spacing=5)
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def show_sections(self, sections: Sequence[Section]) -> None:
        self.setVisible(bool(sections))
        padded = [*sections, *[Section()] * (_MOST_SECTIONS - len(sections))]
        for (heading, text, grid), section in zip(self.parts, padded, strict=True):
            heading.say(section.heading)
            text.say(section.text)
            grid.setAccessibleName(section.heading or _("Table"))
            show_listing(grid, section.listing)
        self.plot.setVisible(padded[0].curves is not None)
        if padded[0].curves:
            self.plot.show_curves(padded[0].curves)
