"""The compiled loops that run every plan. Importing this module imports numba.

All tables lie in one float64 arena. In plain arithmetic a table is its entries (at most 1) times
2**scale, so rescaling never rounds. `floor` bounds the exponent of its least positive entry: an
operation that might lose such an entry stops the run, which is then repeated in logarithms.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np

from pgmstudio.inference.engine.operations import (
    DIVIDE,
    LOAD,
    MULTIPLY,
    NORMALISE,
    SUM,
    SUMMARISE,
    UPDATE,
)
from pgmstudio.inference.jit import OPTIONS, entry_point, index, inlined, kernel

_LOWEST = -960
_NEAR_ENOUGH = -16
_ALL_ONES = 1


@kernel
def log_add(a: float, b: float) -> float:
    high, low = (a, b) if a > b else (b, a)
    return high if low == -math.inf else high + math.log1p(math.exp(low - high))


@inlined
def rescale(arena: Any, bits: Any, slots: Any, slot: Any, scale: Any, floor: Any) -> bool:
    """Bring the largest entry near 1, unless the table is normalised, and find the true floor."""
    at, size, normalised = slots[slot, 0], slots[slot, 1], slots[slot, 2]
    # Positive floats sort as their bits do, and subtracting 1 sends zero to the top.
    one = index(1)
    most, least = index(0), ~index(0)
    for i in range(size):
        most = max(most, bits[at + i])
        least = min(least, bits[at + i] - one)
    if most == 0:
        floor[slot] = 0
        return True
    shift = 0 if normalised else np.int64((most - one) >> index(52)) - 1022
    if _NEAR_ENOUGH <= shift < 0:
        shift = 0
    exponent = np.int64((least + one) >> index(52))
    floor[slot] = exponent - 1023 - shift
    if exponent == 0 or floor[slot] < _LOWEST:
        return False
    if shift != 0:
        factor = math.ldexp(1.0, int(-shift))
        for i in range(size):
            arena[at + i] *= factor
        scale[slot] += shift
    return True


@kernel
def _rescale_both(arena: Any, bits: Any, slots: Any, op: Any, scale: Any, floor: Any) -> bool:
    for slot in (op.left, op.right):
        if not rescale(arena, bits, slots, slot, scale, floor):
            return False
    return bool(floor[op.left] + floor[op.right] >= _LOWEST)


@inlined
def can_multiply(arena: Any, bits: Any, slots: Any, op: Any, scale: Any, floor: Any) -> bool:
    """Whether no product of the two inputs' entries can be lost, after rescaling if need be."""
    safe = floor[op.left] + floor[op.right] >= _LOWEST
    return bool(safe or _rescale_both(arena, bits, slots, op, scale, floor))


@inlined
def clear(arena: Any, at: Any, size: Any, logs: bool) -> None:
    for i in range(size):
        arena[at + i] = -math.inf if logs else 0.0


@inlined
def _multiply(arena: Any, maps: Any, op: Any, out: Any, left: Any, right: Any, logs: bool) -> None:
    """out = left × right, with `right` read through the map. Without a `left`, only the reading."""
    inner, width, run = op.inner, op.width, op.run
    for row in range(op.rows):
        to, own = out + row * width * run, left + row * width * run
        source = right + maps[op.outer + row]
        if run == 1 and op.left < 0:
            for i in range(width):
                arena[to + i] = arena[source + maps[inner + i]]
        elif run == 1 and not logs:
            for i in range(width):
                arena[to + i] = arena[own + i] * arena[source + maps[inner + i]]
        else:
            for i in range(width):
                _multiply_run(
                    arena, op, to + i * run, own + i * run, source + maps[inner + i], logs
                )


@inlined
def _multiply_run(arena: Any, op: Any, to: Any, own: Any, source: Any, logs: bool) -> None:
    if logs:
        for k in range(op.run):
            arena[to + k] = arena[source + k * op.stride] + (
                arena[own + k] if op.left >= 0 else 0.0
            )
    elif op.stride == 0:
        value = arena[source]
        if op.left < 0:
            for k in range(op.run):
                arena[to + k] = value
        elif to == own:
            for k in range(op.run):
                arena[to + k] *= value
        else:
            for k in range(op.run):
                arena[to + k] = arena[own + k] * value
    elif op.left < 0:
        for k in range(op.run):
            arena[to + k] = arena[source + k]
    elif to == own:
        for k in range(op.run):
            arena[to + k] *= arena[source + k]
    else:
        for k in range(op.run):
            arena[to + k] = arena[own + k] * arena[source + k]


@inlined
def _summarise(
    arena: Any, maps: Any, op: Any, out: Any, source: Any, logs: bool, maximise: bool
) -> None:
    inner, width, run = op.inner, op.width, op.run
    for row in range(op.rows):
        to, own = out + maps[op.outer + row], source + row * width * run
        if run == 1 and maximise:
            for i in range(width):
                at = to + maps[inner + i]
                arena[at] = max(arena[at], arena[own + i])
        elif run == 1 and not logs:
            # Neighbours often add to one entry, and would wait for each other. Quarters seldom do.
            quarter = width >> index(2)
            for first in range(quarter):
                for part in range(index(4)):
                    i = first + part * quarter
                    arena[to + maps[inner + i]] += arena[own + i]
            for i in range(quarter << index(2), width):
                arena[to + maps[inner + i]] += arena[own + i]
        else:
            for i in range(width):
                _summarise_run(arena, op, to + maps[inner + i], own + i * run, logs, maximise)


