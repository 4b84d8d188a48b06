"""The rows of a fitted table by name, whether they are configurations or a noisy node's causes."""

from functools import cached_property

import numpy as np

from pgmstudio.explain.text import assigned, pretty, symbol
from pgmstudio.i18n import _
from pgmstudio.learning.noisy_fit import free_causes
from pgmstudio.learning.tables import Family
from pgmstudio.model.factor import configuration
from pgmstudio.model.noisy import Cause, NoisyMax
from pgmstudio.model.table import FactorKind, Floats


class Rows:
    """A cell's number counts along each row in turn."""

    def __init__(self, family: Family) -> None:
        self.family = family
        *self.parents, self.child = family.current.variables
        self.count, self.width = family.estimate.counts.shape
        kind = family.kind
        self.causes: list[Cause] = free_causes(kind) if isinstance(kind, NoisyMax) else []

    def given(self, row: int) -> dict[int, int]:
        """The state that each parent has in this row, by its place. A cause names one at most."""
        if self.causes:
            return dict(filter(None, [self.causes[row]]))
        return dict(enumerate(configuration(self.parents, row)))

    def named(self, row: int) -> dict[str, str]:
        return {self.parents[p].name: self.parents[p].states[s] for p, s in self.given(row).items()}

    def condition(self, row: int) -> str:
        if self.causes and self.causes[row] is None:
            return _("the leak")
        given = ((self.parents[place], state) for place, state in self.given(row).items())
        return ", ".join(assigned(v, state) for v, state in given)

    def probability(self, row: int, *states: int) -> str:
        """Such as P(A = yes | B = no)."""
        outcome = _(" or ").join(pretty(self.child.states[state]) for state in states[:4])
        given = self.condition(row)
        if self.causes:
            given = _("{cause} alone").format(cause=given)
        more = " …" * (len(states) > 4)
        return f"P({symbol(self.child)} = {outcome}{more}{' | ' * bool(given)}{given})"

    def _numbers(self, kind: FactorKind) -> Floats:
        if isinstance(kind, NoisyMax):
            return np.array([kind.row(cause) for cause in self.causes])
        return kind.entries.reshape(self.count, self.width)

    @cached_property
    def current(self) -> Floats:
        return self._numbers(self.family.current.kind)

    @cached_property
    def proposed(self) -> Floats:
        return self._numbers(self.family.kind)
