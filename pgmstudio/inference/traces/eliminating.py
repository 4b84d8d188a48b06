"""The trace of variable elimination."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from pgmstudio.graphs.structure import Scope
from pgmstudio.inference import enumeration
from pgmstudio.inference.conflicts import require_possible
from pgmstudio.inference.elimination import EliminationPlan
from pgmstudio.inference.engine.plan import Step
from pgmstudio.inference.orders import Order, affordable, eliminations
from pgmstudio.inference.problem import Problem, hard_states, problem_of, without_barren
from pgmstudio.inference.traces.progress import Progress
from pgmstudio.inference.traces.steps import (
    Action,
    Arithmetic,
    Origin,
    Stage,
    Term,
    Trace,
    TraceStep,
    decision,
    operations,
)
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.watch import UNWATCHED, Watch


def reduced_problem(
    model: Model, evidence: Evidence, query: Scope, prune: bool
) -> tuple[Model, Problem]:
    """The part of the model that takes part, and its tables with the observed rows alone."""
    part = without_barren(model, [*query, *evidence]) if prune else model
    observed = {id: state for id, state in hard_states(evidence).items() if id not in query}
    return part, problem_of(part).sliced(observed)


class EliminationTrace(Trace):
    """A step for each variable, then the product of what is left, normalised or traced back."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        arithmetic: Arithmetic,
        query: Scope,
        order: Order,
        prune: bool,
        watch: Watch,
    ) -> None:
        super().__init__(model, evidence, arithmetic)
        self.query = query
        self.part, problem = reduced_problem(
            model, evidence, query, prune and not arithmetic.maximises
        )
        self.structure = problem.structure
        self.eliminations = affordable(
            model, eliminations(model, self.structure, order, query), watch
        )
        ids = [step.variable for step in self.eliminations]
        self._plan = plan = EliminationPlan(self.structure, ids, query, evidence, watch=watch)
        self._steps = [step for step in plan.steps if isinstance(step, Step)][: len(ids) + 1]
        self._made_by = {step.output: index for index, step in enumerate(self._steps)}
        self._used_by = {
            slot: index for index, step in enumerate(self._steps) for slot in step.inputs
        }
        self._progress = Progress(model, problem, plan, arithmetic.semiring, evidence, watch)
        require_possible(model, evidence, watch)
        self._reduced: dict[int, tuple[int, ...]] = {
            slot: tuple(id for id in factor.ids if id not in self.structure.sizes)
            for slot, factor in enumerate(self.part.factors)
        }
        for step in self._steps:
            self._reduced[step.output] = tuple(
                sorted({id for s in step.inputs for id in self._reduced.get(s, ())})
            )
        self.add_phase(Stage.ELIMINATE, len(ids))
        self.add_phase(Stage.ANSWER, 1 + (bool(query) and not arithmetic.maximises))
        self.add_phase(Stage.TRACEBACK, (len(ids) + bool(query)) * arithmetic.maximises)

    def finish(self, watch: Watch = UNWATCHED) -> None:
        self._progress.finish(watch)
        super().finish(watch)

    def term(self, slot: int) -> Term:
        return self._term(slot, self._progress.factor(slot))

    def _inputs(self, step: Step) -> tuple[Term, ...]:
        return tuple(map(self._term, step.inputs, self._progress.factors(step.inputs)))

    def _term(self, slot: int, factor: Factor) -> Term:
        reduced = self._reduced.get(slot, ())
        if slot in self._made_by:
            return Term(factor, Origin.RESULT, step=self._made_by[slot], reduced=reduced)
        if slot >= len(self.part.factors):
            return Term(factor, Origin.FINDING if factor.ids[0] in self.evidence else Origin.ONES)
        table = self.part.factors[slot]
        return Term(
            replace(factor, id=table.id) if reduced else table, Origin.TABLE, reduced=reduced
        )

    def left_at(self, position: int) -> list[int]:
        """The slots of the factors that remain."""
        made = [step.output for step in self._steps[:position]]
        return [
            slot
            for slot in [*sorted(self._plan.first), *made]
            if self._used_by.get(slot, position) >= position
        ]

    def _step(self, index: int) -> TraceStep:
        if index == len(self._steps):
            terms = (self.term(self._plan.result),)
            answer = self._progress.factor(self._plan.answer)
            return TraceStep(Action.NORMALISE, self.arithmetic, terms, answer, normalised=True)
        step = self._steps[index]
        action = Action.ELIMINATE if index < len(self.eliminations) else Action.COMBINE
        return TraceStep(
            action, self.arithmetic, self._inputs(step), self._progress.factor(step.output)
        )

    def _decide(self) -> Iterator[TraceStep]:
        variables = self.model.variable_by_id
        chosen: dict[int, int] = {}
        if self.query:
            yield decision(
                self.arithmetic,
                [self.term(self._plan.result)],
                [variables[id] for id in self.query],
                chosen,
            )
        for eliminated, step in reversed(list(zip(self.eliminations, self._steps, strict=False))):
            yield decision(
                self.arithmetic,
                self._inputs(step),
                [variables[eliminated.variable]],
                chosen,
            )

    @cached_property
    def log_z(self) -> float:
        """ln Z with the evidence applied; when maximising, ln of the best weight."""
        return enumeration.log_total(self._progress.factor(self._plan.total))

    @cached_property
    def _operations(self) -> list[int]:
        plan, entries = self._plan, self.structure.entries
        each = (
            operations(
                entries({id for slot in s.inputs for id in plan.scopes[slot]}),
                len(s.inputs),
                entries(plan.scopes[s.output]),
            )
            for s in self._steps
        )
        return [0, *itertools.accumulate(each)]

    def operations_at(self, position: int) -> int:
        return self._operations[min(position, len(self._steps))]
