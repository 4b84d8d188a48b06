"""The one Gaussian rule: stack equations, then integrate some unknowns out.

Rows are mixed two at a time by weighted rotations (Gentleman's), which have determinant 1, keep
the rows independent and never subtract variances. Exact rows outweigh all others.

Here an exact row's variance is negative: minus the square of the size of the numbers that went
into its value. That measures its rounding, and mixes as a variance does, so it tells how far to
trust each of several redundant rows, and whether they really disagree. A row whose rounding has
grown into view becomes a noisy one.

`notes` is shaped like `rows`. It holds a row's weight, until the row gets its pivot's column, and
the largest number that has gone into each coefficient, since rounding builds up over several steps.
That doubles the work, so a step is `noted` only if some row is exact or brings notes with it.
"""

import math

import numpy as np

from pgmstudio.inference.gaussian.rows import FIRST, ROUNDING, VALUE, VARIANCE
from pgmstudio.inference.jit import entry_point, index, inlined, kernel
from pgmstudio.model.table import Floats

# A coefficient this much smaller than what went into it counts as 0. Keeping rounding would
# invent a direction, which is worst between exact rows; dropping a true remainder costs accuracy.
_BOTH_EXACT, _NOISY, _PIVOT_ROW = 1e-10, 1e-12, 1e-14
# Exact rows hold whether mixed or not. Mixing in a faint share leaves traces that later pass for
# directions, while never mixing overstates the rounding more and more along a chain.
_WORTH_MIXING = 1e-3
_AGREEMENT, _VANISHING, _ONLY_ROUNDING = 1e-10, 1e-70, 1e-14
# Of squared sizes: rounding is in view if they exceed both a row's value and its rivals' noise.
_IN_VIEW = 1e14
_LEAST_SIZE = 1e-150
_FLAT, _EXACT = 1e250, 1e-250
# Rounding must not decide between equal pivots, or equal messages would be written differently.
_CLEARLY = 1.37
_BITS = 62
_PIVOT = 0
LEAST_WEAR = 10
"""A coefficient is worn if its note is this many times as large."""


@inlined
def less(a: float, b: float, rounding: float) -> float:
    difference = a - b
    return 0.0 if abs(difference) <= rounding * abs(a) else difference


@inlined
def _stored(variance: float) -> float:
    """A variance near underflow counts as 0, as does the stand-in size of a row of zeros."""
    return 0.0 if -_LEAST_SIZE < variance < _EXACT else max(variance, -_FLAT)


@inlined
def _largest(rows: Floats, row: int, first: int, stop: int) -> float:
    largest = 0.0
    for column in range(first, stop):
        largest = max(largest, abs(rows[index(row), index(column)]))
    return largest


@inlined
def _pivot(
    rows: Floats, notes: Floats, top: int, count: int, first: int, stop: int, cleared: int
) -> tuple[int, int]:
    """The heaviest row of the column with the largest Σ a²/v, or -1 if there are only zeros.

    That sum does not depend on how a message is written, so equal messages come out alike.
    `cleared` has a bit for each early column that is known to hold only zeros.
    """
    for row in range(top, count):
        notes[index(row), _PIVOT] = 1 / rows[index(row), VARIANCE]
    chosen, most_exact, most_noisy = -1, 0.0, 0.0
    for column in range(first, stop):
        if column < _BITS and cleared >> column & 1:
            continue
        exact, noisy = 0.0, 0.0
        for row in range(top, count):
            weight = rows[index(row), index(column)] ** 2 * notes[index(row), _PIVOT]
            exact, noisy = exact - min(weight, 0.0), noisy + max(weight, 0.0)
        if exact > most_exact or (most_exact == 0 and noisy > most_noisy):
            chosen, most_exact, most_noisy = column, _CLEARLY * exact, _CLEARLY * noisy
    best, most, sign = -1, 0.0, -1 if most_exact else 1
    for row in range(top, count if chosen >= 0 else top):
        weight = sign * rows[index(row), index(chosen)] ** 2 * notes[index(row), _PIVOT]
        if weight > most:
            best, most = row, _CLEARLY * weight
    return best, chosen


