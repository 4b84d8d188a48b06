"""A question's graph on paper, and with its tables over the canvas."""

import itertools
from collections.abc import Sequence

from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from pgmstudio.explain.listing import Section
from pgmstudio.explain.practice.questions import Question
from pgmstudio.graphs.diagrams import drawn_diagram
from pgmstudio.gui.canvas.brush import Brush, around
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.skeleton import Skeleton
from pgmstudio.gui.export.devices import Page
from pgmstudio.gui.export.picture import Shot
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.theme import Theme
from pgmstudio.gui.widgets.basics import PANEL_MARGINS, STRETCH, column, framed, row, scrolling
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.i18n import _
from pgmstudio.model.document import Document

_SQUEEZES = ((0.55, 0.6), (0.7, 0.6), (0.7, 0.7), (0.85, 0.7), (1, 0.7), (0.85, 0.85))
_CLEARANCE = QMarginsF(12, 18, 12, 18)
_LARGEST_ZOOM = 1.5


def graph_page(part: Document, theme: Theme) -> Page:
    """Circles need less room than the cards that the layout was made for."""
    figure = Figure(Skeleton(part, drawn_diagram(part), circles=True, source=part))
    centres = figure.centres()
    sizes = {key: node.rect.size().grownBy(_CLEARANCE) for key, node in figure.nodes.items()}
    for across, down in _SQUEEZES:
        moved = {key: QPointF(at.x() * across, at.y() * down) for key, at in centres.items()}
        boxes = [around(at, sizes[key].width(), sizes[key].height()) for key, at in moved.items()]
        if not any(a.intersects(b) for a, b in itertools.combinations(boxes, 2)):
            figure.move(moved)
            break
    shot = Shot(figure, Brush(QPainter(), theme))
    return shot.page(shot.area())


class _Graph(QWidget):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.part: Document | None = None
        self.setAccessibleName(_("The question's graph"))
        preferences.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.part is None:
            return
        theme, room = self._preferences.theme, QRectF(self.rect())
        page = graph_page(self.part, theme)
        width, height = page.size.width(), page.size.height()
        zoom = min(room.width() / width, room.height() / height, _LARGEST_ZOOM)
        with QPainter(self) as painter:
            painter.fillRect(room, theme.canvas)
            painter.translate(room.center() - QPointF(width, height) * zoom / 2)
            painter.scale(zoom, zoom)
            page.paint(painter, zoom)


class Cover(QFrame):
    """The canvas has other variables, findings and answers, so a question's model covers it."""

    def __init__(self, studio: Studio) -> None:
        # Within the canvas, all its widgets would be restyled with that, even while hidden.
        super().__init__(studio.canvas.parentWidget())
        self._canvas, self._preferences = studio.canvas, studio.preferences
        self.graph, self.tables = _Graph(studio.preferences), Sections(studio.preferences)
        self._beside = scrolling(framed(column(self.tables, STRETCH), margins=PANEL_MARGINS))
        layout = row(self.graph, self._beside, spacing=0)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setObjectName("panel")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.hide()
        studio.canvas.resized.connect(self._fit)
        studio.preferences.restyled.connect(self._dress)

    def _fit(self) -> None:
        self.setGeometry(self._canvas.geometry())

    def _dress(self) -> None:
        if not self.isHidden():
            self._preferences.dress(self)

    def show_question(self, question: Question | None) -> None:
        self.setVisible(question is not None)
        self._canvas.setUpdatesEnabled(question is None)
        self._fit()
        self._dress()
        if question:
            self.graph.part = question.part
            show_in_full(self.tables, question.tables)
            self._beside.setVisible(bool(question.tables))
            self.raise_()
            self.graph.update()


def show_in_full(view: Sections, sections: Sequence[Section]) -> None:
    """The page scrolls, and not each table within it."""
    view.show_sections(sections)
    for *_labels, grid in view.parts:
        grid.least_rows = grid.sheet.rows
        grid.updateGeometry()
