"""Estimates with their 95% intervals."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from pgmstudio.inference.results import Beliefs, Sampled
from pgmstudio.inference.sampling.precision import samples_needed
from pgmstudio.model.table import Floats

Z_95 = NormalDist().inv_cdf(0.975)


class Interval(NamedTuple):
    mean: float
    low: float
    high: float
    effective: float


class Point(NamedTuple):
    """The estimate as it stood part of the way through a run."""

    samples: int
    rounds: int
    mean: Floats
    low: Floats
    high: Floats
    expectation: Interval | None
    widest_margin: float


@dataclass(frozen=True)
class Estimate:
    """Its arrays have an entry for each state of each variable, as `Beliefs.flat` has."""

    beliefs: Beliefs
    sampled: Sampled
    low: Floats
    high: Floats
    effective: Floats
    """How many independent samples would be as precise."""
    r_hat: Floats | None
    expectation: Interval | None
    rounds: int
    tries: int
    """Passes, rejected ones included; or sweeps after burn-in, over all chains."""

    def tries_needed(self, precision: float, confidence: float = 0.95) -> int:
        """For any probability to be within ±`precision`, at this run's worst efficiency."""
        return math.ceil(
            samples_needed(precision, confidence) * self.tries / self.sampled.effective
        )


def wilson(mean: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Wilson's score interval, which keeps a width where a state has not been seen.

    >>> [end.round(3) for end in wilson(np.array([0.0, 0.5]), np.array([10.0, 100.0]))]
    [array([0.   , 0.404]), array([0.278, 0.596])]
    """
    pull = Z_95**2 / count
    centre = (mean + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - reach, 0, mean), np.clip(centre + reach, mean, 1)
