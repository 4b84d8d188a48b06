"""The trace of mean field. Only checkpoints are kept; the rest is replayed."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from pgmstudio.inference import enumeration
from pgmstudio.inference.arrays import logs_of
from pgmstudio.inference.checkpoints import Checkpoints
from pgmstudio.inference.mean_field.ascent import Ascent
from pgmstudio.inference.mean_field.layout import FACTOR
from pgmstudio.inference.mean_field.query import Climb, MeanFieldOptions, Optimum
from pgmstudio.inference.results import Beliefs, Convergence
from pgmstudio.inference.traces.rounds import exact_beliefs
from pgmstudio.inference.traces.steps import (
    Action,
    Arithmetic,
    Origin,
    Stage,
    Term,
    Trace,
    TraceStep,
)
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_CHECKPOINT_BYTES = 40_000_000
_MOST_CHECKPOINTS = 200
_COST_OF_A_MOMENT = 1_000_000
_COST_OF_A_CURVE = 3_000_000
_MOST_CURVE_STEPS = 300
_COST_OF_OTHER_STARTS = 60_000_000
_MOST_OTHER_STARTS = 20


class Bound(NamedTuple):
    """The expected ln weight, and the entropy of q."""

    energy: float
    entropy: float

    @property
    def value(self) -> float:
        return self.energy + self.entropy


def _over(model: Model, scope: Iterable[int], logs: Floats) -> Factor:
    return enumeration.from_logs((model.variable_by_id[id] for id in scope), logs)


class Expectation:
    """A factor's `logs`, averaged over the `cases` that q allows of its other variables.

    A hub has thousands, so their tables are made only when asked for.
    """

    def __init__(self, ascent: Ascent, part: int, factor: Factor, cases: int) -> None:
        self._ascent, self._part, self.factor, self.cases = ascent, part, factor, cases

    @cached_property
    def others(self) -> Sequence[Factor]:
        """The weights: q of the other variables, a table for each group."""
        ascent, layout = self._ascent, self._ascent.layout
        return [
            _over(ascent.model, layout.part_scopes[part], logs_of(ascent.part_table(part)))
            for part in layout.parts_of_factor(int(layout.parts[self._part, FACTOR]))
            if part != self._part
        ]

    @cached_property
    def logs(self) -> Factor:
        ascent, part = self._ascent, self._part
        return _over(ascent.model, ascent.layout.part_scopes[part], ascent.expected(part))


class Revision(NamedTuple):
    """One group's q, `old` and `new`. The new one is the `total` of the inputs, normalised."""

    expectations: Sequence[Expectation]
    findings: Sequence[Factor]
    total: Factor
    old: Factor
    new: Factor


