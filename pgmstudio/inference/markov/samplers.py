"""The chains that Metropolis-Hastings and Gibbs sampling run, written out in full."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.sampling.options import Scan
from pgmstudio.model.chain import MAX_CHAIN_STATES, Chain, chain_of
from pgmstudio.model.errors import ImpossibleEvidence, ModelError, TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

_MOST_ASSIGNMENTS = 2**16


class Metropolis(NamedTuple):
    """`ratios[i, j]` is for a move from i to j. It is infinite where i has no weight."""

    proposal: Chain
    ratios: Floats
    acceptance: Floats
    chain: Chain


def metropolis(proposal: Chain) -> Metropolis:
    """For the proposal's own `target`."""
    proposal.require_finished()
    weights, there = proposal.target.entries, proposal.matrix
    if not weights.any():
        raise ModelError(_("The target needs a weight above 0."))
    with np.errstate(all="ignore"):
        ratios = np.nan_to_num(weights / weights[:, None] * (there.T / there), posinf=np.inf)
    ratios[weights == 0] = np.inf
    # A ratio that is 1 but for rounding must leave no loop, which would change the period.
    acceptance = np.where(ratios > 1 - 1e-13, 1.0, ratios)
    matrix = there * acceptance + np.diag((there * (1 - acceptance)).sum(axis=1))
    return Metropolis(proposal, ratios, acceptance, replace(proposal, transitions=Table(matrix)))


def free_variables(model: Model, evidence: Evidence) -> list[Variable]:
    observed = hard_states(evidence)
    return [v for id, v in model.variable_by_id.items() if id not in observed and len(v.states) > 1]


def _possible(model: Model, evidence: Evidence) -> tuple[np.ndarray, Floats]:
    """Each possible assignment of the free variables, and the logarithm of its probability."""
    model.require_discrete()
    free = free_variables(model, evidence)
    if not free:
        raise ModelError(_("The Gibbs chain needs a model with a variable that is not observed."))
    shape = [len(variable.states) for variable in free]
    too_large = TooLarge(
        _(
            "The Gibbs chain has a state for each possible assignment of the {count} unobserved "
            "variables, and the limit is {limit:,} states among {searched:,} assignments. Observe "
            "more of them, or use a smaller model."
        ).format(count=len(free), limit=MAX_CHAIN_STATES, searched=_MOST_ASSIGNMENTS)
    )
    if math.prod(shape) > _MOST_ASSIGNMENTS:
        raise too_large
    factors = enumeration.all_factors(model, evidence)
    joint = enumeration.product(factors, free, hard_states(evidence))
    logs = enumeration.normalised(joint).kind.logs
    rows = np.flatnonzero(logs > -np.inf)
    if not len(rows):
        raise ImpossibleEvidence(_("The evidence is impossible, so the chain has no states."))
    if len(rows) > MAX_CHAIN_STATES:
        raise too_large
    return np.transpose(np.unravel_index(rows, shape)), logs[rows]


def _kernel(assignments: np.ndarray, logs: Floats, axis: int) -> Floats:
    """Redraw one variable given all the others."""
    others = np.delete(assignments, axis, axis=1)
    groups = np.unique(others, axis=0, return_inverse=True)[1].ravel()
    reachable = np.where(groups[:, None] == groups, logs, -np.inf)
    weights = np.exp(reachable - reachable.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _initials(states: Sequence[str]) -> list[str]:
    """As few letters as tell them apart."""
    shortened = ([state[:length] for state in states] for length in itertools.count(1))
    return next(short for short in shortened if len(set(short)) == len(states))


def gibbs(
    model: Model,
    evidence: Evidence,
    updated: Sequence[int] | None = None,
    scan: str = Scan.IN_ORDER,
    watch: Watch = UNWATCHED,
    brief: bool = False,
) -> Chain:
    """One step redraws the `updated` variables in order, or one of them picked at random.

    The states are the possible assignments, and the chain's `target` is their posterior. If
    `brief`, their names give only the first letters of each value.
    """
    if scan not in list(Scan):
        raise ModelError(_("The scan is one of {names}.").format(names=", ".join(Scan)))
    assignments, logs = _possible(model, evidence)
    free = free_variables(model, evidence)
    axes = {variable.id: axis for axis, variable in enumerate(free)}
    updated = list(axes) if updated is None else updated
    if not updated or not set(updated) <= axes.keys():
        raise ModelError(_("Name variables to redraw that are not observed and have two states."))
    matrix = np.eye(len(logs)) * (scan == Scan.IN_ORDER)
    for done, id in enumerate(updated):
        watch.check(done / len(updated))
        kernel = _kernel(assignments, logs, axes[id])
        matrix = matrix @ kernel if scan == Scan.IN_ORDER else matrix + kernel / len(updated)
    words = [_initials(variable.states) if brief else variable.states for variable in free]
    names = [
        (" " if brief else ", ").join(each[state] for each, state in zip(words, row, strict=True))
        for row in assignments.tolist()
    ]
    return chain_of(matrix, names, target=np.exp(logs))
