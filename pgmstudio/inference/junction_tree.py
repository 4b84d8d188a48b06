"""The default engine: exact calibration of a junction tree, made faster as it is reused.

A first query runs on dense tables. For later ones, the entries that are always zero are left out.
Where even that leaves a query costly, a tree is also planned for the evidence, with the observed
variables sliced out.
"""

import contextlib
import functools
import math
import threading
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from pgmstudio.graphs.clusters import clique_tree, with_hubs
from pgmstudio.graphs.structure import Structure
from pgmstudio.inference.calibration import CalibrationPlan
from pgmstudio.inference.elimination import affordable_order
from pgmstudio.inference.indexing import Indices
from pgmstudio.inference.problem import Problem, hard_states, problem_of
from pgmstudio.inference.program import Program
from pgmstudio.inference.runner import (
    MAX_PRODUCT,
    SUM_PRODUCT,
    Runner,
    Semiring,
    Underflow,
    batches,
)
from pgmstudio.inference.sparsity import possible_entries
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_Result = TypeVar("_Result")

_SPARSE_PAYS_BELOW = 0.75
# Planning for one variable takes about as long as the kernel takes to visit this many entries.
_PLANNING_COST = 200_000
_LARGEST_KEPT_ARENA = 2**25
_AFFORDABLE_COST = 300_000_000


class Compiled:
    """A calibration ready to run."""

    def __init__(
        self, plan: CalibrationPlan, watch: Watch, supports: dict[int, Indices] | None = None
    ) -> None:
        self.plan = plan
        self.program = Program(plan, supports, watch)
        self.setup = batches(self.program, plan.setup)
        self.collect = batches(self.program, plan.collect)
        self.both_passes = batches(self.program, [*plan.collect, *plan.distribute])
        self.cost = int(self.program.step_costs[plan.setup.stop :].sum())


def _compile(structure: Structure, watch: Watch) -> Compiled:
    tree = with_hubs(structure, clique_tree(structure, affordable_order(structure, watch=watch)))
    return Compiled(CalibrationPlan(structure, tree), watch)


def _without_zeros(dense: Compiled, tables: Floats, watch: Watch) -> Compiled:
    """A sparse calibration of the same tree, if that pays."""
    if tables.all():
        return dense
    structure = dense.plan.structure
    possible = possible_entries(dense.plan, dense.program, tables, watch)
    kept = sum(map(len, possible.values()))
    pays = kept < _SPARSE_PAYS_BELOW * sum(map(structure.entries, possible))
    if not pays or kept > _LARGEST_KEPT_ARENA or not all(map(len, possible.values())):
        return dense
    plan = CalibrationPlan(structure, dense.plan.tree, folded=True)
    inner = range(plan.given, plan.marginals.start)
    return Compiled(plan, watch, {s: possible[plan.scopes[s]] for s in inner if plan.scopes[s]})


