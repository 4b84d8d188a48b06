"""A filtered and smoothed series, with the working of any step."""

from typing import NamedTuple

import numpy as np

from pgmstudio.inference.gaussian import series_checks
from pgmstudio.inference.gaussian.density import Contradiction, Gaussian, summarised
from pgmstudio.inference.gaussian.rows import FIRST, equations
from pgmstudio.inference.gaussian.series import Series
from pgmstudio.inference.gaussian.sweeps import impossible_measurement
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


class KalmanStep(NamedTuple):
    """The working of one step. `backward` is what later measurements say of its state.

    The arrays cover the components in `seen`. They are None at a gap, and all but `measurement`
    are None while a flat prior leaves the prediction without a mean.
    """

    previous: Gaussian
    predicted: Gaussian
    filtered: Gaussian
    backward: Gaussian
    smoothed: Gaussian
    seen: tuple[int, ...]
    measurement: Floats | None = None
    expected: Floats | None = None
    innovation: Floats | None = None
    innovation_covariance: Floats | None = None
    gain: Floats | None = None
    log_likelihood: float = 0.0


def _after(rows: Floats, count: int) -> Floats:
    """The same rows, with this many other unknowns before their own."""
    return np.insert(rows, [FIRST] * count, 0, axis=1)


def joined_to(state: Gaussian, matrix: Floats, noise: Floats) -> Floats:
    """Rows over matrix · state + noise, then the state."""
    size = len(matrix)
    link = equations(np.hstack([np.eye(size), -matrix]), np.zeros(size), noise)
    return np.vstack([_after(state.rows, size), link])


class KalmanRun:
    def __init__(self, series: Series, watch: Watch) -> None:
        self._series = series
        found = series_checks.everything(series, watch)
        self._forward, self._backward, self.filtered, self.smoothed, self.log_likelihood = found

    def __len__(self) -> int:
        return len(self._forward)

    def step(self, t: int) -> KalmanStep:
        t = range(len(self))[t]
        try:
            return self._working(t)
        except Contradiction:
            raise impossible_measurement(t) from None

    def _working(self, t: int) -> KalmanStep:
        series, n = self._series, len(self._series.F)
        previous = Gaussian(self._forward[t - 1] if t else series.prior())
        predicted = summarised(np.vstack([_after(previous.rows, n), series.dynamics(t)]), n)[0]
        filtered, backward = Gaussian(self._forward[t]), Gaussian(self._backward[t])
        seen = np.flatnonzero(~np.isnan(series.y[t]))
        step = KalmanStep(
            previous, predicted, filtered, backward, filtered.times(backward), tuple(seen.tolist())
        )
        if not (m := len(seen)):
            return step
        y, matrix = series.y[t, seen], series.H[t if len(series.H) > 1 else 0][seen]
        joint = joined_to(predicted, matrix, series.R[np.ix_(seen, seen)])
        observed = np.pad(equations(np.eye(m), y, None), [(0, 0), (0, n)])
        step = step._replace(
            measurement=y, log_likelihood=summarised(np.vstack([joint, observed]), 0)[1]
        )
        expected = summarised(joint, m)[0]
        if not predicted.proper or expected.mean is None:
            return step
        return step._replace(
            expected=expected.mean,
            innovation=y - expected.mean,
            innovation_covariance=expected.covariance,
            gain=gain_of(joint, m, n),
        )


def gain_of(joint: Floats, m: int, n: int) -> Floats:
    """How the state's mean moves with the measurement: the rows that eliminate it say so."""
    from pgmstudio.inference.gaussian.kernels import solve_for

    rows = joint.copy()
    solve_for(rows, np.empty_like(rows), m)
    gain: Floats = np.linalg.solve(rows[:n, FIRST + m :], -rows[:n, FIRST : FIRST + m]) + 0.0
    return gain