@inlined
def _take(
    rows: Floats, notes: Floats, row: int, other: int, slope: float, rounding: float, stop: int
) -> None:
    """Subtract a multiple of the other row's coefficients."""
    r, p = index(row), index(other)
    for column in range(FIRST, stop):
        j = index(column)
        left, size = rows[r, j] - slope * rows[p, j], max(notes[r, j], abs(slope) * notes[p, j])
        counts = abs(left) > rounding * size
        rows[r, j], notes[r, j] = left if counts else 0.0, size if counts else 0.0


@inlined
def _rotate(
    rows: Floats, notes: Floats, upper: int, lower: int, slope: float, stop: int, noted: bool
) -> None:
    """Take `slope` times the upper row from the lower, and keep the two independent.

    Two exact rows are left nearly so if mixing would hardly lessen the upper one's rounding.
    """
    p, r = index(upper), index(lower)
    own, shared = rows[r, VARIANCE], slope * rows[p, VARIANCE]
    total = own + slope * shared
    rows[r, VALUE] = less(rows[r, VALUE], slope * rows[p, VALUE], ROUNDING * (own < 0))
    if rows[p, VARIANCE] < 0 < own:
        _take(rows, notes, lower, upper, slope, _NOISY, stop)
        return
    rows[r, VARIANCE] = total
    if own < 0 and _WORTH_MIXING * total < slope * shared <= 0:
        _take(rows, notes, lower, upper, slope, _BOTH_EXACT, stop)
        return
    back = shared / total
    rows[p, VARIANCE] *= own / total
    rows[p, VALUE] = less(rows[p, VALUE], -back * rows[r, VALUE], _PIVOT_ROW * (own < 0))
    if noted:
        _take(rows, notes, lower, upper, slope, _BOTH_EXACT if own < 0 else _NOISY, stop)
        _take(rows, notes, upper, lower, -back, _NOISY, stop)
        return
    for j in range(FIRST, stop):
        above = rows[p, index(j)]
        below = less(rows[r, index(j)], slope * above, _NOISY)
        rows[r, index(j)], rows[p, index(j)] = below, less(above, -back * below, _PIVOT_ROW)


@inlined
def _spread_wear(rows: Floats, notes: Floats, top: int, count: int, column: int, stop: int) -> None:
    """A slope that is read from a worn coefficient passes its rounding to the rest of its row."""
    p, at = index(top), index(column)
    for row in range(top + 1, count):
        r = index(row)
        if notes[r, at] > LEAST_WEAR * abs(rows[r, at]):
            size = notes[r, at] / abs(rows[p, at])
            for j in range(FIRST, stop):
                notes[r, index(j)] = max(notes[r, index(j)], size * abs(rows[p, index(j)]))


@inlined
def _share_size(rows: Floats, row: int, count: int, stop: int) -> None:
    """A row's value hints at the size of its main unknown, and so of terms in other exact rows."""
    r, main = index(row), index(FIRST)
    for column in range(FIRST, stop):
        if abs(rows[r, index(column)]) > abs(rows[r, main]):
            main = index(column)
    rows[r, VARIANCE] = min(rows[r, VARIANCE], -(rows[r, VALUE] ** 2))
    for other in range(count if stop > FIRST and rows[r, main] != 0 else 0):
        if rows[index(other), VARIANCE] <= 0:
            term = rows[index(other), main] / rows[r, main] * rows[r, VALUE]
            rows[index(other), VARIANCE] = min(rows[index(other), VARIANCE], -(term**2))


@kernel
def _size_exact_rows(rows: Floats, count: int, stop: int) -> None:
    """A row whose value is 0 is taken to be as good as the best of the others.

    Were it far better, mixing would leave it tiny coefficients, which later pass for directions.
    """
    least = _FLAT
    for row in range(count):
        if rows[index(row), VARIANCE] <= 0 and rows[index(row), VALUE] != 0:
            _share_size(rows, row, count, stop)
    for row in range(count):
        r = index(row)
        if rows[r, VARIANCE] < 0:
            rows[r, VARIANCE] = min(rows[r, VARIANCE], -_LEAST_SIZE)
            least = min(least, -rows[r, VARIANCE] / _largest(rows, row, FIRST, stop) ** 2)
    for row in range(count):
        if rows[index(row), VARIANCE] == 0:
            size = _largest(rows, row, FIRST, stop) ** 2 * (least if least < _FLAT else 1e-200)
            rows[index(row), VARIANCE] = -max(size, _EXACT)


