"""The trace of loopy propagation. Only checkpoints are kept; the rest is replayed."""

import bisect
import contextlib
import itertools
import math
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.inference.checkpoints import Checkpoints
from pgmstudio.inference.conflicts import impossible
from pgmstudio.inference.engine.program import Program
from pgmstudio.inference.engine.runner import Runner, Underflow, batches
from pgmstudio.inference.junction.tree import junction_tree
from pgmstudio.inference.loopy import LoopyOptions, Round, Schedule, iterate
from pgmstudio.inference.messages import Arc, LoopyPlan
from pgmstudio.inference.problem import problem_of
from pgmstudio.inference.results import Beliefs
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.progress import read_factors
from pgmstudio.inference.traces.steps import Action, Arithmetic, Origin, Stage, Term, TraceStep
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_MOST_CHECKPOINTS = 200
_CHECKPOINT_BYTES = 40_000_000


def exact_beliefs(
    model: Model, evidence: Evidence, arithmetic: Arithmetic, watch: Watch
) -> Beliefs | None:
    """What the beliefs should be, if that is affordable: marginals, or scaled max-marginals."""
    engine = junction_tree(model)
    if not engine.is_affordable(evidence, watch):
        return None
    flat, log_z = engine.marginals(evidence, watch)
    if log_z == -math.inf:
        raise impossible(model, evidence, watch)
    if arithmetic.maximises:
        flat = np.minimum(np.exp(engine.max_marginals(evidence, watch)), 1)
    return Beliefs(model, flat, log_z)


class LoopyTrace(MessageTrace):
    """After each round: its largest `residuals` and, given a `reference`, the largest `errors`.

    `log_z` is the Bethe estimate.
    """

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        arithmetic: Arithmetic,
        graph: ClusterGraph,
        roots: Iterable[int],
        options: LoopyOptions,
        watch: Watch,
        reference: Beliefs | None = None,
    ) -> None:
        super().__init__(model, evidence, arithmetic, graph, graph.rooted(roots))
        self._lock = threading.RLock()
        self.options, self.reference = options, reference
        watch.check()
        self._plan = LoopyPlan(problem_of(model).structure, graph, watch)
        self._program = Program(self._plan, watch=watch)
        self._read_marginals = np.array(self._plan.read_marginals, np.int64)
        self.log_z = problem_of(model).solve(
            self._program, arithmetic.semiring, evidence, lambda r: self._run(r, watch)
        )
        if self.log_z == -math.inf and reference is None:
            raise impossible(model, evidence, watch)
        self.sending = range(len(self))
        self._add_traceback(watch)

    def _run(self, runner: Runner, watch: Watch) -> float:
        plan = self._plan
        runner.make_uniform(plan.messages)
        self._runner, self.phases = runner, []
        self._rounds: list[Round] = []
        self._starts = [0]
        uniform = runner.save(plan.messages)
        room = _CHECKPOINT_BYTES // (2 * uniform.entries.nbytes + 1)
        self._checkpoints = Checkpoints(uniform, max(4, min(room, _MOST_CHECKPOINTS)))
        self._position: int | None = None
        self.residuals: list[float] = []
        self.errors: list[float] = []
        self.convergence = iterate(plan, runner, self.options, watch, self._after_round)
        runner.run_all(batches(self._program, plan.read_all), watch)
        return runner.log_of(plan.total)

    def _after_round(self, round: Round, residual: float) -> None:
        if not len(round.messages):
            return
        self._rounds.append(round)
        self._starts.append(self._starts[-1] + len(round.messages))
        self.residuals.append(residual)
        self.add_phase(Stage.ROUND, len(round.messages), len(self._rounds))
        if self.reference is not None:
            self.errors.append(float(np.abs(self._marginals() - self.reference.flat).max()))
        self._checkpoints.offer(len(self._rounds), lambda: self._runner.save(self._plan.messages))

    def _marginals(self) -> Floats:
        self._runner.run(self._read_marginals)
        return self._runner.probabilities(self._plan.marginals)

    def locate(self, position: int) -> tuple[int, int]:
        """Whole rounds done by then, and messages sent beyond them."""
        position = min(position, self._starts[-1])
        done = bisect.bisect_right(self._starts, position) - 1
        return done, position - self._starts[done]

    def _seek(self, position: int) -> None:
        done, beyond = self.locate(position)
        if self._position == position:
            return
        start, state = self._checkpoints.before(done)
        self._runner.restore(state)
        for round in self._rounds[start:done]:
            fixed = self.options.schedule != Schedule.RESIDUAL
            self._runner.run(round.all_steps if fixed else round.steps())
        if beyond:
            self._runner.run(self._rounds[done].steps(stop=beyond))
        self._position = position

    def _factor(self, slot: int) -> Factor:
        return read_factors(self.model, self._runner, [slot])[0]

    def _received(self, cluster: int, senders: Sequence[int], position: int) -> list[Term]:
        numbers = [self._plan.number[sender, cluster] for sender in senders]
        slots = [self._plan.messages[number] for number in numbers]
        with self._lock:
            self._seek(position)
            factors = read_factors(self.model, self._runner, slots)
        steps = self._last_sent(numbers, position)
        return list(map(Term, factors, itertools.repeat(Origin.MESSAGE), senders, steps))

    def _step(self, index: int) -> TraceStep:
        with self._lock:
            done, beyond = self.locate(index)
            round = self._rounds[done]
            message = int(round.messages[beyond])
            (source, target), slot = self._plan.arcs[message], self._plan.messages[message]
            terms = self.terms(source, index - beyond if round.simultaneous else index, but=target)
            previous = self._factor(slot)
            self._runner.run(round.steps(beyond, beyond + 1))
            self._position = None if round.simultaneous else index + 1
            step = TraceStep(
                Action.SEND, self.arithmetic, terms, self._factor(slot), source, target
            )
            return replace(step, normalised=True, damping=self.options.damping, previous=previous)

    def _last_sent(self, messages: Sequence[int], position: int) -> list[int | None]:
        (done, beyond), wanted = self.locate(position), np.array(messages, np.int64)
        steps = np.full(len(wanted), -1)
        for number in range(min(done, len(self._rounds) - 1), -1, -1):
            round = self._rounds[number]
            places = round.last_places(wanted, beyond if number == done else len(round.messages))
            steps = np.where((steps < 0) & (places >= 0), self._starts[number] + places, steps)
            if (steps >= 0).all():
                break
        return [None if step < 0 else step for step in steps.tolist()]

    def beliefs_at(self, position: int) -> Mapping[str, Floats]:
        with self._lock:
            self._seek(position)
            with contextlib.suppress(Underflow):
                return Beliefs(self.model, self._marginals(), self.log_z, self.convergence)
            return super().beliefs_at(position)

    def arcs_sent(self, position: int) -> Sequence[Arc]:
        if not 0 < position <= self.sending.stop:
            return []
        done, beyond = self.locate(position - 1)
        return [self._plan.arcs[m] for m in self._rounds[done].messages[: beyond + 1].tolist()]

    @cached_property
    def _operations(self) -> tuple[np.ndarray, np.ndarray]:
        """For each message, and up to the start of each round."""
        each = np.array([self._message_operations(arc) for arc in self._plan.arcs], np.int64)
        totals = {id(round): each[round.messages].sum() for round in set(self._rounds)}
        return each, np.cumsum([0, *(totals[id(round)] for round in self._rounds)])

    def operations_at(self, position: int) -> int:
        (each, before), (done, beyond) = self._operations, self.locate(position)
        return int(
            before[done] + (each[self._rounds[done].messages[:beyond]].sum() if beyond else 0)
        )
