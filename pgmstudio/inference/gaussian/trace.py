"""Gaussian messages on the factor graph, one at a time, under the schedules of discrete ones."""

import bisect
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgmstudio.graphs.clusters import bethe_graph
from pgmstudio.i18n import _
from pgmstudio.inference.engine.plan import Plan
from pgmstudio.inference.gaussian import query
from pgmstudio.inference.gaussian.density import Contradiction, Gaussian
from pgmstudio.inference.gaussian.problem import problem_of
from pgmstudio.inference.gaussian.query import GaussianBeliefs
from pgmstudio.inference.gaussian.runner import GaussianProgram, GaussianRunner, finding_rows
from pgmstudio.inference.loopy import LoopyOptions, Round, Schedule
from pgmstudio.inference.messages import (
    Arc,
    LoopyPlan,
    PickedPlan,
    TreePlan,
    all_final,
    ready_arcs,
)
from pgmstudio.inference.traces.steps import Phase, Phased, Stage
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

MAX_TRACED_MESSAGES = 300_000


class Incoming(NamedTuple):
    """A message about `variable`. A finding has no `sender`; one not sent yet has no `step`.

    `factor` is the sender, if that is a factor.
    """

    sender: int | None
    factor: Factor | None
    variable: Variable
    message: Gaussian
    step: int | None


@dataclass(frozen=True)
class GaussianStep:
    """A message between `factor` and `variable`. It replaces `previous`, in a loopy `round`."""

    source: int
    target: int
    factor: Factor
    variable: Variable
    to_variable: bool
    incoming: tuple[Incoming, ...]
    result: Gaussian
    previous: Gaussian
    round: int | None = None
    damping: float = 0.0

    @property
    def inputs(self) -> tuple[Gaussian, ...]:
        return tuple(each.message for each in self.incoming)


