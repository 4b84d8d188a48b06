"""Edits of a model: pure functions that share whatever they do not touch."""

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.model import axes, forney
from pgmstudio.model.cycles import check_new_edge
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor, check_joinable, neutral_table
from pgmstudio.model.gaussian import Addition, Gain, LinearGaussian, Measurement, Source
from pgmstudio.model.limits import check_model_size
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Equality, Parity, Rule
from pgmstudio.model.table import Table
from pgmstudio.model.variable import DEFAULT_STATES, Variable
from pgmstudio.model.watch import UNWATCHED, Watch

RULE_SIGNS: dict[type[Rule], str] = {Equality: "=", Parity: "⊕", Addition: "+"}
_RULE_LETTERS: dict[type, str] = {Source: "N", Gain: "A", Measurement: "y"}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def unused_names(taken: Collection[str], stem: str, first: int = 1) -> Iterator[str]:
    return (name for n in itertools.count(first) if (name := f"{stem}{n}") not in taken)


def unused_name(taken: Collection[str], stem: str = "X", first: int = 1) -> str:
    return next(unused_names(taken, stem, first))


def potential_names(
    kind: Kind, taken: Collection[str] = (), rule: Rule | None = None
) -> Iterator[str]:
    letter = "f" if kind in (Kind.FACTOR_GRAPH, Kind.FORNEY_GRAPH) else "φ"
    letter = _RULE_LETTERS.get(type(rule), letter)
    names = (letter + str(number).translate(_SUBSCRIPTS) for number in itertools.count(1))
    return (name for name in names if name not in taken)


def add_variable(
    model: Model, name: str, states: Sequence[str] = DEFAULT_STATES, dimension: int = 0
) -> Model:
    """The new variable's id is `model.next_id`. With a `dimension` it is real."""
    new = Variable(0, name, () if dimension else tuple(states), dimension=dimension)
    return add_variables(model, [new])


def add_variables(model: Model, new: Iterable[Variable]) -> Model:
    """They get new ids and, where the model has arrows, each a table of its own."""
    variables, factors = list(model.variables.values()), list(model.factors)
    ids = itertools.count(model.next_id)
    for each in new:
        variables.append(variable := replace(each, id=next(ids)))
        if model.has_arrows:
            real = variable.dimension
            table = LinearGaussian.standard(real) if real else neutral_table([variable], True)
            factors.append(Factor(next(ids), (variable,), table, True, family_name(model.kind)))
    return model.changed(variables, factors)


def family_name(kind: Kind) -> str:
    """In a chain graph a variable's table is only one factor of its component's distribution."""
    return "ψ" if kind is Kind.CHAIN_GRAPH else ""


def add_potential(model: Model, ids: Sequence[int], rule: Rule | None = None) -> Model:
    """A factor on these variables, of ones or by a rule with no variables yet.

    Its id is `model.next_id`.
    """
    if model.directed:
        raise ModelError(_("In a Bayesian network each variable brings its own table."))
    if model.draws_factors:
        factor_id, model = model.next_id, with_potentials(model, [()])
        if rule:
            taken = {factor.name for factor in model.factors if factor.id != factor_id}
            name = RULE_SIGNS.get(type(rule)) or next(potential_names(model.kind, taken, rule))
            model = model.with_factor(Factor(factor_id, (), rule, name=name))
        for id in ids:
            model = connect(model, factor_id, id)
        return model
    if not ids:
        raise ModelError(_("Select the variables of a clique first."))
    for a, b in itertools.combinations(sorted(ids), 2):
        if b not in model.linked[a]:
            raise ModelError(
                _("A potential needs a clique, and no edge joins {a} and {b}.").format(
                    a=model.variable_by_id[a].name, b=model.variable_by_id[b].name
                )
            )
    return with_potentials(model, [ids])


def with_potentials(model: Model, scopes: Iterable[Sequence[int]]) -> Model:
    names = potential_names(model.kind, {factor.name for factor in model.factors})
    factors = list(model.factors)
    for id, scope in enumerate(scopes, model.next_id):
        variables = tuple(model.variable_by_id[member] for member in scope)
        factors.append(Factor(id, variables, neutral_table(variables, False), name=next(names)))
    return model.changed(factors=factors)


def set_table(model: Model, factor_id: int, entries: ArrayLike) -> Model:
    """Rows need not sum to 1 yet: answers wait until they do."""
    return model.with_factor(replace(model.factor_by_id[factor_id], kind=Table(entries)))


def rename_factor(model: Model, factor_id: int, name: str) -> Model:
    if not name.strip():
        raise ModelError(_("A factor needs a name."))
    if any(factor.name == name and factor.id != factor_id for factor in model.factors):
        raise ModelError(_("There is already a factor called “{name}”.").format(name=name))
    return model.with_factor(replace(model.factor_by_id[factor_id], name=name))


def reorder_scope(model: Model, factor_id: int, ids: Sequence[int]) -> Model:
    """Put a table's parents, or a potential's variables, in this order."""
    factor = model.factor_by_id[factor_id]
    return model.with_factor(axes.reorder(factor, [*ids, *factor.ids[len(ids) :]]))


