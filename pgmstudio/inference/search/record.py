"""A finished search that can be looked at after any move, in memory that does not grow."""

import contextlib
import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pgmstudio.inference import queries
from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.checkpoints import Checkpoints
from pgmstudio.inference.junction.tree import junction_tree
from pgmstudio.inference.results import Best
from pgmstudio.inference.search.options import SearchOptions, Strategy
from pgmstudio.inference.search.running import result, searcher
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

if TYPE_CHECKING:
    from pgmstudio.inference.search.searchers import Searcher

_MOST_POINTS = 600
_MOST_COPIES = 64
_MOST_COPIED_STATES = 2**24
_FEW_REPLAYED_STATES = 2**21


class Visit(NamedTuple):
    """A move of ICM or annealing. `gain` is the change in ln weight from `old` to `new`."""

    variable: int
    old: int
    new: int
    gain: float
    chance: float
    random: float
    taken: bool
    meets_zero: bool


class Birth(NamedTuple):
    """`states` are those of the two parents and the child. `crossed` came from the second."""

    first: int
    second: int
    crossed: list[int]
    replaced: int | None
    states: tuple[Ints, Ints, Ints]


class Parts(NamedTuple):
    """By a variable's states: a row of `logs` for each of its `factors`, and ln of its finding."""

    factors: list[int]
    logs: Floats
    finding: Floats


class Moment:
    """The search after some moves of a round. Variables and factors go by their places."""

    def __init__(self, at_start: "Searcher", moves: int) -> None:
        self._at_start, self.round = at_start, at_start.rounds
        self.search = at_start.copy()
        self.trail = self.search.run(moves)

    @property
    def changes(self) -> int:
        """How many of the round's moves so far were taken."""
        return int(np.count_nonzero(self.trail[:, 6]))

    @property
    def visit(self) -> Visit:
        land, moves = self.search.land, len(self.trail)
        _current, _best, old, new, gain, chance, taken = self.trail[-1].tolist()
        variable, random = int(land.free[moves - 1]), land.randoms(self.round, moves, 2)[-1, 1]
        meets_zero = bool(np.isinf(self.parts(variable).logs[:, [int(old), int(new)]]).any())
        return Visit(variable, int(old), int(new), gain, chance, random, bool(taken), meets_zero)

    @property
    def birth(self) -> Birth:
        first, second, low, high, replaced = map(int, self.trail[-1, 2:])
        before = self._at_start.copy()
        before.run(len(self.trail) - 1)
        states = (before.members[first], before.members[second], self.search.current)
        crossed = self.search.land.free[low:high].tolist()
        return Birth(first, second, crossed, replaced - 1 if replaced else None, states)

    def parts(self, variable: int) -> Parts:
        from pgmstudio.inference.flat_kernels import read_parts

        flat = self.search.land.flat
        edges = flat.edges_at(variable)
        logs = np.zeros((len(edges), flat.sizes[variable]))
        read_parts(flat, edges, self.search.current, logs)
        finding = flat.log_likelihoods[flat.states_of(variable)]
        return Parts(flat.edge_factor[edges].tolist(), logs, finding)


def exact_if_affordable(model: Model, evidence: Evidence, watch: Watch) -> Best | None:
    with contextlib.suppress(TooLarge):
        if junction_tree(model).is_affordable(evidence, watch):
            return queries.most_probable(model, evidence, watch=watch)
    return None


class Record:
    """`history` has rows of moves made, ln of the current weight and ln of the best."""

    def __init__(
        self,
        strategy: Strategy,
        model: Model,
        evidence: Evidence,
        options: SearchOptions,
        watch: Watch,
    ) -> None:
        self.strategy, self.model, self.evidence, self.options = strategy, model, evidence, options
        search = searcher(strategy, model, evidence, options, watch)
        self.land, self.moves = search.land, search.moves
        held = (len(model.variables) + len(model.factors) + 1) * (
            options.population if strategy is Strategy.GENETIC else 2
        )
        most_copies = min(_MOST_COPIES, max(2, _MOST_COPIED_STATES // held))
        self._copies = Checkpoints(search.copy(), most_copies)
        self._held, self._last_start = held, self._copies.before(0)[1]
        self.history = np.array([[0, self.land.log_weight(search.current), search.best_log]])
        stride = 1
        while not search.finished:
            watch.check(search.rounds / options.rounds)
            moves = search.rounds * self.moves + np.arange(1, self.moves + 1)
            points = np.column_stack([moves, search.run(self.moves)[:, :2]])
            stride = max(stride, 2 ** math.ceil(math.log2(moves[-1] / _MOST_POINTS)))
            history = np.vstack([self.history, points])
            self.history = history[(history[:, 0] % stride == 0) | (history[:, 0] == moves[-1])]
            self._copies.offer(search.rounds, search.copy)
        self.rounds, self.best = search.rounds, result(model, search)

    def _way_to(self, moves: int) -> tuple["Searcher", int]:
        """The nearest search that is kept, and the rounds before that of the last move."""
        whole, last = (moves - 1) // self.moves if moves else 0, self._last_start
        kept = self._copies.before(whole)[1]
        return last if kept.rounds < last.rounds <= whole else kept, whole

    def is_near(self, moves: int) -> bool:
        """Whether `approach` has little to replay."""
        search, whole = self._way_to(moves)
        return (whole - search.rounds) * self._held <= _FEW_REPLAYED_STATES

    def approach(self, moves: int, watch: Watch = UNWATCHED) -> "Searcher":
        """The search as the round of the last move begins. It is kept, so must not be changed."""
        search, whole = self._way_to(moves)
        if (first := search.rounds) < whole:
            search = search.copy()
        while search.rounds < whole:
            watch.check((search.rounds - first) / (whole - first))
            search.run(self.moves)
        self._last_start = search
        return search

    def after(self, moves: int) -> Moment:
        search = self.approach(moves)
        return Moment(search, moves - search.rounds * self.moves)
