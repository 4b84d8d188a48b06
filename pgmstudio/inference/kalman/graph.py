"""The Forney graph of a template's drawn stretch.

Each slice is one row, x → F → + → = → x, with the noise above it and the measurement below.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum, auto
from functools import partial

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.kalman.ends import FUTURE, PAST, ends_of
from pgmstudio.model.arrays import as_matrix
from pgmstudio.model.document import Document, Point
from pgmstudio.model.ends import AwaitedEnd, End
from pgmstudio.model.factor import Factor
from pgmstudio.model.gaussian import Addition, Gain, Measurement, Source, dimensions
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Equality, Rule
from pgmstudio.model.state_space import Estimation, Kalman
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable

_ACROSS, _DIGIT, _DOWN = 104, 7, 124


class Part(IntEnum):
    """A slice's edges, then its nodes. The slice before the first has only STATE and END."""

    MOVED = 0
    NOISE = auto()
    INPUT = auto()
    PUSH = auto()
    PREDICTED = auto()
    BRANCH = auto()
    SIGNAL = auto()
    ERROR = auto()
    OUTPUT = auto()
    STATE = auto()
    F = auto()
    Q = auto()
    U = auto()
    B = auto()
    SUM = auto()
    EQUALITY = auto()
    H = auto()
    R = auto()
    NOISY = auto()
    SEEN = auto()
    END = auto()


def key(template: Estimation, step: int, part: Part) -> int:
    """Ids go by place in the stretch, so that nodes stay where they are when it moves."""
    return (step - template.first + 1) * len(Part) + part


class _Builder:
    def __init__(self, template: Estimation, ends: Sequence[End]) -> None:
        self._ends = ends
        self.template, self.step, self.column = template, template.first - 1, 0.0
        self.variables: list[Variable] = []
        self.factors: list[Factor] = []
        self.positions: dict[int, Point] = {}
        self._across = _ACROSS + _DIGIT * (len(str(template.length)) - 1)
        self._letter = "x" if isinstance(template, Kalman) else "θ"

    def name(self, stem: str, back: int = 0) -> str:
        return f"{stem.replace('x', self._letter)}_{{{self.step + 1 - back}}}"

    def place(self, part: Part, right: float, down: float) -> int:
        id = key(self.template, self.step, part)
        self.positions[id] = ((self.column + right) * self._across, down * _DOWN)
        return id

    def edge(self, part: Part, stem: str, dimension: int = 0, back: int = 0) -> Variable:
        """Scripts call it x3, and it is shown with a subscript."""
        label, id = self.name(stem, back), key(self.template, self.step, part)
        name = label.replace("_{", "").removesuffix("}")
        size = dimension or self.template.states
        self.variables.append(Variable(id, name, (), label, dimension=size))
        return self.variables[-1]

    def node(self, part: Part, name: str, rule: Rule, at: Point, *edges: Variable) -> None:
        if not rule.shape:
            output = {"output": len(edges) - 1} if isinstance(rule, Gain | Addition) else {}
            rule = replace(rule, shape=dimensions(edges), **output)
        self.factors.append(Factor(self.place(part, *at), edges, rule, name=name))

    def begin(self) -> Variable:
        template, state = self.template, self.edge(Part.STATE, "x")
        if template.first:
            self.node(Part.END, _("past"), self._ends[PAST], (-0.1, 0), state)
        elif template.covariance:
            prior = Source((), template.mean, template.covariance)
            self.node(Part.END, _("prior"), prior, (-0.1, 0), state)
        else:
            self.place(Part.STATE, 0.3, 0)
        return state

    def predict(self, template: Kalman, state: Variable) -> Variable:
        moved, noise = self.edge(Part.MOVED, "Fx", back=1), self.edge(Part.NOISE, "w")
        self.node(Part.F, "F", Gain(matrix=template.F), (1, 0), state, moved)
        self.node(Part.Q, "Q", Source((), (0.0,) * template.states, template.Q), (2, -1), noise)
        terms = [moved, noise]
        if template.B:
            given = self.edge(Part.INPUT, "u", template.controls)
            terms.append(self.edge(Part.PUSH, "Bu"))
            value = tuple(template.applied(range(self.step, self.step + 1))[0])
            self.node(Part.U, self.name("u"), Measurement((), value), (2, 2), given)
            self.node(Part.B, "B", Gain(matrix=template.B), (2, 1), given, terms[-1])
        predicted = self.edge(Part.PREDICTED, "x′")
        self.node(Part.SUM, "+", Addition(), (2, 0), *terms, predicted)
        self.column += 3
        return predicted

    def update(self, predicted: Variable) -> Variable:
        branch, state = self.edge(Part.BRANCH, "x″"), self.edge(Part.STATE, "x")
        # Of edges that are equal, the first is the one whose marginal is drawn.
        self.node(Part.EQUALITY, "=", Equality((0, 0, 0)), (0, 0), state, predicted, branch)
        sensor, noise, value = sensing(self.template, self.step)
        size, fixed = len(value), isinstance(self.template, Kalman)
        signal = self.edge(Part.SIGNAL, "Hx" if fixed else "φx", size)
        error, output = self.edge(Part.ERROR, "v", size), self.edge(Part.OUTPUT, "y", size)
        gain = Gain(matrix=as_matrix(sensor, "H"))
        self.node(Part.H, "H" if fixed else self.name("φ"), gain, (0, 1), branch, signal)
        self.node(Part.R, "R", Source((), (0.0,) * size, as_matrix(noise, "R")), (1, 2), error)
        self.node(Part.NOISY, "+", Addition(), (0, 2), signal, error, output)
        if np.isnan(value).all():
            self.place(Part.OUTPUT, 0, 2.7)
        else:
            self.node(Part.SEEN, self.name("y"), Measurement((), tuple(value)), (0, 3), output)
        return state

    def finish(self, state: Variable) -> None:
        template = self.template
        if self.step + 1 < template.length:
            self.node(Part.END, _("future"), self._ends[FUTURE], (1.2, 0), state)
        else:
            self.place(Part.STATE, 0.8, 0)


def sensing(template: Estimation, step: int) -> tuple[Floats, Floats, Floats]:
    """H, R and y for the components that were measured, or for all of them at a gap."""
    one = range(step, step + 1)
    value = template.measured(one)[0]
    kept = ~np.isnan(value) | np.isnan(value).all()
    return template.sensors(one)[0, kept], np.array(template.R)[np.ix_(kept, kept)], value[kept]


class _Ends:
    """The run that they need waits until their numbers are read. No closure, so it pickles."""

    def __init__(self, template: Estimation) -> None:
        self._template, self._found = template, list[End]()

    def at(self, side: int) -> End:
        if not self._found:
            template = self._template
            self._found = list(ends_of(template, lambda ends: _built(template, ends).model))
        return self._found[side]


def build(template: Estimation) -> Document:
    ends = _Ends(template)

    def awaited(side: int) -> End:
        identity = (template.undrawn, template.stretch, side)
        return AwaitedEnd(template.states, identity, partial(ends.at, side))

    return _built(template, [awaited(PAST), awaited(FUTURE)])


def _built(template: Estimation, ends: Sequence[End]) -> Document:
    builder = _Builder(template, ends)
    state = builder.begin()
    for builder.step in template.stretch:
        if isinstance(template, Kalman):
            state = builder.predict(template, state)
        else:
            builder.column += 2 if builder.column else 1.2
        state = builder.update(state)
    builder.finish(state)
    model = Model(Kind.FORNEY_GRAPH, builder.variables, builder.factors)
    return Document(model).with_positions(builder.positions)
