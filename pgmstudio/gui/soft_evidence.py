"""A small form on the canvas for typing a variable's likelihoods."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QFormLayout, QFrame, QLineEdit, QWidget

from pgmstudio.explain.text import pretty
from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.editors.typing_grid import TypingGrid
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, row
from pgmstudio.gui.widgets.grid import Cell, Index, Sheet, SheetModel
from pgmstudio.i18n import _
from pgmstudio.model.errors import Error
from pgmstudio.model.evidence import soft
from pgmstudio.model.variable import Variable

_MOST_FIELDS = 8


class _Likelihoods(SheetModel):
    """Changes the list of `texts` that it is given."""

    def __init__(self, states: Sequence[str], texts: list[str]) -> None:
        super().__init__()
        self._texts = texts

        def cell(row: int, column: int) -> Cell:
            return Cell(texts[row]) if column else Cell(pretty(states[row]), label=True, left=True)

        self.sheet = Sheet([Cell(_("State")), Cell(_("Likelihood"))], len(states), cell)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() else flags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        editing = role == Qt.ItemDataRole.EditRole
        return self._texts[index.row()] if editing else super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        self._texts[index.row()] = str(value)
        return True


class SoftEvidence(QFrame):
    def __init__(self, commands: Commands, variable: Variable, at: QPoint) -> None:
        super().__init__(commands.canvas)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._commands, self._variable = commands, variable
        finding = commands.session.document.findings.get(variable.id)
        weights = finding.weights if finding else (1.0,) * len(variable.states)
        self._texts = [f"{weight:.15g}" for weight in weights]
        form, first = self._grid() if len(weights) > _MOST_FIELDS else self._fields()
        self.fault = Label(role="fault")
        layout = column(
            Label(_("Soft evidence on {name}").format(name=pretty(variable.title)), "strong"),
            Label(
                _(
                    "How likely is what you saw, in each state? Only the ratios affect the "
                    "marginals."
                ),
                "hint",
            ),
            form,
            self.fault,
            row(
                STRETCH,
                button(_("Cancel"), self.close),
                button(_("Apply"), self._apply, role="primary"),
            ),
        )
        layout.setContentsMargins(12, 10, 12, 10)
        self.setLayout(layout)
        self.setFixedWidth(round(290 * commands.canvas.preferences.type_scale))
        self.show()  # Only now does the hint know its width, and so its height.
        self.adjustSize()
        room = commands.canvas.size() - self.size()
        self.move(max(0, min(at.x(), room.width() - 6)), max(0, min(at.y(), room.height() - 60)))
        commands.session.changed.connect(self.close)
        commands.session.selection_changed.connect(self.close)
        first.setFocus()

    def _fields(self) -> tuple[QFormLayout, QWidget]:
        form, self.fields = QFormLayout(), list(map(QLineEdit, self._texts))
        for index, (state, field) in enumerate(
            zip(self._variable.states, self.fields, strict=True)
        ):
            field.setAccessibleName(state)
            field.textChanged.connect(partial(self._texts.__setitem__, index))
            field.returnPressed.connect(self._apply)
            form.addRow(Label(pretty(state)[:24], wrap=False), field)
        self.fields[0].selectAll()
        return form, self.fields[0]

    def _grid(self) -> tuple[QWidget, QWidget]:
        model, commands = _Likelihoods(self._variable.states, self._texts), self._commands
        grid = TypingGrid(_("Likelihood"), commands.canvas.preferences, model, commands.session)
        grid.show_sheet(model.sheet)
        grid.setFixedHeight(grid.row_height * _MOST_FIELDS + 3)
        grid.setCurrentIndex(model.index(0, 1))
        return grid, grid

    def _apply(self) -> None:
        self._commands.session.finishing_input.emit()
        try:
            finding = soft(self._variable, list(map(read_number, self._texts)))
        except Error as error:
            self.fault.say(str(error))
            self.adjustSize()
            return
        self._commands.set_finding(
            self._variable.id, None if set(finding.weights) == {1} else finding
        )
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isAncestorOf(QApplication.focusWidget() or self):
            self._commands.canvas.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on the form must not reach the canvas behind it."""
