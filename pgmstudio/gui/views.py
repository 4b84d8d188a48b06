"""The table of views, and the switch between them that sits on the canvas."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from pgmstudio.explain.diagrams import usual_tree_diagram
from pgmstudio.graphs.diagrams import (
    Diagram,
    drawn_diagram,
    factor_diagram,
    forney_diagram,
    moral_diagram,
)
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.canvas.derived import DerivedDrawing
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.widgets.basics import framed, row, tool_button, tooltip
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.model import Kind, Model

_NO_TREE = Diagram((), (), of_clusters=True, transient=True)
_MOST_AT_ONCE = 500
"""Variables whose clique tree is found between two frames."""


class View(NamedTuple):
    """A view whose title is empty does not apply. `_CliqueTree` supplies the missing scene."""

    title: Callable[[Model], str]
    scene: Scene | None


def _drawn_title(model: Model) -> str:
    return {
        Kind.BAYESIAN_NETWORK: _("Directed"),
        Kind.MARKOV_NETWORK: _("Undirected"),
        Kind.FACTOR_GRAPH: _("Factor graph"),
        Kind.FORNEY_GRAPH: _("Forney"),
        Kind.CHAIN_GRAPH: _("Chain graph"),
    }[model.kind]


def _moral_title(model: Model) -> str:
    return _("Moral") if model.has_arrows else _("Undirected") if model.draws_factors else ""


VIEWS = {
    "graph": View(_drawn_title, Scene()),
    "moral": View(_moral_title, Scene(lambda document: moral_diagram(document.model))),
    "factor": View(
        lambda m: "" if m.kind is Kind.FACTOR_GRAPH else _("Factor graph"), Scene(factor_diagram)
    ),
    "forney": View(
        lambda m: "" if m.kind is Kind.FORNEY_GRAPH else _("Forney"), Scene(forney_diagram)
    ),
    "clique-tree": View(lambda _model: _("Clique tree"), None),
}


class _CliqueTree(QObject):
    """A large model's tree is found on another thread, and the canvas is empty meanwhile."""

    failed = Signal(str)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas, self.job = canvas, Job(self, _("Laying out…"))
        self._model: Model | None = None
        self._diagram = _NO_TREE
        self.scene = Scene(self._draw)
        canvas.session.changed.connect(self.follow)

    def _draw(self, document: Document) -> Diagram:
        model = document.model
        if len(model.variables) <= _MOST_AT_ONCE:
            return (model.variables and usual_tree_diagram(model)) or drawn_diagram(document)
        return self._diagram if model is self._model else _NO_TREE

    def follow(self) -> None:
        model = self._canvas.session.model
        if self._canvas.scene is not self.scene or len(model.variables) <= _MOST_AT_ONCE:
            self._model = None
            self.job.drop()
        elif model is not self._model:
            self._model, self._diagram = model, _NO_TREE
            self.job.start(lambda _watch: usual_tree_diagram(model), self._show)

    def _show(self, outcome: Diagram | Error | None) -> None:
        if isinstance(outcome, Diagram):
            self._diagram = outcome
            self._canvas.rebuild()
            self._canvas.fit_if_cut_off()
        else:
            self.failed.emit(str(outcome or _too_large()))


def _too_large() -> str:
    return _("This model's clique tree would have tables too large to hold.")


class Views(QObject):
    """The user's chosen view, unless an activity has pinned a scene of its own."""

    changed = Signal()
    chosen_changed = Signal()

    def __init__(self, commands: Commands) -> None:
        super().__init__(commands.canvas)
        self._commands, self._canvas, session = commands, commands.canvas, commands.session
        self._derived = DerivedDrawing(commands.canvas)
        self._tree = _CliqueTree(commands.canvas)
        self._tree.failed.connect(self._give_up)
        self.chosen = "graph"
        self.pinned: Scene | None = None
        self.switch = Segments(_("View"), dict.fromkeys(VIEWS, ""), self.choose)
        self.make_model = tool_button(_("Make it a model"), role="link")
        self.make_model.setToolTip(
            tooltip(_("Open this view as a new model with the same distribution."))
        )
        self.unroll = tool_button("", commands.toggle_plates, "link")
        self._bar = framed(row(self.switch, self.make_model, self.unroll))
        self._bar.setParent(self._canvas)
        self._bar.move(12, 10)
        session.opened.connect(lambda: self.choose("graph"))
        session.changed.connect(self._show_bar)
        self._canvas.preferences.changed.connect(self._show_bar)

    @property
    def is_wired(self) -> bool:
        return self.chosen == "forney" or (
            self.chosen == "graph" and self._canvas.session.model.kind is Kind.FORNEY_GRAPH
        )

    def title(self, key: str) -> str:
        return VIEWS[key].title(self._canvas.session.model)

    def choose(self, key: str) -> None:
        model = self._canvas.session.model
        small = 0 < len(model.variables) <= _MOST_AT_ONCE
        if key == "clique-tree" and small and usual_tree_diagram(model) is None:
            self._canvas.session.refused.emit(_too_large())
            key = self.chosen
        self.chosen = key
        self._show()
        self.chosen_changed.emit()

    def _give_up(self, reason: str) -> None:
        self.choose("graph")
        self._canvas.session.refused.emit(reason)

    def pin(self, scene: Scene | None) -> None:
        if scene != self.pinned or scene is None:
            self.pinned = scene
            self._show()

    def _show_bar(self) -> None:
        session = self._canvas.session
        for key, button in self.switch.buttons.items():
            button.setText(self.title(key))
            button.setAccessibleName(self.title(key))
            button.setVisible(bool(self.title(key)))
        self.switch.show_choice(self.chosen)
        self.make_model.setVisible(self.chosen != "graph" and bool(session.model.variables))
        self.unroll.setText(_("Unroll") if session.folded else _("Fold"))
        self.unroll.setAccessibleName(self.unroll.text())
        self.unroll.setVisible(bool(session.source.plates or session.source.slices))
        self._bar.setVisible(self.pinned is None)
        self._bar.adjustSize()
        if not (self.pinned and self.pinned.steps):
            self._canvas.switch_width = 0 if self.pinned else self._bar.width()

    def _show(self) -> None:
        self._show_bar()
        if self.pinned is None:
            self._commands.draw_on(self._derived if self.chosen == "clique-tree" else None)
        scene = self.pinned or VIEWS[self.chosen].scene or self._tree.scene
        self._canvas.show_scene(scene)
        self._tree.follow()
        self.changed.emit()
