"""A Gaussian model as the engine sees it: a structure, and each factor's equations."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.rows import FIRST, VARIANCE, equations
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.factor import Factor
from pgmstudio.model.gaussian import GaussianRule, Relation
from pgmstudio.model.model import Model
from pgmstudio.model.rules import Equality
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import give_way

MAX_WIDTH = 2000
"""The most real numbers that one step may have to relate."""
_MOST_WHOLE = 64
_MOST_EQUAL = 8


class Problem(NamedTuple):
    """Hidden variables have negative ids, and come after the model's own."""

    structure: Structure
    dimensions: Mapping[int, int]
    rows: Sequence[Floats]
    log_constant: float


def check_width(width: int) -> None:
    if width > MAX_WIDTH:
        message = _(
            "One step would have to relate {count:,} real numbers at once; the limit is {limit:,}."
        )
        raise TooLarge(message.format(count=width, limit=MAX_WIDTH))


def require_gaussian(model: Model) -> None:
    for variable in model.variables.values():
        if not variable.dimension:
            message = _("{name} is discrete, and a Gaussian model can hold only real variables.")
            raise ModelError(message.format(name=variable.name))
    model.require_filled()
    for factor in model.factors:
        if not isinstance(factor.kind, GaussianRule | Equality):
            raise ModelError(_("{title} is not a Gaussian node.").format(title=factor.title))


def _rows(relation: Relation) -> Floats:
    matrices, mean, covariance, sizes = relation
    noise = None if covariance is None else np.array(covariance)
    rows = equations(np.concatenate(matrices, axis=1), np.array(mean), noise)
    if sizes:
        rows[:, VARIANCE] = np.where(rows[:, VARIANCE] > 0, rows[:, VARIANCE], -np.square(sizes))
    return rows


def _equal(count: int, dimension: int) -> Floats:
    rows = np.zeros((max(count - 1, 0) * dimension, FIRST + count * dimension))
    rows[:, FIRST:] = np.eye(len(rows), count * dimension)
    rows[:, FIRST:] -= np.eye(len(rows), count * dimension, dimension)
    return rows


def _pieces(factor: Factor, dimensions: dict[int, int]) -> Iterator[tuple[Scope, Floats]]:
    """A wide factor as a chain of narrow ones. Its partial sums are added to `dimensions`."""
    if not isinstance(factor.kind, GaussianRule):
        pair = _equal(2, factor.variables[0].dimension)
        yield from ((ids, pair) for ids in itertools.pairwise(factor.ids))
        return
    matrices, mean, covariance, _sizes = factor.kind.relation()
    so_far, matrix, one = factor.ids[0], matrices[0], np.eye(len(mean))
    for id, term in zip(factor.ids[1:-1], matrices[1:-1], strict=True):
        total = -1 - len(dimensions)
        dimensions[total] = len(mean)
        yield (so_far, id, total), _rows(Relation([matrix, term, -one], (0.0,) * len(mean)))
        so_far, matrix = total, one
    yield (so_far, factor.ids[-1]), _rows(Relation([matrix, matrices[-1]], mean, covariance))


@functools.lru_cache(maxsize=4)
def problem_of(model: Model, split: bool = True) -> Problem:
    """Without `split` the structure is the model's own, as a trace needs."""
    require_gaussian(model)
    dimensions = {id: variable.dimension for id, variable in model.variable_by_id.items()}
    of_rule = functools.cache(lambda rule: _rows(rule.relation()))
    equal, parts = functools.cache(_equal), list[tuple[Scope, Floats]]()
    for factor in model.factors:
        give_way()
        ties = isinstance(factor.kind, Equality)
        if split and len(factor.ids) > (_MOST_EQUAL if ties else _MOST_WHOLE):
            parts += _pieces(factor, dimensions)
            continue
        sizes = [dimensions[id] for id in factor.ids]
        check_width(sum(sizes))
        if isinstance(factor.kind, GaussianRule):
            parts.append((factor.ids, of_rule(factor.kind)))
        else:
            parts.append((factor.ids, equal(len(sizes), max(sizes, default=0))))
    structure = Structure(dict.fromkeys(dimensions, 1), (scope for scope, _each in parts))
    rules = (factor.kind for factor in model.factors if isinstance(factor.kind, GaussianRule))
    constant = sum(rule.log_constant for rule in rules)
    return Problem(structure, dimensions, [rows for _scope, rows in parts], constant)
