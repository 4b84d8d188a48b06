"""The compiled tally of samples. Importing this module imports numba."""

from typing import Any

from pgmstudio.inference.jit import entry_point, index


@entry_point
def tally(
    rows: Any, weights: Any, values: Any, state_start: Any, batches: Any, first: int, size: int
) -> None:
    """Add each row's weight to each of its states, then to the sums of 1, value and value².

    Each of the `batches` takes `size` rows, and `first` rows came before these.
    """
    end = batches.shape[1] - 3
    for row in range(len(rows)):
        weight, sums = weights[row], batches[(first + row) // size]
        for variable in range(index(rows.shape[1])):
            sums[index(state_start[variable] + rows[row, variable])] += weight
        sums[end] += weight
        sums[end + 1] += weight * values[row]
        sums[end + 2] += weight * values[row] * values[row]
