"""A short cut for long series: once the variances settle, a step is one fixed linear map.

The map is not derived again here. It is read off the ordinary kernels, by giving them unit values.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from pgmstudio.inference.gaussian.density import moments_of
from pgmstudio.inference.gaussian.rows import ROUNDING, VALUE, VARIANCE
from pgmstudio.model.table import Floats

SHORTEST_RUN = 64

Probe: TypeAlias = Callable[[Floats, Floats], tuple[Floats, float]]
"""Takes a message one step on, in place, given that step's data. Returns the rows that were left
over, which are the innovations, and ln of the factor that came out."""


def _alike(a: Floats, b: Floats, tolerance: float) -> bool:
    """Apart from their values."""
    near = np.abs(a - b) <= tolerance * np.abs(b)
    near[:, VALUE] = True
    return bool(near.all())


def _unit(*rows: Floats) -> float:
    """A value whose rounding is slight beside these rows' noise, so that the kernels are linear."""
    return float(np.sqrt(min(each[:, VARIANCE].min(initial=1) for each in rows)))


class Steady(NamedTuple):
    """`slopes` takes a message's values and a step's data to new values and scaled innovations."""

    slopes: Floats
    log_scale: float

    @classmethod
    def of(cls, probe: Probe, message: Floats, earlier: Floats, width: int) -> "Steady | None":
        """None unless a step with no gap leaves all but the message's values as they are.

        Rounding may keep them trembling. That counts as rest if they have not drifted from the
        `earlier` message, of `SHORTEST_RUN` steps ago or more.
        """
        n, blank = len(message), message.copy()
        blank[:, VALUE] = 0
        left, log_scale = probe(after := blank.copy(), np.zeros(width))
        settled = _alike(after, blank, ROUNDING) or all(
            _alike(other, blank, SHORTEST_RUN * ROUNDING) for other in (after, earlier)
        )
        if not (settled and min(blank[:, VARIANCE].min(), left[:, VARIANCE].min()) > 0):
            return None
        columns, size = [], _unit(blank, left)
        for unit in size * np.eye(n + width):
            after = blank.copy()
            after[:, VALUE] = unit[:n]
            left = probe(after, unit[n:])[0]
            columns.append([*after[:, VALUE], *(left[:, VALUE] / np.sqrt(left[:, VARIANCE]))])
        return cls(np.array(columns) / size, log_scale)

    def values(self, start: Floats, data: Floats) -> tuple[Floats, float]:
        """The message's values before the first step and after each, and the sum of logarithms."""
        from pgmstudio.inference.gaussian.kalman_kernels import propagate

        n, pushed = len(start), data @ self.slopes[len(start) :]
        values = np.vstack([start, pushed[:, :n]])
        propagate(self.slopes[:n, :n].T.copy(), values)
        innovations = pushed[:, n:] + values[:-1] @ self.slopes[:n, n:]
        return values, len(data) * self.log_scale - float(np.square(innovations).sum()) / 2


def fill_moments(
    ones: Floats, others: Floats | None, repeats: Floats, means: Floats, covariances: Floats
) -> None:
    """As `moments_of`. Neighbours with the same positive `repeats` differ only in their values."""
    edges = [0, *(np.flatnonzero(np.diff(repeats)) + 1), len(ones)]
    for part in map(slice, edges, edges[1:]):
        more = None if others is None else others[part]
        fill = _linear if repeats[part.start] else moments_of
        fill(ones[part], more, means[part], covariances[part])


def _linear(ones: Floats, others: Floats | None, means: Floats, covariances: Floats) -> None:
    n, stacks = means.shape[1], [ones] if others is None else [ones, others]
    size = _unit(*(stack[0] for stack in stacks))
    units = size * np.eye(n * len(stacks))
    probes = [np.repeat(stack[:1], len(units), axis=0) for stack in stacks]
    for probe, values in zip(probes, np.hsplit(units, len(stacks)), strict=True):
        probe[:, :, VALUE] = values
    slopes, spreads = np.empty((len(units), n)), np.empty((len(units), n, n))
    moments_of(probes[0], None if others is None else probes[1], slopes, spreads)
    means[:] = np.hstack([stack[:, :, VALUE] for stack in stacks]) @ (slopes / size)
    covariances[:] = spreads[0]
