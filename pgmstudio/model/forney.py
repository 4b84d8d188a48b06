"""Forney graphs, in which a variable is an edge and so touches at most two factors."""

import itertools
from collections.abc import Collection, Mapping, Sequence

from pgmstudio.model import axes
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Equality, Rule
from pgmstudio.model.variable import Variable

_PRIMES = ("′", "″", "‴")


def _copy(variable: Variable, id: int, taken: set[str]) -> Variable:
    stem = variable.name.rstrip("".join(_PRIMES))
    marks = itertools.chain(
        _PRIMES, (f"′{number}" for number in itertools.count(max(4, len(taken) // 2)))
    )
    name = next(stem + mark for mark in marks if stem + mark not in taken)
    taken.add(name)
    return Variable(id, name, variable.states, dimension=variable.dimension)


def _rewired(factor: Factor, old: int, new: Variable) -> Factor:
    return factor.over(new if variable.id == old else variable for variable in factor.variables)


def _equality(id: int, variables: Sequence[Variable]) -> Factor:
    return Factor(id, tuple(variables), Equality(tuple(len(v.states) for v in variables)), name="=")


def branch(model: Model, id: int) -> tuple[Model, int]:
    """A free copy of a full edge, from an equality node at its end or a new one in its middle."""
    variable, (first, second), taken = (
        model.variable_by_id[id],
        model.factors_of[id],
        set(model.variables),
    )
    copies = [_copy(variable, model.next_id, taken)]
    if node := next((end for end in (first, second) if isinstance(end.kind, Equality)), None):
        changed, added = axes.repeat_over(node, copies[0]), []
    else:
        copies.append(_copy(variable, model.next_id + 1, taken))
        changed, added = (
            _rewired(second, id, copies[0]),
            [_equality(model.next_id + 2, [variable, *copies])],
        )
    factors = [changed if factor.id == changed.id else factor for factor in model.factors]
    return model.changed([*model.variables.values(), *copies], factors + added), copies[-1].id


def forney_form(model: Model) -> tuple[Model, dict[int, int]]:
    """The same distribution as a Forney graph, and the variable behind each new equality node."""
    fresh, taken = itertools.count(model.next_id), set(model.variables)
    variables, factors, origins = list(model.variables.values()), dict(model.factor_by_id), {}
    for id, touching in model.factors_of.items():
        if len(touching) > 2:
            copies = [
                _copy(model.variable_by_id[id], next(fresh), taken) for _factor in touching[1:]
            ]
            for factor, copy in zip(touching[1:], copies, strict=True):
                factors[factor.id] = _rewired(factors[factor.id], id, copy)
            node = _equality(next(fresh), [model.variable_by_id[id], *copies])
            variables += copies
            factors[node.id], origins[node.id] = node, id
    return Model(Kind.FORNEY_GRAPH, variables, factors.values()), origins


def equal_to(model: Model, id: int, ties: tuple[type[Rule], ...] = (Equality,)) -> Collection[int]:
    """This variable, and all that equality nodes, or other `ties`, tie to it."""
    found, stack = {id}, [id]
    while stack:
        for factor in model.factors_of[stack.pop()]:
            if isinstance(factor.kind, ties):
                stack += set(factor.ids) - found
                found.update(factor.ids)
    return found


def midpoints(
    model: Model, positions: Mapping[int, tuple[float, float]]
) -> dict[int, tuple[float, float]]:
    """Where the full edges of a Forney graph are: halfway between their factors."""
    if model.kind is not Kind.FORNEY_GRAPH:
        return {}
    ends = {
        id: [positions.get(factor.id) for factor in at]
        for id, at in model.factors_of.items()
        if len(at) == 2
    }
    return {id: ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for id, (a, b) in ends.items() if a and b}
