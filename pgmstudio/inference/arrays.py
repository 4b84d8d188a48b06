"""Small helpers for tables that lie end to end in flat arrays."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

Ints: TypeAlias = NDArray[np.int64]
_Item = TypeVar("_Item")

_ITEMS_BETWEEN_CHECKS = 8192


def starts(counts: Iterable[int]) -> Ints:
    """Where each part begins, and then where the last one ends."""
    return np.array([0, *itertools.accumulate(counts)], np.int64)


def joined(lists: Iterable[Iterable[int]]) -> Ints:
    return np.fromiter(itertools.chain.from_iterable(lists), np.int64)


def strides_of(shape: Sequence[int]) -> list[int]:
    """
    >>> strides_of([2, 3, 4])
    [12, 4, 1]
    """
    return [*itertools.accumulate(reversed(shape), int.__mul__, initial=1)][-2::-1]


def offsets_of(axes: Iterable[tuple[int, int]]) -> Ints:
    """How far into a table each combination of these axes lies, from their sizes and strides.

    >>> offsets_of([(2, 12), (3, 1)]).tolist()
    [0, 1, 2, 12, 13, 14]
    """
    offsets = np.zeros(1, np.int64)
    for size, stride in axes:
        offsets = np.add.outer(offsets, np.arange(size) * stride).ravel()
    return offsets


def split_by_cost(items: Ints, costs: NDArray[Any], each: int) -> list[Ints]:
    """Runs of the items, which cost about `each`."""
    return np.split(items, np.flatnonzero(np.diff(costs.cumsum() // each)) + 1)


def in_parts(items: Sequence[_Item], watch: Watch) -> Iterator[Sequence[_Item]]:
    """For items so quick to deal with that a check before each would slow the loop."""
    for start in range(0, len(items), _ITEMS_BETWEEN_CHECKS):
        watch.check()
        yield items[start : start + _ITEMS_BETWEEN_CHECKS]


def logs_of(weights: ArrayLike) -> Floats:
    """A weight of 0 gives minus infinity, with no warning."""
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(weights)
    return logs
