"""Layered layout of one connected directed acyclic graph."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from pgmstudio.graphs.geometry import Size
from pgmstudio.graphs.ranks import ordered_layers
from pgmstudio.graphs.spacing import GAP
from pgmstudio.model.document import Point
from pgmstudio.model.watch import Watch

_LAYER_GAP = 90
_SMALL = 250
_SWEEPS = 30


def _with_bends(
    count: int, pairs: Sequence[tuple[int, int]]
) -> tuple[list[list[int]], Sequence[tuple[int, int]]]:
    """Layers and edges. The bends of long edges are further nodes, which keep a lane free."""
    import fast_sugiyama

    [(points, _width, _height, routed)] = fast_sugiyama.from_edges(
        pairs, ranking_type="minimize", transpose=True, dummy_vertices=True
    )
    bends = (node for node, _point in points if node >= count)
    number = {node: index for index, node in enumerate([*range(count), *bends])}
    by_height = defaultdict(list)
    for node, (_x, y) in sorted(points, key=lambda point: point[1][0]):
        by_height[-y].append(number[node])
    layers = [by_height[height] for height in sorted(by_height)]
    return layers, [(number[a], number[b]) for a, b in routed or pairs]


def layered(
    sizes: Mapping[int, Size], edges: Sequence[tuple[int, int]], watch: Watch
) -> dict[int, Point]:
    """First the layers and their order, which know no sizes, and then the spacing."""
    number = {key: index for index, key in enumerate(sizes)}
    pairs: Sequence[tuple[int, int]] = [(number[a], number[b]) for a, b in edges]
    if len(pairs) <= _SMALL:
        listed, pairs = _with_bends(len(sizes), pairs)
    else:
        listed = ordered_layers(len(sizes), pairs, watch)
    layers, links = [np.array(layer) for layer in listed], np.array(pairs)
    extent = np.zeros((sum(map(len, layers)), 2))
    extent[: len(sizes)] = list(sizes.values())
    xs = _across(layers, extent[:, 0], links, watch)

    ys, top = np.zeros(len(xs)), 0.0
    gap = float(np.clip(np.median(np.abs(xs[links[:, 0]] - xs[links[:, 1]])) / 4, _LAYER_GAP, 900))
    for layer in layers:
        tallest = extent[layer, 1].max()
        ys[layer], top = top + tallest / 2, top + tallest + gap
    return {key: (float(xs[i]), float(ys[i])) for key, i in number.items()}


def _across(
    layers: list[np.ndarray], widths: np.ndarray, links: np.ndarray, watch: Watch
) -> np.ndarray:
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
        for layer in watch.over(crowded):
            wanted = shift[layer]
            pushed_left = np.minimum.accumulate(wanted[::-1])[::-1]
            shift[layer] = (np.maximum.accumulate(wanted) + pushed_left) / 2
        xs = packed + shift
    return xs
