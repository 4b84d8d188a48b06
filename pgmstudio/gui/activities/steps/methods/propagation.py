"""Belief propagation on the factor graph."""

from collections.abc import Callable
from typing import Any

from pgmstudio.explain.factor_messages import FactorGraphNarrator
from pgmstudio.explain.passing import MessageNarrator
from pgmstudio.explain.passing_graphs import PassingGraph, of_factors
from pgmstudio.graphs.diagrams import factor_diagram, forney_diagram
from pgmstudio.gui.activities.steps.methods.scheduling import Scheduled
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import column, framed
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import N_, _
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.watch import Watch

SCENES = {False: Scene(factor_diagram, steps=True), True: Scene(forney_diagram, steps=True)}


class Propagation(Scheduled):
    title = N_("Factor graph")

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.style = Segments(
            _("Drawn as"),
            {False: _("Bipartite"), True: _("Forney")},
            lambda _choice: self.changed.emit(None),
        )
        self.setup = framed(column(self.style, self.scheduling))
        studio.views.chosen_changed.connect(self._follow_view)

    def remembered(self) -> Remembered:
        yield from super().remembered()
        yield "forney", self.style

    def start_afresh(self) -> None:
        super().start_afresh()
        self._follow_view()

    def _follow_view(self) -> None:
        self.style.show_choice(self.studio.views.is_wired)

    def groundwork(self, document: Document) -> PassingGraph:
        return of_factors(document.model)

    def prepare(
        self, document: Document, arithmetic: Arithmetic
    ) -> Callable[[Watch], MessageNarrator[Any]]:
        work = self.run(document, arithmetic, self.groundwork(document))
        return lambda watch: FactorGraphNarrator(work(watch))

    def scene(self, position: int | None) -> Scene:
        return SCENES[self.style.choice]
