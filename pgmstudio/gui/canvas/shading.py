"""Painting pictures of pixels on any device."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter

from pgmstudio.explain.pixels import Picture
from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.brush import LEFT, RIGHT, Brush, advance, around, elided
from pgmstudio.gui.canvas.bulk import draw_boxes

_GAP, _MOST_THICK_FRAMES = 12, 500
_CAPTION_LINES = 1.7
# The same in both themes: a picture must not turn into its negative.
_WHITE, _BLACK = np.array([255, 255, 255]), np.array([20, 24, 31])


def places(pictures: Sequence[Picture], area: QRectF, type_size: int) -> list[QRectF]:
    """In as many columns as makes them largest, each with room for a caption above it."""
    if not pictures:
        return []
    caption, count = round(_CAPTION_LINES * type_size), len(pictures)
    wide = max(picture.layer.columns for picture in pictures)
    high = max(picture.layer.rows for picture in pictures)

    def pixel_size(across: int) -> float:
        down = math.ceil(count / across)
        return min(
            ((area.width() + _GAP) / across - _GAP) / wide,
            ((area.height() + _GAP) / down - _GAP - caption) / high,
        )

    across = max(range(1, count + 1), key=pixel_size)
    size = pixel_size(across)
    size = math.floor(size) if size > 3 else max(size, 0)
    right, down = size * wide + _GAP, size * high + _GAP + caption
    whole = around(area.center(), across * right - _GAP, math.ceil(count / across) * down - _GAP)
    return [
        QRectF(
            round(whole.x()) + index % across * right,
            round(whole.y()) + index // across * down + caption,
            size * picture.layer.columns,
            size * picture.layer.rows,
        )
        for index, picture in enumerate(pictures)
    ]


def paint_pictures(brush: Brush, pictures: Sequence[Picture], area: QRectF, type_size: int) -> None:
    """A type size of 0 leaves out the captions."""
    painter = brush.painter
    for picture, place in zip(pictures, places(pictures, area, type_size), strict=True):
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        _paint_shades(brush, picture, place)
        brush.box(place.adjusted(-1, -1, 0, 0), None, brush.theme.outline, radius=0)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_marks(brush, picture, place)
        if type_size:
            _paint_caption(brush, picture, place, type_size)


def _paint_shades(brush: Brush, picture: Picture, place: QRectF) -> None:
    painter, shades = brush.painter, picture.shades[..., None]
    colours = _WHITE + (_BLACK - _WHITE) * np.nan_to_num(shades).clip(0, 1)
    data = np.dstack([colours.round(), 255 * ~np.isnan(shades)]).astype(np.uint8)
    rows, columns = picture.shades.shape
    image = QImage(data.tobytes(), columns, rows, QImage.Format.Format_RGBA8888).copy()
    if brush.exhaustive:
        # Readers of PDF and SVG blur an enlarged image, and TikZ has none.
        for index, (row, column) in enumerate(np.ndindex(picture.shades.shape)):
            painter.fillRect(cell(picture, place, index), image.pixelColor(column, row))
        return
    # Hatching shows through the pixels that have no value.
    painter.fillRect(place, brush.theme.surface)
    if np.isnan(shades).any():
        painter.fillRect(place, QBrush(brush.theme.outline, Qt.BrushStyle.BDiagPattern))
    painter.setOpacity(0.45 if brush.marks.stale and not picture.of_findings else 1)
    painter.drawImage(place, image)
    painter.setOpacity(1)


def cell(picture: Picture, place: QRectF, index: int) -> QRectF:
    row, column = divmod(index, picture.layer.columns)
    size = place.width() / picture.layer.columns
    return QRectF(place.x() + column * size, place.y() + row * size, size, size)


def _paint_marks(brush: Brush, picture: Picture, place: QRectF) -> None:
    """A dot for a finding, and a frame for what is selected or marked on the graph."""
    layer, theme, marks = picture.layer, brush.theme, brush.marks
    size = place.width() / layer.columns
    tones, framed = {**marks.fills, **marks.outlines}, defaultdict(list)
    for index, variable in enumerate(layer.variables):
        if not picture.of_findings and variable.id in brush.findings:
            dot = around(cell(picture, place, index).center(), size * 0.4, size * 0.4)
            brush.box(dot, theme.tones[Tone.RESULT], radius=size * 0.2)
        if variable.id in brush.selected or variable.id in tones:
            framed[None if variable.id in brush.selected else tones[variable.id]].append(index)
    for tone, indices in framed.items():
        corners = np.column_stack(np.divmod(indices, layer.columns)[::-1]) * size
        corners += place.x() + 1, place.y() + 1
        width = min(3, size / 4 + 1) if len(indices) <= _MOST_THICK_FRAMES else 0
        brush.stroke(theme.accent if tone is None else theme.tones[tone], width)
        draw_boxes(brush.painter, np.hstack([corners, corners + size - 2]))


def _paint_caption(brush: Brush, picture: Picture, place: QRectF, size: int) -> None:
    height = _CAPTION_LINES * size
    line = QRectF(place.x(), place.y() - height, place.width(), height)
    title = elided(picture.title, line.width(), size, True)
    brush.text(line, title, size, brush.theme.ink, LEFT, bold=True)
    if advance(title, size, True) + advance(picture.key, size - 2) + _GAP < line.width():
        brush.text(line, picture.key, size - 2, brush.theme.muted, RIGHT)
