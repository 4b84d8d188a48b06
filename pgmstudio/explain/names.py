"""Short names for formulas and tables, as a lecturer would choose them."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from pgmstudio.explain.text import cut_short, lowered, pretty, state_of, symbol
from pgmstudio.model.factor import Factor, factor_title
from pgmstudio.model.variable import Variable

SMALL_MODEL = 26
"""With up to so many variables, one set of abbreviations serves a whole run."""

_SHORT_ENOUGH = 3
_MOST_IN_A_KEY = 12
_NUMBERED = re.compile(r"\w[\d₀-₉]+")


class Names:
    """Long names shrink to their initials, numbered where several share one.

    >>> names = Names([Variable(0, "Burglary"), Variable(1, "Rain"), Variable(2, "Road")])
    >>> list(names.short.values())
    ['B', 'R₁', 'R₂']

    A letter with a number stays, since another number would mislead.

    >>> names = Names([Variable(0, "x_1"), Variable(1, "x_100"), Variable(2, "xenon")])
    >>> list(names.short.values())
    ['x₁', 'x₁₀₀', 'x']
    """

    def __init__(self, variables: Iterable[Variable], abbreviate: bool = True) -> None:
        self._variables = {variable.id: variable for variable in variables}
        full = {id: symbol(variable) for id, variable in self._variables.items()}
        words = {id: name for id, name in full.items() if not _NUMBERED.fullmatch(name)}
        abbreviate &= any(len(name) > _SHORT_ENOUGH for name in words.values())
        long = {
            id: re.sub(r"^\W+(?=\w)", "", n)[0]
            for id, n in words.items()
            if abbreviate and len(n) > 2
        }
        taken, sharing = set(full.values()), Counter(long.values())
        self.short = dict(full)
        numbers = {initial: itertools.count(1) for initial in sharing}
        for id, initial in long.items():
            numbered = (initial + lowered(number) for number in numbers[initial])
            alone = sharing[initial] == 1 and initial not in taken
            self.short[id] = initial if alone else next(n for n in numbered if n not in taken)
            taken.add(self.short[id])

    def of(self, variable: Variable) -> str:
        return self.short.get(variable.id) or symbol(variable)

    def all(self, variables: Iterable[Variable], most: int = 8) -> str:
        names = [self.of(variable) for variable in variables]
        return ",".join(names if len(names) <= most else [*names[: most - 1], "…"])

    def assigned(self, variable: Variable, states: Mapping[int, int]) -> str:
        return f"{self.of(variable)}={state_of(variable, states)}"

    def factor(self, factor: Factor, observed: Mapping[int, int] | None = None) -> str:
        """With `observed`, those variables are written with their states."""
        observed = observed or {}
        scope = [
            self.assigned(v, observed) if v.id in observed else self.of(v) for v in factor.variables
        ]
        return (
            factor_title(scope, factor.conditional, pretty(factor.name))
            .replace(", ", ",")
            .replace(" | ", "|")
        )

    def key(self, variables: Iterable[Variable]) -> str:
        """What the abbreviations among these stand for."""
        distinct = {variable.id: variable for variable in variables}.values()
        meanings = (f"{self.of(v)}:\u00a0{symbol(v)}" for v in distinct if self.of(v) != symbol(v))
        return ",  ".join(cut_short(meanings, _MOST_IN_A_KEY))
