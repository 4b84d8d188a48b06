"""The editor of a noisy-OR or noisy-MAX node: a row for each cause, and one for the leak."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QPoint, Qt

from pgmstudio.explain.numbers import short_of_one
from pgmstudio.explain.text import Tone, pretty, symbol
from pgmstudio.formats.typed.blocks import exact_text
from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.gui.editors.rule_editor import RuleEditor
from pgmstudio.gui.editors.typing_grid import TypingGrid
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import (
    Label,
    column,
    literal,
    passing_menu,
    row,
    tool_button,
    tooltip,
)
from pgmstudio.gui.widgets.grid import Cell, Index, Sheet, SheetModel
from pgmstudio.i18n import _
from pgmstudio.model import noisy_edits
from pgmstudio.model.factor import Factor
from pgmstudio.model.noisy import Cause, NoisyMax, Row

_SHOWN_DIGITS = 6


class _Causes(SheetModel):
    """Columns are the cause, the child's states from the most severe down, and last the absent."""

    factor: Factor
    rule: NoisyMax

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.causes: list[Cause] = []

    def sheet_of(self, factor: Factor) -> Sheet:
        assert isinstance(factor.kind, NoisyMax)
        self.factor, self.rule = factor, factor.kind
        self.causes = [
            (parent, state)
            for parent, order in enumerate(self.rule.strengths)
            for state in order
            if state != order[-1] or self.rule.effects[parent][state] != self.rule.inert
        ]
        self.causes.append(None)
        states = [pretty(factor.variables[-1].states[state]) for state in self.rule.severity[::-1]]
        headings = [
            Cell(_("Cause"), left=True),
            *map(Cell, states[:-1]),
            Cell(states[-1], Tone.MUTED),
        ]
        return Sheet(headings, len(self.causes), self._cell)

    def title(self, cause: Cause) -> str:
        if cause is None:
            return _("Leak (other causes)")
        parent = self.factor.variables[cause[0]]
        return f"{symbol(parent)} = {pretty(parent.states[cause[1]])}"

    def _chances(self, row: int) -> Row:
        return self.rule.row(self.causes[row])

    def _cell(self, row: int, column: int) -> Cell:
        cause = self.causes[row]
        wash = Tone.FAULT if cause in self.rule.faulty_causes else None
        if column == 0:
            return Cell(self.title(cause), label=True, left=True)
        chance = self._chances(row)[self.rule.severity[-column]]
        text = short_of_one(chance, _SHOWN_DIGITS)
        if self._is_typed(column):
            return Cell(text, wash=wash, bar=chance)
        if wash:
            text = _("{chance} (sum ≠ 1)").format(chance=text)
        return Cell(text, wash or Tone.MUTED, wash)

    def _is_typed(self, column: int) -> bool:
        return 0 < column < self.columnCount() - 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self._is_typed(index.column()) else flags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.EditRole:
            return exact_text(self._chances(index.row())[self.rule.severity[-index.column()]])
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        cause, state = self.causes[index.row()], self.rule.severity[-index.column()]
        same = value == self.data(index, Qt.ItemDataRole.EditRole)
        if not str(value).strip() or (same and cause not in self.rule.faulty_causes):
            return False
        return self.change(
            _("Edit cause"),
            lambda rule: noisy_edits.with_chance(rule, cause, state, read_number(value)),
        )

    def change(self, text: str, changed: Callable[[NoisyMax], NoisyMax]) -> bool:
        return self._session.edit_tables(
            text,
            lambda model: model.with_factor(replace(self.factor, kind=changed(self.rule))),
        )


class NoisyEditor(RuleEditor):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session, preferences)
        self._causes = _Causes(session)
        self._shown_id: int | None = None
        self._meaning = Label(role="muted")
        self.grid = TypingGrid(_("Causes"), preferences, self._causes, session)
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.grid.customContextMenuRequested.connect(self._offer_menu)
        options = tool_button(_("Absent states…"), lambda: self._offer_menu(QPoint()), "link")
        options.setToolTip(
            tooltip(_("Choose the absent state of this node or the selected cause."))
        )
        heading = row(self._meaning, options)
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self.grid, spacing=5))

    def show_factor(self, factor: Factor) -> None:
        self.grid.show_sheet(self._causes.sheet_of(factor))
        self._meaning.say(
            _("What each cause does on its own.")
            if factor.shape[-1] == 2
            else _("Per cause; the leftmost state wins.")
        )
        if factor.id != self._shown_id or not self.grid.currentIndex().isValid():
            self.grid.setCurrentIndex(self._causes.index(0, 1))
            self.grid.scrollToTop()
        self._shown_id = factor.id

    def _offer_menu(self, point: QPoint) -> None:
        self.grid.finish_typing()
        menu, causes = passing_menu(self), self._causes
        child, text = causes.factor.variables[-1], _("Change the absent state")
        severest = f"{symbol(child)} = {pretty(child.states[causes.rule.severity[-1]])}"

        def offer(state: str, changed: Callable[[NoisyMax], NoisyMax]) -> None:
            title = _("Let {state} mean absent").format(state=literal(state))
            menu.addAction(title, lambda: causes.change(text, changed))

        offer(severest, noisy_edits.with_severity_reversed)
        if cause := causes.causes[self.grid.currentIndex().row()]:
            offer(causes.title(cause), lambda rule: noisy_edits.with_inactive(rule, *cause))
        menu.popup(self.grid.viewport().mapToGlobal(point))
