"""A run as a lecturer steps through it, and the messages on the graph at each step."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgmstudio.inference.gaussian.density import Gaussian, summarised
from pgmstudio.inference.gaussian.kalman import KalmanRun, gain_of, joined_to
from pgmstudio.inference.gaussian.rows import equations
from pgmstudio.inference.kalman.graph import Part, key, sensing
from pgmstudio.model.state_space import Estimation, Kalman
from pgmstudio.model.table import Floats


class Move(Enum):
    PREDICT = auto()
    INNOVATE = auto()
    WEIGH = auto()
    UPDATE = auto()
    SKIP = auto()
    """A gap in least squares, which has no prediction to make."""
    TURN = auto()
    RETURN = auto()
    SMOOTH = auto()


class Role(Enum):
    FORWARD = auto()
    BACKWARD = auto()
    MEASURED = auto()
    NOISE = auto()
    RESULT = auto()


class Place(NamedTuple):
    move: Move
    step: int

    @property
    def slice(self) -> int:
        """The one that must be drawn. Going back, a state is reached from the next slice."""
        return self.step + (self.move in (Move.RETURN, Move.SMOOTH))


class Passed(NamedTuple):
    """From a node to one of its edges, or from an edge to a node."""

    source: int
    target: int
    role: Role
    message: Gaussian


class Schedule:
    """The filter's moves, then the smoother's. Least squares has nothing to smooth."""

    def __init__(self, template: Estimation) -> None:
        moves, dynamic = (Move.INNOVATE, Move.WEIGH, Move.UPDATE), isinstance(template, Kalman)
        self._moves = (Move.PREDICT, *moves) if dynamic else moves
        self._gap, self._last = Move.PREDICT if dynamic else Move.SKIP, template.length - 1
        self._gaps = np.asarray(np.isnan(template.measured(template.steps)).all(axis=1))
        self.starts = np.append(0, np.cumsum(np.where(self._gaps, 1, len(self._moves))))
        self.forward = int(self.starts[-1])
        self.count = self.forward + dynamic * (2 * template.length - 1)

    def __getitem__(self, index: int) -> Place:
        if index < self.forward:
            step = int(np.searchsorted(self.starts, index, "right")) - 1
            move = self._gap if self._gaps[step] else self._moves[index - self.starts[step]]
            return Place(move, step)
        back, smooths = divmod(index - self.forward + 1, 2)
        move = Move.TURN if not back else Move.SMOOTH if smooths else Move.RETURN
        return Place(move, self._last - back)

    def sent(self, drawn: Estimation, position: int) -> Iterator[tuple[int, int]]:
        """The drawn states' edges that have had their message by then, in either direction."""
        for step in drawn.stretch:
            if position >= self.starts[step + 1]:
                yield key(drawn, step, Part.EQUALITY), key(drawn, step, Part.STATE)
            if position >= self.forward + 2 * (self._last - step + 1):
                yield key(drawn, step, Part.F), key(drawn, step - 1, Part.STATE)


def _normal(mean: Floats, covariance: Floats) -> Gaussian:
    return Gaussian(equations(np.eye(len(mean)), mean, covariance))


