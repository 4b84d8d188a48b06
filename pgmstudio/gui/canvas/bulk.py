"""Thousands of plain shapes in a few calls. Qt reads the array, so none becomes an object."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter
from shiboken6 import wrapInstance

from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_BATCH = 1000


def draw_segments(painter: QPainter, segments: Floats, watch: Watch = UNWATCHED) -> None:
    """Rows of x1, y1, x2, y2."""
    _draw(painter.drawLines, QLineF, segments, watch)


def draw_boxes(painter: QPainter, boxes: Floats, watch: Watch = UNWATCHED) -> None:
    """Rows of left, top, right, bottom."""
    rects = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    _draw(painter.drawRects, QRectF, rects, watch)


def _draw(draw: Callable[[Any, int], None], shape: type, rows: Floats, watch: Watch) -> None:
    packed = np.ascontiguousarray(rows, np.float64).reshape(-1, 4)
    for first in watch.over(range(0, len(packed), _BATCH)):
        batch = packed[first : first + _BATCH]
        draw(wrapInstance(batch.ctypes.data, shape), len(batch))