@inlined
def prepare(rows: Floats, notes: Floats, count: int, stop: int, carried: bool) -> bool:
    """Return whether to keep notes. If some are `carried` from earlier steps, they are in place."""
    has_exact = False
    for row in range(count):
        has_exact |= rows[index(row), VARIANCE] <= 0
    if has_exact:
        _size_exact_rows(rows, count, stop)
    if has_exact and not carried:
        for row in range(count):
            for j in range(FIRST, stop):
                notes[index(row), index(j)] = abs(rows[index(row), index(j)])
    return has_exact or carried


@inlined
def _is_worn(rows: Floats, top: int, count: int, row: int, column: int) -> bool:
    """Whether this exact row has gathered too much rounding to overrule the noisy ones."""
    size, noisy = -rows[index(row), VARIANCE], 0.0
    if size <= _IN_VIEW * max(rows[index(row), VALUE] ** 2, _LEAST_SIZE):
        return False
    for other in range(top, count):
        noisy += max(rows[index(other), index(column)] ** 2 / rows[index(other), VARIANCE], 0.0)
    return bool(size * noisy > _IN_VIEW * rows[index(row), index(column)] ** 2)


@kernel
def triangulate(
    rows: Floats, notes: Floats, top: int, count: int, first: int, stop: int, noted: bool
) -> int:
    """Give the columns from `first` pivot rows, from `top` on. Return where those rows end."""
    last, cleared = min(count, top + stop - first), 0
    while top < last:
        row, column = _pivot(rows, notes, top, count, first, stop, cleared)
        if row < 0:
            break
        p, r = index(top), index(row)
        if _is_worn(rows, top, count, row, column):
            rows[r, VARIANCE] *= -(ROUNDING**2)
            continue
        if p != r:
            for j in range(stop):
                rows[p, index(j)], rows[r, index(j)] = rows[r, index(j)], rows[p, index(j)]
            for j in range(FIRST, stop * noted):
                notes[p, index(j)], notes[r, index(j)] = notes[r, index(j)], notes[p, index(j)]
        # No rotation changes the pivot, so reading it once lets the divisions overlap.
        notes[p, _PIVOT] = column
        pivot = rows[p, index(column)]
        if noted:
            _spread_wear(rows, notes, top, count, column, stop)
        for other in range(top + 1, count):
            entry = rows[index(other), index(column)]
            if entry != 0:
                _rotate(rows, notes, top, other, entry / pivot, stop, noted)
        top, cleared = top + 1, cleared | 1 << min(column, _BITS)
    return top


