"""A table of values over some variables, whose expectation is wanted."""

import math

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.arrays import strides_of
from pgmstudio.inference.sampling.estimates import Z_95, Interval, wilson
from pgmstudio.inference.sampling.options import Quantity
from pgmstudio.inference.sampling.sampler import States, numbered
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

LARGEST_VALUE = 1e300


class Values:
    """Kept between 0 and 1, so that neither a large offset nor a large scale spoils the sums."""

    def __init__(self, model: Model, quantity: Quantity) -> None:
        try:
            names, values = quantity
            self.table: Floats = np.array(values, np.float64).ravel()
        except (TypeError, ValueError, OverflowError):
            raise ModelError(_("An expectation needs variables and a table of numbers.")) from None
        self._scope, variables = numbered(model, names), list(model.variables.values())
        self.ids = tuple(variables[variable].id for variable in self._scope)
        shape = [len(variables[variable].states) for variable in self._scope]
        if len(self.table) != math.prod(shape) or not (abs(self.table) <= LARGEST_VALUE).all():
            message = _("The expectation needs {count:,} finite values, one for each combination.")
            raise ModelError(message.format(count=math.prod(shape)))
        self._strides = np.array(strides_of(shape), np.int64)
        self._least, self._range = float(self.table.min()), float(np.ptp(self.table))
        self._scaled = (self.table - self._least) / (self._range or 1)

    def of(self, rows: States) -> Floats:
        return np.ascontiguousarray(self._scaled[rows[..., self._scope] @ self._strides])

    def interval(self, mean: float, variance: float, effective: float) -> Interval:
        """The normal interval, with Wilson's allowance for an extreme value not yet seen."""
        unseen = float(wilson(np.zeros(1), np.array([effective]))[1][0])
        error = Z_95 * math.sqrt(variance / effective)
        low = max(mean - math.hypot(error, unseen * mean), 0)
        high = min(mean + math.hypot(error, unseen * (1 - mean)), 1)
        mean, low, high = (self._least + self._range * share for share in (mean, low, high))
        return Interval(mean, low, high, effective)


def exact_expectation(
    model: Model, evidence: Evidence, quantity: Quantity, watch: Watch = UNWATCHED
) -> float:
    values = Values(model, quantity)
    return float(queries.joint(model, evidence, values.ids, watch).kind.entries @ values.table)
