"""Variable elimination, in any order."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtCore import QModelIndex, Signal

from pgmstudio.explain.eliminating import (
    EliminationNarrator,
    candidate_list,
    heuristic_name,
    order_list,
)
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.numbers import count_text
from pgmstudio.explain.text import Tone, symbols_of
from pgmstudio.explain.worksheet import Notation
from pgmstudio.graphs.triangulation import EliminationGraph, Heuristic
from pgmstudio.gui.activities.steps.methods.method import Method, scene_for
from pgmstudio.gui.activities.steps.methods.ordering import UNFILLED, OrderChoice, elimination_marks
from pgmstudio.gui.activities.steps.methods.query_choice import QueryChoice
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.derived import DerivedDrawing
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.freeing import let_go_later
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, check_box, column, form, framed, row, tool_button
from pgmstudio.gui.widgets.grid import Grid
from pgmstudio.gui.widgets.sections import show_listing
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import N_, _
from pgmstudio.inference.orders import Cost, Order, eliminations
from pgmstudio.inference.traces.eliminating import EliminationTrace
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.watch import Watch

_EARLIER_ORDERS = 2
_MOST_CANDIDATES = 2000


class Elimination(Method[EliminationNarrator]):
    tree_wanted = Signal(object)
    """Carries the order, with the query last."""

    title, details_title = N_("Elimination"), N_("Summary")
    drop_observed = steps_in_setup = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.drawing = DerivedDrawing(studio.canvas)
        self.query = QueryChoice(self._ask_anew, by_default=True)
        self.order = OrderChoice(studio, lambda: self.changed.emit(0))
        self.prune = check_box(_("Prune barren variables"), self._ask_anew)
        self.candidates, self.orders = (
            Grid(_("Candidates"), studio.preferences),
            Grid(_("Orders"), studio.preferences),
        )
        self.candidates.clicked.connect(self._click_candidate)
        self.listed = Segments(
            _("Costs"),
            {False: _("Costs of the next variable"), True: _("Whole orders")},
            lambda _choice: self._show_costs(),
        )
        self._tree = tool_button(_("Its clique tree"), self._show_tree, "link")
        self._form = form(
            {
                _("Ask about"): self.query,
                _("Heuristic"): self.order.picker,
                _("Order"): self.order.field,
            }
        )
        self.setup = framed(
            column(
                self._form,
                row(self.prune, STRETCH, self._tree),
                self.listed,
                self.candidates,
                self.orders,
                spacing=6,
            )
        )
        self._job = Job(self, "")
        self._trace: EliminationTrace | None = None
        self._tried: dict[str, Cost] = {}
        self._scene = UNFILLED
        self._position = 0
        self._remaining: list[int] = []
        self._show_costs()

    def remembered(self) -> Remembered:
        yield "prune", self.prune
        yield "whole-orders", self.listed
        yield from self.query.remembered()
        yield from self.order.remembered()

    def start_afresh(self) -> None:
        self.query.chosen = None
        self.order.begin_with(())

    def forget_run(self) -> None:
        self._job.drop()
        let_go_later(self._job, (self._trace, self._scene))
        self._trace, self._scene = None, UNFILLED

    def _show_costs(self) -> None:
        self.candidates.setVisible(bool(self._remaining) and not self.listed.choice)
        self.orders.setVisible(self.listed.choice)

    def _show_orders(self, costs: Mapping[str, Cost] | Error) -> None:
        if not isinstance(costs, Error):
            show_listing(self.orders, order_list(costs))
            self._show_costs()

    def _ask_anew(self) -> None:
        self.order.just_typed = False
        self.changed.emit(0)

    def withdraw(self) -> None:
        self._job.drop()
        self._set_waiting(True)

    def prepare(
        self, document: Document, arithmetic: Arithmetic
    ) -> Callable[[Watch], EliminationNarrator]:
        summing = not arithmetic.maximises
        query = self.query.query(document) if summing else ()
        order, prune = self.order.order(query), self.prune.isChecked()
        self._form.setRowVisible(self.query, summing)
        self.prune.setVisible(summing and document.model.directed)
        return lambda watch: EliminationNarrator(
            EliminationTrace(
                document.model, document.findings, arithmetic, query, order, prune, watch
            )
        )

    def _set_waiting(self, waiting: bool) -> None:
        for widget in (self.candidates, self.orders, self._tree):
            widget.setEnabled(not waiting)

    def adopt(self, narrator: EliminationNarrator) -> None:
        earlier, self._trace = self._trace, narrator.trace
        trace, steps = narrator.trace, narrator.trace.eliminations
        if earlier is None or (earlier.structure, earlier.query) != (trace.structure, trace.query):
            self._tried = {}
        elif self.order.first and earlier.eliminations != steps:
            ids = (step.variable for step in earlier.eliminations)
            name = symbols_of(trace.model, ids, 7).replace(", ", ",")
            self._tried = dict(
                [*self._tried.items(), (name, Cost.of(earlier.eliminations))][-_EARLIER_ORDERS:]
            )
        self.order.adopt(steps)
        self._set_waiting(False)
        self._graph, self._done = EliminationGraph(trace.structure), 0
        self._scene = scene_for(trace.model, lambda: narrator.diagram)
        known = {_("this one"): Cost.of(steps), **self._tried}
        self._show_orders(known)

        def compare(watch: Watch) -> dict[str, Cost]:
            costs = dict(known)
            for heuristic in Heuristic:
                watch.check()
                costs[heuristic_name(heuristic)] = Cost.of(
                    eliminations(trace.model, trace.structure, Order((), heuristic), trace.query)
                )
            return costs

        self._job.start(compare, self._show_orders, after_painting=True)

    def _graph_at(self, trace: EliminationTrace, position: int) -> EliminationGraph:
        done = min(position, len(trace.eliminations))
        if done < self._done:
            self._graph, self._done = EliminationGraph(trace.structure), 0
        for step in trace.eliminations[self._done : done]:
            self._graph.eliminate(step.variable)
        self._done = done
        return self._graph

    def show_setup(self, narrator: EliminationNarrator, position: int) -> None:
        trace, self._position = narrator.trace, position
        ahead = trace.eliminations[position : position + _MOST_CANDIDATES]
        self._remaining = sorted(step.variable for step in ahead)
        following = ahead[0].variable if ahead else None
        listing = candidate_list(
            trace.model, self._graph_at(trace, position), self._remaining, following
        )
        show_listing(self.candidates, listing)
        self._show_costs()

    def scene(self, position: int | None) -> Scene:
        return UNFILLED if position is None else self._scene

    def marks(
        self,
        narrator: EliminationNarrator,
        position: int,
        explanation: Explanation,
        notation: Notation,
    ) -> Marks:
        trace = narrator.trace
        steps, heuristic = trace.eliminations, self.order.heuristic
        observed = trace.part.variable_by_id.keys() - trace.structure.sizes.keys()
        if position > trace.traceback_start:
            deciding = explanation.worksheet.step.outcome.ids if explanation.worksheet else ()
            return Marks(
                chosen=trace.decided_at(position), outlines=dict.fromkeys(deciding, Tone.CHOSEN)
            )
        marks = elimination_marks(
            steps, min(position, len(steps)), 0 < position <= len(steps), observed
        )
        remaining = {step.variable for step in steps[position:]}

        @functools.cache
        def cost(key: int) -> str | None:
            return (
                count_text(self._graph_at(trace, position).cost(key, heuristic))
                if key in remaining
                else None
            )

        legend = [
            Key("badge", Tone.MUTED, _("cost by {name}").format(name=heuristic_name(heuristic)))
        ] * bool(remaining)
        if trace.query:
            legend.append(Key("fill", Tone.THIRD, _("asked about")))
        fills = {**marks.fills, **dict.fromkeys(trace.query, Tone.THIRD)}
        return replace(marks, badge=cost, fills=fills, legend=[*marks.legend, *legend])

    def _eliminate_next(self, id: int, position: int) -> bool:
        steps = [step.variable for step in self._trace.eliminations] if self._trace else []
        if id not in steps[position:]:
            return False
        self.order.begin_with([*steps[:position], id])
        self.changed.emit(position + 1)
        return True

    def _click_candidate(self, index: QModelIndex) -> None:
        if self.candidates.isEnabled():
            self._eliminate_next(self._remaining[index.row()], self._position)

    def click(self, narrator: EliminationNarrator, position: int, pointer: Pointer) -> bool:
        return (
            pointer.node is not None
            and not pointer.control
            and self._eliminate_next(pointer.node.key, position)
        )

    def _show_tree(self) -> None:
        if self._trace:
            self.tree_wanted.emit(
                [*(step.variable for step in self._trace.eliminations), *self._trace.query]
            )