@inlined
def integrate_prepared(
    rows: Floats, notes: Floats, count: int, kept: int, width: int, noted: bool, hands_on: bool
) -> tuple[int, float]:
    """Integrate out the unknowns from `kept` to `width`, leaving a triangle with unit pivots.

    Return its number of rows, or -1 if exact rows contradict each other, and ln of the constant
    factor that came out. That is infinite if a flat direction was integrated. A step that
    `hands_on` its notes leaves them beside the triangle.
    """
    stop = FIRST + kept
    top = triangulate(rows, notes, np.int64(0), count, stop, FIRST + width, noted)  # type: ignore[arg-type]
    end = triangulate(rows, notes, top, count, np.int64(FIRST), stop, noted)  # type: ignore[arg-type]
    log_scale, divisor, rank = 0.0 if top == width - kept else math.inf, 1.0, 0
    for row in range(count):
        r = index(row)
        variance, value = rows[r, VARIANCE], rows[r, VALUE]
        if row < end:
            pivot = rows[r, index(notes[r, _PIVOT])]
            divisor *= abs(pivot)
            variance = variance / pivot / pivot
            if row >= top and variance < _FLAT:
                if value**2 <= -(_ONLY_ROUNDING**2) * rows[r, VARIANCE]:
                    rows[r, VALUE] = 0
                for j in range(VALUE, stop):
                    rows[index(rank), index(j)] = rows[r, index(j)] / pivot
                for j in range(FIRST, stop if noted and hands_on else 0):
                    notes[index(rank), index(j)] = notes[r, index(j)] / abs(pivot)
                rows[index(rank), VARIANCE] = _stored(variance)
                notes[index(rank), _PIVOT] = notes[r, _PIVOT]
                rank += 1
        elif variance > 0:
            log_scale -= value / variance * value / 2
            divisor *= math.sqrt(2 * math.pi * variance)
        elif abs(value) > _AGREEMENT * math.sqrt(-variance) + _VANISHING:
            return -1, -math.inf
        if not 1e-50 < divisor < 1e50:
            log_scale, divisor = log_scale - math.log(divisor), 1.0
    return rank, log_scale - math.log(divisor)


@kernel
def integrate(rows: Floats, notes: Floats, count: int, kept: int, width: int) -> tuple[int, float]:
    """For rows that bring no notes with them."""
    noted = prepare(rows, notes, count, FIRST + width, False)
    return integrate_prepared(rows, notes, count, kept, width, noted, False)


@entry_point
def summarise(rows: Floats, notes: Floats, kept: int) -> tuple[int, float]:
    return integrate(rows, notes, len(rows), kept, rows.shape[1] - FIRST)


@entry_point
def solve_for(rows: Floats, notes: Floats, given: int) -> None:
    """Make the first rows give the other unknowns in terms of the first `given`."""
    noted = prepare(rows, notes, len(rows), rows.shape[1], False)
    triangulate(rows, notes, np.int64(0), len(rows), FIRST + given, rows.shape[1], noted)  # type: ignore[arg-type]


@entry_point
def moments(
    ones: Floats, others: Floats, means: Floats, covariances: Floats, rows: Floats, notes: Floats
) -> None:
    """The moments of each product of two messages, which may be padded with rows of zeros.

    A product that is flat in some direction gets NaN. `rows` needs room for 2n rows.
    """
    n, some, more = means.shape[1], ones.shape[1], others.shape[1]
    for t in range(len(means)):
        for j in range(FIRST + n):
            for i in range(some):
                rows[index(i), index(j)] = ones[index(t), index(i), index(j)]
            for i in range(more):
                rows[index(some + i), index(j)] = others[index(t), index(i), index(j)]
        rank, _log_scale = integrate(rows, notes, some + more, n, n)
        # Back-substitution: row n + i gets unknown i's mean, and its slope on each row's noise.
        for k in range(rank - 1, -1, -1):
            into = index(n - FIRST + notes[index(k), _PIVOT])
            rows[into, VALUE] = rows[index(k), VALUE]
            for j in range(n):
                rows[into, index(FIRST + j)] = j == k
            for later in range(k + 1, rank):
                column = int(notes[index(later), _PIVOT])
                slope, known = rows[index(k), index(column)], index(n - FIRST + column)
                rows[into, VALUE] = less(rows[into, VALUE], slope * rows[known, VALUE], _PIVOT_ROW)
                for j in range(FIRST + later, FIRST + n):
                    taken = slope * rows[known, index(j)]
                    rows[into, index(j)] = less(rows[into, index(j)], taken, ROUNDING)
        for i in range(n):
            a = index(n + i)
            means[index(t), index(i)] = rows[a, VALUE] if rank == n else math.nan
            for j in range(i + 1):
                total, b = 0.0 if rank == n else math.nan, index(n + j)
                for k in range(rank):
                    noise = index(FIRST + k)
                    total += rows[a, noise] * max(rows[index(k), VARIANCE], 0.0) * rows[b, noise]
                covariances[index(t), index(i), index(j)] = total
                covariances[index(t), index(j), index(i)] = total
