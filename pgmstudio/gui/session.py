"""The open document, its history and its selection. Panels talk to this, not to each other."""

from collections.abc import Callable
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.selection import Selection

Edit: TypeAlias = Callable[[Document], Document]

_UNDO_STEPS = 1000


class _Swap(QUndoCommand):
    """Every edit is this: one document for another. Swaps of the same gesture merge."""

    def __init__(self, session: "Session", text: str, after: Document, gesture: object) -> None:
        super().__init__(text)
        self._session, self._gesture = session, gesture
        self._before, self._after = session.document, after

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Swap) or other._gesture != self._gesture:
            return False
        self._after = other._after
        self.setObsolete(self._after == self._before)
        return True

    def redo(self) -> None:
        self._session.swap(self._after)

    def undo(self) -> None:
        self._session.swap(self._before)


class Session(QObject):
    changed = Signal(object)
    """Carries the document as it was before."""
    opened = Signal()
    selection_changed = Signal()
    refused = Signal(str)
    finishing_input = Signal()
    """Asks open text fields to commit, before a save or a close."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = Document(Model(Kind.BAYESIAN_NETWORK))
        self.selection = Selection()
        self.history = QUndoStack(self)
        self.history.setUndoLimit(_UNDO_STEPS)

    @property
    def model(self) -> Model:
        return self.document.model

    @property
    def modified(self) -> bool:
        return not self.history.isClean()

    def open(self, document: Document) -> None:
        self.select(Selection())
        self.history.clear()
        self.swap(document)
        self.opened.emit()

    def edit(self, text: str, edit: Edit, gesture: object = None) -> bool:
        """Apply an edit as one undo step. If it is refused, say why and change nothing."""
        try:
            after = edit(self.document)
        except Error as error:
            self.refused.emit(str(error))
            return False
        if after != self.document:
            self.history.push(_Swap(self, text, after, gesture))
        return True

    def edit_model(self, text: str, edit: Callable[[Model], Model], gesture: object = None) -> bool:
        return self.edit(text, lambda document: document.with_model(edit(document.model)), gesture)

    def swap(self, document: Document) -> None:
        before, self.document = self.document, document
        selected, self.selection = self.selection, self.selection.within(document)
        self.changed.emit(before)
        if selected != self.selection:
            self.selection_changed.emit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()
