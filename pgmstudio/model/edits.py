"""Edits of a model: pure functions that share whatever they do not touch."""

import itertools
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.model import axes
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor, neutral_table
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.table import Table
from pgmstudio.model.variable import DEFAULT_STATES, Variable

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def unused_name(taken: Collection[str], stem: str = "X", first: int = 1) -> str:
    return next(name for n in itertools.count(first) if (name := f"{stem}{n}") not in taken)


def potential_names(kind: Kind, taken: Collection[str] = ()) -> Iterator[str]:
    letter = "φ" if kind is Kind.MARKOV_NETWORK else "f"
    names = (letter + str(number).translate(_SUBSCRIPTS) for number in itertools.count(1))
    return (name for name in names if name not in taken)


def add_variable(model: Model, name: str, states: Sequence[str] = DEFAULT_STATES) -> Model:
    """The new variable's id is `model.next_id`."""
    variable = Variable(model.next_id, name, tuple(states))
    factors = list(model.factors)
    if model.directed:
        factors.append(Factor(variable.id + 1, (variable,), neutral_table([variable], True), True))
    return model.changed([*model.variables.values(), variable], factors)


def add_potential(model: Model, ids: Sequence[int]) -> Model:
    """A potential of ones over these variables; its id is `model.next_id`."""
    if model.directed:
        raise ModelError(_("In a Bayesian network each variable brings its own table."))
    if model.kind is Kind.MARKOV_NETWORK:
        if not ids:
            raise ModelError(_("Select the variables of a clique first."))
        edges = set(model.edges)
        for a, b in itertools.combinations(sorted(ids), 2):
            if (a, b) not in edges:
                raise ModelError(
                    _("A potential needs a clique, and no edge joins {a} and {b}.").format(
                        a=model.variable_by_id[a].name, b=model.variable_by_id[b].name
                    )
                )
    return _with_potentials(model, [ids])


def _with_potentials(model: Model, scopes: Iterable[Sequence[int]]) -> Model:
    names = potential_names(model.kind, {factor.name for factor in model.factors})
    factors = list(model.factors)
    for id, scope in enumerate(scopes, model.next_id):
        variables = tuple(model.variable_by_id[member] for member in scope)
        factors.append(Factor(id, variables, neutral_table(variables, False), name=next(names)))
    return model.changed(factors=factors)


def replace_factor(model: Model, factor: Factor) -> Model:
    return model.changed(factors=[factor if f.id == factor.id else f for f in model.factors])


def set_table(model: Model, factor_id: int, entries: ArrayLike) -> Model:
    """Rows need not sum to 1 yet: answers wait until they do."""
    return replace_factor(model, replace(model.factor_by_id[factor_id], kind=Table(entries)))


def rename_factor(model: Model, factor_id: int, name: str) -> Model:
    if not name.strip():
        raise ModelError(_("A factor needs a name."))
    if any(factor.name == name and factor.id != factor_id for factor in model.factors):
        raise ModelError(_("There is already a factor called “{name}”.").format(name=name))
    return replace_factor(model, replace(model.factor_by_id[factor_id], name=name))


def reorder_scope(model: Model, factor_id: int, ids: Sequence[int]) -> Model:
    """Put a table's parents, or a potential's variables, in this order."""
    factor = model.factor_by_id[factor_id]
    return replace_factor(model, axes.reorder(factor, [*ids, *factor.ids[len(ids) :]]))


def replace_variable(
    model: Model, variable: Variable, sources: Sequence[int | None] | None = None
) -> Model:
    """Swap in a renamed or relabelled variable; with `sources` (see `axes.restate`), new states."""

    def swapped(variables: Iterable[Variable]) -> tuple[Variable, ...]:
        return tuple(variable if old.id == variable.id else old for old in variables)

    def updated(factor: Factor) -> Factor:
        if variable.id not in factor.ids:
            return factor
        if sources is None:
            return replace(factor, variables=swapped(factor.variables))
        return axes.restate(factor, variable, sources)

    return model.changed(swapped(model.variables.values()), map(updated, model.factors))


def retitle(model: Model, id: int, part: str, text: str) -> Model:
    """Set a variable's `name`, `label` or `comment`."""
    changes: dict[str, Any] = {part: text}
    return replace_variable(model, replace(model.variable_by_id[id], **changes))


