"""A model laid out in arrays, for loops that change one variable at a time.

Variables and factors are numbered by their place in the model. An edge joins a factor to one
variable of its scope. A large rule keeps its parameters if the kernels know it, and any other
becomes a table.
"""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.inference.arrays import Ints, joined, logs_of, starts, strides_of
from pgmstudio.inference.caching import WatchedCache
from pgmstudio.model.decomposition import decomposed
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.limits import check_model_size
from pgmstudio.model.model import Model
from pgmstudio.model.noisy import NoisyMax
from pgmstudio.model.rules import Equality, Parity
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch, giving_way

TABLE, PARITY, EQUALITY, NOISY_MAX = range(4)
FREE = -1
_KEPT_RULES = (Parity, Equality, NoisyMax)


class Flat(NamedTuple):
    """An array called `x_start` has one more entry than there are owners of `x`."""

    sizes: Ints
    state_start: Ints
    """Where each variable lies in an array of all states, as in `Beliefs.flat`."""
    observed: Ints
    """The state of each variable with a hard finding, and `FREE` for the others."""
    log_likelihoods: Floats
    """The findings, for every state of every variable."""
    kinds: Ints
    number_start: Ints
    numbers: Floats
    """A table's logarithms, or a rule's parameters."""
    edge_start: Ints
    edge_variable: Ints
    edge_factor: Ints
    edge_stride: Ints
    touching_start: Ints
    touching: Ints
    """Each variable's edges."""

    @property
    def free(self) -> Ints:
        return np.flatnonzero(self.observed == FREE)

    def states_of(self, variable: int) -> slice:
        return slice(self.state_start[variable], self.state_start[variable + 1])

    def edges_at(self, variable: int) -> Ints:
        return self.touching[self.touching_start[variable] : self.touching_start[variable + 1]]

    def scope(self, factor: int) -> Ints:
        return self.edge_variable[self.edge_start[factor] : self.edge_start[factor + 1]]


class Term(NamedTuple):
    """One factor of a `Flat`."""

    kind: int
    scope: Sequence[int]
    strides: Sequence[int]
    numbers: Floats


def table_term(scope: Sequence[int], shape: Sequence[int], logs: Floats) -> Term:
    return Term(TABLE, scope, strides_of(shape), logs)


def _rule_term(scope: Sequence[int], factor: Factor) -> Term:
    rule = factor.kind
    if not isinstance(rule, NoisyMax):
        kind = PARITY if isinstance(rule, Parity) else EQUALITY
        return Term(kind, scope, [0] * len(scope), np.empty(0))
    # For each row and each state of the child: the chance of a milder state, and of that state.
    rows = np.array([rule.leak, *itertools.chain.from_iterable(rule.effects)], np.float64)
    milder = np.zeros_like(rows)
    milder[:, rule.severity[1:]] = rows[:, rule.severity[:-1]].cumsum(axis=1)
    first_rows = [*itertools.accumulate(rule.shape[:-2], initial=1), 0]
    return Term(NOISY_MAX, scope, first_rows, np.stack([milder, rows], axis=-1).ravel())


@functools.lru_cache(maxsize=8)
def places(model: Model) -> Mapping[int, int]:
    """Each variable's number, by id."""
    return {id: place for place, id in enumerate(model.variable_by_id)}


def terms_of(model: Model, watch: Watch) -> list[Term]:
    model.require_finished()
    place, small = places(model), decomposed(model).factor_by_id
    whole = {f.id for f in model.factors if f.id in small or not isinstance(f.kind, _KEPT_RULES)}
    check_model_size(0, sum(factor.size for factor in model.factors if factor.id in whole))
    scopes = ([place[id] for id in factor.ids] for factor in model.factors)
    return [
        table_term(scope, f.shape, f.kind.logs) if f.id in whole else _rule_term(scope, f)
        for f, scope in zip(watch.over(model.factors), scopes, strict=True)
    ]


def pack(sizes: Sequence[int], terms: Sequence[Term], watch: Watch) -> Flat:
    """With no findings."""
    edge_start = starts(len(term.scope) for term in terms)
    edge_variable = joined(term.scope for term in terms)
    watch.check()
    return Flat(
        sizes=np.array(sizes, np.int64),
        state_start=starts(sizes),
        observed=np.full(len(sizes), FREE, np.int64),
        log_likelihoods=np.zeros(sum(sizes)),
        kinds=np.array([term.kind for term in terms], np.int64),
        number_start=starts(len(term.numbers) for term in terms),
        numbers=np.concatenate([np.empty(0), *(term.numbers for term in terms)]),
        edge_start=edge_start,
        edge_variable=edge_variable,
        edge_factor=np.repeat(np.arange(len(terms)), np.diff(edge_start)),
        edge_stride=joined(term.strides for term in terms),
        touching_start=starts(np.bincount(edge_variable, minlength=len(sizes)).tolist()),
        touching=np.argsort(edge_variable, kind="stable"),
    )


def with_findings(flat: Flat, model: Model, evidence: Evidence) -> Flat:
    observed, likelihoods = flat.observed.copy(), np.ones(len(flat.log_likelihoods))
    place = places(model)
    for id, finding in giving_way(evidence.items()):
        at = flat.state_start[place[id]]
        likelihoods[at : at + len(finding.weights)] = finding.weights
        observed[place[id]] = FREE if finding.state is None else finding.state
    return flat._replace(observed=observed, log_likelihoods=logs_of(likelihoods))


def _pack_model(model: Model, watch: Watch) -> Flat:
    sizes = [len(variable.states) for variable in model.variables.values()]
    return pack(sizes, terms_of(model, watch), watch)


_packed = WatchedCache(_pack_model, most=4)


def flatten(model: Model, evidence: Evidence, watch: Watch) -> Flat:
    return with_findings(_packed(model, watch=watch), model, evidence)
