"""Numbers as text. A tiny probability is never 0, and a near-certain one never 100%."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

_LN10 = math.log(10)
_LONGEST_FRACTION = 9


class AsFractions(int):
    """A number of digits, which are used only where no short fraction is exact."""


def significant(value: float, digits: int = 4) -> str:
    """
    >>> [significant(value) for value in (0.59224, 7201840, 7.1e-07, -math.inf)]
    ['0.5922', '7201840', '7.1e-07', '-∞']
    >>> [significant(value, AsFractions(4)) for value in (-13 / 21, 3, 0, math.pi)]
    ['-13/21', '3', '0', '3.142']
    """
    if isinstance(digits, AsFractions) and 1e-6 < abs(value) < 1e6:
        fraction = as_fraction(abs(value))
        if fraction and len(fraction) <= _LONGEST_FRACTION:
            return "-" * int(value < 0) + fraction
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 10**digits <= abs(value) + 0.5 < 1e10:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def count_text(count: int) -> str:
    return f"{count:,}" if count < 10**9 else f"{Decimal(count):.1e}"


def from_log(log: float, digits: int = 4) -> str:
    """The number with this natural logarithm, even beyond the range of a float.

    >>> from_log(-963.8714), from_log(-1e-6)
    ('2.489e-419', '0.999999')
    """
    if abs(log) < 700 or not math.isfinite(log):
        return short_of_one(math.exp(log), digits)
    exponent = math.floor(log / _LN10)
    mantissa, carry = f"{10 ** (log / _LN10 - exponent):.{digits - 1}e}".split("e")
    return f"{float(mantissa):g}e{exponent + int(carry):+d}"


def log_text(log: float, places: int = 3) -> str:
    """Logarithms are added, so they keep their decimal places however large they are."""
    return "-∞" if log == -math.inf else f"{round(log, places) + 0.0:.{places}f}"


def short_of_one(value: float, digits: int = 4) -> str:
    """As `significant`, with more digits where rounding would make a probability look certain."""
    while 0 < 1 - value < 0.1 and digits < 12 and significant(value, digits) == "1":
        digits += 1
    return significant(value, digits)


def as_fraction(value: float) -> str | None:
    """The fraction that a positive float stands for, if one is too simple to fit by chance.

    >>> as_fraction(10 / 510), as_fraction(0.001 * 0.998 * 0.63), as_fraction(math.pi)
    ('1/51', '31437/50000000', None)
    """
    simple = Fraction(value).limit_denominator(max(1, int(2e5 / math.sqrt(value))))
    candidates = (simple, Fraction(f"{value:.10g}"))
    return next((str(f) for f in candidates if math.isclose(f, value, rel_tol=2e-14)), None)


def quotient(above: str, below: str) -> str:
    """
    >>> quotient("10", "510"), quotient("1/3", "2")
    ('10/510', '1/3 ÷ 2')
    """
    return f"{above} ÷ {below}" if "/" in above + below else f"{above}/{below}"


class ProbabilityFormat(NamedTuple):
    """`digits` counts decimal places of the probability: 3 gives 0.284 or 28.4%."""

    percent: bool = True
    digits: int = 3
    fractions: bool = False

    def fraction(self, probability: float) -> str | None:
        """If fractions are wanted, and one is exact."""
        return (
            as_fraction(probability) if self.fractions and 1e-13 < probability < 1 - 1e-13 else None
        )

    def __call__(self, probability: float, certain: bool = True) -> str:
        """`certain` is False where other outcomes are possible, though too rare to change a float.

        >>> [ProbabilityFormat()(p) for p in (0, 1e-9, 0.28417, 0.99999, 1)]
        ['0%', '<0.1%', '28.4%', '>99.9%', '100%']
        """
        if fraction := self.fraction(probability):
            return fraction
        percent = self.percent and not self.fractions
        scale, places, unit = (100, self.digits - 2, "%") if percent else (1, self.digits, "")
        if probability == 0 or (probability >= 1 and certain):
            return f"{round(probability) * scale}{unit}"
        least = 10.0**-self.digits
        shown = min(max(probability, least), 1 - least)
        mark = "<" if probability <= least / 2 else ">" if probability >= 1 - least / 2 else ""
        return f"{mark}{shown * scale:.{places}f}{unit}"

    def among(self, distribution: list[float]) -> Callable[[int], str]:
        """Writes one state's probability."""
        certain = len(distribution) - distribution.count(0) == 1
        return lambda state: self(distribution[state], certain)
