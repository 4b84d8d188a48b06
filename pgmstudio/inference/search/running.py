"""A search as a query."""

import functools
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints, joined
from pgmstudio.inference.flat import flatten, places
from pgmstudio.inference.options import Options, read_options, seed_or_fresh
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.results import Best, Searched
from pgmstudio.inference.sampling.support import Support
from pgmstudio.inference.search.options import SearchOptions, Start, Strategy
from pgmstudio.model.cycles import ordered_components
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence, read_evidence
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

if TYPE_CHECKING:
    from pgmstudio.inference.search.searchers import Landscape, Searcher


def _given(model: Model, evidence: Evidence, options: SearchOptions) -> dict[int, int]:
    """The states that the start names, by place."""
    named = read_evidence(model, options.start if isinstance(options.start, Mapping) else None)
    for id, finding in named.items():
        if finding.state is None or (id in evidence and not evidence[id].weights[finding.state]):
            message = _("The start must give {name} one state, which its finding allows.")
            raise ModelError(message.format(name=model.variable_by_id[id].name))
    return {places(model)[id]: state for id, state in hard_states(named).items()}


def _start(land: "Landscape", model: Model, evidence: Evidence, watch: Watch) -> Ints:
    """If the start asked for has weight 0, a random possible one stands in."""
    from pgmstudio.inference.search.kernels import follow_findings

    flat, random, given = land.flat, land.random(0), _given(model, evidence, land.options)
    start, known = np.maximum(flat.observed, 0), np.ones(len(flat.sizes), bool)
    known[land.free] = False
    start[list(given)], known[list(given)] = list(given.values()), True
    if land.options.start == Start.RANDOM:
        start[land.free] = random.integers(flat.sizes[land.free])
    else:
        order = land.free
        if model.directed:
            components = watch.over(ordered_components(model))
            order = joined([places(model)[id] for id in ids] for ids in components)
        logs = np.empty(land.widest)
        follow_findings(flat, order[~known[order]], known, model.directed, start, logs)
    land.restarted = land.log_weight(start) == -math.inf
    return Support(model, evidence, watch).start(random, watch, given) if land.restarted else start


def searcher(
    strategy: Strategy, model: Model, evidence: Evidence, options: SearchOptions, watch: Watch
) -> "Searcher":
    from pgmstudio.inference.search.searchers import Breeder, Landscape, Walker

    land = Landscape(flatten(model, evidence, watch), options, seed_or_fresh(options.seed))
    start = _start(land, model, evidence, watch)
    if strategy is Strategy.GENETIC:
        return Breeder(land, start, watch)
    return Walker(land, start, anneals=strategy is Strategy.ANNEALING)


def result(model: Model, search: "Searcher") -> Best:
    land, best = search.land, search.best
    states = dict(zip(model.variable_by_id, best.tolist(), strict=True))
    ending = Searched(land.is_local_best(best), search.rounds, land.seed)
    return Best.of(model, states, land.log_weight(best), ending)


def most_probable(
    strategy: Strategy, model: Model, evidence: Evidence, options: Options, watch: Watch
) -> Best:
    chosen = read_options(SearchOptions, options)
    search = searcher(strategy, model, evidence, chosen, watch)
    while not search.finished:
        watch.check(search.rounds / chosen.rounds)
        search.run(search.moves)
    return result(model, search)


SEARCHES = {str(strategy): functools.partial(most_probable, strategy) for strategy in Strategy}
