"""Checking typed numbers, up to scale and rounding.

Each number stands for the interval that rounds to it. Weights are right if one common factor
puts every true value in its interval.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.numbers import from_log, significant
from pgmstudio.explain.practice.exercise import Exercise, Measure, Slip
from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError

# Inputs are shown rounded, and their errors carry into the result.
_CARRIED = 0.0025
_CLOSE = 0.06
_DIGITS = re.compile(r"(\d*)(?:[.,。](\d*))?(?:e([+-]?\d{1,5}))?\s*(%?)$")
_Interval = tuple[float, float]


class Verdict(NamedTuple):
    """`place` is the first blank that is wrong."""

    right: bool
    text: str
    place: int | None = None


class _Typed(NamedTuple):
    """`slack` is half a unit of the last digit. Decimals reach further than floats do."""

    value: Decimal
    slack: Decimal = Decimal(0)
    figures: int = 99
    places: int = 0


def _read(text: str) -> _Typed:
    value = read_number(text)
    plain = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-").lstrip("+-")
    if not (match := _DIGITS.match(plain)):
        return _Typed(Decimal(value))
    digits = match[1] + (match[2] or "")
    last = int(match[3] or 0) - len(match[2] or "") - 2 * bool(match[4])
    size = Decimal(digits).scaleb(last)
    signed = -size if math.copysign(1, value) < 0 else size
    return _Typed(signed, Decimal(5).scaleb(last - 1), len(digits.lstrip("0")), -last)


def _plain(typed: _Typed, carried: float) -> _Interval:
    """One figure, as in 0.3 or 5, is too coarse to be a rounding, so it is taken at its word."""
    value = float(typed.value)
    if math.isinf(value):
        return value, value
    rounded = typed.figures > 1 or typed.places > 1
    slack = float(typed.slack) * rounded + abs(value) * carried + 1e-9
    return value - slack, value + slack


def _logarithm(typed: _Typed, sign: int, carried: float) -> _Interval:
    low, high = _plain(typed if typed.places > 0 else _Typed(typed.value), carried / 25)
    low, high = sorted((sign * low, sign * high))
    return low - carried, high + carried


def _weights(typed: Sequence[_Typed], carried: float) -> list[_Interval]:
    """No number counts as coarser than the largest, or small ones would fit any scale."""
    largest = max(typed, key=lambda each: each.value)
    most = largest.slack if largest.figures > 1 else largest.slack / 100
    most = most or abs(largest.value) / 200

    def interval(each: _Typed) -> _Interval:
        slack = min(each.slack, most) if each.value or each.places > 1 else 0
        if each.value < 0 or each.value.is_infinite():
            return math.nan, math.nan
        low, high = (float(max(each.value + by, Decimal(0)).ln()) for by in (-slack, slack))
        return low - carried, high + carried

    return [interval(each) for each in typed]


def _intervals(exercise: Exercise, typed: Sequence[_Typed], carried: float) -> list[_Interval]:
    if exercise.measure is Measure.COUNT:
        return [(float(each.value),) * 2 for each in typed]
    if exercise.measure is Measure.NUMBER:
        return [_plain(each, carried) for each in typed]
    if exercise.log_sign:
        return [_logarithm(each, exercise.log_sign, carried) for each in typed]
    return _weights(typed, carried)


def _scales_freely(exercise: Exercise) -> bool:
    return exercise.measure is Measure.WEIGHT and len(exercise.blanks) > 1


def _misfits(values: Sequence[float], intervals: Sequence[_Interval], free: bool) -> list[int]:
    """The places that are wrong, at the scale that the student most likely meant."""
    pairs = list(zip(values, intervals, strict=True))

    def at(shift: float) -> list[int]:
        fits = (low - 1e-12 <= value + shift <= high + 1e-12 for value, (low, high) in pairs)
        return [place for place, fit in enumerate(fits) if not fit]

    finite = {place for place, value in enumerate(values) if math.isfinite(value)}
    if not (free and finite):
        return at(0)
    usual = [at(0), at(-float(np.logaddexp.reduce(values)))]
    others = (at(high - value) for value, (_low, high) in pairs if math.isfinite(high - value))
    # Any one number fits some scale, so it takes two to show that a scale was meant.
    meant = [wrong for wrong in others if len(finite.difference(wrong)) >= min(2, len(finite))]
    return min([*usual, *meant], key=len)


def _general_slips(exercise: Exercise) -> Iterator[Slip]:
    values = [blank.value for blank in exercise.blanks]
    if exercise.measure is Measure.NUMBER:
        yield Slip(_("The sign is wrong."), [-value for value in values])
    elif exercise.measure is not Measure.COUNT:
        yield Slip(_("The numbers are right, but the rows are upside down."), values[::-1])
    if exercise.log_sign:
        yield Slip(_("The sign is wrong."), [-value for value in values])
        for base in (2, 10):
            text = _("These are logarithms to base {base}. Use natural ones.").format(base=base)
            yield Slip(text, [value / math.log(base) for value in values])


def _diagnosis(exercise: Exercise, typed: Sequence[_Typed]) -> str:
    values, free = [blank.value for blank in exercise.blanks], _scales_freely(exercise)
    intervals = _intervals(exercise, typed, _CARRIED)
    # A slip is recognised whether or not its result was then normalised.
    several = len(values) > 1 and exercise.measure in (Measure.WEIGHT, Measure.SHARE)
    if several and not _misfits(values, intervals, free=True):
        return _("The proportions are right. Now divide by their total.")
    for slips in (exercise.slips(), _general_slips(exercise)):
        found = [slip.text for slip in slips if not _misfits(slip.values, intervals, several)]
        if found:
            first, *others = dict.fromkeys(found)
            also = _("Another slip gives the same numbers: {slip}")
            return " ".join([first, *(also.format(slip=text) for text in others[:1])])
    if exercise.log_sign and not _misfits(values, _weights(typed, _CARRIED), free):
        return _("These are the weights themselves, but the notation in use is logarithmic.")
    if not _misfits(values, _intervals(exercise, typed, _CLOSE), free):
        return _("It is close. Check the arithmetic, and keep three figures or more.")
    return ""


def check(exercise: Exercise, texts: Sequence[str]) -> Verdict:
    """`texts` has what was typed in each blank, or the number of the option that was picked.

    >>> from pgmstudio.explain.practice.exercise import weights
    >>> message = Exercise(weights("ab", [math.log(0.2), math.log(0.4)]), measure=Measure.WEIGHT)
    >>> check(message, ["1/3", "67%"]).right, check(message, ["0.2", "0.5"]).place
    (True, 1)
    """
    blanks, typed = exercise.blanks, []
    for place, text in enumerate(texts):
        if not text.strip():
            return Verdict(False, _("Fill in “{name}”.").format(name=blanks[place].name), place)
        try:
            typed.append(_read(text))
        except ModelError as error:
            return Verdict(False, str(error), place)
    values = [
        float(each.value) if each.value in blank.ties else blank.value
        for blank, each in zip(blanks, typed, strict=True)
    ]
    if wrong := _misfits(values, _intervals(exercise, typed, _CARRIED), _scales_freely(exercise)):
        where = _("Not yet: look again at “{name}”.").format(name=blanks[wrong[0]].name)
        where = where if len(blanks) > 1 else _("Not yet.")
        return Verdict(False, f"{where} {_diagnosis(exercise, typed)}".strip(), wrong[0])
    return Verdict(True, _("Right."))


def answers(exercise: Exercise, digits: int = 4) -> list[str]:
    """What belongs in each blank, as `check` takes it."""
    values = [blank.value for blank in exercise.blanks]
    if exercise.measure is Measure.COUNT:
        return [f"{value:.0f}" for value in values]
    if exercise.measure is Measure.NUMBER or exercise.log_sign:
        sign = exercise.log_sign or 1
        return [significant(round(sign * value, 12), digits + 1) for value in values]
    return [from_log(value, digits) for value in values]


def instruction(exercise: Exercise) -> str:
    if exercise.measure is Measure.COUNT:
        return ""
    if exercise.log_sign:
        kind = (
            _("Type natural logarithms.")
            if exercise.log_sign > 0
            else _("Type costs or energies: the least is best.")
        )
        shifted = _("A constant added to all of them makes no difference.")
        return f"{kind} {shifted}" if _scales_freely(exercise) else kind
    if _scales_freely(exercise):
        return _("Any scale will do, in decimals, fractions or percentages.")
    return _("Decimals, fractions or percentages; three figures are enough.")
