"""A typed table of values over chosen variables, whose expectation the run estimates."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from pgmstudio.explain.numbers import significant
from pgmstudio.explain.text import pretty, symbol, symbols
from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.gui.editors.typing_grid import TypingGrid
from pgmstudio.gui.remembering import Choice, Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, column
from pgmstudio.gui.widgets.grid import Cell, Index, Sheet, SheetModel
from pgmstudio.gui.widgets.picker import Checklist
from pgmstudio.i18n import _
from pgmstudio.inference.sampling.options import Quantity
from pgmstudio.inference.sampling.quantities import LARGEST_VALUE
from pgmstudio.model.errors import Error, ModelError
from pgmstudio.model.factor import configuration
from pgmstudio.model.variable import Variable

_MOST_ROWS = 4096


class _Values(SheetModel):
    """Only the last column is typed in."""

    def __init__(self, take: Callable[[int, str], bool]) -> None:
        super().__init__()
        self._take = take

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        is_value = index.column() == self.columnCount() - 1
        return flags | Qt.ItemFlag.ItemIsEditable if is_value else flags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        editing = role == Qt.ItemDataRole.EditRole
        return super().data(index, Qt.ItemDataRole.DisplayRole if editing else role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        return self._take(index.row(), str(value))


class QuantityEditor(QWidget):
    def __init__(self, studio: Studio, changed: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._changed = studio.session, changed
        self._variables: list[Variable] = []
        self._values: list[float] = []
        self._hint = Label(role="muted")
        self.over = Checklist(_("Variables of the table"), self._tick)
        self.grid = TypingGrid(_("Values"), studio.preferences, _Values(self._take), self._session)
        self.setLayout(column(self._hint, self.over, self.grid, spacing=5))

    def remembered(self) -> Remembered:
        ids = [variable.id for variable in self._variables]
        yield "quantity-of", Choice(ids, list[int], self._tick_all, nodes=True)
        yield "quantity", Choice(self._values, list[float], self._take_all)

    @property
    def quantity(self) -> Quantity | None:
        names = [variable.name for variable in self._variables]
        return Quantity(names, tuple(self._values)) if names else None

    @property
    def title(self) -> str:
        return f"E[f({symbols(self._variables, 4)})]"

    def start_afresh(self) -> None:
        self._variables, self._values = [], []

    def refresh(self) -> None:
        """The values outlast any edit that keeps their variables and the number of states."""
        known = self._session.model.variable_by_id
        kept = [known[variable.id] for variable in self._variables if variable.id in known]
        if [len(v.states) for v in kept] != [len(v.states) for v in self._variables] or any(
            new.states != old.states and set(new.states) == set(old.states)
            for new, old in zip(kept, self._variables, strict=True)
        ):
            self.start_afresh()
        else:
            self._variables = kept
        self._show()

    def _show(self) -> None:
        variables, values = self._variables, self._values
        titles = {id: symbol(v) for id, v in self._session.model.variable_by_id.items()}
        self.over.show_ticks(titles, {variable.id for variable in variables})
        self._hint.say(
            "" if variables else _("Tick some variables, then type a value for each row.")
        )

        def cell(row: int, column: int) -> Cell:
            if column == len(variables):
                return Cell(significant(values[row], 15))
            state = configuration(variables, row)[column]
            return Cell(pretty(variables[column].states[state]), label=True)

        headings = [*(Cell(symbol(variable)) for variable in variables), Cell(_("value f"))]
        self.grid.show_sheet(Sheet(headings, len(values), cell))
        self.grid.setVisible(bool(variables))

    def _tick(self, id: int, ticked: bool) -> None:
        """A new table starts as the sum of the states' positions."""
        variables = [variable for variable in self._variables if variable.id != id]
        variables += [self._session.model.variable_by_id[id]] * ticked
        rows = math.prod(len(variable.states) for variable in variables)
        if rows > _MOST_ROWS:
            message = _("That table would have {rows:,} rows; the most is {most:,}.")
            self._session.refused.emit(message.format(rows=rows, most=_MOST_ROWS))
            return
        self._variables = variables
        places = range(rows if variables else 0)
        self._values = [float(sum(configuration(variables, row))) for row in places]
        self._show()
        self._changed()

    def _tick_all(self, ids: list[int]) -> None:
        for id in ids:
            self._tick(id, True)

    def _take_all(self, values: list[float]) -> None:
        for row, value in zip(range(len(self._values)), values, strict=True):
            self._take(row, repr(value))

    def _take(self, row: int, text: str) -> bool:
        try:
            value = read_number(text)
            if abs(value) > LARGEST_VALUE:
                raise ModelError(
                    _("A value is at most {most:g} in size.").format(most=LARGEST_VALUE)
                )
        except Error as error:
            self._session.refused.emit(str(error))
            return False
        if value != self._values[row]:
            self._values[row] = value
            self._changed()
        return True
