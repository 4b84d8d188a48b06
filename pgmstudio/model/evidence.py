"""Findings: what is known about variables."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import NamedTuple, TypeAlias

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.model.arrays import Vector, as_vector
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Model
from pgmstudio.model.spelling import some
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable


class Finding(NamedTuple):
    """A likelihood for each state. `state` is set only for a hard finding.

    A `forced` one is an intervention: the variable was set, not seen. A real variable's
    finding has only a `value`.
    """

    weights: tuple[float, ...]
    state: int | None = None
    forced: bool = False
    value: Vector = ()

    @property
    def is_negative(self) -> bool:
        return self.state is None and not self.value and set(self.weights) <= {0.0, 1.0}

    @property
    def is_hard(self) -> bool:
        return self.state is not None or bool(self.value)

    def restated(self, sources: Sequence[int | None]) -> "Finding | None":
        """After its variable's states have changed, unless it no longer says anything."""
        usual = float(self.state is None)
        weights = tuple(usual if source is None else self.weights[source] for source in sources)
        if self.state is not None:
            kept = self.state in sources
            return self._replace(weights=weights, state=sources.index(self.state)) if kept else None
        return None if set(weights) in ({0.0}, {1.0}) else Finding(weights)

    def describe(self, variable: Variable) -> str:
        if self.is_hard:
            shown = ", ".join(f"{number:.12g}" for number in self.value)
            shown = f"({shown})" if len(self.value) > 1 else shown
            seen = shown if self.state is None else variable.states[self.state]
            text = f"{variable.name} = {seen}"
            return f"do({text})" if self.forced else text
        if self.is_negative:
            ruled_out = [s for s, w in zip(variable.states, self.weights, strict=True) if not w]
            return f"{variable.name} ≠ {', '.join(ruled_out)}"
        return f"{variable.name} ~ ({', '.join(f'{weight:g}' for weight in self.weights)})"


Evidence: TypeAlias = Mapping[int, Finding]
"""Findings by variable id."""

Observation: TypeAlias = str | float | Sequence[float] | Floats | Finding
"""What a script may say of one variable: a state, a state's index, likelihoods, or a value."""


@functools.lru_cache(maxsize=1024)
def _one_of(count: int, state: int) -> Finding:
    return Finding((0.0,) * state + (1.0,) + (0.0,) * (count - state - 1), state)


def hard(variable: Variable, state: int) -> Finding:
    return _one_of(len(variable.states), state)


def soft(variable: Variable, likelihoods: Iterable[float]) -> Finding:
    try:
        weights = tuple(float(weight) for weight in likelihoods)
    except (TypeError, ValueError):
        weights = ()
    if len(weights) != len(variable.states):
        raise ModelError(
            _("Evidence on {name} is a state, a state's index or {count} likelihoods.").format(
                name=variable.name, count=len(variable.states)
            )
        )
    if not all(0 <= weight < math.inf for weight in weights):
        raise ModelError(
            _("The likelihoods of {name} must be finite and not negative.").format(
                name=variable.name
            )
        )
    return Finding(weights)


def real(variable: Variable, value: Observation) -> Finding:
    """A real variable's value. As text, its components are separated by commas or spaces."""
    if isinstance(value, Finding):
        return real(variable, value.value)._replace(forced=value.forced)
    parts = value.replace("−", "-").strip("()[] ") if isinstance(value, str) else None
    vector = as_vector(
        value if parts is None else parts.replace(",", " ").split(),
        _("The value of {name}").format(name=variable.name),
    )
    if len(vector) != variable.dimension:
        message = _("{name} has dimension {dimension}, but the value given has size {size}.")
        raise ModelError(
            message.format(name=variable.name, dimension=variable.dimension, size=len(vector))
        )
    return Finding((), value=vector)


def toggle_observed(variable: Variable, finding: Finding | None, state: int) -> Finding | None:
    return None if finding and finding.state == state else hard(variable, state)


def forced(variable: Variable, state: int) -> Finding:
    return hard(variable, state)._replace(forced=True)


def toggle_ruled_out(variable: Variable, finding: Finding | None, state: int) -> Finding | None:
    """Rule the state out, or allow it again. This replaces a hard finding."""
    keeps_weights = finding is not None and finding.state is None
    weights = list(finding.weights) if finding and keeps_weights else [1.0] * len(variable.states)
    weights[state] = 0.0 if weights[state] else 1.0
    return None if set(weights) == {1.0} else Finding(tuple(weights))


def state_index(variable: Variable, state: str) -> int:
    try:
        return variable.states.index(state)
    except ValueError:
        raise ModelError(
            _("{name} has no state “{state}”; its states are {states}.").format(
                name=variable.name, state=state, states=some(variable.states, 12)
            )
        ) from None


def finding_for(variable: Variable, observation: Observation) -> Finding:
    if variable.dimension:
        return real(variable, observation)
    if type(observation) is int and 0 <= observation < len(variable.states):
        return hard(variable, observation)
    if isinstance(observation, str):
        return hard(variable, state_index(variable, observation))
    if isinstance(observation, bool | np.bool_):
        # True is not index 1: in states (yes, no) that would silently mean "no".
        spellings = ("true", "yes", "真", "是") if observation else ("false", "no", "假", "否")
        named = [state for state in variable.states if state.lower() in spellings]
        return hard(variable, state_index(variable, named[0] if named else str(observation)))
    if isinstance(observation, int | Integral):
        if not 0 <= int(observation) < len(variable.states):
            raise ModelError(
                _("{name} has states 0 to {last}, so {index} is not one.").format(
                    name=variable.name, last=len(variable.states) - 1, index=observation
                )
            )
        return hard(variable, int(observation))
    if isinstance(observation, Finding):
        return soft(variable, observation.weights)._replace(
            state=observation.state, forced=observation.forced
        )
    if isinstance(observation, Mapping | set | float):
        return soft(variable, ())
    return soft(variable, observation)


def read_evidence(model: Model, observations: Mapping[str, Observation] | None) -> Evidence:
    """Check evidence given by name, as scripts give it."""
    if isinstance(observations, str):
        raise ModelError(_("Evidence is a mapping from names to states, not one text."))
    evidence = {}
    for name, observation in dict(observations or ()).items():
        variable = model.variable(name)
        evidence[variable.id] = finding_for(variable, observation)
    return evidence
