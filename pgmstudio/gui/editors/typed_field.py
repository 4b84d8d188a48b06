"""Lines of text that edit the document as a whole, once the user has finished with them."""

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from pgmstudio.gui.editors.fields import leaves_undo
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import ENTER_KEYS, Label, column
from pgmstudio.i18n import _
from pgmstudio.inference.derived import derived
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error

_MOST_LINES = 8


class _Lines(QPlainTextEdit):
    def __init__(self, field: "TypedField") -> None:
        super().__init__()
        self._field = field
        self.setObjectName("typed")
        self.setTabChangesFocus(True)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(3)
        self.blockCountChanged.connect(self.updateGeometry)
        self.horizontalScrollBar().rangeChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        bar, lines = self.horizontalScrollBar(), min(self.blockCount(), _MOST_LINES)
        below = bar.sizeHint().height() if bar.maximum() else 0
        return QSize(80, lines * (self.fontMetrics().lineSpacing() + 1) + 10 + below)

    minimumSizeHint = sizeHint

    def event(self, event: QEvent) -> bool:
        return leaves_undo(event, self.document().isModified()) or super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.selectAll()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        away = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)
        if event.reason() not in away:
            cursor = self.textCursor()
            cursor.clearSelection()
            self.setTextCursor(cursor)
            self._field.finish()

    def insertFromMimeData(self, source: QMimeData) -> None:
        if not self._field.take_paste(source.text()):
            super().insertFromMimeData(source)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._field.revert()
        elif event.matches(QKeySequence.StandardKey.Copy) and self._field.give_copy():
            event.accept()
        elif event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier or self._field.lacks_rows():
            self.insertPlainText("\n")
        else:
            self._field.finish()


class TypedField(QWidget):
    """Refused text stays in the field, with the reason below it. Escape brings the old back."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.session = session
        self.lines, self.fault = _Lines(self), Label(role="fault")
        self.name_as(name)
        self.setLayout(column(self.lines, self.fault, spacing=2))
        self.setFocusProxy(self.lines)
        session.finishing_input.connect(self._finish_in_sight)

    def shown_text(self) -> str:
        raise NotImplementedError

    def edited(self, text: str) -> Document:
        """The document with this text in it, or an `Error`."""
        raise NotImplementedError

    def lacks_rows(self) -> bool:
        """If so, Enter begins a new line."""
        return False

    def take_paste(self, text: str) -> bool:
        """Whether the text was dealt with, and so does not go into the field."""
        return False

    def give_copy(self) -> bool:
        """Whether it filled the clipboard with something other than the selected text."""
        return False

    @property
    def change_title(self) -> str:
        return _("Change {name}").format(name=self.accessibleName())

    def name_as(self, name: str) -> None:
        self.setAccessibleName(name)
        self.lines.setAccessibleName(name)

    def revert(self) -> None:
        text = self.shown_text()
        if text != self.lines.toPlainText():
            self.lines.setPlainText(text)
        self.lines.document().setModified(False)
        self.fault.say("")

    def _finish_in_sight(self) -> None:
        """Out of sight, text that was refused may be for a node or a document that has gone."""
        if self.isVisible():
            self.finish()

    def finish(self) -> None:
        # `edited` may look for a node that the new document lacks.
        if not (self.lines.document().isModified() and self.session.takes_edits):
            return
        try:
            after = self.edited(self.lines.toPlainText())
            derived(after)
        except Error as error:
            self.fault.say(str(error))
            return
        self.revert()
        self.session.edit(self.change_title, lambda _d: after)
