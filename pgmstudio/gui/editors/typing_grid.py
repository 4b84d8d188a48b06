"""A grid that is typed in as a spreadsheet is."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QAbstractItemView,
    QLineEdit,
    QStyleOptionViewItem,
    QWidget,
)

from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import ENTER_KEYS
from pgmstudio.gui.widgets.grid import CellDelegate, Grid, Index, SheetModel

_Hint = QAbstractItemDelegate.EndEditHint
_Move = QAbstractItemView.CursorAction
_SIDEWAYS: dict[int, QAbstractItemView.CursorAction] = {
    Qt.Key.Key_Left: _Move.MoveLeft,
    Qt.Key.Key_Right: _Move.MoveRight,
}


class _TextDelegate(CellDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        field = QLineEdit(parent)
        field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return field

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.KeyPress
            and isinstance(event, QKeyEvent)
            and isinstance(self.grid, TypingGrid)
            and self.grid.leave_by_arrow(event)
        ):
            return True
        return super().eventFilter(editor, event)


class TypingGrid(Grid):
    def __init__(
        self, name: str, preferences: Preferences, model: SheetModel, session: Session
    ) -> None:
        super().__init__(name, preferences, model)
        self._refused = self._began_by_typing = False
        self.setItemDelegate(_TextDelegate(self))
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(
            triggers.DoubleClicked | triggers.EditKeyPressed | triggers.AnyKeyPressed
        )
        session.finishing_input.connect(self.finish_typing)
        session.refused.connect(self._note_refusal)

    def _note_refusal(self) -> None:
        self._refused = True

    def finish_typing(self) -> None:
        if self.state() == QAbstractItemView.State.EditingState and (
            field := self.indexWidget(self.currentIndex())
        ):
            self.commitData(field)
            self.closeEditor(field, _Hint.NoHint)

    def leave_by_arrow(self, event: QKeyEvent) -> bool:
        """Left and Right end an edit that typing began. After F2 they move the caret."""
        if event.key() == Qt.Key.Key_F2:
            self._began_by_typing = False
        held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if held or not self._began_by_typing or event.key() not in _SIDEWAYS:
            return False
        self.finish_typing()
        if not self._refused:
            self._step(_SIDEWAYS[event.key()])
        return True

    def commitData(self, editor: QWidget) -> None:
        self._refused = False
        super().commitData(editor)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves down and Tab across, unless the text was refused."""
        super().closeEditor(editor, _Hint.NoHint)
        self._began_by_typing = False
        moves = {
            _Hint.SubmitModelCache: _Move.MoveDown,
            _Hint.EditNextItem: _Move.MoveNext,
            _Hint.EditPreviousItem: _Move.MovePrevious,
        }
        if hint in moves and not self._refused:
            self._step(moves[hint])

    def _step(self, action: QAbstractItemView.CursorAction) -> None:
        target = self.moveCursor(action, Qt.KeyboardModifier.NoModifier)
        if target.isValid():
            self.selectionModel().setCurrentIndex(
                target, self.selectionModel().SelectionFlag.ClearAndSelect
            )

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        """Qt opens the editor for text that came with no composing, but then drops the text."""
        super().inputMethodEvent(event)
        field = self.indexWidget(self.currentIndex())
        if event.commitString() and isinstance(field, QLineEdit) and not field.isModified():
            field.insert(event.commitString())

    def keeps(self, event: QKeyEvent) -> bool:
        keys = QKeySequence.StandardKey
        own = (keys.Copy, keys.Cut, keys.Paste, keys.SelectAll, keys.Delete)
        return any(map(event.matches, own)) or event.key() in (Qt.Key.Key_F2, Qt.Key.Key_Backspace)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and self.state() != QAbstractItemView.State.EditingState:
            backwards = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._step(_Move.MoveUp if backwards else _Move.MoveDown)
        else:
            editing = QAbstractItemView.State.EditingState
            was_editing = self.state() == editing
            super().keyPressEvent(event)
            if not was_editing and self.state() == editing:
                self._began_by_typing = event.key() != Qt.Key.Key_F2
