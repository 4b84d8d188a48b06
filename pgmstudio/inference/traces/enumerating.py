"""The trace of enumeration: each row of the joint, the evidence, the sum, and normalising."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property

from pgmstudio.graphs.structure import Scope
from pgmstudio.inference import enumeration
from pgmstudio.inference.conflicts import impossible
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
from pgmstudio.model.watch import Watch


class EnumerationTrace(Trace):
    def __init__(
        self, model: Model, evidence: Evidence, arithmetic: Arithmetic, query: Scope, watch: Watch
    ) -> None:
        super().__init__(model, evidence, arithmetic)
        self.query = query
        self.joint = enumeration.joint(model, {}, watch)
        self.rows = math.prod(self.joint.shape)
        everything = self.joint.variables
        findings = [
            Term(enumeration.finding_factor(model, evidence, id), Origin.FINDING) for id in evidence
        ]
        self._kept = Term(self.joint, Origin.RESULT)
        self._answer: list[TraceStep] = []
        if findings:
            kept = enumeration.product(
                [self.joint, *(term.factor for term in findings)], everything
            )
            self._kept = self._then(
                TraceStep(Action.OBSERVE, arithmetic, (self._kept, *findings), kept)
            )
        self.log_z = enumeration.log_total(self._kept.factor)
        if self.log_z == -math.inf:
            raise impossible(model, evidence, watch)
        asked = [model.variable_by_id[id] for id in query]
        summary = enumeration.summarise(self._kept.factor, asked, arithmetic.maximises)
        summed = self._then(TraceStep(Action.ELIMINATE, arithmetic, (self._kept,), summary))
        if query and not arithmetic.maximises:
            self._then(
                TraceStep(
                    Action.NORMALISE,
                    arithmetic,
                    (summed,),
                    enumeration.normalised(summary),
                    normalised=True,
                )
            )
        self.add_phase(Stage.ROWS, self.rows)
        self.add_phase(Stage.ANSWER, len(self._answer))
        self.add_phase(Stage.TRACEBACK, arithmetic.maximises and bool(everything))

    def _then(self, step: TraceStep) -> Term:
        self._answer.append(step)
        return Term(step.outcome, Origin.RESULT, step=self.rows + len(self._answer) - 1)

    @cached_property
    def normalised(self) -> Factor:
        """The joint given the evidence."""
        return enumeration.normalised(self._kept.factor)

    def row(self, states: Mapping[int, int]) -> TraceStep:
        terms = tuple(Term(factor, Origin.TABLE) for factor in self.model.factors)
        outcome = enumeration.product(self.model.factors, (), states)
        return TraceStep(Action.EVALUATE, self.arithmetic, terms, outcome, given=states)

    def _step(self, index: int) -> TraceStep:
        if index < self.rows:
            return self.row(enumeration.states_at(self.joint, index))
        return self._answer[index - self.rows]

    def _decide(self) -> Iterator[TraceStep]:
        yield decision(self.arithmetic, [self._kept], self.joint.variables, {})

    def operations_at(self, position: int) -> int:
        count = min(position, self.rows) * max(len(self.model.factors) - 1, 0)
        for step in self._answer[: max(position - self.rows, 0)]:
            count += operations(
                math.prod(step.terms[0].factor.shape),
                len(step.terms),
                math.prod(step.outcome.shape),
            )
        return count
