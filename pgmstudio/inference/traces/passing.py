"""Traces of message passing on a cluster graph."""

import bisect
import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from pgmstudio.graphs.clusters import ClusterGraph, Rooted
from pgmstudio.inference import enumeration
from pgmstudio.inference.conflicts import impossible
from pgmstudio.inference.enumeration import DERIVED
from pgmstudio.inference.loopy import LoopyOptions, Round, iterate
from pgmstudio.inference.messages import Arc, LoopyPlan, MessagePlan, TreePlan
from pgmstudio.inference.problem import problem_of
from pgmstudio.inference.program import Program
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.inference.runner import Runner, State, Underflow, batches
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
from pgmstudio.model.watch import Watch

_MOST_CHECKPOINTS = 100


class MessageTrace(Trace):
    """Messages in the order sent, then for MAP the decisions of the traceback."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        arithmetic: Arithmetic,
        plan: MessagePlan,
        rooted: Rooted,
        watch: Watch,
    ) -> None:
        super().__init__(model, evidence, arithmetic)
        self.graph = plan.graph
        self._plan = plan
        self._program = Program(plan, watch=watch)
        self._read_marginals = np.array(plan.read_marginals, np.int64)

        def work(runner: Runner) -> Beliefs:
            self._runner, self.phases = runner, []
            return self._run(watch)

        self.beliefs = problem_of(model).solve(self._program, arithmetic.semiring, evidence, work)
        """The final marginals, or for MAP the max-marginals scaled to sum to 1."""
        if self.beliefs.log_z == -math.inf:
            raise impossible(model, evidence, watch)
        self.message_count = len(self)
        self._decisions: list[TraceStep] = []
        self.best = self._trace_back(rooted, watch) if arithmetic.maximises else None

    @abstractmethod
    def _run(self, watch: Watch) -> Beliefs:
        """Send every message, and add the phases."""

    @abstractmethod
    def _seek(self, position: int) -> None:
        """Leave in the runner the messages that have arrived by then; the rest are uniform."""

    @abstractmethod
    def _send(self, index: int) -> TraceStep: ...

    @abstractmethod
    def _last_sent(self, message: int, before: int) -> int | None: ...

    @abstractmethod
    def arcs_sent(self, position: int) -> list[Arc]:
        """The messages sent so far in the current pass or round."""

    def _step(self, index: int) -> TraceStep:
        if index < self.message_count:
            return self._send(index)
        return self._decisions[index - self.message_count]

    def _factor(self, slot: int) -> Factor:
        variables = tuple(self.model.variable_by_id[id] for id in self._plan.scopes[slot])
        return Factor(DERIVED, variables, self._runner.read(slot))

    def _terms(self, cluster: int, but: int | None, position: int) -> tuple[Term, ...]:
        """What a cluster holds and has received, as the runner has it now."""
        graph, model, plan = self.graph, self.model, self._plan
        terms = [Term(model.factors[index], Origin.TABLE) for index in graph.factors_in[cluster]]
        for id in filter(self.evidence.__contains__, graph.findings_in[cluster]):
            terms.append(Term(enumeration.finding_factor(model, self.evidence, id), Origin.FINDING))
        for sender in graph.sepsets[cluster]:
            if sender != but:
                step = self._last_sent(plan.number[sender, cluster], position)
                terms.append(
                    Term(self._factor(plan.slot(sender, cluster)), Origin.MESSAGE, sender, step)
                )
        return tuple(terms)

    def beliefs_at(self, position: int) -> Beliefs:
        """Each variable's belief from the messages that have arrived, normalised."""
        try:
            self._seek(min(position, self.message_count))
            self._runner.run(self._read_marginals)
        except Underflow:
            return self._beliefs_in_logs(position)
        flat = self._runner.probabilities(self._plan.marginals)
        return Beliefs(self.model, flat, math.nan, self.convergence)

    def _beliefs_in_logs(self, position: int) -> Beliefs:
        self._seek(min(position, self.message_count))
        parts = []
        for id, variable in self.model.variable_by_id.items():
            home = self.graph.variable_homes[id]
            scope = [self.model.variable_by_id[member] for member in self.graph.scopes[home]]
            belief = enumeration.product(
                (t.factor for t in self._terms(home, None, position)), scope
            )
            marginal = enumeration.summarise(belief, [variable], self.arithmetic.maximises)
            parts.append(enumeration.normalised(marginal).kind.entries)
        return Beliefs(self.model, np.concatenate(parts), math.nan, self.convergence)

    def decided_at(self, position: int) -> Mapping[int, int]:
        """The states that the traceback has fixed by then."""
        decided: dict[int, int] = {}
        for step in self._decisions[: max(position - self.message_count, 0)]:
            decided |= enumeration.states_at(step.outcome, step.ties[0])
        return decided

    def _trace_back(self, rooted: Rooted, watch: Watch) -> Best:
        self._seek(self.message_count)
        chosen: dict[int, int] = {}
        for cluster in rooted.order:
            watch.check()
            scope, parent = self.graph.scopes[cluster], rooted.parent.get(cluster)
            if free := [self.model.variable_by_id[id] for id in scope if id not in chosen]:
                terms = self._terms(cluster, parent, self.message_count)
                given = {id: chosen[id] for id in scope if id in chosen}
                outcome = enumeration.product((term.factor for term in terms), free, given)
                ties = enumeration.best_rows(outcome)
                chosen |= enumeration.states_at(outcome, ties[0])
                self._decisions.append(
                    TraceStep(
                        Action.DECIDE, self.arithmetic, terms, outcome, parent, cluster, given, ties
                    )
                )
        self.add_phase(Stage.TRACEBACK, len(self._decisions))
        weight = enumeration.log_weight(self.model, self.evidence, chosen)
        return Best.of(self.model, chosen, weight, self.convergence)


