"""Models written down whole, in a script."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.model.causes import Recipe
from pgmstudio.model.document import Document
from pgmstudio.model.edits import RULE_SIGNS, family_name, potential_names
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor, factor_title
from pgmstudio.model.forney import forney_form
from pgmstudio.model.limits import check_model_size, check_state_count, table_size
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import RULES
from pgmstudio.model.table import Table
from pgmstudio.model.validity import checked
from pgmstudio.model.variable import Variable

_Pair = TypeVar("_Pair")
States: TypeAlias = Mapping[str, int | Sequence[str]]
Tables: TypeAlias = Iterable[tuple[str | Sequence[str], ArrayLike | Recipe]]


def bayesian_network(variables: States, tables: Tables) -> Document:
    """Each variable maps to its states or their number; each table is (scope, values), child last.

    >>> bayesian_network(
    ...     {"Rain": ["no", "yes"], "Wet": 2},
    ...     [("Rain", [0.8, 0.2]), (["Rain", "Wet"], [[0.9, 0.1], [0.2, 0.8]])],
    ... ).factors[1].title
    'P(Wet | Rain)'
    """
    return build(Kind.BAYESIAN_NETWORK, variables, tables)


def markov_network(variables: States, potentials: Tables) -> Document:
    """As `bayesian_network`, but the tables are any numbers that are not negative."""
    return build(Kind.MARKOV_NETWORK, variables, potentials)


def factor_graph(variables: States, factors: Tables) -> Document:
    """As `markov_network`, with a square for each factor. Values may be "equality" or "parity"."""
    return build(Kind.FACTOR_GRAPH, variables, factors)


def forney_graph(variables: States, factors: Tables) -> Document:
    """As `factor_graph`. A variable with more than two factors gets an equality node and copies."""
    return Document(forney_form(factor_graph(variables, factors).model)[0])


def chain_graph(variables: States, tables: Tables, potentials: Tables) -> Document:
    """Tables give the arrows, as in `bayesian_network`, and potentials the undirected edges."""
    return build(Kind.CHAIN_GRAPH, variables, tables, potentials)


def build(kind: Kind, variables: States, tables: Tables, potentials: Tables = ()) -> Document:
    refusal = _("Give the variables as a dict, and the tables as a list of (scope, values) pairs.")
    if not isinstance(variables, Mapping):
        raise ModelError(refusal)
    check_model_size(len(variables), 0)
    model = Model(kind, [_variable(id, *item) for id, item in enumerate(variables.items())])
    names = potential_names(kind)
    given = [
        *((model.has_arrows, pair) for pair in checked_pairs(tables, refusal)),
        *((False, pair) for pair in checked_pairs(potentials, refusal)),
    ]
    factors = [
        factor_over(
            model.variable,
            id,
            conditional,
            family_name(kind) if conditional else next(names),
            *pair,
        )
        for id, (conditional, pair) in enumerate(given, model.next_id)
    ]
    model = checked(model.changed(factors=factors))
    model.require_finished()
    return Document(model)


def checked_pairs(pairs: Iterable[_Pair], refusal: str) -> list[_Pair]:
    listed = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in listed):
        raise ModelError(refusal)
    return listed


def _variable(id: int, name: str, states: int | Sequence[str]) -> Variable:
    if isinstance(states, int | np.integer):
        check_state_count(states, name)
        return Variable(id, str(name), tuple(map(str, range(states))))
    if isinstance(states, str | set | frozenset) or not isinstance(states, Iterable):
        raise ModelError(_("Give {name} a list of states, or their number.").format(name=name))
    return Variable(id, str(name), tuple(map(str, states)))


def factor_over(
    named: Callable[[str], Variable],
    id: int,
    conditional: bool,
    name: str,
    scope: str | Sequence[str],
    values: ArrayLike | Recipe,
) -> Factor:
    if isinstance(scope, set | frozenset):
        raise ModelError(_("Give a scope as a list: a set has no order for the table's axes."))
    several = isinstance(scope, Iterable) and not isinstance(scope, str)
    scope = list(map(str, scope)) if several else [str(scope)]
    if conditional and not scope:
        raise ModelError(_("A conditional table needs a variable."))
    variables = tuple(map(named, scope))
    shape = tuple(len(variable.states) for variable in variables)
    title = factor_title(scope, conditional, name)
    if isinstance(values, Recipe):
        if not conditional:
            raise ModelError(_("A noisy or deterministic node needs a model with arrows."))
        try:
            return Factor(id, variables, values.rule_for(variables), conditional, name)
        except ModelError as error:
            raise ModelError(f"{title}: {error}") from None
    if isinstance(values, str) and values in RULES and not conditional:
        return Factor(id, variables, RULES[values](shape), name=RULE_SIGNS.get(RULES[values], name))
    size = table_size(shape, title)
    try:
        table = Table(values)
    except ModelError as error:
        raise ModelError(f"{title}: {error}") from None
    # A transposed array has the right size, so only its shape can give it away.
    as_rows = (size // shape[-1], shape[-1]) if shape else ()
    if np.shape(values) not in (shape, (size,), as_rows):
        raise ModelError(
            _("{title} needs an array of shape {wanted}, not {given}.").format(
                title=title, wanted=shape, given=np.shape(values)
            )
        )
    return Factor(id, variables, table, conditional, name)
