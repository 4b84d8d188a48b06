"""A run of any sampler. For one seed it is the same whether stepped, chunked or run whole."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.conflicts import require_possible
from pgmstudio.inference.flat import FREE, flatten, places
from pgmstudio.inference.options import require_known, seed_or_fresh
from pgmstudio.inference.results import Beliefs, Sampled
from pgmstudio.inference.sampling.chains import ChainSampler
from pgmstudio.inference.sampling.correlation import autocorrelation
from pgmstudio.inference.sampling.draws import Draw
from pgmstudio.inference.sampling.estimates import Estimate, Point, wilson
from pgmstudio.inference.sampling.forward import ForwardSampler
from pgmstudio.inference.sampling.options import Method, SamplingOptions
from pgmstudio.inference.sampling.quantities import Values
from pgmstudio.inference.sampling.sampler import Batch, States
from pgmstudio.inference.sampling.support import OutOfBudget
from pgmstudio.inference.sampling.tallies import ChainTally, WeightedTally
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_COST_OF_A_CHUNK = 200_000
_STATES_FOR_A_FINE_HISTORY = 10_000


class Run:
    """`model` has any interventions applied. A round is one try, or one sweep of every chain."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        method: str,
        options: SamplingOptions,
        watch: Watch = UNWATCHED,
        keeps_history: bool = True,
    ) -> None:
        require_known(method, list(Method))
        self.model, self.evidence, self.method = model, evidence, Method(method)
        self.seed = seed_or_fresh(options.seed)
        self.options = replace(options, seed=self.seed)
        self._flat = flatten(model, evidence, watch)
        self._values = None if options.expectation is None else Values(model, options.expectation)
        self._sampler: ChainSampler | ForwardSampler
        self._tally: ChainTally | WeightedTally
        if self.method.is_chain:
            self._sampler = ChainSampler(model, evidence, self.method, options, self.seed, watch)
            self._tally = ChainTally(self._flat.state_start, options.chains)
        else:
            self._sampler = ForwardSampler(model, evidence, self.method, options, self.seed, watch)
            self._tally = WeightedTally(self._flat.state_start)
        self.chunk = max(_COST_OF_A_CHUNK // self._sampler.cost, 1)
        """Rounds that take some milliseconds."""
        self._each = 0
        self._points: list[Point] = []
        self._next_point = 1 if keeps_history else math.inf

    @property
    def chains(self) -> int:
        return self._sampler.chains

    @property
    def rounds(self) -> int:
        return self._sampler.rounds

    @property
    def samples(self) -> int:
        return self._each * self.chains

    @property
    def state(self) -> dict[int, int]:
        """Of the first chain, by id."""
        return self._sampler.state

    @property
    def blocks(self) -> list[tuple[int, ...]]:
        """The ids that each update of a sweep redraws."""
        return self._sampler.blocks if isinstance(self._sampler, ChainSampler) else []

    @property
    def randoms_left(self) -> int:
        return self._sampler.randoms.given_left

    @property
    def _wanted_each(self) -> int:
        return -(-self.options.samples // self.chains)

    @property
    def _most_rounds(self) -> int:
        if isinstance(self._sampler, ChainSampler):
            return self._sampler.sweeps_for(self._wanted_each)
        return self.options.most_tries if self.method is Method.REJECTION else self._wanted_each

    @property
    def fraction_done(self) -> float:
        return min(max(self._each / self._wanted_each, self.rounds / self._most_rounds), 1.0)

    @property
    def done(self) -> bool:
        return self._each >= self._wanted_each or self.rounds >= self._most_rounds

    def extend(self, samples: int) -> None:
        """Go on to this many samples in all."""
        self.options = replace(self.options, samples=samples)

    def step(self) -> Draw:
        """One forward pass, or one update of the first chain, even if the run is done."""
        draw, batch = self._sampler.step()
        self._count(batch)
        return draw

    def batches(self, watch: Watch = UNWATCHED, rounds: float = math.inf) -> Iterator[Batch]:
        """Advance, and give the samples as they come."""
        stop = min(self.rounds + rounds, self._most_rounds)
        while self.rounds < stop and not self.done:
            watch.check(self.fraction_done)
            room = min(self._wanted_each, self._next_point) - self._each
            batch = self._sampler.advance(int(min(stop - self.rounds, self.chunk)), int(room))
            self._count(batch)
            yield batch
        if self.done and self._tally.log_total == -math.inf:
            require_possible(self.model, self.evidence, watch)
            message = _(
                "None of {count:,} tries agreed with the evidence, which is too rare for this "
                "sampler or impossible. Try more, or use Gibbs."
            )
            raise OutOfBudget(message.format(count=self.rounds))

    def advance(self, rounds: float, watch: Watch = UNWATCHED) -> None:
        for _batch in self.batches(watch, rounds):
            pass

    def finish(self, watch: Watch = UNWATCHED) -> Estimate:
        self.advance(math.inf, watch)
        estimate = self.estimate()
        assert estimate is not None
        return estimate

    def again(self, watch: Watch = UNWATCHED) -> Iterator[Batch]:
        """The samples so far, drawn again from the seed rather than stored."""
        if self.samples:
            options = replace(self.options, samples=self.samples, budget=self.rounds)
            twin = Run(self.model, self.evidence, self.method, options, watch, keeps_history=False)
            yield from twin.batches(watch)

    def _count(self, batch: Batch) -> None:
        rows = batch.rows
        self._tally.add(batch, self._values.of(rows) if self._values else np.zeros(rows.shape[:2]))
        self._each += rows.shape[1]
        if self._each >= self._next_point:
            self._points += self._point_now()
            fine = self._flat.state_start[-1] <= _STATES_FOR_A_FINE_HISTORY
            self._next_point = math.ceil(self._each * (1.15 if fine else 4))

    def _point_now(self) -> list[Point]:
        now = self.estimate()
        if now is None:
            return []
        mean, low, high = now.beliefs.flat, now.low, now.high
        margin = float(np.maximum(high - mean, mean - low).max(initial=0))
        return [Point(self.samples, self.rounds, mean, low, high, now.expectation, margin)]

    @property
    def history(self) -> list[Point]:
        """The estimate at counts that grow geometrically, and now."""
        return [point for point in self._points if point.samples < self.samples] + self._point_now()

    def estimate(self) -> Estimate | None:
        """None until there is a sample of positive weight."""
        moments, sampler = self._tally.moments(), self._sampler
        if moments is None:
            return None
        mean, effective = np.minimum(moments.mean[:-1], 1), moments.effective[:-1]
        known = np.repeat(self._flat.observed != FREE, self._flat.sizes)
        known |= self._flat.log_likelihoods == -math.inf
        low, high = (np.where(known, mean, end) for end in wilson(mean, effective))
        sampled = Sampled(
            self.samples,
            self.seed,
            effective=float(moments.effective.min()),
            margin=float(np.maximum(high - mean, mean - low).max(initial=0)),
            r_hat=None if moments.r_hat is None else float(moments.r_hat.max()),
            acceptance=sampler.acceptance,
            out_of_budget=self.done and self._each < self._wanted_each,
        )
        if isinstance(sampler, ChainSampler):
            sampled = sampled._replace(trapped=sampler.trapped, may_cycle=sampler.may_cycle)
            log_z, tries = math.nan, self.samples * self.options.thin
        else:
            log_z = self._tally.log_total - math.log(self.rounds) + sampler.log_scale
            tries = self.rounds
        return Estimate(
            Beliefs(self.model, mean, log_z, sampled),
            sampled,
            low,
            high,
            effective,
            None if moments.r_hat is None else moments.r_hat[:-1],
            self._values.interval(*(float(m[-1]) for m in moments[:3])) if self._values else None,
            self.rounds,
            tries,
        )

    def trace(self, variable: int) -> tuple[Ints, States]:
        """The numbers of the latest sweeps, burn-in included, and each chain's state after them."""
        if not isinstance(self._sampler, ChainSampler):
            return np.zeros(0, np.int64), np.zeros((1, 0), np.int16)
        states = self._sampler.recent[:, :, places(self.model)[variable]].copy()
        return np.arange(self.rounds + 1 - states.shape[1], self.rounds + 1), states

    def autocorrelation(self, variable: int, state: int, lags: int = 50) -> Floats:
        """Of being in that state, by lag in sweeps from 0, over the latest sweeps after burn-in."""
        sweeps, states = self.trace(variable)
        return autocorrelation(states[:, sweeps > self.options.burn_in] == state, lags)
