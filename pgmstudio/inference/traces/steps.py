"""What every trace is made of."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple, TypeVar, overload

from pgmstudio.inference import enumeration
from pgmstudio.inference.engine.runner import Semiring
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.results import Best, Convergence
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

_Step = TypeVar("_Step")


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
    ONES = auto()
    """Stands for a variable that no factor mentions, whose states still count in a sum."""
    MESSAGE = auto()
    RESULT = auto()
    """An earlier step's result."""
    BELIEF = auto()
    INVERSE = auto()
    """One over a sepset's belief."""


class Action(Enum):
    SEND = auto()
    DECIDE = auto()
    ASSIGN = auto()
    ELIMINATE = auto()
    COMBINE = auto()
    NORMALISE = auto()
    EVALUATE = auto()
    OBSERVE = auto()
    UPDATE = auto()


class Term(NamedTuple):
    """An input of a step: from a `sender` cluster, or computed by an earlier `step`, or both.

    `reduced` has the observed variables whose other rows were dropped from it.
    """

    factor: Factor
    origin: Origin
    sender: int | None = None
    step: int | None = None
    reduced: tuple[int, ...] = ()


class _Scores(NamedTuple):
    entries: Floats
    logs: Floats
    filled: bool = True


@dataclass(frozen=True)
class TraceStep:
    """`terms` and `outcome` are weights in any arithmetic; `inputs` and `result` are its numbers.

    A decision fixes the variables in `given` and picks `ties[0]` among the best rows of `outcome`.
    A loopy message is `normalised`, then keeps the share `damping` of the `previous` one.
    In the division form, the receiver multiplies by the `ratio` of the outcome to the `previous`.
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
    ratio: Factor | None = None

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
    ASSIGN = auto()
    PICKED = auto()
    ELIMINATE = auto()
    ROWS = auto()
    ANSWER = auto()


class Phase(NamedTuple):
    """`subject` is the root cluster of a pass, or the number of a round."""

    stage: Stage
    steps: range
    subject: int | None = None


def decision(
    arithmetic: Arithmetic, terms: Sequence[Term], free: Sequence[Variable], chosen: dict[int, int]
) -> TraceStep:
    """Pick the best states of `free` given those already `chosen`, and add them to it."""
    ids = {id for term in terms for id in term.factor.ids}
    given = {id: chosen[id] for id in sorted(ids) if id in chosen}
    outcome = enumeration.product((term.factor for term in terms), free, given)
    ties = enumeration.best_rows(outcome)
    chosen |= enumeration.states_at(outcome, ties[0])
    return TraceStep(Action.DECIDE, arithmetic, tuple(terms), outcome, given=given, ties=ties)


def operations(rows: int, inputs: int, results: int) -> int:
    """The multiplications and additions (or comparisons) of one step, as done by hand."""
    return rows * max(inputs - 1, 0) + rows - results


class Phased(Sequence[_Step]):
    """A run whose steps are worked out when asked for. Position `p` is after `p` steps."""

    def __init__(self, model: Model, evidence: Evidence) -> None:
        self.model = model
        self.evidence = evidence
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
    def __getitem__(self, index: int) -> _Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[_Step]: ...
    def __getitem__(self, index: int | slice) -> _Step | list[_Step]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        return self._worked_out(range(len(self))[index])

    @abstractmethod
    def _worked_out(self, index: int) -> _Step: ...


class Trace(Phased[TraceStep]):
    """A run on tables. One that maximises ends with a traceback."""

    query: tuple[int, ...] = ()

    def __init__(self, model: Model, evidence: Evidence, arithmetic: Arithmetic) -> None:
        super().__init__(model, evidence)
        self.arithmetic = arithmetic

    def _worked_out(self, index: int) -> TraceStep:
        deciding = index - self.traceback_start
        return self._step(index) if deciding < 0 else self.decisions[deciding]

    @property
    def traceback_start(self) -> int:
        ends_in_one = self.phases and self.phases[-1].stage is Stage.TRACEBACK
        return self.phases[-1].steps.start if ends_in_one else len(self)

    @cached_property
    def decisions(self) -> list[TraceStep]:
        return list(self._decide()) if self.traceback_start < len(self) else []

    @cached_property
    def _choices(self) -> list[dict[int, int]]:
        return [enumeration.states_at(step.outcome, step.ties[0]) for step in self.decisions]

    def decided_at(self, position: int) -> dict[int, int]:
        """The states that the traceback has fixed by then."""
        decided: dict[int, int] = {}
        if position > self.traceback_start:
            for states in self._choices[: position - self.traceback_start]:
                decided |= states
        return decided

    @cached_property
    def best(self) -> Best | None:
        """The assignment that a maximising run ends on."""
        return self._best(UNWATCHED)

    def _best(self, watch: Watch) -> Best | None:
        states = hard_states(self.evidence) | self.decided_at(len(self))
        if not self.arithmetic.maximises or len(states) < len(self.model.variables):
            return None
        weight = enumeration.log_weight(self.model, self.evidence, states, watch)
        return Best.of(self.model, states, weight, self.convergence)

    @cached_property
    def enumeration_operations(self) -> int:
        """What the query would cost by multiplying out every row that the evidence keeps."""
        observed = hard_states(self.evidence)
        sizes = {
            id: len(v.states) for id, v in self.model.variable_by_id.items() if id not in observed
        }
        inputs = len(self.model.factors) + len(self.evidence) - len(observed)
        return operations(
            math.prod(sizes.values()), inputs, math.prod(sizes.get(id, 1) for id in self.query)
        )

    def finish(self, watch: Watch = UNWATCHED) -> None:
        """Work ahead, so that no later step keeps its reader waiting."""
        if self.traceback_start < len(self):
            # Unlike the properties, these can be cancelled.
            self.decisions = list(watch.over(self._decide()))
            self.best = self._best(watch)

    @abstractmethod
    def operations_at(self, position: int) -> int: ...

    @abstractmethod
    def _step(self, index: int) -> TraceStep: ...

    @abstractmethod
    def _decide(self) -> Iterable[TraceStep]: ...