def replace_variable(model: Model, variable: Variable) -> Model:
    """Swap in a renamed or relabelled variable."""
    return swapped(model, {variable.id: variable}, Factor.over)


def set_states(
    model: Model,
    ids: Collection[int],
    states: Sequence[str],
    sources: Sequence[int | None],
    watch: Watch = UNWATCHED,
) -> Model:
    """Give these variables new states; `sources` is as for `axes.restate`."""
    new = {id: replace(model.variable_by_id[id], states=tuple(states)) for id in ids}
    if all(list(sources) == list(range(len(model.variable_by_id[id].states))) for id in ids):
        return swapped(model, new, Factor.over, watch)
    tabled = (factor.variables for factor in model.factors if isinstance(factor.kind, Table))
    sizes = (math.prod([len(new.get(v.id, v).states) for v in scope]) for scope in tabled)
    check_model_size(len(model.variables), sum(sizes))

    def restated(factor: Factor, variables: tuple[Variable, ...]) -> Factor:
        changed = [id for id in factor.ids if id in new]
        if isinstance(factor.kind, Rule):
            return axes.refit(factor, variables, dict.fromkeys(changed, sources))
        for id in changed:
            factor = axes.restate(factor, new[id], sources)
        return factor

    return swapped(model, new, restated, watch)


def swapped(
    model: Model,
    new: Mapping[int, Variable],
    update: Callable[[Factor, tuple[Variable, ...]], Factor],
    watch: Watch = UNWATCHED,
) -> Model:
    changing = set(new)
    factors = [
        factor
        if changing.isdisjoint(factor.ids)
        else update(factor, tuple([new.get(v.id, v) for v in factor.variables]))
        for factor in watch.over(model.factors)
    ]
    return model.changed((model.variable_by_id | dict(new)).values(), factors)


def set_rule(model: Model, factor_id: int, **parameters: Any) -> Model:
    factor = model.factor_by_id[factor_id]
    assert isinstance(factor.kind, Rule)
    return model.with_factor(replace(factor, kind=replace(factor.kind, **parameters)))


def retitle(model: Model, id: int, part: str, text: str) -> Model:
    """Set a variable's `name`, `label` or `comment`."""
    changes: dict[str, Any] = {part: text}
    return replace_variable(model, replace(model.variable_by_id[id], **changes))


def check_edge(model: Model, source: int, target: int, arrow: bool = True) -> None:
    """Raise the reason why `connect` would refuse, without building any table."""
    if source == target:
        raise ModelError(_("A node cannot be joined to itself."))
    if not all(id in model.variable_by_id or id in model.factor_by_id for id in (source, target)):
        raise ModelError(
            _("This node is derived from others, so it cannot be joined. Reopen it if it is a box.")
        )
    ends = [model.factor_by_id[id] for id in (source, target) if id in model.factor_by_id]
    if len(ends) == 2:
        raise ModelError(_("An edge joins a factor to a variable, never two factors."))
    if ends and not model.draws_factors:
        raise ModelError(_("In this model, edges join variables."))
    if _joined(model, source, target):
        raise ModelError(_("These two are already joined."))
    if model.has_arrows:
        check_new_edge(model, source, target, arrow or model.directed)
    if growing := _growing_factor(model, source, target, arrow):
        axes.widened_scope(*growing)
    else:
        check_joinable(Table(1), [model.variable_by_id[id] for id in (source, target)])


def _joined(model: Model, source: int, target: int) -> bool:
    """In a Bayesian network an arrow the other way is better refused as a cycle."""
    if model.directed:
        return source in model.cpt_of[target].ids
    if not model.draws_factors:
        return target in model.adjacent(source)
    ends = ((source, target), (target, source))
    return any(a in model.factor_by_id and b in model.factor_by_id[a].ids for a, b in ends)


def _growing_factor(
    model: Model, source: int, target: int, arrow: bool
) -> tuple[Factor, Variable] | None:
    if model.directed or (arrow and model.has_arrows):
        return model.cpt_of[target], model.variable_by_id[source]
    for factor, variable in ((source, target), (target, source)):
        if factor in model.factor_by_id:
            return model.factor_by_id[factor], model.variable_by_id[variable]
    return None


def connect(model: Model, source: int, target: int, arrow: bool = True) -> Model:
    """Add a parent, or a factor's variable; two undirected variables get a pairwise potential.

    `arrow` matters in a chain graph. In a Forney graph a third factor gets a copy of the variable.
    """
    check_edge(model, source, target, arrow)
    growing = _growing_factor(model, source, target, arrow)
    if growing is None:
        return (
            add_potential(model, (source, target))
            if model.draws_factors
            else with_potentials(model, [(source, target)])
        )
    factor, variable = growing
    if model.kind is Kind.FORNEY_GRAPH and len(model.factors_of[variable.id]) == 2:
        model, copy = forney.branch(model, variable.id)
        variable = model.variable_by_id[copy]
    return model.with_factor(axes.repeat_over(factor, variable))