def check_edge(model: Model, source: int, target: int) -> None:
    """Raise the reason why `connect` would refuse, without building any table."""
    if source == target:
        raise ModelError(_("A node cannot be joined to itself."))
    ends = [model.factor_by_id[id] for id in (source, target) if id in model.factor_by_id]
    if len(ends) == 2:
        raise ModelError(_("An edge joins a factor to a variable, never two factors."))
    if ends and model.kind is not Kind.FACTOR_GRAPH:
        raise ModelError(_("In this model, edges join variables."))
    if model.directed and (path := _directed_path(model, target, source)):
        raise model.cycle_error([source, *path[:-1]])
    if not {(source, target), (target, source)}.isdisjoint(model.edges):
        raise ModelError(_("These two are already joined."))
    if growing := _growing_factor(model, source, target):
        axes.widened_scope(*growing)


def _growing_factor(model: Model, source: int, target: int) -> tuple[Factor, Variable] | None:
    if model.directed:
        return model.cpt_of[target], model.variable_by_id[source]
    for factor, variable in ((source, target), (target, source)):
        if factor in model.factor_by_id:
            return model.factor_by_id[factor], model.variable_by_id[variable]
    return None


def _directed_path(model: Model, start: int, goal: int) -> list[int]:
    came_from = {start: start}
    queue = deque([start])
    while queue and goal not in came_from:
        node = queue.popleft()
        for child in model.children[node]:
            if child not in came_from:
                came_from[child] = node
                queue.append(child)
    path = [goal] if goal in came_from else []
    while path and path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def connect(model: Model, source: int, target: int) -> Model:
    """Add a parent, or a factor's variable; two undirected variables get a pairwise potential."""
    check_edge(model, source, target)
    if growing := _growing_factor(model, source, target):
        return replace_factor(model, axes.repeat_over(*growing))
    return _with_potentials(model, [(source, target)])


def remove(
    model: Model, nodes: Collection[int] = (), edges: Iterable[tuple[int, int]] = ()
) -> Model:
    """Delete variables, potentials and edges (as in `Model.edges`) in one step.

    A table that loses a variable is averaged over it.
    """
    gone = set(nodes)
    cut = [edge for edge in edges if gone.isdisjoint(edge)]
    dropped: dict[int, set[int]] = {f.id: gone.intersection(f.ids) for f in model.factors}
    if model.kind is not Kind.MARKOV_NETWORK:
        for a, b in cut:
            factor_id, variable_id = (model.cpt_of[b].id, a) if model.directed else (a, b)
            dropped[factor_id].add(variable_id)
    factors = []
    for factor in model.factors:
        if not _goes_too(model, factor, gone):
            for id in sorted(dropped[factor.id]):
                factor = axes.average_over(factor, id)
            factors.append(factor)
    result = model.changed([v for v in model.variables.values() if v.id not in gone], factors)
    if model.kind is Kind.MARKOV_NETWORK:
        # Deleting a clique's potential should not rub out the clique's edges.
        cliques = [f.ids for f in model.factors if f.id in gone and len(f.ids) > 2]
        pairs = {p for ids in cliques for p in itertools.combinations(sorted(set(ids) - gone), 2)}
        result = _cut_markov_edges(_with_potentials(result, sorted(pairs - set(result.edges))), cut)
    return result


def _goes_too(model: Model, factor: Factor, gone: set[int]) -> bool:
    if factor.conditional:
        return factor.ids[-1] in gone
    remaining = sum(id not in gone for id in factor.ids)
    needed = 2 if model.kind is Kind.MARKOV_NETWORK else 1
    return factor.id in gone or remaining < min(needed, len(factor.ids))


def _cut_markov_edges(model: Model, edges: Iterable[tuple[int, int]]) -> Model:
    pairwise = set()
    for a, b in edges:
        for factor in model.factors_of[a]:
            if b in factor.ids and len(factor.ids) > 2:
                raise ModelError(
                    _("{title} covers the edge {a}–{b}. Delete that potential first.").format(
                        title=factor.title,
                        a=model.variable_by_id[a].name,
                        b=model.variable_by_id[b].name,
                    )
                )
            if b in factor.ids:
                pairwise.add(factor.id)
    return model.changed(factors=[f for f in model.factors if f.id not in pairwise])
