"""What all nodes share: a box with a centre, and things that stand beside it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from pgmstudio.explain.text import Span, Tone
from pgmstudio.gui.canvas.brush import Brush, advance, around, elided, length


class Tag(NamedTuple):
    """Something painted in whatever free room there is beside a node. `side` is preferred."""

    name: str
    width: float
    height: float
    paint: Callable[[Brush, QRectF], None]
    side: str = "below"
    optional: bool = False
    """Left out where it would cover something."""


def caption(text: str, tone: Tone, size: int = 14, bold: bool = False, side: str = "below") -> Tag:
    text = elided(text, 240, size, bold)

    def paint(brush: Brush, rect: QRectF) -> None:
        brush.text(
            around(rect.center(), rect.width() + 8, rect.height() + 4),
            text,
            size,
            brush.theme.tones[tone],
            bold=bold,
        )

    return Tag(text, advance(text, size, bold) + 2, size + 5, paint, side)


def captions(lines: Sequence[Span], size: int = 14) -> Tag:
    height = size + 4

    def paint(brush: Brush, rect: QRectF) -> None:
        for row, line in enumerate(lines):
            place = QRectF(rect.x() - 4, rect.y() + row * height - 2, rect.width() + 8, height + 4)
            brush.text(place, line.text, size, brush.theme.tones[line.tone])

    width = max(advance(line.text, size) for line in lines) + 2
    return Tag("captions", width, height * len(lines), paint)


class NodeItem:
    connectable = True
    rounded = False

    def __init__(self, key: int, width: float, height: float) -> None:
        self.key = key
        self.rect = QRectF(0, 0, width, height)

    def paint(self, brush: Brush) -> None:
        raise NotImplementedError

    def tags(self, brush: Brush) -> list[Tag]:
        return []

    def state_at(self, point: QPointF) -> int | None:
        return None

    def describe(self, brush: Brush, point: QPointF) -> str:
        return ""

    def title_rect(self) -> QRectF:
        return around(self.rect.center(), max(self.rect.width(), 130), 30)

    def fill(self, brush: Brush) -> QColor:
        theme = brush.theme
        if (finding := brush.findings.get(self.key)) and finding.is_hard:
            return theme.observed
        tone = brush.marks.fills.get(self.key)
        return theme.wash(theme.tones[tone], 0.2) if tone else theme.surface

    def outline(self, brush: Brush, usual: QColor, width: float = 1.1) -> tuple[QColor, float]:
        if tone := brush.marks.outlines.get(self.key):
            return brush.theme.tones[tone], 2.6
        return (brush.theme.accent, 2.4) if self.key in brush.selected else (usual, width)

    def border_towards(self, point: QPointF, gap: float = 0) -> QPointF:
        """Where the line from the centre to `point` leaves this node."""
        centre = self.rect.center()
        offset = point - centre
        dx, dy = abs(offset.x()), abs(offset.y())
        half_width, half_height = self.rect.width() / 2 + gap, self.rect.height() / 2 + gap
        if not dx and not dy:
            return centre
        reach = 1 / max(dx / half_width, dy / half_height)
        straight = half_width - half_height
        if self.rounded and dx * reach > straight:
            squared = length(offset) ** 2
            root = max(half_height**2 * squared - (dy * straight) ** 2, 0) ** 0.5
            reach = (dx * straight + root) / squared
        return centre + offset * reach

    def handles(self) -> list[QPointF]:
        if not self.connectable:
            return []
        # A small node's handles stand off, so that its body can still be grabbed.
        gap = 9 if self.rect.height() < 40 else 0
        rect = self.rect.adjusted(-gap, -gap, gap, gap)
        x, y = rect.center().x(), rect.center().y()
        return [
            QPointF(x, rect.top()),
            QPointF(rect.right(), y),
            QPointF(x, rect.bottom()),
            QPointF(rect.left(), y),
        ]
