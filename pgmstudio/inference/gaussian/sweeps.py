"""The Kalman filter is the forward messages; the smoother is their product with the backward ones.

Unlike the Rauch–Tung–Striebel recursion, that stays accurate when Q is singular and F contracts.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.inference.gaussian.rows import FIRST, VALUE, VARIANCE, decorrelation, equations
from pgmstudio.inference.gaussian.steady import SHORTEST_RUN, Steady, fill_moments
from pgmstudio.model.errors import ImpossibleEvidence, ModelError, TooLarge
from pgmstudio.model.limits import ENTRY_BYTES, MAX_INFERENCE_BYTES, format_bytes
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_WORK_BETWEEN_CHECKS = 4_000_000
_ENTRIES_BETWEEN_CHECKS = 400_000
_EXACTNESS = 1e-8
# The run that checks a filter: its noise and the gap allowed, as shares of the state's size, and
# the further gap allowed in standard deviations.
_TRACE, _MOST_GAP, _MOST_DEVIATIONS = 1e-14, 1e-7, 2
# Of variances: a noise under this many traces is slight, and the check makes it this much louder.
_SLIGHT, _LOUDER = 1e4, 10
# Shares of the progress.
_SWEEPING, _COMBINING = (0.0, 0.7), (0.7, 1.0)


class Series(NamedTuple):
    """A model with its data. H stacks one matrix, or one a step; `pushes` has each step's B u."""

    F: Floats
    H: Floats
    Q: Floats
    R: Floats
    mean: Floats
    covariance: Floats | None
    y: Floats
    pushes: Floats | None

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


def impossible_measurement(step: int) -> ImpossibleEvidence:
    reason = _("Measurement {number:,} contradicts what is known exactly of the state.")
    return ImpossibleEvidence(reason.format(number=step + 1))


def _swamped() -> ModelError:
    reason = _(
        "Rounding swamps the estimates, since the model has too little noise. Add some to Q or R."
    )
    return ModelError(reason)


def _deviations(covariances: Floats) -> Floats:
    deviations: Floats = np.sqrt(np.abs(np.einsum("tii->ti", covariances)))
    return deviations


def _require_exact_dynamics(series: Series, smoothed: Estimates) -> None:
    """Where Q is singular, smoothed means obey F exactly, unless rounding has swamped them."""
    transform, variances = decorrelation(series.Q)
    exact, means = transform[variances == 0], smoothed.means
    if not len(exact) or len(means) < 2:
        return
    off = means[1:] @ exact.T - means[:-1] @ (exact @ series.F).T
    if series.pushes is not None:
        off -= series.pushes[1:] @ exact.T
    deviations = _deviations(smoothed.covariances)
    slack = _EXACTNESS * np.fmax.reduce(np.abs(means), axis=None) + deviations
    allowed = slack[1:] @ np.abs(exact).T + slack[:-1] @ (np.abs(exact) @ np.abs(series.F)).T
    # Only a flat prior can leave a state without a mean.
    if (np.abs(off) > allowed).any() or (series.covariance is not None and np.isnan(off).any()):
        raise _swamped()


def _shown_size(series: Series) -> tuple[float, Floats]:
    """How large the measurements show the state to be, and how large that makes each output."""
    gains = np.abs(series.H).max(axis=(0, 2), initial=0)
    largest = np.array([np.fmax.reduce(np.abs(output), initial=0) for output in series.y.T])
    size = float((largest / np.where(gains, gains, np.inf)).max())
    return size, size * gains


def _louder_noises(series: Series) -> Floats | None:
    """R's decorrelated variances, with a trace more where they are slight. None if none is."""
    transform, variances = decorrelation(series.R)
    trace = (_TRACE * np.abs(transform) @ _shown_size(series)[1]) ** 2
    slight = variances < _SLIGHT * trace
    return np.where(slight, trace + _LOUDER * variances, variances) if slight.any() else None


