"""What queries return, whichever method answered."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats

LARGEST_R_HAT = 1.05
FEWEST_EFFECTIVE = 50

Found: TypeAlias = tuple[dict[int, int], float]
"""States by variable id, and ln of their weight."""


class Convergence(NamedTuple):
    """How an iterative method ended. A `period` above 1 means that it oscillates.

    Gaussian messages have `stalled` if they stopped changing with a belief on a loop still flat.
    """

    converged: bool
    rounds: int
    residual: float
    period: int | None = None
    stalled: bool = False


class Searched(NamedTuple):
    """How a search for the MAP ended. It has converged if no change of one variable would help."""

    converged: bool
    rounds: int
    seed: int


class Sampled(NamedTuple):
    """How far a sampler's estimate can be trusted."""

    samples: int
    seed: int
    effective: float
    """The least effective sample size of any state."""
    margin: float
    """The furthest that any state's 95% interval reaches from its estimate."""
    r_hat: float | None = None
    """The largest split R-hat of any state, once chains are long enough to have one."""
    acceptance: float | None = None
    """The share of tries or proposals that were accepted."""
    trapped: tuple[str, ...] = ()
    """Variables that zeros tie together, and that the chain was told to move apart."""
    out_of_budget: bool = False
    may_cycle: bool = False
    """Every flip was accepted, so the chain may be periodic."""

    @property
    def chains_disagree(self) -> bool:
        return self.r_hat is not None and self.r_hat > LARGEST_R_HAT

    @property
    def too_few(self) -> bool:
        return self.effective < FEWEST_EFFECTIVE

    @property
    def converged(self) -> bool:
        """Whether no diagnostic objects."""
        flawed = self.trapped or self.out_of_budget or self.may_cycle
        return not (flawed or self.chains_disagree or self.too_few)


class Answer:
    """Only an approximate method has a `convergence`."""

    __slots__ = ()
    convergence: Convergence | Sampled | Searched | None

    @property
    def exact(self) -> bool:
        return self.convergence is None

    @property
    def converged(self) -> bool:
        return self.convergence is None or self.convergence.converged


class Beliefs(Answer, Mapping[str, Floats]):
    """Each variable's marginal, in state order.

    `log_z` is ln Z with the evidence applied: a lower bound on it if `is_bound`, and NaN from a
    Markov chain, which does not estimate it.
    """

    __slots__ = ("_slices", "convergence", "flat", "is_bound", "log_z")
    convergence: Convergence | Sampled | None

    def __init__(
        self,
        model: Model,
        flat: Floats,
        log_z: float,
        convergence: Convergence | Sampled | None = None,
        is_bound: bool = False,
    ) -> None:
        self.is_bound = is_bound
        self._slices = model.state_slices
        self.flat = flat
        self.log_z = log_z
        self.convergence = convergence

    def __getitem__(self, name: str) -> Floats:
        return self.flat[self._slices[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)

    def __repr__(self) -> str:
        return f"Beliefs({dict(self)}, log_z={self.log_z}, exact={self.exact})"


@dataclass(frozen=True)
class Best(Answer):
    """A most probable assignment, name to state, and ln of its unnormalised weight."""

    assignment: Mapping[str, str]
    log_weight: float
    convergence: Convergence | Searched | None = None

    @classmethod
    def of(
        cls,
        model: Model,
        states: Mapping[int, int],
        log_weight: float,
        convergence: Convergence | Searched | None = None,
    ) -> "Best":
        variables = model.variable_by_id.items()
        named = {v.name: v.states[states[id]] for id, v in variables if id in states}
        return cls(named, log_weight, convergence)

    def states_in(self, model: Model) -> dict[int, int]:
        """By id, for the variables and states that the model has."""
        found = ((model.variables.get(name), state) for name, state in self.assignment.items())
        return {v.id: v.states.index(state) for v, state in found if v and state in v.states}