@inlined
def _summarise_run(arena: Any, op: Any, to: Any, own: Any, logs: bool, maximise: bool) -> None:
    if maximise or logs:
        for k in range(op.run):
            at = to + k * op.stride
            arena[at] = (
                max(arena[at], arena[own + k]) if maximise else log_add(arena[at], arena[own + k])
            )
    elif op.stride == 0:
        arena[to] += _sum(arena, own, op.run)
    else:
        for k in range(op.run):
            arena[to + k] += arena[own + k]


@numba.njit(fastmath={"reassoc"}, no_cpython_wrapper=True, **OPTIONS)  # type: ignore[untyped-decorator]
def _sum(arena: Any, at: Any, size: Any) -> float:
    total = 0.0
    for k in range(size):
        total += arena[at + k]
    return total


@kernel
def _ratio(above: float, below: float) -> float:
    return above / below if below > 0 else 0.0


@inlined
def _divide(arena: Any, out: Any, left: Any, right: Any, size: Any, logs: bool) -> None:
    """0/0 is 0: the entry belongs to no possible assignment."""
    if logs:
        for i in range(size):
            below = arena[right + i]
            arena[out + i] = arena[left + i] - below if below > -math.inf else below
    elif out == right:  # Told that they are the same, the compiler uses vector instructions.
        for i in range(size):
            arena[out + i] = _ratio(arena[left + i], arena[out + i])
    else:
        for i in range(size):
            arena[out + i] = _ratio(arena[left + i], arena[right + i])


@inlined
def _normalise(arena: Any, at: Any, size: Any, logs: bool) -> None:
    total = -math.inf if logs else 0.0
    for i in range(size):
        total = log_add(total, arena[at + i]) if logs else total + arena[at + i]
    if total > (-math.inf if logs else 0.0):
        for i in range(size):
            arena[at + i] = arena[at + i] - total if logs else arena[at + i] / total


@kernel
def _update(arena: Any, at: Any, proposal: Any, size: Any, logs: bool, damping: float) -> float:
    """Return the residual: how far the proposal was from the old message."""
    residual = 0.0
    for i in range(size):
        old, new = arena[at + i], arena[proposal + i]
        if logs:
            residual = max(residual, abs(math.exp(new) - math.exp(old)))
            arena[at + i] = log_add(old + math.log(damping), new + math.log1p(-damping))
        else:
            residual = max(residual, abs(new - old))
            arena[at + i] = damping * old + (1 - damping) * new
    return residual


@inlined
def _least_exponent(bits: Any, at: Any, size: Any) -> Any:
    least = ~index(0)
    for i in range(size):
        least = min(least, bits[at + i] - index(1))
    return 0 if least == ~index(0) else np.int64((least + index(1)) >> index(52)) - 1023


@entry_point
def run(
    steps: Any,
    damping: float,
    starts: Any,
    ops: Any,
    slots: Any,
    maps: Any,
    arena: Any,
    bits: Any,
    scale: Any,
    floor: Any,
    logs: bool,
    maximise: bool,
) -> float:
    """Run these steps in order. Return the largest residual of any update, or -1 on underflow."""
    residual = 0.0
    for step in steps:
        for number in range(starts[step], starts[step + 1]):
            op = ops[number]
            code, out, left, right = op.code, op.out, op.left, op.right
            at, size = slots[out, 0], slots[out, 1]
            left_at, right_at = slots[max(left, 0), 0], slots[right, 0]
            rescaled = True
            if code == MULTIPLY:
                if left == out and floor[right] == _ALL_ONES:
                    continue
                if left >= 0 and not (logs or can_multiply(arena, bits, slots, op, scale, floor)):
                    return -1.0
                _multiply(arena, maps, op, at, left_at, right_at, logs)
                scale[out] = scale[right] + (scale[left] if left >= 0 else 0)
                floor[out] = min(floor[right], 0) + (min(floor[left], 0) if left >= 0 else 0)
                rescaled = False
            elif code in (SUMMARISE, SUM):
                clear(arena, at, size, logs)
                _summarise(arena, maps, op, at, right_at, logs, maximise and code == SUMMARISE)
                scale[out] = scale[right]
                # Sums cannot underflow, and normalising is about to set the scale.
                rescaled = ops[number + 1].code != NORMALISE
            elif code == DIVIDE:
                _divide(arena, at, left_at, right_at, size, logs)
                scale[out] = scale[left] - scale[right]
            elif code in (NORMALISE, UPDATE):
                if code == NORMALISE:
                    _normalise(arena, at, size, logs)
                else:
                    residual = max(residual, _update(arena, at, right_at, size, logs, damping))
                scale[out] = 0
                floor[out] = 0 if logs else _least_exponent(bits, at, size)
                if floor[out] < _LOWEST:
                    return -1.0
                rescaled = False
            else:
                rescaled = code != LOAD
                for i in range(size):
                    rescaled |= arena[at + i] != (0.0 if logs else 1.0)
                scale[out] = 0
                floor[out] = 0 if rescaled else _ALL_ONES
            if rescaled and not logs and not rescale(arena, bits, slots, out, scale, floor):
                return -1.0
    return residual


_compiled: dict[Callable[..., float], Callable[..., float]] = {}


def bound(loop: Callable[..., float], arguments: tuple[Any, ...]) -> Callable[..., float]:
    """A loop like `run`, for steps, damping and such arguments, with no check of their types."""
    if loop not in _compiled:
        types = map(numba.typeof, (np.empty(0, np.int64), 0.0, *arguments))
        _compiled[loop] = cast(Any, loop).compile(tuple(types))
    return _compiled[loop]


def is_loaded() -> bool:
    return bool(_compiled)
