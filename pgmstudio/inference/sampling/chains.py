"""Gibbs and Metropolis-Hastings: chains that advance a sweep at a time, side by side."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.flat import places
from pgmstudio.inference.sampling import chain_kernels
from pgmstudio.inference.sampling.blocks import NO_MESSAGE
from pgmstudio.inference.sampling.draws import Choice, Draw, Verdict
from pgmstudio.inference.sampling.options import Method, Proposal, SamplingOptions, Scan
from pgmstudio.inference.sampling.parts import parts_of
from pgmstudio.inference.sampling.sampler import Batch, Randoms, States
from pgmstudio.inference.sampling.support import Support, members
from pgmstudio.inference.sampling.sweeps import plan_sweep
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence, read_evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

RECENT_SWEEPS = 2000
_MOST_RECENT_STATES = 2**23
_KINDS = {
    Proposal.UNIFORM: chain_kernels.UNIFORM,
    Proposal.FLIP: chain_kernels.FLIP,
    Proposal.NEIGHBOUR: chain_kernels.NEIGHBOUR,
    Proposal.PRIOR: chain_kernels.PRIOR,
}


class Moves(NamedTuple):
    kind: int
    at_random: bool
    most_randoms: int
    own_edges: Ints
    """Where each variable meets its own table."""
    allowed: NDArray[np.bool_]


class UpdateWork(NamedTuple):
    logs: Floats
    chances: Floats
    drawn_from: Floats
    block: Ints
    proposed: Ints
    ratio: Floats
    verdicts: Ints
    """How many proposals were refused, and how many accepted."""


def _starts(support: Support, options: SamplingOptions, seed: int, watch: Watch) -> Iterator[Ints]:
    """Spread out: between them, the chains try all parts of each variable's range."""
    model, rng = support.model, np.random.default_rng(seed)
    given = {}
    for id, finding in read_evidence(model, options.start).items():
        if finding.state is None:
            raise ModelError(_("A start gives each of its variables one state."))
        given[places(model)[id]] = finding.state
    count, chains = len(model.variables), options.chains
    first = rng.random(count)
    yield support.start(rng, watch, given, first)
    for strata in rng.permuted(np.tile(np.arange(1, chains)[:, None], count), axis=0):
        yield support.start(rng, watch, None, (first + strata / chains) % 1)


