"""The Kalman filter's answers, which are refused if rounding decides them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.gaussian import rounding
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.inference.gaussian.rows import VARIANCE, decorrelation
from pgmstudio.inference.gaussian.series import Estimates, Series
from pgmstudio.inference.gaussian.sweeps import Sweeps
from pgmstudio.model.errors import ImpossibleEvidence, ModelError
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

# Shares of the state's size: the noise of the second run, how closely that must meet exact
# measurements for them to count as possible, and how closely exact dynamics must be met.
_TRACE, _FIT, _EXACTNESS = 1e-14, 1e-11, 1e-8


def _swamped() -> ModelError:
    reason = _(
        "Rounding swamps the estimates, since the model has too little noise. Add some to Q or R."
    )
    return ModelError(reason)


def _require_exact_dynamics(series: Series, smoothed: Estimates) -> None:
    """Where Q is singular, smoothed means obey F exactly, unless rounding has swamped them."""
    transform, variances = decorrelation(series.Q)
    exact, means = transform[variances == 0], smoothed.means
    if not len(exact) or len(means) < 2:
        return
    off = means[1:] @ exact.T - means[:-1] @ (exact @ series.F).T
    if series.pushes is not None:
        off -= series.pushes[1:] @ exact.T
    deviations = np.sqrt(np.abs(smoothed.variances))
    slack = _EXACTNESS * np.fmax.reduce(np.abs(means), axis=None) + deviations
    allowed = slack[1:] @ np.abs(exact).T + slack[:-1] @ (np.abs(exact) @ np.abs(series.F)).T
    # Only a flat prior can leave a state without a mean.
    if (np.abs(off) > allowed).any() or (series.covariance is not None and np.isnan(off).any()):
        raise _swamped()


def _shaken(series: Series) -> Series:
    noises = rounding.shaken_variances(decorrelation(series.R)[1])
    return series._replace(F=rounding.shaken(series.F), H=rounding.shaken(series.H), noises=noises)


def _ends_alike(series: Series, last: Gaussian, watch: Watch) -> bool:
    """An unseen mixture of states that keeps growing is in the end measured by its rounding."""
    largest, gain = last.rows[:, VARIANCE].max(initial=0), np.abs(series.H).max(initial=0)
    if not largest * gain**2 > rounding.VAST * (series.R.max() + series.Q.max() * gain**2) > 0:
        return True
    shaken = Sweeps(_shaken(series), watch)
    try:
        shaken.log_likelihood()
    except ImpossibleEvidence:
        return False
    return bool(rounding.same_reach(last.rows, shaken.last.rows))


def _plain_and_shaken(series: Series, watch: Watch) -> tuple[Sweeps, Sweeps]:
    """Which directions are flat does not depend on the noises, so these have the plainest."""
    plain = series._replace(Q=np.eye(len(series.F)), R=np.eye(len(series.R)))
    return Sweeps(plain, watch), Sweeps(_shaken(plain), watch)


def _sure_ranks(series: Series, watch: Watch) -> Ints:
    """How many directions are surely measured at each step, until a flat prior is overcome.

    Steps at which rounding has a say are borne only if the smoother shows the state to be
    determined soon after them, since a filter can forget that it never was.
    """
    n = len(series.F)
    count = 2 * n
    while True:
        own, other = (
            each.forwards() for each in _plain_and_shaken(series.part(slice(count)), watch)
        )
        ranks, same = rounding.ranks(own), rounding.same_reach(own, other)
        if count >= len(series.y) or (same[-1] and ranks[-1] == n):
            break
        count *= 4
    if len(unsure := np.flatnonzero(~same)):
        both = _plain_and_shaken(series.part(slice(2 * unsure[-1] - unsure[0] + 2)), watch)
        one, two = (each.smoothed().variances for each in both)
        if np.isnan(one[-1]).any() or not rounding.same_variances(one, two).all():
            raise rounding.undecided()
        alike = rounding.same_variances(own[unsure, :, VARIANCE], other[unsure, :, VARIANCE])
        ranks[unsure] = (alike & (own[unsure, :, VARIANCE] > 0)).sum(axis=1)
    return ranks


class _Run:
    """`sweeps` answer the question, and the methods check those answers."""

    def __init__(self, series: Series, watch: Watch) -> None:
        self.sweeps = Sweeps(series, watch)
        self._series, self._watch = series, watch.part()
        self._transform, variances = decorrelation(series.R)
        gains = np.abs(series.H).max(axis=(0, 2), initial=0)
        largest = np.array([np.fmax.reduce(np.abs(output), initial=0) for output in series.y.T])
        # How large the measurements show the state to be, and how large that makes each output.
        self._size = float((largest / np.where(gains, gains, np.inf)).max())
        self._sizes = self._size * np.abs(self._transform) @ gains
        self._slight = rounding.is_slight(variances, self._sizes)
        self.delicate = bool(self._slight.any())
        self._louder = series._replace(noises=rounding.louder(variances, self._sizes, _TRACE))

    @contextmanager
    def doubting_contradictions(self) -> Iterator[None]:
        try:
            yield
        except ImpossibleEvidence:
            if self.delicate and self._fits_with_noise():
                raise _swamped() from None
            raise

    def _fits_with_noise(self) -> bool:
        series, means = self._series, Sweeps(self._louder, self._watch).filtered().means
        misses = series.y - (series.H @ means[:, :, None])[:, :, 0]
        exact = self._transform[self._slight]
        mixed = np.nan_to_num(misses) @ exact.T
        mixed[np.isnan(misses) @ (exact.T != 0)] = 0
        fits = np.abs(mixed) <= _FIT * self._sizes[self._slight]
        return bool(fits.all()) and not np.isnan(means).all()

    def settle(self, filtered: Estimates | None = None, forward: Floats | None = None) -> None:
        """What only rounding has measured is refused, or made flat again in the arrays given."""
        series, n = self._series, len(self._series.F)
        if not _ends_alike(series, self.sweeps.last, self._watch):
            raise _swamped() if self.delicate else rounding.undecided()
        if series.covariance is not None or not len(series.y):
            return
        if not (filtered or self.sweeps.last.proper):
            return  # The smoother and the likelihood then claim nothing.
        ranks = _sure_ranks(series, self._watch)
        if ranks[-1] < n and self.sweeps.last.proper:
            raise rounding.undecided()
        if filtered:
            for each in filtered:
                each[: len(ranks)][ranks < n] = np.nan
        if forward is not None:
            # A message's faintest rows come last.
            forward[: len(ranks)][np.arange(n) >= ranks[:, None]] = 0

    def require_same_with_noise(
        self, found: Estimates, estimate: Callable[[Sweeps], Estimates]
    ) -> None:
        if self.delicate:
            others = estimate(Sweeps(self._louder, self._watch)).means
            sizes = self._size + np.abs(found.means).max(axis=1, keepdims=True)
            if not rounding.same_means(found.means, found.variances, others, sizes):
                raise _swamped()


def _filtered(run: _Run) -> Estimates:
    with run.doubting_contradictions():
        found = run.sweeps.filtered()
    run.settle(found)
    run.require_same_with_noise(found, Sweeps.filtered)
    return found


def filtered(series: Series, watch: Watch) -> Estimates:
    return _filtered(_Run(series, watch))


def smoothed(series: Series, watch: Watch) -> Estimates:
    run = _Run(series, watch)
    with run.doubting_contradictions():
        found = run.sweeps.smoothed()
    run.settle()
    _require_exact_dynamics(series, found)
    run.require_same_with_noise(found, Sweeps.smoothed)
    return found


def log_likelihood(series: Series, watch: Watch) -> float:
    run = _Run(series, watch)
    if run.delicate:
        _filtered(run)  # Only the estimates show whether rounding swamps the run.
    else:
        run.sweeps.log_likelihood()
        run.settle()
    return run.sweeps.total


def everything(series: Series, watch: Watch) -> tuple[Floats, Floats, Estimates, Estimates, float]:
    """The forward and backward messages, both estimates, and the log-likelihood."""
    run = _Run(series, watch)
    with run.doubting_contradictions():
        forward, backward, filtered, smoothed = run.sweeps.everything()
    run.settle(filtered, forward)
    run.require_same_with_noise(filtered, Sweeps.filtered)
    _require_exact_dynamics(series, smoothed)
    run.require_same_with_noise(smoothed, Sweeps.smoothed)
    return forward, backward, filtered, smoothed, run.sweeps.total
