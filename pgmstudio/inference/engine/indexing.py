"""Index maps: where each entry of a table falls in a table over fewer variables.

Importing this module imports numba.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pgmstudio.graphs.structure import Scope
from pgmstudio.inference.arrays import in_parts, joined
from pgmstudio.inference.engine.operations import MULTIPLY, SUM, SUMMARISE
from pgmstudio.inference.jit import entry_point, index, kernel
from pgmstudio.model.watch import Watch

Indices: TypeAlias = NDArray[np.uint32]

_ONE_ROW = 256
_LONG_RUN = 12
_REMEMBERED = 1021


class Axes(NamedTuple):
    """Scope n is `variables[starts[n] : starts[n + 1]]`. `strides` is zeros between uses."""

    starts: NDArray[np.int64]
    variables: NDArray[np.int64]
    sizes: NDArray[np.int64]
    strides: NDArray[np.int64]


def axes_of(sizes: Mapping[int, int], scopes: Sequence[Scope], watch: Watch) -> Axes:
    number = dict(zip(sizes, itertools.count()))
    parts = ([number[id] for scope in part for id in scope] for part in in_parts(scopes, watch))
    return Axes(
        np.array([0, *itertools.accumulate(map(len, scopes))]),
        joined(parts),
        np.array([*sizes.values()], np.int64),
        np.zeros(len(sizes), np.int64),
    )


@kernel
def set_strides(variables: Any, sizes: Any, strides: Any, first: int, stop: int, unit: int) -> None:
    for axis in range(stop - 1, first - 1, -1):
        strides[variables[axis]] = unit
        unit *= sizes[variables[axis]]


@kernel
def fill(variables: Any, sizes: Any, strides: Any, first: int, stop: int, map: Any, at: int) -> int:
    """Write where each combination of these axes falls. Return how many there are."""
    map[at], count = 0, 1
    for axis in range(stop - 1, first - 1, -1):
        for i in range(count * (sizes[variables[axis]] - 1)):
            map[index(at + count + i)] = map[index(at + i)] + strides[variables[axis]]
        count *= sizes[variables[axis]]
    return count


@kernel
def _shared(maps: Any, at: int, count: int, seen: Any) -> int:
    """Where an equal map already lies, if one is remembered. Sharing keeps maps in the cache."""
    key = index(count)
    for i in range(count):
        key = key * index(31) + maps[index(at + i)]
    earlier = seen[key % index(_REMEMBERED)]
    for i in range(count):
        if maps[index(earlier + i)] != maps[index(at + i)] or earlier + i >= at:
            seen[key % index(_REMEMBERED)] = at
            return at
    return int(earlier)


@entry_point
def _lay_out(
    ops: Any, starts: Any, variables: Any, sizes: Any, strides: Any, seen: Any, maps: Any
) -> int:
    """Return the length of the maps. If there is no room for so many, they are unfinished."""
    used = 1
    for op in ops:
        if op.code not in (MULTIPLY, SUMMARISE, SUM):
            continue
        larger, smaller = (op.out, op.right) if op.code == MULTIPLY else (op.right, op.out)
        set_strides(variables, sizes, strides, starts[smaller], starts[smaller + 1], 1)
        first, last = starts[larger], starts[larger + 1]
        stop, run, stride = last, 1, 0
        while stop > first:
            id = variables[stop - 1]
            stride = min(strides[id], 1) if run == 1 else stride
            if sizes[id] > 1 and strides[id] != run * stride:
                break
            stop, run = stop - 1, run * sizes[id]
        if run < _LONG_RUN:
            stop, run, stride = last, 1, 0
        rows, width, cut = 1, 1, stop
        for axis in range(first, stop):
            rows *= sizes[variables[axis]]
        while cut > first and (width < _ONE_ROW or width < rows):
            cut -= 1
            width, rows = width * sizes[variables[cut]], rows // sizes[variables[cut]]
        op.rows, op.width, op.run, op.stride = rows, width, run, stride
        for part in range(2):
            count = width if part else rows
            at = used
            if used + count <= len(maps):
                fill(
                    variables,
                    sizes,
                    strides,
                    cut if part else first,
                    stop if part else cut,
                    maps,
                    at,
                )
                at = _shared(maps, at, count, seen)
            op.outer, op.inner = (op.outer if part else at), at
            used += count if at == used else 0
        set_strides(variables, sizes, strides, starts[smaller], starts[smaller + 1], 0)
    return used


def dense_maps(ops: NDArray[np.void], axes: Axes) -> Indices:
    """The maps of the operations that need one. Each operation is told where its own lies."""
    room = 64 * len(ops) + 4096
    while True:
        maps = np.zeros(room, np.uint32)
        used = _lay_out(ops, *axes, np.zeros(_REMEMBERED, np.int64), maps)
        if used <= room:
            return maps[:used].copy()
        room = 2 * used
