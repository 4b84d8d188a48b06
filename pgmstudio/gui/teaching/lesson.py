"""The open document's scenes: walking through them, and editing them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from pgmstudio.gui.dialogs import Role, ask
from pgmstudio.gui.teaching.recall import Recall, captured
from pgmstudio.i18n import _
from pgmstudio.inference.staging import lapses, own, strays, with_scenes
from pgmstudio.model.scenes import Scene

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window

_LONG_RUN, _STEPS_OF_A_LONG_RUN = 100, 10
_PAGES_WITHOUT_STEPS = ("idea", "run")


class Lesson(QObject):
    changed = Signal()
    turned = Signal()
    """Another scene is being shown."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._session, self._veil = window, window.studio.session, window.studio.veil
        self.recall = Recall(window)
        self._waiting: list[Callable[[], None]] = []
        self._set_up_for: Scene | None = None
        self._editing = False
        self._session.history.indexChanged.connect(self._follow_undo)
        self.recall.arrived.connect(self._catch_up)
        self._session.changed.connect(self.changed)
        window.files.may_save = self._keep_trial

    @property
    def scenes(self) -> tuple[Scene, ...]:
        return self._session.source.scenes

    @property
    def number(self) -> int | None:
        """Of the scene being shown, from 0."""
        visit = self._session.source.visit
        return visit.number if visit else None

    @property
    def scene(self) -> Scene | None:
        return None if self.number is None else self.scenes[self.number]

    @property
    def lapses(self) -> Sequence[str]:
        scene = self.scene
        return [*lapses(self._session.source, scene), *self.recall.lapses] if scene else ()

    def begin(self) -> None:
        """Another document was opened."""
        self._forget()
        self._veil.set_on(False)
        if self.scenes:
            self.show(0)

    def _forget(self) -> None:
        self._waiting.clear()
        self.recall.abandon()

    def show(self, number: int, at_end: bool = False) -> None:
        self._session.finishing_input.emit()
        self.recall.show(number, self.last_step if at_end else None)
        self._turned()

    def _turned(self) -> None:
        self._set_up_for = self.scene
        self.turned.emit()
        self.changed.emit()

    def _follow_undo(self) -> None:
        """Undo leads back to the scene in which the edit was made."""
        scene, before = self.scene, self._set_up_for
        if self._editing or not scene:
            return
        if not before or replace(scene, caption=before.caption, last=before.last) != before:
            self._forget()
            with self._session.announcing():
                self.recall.set_up(scene)
            self._turned()

    def leave(self) -> None:
        """Back to the user's own evidence."""
        self._session.finishing_input.emit()
        self._forget()
        self._veil.set_on(False)
        self._window.studio.practice.switch(False)
        self._session.swap(own(self._session.source))

    def neighbour(self, by: int) -> int | None:
        number = (-1 if self.number is None else self.number) + by
        return number if 0 <= number < len(self.scenes) else None

    def turn(self, by: int) -> None:
        if (number := self.neighbour(by)) is not None:
            self.show(number)

    def last_step(self) -> int:
        """Where the clicker leaves this scene. A run is not walked past the next scene's step."""
        scene, player, after = self.scene, self._window.player(), self.neighbour(1)
        if not (scene and player):
            return 0
        last = scene.last
        if after is not None and self.scenes[after].continues(scene) and last is None:
            last = self.scenes[after].step - 1
        return player.length if last is None else min(last, player.length)

    def _catch_up(self) -> None:
        self.changed.emit()
        while self._waiting and not self.recall.under_way:
            self._waiting.pop(0)()

    def forward(self) -> None:
        """A clicker's press: reveal, else take a step, else go to the next scene."""
        player = self._window.player()
        steps_on = player and (not self.scene or player.position < self.last_step())
        if self.recall.under_way:
            self._waiting.append(self.forward)
        elif self._veil.is_down and not (player and steps_on and player.position == 0):
            self._veil.lift()
        elif player and steps_on:
            player.step(1)
        elif self.neighbour(1) is not None:
            self.turn(1)
        elif self.scene:
            self._window.studio.canvas.notify(_("This is the last scene."))

    def back(self) -> None:
        scene, player = self.scene, self._window.player()
        if self.recall.under_way:
            self._waiting.append(self.back)
        elif player and (not scene or player.position > scene.step):
            player.step(-1)
        elif (number := self.neighbour(-1)) is not None:
            self.show(number, at_end=True)

    def _edit(self, text: str, scenes: Sequence[Scene], shown: int) -> bool:
        self._editing = True
        done = self._session.edit(text, lambda source: with_scenes(source, scenes, shown))
        self._editing, self._set_up_for = False, self.scene
        return done

    def _capture(self, panel: bool) -> Scene:
        scene, player = replace(captured(self._window), panel=panel), self._window.player()
        if scene.choices.get("page") in _PAGES_WITHOUT_STEPS:
            return replace(scene, last=scene.step)
        if player and player.length - scene.step > _LONG_RUN:
            return replace(scene, last=scene.step + _STEPS_OF_A_LONG_RUN)
        return scene

    def add(self, panel: bool = True) -> bool:
        """Capture a scene, after the one shown or else at the end."""
        scene = self._capture(panel)
        at = len(self.scenes) if self.number is None else self.number + 1
        self._forget()
        return self._edit(_("Capture a scene"), [*self.scenes[:at], scene, *self.scenes[at:]], at)

    def _keep_trial(self) -> bool:
        """A file holds only what a scene has captured. False if the user would rather not save."""
        if not strays(self._session.source):
            return True
        choice = ask(
            self._window,
            _("Keep what you changed in this scene?"),
            _("Its evidence or choices are no longer those that were captured."),
            {
                "add": (_("&Capture a scene"), Role.AcceptRole),
                "skip": (_("&Leave them out"), Role.DestructiveRole),
                "cancel": (_("Cancel"), Role.RejectRole),
            },
        )
        return self.add() if choice == "add" else choice == "skip"

    def _put(self, text: str, scene: Scene) -> None:
        if (at := self.number) is not None:
            self._edit(text, [*self.scenes[:at], scene, *self.scenes[at + 1 :]], at)

    def amend(self, text: str, **changes: Any) -> None:
        if self.scene:
            self._put(text, replace(self.scene, **changes))

    def recapture(self, panel: bool = True) -> None:
        """The caption stays, and so does the last step while it is still ahead."""
        scene = self._capture(panel)
        if old := self.scene:
            kept = old.last is not None and old.last >= scene.step and old.topic == scene.topic
            self._forget()
            self._put(
                _("Replace the scene"),
                replace(scene, caption=old.caption, last=old.last if kept else scene.last),
            )

    def move(self, by: int) -> None:
        if self.number is not None and (to := self.neighbour(by)) is not None:
            scenes = list(self.scenes)
            scenes.insert(to, scenes.pop(self.number))
            self._edit(_("Move the scene"), scenes, to)

    def delete(self) -> None:
        if (at := self.number) is not None:
            rest = [*self.scenes[:at], *self.scenes[at + 1 :]]
            self._forget()
            if self._edit(_("Delete the scene"), rest, min(at, len(rest) - 1)) and rest:
                self.show(min(at, len(rest) - 1))
