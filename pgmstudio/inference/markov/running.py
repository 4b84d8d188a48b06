"""Running a chain: the distribution after each step, and one walker's path."""

import bisect
import functools
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.options import generator
from pgmstudio.model.chain import Chain
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.limits import MAX_TABLE_ENTRIES
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_CHUNK = 2**16


def _check_steps(steps: int, most: int) -> None:
    if not isinstance(steps, Integral) or steps < 0:
        raise ModelError(_("The number of steps must be a whole number, at least 0."))
    if steps > most:
        raise TooLarge(_("This chain can be run for at most {most:,} steps.").format(most=most))


def distributions(chain: Chain, steps: int, watch: Watch = UNWATCHED) -> Floats:
    """A row for the start, and one for each step."""
    chain.require_finished()
    _check_steps(steps, MAX_TABLE_ENTRIES // len(chain.states))
    rows, matrix = np.empty((steps + 1, len(chain.states))), chain.matrix
    rows[0] = chain.start.entries
    for step in range(steps):
        watch.check(step / steps)
        following = rows[step] @ matrix
        rows[step + 1] = following / following.sum()
    return rows


class Walk(NamedTuple):
    """At each time from 0: the uniform random number, and the state that it picked."""

    numbers: Floats
    path: NDArray[np.intp]

    def visits(self, time: int, states: int) -> NDArray[np.intp]:
        return np.bincount(self.path[: time + 1], minlength=states)

    def shares(self, state: int) -> Floats:
        """Of the time so far, at each time."""
        return np.asarray(np.cumsum(self.path == state) / np.arange(1, len(self.path) + 1))


def thresholds(probabilities: Floats) -> list[float]:
    """A random number picks the first state whose threshold is above it. The last is exactly 1."""
    sums = np.cumsum(probabilities)
    return list((sums / sums[-1]).tolist())


def walk(chain: Chain, steps: int, seed: int | None = None, watch: Watch = UNWATCHED) -> Walk:
    chain.require_finished()
    _check_steps(steps, MAX_TABLE_ENTRIES)
    numbers, path = generator(seed).random(steps + 1), np.empty(steps + 1, np.intp)
    leaving = functools.cache(lambda state: thresholds(chain.matrix[state]))
    limits = thresholds(chain.start.entries)
    for first in range(0, steps + 1, _CHUNK):
        watch.check(first / (steps + 1))
        for time, number in enumerate(numbers[first : first + _CHUNK].tolist(), first):
            path[time] = state = bisect.bisect_right(limits, number)
            limits = leaving(state)
    return Walk(numbers, path)


def distance(first: Floats, second: Floats) -> float:
    """In total variation."""
    return float(np.abs(first - second).sum() / 2)
