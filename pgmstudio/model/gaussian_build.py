"""Gaussian models written down whole, in a script."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

from pgmstudio.i18n import _
from pgmstudio.model.build import checked_pairs
from pgmstudio.model.document import Document
from pgmstudio.model.edits import RULE_SIGNS, potential_names
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor, factor_title
from pgmstudio.model.forney import forney_form
from pgmstudio.model.gaussian import Addition, Gain, LinearGaussian, Measurement, Source, dimensions
from pgmstudio.model.limits import check_dimension
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Equality, Rule
from pgmstudio.model.validity import checked
from pgmstudio.model.variable import Variable


class Node(NamedTuple):
    """A rule that waits for the dimensions of its variables."""

    rule: Callable[[tuple[int, ...]], Rule]


Nodes: TypeAlias = Iterable[tuple[str | Sequence[str], Node | str]]

_NAMED = {
    "addition": Node(lambda shape: Addition(shape, len(shape) - 1)),
    "equality": Node(lambda shape: Equality((0,) * len(shape))),
}


def normal(mean: Any, covariance: Any, weights: Iterable[Any] = ()) -> Node:
    """The last variable is N(mean + Σ weights[i] · (variable i), covariance)."""
    if not isinstance(weights, Iterable):
        raise ModelError(_("Give the weights as a list, with one for each parent."))
    listed = tuple(weights)
    return Node(lambda shape: LinearGaussian(shape, listed, mean, covariance))


def gain(matrix: Any) -> Node:
    """The second variable is `matrix` times the first."""
    return Node(lambda shape: Gain(shape, len(shape) - 1, matrix))


def observed(value: Any, covariance: Any = None) -> Node:
    """The variable was seen to have this value: exactly, or through noise of this covariance."""
    return Node(lambda shape: Measurement(shape, value, covariance))


def gaussian_network(variables: Mapping[str, int], conditionals: Nodes) -> Document:
    """Each variable maps to its dimension; each conditional is (scope, `normal`), child last.

    >>> gaussian_network(
    ...     {"X": 1, "Y": 1}, [("X", normal(0, 4)), (["X", "Y"], normal(1, 1, weights=[2]))]
    ... ).factors[1].title
    'P(Y | X)'
    """
    return Document(_build(Kind.BAYESIAN_NETWORK, variables, conditionals), real=True)


def gaussian_graph(variables: Mapping[str, int], nodes: Nodes) -> Document:
    """A Forney graph of `normal`, `gain`, `observed`, "addition" and "equality", outputs last.

    A variable with more than two nodes gets an equality node and copies.
    """
    return Document(forney_form(_build(Kind.FACTOR_GRAPH, variables, nodes))[0], real=True)


def _variable(id: int, name: str, dimension: int) -> Variable:
    if not isinstance(dimension, Integral):
        message = _("Give {name} a dimension: 1 for a scalar. No variable here can be discrete.")
        raise ModelError(message.format(name=name))
    check_dimension(dimension, name)
    return Variable(id, str(name), (), dimension=int(dimension))


def _build(kind: Kind, variables: Mapping[str, int], nodes: Nodes) -> Model:
    refusal = _("Give the variables as a dict, and the nodes as a list of (scope, node) pairs.")
    pairs = checked_pairs(nodes, refusal)
    if not isinstance(variables, Mapping):
        raise ModelError(refusal)
    model = Model(kind, [_variable(id, *item) for id, item in enumerate(variables.items())])
    names, factors = potential_names(kind), []
    for id, (scope, node) in enumerate(pairs, model.next_id):
        if not isinstance(scope, Sequence) or not scope:
            raise ModelError(_("Give a scope as a list of names, with the output last."))
        listed = [scope] if isinstance(scope, str) else list(map(str, scope))
        members = tuple(map(model.variable, listed))
        try:
            rule = _rule(node, dimensions(members), model.directed)
        except ModelError as error:
            raise ModelError(f"{factor_title(listed, model.directed)}: {error}") from None
        name = "" if model.directed else RULE_SIGNS.get(type(rule)) or next(names)
        factors.append(Factor(id, members, rule, model.directed, name))
    model = checked(model.changed(factors=factors))
    model.require_filled()
    return model


def _rule(node: Node | str, shape: tuple[int, ...], directed: bool) -> Rule:
    known = _NAMED.get(node) if isinstance(node, str) else node
    if not isinstance(known, Node):
        raise ModelError(_("A node is normal(…), gain(…), observed(…), “addition” or “equality”."))
    rule = known.rule(shape)
    if not isinstance(rule, LinearGaussian):
        if directed:
            raise ModelError(_("In a Bayesian network every node is normal(…)."))
        return rule
    return rule if directed or rule.weights else Source(shape, rule.offset, rule.covariance)
