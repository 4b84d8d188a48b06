"""The table editor's grid: spreadsheet keys, the clipboard, and bars that can be dragged."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
)

from pgmstudio.explain.text import pretty
from pgmstudio.formats.typed.blocks import copy_block, paste_block
from pgmstudio.gui.editors.table_model import TableModel
from pgmstudio.gui.editors.typing_grid import TypingGrid
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.waiting import waited_for
from pgmstudio.i18n import _
from pgmstudio.model import cells
from pgmstudio.model.errors import Cancelled
from pgmstudio.model.factor import Factor

_GRIP = 5
_Move = QAbstractItemView.CursorAction


class TableView(TypingGrid):
    def __init__(self, table: TableModel, preferences: Preferences) -> None:
        super().__init__(_("Table"), preferences, table, table.session)
        self.table = table
        self._gripped: QModelIndex | None = None
        self._grip_start: QPoint | None = None
        self._drag = object()
        self.least_rows = 4
        self.setTabKeyNavigation(True)
        self.setMouseTracking(True)
        self.clicked.connect(self._choose_outcome)

    def _choose_outcome(self, index: QModelIndex) -> None:
        """A click that extends the selection chooses nothing."""
        if all(len(span) == 1 for span in self.selected_block()):
            self.table.choose_outcome(index)

    def expected_texts(self, column: int) -> Sequence[str]:
        """Every state of a parent, and what typing commonly brings, so that columns hold still."""
        table = self.table
        if table.factor is None:
            return ()
        if column < table.first_value:
            return [pretty(state) for state in table.factor.row_variables[column].states]
        if not table.is_editable:
            return ()
        return ["0.0000"] if table.is_value(column) else ["0.00 ≠ 1"]

    def go_to(self, row: int, value_column: int = 0) -> None:
        self.setCurrentIndex(self.table.index(row, self.table.first_value + value_column))
        self.setFocus()

    def selected_values(self) -> tuple[range, range]:
        """The selected rows, and the selected columns among the numbers."""
        rows, columns = self.selected_block()
        first, width = (
            self.table.first_value,
            self.table.factor.rows.shape[1] if self.table.factor else 1,
        )
        start = min(max(columns.start - first, 0), width - 1)
        return rows, range(start, min(max(columns.stop - first, start + 1), width))

    def moveCursor(
        self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Tab visits only the numbers, and leaves the table after the last."""
        if action not in (_Move.MoveNext, _Move.MovePrevious) or self.table.factor is None:
            return super().moveCursor(action, modifiers)
        current, (height, width) = self.currentIndex(), self.table.factor.rows.shape
        place = current.row() * width + min(
            max(current.column() - self.table.first_value, -1), width
        )
        place = (place + (1 if action == _Move.MoveNext else -1)) if current.isValid() else 0
        if not 0 <= place < height * width:
            return QModelIndex()
        return self.table.index(place // width, self.table.first_value + place % width)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.text() in (" ", "1") and self.table.has_outcomes:
            self.table.choose_outcome(self.currentIndex())
        elif event.key() == Qt.Key.Key_Escape and self._gripped is not None:
            dragged, self._gripped = self._grip_start is None, None
            if dragged:
                self.table.change(
                    _("Drag bar"), lambda _factor: self._dragged_factor.rows, self._drag
                )
            self._let_go()
        else:
            super().keyPressEvent(event)

    def copy(self, labelled: bool = False) -> None:
        """A selection that takes in the rows' states is copied with its labels."""
        if factor := self.table.factor:
            rows, columns = self.selected_values()
            if labelled:
                rows, columns = map(range, factor.rows.shape)
            labelled |= self.selected_block()[1].start < self.table.first_value
            write = partial(copy_block, factor, self.table.reading, rows, columns, labelled)
            with suppress(Cancelled):
                QApplication.clipboard().setText(waited_for(self, _("Preparing…"), write))

    def paste(self) -> None:
        text, reading = QApplication.clipboard().text(), self.table.reading
        block = self.selected_values()
        self.table.refill(
            _("Paste numbers"), lambda factor: paste_block(factor, reading, text, *block)
        )

    def _grip_at(self, point: QPoint) -> QModelIndex | None:
        index = self.indexAt(point)
        if not self.table.flags(index) & Qt.ItemFlag.ItemIsEditable:
            return None
        rect, share = self.visualRect(index), self.sheet.cell(index.row(), index.column()).bar
        return (
            index if abs(point.x() - rect.left() - rect.width() * min(share, 1)) <= _GRIP else None
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if (
            event.button() == Qt.MouseButton.LeftButton
            and not event.modifiers()
            and self.table.factor
        ):
            self._grip_start = event.position().toPoint()
            self._gripped, self._drag = self._grip_at(self._grip_start), object()
            self._dragged_factor: Factor = self.table.factor

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._gripped is not None and self._grip_start is not None:
            moved = point - self._grip_start
            if moved.manhattanLength() < 4:
                return
            # Setting off downwards selects cells; sideways, it drags the bar.
            self._gripped = self._gripped if abs(moved.x()) >= abs(moved.y()) else None
            self._grip_start = None
        if self._gripped is None:
            on_grip = not event.buttons() and self._grip_at(point) is not None
            self.viewport().setCursor(
                Qt.CursorShape.SizeHorCursor if on_grip else Qt.CursorShape.ArrowCursor
            )
            super().mouseMoveEvent(event)
        else:
            self._drag_bar(self._gripped, point)

    def _drag_bar(self, index: QModelIndex, point: QPoint) -> None:
        rect, table, start = self.visualRect(index), self.table, self._dragged_factor
        share = max(0.0, round((point.x() - rect.left()) / rect.width(), 2))
        entry = (
            min(share, 1.0)
            if start.conditional
            else float(f"{min(share * table.full_bar, 1e300):.3g}")
        )
        table.holds_bar_scale = True
        # From the table as it was, so that passing through 1 does not lose the others' proportions.
        rows = cells.with_entry(start, index.row(), index.column() - table.first_value, entry)
        table.change(_("Drag bar"), lambda _factor: rows, self._drag)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._let_go()
        super().mouseReleaseEvent(event)

    def _let_go(self) -> None:
        self._gripped = None
        if self.table.holds_bar_scale and self.table.factor:
            self.table.holds_bar_scale = False
            self.show_sheet(self.table.sheet_of(self.table.factor), steady=True)
