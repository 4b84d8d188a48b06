"""A painter that knows the theme, and what is selected, observed and marked."""

import functools
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QPainter, QPen, QPolygonF

from pgmstudio.explain.numbers import ProbabilityFormat
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.theme import Theme
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter) | int(
    Qt.TextFlag.TextSingleLine
)
RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter) | int(
    Qt.TextFlag.TextSingleLine
)
CENTRE = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextSingleLine)
WRAPPED = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop) | int(
    Qt.TextFlag.TextWordWrap
)


@functools.cache
def font(size: int, bold: bool = False) -> QFont:
    result = QFont(QGuiApplication.font())
    result.setPixelSize(size)
    result.setBold(bold)
    # Hinting would make text change its width as the canvas zooms.
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return result


@functools.cache
def metrics(size: int, bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(font(size, bold))


@functools.lru_cache(maxsize=20_000)
def advance(text: str, size: int, bold: bool = False) -> float:
    return metrics(size, bold).horizontalAdvance(text)


@functools.lru_cache(maxsize=20_000)
def elided(text: str, width: float, size: int, bold: bool = False) -> str:
    return metrics(size, bold).elidedText(text, Qt.TextElideMode.ElideMiddle, width + 0.5)


@dataclass
class Brush:
    """`bars` are the beliefs as drawn, which lag behind `marks.beliefs` while they move."""

    painter: QPainter
    theme: Theme
    marks: Marks = field(default_factory=Marks)
    findings: Evidence = field(default_factory=dict)
    probability: ProbabilityFormat = field(default_factory=ProbabilityFormat)
    bars: Mapping[str, Floats] | None = None
    selected: Collection[object] = ()
    hovered_state: tuple[int, int] | None = None
    exhaustive: bool = False
    """For a picture to keep: no detail is traded for speed."""
    frame: QRectF | None = None
    """The part of the figure that can be seen, and that nothing covers."""
    weight: float = 1
    """How many times thicker than usual lines are."""
    watch: Watch = UNWATCHED

    def number_width(self, size: int) -> float:
        """Of the longest probability, which is one just short of certain."""
        return advance(self.probability(1 - 1e-10), size)

    def text(
        self,
        rect: QRectF,
        text: str,
        size: int,
        colour: QColor,
        align: int = CENTRE,
        bold: bool = False,
    ) -> None:
        self.painter.setFont(font(size, bold))
        self.painter.setPen(colour)
        self.painter.drawText(rect, align, text)

    def box(
        self,
        rect: QRectF,
        fill: QColor | None,
        outline: QColor | None = None,
        width: float = 1,
        radius: float = 6,
    ) -> None:
        self.painter.setPen(
            Qt.PenStyle.NoPen if outline is None else QPen(outline, width * self.weight)
        )
        self.painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
        self.painter.drawRoundedRect(rect, radius, radius)

    def bar(
        self, track: QRectF, share: float, colour: QColor, behind: QColor | None = None
    ) -> None:
        self.box(track, self.theme.track if behind is None else behind, radius=3)
        if share > 0:
            filled = QRectF(track.x(), track.y(), max(1.0, track.width() * share), track.height())
            self.box(filled, colour, radius=min(3, filled.width() / 2))

    def stroke(self, colour: QColor, width: float, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.painter.setPen(
            QPen(
                colour,
                width * self.weight,
                style,
                Qt.PenCapStyle.FlatCap,
                Qt.PenJoinStyle.RoundJoin,
            )
        )
        self.painter.setBrush(Qt.BrushStyle.NoBrush)

    def arrowhead(self, tip: QPointF, direction: QPointF, colour: QColor, length: float) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(colour)
        self.painter.drawPolygon(triangle(tip, direction, length))

    def arrow(
        self, start: QPointF, tip: QPointF, colour: QColor, width: float, dashed: bool = False
    ) -> None:
        direction, head = unit(tip - start), 7 + 2 * width * self.weight
        if length(tip - start) > head:
            self.stroke(colour, width, dashed)
            self.painter.drawLine(start, tip - direction * (head - 1))
        self.arrowhead(tip, direction, colour, head)


def length(vector: QPointF) -> float:
    return math.hypot(vector.x(), vector.y())


def unit(vector: QPointF) -> QPointF:
    size = length(vector)
    return vector / size if size else QPointF(0, 1)


def normal(direction: QPointF) -> QPointF:
    return QPointF(direction.y(), -direction.x())


def around(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def triangle(tip: QPointF, direction: QPointF, length: float) -> QPolygonF:
    back, side = tip - direction * length, normal(direction) * (length * 0.42)
    return QPolygonF([tip, back + side, back - side])
