"""One step in words, as a formula, and as arithmetic whose numbers lead to their sources."""

from PySide6.QtCore import QModelIndex, QTimer, Signal
from PySide6.QtWidgets import QWidget

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.practice.hiding import without_results
from pgmstudio.explain.text import Tone
from pgmstudio.explain.worksheet import Worksheet
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.basics import STRETCH, FormulaLabel, Label, column
from pgmstudio.gui.widgets.grid import Cell, Grid, Sheet
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.i18n import _

_FEW_ROWS = 4


def _is_long_product(sheet: Worksheet) -> bool:
    """Its last column is the result, which a second table would only crowd."""
    is_product = len(sheet.factors) > 1 and not sheet.summarises
    return is_product and sheet.rows.count > _FEW_ROWS and len(sheet.results) == 1


class ExplanationView(QWidget):
    source_wanted = Signal(object, object)
    """Carries the input that was clicked, and the states of its row."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self._worksheet: Worksheet | None = None
        self._lit: int | None = None
        self.shown = Explanation("", "")
        self._concealed = False
        self.title, self.sentence = Label(role="heading"), Label(role="muted")
        self.formula = FormulaLabel()
        self.rows = Grid(_("Arithmetic"), preferences)
        self.results = Grid(_("Result"), preferences)
        self.sections, self._key = Sections(preferences), Label(role="hint")
        self.closing, self._hint = Label(role="done"), Label(role="hint")
        self.rows.clicked.connect(self._follow)
        self.results.clicked.connect(lambda index: self._light(index.row()))
        self.results.least_rows = 6
        parts = (
            self.title,
            self.sentence,
            self.formula,
            self._key,
            self.rows,
            self.results,
            self.closing,
            self.sections,
            self._hint,
        )
        self.setLayout(column(*parts, STRETCH, spacing=6))

    def conceal(self, hidden: bool) -> None:
        if hidden != self._concealed:
            self._concealed = hidden
            self.show_explanation(self.shown)

    def show_explanation(self, explanation: Explanation) -> None:
        self.shown = explanation
        explanation = without_results(explanation) if self._concealed else explanation
        self.title.say(explanation.title)
        self.sentence.say(explanation.sentence)
        self.formula.write(explanation.formula, self._preferences.theme)
        self.closing.say(explanation.closing)
        self._key.say(explanation.key)
        self.sections.show_sections(explanation.sections)
        self._worksheet = sheet = explanation.worksheet
        self.rows.setVisible(sheet is not None and bool(sheet.factors))
        self.results.setVisible(
            sheet is not None and sheet.shows_results and not _is_long_product(sheet)
        )
        self._hint.say(
            _("Click a number to see where it came from.")
            if sheet and sheet.shows_results and not (explanation.closing or explanation.sections)
            else ""
        )
        if sheet:
            self._light(
                sheet.result_rows.count - 1
                if sheet.summarises and sheet.shows_results and sheet.result_rows.count <= _FEW_ROWS
                else None,
                scroll=False,
            )
            self.rows.scrollToTop()
            # How many rows show is known only once the layout has settled.
            QTimer.singleShot(0, self, self._scroll_to_lit)

    def light_states(self, states: dict[int, int]) -> None:
        """Light the result that has these states, and the rows behind it."""
        if self._worksheet:
            row = self._worksheet.result_rows.row(states)
            self._light(row)
            self.results.scrollTo(self.results.model().index(row, 0))

    def _light(self, result_row: int | None, scroll: bool = True) -> None:
        self._lit, sheet = result_row, self._worksheet
        if sheet is None:
            return
        self.rows.show_sheet(
            Sheet([Cell(h.text, h.tone) for h in sheet.headings], sheet.rows.count, self._row_cell)
        )
        headings = [Cell("", left=True), *(Cell(name) for name, _factor in sheet.results)]
        if sheet.has_pointers:
            headings.append(Cell(_("best {names}").format(names=sheet.names.all(sheet.summed, 3))))
        self.results.horizontalHeader().setVisible(len(headings) > 2)
        self.results.show_sheet(Sheet(headings, sheet.result_rows.count, self._result_cell))
        if scroll:
            self._scroll_to_lit()

    def _scroll_to_lit(self) -> None:
        if (sheet := self._worksheet) and self._lit is not None:
            first = sheet.rows.row(sheet.result_rows.states(self._lit))
            self.rows.scrollTo(self.rows.model().index(first, 0), Grid.ScrollHint.PositionAtTop)

    def _row_cell(self, row: int, column: int) -> Cell:
        sheet = self._worksheet
        if sheet is None:
            return Cell("")
        wash = Tone.RESULT if sheet.result_row_of(row) == self._lit else None
        wins = column == len(sheet.headings) - 1 and sheet.wins(row)
        text = sheet.cell(row, column)
        if column == len(sheet.headings) - 1 and sheet.shows_results and _is_long_product(sheet):
            return Cell(f"{text} ◂" if wins else text, Tone.RESULT, wash, bold=True)
        return Cell(f"{text} ◂" if wins else text, sheet.headings[column].tone, wash, bold=wins)

    def _result_cell(self, row: int, column: int) -> Cell:
        sheet = self._worksheet
        if sheet is None:
            return Cell("")
        wash = Tone.CHOSEN if sheet.is_best(row) else Tone.RESULT if row == self._lit else None
        if column == 0:
            return Cell(sheet.result_label(row), wash=wash, bold=True, left=True)
        if column > len(sheet.results):
            return Cell(sheet.pointer(row), wash=wash)
        last = column == len(sheet.results)
        return Cell(
            sheet.result_cell(row, column - 1), Tone.RESULT if last else Tone.PLAIN, wash, last
        )

    def _follow(self, index: QModelIndex) -> None:
        if sheet := self._worksheet:
            term = sheet.headings[index.column()].term
            self._light(sheet.result_row_of(index.row()), scroll=False)
            if term is not None:
                self.source_wanted.emit(sheet.step.terms[term], sheet.rows.states(index.row()))