class Working:
    """One time step's messages, beyond those that the run itself keeps."""

    def __init__(self, template: Estimation, run: KalmanRun, step: int) -> None:
        self.template, self.run, self.step = template, run, step
        self.own = run.step(step)
        self.H, self.R, self.y = sensing(template, step)

    @cached_property
    def next(self) -> "Working":
        return Working(self.template, self.run, self.step + 1)

    @property
    def dynamics(self) -> tuple[Floats, Floats]:
        """F and Q."""
        template, size = self.template, self.template.states
        if isinstance(template, Kalman):
            return np.array(template.F), np.array(template.Q)
        return np.eye(size), np.zeros((size, size))

    @property
    def control(self) -> tuple[Floats, Floats] | None:
        """B and u."""
        template = self.template
        if isinstance(template, Kalman) and template.B:
            return np.array(template.B), template.applied(range(self.step, self.step + 1))[0]
        return None

    @cached_property
    def evidence(self) -> Gaussian:
        """What this step's measurement alone says of its state."""
        size = self.template.states
        if not self.own.seen:
            return Gaussian.flat(size)
        return summarised(equations(self.H, self.y, self.R), size)[0]

    @cached_property
    def expected(self) -> Gaussian:
        """What earlier steps say of the measurement."""
        return summarised(joined_to(self.own.predicted, self.H, self.R), len(self.H))[0]

    @cached_property
    def gathered(self) -> Gaussian:
        """What this and all later measurements say of it."""
        return self.evidence.times(self.own.backward)

    @property
    def passage(self) -> Floats | None:
        """Fᵀ (I + W Q)⁻¹, which carries what the next step has gathered back to this one."""
        (moving, noise), precision = self.dynamics, self.next.gathered.precision
        if precision is None:
            return None
        return np.asarray(np.linalg.lstsq(np.eye(len(noise)) + noise @ precision, moving, 0)[0].T)

    @property
    def smoother_gain(self) -> Floats | None:
        """How this state's mean moves with the next state."""
        state, size = self.own.filtered, self.template.states
        return gain_of(joined_to(state, *self.dynamics), size, size) if state.proper else None

    def messages(self, move: Move, drawn: Estimation) -> list[Passed]:
        """The filter's are sent before anything has come back from later steps."""
        own, step = self.own, self.step

        def at(part: Part, later: int = 0) -> int:
            return key(drawn, step + later, part)

        entering = at(Part.PREDICTED) if isinstance(drawn, Kalman) else at(Part.STATE, -1)
        predicted = Passed(entering, at(Part.EQUALITY), Role.FORWARD, own.predicted)
        filtered = Passed(at(Part.EQUALITY), at(Part.STATE), Role.RESULT, own.filtered)
        backward = Passed(at(Part.F, 1), at(Part.STATE), Role.RESULT, own.backward)
        evidence = Passed(at(Part.H), at(Part.BRANCH), Role.MEASURED, self.evidence)
        match move:
            case Move.PREDICT:
                noise = _normal(np.zeros(drawn.states), self.dynamics[1])
                return [
                    Passed(at(Part.SUM), at(Part.PREDICTED), Role.RESULT, own.predicted),
                    Passed(at(Part.STATE, -1), at(Part.F), Role.FORWARD, own.previous),
                    Passed(at(Part.Q), at(Part.NOISE), Role.NOISE, noise),
                ]
            case Move.INNOVATE:
                noise = _normal(np.zeros(len(self.R)), self.R)
                return [
                    Passed(at(Part.NOISY), at(Part.OUTPUT), Role.RESULT, self.expected),
                    predicted,
                    Passed(at(Part.R), at(Part.ERROR), Role.NOISE, noise),
                ]
            case Move.WEIGH:
                return [
                    evidence._replace(role=Role.RESULT),
                    predicted,
                    Passed(at(Part.NOISY), at(Part.SIGNAL), Role.MEASURED, _normal(self.y, self.R)),
                ]
            case Move.UPDATE | Move.SKIP:
                return [filtered, predicted, evidence]
            case Move.TURN:
                return [
                    filtered._replace(role=Role.FORWARD),
                    Passed(at(Part.STATE), at(Part.EQUALITY), Role.BACKWARD, own.backward),
                ]
            case Move.RETURN:
                node, later = at(Part.EQUALITY, 1), self.next
                return [
                    backward,
                    Passed(at(Part.STATE, 1), node, Role.BACKWARD, later.own.backward),
                    Passed(at(Part.H, 1), at(Part.BRANCH, 1), Role.MEASURED, later.evidence),
                ]
            case Move.SMOOTH:
                sender = at(Part.EQUALITY if step in drawn.stretch else Part.END)
                return [
                    filtered._replace(source=sender, role=Role.FORWARD),
                    backward._replace(role=Role.BACKWARD),
                ]
