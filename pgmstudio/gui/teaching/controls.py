"""The parts for teaching, joined to each other and to the menu Scenes."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from pgmstudio.gui.actions import SEPARATOR, Entry, Keys, Submenu
from pgmstudio.gui.teaching.hiding import Hiding
from pgmstudio.gui.teaching.lesson import Lesson
from pgmstudio.gui.teaching.present import Present
from pgmstudio.gui.teaching.scene_bar import SceneBar
from pgmstudio.i18n import _

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window

_DRAWING = ("cut", "paste", "duplicate", "delete", "rename", "add-", "join", "tool-", "layout")
"""How the ids begin of the commands whose keys do nothing in Present."""


class Teaching(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self.studio = window, window.studio
        self.lesson, self.present, self.hiding = Lesson(window), Present(window), Hiding(window)
        self.bar = SceneBar(self)
        self.lesson.turned.connect(self._show_panel)
        self.studio.session.ready.connect(self.lesson.begin)
        for signal in (self.lesson.changed, self.present.changed, self.studio.veil.changed):
            signal.connect(self.bar.refresh)

    def keep_keys(self) -> None:
        """A hidden menu bar has no keys, so the window takes those that Present needs."""
        actions = self._window.menus.by_id.items()
        self._window.addActions([action for id, action in actions if not id.startswith(_DRAWING)])

    def _show_panel(self) -> None:
        if scene := self.lesson.scene:
            self.present.fold_bar()
            self.present.show_panel(scene.panel)
            self.present.narrow_panel()

    def _capture(self) -> None:
        if not self.lesson.add(self.present.panel_wanted or not self.present.on):
            return
        if self.present.on:
            self.studio.canvas.notify(_("The scene is captured."))
        else:
            self.bar.type_caption()

    def _replace(self) -> None:
        self.lesson.recapture(self.present.panel_wanted)
        self.studio.canvas.notify(_("The scene now holds what you see."))

    def _flip(self, name: str, text: str) -> None:
        if scene := self.lesson.scene:
            self.lesson.amend(text, **{name: not getattr(scene, name)})
        if scene := self.lesson.scene:
            switches: dict[str, Callable[[bool], None]] = {
                "hidden": self.studio.veil.set_on,
                "practise": self.studio.practice.switch,
                "panel": self.present.show_panel,
            }
            switches[name](getattr(scene, name))

    def _end_title(self) -> str:
        scene = self.lesson.scene
        if scene and scene.last is not None:
            return _("&End at this step (now at {step})").format(step=scene.last)
        return _("&End at this step")

    def _may_end_here(self) -> bool:
        return bool(self.lesson.scene and self._window.player())

    def _end_here(self) -> None:
        if (scene := self.lesson.scene) and (player := self._window.player()):
            last = max(player.position, scene.step)
            self.lesson.amend(_("End the scene here"), last=last)
            message = _("A clicker now walks this scene from step {first} to step {last}.")
            self.studio.canvas.notify(message.format(first=scene.step, last=last))

    def _editing(self) -> list[Entry | None]:
        lesson = self.lesson

        def edit(id: str, title: str, run: Callable[[], object], *keys: Keys) -> Entry:
            return Entry(f"scene-{id}", title, run, keys, lambda: lesson.scene)

        def move(id: str, title: str, by: int) -> Entry:
            entry = edit(id, title, partial(lesson.move, by))
            return entry._replace(enabled=lambda: lesson.scene and lesson.neighbour(by) is not None)

        def flag(name: str, title: str) -> Entry:
            entry = edit(name, title, partial(self._flip, name, _("Change the scene")))
            return entry._replace(checked=lambda: bool(getattr(lesson.scene, name, False)))

        return [
            Entry("capture", _("&Capture a scene"), self._capture, ["F7"], self._window.has_model),
            edit("replace", _("&Replace with what is shown"), self._replace, "Shift+F7"),
            edit("caption", _("Edit the c&aption"), self.bar.type_caption),
            SEPARATOR,
            flag("hidden", _("Begin with results hi&dden")),
            flag("practise", _("Let the student &work out the steps")),
            flag("panel", _("Show the pane&l in Present")),
            Entry("scene-end", self._end_title, self._end_here, (), self._may_end_here),
            SEPARATOR,
            move("earlier", _("Move earl&ier"), -1),
            move("later", _("Move la&ter"), 1),
            edit("delete", _("Delete the &scene"), lesson.delete),
        ]

    def fill_editing(self, menu: QMenu) -> None:
        self._window.menus.refresh()
        for entry in self._editing():
            if entry:
                menu.addAction(self._window.menus.by_id[entry.id])
            else:
                menu.addSeparator()

    def menu(self) -> Submenu:
        window, lesson, present, veil = self._window, self.lesson, self.present, self.studio.veil

        def clicks() -> object:
            return window.has_model() and (lesson.scenes or window.player() or veil.is_down)

        def turn(id: str, title: str, by: int, key: str) -> Entry:
            return Entry(
                id, title, partial(lesson.turn, by), [key], lambda: lesson.neighbour(by) is not None
            )

        return Submenu(
            _("&Scenes"),
            [
                Entry(
                    "present",
                    _("&Present"),
                    present.toggle,
                    ["F5", "Shift+F5"],
                    window.has_model,
                    lambda: present.on,
                ),
                Entry(
                    "end-present",
                    lambda: _("Leave Present") * present.on,
                    present.stop,
                    ["Esc"],
                ),
                Entry(
                    "panel",
                    lambda: _("Show or hide the panel") * present.on,
                    lambda: present.show_panel(not present.panel_wanted),
                    ["F9"],
                ),
                Entry(
                    "veil",
                    lambda: _("Re&veal the results") if veil.is_down else _("&Hide the results"),
                    veil.toggle,
                    ["F8"],
                    window.has_model,
                ),
                SEPARATOR,
                Entry("click-on", _("Go &on"), lesson.forward, ["PgDown"], clicks),
                Entry("click-back", _("Go &back"), lesson.back, ["PgUp"], clicks),
                turn("next-scene", _("&Next scene"), 1, "Ctrl+PgDown"),
                turn("previous-scene", _("Previo&us scene"), -1, "Ctrl+PgUp"),
                Entry("own", _("Back to &my own evidence"), lesson.leave, (), lambda: lesson.scene),
                SEPARATOR,
                *self._editing(),
            ],
        )
