"""What a search is asked to do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from numbers import Real

from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known, require_seed, require_whole
from pgmstudio.model.errors import ModelError

MAX_ROUNDS = 10**7
MAX_POPULATION = 500


class Strategy(StrEnum):
    ICM = "icm"
    ANNEALING = "annealing"
    GENETIC = "genetic"


class Start(StrEnum):
    FINDINGS = "findings"
    """Each variable's best state by the factors that it shares with observed variables only.

    In a Bayesian network, parents come first and then count as observed.
    """
    RANDOM = "random"


@dataclass(frozen=True)
class SearchOptions:
    rounds: int = 1000
    """Sweeps or generations. ICM stops sooner if a sweep changes nothing."""
    seed: int | None = None
    """None takes a fresh one, which the result reports."""
    start: Start | Mapping[str, str | int] = Start.FINDINGS
    """States by name count as findings while the rest of the start is chosen."""
    temperature: float = 2.0
    final_temperature: float = 0.1
    population: int = 40

    def __post_init__(self) -> None:
        require_whole("rounds", self.rounds, 1, MAX_ROUNDS)
        require_whole("population", self.population, 2, MAX_POPULATION)
        require_seed(self.seed)
        if not isinstance(self.start, Mapping):
            require_known(self.start, list(Start))
        for value in (self.temperature, self.final_temperature):
            if not (isinstance(value, Real) and 0 < float(value) < math.inf):
                message = _("A temperature is a number above 0, not {value}.")
                raise ModelError(message.format(value=repr(value)))
        if self.final_temperature > self.temperature:
            message = _("The final temperature, {last:g}, is above the first, {first:g}.")
            raise ModelError(message.format(last=self.final_temperature, first=self.temperature))

    def temperature_in(self, sweep: int) -> float:
        """It falls by the same factor from each sweep to the next."""
        share = sweep / max(self.rounds - 1, 1)
        return float(self.temperature ** (1 - share) * self.final_temperature**share)
