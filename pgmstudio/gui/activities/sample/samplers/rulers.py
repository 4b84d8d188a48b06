"""A random number falling in its interval."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from pgmstudio.explain.sampling.draws import Ruler
from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.brush import Brush, advance
from pgmstudio.gui.preferences import Preferences


class Rulers(QWidget):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.rulers: Sequence[Ruler] = ()

    @property
    def _line(self) -> int:
        return self._preferences.choices.type_size + 10

    def show_rulers(self, rulers: Sequence[Ruler]) -> None:
        self.rulers = rulers
        self.setVisible(bool(rulers))
        self.setFixedHeight((2 * self._line + 5) * len(rulers))
        self.setAccessibleName("; ".join(f"{r.caption}: {r.names[r.chosen]}" for r in rulers))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for ruler in self.rulers:
                self._paint(Brush(painter, self._preferences.theme), ruler)
                painter.translate(0, 2 * self._line + 5)

    def _paint(self, brush: Brush, ruler: Ruler) -> None:
        theme, line, size = brush.theme, self._line, self._preferences.choices.type_size - 1
        track = QRectF(size + 1, line, self.width() - 2 * size - 2, line)
        brush.text(QRectF(0, line, size, line), "0", size, theme.muted)
        brush.text(QRectF(track.right() + 1, line, size, line), "1", size, theme.muted)
        left, lit = track.left(), theme.wash(theme.tones[ruler.tone], 0.25)
        brush.box(track, theme.outline, theme.outline)  # Shows where parts are too thin to draw.
        for index, (name, chance) in enumerate(zip(ruler.names, ruler.chances, strict=True)):
            part, chosen = QRectF(left, line, track.width() * chance, line), index == ruler.chosen
            left = part.right()
            if part.width() < 1 and not chosen:
                continue
            brush.box(part, lit if chosen else theme.track, theme.outline)
            if advance(name, size, chosen) + 4 < part.width():
                brush.text(part, name, size, theme.ink, bold=chosen)
        x, colour = track.left() + track.width() * ruler.random, theme.tones[Tone.RESULT]
        brush.painter.fillRect(QRectF(x - 1, line - 4, 2, 9), colour)
        brush.painter.fillRect(QRectF(x - 1, 2 * line - 5, 2, 9), colour)
        width = advance(ruler.caption, size, True) + 4
        caption = QRectF(min(max(x - width / 2, 0), self.width() - width), 0, width, line - 4)
        brush.text(caption, ruler.caption, size, colour, bold=True)
