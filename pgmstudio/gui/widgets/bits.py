"""A word of bits under its title: digits if it is short, and a small picture if it is long."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.bulk import draw_boxes, draw_segments
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.basics import ARROWS, CLICK_KEYS
from pgmstudio.i18n import _
from pgmstudio.inference.codes.code import UNKNOWN, Bits, spelled
from pgmstudio.model.table import Floats

_MOST_DIGITS = 128
_LARGEST, _LEAST_WITH_DIGIT, _LARGEST_PIXEL, _LEAST_PIXEL = 30, 15, 10, 3
_PICTURE_HEIGHT = 80


class Word(QWidget):
    """Wrong bits are red, with a line. With `on_click` the arrows and Enter work too."""

    def __init__(
        self, preferences: Preferences, title: str, on_click: Callable[[int], object] | None = None
    ) -> None:
        super().__init__()
        self._preferences, self._title, self._on_click = preferences, title, on_click
        self.bits = self._truth = np.zeros(0, np.uint8)
        self.remark, self._cursor = "", 0
        self.setAccessibleName(title)
        if on_click:
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        preferences.changed.connect(self._arrange)
        self._arrange()

    def show_bits(self, bits: Bits, truth: Bits, remark: str = "") -> None:
        self.bits, self._truth, self.remark = bits, truth, remark
        self.setAccessibleDescription(f"{remark} {spelled(bits[:_MOST_DIGITS])}")
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        count, scale = max(len(self.bits), 1), self._preferences.type_scale
        if count <= _MOST_DIGITS:
            side = np.clip(self.width() / count, _LEAST_WITH_DIGIT * scale, _LARGEST * scale)
        else:
            fitting = (self.width() * _PICTURE_HEIGHT * scale / count) ** 0.5
            side = np.clip(fitting, _LEAST_PIXEL, _LARGEST_PIXEL * scale)
        self._side = int(side)
        self._tall = max(self._side, round(19 * scale)) if count <= _MOST_DIGITS else self._side
        self._columns = max(1, self.width() // self._side)
        self._top = self.fontMetrics().height() + 3
        self.setFixedHeight(self._top + -(-count // self._columns) * self._tall + 1)
        self.update()

    def cell(self, place: int) -> QRect:
        return QRect(*self._corner(place), self._side, self._tall)

    def _corner(self, place: Any) -> tuple[Any, Any]:
        """Of one cell, or of an array of them."""
        row, column = divmod(place, self._columns)
        return column * self._side, self._top + row * self._tall

    def _boxes(self) -> Floats:
        """Every cell's left, top, right and bottom."""
        left, top = self._corner(np.arange(len(self.bits), dtype=float))
        return np.transpose([left, top, left + self._side, top + self._tall])

    def _place_at(self, point: QPoint) -> int | None:
        place = (point.y() - self._top) // self._tall * self._columns + point.x() // self._side
        return place if 0 <= place < len(self.bits) and self.cell(place).contains(point) else None

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, digits = self._preferences.theme, len(self.bits) <= _MOST_DIGITS
        fault, flags = theme.tones[Tone.FAULT], Qt.AlignmentFlag
        one = theme.wash(theme.accent, 0.28 if digits else 0.6)
        fills = [theme.track, one, theme.wash(theme.tones[Tone.RESULT], 0.3 if digits else 1)]
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.45)
            heading = QRect(0, 0, self.width(), self._top - 3)
            painter.setPen(theme.ink)
            painter.drawText(heading, flags.AlignLeft, self._title)
            painter.setPen(theme.muted)
            painter.drawText(heading, flags.AlignRight, self.remark)
            wrong = (self.bits != self._truth) & (self.bits != UNKNOWN)
            boxes = self._boxes() - (0, 0, 1 + digits, 1 + digits)
            painter.setPen(Qt.PenStyle.NoPen)
            kinds = np.where(wrong, len(fills), self.bits)
            for kind, fill in enumerate([*fills, fault]):
                painter.setBrush(fill)
                draw_boxes(painter, boxes[kinds == kind])
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for place in range(len(self.bits)) if digits else ():
                painter.setPen(theme.on_accent if wrong[place] else theme.ink)
                box = self.cell(place).adjusted(0, 0, -2, -2)
                painter.drawText(box, flags.AlignCenter, "01?"[self.bits[place]])
            left, top, right, bottom = (boxes[wrong] - (0, 0, 1, 1)).T
            ends = (bottom - 2, bottom - 2) if digits else (bottom, top)
            painter.setPen(theme.on_accent)
            draw_segments(painter, np.transpose([left, ends[0], right, ends[1]]))
            if self.hasFocus():
                painter.setPen(theme.ink)
                painter.drawRect(self.cell(self._cursor).adjusted(0, 0, -2, -2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self._place_at(event.position().toPoint())
        if place is not None and self._on_click and event.button() == Qt.MouseButton.LeftButton:
            self._cursor = place
            self._on_click(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        across, down = ARROWS.get(event.key(), (0, 0))
        self._cursor = max(0, min(self._cursor + across + down * self._columns, len(self.bits) - 1))
        if event.key() in CLICK_KEYS and self._on_click:
            self._on_click(self._cursor)
        elif event.key() not in ARROWS:
            super().keyPressEvent(event)
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            place = self._place_at(event.pos())
            text = "" if place is None else _("Bit {number}").format(number=place + 1)
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)
