"""Whether rounding decides an answer is found by working it out again, slightly disturbed.

Two things are disturbed. Values get a trace of noise, which shows the means that rest on their
last digits. Coefficients are shaken, which shows the directions that only rounding has measured.
Shaking would not do for both: exact rows drop the same small remainders in every such run.
"""

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.gaussian.rows import FIRST, VALUE, VARIANCE
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats

# Shares of a value's size: the noise under which it needs a check, and how far a mean may move.
_SLIGHT, _MOST_GAP = 1e-10, 1e-7
_LOUDER, _MOST_DEVIATIONS = 10, 2
# Shares by which coefficients and variances are shaken, and by which a variance may then change.
_SHAKE, _VARIANCE_SHAKE, _MOST_CHANGE = 1e-15, 1e-11, 1e-3
_DWARFS = 1e6
VAST = 1e14
"""A variance this many times the model's own noise may have been measured by rounding."""


def undecided() -> ModelError:
    reason = _(
        "Rounding passes for a measurement of something unobserved. Observe it, or give it a prior."
    )
    return ModelError(reason)


def is_slight(variances: Floats, sizes: Floats) -> NDArray[np.bool_]:
    return np.sqrt(np.maximum(variances, 0)) < _SLIGHT * sizes


def louder(variances: Floats, sizes: Floats, trace: float) -> Floats:
    """The variances of values of these sizes, with more noise where they have next to none."""
    more = _LOUDER * np.maximum(variances, 0) + (trace * sizes) ** 2
    return np.where(is_slight(variances, sizes), more, variances)


def _wobble(share: float, shape: tuple[int, ...]) -> Floats:
    return 1 + share * np.random.default_rng(0).uniform(-1, 1, shape)


def shaken(coefficients: Floats) -> Floats:
    """Moved by a few units in the last place, except for the 1s of sums and equalities."""
    moved = coefficients * _wobble(_SHAKE, coefficients.shape)
    return np.where(np.abs(coefficients) == 1, coefficients, moved)


def shaken_variances(variances: Floats) -> Floats:
    """That changes the rounding of all that follows, even if every coefficient is 1."""
    return variances * _wobble(_VARIANCE_SHAKE, variances.shape)


def same_means(means: Floats, variances: Floats, others: Floats, sizes: Floats | float) -> bool:
    """Means that are NaN are not compared."""
    allowed = _MOST_GAP * sizes + _MOST_DEVIATIONS * np.sqrt(np.abs(variances))
    return bool(((np.abs(means - others) <= allowed) | np.isnan(means)).all())


def same_variances(variances: Floats, others: Floats) -> NDArray[np.bool_]:
    return np.isclose(variances, others, _MOST_CHANGE, 0, equal_nan=True)


def ranks(messages: Floats) -> Ints:
    """How many rows each has that are not padding."""
    counts: Ints = messages[..., FIRST:].any(axis=-1).sum(axis=-1)
    return counts


def _faintest(messages: Floats) -> Floats:
    """The largest variance. An exact row's rounding counts if it dwarfs the message's values."""
    variances = messages[..., VARIANCE]
    largest = np.abs(messages[..., VALUE]).max(axis=-1, initial=0, keepdims=True)
    worn = (largest > 0) & (np.sqrt(np.abs(variances)) > _DWARFS * largest)
    faintest: Floats = np.where(worn, np.abs(variances), variances).max(axis=-1, initial=0)
    return faintest


def same_reach(messages: Floats, others: Floats) -> NDArray[np.bool_]:
    """Whether each has as many rows as the other, and its faintest row is as faint."""
    as_faint = same_variances(_faintest(messages), _faintest(others))
    same: NDArray[np.bool_] = as_faint & (ranks(messages) == ranks(others))
    return same
