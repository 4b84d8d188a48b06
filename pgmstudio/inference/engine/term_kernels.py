"""The loops that run steps over listed terms. Importing this module imports numba.

They are compiled apart from the others, so that the first answer after installing need not wait.
"""

import math
from typing import Any

from pgmstudio.inference.engine.kernels import can_multiply, clear, log_add, rescale
from pgmstudio.inference.engine.operations import GATHER, SCATTER_SECOND
from pgmstudio.inference.jit import entry_point, index, inlined, kernel


@kernel
def _with_term(total: float, a: float, b: float, logs: bool, maximise: bool) -> float:
    term = a + b if logs else a * b
    return max(total, term) if maximise else log_add(total, term)


@inlined
def _halves(op: Any) -> tuple[Any, Any, Any]:
    """The numbers that a term takes, and the shift and mask that part its two entries."""
    shift = index(op.stride)
    return (index(1), shift, (index(1) << shift) - index(1)) if shift else (index(2), shift, ~shift)


@inlined
def _gather(
    arena: Any,
    maps: Any,
    op: Any,
    out: Any,
    size: Any,
    left: Any,
    right: Any,
    logs: bool,
    maximise: bool,
) -> None:
    term, inner, outer = index(op.inner), index(op.inner), index(op.outer)
    step, shift, mask = _halves(op)
    for i in range(size):
        stop, total = inner + maps[outer + i], -math.inf if logs else 0.0
        while term < stop:
            a = arena[left + (maps[term] >> shift)]
            term += step
            b = arena[right + (maps[term - index(1)] & mask)]
            total = _with_term(total, a, b, logs, maximise) if logs or maximise else total + a * b
        arena[out + i] = total


@inlined
def _scatter(
    arena: Any,
    maps: Any,
    op: Any,
    out: Any,
    sent: Any,
    size: Any,
    left: Any,
    right: Any,
    logs: bool,
    maximise: bool,
) -> None:
    """Entries that the evidence rules out are passed over: no marginal depends on their terms."""
    stop, inner, outer, second = (
        index(op.inner),
        index(op.inner),
        index(op.outer),
        op.code == SCATTER_SECOND,
    )
    step, shift, mask = _halves(op)
    for i in range(size):
        term, stop, a = stop, inner + maps[outer + i], arena[left + i]
        if min(a, arena[sent + i]) > (-math.inf if logs else 0.0):
            while term < stop:
                own = maps[term] >> shift
                term += step
                other = maps[term - index(1)] & mask
                own, other = (other, own) if second else (own, other)
                total, b = arena[out + own], arena[right + other]
                arena[out + own] = (
                    _with_term(total, a, b, logs, maximise) if logs or maximise else total + a * b
                )


@entry_point
def run(
    steps: Any,
    _damping: float,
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
    """As `kernels.run`, for steps that each gather or scatter."""
    for step in steps:
        op = ops[starts[step]]
        out, left, right = op.out, op.left, op.right
        if not (logs or can_multiply(arena, bits, slots, op, scale, floor)):
            return -1.0
        at, size, left_at, right_at = slots[out, 0], slots[out, 1], slots[left, 0], slots[right, 0]
        if op.code == GATHER:
            _gather(arena, maps, op, at, size, left_at, right_at, logs, maximise)
        else:
            clear(arena, at, size, logs)
            sent, count = slots[op.sent, 0], slots[op.sent, 1]
            _scatter(arena, maps, op, at, sent, count, left_at, right_at, logs, maximise)
        scale[out], floor[out] = scale[left] + scale[right], 0
        if not (logs or rescale(arena, bits, slots, out, scale, floor)):
            return -1.0
    return 0.0
