"""Typing on the canvas: a name, a note, or a search."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from pgmstudio.gui.widgets.basics import ENTER_KEYS, wrapping


class InlineEditor(QObject):
    """Enter or leaving commits, and Escape abandons. If `commit` refuses, Enter keeps the text."""

    def __init__(
        self,
        canvas: QWidget,
        rect: QRect,
        name: str,
        text: str,
        commit: Callable[[str], bool],
        lines: bool = False,
    ) -> None:
        super().__init__(canvas)
        self._canvas, self._commit = canvas, commit
        self.is_open = True
        self.field = wrapping(QPlainTextEdit(canvas)) if lines else QLineEdit(canvas)
        if isinstance(self.field, QLineEdit):
            self.field.setText(text)
        else:
            self.field.setPlainText(text)
        self.field.setObjectName("inline")
        self.field.setAccessibleName(name)
        self.field.setPlaceholderText(name)
        rect.moveLeft(max(2, min(rect.left(), canvas.width() - rect.width() - 2)))
        rect.moveTop(max(2, min(rect.top(), canvas.height() - rect.height() - 2)))
        self.field.setGeometry(rect)
        self.field.selectAll()
        self.field.show()
        self.field.setFocus()
        self.field.installEventFilter(self)

    def _try_commit(self) -> bool:
        text = self.field.text() if isinstance(self.field, QLineEdit) else self.field.toPlainText()
        self.is_open = False
        accepted = self._commit(text.strip())
        self.is_open = True
        return accepted

    def finish(self) -> None:
        if self.is_open:
            self._try_commit()
            self.close()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            if self.field.hasFocus():
                self._canvas.setFocus()
            self.field.hide()
            self.field.deleteLater()
            self.deleteLater()
            self._canvas.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and event.type() == QEvent.Type.FocusOut:
            if event.reason() not in (
                Qt.FocusReason.PopupFocusReason,
                Qt.FocusReason.ActiveWindowFocusReason,
            ):
                self.finish()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self.is_open:
            new_line = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            if event.key() == Qt.Key.Key_Escape:
                self.close()
                return True
            if event.key() in ENTER_KEYS and not new_line:
                if self._try_commit():
                    self.close()
                return True
        return False
