"""Thousands of plain shapes in one call. Qt reads the array, so no object is made for each."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter
from shiboken6 import wrapInstance

from pgmstudio.model.table import Floats


def draw_segments(painter: QPainter, segments: Floats) -> None:
    """Rows of x1, y1, x2, y2."""
    _draw(painter.drawLines, QLineF, segments)


def draw_boxes(painter: QPainter, boxes: Floats) -> None:
    """Rows of left, top, right, bottom."""
    _draw(painter.drawRects, QRectF, np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]))


def _draw(draw: Callable[[Any, int], None], shape: type, rows: Floats) -> None:
    packed = np.ascontiguousarray(rows, np.float64).reshape(-1, 4)
    if len(packed):
        draw(wrapInstance(packed.ctypes.data, shape), len(packed))
