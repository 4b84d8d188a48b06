"""The table of views, and the switch between them that sits on the canvas."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from pgmstudio.graphs.diagrams import factor_diagram
from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.stage import Scene
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model.model import Kind, Model


class View(NamedTuple):
    """A view whose title is empty does not apply to the model."""

    title: Callable[[Model], str]
    scene: Scene


def _drawn_title(model: Model) -> str:
    if model.kind is Kind.FACTOR_GRAPH:
        return _("Factor graph")
    return _("Directed") if model.directed else _("Undirected")


VIEWS = {
    "graph": View(_drawn_title, Scene()),
    "factor": View(
        lambda m: "" if m.kind is Kind.FACTOR_GRAPH else _("Factor graph"),
        Scene(lambda document: factor_diagram(document.model)),
    ),
}


class Views(QObject):
    """The user's chosen view, unless an activity has pinned a scene of its own."""

    changed = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.chosen = "graph"
        self.pinned: Scene | None = None
        self.switch = Segments(_("View"), dict.fromkeys(VIEWS, ""), self.choose)
        self.switch.setParent(canvas)
        self.switch.move(12, 10)
        canvas.session.opened.connect(lambda: self.choose("graph"))
        canvas.preferences.changed.connect(self._show)

    def title(self, key: str) -> str:
        return VIEWS[key].title(self._canvas.session.model)

    def choose(self, key: str) -> None:
        self.chosen = key
        self._show()

    def pin(self, scene: Scene | None) -> None:
        if scene != self.pinned:
            self.pinned = scene
            self._show()

    def _show(self) -> None:
        for key, button in self.switch.buttons.items():
            button.setText(self.title(key))
            button.setAccessibleName(self.title(key))
            button.setVisible(bool(self.title(key)))
        self.switch.show_choice(self.chosen)
        self.switch.setVisible(
            self.pinned is None and sum(bool(self.title(key)) for key in VIEWS) > 1
        )
        self.switch.adjustSize()
        if self.pinned is None:
            self._canvas.switch_width = 0 if self.switch.isHidden() else self.switch.width()
        self._canvas.show_scene(self.pinned or VIEWS[self.chosen].scene)
        self.changed.emit()
