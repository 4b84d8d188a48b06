"""Gaussian variables are independent just when their covariances, given the condition, are 0."""

from typing import NamedTuple

import numpy as np

from pgmstudio.graphs.statements import Statement
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian import query
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence, real
from pgmstudio.model.gaussian import LinearGaussian, Source
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_ROUNDING = 1e-9


class Covariation(NamedTuple):
    """A row for each component of the statement's X, and a column for each of its Y."""

    statement: Statement
    covariances: Floats
    correlations: Floats

    @property
    def holds(self) -> bool:
        return not self.correlations.any()


def _with_possible_values(
    model: Model, evidence: Evidence, ids: tuple[int, ...], watch: Watch
) -> Evidence:
    """No covariance depends on which values are given, so any that can occur will do."""
    if not ids:
        return evidence
    matrix, values, _variances = query.joint(model, evidence, ids, watch).equations()
    variables = [model.variable_by_id[id] for id in ids]
    stops = np.cumsum([variable.dimension for variable in variables])[:-1]
    parts = np.split(np.linalg.lstsq(matrix, values)[0], stops)
    return {v.id: real(v, part) for v, part in zip(variables, parts, strict=True)} | dict(evidence)


def covariation(
    model: Model, evidence: Evidence, statement: Statement, watch: Watch
) -> Covariation:
    known = _with_possible_values(model, evidence, tuple(statement.given), watch)
    covariance = query.joint(model, known, (*statement.xs, *statement.ys), watch).covariance
    if covariance is None:
        raise ModelError(_("These variables have no covariance: some direction of them is flat."))
    split = sum(model.variable_by_id[id].dimension for id in statement.xs)
    deviations = np.sqrt(covariance.diagonal())
    cross, scale = covariance[:split, split:], np.outer(deviations[:split], deviations[split:])
    cross = np.where(np.abs(cross) > _ROUNDING * scale, cross, 0)
    return Covariation(statement, cross, cross / np.where(scale > 0, scale, 1))


def has_positive_density(model: Model) -> bool:
    """True only where no node imposes an exact equation."""
    return all(
        isinstance(kind := factor.kind, LinearGaussian | Source)
        and np.linalg.matrix_rank(kind.covariance) == len(kind.covariance)
        for factor in model.factors
    )
