"""A factor's table as the editor's cells, and what typing in them does."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt

from pgmstudio.explain.numbers import short_of_one, significant
from pgmstudio.explain.text import Tone, pretty, symbol
from pgmstudio.formats.typed.blocks import exact_text, value_headers
from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.grid import Cell, Index, Sheet, SheetModel
from pgmstudio.i18n import _
from pgmstudio.model import cells, edits
from pgmstudio.model.cells import Reading
from pgmstudio.model.factor import Factor, configuration
from pgmstudio.model.noisy import Deterministic
from pgmstudio.model.table import FactorKind, Floats, Table

_SHOWN_DIGITS = 6


def _outcome_at(factor: Factor, row: int, value_column: int) -> tuple[int, int]:
    """The parents' configuration and the child's state. A potential has a row for each entry."""
    entry: int = row * factor.rows.shape[1] + value_column
    return divmod(entry, factor.shape[-1])


def _is_filled(factor: Factor, row: int) -> bool:
    if isinstance(factor.kind, Deterministic):
        parents, _state = _outcome_at(factor, row, 0)
        return factor.kind.outcomes[parents] is not None
    return factor.kind.filled


class TableModel(SheetModel):
    """Columns are each row's states, then its numbers, then for a conditional table their sum."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.factor: Factor | None = None
        self.reading = Reading.VALUE
        self.full_bar = 1.0
        self.holds_bar_scale = False
        self._typed: tuple[FactorKind, int, set[int]] | None = None

    @property
    def first_value(self) -> int:
        return len(self.factor.row_variables) if self.factor else 0

    @property
    def is_editable(self) -> bool:
        """A rule's table, or a closed box's, only shows what follows from something else."""
        return self.factor is not None and isinstance(self.factor.kind, Table)

    @property
    def has_outcomes(self) -> bool:
        return self.factor is not None and isinstance(self.factor.kind, Deterministic)

    def choose_outcome(self, index: Index) -> None:
        factor = self.factor
        if factor and isinstance(factor.kind, Deterministic) and self.is_value(index.column()):
            outcomes = list(factor.kind.outcomes)
            parents, state = _outcome_at(factor, index.row(), index.column() - self.first_value)
            outcomes[parents] = state
            self.session.edit_tables(
                _("Choose outcome"),
                lambda model: edits.set_rule(model, factor.id, outcomes=tuple(outcomes)),
            )

    def is_value(self, column: int) -> bool:
        return (
            self.factor is not None and 0 <= column - self.first_value < self.factor.rows.shape[1]
        )

    def sheet_of(self, factor: Factor) -> Sheet:
        self.factor = factor
        labels, rows, reading = factor.row_variables, factor.rows, self.reading
        if not self.holds_bar_scale:
            self.full_bar = 1.0 if factor.conditional else 1.25 * float(rows.max()) or 1.0
        faulty, full_bar = set(factor.faulty_rows.tolist()), self.full_bar

        def cell(row: int, column: int) -> Cell:
            if column < len(labels):
                return Cell(
                    pretty(labels[column].states[configuration(labels, row)[column]]), label=True
                )
            wash = Tone.FAULT if row in faulty else None
            if not _is_filled(factor, row):
                return Cell("?", Tone.MUTED)
            if column - len(labels) == rows.shape[1]:
                total = math.fsum(rows[row].tolist())
                text = f"{total:.10g} ≠ 1" if wash else "1"
                return Cell(text, wash or Tone.MUTED, wash, bold=bool(wash))
            entry = rows.item(row, column - len(labels))
            write = short_of_one if factor.conditional else significant
            return Cell(write(reading.shown(entry), _SHOWN_DIGITS), wash=wash, bar=entry / full_bar)

        headings = [*map(symbol, labels), *map(pretty, value_headers(factor, reading))]
        return Sheet(
            [*map(Cell, headings), *[Cell(_("sum"), Tone.MUTED)] * factor.conditional],
            len(rows),
            cell,
        )

    def change(
        self, text: str, new_rows: Callable[[Factor], Floats], gesture: object = None
    ) -> bool:
        factor = self.factor
        return (
            self.is_editable
            and factor is not None
            and self.session.edit_tables(
                text, lambda model: edits.set_table(model, factor.id, new_rows(factor)), gesture
            )
        )

    def refill(self, text: str, new_rows: Callable[[Factor], Floats]) -> None:
        """A change of many cells, which takes a while in a large table."""
        if self.is_editable and (factor := self.factor):
            self.session.long_edit_tables(
                text, lambda model: edits.set_table(model, factor.id, new_rows(factor))
            )

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return (
            flags | Qt.ItemFlag.ItemIsEditable
            if self.is_editable and self.is_value(index.column())
            else flags
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.EditRole and self.factor:
            entry = self.factor.rows.item(index.row(), index.column() - self.first_value)
            return exact_text(self.reading.shown(entry))
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if self.factor is None or not str(value).strip():
            return False
        row, column = index.row(), index.column() - self.first_value
        edited, kept = self.factor.id, self._just_typed(row, column)
        # Text left as it was shown must not round the number behind it.
        unchanged = value == self.data(index, Qt.ItemDataRole.EditRole)

        def new_rows(factor: Factor) -> Floats:
            entry = (
                factor.rows.item(row, column)
                if unchanged
                else self.reading.entry(read_number(value))
            )
            return cells.with_entry(factor, row, column, entry, kept)

        accepted = self.change(_("Edit table"), new_rows)
        # The edit may have brought another table into view, or none.
        if accepted and self.factor and self.factor.id == edited:
            self._typed = (self.factor.kind, row, kept | {column})
        return accepted

    def _just_typed(self, row: int, column: int) -> set[int]:
        """Any other edit, another row, or a cell typed a second time starts the row afresh."""
        if self._typed and self.factor:
            table, typed_row, columns = self._typed
            if table is self.factor.kind and typed_row == row and column not in columns:
                return columns
        return set()
