"""The numbers that the window's tables and pictures read off a query's answer."""

import functools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from pgmstudio.explain.numbers import ProbabilityFormat
from pgmstudio.explain.reports import share_text
from pgmstudio.inference.enumeration import normalised, product
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable


def probability_text(best: Best, exact: Beliefs, write: ProbabilityFormat) -> str:
    """Of an assignment, given the evidence."""
    return share_text(best.log_weight - exact.log_z, write)


def change_sign(before: float, after: float) -> str:
    """A difference in rounding alone is no change."""
    return "=" if math.isclose(before, after, rel_tol=1e-9) else "▲" if after > before else "▼"


def is_certain(joint: Factor) -> bool:
    return int(np.count_nonzero(joint.kind.entries)) == 1


def scaled_entries(potential: Factor, variables: Sequence[Variable]) -> Floats:
    """They sum to 1, and come in the order of a joint over these variables."""
    return normalised(product([potential], variables)).kind.entries


def certain_beliefs(model: Model, states: Mapping[int, int]) -> dict[str, Floats]:
    """An assignment of every variable, as marginals."""

    @functools.cache
    def certain(size: int, state: int) -> Floats:
        return np.eye(1, size, state).ravel()

    return {v.name: certain(len(v.states), states[v.id]) for v in model.variables.values()}