class ChainSampler:
    """`step` shows the first chain; the others make their sweep when it ends its own."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        method: Method,
        options: SamplingOptions,
        seed: int,
        watch: Watch,
    ) -> None:
        kind = _KINDS[options.proposal] if method is Method.METROPOLIS else chain_kernels.GIBBS
        if kind == chain_kernels.PRIOR and not model.directed:
            raise ModelError(_("Proposing from a variable's own table needs a Bayesian network."))
        self._model, self._options, self._ids = model, options, list(model.variable_by_id)
        self.chains, self.rounds, self._position = options.chains, 0, 0
        support = Support(model, evidence, watch)
        starts = list(_starts(support, options, seed, watch))
        blocks, self._plan, trapped = plan_sweep(
            support, options, kind != chain_kernels.NEIGHBOUR, watch
        )
        self.blocks = [tuple(self._ids[variable] for variable in block) for block in blocks]
        self.trapped = tuple(model.variable_by_id[self._ids[v]].name for v in trapped)
        self._moves = self._moves_of(kind, support.domains[: len(self._ids)])
        flat = self._plan.flat
        self._states = np.zeros((self.chains, len(flat.sizes)), np.int64)
        self._states[:, : len(self._ids)] = starts
        self._work = UpdateWork(
            logs=np.zeros(flat.sizes.max(initial=0)),
            chances=np.zeros(flat.sizes.max(initial=0)),
            drawn_from=np.zeros(flat.state_start[-1]),
            block=np.zeros(1, np.int64),
            proposed=np.zeros(1, np.int64),
            ratio=np.zeros(4),
            verdicts=np.zeros(2, np.int64),
        )
        self._randoms = [
            Randoms(generator, () if chain else options.randoms)
            for chain, generator in enumerate(np.random.default_rng(seed).spawn(self.chains))
        ]
        self.recent: States = self._states[:, None, : len(self._ids)].astype(np.int16)
        """The latest sweeps, by chain, sweep and variable. The start is sweep 0."""
        arities = np.diff(flat.edge_start)[flat.edge_factor[self._plan.buckets.edges]]
        work = len(self._ids) + int(arities.sum()) // 8 + self._plan.entries_a_sweep // 2
        self.cost = self.chains * (1 + work)
        self._sum_out_once(watch)

    def _moves_of(self, kind: int, domains: list[int]) -> Moves:
        flat, factors = self._plan.flat, len(self._model.factors)
        own_edges = np.zeros(len(flat.sizes), np.int64)
        if kind == chain_kernels.PRIOR:
            last_edges = flat.edge_start[1 : factors + 1] - 1
            own_edges[flat.edge_variable[last_edges]] = last_edges
        allowed = np.zeros(flat.state_start[-1], np.bool_)
        firsts = zip(flat.state_start.tolist(), domains, strict=False)
        allowed[[first + state for first, domain in firsts for state in members(domain)]] = True
        at_random = self._options.scan == Scan.RANDOM or kind == chain_kernels.FLIP
        longest = int(np.diff(self._plan.buckets.block_start).max(initial=0))
        return Moves(kind, at_random, longest + 2, own_edges, allowed)

    def _sum_out_once(self, watch: Watch) -> None:
        flat, buckets, state = self._plan.flat, self._plan.buckets, self._states[0].copy()
        for bucket in np.flatnonzero((buckets.messages != NO_MESSAGE) & (buckets.varies == 0)):
            watch.check()
            chain_kernels.sum_out(flat, buckets, int(bucket), state, self._work.logs)

    @property
    def randoms(self) -> Randoms:
        return self._randoms[0]

    @property
    def state(self) -> dict[int, int]:
        return dict(zip(self._ids, self._states[0].tolist(), strict=False))

    @property
    def acceptance(self) -> float | None:
        refused, accepted = self._work.verdicts.tolist()
        return accepted / (refused + accepted) if refused + accepted else None

    @property
    def may_cycle(self) -> bool:
        return self._moves.kind == chain_kernels.FLIP and self.acceptance == 1

    def sweeps_for(self, samples: int) -> int:
        return self._options.burn_in + samples * self._options.thin

    def advance(self, rounds: int, samples: int) -> Batch:
        """Stop after that many sweeps or that many samples a chain, whichever comes first."""
        burn_in, thin = self._options.burn_in, self._options.thin
        so_far = max(self.rounds - burn_in, 0) // thin
        sweeps = min(rounds, self.sweeps_for(so_far + samples) - self.rounds)
        rows = np.empty((self.chains, sweeps, len(self._ids)), np.int16)
        rows[:] = self._states[:, None, : len(self._ids)]
        for chain in range(self.chains):
            position = 0 if chain else self._position
            self._update(chain, position, sweeps * len(self.blocks) - position, rows[chain])
        counted = rows[:, self.sweeps_for(so_far + 1) - self.rounds - 1 :: thin]
        self.rounds, self._position = self.rounds + sweeps, 0
        room = min(RECENT_SWEEPS, 2 + _MOST_RECENT_STATES // (1 + self._states.size))
        self.recent = np.concatenate([self.recent, rows[:, -room:]], axis=1)[:, -room:]
        return Batch(np.ascontiguousarray(counted), np.zeros(counted.shape[1]))

    def _update(self, chain: int, position: int, count: int, rows: States) -> None:
        plan, moves, source = self._plan, self._moves, self._randoms[chain]
        while count > 0:
            randoms = source.peek(moves.most_randoms, 3 * count + moves.most_randoms)
            state = self._states[chain]
            made, used = chain_kernels.update(
                plan.flat, plan.buckets, moves, state, randoms, position, count, rows, self._work
            )
            source.use(used)
            sweeps, position = divmod(position + made, len(self.blocks))
            rows, count = rows[sweeps:], count - made

    def step(self) -> tuple[Draw, Batch]:
        draw = Draw(self.rounds + 1, (), self.state, self.state)
        spare = np.empty((self.chains, 1, len(self._ids)), np.int16)
        if self.blocks:
            randoms = self.randoms.peek(self._moves.most_randoms, 0)
            accepted = int(self._work.verdicts[1])
            self._update(0, self._position, 1, spare[0])
            self._position += 1
            draw = self._recorded(draw, map(float, randoms), self._work.verdicts[1] > accepted)
        ends_sweep = self._position == len(self.blocks)
        batch = self.advance(1, 1) if ends_sweep else Batch(spare[:, :0], np.zeros(0))
        return replace(draw, ends_sweep=ends_sweep, counted=bool(batch.log_weights.size)), batch

    def _recorded(self, draw: Draw, randoms: Iterator[float], accepted: bool) -> Draw:
        """What the kernel left behind, with the numbers in the order in which it used them."""
        work, buckets, flat = self._work, self._plan.buckets, self._plan.flat
        block, after = int(work.block[0]), self.state
        scan_random = next(randoms) if self._moves.at_random else None
        proposes = self._moves.kind != chain_kernels.GIBBS and len(self.blocks[block]) == 1
        choices, verdict = [], None
        for bucket in reversed(range(*buckets.block_start[block : block + 2])):
            variable, random = buckets.variables[bucket], next(randoms)
            if variable < len(self._ids):
                id = self._ids[variable]
                parts = parts_of(self._model, self._plan, bucket, self._states[0])
                chances = work.drawn_from[flat.states_of(variable)].copy()
                state = int(work.proposed[0]) if proposes else after[id]
                choices.append(Choice(id, parts, chances, random, state))
        if proposes:
            gain, forward, backward, log_ratio = work.ratio.tolist()
            moved = draw.before[choices[0].variable], choices[0].state
            verdict = Verdict(
                *moved, gain, forward, backward, log_ratio, next(randoms), bool(accepted)
            )
        touching = (f for id in self.blocks[block] for f in self._model.factors_of[id])
        blanket = {id for factor in touching for id in factor.ids}.difference(self.blocks[block])
        return replace(
            draw,
            choices=tuple(choices),
            after=after,
            blanket=tuple(sorted(blanket)),
            scan_random=scan_random,
            verdict=verdict,
        )
