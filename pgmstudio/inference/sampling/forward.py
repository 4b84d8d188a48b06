"""Forward sampling, rejection and likelihood weighting: independent passes, parents first."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints, logs_of
from pgmstudio.inference.caching import WatchedCache
from pgmstudio.inference.flat import FREE, TABLE, flatten, places
from pgmstudio.inference.sampling import forward_kernels
from pgmstudio.inference.sampling.draws import Choice, Draw, Part
from pgmstudio.inference.sampling.options import Method, SamplingOptions
from pgmstudio.inference.sampling.sampler import Batch, Randoms, numbered
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


class Pass(NamedTuple):
    order: Ints
    tables: Ints
    """Each variable's own factor."""
    entries: Floats
    """`Flat.numbers`, with tables as probabilities."""
    set_to: Ints
    log_likelihoods: Floats
    rejects: bool
    most_randoms: int


class PassWork(NamedTuple):
    state: Ints
    chances: Floats
    drawn_from: Floats
    randoms: Floats
    tests: Floats
    log_gains: Floats
    last: Ints


def _lay_out(model: Model, first: tuple[int, ...], watch: Watch) -> tuple[Ints, Ints, Floats]:
    flat, place, ids = flatten(model, {}, watch), places(model), list(model.variable_by_id)
    preferred = list(dict.fromkeys([*(ids[variable] for variable in first), *ids]))
    rank = {id: number for number, id in enumerate(preferred)}
    missing = {id: len(parents) for id, parents in model.parents.items()}
    ready, order = sorted(rank[id] for id in ids if not missing[id]), []
    while ready:
        watch.check()
        id = preferred[heapq.heappop(ready)]
        order.append(place[id])
        for child in model.children[id]:
            missing[child] -= 1
            if not missing[child]:
                heapq.heappush(ready, rank[child])
    tables, entries = np.zeros(len(ids), np.int64), flat.numbers.copy()
    for number, factor in enumerate(watch.over(model.factors)):
        tables[place[factor.ids[-1]]] = number
        if flat.kinds[number] == TABLE:
            entries[flat.number_start[number] : flat.number_start[number + 1]] = factor.kind.entries
    return np.array(order, np.int64), tables, entries


_layout = WatchedCache(_lay_out, most=4)


class ForwardSampler:
    chains = 1

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        method: Method,
        options: SamplingOptions,
        seed: int,
        watch: Watch,
    ) -> None:
        if not model.directed:
            raise ModelError(
                _(
                    "This sampler draws parents before children, so it needs a Bayesian network. "
                    "Use Gibbs or Metropolis-Hastings."
                )
            )
        if method is Method.FORWARD and not all(f.forced for f in evidence.values()):
            raise ModelError(
                _("Forward sampling cannot use findings. Use rejection or likelihood weighting.")
            )
        self._model, self._ids = model, list(model.variable_by_id)
        self._flat = flat = flatten(model, evidence, watch)
        count, rejects = len(self._ids), method is Method.REJECTION
        set_to, likelihoods = flat.observed.copy(), flat.log_likelihoods.copy()
        self.log_scale = 0.0
        """ln of what rejection divided the likelihoods by, to make them chances."""
        for id, finding in evidence.items() if rejects else ():
            variable, most = places(model)[id], math.log(max(finding.weights) or 1)
            likelihoods[flat.states_of(variable)] -= most
            self.log_scale += most
            set_to[variable] = set_to[variable] if finding.forced else FREE
        layout = _layout(model, tuple(numbered(model, options.order)), watch=watch)
        self._pass = Pass(*layout, set_to, likelihoods, rejects, count + len(evidence))
        self._work = PassWork(
            np.zeros(count, np.int64),
            np.zeros(flat.sizes.max(initial=0)),
            np.zeros(len(likelihoods)),
            np.zeros(count),
            np.zeros(count),
            np.zeros(count),
            np.zeros(1, np.int64),
        )
        self.randoms = Randoms(np.random.default_rng(seed), options.randoms)
        self.rounds = self._accepted = 0
        self.cost = 1 + len(flat.edge_variable) // 8

    @property
    def state(self) -> dict[int, int]:
        return {}

    @property
    def acceptance(self) -> float | None:
        return self._accepted / self.rounds if self._pass.rejects and self.rounds else None

    def advance(self, rounds: int, samples: int) -> Batch:
        """Stop after that many tries or that many samples, whichever comes first."""
        plan, room = self._pass, min(rounds, samples)
        rows, log_weights = np.empty((room, len(self._ids)), np.int16), np.empty(room)
        stop, filled = self.rounds + rounds, 0
        while self.rounds < stop and filled < room:
            tries = stop - self.rounds
            randoms = self.randoms.peek(plan.most_randoms, tries * plan.most_randoms)
            made, new, used = forward_kernels.forward(
                self._flat, plan, randoms, tries, rows[filled:], log_weights[filled:], self._work
            )
            self.randoms.use(used)
            self.rounds += made
            filled += new
        self._accepted += filled
        return Batch(rows[None, :filled], log_weights[:filled])

    def step(self) -> tuple[Draw, Batch]:
        batch = self.advance(1, 1)
        order, counted = self._pass.order.tolist(), bool(len(batch.log_weights))
        reached = order if counted else order[: order.index(self._work.last[0]) + 1]
        choices = tuple(map(self._choice, reached))
        return Draw(
            self.rounds,
            choices,
            before={},
            after={choice.variable: choice.state for choice in choices},
            log_weight=float(batch.log_weights[0]) if counted else -math.inf,
            rejected=not counted,
            counted=counted,
        ), batch

    def _choice(self, variable: int) -> Choice:
        work, id = self._work, self._ids[variable]
        chances = work.drawn_from[self._flat.states_of(variable)].copy()
        row = Part(self._model.cpt_of[id].id, logs_of(chances))
        random, test = (
            None if math.isnan(numbers[variable]) else float(numbers[variable])
            for numbers in (work.randoms, work.tests)
        )
        weight = math.exp(work.log_gains[variable])
        return Choice(id, (row,), chances, random, int(work.state[variable]), weight, test)
