"""Edits of a table's numbers. Each takes a factor and returns all its rows anew."""

import math
from collections.abc import Collection, Sequence
from decimal import Decimal
from enum import Enum

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.limits import MAX_LOG
from pgmstudio.model.table import Floats


class Reading(Enum):
    """How a potential's numbers are shown and typed. The value is the sign of the logarithm."""

    VALUE = 0
    LOG = 1
    ENERGY = -1

    def shown(self, entry: float) -> float:
        if self is Reading.VALUE:
            return entry
        return float(self.value * (math.log(entry) if entry else -math.inf)) + 0.0

    def entry(self, typed: float) -> float:
        if self is Reading.VALUE:
            if not 0 <= typed < math.inf:
                message = _("{value:g} cannot be an entry: entries are finite and not negative.")
                raise ModelError(message.format(value=typed))
            return typed + 0.0
        log = self.value * typed
        if abs(log) > MAX_LOG and log != -math.inf:
            message = _("{value:g} is out of range: logarithms lie between -{most} and {most}.")
            raise ModelError(message.format(value=typed, most=MAX_LOG))
        return math.exp(log)


def with_entry(
    factor: Factor, row: int, column: int, entry: float, kept: Collection[int] = ()
) -> Floats:
    """In a conditional table the other cells, except the `kept` ones, absorb the remainder."""
    rows = factor.rows.copy()
    cells = rows[row]
    cells[column] = entry
    fixed = {column, *kept}
    free = [other for other in range(len(cells)) if other not in fixed]
    # In decimals, so that 0.999 leaves exactly 0.001.
    remainder = float(1 - sum(Decimal(repr(cells.item(other))) for other in fixed))
    if factor.conditional and free and remainder > -1e-12:
        shares = cells[free] if cells[free].any() else np.ones(len(free))
        cells[free] = shares / shares.sum() * max(remainder, 0)
    return rows


def normalised(factor: Factor, rows: Sequence[int]) -> Floats:
    """Scale each of these rows, or a potential as a whole, to sum to 1."""
    result, picked = factor.rows.copy(), np.array(rows, np.intp)
    part = result[picked] if factor.conditional else result.reshape(1, -1)
    if not part.any(axis=1).all():
        raise ModelError(_("Zeros alone cannot be normalised; type a number there first."))
    part /= part.max(axis=1, keepdims=True)
    part /= part.sum(axis=1, keepdims=True)
    if factor.conditional:
        faulty = np.isin(picked, factor.faulty_rows)
        result[picked[faulty]] = part[faulty]
    return result


def uniform(factor: Factor, rows: Sequence[int]) -> Floats:
    result = factor.rows.copy()
    result[list(rows)] = 1 / result.shape[1]
    return result


def randomised(factor: Factor, rows: Sequence[int], seed: int | None = None) -> Floats:
    """Round numbers, easy to work with by hand, and none of them 0."""
    rng, result = np.random.default_rng(seed), factor.rows.copy()
    width = result.shape[1]
    if factor.conditional:
        units = 10 ** max(2, math.ceil(math.log10(width)) + 1)
        shares = rng.dirichlet(np.ones(width), len(rows))
        result[list(rows)] = (1 + rng.multinomial(units - width, shares)) / units
    else:
        result[list(rows)] = rng.integers(1, 11, (len(rows), 1))
    return result
