"""The kernel's instruction set."""

import numpy as np

LOAD, MULTIPLY, SUMMARISE, SUM, DIVIDE, NORMALISE, UPDATE = range(7)

# `out`, `left` and `right` are slots. A map sends entry ((row × width + i) × run + k) of the larger
# table to entry maps[outer + row] + maps[inner + i] + k × stride of the smaller. So a dense map is
# about √n long, and a long run, whose stride is 0 or 1, can use vector instructions.
OPERATION = np.dtype(
    [(name, np.int64) for name in ("code", "out", "left", "right")]
    + [(name, np.uint64) for name in ("outer", "rows", "inner", "width", "run", "stride")]
)
