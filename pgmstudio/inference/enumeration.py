"""Enumeration: the whole joint, written out. It shares no arithmetic with the runner."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from pgmstudio.graphs.structure import Scope
from pgmstudio.i18n import _
from pgmstudio.inference.arrays import logs_of
from pgmstudio.inference.engine.runner import Computed
from pgmstudio.inference.results import Found
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor, configuration
from pgmstudio.model.limits import table_size
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

DERIVED = -1
"""The id of a factor that is not part of a model."""


def from_logs(variables: Iterable[Variable], logs: Floats) -> Factor:
    return Factor(DERIVED, tuple(variables), Computed(np.ravel(logs), 0, in_logs=True))


def finding_factor(model: Model, evidence: Evidence, id: int) -> Factor:
    return Factor(DERIVED, (model.variable_by_id[id],), Table(evidence[id].weights))


def _wide(variables: Iterable[Variable]) -> list[Variable]:
    """Axes of length one are left out, since numpy allows only 64."""
    return [variable for variable in variables if len(variable.states) > 1]


def _logs(factor: Factor) -> Floats:
    return factor.kind.logs.reshape([len(v.states) for v in _wide(factor.variables)])


def product(
    factors: Iterable[Factor], variables: Sequence[Variable], given: Mapping[int, int] | None = None
) -> Factor:
    """The product over `variables`, with the factors' other variables at their `given` states."""
    given = given or {}
    shape = {variable.id: len(variable.states) for variable in _wide(variables)}
    table_size(shape.values(), _("the joint"))
    logs = np.zeros(list(shape.values()))
    scope = tuple(variable.id for variable in variables)
    for factor in factors:
        if factor.ids == scope:
            logs += factor.kind.logs.reshape(logs.shape)
            continue
        ids = [variable.id for variable in _wide(factor.variables)]
        part = _logs(factor)[(*(slice(None) if id in shape else given[id] for id in ids), ...)]
        free = [id for id in ids if id in shape]
        part = part.transpose([free.index(id) for id in shape if id in free])
        logs += part.reshape([size if id in free else 1 for id, size in shape.items()])
    return from_logs(variables, logs)


def product_of_alike(factors: Sequence[Factor]) -> Factor:
    """Of factors with one scope. It is quick for thousands of small ones."""
    logs = np.concatenate([factor.kind.logs for factor in factors]).reshape(len(factors), -1)
    return from_logs(factors[0].variables, logs.sum(axis=0))


def summarise(factor: Factor, keep: Sequence[Variable], maximise: bool = False) -> Factor:
    wide, kept = _wide(factor.variables), _wide(keep)
    order = [wide.index(v) for v in [*kept, *(v for v in wide if v not in kept)]]
    logs = _logs(factor).transpose(order).reshape(math.prod(len(v.states) for v in kept), -1)
    top = logs.max(axis=1)
    if maximise:
        return from_logs(keep, top)
    shift = np.where(np.isfinite(top), top, 0)
    return from_logs(keep, shift + logs_of(np.exp(logs - shift[:, None]).sum(axis=1)))


def log_total(factor: Factor) -> float:
    return float(summarise(factor, ()).kind.logs[0])


def normalised(factor: Factor) -> Factor:
    """A table of zeros stays as it is."""
    total = log_total(factor)
    return factor if total == -math.inf else from_logs(factor.variables, factor.kind.logs - total)


def best_rows(factor: Factor) -> list[int]:
    """The rows that tie for the largest entry, up to rounding."""
    logs = factor.kind.logs
    top = logs.max()
    return np.flatnonzero(logs >= top - 1e-12 * max(1, abs(top))).tolist()


def states_at(factor: Factor, row: int) -> dict[int, int]:
    return dict(zip(factor.ids, configuration(factor.variables, row), strict=True))


def all_factors(model: Model, evidence: Evidence) -> list[Factor]:
    model.require_finished()
    return [*model.factors, *(finding_factor(model, evidence, id) for id in evidence)]


def joint(model: Model, evidence: Evidence, watch: Watch = UNWATCHED) -> Factor:
    """The unnormalised joint, with the evidence applied."""
    return product(watch.over(all_factors(model, evidence)), list(model.variables.values()))


def log_weight(model: Model, evidence: Evidence, states: Mapping[int, int], watch: Watch) -> float:
    """One row of the joint."""
    return log_total(product(watch.over(all_factors(model, evidence)), (), states))


def marginals(model: Model, evidence: Evidence, watch: Watch) -> tuple[Floats, float]:
    whole, variables = joint(model, evidence, watch), watch.over(model.variables.values())
    parts = [normalised(summarise(whole, [v])).kind.entries for v in variables]
    return np.concatenate([np.empty(0), *parts]), log_total(whole)


def most_probable(model: Model, evidence: Evidence, over: Scope | None, watch: Watch) -> Found:
    variables = model.variable_by_id
    wanted = [variables[id] for id in (variables if over is None else over)]
    table = summarise(joint(model, evidence, watch), wanted)
    row = best_rows(table)[0]
    return states_at(table, row), float(table.kind.logs[row])
