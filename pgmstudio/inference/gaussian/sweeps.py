"""The Kalman filter is the forward messages; the smoother is their product with the backward ones.

Unlike the Rauch–Tung–Striebel recursion, that stays accurate when Q is singular and F contracts.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.inference.gaussian.rows import FIRST, VALUE, VARIANCE, decorrelation, equations
from pgmstudio.inference.gaussian.series import Estimates, Series
from pgmstudio.inference.gaussian.steady import SHORTEST_RUN, Steady, fill_moments
from pgmstudio.inference.gaussian.unseen import Stage, stages
from pgmstudio.model.errors import ImpossibleEvidence, TooLarge
from pgmstudio.model.limits import ENTRY_BYTES, MAX_INFERENCE_BYTES, format_bytes
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_WORK_BETWEEN_CHECKS = 4_000_000
_ENTRIES_BETWEEN_CHECKS = 400_000
# Shares of the progress.
_SWEEPING, _COMBINING = (0.0, 0.7), (0.7, 1.0)


def impossible_measurement(step: int) -> ImpossibleEvidence:
    reason = _("Measurement {number:,} contradicts what is known exactly of the state.")
    return ImpossibleEvidence(reason.format(number=step + 1))


class _Sweep:
    """One message, carried along the series in pieces short enough to cancel between.

    `runs` numbers the stretches of steps over which it was steady, and is 0 elsewhere. `first` is
    the number of the series' first step, if it is part of a longer one.
    """

    def __init__(self, series: Series, backwards: bool, first: int = 0) -> None:
        self._series, self._backwards, self._first = series, backwards, first
        n, m = len(series.F), len(series.R)
        self._dynamics, self._transform = series.dynamics(), decorrelation(series.Q)[0]
        if backwards:
            self._dynamics[:, FIRST:] = np.roll(self._dynamics[:, FIRST:], n, axis=1)
        self._sensor = equations(np.eye(m), np.zeros(m), series.R)
        if series.noises is not None:
            self._sensor[:, VARIANCE] = series.noises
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
        matrices, drift = series.sensors(piece), self._drift(piece)
        failed, log_scale = self._carry(self.message, matrices, series.y[piece], drift, kept)
        if failed >= 0:
            raise impossible_measurement(self._first + piece.start + failed)
        self.total += log_scale

    def _steadily(self, steady: Steady, piece: slice, kept: Floats) -> None:
        series, way = self._series, -1 if self._backwards else 1
        data = np.hstack([series.y[piece], self._drift(piece)])
        values, log_scale = steady.values(self.message[:, VALUE], data[::way])
        kept[:] = self.message
        kept[:, :, VALUE] = values[-2::-1] if self._backwards else values[1:]
        self.message[:, VALUE], self.runs[piece] = values[-1], piece.stop
        self.total += log_scale

    def _staged(self, stage: Stage, watch: Watch, kept: Floats | None) -> None:
        """Carry the message through a stage, as one on the part of the state that is watched."""
        steps, size, length = stage.steps, len(stage.basis), len(self.runs)
        part = _Sweep(stage.reduced(self._series), self._backwards, steps.start)
        part.message, count = stage.narrowed(self.message), steps.stop - steps.start
        messages = None if kept is None else np.empty((count, size, FIRST + size))
        part.run(watch.part((steps.start / length, steps.stop / length)), messages)
        stage.widen(part.message[None], self.message[None])
        self.total += part.total - count * stage.log_growth
        for piece in watch.over(part.pieces):
            self.pieces.append(slice(steps.start + piece.start, steps.start + piece.stop))
            if kept is not None and messages is not None:
                stage.widen(messages[piece], kept[self.pieces[-1]])

    def run(self, watch: Watch, kept: Floats | None = None, staged: Sequence[Stage] = ()) -> None:
        """Each step's message is written into `kept`, if that is given."""
        self._walk(0, staged[0].steps.start if staged else len(self.runs), watch, kept)
        for stage in staged:
            self._staged(stage, watch, kept)
        if staged:
            self._walk(staged[-1].steps.stop, len(self.runs), watch, kept)

    def _walk(self, done: int, stop: int, watch: Watch, kept: Floats | None) -> None:
        """`done` and `stop` count steps in the order in which they are taken."""
        series, n = self._series, len(self.message)
        (length, m), size = series.y.shape, SHORTEST_RUN
        gaps = np.unique(np.flatnonzero(np.isnan(series.y)) // m)
        gaps = np.append(length - 1 - gaps[::-1] if self._backwards else gaps, length)
        width = m if series.pushes is None else m + n
        earlier = unknown = np.full_like(self.message, np.nan)
        while done < stop:
            clear = min(int(gaps[np.searchsorted(gaps, done)]), stop) - done
            hopeful = done and len(series.H) == 1 and clear >= max(SHORTEST_RUN, 4 * (n + width))
            steady = Steady.of(self._probe, self.message, earlier, width) if hopeful else None
            if steady:
                count = min(clear, max(_ENTRIES_BETWEEN_CHECKS // n**2, 16 * (n + width)))
            else:
                count = min(size, 1 + _WORK_BETWEEN_CHECKS // (n + m) ** 3, stop - done)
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


class Sweeps:
    """The passes over a series that one question needs. They share the work between two threads.

    They do not check what rounding has done; `series_checks` does.
    """

    def __init__(self, series: Series, watch: Watch) -> None:
        self._watch, self._length, self._n = watch, len(series.y), len(series.F)
        self._forward, self._backward = _Sweep(series, False), _Sweep(series, True)
        self.stages = list(stages(series, watch))

    def _require_room(self, stacks: int) -> None:
        """`stacks` counts the arrays that hold a matrix for each step."""
        needed = stacks * self._length * self._n * (FIRST + self._n) * ENTRY_BYTES
        if needed > MAX_INFERENCE_BYTES:
            message = _(
                "{steps:,} steps of {count} states would need {size}; the limit is {limit}."
            )
            sizes = {"size": format_bytes(needed), "limit": format_bytes(MAX_INFERENCE_BYTES)}
            raise TooLarge(message.format(steps=self._length, count=self._n, **sizes))

    def _messages(self, sweep: _Sweep, staged: Sequence[Stage], watch: Watch) -> Floats:
        sweep.run(watch, messages := np.empty((self._length, self._n, FIRST + self._n)), staged)
        return messages

    def forwards(self) -> Floats:
        self._require_room(2)
        return self._messages(self._forward, self.stages, self._watch.part(_SWEEPING))

    def _backwards(self) -> Floats:
        """What is unseen to the end is unseen from every step."""
        lasting = [stage for stage in self.stages if stage.steps.stop == self._length]
        whole = [stage._replace(steps=slice(0, self._length)) for stage in lasting]
        return self._messages(self._backward, whole, self._watch.part())

    def _both_ways(self) -> tuple[Floats, Floats]:
        """The forward error comes first, since it blames the first measurement that is at fault."""
        with ThreadPoolExecutor(1) as pool:
            backward = pool.submit(self._backwards)
            return self.forwards(), backward.result()

    def _estimates(self, forward: Floats, backward: Floats | None, watch: Watch) -> Estimates:
        n, pieces = self._n, self._forward.pieces
        found = Estimates(np.empty((self._length, n)), np.empty((self._length, n, n)))
        if backward is not None and not self.last.proper:
            # A direction that is flat at the end comes from a flat one at each step before.
            found.means[:], found.covariances[:] = np.nan, np.nan
            return found
        runs = self._forward.runs * (1 if backward is None else self._backward.runs)

        def fill(piece: slice) -> None:
            others = None if backward is None else backward[piece]
            fill_moments(forward[piece], others, runs[piece], *(each[piece] for each in found))

        with ThreadPoolExecutor(2) as pool:
            for done, _filled in enumerate(pool.map(fill, pieces), 1):
                watch.check(done / len(pieces))
        return found

    @property
    def last(self) -> Gaussian:
        """The last state, once the forward messages have been sent."""
        return Gaussian(self._forward.message)

    @property
    def total(self) -> float:
        """The log-likelihood, likewise."""
        return self._forward.total if self.last.proper else np.inf

    def log_likelihood(self) -> float:
        self._forward.run(self._watch, None, self.stages)
        return self.total

    def filtered(self) -> Estimates:
        return self._estimates(self.forwards(), None, self._watch.part(_COMBINING))

    def smoothed(self) -> Estimates:
        self._require_room(3)
        return self._estimates(*self._both_ways(), self._watch.part(_COMBINING))

    def everything(self) -> tuple[Floats, Floats, Estimates, Estimates]:
        """The forward and backward messages, and both estimates."""
        self._require_room(4)
        forward, backward = self._both_ways()
        filtered = self._estimates(forward, None, self._watch.part())
        smoothed = self._estimates(forward, backward, self._watch.part(_COMBINING))
        return forward, backward, filtered, smoothed