class MeanFieldTrace(Trace):
    """A step updates one group. Its inputs are exp E[ln f] for each factor f, and any findings.

    `log_z` is the last bound, `bounds` has it by position, and `reference` is the exact answer.
    Unless it `started_as_asked`, zeros forced a start from one possible assignment.
    """

    convergence: Convergence

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        options: MeanFieldOptions,
        watch: Watch,
        compare: bool = False,
    ) -> None:
        super().__init__(model, evidence, Arithmetic.SUM_PRODUCT)
        climb = Climb(model, evidence, options, watch)
        if options.starts > 1:
            options = climb.optima(options, watch)[0].starts[0]
        self.options, self.order, self.layout = options, climb.order, climb.ascent.layout
        self.reference = exact_beliefs(model, evidence, self.arithmetic, watch) if compare else None
        self.started_as_asked = climb.start(options, watch)
        self._expectations: tuple[int | None, Sequence[Expectation]] = (None, ())
        self._run(climb.ascent, watch)
        if len(self) <= min(_MOST_CURVE_STEPS, _COST_OF_A_CURVE / (self.layout.round_cost + 1)):
            self.bounds = {step: self.bound_at(step).value for step in range(len(self) + 1)}

    def _run(self, ascent: Ascent, watch: Watch) -> None:
        def state() -> tuple[Floats, Floats]:
            return ascent.q.copy(), ascent.joint.copy()

        options, self._recent = self.options, [(0, ascent.copy())]
        self.bounds = {0: ascent.bound()}
        room = _CHECKPOINT_BYTES // (ascent.q.nbytes + ascent.joint.nbytes + 1)
        self._checkpoints = Checkpoints(state(), max(2, min(room, _MOST_CHECKPOINTS)))
        for number in range(1, options.rounds + 1):
            watch.check(number / options.rounds)
            self.convergence = ascent.run(self.order, 1, options.tolerance)._replace(rounds=number)
            self.add_phase(Stage.ROUND, len(self.order), number)
            self.log_z = self.bounds[len(self)] = ascent.bound()
            self._checkpoints.offer(number, state)
            if self.convergence.converged:
                return

    def _at(self, position: int) -> Ascent:
        """A private copy, so that any thread may ask."""
        position, length = range(len(self) + 1)[position], max(len(self.order), 1)
        rounds, state = self._checkpoints.before(position // length)
        at, nearest = max(self._recent, key=lambda each: (each[0] <= position, each[0]))
        ascent = nearest.copy()
        if not rounds * length <= at <= position:
            at, (ascent.q[:], ascent.joint[:]) = rounds * length, state
        while at < position:
            groups = self.order[at % length :][: position - at]
            ascent.run(groups, 1)
            at += len(groups)
        # A step is shown from the states before and after it.
        others = [each for each in self._recent if each[0] != position]
        self._recent = [*others[-1:], (position, ascent)]
        return ascent.copy()

    def is_near(self, position: int) -> bool:
        """Whether the step that ends here takes only a moment to replay."""
        first, length = max(position - 1, 0), max(len(self.order), 1)
        known = [self._checkpoints.before(first // length)[0] * length]
        known += [at for at, _ascent in self._recent if at <= first]
        return (first - max(known)) * self.layout.round_cost < _COST_OF_A_MOMENT * length

    def beliefs_at(self, position: int) -> Beliefs:
        ascent = self._at(position)
        return Beliefs(self.model, ascent.marginals, ascent.bound(), self.convergence, True)

    def bound_at(self, position: int) -> Bound:
        ascent = self._at(position)
        return Bound(ascent.energy(), ascent.entropy())

    def gap(self, bound: float) -> float | None:
        """KL(q ‖ p) for a q with this bound, if ln Z is known."""
        return None if self.reference is None else max(self.reference.log_z - bound, 0.0)

    def optima(self, watch: Watch = UNWATCHED) -> list[Optimum]:
        """Where the uniform start and random ones end; on a large model there are fewer."""
        cost = (self.layout.round_cost + 1) * (self.convergence.rounds + 30)
        count = max(2, min(_MOST_OTHER_STARTS, _COST_OF_OTHER_STARTS // cost))
        survey = replace(self.options, start="uniform", seed=0, starts=count + 1)
        return Climb(self.model, self.evidence, survey, watch).optima(survey, watch)

    def group_at(self, index: int) -> int:
        return int(self.order[index % len(self.order)])

    def expectations(self, index: int) -> Sequence[Expectation]:
        """One for each factor that the step's group is in."""
        known = self._expectations
        if known[0] != index:
            ascent, parts = self._at(index), self.layout.parts_of_group(self.group_at(index))
            factors = [self.model.factors[n] for n in self.layout.parts[parts, FACTOR].tolist()]
            each = map(Expectation, itertools.repeat(ascent), parts, factors, ascent.cases(parts))
            known = self._expectations = (index, list(each))
        return known[1]

    def revision(self, index: int) -> Revision:
        model, group = self.model, self.group_at(index)
        scope, expectations = self.layout.scopes[group], self.expectations(index)
        found = filter(self.evidence.__contains__, scope)
        before, after = self._at(index), self._at(index + 1)
        return Revision(
            expectations,
            [enumeration.finding_factor(model, self.evidence, id) for id in found],
            _over(model, scope, before.expected_total(group)),
            *(_over(model, scope, logs_of(each.group_table(group))) for each in (before, after)),
        )

    def _step(self, index: int) -> TraceStep:
        expectations, findings, _total, old, new = self.revision(index)
        terms = (
            *(Term(each.logs, Origin.MESSAGE) for each in expectations),
            *(Term(finding, Origin.FINDING) for finding in findings),
        )
        return TraceStep(Action.UPDATE, self.arithmetic, terms, new, normalised=True, previous=old)

    def operations_at(self, position: int) -> int:
        """About two for each table entry that is read."""
        return 2 * self.layout.round_cost * position // max(len(self.order), 1)

    def _decide(self) -> Iterable[TraceStep]:
        return ()
