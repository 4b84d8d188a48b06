"""Curves on a logarithmic axis. matplotlib draws them off the window's thread."""

import threading
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from pgmstudio.explain.listing import Curves
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.theme import Theme
from pgmstudio.model.errors import Error

_FLOOR = 1e-16
_DASHES = ("-", "--", ":")
_one_at_a_time = threading.Lock()


class _Drawn(NamedTuple):
    """`axes` is in pixels, and spans x from 0 to `last`."""

    image: QImage
    axes: QRectF
    last: int


def _draw(curves: Curves, size: QSize, ratio: float, theme: Theme, type_size: int) -> _Drawn:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    ink, last = theme.muted.name(), max(len(values) for _name, _tone, values in curves.series)
    figure = Figure(
        (size.width() / 72, size.height() / 72),
        72 * ratio,
        facecolor=theme.surface.name(),
        layout="constrained",
    )
    canvas, axes = (
        FigureCanvasAgg(figure),
        figure.add_subplot(facecolor="none", yscale="log", xlim=(0, last)),
    )
    for (name, tone, values), dashes in zip(curves.series, _DASHES, strict=False):
        heights, marker = [max(value, _FLOOR) for value in values], "o" if last < 30 else ""
        axes.plot(
            range(1, len(values) + 1),
            heights,
            dashes,
            color=theme.tones[tone].name(),
            label=name,
            marker=marker,
            ms=4,
            clip_on=False,
        )
    axes.set_xlabel(curves.x_title, color=ink, fontsize=type_size - 2, labelpad=1)
    axes.locator_params("x", integer=True)
    axes.tick_params(which="both", colors=ink, labelsize=type_size - 3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(theme.outline.name())
    figure.legend(
        loc="outside upper center",
        ncols=2,
        frameon=False,
        labelcolor=theme.ink.name(),
        fontsize=type_size - 2,
        borderpad=0,
    )
    pixels, (width, height) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    image = QImage(pixels, width, height, QImage.Format.Format_RGBA8888).copy()
    image.setDevicePixelRatio(ratio)
    box = axes.bbox
    return _Drawn(
        image,
        QRectF(box.x0 / ratio, (height - box.y1) / ratio, box.width / ratio, box.height / ratio),
        last,
    )


class Plot(QWidget):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self._job = Job(self, "")
        self.curves: Curves | None = None
        self.drawn: _Drawn | None = None
        self._asked: object = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(190)

    def show_curves(self, curves: Curves) -> None:
        if self.curves and curves.series != self.curves.series:
            self.drawn = None
        self.curves = curves
        self.setAccessibleName(", ".join(name for name, _tone, _values in curves.series))
        self._redraw()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def _redraw(self) -> None:
        curves, preferences = self.curves, self._preferences
        look = (
            self.size().expandedTo(QSize(220, 0)),
            self.devicePixelRatioF(),
            preferences.theme,
            preferences.choices.type_size,
        )
        if curves is None or (curves.series, look) == self._asked:
            return
        self._asked = (curves.series, look)

        def work(_watch: object) -> _Drawn:
            with _one_at_a_time:
                return _draw(curves, *look)

        self._job.start(work, self._take)

    def _take(self, outcome: _Drawn | Error) -> None:
        self.drawn = None if isinstance(outcome, Error) else outcome
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.drawn and self.curves:
            image, axes, last = self.drawn
            with QPainter(self) as painter:
                painter.drawImage(0, 0, image)
                x = axes.x() + axes.width() * self.curves.cursor / last
                painter.fillRect(
                    QRectF(x - 0.5, axes.y(), 1, axes.height()), self._preferences.theme.ink
                )
