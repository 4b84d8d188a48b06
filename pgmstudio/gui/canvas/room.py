"""Finding free room on the canvas, so that labels, bubbles and edges keep clear of each other."""

from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from pgmstudio.gui.canvas.brush import around

_SIDES = {"below": (0, 1), "above": (0, -1), "right": (1, 0), "left": (-1, 0)}
_CORNERS = [(1, -1), (-1, -1), (1, 1), (-1, 1)]
_CROSSING_COST = 260
_REGION = 2000


def as_boxes(rects: Iterable[QRectF]) -> np.ndarray:
    """Rows of left, top, right, bottom."""
    return np.array([rect.getCoords() for rect in rects], float).reshape(-1, 4)


def enclosing(boxes: np.ndarray) -> QRectF:
    return QRectF(QPointF(*boxes[:, :2].min(axis=0)), QPointF(*boxes[:, 2:].max(axis=0)))


def touching(boxes: np.ndarray, rect: QRectF) -> np.ndarray:
    left, top, right, bottom = boxes.T
    found: np.ndarray = (
        (left <= rect.right())
        & (right >= rect.left())
        & (top <= rect.bottom())
        & (bottom >= rect.top())
    )
    return found


def crossings(boxes: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """For each box and each segment (x1, y1, x2, y2), whether they meet."""
    x1, y1, x2, y2 = segments.T
    left, top, right, bottom = boxes.T[:, :, None]
    overlaps = (
        (np.minimum(x1, x2) <= right)
        & (np.maximum(x1, x2) >= left)
        & (np.minimum(y1, y2) <= bottom)
        & (np.maximum(y1, y2) >= top)
    )
    # The segment's line passes between the box's corners.
    dx, dy = x2 - x1, y2 - y1
    off_centre = dx * (top + bottom - 2 * y1) - dy * (left + right - 2 * x1)
    found: np.ndarray = overlaps & (
        np.abs(off_centre) <= np.abs(dx) * (bottom - top) + np.abs(dy) * (right - left)
    )
    return found


def beside(rect: QRectF, width: float, height: float, side: str) -> list[QRectF]:
    """Places round a rectangle, the preferred side first and those further out last."""
    directions = [_SIDES[side], *(d for name, d in _SIDES.items() if name != side), *_CORNERS]
    places = []
    # Far out at a corner, a tag would seem to belong to another node.
    for gap, ring in ((5, directions), (28, directions), (50, directions[: len(_SIDES)])):
        for across, down in ring:
            room = gap - 3 if across and down else gap + 3 * abs(across)
            reach = QPointF(
                across * ((rect.width() + width) / 2 + room),
                down * ((rect.height() + height) / 2 + room),
            )
            places.append(around(rect.center() + reach, width, height))
    return places


class Room:
    """Boxes and line segments that new things should avoid."""

    def __init__(self, boxes: np.ndarray, segments: np.ndarray) -> None:
        self._boxes, self._segments = boxes, segments
        self._taken = np.empty((0, 4))
        self._region, self._in_region = QRectF(), self._taken

    def besides(self, taken: Iterable[QRectF]) -> "Room":
        return Room(np.vstack([self._boxes, self._taken, as_boxes(taken)]), self._segments)

    def _boxes_in(self, area: QRectF) -> np.ndarray:
        """The next area is mostly close by, so a large figure's boxes are sifted for both."""
        if not self._region.contains(area):
            self._region = area.adjusted(-_REGION, -_REGION, _REGION, _REGION)
            self._in_region = self._boxes[touching(self._boxes, self._region)]
        near = np.vstack([self._in_region, self._taken])
        found: np.ndarray = near[touching(near, area)]
        return found

    def take_if_free(self, places: Sequence[QRectF]) -> QRectF:
        """A null rectangle if every place would cover a box."""
        near = self._boxes_in(enclosing(as_boxes(places)))
        free = [place for place in places if not touching(near, place).any()]
        return self.take(free) if free else QRectF()

    def take(self, places: Sequence[QRectF], frame: QRectF | None = None) -> QRectF:
        """Occupy the least crowded place, within `frame` if any is; among equals, the earliest."""
        places = [place for place in places if frame is None or frame.contains(place)] or places
        wanted = as_boxes(places)
        area = enclosing(wanted).adjusted(-8, -8, 8, 8)
        near = self._boxes_in(area)
        far_corner = np.minimum(wanted[:, None, 2:] + 2, near[None, :, 2:])
        overlap = (far_corner - np.maximum(wanted[:, None, :2] - 2, near[None, :, :2])).clip(min=0)
        lines = self._segments[crossings(as_boxes([area]), self._segments)[0]]
        crossed = crossings(wanted + np.array([-4, -4, 4, 4]), lines).sum(axis=1)
        cost = (
            4 * overlap.prod(axis=2).sum(axis=1)
            + _CROSSING_COST * crossed
            + 6 * np.arange(len(places))
        )
        best = int(cost.argmin())
        self._taken = np.vstack([self._taken, wanted[best]])
        return places[best]
