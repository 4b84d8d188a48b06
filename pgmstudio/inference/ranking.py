"""The k best assignments, and the different meanings of "most likely" side by side.

Ranking splits the assignments by max-marginals, after Yanover and Weiss (2003).
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from pgmstudio.graphs.structure import Scope
from pgmstudio.inference import queries
from pgmstudio.inference.conflicts import impossible
from pgmstudio.inference.elimination import best_by_fronts
from pgmstudio.inference.junction.tree import junction_tree
from pgmstudio.inference.results import Best
from pgmstudio.model.decomposition import sums_hidden, with_small_sums_tabulated
from pgmstudio.model.evidence import Evidence, Finding
from pgmstudio.model.model import Model
from pgmstudio.model.watch import UNWATCHED, Watch


def _restricted(model: Model, evidence: Evidence, name: str, state: str, keep: bool) -> Evidence:
    """The evidence with this state alone kept, or alone ruled out; weights stay as they were."""
    variable = model.variables[name]
    finding = evidence.get(variable.id, Finding((1.0,) * len(variable.states)))
    pairs = zip(variable.states, finding.weights, strict=True)
    weights = tuple(weight * ((other == state) == keep) for other, weight in pairs)
    return {**evidence, variable.id: Finding(weights, finding.state if any(weights) else None)}


def ranked(model: Model, evidence: Evidence, watch: Watch = UNWATCHED) -> Iterator[Best]:
    """Every assignment of positive weight, best first, each found only when it is asked for."""
    if not sums_hidden(model):
        return _by_max_marginals(model, evidence, watch)
    whole = with_small_sums_tabulated(model)
    if sums_hidden(whole) or not junction_tree(whole).is_affordable(evidence, watch):
        return _by_fronts(model, evidence, watch)
    return _by_max_marginals(whole, evidence, watch)


class Ranking(NamedTuple):
    """The first `tied` of those `found` tie for first place; with `more_tie`, so do others."""

    found: list[Best]
    tied: int = 1
    more_tie: bool = False


def best_with_ties(
    model: Model, evidence: Evidence, count: int, most: int, watch: Watch = UNWATCHED
) -> Ranking:
    """The `count` best, and then any that tie with the first, up to `most` in all."""
    rest = ranked(model, evidence, watch)
    found = list(itertools.islice(rest, count))

    def ties(other: Best) -> bool:
        return math.isclose(other.log_weight, found[0].log_weight, rel_tol=1e-12, abs_tol=1e-12)

    most = max(most, count)
    if ties(found[-1]):
        found += itertools.islice(itertools.takewhile(ties, rest), most + 1 - count)
    return Ranking(found[:most], sum(map(ties, found[:most])), len(found) > most)


def _by_fronts(model: Model, evidence: Evidence, watch: Watch) -> Iterator[Best]:
    """Each search finds more than the last, and may put ties in another order."""
    given: set[frozenset[tuple[int, int]]] = set()
    for count in (4**power for power in itertools.count()):
        found = best_by_fronts(model, evidence, model.variable_by_id, count, watch)
        if not found:
            raise impossible(model, evidence, watch)
        for states, log_weight in found:
            if len(given) < count and (key := frozenset(states.items())) not in given:
                given.add(key)
                yield Best.of(model, states, log_weight)
        if len(found) < count:
            return


def _by_max_marginals(model: Model, evidence: Evidence, watch: Watch) -> Iterator[Best]:
    variables = watch.over(model.variables.items())
    states = [(name, state) for name, variable in variables for state in variable.states]
    place = {each: index for index, each in enumerate(watch.over(states))}
    sizes = [len(variable.states) for variable in model.variables.values()]
    runners_up: list[tuple[float, int, Evidence, Best, tuple[str, str]]] = []
    arrival = itertools.count()

    def find_runner_up(part: Evidence, best: Best) -> None:
        logs = junction_tree(model).max_marginals(part, watch)
        own = [place[each] for each in best.assignment.items()]
        gaps = logs - np.repeat(logs[own], sizes)
        gaps[own] = -math.inf
        if gaps.size and gaps.max() > -math.inf:
            weight = best.log_weight + float(gaps.max())
            heapq.heappush(
                runners_up, (-weight, next(arrival), part, best, states[int(gaps.argmax())])
            )

    best = queries.most_probable(model, evidence, watch=watch)
    yield best
    find_runner_up(evidence, best)
    while runners_up:
        _weight, _turn, part, best, change = heapq.heappop(runners_up)
        with_change = _restricted(model, part, *change, keep=True)
        following = queries.most_probable(model, with_change, watch=watch)
        yield following
        find_runner_up(with_change, following)
        find_runner_up(_restricted(model, part, *change, keep=False), best)


class Reading(NamedTuple):
    """Some variables' states, and ln of their probability together given the evidence."""

    assignment: Mapping[str, str]
    log_probability: float


class Meanings(NamedTuple):
    """These variables in the best whole assignment, at their joint best, and each at its own."""

    whole: Reading
    marginal: Reading
    separate: Reading


def meanings(model: Model, evidence: Evidence, over: Scope, watch: Watch = UNWATCHED) -> Meanings:
    variables = [model.variable_by_id[id] for id in over]
    beliefs = queries.marginals(model, evidence, watch=watch)

    def reading(assignment: Mapping[str, str]) -> Reading:
        part = evidence
        for variable in variables:
            part = _restricted(model, part, variable.name, assignment[variable.name], keep=True)
        log = junction_tree(model).log_z(part, watch) - beliefs.log_z
        return Reading({v.name: assignment[v.name] for v in variables}, min(log, 0))

    whole = reading(queries.most_probable(model, evidence, watch=watch).assignment)
    everything = len(over) == len(model.variables)
    marginal = (
        whole
        if everything
        else reading(queries.most_probable(model, evidence, over, watch=watch).assignment)
    )
    return Meanings(
        whole, marginal, reading({v.name: v.states[beliefs[v.name].argmax()] for v in variables})
    )
