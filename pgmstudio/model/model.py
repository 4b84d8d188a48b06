"""The immutable model: variables and factors, under the constraint of its kind."""

import difflib
import itertools
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from types import MappingProxyType

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError, NeedsDiscrete, UnfinishedTable
from pgmstudio.model.factor import Factor, configuration, mark_sound_tables
from pgmstudio.model.gaussian import Block, GaussianRule
from pgmstudio.model.ids import OWN
from pgmstudio.model.limits import check_model_size
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import giving_way


class Kind(StrEnum):
    BAYESIAN_NETWORK = "bayesian-network"
    MARKOV_NETWORK = "markov-network"
    FACTOR_GRAPH = "factor-graph"
    FORNEY_GRAPH = "forney-graph"
    CHAIN_GRAPH = "chain-graph"


_APART_FROM_FACTORS = ("kind", "variables", "variable_by_id", "next_id", "state_slices")
_OF_THE_GRAPH = ("parents", "children", "arrows", "linked", "edges", "factor_edges")
_SCOPE = ("ids", "conditional", "normalises")


class Model:
    """Variables and factors draw ids from one sequence, and an id is never used again.

    Models hash by identity, so caches keyed on one cost nothing to look up.
    """

    def __init__(
        self,
        kind: Kind,
        variables: Iterable[Variable] = (),
        factors: Iterable[Factor] = (),
        next_id: int = 0,
    ) -> None:
        by_name: dict[str, Variable] = {}
        self.variable_by_id: dict[int, Variable] = {}
        for variable in variables:
            if variable.name in by_name:
                raise ModelError(
                    _("There is already a variable called “{name}”.").format(name=variable.name)
                )
            by_name[variable.name] = self.variable_by_id[variable.id] = variable
        self.kind = kind
        self.variables: Mapping[str, Variable] = MappingProxyType(by_name)
        self.factors = tuple(factors)
        self.factor_by_id = {factor.id: factor for factor in self.factors}
        ids = [-1, *self.variable_by_id, *self.factor_by_id]
        if (last := max(ids)) >= OWN:
            last = max(id for id in ids if id < OWN)
        self.next_id = max(next_id, last + 1)

    def __reduce__(self) -> tuple[type["Model"], tuple[object, ...]]:
        return Model, (self.kind, tuple(self.variables.values()), self.factors, self.next_id)

    def __repr__(self) -> str:
        return f"<{self.kind}: {len(self.variables)} variables, {len(self.factors)} factors>"

    def changed(
        self, variables: Iterable[Variable] | None = None, factors: Iterable[Factor] | None = None
    ) -> "Model":
        return Model(
            self.kind,
            self.variables.values() if variables is None else variables,
            self.factors if factors is None else factors,
            self.next_id,
        )

    def with_factor(self, factor: Factor) -> "Model":
        """In place of the one with its id. Whatever is known of an unchanged graph is kept."""
        old, known = self.factor_by_id[factor.id], vars(self)
        same_graph = all(getattr(old, part) == getattr(factor, part) for part in _SCOPE)
        kept = (*_APART_FROM_FACTORS, *(_OF_THE_GRAPH if same_graph else ()))
        model = Model.__new__(Model)
        vars(model).update((name, known[name]) for name in kept if name in known)
        model.factor_by_id = self.factor_by_id | {factor.id: factor}
        model.factors = tuple(model.factor_by_id.values())
        return model

    def same_as(self, other: "Model") -> bool:
        return self is other or (
            self.kind == other.kind
            and self.factors == other.factors
            and list(self.variables.values()) == list(other.variables.values())
        )

    @property
    def directed(self) -> bool:
        return self.kind is Kind.BAYESIAN_NETWORK

    @property
    def has_arrows(self) -> bool:
        """Whether each variable has a table of its own, given its parents."""
        return self.kind in (Kind.BAYESIAN_NETWORK, Kind.CHAIN_GRAPH)

    @property
    def draws_factors(self) -> bool:
        return self.kind in (Kind.FACTOR_GRAPH, Kind.FORNEY_GRAPH)

    @cached_property
    def is_gaussian(self) -> bool:
        """Whether it has any real variable or Gaussian node."""
        return any(variable.dimension for variable in self.variables.values()) or any(
            isinstance(factor.kind, GaussianRule) for factor in self.factors if not factor.ids
        )

    def variable(self, name: str) -> Variable:
        """The variable of that name, or an error that suggests the nearest one."""
        if name in self.variables:
            return self.variables[name]
        message = _("There is no variable called “{name}”.").format(name=name)
        spellings = {v.title.casefold(): v.name for v in self.variables.values()}
        spellings |= {known.casefold(): known for known in self.variables}
        for near in difflib.get_close_matches(str(name).casefold(), spellings, n=1):
            message += " " + _("Did you mean “{name}”?").format(name=spellings[near])
        raise ModelError(message)

    @cached_property
    def factors_of(self) -> Mapping[int, Sequence[Factor]]:
        """The factors that touch each variable."""
        touching: dict[int, list[Factor]] = {id: [] for id in self.variable_by_id}
        for factor in self.factors:
            for id in factor.ids:
                touching[id].append(factor)
        return touching

    @cached_property
    def state_slices(self) -> Mapping[str, slice]:
        """Where each variable lies in an array of all states, one variable after another."""
        stops = list(itertools.accumulate(len(v.states) for v in self.variables.values()))
        return dict(zip(self.variables, map(slice, [0, *stops], stops), strict=False))

    @cached_property
    def cpt_of(self) -> Mapping[int, Factor]:
        return {factor.ids[-1]: factor for factor in self.factors if factor.conditional}

    @cached_property
    def parents(self) -> Mapping[int, tuple[int, ...]]:
        cpts = self.cpt_of
        return {id: cpts[id].ids[:-1] if id in cpts else () for id in self.variable_by_id}

    @cached_property
    def children(self) -> Mapping[int, Sequence[int]]:
        children: dict[int, list[int]] = {id: [] for id in self.variable_by_id}
        for child, parents in self.parents.items():
            for parent in parents:
                children[parent].append(child)
        return children

    @cached_property
    def arrows(self) -> tuple[tuple[int, int], ...]:
        return tuple((p, child) for child, parents in self.parents.items() for p in parents)

    @cached_property
    def potentials(self) -> tuple[Factor, ...]:
        return tuple(f for f in self.factors if not f.conditional and not f.normalises)

    @cached_property
    def linked(self) -> Mapping[int, set[int]]:
        """The variables that share a potential with each."""
        linked: dict[int, set[int]] = {id: set() for id in self.variable_by_id}
        for factor in self.potentials:
            for id in factor.ids:
                linked[id].update(other for other in factor.ids if other != id)
        return linked

    def adjacent(self, id: int) -> set[int]:
        return {*self.parents[id], *self.children[id], *self.linked[id]}

    @cached_property
    def edges(self) -> tuple[tuple[int, int], ...]:
        """The graph as drawn: (factor, variable), or (parent, child) then (lower id, higher id)."""
        if self.draws_factors:
            return self.factor_edges
        pairs = (itertools.combinations(sorted(factor.ids), 2) for factor in self.potentials)
        return (*self.arrows, *dict.fromkeys(itertools.chain.from_iterable(pairs)))

    @cached_property
    def factor_edges(self) -> tuple[tuple[int, int], ...]:
        """The factor graph's edges, as (factor, variable)."""
        return tuple((factor.id, id) for factor in self.factors for id in factor.ids)

    def check_size(self) -> None:
        sizes = [factor.size for factor in self.factors if isinstance(factor.kind, Table)]
        check_model_size(len(self.variables), sum(sizes))

    def require_discrete(self) -> None:
        if self.is_gaussian:
            raise NeedsDiscrete

    def require_finished(self) -> None:
        """What everything that reads tables asks first."""
        self.require_discrete()
        self.require_filled()

    def require_filled(self) -> None:
        """Raise `UnfinishedTable` for the first table that is missing or has a faulty row."""
        doubtful = [factor for factor in self.factors if not factor.known_finished]
        mark_sound_tables(doubtful)
        for factor in giving_way(doubtful):
            if factor.known_finished:
                continue
            if not factor.kind.filled and self.is_gaussian:
                raise UnfinishedTable(_lacking_edge_message(factor), factor.id)
            if not factor.kind.filled:
                message = _("{title} is not filled in yet.").format(title=factor.title)
                raise UnfinishedTable(message, factor.id)
            if fault := factor.rule_fault:
                place = f"{factor.title}: " if self.is_gaussian else ""
                raise UnfinishedTable(place + fault, factor.id)
            if factor.faulty_rows.size:
                row = int(factor.faulty_rows[0])
                raise UnfinishedTable(_faulty_row_message(factor, row), factor.id, row)


def _lacking_edge_message(factor: Factor) -> str:
    message = _("The node {name} has no edge yet. Drag from one of its handles.")
    if isinstance(factor.kind, Block) and factor.ids:
        message = (
            _("The node {name} has no output yet. Drag from it, or choose one in its editor.")
            if factor.kind.output is None
            else _("The node {name} has no input yet. Drag to it from another node.")
        )
    return message.format(name=factor.name)


def _faulty_row_message(factor: Factor, row: int) -> str:
    states = zip(factor.parents, configuration(factor.parents, row), strict=True)
    given = ", ".join(f"{parent.name} = {parent.states[state]}" for parent, state in states)
    message = (
        _("In {title}, the row for {given} sums to {total:.10g}, not 1.")
        if given
        else _("{title} sums to {total:.10g}, not 1.")
    )
    return message.format(title=factor.title, given=given, total=factor.rows[row].sum())
