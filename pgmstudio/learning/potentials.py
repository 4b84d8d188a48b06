"""Fitting a Markov network's potentials by the gradient (Koller and Friedman, 20.3 and 20.4).

The parameters θ are the logarithms of the tables' entries. For one row of data, the gradient of the
log-likelihood is the data's expectation of each entry's use less the model's. Where values are
missing, the data's expectation is taken over their posterior, and there may be several peaks.
"""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known, require_seed
from pgmstudio.learning.em.entries import Entries
from pgmstudio.learning.em.exact import ExactStep
from pgmstudio.learning.em.expecting import Expecting
from pgmstudio.learning.em.fitting import check_recordable, check_stopping
from pgmstudio.learning.em.rows import Rows, hidden_in
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.watch import UNWATCHED, Watch

_LARGEST_LOG = 300
_SYMMETRY_BREAKING = 0.5
_SHORTEST_STEP = 1e-12
_SUFFICIENT_GAIN = 0.25


class Optimiser(StrEnum):
    GRADIENT = "gradient"
    LBFGS = "l-bfgs"


@dataclass(frozen=True)
class PotentialOptions:
    """`variance` is that of a Gaussian prior about 0 on each θ.

    A run stops when no part of the gradient, for one row, exceeds `tolerance`. From the "current"
    potentials, zeros stay zeros; "ones" are jittered by `seed` if a variable is hidden.
    """

    variance: float | None = None
    iterations: int = 1000
    tolerance: float = 1e-6
    optimiser: str = Optimiser.LBFGS
    start: str = "ones"
    seed: int = 0

    def __post_init__(self) -> None:
        check_stopping(self.iterations, self.tolerance)
        require_known(self.optimiser, list(Optimiser))
        require_known(self.start, ["ones", "current"])
        require_seed(self.seed, optional=False)
        variance = 1 if self.variance is None else self.variance
        if not (isinstance(variance, Real) and 1e-9 <= variance < math.inf):
            message = _("The prior's variance is a number, at least 1e-9, not {given!r}.")
            raise ModelError(message.format(given=variance))


class Point(NamedTuple):
    """Arrays are laid out as `Entries` are, and are for one row; the logarithms are for all."""

    numbers: Floats
    in_data: Floats
    in_model: Floats
    pull: Floats
    """The prior's term, −θ / (σ² N)."""
    gradient: Floats
    log_likelihood: float
    log_prior: float

    @property
    def objective(self) -> float:
        return self.log_likelihood + self.log_prior

    @property
    def steepest(self) -> float:
        return float(np.abs(self.gradient).max())


class Surface:
    """The objective. `free` has the places of the fitted entries; rules stay as they are."""

    def __init__(
        self, document: Document, data: Data, options: PotentialOptions, watch: Watch
    ) -> None:
        if document.model.has_arrows:
            raise ModelError(
                _("A chain graph cannot be fitted, only a directed or an undirected model.")
            )
        self.entries = entries = Entries(document)
        self.rows, self._variance, self._watch = len(data), options.variance, watch.part()
        self.tables = [f for f in entries.tables.values() if isinstance(f.kind, Table) and f.ids]
        if not self.tables:
            raise ModelError(_("The model has no table to fit. Add one; rules stay as they are."))
        self.hidden = hidden_in(document, data)
        self._start, fitted = entries.current(), np.zeros(entries.count, bool)
        for table in self.tables:
            fitted[entries.places[table.id]] = True
        if options.start == "ones":
            jitter = np.random.default_rng(options.seed).normal(size=np.count_nonzero(fitted))
            self._start[fitted] = np.exp(jitter * _SYMMETRY_BREAKING * bool(self.hidden))
        self.free = np.flatnonzero(fitted & (self._start > 0))
        self.first = np.log(self._start[self.free]).clip(-_LARGEST_LOG, _LARGEST_LOG)
        try:
            self._model = ExactStep(entries, Rows.blank(document.unrolled), self._watch)
        except TooLarge:
            message = _(
                "This model is too large for exact expectations, which every step of the gradient "
                "needs. Fit a smaller one, or one with fewer loops."
            )
            raise TooLarge(message) from None
        self._data = Expecting(entries, data, False, self._watch)

    def at(self, logs: Floats) -> Point:
        numbers, pull = self._start.copy(), np.zeros(len(self._start))
        numbers[self.free] = np.exp(logs)
        data = self._data.expect(numbers, self._watch)
        model = self._model.expect(numbers, self._watch)
        log_prior = 0.0
        if self._variance:
            pull[self.free] = -logs / (self._variance * self.rows)
            log_prior = -float(logs @ logs) / (2 * self._variance)
        in_data, gradient = data.counts / self.rows, np.zeros(len(numbers))
        gradient[self.free] = (in_data - model.counts + pull)[self.free]
        likelihood = data.log_likelihood - self.rows * model.log_likelihood
        return Point(numbers, in_data, model.counts, pull, gradient, likelihood, log_prior)


