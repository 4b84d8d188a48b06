"""Runs the plans of discrete propagation on Gaussian messages."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np

from pgmstudio.graphs.structure import Scope
from pgmstudio.i18n import _
from pgmstudio.inference.arrays import joined, split_by_cost, starts
from pgmstudio.inference.engine.plan import Plan, Step, Update
from pgmstudio.inference.engine.runner import Steps
from pgmstudio.inference.gaussian.density import Contradiction, Gaussian
from pgmstudio.inference.gaussian.problem import Problem
from pgmstudio.inference.gaussian.rows import FIRST, VALUE, VARIANCE, equations
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.limits import ENTRY_BYTES, MAX_INFERENCE_BYTES, format_bytes
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_WORK_BETWEEN_CHECKS = 30_000_000
_WEAR_BYTES = 2


def _sums(values: Steps, firsts: Steps) -> Steps:
    return np.diff(np.concatenate([[0], np.cumsum(values)])[firsts])


class GaussianProgram:
    """A plan lowered to arrays. Each of its steps stays within one of the `clusters`."""

    def __init__(self, problem: Problem, plan: Plan, clusters: Sequence[Scope]) -> None:
        from pgmstudio.inference.gaussian.plan_kernels import Code

        self.problem, self.plan = problem, plan
        place = {id: number for number, id in enumerate(problem.dimensions)}
        dimensions = np.fromiter(problem.dimensions.values(), np.int64)
        scope_starts = starts(map(len, plan.scopes))
        scopes = np.fromiter((place[id] for scope in plan.scopes for id in scope), np.int64)
        widths = _sums(dimensions[scopes], scope_starts)
        heights = self._heights = widths.copy()
        self.given = np.concatenate([[], *problem.rows], axis=None)
        self.given_counts = np.array([len(rows) for rows in problem.rows], np.int64)
        heights[: len(problem.rows)] = self.given_counts
        steps = [
            Step(tuple(step), step.output, normalised=True) if isinstance(step, Update) else step
            for step in cast(list[Step | Update], plan.steps)
        ]
        input_starts = starts(len(step.inputs) for step in steps)
        inputs = joined(step.inputs for step in steps)
        outputs = np.array([step.output for step in steps], np.int64)
        self.code = Code(
            *(dimensions, scope_starts, scopes, widths),
            np.concatenate([[0], np.cumsum(heights * (FIRST + widths))]),
            *(input_starts, inputs, outputs),
            np.array([s.proposal if isinstance(s, Update) else -1 for s in plan.steps], np.int64),
            np.array([-1 if step.divisor is None else step.divisor for step in steps], np.int64),
            np.array([step.normalised for step in steps], np.int64),
        )
        widest = max((sum(map(problem.dimensions.__getitem__, c)) for c in clusters), default=0)
        tall = _sums(heights[inputs], input_starts)
        wide = np.minimum(_sums(widths[inputs], input_starts) + widths[outputs], widest)
        self.costs = 100 + tall * wide**2
        self.room = int(tall.max(initial=0)), FIRST + widest
        stored = (ENTRY_BYTES + _WEAR_BYTES) * int(self.code.offsets[-1])
        needed = stored + 2 * ENTRY_BYTES * self.room[0] * self.room[1]
        if needed > MAX_INFERENCE_BYTES:
            message = _("These Gaussian messages would need {size}; the limit is {limit}.")
            raise TooLarge(
                message.format(size=format_bytes(needed), limit=format_bytes(MAX_INFERENCE_BYTES))
            )

    @cached_property
    def row_starts(self) -> Steps:
        """Where each row begins in the arena, whether it is in use or not."""
        strides = np.repeat(FIRST + self.code.widths, self._heights)
        return np.cumsum(strides) - strides

    @property
    def given_row_starts(self) -> Steps:
        return self.row_starts[: self.given_counts.sum()]

    @cached_property
    def least_variance(self) -> float:
        """Of any factor's noisy row, divided through by its largest coefficient; 0 if none."""
        starts, sizes = self.given_row_starts, np.abs(self.given)
        variances = self.given[starts + VARIANCE]
        if not (noisy := variances > 0).any():
            return 0.0
        sizes[starts + VARIANCE] = sizes[starts + VALUE] = 0
        with np.errstate(divide="ignore", over="ignore"):
            return float((variances[noisy] / np.maximum.reduceat(sizes, starts)[noisy] ** 2).min())


class GaussianRunner:
    """Slots start flat. A step that finds exact equations at odds raises `Contradiction`."""

    def __init__(self, program: GaussianProgram, evidence: Evidence) -> None:
        from pgmstudio.inference.gaussian import plan_kernels

        self._kernels, self._code, self._costs = plan_kernels, program.code, program.costs
        self.damping = 0.0
        slots, offsets = len(program.plan.scopes), self._code.offsets
        self._memory = memory = plan_kernels.Memory(
            np.zeros(offsets[-1]),
            np.zeros(slots, np.int64),
            np.zeros(slots),
            np.empty(offsets[-1], np.uint16),
            np.zeros(slots, np.bool_),
            np.zeros(len(self._code.dimensions), np.int64),
            np.empty(program.room),
            np.empty(program.room),
        )
        self.arena = memory.arena
        memory.arena[: len(program.given)] = program.given
        memory.counts[: len(program.given_counts)] = program.given_counts
        for id, finding in evidence.items():
            slot = program.plan.likelihood[id]
            memory.arena[offsets[slot] : offsets[slot + 1]] = finding_rows(finding.value).ravel()
            memory.counts[slot] = len(finding.value)

    def run(self, steps: Steps) -> float:
        """Return the largest change of the updates among these steps."""
        residual = self._kernels.run(self._code, self._memory, steps, float(self.damping))
        if residual < 0:
            raise Contradiction
        return residual

    def run_all(self, steps: range, watch: Watch) -> None:
        numbers = np.arange(steps.start, steps.stop)
        groups = split_by_cost(numbers, self._costs[numbers], _WORK_BETWEEN_CHECKS)
        for done, some in enumerate(groups):
            watch.check(done / len(groups))
            self.run(some)

    def rows(self, slot: int) -> Floats:
        """A view of those in use."""
        start, stride = self._code.offsets[slot], FIRST + self._code.widths[slot]
        return self.arena[start : start + self._memory.counts[slot] * stride].reshape(-1, stride)

    def read(self, slot: int) -> Gaussian:
        return Gaussian(self.rows(slot))

    def flat_among(self, slots: range | Steps) -> set[int]:
        """The places among these slots of those that are flat in some direction."""
        return set(np.flatnonzero(self._memory.counts[slots] < self._code.widths[slots]).tolist())

    def log_of(self, slot: int) -> float:
        return float(self._memory.log_scales[slot])

    def make_uniform(self, slots: range) -> None:
        self._memory.counts[slots.start : slots.stop] = 0

    def changes(self, old: range, new: range) -> tuple[Floats, bool]:
        found = np.empty(len(old))
        self._kernels.changes(self._code, self._memory, old.start, new.start, found)
        return found, False

    def probabilities(self, slots: range) -> Floats:
        """The slots' numbers end to end, by which a loop sees that it oscillates."""
        offsets = self._code.offsets
        return self.arena[offsets[slots.start] : offsets[slots.stop]].copy()


def finding_rows(value: Sequence[float]) -> Floats:
    return equations(np.eye(len(value)), np.array(value), None)
