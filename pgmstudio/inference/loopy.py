"""Loopy propagation: schedules, and the loop that runs one until it settles."""

import functools
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.engine.runner import Steps
from pgmstudio.inference.messages import LoopyPlan
from pgmstudio.inference.options import require_number
from pgmstudio.inference.results import Convergence
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

MAX_ROUNDS = 100_000
_LONGEST_PERIOD = 8
_ROUNDS_FOR_ZEROS = 20


class Runner(Protocol):
    """What a schedule needs of a runner, whether its messages are tables or Gaussians."""

    damping: float

    def run(self, steps: Steps) -> float: ...
    def make_uniform(self, slots: range) -> None: ...
    def changes(self, old: range, new: range) -> tuple[Floats, NDArray[np.bool_] | bool]: ...
    def probabilities(self, slots: range) -> Floats: ...
    def log_of(self, slot: int) -> float: ...


class Schedule(StrEnum):
    PARALLEL = "parallel"
    SEQUENTIAL = "sequential"
    RESIDUAL = "residual"


@dataclass(frozen=True)
class LoopyOptions:
    """`damping` is the share of the old message that an update keeps."""

    schedule: Schedule = Schedule.PARALLEL
    damping: float = 0.0
    tolerance: float = 1e-8
    rounds: int = 200

    def __post_init__(self) -> None:
        if self.schedule not in list(Schedule):
            names = ", ".join(Schedule)
            raise ModelError(_("The schedule is one of {names}.").format(names=names))
        require_number("damping", self.damping)
        require_number("tolerance", self.tolerance)
        if not 0 <= self.damping < 1:
            raise ModelError(_("Damping is at least 0 and less than 1."))
        if not self.tolerance >= 0:
            raise ModelError(_("The tolerance cannot be negative."))
        if not (isinstance(self.rounds, Integral) and 1 <= self.rounds <= MAX_ROUNDS):
            raise ModelError(
                _("The number of rounds is a whole number from 1 to {most:,}.").format(
                    most=MAX_ROUNDS
                )
            )


class Round:
    """Messages in the order sent. If `simultaneous`, all are computed before any arrives."""

    def __init__(
        self, plan: LoopyPlan, messages: Sequence[int], simultaneous: bool = False
    ) -> None:
        self._plan = plan
        self.messages = np.array(messages, np.int32)
        self.simultaneous = simultaneous

    def steps(self, start: int = 0, stop: int | None = None) -> Steps:
        """The steps that send some of the messages."""
        plan, messages = self._plan, self.messages[start:stop]
        proposals, commits = plan.propose[messages], messages.astype(np.int64) + plan.commit.start
        steps = np.stack([proposals, commits], axis=0 if self.simultaneous else 1).ravel()
        sources = plan.sources[messages]
        firsts = np.flatnonzero(np.diff(sources, prepend=-1) != 0)
        firsts = firsts[np.isin(sources[firsts], list(plan.prepare))]
        shared = [plan.prepare[source] for source in sources[firsts].tolist()]
        lengths = np.array([len(each) for each in shared], np.int64)
        places = np.repeat(firsts * (1 if self.simultaneous else 2), lengths)
        return np.insert(steps, places, [step for each in shared for step in each])

    @functools.cached_property
    def all_steps(self) -> Steps:
        return self.steps()

    @functools.cached_property
    def _sendings(self) -> Ints:
        """Each as message × length + place, in rising order after a -1."""
        length = len(self.messages)
        return np.append(-1, np.sort(self.messages.astype(np.int64) * length + np.arange(length)))

    def last_places(self, messages: Ints, stop: int) -> Ints:
        """Where each of these was last sent before the place `stop`; negative if it was not."""
        firsts = messages * len(self.messages)
        return self._sendings[self._sendings.searchsorted(firsts + stop) - 1] - firsts


