"""What is painted on the window rather than on the figure: the grid, banners and the legend."""

import functools
import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.brush import LEFT, Brush, advance, metrics
from pgmstudio.gui.canvas.marks import Banner, Key

_GRID, _KEY_GAP = 24, 18
_CENTRED_LINES = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)


@functools.lru_cache(maxsize=4)
def _grid_tile(background: int, dot: int, ratio: float) -> QPixmap:
    tile = QPixmap(round(_GRID * 4 * ratio), round(_GRID * 4 * ratio))
    tile.setDevicePixelRatio(ratio)
    tile.fill(QColor(background))
    with QPainter(tile) as painter:
        for x in range(0, _GRID * 4, _GRID):
            for y in range(0, _GRID * 4, _GRID):
                painter.fillRect(QRectF(x, y, 1.5, 1.5), QColor(dot))
    return tile


def paint_grid(brush: Brush, window: QRect, origin: QPointF, ratio: float) -> None:
    tile = _grid_tile(brush.theme.canvas.rgb(), brush.theme.line.rgb(), ratio)
    shift = QPointF(math.floor(-origin.x()) % _GRID, math.floor(-origin.y()) % _GRID)
    brush.painter.drawTiledPixmap(QRectF(window), tile, shift)


def _banner_box(window: QRectF, banner: Banner, size: int) -> QRectF:
    room = QRectF(0, 0, min(window.width() - 60, 620), 1000)
    return metrics(size).boundingRect(room, _CENTRED_LINES, banner.text).adjusted(-13, -7, 13, 7)


def heading_box(window: QRectF, banner: Banner, size: int, switch_width: int) -> QRectF:
    """At the top: beside the switch if there is room, otherwise under it."""
    box = _banner_box(window, banner, size)
    left = max((window.width() - box.width()) / 2, switch_width + 24)
    fits = left + box.width() <= window.width() - 8
    box.moveTo(
        left if fits else (window.width() - box.width()) / 2,
        10 if fits else min(2.2 * size + 20, 56),
    )
    return box


def paint_heading(
    brush: Brush, window: QRectF, banner: Banner, size: int, switch_width: int
) -> None:
    _paint_banner(brush, heading_box(window, banner, size, switch_width), banner, size)


def paint_notice(brush: Brush, window: QRectF, banner: Banner, size: int) -> None:
    box = _banner_box(window, banner, size)
    box.moveTo((window.width() - box.width()) / 2, window.height() - box.height() - 40)
    _paint_banner(brush, box, banner, size)


def _paint_banner(brush: Brush, box: QRectF, banner: Banner, size: int) -> None:
    theme, colour = brush.theme, brush.theme.tones[banner.tone]
    plain = banner.tone is Tone.PLAIN
    brush.box(
        box,
        theme.surface if plain else theme.wash(colour, 0.13),
        theme.outline if plain else colour,
        1.2,
        8,
    )
    brush.text(box.adjusted(11, 0, -11, 0), banner.text, size, theme.ink, _CENTRED_LINES)


def paint_hint(brush: Brush, window: QRectF, text: str, size: int) -> None:
    brush.text(window.adjusted(60, 0, -60, 0), text, size + 2, brush.theme.muted, _CENTRED_LINES)


def _sample_width(key: Key) -> int:
    return 2 if key.sample == "tick" else 18


def legend_width(keys: Sequence[Key], size: int) -> float:
    return sum(advance(key.text, size) + _sample_width(key) + 7 + _KEY_GAP for key in keys)


def paint_legend(brush: Brush, corner: QPointF, size: int) -> None:
    """One line that ends at the corner."""
    theme, right, height = brush.theme, corner.x(), size + 10
    for key in reversed(brush.marks.legend):
        sample_width, width = _sample_width(key), legend_width([key], size) - _KEY_GAP
        line = QRectF(right - width, corner.y() - height, width, height)
        brush.box(line.adjusted(-6, 0, 6, 0), theme.canvas)
        colour, middle = theme.tones[key.tone], line.center().y()
        if key.sample == "badge":
            brush.box(QRectF(line.x() + 2, middle - 7, 14, 14), colour, radius=7)
        elif key.sample == "dashes":
            brush.stroke(colour, 1.6, dashed=True)
            brush.painter.drawLine(QPointF(line.x(), middle), QPointF(line.x() + 18, middle))
        elif key.sample == "fill":
            brush.box(
                QRectF(line.x(), middle - 7, 18, 14), theme.wash(colour, 0.2), colour, radius=3
            )
        else:
            thickness = 16 if key.sample == "tick" else 3
            brush.painter.fillRect(
                QRectF(line.x(), middle - thickness / 2, sample_width, thickness), colour
            )
        brush.text(line.adjusted(sample_width + 7, 0, 4, 0), key.text, size, theme.muted, LEFT)
        right = line.x() - _KEY_GAP
