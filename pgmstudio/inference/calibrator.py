"""One compiled calibration with one model's numbers: the queries that it answers."""

import threading
from collections.abc import Sequence

from pgmstudio.inference.compiled import LARGEST_KEPT_ARENA, Compiled
from pgmstudio.inference.problem import Problem, hard_states
from pgmstudio.inference.runner import MAX_PRODUCT, SUM_PRODUCT, Runner, Semiring, Steps, Underflow
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


class Calibrator:
    """Threads may share it. Its arena is kept for the next query, unless that is very large."""

    def __init__(self, problem: Problem, compiled: Compiled) -> None:
        self.problem, self.compiled = problem, compiled
        self._plan = compiled.plan
        self._runners: dict[Semiring, Runner] = {}
        self._lock = threading.Lock()

    def _run(
        self, semiring: Semiring, groups: Sequence[Steps], evidence: Evidence, watch: Watch
    ) -> Runner:
        try:
            runner = self._runners.get(semiring) or self._new_runner(semiring)
            runner.write_evidence(evidence)
            runner.run_all(groups, watch)
        except Underflow:
            return self._run(semiring.in_logs, groups, evidence, watch)
        return runner

    def _new_runner(self, semiring: Semiring) -> Runner:
        runner = Runner(self.compiled.program, self.problem.tables, semiring)
        runner.run_all(self.compiled.setup)
        if self.compiled.program.arena_size <= LARGEST_KEPT_ARENA:
            self._runners = dict([*[*self._runners.items()][-1:], (semiring, runner)])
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
            return self._run(SUM_PRODUCT, self.compiled.collect, evidence, watch).log_of(
                self._plan.total
            )

    def most_probable(self, evidence: Evidence, watch: Watch) -> tuple[dict[int, int], float]:
        with self._lock:
            runner = self._run(MAX_PRODUCT, self.compiled.collect, evidence, watch)
            chosen = hard_states(evidence)
            for clique in self._plan.order:
                chosen |= runner.best_states(self._plan.collected[clique], chosen)
            return chosen, runner.log_of(self._plan.total)
