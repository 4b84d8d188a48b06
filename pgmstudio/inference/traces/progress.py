"""A plan whose slots are each written once, run only as far as has been asked."""

import threading
import time

import numpy as np

from pgmstudio.inference.engine.plan import Plan
from pgmstudio.inference.engine.program import Program
from pgmstudio.inference.engine.runner import Runner, Semiring, Underflow, batches
from pgmstudio.inference.enumeration import DERIVED
from pgmstudio.inference.problem import Problem
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

_MOST_KEPT_ENTRIES = 128


class Progress:
    def __init__(
        self,
        model: Model,
        problem: Problem,
        plan: Plan,
        semiring: Semiring,
        evidence: Evidence,
        watch: Watch,
    ) -> None:
        self._model, self._problem, self._plan = model, problem, plan
        self._semiring, self._evidence = semiring, evidence
        self._program = Program(plan, watch=watch)
        self._written_after = {step.output: done for done, step in enumerate(plan.steps, 1)}
        self._runner: Runner | None = None
        self._done = 0
        self._lock = threading.Lock()
        self._small: dict[int, Factor] = {}
        """Each step at a hub reads the same thousands of messages."""

    def _run_until(self, done: int) -> Runner:
        try:
            if self._runner is None:
                self._runner = self._problem.runner(self._program, self._semiring, self._evidence)
            if done > self._done:
                self._runner.run(np.arange(self._done, done))
                self._done = done
            return self._runner
        except Underflow:
            self._semiring, self._runner, self._done = self._semiring.in_logs, None, 0
        return self._run_until(done)

    def factor(self, slot: int) -> Factor:
        if known := self._small.get(slot):
            return known
        variables = tuple(self._model.variable_by_id[id] for id in self._plan.scopes[slot])
        with self._lock:
            runner = self._run_until(self._written_after.get(slot, 0))
            factor = Factor(DERIVED, variables, runner.read(slot))
        if factor.size <= _MOST_KEPT_ENTRIES:
            self._small[slot] = factor
        return factor

    def finish(self, watch: Watch) -> None:
        for steps in filter(len, batches(self._program, range(len(self._plan.steps)))):
            watch.check()
            with self._lock:
                self._run_until(int(steps[-1]) + 1)
            # Give a waiting reader its turn at the lock.
            time.sleep(0.0005)
