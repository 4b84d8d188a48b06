"""A text note."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from pgmstudio.gui.canvas.brush import WRAPPED, Brush, metrics
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.model.document import Note
from pgmstudio.model.ids import note_key

NOTE_WIDTH = 260
_PAD = 10


class NoteItem(NodeItem):
    connectable = False

    def __init__(self, id: int, note: Note) -> None:
        self.id, self.text = id, note.text
        size = metrics(15).boundingRect(QRectF(0, 0, NOTE_WIDTH, 1e6), WRAPPED, note.text)
        super().__init__(note_key(id), size.width() + 2 * _PAD + 2, size.height() + 2 * _PAD)

    def fill(self, brush: Brush) -> QColor:
        return brush.theme.note

    def paint(self, brush: Brush) -> None:
        brush.box(self.rect, self.fill(brush), *self.outline(brush, brush.theme.line), radius=4)
        brush.text(
            self.rect.adjusted(_PAD, _PAD, 1 - _PAD, 0), self.text, 15, brush.theme.ink, WRAPPED
        )
