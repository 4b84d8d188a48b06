"""The run as a strip to scrub: a block for each step, under the names of its phases."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy

from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.brush import LEFT, Brush, advance
from pgmstudio.gui.preferences import Preferences
from pgmstudio.i18n import _

_NARROWEST_BLOCK = 6
_FEW_PHASES = 9


class Timeline(QAbstractSlider):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self._phases: Sequence[tuple[str, range]] = ()
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setAccessibleName(_("Position in the run"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(160, self._preferences.choices.type_size + 28)

    def show_phases(self, phases: Sequence[tuple[str, range]]) -> None:
        self._phases = phases
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setValue(
            min(int(event.position().x() / self.width() * self.maximum() + 1), self.maximum())
            if event.position().x() > 0
            else 0
        )

    mouseMoveEvent = mousePressEvent

    def paintEvent(self, event: QPaintEvent) -> None:
        count, done, theme = self.maximum(), self.value(), self._preferences.theme
        if not count:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            brush, pitch, top = Brush(painter, theme), self.width() / count, self.height() - 17
            if pitch >= _NARROWEST_BLOCK:
                for step in range(count):
                    colour = theme.edge if step < done else theme.line
                    brush.box(
                        QRectF(step * pitch, top, pitch - min(4, pitch / 4), 12), colour, radius=3
                    )
            else:
                brush.bar(QRectF(0, top, self.width(), 12), done / count, theme.edge, theme.line)
            if done:
                width = max(pitch - min(4, pitch / 4), 5)
                left = min((done - 1) * pitch, self.width() - width)
                brush.box(QRectF(left, top - 2, width, 16), theme.tones[Tone.RESULT], radius=3)
            self._paint_names(brush, pitch, top)

    def _paint_names(self, brush: Brush, pitch: float, bottom: float) -> None:
        """A few phases each get what room they have; of many rounds, only some are named."""
        size, free_from = self._preferences.choices.type_size - 1, 0.0
        few, metrics = len(self._phases) <= _FEW_PHASES, self.fontMetrics()
        for name, steps in self._phases:
            left = steps.start * pitch
            if left < free_from:
                continue
            room = len(steps) * pitch - 3 if few else advance(name, size) + 2
            if few and advance(name, size) > room:
                name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, round(room))
            if left + room <= self.width():
                brush.text(QRectF(left, 0, room, bottom - 3), name, size, brush.theme.muted, LEFT)
            free_from = 0 if few else left + room + 22
