"""Steering the camera: fitting, framing, following and flying."""

import functools
import math
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from pgmstudio.gui.canvas.camera import Camera
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.canvas.motion import Motion
from pgmstudio.gui.canvas.painting import is_legible
from pgmstudio.gui.canvas.reel import Reel
from pgmstudio.gui.canvas.room import enclosing
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.model.scenes import Area

TOP = 58
_SIDE, _BOTTOM, _CLEAR_BELOW = 34, 44, 14
_MOST_REFITTED_NODES = 50
_SMALL_IN_PRESENT, _FOLLOWING_ZOOM = 0.9, 1.25
_FURTHEST_FLIGHT = 50_000


_View = TypeVar("_View", bound="Viewport")
_Given = ParamSpec("_Given")


def once_drawn(
    method: Callable[Concatenate[_View, _Given], None],
) -> Callable[Concatenate[_View, _Given], None]:
    """While a figure is on its way, calls wait for it, in order."""

    def call(view: _View, /, *arguments: _Given.args, **keywords: _Given.kwargs) -> None:
        if view.is_drawn:
            method(view, *arguments, **keywords)
        else:
            view._put_off.append(functools.partial(method, view, *arguments, **keywords))

    return call


class Viewport(QWidget):
    """A subclass supplies the figure and its marks."""

    looked = Signal()
    """The camera has moved."""
    resized = Signal()
    marks: Marks

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self.session, self.preferences = session, preferences
        self.camera = Camera()
        self.reel = Reel(session, self.camera)
        self.steered = False
        """Whether the user has panned or zoomed since the last fit."""
        self._keeps_fit, self._given_up = True, 0.0
        self._framed: Area | None = None
        self._camera_motion = Motion(self, preferences)
        self.is_drawn = True
        """If not, a large model's figure is on its way, and the last one is still in sight."""
        self._put_off: list[Callable[[], None]] = []

    @property
    def figure(self) -> Figure:
        raise NotImplementedError

    def _cut_again(self) -> None:
        """The same diagram again, for the time slices that are now in view."""
        raise NotImplementedError

    def _final_bounds(self) -> QRectF:
        """What a fit shows, once nodes have stopped moving."""
        raise NotImplementedError

    def _covered(self) -> tuple[float, float]:
        """How much of the height, at the top and at the bottom, is no place for nodes."""
        return TOP, _CLEAR_BELOW

    def settle(self) -> None:
        """End any movement, so that what is pointed at stays put."""
        self._camera_motion.finish()

    def give_way(self, share: float) -> None:
        """Leave this share of the width, on the right, to pictures. At 1 no figure is drawn."""
        if share != self._given_up:
            self._given_up = share
            self.fit_if_cut_off()
            self.update()

    def _own_window(self) -> QRectF:
        return QRectF(0, 0, self.width() * (1 - self._given_up or 1), self.height())

    def visible_area(self) -> QRectF:
        return self.camera.figure_rect(self._own_window())

    def _inner_window(self) -> QRectF:
        top, below = self._covered()
        return self._own_window().adjusted(_SIDE, top, -_SIDE, -max(_BOTTOM, below))

    @once_drawn
    def fit(self, animate: bool = True) -> None:
        """Show everything, and go on doing so as the window is resized."""
        goal, scale = Camera(), self.preferences.type_scale
        goal.fit(
            self._final_bounds(), self._inner_window(), scale * (1.15 if self.figure.nodes else 1)
        )
        self._fly_to(goal, animate)
        self._keeps_fit, self.steered = True, False

    @property
    def framing(self) -> Area | None:
        """The part in view, whatever the window's size; None if that is simply all of it."""
        self.settle()
        area, scale = self.camera.figure_rect(self._inner_window()), self.figure.scale
        whole = not self.steered and self.visible_area().contains(self._final_bounds())
        if self._framed or self._keeps_fit or whole:
            return self._framed
        left, right = (self.reel.at_usual_size(x * scale) for x in (area.left(), area.right()))
        return left, area.y() * scale, right - left, area.height() * scale

    @once_drawn
    def frame(self, framing: Area | None) -> None:
        """Show this part, and go on doing so as the window is resized."""
        if framing is None:
            self.fit(animate=False)
            return
        x, top, width, height = framing
        left, right = map(self.reel.from_usual_size, (x, x + width))
        sides = (left, top, right - left, height)
        goal, area = Camera(), QRectF(*(side / self.figure.scale for side in sides))
        goal.fit(area, self._inner_window(), math.inf)
        self._fly_to(goal, animate=False)
        self._keeps_fit, self.steered, self._framed = False, True, framing

    @once_drawn
    def fit_if_cut_off(self) -> None:
        """After a change of view or style, unless the user has zoomed in on a large model."""
        if self._keeps_fit or self._is_cut_off():
            self.fit()

    def _is_cut_off(self) -> bool:
        top, below = self._covered()
        seen = self._own_window().adjusted(10, top - 8, -10, -below)
        small = len(self.figure.nodes) <= _MOST_REFITTED_NODES
        return small and not self.camera.figure_rect(seen).contains(self._final_bounds())

    @once_drawn
    def reveal(self, keys: list[int]) -> None:
        """Bring these nodes, or at least the first, into view at a legible size."""
        if keys and (time := self.reel.beyond(keys[0])) is not None:
            steered = self.steered
            self.show_slice(time)
            self.steered = steered
        nodes = self.figure.nodes
        if not (keys := [key for key in keys if key in nodes]):
            return
        first, area = nodes[keys[0]], enclosing(nodes.boxes_of(keys))
        legible = is_legible(self.figure, self.camera.zoom)
        if self._close_in_on(area):
            return
        if legible and self.visible_area().contains(area):
            return
        goal, zoom = Camera(), self.camera.zoom if legible else self.preferences.type_scale
        goal.fit(area.adjusted(-60, -60, 60, 60), self._inner_window(), zoom)
        if not is_legible(self.figure, goal.zoom):
            goal.look(first.rect.center(), self._inner_window().center(), zoom)
        seen = self.visible_area()
        level = seen.top() <= area.top() and area.bottom() <= seen.bottom()
        if self.reel.scrolls and level and goal.zoom == self.camera.zoom:
            # Slide along the strip, but not past its end.
            whole, half = self.figure.bounds(), seen.width() / 2 - 20
            x = max(min(area.center().x(), whole.right() - half), whole.left() + half)
            goal.look(QPointF(x, seen.center().y()), self._own_window().center(), zoom)
        self._fly_to(goal, animate=legible)
        self._keeps_fit = False

    def _close_in_on(self, nodes: QRectF) -> bool:
        """In Present, the camera follows the steps of a graph that is too small when whole."""
        if self.steered or self.reel.strip or not self.preferences.presenting:
            return False
        whole, goal, window = Camera(), Camera(), self._inner_window()
        whole.fit(self.figure.bounds(), window, math.inf)
        area = nodes.adjusted(-20, -30, 20, 30)
        for message in self.marks.messages:
            for key in self.figure.nodes.keys() & message[:2]:
                area |= self.figure.nodes[key].rect
        goal.fit(area, window, _FOLLOWING_ZOOM)
        if whole.zoom >= _SMALL_IN_PRESENT or goal.zoom < _SMALL_IN_PRESENT:
            return False
        seen = self.camera.figure_rect(window.adjusted(120, 0, -120, 0))
        if self.camera.zoom < goal.zoom - 0.2 or not seen.contains(area):
            self._fly_to(goal, animate=True)
            self._keeps_fit = False
        return True

    @once_drawn
    def look_at(self, area: QRectF) -> None:
        """Fill the window with this part of the figure."""
        goal = Camera()
        goal.fit(area, self._inner_window(), self.preferences.type_scale * 1.15)
        self._fly_to(goal, animate=True)
        self._keeps_fit = False

    def _fly_to(self, goal: Camera, animate: bool) -> None:
        self._framed = None
        camera, origin, zoom = self.camera, self.camera.origin, self.camera.zoom

        def frame(share: float) -> None:
            camera.origin = origin + (goal.origin - origin) * share
            camera.zoom = zoom + (goal.zoom - zoom) * share
            self._look()

        near = (goal.origin - origin).manhattanLength() < _FURTHEST_FLIGHT
        self._camera_motion.play(240 if animate and near else 0, frame)

    @once_drawn
    def _look(self) -> None:
        """After the camera has moved, build the time slices that have come into view."""
        if self.reel.follow(self._own_window()) and self.is_drawn:
            self._cut_again()
        self.looked.emit()
        self.update()

    @once_drawn
    def show_slice(self, time: float) -> None:
        if self.reel.scrolls:
            self._take_camera()
            self.pan(self.reel.offset_to(time))

    def pan(self, offset: QPointF) -> None:
        self._take_camera()
        self.camera.origin = self.camera.origin + offset
        self._look()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        self._take_camera()
        self.camera.zoom_by(factor, self._own_window().center() if about is None else about)
        self._look()

    def _take_camera(self) -> None:
        self._camera_motion.finish()
        self._keeps_fit, self.steered, self._framed = False, True, None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()
        self._look()
        if self._keeps_fit or self._framed:
            self.frame(self._framed)
