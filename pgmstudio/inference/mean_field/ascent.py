"""Coordinate ascent on the bound E[ln weight] + entropy ≤ ln Z (Koller and Friedman, 11.5)."""

import copy
import math
from collections.abc import Sequence

import numpy as np

from pgmstudio.graphs.structure import Scope
from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints, logs_of
from pgmstudio.inference.mean_field.layout import (
    FACTOR,
    FIRST_PART,
    FIRST_VIEW,
    JOINT,
    SIZE,
    START,
    layout_of,
)
from pgmstudio.inference.problem import problem_of
from pgmstudio.inference.results import Convergence
from pgmstudio.model.decomposition import decomposed
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

MAX_GROUP_ROWS = 2**20
MAX_JOINT_ROWS = 2**24
_COST_BETWEEN_CHECKS = 500_000
_PENALTIES = (3, 6, 12, 25, 50, 100, 1000)
_ROUNDS_A_PENALTY = 10


def check_groups(model: Model, groups: Sequence[Scope]) -> None:
    seen: set[int] = set()
    rows = 0
    for group in groups:
        variables = [model.variable_by_id[id] for id in group]
        for variable in variables:
            if variable.id in seen:
                raise ModelError(_("{name} is in the groups twice.").format(name=variable.name))
            seen.add(variable.id)
        size = math.prod(len(variable.states) for variable in variables)
        rows += size
        if size > MAX_GROUP_ROWS or rows > MAX_JOINT_ROWS:
            message = _(
                "The group that holds {name} is too large. A group may have {one:,} joint states, "
                "and all groups together {all:,}."
            )
            raise TooLarge(
                message.format(name=variables[0].name, one=MAX_GROUP_ROWS, all=MAX_JOINT_ROWS)
            )


