"""From counts and a Dirichlet prior to a conditional table.

Arrays have a row for each configuration of the parents and a column for each state of the child.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import logs_of
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.table import Floats

MAX_PRIOR_WEIGHT = 1e12


@dataclass(frozen=True)
class Prior:
    """Imagined counts. With none, the estimate is that of maximum likelihood.

    - `pseudo_count` goes to every cell.
    - `sample_size` is spread evenly over each table (BDeu).
    - `table_weight` is shared out in each row as the current table's probabilities are.
    - `state_counts` pairs a variable's id with a further count for each state, in every row.

    The estimate is the posterior's mean, or with `mode` its highest point.
    """

    pseudo_count: float = 0.0
    sample_size: float = 0.0
    table_weight: float = 0.0
    mode: bool = False
    state_counts: tuple[tuple[int, tuple[float, ...]], ...] = ()

    @property
    def _weights(self) -> list[float]:
        by_state = (count for _id, counts in self.state_counts for count in counts)
        return [self.pseudo_count, self.sample_size, self.table_weight, *by_state]

    def __post_init__(self) -> None:
        for weight in self._weights:
            if not isinstance(weight, Real) or not 0 <= weight <= MAX_PRIOR_WEIGHT:
                message = _("A prior's weight is a number from 0 to {most:g}, not {given!r}.")
                raise ModelError(message.format(most=MAX_PRIOR_WEIGHT, given=weight))

    def __bool__(self) -> bool:
        return any(self._weights)

    def alphas(self, factor: Factor, rows: Floats | None = None) -> Floats:
        """The Dirichlet's parameters for each row of this table, or for a rule's own `rows`."""
        rows = factor.rows if rows is None else rows
        alphas = np.full(rows.shape, self.pseudo_count + self.sample_size / rows.size, np.float64)
        alphas += dict(self.state_counts).get(factor.ids[-1], 0.0)
        return alphas + self.table_weight * normalised(rows) if self.table_weight else alphas

    def estimate(self, factor: Factor, counts: Floats) -> "Estimate":
        """`counts` may be expected ones, in any shape with the table's order of entries."""
        alphas = self.alphas(factor)
        return Estimate(counts.reshape(alphas.shape), alphas, self.mode and bool(alphas.any()))


def normalised(weights: Floats) -> Floats:
    """A row of zeros becomes uniform."""
    totals = weights.sum(axis=-1, keepdims=True)
    if totals.all():
        return np.asarray(weights / totals)
    uniform = np.full(weights.shape, 1 / weights.shape[-1])
    return np.asarray(np.divide(weights, totals, out=uniform, where=totals > 0))


def log_likelihood(counts: Floats, rows: Floats) -> float:
    """The sum of count × ln probability, in which a count of 0 adds nothing."""
    seen = counts > 0
    return float(np.sum(counts[seen] * logs_of(rows[seen])))


@dataclass(frozen=True, eq=False)
class Estimate:
    """One table's counts and prior, and what follows from them.

    >>> thumbtack = Estimate(np.array([[3.0, 2.0]]), np.array([[2.0, 2.0]]))
    >>> (thumbtack.mean * 9).tolist(), (thumbtack.mode * 7).tolist()
    ([[5.0, 4.0]], [[4.0, 3.0]])
    """

    counts: Floats
    alphas: Floats
    use_mode: bool = False

    @cached_property
    def posterior(self) -> Floats:
        return self.counts + self.alphas

    @property
    def most_likely(self) -> Floats:
        return normalised(self.counts)

    @property
    def mean(self) -> Floats:
        return normalised(self.posterior)

    @property
    def mode(self) -> Floats:
        """Below 1, a parameter makes the density unbounded where its state has probability 0.

        Such a state gets 0. A row with no parameter above 1 has no single peak, and gets its mean.
        """
        excess = np.maximum(self.posterior - 1, 0)
        return normalised(np.where(excess.any(axis=1, keepdims=True), excess, self.posterior))

    @cached_property
    def rows(self) -> Floats:
        """The table. A row with neither counts nor prior is uniform."""
        return self.mode if self.use_mode else self.mean

    def merged(self, groups: Sequence[Sequence[int]]) -> "Estimate":
        """With each group of states as one. It is a Dirichlet still, whose parameters add."""
        counts, alphas = (
            np.stack([each[:, list(group)].sum(axis=1) for group in groups], axis=1)
            for each in (self.counts, self.alphas)
        )
        return Estimate(counts, alphas, self.use_mode)

    @property
    def unseen(self) -> NDArray[np.intp]:
        """The rows that the data say nothing about."""
        return np.flatnonzero(~self.counts.any(axis=1))

    @property
    def log_likelihood(self) -> float:
        return log_likelihood(self.counts, self.rows)

    @property
    def log_marginal_likelihood(self) -> float:
        """ln P(the data, in their order), averaged over a prior that gives each row some weight."""
        from scipy.special import gammaln

        seen, rows = self.counts > 0, self.counts.any(axis=1)
        if not self.alphas[seen].all():
            return -math.inf
        cells = gammaln(self.posterior[seen]) - gammaln(self.alphas[seen])
        totals = gammaln(self.posterior[rows].sum(axis=1)) - gammaln(self.alphas[rows].sum(axis=1))
        return float(cells.sum() - totals.sum())
