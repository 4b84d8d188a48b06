"""Finding free room on the canvas, so that labels, bubbles and edges keep clear of each other."""

import functools
import itertools
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from pgmstudio.graphs.spacing import rings

_SIDES = {"below": (0, 1), "above": (0, -1), "right": (1, 0), "left": (-1, 0)}
_CORNERS = [(1, -1), (-1, -1), (1, 1), (-1, 1)]
_CROSSING_COST = 260
_REGION = 2000
_SPOT_PITCH, _SPOT_SIZE = np.array([240, 150]), np.array([230, 120])
_OUTWARDS = np.array([-1, -1, 1, 1])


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


@functools.cache
def _ways_out(side: str) -> tuple[np.ndarray, np.ndarray]:
    """Directions and gaps: the preferred side first and those further out last."""
    directions = [_SIDES[side], *(d for name, d in _SIDES.items() if name != side), *_CORNERS]
    # Far out at a corner, a tag would seem to belong to another node.
    rings = (5, directions), (28, directions), (50, directions[: len(_SIDES)])
    ways = np.array([(x, y, gap) for gap, ring in rings for x, y in ring])
    across, down, gaps = ways.T
    return ways[:, :2], np.where(across * down, gaps - 3, gaps + 3 * abs(across))[:, None]


def beside(rect: QRectF, width: float, height: float, side: str) -> np.ndarray:
    """Boxes round a rectangle."""
    (directions, gaps), half = _ways_out(side), np.array([width, height]) / 2
    first, last = as_boxes([rect]).reshape(2, 2)
    centres = (first + last) / 2 + directions * ((last - first) / 2 + half + gaps)
    return np.hstack([centres - half, centres + half])


def free_spot(boxes: np.ndarray, middle: QPointF) -> QPointF:
    """The nearest place for a card, on a grid round `middle`."""
    first = (boxes[:, :2] - _SPOT_SIZE / 2 - middle.toTuple()) / _SPOT_PITCH
    last = (boxes[:, 2:] + _SPOT_SIZE / 2 - middle.toTuple()) / _SPOT_PITCH
    cells = np.hstack([np.ceil(first), np.floor(last) + 1])
    taken = set[tuple[int, int]]()
    for left, top, right, bottom in cells.astype(int).tolist():
        taken.update(itertools.product(range(left, right), range(top, bottom)))
    free = next(cell for cell in rings(0, 0) if cell not in taken)
    return middle + QPointF(*(_SPOT_PITCH * free).tolist())


def _overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each box and each other, the width and height that they share, or minus the gap."""
    near_corner = np.maximum(boxes[:, None, :2], others[:, :2])
    shared: np.ndarray = np.minimum(boxes[:, None, 2:], others[:, 2:]) - near_corner
    return shared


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

    def take_if_free(self, places: np.ndarray) -> QRectF:
        """A null rectangle if every place would cover a box."""
        shared = _overlaps(places, self._boxes_in(enclosing(places))).min(axis=2)
        free = places[(shared < 0).all(axis=1)]
        return self.take(free) if len(free) else QRectF()

    def take(self, places: np.ndarray) -> QRectF:
        """Occupy the least crowded of these boxes; among equals, the earliest."""
        area = enclosing(places).adjusted(-8, -8, 8, 8)
        overlaps = _overlaps(places + 2 * _OUTWARDS, self._boxes_in(area)).clip(min=0)
        cost = 4 * overlaps.prod(axis=2).sum(axis=1) + 6 * np.arange(len(places))
        if len(self._segments):
            lines = self._segments[crossings(as_boxes([area]), self._segments)[0]]
            cost += _CROSSING_COST * crossings(places + 4 * _OUTWARDS, lines).sum(axis=1)
        best = places[cost.argmin()]
        self._taken = np.vstack([self._taken, best])
        left, top, right, bottom = best.tolist()
        return QRectF(left, top, right - left, bottom - top)
