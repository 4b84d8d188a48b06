"""The canvas as a picture: it follows the document, marks and camera, and takes no input."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from pgmstudio.explain.text import Tone
from pgmstudio.graphs.diagrams import Diagram, drawn_diagram, folded
from pgmstudio.gui.canvas import overlays
from pgmstudio.gui.canvas.brush import Brush
from pgmstudio.gui.canvas.camera import Camera
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.marks import Banner, Marks
from pgmstudio.gui.canvas.motion import Motion
from pgmstudio.gui.canvas.painting import full_bounds, is_legible, paint_figure
from pgmstudio.gui.canvas.pictures import for_stepping, own_layout
from pgmstudio.gui.canvas.reel import Reel
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.i18n import _
from pgmstudio.model.document import Document, Point
from pgmstudio.model.ids import note_key
from pgmstudio.model.model import Kind
from pgmstudio.model.scenes import Area
from pgmstudio.model.selection import Selection
from pgmstudio.model.table import Floats

_MOST_ANIMATED_NODES = 200
_MARGINS = (34, 58, 34, 44)
_CAPTION_ROOM = 16
_LEAST_GAP, _GAP_FOR_WIRES, _GAP_FOR_BUBBLES = 20, 50, 110
_SMALL_IN_PRESENT, _FOLLOWING_ZOOM = 0.9, 1.25
_FURTHEST_FLIGHT = 50_000


class Scene(NamedTuple):
    """Which diagram to show. In `steps`, nodes follow the document's style for stepping.

    A `preview` is drawn in place of the open document, and its nodes cannot be touched.
    """

    diagram: Callable[[Document], Diagram] = drawn_diagram
    steps: bool = False
    preview: Document | None = None


class Stage(QWidget):
    rebuilt = Signal()
    marked = Signal()
    looked = Signal()
    """The camera has moved."""

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self.session, self.preferences = session, preferences
        self.camera = Camera()
        self.reel = Reel(session, self.camera)
        self.scene = Scene()
        self.marks = self._all_marks = Marks()
        self._concealed = False
        self._heading_bottom = 0.0
        self.moved: dict[int, Point] = {}
        """Where the user has dragged the nodes of a transient diagram."""
        self._moved_among: frozenset[int] = frozenset()
        self._drawn_from = session.source
        self.figure = self._build()
        self.notice: Banner | None = None
        self.switch_width = 0
        """How much of the top edge a switch covers."""
        self._given_up = 0.0
        self._bars = self.marks.beliefs
        self._travelled = 1.0
        self._keeps_fit = True
        self.steered = False
        """Whether the user has panned or zoomed since the last fit."""
        self._framed: Area | None = None
        self._notice_timer = QTimer(self, singleShot=True, interval=7000)
        self._notice_timer.timeout.connect(lambda: self.notify(""))
        self._node_motion, self._bar_motion, self._message_motion, self._camera_motion = (
            Motion(self, preferences) for _each in range(4)
        )
        session.changed.connect(self._follow)
        session.opening.connect(lambda: self.show_marks(Marks()))
        session.opened.connect(self._start_afresh)
        session.selection_changed.connect(self.update)
        session.refused.connect(lambda reason: self.notify(reason, Tone.FAULT))
        preferences.changed.connect(self._restyle)

    @property
    def circles(self) -> bool:
        style = self.session.document.style
        if self.session.model.kind is Kind.FORNEY_GRAPH:
            return True
        return style.circles_in_steps if self.scene.steps else style.circles

    def _build(self) -> Figure:
        session, steps = self.session, self.scene.steps
        if preview := self.scene.preview:
            drawn = self.scene.diagram(preview)
            figure = Figure(preview, drawn, self.circles, self.preferences.type_scale)
            for item in figure.items:
                item.movable = item.connectable = False
            return figure
        document = for_stepping(session.document) if steps else session.document
        diagram, source = self.scene.diagram(document), None
        unplaced = document is not session.document or (
            session.source.plates and (steps or not session.folded)
        )
        if session.source.slices and not (unplaced or diagram.of_clusters):
            unrolled = steps or not session.folded
            diagram = self.reel.cut(diagram, self.preferences.type_scale, unrolled)
            document = replace(document, positions={})
            return Figure(document, diagram, self.circles, self.preferences.type_scale)
        self.reel.put_away()
        if unplaced and not diagram.of_clusters:
            diagram = replace(diagram, transient=True)
            document = replace(document, positions=own_layout(document.model), notes={})
        elif not diagram.of_clusters:
            diagram, source = folded(diagram) if session.folded else diagram, session.source
        if diagram.transient:
            keys = frozenset(node.key for node in diagram.nodes)
            self.moved, self._moved_among = (self.moved if keys == self._moved_among else {}), keys
            diagram = replace(diagram, positions={**diagram.positions, **self.moved})
        figure = Figure(document, diagram, self.circles, self.preferences.type_scale, source)
        if self.preferences.presenting and len(figure.items) <= _MOST_ANIMATED_NODES:
            # The drawing was made for smaller type, so its nodes grow only while they stay apart.
            has_bubbles = figure.is_wired and (steps or diagram.transient)
            gap = _GAP_FOR_WIRES if figure.is_wired else _LEAST_GAP
            gap = _GAP_FOR_BUBBLES if has_bubbles else gap
            scale = max(1, figure.scale * figure.elbow_room(gap))
            if scale < figure.scale:
                return Figure(document, diagram, self.circles, scale, source)
        return figure

    def rebuild(self, animate: bool = True) -> None:
        self._node_motion.abandon()
        before, self.figure = self.figure, self._build()
        self.camera.zoom *= self.figure.scale / before.scale
        animate &= self.figure.scale == before.scale
        nodes, edges, notes = self.session.selection
        self.session.select(
            Selection(
                tuple(key for key in nodes if key >= 0 or key in self.figure.nodes),
                tuple(edge for edge in edges if edge[0] >= 0 or edge in self.figure.edges),
                notes,
            )
        )
        if animate and len(self.figure.items) <= _MOST_ANIMATED_NODES:
            self._glide_from(before.centres())
        self.rebuilt.emit()
        self.update()

    def _glide_from(self, starts: dict[int, QPointF]) -> None:
        """Nodes slide to their new places; a new factor comes out of its last variable."""
        figure, ends = self.figure, self.figure.centres()
        for node in figure.diagram.nodes:
            if node.key not in starts and node.members and node.members[-1] in starts:
                starts[node.key] = starts[node.members[-1]]
        moving = [
            key
            for key in ends
            if key in starts and (ends[key] - starts[key]).manhattanLength() > 12
        ]

        def frame(share: float) -> None:
            figure.move(
                ends | {key: starts[key] + (ends[key] - starts[key]) * share for key in moving}
            )
            self.update()

        if moving:
            self._node_motion.play(260, frame)

    def settle(self) -> None:
        """End any movement of nodes or the camera, so that what is pointed at stays put."""
        self._node_motion.finish()
        self._camera_motion.finish()

    def _follow(self, before: Document) -> None:
        self.notify("")
        was, now = self._drawn_from, self.session.source
        self._drawn_from = now
        drawn = ("positions", "notes", "style", "sketch", "frames", "rival", "chain", "constraints")
        if before.model is not self.session.model or any(
            getattr(was, part) is not getattr(now, part) for part in drawn
        ):
            self._keeps_fit, space = False, self.figure.diagram.space
            self.rebuild()
            if space != self.figure.diagram.space:
                self.fit()
            self._look()
        self.update()

    def _start_afresh(self) -> None:
        self.settle()
        self._heading_bottom = 0
        self.reel.rewind()
        self.fit(animate=False)

    def _restyle(self) -> None:
        if self.figure.scale != self.preferences.type_scale or self.preferences.presenting:
            self.rebuild(animate=False)
        self.update()

    def show_scene(self, scene: Scene) -> None:
        if scene != self.scene:
            self.scene, space = scene, self.figure.diagram.space
            self.rebuild()
            self.fit() if space != self.figure.diagram.space else self.fit_if_cut_off()

    def show_marks(self, marks: Marks, travel_milliseconds: float = 0) -> None:
        """Bars slide to their new lengths. A new message travels first, for as long as given."""
        self._all_marks, marks = marks, marks.concealed() if self._concealed else marks
        shown, changed = self._bars, marks.beliefs is not self.marks.beliefs
        self.marks = marks
        self._make_room_for(self._all_marks.banner)
        self.marked.emit()
        staged = self.preferences.presenting or self.session.source.visit
        if staged and self._keeps_fit and not marks.messages and self._is_cut_off():
            self.fit(animate=False)
        self._message_motion.play(travel_milliseconds, self._travel)
        if not changed:
            return
        old = {}
        if shown and marks.beliefs and is_legible(self.figure, self.camera.zoom):
            names = (
                self.session.model.variable_by_id.get(item.key)
                for item in self.figure.nodes_in(self.visible_area())
            )
            old = {
                v.name: shown[v.name]
                for v in names
                if v and v.name in shown and v.name in marks.beliefs
            }
        delay = travel_milliseconds * 0.7 / (travel_milliseconds + 170)

        def frame(share: float) -> None:
            self._bars = marks.beliefs
            if share < 1 and marks.beliefs:
                moved = max(0, (share - delay) / (1 - delay))
                self._bars = {
                    name: _between(start, marks.beliefs[name], moved) for name, start in old.items()
                }
            self.update()

        self._bar_motion.play(travel_milliseconds + 170 if old else 0, frame)

    def _make_room_for(self, banner: Banner | None) -> None:
        """A large or low heading would cover nodes. The room stays, so that they move but once."""
        if banner and (self.preferences.presenting or (self.scene.steps and self._keeps_fit)):
            size = self.preferences.choices.type_size
            box = overlays.heading_box(self._own_window(), banner, size, self.switch_width)
            if box.bottom() + 14 > self._heading_bottom:
                self._heading_bottom = box.bottom() + 14
                self.fit_if_cut_off()

    def conceal(self, hidden: bool) -> None:
        if hidden != self._concealed:
            self._concealed = hidden
            self.show_marks(self._all_marks)

    def _travel(self, share: float) -> None:
        self._travelled = share
        self.update()

    def notify(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        self.notice = Banner(text, tone) if text else None
        self.setAccessibleDescription(text)
        if text:
            self._notice_timer.start()
        self.update()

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
        left, top, right, bottom = _MARGINS
        return self._own_window().adjusted(
            left, max(top + _CAPTION_ROOM * self.scene.steps, self._heading_bottom), -right, -bottom
        )

    def _final_bounds(self) -> QRectF:
        if self.reel.strip:
            return self.reel.area_of(self.reel.fitting()).adjusted(0, 0, 0, _CAPTION_ROOM)
        figure = self._build() if self._node_motion.state() == Motion.State.Running else self.figure
        return full_bounds(figure, replace(self.brush(QPainter()), marks=self._all_marks))

    def fit(self, animate: bool = True) -> None:
        """Show everything, and go on doing so as the window is resized."""
        goal, scale = Camera(), self.preferences.type_scale
        goal.fit(
            self._final_bounds(), self._inner_window(), scale * (1.15 if self.figure.items else 1)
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

    def frame(self, framing: Area | None) -> None:
        """Show this part, and go on doing so as the window is resized."""
        self._heading_bottom = 0
        self._make_room_for(self._all_marks.banner)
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

    def fit_if_cut_off(self) -> None:
        """After a change of view or style, unless the user has zoomed in on a large model."""
        if self._keeps_fit or self._is_cut_off():
            self.fit()

    def _is_cut_off(self) -> bool:
        small = len(self.figure.items) <= _MOST_ANIMATED_NODES // 4
        seen = self.camera.figure_rect(self._inner_window().adjusted(-24, -8, 24, 30))
        return small and not seen.contains(self._final_bounds())

    def reveal(self, keys: list[int]) -> None:
        """Bring these nodes, or at least the first, into view at a legible size."""
        if keys and (time := self.reel.beyond(keys[0])) is not None:
            steered = self.steered
            self.show_slice(time)
            self.steered = steered
        area = QRectF()
        for key in filter(self.figure.nodes.__contains__, keys):
            area |= self.figure.nodes[key].rect
        legible = is_legible(self.figure, self.camera.zoom)
        if area.isNull() or self._close_in_on(area):
            return
        if legible and self.visible_area().contains(area):
            return
        goal, zoom = Camera(), self.camera.zoom if legible else self.preferences.type_scale
        goal.fit(area.adjusted(-60, -60, 60, 60), self._inner_window(), zoom)
        if not is_legible(self.figure, goal.zoom):
            first = next(self.figure.nodes[key] for key in keys if key in self.figure.nodes)
            goal.look(first.rect.center(), self._inner_window().center(), zoom)
        seen = self.visible_area()
        level = seen.top() <= area.top() and area.bottom() <= seen.bottom()
        if self.reel.scrolls and level and goal.zoom == self.camera.zoom:
            goal.origin.setY(self.camera.origin.y())
        self._fly_to(goal, animate=legible)
        self._keeps_fit = False

    def _close_in_on(self, nodes: QRectF) -> bool:
        """In Present, the camera follows the steps of a graph that is too small when whole."""
        if self.steered or self.reel.strip or not self.preferences.presenting:
            return False
        whole, goal, window = Camera(), Camera(), self._inner_window()
        whole.fit(self.figure.bounds(), window, math.inf)
        area = nodes.adjusted(-20, -30, 20, 30)
        for message in self._all_marks.messages:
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

    def _look(self) -> None:
        """After the camera has moved, build the time slices that have come into view."""
        if self.reel.follow(self._own_window()):
            self.rebuild(animate=False)
        self.looked.emit()
        self.update()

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
        self._look()
        if self._keeps_fit or self._framed:
            self.frame(self._framed)

    def brush(self, painter: QPainter) -> Brush:
        selection = self.session.selection
        return Brush(
            painter,
            self.preferences.theme,
            self.marks,
            self.session.document.findings,
            self.preferences.probability,
            self._bars,
            {*selection.nodes, *selection.edges, *map(note_key, selection.notes)},
            weight=self.preferences.line_weight,
        )

    def picture_brush(self, painter: QPainter) -> Brush:
        """For a copy of the canvas: nothing selected, and nothing in motion."""
        return replace(
            self.brush(painter),
            selected=(),
            hovered_state=None,
            exhaustive=True,
            bars=self.marks.beliefs,
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            brush, window = self.brush(painter), self._own_window()
            overlays.paint_grid(brush, self.rect(), self.camera.origin, self.devicePixelRatioF())
            brush.frame = self.camera.figure_rect(window.adjusted(2, _MARGINS[1] - 10, -2, -2))
            if self._given_up < 1:
                self._paint_figure(brush)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            size = self.preferences.choices.type_size
            if not self.figure.items and (hint := self.empty_hint()):
                overlays.paint_hint(brush, window, hint, size)
            overlays.paint_legend(brush, QPointF(self.width() - 18, self.height() - 8), size - 1)
            if banner := brush.marks.banner:
                overlays.paint_heading(brush, window, banner, size, self.switch_width)
            if self.notice:
                overlays.paint_notice(brush, window, self.notice, size)

    def _paint_figure(self, brush: Brush) -> None:
        painter = brush.painter
        painter.setClipRect(self._own_window().toRect())
        painter.setTransform(self.camera.transform())
        paint_figure(brush, self.figure, self.visible_area(), self.camera.zoom, self._travelled)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_input(brush)
        painter.resetTransform()
        painter.setClipping(False)

    def paint_input(self, brush: Brush) -> None:
        """Handles and previews, in the figure's units."""

    def empty_hint(self) -> str:
        return _("Double-click to add a variable.\nThen drag from its handles to connect it.")


def _between(start: Floats, end: Floats, share: float) -> Floats:
    return start + (end - start) * share if len(start) == len(end) else end
