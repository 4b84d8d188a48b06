"""Expectation maximisation (Dempster, Laird and Rubin, 1977), with restarts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known, require_seed, require_whole
from pgmstudio.learning.em.entries import Entries
from pgmstudio.learning.em.expecting import Expecting
from pgmstudio.learning.em.rows import ImpossibleRows
from pgmstudio.learning.em.starts import Start, Starts
from pgmstudio.learning.estimates import Prior, log_likelihood
from pgmstudio.learning.noisy_fit import free_causes
from pgmstudio.learning.tables import Family, Fit, family
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.factor import Factor
from pgmstudio.model.noisy import NoisyMax
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.watch import UNWATCHED, Watch

MAX_ITERATIONS = 1_000_000
MAX_RESTARTS = 1000
MAX_RECORDED = 2**25
USUAL_RESTARTS = 4
"""Where variables are hidden and the start is not the user's."""
_SAME_PEAK = 1e-4
_AFFORDABLE_COST = 10**9


def check_stopping(iterations: int, tolerance: float) -> None:
    require_whole("iterations", iterations, 1, MAX_ITERATIONS)
    if not (isinstance(tolerance, Real) and 0 <= tolerance < math.inf):
        message = _("The tolerance is a number, at least 0, not {given!r}.")
        raise ModelError(message.format(given=tolerance))


def check_recordable(numbers: int) -> None:
    if numbers > MAX_RECORDED:
        raise TooLarge(
            _("The tables are too large to keep at every iteration. Ask for fewer iterations.")
        )


@dataclass(frozen=True)
class EmOptions:
    """A run stops once an iteration gains less than `tolerance` for each row of data."""

    iterations: int = 1000
    tolerance: float = 1e-7
    start: str = Start.AUTO
    restarts: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_stopping(self.iterations, self.tolerance)
        require_known(self.start, list(Start))
        require_seed(self.seed, optional=False)
        if self.restarts is not None:
            require_whole("restarts", self.restarts, 0, MAX_RESTARTS)


class Iterate(NamedTuple):
    """Tables, and what the E step makes of them."""

    numbers: Floats
    counts: Floats
    log_likelihood: float
    log_prior: float

    @property
    def objective(self) -> float:
        return self.log_likelihood + self.log_prior


class Run(NamedTuple):
    """`objectives` begin with the start's. Unless the run is recorded, only two `iterates` stay."""

    start: Start
    objectives: list[float]
    iterates: list[Iterate]
    converged: bool
    symmetric: list[str]

    @property
    def iterations(self) -> int:
        return len(self.objectives) - 1


