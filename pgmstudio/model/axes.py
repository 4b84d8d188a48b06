"""Changes to a factor's variables that keep the user's numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pgmstudio.model.factor import Factor, check_joinable, factor_title
from pgmstudio.model.gaussian import LinearGaussian
from pgmstudio.model.limits import table_size
from pgmstudio.model.rules import Rule, Sources
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.variable import Variable


def _around(factor: Factor, start: int, stop: int) -> Floats:
    """The entries as (axes before `start`, axes up to `stop`, the rest)."""
    shape = factor.shape
    return factor.kind.entries.reshape(math.prod(shape[:start]), math.prod(shape[start:stop]), -1)


def _with(factor: Factor, variables: Sequence[Variable], entries: Floats) -> Factor:
    table = Table(entries, filled=factor.kind.filled)
    return replace(factor, variables=tuple(variables), kind=table)


def _check_size(factor: Factor, variables: Sequence[Variable]) -> None:
    title = factor_title([v.name for v in variables], factor.conditional, factor.name)
    table_size((len(variable.states) for variable in variables), title)


def widened_scope(factor: Factor, *added: Variable) -> list[Variable]:
    """The factor's variables with more (the last parents, or the last variables), if they fit."""
    variables = list(factor.variables)
    keeps_last = factor.conditional or isinstance(factor.kind, LinearGaussian)
    place = max(len(variables) - keeps_last, 0)
    variables[place:place] = added
    check_joinable(factor.kind, variables)
    if isinstance(factor.kind, Rule):
        factor.kind.refitted(factor.variables, variables, {})
    else:
        _check_size(factor, variables)
    return variables


def refit(factor: Factor, variables: Sequence[Variable], sources: Sources | None = None) -> Factor:
    """For a factor that a rule defines."""
    assert isinstance(factor.kind, Rule)
    rule = factor.kind.refitted(factor.variables, variables, sources or {})
    return replace(factor, variables=tuple(variables), kind=rule)


def repeat_over(factor: Factor, *added: Variable) -> Factor:
    variables = widened_scope(factor, *added)
    if isinstance(factor.kind, Rule):
        return refit(factor, variables)
    axis = len(factor.row_variables)
    block, times = _around(factor, axis, axis), math.prod(len(each.states) for each in added)
    # Unlike `repeat`, the table's copying of this lets other threads run.
    return _with(factor, variables, np.broadcast_to(block, (len(block), times, block.shape[2])))


def average_over(factor: Factor, id: int) -> Factor:
    axis = factor.ids.index(id)
    variables = [variable for variable in factor.variables if variable.id != id]
    if isinstance(factor.kind, Rule):
        return refit(factor, variables)
    return _with(factor, variables, _mean(_around(factor, axis, axis + 1)))


def _mean(block: Floats) -> Floats:
    """Along the middle axis. Equal numbers stay exact, and huge ones do not overflow."""
    least = block.min(axis=1, keepdims=True)
    mean: Floats = least + ((block - least) / block.shape[1]).sum(axis=1, keepdims=True)
    return mean


def reorder(factor: Factor, ids: Sequence[int]) -> Factor:
    variables = [factor.variables[factor.ids.index(id)] for id in ids]
    if isinstance(factor.kind, Rule):
        return refit(factor, variables)
    wide = [variable for variable in factor.variables if len(variable.states) > 1]
    entries = factor.kind.entries.reshape([len(variable.states) for variable in wide])
    return _with(
        factor, variables, entries.transpose([wide.index(v) for v in variables if v in wide])
    )


def restate(factor: Factor, variable: Variable, sources: Sequence[int | None]) -> Factor:
    """Give `variable` its new states; `sources` has the old index of each, or None if new.

    A new state has probability 0 in its own table, the average row in its children's, and the
    neutral value 1 in a potential.
    """
    axis = factor.ids.index(variable.id)
    variables = [variable if old.id == variable.id else old for old in factor.variables]
    _check_size(factor, variables)
    block = _around(factor, axis, axis + 1)
    if not factor.conditional:
        new = np.ones_like(block[:, :1])
    else:
        new = np.zeros_like(block[:, :1]) if axis == len(variables) - 1 else _mean(block)
    picks = [-1 if source is None else source for source in sources]
    return _with(factor, variables, np.concatenate([block, new], axis=1)[:, picks])
