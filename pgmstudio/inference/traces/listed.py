"""Traces whose messages are known in advance: two passes on a tree, or those that a user picks."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.inference.conflicts import require_possible
from pgmstudio.inference.engine.plan import Plan
from pgmstudio.inference.messages import Arc, PickedPlan, TreePlan, all_final, ready_arcs
from pgmstudio.inference.problem import problem_of
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.progress import Progress
from pgmstudio.inference.traces.steps import Action, Arithmetic, Origin, Stage, Term, TraceStep
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.watch import UNWATCHED, Watch


class ListedTrace(MessageTrace):
    """Message number `m` goes along `arcs[m]`, and its receiver multiplies by slot `slots[m]`."""

    def _follow(self, plan: Plan, arcs: Sequence[Arc], slots: Sequence[int], watch: Watch) -> None:
        self.arcs, self._slots = arcs, slots
        self.sending = range(len(self), len(self) + len(arcs))
        self._sent_at: dict[Arc, list[int]] = defaultdict(list)
        self._first_heard: dict[int, int] = {}
        for index, arc in zip(self.sending, arcs, strict=True):
            self._sent_at[arc].append(index)
            self._first_heard.setdefault(arc[1], index)
        problem = problem_of(self.model)
        self._progress = Progress(
            self.model, problem, plan, self.arithmetic.semiring, self.evidence, watch
        )
        require_possible(self.model, self.evidence, watch)

    def _add_passes(self) -> None:
        order, parent = self.rooted
        root = order[0] if len(order) == len(parent) + 1 else None
        self.add_phase(Stage.COLLECT, len(parent), root)
        self.add_phase(Stage.DISTRIBUTE, len(parent), root)

    def finish(self, watch: Watch = UNWATCHED) -> None:
        self._progress.finish(watch)
        for hub in watch.over(filter(self._is_hub, range(len(self.graph.scopes)))):
            self.terms(hub, self.sending.stop)
        super().finish(watch)

    def last_sent(self, arc: Arc, position: int) -> int | None:
        steps = self._sent_at.get(arc, [])
        earlier = bisect.bisect_left(steps, position)
        return steps[earlier - 1] if earlier else None

    def may_have_heard(self, cluster: int, position: int) -> bool:
        return self._first_heard.get(cluster, position) < position

    def _received(self, cluster: int, senders: Sequence[int], position: int) -> list[Term]:
        steps = {
            sender: step
            for sender in senders
            if (step := self.last_sent((sender, cluster), position)) is not None
        }
        first = self.sending.start
        factors = self._progress.factors([self._slots[step - first] for step in steps.values()])
        return list(map(Term, factors, itertools.repeat(Origin.MESSAGE), steps, steps.values()))

    def _step(self, index: int) -> TraceStep:
        number = index - self.sending.start
        source, target = self.arcs[number]
        terms = self.terms(source, index, but=target)
        outcome = self._progress.factor(self._slots[number])
        return TraceStep(
            Action.SEND,
            self.arithmetic,
            terms,
            outcome,
            source,
            target,
            normalised=not self.graph.is_forest,
        )

    def arcs_sent(self, position: int) -> Sequence[Arc]:
        return self.arcs[: max(position - self.sending.start, 0)]

    def ready(self, position: int) -> list[Arc]:
        return ready_arcs(self.graph, self.arcs_sent(position))

    @cached_property
    def _operations(self) -> list[int]:
        return [0, *itertools.accumulate(map(self._message_operations, self.arcs))]

    def operations_at(self, position: int) -> int:
        return self._operations[len(self.arcs_sent(position))]


class TreeTrace(ListedTrace):
    """Two passes on a forest, with raw messages."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        arithmetic: Arithmetic,
        graph: ClusterGraph,
        roots: Iterable[int],
        watch: Watch,
    ) -> None:
        plan = TreePlan(problem_of(model).structure, graph, roots, watch)
        super().__init__(model, evidence, arithmetic, graph, plan.rooted)
        self._follow(plan, plan.arcs, plan.messages, watch)
        self._add_passes()
        self._add_traceback(watch)


class PickedTrace(ListedTrace):
    """It is exact once, on a forest, every message has been sent after all that it depends on."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        arithmetic: Arithmetic,
        graph: ClusterGraph,
        arcs: Sequence[Arc],
        watch: Watch,
        valid: bool = True,
    ) -> None:
        super().__init__(model, evidence, arithmetic, graph, graph.rooted())
        self._valid = valid
        plan = PickedPlan(problem_of(model).structure, graph, arcs)
        self._follow(plan, arcs, plan.messages, watch)
        self.add_phase(Stage.PICKED, len(arcs))
        if self.exact:
            self._add_traceback(watch)

    @cached_property
    def exact(self) -> bool:
        return self._valid and all_final(self.graph, self.arcs)
