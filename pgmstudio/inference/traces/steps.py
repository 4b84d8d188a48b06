"""What every trace is made of."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import NamedTuple, overload

from pgmstudio.inference.results import Convergence
from pgmstudio.inference.runner import Semiring
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats


class Arithmetic(StrEnum):
    SUM_PRODUCT = "sum-product"
    MAX_PRODUCT = "max-product"
    MAX_SUM = "max-sum"
    MIN_SUM = "min-sum"

    @property
    def maximises(self) -> bool:
        return self is not Arithmetic.SUM_PRODUCT

    @property
    def log_sign(self) -> int:
        """1 where the numbers are log-potentials, -1 where they are energies, otherwise 0."""
        return {Arithmetic.MAX_SUM: 1, Arithmetic.MIN_SUM: -1}.get(self, 0)

    @property
    def semiring(self) -> Semiring:
        return Semiring(self.maximises, logs=self.log_sign != 0)


class Origin(Enum):
    TABLE = auto()
    FINDING = auto()
    MESSAGE = auto()


class Action(Enum):
    SEND = auto()
    DECIDE = auto()


class Term(NamedTuple):
    """An input of a step. A message has a `sender` cluster, and the `step` that computed it."""

    factor: Factor
    origin: Origin
    sender: int | None = None
    step: int | None = None


class _Scores(NamedTuple):
    entries: Floats
    logs: Floats
    filled: bool = True


@dataclass(frozen=True)
class TraceStep:
    """`terms` and `outcome` are weights in any arithmetic; `inputs` and `result` are its numbers.

    A decision fixes the variables in `given` and picks `ties[0]` among the best rows of `outcome`.
    A loopy message is `normalised`, then keeps the share `damping` of the `previous` one.
    """

    action: Action
    arithmetic: Arithmetic
    terms: tuple[Term, ...]
    outcome: Factor
    source: int | None = None
    target: int | None = None
    given: Mapping[int, int] = field(default_factory=dict)
    ties: Sequence[int] = ()
    normalised: bool = False
    damping: float = 0.0
    previous: Factor | None = None

    @property
    def inputs(self) -> tuple[Factor, ...]:
        return tuple(self._in_own_numbers(term.factor) for term in self.terms)

    @property
    def result(self) -> Factor:
        return self._in_own_numbers(self.outcome)

    def _in_own_numbers(self, factor: Factor) -> Factor:
        sign, logs = self.arithmetic.log_sign, factor.kind.logs
        return replace(factor, kind=_Scores(sign * logs + 0.0, logs)) if sign else factor


class Stage(Enum):
    COLLECT = auto()
    DISTRIBUTE = auto()
    ROUND = auto()
    TRACEBACK = auto()


class Phase(NamedTuple):
    """`subject` is the root cluster of a pass, or the number of a round."""

    stage: Stage
    steps: range
    subject: int | None = None


class Trace(Sequence[TraceStep]):
    """A run whose steps are built when asked for. Position `p` is after `p` steps."""

    def __init__(self, model: Model, evidence: Evidence, arithmetic: Arithmetic) -> None:
        self.model = model
        self.evidence = evidence
        self.arithmetic = arithmetic
        self.phases: list[Phase] = []
        self.convergence: Convergence | None = None

    @property
    def exact(self) -> bool:
        return self.convergence is None

    def add_phase(self, stage: Stage, length: int, subject: int | None = None) -> None:
        if length:
            self.phases.append(Phase(stage, range(len(self), len(self) + length), subject))

    def __len__(self) -> int:
        return self.phases[-1].steps.stop if self.phases else 0

    @overload
    def __getitem__(self, index: int) -> TraceStep: ...
    @overload
    def __getitem__(self, index: slice) -> list[TraceStep]: ...
    def __getitem__(self, index: int | slice) -> TraceStep | list[TraceStep]:
        numbers = range(len(self))
        if isinstance(index, slice):
            return [self._step(number) for number in numbers[index]]
        return self._step(numbers[index])

    @abstractmethod
    def _step(self, index: int) -> TraceStep: ...