class Em:
    """`ruled_out` says why the current tables were passed over as a start, if rows did that."""

    def __init__(
        self,
        document: Document,
        data: Data,
        prior: Prior,
        options: EmOptions,
        *,
        variational: bool = False,
        recorded: bool = False,
        watch: Watch = UNWATCHED,
    ) -> None:
        if not document.model.directed:
            raise ModelError(_("EM learns the tables of a Bayesian network only."))
        self.data, self.prior, self.options, self.variational = data, prior, options, variational
        self.entries = Entries(document)
        self.starts = Starts(self.entries, data)
        self._recorded, self._done, self._watch = recorded, 0.0, watch
        self._within = watch.part()
        self._powers = self._prior_powers()
        self.step = Expecting(self.entries, data, variational, self._within)
        self.ruled_out: ImpossibleRows | None = None
        self.runs: list[Run] = []
        self._run_all()

    @property
    def best(self) -> int:
        """The first run on the highest peak, so that hidden states keep their names if they can."""
        ends = [run.objectives[-1] for run in self.runs]
        enough = max(ends) - (
            len(self.data) * _SAME_PEAK if self.runs[0].start is Start.CURRENT else 0
        )
        return next(number for number, end in enumerate(ends) if end >= enough)

    def _prior_powers(self) -> dict[int, Floats]:
        """The M step maximises Σ (count + power) ln θ. A power is α, or for the mode α − 1."""
        powers = {}
        for table in self.starts.free:
            alphas = self.prior.alphas(table, _parameters(table))
            if alphas.any():
                powers[table.id] = alphas - self.prior.mode
                if powers[table.id].min() < 0:
                    message = _(
                        "The posterior has no highest point, because a prior count in {title} is "
                        "below 1. Ask for the mean, or for a stronger prior."
                    )
                    raise ModelError(message.format(title=table.title))
        return powers

    def _run_all(self) -> None:
        start, starts = Start(self.options.start), self.starts
        random = np.random.default_rng(self.options.seed)
        if start is Start.AUTO:
            usable = starts.finished and not starts.symmetric(starts.kept)
            try:
                self._run_from(Start.CURRENT if usable else Start.COUNTS, random)
                return
            except ImpossibleRows as error:
                if not usable:
                    raise
                self.ruled_out, start = error, Start.COUNTS
        self._run_from(start, random)

    def _run_from(self, first: Start, random: np.random.Generator) -> None:
        restarts = self.options.restarts
        if restarts is None:
            guessed = self.starts.hidden and first in (Start.COUNTS, Start.RANDOM)
            restarts = USUAL_RESTARTS if guessed else 0
        for start in [first, *[Start.RANDOM] * restarts]:
            self.runs.append(self._run(start, random, restarts + 1))

    def _run(self, start: Start, random: np.random.Generator, runs: int) -> Run:
        tables = self.starts.tables(start, random, self._within)
        objectives, iterates = list[float](), list[Iterate]()
        enough = self.options.tolerance * len(self.data)
        kept = sum(len(run.iterates) for run in self.runs)
        symmetric = [
            variable.name for variable in self.starts.symmetric(self.starts.with_tables(tables))
        ]
        for iterate in self._iterates(tables):
            objectives.append(iterate.objective)
            iterates.append(iterate)
            if self._recorded:
                check_recordable((kept + len(iterates)) * self.entries.count)
            else:
                del iterates[:-2]
            converged = len(objectives) > 1 and objectives[-1] - objectives[-2] <= enough
            if converged or len(objectives) > self.options.iterations:
                break
            self._watch.check((len(self.runs) + self._share_done(objectives, enough)) / runs)
        return Run(start, objectives, iterates, converged, symmetric)

    def _share_done(self, objectives: list[float], enough: float) -> float:
        """Gains shrink by a steady factor, so their logarithm says how near the end is."""
        share = len(objectives) / (self.options.iterations + 1)
        if len(objectives) > 3 and enough and (first := objectives[2] - objectives[1]) > enough:
            share = max(
                share,
                math.log(first / (objectives[-1] - objectives[-2])) / math.log(first / enough),
            )
        self._done = share if len(objectives) == 1 else max(self._done, share)
        return self._done

    def _iterates(self, tables: dict[int, Factor]) -> Iterator[Iterate]:
        self.step.forget()
        while True:
            numbers = self.starts.with_tables(tables)
            counts, likelihood = self.step.expect(numbers, self._within)
            prior = sum(
                log_likelihood(p, _parameters(tables[id])) for id, p in self._powers.items()
            )
            yield Iterate(numbers, counts, likelihood, prior)
            free = self._within.over(self.starts.free)
            tables = {t.id: self.maximised(t, counts, self._within).proposed for t in free}

    def maximised(self, table: Factor, counts: Floats, watch: Watch = UNWATCHED) -> Family:
        """The M step for one table. A row with no counts and no prior keeps the user's numbers."""
        new = family(table, counts[self.entries.places[table.id]], self.prior, watch)
        if isinstance(new.kind, Table):
            visited = new.estimate.posterior.any(axis=1, keepdims=True)
            if not visited.all():
                kept = self.entries.rows(self.starts.kept, table.id)
                new = new._replace(kind=Table(np.where(visited, new.estimate.rows, kept)))
        return new

    def exact_if_affordable(self, watch: Watch) -> float | None:
        """The true log-likelihood at the end of the best run, unless that is too much work."""
        try:
            step = Expecting(self.entries, self.data, False, watch)
        except TooLarge:
            return None
        if step.cost > _AFFORDABLE_COST:
            return None
        return step.expect(self.runs[self.best].iterates[-1].numbers, watch).log_likelihood

    def fit(self, run: int, iteration: int | None = None) -> "EmFit":
        """The tables after that many iterations, at least one; or at the end of the run."""
        iterates = self.runs[run].iterates
        before, after = (
            iterates[-2:] if iteration is None else iterates[iteration - 1 : iteration + 1]
        )
        families = {table.id: self.maximised(table, before.counts) for table in self.starts.free}
        return EmFit(self.entries.document, families, after.log_likelihood)


@dataclass(frozen=True, eq=False)
class EmFit(Fit):
    """The families' counts are expected ones, and the likelihood is the data's, or a bound."""

    reached: float

    @property
    def log_likelihood(self) -> float:
        return self.reached


def _parameters(table: Factor) -> Floats:
    """The rows that a prior is about."""
    rule = table.kind
    return (
        np.array([rule.row(c) for c in free_causes(rule)])
        if isinstance(rule, NoisyMax)
        else table.rows
    )
