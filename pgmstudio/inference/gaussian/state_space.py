"""The linear state-space model: x[t] = F x[t−1] + B u[t] + w[t], and y[t] = H x[t] + v[t]."""

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.inference.gaussian import series_checks
from pgmstudio.inference.gaussian.kalman import KalmanRun
from pgmstudio.inference.gaussian.rows import decorrelation
from pgmstudio.inference.gaussian.series import Estimates, Series
from pgmstudio.inference.options import generator, require_whole
from pgmstudio.model import arrays
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.limits import check_dimension
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_MOST_SIMULATED = 10**8


def _sized(array: Floats, name: str, *wanted: int) -> Floats:
    if array.shape != wanted:
        message = _("{name} has size {given}, but must have size {wanted} to match F and H.")
        given, needed = (" × ".join(map(str, shape)) for shape in (array.shape, wanted))
        raise ModelError(message.format(name=name, given=given, wanted=needed))
    return array


def _covariance(values: ArrayLike, name: str, size: int) -> Floats:
    return _sized(np.array(arrays.as_covariance(values, name)), name, size, size)


def _series(values: ArrayLike, name: str, width: int, gaps: bool = False) -> Floats:
    series = arrays.numbers(values, name, gaps)
    if series.ndim == 1 and (width == 1 or not series.size):
        series = series.reshape(-1, width)
    if series.shape[1:] != (width,):
        message = _("{name} needs a row for each step and {width} columns, not the shape {shape}.")
        raise ModelError(message.format(name=name, width=width, shape=series.shape))
    return series


class StateSpace:
    """Q and R are the covariances of w and v. The prior is of the state one step before y[0].

    H may hold a matrix for each step. A `covariance` of None is a flat prior. In `y`, NaN or None
    is a gap. Any covariance may be singular.

    >>> means, covariances = StateSpace(1, 1, 1, 1, 0, 1).smooth([1, 2, 3])
    >>> (7 * means.ravel()).round(9)
    array([ 8., 13., 17.])
    """

    def __init__(
        self,
        F: ArrayLike,
        H: ArrayLike,
        Q: ArrayLike,
        R: ArrayLike,
        mean: ArrayLike,
        covariance: ArrayLike | None,
        B: ArrayLike | None = None,
    ) -> None:
        self.F = np.array(arrays.as_matrix(F, "F"))
        self.states = n = len(self.F)
        if self.F.shape != (n, n):
            size = f"{n} × {self.F.shape[1]}"
            raise ModelError(_("{name} must be square, not {size}.").format(name="F", size=size))
        self.H = np.atleast_2d(arrays.numbers(H, "H"))
        if self.H.ndim > 3 or self.H.shape[-1] != n or not self.H.size:
            message = _(
                "H needs a column for each of F's {count} states, but has the shape {shape}."
            )
            raise ModelError(message.format(count=n, shape=self.H.shape))
        self.outputs: int = self.H.shape[-2]
        check_dimension(n, "x")
        check_dimension(self.outputs, "y")
        self.Q, self.R = _covariance(Q, "Q", n), _covariance(R, "R", self.outputs)
        name = _("The prior mean")
        self.mean = _sized(np.array(arrays.as_vector(mean, name)), name, n)
        name = _("The prior covariance")
        self.covariance = None if covariance is None else _covariance(covariance, name, n)
        self.B = None
        if B is not None:
            matrix = np.array(arrays.as_matrix(B, "B"))
            matrix = matrix.T if np.ndim(B) == 1 and n > 1 else matrix
            self.B = _sized(matrix, "B", n, matrix.shape[1])
        self.inputs: int = 0 if self.B is None else self.B.shape[1]

    def __repr__(self) -> str:
        return f"<StateSpace: {self.states} states, {self.outputs} outputs, {self.inputs} inputs>"

    def _varying(self, length: int, u: ArrayLike | None) -> tuple[Floats, Floats | None]:
        """H for each step or for all, and B u for each."""
        if self.B is None and u is not None:
            raise ModelError(_("An input u needs the matrix B."))
        inputs = None if u is None else _series(u, "u", self.inputs)
        for name, series in (("H", self.H if self.H.ndim == 3 else None), ("u", inputs)):
            if series is not None and len(series) != length:
                message = _("{name} has {given:,} steps, but the series has {wanted:,}.")
                raise ModelError(message.format(name=name, given=len(series), wanted=length))
        pushes = None if inputs is None or self.B is None else inputs @ self.B.T
        return self.H.reshape(-1, self.outputs, self.states), pushes

    def _with_data(self, y: ArrayLike, u: ArrayLike | None) -> Series:
        series = _series(y, "y", self.outputs, gaps=True)
        matrices, pushes = self._varying(len(series), u)
        return Series(self.F, matrices, self.Q, self.R, self.mean, self.covariance, series, pushes)

    def filter(
        self, y: ArrayLike, u: ArrayLike | None = None, *, watch: Watch = UNWATCHED
    ) -> Estimates:
        """Each state given the measurements up to its own. Gaps at the end give a forecast."""
        return series_checks.filtered(self._with_data(y, u), watch)

    def smooth(
        self, y: ArrayLike, u: ArrayLike | None = None, *, watch: Watch = UNWATCHED
    ) -> Estimates:
        """Each state given all the measurements."""
        return series_checks.smoothed(self._with_data(y, u), watch)

    def log_likelihood(
        self, y: ArrayLike, u: ArrayLike | None = None, *, watch: Watch = UNWATCHED
    ) -> float:
        return series_checks.log_likelihood(self._with_data(y, u), watch)

    def run(
        self, y: ArrayLike, u: ArrayLike | None = None, *, watch: Watch = UNWATCHED
    ) -> KalmanRun:
        """Both estimates and the log-likelihood, with the working of any step on request."""
        return KalmanRun(self._with_data(y, u), watch)

    def simulate(
        self, length: int, u: ArrayLike | None = None, seed: int | None = None
    ) -> tuple[Floats, Floats]:
        """States and measurements. With a flat prior, the run starts from `mean`."""
        from pgmstudio.inference.gaussian.kalman_kernels import propagate

        require_whole("length", length, 0, _MOST_SIMULATED // (self.states + self.outputs))
        matrices, pushes = self._varying(length, u)
        # A stream for each kind of noise, so that a longer run continues a shorter one.
        start, process, sensor = generator(seed).spawn(3)
        spread = 0 if self.covariance is None else _noise(start, self.covariance, 1)
        states = np.vstack([self.mean + spread, _noise(process, self.Q, length)])
        if pushes is not None:
            states[1:] += pushes
        propagate(self.F, states)
        if (beyond := ~(np.abs(states) <= arrays.LARGEST).all(axis=1)).any():
            message = _("The state grows past 1e100 at step {step:,}; simulate fewer steps.")
            raise TooLarge(message.format(step=beyond.argmax()))
        exact = (matrices @ states[1:, :, None])[:, :, 0]
        return states[1:], exact + _noise(sensor, self.R, length)


def _noise(random: "np.random.Generator", covariance: Floats, count: int) -> Floats:
    transform, variances = decorrelation(covariance)
    root = np.linalg.inv(transform) * np.sqrt(variances)
    noise: Floats = random.standard_normal((count, len(root))) @ root.T
    return noise