class PotentialFit:
    """`objectives` begin with the start's. Unless it is `recorded`, only the last point stays.

    `steps` has the step size of each iteration of plain gradient ascent.
    """

    def __init__(
        self,
        document: Document,
        data: Data,
        options: PotentialOptions,
        *,
        recorded: bool = False,
        watch: Watch = UNWATCHED,
    ) -> None:
        self.surface, self.options = Surface(document, data, options, watch), options
        self._recorded, self._watch = recorded, watch
        self.points: list[Point] = []
        self.objectives: list[float] = []
        self.steps: list[float] = []
        self._reach(self.surface.at(self.surface.first))
        if not self.converged:
            self._ascend() if options.optimiser == Optimiser.GRADIENT else self._quasi_newton()

    @property
    def iterations(self) -> int:
        return len(self.objectives) - 1

    @property
    def converged(self) -> bool:
        return self.points[-1].steepest <= self.options.tolerance

    @property
    def log_likelihood(self) -> float:
        return self.points[-1].log_likelihood

    def applied_to(self, document: Document, iteration: int = -1) -> Document:
        entries, numbers = self.surface.entries, self.points[iteration].numbers
        model = document.model
        new = {
            f.id: replace(f, kind=Table(numbers[entries.places[f.id]])) for f in self.surface.tables
        }
        return document.with_model(model.changed(factors=[new.get(f.id, f) for f in model.factors]))

    def _reach(self, point: Point) -> None:
        self.points.append(point)
        self.objectives.append(point.objective)
        if self._recorded:
            check_recordable(3 * len(self.points) * len(point.numbers))
        else:
            del self.points[:-1]
        self._watch.check(self.iterations / self.options.iterations)

    def _ascend(self) -> None:
        """Each step tries twice the last one's size, and halves it until it gains enough."""
        surface, logs, size = self.surface, self.surface.first, 0.5
        while not self.converged and self.iterations < self.options.iterations:
            here, size = self.points[-1], size * 2
            slope = here.gradient[surface.free]
            promised = _SUFFICIENT_GAIN * surface.rows * float(slope @ slope)
            while True:
                moved = (logs + size * slope).clip(-_LARGEST_LOG, _LARGEST_LOG)
                there = surface.at(moved)
                if there.objective >= here.objective + size * promised:
                    break
                if (size := size / 2) < _SHORTEST_STEP:
                    return
            logs = moved
            self.steps.append(size)
            self._reach(there)

    def _quasi_newton(self) -> None:
        from scipy.optimize import Bounds, minimize

        surface, latest = self.surface, self.points[-1]

        def loss(logs: Floats) -> tuple[float, Floats]:
            nonlocal latest
            latest = surface.at(logs)
            return -latest.objective / surface.rows, -latest.gradient[surface.free]

        most = self.options.iterations
        limits: Any = {
            "maxiter": most,
            "maxfun": 50 * most,
            "gtol": self.options.tolerance,
            "ftol": 0,
        }
        minimize(
            loss,
            surface.first,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(-_LARGEST_LOG, _LARGEST_LOG),
            callback=lambda _logs: self._reach(latest),
            options=limits,
        )
