"""The table: the kind of factor that lists every entry."""

import itertools
import math
from collections.abc import Iterable
from functools import cached_property
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError

Floats: TypeAlias = NDArray[np.float64]

_FEW_ENTRIES = 64


class FactorKind(Protocol):
    """The numbers behind a factor. A kind with few parameters builds `entries` only on demand."""

    @property
    def entries(self) -> Floats:
        """Flat and read-only, the last variable changing fastest."""

    @property
    def logs(self) -> Floats:
        """The natural logarithms of `entries`."""

    @property
    def filled(self) -> bool:
        """False while `entries` only stands in for numbers that nobody has given."""


def _are_weights(flat: Floats) -> bool:
    if flat.size <= _FEW_ENTRIES:  # Numpy's calls would take longer.
        return all(0 <= entry < math.inf for entry in flat.tolist())
    return bool(flat.min() >= 0 and flat.max() < math.inf)


class Table:
    """Immutable, so factors and models can share it. Flat, since numpy stops at 64 axes.

    Rows of `checked_width` entries are known to sum to 1, and need no second look.
    """

    checked_width = 0

    def __init__(self, entries: ArrayLike, *, filled: bool = True) -> None:
        try:
            flat = np.array(entries, np.float64, order="C").ravel()
        except (TypeError, ValueError, OverflowError) as error:
            raise ModelError(_("A table holds only numbers, in rows of equal length.")) from error
        if not _are_weights(flat):
            index = int(np.argmin(np.isfinite(flat) & (flat >= 0)))
            raise ModelError(
                _("Entry {number} is {value}; entries must be finite and not negative.").format(
                    number=index + 1, value=flat[index]
                )
            )
        flat.setflags(write=False)
        self.entries: Floats = flat
        self.filled = filled

    def cut(self, sizes: Iterable[int], checked_widths: Iterable[int] = ()) -> list["Table"]:
        """The tables that lie end to end in this one. They share its memory and its check."""
        parts, start = [], 0
        for size, width in itertools.zip_longest(sizes, checked_widths, fillvalue=0):
            part = Table.__new__(Table)
            part.entries, part.filled = self.entries[start : start + size], self.filled
            part.checked_width = width
            parts.append(part)
            start += size
        return parts

    @cached_property
    def logs(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.entries)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Table)
            and self.filled == other.filled
            and np.array_equal(self.entries, other.entries)
        )

    def __repr__(self) -> str:
        return f"Table({self.entries})"
