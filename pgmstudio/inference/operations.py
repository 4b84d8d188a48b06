"""The kernel's instruction set."""

import numpy as np

LOAD, MULTIPLY, SUMMARISE, SUM, DIVIDE, NORMALISE, UPDATE = range(7)

# `out`, `left` and `right` are slots. A map sends entry (row × width + i) of the larger table to
# entry maps[outer + row] + maps[inner + i] of the smaller, so a dense one is about √n long.
OPERATION = np.dtype(
    [(name, np.int64) for name in ("code", "out", "left", "right")]
    + [(name, np.uint64) for name in ("outer", "rows", "inner", "width")]
)
