"""Replacing large rules by small pieces over hidden variables, so that no large table is built."""

import functools
import itertools
from collections.abc import Sequence

from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import OWN
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Rule
from pgmstudio.model.variable import Variable

_LARGEST_WHOLE_RULE = 256


def _splits(factor: Factor) -> bool:
    rule = isinstance(factor.kind, Rule) and type(factor.kind).pieces is not Rule.pieces
    return rule and factor.size > _LARGEST_WHOLE_RULE and len(factor.variables) > 3


@functools.lru_cache(maxsize=8)
def decomposed(model: Model) -> Model:
    """The model's own variables come first, with their marginals unchanged."""
    if not any(map(_splits, model.factors)):
        return model
    variables, factors = dict(model.variables), []
    fresh = itertools.count(OWN - 1, -1)

    def hidden(states: Sequence[str]) -> Variable:
        names = (
            f"h{number}" for number in itertools.count(len(variables) - len(model.variables) + 1)
        )
        variable = Variable(
            next(fresh), next(n for n in names if n not in variables), tuple(states)
        )
        variables[variable.name] = variable
        return variable

    for factor in model.factors:
        if isinstance(factor.kind, Rule) and _splits(factor):
            pieces = factor.kind.pieces(factor.variables, hidden)
            factors += [Factor(next(fresh), *piece, name=factor.name or "f") for piece in pieces]
        else:
            factors.append(factor)
    return Model(
        model.kind if model.draws_factors else Kind.FACTOR_GRAPH, variables.values(), factors
    )
