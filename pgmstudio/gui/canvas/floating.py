"""Where a node with no position of its own may stand. Each node gets several places, best first."""

import itertools
from collections.abc import Sequence

import numpy as np

from pgmstudio.graphs.diagrams import Node, Shape
from pgmstudio.gui.canvas.nodes import Nodes
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats

_FAN, _FAN_DROP = 5, 80
# Along the line to the last member, and across it.
_STEPS = np.array(
    [(0, 0), (34, 0), (-34, 0), *((0, s * far) for far in (38, 80, 130) for s in (1, -1))]
)
_DIRECTIONS = np.array(
    [(0, -1), (-1, 0), (1, 0), (0, 1), (-0.8, -0.92), (0.8, -0.92), (-0.8, 0.92), (0.8, 0.92)]
)


def places(floating: Sequence[Node], nodes: Nodes, model: Model, one_try: bool) -> Floats:
    """For nodes that all have several members, or all one, or all none.

    With `one_try`, the first place will be taken without a look at what else is there.
    """
    if len(floating[0].members) > 1:
        return _among(floating, nodes, model, one_try)
    if not floating[0].members:
        return np.array([[(-160 - 60 * step, -100) for step in range(20)]] * len(floating), float)
    owners = [nodes.rows[node.members[0]] for node in floating]
    gaps = np.where(_are(floating, Shape.POTENTIAL), 16, 62)
    reach = nodes.sizes[owners] / 2 + gaps + (6, 0)
    found: Floats = nodes.centres[owners][:, None] + _DIRECTIONS * reach[:, None]
    return found


def _are(floating: Sequence[Node], shape: Shape) -> np.ndarray:
    return np.array([node.shape is shape for node in floating])[:, None]


def _among(floating: Sequence[Node], nodes: Nodes, model: Model, one_try: bool) -> Floats:
    """Between a factor's variables. A conditional table leans towards its child."""
    members = [node.members for node in floating]
    counts = np.fromiter(map(len, members), int)
    rows = np.fromiter(map(nodes.rows.__getitem__, itertools.chain.from_iterable(members)), int)
    stops = counts.cumsum()
    first, last, others = rows[stops - counts], rows[stops - 1], counts[:, None] - 1
    end = nodes.centres[last]
    middle = (np.add.reduceat(nodes.centres[rows], stops - counts) - end) / others
    way = end - middle

    def border(rows: np.ndarray, way: Floats) -> Floats:
        sides = (np.abs(way) / nodes.sizes[rows]).max(axis=1, keepdims=True)
        found: Floats = nodes.centres[rows] + way / np.maximum(2 * sides, 1e-9)
        return found

    between = (border(first, way) + border(last, -way)) / 2
    # Halfway, the tables of many children would crowd together.
    fans = np.array([len(model.children.get(each[0], ())) >= _FAN for each in members])
    drop = way[:, 1] - (nodes.sizes[first, 1] + nodes.sizes[last, 1]) / 2
    between[:, 0] = np.where(fans & (drop > _FAN_DROP), end[:, 0], between[:, 0])
    leans = model.has_arrows & ~_are(floating, Shape.POTENTIAL)
    # In layers, the room just above a child is free, where halfway may be another layer.
    over_child = end - (nodes.sizes[last] / 2 + _FAN_DROP / 2) * (0, 1)
    spots = np.select(
        [
            _are(floating, Shape.WIRE),
            one_try & leans & (drop[:, None] > _FAN_DROP),
            others == 1,
            leans,
        ],
        [(middle + end) / 2, over_child, between, (middle + border(last, -way)) / 2],
        (middle * others + end) / (others + 1),
    )
    lengths = np.hypot(*way.T)[:, None]
    along = np.where(lengths, way / np.maximum(lengths, 1e-9), (0, 1))
    found: Floats = spots[:, None] + _STEPS @ np.stack([along, along[:, ::-1] * (1, -1)], axis=1)
    return found