def _require_same_with_noise(series: Series, filtered: Estimates, watch: Watch) -> None:
    """Where R has no more noise than rounding, a trace more must leave the filtered means in place.

    Shaking the inputs would not do: exact rows drop the same small remainders in every such run.
    """
    if (noises := _louder_noises(series)) is None:
        return
    sweep, size = _Sweep(series, False, noises), _shown_size(series)[0]
    for piece, messages in sweep.walk(watch):
        means, covariances = (each[piece] for each in filtered)
        other = np.empty_like(means)
        fill_moments(messages, None, sweep.runs[piece], other, np.empty_like(covariances))
        slack = _MOST_GAP * (size + np.abs(means).max(axis=1, keepdims=True))
        near = np.abs(means - other) <= slack + _MOST_DEVIATIONS * _deviations(covariances)
        if not (near | np.isnan(means)).all():
            raise _swamped()


class _Sweep:
    """One message, carried along the series in pieces short enough to cancel between.

    `runs` numbers the stretches of steps over which it was steady, and is 0 elsewhere. `noises`
    stands in for R's decorrelated variances, since adding a little to R itself may round away.
    """

    def __init__(self, series: Series, backwards: bool, noises: Floats | None = None) -> None:
        self._series, self._backwards = series, backwards
        n, m = len(series.F), len(series.R)
        self._dynamics, self._transform = series.dynamics(), decorrelation(series.Q)[0]
        if backwards:
            self._dynamics[:, FIRST:] = np.roll(self._dynamics[:, FIRST:], n, axis=1)
        self._sensor = equations(np.eye(m), np.zeros(m), series.R)
        if noises is not None:
            self._sensor[:, VARIANCE] = noises
        self._scratch = tuple(np.zeros((2, 2 * n + m, FIRST + 2 * n + m)))
        self.message = np.zeros((n, FIRST + n)) if backwards else series.prior()
        self.total, self.runs = 0.0, np.zeros(len(series.y))
        self.pieces: list[slice] = []

    def _drift(self, piece: slice) -> Floats:
        """The values of the rows of the dynamics at these steps; with no input, no columns."""
        pushes = self._series.pushes
        if pushes is None:
            return np.empty((piece.stop - piece.start, 0))
        return pushes[piece] @ self._transform.T

    def _carry(
        self, message: Floats, matrices: Floats, y: Floats, drift: Floats, kept: Floats
    ) -> tuple[int, float]:
        from pgmstudio.inference.gaussian.kalman_kernels import sweep

        given = self._dynamics, drift, self._sensor, matrices, y
        return sweep(self._backwards, *given, message, kept, *self._scratch)

    def _probe(self, message: Floats, data: Floats) -> tuple[Floats, float]:
        y, drift = np.hsplit(data[None], [len(self._series.R)])
        kept = np.empty((1, *message.shape))
        _failed, log_scale = self._carry(message, self._series.H, y, drift, kept)
        return self._scratch[0][-y.size :], log_scale

    def _stepwise(self, piece: slice, kept: Floats) -> None:
        series = self._series
        matrices = series.H[piece] if len(series.H) > 1 else series.H
        drift = self._drift(piece)
        failed, log_scale = self._carry(self.message, matrices, series.y[piece], drift, kept)
        if failed >= 0:
            raise impossible_measurement(piece.start + failed)
        self.total += log_scale

    def _steadily(self, steady: Steady, piece: slice, kept: Floats) -> None:
        series, way = self._series, -1 if self._backwards else 1
        data = np.hstack([series.y[piece], self._drift(piece)])
        values, log_scale = steady.values(self.message[:, VALUE], data[::way])
        kept[:] = self.message
        kept[:, :, VALUE] = values[-2::-1] if self._backwards else values[1:]
        self.message[:, VALUE], self.runs[piece] = values[-1], piece.stop
        self.total += log_scale

    def run(self, watch: Watch, kept: Floats | None = None) -> None:
        """Each step's message is written into `kept`, if that is given."""
        for _piece in self.walk(watch, kept):
            pass

    def walk(self, watch: Watch, kept: Floats | None = None) -> Iterator[tuple[slice, Floats]]:
        """As `run`, yielding each piece with its messages."""
        series, n = self._series, len(self.message)
        (length, m), done, size = series.y.shape, 0, SHORTEST_RUN
        gaps = np.unique(np.flatnonzero(np.isnan(series.y)) // m)
        gaps = np.append(length - 1 - gaps[::-1] if self._backwards else gaps, length)
        width = m if series.pushes is None else m + n
        earlier = unknown = np.full_like(self.message, np.nan)
        while done < length:
            clear = int(gaps[np.searchsorted(gaps, done)]) - done
            hopeful = done and len(series.H) == 1 and clear >= max(SHORTEST_RUN, 4 * (n + width))
            steady = Steady.of(self._probe, self.message, earlier, width) if hopeful else None
            if steady:
                count = min(clear, max(_ENTRIES_BETWEEN_CHECKS // n**2, 16 * (n + width)))
            else:
                count = min(size, 1 + _WORK_BETWEEN_CHECKS // (n + m) ** 3, length - done)
            earlier = self.message.copy() if count >= SHORTEST_RUN else unknown
            start = length - done - count if self._backwards else done
            piece = slice(start, start + count)
            messages = np.empty((count, n, FIRST + n)) if kept is None else kept[piece]
            if steady:
                self._steadily(steady, piece, messages)
            else:
                self._stepwise(piece, messages)
            done, size = done + count, SHORTEST_RUN if steady else min(2 * size, 16 * SHORTEST_RUN)
            self.pieces.append(piece)
            watch.check(done / length)
            yield piece, messages


class Sweeps:
    """The passes over a series that one question needs. They share the work between two threads."""

    def __init__(self, series: Series, watch: Watch) -> None:
        self._series = series
        self._watch, self._length, self._n = watch, len(series.y), len(series.F)
        self._forward, self._backward = _Sweep(series, False), _Sweep(series, True)

    def _require_room(self, stacks: int) -> None:
        """`stacks` counts the arrays that hold a matrix for each step."""
        needed = stacks * self._length * self._n * (FIRST + self._n) * ENTRY_BYTES
        if needed > MAX_INFERENCE_BYTES:
            message = _(
                "{steps:,} steps of {count} states would need {size}; the limit is {limit}."
            )
            sizes = {"size": format_bytes(needed), "limit": format_bytes(MAX_INFERENCE_BYTES)}
            raise TooLarge(message.format(steps=self._length, count=self._n, **sizes))

    def _messages(self, sweep: _Sweep, watch: Watch) -> Floats:
        sweep.run(watch, messages := np.empty((self._length, self._n, FIRST + self._n)))
        return messages

    def _both_ways(self) -> tuple[Floats, Floats]:
        """The forward error comes first, since it blames the first measurement that is at fault."""
        with ThreadPoolExecutor(1) as pool:
            backward = pool.submit(self._messages, self._backward, self._watch.part())
            return self._messages(self._forward, self._watch.part(_SWEEPING)), backward.result()

    def _estimates(self, forward: Floats, backward: Floats | None, watch: Watch) -> Estimates:
        n, pieces = self._n, self._forward.pieces
        found = Estimates(np.empty((self._length, n)), np.empty((self._length, n, n)))
        runs = self._forward.runs * (1 if backward is None else self._backward.runs)

        def fill(piece: slice) -> None:
            others = None if backward is None else backward[piece]
            fill_moments(forward[piece], others, runs[piece], *(each[piece] for each in found))

        with ThreadPoolExecutor(2) as pool:
            for done, _filled in enumerate(pool.map(fill, pieces), 1):
                watch.check(done / len(pieces))
        if backward is None:
            _require_same_with_noise(self._series, found, watch.part())
        else:
            _require_exact_dynamics(self._series, found)
        return found

    def _total(self) -> float:
        return self._forward.total if Gaussian(self._forward.message).proper else np.inf

    def log_likelihood(self) -> float:
        if _louder_noises(self._series) is None:
            self._forward.run(self._watch)
        else:
            self.filtered()  # Only the estimates show whether rounding swamps the run.
        return self._total()

    def filtered(self) -> Estimates:
        self._require_room(2)
        forward = self._messages(self._forward, self._watch.part(_SWEEPING))
        return self._estimates(forward, None, self._watch.part(_COMBINING))

    def smoothed(self) -> Estimates:
        self._require_room(3)
        return self._estimates(*self._both_ways(), self._watch.part(_COMBINING))

    def everything(self) -> tuple[Floats, Floats, Estimates, Estimates, float]:
        """The forward and backward messages, both estimates, and the log-likelihood."""
        self._require_room(4)
        forward, backward = self._both_ways()
        filtered = self._estimates(forward, None, self._watch.part())
        smoothed = self._estimates(forward, backward, self._watch.part(_COMBINING))
        return forward, backward, filtered, smoothed, self._total()
