"""Belief propagation on the factor graph."""

from collections.abc import Callable
from typing import Any

from pgmstudio.explain.factor_messages import FactorGraphNarrator
from pgmstudio.explain.passing import MessageNarrator
from pgmstudio.explain.text import pretty
from pgmstudio.graphs.clusters import bethe_graph
from pgmstudio.graphs.diagrams import factor_diagram
from pgmstudio.graphs.structure import Structure
from pgmstudio.gui.activities.steps.methods.scheduling import Scheduled
from pgmstudio.gui.canvas.stage import Scene
from pgmstudio.gui.studio import Studio
from pgmstudio.i18n import _
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.watch import Watch

_SCENE = Scene(lambda document: factor_diagram(document.model), steps=True)


class Propagation(Scheduled):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.title = _("Factor graph")
        self.setup = self.scheduling

    def prepare(
        self, document: Document, arithmetic: Arithmetic
    ) -> Callable[[Watch], MessageNarrator[Any]]:
        model = document.model
        self.keys = [*model.variable_by_id, *model.factor_by_id]
        roots = {id: pretty(variable.title) for id, variable in model.variable_by_id.items()}
        work = self.run(document, arithmetic, bethe_graph(Structure.of(model)), roots)
        return lambda watch: FactorGraphNarrator(work(watch))

    def scene(self, position: int | None) -> Scene:
        return _SCENE
