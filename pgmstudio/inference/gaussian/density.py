"""A Gaussian message or marginal, which may be exact in some directions and flat in others."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pgmstudio.inference.gaussian.rows import FIRST, VALUE, VARIANCE, equations, simplified
from pgmstudio.inference.gaussian.span import Span
from pgmstudio.model.table import Floats

MOST_NARROW = 30
"""With more components, a Gaussian's moments take long enough to be noticed."""


class Contradiction(Exception):
    """Exact equations disagree. Callers turn this into `ImpossibleEvidence`."""


def summarised(rows: Floats, kept: int) -> tuple["Gaussian", float]:
    """What these rows say of their first `kept` unknowns, and ln of the factor that came out."""
    from pgmstudio.inference.gaussian import kernels

    rows = np.array(rows, order="C")
    rank, log_scale = kernels.summarise(rows, np.empty_like(rows), kept)
    if rank < 0:
        raise Contradiction
    return Gaussian(rows[:rank, : FIRST + kept].copy()), log_scale


def moments_of(ones: Floats, others: Floats | None, means: Floats, covariances: Floats) -> None:
    """Fill in the moments of a stack of messages, each times one of the `others` if given."""
    from pgmstudio.inference.gaussian import kernels

    n = means.shape[1]
    others = np.empty((len(ones), 0, FIRST + n)) if others is None else others
    kernels.moments(ones, others, means, covariances, *np.zeros((2, 2 * n, FIRST + n)))


class Gaussian:
    """Made from linearly independent rows; rows of zeros are padding.

    Exact rows keep the negative variances by which the kernels measure their rounding.
    """

    def __init__(self, rows: Floats) -> None:
        self.rows: Floats = rows[rows[:, FIRST:].any(axis=1)]
        self.dimension: int = rows.shape[1] - FIRST
        self._marginals: dict[tuple[int, ...], Gaussian] = {}

    @classmethod
    def flat(cls, dimension: int) -> "Gaussian":
        return cls(np.empty((0, FIRST + dimension)))

    @property
    def flat_directions(self) -> int:
        """How many independent directions it says nothing about."""
        return self.dimension - len(self.rows)

    @property
    def exact_directions(self) -> int:
        """How many it fixes exactly."""
        return int(np.count_nonzero(self.rows[:, VARIANCE] <= 0))

    @property
    def proper(self) -> bool:
        """Whether it is a distribution, and so has a mean and a covariance."""
        return not self.flat_directions

    @property
    def uninformative(self) -> bool:
        return not len(self.rows)

    def equations(self) -> tuple[Floats, Floats, Floats]:
        """A, b and v, such that A x = b plus independent noises of variances v. It always can."""
        rows = self._simplified.copy()
        return rows[:, FIRST:], rows[:, VALUE], rows[:, VARIANCE]

    @cached_property
    def _simplified(self) -> Floats:
        return simplified(self.rows) + 0.0

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        n = self.dimension
        means, covariances = np.empty((1, n)), np.empty((1, n, n))
        moments_of(self.rows[None], None, means, covariances)
        return means[0] + 0.0, covariances[0] + 0.0

    @property
    def mean(self) -> Floats | None:
        return self._moments[0] if self.proper else None

    @property
    def covariance(self) -> Floats | None:
        return self._moments[1] if self.proper else None

    @cached_property
    def precision(self) -> Floats | None:
        """W, the inverse of the covariance; None if some direction is exact."""
        a, _b, v = self.equations()
        return None if self.exact_directions else (a.T / np.sqrt(v)) @ (a.T / np.sqrt(v)).T + 0.0

    @property
    def weighted_mean(self) -> Floats | None:
        """W times the mean; None if some direction is exact."""
        a, b, v = self.equations()
        return None if self.exact_directions else a.T @ (b / v) + 0.0

    def marginal(self, components: Sequence[int]) -> "Gaussian":
        """What it says of these components alone, in this order."""
        if (kept := tuple(components)) not in self._marginals:
            order = [*kept, *sorted(set(range(self.dimension)) - set(kept))]
            columns = [VARIANCE, VALUE, *(FIRST + component for component in order)]
            self._marginals[kept] = summarised(self.rows[:, columns], len(kept))[0]
        return self._marginals[kept]

    @cached_property
    def span(self) -> Span:
        """Its normals are the flat directions."""
        span = Span(self.dimension)
        for row in self.rows[:, FIRST:]:
            span.add(row)
        return span

    @cached_property
    def _pinned(self) -> "Gaussian":
        """With a prior on its flat directions, which moves only the components that share them."""
        pins = np.eye(self.dimension)[self.span.free]
        return self.times(Gaussian(equations(pins, np.zeros(len(pins)), np.eye(len(pins)))))

    def component(self, number: int) -> tuple[float, float] | None:
        """One component's mean and variance, if it has them."""
        # Of a wide one, a marginal for each component would cost far more than pinning once.
        alone = not self.proper and self.dimension <= MOST_NARROW
        whole, at = (self.marginal([number]), 0) if alone else (self, number)
        if not whole.proper and not self.uninformative and not self.span.normals[number].any():
            whole, at = self._pinned, number  # Only rounding has tilted a flat direction into it.
        if not whole.proper:
            return None
        mean, covariance = whole._moments
        return float(mean[at]), float(covariance[at, at])

    @property
    def variances(self) -> Floats:
        """Each component's, infinite where it is flat."""
        components = map(self.component, range(self.dimension))
        return np.array([known[1] if known else np.inf for known in components])

    def times(self, *others: "Gaussian") -> "Gaussian":
        return summarised(np.vstack([each.rows for each in (self, *others)]), self.dimension)[0]

    def __repr__(self) -> str:
        if self.proper:
            mean, covariance = self._moments
            return f"Gaussian(mean={mean.tolist()}, covariance={covariance.tolist()})"
        return f"<Gaussian: flat in {self.flat_directions} of {self.dimension} directions>"