class _Planned:
    """A structure's dense calibration, or the reason that it has none."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._outcome: Compiled | str | None = None

    def dense(self, watch: Watch) -> Compiled:
        if self._outcome is None:
            try:
                self._outcome = _compile(self._structure, watch)
            except TooLarge as error:
                self._outcome = str(error)
        if isinstance(self._outcome, str):
            raise TooLarge(self._outcome)
        return self._outcome


class _Tuning:
    """What is known about one structure with one pattern of zeros."""

    def __init__(self) -> None:
        self.spent = 0
        self.tuned: Compiled | None = None


_planned = functools.lru_cache(maxsize=16)(_Planned)


@functools.lru_cache(maxsize=4)
def _tuning(structure: Structure, zeros: bytes) -> _Tuning:
    return _Tuning()


class JunctionTree:
    """Answers queries on one model. Threads may share it."""

    def __init__(self, model: Model) -> None:
        self._problem = problem = problem_of(model)
        self._planned = _planned(problem.structure)
        self._tuning = _tuning(problem.structure, np.packbits(problem.tables > 0).tobytes())
        self._slicing_cost = _PLANNING_COST * len(model.variables)
        self._runners: dict[Semiring, Runner] = {}
        self._lock = threading.Lock()

    def marginals(self, evidence: Evidence, watch: Watch) -> tuple[Floats, float]:
        """Every variable's marginal, one after another, and ln Z."""
        problem, compiled = self._choose(evidence, watch, self._tuned(watch))

        def work(runner: Runner) -> tuple[Floats, float]:
            runner.run_all(compiled.both_passes, watch)
            return runner.probabilities(compiled.plan.marginals), runner.log_of(compiled.plan.total)

        flat, log_z = self._solve(problem, compiled, SUM_PRODUCT, evidence, work)
        self._tuning.spent += compiled.cost
        if problem is not self._problem:
            flat = self._with_observed(flat, problem.structure, evidence)
        return flat, log_z

    def max_marginals(self, evidence: Evidence, watch: Watch) -> Floats:
        """For each state of each variable, ln of its best weight, less a constant per variable."""
        problem, compiled = self._choose(evidence, watch, self._tuning.tuned)

        def work(runner: Runner) -> Floats:
            runner.run_all(compiled.both_passes, watch)
            return runner.logarithms(compiled.plan.marginals)

        logs = self._solve(problem, compiled, MAX_PRODUCT, evidence, work)
        if problem is self._problem:
            return logs
        observed = self._with_observed(np.ones(len(logs)), problem.structure, evidence)
        return np.where(
            observed > 0, self._with_observed(logs, problem.structure, evidence), -np.inf
        )

    def is_affordable(self, evidence: Evidence, watch: Watch) -> bool:
        """Whether an exact answer takes well under a second."""
        try:
            return self._choose(evidence, watch, self._tuning.tuned)[1].cost <= _AFFORDABLE_COST
        except TooLarge:
            return False

    def log_z(self, evidence: Evidence, watch: Watch) -> float:
        problem, compiled = self._choose(evidence, watch, self._tuning.tuned)

        def work(runner: Runner) -> float:
            runner.run_all(compiled.collect, watch)
            return runner.log_of(compiled.plan.total)

        return self._solve(problem, compiled, SUM_PRODUCT, evidence, work)

    def most_probable(self, evidence: Evidence, watch: Watch) -> tuple[dict[int, int], float]:
        """The best state of every variable, and ln of their weight.

        Dense tables are always used, so the winner of a tie does not depend on earlier queries.
        """
        problem, compiled = self._choose(evidence, watch, None)

        def work(runner: Runner) -> tuple[dict[int, int], float]:
            runner.run_all(compiled.collect, watch)
            chosen = hard_states(evidence)
            for clique in compiled.plan.order:
                chosen |= runner.best_states(compiled.plan.collected[clique], chosen)
            return chosen, runner.log_of(compiled.plan.total)

        return self._solve(problem, compiled, MAX_PRODUCT, evidence, work)

    def tune(self, watch: Watch) -> None:
        """Do now what later queries would come to; for idle time."""
        with contextlib.suppress(TooLarge):
            if self._planned.dense(watch).program.arena_size <= _LARGEST_KEPT_ARENA:
                self._tuned(watch)

    def _tuned(self, watch: Watch) -> Compiled | None:
        tuning = self._tuning
        if tuning.tuned is None and tuning.spent:
            with contextlib.suppress(TooLarge):
                dense = self._planned.dense(watch)
                if tuning.spent >= dense.cost:
                    tuning.tuned = _without_zeros(dense, self._problem.tables, watch)
        return tuning.tuned

    def _choose(
        self, evidence: Evidence, watch: Watch, general: Compiled | None
    ) -> tuple[Problem, Compiled]:
        if general is None:
            try:
                general = self._planned.dense(watch)
            except TooLarge:
                if not hard_states(evidence):
                    raise
        cost = general.cost if general else math.inf
        if cost > 3 * self._slicing_cost and (observed := hard_states(evidence)):
            sliced = self._problem.sliced(observed)
            try:
                special = _planned(sliced.structure).dense(watch)
                if special.cost < cost:
                    return sliced, special
            except TooLarge:
                if general is None:
                    raise
        assert general is not None
        return self._problem, general

    def _solve(
        self,
        problem: Problem,
        compiled: Compiled,
        semiring: Semiring,
        evidence: Evidence,
        work: Callable[[Runner], _Result],
    ) -> _Result:
        with self._lock:
            try:
                return work(self._runner(problem, compiled, semiring, evidence))
            except Underflow:
                semiring = semiring.in_logs
            return work(self._runner(problem, compiled, semiring, evidence))

    def _runner(
        self, problem: Problem, compiled: Compiled, semiring: Semiring, evidence: Evidence
    ) -> Runner:
        runner = self._runners.get(semiring)
        if runner is None or runner.program is not compiled.program or problem is not self._problem:
            runner = Runner(compiled.program, problem.tables, semiring)
            runner.run_all(compiled.setup)
            if problem is self._problem and compiled.program.arena_size <= _LARGEST_KEPT_ARENA:
                self._runners[semiring] = runner
        runner.observe(evidence)
        return runner

    def _with_observed(self, flat: Floats, solved: Structure, evidence: Evidence) -> Floats:
        sizes = self._problem.structure.sizes
        computed = np.repeat([id in solved.sizes for id in sizes], list(sizes.values()))
        whole = np.empty(len(computed))
        whole[computed] = flat
        whole[~computed] = [
            w for id in sizes if id not in solved.sizes for w in evidence[id].weights
        ]
        return whole


junction_tree = functools.lru_cache(maxsize=4)(JunctionTree)
