"""Which part of the figure the window shows."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

_LEAST_ZOOM, _MOST_ZOOM = 0.0005, 6.0


class Camera:
    """`origin` is where the figure's (0, 0) falls in the window."""

    def __init__(self) -> None:
        self.origin = QPointF()
        self.zoom = 1.0

    def transform(self) -> QTransform:
        return QTransform(self.zoom, 0, 0, self.zoom, self.origin.x(), self.origin.y())

    def to_figure(self, point: QPointF) -> QPointF:
        return (point - self.origin) / self.zoom

    def to_window(self, point: QPointF) -> QPointF:
        return point * self.zoom + self.origin

    def figure_rect(self, window: QRectF) -> QRectF:
        return QRectF(self.to_figure(window.topLeft()), self.to_figure(window.bottomRight()))

    def look(self, at: QPointF, from_window_point: QPointF, zoom: float) -> None:
        self.zoom = min(max(zoom, _LEAST_ZOOM), _MOST_ZOOM)
        self.origin = from_window_point - at * self.zoom

    def zoom_by(self, factor: float, about: QPointF) -> None:
        self.look(self.to_figure(about), about, self.zoom * factor)

    def fit(self, area: QRectF, window: QRectF, most: float) -> None:
        ratios = (window.width() / max(area.width(), 1), window.height() / max(area.height(), 1))
        self.look(area.center(), window.center(), min(most, *ratios))
