"""A factor: a function of some variables, which may be one variable's conditional table."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError, NeedsDiscrete, TooLarge
from pgmstudio.model.limits import table_size
from pgmstudio.model.rules import Rule
from pgmstudio.model.table import FactorKind, Floats, Table
from pgmstudio.model.variable import Variable

ROW_SUM_TOLERANCE = 1e-9
MAX_AXES = 64
_SMALL_TABLE = 64


@dataclass(frozen=True, init=False)
class Factor:
    """When `conditional`, the last variable is the child and the others are its parents.

    One that `normalises` is a chain component's 1/Z(parents): derived, and no part of the drawing.
    """

    id: int
    variables: tuple[Variable, ...]
    kind: FactorKind
    conditional: bool
    name: str
    normalises: bool
    ids: tuple[int, ...] = field(init=False, repr=False, compare=False)
    shape: tuple[int, ...] = field(init=False, repr=False, compare=False)
    size: int = field(init=False, repr=False, compare=False)

    def __init__(
        self,
        id: int,
        variables: tuple[Variable, ...],
        kind: FactorKind,
        conditional: bool = False,
        name: str = "",
        normalises: bool = False,
    ) -> None:
        counts = {}
        for variable in variables:
            counts[variable.id] = len(variable.states)
        shape = tuple(counts.values())
        size = math.prod(shape)
        # A frozen class's own way of setting fields, one by one, takes twice as long.
        fields = {
            "id": id,
            "variables": variables,
            "kind": kind,
            "conditional": conditional,
            "name": name,
            "normalises": normalises,
            "ids": tuple(counts),
            "shape": shape,
            "size": size,
        }
        object.__setattr__(self, "__dict__", fields)
        if len(shape) < len(variables):
            raise ModelError(_("{title} names a variable twice.").format(title=self.title))
        if not (size and isinstance(kind, Table)):
            check_joinable(kind, variables)
        elif kind.entries.size != size:
            raise ModelError(
                _("{title} needs {wanted:,} numbers, not {given:,}.").format(
                    title=self.title, wanted=table_size(shape, self.title), given=kind.entries.size
                )
            )

    def over(self, variables: Iterable[Variable]) -> "Factor":
        """The same numbers, on variables that stand in for its own."""
        rest = self.kind, self.conditional, self.name, self.normalises
        return Factor(self.id, tuple(variables), *rest)

    @property
    def scope(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def child(self) -> Variable | None:
        return self.variables[-1] if self.conditional else None

    @property
    def parents(self) -> tuple[Variable, ...]:
        return self.variables[:-1] if self.conditional else ()

    @property
    def values(self) -> Floats:
        """A read-only array with one axis for each variable."""
        if not self.size:
            raise NeedsDiscrete
        if len(self.variables) > MAX_AXES:
            raise TooLarge(_("An array has at most 64 axes; read this factor's rows instead."))
        return self.kind.entries.reshape(self.shape)

    @property
    def rows(self) -> Floats:
        """A conditional table's row for each parent configuration; a potential's one column."""
        return self.kind.entries.reshape(-1, self.shape[-1] if self.conditional else 1)

    @property
    def row_variables(self) -> tuple[Variable, ...]:
        return self.parents if self.conditional else self.variables

    @property
    def rule_fault(self) -> str:
        """What is wrong with a rule's own numbers, found without building its table."""
        return self.kind.fault(self.variables) if isinstance(self.kind, Rule) else ""

    @property
    def known_finished(self) -> bool:
        """Whether it is a table that needs no look at its rows."""
        kind = self.kind
        return (
            isinstance(kind, Table)
            and kind.filled
            and (not self.conditional or kind.checked_width == self.shape[-1])
        )

    @cached_property
    def faulty_rows(self) -> NDArray[np.intp]:
        """The rows of a conditional table that do not sum to 1."""
        has_rows = self.conditional and self.size and not self.known_finished
        if not has_rows or not (isinstance(self.kind, Table) or self.rule_fault):
            return np.empty(0, np.intp)
        faulty = _not_summing_to_one(self.rows)
        if isinstance(self.kind, Table) and not faulty.size:
            self.kind.checked_width = self.shape[-1]
        return faulty

    @property
    def title(self) -> str:
        return factor_title(self.scope, self.conditional, self.name)


def _not_summing_to_one(rows: Floats) -> NDArray[np.intp]:
    return np.flatnonzero(np.abs(rows.sum(axis=1) - 1) > ROW_SUM_TOLERANCE)


def mark_sound_tables(factors: Iterable[Factor]) -> None:
    """Sum the rows of small tables together, since numpy's calls cost more than such a table."""
    by_width: dict[int, list[Table]] = {}
    for factor in factors:
        if factor.conditional and factor.size <= _SMALL_TABLE and isinstance(factor.kind, Table):
            by_width.setdefault(factor.shape[-1], []).append(factor.kind)
    for width, tables in by_width.items():
        rows = np.concatenate([table.entries for table in tables]).reshape(-1, width)
        if not _not_summing_to_one(rows).size:
            for table in tables:
                table.checked_width = width


def check_joinable(kind: FactorKind, variables: Sequence[Variable]) -> None:
    """Refuse discrete and real variables together, or either on the other's kind of factor."""
    real = next((variable for variable in variables if variable.dimension), None)
    discrete = next((variable for variable in variables if not variable.dimension), None)
    if real and discrete:
        message = _("A factor cannot join {a}, which is discrete, and {b}, which is Gaussian.")
        raise ModelError(message.format(a=discrete.name, b=real.name))
    if real and (isinstance(kind, Table) or (isinstance(kind, Rule) and not kind.joins_real)):
        message = _("{name} is Gaussian, so it needs a Gaussian node, not a discrete factor.")
        raise ModelError(message.format(name=real.name))
    if discrete and isinstance(kind, Rule) and not kind.joins_discrete:
        message = _("{name} is discrete, so it cannot join a Gaussian node.")
        raise ModelError(message.format(name=discrete.name))


def factor_title(scope: Sequence[str], conditional: bool, name: str = "") -> str:
    """
    >>> factor_title(["B", "E", "A"], conditional=True)
    'P(A | B, E)'
    """
    shown = list(scope[:-1] if conditional else scope)
    listed = ", ".join(shown if len(shown) <= 8 else [*shown[:7], "…"])
    if conditional:
        return f"{name or 'P'}({scope[-1]}{' | ' if shown else ''}{listed})"
    return f"{name or 'f'}({listed})"


def configuration(variables: Sequence[Variable], row: int) -> list[int]:
    """The state index of each variable in that row, the last changing fastest."""
    states = []
    for variable in reversed(variables):
        row, state = divmod(row, len(variable.states))
        states.append(state)
    return states[::-1]


def neutral_table(variables: Sequence[Variable], conditional: bool, filled: bool = True) -> Table:
    """Uniform rows for a conditional table, ones for a potential."""
    shape = [len(variable.states) for variable in variables]
    size = table_size(shape, factor_title([v.name for v in variables], conditional))
    return Table(np.full(size, 1 / shape[-1] if conditional else 1.0), filled=filled)
