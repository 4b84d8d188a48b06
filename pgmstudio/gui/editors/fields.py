"""A line of text that takes effect when the user has finished with it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit

from pgmstudio.gui.session import Session


def leaves_undo(event: QEvent, typed: bool) -> bool:
    """With nothing typed, undo and redo belong to the document. Return whether this was one."""
    if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
        keys = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
        if not typed and any(map(event.matches, keys)):
            event.ignore()
            return True
    return False


class Field(QLineEdit):
    def __init__(self, session: Session, name: str, role: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(name)
        self.setProperty("role", role)
        self._shown = ""
        self._commit: Callable[[str], bool] = lambda _text: False
        self.editingFinished.connect(self.finish)
        session.finishing_input.connect(self.finish)

    def show_text(self, text: str, commit: Callable[[str], bool]) -> None:
        self._shown, self._commit = text, commit
        self.setText(text)
        self.setCursorPosition(0)

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            if not self._commit(self.text().strip()):
                self.setText(self._shown)

    def event(self, event: QEvent) -> bool:
        return leaves_undo(event, self.isModified()) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._shown)
        else:
            super().keyPressEvent(event)


class OptionField(Field):
    """Any text is kept: the run that it sets up reads it, and says what is wrong with it."""

    def __init__(self, session: Session, example: str, on_change: Callable[[], object]) -> None:
        super().__init__(session, example)
        self._on_change = on_change
        self.returnPressed.connect(self.clearFocus)
        self.start_afresh()

    def start_afresh(self) -> None:
        self.show_text("", self._take)

    def _take(self, text: str) -> bool:
        self.show_text(text, self._take)
        self._on_change()
        return True
