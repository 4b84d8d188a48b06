"""Conditional tables as files give them."""

import numpy as np

from pgmstudio.model.table import Floats, Table

# Three-digit thirds miss 1 by 0.001. A row further off than this is wrong, not rounded.
ROUNDING = 1.5e-3


def rescaled_rows(rows: Floats) -> Table:
    """Rounded rows are scaled to sum to 1; any others are kept, to be marked as faulty."""
    totals = rows.sum(axis=1, keepdims=True)
    off = np.abs(totals - 1)
    return Table(rows / np.where((off > 1e-14) & (off <= ROUNDING), totals, 1))
