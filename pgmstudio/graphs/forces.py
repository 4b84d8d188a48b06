"""Force-directed layout of one connected graph.

Pivot MDS (Brandes and Pich, 2006) gives the start, and springs between all pairs settle it by
stress majorisation (Gansner, Koren and North, 2004).
"""

from collections.abc import Mapping, Sequence

import numpy as np

from pgmstudio.graphs.geometry import Size
from pgmstudio.graphs.spacing import GAP, spread
from pgmstudio.model.document import Point
from pgmstudio.model.watch import Watch

_PIVOTS = 30
_MOST_WITH_SPRINGS = 1000


def force_directed(
    sizes: Mapping[int, Size], edges: Sequence[tuple[int, int]], watch: Watch
) -> dict[int, Point]:
    from scipy.sparse import csgraph, csr_array

    number = {key: index for index, key in enumerate(sizes)}
    ends = np.array([(number[a], number[b]) for a, b in edges], np.int32).T
    count, rng = len(number), np.random.default_rng(0)
    graph = csr_array((np.ones(len(edges)), tuple(ends)), shape=(count, count))
    sources = np.arange(count) if count <= _MOST_WITH_SPRINGS else rng.permutation(count)[:_PIVOTS]
    hops = csgraph.shortest_path(graph, directed=False, unweighted=True, indices=sources)

    squares = hops[rng.permutation(len(hops))[:_PIVOTS]].T ** 2
    squares = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    axes, strengths, _ = np.linalg.svd(squares, full_matrices=False)
    points = (axes[:, :2] * np.sqrt(strengths[:2])) @ np.array([1, 1j])
    points /= np.abs(points[ends[0]] - points[ends[1]]).mean()
    points += 0.05 * (rng.random(count) + 1j * rng.random(count))
    if count <= _MOST_WITH_SPRINGS:
        points = _settle(points, hops, watch)

    # Turn the drawing so that its edges run as level or upright as they can, and it lies wide.
    steps = points[ends[0]] - points[ends[1]]
    points *= np.exp(-1j * np.angle((steps**4).sum()) / 4) / np.abs(steps).mean()
    if np.ptp(points.imag) > 1.2 * np.ptp(points.real):
        points *= 1j
    reach = np.mean([sizes[key] for edge in edges for key in edge], axis=0) + 2.2 * GAP
    centres = zip((points.real * reach[0]).tolist(), (points.imag * reach[1]).tolist(), strict=True)
    return spread(dict(zip(sizes, centres, strict=True)), sizes, most=1.7)


def _settle(points: np.ndarray, hops: np.ndarray, watch: Watch) -> np.ndarray:
    np.fill_diagonal(hops, np.inf)
    pull = (1 / hops).astype(np.float32)
    stiffness = pull**2
    points = points.astype(np.complex64)
    for _round in range(int(np.clip(20_000 // len(points), 30, 200))):
        watch.check()
        push = pull / (np.abs(points[:, None] - points) + 1e-6)
        target = ((stiffness - push) @ points + push.sum(axis=1) * points) / stiffness.sum(axis=1)
        points += 0.8 * (target - points)
    return points.astype(complex)
