"""The idea of mean field as a picture: fit one Gaussian to two peaks, by hand or by descent."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QSlider, QWidget

from pgmstudio.explain import gaussian_fit as words
from pgmstudio.explain.gaussian_fit import DEVIATIONS, NAMES, REACH, Fit
from pgmstudio.explain.text import Tone
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, form, row, show_value
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.i18n import _
from pgmstudio.inference.mean_field.two_peaks import Gaussian, TwoPeaks
from pgmstudio.model.errors import Error

_TICKS = 100
_FRAME_MILLISECONDS = 30
_MOST_FRAMES = 45
_BELOW_THE_SWITCH = 56
_MARGIN = 16
_NUDGE = 0.05
_FIRST_GUESS = Gaussian(1.0, 1.0)


class _Dial(QSlider):
    """A slider over real numbers. `on_move` hears the user only."""

    def __init__(
        self, name: str, low: float, high: float, on_move: Callable[[float], None]
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.name, self.reading = name, Label(wrap=False)
        self.setAccessibleName(name)
        self.setRange(round(low * _TICKS), round(high * _TICKS))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSingleStep(5)
        self.setPageStep(25)
        self.reading.setMinimumWidth(self.fontMetrics().horizontalAdvance("-00.00"))
        self.reading.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.valueChanged.connect(lambda ticks: on_move(ticks / _TICKS))

    def show_value(self, value: float) -> None:
        show_value(self, round(value * _TICKS))
        self.reading.say(f"{round(value, 2) + 0.0:.2f}")


class _Picture(Plot):
    """q is painted over the chart, so that it keeps up with the pointer."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__(preferences)
        self.q = _FIRST_GUESS
        self.setCursor(Qt.CursorShape.SizeAllCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.drawn:
            points = np.vstack([words.top_of(self.q), np.transpose(words.curve(self.q))])
            top, *line = (QPointF(*at) for at in self.drawn.transform.transform(points))
            theme = self._preferences.theme
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setClipRect(self.drawn.axes.adjusted(0, 0, 0, 2))
                painter.setPen(QPen(theme.tones[Tone.RESULT], 3))
                painter.drawPolyline(line)
                painter.setBrush(theme.surface)
                painter.drawEllipse(top, 7, 7)


class TwoPeaksPage(QWidget):
    """A page of the panel. While it shows, its picture covers the canvas."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._canvas, self._preferences = studio.canvas, studio.preferences
        self.p, self.fits = TwoPeaks(), list[Fit]()
        self._frames: list[Gaussian] = []
        self._job = Job(self, "")
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._timer.timeout.connect(self._next_frame)
        self.picture = _Picture(studio.preferences)
        self.picture.take_input(lambda x, y: self._by_hand(*words.with_top_at(x, y)), self._nudge)
        self.cover = QFrame(studio.canvas)
        self.cover.setObjectName("panel")
        self.cover.setAutoFillBackground(True)
        self.cover.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.picture.setParent(self.cover)
        self.cover.hide()
        studio.canvas.installEventFilter(self)
        self.mean = _Dial(
            _("Mean of q"), -REACH, REACH, lambda x: self._by_hand(x, self.picture.q.deviation)
        )
        self.deviation = _Dial(
            _("Deviation of q"), *DEVIATIONS, lambda x: self._by_hand(self.picture.q.mean, x)
        )
        self.apart = _Dial(_("Peaks apart"), 0, 8, lambda x: self._retarget(apart=x))
        self.left = _Dial(_("Left peak's share"), 0.05, 0.95, lambda x: self._retarget(left=x))
        self.divergences = {which: Label(role="strong") for which in NAMES}
        self.record = Sections(studio.preferences)

        def dials(*dials: _Dial) -> dict[str, QWidget | QLayout]:
            return {dial.name: row(dial, dial.reading) for dial in dials}

        minimisers = [
            row(
                self.divergences[which],
                button(_("Minimise {kl}").format(kl=name), partial(self._minimise, which)),
            )
            for which, name in NAMES.items()
        ]
        introduction = _(
            "Variational inference replaces a hard distribution p by the closest q of a simple "
            "family. Drag the top of q, or use the sliders, and watch the KL."
        )
        self.setLayout(
            column(
                Label(_("One Gaussian, two peaks"), "heading"),
                Label(introduction, "muted"),
                form(dials(self.mean, self.deviation, self.apart, self.left)),
                *minimisers,
                self.record,
                STRETCH,
            )
        )

    def showEvent(self, event: QShowEvent) -> None:
        self.cover.show()
        # Keys must not edit a model that cannot be seen.
        self.setFocus()
        self._show_target()

    def hideEvent(self, event: QHideEvent) -> None:
        self.cover.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self._show_target()
        return False

    def _show_target(self) -> None:
        self.cover.setGeometry(self._canvas.rect())
        room = self.cover.rect().adjusted(_MARGIN, _BELOW_THE_SWITCH, -_MARGIN, -_MARGIN)
        self.picture.show_chart(words.picture(self.p, self.fits)._replace(height=0))
        self.picture.setGeometry(room)
        self.apart.show_value(self.p.apart)
        self.left.show_value(self.p.left)
        self.record.show_sections([words.record(self.p, self.fits)])
        self._show_q(self.picture.q)

    def _show_q(self, q: Gaussian) -> None:
        self.picture.q = q
        self.picture.update()
        self.mean.show_value(q.mean)
        self.deviation.show_value(q.deviation)
        for which, text in words.divergences(q, self.p).items():
            self.divergences[which].say(text)

    def _by_hand(self, mean: float, deviation: float) -> None:
        self._stop()
        low, high = DEVIATIONS
        self._show_q(Gaussian(min(max(mean, -REACH), REACH), min(max(deviation, low), high)))

    def _nudge(self, across: int, down: int) -> None:
        q = self.picture.q
        self._by_hand(q.mean + _NUDGE * across, q.deviation + _NUDGE * down)

    def _retarget(self, **changes: float) -> None:
        self._stop()
        self.p, self.fits = self.p._replace(**changes), []
        self._show_target()

    def _minimise(self, as_mean_field: bool) -> None:
        self._stop()
        q, p = self.picture.q, self.p
        self._job.start(lambda _watch: Fit.of(as_mean_field, q, p), self._play)

    def _stop(self) -> None:
        self._job.drop()
        self._timer.stop()

    def _play(self, fit: Fit | Error) -> None:
        if isinstance(fit, Error):
            return
        self._fit = fit
        shown = _MOST_FRAMES if self._preferences.choices.motion else 0
        self._frames = [*fit.path[:shown], fit.path[-1]]
        self._timer.start()
        self._next_frame()

    def _next_frame(self) -> None:
        self._show_q(self._frames.pop(0))
        if not self._frames:
            self._timer.stop()
            self.fits.append(self._fit)
            self._show_target()
