"""Cutting a column of numbers into intervals, whose names say where the cuts are."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.model.errors import DataError

MAX_BINS = 100

_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")


def number_in(text: str) -> float:
    """NaN for what is no number.

    >>> number_in("−1,5"), number_in("inf")
    (-1.5, nan)
    """
    text = text.replace("−", "-")
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
    return number if math.isfinite(number) else math.nan


def cut_text(cut: float) -> str:
    return repr(float(cut) + 0.0).removesuffix(".0")


def bin_names(cuts: Sequence[float]) -> tuple[str, ...]:
    """A number on a cut belongs to the bin above it.

    >>> bin_names([1.5, 3])
    ('below 1.5', '1.5 to 3', '3 or more')
    """
    ends = [cut_text(cut) for cut in cuts]
    between = (f"{low} to {high}" for low, high in itertools.pairwise(ends))
    return (f"below {ends[0]}", *between, f"{ends[-1]} or more")


def cuts_named(states: Sequence[str]) -> tuple[float, ...]:
    """The cuts that `bin_names` was given, if it made these states."""
    if not any(state.startswith("below ") for state in states):
        return ()
    cuts = sorted(number_in(state.split()[0]) for state in states if state.split()[0] != "below")
    return tuple(cuts) if cuts and set(bin_names(cuts)) == set(states) else ()


def checked_cuts(cuts: Iterable[float]) -> tuple[float, ...]:
    try:
        numbers = sorted(set(map(float, cuts)))
    except (TypeError, ValueError):
        numbers = []
    if not 0 < len(numbers) < MAX_BINS or not all(map(math.isfinite, numbers)):
        raise DataError(_("The cuts are 1 to {most} numbers.").format(most=MAX_BINS - 1))
    return tuple(numbers)


def even_cuts(
    numbers: NDArray[np.float64], below: NDArray[np.integer], bins: int, equal_counts: bool
) -> tuple[float, ...]:
    """Cuts for bins of equal width or equal counts. Ties may leave fewer bins.

    `numbers` are in order, and `below` has the running total of their counts.
    """
    shares = np.arange(1, bins) / bins
    if equal_counts:
        above = below.searchsorted(shares * below[-1], "right")
        above = np.unique(above.clip(1, len(numbers) - 1))
        spans = zip(numbers[above - 1].tolist(), numbers[above].tolist(), strict=True)
    else:
        exact = numbers[0] * (1 - shares) + numbers[-1] * shares
        slack = (numbers[-1] / bins - numbers[0] / bins) / 200
        spans = zip((exact - slack).tolist(), (exact + slack).tolist(), strict=True)
    return tuple(sorted({_roundest(low, high) for low, high in spans if low < high}))


def _roundest(low: float, high: float) -> float:
    """A number of few digits, above `low` and not above `high`."""
    tried = (
        float(f"{x:.{digits}g}") for digits in range(1, 17) for x in (low / 2 + high / 2, high)
    )
    return next((number for number in tried if low < number <= high), high)
