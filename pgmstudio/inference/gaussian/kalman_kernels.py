"""Messages along a state-space model's chain, each by one use of the Gaussian rule."""

import math

from pgmstudio.inference.gaussian.kernels import integrate, less
from pgmstudio.inference.gaussian.rows import FIRST, ROUNDING, VALUE, VARIANCE
from pgmstudio.inference.jit import entry_point, index, inlined
from pgmstudio.model.table import Floats

# Squared. A state that decays for long enough reaches sizes whose squares underflow.
_LEAST_SIZE = 1e-120


@inlined
def _measure(
    sensor: Floats, matrices: Floats, y: Floats, t: int, rows: Floats, top: int, at: int
) -> tuple[int, int]:
    """Add y[t]'s rows. Missing components become unknowns. Return how many of each were added."""
    m, n = matrices.shape[1:]
    now, missing = index(t if len(matrices) > 1 else 0), 0
    for k in range(m):
        missing += math.isnan(y[index(t), index(k)])
    if missing == m:
        return 0, 0
    for i in range(m):
        r, gap = index(top + i), FIRST + 2 * n
        for j in range(gap):
            rows[r, index(j)] = 0
        rows[r, VARIANCE] = sensor[index(i), VARIANCE] or -_LEAST_SIZE
        for k in range(m):
            weight, seen = sensor[index(i), index(FIRST + k)], y[index(t), index(k)]
            if math.isnan(seen):
                rows[r, index(gap)] = -weight
                gap += 1
            else:
                rows[r, VALUE] = less(rows[r, VALUE], -weight * seen, ROUNDING)
                if rows[r, VARIANCE] < 0:
                    rows[r, VARIANCE] -= (weight * seen) ** 2
            for j in range(n if weight else 0):
                added = weight * matrices[now, index(k), index(j)]
                rows[r, index(at + j)] = less(rows[r, index(at + j)], -added, ROUNDING)
    for i in range(top):
        for j in range(missing):
            rows[index(i), index(FIRST + 2 * n + j)] = 0
    return m, missing


@entry_point
def sweep(
    backwards: bool,
    dynamics: Floats,
    drift: Floats,
    sensor: Floats,
    matrices: Floats,
    y: Floats,
    message: Floats,
    messages: Floats,
    rows: Floats,
    notes: Floats,
) -> tuple[int, float]:
    """Carry `message` through these steps, and keep the one on each step's state in `messages`.

    `dynamics` has rows over the state that is kept, then the one that goes; `drift` has their
    values at each step. `sensor` has the rows of the measurement noise. Return the first step
    that is impossible, or -1, and the sum of the logarithms that came out.
    """
    n, length, total = len(message), len(y), 0.0
    for turn in range(length):
        t = length - 1 - turn if backwards else turn
        for i in range(n):
            r, below = index(i), index(n + i)
            rows[r, VARIANCE], rows[r, VALUE] = message[r, VARIANCE], message[r, VALUE]
            for j in range(FIRST, FIRST + n):
                rows[r, index(j)], rows[r, index(n + j)] = 0, message[r, index(j)]
            for j in range(FIRST + 2 * n):
                rows[below, index(j)] = dynamics[r, index(j)]
            if drift.size:
                rows[below, VALUE] = drift[index(t), r]
        more, missing = _measure(sensor, matrices, y, t, rows, 2 * n, FIRST + n * backwards)
        rank, log_scale = integrate(rows, notes, 2 * n + more, n, 2 * n + missing)
        if rank < 0:
            return t, total
        total += log_scale
        for i in range(n):
            for j in range(FIRST + n):
                old = message[index(i), index(j)]
                new = message[index(i), index(j)] = rows[index(i), index(j)] if i < rank else 0.0
                messages[index(t), index(i), index(j)] = old if backwards else new
    return -1, total


@entry_point
def propagate(transition: Floats, states: Floats) -> None:
    """Add to each state the transition of the one before it."""
    for t in range(1, len(states)):
        for i in range(len(transition)):
            for j in range(len(transition)):
                states[t, i] += transition[i, j] * states[t - 1, j]
