"""The canvas as a picture."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap

from pgmstudio.explain.pixels import Picture, pictures
from pgmstudio.graphs.diagrams import drawn_diagram
from pgmstudio.graphs.state_diagram import state_diagram
from pgmstudio.graphs.strip import Strip
from pgmstudio.gui.canvas import overlays
from pgmstudio.gui.canvas.brush import Brush
from pgmstudio.gui.canvas.camera import Camera
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.painting import full_bounds, paint_figure
from pgmstudio.gui.canvas.pixels import Pixels, Showing
from pgmstudio.gui.canvas.shading import paint_pictures
from pgmstudio.gui.canvas.skeleton import Skeleton
from pgmstudio.gui.canvas.stage import Stage
from pgmstudio.gui.export.devices import Page, image
from pgmstudio.gui.theme import LIGHT, PAPER, Theme
from pgmstudio.inference.derived import derived
from pgmstudio.model.document import Document
from pgmstudio.model.slice_edits import with_length
from pgmstudio.model.watch import UNWATCHED, Watch

_MARGIN = 24
_TYPE_SIZE = 13
_LEGEND_HEIGHT = 20
_THUMBNAIL_SLICES = 3
_PICTURE_SIDE = 360
_BANNER = QSizeF(680, 56)


class Shot(NamedTuple):
    """A figure with its marks, kept to be painted later."""

    figure: Figure
    brush: Brush
    pictures: Sequence[Picture] = ()
    with_graph: bool = True
    across: tuple[float, float] = (-math.inf, math.inf)
    """Of a strip of time slices, only the part in view is kept."""

    @classmethod
    def of(cls, stage: Stage) -> "Shot":
        stage.settle()
        brush = stage.picture_brush(QPainter())
        shot = cls(stage.figure, replace(brush, theme=PAPER) if brush.theme is LIGHT else brush)
        if stage.reel.scrolls:
            seen = stage.visible_area() | stage.reel.area_of(stage.reel.in_view())
            shot = shot._replace(across=(seen.left(), seen.right()))
        pixels = stage.findChild(Pixels)
        if pixels is None or pixels.showing is Showing.GRAPH:
            return shot
        return shot._replace(pictures=pixels.pictures, with_graph=pixels.showing is Showing.BOTH)

    def _graph_area(self) -> QRectF:
        area = full_bounds(self.figure, self.brush) if self.with_graph else QRectF()
        area.setLeft(max(area.left(), self.across[0]))
        area.setRight(min(area.right(), self.across[1]))
        return area

    def _pictures_area(self) -> QRectF:
        """In a row to the right of the graph, and as tall as it."""
        graph = self._graph_area()
        side = max(graph.height(), _PICTURE_SIDE)
        return QRectF(graph.right() + _MARGIN, graph.top(), side * len(self.pictures), side)

    def area(self) -> QRectF:
        """The figure, with room for its legend and banner."""
        marks = self.brush.marks
        top = _MARGIN + _BANNER.height() * bool(marks.banner)
        bottom = _MARGIN + _LEGEND_HEIGHT * bool(marks.legend)
        area = self._graph_area() | self._pictures_area() if self.pictures else self._graph_area()
        area = area.adjusted(-_MARGIN, -top, _MARGIN, bottom)
        legend = _MARGIN + overlays.legend_width(marks.legend, _TYPE_SIZE)
        lacking = max(0, max(legend, _BANNER.width() * bool(marks.banner)) - area.width())
        return area.adjusted(-lacking / 2, 0, lacking / 2, 0)

    def page(self, area: QRectF, watch: Watch = UNWATCHED) -> Page:
        # Whole points as well as whole pixels, so that no page has an unpainted edge.
        size = QSizeF(math.ceil(area.width() / 4) * 4, math.ceil(area.height() / 4) * 4)
        sheet = QRectF(QPointF(), size)

        def paint(painter: QPainter, zoom: float) -> None:
            brush = replace(self.brush, painter=painter, watch=watch)
            painter.fillRect(sheet, brush.theme.canvas)
            painter.translate(-area.topLeft())
            if self.with_graph:
                paint_figure(brush, self.figure, QRectF(area), zoom)
            if self.pictures:
                room = self._pictures_area()
                size = round(_TYPE_SIZE * room.height() / _PICTURE_SIDE)
                paint_pictures(brush, self.pictures, room, size)
            painter.translate(area.topLeft())
            overlays.paint_legend(brush, sheet.bottomRight() - QPointF(_MARGIN, 8), _TYPE_SIZE)
            if banner := brush.marks.banner:
                overlays.paint_heading(brush, sheet, banner, _TYPE_SIZE, 0)

        return Page(size, paint, watch)


def page_of(stage: Stage, watch: Watch = UNWATCHED) -> Page:
    """The whole figure with its marks."""
    shot = Shot.of(stage)
    return shot.page(shot.area(), watch)


def picture(stage: Stage, watch: Watch = UNWATCHED) -> QImage:
    return image(page_of(stage, watch))


def thumbnail(document: Document, theme: Theme, size: QSize, pixel_ratio: float) -> QPixmap:
    pixmap = QPixmap(size * pixel_ratio)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    if images := [each for each in pictures(document, {}, None, None) if each.of_findings]:
        with QPainter(pixmap) as painter:
            paint_pictures(Brush(painter, theme), images, QRectF(QPointF(), QSizeF(size)), 0)
        return pixmap
    chain = document.only_chain
    diagram = state_diagram(chain) if chain else drawn_diagram(document)
    if document.slices:
        strip, document = Strip(document), derived(with_length(document, _THUMBNAIL_SLICES))
        diagram = replace(strip.cut(drawn_diagram(document), range(_THUMBNAIL_SLICES)), bands=())
    figure = Figure(Skeleton(document, diagram, circles=True, source=document))
    # Closer together than the cards need, so that the circles stay large enough to see.
    figure.move(
        {
            key: centre * (1 if figure.is_wired or chain else 0.55)
            for key, centre in figure.centres().items()
        }
    )
    camera, area = Camera(), figure.bounds().adjusted(-8, -8, 8, 8)
    camera.fit(area, QRectF(0, 0, size.width(), size.height()), 0.5)
    with QPainter(pixmap) as painter:
        painter.setTransform(camera.transform())
        paint_figure(Brush(painter, theme), figure, area, zoom=1)
    return pixmap
