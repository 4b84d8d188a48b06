"""A state-space model with its data, and the estimates of its states."""

from typing import NamedTuple

import numpy as np

from pgmstudio.inference.gaussian.rows import FIRST, equations
from pgmstudio.model.table import Floats


class Series(NamedTuple):
    """H stacks one matrix, or one a step; `pushes` has each step's B u.

    `noises` stand in for R's decorrelated variances, since adding a little to R may round away.
    """

    F: Floats
    H: Floats
    Q: Floats
    R: Floats
    mean: Floats
    covariance: Floats | None
    y: Floats
    pushes: Floats | None
    noises: Floats | None = None

    def sensors(self, steps: slice) -> Floats:
        """H at these steps, or the one for all."""
        return self.H[steps] if len(self.H) > 1 else self.H

    def part(self, steps: slice) -> "Series":
        pushes = None if self.pushes is None else self.pushes[steps]
        return self._replace(H=self.sensors(steps), y=self.y[steps], pushes=pushes)

    def dynamics(self, t: int | None = None) -> Floats:
        """Rows over a step's state, then the one before it."""
        n = len(self.F)
        push = np.zeros(n) if t is None or self.pushes is None else self.pushes[t]
        return equations(np.hstack([np.eye(n), -self.F]), push, self.Q)

    def prior(self) -> Floats:
        n = len(self.F)
        if self.covariance is None:
            return np.zeros((n, FIRST + n))
        return equations(np.eye(n), self.mean, self.covariance)


class Estimates(NamedTuple):
    """(T, n) and (T, n, n). They are NaN while a flat prior leaves the state undetermined."""

    means: Floats
    covariances: Floats

    @property
    def variances(self) -> Floats:
        return self.covariances.diagonal(0, 1, 2)
