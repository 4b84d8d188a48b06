"""The canvas as an image."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap

from pgmstudio.graphs.diagrams import drawn_diagram
from pgmstudio.gui.canvas import overlays
from pgmstudio.gui.canvas.brush import Brush
from pgmstudio.gui.canvas.camera import Camera
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.painting import full_bounds, paint_figure
from pgmstudio.gui.canvas.stage import Stage
from pgmstudio.gui.theme import Theme
from pgmstudio.model.document import Document

_MARGIN = 24
_MOST_PIXELS = 30_000_000
_LONGEST_SIDE = 16_000


def picture(stage: Stage, sharpness: float = 2) -> QImage:
    """The whole figure with its marks, at `sharpness` pixels a unit unless that is too many."""
    stage.settle()
    area = full_bounds(stage.figure, stage.picture_brush(QPainter()))
    area.adjust(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN + 20 * bool(stage.marks.legend))
    zoom = min(
        sharpness,
        math.sqrt(_MOST_PIXELS / (area.width() * area.height())),
        _LONGEST_SIDE / max(area.width(), area.height()),
    )
    image = QImage(
        math.ceil(area.width() * zoom), math.ceil(area.height() * zoom), QImage.Format.Format_RGB32
    )
    image.fill(stage.preferences.theme.canvas)
    with QPainter(image) as painter:
        painter.scale(zoom, zoom)
        painter.translate(-area.topLeft())
        brush = stage.picture_brush(painter)
        paint_figure(brush, stage.figure, QRectF(area), zoom)
        overlays.paint_legend(brush, area.bottomRight() - QPointF(_MARGIN, 8), 13)
    return image


def thumbnail(document: Document, theme: Theme, size: QSize, pixel_ratio: float) -> QPixmap:
    figure = Figure(document, drawn_diagram(document), circles=True, source=document)
    pixmap = QPixmap(size * pixel_ratio)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    # Closer together than the cards need, so that the circles stay large enough to see.
    figure.move(
        {key: centre * (1 if figure.is_wired else 0.55) for key, centre in figure.centres().items()}
    )
    camera, area = Camera(), figure.bounds().adjusted(-8, -8, 8, 8)
    camera.fit(area, QRectF(0, 0, size.width(), size.height()), 0.5)
    with QPainter(pixmap) as painter:
        painter.setTransform(camera.transform())
        paint_figure(Brush(painter, theme), figure, area, zoom=1)
    return pixmap
