"""The one form of every Gaussian factor and message: independent noisy equations.

A row (v, b, a) says that a·x − b is N(0, v). With v = 0 it is exact, and a direction that no row
mentions is flat. This is the square-root information form, with the roots left untaken.
"""

import numpy as np

from pgmstudio.model.table import Floats
from pgmstudio.model.watch import give_way

VARIANCE, VALUE, FIRST = 0, 1, 2
"""A row's columns: v, b, and the first coefficient."""

ROUNDING = 1e-13
"""A number that a subtraction leaves this much smaller counts as 0."""


def decorrelation(covariance: Floats) -> tuple[Floats, Floats]:
    """T, with determinant ±1, and variances d, such that T · covariance · Tᵀ = diag(d)."""
    rest, transform = (covariance + covariance.T) / 2, np.eye(len(covariance))
    original = rest.diagonal().copy()
    if np.count_nonzero(rest) == np.count_nonzero(original):
        return transform, original
    variances, waiting = np.zeros(len(rest)), original > 0
    while waiting.any():
        give_way()
        share = np.where(waiting, rest.diagonal() / np.where(waiting, original, 1), 0)
        if share[pivot := share.argmax()] <= ROUNDING:
            break
        variances[pivot], waiting[pivot] = rest[pivot, pivot], False
        slopes = np.where(waiting, rest[pivot] / variances[pivot], 0)
        transform = _less(transform, np.outer(slopes, transform[pivot]))
        rest = _less(rest, np.outer(slopes, rest[pivot]))
    return transform, variances


def _less(a: Floats, b: Floats) -> Floats:
    return np.where(np.abs(a - b) <= ROUNDING * np.abs(a), 0, a - b)


def equations(matrix: Floats, mean: Floats, covariance: Floats | None) -> Floats:
    """The rows which say that matrix · x is N(mean, covariance)."""
    rows = np.zeros((len(matrix), FIRST + matrix.shape[1]))
    rows[:, VALUE], rows[:, FIRST:] = mean, matrix
    if covariance is None:
        return rows
    if len(matrix) == 1:
        rows[:, VARIANCE] = covariance[0]
        return rows
    transform, variances = decorrelation(covariance)
    mixed: Floats = transform @ rows
    mixed[np.abs(mixed) <= ROUNDING * (np.abs(transform) @ np.abs(rows))] = 0
    mixed[:, VARIANCE] = variances
    return mixed


def simplified(rows: Floats) -> Floats:
    """A triangle with each exact row's leading unknown taken out of the exact rows before it."""
    rows, exact = rows.copy(), np.flatnonzero(rows[:, VARIANCE] <= 0)
    rows[exact, VARIANCE] = 0
    for place, row in enumerate(exact):
        own = np.abs(rows[row, FIRST:]) * ~rows[row + 1 :, FIRST:].any(axis=0)
        if own.any():
            column, before = FIRST + np.where(own == 1, np.inf, own).argmax(), exact[:place]
            slopes = rows[before, column] / rows[row, column]
            rows[before] = _less(rows[before], np.outer(slopes, rows[row]))
    return rows
