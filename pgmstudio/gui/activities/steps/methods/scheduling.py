"""What factor and cluster graphs share: schedules, and sending messages by hand."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox

from pgmstudio.explain.narrator import Explanation
from pgmstudio.explain.passing import MessageNarrator
from pgmstudio.explain.text import Tone
from pgmstudio.explain.worksheet import Notation
from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.gui.activities.steps.methods.marking import message_marks, selected_clusters
from pgmstudio.gui.activities.steps.methods.method import Method
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.canvas.messages import arc_at
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import column, form, framed
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.loopy import MAX_ROUNDS, LoopyOptions, Schedule
from pgmstudio.inference.traces.listed import PickedTrace
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.propagation import propagate
from pgmstudio.inference.traces.rounds import LoopyTrace
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.watch import Watch

_TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-12, 0.0)
_MOST_OFFERED = 300


class Scheduled(Method[MessageNarrator[Any]]):
    """`keys` has the canvas's key for each cluster. Choices go by key, to outlive edits."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.details_title = _("Beliefs")
        self.keys: Sequence[int] = ()
        self.options = LoopyOptions()
        self.root: int | None = None
        self.picked: list[tuple[int, int]] = []
        self._position = 0
        self.by_hand = Segments(
            _("Who sends"),
            {False: _("By a schedule"), True: _("By hand")},
            lambda _choice: self.changed.emit(0),
        )
        self.root_picker: Picker[int] = Picker(_("Root"), self._choose_root)
        self.schedule: Picker[Schedule] = Picker(
            _("Schedule"), lambda schedule: self._set(schedule=schedule)
        )
        self.tolerance: Picker[float] = Picker(
            _("Tolerance"), lambda tolerance: self._set(tolerance=tolerance)
        )
        self.damping = QDoubleSpinBox(maximum=0.99, singleStep=0.1)
        self.damping.valueChanged.connect(lambda damping: self._set(damping=damping))
        self.rounds = QSpinBox(minimum=1, maximum=MAX_ROUNDS, value=self.options.rounds)
        self.rounds.valueChanged.connect(lambda rounds: self._set(rounds=rounds))
        self.next_message: Picker[tuple[int, int] | None] = Picker(_("Send"), self._send)
        self._form = form(
            {
                _("Root"): self.root_picker,
                _("Schedule"): self.schedule,
                _("Damping"): self.damping,
                _("Tolerance"): self.tolerance,
                _("Most rounds"): self.rounds,
                _("Send"): self.next_message,
            }
        )
        for box, name in ((self.damping, _("Damping")), (self.rounds, _("Most rounds"))):
            box.setKeyboardTracking(False)
            box.setAccessibleName(name)
        self.scheduling = framed(column(self.by_hand, self._form))

    def start_afresh(self) -> None:
        self.root, self.picked = None, []
        self.by_hand.show_choice(False)

    def _choose_root(self, key: int) -> None:
        self.root = key
        self.changed.emit(0)

    def _set(self, **choices: Any) -> None:
        self.options = replace(self.options, **choices)
        self.changed.emit(None)

    def _send(self, arc: tuple[int, int] | None) -> None:
        """Messages after the current position give way to this one."""
        if arc:
            self.picked = [*self.picked[: self._position], arc]
            self.changed.emit(len(self.picked))

    def run(
        self,
        document: Document,
        arithmetic: Arithmetic,
        graph: ClusterGraph,
        roots: dict[int, str],
        valid: bool = True,
    ) -> Callable[[Watch], MessageTrace]:
        """`roots` are the titles of the nodes that may be the root."""
        by_hand, options, two_passes = self.by_hand.choice, self.options, graph.is_forest and valid
        cluster = {key: number for number, key in enumerate(self.keys)}
        self.picked = [
            (a, b)
            for a, b in self.picked
            if a in cluster and cluster.get(b) in graph.sepsets[cluster[a]]
        ]
        arcs = [(cluster[a], cluster[b]) for a, b in self.picked]
        chosen = [cluster[self.root]] if self.root is not None and self.root in roots else []
        self.root_picker.show_pick(roots, self.root)
        schedules = {
            Schedule.PARALLEL: _("Parallel"),
            Schedule.SEQUENTIAL: _("Sequential"),
            Schedule.RESIDUAL: _("Largest residual first"),
        }
        self.schedule.show_pick(schedules, options.schedule)
        self.tolerance.show_pick({each: f"{each:g}" for each in _TOLERANCES}, options.tolerance)
        self._form.setRowVisible(self.root_picker, two_passes and not by_hand)
        self._form.setRowVisible(self.next_message, by_hand)
        for field in (self.schedule, self.damping, self.tolerance, self.rounds):
            self._form.setRowVisible(field, not two_passes and not by_hand)
        model, evidence = document.model, document.findings
        if by_hand:
            return lambda watch: PickedTrace(model, evidence, arithmetic, graph, arcs, watch, valid)
        return lambda watch: propagate(
            model, evidence, arithmetic, graph, chosen, options, watch, valid=valid, compare=True
        )

    def show_setup(self, narrator: MessageNarrator[Any], position: int) -> None:
        trace, keys = narrator.trace, self.keys
        if isinstance(trace, PickedTrace):
            titles: dict[tuple[int, int] | None, str] = {None: _("choose a message")}
            others = [(a, b) for a, around in enumerate(trace.graph.sepsets) for b in around]
            for arcs, text in (
                (trace.ready(position), _("{a} → {b} (ready)")),
                (others, "{a} → {b}"),
            ):
                for a, b in arcs[:_MOST_OFFERED]:
                    titles.setdefault(
                        (keys[a], keys[b]), text.format(a=narrator.name(a), b=narrator.name(b))
                    )
            self.next_message.show_pick(titles, None)

    def marks(
        self,
        narrator: MessageNarrator[Any],
        position: int,
        explanation: Explanation,
        notation: Notation,
    ) -> Marks:
        trace, self._position = narrator.trace, position
        marks = message_marks(narrator, self.keys, position, explanation.worksheet)
        if trace.graph.is_factor_graph:
            marks = replace(marks, beliefs=trace.beliefs_at(position), bars_by_circles=True)
            if isinstance(trace, LoopyTrace) and trace.reference:
                marks = replace(
                    marks, exact=trace.reference, legend=[Key("tick", Tone.THIRD, _("exact"))]
                )
        if isinstance(trace, PickedTrace):
            ready = {(self.keys[a], self.keys[b]): Tone.CHOSEN for a, b in trace.ready(position)}
            marks = replace(
                marks,
                sent={**marks.sent, **ready},
                legend=[Key("line", Tone.CHOSEN, _("ready to send"))],
            )
        return marks

    def click(self, narrator: MessageNarrator[Any], position: int, pointer: Pointer) -> bool:
        """If just one direction of the edge is ready, that is meant; otherwise the nearer arrow."""
        if not (self.by_hand.choice and pointer.edge) or pointer.control:
            return False
        sent, edge = self.studio.canvas.marks.sent, pointer.edge
        ready = [arc for arc in (edge.key, edge.key[::-1]) if sent.get(arc) is Tone.CHOSEN]
        self._send(ready[0] if len(ready) == 1 else arc_at(edge, pointer.at))
        return True

    def selected_clusters(self) -> list[int]:
        return selected_clusters(self.session.selection, self.keys)