@functools.lru_cache(maxsize=8)
def _fixed_round(plan: LoopyPlan, schedule: Schedule) -> Round:
    numbers = range(len(plan.arcs))
    if schedule == Schedule.PARALLEL:
        # On a factor graph: all variables to their factors, then all factors to their variables.
        return Round(plan, numbers, simultaneous=not plan.graph.is_factor_graph)
    # Inwards and outwards along a depth-first order, so that one round is exact on a tree.
    rank = {cluster: rank for rank, cluster in enumerate(plan.graph.rooted().order)}

    def turn(number: int) -> tuple[int, int]:
        source, target = (rank[cluster] for cluster in plan.arcs[number])
        return (0, -source) if source > target else (1, source)

    return Round(plan, sorted(numbers, key=turn))


def _fixed_rounds(
    plan: LoopyPlan, runner: Runner, schedule: Schedule
) -> Iterator[tuple[Round, float]]:
    round = _fixed_round(plan, schedule)
    while True:
        yield round, runner.run(round.all_steps)


def _residual_rounds(
    plan: LoopyPlan, runner: Runner, tolerance: float, watch: Watch
) -> Iterator[tuple[Round, float]]:
    """Always send the message that would change most. A round is as many as there are arcs."""
    residuals, urgency = np.zeros((2, len(plan.arcs)))

    @functools.cache
    def leaving(cluster: int) -> tuple[slice, Steps]:
        numbers = [plan.number[cluster, other] for other in plan.graph.sepsets[cluster]]
        steps = [*plan.prepare.get(cluster, ()), *plan.propose[numbers]]
        return slice(numbers[0], numbers[-1] + 1), np.array(steps)

    def measure(cluster: int) -> None:
        numbers, _steps = leaving(cluster)
        residuals[numbers], shifted = runner.changes(
            plan.messages[numbers], plan.proposals[numbers]
        )
        # A tiny entry that changes by a large factor can still decide a belief, so it is sent too.
        urgency[numbers] = np.maximum(residuals[numbers], 2 * tolerance * shifted)

    def propose(cluster: int) -> None:
        runner.run(leaving(cluster)[1])
        measure(cluster)

    for cluster in watch.over({source for source, _target in plan.arcs}):
        propose(cluster)
    while True:
        sent: list[int] = []
        while len(sent) < len(plan.arcs) and urgency[message := int(urgency.argmax())] > tolerance:
            watch.check()
            runner.run(np.array([plan.commit[message]]))
            sent.append(message)
            measure(plan.arcs[message][0])
            propose(plan.arcs[message][1])
        yield Round(plan, sent), float(residuals.max(initial=0))


def iterate(
    plan: LoopyPlan,
    runner: Runner,
    options: LoopyOptions,
    watch: Watch,
    after_round: Callable[[Round, float], None] | None = None,
) -> Convergence:
    """Start from uniform messages and run rounds until the residual is within the tolerance."""
    if options.damping:
        # Damping never lets a message reach 0, which would hide impossible evidence.
        undamped = LoopyOptions(Schedule.SEQUENTIAL, rounds=min(options.rounds, _ROUNDS_FOR_ZEROS))
        ending = iterate(plan, runner, undamped, watch)
        runner.run(np.array(plan.read_all, np.int64))
        if runner.log_of(plan.total) == -math.inf:
            return ending
    runner.make_uniform(plan.messages)
    runner.damping = options.damping
    if options.schedule == Schedule.RESIDUAL:
        rounds = _residual_rounds(plan, runner, options.tolerance, watch)
    else:
        rounds = _fixed_rounds(plan, runner, options.schedule)
    last: deque[Floats] = deque(maxlen=_LONGEST_PERIOD + 1)
    for count, (round, residual) in zip(range(1, options.rounds + 1), rounds, strict=False):
        watch.check(count / options.rounds)
        if after_round:
            after_round(round, residual)
        if residual <= options.tolerance:
            return Convergence(True, count, residual)
        if count >= options.rounds - _LONGEST_PERIOD:
            last.appendleft(runner.probabilities(plan.messages))
    if not np.isfinite(last[0]).all():  # Diverging Gaussian messages have overflowed.
        return Convergence(False, options.rounds, residual)
    gaps = [np.abs(last[0] - earlier).max() for earlier in last]
    repeats = (p for p in range(2, len(last)) if gaps[p] < min(residual, gaps[1]) / 100)
    return Convergence(False, options.rounds, residual, next(repeats, None))
