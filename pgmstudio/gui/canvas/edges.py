"""A figure's edges, as arrays of segments and as items."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QRectF

from pgmstudio.graphs.diagrams import Edge
from pgmstudio.gui.canvas.items.edge import EdgeItem
from pgmstudio.gui.canvas.nodes import Nodes
from pgmstudio.gui.canvas.room import as_boxes, crossings, touching
from pgmstudio.model.table import Floats

Ends: TypeAlias = tuple[int, int]


class Edges(Mapping[Ends, EdgeItem]):
    """An item is made when it is first asked for. `ends` has the rows of each edge's nodes."""

    def __init__(self, edges: Sequence[Edge], nodes: Nodes) -> None:
        self._nodes = nodes
        self.given = {edge[:2]: edge for edge in edges}
        self.order = list(self.given)
        rows = map(nodes.rows.__getitem__, itertools.chain.from_iterable(self.order))
        self.ends = np.fromiter(rows, int).reshape(-1, 2)
        self.weighted = {key for key, edge in self.given.items() if edge.weight is not None}
        self._made: dict[Ends, EdgeItem] = {}

    def adopt(self, items: Iterable[EdgeItem]) -> None:
        self._made |= {item.key: item for item in items}

    def __len__(self) -> int:
        return len(self.order)

    def __iter__(self) -> Iterator[Ends]:
        return iter(self.order)

    def __contains__(self, key: object) -> bool:
        return key in self.given

    def __getitem__(self, key: Ends) -> EdgeItem:
        if key not in self._made:
            self._made[key] = EdgeItem(self.given[key], self._nodes[key[0]], self._nodes[key[1]])
        return self._made[key]

    def at(self, rows: Iterable[int]) -> list[EdgeItem]:
        return [self[self.order[row]] for row in rows]

    def follow(self, keys: Iterable[int]) -> None:
        """These nodes have moved."""
        moved = np.zeros(len(self._nodes), bool)
        moved[[self._nodes.rows[key] for key in keys]] = True
        rows = np.flatnonzero(moved[self.ends].any(axis=1)).tolist()
        for key in self._made.keys() & map(self.order.__getitem__, rows) if self._made else ():
            self._made[key].bend(0)

    def segments(self) -> Floats:
        """Each edge from centre to centre."""
        return np.reshape(self._nodes.centres[self.ends], (-1, 4))

    def crossing(self, area: QRectF) -> list[int]:
        return _rows(crossings(as_boxes([area.adjusted(-12, -12, 12, 12)]), self.segments())[0])

    def ending_in(self, area: QRectF) -> list[int]:
        return _rows(touching(self._nodes.boxes, area)[self.ends[:, 1]])

    def centred_in(self, area: QRectF) -> list[int]:
        return _rows(touching(np.tile(self._nodes.centres[self.ends].mean(axis=1), 2), area))


def as_segments(edges: Iterable[EdgeItem]) -> np.ndarray:
    pairs = (
        pair for edge in edges for pair in itertools.pairwise(edge.points[:: 2 if edge.bow else 1])
    )
    return np.array([(a.x(), a.y(), b.x(), b.y()) for a, b in pairs], float).reshape(-1, 4)


def _rows(chosen: np.ndarray) -> list[int]:
    rows: list[int] = np.flatnonzero(chosen).tolist()
    return rows
