"""Hill climbing over graphs, with tabu moves and restarts."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.inference.options import require_seed, require_whole
from pgmstudio.learning.counts import Counter
from pgmstudio.learning.structure.moves import Change, Move, Reason, Search, Step, graph_of
from pgmstudio.learning.structure.scores import Scorer, Scoring
from pgmstudio.model.constraints import Arrow, Constraints
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

MAX_TABU, MAX_RESTARTS = 1_000, 10_000
_CHANGES = list(Change)
_LEAST_USUAL_RESTARTS = 20
_SHAKEN = (2, 8)
"""A restart disturbs from this many variables to that."""
_REMEMBERED_SCORES, _REMEMBERED_FAMILIES_EACH = 2**23, 64
_VALUES_BETWEEN_CHECKS, _MOVES_BETWEEN_CHECKS = 200_000_000, 256


@dataclass(frozen=True)
class ClimbOptions(Scoring):
    """A pair of variables is left alone for `tabu` moves after its edge changes, and a climb ends
    after that many moves with no better graph. By default `usual_restarts` follow.

    Each step records this many `candidates`.
    """

    tabu: int = 5
    restarts: int | None = None
    seed: int = 0
    candidates: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_whole("tabu", self.tabu, 0, MAX_TABU)
        require_whole("restarts", self.restarts or 0, 0, MAX_RESTARTS)
        require_seed(self.seed, optional=False)
        require_whole("candidates", self.candidates, 1, 100)


def usual_restarts(variables: int) -> int:
    return max(variables // 2, _LEAST_USUAL_RESTARTS)


def _steps(ranked: Floats, scores_before: Sequence[float], tolerance: float) -> Iterator[Step]:
    for rivals, before in zip(ranked.tolist(), scores_before, strict=True):
        moves, barred = [
            [Move(_CHANGES[int(c)], int(a), int(b), g) for c, a, b, g in rows if g > -math.inf]
            for rows in rivals
        ]
        change, parent, child, gain = moves[0]
        arrow = ((parent, child),)
        removed, added = [((), arrow), (arrow, ()), (arrow, ((child, parent),))][change]
        reason = Reason.CLIMB if gain > tolerance else Reason.TABU
        yield Step(reason, removed, added, before + gain, moves, barred)


class _Graph(NamedTuple):
    """The current graph, with the score of every family that is one edge away from it.

    Matrices go by [child, parent]. A row of `families` has `counts` parents and then the child.
    `best_first` has the order of each row of `scores`, so that few of its entries are read.
    """

    present: NDArray[np.bool_]
    families: NDArray[np.int64]
    counts: NDArray[np.int64]
    scores: Floats
    best_first: NDArray[np.uint16]
    states: NDArray[np.int8]
    scratch: NDArray[np.int64]


class _Rules(NamedTuple):
    """Only `free` edges change. Among equal moves, the child that comes first in `order` wins."""

    free: NDArray[np.bool_]
    most_parents: int
    tabu: int
    barred_until: NDArray[np.int32]
    order: NDArray[np.int64]
    tolerance: float


class _Memory(NamedTuple):
    """The rows of `_Graph` for the latest families. `slots` is a hash table of their `keys`."""

    slots: NDArray[np.int64]
    keys: NDArray[np.uint64]
    scores: Floats
    orders: NDArray[np.uint16]
    stored: NDArray[np.int64]


class _Climber:
    def __init__(self, scorer: Scorer, constraints: Constraints, options: ClimbOptions) -> None:
        from pgmstudio.learning.structure import climb_kernels

        self._kernels, self._scorer, count = climb_kernels, scorer, scorer.columns
        self._arrows: set[Arrow] = set()
        self._toggled: list[list[Arrow]] = []
        self.record: list[Step | Callable[[], Iterable[Step]]] = []
        square, most = (count, count), constraints.max_parents
        self._graph = _Graph(
            np.zeros(square, bool),
            np.empty(square, np.int64),
            np.zeros(count, np.int64),
            np.empty(square),
            np.empty(square, np.uint16),
            np.full(count, climb_kernels.STALE, np.int8),
            np.empty((2, count), np.int64),
        )
        # A variable with one state changes no score, so its edges would only be noise.
        varies = scorer.counter.sizes > 1
        free = np.outer(varies, varies) & ~np.eye(count, dtype=bool)
        for parent, child in (*constraints.required, *constraints.forbidden):
            free[child, parent] = False
        self._rules = _Rules(
            free,
            count if most is None else int(min(count, most)),
            int(options.tabu),
            np.zeros(square, np.int32),
            np.arange(count),
            scorer.tolerance,
        )
        kept = min(_REMEMBERED_SCORES // count, _REMEMBERED_FAMILIES_EACH * count)
        self._memory = _Memory(
            np.zeros(4 * kept, np.int64),
            np.zeros(kept, np.uint64),
            np.empty((kept, count)),
            np.empty((kept, count), np.uint16),
            np.zeros(1, np.int64),
        )
        moves = min(1 + _VALUES_BETWEEN_CHECKS // scorer.counter.codes.size, _MOVES_BETWEEN_CHECKS)
        self._ranked, self._before = np.empty((moves, 2, options.candidates, 4)), np.empty(moves)
        self._now, self._peak, self._idle = 0, -math.inf, 0

    def _advance(self, most: int) -> tuple[bool, float]:
        """Make and record some moves. Return whether the climb has ended, and the score."""
        graph, kernels = self._graph, self._kernels
        while True:
            outcome, made, score, self._peak, self._idle = kernels.advance(
                *(graph, self._rules, self._memory, self._scorer.bits),
                *(self._now, self._peak, self._idle, self._ranked, self._before[:most]),
            )
            if made:
                self._record(self._ranked[:made], self._before[:made])
            if outcome < 0:
                return outcome == kernels.ENDED, score
            parents = graph.families[outcome, : graph.counts[outcome]].tolist()
            graph.scores[outcome] = self._scorer.neighbours(outcome, parents)
            graph.states[outcome] = kernels.SCORED

    def _record(self, ranked: Floats, before: Floats) -> None:
        for change, parent, child in ranked[:, 0, 0, :3].astype(int).tolist():
            toggled = [(parent, child), (child, parent)][: 1 + (change == Change.REVERSE)]
            self._arrows.symmetric_difference_update(toggled)
            self._toggled.append(toggled)
        self._now += len(ranked)
        self.record.append(partial(_steps, ranked.copy(), before.tolist(), self._rules.tolerance))

    def go_to(self, arrows: set[Arrow]) -> float:
        """Begin afresh from this graph, and return its score."""
        for parent, child in self._arrows ^ arrows:
            self._graph.present[child, parent] = (parent, child) in arrows
            self._graph.states[child] = self._kernels.STALE
        self._arrows, self._peak = set(arrows), -math.inf
        self._now += self._rules.tabu
        return self._advance(0)[1]

    def jump(self, arrows: set[Arrow], reason: Reason, shaken: Sequence[int] = ()) -> None:
        removed, added = sorted(self._arrows - arrows), sorted(arrows - self._arrows)
        self.record.append(Step(reason, removed, added, self.go_to(arrows), shaken=shaken))

    def restart(self, best: set[Arrow], chance: np.random.Generator) -> None:
        """Go to the best graph, less the edges of a few variables, and break ties another way."""
        count, rules = chance.integers(*_SHAKEN, endpoint=True), self._rules
        shaken = sorted(chance.permutation(len(rules.order))[:count].tolist())
        chance.shuffle(rules.order)
        lost = {(a, b) for a, b in best if (a in shaken or b in shaken) and rules.free[b, a]}
        self.jump(best - lost, Reason.RESTART, shaken)

    def climb(self, watch: Watch) -> tuple[float, set[Arrow]]:
        """Go on until `tabu` moves in a row find nothing better. Return the best graph passed."""
        while not self._advance(len(self._before))[0]:
            watch.check()
        arrows = set(self._arrows)
        for toggled in self._toggled[len(self._toggled) - self._idle :]:
            arrows.symmetric_difference_update(toggled)
        return self._peak, arrows


def climb(
    counter: Counter,
    constraints: Constraints,
    options: ClimbOptions,
    watch: Watch = UNWATCHED,
    start: Iterable[Arrow] = (),
) -> Search:
    """Search from the required edges, and any others in `start`, which must fit the constraints."""
    scorer, arrows = Scorer(counter, options, watch.part()), {*start, *constraints.required}
    climber = _Climber(scorer, constraints, options)
    start_score = climber.go_to(arrows)
    best_score, best = climber.climb(watch)
    restarts = usual_restarts(scorer.columns) if options.restarts is None else options.restarts
    chance = np.random.default_rng(options.seed)
    for restart in range(restarts):
        watch.check((restart + 1) / (restarts + 1))
        climber.restart(best, chance)
        score, found = climber.climb(watch)
        if score > best_score + scorer.tolerance:
            best_score, best = score, found
    climber.jump(best, Reason.FINISH)
    return Search(graph_of(scorer.columns, best), sorted(arrows), start_score, climber.record)
