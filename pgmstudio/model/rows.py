"""A long table of real numbers, held as a single array."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.model.arrays import numbers
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats


class Rows:
    """Immutable, with a row for each time step and NaN for a gap. A plain list is one column."""

    def __init__(self, values: ArrayLike = ()) -> None:
        array = numbers(values, _("A series"), gaps=True)
        if array.ndim not in (1, 2):
            raise ModelError(_("A series is a list of numbers, or of rows of numbers."))
        self.array = array.reshape(len(array), -1) if array.size else np.empty((0, 0))
        self.array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.array)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Rows) and np.array_equal(self.array, other.array, equal_nan=True)
        )

    def __hash__(self) -> int:
        return hash(self.array.shape)

    def __repr__(self) -> str:
        return f"Rows({self.array})"

    @property
    def width(self) -> int:
        return int(self.array.shape[1])

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.array).any())

    @cached_property
    def known(self) -> int:
        """The number of rows up to the last that holds any number."""
        filled = np.flatnonzero(~np.isnan(self.array).all(axis=1))
        return int(filled[-1]) + 1 if filled.size else 0

    def block(self, steps: range, width: int, fill: ArrayLike = np.nan) -> Floats:
        """A new array of these rows, cut short or continued with `fill`."""
        block = np.full((len(steps), width), fill)
        held = self.array[steps.start : steps.stop : steps.step]
        block[: len(held), : self.width] = held[:, :width]
        return block

    def widened(self, width: int, fill: float = np.nan) -> "Rows":
        return Rows(self.block(range(len(self)), width, fill))
