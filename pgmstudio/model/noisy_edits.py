"""Turning a conditional table into a noisy-MAX or a function, and editing their parameters."""

from dataclasses import replace
from enum import Enum, auto

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import ROW_SUM_TOLERANCE, Factor
from pgmstudio.model.noisy import Cause, Deterministic, NoisyMax, Row
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable

_ABSENT_WORDS = {"0", "absent", "f", "false", "n", "negative", "no", "none", "normal", "off"}
_ABSENT_WORDS |= {"假", "否", "无", "正常", "阴性"}
_DIGITS = 12


def _named_absent(variable: Variable) -> list[int]:
    return [i for i, state in enumerate(variable.states) if state.casefold() in _ABSENT_WORDS]


def as_noisy_max(factor: Factor) -> Factor:
    """It keeps the rows in which at most one parent is active, as far as a noisy-MAX can.

    Names such as "no" say which states are absent; failing those, the numbers do.
    """
    weights = np.where(factor.rows.any(axis=1, keepdims=True), factor.rows, 1)
    rows = weights / weights.sum(axis=1, keepdims=True)
    ends = [0, factor.shape[-1] - 1]
    named = [end for end in ends if end in _named_absent(factor.variables[-1])]
    fits = [_fitted(factor, rows, absent) for absent in named or ends]
    errors = [round(float(np.abs(fit.entries - rows.ravel()).sum()), _DIGITS) for fit in fits]
    return replace(factor, kind=fits[errors.index(min(errors))])


def _fitted(factor: Factor, rows: Floats, absent: int) -> NoisyMax:
    severity = tuple(range(factor.shape[-1]))[:: -1 if absent else 1]
    at_most = rows[:, severity].cumsum(axis=1)
    strides, strengths, stride = [], [], len(rows)
    for parent in factor.parents:
        stride //= len(parent.states)
        calm = at_most[:, 0].reshape(-1, len(parent.states), stride).mean(axis=(0, 2))
        inactive = [*_named_absent(parent), int(calm.round(_DIGITS).argmax())][0]
        others = [state for state in range(len(parent.states)) if state != inactive]
        strides.append(stride)
        strengths.append((*sorted(others, key=calm.__getitem__), inactive))
    quiet = sum(order[-1] * stride for order, stride in zip(strengths, strides, strict=True))

    def row(cumulative: Floats) -> Row:
        rising = np.maximum.accumulate(cumulative.clip(0, 1))
        cells = np.diff(rising, prepend=0)[list(severity)]
        return tuple(float(f"{cell:.{_DIGITS}g}") for cell in cells)

    def effect(index: int) -> Row:
        leak = at_most[quiet]
        if index == quiet:
            return row(np.ones_like(leak))
        return row(np.divide(at_most[index], leak, out=np.ones_like(leak), where=leak > 0))

    effects = tuple(
        tuple(effect(quiet + (state - order[-1]) * stride) for state in range(len(order)))
        for order, stride in zip(strengths, strides, strict=True)
    )
    return NoisyMax(factor.shape, effects, row(at_most[quiet]), severity, tuple(strengths))


def with_chance(rule: NoisyMax, cause: Cause, state: int, p: float) -> NoisyMax:
    """The absent state takes the rest. A faulty row may need several edits to come down to 1."""
    cells = list(rule.row(cause))
    cells[state], cells[rule.severity[0]] = p, 0
    if 0 <= p <= 1 and sum(cells) > 1 + ROW_SUM_TOLERANCE and cause not in rule.faulty_causes:
        message = _("This row would sum to {total:.10g}; lower one of its other numbers first.")
        raise ModelError(message.format(total=sum(cells)))
    cells[rule.severity[0]] = max(0.0, round(1 - sum(cells), 15))
    if cause is None:
        return replace(rule, leak=tuple(cells))
    effects = [list(rows) for rows in rule.effects]
    effects[cause[0]][cause[1]] = tuple(cells)
    return replace(rule, effects=tuple(map(tuple, effects)))


def with_severity_reversed(rule: NoisyMax) -> NoisyMax:
    """The other end is absent. Each cause keeps its strength, towards the new most severe end."""
    opposite = dict(zip(rule.severity, reversed(rule.severity), strict=True))

    def turned(row: Row) -> Row:
        return tuple(row[opposite[state]] for state in range(len(row)))

    effects = tuple(tuple(map(turned, rows)) for rows in rule.effects)
    return replace(rule, effects=effects, leak=turned(rule.leak), severity=rule.severity[::-1])


def with_inactive(rule: NoisyMax, parent: int, state: int) -> NoisyMax:
    """This state does nothing, and the one that was inactive takes over its numbers."""
    effects, strengths = list(rule.effects), list(rule.strengths)
    old = strengths[parent][-1]
    swap = {state: old, old: state}
    rows = [effects[parent][swap.get(each, each)] for each in range(rule.shape[parent])]
    rows[state] = rule.inert
    effects[parent] = tuple(rows)
    strengths[parent] = tuple(swap.get(each, each) for each in strengths[parent])
    return replace(rule, effects=tuple(effects), strengths=tuple(strengths))


def as_deterministic(factor: Factor) -> Factor:
    """Each row's most probable state; where several tie, the outcome is left to be chosen."""
    rows = factor.rows
    alone = (rows == rows.max(axis=1, keepdims=True)).sum(axis=1) == 1
    pairs = zip(rows.argmax(axis=1).tolist(), alone.tolist(), strict=True)
    outcomes = tuple(state if clear else None for state, clear in pairs)
    return replace(factor, kind=Deterministic(factor.shape, outcomes))


class Gate(Enum):
    OR = auto()
    AND = auto()
    XOR = auto()


def as_gate(factor: Factor, gate: Gate) -> Factor:
    """For variables of two states, of which the absent one is the first unless names say not."""
    *inactive, absent = ([*_named_absent(variable), 0][0] for variable in factor.variables)
    quiet = sum(state << place for place, state in enumerate(reversed(inactive)))
    present = np.bitwise_count(np.arange(2 ** len(inactive)) ^ quiet)
    fires = {Gate.OR: present > 0, Gate.AND: present == len(inactive), Gate.XOR: present % 2 == 1}
    outcomes = tuple(np.where(fires[gate], 1 - absent, absent).tolist())
    return replace(factor, kind=Deterministic(factor.shape, outcomes))
