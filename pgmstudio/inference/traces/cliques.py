"""The trace of a clique tree: initial potentials, calibration in either form, then a query."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.graphs.structure import Scope
from pgmstudio.inference import enumeration
from pgmstudio.inference.engine.plan import Plan
from pgmstudio.inference.junction.calibration import CalibrationPlan
from pgmstudio.inference.messages import Arc, TreePlan, two_passes
from pgmstudio.inference.problem import problem_of
from pgmstudio.inference.traces.listed import ListedTrace
from pgmstudio.inference.traces.steps import (
    Action,
    Arithmetic,
    Origin,
    Stage,
    Term,
    TraceStep,
    operations,
)
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch


class _Input(NamedTuple):
    slot: int
    origin: Origin
    sender: int | None = None
    step: int | None = None


class _QueryStep(NamedTuple):
    action: Action
    inputs: list[_Input]
    output: int
    source: int | None = None
    target: int | None = None


class CliqueTreeTrace(ListedTrace):
    """With `division`, a message is the sender's whole belief, summarised to the sepset."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        arithmetic: Arithmetic,
        tree: ClusterGraph,
        roots: Iterable[int],
        division: bool,
        query: Scope,
        watch: Watch,
    ) -> None:
        super().__init__(model, evidence, arithmetic, tree, tree.rooted(roots))
        self.division, self.query = division, query
        structure, parent = problem_of(model).structure, self.rooted.parent
        arcs = two_passes(tree, self.rooted)
        self.add_phase(Stage.ASSIGN, len(tree.scopes))
        self._query_steps: list[_QueryStep] = []
        plan: TreePlan | CalibrationPlan
        if division:
            self._updates = plan = updates = CalibrationPlan(
                structure, tree, roots, overwriting=False, watch=watch
            )
            slots = [
                updates.upward[a] if parent.get(a) == b else updates.ratios[b] for a, b in arcs
            ]
            belief = updates.beliefs.__getitem__
        else:
            plan = passes = TreePlan(structure, tree, roots, watch)
            slots, belief = list(passes.messages), passes.belief
        if query:
            self._plan_query(plan, belief, len(self) + len(arcs))
        self._plan = plan
        self._follow(plan, arcs, slots, watch)
        self._add_passes()
        self.add_phase(Stage.ANSWER, len(self._query_steps))
        self._add_traceback(watch)

    def _plan_query(self, plan: Plan, belief: Callable[[int], int], first_step: int) -> None:
        """Eliminate in the subtree that holds the query, whose joint is ∏ beliefs / ∏ sepsets."""
        (order, parent), steps = self.graph.subtree_for(self.query), self._query_steps
        waiting: dict[int | None, list[_Input]] = {}
        for cluster in reversed(order):
            own, above = belief(cluster), parent.get(cluster)
            inputs = [_Input(own, Origin.BELIEF, cluster), *waiting.pop(cluster, [])]
            sepset = () if above is None else self.graph.sepsets[cluster][above]
            if above is not None:
                inverse = plan.add([], sepset, divisor=plan.add([own], sepset))
                inputs.append(_Input(inverse, Origin.INVERSE, cluster))
            present = {id for each in inputs for id in plan.scopes[each.slot]}
            scope = (
                *(id for id in self.query if id in present),
                *(id for id in sepset if id not in self.query),
            )
            output = plan.add([each.slot for each in inputs], scope)
            waiting.setdefault(above, []).append(
                _Input(output, Origin.RESULT, cluster, first_step + len(steps))
            )
            steps.append(_QueryStep(Action.ELIMINATE, inputs, output, cluster, above))
        if not self.arithmetic.maximises:
            answer = plan.add([each.slot for each in waiting[None]], self.query, normalised=True)
            steps.append(_QueryStep(Action.NORMALISE, waiting[None], answer))

    def _step(self, index: int) -> TraceStep:
        if index < self.sending.start:
            terms = tuple(self._held(index))
            potential = enumeration.product((term.factor for term in terms), self.variables(index))
            return TraceStep(Action.ASSIGN, self.arithmetic, terms, potential, index)
        if index >= self.sending.stop:
            action, inputs, output, source, target = self._query_steps[index - self.sending.stop]
            terms = tuple(
                Term(self._progress.factor(i.slot), i.origin, i.sender, i.step) for i in inputs
            )
            step = TraceStep(
                action, self.arithmetic, terms, self._progress.factor(output), source, target
            )
            return replace(step, normalised=action is Action.NORMALISE)
        return self._belief_update(index) if self.division else super()._step(index)

    def _belief_update(self, index: int) -> TraceStep:
        plan, read = self._updates, self._progress.factor
        source, target = self.arcs[index - self.sending.start]
        if self.rooted.parent.get(source) == target:
            belief, outcome = read(plan.collected[source]), read(plan.upward[source])
            previous, ratio = enumeration.product([], outcome.variables), outcome
        else:
            belief, outcome = read(plan.beliefs[source]), read(plan.downward[target])
            previous, ratio = read(plan.upward[target]), read(plan.ratios[target])
        terms = (Term(belief, Origin.BELIEF, source),)
        return TraceStep(
            Action.SEND,
            self.arithmetic,
            terms,
            outcome,
            source,
            target,
            previous=previous,
            ratio=ratio,
        )

    def _message_operations(self, arc: Arc) -> int:
        entries = self._plan.structure.entries
        rows = entries(self.graph.scopes[arc[0]])
        sepset = entries(self.graph.sepsets[arc[0]][arc[1]])
        if self.division:
            return rows + entries(self.graph.scopes[arc[1]])
        return operations(rows, len(self.graph.sepsets[arc[0]]), sepset)

    @cached_property
    def _assigning_operations(self) -> list[int]:
        each = (
            self._plan.structure.entries(scope) * max(self._held_count(cluster) - 1, 0)
            for cluster, scope in enumerate(self.graph.scopes)
        )
        return [0, *itertools.accumulate(each)]

    def operations_at(self, position: int) -> int:
        """The initial potentials are multiplied out once, and then count as one input each."""
        plan, assigned = self._plan, min(position, len(self.graph.scopes))
        count = super().operations_at(position) + self._assigning_operations[assigned]
        for step in self._query_steps[: max(position - self.sending.stop, 0)]:
            rows = plan.structure.entries(
                {id for each in step.inputs for id in plan.scopes[each.slot]}
            )
            count += operations(
                rows, len(step.inputs), plan.structure.entries(plan.scopes[step.output])
            )
        return count

    def reused(self, earlier: Evidence) -> set[Arc]:
        """The messages that stay as they were under the `earlier` evidence.

        A message changes only if a changed finding lies behind it. In the division form, every
        outward message is a whole belief, so any change in its tree reaches it.
        """
        changed = {
            id for id in {*earlier, *self.evidence} if earlier.get(id) != self.evidence.get(id)
        }
        touched = {self.graph.variable_homes[id] for id in changed}
        stale: set[Arc] = set()
        stale_into: dict[int, set[int]] = {}
        for source, target in self.arcs:
            left_out = set() if self.division else {target}
            if source in touched or not stale_into.get(source, set()) <= left_out:
                stale.add((source, target))
                stale_into.setdefault(target, set()).add(source)
        return set(self.arcs) - stale
