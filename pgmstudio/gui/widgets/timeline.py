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
_NAME_GAP = 10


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

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.sizeHint().height())

    def show_phases(self, phases: Sequence[tuple[str, range]]) -> None:
        self._phases = phases
        self.update()

    def _stretches(self) -> list[tuple[range, float, float]]:
        """Steps, where they begin and their pitch. A short phase is widened to hold its name."""
        size, count = self._preferences.choices.type_size - 1, self.maximum()
        phases = [(name, steps) for name, steps in self._phases[: _FEW_PHASES + 1] if steps]
        least = [advance(name, size) + _NAME_GAP for name, _steps in phases]
        if not 0 < len(self._phases) <= _FEW_PHASES or sum(least) > self.width():
            return [(range(count), 0, self.width() / max(count, 1))]
        pitch = self.width() / max(count, 1)
        pairs = [(width, len(steps)) for width, (_name, steps) in zip(least, phases, strict=True)]
        for _pass in pairs:
            widened = sum(width for width, steps in pairs if width > steps * pitch)
            others = sum(steps for width, steps in pairs if width <= steps * pitch)
            pitch = (self.width() - widened) / others if others else 0
        stretches, left = [], 0.0
        for width, (_name, steps) in zip(least, phases, strict=True):
            stretches.append((steps, left, max(pitch, width / len(steps))))
            left += len(steps) * stretches[-1][2]
        return stretches

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x, position = event.position().x(), 0
        for steps, left, pitch in self._stretches():
            if x > left:
                position = min(steps.start + int((x - left) / pitch) + 1, steps.stop)
        self.setSliderDown(True)
        self.setValue(position)

    mouseMoveEvent = mousePressEvent

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        done, theme = self.value(), self._preferences.theme
        if not self.maximum():
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            brush, top, stretches = Brush(painter, theme), self.height() - 17, self._stretches()
            for steps, left, pitch in stretches:
                if pitch >= _NARROWEST_BLOCK:
                    for index, step in enumerate(steps):
                        block = QRectF(left + index * pitch, top, pitch - min(4, pitch / 4), 12)
                        brush.box(block, theme.edge if step < done else theme.line, radius=3)
                else:
                    share = min(max((done - steps.start) / len(steps), 0), 1)
                    track = QRectF(left, top, len(steps) * pitch - 2, 12)
                    brush.bar(track, share, theme.edge, theme.line)
            if done:
                left, pitch = _place(stretches, done - 1)
                width = max(pitch - min(4, pitch / 4), 5)
                left = min(left, self.width() - width)
                brush.box(QRectF(left, top - 2, width, 16), theme.tones[Tone.RESULT], radius=3)
            for name, left in self.names():
                room = QRectF(left, 0, self.width() - left, top - 3)
                brush.text(room, name, self._preferences.choices.type_size - 1, theme.muted, LEFT)

    def names(self) -> list[tuple[str, float]]:
        """The phases that have room for their whole name, and where each begins."""
        size, stretches = self._preferences.choices.type_size - 1, self._stretches()
        gap = _NAME_GAP - 1 if len(self._phases) <= _FEW_PHASES else 24
        named, free_from = [], 0.0
        for name, steps in self._phases:
            left = _place(stretches, steps.start)[0]
            if steps and left >= free_from and left + advance(name, size) <= self.width():
                named.append((name, left))
                free_from = left + advance(name, size) + gap
        return named


def _place(stretches: Sequence[tuple[range, float, float]], step: int) -> tuple[float, float]:
    """The left edge and the pitch of a step's block."""
    steps, left, pitch = next((each for each in stretches if step in each[0]), stretches[-1])
    return left + (step - steps.start) * pitch, pitch
