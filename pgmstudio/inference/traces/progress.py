"""A plan whose slots are each written once, run only as far as has been asked."""

from collections.abc import Sequence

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
_MOST_READ_SINGLY = 8


def read_factors(model: Model, runner: Runner, slots: Sequence[int]) -> list[Factor]:
    """What these slots hold now."""
    scopes = [runner.program.plan.scopes[slot] for slot in slots]
    variables = {scope: tuple(model.variable_by_id[id] for id in scope) for scope in set(scopes)}
    tables = runner.read_many(slots) if len(slots) > _MOST_READ_SINGLY else map(runner.read, slots)
    return [
        Factor(DERIVED, variables[scope], table)
        for scope, table in zip(scopes, tables, strict=True)
    ]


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
        return self._small.get(slot) or self.factors([slot])[0]

    def factors(self, slots: Sequence[int]) -> list[Factor]:
        read: dict[int, Factor] = {}
        if new := [slot for slot in slots if slot not in self._small]:
            runner = self._run_until(max(self._written_after.get(slot, 0) for slot in new))
            read = dict(zip(new, read_factors(self._model, runner, new), strict=True))
            self._small |= {slot: f for slot, f in read.items() if f.size <= _MOST_KEPT_ENTRIES}
        return [read.get(slot) or self._small[slot] for slot in slots]

    def finish(self, watch: Watch) -> None:
        for steps in filter(len, batches(self._program, range(len(self._plan.steps)))):
            watch.check(self._done / len(self._plan.steps))
            self._run_until(int(steps[-1]) + 1)
