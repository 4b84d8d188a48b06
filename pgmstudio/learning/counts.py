"""Counting how often each configuration of some columns occurs."""

import itertools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmstudio.i18n import _
from pgmstudio.model.limits import MAX_MODEL_ENTRIES, check_model_size, table_size
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

Codes: TypeAlias = NDArray[np.signedinteger[Any]]
"""State indices, shaped (columns, rows), and negative where a value is missing."""

Families: TypeAlias = Sequence[Sequence[int]] | NDArray[np.int64]
"""Lists of columns, or an array with a row for each list, in which -1 stands for no column."""

_BLOCK_ROWS = 4096
_VALUES_BETWEEN_CHECKS = 50_000_000


class Counter:
    """A row that lacks a value in any of a family's columns is left out of that family's counts."""

    def __init__(self, codes: Codes, sizes: ArrayLike, weights: ArrayLike | None = None) -> None:
        self.codes = np.ascontiguousarray(codes, np.int16).view()
        self.codes.flags.writeable = False  # Or writable arrays would compile a second kernel.
        self.sizes = np.array(sizes, np.int64)
        self.weights = np.array(() if weights is None else weights, np.float64)
        self._padded_sizes = np.append(self.sizes, 1).astype(np.float64)
        # The kernel checks no index.
        assert (self.codes.max(axis=1, initial=-1) < self.sizes).all()
        assert weights is None or self.weights.shape == self.codes.shape[1:]

    def table(self, columns: Sequence[int]) -> Floats:
        """The counts, with an axis for each column.

        >>> Counter(np.array([[0, 0, 1, 1], [1, 1, 0, -1]]), [2, 2]).table([0, 1]).tolist()
        [[0.0, 2.0], [1.0, 0.0]]
        """
        shape = self.sizes[list(columns)].tolist()
        table_size(shape, _("this family"))
        return self.flat([columns])[0].reshape(shape)

    def tables(self, families: Families, watch: Watch = UNWATCHED) -> list[Floats]:
        """Each family's counts, flat, with its last column changing fastest."""
        counts, starts = self.flat(families, watch)
        return [counts[start:stop] for start, stop in itertools.pairwise(starts.tolist())]

    def flat(
        self, families: Families, watch: Watch = UNWATCHED
    ) -> tuple[Floats, NDArray[np.int64]]:
        """All the families' counts end to end, and the bounds between them."""
        from pgmstudio.learning.count_kernels import tally

        columns = padded(families)
        cells = self._padded_sizes[columns].prod(axis=1)
        check_model_size(0, int(min(cells.sum(), MAX_MODEL_ENTRIES * 2.0**64)))
        starts = np.zeros(len(columns) + 1, np.int64)
        starts[1:] = cells.cumsum()
        counts, scratch = np.zeros(starts[-1]), np.empty((2, _BLOCK_ROWS), np.int32)
        chunk = 1 + _VALUES_BETWEEN_CHECKS // (1 + self.codes.shape[1] * columns.shape[1])
        for first in range(0, len(columns), chunk):
            watch.check(first / len(columns))
            some = columns[first : first + chunk]
            tally(self.codes, self.sizes, self.weights, some, starts[first:], scratch, counts)
        return counts, starts


def padded(families: Families) -> NDArray[np.int64]:
    if isinstance(families, np.ndarray):
        return np.ascontiguousarray(families, np.int64)
    width = max(map(len, families), default=0)
    rows = [[*family, *[-1] * (width - len(family))] for family in families]
    return np.array(rows, np.int64).reshape(len(families), width)
