"""An edge: straight, or bowed where it would pass behind a node."""

import itertools
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPolygonF

from pgmstudio.graphs.diagrams import Edge
from pgmstudio.gui.canvas.brush import Brush, advance, around, length, normal, triangle, unit
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.room import Room, as_boxes
from pgmstudio.model.table import Floats

_SHARES = np.linspace(0, 1, 17)
_BEZIER = np.transpose([(1 - _SHARES) ** 2, 2 * _SHARES * (1 - _SHARES), _SHARES**2])


class EdgeItem:
    def __init__(self, edge: Edge, source: NodeItem, target: NodeItem) -> None:
        self.edge = edge
        self.key = (edge.source, edge.target)
        self.source, self.target = source, target
        self.bow, self.label_share = 0.0, 0.5
        self._points: list[QPointF] | None = None
        self._head: QPolygonF | None = None

    def bend(self, bow: float) -> None:
        """Set how far the middle stands off the straight line; also after an end has moved."""
        self.bow, self._points, self._head = bow, None, None

    def centre_line(self) -> QLineF:
        return QLineF(self.source.rect.center(), self.target.rect.center())

    def head(self) -> QPolygonF:
        if self._head is None:
            *_rest, before, tip = self.points[:: -1 if self.edge.backwards else 1]
            self._head = triangle(tip, unit(tip - before), 11)
        return self._head

    @property
    def points(self) -> list[QPointF]:
        if self._points is None:
            if self.bow:
                self._points = list(itertools.starmap(QPointF, self.curve(self.bow).tolist()))
            else:
                self._points = self._ends(self.target.rect.center(), self.source.rect.center())
        return self._points

    def _ends(self, leaving_for: QPointF, coming_from: QPointF) -> list[QPointF]:
        gap = 2 if self.edge.directed else 0
        start = self.source.border_towards(leaving_for, gap)
        return [start, self.target.border_towards(coming_from, gap)]

    def curve(self, bow: float) -> Floats:
        """The points that it would have with this bow."""
        a, b = self.source.rect.center(), self.target.rect.center()
        control = (a + b) / 2 + normal(unit(b - a)) * 2 * bow
        start, end = self._ends(control, control)
        return np.asarray(_BEZIER @ [start.toTuple(), control.toTuple(), end.toTuple()])

    def follow(self, points: list[QPointF]) -> None:
        self._points = points

    def up_to(self, share: float, forwards: bool = True) -> list[QPointF]:
        """The way from one end, as far as this share of its length."""
        points = self.points if forwards else self.points[::-1]
        left = share * sum(length(b - a) for a, b in itertools.pairwise(points))
        for index, (a, b) in enumerate(itertools.pairwise(points), 1):
            if left <= length(b - a):
                return [*points[:index], a + unit(b - a) * left]
            left -= length(b - a)
        return points

    def along(self, share: float) -> QPointF:
        return self.up_to(share)[-1]

    def longest_stretch(self) -> tuple[QPointF, QPointF]:
        """Of a wire, its longest leg; of a curve, its middle."""
        if self.bow:
            return self.along(0.3), self.along(0.7)
        if len(self.points) == 2:
            return self.points[0], self.points[1]
        return max(itertools.pairwise(self.points), key=lambda leg: length(leg[1] - leg[0]))

    def label_rect(self) -> QRectF:
        return around(self.along(self.label_share), *self.label_size())

    def label_size(self) -> tuple[float, float]:
        return max(advance(self.edge.label, 13) + 12, 22), 21

    def labels_at(self, shares: Sequence[float]) -> list[QRectF]:
        """Quicker than `along` for each."""
        points = np.array([point.toTuple() for point in self.points]) @ [1, 1j]
        ways = np.cumsum(abs(np.diff(points, prepend=points[0])))
        spots = np.interp(ways[-1] * np.array(shares), ways, points).tolist()
        size = self.label_size()
        return [around(QPointF(spot.real, spot.imag), *size) for spot in spots]

    def slide_label(self, room: Room) -> None:
        shares = (0.5,) if self.source is self.target else (0.5, 0.38, 0.62, 0.27, 0.73, 0.17)
        places = self.labels_at(shares)
        self.label_share = shares[places.index(room.take(as_boxes(places)))]

    def paint_label(self, brush: Brush) -> None:
        if self.edge.label:
            theme, lit = brush.theme, brush.marks.lit_edges
            tone = lit.get(self.key) or lit.get(self.key[::-1])
            colour = (
                theme.accent if self.key in brush.selected else theme.tones[tone] if tone else None
            )
            brush.box(
                self.label_rect(), theme.surface, colour or theme.outline, 2 if colour else 1, 3
            )
            brush.text(self.label_rect(), self.edge.label, 13, theme.ink)

    def distance_to(self, point: QPointF) -> float:
        if self.edge.label and self.label_rect().contains(point):
            return 0

        def from_segment(a: QPointF, b: QPointF) -> float:
            share = QPointF.dotProduct(point - a, b - a) / (length(b - a) ** 2 or 1)
            return length(a + (b - a) * min(max(share, 0), 1) - point)

        return min(itertools.starmap(from_segment, itertools.pairwise(self.points)))

    def paint(self, brush: Brush, tone_colour: QColor | None, grown: float = 1) -> None:
        theme, points = brush.theme, self.points
        if self.key in brush.selected:
            colour, width = theme.accent, 3.0
        else:
            colour, width = (
                (theme.line if self.edge.faint else theme.edge, 1.6)
                if tone_colour is None
                else (tone_colour, 3.4)
            )
        if self.edge.weight is not None:
            width = 0.6 + 4 * self.edge.weight
        brush.stroke(colour, width, self.edge.dashed)
        if grown < 1:
            points = self.up_to(grown)
        if not self.edge.directed:
            brush.painter.drawPolyline(QPolygonF(points))
            return
        points = points[::-1] if self.edge.backwards else points
        tip, head = points[-1], 8.5 + 2 * width
        body = [point for point in points[:-1] if length(tip - point) > head] or points[:1]
        direction = unit(tip - body[-1])
        brush.painter.drawPolyline(QPolygonF([*body, tip - direction * (head - 1)]))
        brush.arrowhead(tip, direction, colour, head)
