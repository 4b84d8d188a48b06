"""Bowing the edges that would pass behind nodes, each as little as clears them."""

import numpy as np

from pgmstudio.gui.canvas.edges import Edges
from pgmstudio.gui.canvas.room import crossings
from pgmstudio.model.table import Floats

_BOWS = [sign * bow for bow in (40, 75, 115, 165) for sign in (1, -1)]


def _blocked(boxes: Floats, ends: np.ndarray, ways: Floats) -> np.ndarray:
    """Whether each way, a row of points, meets a box other than those at its ends."""
    segments = np.concatenate([ways[:, :-1], ways[:, 1:]], axis=2).reshape(-1, 4)
    met = np.asarray(crossings(boxes, segments).reshape(len(boxes), len(ways), -1).any(axis=2))
    met[ends.T, np.arange(len(ways))] = False
    return np.asarray(met.any(axis=0))


def bow_round(boxes: Floats, edges: Edges) -> None:
    """They begin straight, and one that no bow clears stays so."""
    rows, ways = np.arange(len(edges)), edges.segments().reshape(-1, 2, 2)
    rows = rows[_blocked(boxes, edges.ends, ways)] if len(rows) else rows
    for bow in _BOWS:
        if not len(rows):
            return
        ways = np.array([edge.curve(bow)[::2] for edge in edges.at(rows)])
        blocked = _blocked(boxes, edges.ends[rows], ways)
        for edge in edges.at(rows[~blocked]):
            edge.bend(bow)
        rows = rows[blocked]
