"""Layered layout of one connected directed acyclic graph."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from pgmstudio.graphs.geometry import Size
from pgmstudio.graphs.spacing import GAP
from pgmstudio.model.document import Point

_LAYER_GAP = 90
_SMALL = 250
_SWEEPS = 30


def layered(sizes: Mapping[int, Size], edges: Sequence[tuple[int, int]]) -> dict[int, Point]:
    """The library picks layers and their order; it knows no sizes, so spacing is done here."""
    import fast_sugiyama

    keys = list(sizes)
    number = {key: index for index, key in enumerate(keys)}
    pairs = [(number[a], number[b]) for a, b in edges]
    small = len(pairs) <= _SMALL
    [(points, _width, _height, routed)] = fast_sugiyama.from_edges(
        pairs, ranking_type="minimize" if small else "down", transpose=small, dummy_vertices=small
    )
    # The bends of long edges are narrow nodes, which keep a lane free.
    index = {node: position for position, (node, _point) in enumerate(points)}
    real = {index[node]: keys[node] for node in range(len(keys))}
    extent = np.array([sizes[real[i]] if i in real else (0, 0) for i in range(len(points))], float)
    by_height = defaultdict(list)
    for node, (_x, y) in sorted(points, key=lambda point: point[1][0]):
        by_height[-y].append(index[node])
    layers = [np.array(by_height[height]) for height in sorted(by_height)]
    links = np.array([(index[a], index[b]) for a, b in (routed if small and routed else pairs)])
    xs = _across(layers, extent[:, 0], links)

    ys, top = np.zeros(len(points)), 0.0
    gap = float(np.clip(np.median(np.abs(xs[links[:, 0]] - xs[links[:, 1]])) / 4, _LAYER_GAP, 900))
    for layer in layers:
        tallest = extent[layer, 1].max()
        ys[layer], top = top + tallest / 2, top + tallest + gap
    return {key: (float(xs[i]), float(ys[i])) for i, key in real.items()}


def _across(layers: list[np.ndarray], widths: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Pull each node towards its neighbours, keeping its layer's order and gaps."""
    packed = np.zeros(len(widths))
    for layer in layers:
        room = widths[layer] + GAP
        packed[layer] = np.cumsum(room) - room / 2 - room.sum() / 2
    xs = packed.copy()
    ends, others = links.ravel(), links[:, ::-1].ravel()
    degrees = np.bincount(ends, minlength=len(xs))
    crowded = [layer for layer in layers if len(layer) > 1]
    for _sweep in range(_SWEEPS):
        shift = (xs + 2 * np.bincount(ends, xs[others], len(xs)) / degrees) / 3 - packed
        for layer in crowded:
            wanted = shift[layer]
            pushed_left = np.minimum.accumulate(wanted[::-1])[::-1]
            shift[layer] = (np.maximum.accumulate(wanted) + pushed_left) / 2
        xs = packed + shift
    return xs
