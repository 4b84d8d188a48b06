"""Which time slices the canvas builds: those in view, and a few more on either side."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from pgmstudio.graphs.strip import Strip
from pgmstudio.gui.canvas.camera import Camera
from pgmstudio.gui.session import Session

_MOST_SLICES_IN_VIEW = 48
_FITTED_ZOOM = 0.75


class Cut(NamedTuple):
    """Wider slices would carry those in view away, unless the camera went along by `shift`."""

    strip: Strip
    times: range
    scrolls: bool
    scale: float
    shift: float


class Reel:
    """`strip` is None unless slices are drawn; `times` are those built. Areas are the figure's."""

    def __init__(self, session: Session, camera: Camera) -> None:
        self._session, self._camera = session, camera
        self.strip: Strip | None = None
        self.times = range(0)
        self.scrolls = False
        self._scale = 1.0
        self._window = QRectF()

    def cutting(self, scale: float, unrolled: bool) -> Callable[[], Cut]:
        """The camera is read now, so that any thread can choose the slices."""
        source, area = self._session.source, self._camera.figure_rect(self._window)
        first = self.in_view().start if self.scrolls and unrolled else 0
        old_pitch = self.strip.pitch / self._scale if self.strip else 0

        def cut() -> Cut:
            strip = Strip(source, scale)
            shift = first * (strip.pitch / scale - old_pitch)
            seen = _within(strip, area.translated(shift, 0), scale)
            times = _around(strip, seen, 2 + len(seen) // 4) if unrolled else strip.folded
            return Cut(strip, times, unrolled, scale, shift)

        return cut

    def load(self, cut: Cut | None) -> None:
        if cut is None:
            self.strip, self.times, self.scrolls = None, range(0), False
        else:
            self.strip, self.times, self.scrolls, self._scale, shift = cut
            self._camera.origin = self._camera.origin - QPointF(shift * self._camera.zoom, 0)

    def rewind(self) -> None:
        if self.strip:
            self._camera.look(self.area_of(range(1)).topLeft(), QPointF(), 1)

    def in_view(self) -> range:
        if self.strip is None or not self.scrolls:
            return self.times
        return _within(self.strip, self._camera.figure_rect(self._window), self._scale)

    @property
    def centre(self) -> int:
        middle = self._camera.to_figure(self._window.center()).x()
        return self.strip.time_at(middle * self._scale) if self.strip and self.scrolls else 0

    @property
    def place(self) -> int:
        """The slice in the middle, or the first or last once the strip's end is in view."""
        assert self.strip
        whole, seen = self.area_of(range(self.strip.length)), self._camera.figure_rect(self._window)
        if seen.left() <= whole.left():
            return 0
        return self.strip.length - 1 if seen.right() >= whole.right() else self.centre

    def follow(self, window: QRectF) -> bool:
        """Keep the camera on the strip and its slices derived. Return whether to build again."""
        self._window = window
        if self.strip is None:
            return False
        if self.scrolls:
            self._confine(self.strip)
        needed = _around(self.strip, self.in_view(), 0) if self.scrolls else self.times
        derived = self._session.derived_slices
        start = max(0, self.centre - len(derived) // 2)
        if not _holds(derived, needed) and start != self._session.shown_from:
            self._session.derive_from(start)
        return not _holds(self.times, needed)

    def _confine(self, strip: Strip) -> None:
        camera, window, derived = self._camera, self._window, self._session.derived_slices
        most = min(_MOST_SLICES_IN_VIEW, max(1, len(derived) // 3))
        least_zoom = window.width() * self._scale / (most * strip.pitch)
        if (
            strip.length > max(most, min(_MOST_SLICES_IN_VIEW, len(derived)))
            and camera.zoom < least_zoom
        ):
            camera.zoom_by(least_zoom / camera.zoom, window.center())
        whole, seen = self.area_of(range(strip.length)), camera.figure_rect(window)
        keep = min(seen.width(), whole.width()) / 4
        over = max(0, seen.left() + keep - whole.right()) + min(
            0, seen.right() - keep - whole.left()
        )
        camera.origin = camera.origin + QPointF(over * camera.zoom, 0)

    def at_usual_size(self, x: float) -> float:
        """Larger type widens the slices. This is the same place among slices of the usual width."""
        return _moved(x, self.strip, Strip(self.strip.source)) if self.strip else x

    def from_usual_size(self, x: float) -> float:
        return _moved(x, Strip(self.strip.source), self.strip) if self.strip else x

    def area_of(self, times: range) -> QRectF:
        assert self.strip
        left, top, right, bottom = (edge / self._scale for edge in self.strip.extent(times))
        return QRectF(QPointF(left, top), QPointF(right, bottom))

    def fitting(self) -> range:
        """As many slices as are legible at once, about the middle of the view."""
        assert self.strip
        if not self.scrolls:
            return self.times
        count = max(2, int(self._window.width() / (self.strip.pitch * _FITTED_ZOOM)))
        first = 0 if self.in_view().start == 0 else self.centre - count // 2
        first = max(0, min(first, self.strip.length - count))
        return range(first, min(first + count, self.strip.length))

    def offset_to(self, time: float) -> QPointF:
        """The pan that brings this slice to the middle, or an end of the strip to its edge."""
        assert self.strip
        whole, half = self.area_of(range(self.strip.length)), self._window.width() / 2 - 34
        half = min(half / self._camera.zoom, whole.width() / 2)
        x = min(
            max(self.strip.middle(time) / self._scale, whole.left() + half), whole.right() - half
        )
        return QPointF(self._window.center().x() - self._camera.to_window(QPointF(x, 0)).x(), 0)

    def beyond(self, key: int) -> int | None:
        """The slice of a variable that scrolling would bring in."""
        time = self.strip.time_of(key) if self.strip and self.scrolls else None
        return None if time in self.times else time


def _within(strip: Strip, area: QRectF, scale: float) -> range:
    first, last = (strip.time_at(x * scale) for x in (area.left(), area.right()))
    return range(first, min(last, first + 2 * _MOST_SLICES_IN_VIEW) + 1)


def _around(strip: Strip, seen: range, spare: int) -> range:
    """Arrows into the view start as far back as the longest link reaches."""
    more = strip.reach + spare
    return range(max(seen.start - more, 0), min(seen.stop + more, strip.length))


def _moved(x: float, old: Strip, new: Strip) -> float:
    return new.middle((x - old.middle(0)) / old.pitch)


def _holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop
