"""Shows a chart, which is drawn off the window's thread."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from pgmstudio.explain.charts import Chart
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.settings import USUAL_TYPE_SIZE
from pgmstudio.gui.widgets.basics import ARROWS
from pgmstudio.gui.widgets.charting import Drawn, Look, drawn, fingerprint
from pgmstudio.model.errors import Error

_LEAST_SIZE = QSize(220, 120)
_LINES_OF_TEXT = 7
_SHIFTED_STRIDE = 10


class Plot(QWidget):
    """Charts may arrive faster than they are drawn: those in between are skipped."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self._job = Job(self, "")
        self.chart: Chart | None = None
        self.drawn: Drawn | None = None
        self._asked: object = None
        self._on_point: Callable[[float, float], object] = lambda x, y: None
        self._on_arrow: Callable[[int, int], object] = lambda across, down: None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        preferences.changed.connect(self._fit_height)
        preferences.changed.connect(self._redraw)

    def take_input(
        self, on_point: Callable[[float, float], object], on_arrow: Callable[[int, int], object]
    ) -> None:
        """A press or a drag gives data coordinates; a key gives steps across and down."""
        self._on_point, self._on_arrow = on_point, on_arrow
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_chart(self, chart: Chart | None) -> None:
        if chart is None or self.chart is None or _subject(chart) != _subject(self.chart):
            self._job.drop()
            self.drawn = self._asked = None
        self.chart = chart
        if chart:
            self._fit_height()
            self.setAccessibleName(", ".join(filter(None, _subject(chart))))
        self.setVisible(chart is not None)
        self._redraw()
        self.update()

    def _fit_height(self) -> None:
        if self.chart and self.chart.height:
            larger = self._preferences.choices.type_size - USUAL_TYPE_SIZE
            height = self.chart.height + _LINES_OF_TEXT * larger
            # What large type adds is given back before the page would scroll.
            self.setMinimumHeight(min(height, self.chart.height - larger))
            self.setMaximumHeight(height)
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        elif self.chart:
            self.setMinimumHeight(_LEAST_SIZE.height())
            self.setMaximumHeight(self.screen().virtualSize().height())
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(-1, self.maximumHeight() if self.chart and self.chart.height else -1)

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:  # As on moving to a projector.
            self._redraw()
        return super().event(event)

    def _redraw(self) -> None:
        chart, preferences = self.chart, self._preferences
        if chart is None or self._job.busy or not self.isVisible():
            return
        size = self.size().expandedTo(QSize(_LEAST_SIZE.width(), 0))
        look = Look(
            size, self.devicePixelRatioF(), preferences.theme, preferences.choices.type_size
        )
        asked = (fingerprint(chart), look)
        if asked != self._asked:
            self._asked = asked
            self._job.start(partial(drawn, chart, look), self._take, after_painting=True)

    def _take(self, outcome: Drawn | Error) -> None:
        self.drawn = None if isinstance(outcome, Error) else outcome
        self.update()
        self._redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.drawn and event.buttons() & Qt.MouseButton.LeftButton:
            self._on_point(*self.drawn.data_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._on_arrow(
                *(by * (_SHIFTED_STRIDE if shifted else 1) for by in ARROWS[event.key()])
            )
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.drawn and self.chart:
            cursor = self.chart.cursor
            with QPainter(self) as painter:
                painter.setOpacity(1 if self.isEnabled() else 0.4)
                painter.drawImage(0, 0, self.drawn.image)
                if cursor is not None:
                    painter.fillRect(self.drawn.cursor_at(cursor), self._preferences.theme.ink)


def _subject(chart: Chart) -> list[str]:
    """While this stays the same, the old picture stands until the new one is ready."""
    return [chart.y_title, *(series.name for series in chart.series), chart.x_title]
