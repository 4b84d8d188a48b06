"""Compiled arithmetic on a `Flat` model. Importing this module imports numba.

A `state` is an int64 array with an entry for each variable. `out` has room for the most states.
"""

import math
from typing import Any

from pgmstudio.inference.flat import EQUALITY, PARITY, TABLE
from pgmstudio.inference.jit import entry_point, index, inlined, kernel

_TINY = 1e-100


@kernel
def _log_rule(flat: Any, factor: Any, state: Any) -> float:
    first, last = flat.edge_start[factor], flat.edge_start[factor + 1] - 1
    final = state[flat.edge_variable[last]]
    if flat.kinds[factor] == PARITY:
        for edge in range(first, last):
            final ^= state[flat.edge_variable[edge]]
        return -math.inf if final else 0.0
    if flat.kinds[factor] == EQUALITY:
        for edge in range(first, last):
            if state[flat.edge_variable[edge]] != final:
                return -math.inf
        return 0.0
    # Noisy-MAX: the chance that the causes so far give a milder state, and exactly this one.
    at, width = flat.number_start[factor] + 2 * final, 2 * flat.sizes[flat.edge_variable[last]]
    milder, exactly, log_scale = flat.numbers[at], flat.numbers[at + 1], 0.0
    for edge in range(first, last):
        row = at + width * (flat.edge_stride[edge] + state[flat.edge_variable[edge]])
        less, same = flat.numbers[row], flat.numbers[row + 1]
        milder, exactly = milder * less, exactly * (less + same) + milder * same
        total = milder + exactly
        if 0 < total < _TINY:
            milder, exactly = milder / total, exactly / total
            log_scale += math.log(total)
    return math.log(exactly) + log_scale


@inlined
def table_entry(flat: Any, factor: Any, state: Any) -> Any:
    """Where a table's current entry lies in `flat.numbers`."""
    at = flat.number_start[index(factor)]
    edge, stop = index(flat.edge_start[index(factor)]), index(flat.edge_start[index(factor + 1)])
    while edge < stop:
        at += flat.edge_stride[edge] * state[index(flat.edge_variable[edge])]
        edge += index(1)
    return at


@inlined
def log_factor(flat: Any, factor: Any, state: Any) -> Any:
    if flat.kinds[factor] == TABLE:
        return flat.numbers[table_entry(flat, factor, state)]
    return _log_rule(flat, factor, state)


@inlined
def add_part(flat: Any, edge: Any, state: Any, out: Any) -> None:
    """Add to `out` ln of the edge's factor, for each state of the edge's variable."""
    factor, variable = flat.edge_factor[index(edge)], index(flat.edge_variable[index(edge)])
    now = state[variable]
    if flat.kinds[index(factor)] == TABLE:
        stride = flat.edge_stride[index(edge)]
        at = table_entry(flat, factor, state) - now * stride
        for k in range(flat.sizes[variable]):
            out[k] += flat.numbers[index(at + k * stride)]
    else:
        for k in range(flat.sizes[variable]):
            state[variable] = k
            out[k] += _log_rule(flat, factor, state)
        state[variable] = now


@inlined
def logs_from(
    flat: Any, variable: Any, edges: Any, first: Any, stop: Any, state: Any, out: Any
) -> None:
    """Set `out` to ln of the variable's finding times the factors on `edges[first:stop]`."""
    at = flat.state_start[index(variable)]
    for k in range(flat.sizes[index(variable)]):
        out[k] = flat.log_likelihoods[index(at + k)]
    for place in range(first, stop):
        add_part(flat, edges[index(place)], state, out)


@inlined
def normalise(out: Any, size: Any) -> Any:
    """Turn logarithms into probabilities, all 0 if none is possible. Return ln of their sum."""
    most = -math.inf
    for k in range(size):
        most = max(most, out[k])
    if most == -math.inf:
        for k in range(size):
            out[k] = 0.0
        return most
    total = 0.0
    for k in range(size):
        out[k] = math.exp(out[k] - most)
        total += out[k]
    for k in range(size):
        out[k] /= total
    return most + math.log(total)


@inlined
def pick(chances: Any, at: Any, size: Any, random: float) -> Any:
    """The first state at which the running sum of `chances[at:]` exceeds `random`."""
    total, chosen = 0.0, 0
    for k in range(size - 1):
        total += chances[index(at + k)]
        chosen += total <= random
    # Rounding may leave the sum short of 1, which must not pick an impossible last state.
    while chances[index(at + chosen)] == 0 and chosen > 0:
        chosen -= 1
    return chosen


@entry_point
def read_parts(flat: Any, edges: Any, state: Any, out: Any) -> None:
    """`add_part` for each of one variable's edges, into a row of `out` each."""
    for place in range(len(edges)):
        add_part(flat, edges[place], state, out[place])
