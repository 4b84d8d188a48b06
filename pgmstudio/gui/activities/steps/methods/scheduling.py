"""What factor and cluster graphs share: a run of messages under the chosen schedule."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.passing import MessageNarrator
from pgmstudio.explain.passing_graphs import PassingGraph
from pgmstudio.explain.text import Tone
from pgmstudio.explain.worksheet import Notation
from pgmstudio.gui.activities.steps.methods.marking import message_marks, selected_clusters
from pgmstudio.gui.activities.steps.methods.method import Method
from pgmstudio.gui.activities.steps.methods.schedule_choices import ScheduleChoices
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.practice.stepping import Picking
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.i18n import N_, _
from pgmstudio.inference.traces.listed import PickedTrace
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.propagation import propagate
from pgmstudio.inference.traces.rounds import LoopyTrace
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.watch import Watch


class Scheduled(Method[MessageNarrator[Any]]):
    details_title = N_("Beliefs")

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.scheduling = ScheduleChoices(studio.canvas)
        self.scheduling.changed.connect(self.changed)

    def remembered(self) -> Remembered:
        yield from self.scheduling.remembered()

    def start_afresh(self) -> None:
        self.scheduling.start_afresh()

    @property
    def keys(self) -> Sequence[int]:
        """The canvas's key for each cluster."""
        return self.scheduling.keys

    def run(
        self, document: Document, arithmetic: Arithmetic, passing: PassingGraph
    ) -> Callable[[Watch], MessageTrace]:
        chosen, arcs = self.scheduling.plan(passing)
        graph, valid = passing.graph, not passing.faults
        model, evidence, options = document.model, document.findings, self.scheduling.options
        if arcs is not None:
            return lambda watch: PickedTrace(model, evidence, arithmetic, graph, arcs, watch, valid)
        return lambda watch: propagate(
            model, evidence, arithmetic, graph, chosen, options, watch, valid=valid, compare=True
        )

    def show_setup(self, narrator: MessageNarrator[Any], position: int) -> None:
        if isinstance(trace := narrator.trace, PickedTrace):
            self.scheduling.offer(trace.graph, trace.ready(position), narrator.name)

    def marks(
        self,
        narrator: MessageNarrator[Any],
        position: int,
        explanation: Explanation,
        notation: Notation,
    ) -> Marks:
        trace = narrator.trace
        marks = message_marks(narrator, self.keys, position, explanation.worksheet)
        if trace.graph.is_factor_graph:
            exact = trace.reference if isinstance(trace, LoopyTrace) else None
            legend = [Key("tick", Tone.THIRD, _("exact"))] * bool(exact)
            if trace.arithmetic.maximises and position <= trace.traceback_start:
                legend.append(Key("line", Tone.FIRST, _("bars: max-marginals, scaled")))
            beliefs = trace.beliefs_at(position)
            marks = replace(
                marks, beliefs=beliefs, exact=exact, bars_by_circles=True, legend=legend
            )
        if isinstance(trace, PickedTrace):
            marks = self.scheduling.with_ready(marks, trace.ready(position), position)
        return marks

    def click(self, narrator: MessageNarrator[Any], position: int, pointer: Pointer) -> bool:
        return self.scheduling.click(pointer)

    def picking(self, narrator: MessageNarrator[Any], position: int) -> Picking | None:
        return self.scheduling.picking(narrator.routing(position), position)

    def selected_clusters(self) -> list[int]:
        return selected_clusters(self.session.selection, self.keys)
