"""How the data match the model, with the means to change that."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pgmstudio.explain import data as words
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.learn.data.choice_grid import ChoiceGrid
from pgmstudio.gui.activities.learn.data.column import ColumnEditor
from pgmstudio.gui.activities.learn.data.making import make_variables
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, check_box, column, row, tooltip
from pgmstudio.gui.widgets.grid import Cell, Sheet
from pgmstudio.i18n import _, ngettext
from pgmstudio.learning.variables import numbered
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.matching import Matching


class Preview(QWidget):
    column_chosen = Signal(int)
    _matching: Matching
    _judgement: words.Judgement

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = studio.session
        self._shown: object = None
        self._was_faulty = False
        self.notes, self.fault, self.verdict = (
            Label(role="hint"),
            Label(role="fault"),
            Label(role="done"),
        )
        self.make = button(
            "", lambda: make_variables(studio), _("Columns of many numbers are binned."), "primary"
        )
        self.number = button("", self._number_states, role="primary")
        self.columns = ChoiceGrid(_("Columns"), studio.preferences, self.choose)
        self.editor = ColumnEditor(studio)
        self.missing = Field(self._session, _("Texts that mean missing"))
        self.missing.setToolTip(
            tooltip(_("These mean missing, unless they are states. So does an empty cell."))
        )
        self.match_case = check_box(_("Match case"), self._toggle_case)
        self.setLayout(
            column(
                self.notes,
                self.fault,
                self.verdict,
                row(self.number, self.make, STRETCH),
                self.columns,
                row(Label(_("Missing"), wrap=False), self.missing, self.match_case),
                self.editor,
                spacing=6,
            )
        )

    def show_matching(self, matching: Matching, judgement: words.Judgement) -> None:
        data, matches = matching.dataset, matching.matches
        fresh, self._shown, self._matching = self._shown is not data.sheet, data.sheet, matching
        self._show_judgement(judgement)
        self.missing.show_text(", ".join(data.missing), self._type_missing)
        self.match_case.setChecked(data.match_case)

        def cell(row: int, column: int) -> Cell:
            match = matches[row]
            if column == 0:
                return Cell(match.column.name, left=True)
            if column == 1:
                return Cell(*words.use_of(match, matching), left=True)
            count = words.missing_count(match)
            return Cell(f"{count:,}", Tone.PLAIN if count else Tone.MUTED)

        headings = [
            Cell(_("Column"), left=True),
            Cell(_("Variable"), left=True),
            Cell(_("Missing")),
        ]
        before, faulty = self.columns.chosen, matching.first_unknown
        mended = fresh or (faulty and not len(matches[before].unknown) and self._was_faulty)
        chosen = (matches.index(faulty) if faulty else 0) if mended else None
        self.columns.show_choices(Sheet(headings, len(matches), cell), chosen)
        match = matches[self.columns.chosen]
        self._was_faulty = len(match.unknown) > 0
        self.editor.show_match(match, matching, afresh=bool(mended) or self._was_faulty)
        if mended:
            self.column_chosen.emit(self.columns.chosen)

    def _show_judgement(self, judgement: words.Judgement) -> None:
        self._judgement, count, first = judgement, len(judgement.spare), judgement.first
        self.notes.say(judgement.notes)
        self.fault.say(judgement.fault)
        self.verdict.say(judgement.verdict)
        text = ngettext(
            "Make a variable from {count} column", "Make variables from {count} columns", count
        )
        self.make.setText(text.format(count=count))
        self.make.setVisible(count > 0 and first is None)
        self.number.setVisible(first is not None)
        self.number.setText(
            _("Read 1, 2, … as the states in order")
            if first
            else _("Read 0, 1, … as the states in order")
        )

    def _number_states(self) -> None:
        matching, first = self._matching, self._judgement.first
        if first is not None:
            self._session.long_edit(
                _("Read values"), lambda d, _watch: replace(d, data=numbered(matching, first))
            )

    def choose(self, column: int) -> None:
        self.columns.choose(column)
        match = self._matching.matches[column]
        self._was_faulty = len(match.unknown) > 0
        self.editor.show_match(match, self._matching, afresh=True)
        self.column_chosen.emit(column)

    def _change(self, text: str, change: Callable[[Dataset], Dataset]) -> bool:
        return self._session.edit(text, lambda d: replace(d, data=d.data and change(d.data)))

    def _type_missing(self, text: str) -> bool:
        parts = text.split(",") if "," in text else text.split()
        marks = tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
        return self._change(_("Choose what is missing"), lambda d: replace(d, missing=marks))

    def _toggle_case(self) -> None:
        self._change(_("Match case"), lambda d: replace(d, match_case=not d.match_case))
