"""Running sums of samples, in memory that does not grow, and the errors that they imply.

Sums have a column for each state, and then three for 1, a quantity's value and its square.
"""

import math
from typing import NamedTuple

import numpy as np

from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.sampling.sampler import Batch
from pgmstudio.inference.sampling.tally_kernels import tally
from pgmstudio.model.table import Floats

_MOST_BATCHES = 32
_FEWEST_FOR_R_HAT = 4
_ROUNDING = 1e-13
_LN_2 = math.log(2)


class Moments(NamedTuple):
    """For each state, and last for the quantity."""

    mean: Floats
    variance: Floats
    effective: Floats
    r_hat: Floats | None = None


def _firsts_and_squares(sums: Floats) -> tuple[Floats, Floats]:
    """A state's indicator is its own square."""
    states = sums[..., :-3]
    return (
        np.concatenate([states, sums[..., -2:-1]], axis=-1),
        np.concatenate([states, sums[..., -1:]], axis=-1),
    )


def _mean_and_variance(sums: Floats) -> tuple[Floats, Floats]:
    mean, square = _firsts_and_squares(sums / sums[..., -3:-2])
    variance = square - mean**2
    return mean, np.where(variance > _ROUNDING * square, variance, 0)


def _ratio(above: Floats, below: Floats, otherwise: float) -> Floats:
    ratio = np.full(above.shape, otherwise)
    np.divide(above, below, out=ratio, where=below > 0)
    return ratio


class WeightedTally:
    """For independent samples. Weights are kept in units of 2**scale, so rescaling never rounds."""

    def __init__(self, state_start: Ints) -> None:
        self._state_start = state_start
        self._sums, self._square_sums = np.zeros((2, state_start[-1] + 3))
        self._scale: int | None = None

    @property
    def log_total(self) -> float:
        return -math.inf if self._scale is None else math.log(self._sums[-3]) + self._scale * _LN_2

    def add(self, batch: Batch, values: Floats) -> None:
        positive = batch.log_weights > -math.inf
        if not positive.any():
            return
        powers = np.floor(batch.log_weights[positive] / _LN_2).astype(np.int64)
        scale = int(powers.max())
        if self._scale is not None:
            scale = max(scale, self._scale)
            shrink = math.ldexp(1.0, self._scale - scale)
            self._sums *= shrink
            self._square_sums *= shrink**2
        self._scale = scale
        weights = np.zeros(len(positive))
        weights[positive] = np.ldexp(
            np.exp(batch.log_weights[positive] - powers * _LN_2), powers - scale
        )
        for each, sums in ((weights, self._sums), (weights**2, self._square_sums)):
            tally(batch.rows[0], each, values[0], self._state_start, sums[None], 0, len(each))

    def moments(self) -> Moments | None:
        """By the delta method, but never better than Kish's (Σw)² / Σw² samples."""
        if self._scale is None:
            return None
        mean, variance = _mean_and_variance(self._sums)
        total, squares = self._sums[-3], self._square_sums[-3]
        first, second = _firsts_and_squares(self._square_sums)
        error = (second - 2 * mean * first + mean**2 * squares) / total**2
        kish = total**2 / squares
        effective = np.where(variance > 0, _ratio(variance, error, kish), kish)
        return Moments(mean, variance, np.clip(effective, 1, max(kish, 1)))


class ChainTally:
    """Each chain in 16 to 32 batches, which merge in pairs as it grows."""

    log_total = math.nan

    def __init__(self, state_start: Ints, chains: int) -> None:
        self._state_start = state_start
        self._batches = np.zeros((chains, _MOST_BATCHES, state_start[-1] + 3))
        self._count, self._size = 0, 1

    def add(self, batch: Batch, values: Floats) -> None:
        at, ones = 0, np.ones(len(batch.log_weights))
        while at < len(ones):
            stop = min(at + self._size * _MOST_BATCHES - self._count, len(ones))
            for chain, batches in enumerate(self._batches):
                given = batch.rows[chain, at:stop], ones, values[chain, at:stop]
                tally(*given, self._state_start, batches, self._count, self._size)
            self._count, at = self._count + stop - at, stop
            if self._count == self._size * _MOST_BATCHES:
                half = _MOST_BATCHES // 2
                self._batches[:, :half] = self._batches[:, ::2] + self._batches[:, 1::2]
                self._batches[:, half:] = 0
                self._size *= 2

    def moments(self) -> Moments | None:
        """By batch means, allowing for correlation between neighbouring batches.

        Batches are compared with the mean of all chains, so chains that disagree count as few
        samples however long they are.
        """
        if not self._count:
            return None
        chains, full = len(self._batches), self._count // self._size
        mean, variance = _mean_and_variance(self._batches.sum(axis=(0, 1)))
        if full < _FEWEST_FOR_R_HAT:
            return Moments(mean, variance, np.full(len(mean), float(chains)))
        means = _firsts_and_squares(self._batches[:, :full])[0] / self._size
        spread = means.var(axis=(0, 1), ddof=1)
        jumps = (np.diff(means, axis=1) ** 2).mean(axis=(0, 1))
        correlation = np.clip(1 - _ratio(jumps, 2 * spread, 1.0), 0, 1)
        total = float(chains * self._count)
        effective = _ratio(
            total * variance * (1 - correlation), self._size * spread * (1 + correlation), total
        )
        effective = np.clip(np.where(variance > 0, effective, total), chains, total)
        # A state that was never seen, or never left, may be as slow to reach as the slowest.
        effective[variance == 0] = effective.min()
        return Moments(mean, variance, effective, np.where(variance > 0, self._r_hat(full), 1.0))

    def _r_hat(self, full: int) -> Floats:
        """Gelman and Rubin's, with each chain split in two."""
        half = full // 2
        halves = self._batches[:, : 2 * half].reshape(2 * len(self._batches), half, -1).sum(axis=1)
        means, variances = _mean_and_variance(halves)
        length = half * self._size
        within, between = variances.mean(axis=0) * length / (length - 1), means.var(axis=0, ddof=1)
        ratio = np.where(between > 0, _ratio(between, within, math.inf), 0)
        return np.sqrt((length - 1) / length + ratio)
