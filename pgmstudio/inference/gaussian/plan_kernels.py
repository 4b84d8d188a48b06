"""Running a plan's steps on Gaussian messages."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.gaussian.kernels import LEAST_WEAR, integrate_prepared, prepare
from pgmstudio.inference.gaussian.rows import FIRST, VALUE, VARIANCE
from pgmstudio.inference.jit import entry_point, index, inlined, kernel
from pgmstudio.model.table import Floats

# Wear is a bound that can grow along a chain where the true rounding does not, so it is capped.
_MOST_WEAR = 1000


class Code(NamedTuple):
    """A plan as arrays. `scope_starts` cuts `scopes` by slot, and `input_starts` cuts `inputs`.

    A step with a `proposal` of 0 or more is an update.
    """

    dimensions: Ints
    scope_starts: Ints
    scopes: Ints
    widths: Ints
    offsets: Ints
    input_starts: Ints
    inputs: Ints
    outputs: Ints
    proposals: Ints
    divisors: Ints
    normalised: Ints


class Memory(NamedTuple):
    """Each slot's rows, their number and ln of its constant factor; then room to work.

    A coefficient left by cancellation has the rounding of a number `wear` times as large. That is
    laid out as `arena` is, and holds only for the slots that are `worn`.
    `columns` has each variable's first column in `rows`, and 0 between steps.
    """

    arena: Floats
    counts: Ints
    log_scales: Floats
    wear: NDArray[np.uint16]
    worn: NDArray[np.bool_]
    columns: Ints
    rows: Floats
    notes: Floats


@inlined
def _place(code: Code, columns: Ints, slot: int, width: int) -> int:
    for at in range(code.scope_starts[slot], code.scope_starts[slot + 1]):
        variable = code.scopes[at]
        if columns[variable] == 0:
            columns[variable] = FIRST + width
            width += code.dimensions[variable]
    return width


@kernel
def _change(code: Code, memory: Memory, old: int, new: int) -> float:
    """Of coefficients, of variances relative to themselves, and of values in deviations."""
    if memory.counts[old] != memory.counts[new]:
        return 1.0
    arena, stride, change = memory.arena, FIRST + code.widths[old], 0.0
    for row in range(memory.counts[old]):
        a, b = code.offsets[old] + row * stride, code.offsets[new] + row * stride
        variance = max(arena[a + VARIANCE], arena[b + VARIANCE])
        if variance > 0:
            # Far from 0, a value's own rounding would look like a change.
            unit = np.sqrt(variance) + 1e-4 * abs(arena[a + VALUE])
            moved = abs(arena[a + VALUE] - arena[b + VALUE]) / unit
            change = max(change, moved if moved < np.inf else 1e4)
            change = max(change, abs(arena[a + VARIANCE] - arena[b + VARIANCE]) / variance)
            for j in range(FIRST, stride):
                change = max(change, abs(arena[a + j] - arena[b + j]))
    return change


@inlined
def _keep_wear(
    rows: Floats, notes: Floats, rank: int, stop: int, wear: NDArray[np.uint16], at: int
) -> bool:
    """Return whether there is any."""
    worn = False
    for row in range(rank):
        for j in range(FIRST, stop):
            size, note = abs(rows[index(row), index(j)]), notes[index(row), index(j)]
            times = int(min(note / size, _MOST_WEAR)) if 0 < LEAST_WEAR * size < note else 1
            wear[index(at + row * stop + j)] = times
            worn |= times > 1
    return worn


@inlined
def _recall_wear(code: Code, memory: Memory, start: int, stop: int, width: int) -> None:
    """Write the notes of the rows that were stacked from these inputs."""
    notes, r = memory.notes, index(0)
    for at in range(start, stop):
        slot = code.inputs[at]
        for row in range(memory.counts[slot]):
            for j in range(FIRST, FIRST + width):
                notes[r, index(j)] = abs(memory.rows[r, index(j)])
            if memory.worn[slot]:
                read = code.offsets[slot] + row * (FIRST + code.widths[slot]) + FIRST
                for member in range(code.scope_starts[slot], code.scope_starts[slot + 1]):
                    variable = code.scopes[member]
                    for j in range(code.dimensions[variable]):
                        notes[r, index(memory.columns[variable] + j)] *= memory.wear[index(read)]
                        read += 1
            r += index(1)


@entry_point
def changes(code: Code, memory: Memory, old: int, new: int, found: Floats) -> None:
    for number in range(len(found)):
        found[number] = _change(code, memory, old + number, new + number)


@entry_point
def run(code: Code, memory: Memory, steps: Ints, damping: float) -> float:
    """Return the largest change among the updates, or -1 if exact equations disagree."""
    arena, counts, log_scales, wear, worn, columns, rows, notes = memory
    residual = 0.0
    for step in steps:
        output, proposal = code.outputs[step], code.proposals[step]
        start, stop = code.input_starts[step], code.input_starts[step + 1]
        if proposal >= 0:
            residual = max(residual, _change(code, memory, output, proposal))
            stop -= damping == 0  # An update's inputs are the proposal, then the old message.
        width = kept = _place(code, columns, output, 0)
        carried = False
        for at in range(start, stop):
            width = _place(code, columns, code.inputs[at], width)
            carried |= worn[code.inputs[at]] and proposal < 0
        count, log_scale = 0, 0.0
        for at in range(start, stop):
            slot = code.inputs[at]
            power = 1.0 if proposal < 0 else 1 - damping if slot == proposal else damping
            log_scale += log_scales[slot]
            read = code.offsets[slot]
            for _row in range(counts[slot]):
                r = index(count)
                for j in range(FIRST, FIRST + width):
                    rows[r, index(j)] = 0
                rows[r, VARIANCE], rows[r, VALUE] = arena[read] / power, arena[read + VALUE]
                read, count = read + FIRST, count + 1
                for member in range(code.scope_starts[slot], code.scope_starts[slot + 1]):
                    variable = code.scopes[member]
                    for j in range(code.dimensions[variable]):
                        rows[r, index(columns[variable] + j)] = arena[index(read)]
                        read += 1
                # A proposal implies the old message's exact rows, which would only add rounding.
                count -= proposal >= 0 and slot != proposal and rows[r, VARIANCE] <= 0
        if carried:
            _recall_wear(code, memory, start, stop, width)
        for at in range(start, stop + 1):
            slot = code.inputs[at] if at < stop else output
            for member in range(code.scope_starts[slot], code.scope_starts[slot + 1]):
                columns[code.scopes[member]] = 0
        noted = prepare(rows, notes, count, FIRST + width, carried)
        rank, log_factor = integrate_prepared(rows, notes, count, kept, width, noted, True)
        if rank < 0:
            return -1.0
        if code.divisors[step] >= 0:
            log_factor -= log_scales[code.divisors[step]]
        if proposal >= 0 and rank > counts[proposal]:
            # Damping would keep a trace of a direction that the message has turned away from.
            counts[output] = counts[proposal]
            for j in range(counts[output] * (FIRST + kept)):
                arena[code.offsets[output] + j] = arena[code.offsets[proposal] + j]
            continue
        counts[output] = rank
        log_scales[output] = 0.0 if code.normalised[step] else log_scale + log_factor
        write = code.offsets[output]
        # An update neither reads wear nor keeps it, or it would build up round after round.
        worn[output] = (
            noted and proposal < 0 and _keep_wear(rows, notes, rank, FIRST + kept, wear, write)
        )
        for row in range(rank):
            for j in range(FIRST + kept):
                arena[index(write)] = rows[index(row), index(j)]
                write += 1
    return residual
