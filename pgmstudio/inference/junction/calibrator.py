"""One compiled calibration with one model's numbers: the queries that it answers."""

import threading
from collections.abc import Sequence
from typing import Any

from pgmstudio.inference.engine.runner import (
    MAX_PRODUCT,
    SUM_PRODUCT,
    Group,
    Runner,
    Semiring,
    Underflow,
)
from pgmstudio.inference.junction.calibration import CalibrationPlan
from pgmstudio.inference.junction.compiled import LARGEST_KEPT_ARENA, Compiled
from pgmstudio.inference.problem import Problem, hard_states
from pgmstudio.inference.results import Found
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


class Workspace:
    """The runners that some calibrators last used, one for each of two semirings at most.

    A new runner takes over the memory of the one that it replaces, since touching fresh memory
    can take several times as long as calibrating.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.kept: dict[Semiring, tuple[Problem, Runner]] = {}

    def new_runner(self, compiled: Compiled[Any], problem: Problem, semiring: Semiring) -> Runner:
        spare = self.kept.pop(semiring)[1].memory if semiring in self.kept else None
        runner = Runner(compiled.program, problem.tables, semiring, spare)
        runner.run_all(compiled.setup)
        if len(runner.memory) <= LARGEST_KEPT_ARENA:
            self.kept = dict([*[*self.kept.items()][-1:], (semiring, (problem, runner))])
        return runner


class Calibrator:
    """Threads may share it. Calibrators that share a workspace must have different problems."""

    def __init__(self, problem: Problem, compiled: Compiled[Any], workspace: Workspace) -> None:
        self.problem, self.compiled = problem, compiled
        self._plan = compiled.plan
        self._workspace, self._lock = workspace, workspace.lock

    def _run(
        self, semiring: Semiring, groups: Sequence[Group], evidence: Evidence, watch: Watch
    ) -> Runner:
        try:
            problem, runner = self._workspace.kept.get(semiring, (None, None))
            if runner is None or problem is not self.problem:
                runner = self._workspace.new_runner(self.compiled, self.problem, semiring)
            runner.write_evidence(evidence)
            runner.run_all(groups, watch)
        except Underflow:
            return self._run(semiring.in_logs, groups, evidence, watch)
        return runner

    def marginals(self, evidence: Evidence, watch: Watch) -> tuple[Floats, float]:
        with self._lock:
            runner = self._run(SUM_PRODUCT, self.compiled.both_passes, evidence, watch)
            return runner.probabilities(self._plan.marginals), runner.log_of(self._plan.total)

    def max_marginals(self, evidence: Evidence, watch: Watch) -> Floats:
        with self._lock:
            runner = self._run(MAX_PRODUCT, self.compiled.both_passes, evidence, watch)
            return runner.logarithms(self._plan.marginals)

    def log_z(self, evidence: Evidence, watch: Watch) -> float:
        with self._lock:
            runner = self._run(SUM_PRODUCT, self.compiled.collect, evidence, watch)
            return runner.log_of(self._plan.total)

    def most_probable(self, evidence: Evidence, watch: Watch) -> Found:
        """Only a dense calibration keeps the products that a traceback reads."""
        plan: CalibrationPlan = self._plan
        with self._lock:
            runner = self._run(MAX_PRODUCT, self.compiled.collect, evidence, watch)
            chosen = hard_states(evidence)
            for clique in watch.over(plan.order):
                chosen |= runner.best_states(plan.collected[clique], chosen)
            return chosen, runner.log_of(plan.total)
