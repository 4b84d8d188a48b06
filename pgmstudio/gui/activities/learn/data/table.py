"""The rows of the data, below the canvas."""

from collections.abc import Sequence

from PySide6.QtCore import QSize

from pgmstudio.explain.text import Tone
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.grid import Cell, Grid, Sheet
from pgmstudio.i18n import _
from pgmstudio.model.data import MISSING
from pgmstudio.model.match import UNKNOWN
from pgmstudio.model.matching import Matching

_ROWS_IN_VIEW, _MOST_ROWS_SHOWN_WHOLE = 6, 10


class RowsTable(Grid):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__(_("Rows of the data"), preferences)
        self._matching: Matching | None = None

    def sizeHint(self) -> QSize:
        rows = self.sheet.rows if self.sheet.rows <= _MOST_ROWS_SHOWN_WHOLE else _ROWS_IN_VIEW
        return QSize(200, self._height_for(rows))

    def expected_texts(self, column: int) -> Sequence[str]:
        if not self._matching:
            return ()
        if not column:
            return [str(self._matching.dataset.sheet.number(self.sheet.rows - 1))]
        match = self._matching.matches[column - 1]
        texts = (f"✗ {text}" if len(match.unknown) else text for text in match.column.texts[:6])
        return [f"{match.column.name}   ", *texts]

    def show_rows(self, matching: Matching | None) -> None:
        if matching is self._matching:
            return
        self._matching = matching
        if matching is None:
            self.show_sheet(Sheet())
            return
        sheet, matches = matching.dataset.sheet, matching.matches

        def cell(row: int, column: int) -> Cell:
            if not column:
                return Cell(str(sheet.number(row)), Tone.MUTED, label=True)
            match = matches[column - 1]
            at = match.column.cells[row]
            text, state = match.column.texts[at], match.states[match.value_of_text[at]]
            if state == MISSING:
                return Cell(text or "–", Tone.MUTED, wash=Tone.MUTED)
            if state == UNKNOWN and match.variable:
                return Cell(f"✗ {text}", Tone.FAULT, wash=Tone.FAULT)
            return Cell(text)

        names = [Cell(m.column.name, Tone.PLAIN if m.variable else Tone.MUTED) for m in matches]
        self.show_sheet(Sheet([Cell(_("Row"), Tone.MUTED), *names], len(sheet), cell))

    def point_at(self, row: int | None, column: int) -> None:
        index = self.model().index(max(self.rowAt(0), 0) if row is None else row, column + 1)
        if row is not None:
            self.setCurrentIndex(index)
        self.scrollTo(index)
