"""What queries return, whichever method answered."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats


class Convergence(NamedTuple):
    """How an iterative method ended. A `period` above 1 means that it oscillates."""

    converged: bool
    rounds: int
    residual: float
    period: int | None = None


class Beliefs(Mapping[str, Floats]):
    """Each variable's marginal, in state order. `log_z` is ln Z with the evidence applied."""

    __slots__ = ("_slices", "convergence", "flat", "log_z")

    def __init__(
        self, model: Model, flat: Floats, log_z: float, convergence: Convergence | None = None
    ) -> None:
        self._slices = model.state_slices
        self.flat = flat
        self.log_z = log_z
        self.convergence = convergence

    @property
    def exact(self) -> bool:
        return self.convergence is None

    @property
    def converged(self) -> bool:
        return self.convergence is None or self.convergence.converged

    def __getitem__(self, name: str) -> Floats:
        return self.flat[self._slices[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)

    def __repr__(self) -> str:
        return f"Beliefs({dict(self)}, log_z={self.log_z}, exact={self.exact})"


@dataclass(frozen=True)
class Best:
    """A most probable assignment, name to state, and ln of its unnormalised weight."""

    assignment: Mapping[str, str]
    log_weight: float
    convergence: Convergence | None = None

    @property
    def exact(self) -> bool:
        return self.convergence is None

    @classmethod
    def of(
        cls,
        model: Model,
        states: Mapping[int, int],
        log_weight: float,
        convergence: Convergence | None = None,
    ) -> "Best":
        variables = model.variable_by_id.items()
        named = {v.name: v.states[states[id]] for id, v in variables if id in states}
        return cls(named, log_weight, convergence)
