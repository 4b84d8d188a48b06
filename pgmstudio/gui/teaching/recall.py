"""Capturing what the window shows as a scene, and bringing the window back to one."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, QTimer, Signal

from pgmstudio.gui import remembering
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Choice, Remembered
from pgmstudio.gui.views import VIEWS
from pgmstudio.i18n import _
from pgmstudio.inference.derived import derived
from pgmstudio.inference.queries import METHODS
from pgmstudio.inference.staging import setting_of, staged, visiting
from pgmstudio.model.errors import Error
from pgmstudio.model.ids import template_of
from pgmstudio.model.scenes import Scene
from pgmstudio.model.selection import Selection

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window

_POLL_MILLISECONDS = 10


def _remembered(window: "Window") -> Remembered:
    studio = window.studio
    answers = studio.answers
    yield "marginals-by", Choice(answers.method, Literal[tuple(METHODS)], answers.use)
    if studio.pixels.has_grid:
        yield "grid", studio.pixels.switch
    yield from window.topic().remembered()


def captured(window: "Window") -> Scene:
    studio, session, key = window.studio, window.studio.session, window.bar.activities.choice
    session.finishing_input.emit()
    activity, setting = window.activities[key], setting_of(session.source)
    choices, used = remembering.give(_remembered(window), session.source.model)
    nodes, edges, _notes = session.selection
    used |= {*setting.variables, *map(template_of, nodes)}
    player = activity.shown_player()
    step = player.position if player else 0
    return Scene(
        activity=key,
        topic=activity.switch.choice if len(activity.table) > 1 else "",
        view=studio.views.chosen,
        setting=setting,
        choices=choices,
        selection=nodes,
        selected_edges=edges,
        step=step,
        # Unless the user has taken the camera, it follows the steps by itself.
        area=studio.canvas.framing if studio.canvas.steered or not step else None,
        hidden=studio.veil.on,
        practise=studio.practice.on,
        names={id: v.name for id, v in session.source.model.variable_by_id.items() if id in used},
    )


class Recall(QObject):
    """A run is made on another thread, so the scene's step is reached a little after the rest."""

    arrived = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._studio = window, window.studio
        self.lapses: list[str] = []
        """Sentences on the choices that could not be made."""
        self._refused: list[str] = []
        self._then: Callable[[], None] = lambda: None
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    @property
    def under_way(self) -> bool:
        return self._timer.isActive()

    def abandon(self) -> None:
        self._timer.stop()
        self.lapses = []

    def show(self, number: int, step: Callable[[], int] | None = None) -> None:
        """`step` is asked once the run is there, in place of the scene's own."""
        session, self.lapses = self._studio.session, []
        self._window.show_activity(None)
        try:
            source = staged(session.source, number)
            derived(source)
        except Error as error:
            source, self.lapses = visiting(session.source, number), [str(error)]
        session.swap(source)
        self.set_up(source.scenes[number], step)

    def set_up(self, scene: Scene, step: Callable[[], int] | None = None) -> None:
        """All of a scene that is not in the document."""
        studio = self._studio
        self._window.show_activity(None)
        studio.session.select(Selection())
        studio.practice.switch(False)
        studio.veil.set_on(scene.hidden)
        self._enter(scene)
        studio.canvas.frame(scene.area)
        self._then = partial(self._arrive, scene, step)
        self._timer.start()
        self._poll()

    def _enter(self, scene: Scene) -> None:
        window, views = self._window, self._studio.views
        key = scene.activity if scene.activity in window.activities else "query"
        activity = window.activities[key]
        offered = key == scene.activity and scene.view in VIEWS
        offered &= scene.topic in ("", *activity.offered)
        activity.switch.choose(
            scene.topic if scene.topic in activity.offered else activity.offered[0]
        )
        if not offered:
            self.lapses.append(_("This scene's activity or view is not on offer for this model."))
        activity.topic.start_afresh()
        views.choose(scene.view if scene.view in VIEWS and views.title(scene.view) else "graph")
        window.bar.activities.show_choice(key)
        self._refused = self._take(scene, running=False)
        window.show_activity(key)

    def _take(self, scene: Scene, running: bool) -> list[str]:
        variables = self._studio.session.source.model.variable_by_id
        renamed = {old: variables[id].name for id, old in scene.names.items() if id in variables}
        return remembering.take(_remembered(self._window), scene.choices, renamed, running)

    def _poll(self) -> None:
        topic = self._window.topic()
        jobs = [*topic.findChildren(Job), self._studio.data.job] if topic.shown_player() else []
        if not any(job.busy and job.description for job in jobs):
            self._timer.stop()
            self._then()

    def _arrive(self, scene: Scene, step: Callable[[], int] | None) -> None:
        window, studio = self._window, self._studio
        # The user may have gone to another activity while the run was being made.
        if window.bar.activities.choice == scene.activity:
            studio.canvas.frame(scene.area)
            if player := window.player():
                player.seek(step() if step else scene.step)
            studio.session.select(self._selection(scene))
            refused = self._take(scene, running=True)
            if refused := [*refused, *self._held_refusals(refused)]:
                sentence = _("These choices of the scene could not be made: {keys}.")
                self.lapses.append(sentence.format(keys=", ".join(refused)))
            studio.practice.switch(scene.practise)
            if scene.area:
                studio.canvas.frame(scene.area)
        self.arrived.emit()

    def _held_refusals(self, known: list[str]) -> list[str]:
        """A control may refuse only until it is filled, but an attribute is set just once."""
        held = (key for key, each in _remembered(self._window) if isinstance(each, Choice))
        return [key for key in held if key in self._refused and key not in known]

    def _selection(self, scene: Scene) -> Selection:
        figure = self._studio.canvas.figure
        return Selection(
            tuple(key for key in scene.selection if key >= 0 or key in figure.nodes),
            tuple(edge for edge in scene.selected_edges if edge[0] >= 0 or edge in figure.edges),
        ).within(self._studio.session.document)
