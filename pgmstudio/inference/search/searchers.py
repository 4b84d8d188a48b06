"""The searches, a round at a time. Importing this module imports numba.

Each starts from an assignment of positive weight, so its best is always possible. A round's random
numbers depend only on the seed and the round, so any round can be made again from a copy.
"""

import copy
import math
from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np

from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.flat import TABLE, Flat
from pgmstudio.inference.search import kernels
from pgmstudio.inference.search.options import SearchOptions
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

TRAIL_WIDTH = 7
_FIRST_PENALTY = 2.0


class Landscape:
    """What no search changes. `free` leaves out variables of one state."""

    def __init__(self, flat: Flat, options: SearchOptions, seed: int) -> None:
        self.flat, self.options, self.seed = flat, options, seed
        self.free = flat.free[flat.sizes[flat.free] > 1]
        self.widest = int(flat.sizes.max(initial=1))
        self.restarted = False
        """Whether the start asked for had weight 0."""

    def random(self, stream: int) -> "np.random.Generator":
        """Stream 0 is for the start, 1 for a population, and the rest for the rounds."""
        return np.random.default_rng([self.seed, stream])

    def randoms(self, round: int, moves: int, each: int) -> Floats:
        return self.random(2 + round).random((moves, each))

    def log_weight(self, state: Ints) -> float:
        zeros, total = kernels.score(self.flat, state, np.zeros(len(self.flat.kinds)), 0.0)
        return -math.inf if zeros else total

    def floors(self) -> Floats:
        """What a zero first counts as in each factor: a little less than its least entry."""
        flat = self.flat
        least = np.where(flat.kinds == TABLE, np.inf, 0.0)
        owners = np.repeat(np.arange(len(least)), np.diff(flat.number_start))
        positive = np.isfinite(flat.numbers)
        np.minimum.at(least, owners[positive], flat.numbers[positive])
        return least - _FIRST_PENALTY

    def is_local_best(self, state: Ints) -> bool:
        trial = Walker(self, state, anneals=False)
        trial.run(trial.moves)
        return trial.finished


class Searcher(ABC):
    moves: int
    """In each round."""

    def __init__(self, land: Landscape, start: Ints) -> None:
        self.land, self.rounds = land, 0
        self.best_log = land.log_weight(start)
        self.finished = not len(land.free)

    @property
    @abstractmethod
    def members(self) -> Ints:
        """The assignments in hand, a row each. The last is the current one."""

    @property
    def current(self) -> Ints:
        last: Ints = self.members[-1]
        return last

    @property
    @abstractmethod
    def best(self) -> Ints: ...

    @abstractmethod
    def _move(self, trail: Floats) -> None: ...

    def run(self, moves: int) -> Floats:
        """The trail of the next round's first moves. After part of a round, it cannot go on."""
        trail = np.empty((moves, TRAIL_WIDTH))
        self._move(trail)
        if moves:
            self.best_log = float(trail[-1, 1])
        if moves == self.moves:
            self.rounds += 1
            self.finished |= self.rounds == self.land.options.rounds
        return trail

    def copy(self) -> Self:
        return copy.deepcopy(self, {id(self.land): self.land})


class Walk(NamedTuple):
    """The last four have an entry for each state of the variable visited last."""

    state: Ints
    best: Ints
    floors: Floats
    logs: Floats
    zeros: Ints
    penalties: Floats
    part: Floats


class Walker(Searcher):
    """Iterated conditional modes, or simulated annealing.

    Annealing counts a zero as a small number, which shrinks for as long as the walk stays on it.
    So it can pass between assignments that differ in several variables tied by a table.
    """

    def __init__(self, land: Landscape, start: Ints, anneals: bool) -> None:
        super().__init__(land, start)
        self.moves, self.anneals = len(land.free), anneals
        logs, penalties, part = np.zeros((3, land.widest))
        zeros = np.zeros(land.widest, np.int64)
        self.walk = Walk(start.copy(), start.copy(), land.floors(), logs, zeros, penalties, part)

    @property
    def members(self) -> Ints:
        return self.walk.state[None]

    @property
    def best(self) -> Ints:
        return self.walk.best

    def _move(self, trail: Floats) -> None:
        land = self.land
        temperature = land.options.temperature_in(self.rounds) if self.anneals else 0.0
        randoms = land.randoms(self.rounds, len(trail), 2)
        kernels.sweep(land.flat, land.free, self.walk, temperature, randoms, self.best_log, trail)
        self.finished = not self.anneals and len(trail) == self.moves and not trail[:, 6].any()


class Brood(NamedTuple):
    """The last member is the newest child."""

    members: Ints
    zeros: Ints
    totals: Floats
    floors: Floats


class Breeder(Searcher):
    """A steady-state genetic search. The first members have ever more of the start redrawn."""

    def __init__(self, land: Landscape, start: Ints, watch: Watch) -> None:
        super().__init__(land, start)
        self.moves = count = land.options.population
        members, floors = np.tile(start, (count + 1, 1)), np.zeros(len(land.flat.kinds))
        self.brood = Brood(members, np.zeros(count + 1, np.int64), np.zeros(count + 1), floors)
        random = land.random(1)
        for place, member in enumerate(members[:count]):
            watch.check()
            redrawn = land.free[random.random(len(land.free)) < place / (count - 1)]
            member[redrawn] = random.integers(land.flat.sizes[redrawn])
            self.brood.zeros[place], self.brood.totals[place] = kernels.score(
                land.flat, member, floors, 0.0
            )
        self.best_log = float(self.log_weights.max())

    @property
    def log_weights(self) -> Floats:
        return np.where(self.brood.zeros, -np.inf, self.brood.totals)[:-1]

    @property
    def members(self) -> Ints:
        return self.brood.members

    @property
    def best(self) -> Ints:
        fittest: Ints = self.brood.members[self.log_weights.argmax()]
        return fittest

    def _move(self, trail: Floats) -> None:
        randoms = self.land.randoms(self.rounds, len(trail), kernels.RANDOMS_A_CHILD)
        kernels.breed(self.land.flat, self.land.free, self.brood, randoms, trail)
