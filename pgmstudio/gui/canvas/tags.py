"""Where the captions, bars and small tables beside a figure's nodes stand."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from pgmstudio.gui.canvas.brush import Brush
from pgmstudio.gui.canvas.edges import Edges, as_segments
from pgmstudio.gui.canvas.items.factors import table_tag
from pgmstudio.gui.canvas.items.node import NodeItem, Tag
from pgmstudio.gui.canvas.nodes import Nodes
from pgmstudio.gui.canvas.room import Room, as_boxes, beside, enclosing
from pgmstudio.model.document import Document

_MOST_SOUGHT = 120
_MOST_AVOIDED_EDGES, _MOST_AVOIDED_LABELS = 1500, 400


class PlacedTag(NamedTuple):
    owner: NodeItem
    tag: Tag
    rect: QRectF


class Tags:
    """Tags keep their places until a node moves, or one of them goes away."""

    def __init__(
        self, document: Document, nodes: Nodes, edges: Edges, bowed: bool, few: bool
    ) -> None:
        self._document, self._nodes, self._edges = document, nodes, edges
        self._bowed, self._few = bowed, few
        self.cover_edges = len(edges) > _MOST_AVOIDED_EDGES
        """Dodging so many would only part tags from their nodes."""
        self._tables: dict[int, list[Tag]] = {}
        self.forget_places()

    def forget_places(self) -> None:
        self._room: Room | None = None
        self._places: dict[tuple[int, str, float, float], QRectF] = {}

    def _table_by(self, key: int) -> list[Tag]:
        """A factor's own table or, where factors are not drawn, a variable's."""
        if self._document.style.tables and key not in self._tables:
            model, own = self._document.model, self._document.model.cpt_of.get(key)
            factor = own if own and own.id not in self._nodes else model.factor_by_id.get(key)
            tag = table_tag(factor) if factor else None
            self._tables[key] = [tag] if tag else []
        return self._tables.get(key, [])

    def avoided_lines(self) -> np.ndarray:
        """The edges as they are drawn, in straight pieces."""
        if self.cover_edges:
            return np.empty((0, 4))
        return as_segments(self._edges.values()) if self._bowed else self._edges.segments()

    def room(self) -> Room:
        """What is taken by nodes, edges and the tags placed so far."""
        if self._room is None:
            edges = self._edges
            first = [] if self.cover_edges else edges.order[:_MOST_AVOIDED_LABELS]
            labels = (edges[key].label_rect() for key in first if edges.given[key].label)
            boxes = np.vstack([self._nodes.boxes, as_boxes(labels)])
            self._room = Room(boxes, self.avoided_lines())
        return self._room

    def placed(self, items: Iterable[NodeItem], brush: Brush) -> list[PlacedTag]:
        tags = {
            (item.key, tag.name, tag.width, tag.height): (item, tag)
            for item in brush.watch.over(items)
            for tag in [*item.tags(brush), *self._table_by(item.key)]
        }
        # Of a large figure only the part in view is given, and tags elsewhere have not gone.
        owners = {key[0] for key in tags}
        if any(self._few or key[0] in owners for key in self._places.keys() - tags.keys()):
            self.forget_places()
        places, new = self._places, tags.keys() - self._places.keys()
        crowded = len(new) > _MOST_SOUGHT and not (self._few or brush.exhaustive)
        for key in brush.watch.over(sorted(new, key=lambda key: (key[3] > 25, key))):
            item, tag = tags[key]
            spots = beside(item.rect, tag.width, tag.height, tag.side)
            if crowded:  # Seeking room is slow, and here there is hardly any.
                places[key] = QRectF() if tag.optional else enclosing(spots[:1])
            elif tag.optional:
                places[key] = self.room().take_if_free(spots)
            else:
                places[key] = self.room().take(spots)
        return [PlacedTag(item, tag, places[key]) for key, (item, tag) in tags.items()]