class Ascent:
    """A q over one model's groups. Make it once; new evidence and a new start are then cheap.

    `q` begins with each variable's marginal. `model` has large rules as their pieces.
    """

    def __init__(self, model: Model, groups: Sequence[Scope], watch: Watch) -> None:
        from pgmstudio.inference.mean_field import kernels

        check_groups(model, groups)
        problem = problem_of(model)
        self.model, self._kernels = decomposed(model), kernels
        self.layout = layout = layout_of(problem.structure, tuple(groups), watch=watch)
        self.logs = logs_of(problem.tables)
        self.q, self.joint = np.zeros(layout.view_count), np.zeros(layout.joint_count)
        self._every_group = np.arange(len(layout.scopes))
        self._make_scratch()
        self.observe({})

    @property
    def _factors(self) -> tuple[Ints, Ints, Ints, Floats]:
        return self.layout.factors, self.layout.parts, self.layout.indices, self.logs

    def _make_scratch(self) -> None:
        layout = self.layout
        self._support = np.empty(layout.largest_table, np.int64), np.empty(layout.largest_table)
        self._scores, self._totals = np.empty(layout.view_count), np.empty(layout.joint_count)
        self._unseen = np.empty(len(layout.scopes))

    def copy(self) -> "Ascent":
        """The same q and evidence, to be moved on separately or by another thread."""
        twin = copy.copy(self)
        twin.q, twin.joint = self.q.copy(), self.joint.copy()
        twin._make_scratch()
        return twin

    def observe(self, evidence: Evidence) -> None:
        """Replace the findings. A `start` must follow."""
        self.evidence, self.likelihoods = evidence, np.ones(self.layout.view_count)
        for id, finding in evidence.items():
            at = self.layout.state_starts[id]
            self.likelihoods[at : at + len(finding.weights)] = finding.weights
        self._own = logs_of(self.likelihoods)

    def start(self, weights: Floats) -> float:
        """Make the variables independent, with these weights on the states that findings allow.

        Return the bound. If that is -inf, q allows something impossible and must not be updated.
        """
        own = np.where(self.likelihoods > 0, 0.0, -np.inf)
        own[: len(weights)] += logs_of(weights)
        self._unseen[:] = math.inf
        self._sweep(self._every_group, 1, 0.0, own, coupled=False)
        return self.bound()

    def _sweep(
        self, order: Ints, rounds: int, tolerance: float, own: Floats, coupled: bool = True
    ) -> tuple[int, float]:
        layout = self.layout
        return self._kernels.sweep(
            order,
            rounds,
            tolerance,
            coupled,
            layout.groups,
            layout.views,
            layout.uses,
            *self._factors,
            own,
            self.q,
            self.joint,
            *self._support,
            self._scores,
            self._totals,
            self._unseen,
        )

    def run(
        self, order: Ints, rounds: int, tolerance: float = 0.0, watch: Watch = UNWATCHED
    ) -> Convergence:
        """Update the groups in `order` until a round moves no probability beyond `tolerance`."""
        chunk = max(1, _COST_BETWEEN_CHECKS // (self.layout.round_cost + 1))
        done, change, self._unseen[:] = 0, math.inf, math.inf
        while done < rounds and (change > tolerance or not done):
            watch.check(done / rounds)
            made, change = self._sweep(order, min(chunk, rounds - done), tolerance, self._own)
            done += made
        return Convergence(change <= tolerance, done, change)

    def softened(self, watch: Watch) -> Floats:
        """The marginals that this q leads to if each zero is a penalty that grows ever larger."""
        twin, zeros = self.copy(), self.logs == -math.inf
        twin.logs = self.logs.copy()
        for penalty in _PENALTIES:
            twin.logs[zeros] = -penalty
            twin.run(self._every_group, _ROUNDS_A_PENALTY, 1e-3, watch)
        return twin.marginals

    def _factor_energy(self, counts: Floats) -> float:
        return self._kernels.energy(*self._factors, self.q, *self._support, counts)

    def energy(self) -> float:
        """The expected logarithm of the weight, findings included."""
        possible = self.q > 0
        # A long dot product would wait for BLAS's threads, for milliseconds on a busy machine.
        own = float((self.q[possible] * self._own[possible]).sum())
        return self._factor_energy(np.empty(0)) + own

    def entropy(self) -> float:
        possible = self.joint[self.joint > 0]
        return 0.0 - float((possible * np.log(possible)).sum())

    def bound(self) -> float:
        return self.energy() + self.entropy()

    def counts(self) -> Floats:
        """The probability under q of each row of each table, one table after another."""
        counts = np.zeros(len(self.logs))
        self._factor_energy(counts)
        return counts

    @property
    def marginals(self) -> Floats:
        # Summing a group's joint can round a certain state to just over 1.
        return np.minimum(self.q[: self.layout.state_count], 1)

    def group_table(self, group: int) -> Floats:
        first, stop = self.layout.groups[group : group + 2, JOINT]
        return self.joint[first:stop].copy()

    def _rows(self, part: int) -> slice:
        start, size = self.layout.parts[part, [START, SIZE]]
        return slice(start, start + size)

    def part_table(self, part: int) -> Floats:
        """q over the variables that a factor has from one group."""
        return self.q[self._rows(part)].copy()

    def cases(self, parts: Sequence[int]) -> list[int]:
        """For each, how many states of its factor's other parts q allows; 0 if it has none."""
        layout, allowed_before = self.layout, np.append(0, np.cumsum(self.q > 0))
        starts, sizes = layout.parts[:, START], layout.parts[:, SIZE]
        allowed = np.append(allowed_before[starts + sizes] - allowed_before[starts], 1)
        firsts, factors = layout.factors[:, FIRST_PART], layout.parts[list(parts), FACTOR]
        cases = np.multiply.reduceat(allowed, firsts)[factors] // allowed[list(parts)]
        return list(np.where(np.diff(firsts)[factors] > 1, cases, 0).tolist())

    def expected_total(self, group: int) -> Floats:
        """For each row of the group: what `expected` gives for all its parts, plus ln findings."""
        twin, layout = self.copy(), self.layout
        twin.run(np.array([group]), 1)
        total = np.zeros_like(self.group_table(group))
        for start, _size, rows in layout.views[
            slice(*layout.groups[group : group + 2, FIRST_VIEW])
        ]:
            total += twin._scores[start + layout.indices[rows : rows + len(total)]]
        return total

    def expected(self, part: int) -> Floats:
        """The factor's logarithm averaged over its other parts, for each row of this one."""
        rows = self._rows(part)
        self._scores[rows] = 0
        self._kernels.add_expected(part, *self._factors, self.q, *self._support, self._scores)
        return self._scores[rows].copy()
