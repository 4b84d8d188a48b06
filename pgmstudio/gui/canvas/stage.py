"""The canvas as a picture: it follows the document, shows the marks, and takes no input."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent

from pgmstudio.explain.text import Tone
from pgmstudio.graphs.lattice import layers
from pgmstudio.gui.canvas import overlays
from pgmstudio.gui.canvas.brush import Brush
from pgmstudio.gui.canvas.building import Builder, Draft, Plan, Scene
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.marks import Banner, Marks
from pgmstudio.gui.canvas.motion import Motion
from pgmstudio.gui.canvas.painting import full_bounds, is_legible, paint_figure
from pgmstudio.gui.canvas.viewport import TOP, Viewport, once_drawn
from pgmstudio.gui.freeing import let_go_later
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.ids import note_key
from pgmstudio.model.scenes import Area
from pgmstudio.model.selection import Selection
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_MOST_ANIMATED_NODES, _MOST_ANIMATED_BOWS, _MOST_NODES_CUT_AT_ONCE = 200, 80, 2000
_CAPTION_ROOM = 16


class Stage(Viewport):
    outdated = Signal()
    rebuilt = Signal()
    marked = Signal()

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session, preferences)
        self.builder = Builder(session, preferences, self.reel)
        self.scene = Scene()
        self.marks = self._all_marks = Marks()
        self._concealed = False
        self._heading_bottom = 0.0
        self._drawn_from = session.source
        self._draft = self.builder.drafting(self.scene)()
        self.shown_figure = self.builder.build(self._planned(self._draft))
        self._drafting = Job(self, "")
        self.notice: Banner | None = None
        self.switch_width = 0
        """How much of the top edge a switch covers."""
        self._bars = self.marks.beliefs
        self._travelled = 1.0
        self._notice_timer = QTimer(self, singleShot=True, interval=7000)
        self._notice_timer.timeout.connect(lambda: self.notify(""))
        self._node_motion, self._bar_motion, self._message_motion = (
            Motion(self, preferences) for _each in range(3)
        )
        session.changed.connect(self._follow)
        session.opening.connect(lambda: self.show_marks(Marks()))
        session.opened.connect(self._start_afresh)
        session.selection_changed.connect(self.update)
        session.refused.connect(lambda reason: self.notify(reason, Tone.FAULT))
        preferences.changed.connect(self._restyle)

    @property
    def circles(self) -> bool:
        return self.builder.circles(self.scene)

    @property
    def _is_large(self) -> bool:
        return self.session.is_large or self.scene.large

    @property
    def figure(self) -> Figure:
        """Unlike `shown_figure`, it is always that of the document as it is now."""
        self._catch_up()
        return self.shown_figure

    def rebuild(self, animate: bool = True) -> None:
        """A large model's figure is planned on another thread, and arrives a moment later."""
        drafting, model = self.builder.drafting(self.scene), self.session.model
        planning = self.builder.planning(self.scene)

        def work(_watch: Watch) -> Plan:
            layers(model)  # It remembers its answer, which the window's thread will ask for.
            return planning(drafting())

        def arrive(outcome: Plan | Error) -> None:
            self._take(self._planned() if isinstance(outcome, Error) else outcome, animate)

        self._node_motion.abandon()
        if self._is_large:
            self.is_drawn = False
            self.outdated.emit()
            self._drafting.start(work, arrive, after_painting=True)
        else:
            self._take(self._planned(), animate)

    def _planned(self, draft: Draft | None = None) -> Plan:
        return self.builder.planning(self.scene)(draft or self.builder.drafting(self.scene)())

    def _catch_up(self) -> None:
        if not self.is_drawn:
            self._take(self._planned(), animate=False)

    def _cut_again(self) -> None:
        if len(self.shown_figure.nodes) > _MOST_NODES_CUT_AT_ONCE:
            self.rebuild(animate=False)
        else:
            self._build(self._planned(self._draft), animate=False)

    def _take(self, plan: Plan, animate: bool) -> None:
        self._drafting.drop()
        if self._is_large:
            let_go_later(self, (self._draft, self.shown_figure))
        self._draft, self.is_drawn = plan.draft, True
        self._build(plan, animate)
        while self._put_off and self.is_drawn:
            self._put_off.pop(0)()

    def _build(self, plan: Plan, animate: bool) -> None:
        self._node_motion.abandon()
        before, self.shown_figure = self.shown_figure, self.builder.build(plan)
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
        animate &= not (self.figure.bows_edges and len(self.figure.edges) > _MOST_ANIMATED_BOWS)
        if animate and max(len(before.nodes), len(self.figure.nodes)) <= _MOST_ANIMATED_NODES:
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
        self._catch_up()
        self._node_motion.finish()
        super().settle()

    def _follow(self, before: Document) -> None:
        self.notify("")
        was, now = self._drawn_from, self.session.source
        self._drawn_from = now
        drawn = ("positions", "notes", "style", "sketch", "frames", "rival", "chain", "constraints")
        if before.model is not self.session.model or any(
            getattr(was, part) is not getattr(now, part) for part in drawn
        ):
            self._keeps_fit, space = False, self.shown_figure.diagram.space
            self.rebuild()
            self._fit_if_left(space)
            self._look()
        self.update()

    @once_drawn
    def _fit_if_left(self, space: tuple[bool, ...], or_cut_off: bool = False) -> None:
        if space != self.figure.diagram.space:
            self.fit()
        elif or_cut_off:
            self.fit_if_cut_off()

    def _start_afresh(self) -> None:
        self._heading_bottom = 0
        self._rewind()

    @once_drawn
    def _rewind(self) -> None:
        self.settle()
        self.reel.rewind()
        self.fit(animate=False)

    def _restyle(self) -> None:
        fits = self.is_drawn and self.shown_figure.scale == self.preferences.type_scale
        if not fits or self.preferences.presenting:
            self.rebuild(animate=False)
            if self._keeps_fit:
                self.fit(animate=False)
        self.update()

    def show_scene(self, scene: Scene) -> None:
        if scene != self.scene:
            self.scene, space = scene, self.shown_figure.diagram.space
            self.rebuild()
            self._fit_if_left(space, or_cut_off=True)

    def show_marks(self, marks: Marks, travel_milliseconds: float = 0) -> None:
        """Bars slide to their new lengths. A new message travels first, for as long as given."""
        self._all_marks, marks = marks, marks.concealed() if self._concealed else marks
        shown, changed = self._bars, marks.beliefs is not self.marks.beliefs
        self.marks = marks
        self._make_room_for(self._all_marks.banner)
        self.marked.emit()
        staged = self.preferences.presenting or self.session.source.visit
        if staged and not marks.messages:
            self._keep_whole()
        self._message_motion.play(travel_milliseconds, self._travel)
        if not changed:
            return
        old = {}
        if shown and marks.beliefs and self.is_drawn and is_legible(self.figure, self.camera.zoom):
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

    @once_drawn
    def _keep_whole(self) -> None:
        if self._keeps_fit and self._is_cut_off():
            self.fit(animate=False)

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

    def frame(self, framing: Area | None) -> None:
        self._heading_bottom = 0
        self._make_room_for(self._all_marks.banner)
        super().frame(framing)

    def _covered(self) -> tuple[float, float]:
        top, below = super()._covered()
        return max(top + _CAPTION_ROOM * self.scene.steps, self._heading_bottom), below

    def _final_bounds(self) -> QRectF:
        if self.reel.strip:
            return self.reel.area_of(self.reel.fitting()).adjusted(0, 0, 0, _CAPTION_ROOM)
        moving = self._node_motion.state() == Motion.State.Running
        figure = self.builder.build(self._planned(self._draft)) if moving else self.figure
        return full_bounds(figure, replace(self.brush(QPainter()), marks=self._all_marks))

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
        if not self.is_drawn:
            return
        with QPainter(self) as painter:
            brush, window = self.brush(painter), self._own_window()
            overlays.paint_grid(brush, self.rect(), self.camera.origin, self.devicePixelRatioF())
            brush.frame = self.camera.figure_rect(window.adjusted(2, TOP - 10, -2, -2))
            if self._given_up < 1:
                self._paint_figure(brush)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            size = self.preferences.choices.type_size
            if not self.figure.nodes and (hint := self.empty_hint()):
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
