"""A plate or an open box: an outline round its nodes, with a tab to pick it up by."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from pgmstudio.explain.text import pretty
from pgmstudio.gui.canvas.brush import Brush, advance, elided
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.room import enclosing
from pgmstudio.i18n import _
from pgmstudio.model.frames import Frame
from pgmstudio.model.table import Floats

_PAD = 16
_CAPTION_ROOM = 16
_TAB_HEIGHT = 22


class FrameItem(NodeItem):
    """`inside` has the keys of the nodes and the inner frames that it surrounds."""

    connectable = False

    def __init__(self, key: int, frame: Frame, is_plate: bool, inside: list[int]) -> None:
        self.frame, self.inside, self._is_plate = frame, inside, is_plate
        name = elided(pretty(frame.name), 140, 14)
        self._text = f"{name} = {frame.count:,}" if is_plate else name
        self.area = QRectF()
        super().__init__(key, advance(self._text, 14) + 16, _TAB_HEIGHT)

    def fit(self, boxes: Floats, frames: Iterable["FrameItem"]) -> None:
        """Round these nodes and inner frames."""
        room = 0 if self._is_plate else _CAPTION_ROOM
        area = enclosing(boxes).adjusted(-room, -room, room, room / 2) if len(boxes) else QRectF()
        for inner in frames:
            area |= inner.area
        self.area = area.adjusted(-_PAD, -_PAD, _PAD, _TAB_HEIGHT + 8)
        self.area.setLeft(min(self.area.left(), self.area.right() - self.rect.width() - 8))
        self.rect.moveBottomRight(self.area.bottomRight() - QPointF(4, 3))

    def fill(self, brush: Brush) -> QColor:
        return brush.theme.canvas

    def paint_outline(self, brush: Brush) -> None:
        brush.stroke(*self.outline(brush, brush.theme.edge, 1.4), dashed=not self._is_plate)
        brush.painter.drawRoundedRect(self.area, 9, 9)

    def paint(self, brush: Brush) -> None:
        brush.text(self.rect, self._text, 14, self.outline(brush, brush.theme.ink)[0])

    def describe(self, brush: Brush, point: QPointF) -> str:
        if self._is_plate:
            return _(
                "The bars are those of the first copy. Unroll to observe and query single copies."
            )
        return _("Double-click to close this box.")