class GaussianTrace(Phased[GaussianStep]):
    """Two passes on a tree, rounds with loops, or just the messages in `send`.

    Clusters are the variables, then the factors. After each round come its largest change, in
    `residuals`, and with `compare` the largest error of a mean, in `errors`, and of a variance, in
    `variance_errors`.
    """

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        roots: Iterable[int] = (),
        options: LoopyOptions | None = None,
        send: Sequence[Arc] | None = None,
        watch: Watch = UNWATCHED,
        compare: bool = False,
    ) -> None:
        super().__init__(model, evidence)
        self.options = options or LoopyOptions()
        self._problem, self._variables = problem_of(model, False), list(model.variables.values())
        self.graph = graph = bethe_graph(self._problem.structure)
        roots = list(roots)
        self.rooted = graph.rooted(roots)
        self.arcs: list[Arc] = []
        self.residuals: list[float] = []
        self.errors: list[float] = []
        self.variance_errors: list[float] = []
        self._messages: list[Gaussian] = []
        self._sent_at: dict[Arc, list[int]] = defaultdict(list)
        self._check_length(2 * len(graph.links))
        # This also finds contradictions that the chosen messages would not reach, and checks
        # that rounding does not decide the beliefs.
        method = "belief-propagation" if graph.is_forest else "junction-tree"
        exact = query.marginals(model, evidence, method, watch=watch)
        self.reference = exact if compare and not graph.is_forest else None
        self.log_z = exact.log_z if graph.is_forest else math.nan
        try:
            if send is not None:
                self._pick(send, watch)
            elif graph.is_forest:
                self._pass_twice(roots, watch)
            else:
                self._loop(watch)
        except Contradiction:
            raise query.contradicted(model, evidence, watch) from None
        self.sending = range(len(self))

    def _check_length(self, more: int) -> None:
        if len(self) + more > MAX_TRACED_MESSAGES:
            message = _(
                "A Gaussian trace holds at most {limit:,} messages. Use fewer rounds, or ask a "
                "query."
            )
            raise TooLarge(message.format(limit=MAX_TRACED_MESSAGES))

    def _runner(self, plan: Plan) -> GaussianRunner:
        return GaussianRunner(
            GaussianProgram(self._problem, plan, self.graph.scopes), self.evidence
        )

    def _record(self, arc: Arc, message: Gaussian) -> None:
        self._sent_at[arc].append(len(self.arcs))
        self.arcs.append(arc)
        self._messages.append(message)

    def _follow(self, plan: TreePlan | PickedPlan, arcs: Sequence[Arc], watch: Watch) -> None:
        runner = self._runner(plan)
        runner.run_all(range(len(plan.steps)), watch)
        for arc, slot in zip(arcs, plan.messages, strict=True):
            watch.check()
            self._record(arc, runner.read(slot))

    def _pick(self, arcs: Sequence[Arc], watch: Watch) -> None:
        self._follow(PickedPlan(self._problem.structure, self.graph, arcs), arcs, watch)
        self.add_phase(Stage.PICKED, len(arcs))

    def _pass_twice(self, roots: Iterable[int], watch: Watch) -> None:
        plan = TreePlan(self._problem.structure, self.graph, roots, watch=watch)
        self._follow(plan, plan.arcs, watch)
        order, parent = self.rooted
        for stage in (Stage.COLLECT, Stage.DISTRIBUTE):
            self.add_phase(stage, len(parent), order[0] if len(order) == len(parent) + 1 else None)

    def _loop(self, watch: Watch) -> None:
        plan = LoopyPlan(self._problem.structure, self.graph, watch)
        runner, replay = self._runner(plan), self._runner(plan)
        replay.damping = self.options.damping

        def after_round(round: Round, residual: float) -> None:
            self._check_length(len(round.messages))
            numbers = round.messages.tolist()
            repeats = self.options.schedule == Schedule.RESIDUAL
            for turn, number in enumerate(numbers):
                # A message may be sent twice in a residual round, so that is replayed one by one.
                if repeats:
                    replay.run(round.steps(turn, turn + 1))
                self._record(
                    plan.arcs[number], (replay if repeats else runner).read(plan.messages[number])
                )
            if numbers:
                self.residuals.append(residual)
                self.add_phase(Stage.ROUND, len(numbers), len(self.residuals))
                self._compare(watch)

        self.convergence = query.run_loops(plan, runner, self.options, watch, after_round)
        self.log_z = runner.log_of(plan.total) + self._problem.log_constant

    def _compare(self, watch: Watch) -> None:
        if self.reference is None:
            return
        worst, beliefs = np.zeros(2), self.beliefs_at(len(self))
        for name, right in self.reference.items():
            watch.check()
            for number in range(right.dimension):
                if wanted := right.component(number):
                    found = beliefs[name].component(number) or (math.inf, math.inf)
                    worst = np.maximum(worst, np.abs(np.subtract(found, wanted)))
        self.errors.append(float(worst[0]))
        self.variance_errors.append(float(worst[1]))

    @cached_property
    def exact(self) -> bool:
        """Whether, on a forest, every message was sent after all that it depends on."""
        return all_final(self.graph, self.arcs)

    def ready(self, position: int) -> list[Arc]:
        return ready_arcs(self.graph, self.arcs[:position])

    def _phase_of(self, index: int) -> Phase:
        return self.phases[bisect.bisect_right(self.phases, index, key=lambda p: p.steps.stop)]

    def arcs_sent(self, position: int) -> Sequence[Arc]:
        """The messages sent by then; with loops, those of the current round."""
        position = min(position, len(self))
        start = self._phase_of(position - 1).steps.start if self.convergence and position else 0
        return self.arcs[start:position]

    def last_sent(self, arc: Arc, position: int) -> int | None:
        steps = self._sent_at.get(arc, [])
        earlier = bisect.bisect_left(steps, position)
        return steps[earlier - 1] if earlier else None

    def message_at(self, arc: Arc, position: int) -> Gaussian:
        """The latest message along this arc by then, which is flat until one is sent."""
        step = self.last_sent(arc, position)
        if step is None:
            return Gaussian.flat(self._variables[min(arc)].dimension)
        return self._messages[step]

    def incoming(self, cluster: int, position: int, but: int | None = None) -> tuple[Incoming, ...]:
        """What a cluster has received by then, after any finding that it holds."""
        count, heard = len(self._variables), []
        if cluster < count and (finding := self.evidence.get(self._variables[cluster].id)):
            seen = Gaussian(finding_rows(finding.value))
            heard.append(Incoming(None, None, self._variables[cluster], seen, None))
        for sender in self.graph.sepsets[cluster]:
            if sender != but:
                arc = sender, cluster
                factor = self.model.factors[sender - count] if sender >= count else None
                message, step = self.message_at(arc, position), self.last_sent(arc, position)
                heard.append(Incoming(sender, factor, self._variables[min(arc)], message, step))
        return tuple(heard)

    def beliefs_at(self, position: int) -> GaussianBeliefs:
        """Each variable's belief: the product of the messages that have reached it."""

        def belief(id: int) -> Gaussian:
            heard = self.incoming(self.graph.variable_homes[id], position)
            flat = Gaussian.flat(self.model.variable_by_id[id].dimension)
            return flat.times(*(each.message for each in heard))

        return GaussianBeliefs(self.model, belief, self.log_z, self.convergence)

    @property
    def beliefs(self) -> GaussianBeliefs:
        return self.beliefs_at(len(self))

    def _worked_out(self, index: int) -> GaussianStep:
        source, target = arc = self.arcs[index]
        return GaussianStep(
            source,
            target,
            self.model.factors[max(arc) - len(self._variables)],
            self._variables[min(arc)],
            source > target,
            self.incoming(source, index, but=target),
            self._messages[index],
            self.message_at(arc, index),
            self._phase_of(index).subject if self.convergence else None,
            self.options.damping if self.convergence else 0.0,
        )