class TreeTrace(MessageTrace):
    """Two passes on a forest, with raw messages."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        arithmetic: Arithmetic,
        graph: ClusterGraph,
        roots: Iterable[int],
        watch: Watch,
    ) -> None:
        self._tree = plan = TreePlan(problem_of(model).structure, graph, roots)
        super().__init__(model, evidence, arithmetic, plan, Rooted(plan.order, plan.parent), watch)

    def _run(self, watch: Watch) -> Beliefs:
        plan, runner = self._tree, self._runner
        runner.run_all(batches(self._program, range(len(plan.steps))), watch)
        self._sent = runner.save(plan.messages)
        root = plan.order[0] if len(plan.order) == len(plan.parent) + 1 else None
        self.add_phase(Stage.COLLECT, len(plan.parent), root)
        self.add_phase(Stage.DISTRIBUTE, len(plan.parent), root)
        return Beliefs(self.model, runner.probabilities(plan.marginals), runner.log_of(plan.total))

    def _seek(self, position: int) -> None:
        self._runner.restore(self._sent)
        self._runner.make_uniform(self._plan.messages[position:])

    def _send(self, index: int) -> TraceStep:
        self._runner.restore(self._sent)
        source, target = self._plan.arcs[index]
        terms, outcome = (
            self._terms(source, target, index),
            self._factor(self._plan.messages[index]),
        )
        return TraceStep(Action.SEND, self.arithmetic, terms, outcome, source, target)

    def _last_sent(self, message: int, before: int) -> int | None:
        return message if message < before else None

    def arcs_sent(self, position: int) -> list[Arc]:
        return list(self._plan.arcs[:position])


class LoopyTrace(MessageTrace):
    """Rounds of normalised messages. Only checkpoints are kept; the rest is replayed."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        arithmetic: Arithmetic,
        graph: ClusterGraph,
        roots: Iterable[int],
        options: LoopyOptions,
        watch: Watch,
    ) -> None:
        self.options = options
        self._loopy = LoopyPlan(problem_of(model).structure, graph)
        super().__init__(model, evidence, arithmetic, self._loopy, graph.rooted(roots), watch)

    def _run(self, watch: Watch) -> Beliefs:
        plan, runner = self._loopy, self._runner
        runner.make_uniform(plan.messages)
        self._rounds: list[Round] = []
        self._checkpoints: dict[int, State] = {0: runner.save(plan.messages)}
        self._spacing = 1
        self.residuals: list[float] = []
        self.convergence = iterate(plan, runner, self.options, watch, self._after_round)
        runner.run_all(batches(self._program, plan.read_all), watch)
        flat, log_z = runner.probabilities(plan.marginals), runner.log_of(plan.total)
        return Beliefs(self.model, flat, log_z, self.convergence)

    def _after_round(self, round: Round, residual: float) -> None:
        if not len(round.messages):
            return
        self._rounds.append(round)
        self.residuals.append(residual)
        self.add_phase(Stage.ROUND, len(round.messages), len(self._rounds))
        if len(self._rounds) % self._spacing == 0:
            self._checkpoints[len(self._rounds)] = self._runner.save(self._plan.messages)
        if len(self._checkpoints) > _MOST_CHECKPOINTS:
            self._spacing *= 2
            kept = self._checkpoints.items()
            self._checkpoints = {done: state for done, state in kept if done % self._spacing == 0}

    def _locate(self, position: int) -> tuple[int, int]:
        """Whole rounds done by then, and messages sent beyond them."""
        rounds = self.phases[: len(self._rounds)]
        done = bisect.bisect_right(rounds, position, key=lambda phase: phase.steps.stop)
        return done, position - (rounds[done - 1].steps.stop if done else 0)

    def _seek(self, position: int) -> None:
        done, beyond = self._locate(position)
        start = done - done % self._spacing
        self._runner.restore(self._checkpoints[start])
        for round in self._rounds[start:done]:
            self._runner.run(round.all_steps)
        if beyond:
            self._runner.run(self._rounds[done].steps(stop=beyond))

    def _send(self, index: int) -> TraceStep:
        done, beyond = self._locate(index)
        round = self._rounds[done]
        reads_at = index - beyond if round.simultaneous else index
        message = int(round.messages[beyond])
        source, target = self._plan.arcs[message]
        self._seek(reads_at)
        terms = self._terms(source, target, reads_at)
        previous = self._factor(self._plan.messages[message])
        self._runner.run(round.steps(beyond, beyond + 1))
        outcome = self._factor(self._plan.messages[message])
        step = TraceStep(Action.SEND, self.arithmetic, terms, outcome, source, target)
        return replace(step, normalised=True, damping=self.options.damping, previous=previous)

    def _last_sent(self, message: int, before: int) -> int | None:
        done, beyond = self._locate(before)
        for number in range(min(done, len(self._rounds) - 1), -1, -1):
            messages = self._rounds[number].messages[: beyond if number == done else None]
            if (found := np.flatnonzero(messages == message)).size:
                return self.phases[number].steps[int(found[-1])]
        return None

    def arcs_sent(self, position: int) -> list[Arc]:
        if not 0 < position <= self.message_count:
            return []
        done, beyond = self._locate(position - 1)
        return [self._plan.arcs[m] for m in self._rounds[done].messages[: beyond + 1].tolist()]


def propagate(
    model: Model,
    evidence: Evidence,
    arithmetic: Arithmetic,
    graph: ClusterGraph,
    roots: Iterable[int],
    options: LoopyOptions,
    watch: Watch,
) -> MessageTrace:
    if graph.is_forest:
        return TreeTrace(model, evidence, arithmetic, graph, roots, watch)
    return LoopyTrace(model, evidence, arithmetic, graph, roots, options, watch)
