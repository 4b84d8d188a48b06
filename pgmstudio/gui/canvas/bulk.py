"""Thousands of plain shapes in a few calls. Qt reads the array, so none becomes an object."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform
from shiboken6 import wrapInstance

from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_BATCH = 1000


def draw_segments(painter: QPainter, segments: Floats, watch: Watch = UNWATCHED) -> None:
    """Rows of x1, y1, x2, y2."""
    _draw(painter.drawLines, QLineF, segments, watch)


def draw_kept_segments(painter: QPainter, segments: Floats) -> None:
    """Hairlines on pixels. Drawing the same ones again, as most repainting does, is one copy."""
    device, view = painter.device(), painter.transform()
    layer = _layer(
        np.asarray(segments, np.float64).tobytes(),
        painter.pen().color().rgba(),
        (view.m11(), view.m12(), view.m21(), view.m22(), view.dx(), view.dy()),
        (device.width(), device.height()),
        device.devicePixelRatioF(),
    )
    painter.resetTransform()
    painter.drawImage(0, 0, layer)
    painter.setTransform(view)


@functools.lru_cache(maxsize=1)
def _layer(
    segments: bytes, colour: int, view: tuple[float, ...], size: tuple[int, int], ratio: float
) -> QImage:
    layer = QImage(QSize(*size) * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    layer.setDevicePixelRatio(ratio)
    layer.fill(0)
    with QPainter(layer) as painter:
        painter.setTransform(QTransform(*view))
        painter.setPen(QPen(QColor.fromRgba(colour), 0))
        draw_segments(painter, np.frombuffer(segments))
    return layer


def draw_boxes(painter: QPainter, boxes: Floats, watch: Watch = UNWATCHED) -> None:
    """Rows of left, top, right, bottom."""
    rects = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    _draw(painter.drawRects, QRectF, rects, watch)


def _draw(draw: Callable[[Any, int], None], shape: type, rows: Floats, watch: Watch) -> None:
    packed = np.ascontiguousarray(rows, np.float64).reshape(-1, 4)
    for first in watch.over(range(0, len(packed), _BATCH)):
        batch = packed[first : first + _BATCH]
        draw(wrapInstance(batch.ctypes.data, shape), len(batch))
