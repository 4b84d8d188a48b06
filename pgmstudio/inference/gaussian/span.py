"""Which directions some rows mention, decided apart from their noises."""

import numpy as np

from pgmstudio.model.table import Floats

SINGULAR = 1e-10
"""A coefficient that a sum leaves this much smaller than its terms counts as 0."""


def product(a: Floats, b: Floats, rounding: float) -> Floats:
    """Entries that all but cancel are 0. Unlike a bound on norms, this does not depend on units."""
    found = a @ b
    return np.where(np.abs(found) > rounding * (np.abs(a) @ np.abs(b)), found, 0)


class Span:
    """A space of rows, as the `normals` that are at right angles to it.

    Those are columns, and their rows at the places in `free` are the identity.
    """

    def __init__(self, size: int) -> None:
        self.normals, self.free = np.eye(size), list(range(size))

    @property
    def shares(self) -> Floats:
        """How much each unknown takes part in the normals."""
        shares: Floats = np.abs(self.normals).max(axis=1, initial=0)
        return shares

    def beyond(self, rows: Floats) -> Floats:
        """What is left of each row outside the space, at the places in `free`."""
        return product(rows, self.normals, SINGULAR)

    def add(self, row: Floats) -> Floats | None:
        """Return the part of it that is new, if any is."""
        left = self.beyond(row)
        if not left.any():
            return None
        # The slope keeps rounding from choosing between equal pivots.
        pivot = int((np.abs(left) * (1 - 1e-6 * np.arange(len(left)))).argmax())
        left /= left[pivot]
        new = np.zeros(len(row))
        new[self.free] = left
        taken = np.outer(self.normals[:, pivot], left)
        normals = self.normals - taken
        normals[np.abs(normals) <= SINGULAR * np.abs(taken)] = 0
        self.normals = np.delete(normals, pivot, axis=1)
        del self.free[pivot]
        return new
