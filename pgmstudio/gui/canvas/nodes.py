"""A figure's nodes, as arrays of boxes and as items."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from pgmstudio.graphs.diagrams import Diagram, Node, Shape
from pgmstudio.graphs.geometry import CIRCLE_DIAMETER, FACTOR_SIDE, Size, card_size, cluster_size
from pgmstudio.gui.canvas.items.card import CardItem
from pgmstudio.gui.canvas.items.circle import CircleItem
from pgmstudio.gui.canvas.items.cluster import ClusterItem
from pgmstudio.gui.canvas.items.factors import FactorItem, PotentialItem
from pgmstudio.gui.canvas.items.forney import BlockItem, WireItem
from pgmstudio.gui.canvas.items.frame import FrameItem
from pgmstudio.gui.canvas.items.gaussian import RealBlockItem, RealCardItem
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.items.note import NoteItem
from pgmstudio.gui.canvas.items.state import StateItem
from pgmstudio.gui.canvas.items.variable import VariableItem
from pgmstudio.gui.canvas.room import touching
from pgmstudio.model.document import Document, Point
from pgmstudio.model.gaussian import GaussianRule
from pgmstudio.model.rules import Equality
from pgmstudio.model.selection import Selection
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import giving_way


class Nodes(Mapping[int, NodeItem]):
    """An item is made when it is first asked for. Until then, its box has roughly its size.

    `centres`, `sizes` and `boxes` have a row for each key in `order`.
    """

    def __init__(
        self,
        document: Document,
        diagram: Diagram,
        circles: bool,
        source: Document,
        positions: Mapping[int, Point],
        scale: float,
    ) -> None:
        self._document, self._circles, self._source = document, circles, source
        self._given, self._stand_for = diagram.nodes, diagram.stand_for
        self.order = [node.key for node in diagram.nodes]
        self.rows = dict(zip(self.order, range(len(self.order)), strict=True))
        self.centres = _pairs([positions.get(key, (0, 0)) for key in self.order]) / scale
        self.sizes = _pairs(self._rough_sizes())
        self.boxes = _boxes(self.centres, self.sizes)
        self._made: dict[int, NodeItem] = {}
        self._frozen = False

    def __len__(self) -> int:
        return len(self.order)

    def __iter__(self) -> Iterator[int]:
        return iter(self.order)

    def __contains__(self, key: object) -> bool:
        return key in self.rows

    def __getitem__(self, key: int) -> NodeItem:
        if key not in self._made:
            row = self.rows[key]
            self._adopt(self._make(self._given[row]), QPointF(*self.centres[row].tolist()))
        return self._made[key]

    def make_all(self) -> None:
        """So that every box is exact."""
        for key in self.order:
            self[key]

    def freeze(self) -> None:
        """No node can be moved or connected from now on."""
        self._frozen = True
        for item in self._made.values():
            item.connectable = False

    @cached_property
    def _fixed(self) -> set[int]:
        """Those whose places follow from others'."""
        return {
            *(node.key for node in self._given if node.floats),
            *(factor.id for factor in self._document.model.factors if factor.normalises),
            *(key for key, item in self._made.items() if isinstance(item, FrameItem)),
        }

    def movable(self, keys: Iterable[int]) -> list[int]:
        return [] if self._frozen else [key for key in keys if key not in self._fixed]

    def selection_of(self, keys: Iterable[int]) -> Selection:
        """A cluster that stands for its variables brings them along."""
        nodes, notes = list[int](), list[int]()
        for key in keys:
            if isinstance(item := self._made.get(key), NoteItem):
                notes.append(item.id)
            else:
                nodes += [key, *(self._given[self.rows[key]].members if self._stand_for else ())]
        return Selection(tuple(dict.fromkeys(nodes)), notes=tuple(notes))

    def centres_of(self, keys: Collection[int]) -> dict[int, QPointF]:
        centres = self.centres[[self.rows[key] for key in keys]].tolist()
        return dict(zip(keys, itertools.starmap(QPointF, centres), strict=True))

    def boxes_of(self, keys: Iterable[int]) -> Floats:
        return self.boxes[[self.rows[key] for key in keys]]

    def _adopt(self, item: NodeItem, centre: QPointF) -> None:
        row, self._made[item.key] = self.rows[item.key], item
        item.connectable &= not self._frozen
        self.sizes[row] = item.rect.size().toTuple()
        self.move(item.key, centre)

    def add(self, items: Sequence[tuple[NodeItem, QPointF]]) -> None:
        """Items that no diagram has, with their centres."""
        self.centres, self.sizes, self.boxes = (
            np.vstack([each, np.zeros((len(items), each.shape[1]))])
            for each in (self.centres, self.sizes, self.boxes)
        )
        for item, centre in items:
            self.rows[item.key] = len(self.order)
            self.order.append(item.key)
            self._adopt(item, centre)

    def move(self, key: int, centre: QPointF) -> None:
        rect, row = self[key].rect, self.rows[key]
        rect.moveCenter(centre)
        self.centres[row] = centre.x(), centre.y()
        self.boxes[row] = rect.left(), rect.top(), rect.right(), rect.bottom()

    def move_many(self, keys: Sequence[int], centres: Floats) -> None:
        """Without making their items."""
        rows = [self.rows[key] for key in keys]
        self.centres[rows], self.boxes[rows] = centres, _boxes(centres, self.sizes[rows])
        for key in self._made.keys() & keys:
            self._made[key].rect.moveCenter(QPointF(*self.centres[self.rows[key]].tolist()))

    def rows_in(self, area: QRectF) -> list[int]:
        found: list[int] = np.flatnonzero(touching(self.boxes, area)).tolist()
        return found

    def keys_in(self, area: QRectF) -> list[int]:
        return [self.order[row] for row in self.rows_in(area)]

    def _rough_sizes(self) -> list[Size]:
        variables = self._document.model.variable_by_id
        circle, square = (CIRCLE_DIAMETER,) * 2, (FACTOR_SIDE,) * 2
        variable, cluster = Shape.VARIABLE, Shape.CLUSTER
        return [
            (circle if self._circles else card_size(variables[node.key]))
            if node.shape is variable
            else (cluster_size(*node.texts) if node.shape is cluster else square)
            for node in giving_way(self._given)
        ]

    def _make(self, node: Node) -> NodeItem:
        model, named = (
            self._document.model,
            self._source.model if self._source.plates else self._document.model,
        )
        if node.shape is Shape.STATE:
            return StateItem(node)
        if node.shape is Shape.CLUSTER:
            return ClusterItem(node, model, self._stand_for)
        if node.shape in (Shape.VARIABLE, Shape.WIRE):
            variable = named.variable_by_id[node.key]
            item: VariableItem
            if node.shape is Shape.WIRE:
                item = WireItem(variable, len(model.factors_of[node.key]))
                item.repeats_another = any(
                    isinstance(factor.kind, Equality) and factor.ids[0] != node.key
                    for factor in model.factors_of[node.key]
                )
            else:
                card = RealCardItem if variable.dimension else CardItem
                item = (CircleItem if self._circles else card)(variable)
            item.answers_to = model.variable_by_id[node.key].name
            return item
        factor = named.factor_by_id.get(node.key) or model.factor_by_id[node.key]
        if node.shape is Shape.BLOCK:
            block = RealBlockItem if isinstance(factor.kind, GaussianRule) else BlockItem
            return block(factor, is_box=node.key in self._source.frames)
        return (FactorItem if node.shape is Shape.FACTOR else PotentialItem)(factor)


def _pairs(pairs: Sequence[Point]) -> Floats:
    return np.fromiter(itertools.chain.from_iterable(pairs), float).reshape(-1, 2)


def _boxes(centres: Floats, sizes: Floats) -> Floats:
    return np.hstack([centres - sizes / 2, centres + sizes / 2])
