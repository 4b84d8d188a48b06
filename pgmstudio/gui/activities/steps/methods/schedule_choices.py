"""Choosing which messages are sent: a root, a loopy schedule, or each one by hand."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from pgmstudio.explain.passing_graphs import PassingGraph
from pgmstudio.explain.practice.routing import Routing
from pgmstudio.explain.text import Tone
from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.gui.activities.steps.methods.marking import with_ready
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.canvas.messages import arc_at
from pgmstudio.gui.canvas.stage import Stage
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.practice.stepping import Picking
from pgmstudio.gui.remembering import Choice, Remembered, held
from pgmstudio.gui.widgets.basics import column, form, spin_box
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.loopy import MAX_ROUNDS, LoopyOptions, Schedule
from pgmstudio.inference.messages import Arc

_TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-12, 0.0)
_MOST_OFFERED = 300


class ScheduleChoices(QWidget):
    """`keys` has the canvas's key for each cluster. Choices go by key, to outlive edits."""

    changed = Signal(object)
    """Carries the position to show, or None to keep the place."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage = stage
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
        self.damping.setKeyboardTracking(False)
        self.damping.setAccessibleName(_("Damping"))
        self.rounds = spin_box(
            _("Most rounds"), 1, MAX_ROUNDS, self.options.rounds, lambda n: self._set(rounds=n)
        )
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
        self.setLayout(column(self.by_hand, self._form))

    def remembered(self) -> Remembered:
        yield "by-hand", self.by_hand
        yield "root", held(self, "root", int | None, nodes=True)
        yield "sent", held(self, "picked", list[tuple[int, int]], nodes=True)
        yield "schedule", Choice(self.options.schedule, Schedule, lambda s: self._set(schedule=s))
        yield "tolerance", Choice(self.options.tolerance, float, lambda t: self._set(tolerance=t))
        yield "damping", self.damping
        yield "rounds", self.rounds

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

    def plan(self, passing: PassingGraph) -> tuple[list[int], list[Arc] | None]:
        """Show the choices that apply. Return the root, and the messages if they go by hand."""
        self.keys, cluster = passing.keys, passing.cluster_of
        by_hand, options, two_passes = self.by_hand.choice, self.options, passing.takes_two_passes
        self.picked = [(a, b) for a, b in self.picked if passing.joins(a, b)]
        arcs = [(cluster[a], cluster[b]) for a, b in self.picked]
        chosen = (
            [cluster[self.root]] if self.root is not None and self.root in passing.roots else []
        )
        self.root_picker.show_pick(passing.roots, self.root)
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
        return chosen, arcs if by_hand else None

    def offer(self, graph: ClusterGraph, ready: Sequence[Arc], name: Callable[[int], str]) -> None:
        """List the messages that can be sent by hand."""
        keys = self.keys
        titles: dict[tuple[int, int] | None, str] = {None: _("choose a message")}
        others = ((a, b) for a, around in enumerate(graph.sepsets) for b in around)
        for arcs, text in ((ready, _("{a} → {b} (ready)")), (others, "{a} → {b}")):
            for a, b in itertools.islice(arcs, _MOST_OFFERED):
                titles.setdefault((keys[a], keys[b]), text.format(a=name(a), b=name(b)))
        self.next_message.show_pick(titles, None)

    def with_ready(self, marks: Marks, ready: Sequence[Arc], position: int) -> Marks:
        """The next message sent by hand will follow this position."""
        self._position = position
        return with_ready(marks, self.keys, ready)

    def picking(self, routing: Routing | None, position: int) -> Picking | None:
        def queue(arc: Arc) -> None:
            self.picked = [*self.picked[:position], (self.keys[arc[0]], self.keys[arc[1]])]
            self.changed.emit(position)

        return Picking(routing, self.keys, queue) if routing else None

    def click(self, pointer: Pointer) -> bool:
        """If just one direction of the edge is ready, that is meant; otherwise the nearer arrow."""
        if not (self.by_hand.choice and pointer.edge) or pointer.control:
            return False
        sent, edge = self._stage.marks.sent, pointer.edge
        ready = [arc for arc in (edge.key, edge.key[::-1]) if sent.get(arc) is Tone.CHOSEN]
        self._send(ready[0] if len(ready) == 1 else arc_at(edge, pointer.at))
        return True
