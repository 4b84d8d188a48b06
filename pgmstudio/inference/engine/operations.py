"""The kernel's instruction set."""

import numpy as np

LOAD, MULTIPLY, SUMMARISE, SUM, DIVIDE, NORMALISE, UPDATE = range(7)
GATHER, SCATTER_FIRST, SCATTER_SECOND = range(7, 10)

# `out`, `left` and `right` are slots. A map sends entry ((row × width + i) × run + k) of the larger
# table to entry maps[outer + row] + maps[inner + i] + k × stride of the smaller. So a dense map is
# about √n long, and a long run, whose stride is 0 or 1, can use vector instructions.
#
# Gathering and scattering go through the `width` terms of the message in the slot `sent`. They
# start at maps[inner], and those of its entry i end maps[outer + i] further on. A term names an
# entry of each of two tables: in two numbers or, with the second in the low `stride` bits, in one.
OPERATION = np.dtype(
    [(name, np.int32) for name in ("code", "out", "left", "right")]
    + [(name, np.uint32) for name in ("outer", "rows", "inner", "width", "run", "stride", "sent")]
)
