"""Times the Kalman filter and smoother beside filterpy, and Gaussian queries as they grow.

python benchmarks/kalman.py
"""

import itertools
import tracemalloc

import numpy as np
from filterpy.kalman import KalmanFilter
from timing import fastest, markdown_table, milliseconds, timed, times_as_fast

import pgmstudio as pgm

STEPS = 10_000


def tracker() -> pgm.StateSpace:
    """Constant velocity in a plane, with the position measured."""
    moving = np.kron(np.eye(2), [[1, 1], [0, 1]])
    noise = np.kron(np.eye(2), [[1 / 3, 1 / 2], [1 / 2, 1]]) / 100
    return pgm.StateSpace(moving, np.eye(4)[::2], noise, np.eye(2), np.zeros(4), np.eye(4))


def dense() -> pgm.StateSpace:
    rng = np.random.default_rng(0)
    moving = 0.95 * np.linalg.qr(rng.normal(size=(4, 4)))[0]
    noises = (np.cov(rng.normal(size=(size, 9))) for size in (4, 2))
    return pgm.StateSpace(moving, rng.normal(size=(2, 4)), *noises, np.zeros(4), np.eye(4))


def filterpy_smooth(space: pgm.StateSpace, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    peer = KalmanFilter(space.states, space.outputs)
    peer.F, peer.H, peer.Q, peer.R = space.F, space.H, space.Q, space.R
    peer.x, peer.P = space.mean, space.covariance
    measurements = np.fromiter(y, object, len(y))
    measurements[np.isnan(y).any(axis=1)] = None
    filtered = peer.batch_filter(measurements)
    return peer.rts_smoother(*filtered[:2])[:2]


def beside_filterpy(title: str, space: pgm.StateSpace, missing: float = 0) -> list[str]:
    y = space.simulate(STEPS, seed=1)[1]
    y[np.random.default_rng(2).random(STEPS) < missing] = np.nan
    own = fastest(7, space.smooth, y)
    peer = fastest(3, filterpy_smooth, space, y)
    for ours, theirs in zip(space.smooth(y), filterpy_smooth(space, y), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-8)
    return [title, milliseconds(own), milliseconds(peer), times_as_fast(peer / own)]


def long_run(steps: int, missing: float) -> list[str]:
    space = tracker()
    y = space.simulate(steps, seed=1)[1]
    y[np.random.default_rng(2).random(steps) < missing] = np.nan
    seconds = fastest(2, space.smooth, y)
    tracemalloc.start()
    space.smooth(y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{steps:,}", f"{missing:.0%}", milliseconds(seconds), f"{peak / 2**20:.0f}"]


def lattice(rows: int, columns: int) -> list[str]:
    """A Bayesian network in which each cell depends on those above it and to its left."""
    cells, nodes = list(itertools.product(range(rows), range(columns))), []
    for row, column in cells:
        parents = [str(cell) for cell in ((row - 1, column), (row, column - 1)) if min(cell) >= 0]
        nodes.append(([*parents, str((row, column))], pgm.normal(0, 1, [0.4] * len(parents))))
    model = pgm.gaussian_network(dict.fromkeys(map(str, cells), 1), nodes)
    first, again = (timed(pgm.marginals, model, {str(cells[-1]): v})[0] for v in (1, 2))
    return [f"{rows:,} × {columns:,}", milliseconds(first), milliseconds(again)]


def main() -> None:
    rows = [
        beside_filterpy("Tracking", tracker()),
        beside_filterpy("Dense matrices", dense()),
        beside_filterpy("Tracking, 10% gaps", tracker(), 0.1),
        beside_filterpy("Dense matrices, 10% gaps", dense(), 0.1),
    ]
    print(
        markdown_table(["10,000 steps, 4 states", "pgmstudio, ms", "filterpy, ms", "Speed"], rows)
    )
    rows = [long_run(steps, missing) for missing in (0, 0.1) for steps in (10**5, 10**6)]
    print("\n" + markdown_table(["Steps", "Gaps", "Smoothing, ms", "Peak, MiB"], rows))
    lattice(2, 2)
    rows = [lattice(*size) for size in ((1, 2000), (1, 20_000), (30, 30), (100, 100))]
    print("\n" + markdown_table(["Network", "First query, ms", "New evidence, ms"], rows))


if __name__ == "__main__":
    main()
